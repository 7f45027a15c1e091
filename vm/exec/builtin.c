// The table of built-ins, and the procedures made from it.
#include "vm/exec/builtin.h"

#include <inttypes.h>

// The linker defines these around the section that BUILTIN() adds to.
extern const Builtin *const table_start[] __asm__("__start_sonde_builtins");
extern const Builtin *const table_stop[] __asm__("__stop_sonde_builtins");
extern const Constant constants_start[] __asm__("__start_sonde_constants");
extern const Constant constants_stop[] __asm__("__stop_sonde_constants");

typedef struct Builtins {
  Value procedures; // A vector, by index in the table and then by SharedCode; #f until made.
  Value fallbacks;  // An association list, by procedure.
  SystemLookup *look_up;
} Builtins;

size_t builtin_count(void) {
  return ((uintptr_t)table_stop - (uintptr_t)table_start) / sizeof(Builtin *);
}

const Builtin *builtin_at(size_t index) {
  return table_start[index];
}

size_t constant_count(void) {
  return ((uintptr_t)constants_stop - (uintptr_t)constants_start) / sizeof(Constant);
}

const Constant *constant_at(size_t index) {
  return &constants_start[index];
}

Value system_value(Vm *vm, const char *name) {
  return vm->builtins->look_up(vm, name);
}

void builtins_create(Vm *vm, SystemLookup *look_up) {
  vm->builtins = must_allocate(sizeof(Builtins));
  vm->builtins->look_up = look_up;
  vm->builtins->procedures = make_vector(vm, builtin_count() + SHARED_CODE_COUNT, VALUE_FALSE);
  heap_add_root(vm, &vm->builtins->procedures);
  vm->builtins->fallbacks = VALUE_NULL;
  heap_add_root(vm, &vm->builtins->fallbacks);
}

void builtins_destroy(Vm *vm) {
  free(vm->builtins);
}

Value make_builtin_closure(Vm *vm, const Builtin *builtin, Value name, size_t free_count) {
  Code *code = code_create(vm, name, ORIGIN_BUILTIN);
  code->builtin = builtin;
  code_publish(vm, code);
  return make_closure(vm, code, free_count);
}

Value builtin_fallback(const Vm *vm, const Code *builtin) {
  for (Value rest = vm->builtins->fallbacks; is_pair(rest); rest = cdr(rest))
    if (procedure_code(car(car(rest))) == builtin)
      return cdr(car(rest));
  return VALUE_FALSE;
}

void set_builtin_fallback(Vm *vm, Value builtin, Value fallback) {
  vm->builtins->fallbacks = cons(vm, cons(vm, builtin, fallback), vm->builtins->fallbacks);
}

Value public_name(Vm *vm, Value symbol) {
  const char *name = symbol_name(symbol);
  const char *colon = name[0] == '%' ? strchr(name, ':') : NULL;
  return colon ? intern_c(vm, colon + 1) : symbol;
}

static Value remembered_procedure(Vm *vm, size_t index, const Builtin *builtin) {
  Value *slot = &as_vector(vm->builtins->procedures)->items[index];
  if (UNLIKELY(*slot == VALUE_FALSE)) {
    Value name = public_name(vm, intern_c(vm, builtin->name));
    heap_store(vm, slot, make_builtin_closure(vm, builtin, name, 0));
  }
  return *slot;
}

Value builtin_procedure(Vm *vm, size_t index) {
  return remembered_procedure(vm, index, builtin_at(index));
}

Code *shared_builtin_code(Vm *vm, SharedCode which, const Builtin *builtin) {
  return procedure_code(remembered_procedure(vm, builtin_count() + which, builtin));
}

Value tail_call(Vm *vm, Value procedure, size_t count, const Value *arguments) {
  if (count > 0)
    memmove(vm->arguments, arguments, count * sizeof(Value));
  vm->argument_count = count;
  vm->procedure = procedure;
  return VALUE_TAIL_CALL;
}

void raise_outside_range(Vm *vm, size_t index, Value value, int64_t low, int64_t high) {
  if (!is_fixnum(value) && !is_bignum(value))
    raise_wrong_type(vm, index, value, "an exact integer");
  Value irritants = LIST(vm, value);
  if (low > high)
    raise_error(vm, ERROR_OUT_OF_RANGE, irritants,
                "no index is in range for argument %zu, as there are no elements; got", index + 1);
  if (high >= FIXNUM_MAX && is_fixnum(value))
    raise_error(vm, ERROR_OUT_OF_RANGE, irritants,
                "expected at least %" PRId64 " as argument %zu, got", low, index + 1);
  raise_error(vm, ERROR_OUT_OF_RANGE, irritants,
              "expected %" PRId64 " to %" PRId64 " as argument %zu, got", low, high, index + 1);
}

void raise_not_count(Vm *vm, size_t index, Value value) {
  raise_error(vm, is_fixnum(value) ? ERROR_OUT_OF_RANGE : ERROR_WRONG_TYPE, LIST(vm, value),
              "expected a non-negative fixnum as argument %zu, got", index + 1);
}

size_t list_argument(Vm *vm, const Value *argv, size_t index) {
  int64_t length = list_length(argv[index]);
  if (length < 0)
    raise_wrong_type(vm, index, argv[index], "a list");
  return (size_t)length;
}
