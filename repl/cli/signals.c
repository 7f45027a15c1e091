// The handlers may run at any instruction, so they leave the work to the next safepoint.
//
// A signal also ends a system call that waits, but not one that is just about to begin. So for as
// long as an interrupt is not taken, a timer sends reminders, which end such a call.
//
// Once the program is halting, the reminders never stop, and they see to it that the process ends:
// they leave a built-in that does not return, and at last give up on the reports. They are counted
// rather than timed, so a process that is stopped or starved loses none of its allowance.
#include "repl/cli/signals.h"

#include "repl/session/session.h"
#include "vm/api/io.h"
#include "vm/api/run.h"
#include "vm/base/clock.h"
#include "vm/base/timer.h"

#include <errno.h>
#include <signal.h>
#include <stdio.h>
#include <stdlib.h>
#include <sys/prctl.h>
#include <sys/resource.h>
#include <sys/wait.h>
#include <unistd.h>

enum {
  REMINDER_SIGNAL = DOORBELL_SIGNAL, // Readline and gdb pass it over.
  REMINDER_NANOSECONDS = 50 * 1000 * 1000,
  BUILTIN_ALLOWANCE = 10, // In reminders, like the next.
  HALTING_ALLOWANCE = 200,
  // `timeout`, shells and service managers send a signal twice, or two in a row. Only one that
  // comes this many nanoseconds after the first means that someone has lost patience.
  ECHO_NANOSECONDS = 1000 * 1000 * 1000,
};

static const int ending_signals[] = {SIGHUP,  SIGQUIT, SIGTERM,   SIGPIPE, SIGALRM, SIGUSR1,
                                     SIGUSR2, SIGXCPU, SIGVTALRM, SIGIO,   SIGPWR};
static const int crash_signals[] = {SIGSEGV, SIGBUS, SIGILL, SIGFPE, SIGABRT, SIGSYS, SIGTRAP};

typedef void Handler(int number, siginfo_t *info, void *context);

static Vm *volatile target;            // Null while the signals have their default actions.
static pid_t vm_thread;                // Foreign code may start others, which get signals too.
static volatile sig_atomic_t terminal; // A descriptor, or -1.
static Session *session;
static timer_t reminder;
static bool has_reminder;

static volatile struct {
  int signal;      // What the process is to end by; or 0, and then it exits with
  int exit_status; // this status.
  uint64_t began;  // On CLOCK_MONOTONIC.
  int reminders;
  int reminders_in_builtin; // In a row.
  bool has_crashed;
  bool strands_thread; // Another thread waits in a handler, and may hold the lock of exit().
} halting;

static void remind_soon(void) {
  if (has_reminder)
    timer_settime(reminder, 0, &(struct itimerspec){.it_value.tv_nsec = REMINDER_NANOSECONDS},
                  NULL);
}

static void unblock(int number) {
  sigset_t signals;
  sigemptyset(&signals);
  sigaddset(&signals, number);
  pthread_sigmask(SIG_UNBLOCK, &signals, NULL);
}

// Halting.

static _Noreturn void end_process(void) {
  if (halting.signal) {
    (void)signal(halting.signal, SIG_DFL);
    unblock(halting.signal);
    (void)raise(halting.signal);
  }
  // The first process of a container is immune to its own signals, and says so as shells do.
  const int signal_base = 128;
  _exit(halting.signal ? signal_base + halting.signal : halting.exit_status);
}

// Only the first cause counts.
static void begin_halting(int number, int exit_status) {
  if (target->is_halting)
    return;
  session->halting_signal = halting.signal = number;
  halting.exit_status = exit_status;
  halting.began = clock_nanoseconds(CLOCK_MONOTONIC);
  halt_request(target);
  remind_soon();
}

// A handler that does not return must itself let in the signals that it has blocked.
static void leave_handler(const ucontext_t *context) {
  pthread_sigmask(SIG_SETMASK, &context->uc_sigmask, NULL);
  unblock(REMINDER_SIGNAL);
}

// For code that cannot go on: halts the program from here if that can be done. Otherwise it saves
// what the ports hold, and returns.
static void halt_here(void) {
  if (gettid() != vm_thread) {
    halting.strands_thread = true;
    for (;;)
      pause();
  }
  if (halt_can_leave_builtin(target))
    halt_from_builtin(target);
  ports_flush(target);
}

static void watch_halting(const ucontext_t *context) {
  if (++halting.reminders > HALTING_ALLOWANCE)
    end_process();
  remind_soon();
  halting.reminders_in_builtin =
      halt_can_leave_builtin(target) ? halting.reminders_in_builtin + 1 : 0;
  if (halting.reminders_in_builtin > BUILTIN_ALLOWANCE) {
    halting.reminders_in_builtin = 0;
    leave_handler(context);
    halt_from_builtin(target);
  }
}

// Writing the reports overwrites the frames that crashed, so a copy of the process dumps core
// first.
static void dump_core(void) {
  struct rlimit core;
  if (getrlimit(RLIMIT_CORE, &core) != 0 || core.rlim_cur == 0)
    return;
  pid_t copy = _Fork();
  if (copy == 0)
    end_process();
  if (copy > 0 && waitpid(copy, NULL, 0) == copy)
    prctl(PR_SET_DUMPABLE, 0);
}

// The handlers.

static void on_reminder(int number, siginfo_t *info, void *context) {
  int saved = errno;
  signal_forward(number, info);
  if (!target->is_halting)
    doorbell_answer(target);
  if (target->is_halting && gettid() == vm_thread && info->si_code == SI_TIMER)
    watch_halting(context);
  else if (!target->is_halting && (target->requests & REQUEST_INTERRUPT || session->wants_pause))
    remind_soon();
  errno = saved;
}

static void on_ending_signal(int number, UNUSED siginfo_t *info, void *context) {
  int saved = errno;
  sigdelset(&((ucontext_t *)context)->uc_sigmask, REMINDER_SIGNAL); // See doorbell_leave().
  // The kernel repeats some signals by itself, such as SIGPIPE and SIGXCPU.
  bool is_demand = number == SIGINT || number == SIGQUIT || number == SIGTERM || number == SIGHUP;
  if (target->is_halting && is_demand &&
      clock_nanoseconds(CLOCK_MONOTONIC) - halting.began > ECHO_NANOSECONDS)
    end_process();
  if (number != SIGQUIT || !target->awaits_child)
    begin_halting(number, 0);
  errno = saved;
}

static void on_interrupt(int number, siginfo_t *info, void *context) {
  int saved = errno;
  if (target->is_halting) {
    on_ending_signal(number, info, context);
  } else if (!target->awaits_child) {
    // A second Ctrl-C ends what the first could not pause.
    session->wants_pause = session->pauses_on_interrupt && !session->wants_pause;
    vm_request(target, session->wants_pause ? REQUEST_VISIT : REQUEST_INTERRUPT);
    remind_soon();
    // The terminal has echoed ^C, and whatever reports next should start a line.
    UNUSED bool has_written = terminal >= 0 && write(terminal, "\n", 1) > 0;
  }
  errno = saved;
}

static void on_crash(int number, siginfo_t *info, void *context) {
  if (info->si_code <= 0 && info->si_pid != getpid()) { // Another process sent it.
    on_ending_signal(number, info, context);
    return;
  }
  if (halting.has_crashed)
    end_process();
  halting.has_crashed = true;
  begin_halting(number, 0);
  dump_core();
  leave_handler(context);
  halt_here();
  end_process();
}

// glibc lets such a handler leave by a jump, and runs the remaining ones at the next exit().
static void on_foreign_exit(int status, UNUSED void *context) {
  if (!target)
    return;
  begin_halting(0, status);
  halt_here();
}

// Installing them.

// Native code runs on the Scheme stack, which has no room for a handler. There is no SA_RESTART, so
// that a program that waits for input can be interrupted too.
static struct sigaction action_of(Handler *handler) {
  struct sigaction action = {.sa_sigaction = handler, .sa_flags = SA_SIGINFO | SA_ONSTACK};
  sigfillset(&action.sa_mask); // See sample_stack().
  return action;
}

// Sets a signal's handler if it has the default action, or restores that if it has this handler. So
// it leaves alone a signal that is ignored, or that foreign code or the program has taken.
static void set_handler(int number, Handler *handler, bool is_wanted) {
  struct sigaction present;
  sigaction(number, NULL, &present);
  struct sigaction action = action_of(handler);
  if (is_wanted && present.sa_handler == SIG_DFL)
    sigaction(number, &action, NULL);
  else if (!is_wanted && present.sa_sigaction == handler)
    (void)signal(number, SIG_DFL);
}

// Without reminders nothing could end a program that fails to halt, so it is then killed outright.
static void set_handlers(bool are_wanted) {
  set_handler(SIGINT, on_interrupt, are_wanted);
  if (!has_reminder)
    return;
  for (size_t i = 0; i < COUNT_OF(ending_signals); i++)
    set_handler(ending_signals[i], on_ending_signal, are_wanted);
  for (size_t i = 0; i < COUNT_OF(crash_signals); i++)
    set_handler(crash_signals[i], on_crash, are_wanted);
  struct sigaction reminding = action_of(on_reminder);
  if (are_wanted)
    signal_borrow(REMINDER_SIGNAL, &reminding);
  else
    signal_return(REMINDER_SIGNAL);
}

static void take_signals(Vm *vm) {
  target = vm;
  vm_thread = gettid();
  has_reminder = create_thread_timer(&reminder, CLOCK_MONOTONIC, REMINDER_SIGNAL);
  set_handlers(true);
  unblock(REMINDER_SIGNAL);
}

static void release_signals(void) {
  if (target)
    set_handlers(false);
  target = NULL;
}

// A child has no timer, and while it stays in foreign code it has no reports either.
static void follow_fork(Vm *vm, UNUSED ForkListener *listener, ForkStage stage) {
  if (stage == FORK_CHILD)
    release_signals();
  else if (stage == FORK_RESUME)
    take_signals(vm);
}

void signals_start(Vm *vm) {
  static ForkListener listener = {.notify = follow_fork};
  session = own_session(vm);
  terminal = isatty(STDOUT_FILENO) ? STDOUT_FILENO : isatty(STDERR_FILENO) ? STDERR_FILENO : -1;
  take_signals(vm);
  fork_add_listener(vm, &listener);
  on_exit(on_foreign_exit, NULL);
}

int signals_stop(int status) {
  Vm *vm = target;
  if (!vm)
    return status;
  if (vm->is_halting)
    (void)fflush(NULL); // Foreign code has buffers of its own.
  signals_restore(vm);
  release_signals();
  if (has_reminder)
    timer_delete(reminder);
  if (halting.signal || halting.strands_thread)
    end_process();
  return vm->is_halting ? halting.exit_status : status;
}
