// Handles, and the scopes that own them.
//
// Handles come in blocks that never move. Each is made a root once, so making and releasing one
// take constant time in any order.
#include "embed/guest.h"
#include "vm/api/run.h"

enum {
  BLOCK_HANDLES = 64
};

static void add_block(sonde_vm *guest) {
  sonde_value *block = must_allocate(BLOCK_HANDLES * sizeof *block);
  ARRAY_PUSH(guest->blocks, block);
  for (sonde_value *handle = block; handle < block + BLOCK_HANDLES; handle++) {
    heap_add_root(guest->vm, &handle->value);
    handle->next = guest->spare;
    guest->spare = handle;
  }
}

void free_handles(sonde_vm *guest) {
  for (size_t i = 0; i < guest->blocks.count; i++) {
    for (size_t j = 0; j < BLOCK_HANDLES; j++)
      free(guest->blocks.items[i][j].copy);
    free(guest->blocks.items[i]);
  }
  free(guest->blocks.items);
}

sonde_value *make_handle(sonde_vm *guest, HandleScope *scope, Value value) {
  if (!guest->spare)
    add_block(guest);
  sonde_value *handle = guest->spare;
  guest->spare = handle->next;
  *handle = (sonde_value){value, guest, NULL, scope->handles, &scope->handles};
  if (handle->next)
    handle->next->link = &handle->next;
  scope->handles = handle;
  return handle;
}

void release_handle(sonde_vm *guest, sonde_value *handle) {
  *handle->link = handle->next;
  if (handle->next)
    handle->next->link = handle->link;
  free(handle->copy);
  *handle = (sonde_value){.value = VALUE_FALSE, .next = guest->spare};
  guest->spare = handle;
}

void scope_begin(sonde_vm *guest, HandleScope *scope, Value name) {
  Outcome none = {OUTCOME_RETURNED, VALUE_FALSE, VALUE_FALSE, NO_POSITION};
  *scope = (HandleScope){.outer = guest->scope, .name = name, .failure = none};
  guest->scope = scope;
  heap_add_root(guest->vm, &scope->failure.value);
  heap_add_root(guest->vm, &scope->failure.continuation);
}

void scope_end(sonde_vm *guest) {
  HandleScope *scope = guest->scope;
  for (sonde_value *handle = scope->handles, *next; handle; handle = next) {
    next = handle->next;
    release_handle(guest, handle);
  }
  heap_remove_root(guest->vm, &scope->failure.continuation);
  heap_remove_root(guest->vm, &scope->failure.value);
  free(scope->message);
  guest->scope = scope->outer;
}

Value value_of(sonde_vm *guest, const sonde_value *handle) {
  if (!handle) {
    guest->keeps_failure = guest->scope->failure.kind != OUTCOME_RETURNED;
    guest_raise(guest, ERROR_NULL_POINTER, VALUE_NULL, "expected a value, got NULL");
  }
  if (handle->owner != guest)
    guest_raise(guest, ERROR_GENERAL, VALUE_NULL,
                handle->owner ? "the value belongs to another VM" : "the value has been released");
  return handle->value;
}

Value *values_of(sonde_vm *guest, size_t count, sonde_value *const *handles) {
  if (count > MAX_ARGUMENTS)
    guest_raise(guest, ERROR_OUT_OF_RANGE, VALUE_NULL, "too many values at once");
  if (count > 0)
    require_pointer(guest, handles, "an array of values");
  Value *values = SCRATCH(guest->vm, Value, count);
  for (size_t i = 0; i < count; i++)
    values[i] = value_of(guest, handles[i]);
  return values;
}

static Value keep(sonde_vm *guest, UNUSED Vm *vm, void *context) {
  sonde_value **handle = context;
  *handle = make_handle(guest, &guest->outermost, value_of(guest, *handle));
  return VALUE_UNSPECIFIED;
}

sonde_value *sonde_keep(sonde_vm *vm, sonde_value *value) {
  return guest_try(vm, keep, &value) ? value : NULL;
}

void sonde_release(sonde_vm *vm, sonde_value *value) {
  if (value && guest_is_usable(vm) && value->owner == vm)
    release_handle(vm, value);
}
