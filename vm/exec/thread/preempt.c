// Time slices, and what a safepoint does for threads: errands, asyncs and switches.
#include "vm/exec/thread/scheduler.h"

#include "vm/base/timer.h"
#include "vm/exec/builtin.h"
#include "vm/exec/native.h"
#include "vm/exec/process/signals.h"
#include "vm/object/spaces.h"
#include "vm/object/symbol.h"

enum {
  SLICE_NANOSECONDS = 4 * 1000 * 1000,
  // Each safepoint is slow while a switch is due, so a long stay in Sonde's own code is left alone
  // after this many, until the next slice ends.
  MOST_REFUSALS = 1000,
  MOST_WINDERS_PASSED = 16,
  // A thread that could not give way to the main one for this long takes Ctrl-C itself.
  INTERRUPT_PATIENCE = 250 * 1000 * 1000,
};

static void end_slice(int number, siginfo_t *info, UNUSED void *context) {
  if (signal_forward(number, info) || info->si_code != SI_TIMER)
    return;
  Vm *vm = info->si_value.sival_ptr;
  vm->scheduler->is_slice_over = true;
  vm_request(vm, REQUEST_THREADS);
}

// Without a timer, which the system may refuse, threads still give way when they wait.
void slices_start(Vm *vm) {
  Scheduler *scheduler = vm->scheduler;
  if (scheduler->has_slice_timer)
    return;
  struct sigaction action = {.sa_sigaction = end_slice,
                             .sa_flags = SA_SIGINFO | SA_ONSTACK | SA_RESTART};
  sigfillset(&action.sa_mask); // A tick inside this handler could not find the stack.
  struct sigevent notice = {
      .sigev_notify = SIGEV_THREAD_ID, .sigev_signo = SLICE_SIGNAL, .sigev_value.sival_ptr = vm};
  notice.sigev_notify_thread_id = gettid();
  scheduler->has_slice_timer =
      timer_create(CLOCK_THREAD_CPUTIME_ID, &notice, &scheduler->slice_timer) == 0;
  if (!scheduler->has_slice_timer)
    return;
  signal_borrow(SLICE_SIGNAL, &action);
  arm_timer(scheduler->slice_timer, SLICE_NANOSECONDS, SLICE_NANOSECONDS);
}

void slices_stop(Scheduler *scheduler) {
  if (scheduler->has_slice_timer)
    timer_delete(scheduler->slice_timer);
  slices_forget(scheduler);
}

void slices_forget(Scheduler *scheduler) {
  if (scheduler->has_slice_timer)
    signal_return(SLICE_SIGNAL);
  scheduler->has_slice_timer = false;
}

// Where a thread may be stopped.

// Sonde's own code counts too if it has the program's inlined, which then has no safepoint.
static bool is_in_programs_code(const Vm *vm, Step step) {
  if (step == STEP_CALL || step == STEP_CALL_UNPROBED) {
    const Code *callee = procedure_code(vm->procedure);
    return !callee->builtin &&
           (callee->origin != ORIGIN_BUILTIN || jit_unit_inlines_program(callee->unit));
  }
  StackCursor cursor;
  if (!cursor_at_newest(vm, &cursor))
    return false;
  if (cursor.site->kind == SITE_INTERPRETED)
    return ((const InterpretedFrame *)cursor.slot)->clause->origin != ORIGIN_BUILTIN;
  return cursor.site->kind == SITE_NATIVE &&
         (cursor.site->origin->clause->origin != ORIGIN_BUILTIN ||
          jit_loop_inlines_program(cursor.site));
}

// An async that left at the entry of an `after` thunk would skip that, and `with-mutex` would keep
// its mutex. A loop of tail calls in the body looks the same, so only a few are passed over.
static bool passes_over_winder(Vm *vm, Step step) {
  Frame caller;
  const bool is_winding = (step == STEP_CALL || step == STEP_CALL_UNPROBED) &&
                          frame_newest(vm, &caller) && caller.code->origin == ORIGIN_BUILTIN &&
                          caller.code->name == intern_c(vm, "dynamic-wind");
  unsigned *passed = &vm->scheduler->winders_passed;
  *passed = is_winding && *passed < MOST_WINDERS_PASSED ? *passed + 1 : 0;
  return *passed > 0;
}

// On the CPU's clock, so that a busy machine changes nothing.
static bool is_spared(const Vm *vm) {
  const Thread *thread = running_thread(vm);
  return thread->loads != make_fixnum(0) &&
         (int64_t)cpu_nanoseconds() < fixnum_value(thread->spared_until);
}

void thread_begin_loading(Vm *vm) {
  if (!vm->scheduler)
    return;
  Thread *thread = running_thread(vm);
  thread->loads = is_spared(vm) ? thread->loads + make_fixnum(1) : make_fixnum(1);
  thread->spared_until = make_fixnum((int64_t)cpu_nanoseconds() + NANOSECONDS_PER_SECOND);
}

void thread_end_loading(Vm *vm) {
  if (vm->scheduler && running_thread(vm)->loads != make_fixnum(0))
    running_thread(vm)->loads -= make_fixnum(1);
}

// Calls from C would pile up if any thread could be stopped inside one. The main thread always is.
static bool can_be_preempted(const Vm *vm) {
  return vm->run != vm->driver ||
         (current_thread_id(vm) == MAIN_THREAD && !vm->heap->shelter && vm->heap->pauses == 0);
}

static bool is_main_and_host(const Vm *vm) {
  return vm->run == vm->driver && current_thread_id(vm) == MAIN_THREAD;
}

bool thread_accepts_interrupt(Vm *vm) {
  Scheduler *scheduler = vm->scheduler;
  const uint64_t now = clock_nanoseconds(CLOCK_MONOTONIC);
  if (!scheduler->interrupted_at)
    scheduler->interrupted_at = now;
  if (is_main_and_host(vm) || vm->is_halting ||
      now - scheduler->interrupted_at > INTERRUPT_PATIENCE) {
    scheduler->interrupted_at = 0;
    return true;
  }
  scheduler->is_slice_over = true;
  vm_request(vm, REQUEST_THREADS);
  return false;
}

// The safepoint.

void threads_remind(Vm *vm) {
  const Scheduler *scheduler = vm->scheduler;
  if (scheduler->is_slice_over || scheduler->errand != VALUE_FALSE ||
      running_thread(vm)->is_alerted != VALUE_FALSE)
    vm_request(vm, REQUEST_THREADS);
}

bool thread_give_errand(Vm *vm, Value procedure, Value argument) {
  ASSERT(thread_can_step_aside(vm));
  Value errand = vm->scheduler->errand;
  if (errand != VALUE_FALSE)
    return car(errand) == procedure && car(cdr(errand)) == argument;
  vm->scheduler->errand = LIST(vm, procedure, argument);
  threads_remind(vm);
  return true;
}

// Knuth's linear congruential generator, whose top bits are its best.
static bool tosses_heads(Scheduler *scheduler) {
  scheduler->random = scheduler->random * UINT64_C(6364136223846793005) + 1;
  return scheduler->random >> 62 == 0;
}

static void drop_request(Vm *vm) {
  vm->scheduler->refusals = 0;
  atomic_fetch_and(&vm->requests, ~(unsigned)REQUEST_THREADS);
}

void threads_at_safepoint(Vm *vm, Step step) {
  Scheduler *scheduler = vm->scheduler;
  if (vm->thread_holds > 0 || vm->is_halting) { // threads_release() asks again.
    drop_request(vm);
    return;
  }
  if (scheduler->errand != VALUE_FALSE && vm->heap->pauses == 0) {
    Value call = scheduler->errand;
    scheduler->errand = VALUE_FALSE;
    thread_interject(vm, call, step);
  }
  if (!is_in_programs_code(vm, step)) {
    if (++scheduler->refusals > MOST_REFUSALS && running_thread(vm)->is_alerted == VALUE_FALSE)
      drop_request(vm);
    return;
  }
  if (thread_has_due_asyncs(vm) && !passes_over_winder(vm, step))
    thread_run_asyncs(vm, step);
  drop_request(vm);
  const bool is_stressed = vm->options.stress & STRESS_THREADS && tosses_heads(scheduler);
  if ((scheduler->is_slice_over || is_stressed) && can_be_preempted(vm) &&
      (!is_spared(vm) || vm->requests & REQUEST_INTERRUPT)) {
    if (scheduler->is_slice_over)
      warn_of_deadlock(vm);
    thread_yield(vm, step);
  }
  if (running_thread(vm)->is_alerted != VALUE_FALSE)
    threads_remind(vm);
}
