// Making Scheme values from the host's data.
#include "embed/guest.h"
#include "vm/api/values.h"

typedef struct Making {
  GuestWork *make;
  void *context;
} Making;

// A host that only makes values runs no Scheme code, and so reaches no safepoint.
static Value make_within_limit(sonde_vm *guest, Vm *vm, void *context) {
  const Making *making = context;
  if (atomic_fetch_and(&vm->requests, ~(unsigned)REQUEST_COLLECT) & REQUEST_COLLECT &&
      !collect_as_needed(vm))
    raise_value(vm, make_limit_error(vm, ERROR_HEAP_LIMIT));
  return making->make(guest, vm, making->context);
}

sonde_value *guest_make(sonde_vm *guest, GuestWork *work, const void *context) {
  return guest_run(guest, make_within_limit, &(Making){work, (void *)context});
}

static Value constant(UNUSED sonde_vm *guest, UNUSED Vm *vm, void *value) {
  return *(Value *)value;
}

sonde_value *sonde_unspecified(sonde_vm *vm) {
  return guest_run(vm, constant, &(Value){VALUE_UNSPECIFIED});
}

sonde_value *sonde_boolean(sonde_vm *vm, bool truth) {
  return guest_run(vm, constant, &(Value){make_boolean(truth)});
}

static Value integer(UNUSED sonde_vm *guest, Vm *vm, void *number) {
  return make_integer(vm, *(int64_t *)number);
}

sonde_value *sonde_integer(sonde_vm *vm, int64_t number) {
  return guest_make(vm, integer, &number);
}

static Value real(UNUSED sonde_vm *guest, Vm *vm, void *number) {
  return make_flonum(vm, *(double *)number);
}

sonde_value *sonde_real(sonde_vm *vm, double number) {
  return guest_make(vm, real, &number);
}

typedef struct Array {
  const void *items;
  size_t count;
} Array;

static const void *bytes_of(sonde_vm *guest, const Array *array) {
  if (array->count == 0)
    return "";
  require_pointer(guest, array->items, "bytes");
  if (array->count > guest->vm->options.heap_limit)
    raise_value(guest->vm, make_limit_error(guest->vm, ERROR_HEAP_LIMIT));
  return array->items;
}

static Value string(sonde_vm *guest, Vm *vm, void *context) {
  const Array *array = context;
  return string_from_utf8(vm, bytes_of(guest, array), array->count);
}

sonde_value *sonde_string(sonde_vm *vm, const char *text, size_t length) {
  return guest_make(vm, string, &(Array){text, length});
}

// Going through a string mends bytes that are not UTF-8.
Value symbol_of(sonde_vm *guest, const char *name) {
  require_pointer(guest, name, "a name");
  return intern_c(guest->vm, string_to_utf8(guest->vm, string_from_c(guest->vm, name), NULL));
}

static Value symbol(sonde_vm *guest, UNUSED Vm *vm, void *name) {
  return symbol_of(guest, name);
}

sonde_value *sonde_symbol(sonde_vm *vm, const char *name) {
  return guest_make(vm, symbol, name);
}

static Value bytevector(sonde_vm *guest, Vm *vm, void *context) {
  const Array *array = context;
  const void *bytes = bytes_of(guest, array);
  Value value = make_bytevector(vm, array->count);
  memcpy(as_bytevector(value)->bytes, bytes, array->count);
  return value;
}

sonde_value *sonde_bytevector(sonde_vm *vm, const void *bytes, size_t length) {
  return guest_make(vm, bytevector, &(Array){bytes, length});
}

static Value pointer(UNUSED sonde_vm *guest, Vm *vm, void *address) {
  return make_foreign_pointer(vm, address, VALUE_FALSE);
}

sonde_value *sonde_pointer(sonde_vm *vm, void *address) {
  return guest_make(vm, pointer, address);
}

static Value list(sonde_vm *guest, Vm *vm, void *context) {
  const Array *array = context;
  return make_list(vm, array->count, values_of(guest, array->count, array->items));
}

sonde_value *sonde_list(sonde_vm *vm, size_t count, sonde_value *const *items) {
  return guest_make(vm, list, &(Array){items, count});
}
