// Runs: calls from C into Scheme, the loop that drives them, and their safepoints.
#include "vm/exec/driver.h"

#include "vm/exec/builtin.h"
#include "vm/exec/continuation.h"
#include "vm/exec/native.h"
#include "vm/exec/process/fork.h"
#include "vm/exec/process/visit.h"
#include "vm/exec/sample.h"
#include "vm/exec/thread/scheduler.h"
#include "vm/object/spaces.h"

// Each nested run takes C stack.
enum {
  MAX_RUN_DEPTH = 200
};

void run_continue(Vm *vm, Step step) {
  if (!vm->run)
    fatal("an error was raised outside any call into Scheme");
  vm->driver->step = step;
  _longjmp(vm->driver->unwind, 1);
}

void call_instead(Vm *vm, Value procedure, size_t count, const Value *arguments) {
  tail_call(vm, procedure, count, arguments);
  run_continue(vm, STEP_CALL_UNPROBED);
}

uint32_t sample_call_depth(const Vm *vm) {
  return vm->driver ? vm->driver->depth : 0;
}

// Safepoints.

static bool take_request(Vm *vm, Request request) {
  return vm->requests & request && atomic_fetch_and(&vm->requests, ~(unsigned)request);
}

static void take_interrupt(Vm *vm) {
  if (vm->run && vm->requests & REQUEST_INTERRUPT &&
      (!vm->scheduler || thread_accepts_interrupt(vm)) && take_request(vm, REQUEST_INTERRUPT))
    run_continue(vm, STEP_INTERRUPT);
}

void check_interrupt(Vm *vm) {
  if (UNLIKELY(vm->requests || vm->options.stress)) {
    visit_in_builtin(vm);
    take_interrupt(vm);
  }
}

// The error cannot be continued from, so its frames go at once, and leave room for handlers.
static _Noreturn void raise_limit(Vm *vm, ErrorKind kind) {
  vm->callee = NULL;
  if (kind == ERROR_HEAP_LIMIT && vm->heap_limit_listener)
    vm->heap_limit_listener(vm);
  Value error = make_limit_error(vm, kind);
  forget_call(vm);
  stack_abandon(vm, &vm->run->saved.hold, vm->run->depth, kind == ERROR_STACK_LIMIT);
  if (heap_is_exhausted(vm)) // Handlers have had their chances.
    vm->dynamic.handlers = VALUE_NULL;
  raise_value(vm, error);
}

void run_safepoint(Vm *vm, Step next) {
  ASSERT(vm->collection_bans == 0);
  if (take_request(vm, REQUEST_RESUME))
    fork_resume(vm);
  if (vm->requests & REQUEST_DRAIN)
    sample_drain(vm);
  stack_seal_if_full(vm);
  if (stack_exceeds_limit(vm))
    raise_limit(vm, ERROR_STACK_LIMIT);
  if (take_request(vm, REQUEST_COLLECT) && !collect_as_needed(vm))
    raise_limit(vm, ERROR_HEAP_LIMIT);
  visit_at_safepoint(vm);
  take_interrupt(vm);
  if (vm->options.stress & STRESS_DEOPTIMIZE)
    jit_stress(vm);
  if (vm->scheduler && (vm->requests & REQUEST_THREADS || vm->options.stress & STRESS_THREADS))
    threads_at_safepoint(vm, next);
  stack_set_check(vm);
}

// Ending a run early.

static Value winders_outside(const Vm *vm) {
  return vm->run->saved.dynamic.winders;
}

BUILTIN(outer_winders, "%outer-winders", 0, 0, "",
        "The dynamic-winds that the innermost call from C was made in.") {
  return winders_outside(vm);
}

Value run_leave(Vm *vm, Outcome outcome) {
  if (vm->dynamic.winders == winders_outside(vm) || vm->is_halting) {
    vm->run->outcome = outcome;
    run_continue(vm, STEP_FINISH);
  }
  Value call = LIST(vm, system_value(vm, "%leave"), make_fixnum(outcome.kind), outcome.value,
                    outcome.continuation, make_fixnum((int64_t)outcome.position));
  return tail_call(vm, system_value(vm, "%rewind-then"), 2, (Value[]){winders_outside(vm), call});
}

CONTROL_BUILTIN(leave, "%leave", 4, 4, "kind value continuation position",
                "Ends the innermost call from C with this outcome.") {
  return run_leave(vm, (Outcome){(OutcomeKind)fixnum_value(argv[0]), argv[1], argv[2],
                                 (Position)fixnum_value(argv[3])});
}

static bool is_throw_to_quit(Value value) {
  Value thrown = is_error(value) ? as_error(value)->thrown : VALUE_FALSE;
  return is_pair(thrown) && strcmp(symbol_name(car(thrown)), "quit") == 0;
}

Value run_abort(Vm *vm, OutcomeKind kind, Value value) {
  if (is_throw_to_quit(value)) // It is Guile's `exit`.
    return tail_call(vm, system_value(vm, "%exit-as-thrown"), 1, &value);
  Position position =
      is_error(value) ? (Position)fixnum_value(as_error(value)->position) : NO_POSITION;
  if (position == NO_POSITION)
    position = user_position(vm);
  // If the frames do not fit in the heap, capturing raises, and that error comes back here.
  Value continuation = VALUE_FALSE;
  if (!vm->run->capturing) {
    vm->run->capturing = true;
    continuation = capture_continuation(vm);
  }
  vm->run->capturing = false;
  return run_leave(vm, (Outcome){kind, value, continuation, position});
}

void raise_exit(Vm *vm, int status) {
  vm->run->outcome = (Outcome){OUTCOME_EXITED, make_fixnum(status), VALUE_FALSE, NO_POSITION};
  run_continue(vm, STEP_FINISH);
}

// The driver.

static Step step_raise(Vm *vm) {
  if (vm->scheduler)
    vm->scheduler->kept_for = NULL;
  if (vm->probes)
    vm->probes->raised(vm, vm->result);
  if (!has_exception_handler(vm))
    run_abort(vm, OUTCOME_RAISED, vm->result);
  else
    tail_call(vm, system_value(vm, "%raise"), 1, &vm->result);
  return STEP_CALL_UNPROBED;
}

void return_past_mark(Vm *vm) {
  ASSERT(is_mark(vm->dynamic.marks));
  vm->probes->returned(vm);
  while (*vm->sp == fixed_return_address(vm, SITE_UNDERFLOW))
    stack_refill(vm);
  vm->dynamic.marks = as_mark(vm->dynamic.marks)->parent;
  stack_publish(vm, vm->sp + 1);
  vm->result = give_result(vm, vm->result);
}

static Step step_return(Vm *vm) {
  const Site *site = site_of(vm, *vm->sp);
  switch (site->kind) {
  case SITE_INTERPRETED:
    return interpret(vm, STEP_RETURN);
  case SITE_NATIVE:
    return jit_return(vm, site);
  case SITE_UNDERFLOW:
    stack_refill(vm);
    poll_before_return(vm);
    return STEP_RETURN;
  case SITE_MARK:
    return_past_mark(vm);
    return STEP_RETURN;
  case SITE_NOTE:
    stack_publish(vm, vm->sp + frame_words(vm->sp, site));
    vm->result = give_result(vm, vm->result);
    return STEP_RETURN;
  case SITE_ENTRY:
    break;
  }
  vm->run->outcome = (Outcome){OUTCOME_RETURNED, vm->result, VALUE_FALSE, NO_POSITION};
  return STEP_FINISH;
}

static void drive(Vm *vm, Step step) {
  while (step != STEP_FINISH || vm->run != vm->driver) {
    if (step == STEP_RETURN) {
      step = step_return(vm);
    } else if (step == STEP_SCHEDULE) {
      step = step_schedule(vm);
    } else if (step == STEP_FINISH) {
      step = step_finish_elsewhere(vm);
    } else if (step == STEP_RAISE) {
      step = step_raise(vm);
    } else if (step == STEP_INTERRUPT) {
      run_abort(vm, OUTCOME_INTERRUPTED, VALUE_FALSE);
      step = STEP_CALL_UNPROBED;
    } else {
      step = interpret(vm, step);
    }
  }
}

// Beginning and ending a run.

// There are seldom enough to repay a call of memcpy(), which `volatile` keeps the compiler from
// making.
static void copy_arguments(Value *target, const Value *source, size_t count) {
  for (size_t i = 0; i < count; i++)
    ((volatile Value *)target)[i] = source[i];
}

static void save_state(Vm *vm, SavedState *saved) {
  size_t count = saved->argument_count = vm->argument_count;
  if (LIKELY(count <= FEW_ARGUMENTS)) {
    copy_arguments(saved->arguments, vm->arguments, count);
  } else {
    saved->arguments[0] = make_vector(vm, count, VALUE_FALSE);
    memcpy(as_vector(saved->arguments[0])->items, vm->arguments, count * sizeof(Value));
  }
  saved->dynamic = vm->dynamic;
  saved->procedure = vm->procedure;
  saved->result = vm->result;
  stack_hold(vm, &saved->hold);
}

void runs_trace(Vm *vm, Collection *collection) {
  for (Run *run = vm->driver; run; run = run->outer_driver) {
    SavedState *saved = &run->saved;
    if (!run->has_begun)
      continue;
    if (saved->hold.seals == 0)
      trace_slot(collection, &saved->hold.frames.segment);
    trace_slots(collection, (Value *)&saved->dynamic, sizeof saved->dynamic / sizeof(Value));
    trace_slot(collection, &saved->procedure);
    trace_slot(collection, &saved->result);
    trace_slots(collection, saved->arguments,
                saved->argument_count <= FEW_ARGUMENTS ? saved->argument_count : 1);
  }
}

// The run is linked already, so that an error here, at a limit, unwinds no further than to it.
static void begin_run(Vm *vm, Run *run) {
  uint32_t depth = run->depth + 1;
  if (depth > MAX_RUN_DEPTH)
    raise_error(vm, ERROR_GENERAL, VALUE_NULL, "calls from C into Scheme are nested over %d deep",
                MAX_RUN_DEPTH);
  save_state(vm, &run->saved);
  run->has_begun = true;
  run->depth = depth;
  run->serial = make_fixnum(++vm->run_count);
  run->pauses = vm->heap->pauses;
  run->activity = vm->activity;
  run->callee = vm->callee;
  vm->callee = NULL;
  vm->dynamic.handlers = VALUE_NULL;
  stack_push_entry(vm, depth, run->callee && run->callee->builtin ? run->callee : NULL);
}

// An escape only stops this run: the jump itself is made, and reported, in the outer one.
static TransferCause cause_of(OutcomeKind kind) {
  return kind == OUTCOME_RAISED ? TRANSFER_RAISE : TRANSFER_STOP;
}

static void unlink_run(Vm *vm, const Run *run) {
  vm->run = run->outer;
  vm->driver = run->outer_driver;
  if (vm->scheduler)
    threads_unbury(vm);
}

// The probes hear of the jump in the outer run, with its call in place once more.
static void report_jump(Vm *vm, Outcome *outcome) {
  Value result = vm->result;
  Value *roots[] = {&result, &outcome->value, &outcome->continuation};
  for (size_t i = 0; i < COUNT_OF(roots); i++)
    heap_add_root(vm, roots[i]);
  vm->result = outcome->value;
  vm->probes->transfer(vm, cause_of(outcome->kind));
  vm->result = result;
  for (size_t i = COUNT_OF(roots); i-- > 0;)
    heap_remove_root(vm, roots[i]);
}

static Outcome end_run(Vm *vm, Run *run) {
  unlink_run(vm, run);
  SavedState *saved = &run->saved;
  stack_release(vm, &saved->hold);
  vm->dynamic = saved->dynamic;
  vm->procedure = saved->procedure;
  vm->result = saved->result;
  vm->argument_count = saved->argument_count;
  copy_arguments(vm->arguments, saved_arguments(saved), saved->argument_count);
  if (run->outcome.kind != OUTCOME_RETURNED && vm->transfers_observed)
    report_jump(vm, &run->outcome);
  vm->callee = run->callee;
  return run->outcome;
}

// `body` may end in tail_call().
Outcome vm_protect(Vm *vm, Value (*body)(Vm *vm, void *context), void *context) {
  const unsigned bans = vm->collection_bans;
  ASSERT(bans == 0 || vm->heap->pauses > 0);
  vm->collection_bans = 0;
  Run run;
  run.outer = vm->run;
  run.outer_driver = vm->driver;
  run.thread = current_thread_id(vm);
  run.depth = sample_call_depth(vm);
  run.has_begun = false;
  run.capturing = false;
  vm->run = vm->driver = &run;
  void *volatile c_stack = vm->c_stack;
  volatile Value outer_result = vm->result;
  if (_setjmp(run.unwind) == 0) {
    begin_run(vm, &run);
    Value result = body(vm, context);
    if (result != VALUE_TAIL_CALL)
      vm->result = result;
    drive(vm, result == VALUE_TAIL_CALL ? STEP_CALL : STEP_RETURN);
  } else if (!run.has_begun) {
    Outcome refusal = {OUTCOME_RAISED, vm->result, VALUE_FALSE, user_position(vm)};
    vm->result = outer_result;
    unlink_run(vm, &run);
    vm->collection_bans = bans;
    return refusal;
  } else {
    if (vm->is_halting) // The ticks that were held for a foreign call are still that call's.
      sample_hold(vm, false);
    vm->callee = NULL;
    vm->activity = run.activity;
    vm->heap->pauses = run.pauses;
    vm->collection_bans = 0;
    drive(vm, run.step);
  }
  vm->c_stack = c_stack;
  Outcome outcome = end_run(vm, &run);
  vm->collection_bans = bans;
  return outcome;
}

typedef struct Call {
  Value procedure;
  size_t count;
  const Value *arguments;
} Call;

static Value make_call(Vm *vm, void *context) {
  const Call *call = context;
  return tail_call(vm, call->procedure, call->count, call->arguments);
}

Outcome vm_call(Vm *vm, Value procedure, size_t count, const Value *arguments) {
  return vm_protect(vm, make_call, &(Call){procedure, count, arguments});
}

Value vm_propagate(Vm *vm, Outcome outcome) {
  switch (outcome.kind) {
  case OUTCOME_RETURNED:
    break;
  case OUTCOME_RAISED:
  case OUTCOME_INTERRUPTED: // What no handler can take keeps the place and the frames where it
                            // struck.
    if (outcome.kind == OUTCOME_RAISED && has_exception_handler(vm))
      raise_value(vm, outcome.value);
    run_leave(vm, outcome);
    run_continue(vm, STEP_CALL_UNPROBED);
  case OUTCOME_EXITED:
    raise_exit(vm, (int)fixnum_value(outcome.value));
  case OUTCOME_ESCAPED: // The value is the call that makes the jump.
    tail_call(vm, system_value(vm, "apply"), 2, (Value[]){car(outcome.value), cdr(outcome.value)});
    run_continue(vm, STEP_CALL_UNPROBED);
  }
  return outcome.value;
}
