// What the foreign interface keeps for each VM, and the handles by which C refers to Scheme values.
//
// A handle is a number that keeps a value alive and finds it wherever it has moved. It is held by a
// lease, a heap object. A collection that finds a lease unreachable only queues its handle, so the
// value can still be used to clean up afterwards; see run_finalizers(). Nothing here collects.
#pragma once

#include "vm/base/memory.h"
#include "vm/object/state.h"

typedef uintptr_t Handle; // Never zero.

typedef struct Foreign {
  Value null_pointer; // A root; zero until it is made.
  Value slots;        // A root: a vector of pairs of a handle and its value, or of #f.
  Value lent_objects; // A root: what scm->pointer was given, weakly, by identity_of().
  ARRAY(size_t) free_slots;
  ARRAY(Handle) expired;
  uint64_t handle_count;
  bool finalizing;

  struct ForeignCall *call;      // The call that C is running now; null while Scheme runs.
  struct Activation *activation; // The innermost callback in progress.
  int64_t activation_count;
} Foreign;

Foreign *foreign_state(Vm *vm);

Value make_lease(Vm *vm, Value value);
Handle lease_handle(Value lease);

// VALUE_UNBOUND if the number is not a handle, or is one no longer.
Value handle_value(Vm *vm, Handle handle);

// Ends one of the expired handles, and gives its value.
Value take_expired(Vm *vm);

// For a resource's finalizer: whether it runs because the VM ends, when the state above is gone.
static inline bool vm_is_ending(const Vm *vm) {
  return vm->activity != ACTIVITY_COLLECTING;
}
