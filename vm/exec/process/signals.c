// A signal ends a system call that waits, but not one that is just about to begin. So until a
// caught signal is taken, a timer rings the doorbell again and again, which ends such a call.
#include "vm/exec/process/signals.h"

#include "vm/base/timer.h"
#include "vm/exec/process/doorbell.h"
#include "vm/exec/process/fork.h"

#include <errno.h>
#include <pthread.h>

enum {
  REMINDER_NANOSECONDS = 10 * 1000 * 1000
};

typedef struct Signal {
  size_t borrowers;
  struct sigaction aside;    // While it is borrowed, the action that it would otherwise have.
  struct sigaction original; // Its action before the program changed it.
  volatile sig_atomic_t is_changed;
} Signal;

static pthread_mutex_t lock = PTHREAD_MUTEX_INITIALIZER; // For `signals`.
static Signal signals[NSIG];

// The VM whose program has changed dispositions.
static struct {
  Vm *_Atomic vm;
  _Atomic uint64_t pending; // Signal 1 has the lowest bit.
  timer_t reminder;
  volatile bool has_reminder;
  ForkListener fork_listener;
} catcher;

// The handler.

static void remind(uint64_t period) {
  if (catcher.has_reminder)
    arm_timer(catcher.reminder, period, period);
}

// Timers, perf events and callers at the doorbell have other codes than kill() and setitimer().
static bool is_from_outside(const siginfo_t *info) {
  return info->si_code == SI_USER || info->si_code == SI_QUEUE || info->si_code == SI_KERNEL;
}

static bool is_fault(int number, const siginfo_t *info) {
  return info->si_code > 0 &&
         (number == SIGSEGV || number == SIGBUS || number == SIGILL || number == SIGFPE);
}

static void catch_signal(int number, siginfo_t *info, UNUSED void *context) {
  const int saved_errno = errno;
  Vm *vm = catcher.vm;
  if (!vm || (number == DOORBELL_SIGNAL && !is_from_outside(info)))
    return;
  if (is_fault(number, info)) {
    // No safepoint will come, since the instruction is tried again.
    sigaction(number, &signals[number].original, NULL);
  } else if (!vm->awaits_child || (number != SIGINT && number != SIGQUIT)) {
    catcher.pending |= (uint64_t)1 << (number - 1);
    vm_request(vm, REQUEST_VISIT);
    remind(REMINDER_NANOSECONDS);
  }
  errno = saved_errno;
}

// Sonde's side.

void signal_borrow(int number, const struct sigaction *action) {
  pthread_mutex_lock(&lock);
  if (signals[number].borrowers++ == 0)
    sigaction(number, action, &signals[number].aside);
  pthread_mutex_unlock(&lock);
}

void signal_return(int number) {
  pthread_mutex_lock(&lock);
  ASSERT(signals[number].borrowers > 0);
  if (--signals[number].borrowers == 0)
    sigaction(number, &signals[number].aside, NULL);
  pthread_mutex_unlock(&lock);
}

bool signal_forward(int number, const siginfo_t *info) {
  if (!signals[number].is_changed || !is_from_outside(info))
    return false;
  if (signals[number].aside.sa_sigaction == catch_signal)
    catch_signal(number, (siginfo_t *)info, NULL);
  return true;
}

// The program's side.

// As sigaction(), but it leaves a borrower's handler in place. Returns an errno value, or 0.
static int exchange_action(int number, const struct sigaction *action, struct sigaction *old) {
  Signal *signal = &signals[number];
  int error = 0;
  pthread_mutex_lock(&lock);
  if (signal->borrowers > 0) {
    *old = signal->aside;
    signal->aside = action ? *action : *old;
  } else if (sigaction(number, action, old) < 0) {
    error = errno;
  }
  pthread_mutex_unlock(&lock);
  return error;
}

Disposition signal_disposition(int number) {
  struct sigaction action = {.sa_handler = SIG_DFL};
  exchange_action(number, NULL, &action);
  if (action.sa_sigaction == catch_signal)
    return DISPOSITION_CATCH;
  return action.sa_handler == SIG_IGN ? DISPOSITION_IGNORE : DISPOSITION_DEFAULT;
}

// A child inherits neither pending signals nor timers.
static void follow_fork(UNUSED Vm *vm, UNUSED ForkListener *listener, ForkStage stage) {
  if (stage == FORK_CHILD) {
    catcher.pending = 0;
    catcher.has_reminder = create_thread_timer(&catcher.reminder, CLOCK_MONOTONIC, DOORBELL_SIGNAL);
  }
}

static void release_catcher(Vm *vm, UNUSED void *state) {
  signals_restore(vm);
  catcher.vm = NULL;
  catcher.pending = 0;
  if (catcher.has_reminder)
    timer_delete(catcher.reminder);
  catcher.has_reminder = false;
}

static bool become_catcher(Vm *vm) {
  static const ExtensionClass class = {1, release_catcher};
  if (catcher.vm == vm)
    return true;
  if (!atomic_compare_exchange_strong(&catcher.vm, &(Vm *){NULL}, vm))
    return false;
  vm_extension(vm, &class);
  catcher.has_reminder = create_thread_timer(&catcher.reminder, CLOCK_MONOTONIC, DOORBELL_SIGNAL);
  catcher.fork_listener.notify = follow_fork;
  fork_add_listener(vm, &catcher.fork_listener);
  return true;
}

// Native code runs on the Scheme stack, which has no room for a handler. There is no SA_RESTART, so
// that a built-in that waits lets the visit in; it then goes on waiting by itself.
static struct sigaction action_for(const struct sigaction *original, Disposition disposition) {
  struct sigaction action = {.sa_handler = disposition == DISPOSITION_IGNORE ? SIG_IGN : SIG_DFL};
  if (disposition == DISPOSITION_DEFAULT && original->sa_handler != SIG_IGN)
    return *original;
  if (disposition == DISPOSITION_CATCH) {
    action = (struct sigaction){.sa_sigaction = catch_signal, .sa_flags = SA_SIGINFO | SA_ONSTACK};
    sigfillset(&action.sa_mask); // See sample_stack().
  }
  return action;
}

static void note_handlers(Vm *vm) {
  vm->handles_signals = false;
  for (int number = 1; number < NSIG; number++)
    vm->handles_signals |=
        signals[number].is_changed && signal_disposition(number) == DISPOSITION_CATCH;
}

int signal_set_disposition(Vm *vm, int number, Disposition disposition, int flags) {
  ASSERT(number >= 0 && number < NSIG);
  if (!become_catcher(vm))
    return EBUSY;
  Signal *signal = &signals[number];
  if (!signal->is_changed)
    exchange_action(number, NULL, &signal->original);
  struct sigaction action = action_for(&signal->original, disposition);
  action.sa_flags |= flags & (SA_NOCLDSTOP | SA_NOCLDWAIT);
  int error = exchange_action(number, &action, &(struct sigaction){0});
  signal->is_changed |= !error;
  note_handlers(vm);
  return error;
}

void signal_restore(Vm *vm, int number) {
  if (catcher.vm != vm || !signals[number].is_changed)
    return;
  exchange_action(number, &signals[number].original, &(struct sigaction){0});
  signals[number].is_changed = false;
  note_handlers(vm);
}

void signals_restore(Vm *vm) {
  for (int number = 1; catcher.vm == vm && number < NSIG; number++)
    signal_restore(vm, number);
}

bool signal_is_pending(const Vm *vm) {
  return catcher.vm == vm && catcher.pending != 0;
}

int signal_take(Vm *vm) {
  if (!signal_is_pending(vm))
    return 0;
  int place = __builtin_ctzll(catcher.pending);
  catcher.pending &= ~((uint64_t)1 << place);
  remind(0);
  if (catcher.pending) {
    vm_request(vm, REQUEST_VISIT);
    remind(REMINDER_NANOSECONDS);
  }
  return place + 1;
}
