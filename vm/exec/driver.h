// The steps of a running call, and what its parts share: the driver in run.c, the interpreter and
// native code each run until they need another, and return the step that says which.
#pragma once

#include "vm/exec/run.h"
#include "vm/exec/stack.h"

#include <setjmp.h>

typedef enum Step {
  STEP_CALL,          // Apply vm->procedure to vm->arguments.
  STEP_CALL_UNPROBED, // The same, with its probe already fired or not to be.
  STEP_RETURN,        // Give vm->result to the newest frame.
  STEP_INTERPRET,     // Run the newest frame from its pc.
  STEP_RAISE,         // Give vm->result to the exception handlers.
  STEP_INTERRUPT,
  STEP_SCHEDULE, // The thread is suspended or has ended; go on with another.
  STEP_FINISH,   // The run's outcome is set.
} Step;

enum {
  FEW_ARGUMENTS = 8
};

// The state of the call that a run is made in.
typedef struct SavedState {
  StackHold hold;
  DynamicState dynamic;
  Value procedure;
  Value result;
  size_t argument_count;
  Value arguments[FEW_ARGUMENTS]; // If there are more, the first is a vector of them.
} SavedState;

static inline const Value *saved_arguments(const SavedState *saved) {
  return saved->argument_count <= FEW_ARGUMENTS ? saved->arguments
                                                : as_vector(saved->arguments[0])->items;
}

// One vm_call(). The frames outside it are held from when it begins, and released when it ends.
typedef struct Run {
  struct Run *outer;        // Of the same thread.
  struct Run *outer_driver; // Of any thread.
  uint32_t thread;          // A ThreadId.
  uint32_t depth;
  Value serial; // A fixnum; outside its own calls from C, a thread has its number, negated.
  jmp_buf unwind;
  Step step; // To take after unwinding.
  unsigned pauses;
  Activity activity;
  Code *callee;
  bool has_begun; // Only then is `saved` set.
  SavedState saved;
  Outcome outcome;
  bool capturing; // The frames of an outcome; see run_abort().
} Run;

// Traces what the runs have saved.
void runs_trace(Vm *vm, Collection *collection);

// Unwinds the C stack to the driver, which goes on with `step`.
_Noreturn void run_continue(Vm *vm, Step step);

// Runs the `after` thunks of the extents that began in this run, then ends it. Returns as
// tail_call() does.
Value run_leave(Vm *vm, Outcome outcome);

// The same for a raise that nothing caught, or an interrupt, noting where it happened.
Value run_abort(Vm *vm, OutcomeKind kind, Value value);

// The newest return address is of SITE_MARK: reports the return of vm->result, and drops the mark.
void return_past_mark(Vm *vm);

// Does the work that is due at a safepoint. It may collect, raise, or move the frames to the heap.
// It may also unwind the C stack to run other code first, and then the driver goes on with `next`.
void run_safepoint(Vm *vm, Step next);

static inline bool safepoint_is_due(const Vm *vm) {
  return (uintptr_t)vm->sp < vm->stack_check;
}

// For a safepoint in the middle of a procedure, where no call is being made.
static inline void forget_call(Vm *vm) {
  vm->procedure = vm->result = VALUE_FALSE;
  vm->argument_count = 0;
}

// The safepoint after a built-in, which may have allocated any amount, and after a refill. Without
// them, a recursion could allocate all the way back up with no collection.
static inline void poll_before_return(Vm *vm) {
  if (UNLIKELY(safepoint_is_due(vm))) {
    vm->argument_count = 0;
    run_safepoint(vm, STEP_RETURN);
  }
}

// Runs interpreted frames, starting with STEP_CALL, STEP_CALL_UNPROBED, STEP_RETURN or
// STEP_INTERPRET, for as long as it can.
Step interpret(Vm *vm, Step step);

// If the frame is at a call, adds its arguments to the feedback, which a primitive would not.
void note_operands(const InterpretedFrame *frame);

_Noreturn void raise_not_procedure(Vm *vm, Value value);
_Noreturn void raise_argument_count(Vm *vm, const Code *code, size_t count);
_Noreturn void raise_unbound(Vm *vm, Value name);
