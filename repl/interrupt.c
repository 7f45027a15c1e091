// The handler of SIGINT. It leaves the work to the next safepoint, so it may run at any
// instruction.
//
// The signal also ends a system call that waits, but not one that is just about to begin. So for as
// long as the request is not taken, a timer sends reminders, which do nothing but end such a call.
#include "repl/interrupt.h"

#include <errno.h>
#include <signal.h>
#include <time.h>
#include <unistd.h>

enum {
  REMINDER_SIGNAL = SIGURG, // It is ignored by default, and readline and gdb pass it over.
  REMINDER_NANOSECONDS = 50 * 1000 * 1000,
};

static Vm *volatile target;
static volatile sig_atomic_t terminal; // A descriptor, or -1.
static timer_t reminder;
static bool has_reminder;

static void on_signal(int number) {
  int saved = errno;
  if (number == SIGINT) {
    vm_request(target, REQUEST_INTERRUPT);
    // The terminal has echoed ^C, and whatever reports next should start a line.
    if (terminal >= 0 && write(terminal, "\n", 1) < 0)
      errno = saved;
  }
  if (has_reminder && target->requests & REQUEST_INTERRUPT)
    timer_settime(reminder, 0, &(struct itimerspec){.it_value.tv_nsec = REMINDER_NANOSECONDS},
                  NULL);
  errno = saved;
}

// Native code runs on the Scheme stack, which has no room for a handler. There is no SA_RESTART, so
// that a program that waits for input can be interrupted too.
static void handle_signals(void (*handler)(int)) {
  struct sigaction action = {.sa_handler = handler, .sa_flags = SA_ONSTACK};
  sigfillset(&action.sa_mask); // See sample_stack().
  sigaction(SIGINT, &action, NULL);
  sigaction(REMINDER_SIGNAL, &action, NULL);
}

void interrupts_start(Vm *vm) {
  target = vm;
  terminal = isatty(STDOUT_FILENO) ? STDOUT_FILENO : isatty(STDERR_FILENO) ? STDERR_FILENO : -1;
  struct sigevent notice = {.sigev_notify = SIGEV_SIGNAL, .sigev_signo = REMINDER_SIGNAL};
  has_reminder = timer_create(CLOCK_MONOTONIC, &notice, &reminder) == 0;
  handle_signals(on_signal);
}

void interrupts_stop(void) {
  handle_signals(SIG_DFL);
  if (has_reminder)
    timer_delete(reminder);
}

bool interrupt_take(Vm *vm) {
  return atomic_fetch_and(&vm->requests, ~(unsigned)REQUEST_INTERRUPT) & REQUEST_INTERRUPT;
}
