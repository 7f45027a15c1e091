// First-class continuations. Winding calls procedures, so that part is %rewind in control.scm.
#include "vm/exec/continuation.h"

#include "vm/exec/builtin.h"
#include "vm/exec/driver.h"
#include "vm/exec/thread/thread.h"

static Value call_continuation(Vm *vm, size_t argc, Value *argv) {
  Value result = make_values(vm, argc, argv);
  return throw_to_continuation(vm, vm->procedure, result, TRANSFER_CONTINUATION);
}

static const Builtin continuation_builtin = {
    "continuation",
    call_continuation,
    0,
    MANY,
    "value ...",
    "Returns the values to a call/cc.",
    INTRINSIC_CONTINUATION,
    true,
};

bool is_continuation(Value value) {
  return is_procedure(value) && procedure_code(value)->builtin == &continuation_builtin;
}

Value capture_continuation(Vm *vm) {
  Code *code = shared_builtin_code(vm, SHARED_CONTINUATION, &continuation_builtin);
  vm->stack->continuation_code = code;
  Captured frames = stack_capture(vm);
  Value value = make_closure(vm, code, FIELD_COUNT(Continuation) - FIELD_COUNT(Closure));
  Continuation *continuation = as_continuation(value);
  continuation->frames = frames;
  continuation->dynamic = vm->dynamic;
  continuation->run = vm->run->serial;
  return value;
}

Value outer_continuation(Vm *vm) {
  Value value = capture_continuation(vm);
  Continuation *continuation = as_continuation(value);
  continuation->frames = vm->run->saved.hold.frames;
  continuation->dynamic = vm->run->saved.dynamic;
  continuation->run = vm->run->outer->serial;
  return value;
}

// Replaces the frames and the dynamic state, and tells the probes. vm->result goes along.
static void transfer_control(Vm *vm, Captured frames, DynamicState dynamic, TransferCause cause) {
  stack_reinstate(vm, frames);
  vm->dynamic = dynamic;
  if (vm->transfers_observed)
    vm->probes->transfer(vm, cause);
}

static bool belongs_to_outer_run(const Vm *vm, const Continuation *continuation) {
  for (const Run *run = vm->run->outer; run; run = run->outer) {
    if (run->serial == continuation->run)
      return true;
  }
  return false;
}

// Only the main thread may resume a continuation of a run that has ended, as the REPL lets it.
static bool belongs_to_other_thread(const Vm *vm, const Continuation *continuation) {
  return continuation->run != vm->run->serial &&
         (fixnum_value(continuation->run) < 0 || current_thread_id(vm) != MAIN_THREAD);
}

static Value values_of_list(Vm *vm, Value list) {
  ARRAY(Value) items = {0};
  for (; is_pair(list); list = cdr(list))
    SCRATCH_PUSH(vm, items, car(list));
  return make_values(vm, items.count, items.items);
}

Value throw_to_continuation(Vm *vm, Value continuation, Value result, TransferCause cause) {
  const Continuation *target = as_continuation(continuation);
  bool leaves_run = belongs_to_outer_run(vm, target);
  if (!leaves_run && belongs_to_other_thread(vm, target))
    raise_error(vm, ERROR_GENERAL, VALUE_NULL, "it belongs to another thread");
  if (leaves_run || target->dynamic.winders != vm->dynamic.winders) {
    Value call = LIST(vm, system_value(vm, "%throw"), continuation, result, make_fixnum(cause));
    if (leaves_run)
      return run_leave(vm, (Outcome){OUTCOME_ESCAPED, call, VALUE_FALSE, NO_POSITION});
    return tail_call(vm, system_value(vm, "%rewind-then"), 2,
                     (Value[]){target->dynamic.winders, call});
  }
  if (vm->transfers_observed && is_pair(result) && car(result) == VALUE_ABORTED) {
    vm->result = values_of_list(vm, cdr(result)); // Probes see what the program sent.
    heap_add_root(vm, &result);
    transfer_control(vm, target->frames, target->dynamic, cause);
    heap_remove_root(vm, &result);
    return result;
  }
  vm->result = result;
  transfer_control(vm, target->frames, target->dynamic, cause);
  return give_result(vm, vm->result);
}

CONTROL_BUILTIN(call_cc, "call-with-current-continuation", 1, 1, "procedure",
                "Calls the procedure with the current continuation.",
                INTRINSIC_CALL_WITH_CURRENT_CONTINUATION) {
  procedure_argument(vm, argv, 0);
  if (stack_exceeds_limit(vm)) // Recursion that captures at each level never fills the active part.
    run_safepoint(vm, STEP_CALL_UNPROBED);
  Value continuation = capture_continuation(vm);
  return tail_call(vm, argv[0], 1, &continuation);
}

CONTROL_BUILTIN(throw, "%throw", 2, 3, "continuation result [cause]",
                "Jumps to a continuation; without a cause, on behalf of `guard`.") {
  TransferCause cause = argc > 2 ? (TransferCause)fixnum_value(argv[2]) : TRANSFER_RAISE;
  return throw_to_continuation(vm, argv[0], argv[1], cause);
}

BUILTIN(abort_marker, "%abort-marker", 0, 0, "", "What an abort's result starts with.") {
  return VALUE_ABORTED;
}
