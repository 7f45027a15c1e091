// Giving the heap its roots in frames and code, and passing its news on to the sample listener.
#include "vm/exec/mutator.h"

#include "vm/exec/analysis/liveness.h"
#include "vm/exec/code_registry.h"
#include "vm/exec/driver.h"
#include "vm/exec/error.h"
#include "vm/exec/native.h"
#include "vm/exec/thread/thread.h"

static void trace_roots(Vm *vm, Collection *collection) {
  runs_trace(vm, collection);
  registry_trace(vm, collection);
  jit_trace(vm, collection);
  if (collection_is_survey(collection))
    threads_survey(vm, collection);
  memset(vm->found_parameters, 0, sizeof vm->found_parameters);
}

static bool mark_code(Code *code) {
  bool was_reached = code->reached;
  code->reached = true;
  return !was_reached;
}

static size_t sweep(Vm *vm) {
  jit_sweep(vm);
  return registry_sweep(vm) + stack_bytes(vm);
}

static Activity begin(Vm *vm) {
  return stack_begin_change(vm, ACTIVITY_COLLECTING);
}

static void end(Vm *vm, Activity before, CollectionNotice notice) {
  if (vm->sample_listener && vm->sample_listener->collected)
    vm->sample_listener->collected(vm, vm->sample_listener, notice);
  stack_end_change(vm, before);
}

static void allocated(Vm *vm, size_t overshoot) {
  if (vm->sample_listener)
    vm->sample_listener->allocated(vm, vm->sample_listener, overshoot);
}

__attribute__((noreturn)) static void raise_full(Vm *vm) {
  raise_value(vm, make_limit_error(vm, ERROR_HEAP_LIMIT));
}

const Mutator scheme_mutator = {
    .trace_roots = trace_roots,
    .trace_stack = stack_trace,
    .trace_segment = segment_trace,
    .mark_code = mark_code,
    .scan_code = code_trace,
    .sweep = sweep,
    .shed = shed_dead_variables,
    .end_survey = jit_unmark,
    .begin = begin,
    .end = end,
    .allocated = allocated,
    .raise_full = raise_full,
};
