// The handler of SIGINT. It leaves the work to the next safepoint, so it may run at any
// instruction.
#include "repl/interrupt.h"

#include <errno.h>
#include <signal.h>
#include <unistd.h>

static Vm *volatile target;
static volatile sig_atomic_t terminal; // A descriptor, or -1.

static void on_interrupt(UNUSED int number) {
  vm_request(target, REQUEST_INTERRUPT);
  // The terminal has echoed ^C, and whatever reports next should start a line.
  int saved = errno;
  if (terminal >= 0 && write(terminal, "\n", 1) < 0)
    errno = saved;
}

void interrupts_send_to(Vm *vm) {
  if (vm) {
    target = vm;
    terminal = isatty(STDOUT_FILENO) ? STDOUT_FILENO : isatty(STDERR_FILENO) ? STDERR_FILENO : -1;
  }
  // Native code runs on the Scheme stack, which has no room for a handler. There is no SA_RESTART,
  // so that a program that waits for input can be interrupted too.
  struct sigaction action = {.sa_handler = vm ? on_interrupt : SIG_DFL, .sa_flags = SA_ONSTACK};
  sigfillset(&action.sa_mask); // See sample_stack().
  sigaction(SIGINT, &action, NULL);
}

bool interrupt_take(Vm *vm) {
  return atomic_fetch_and(&vm->requests, ~(unsigned)REQUEST_INTERRUPT) & REQUEST_INTERRUPT;
}
