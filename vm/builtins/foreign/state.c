// The table of handles. A handle is the index of its slot, beneath a serial number that tells it
// from the slot's earlier handles.
#include "vm/builtins/foreign/state.h"

#include "vm/hash/hash_table.h"
#include "vm/object/make.h"

enum {
  INDEX_BITS = 32,
  SERIAL_COUNT = (1 << 28) - 1, // So that a handle fits in a fixnum.
  FIRST_SLOTS = 16,
  // What a lease is taken to hold outside the heap, so that dropping many brings on a collection.
  LEASE_WEIGHT = 1024,
};

static void destroy_state(Vm *vm, void *state) {
  Foreign *foreign = state;
  heap_remove_root(vm, &foreign->lent_objects);
  heap_remove_root(vm, &foreign->slots);
  heap_remove_root(vm, &foreign->null_pointer);
  free(foreign->free_slots.items);
  free(foreign->expired.items);
}

Foreign *foreign_state(Vm *vm) {
  static const ExtensionClass class = {sizeof(Foreign), destroy_state};
  Foreign *foreign = vm_extension(vm, &class);
  if (!foreign->slots) {
    foreign->lent_objects = make_hash_table(vm, 0, TABLE_WEAK_VALUES);
    foreign->slots = make_vector(vm, 0, VALUE_FALSE);
    heap_add_root(vm, &foreign->null_pointer);
    heap_add_root(vm, &foreign->slots);
    heap_add_root(vm, &foreign->lent_objects);
  }
  return foreign;
}

static size_t slot_index(Handle handle) {
  return handle & (((Handle)1 << INDEX_BITS) - 1);
}

static void add_slots(Vm *vm, Foreign *foreign) {
  size_t count = object_length(foreign->slots);
  Value slots = make_vector(vm, count * 2 + FIRST_SLOTS, VALUE_FALSE);
  memcpy(as_vector(slots)->items, as_vector(foreign->slots)->items, count * sizeof(Value));
  foreign->slots = slots;
  for (size_t i = count; i < object_length(slots); i++)
    ARRAY_PUSH(foreign->free_slots, i);
}

static void expire(Vm *vm, void *data) {
  if (vm_is_ending(vm))
    return;
  Foreign *foreign = foreign_state(vm);
  ARRAY_PUSH(foreign->expired, (Handle)fixnum_value((Value)data));
}

Value make_lease(Vm *vm, Value value) {
  static const ResourceClass lease_class = {.name = "lease", .finalize = expire};
  Foreign *foreign = foreign_state(vm);
  if (foreign->free_slots.count == 0)
    add_slots(vm, foreign);
  size_t index = foreign->free_slots.items[foreign->free_slots.count - 1];
  Handle handle = (foreign->handle_count++ % SERIAL_COUNT + 1) << INDEX_BITS | index;
  Value entry = cons(vm, make_fixnum((int64_t)handle), value);
  Value lease = make_resource(vm, &lease_class, (void *)car(entry));
  foreign->free_slots.count--;
  heap_store(vm, &as_vector(foreign->slots)->items[index], entry);
  heap_note_external(vm, LEASE_WEIGHT);
  return lease;
}

Handle lease_handle(Value lease) {
  return (Handle)fixnum_value((Value)as_resource(lease)->data);
}

Value handle_value(Vm *vm, Handle handle) {
  Value slots = foreign_state(vm)->slots;
  size_t index = slot_index(handle);
  Value entry = index < object_length(slots) ? as_vector(slots)->items[index] : VALUE_FALSE;
  return is_pair(entry) && (Handle)fixnum_value(car(entry)) == handle ? cdr(entry) : VALUE_UNBOUND;
}

Value take_expired(Vm *vm) {
  Foreign *foreign = foreign_state(vm);
  size_t index = slot_index(foreign->expired.items[--foreign->expired.count]);
  Value *slot = &as_vector(foreign->slots)->items[index];
  Value value = cdr(*slot);
  *slot = VALUE_FALSE;
  ARRAY_PUSH(foreign->free_slots, index);
  return value;
}
