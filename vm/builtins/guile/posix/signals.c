// Signals and the timers that send them. The handlers are kept in
// vm/scheme/guile/posix/signals.scm.
#include "vm/exec/process/signals.h"

#include "vm/builtins/system/calls.h"
#include "vm/exec/process/visit.h"
#include "vm/exec/process/wait.h"

#include <sys/time.h>
#include <unistd.h>

enum {
  MICROSECONDS_PER_SECOND = 1000000
};

// Running handlers.

static bool has_signal(Vm *vm, UNUSED Visitor *self) {
  return signal_is_pending(vm);
}

// The visit only makes the handler an async of its thread, so that it runs as part of the program.
static void mark_handler(Vm *vm, UNUSED Visitor *self, UNUSED const Visit *visit) {
  call_instead(vm, system_value(vm, "%mark-signal-handler"), 1,
               (Value[]){make_fixnum(signal_take(vm))});
}

static void watch_signals(Vm *vm) {
  static const ExtensionClass class = {.size = sizeof(Visitor)};
  Visitor *visitor = vm_extension(vm, &class);
  if (!visitor->run) {
    *visitor = (Visitor){.is_wanted = has_signal, .run = mark_handler};
    visitor_add(vm, visitor);
  }
}

// Dispositions.

static const char *const disposition_names[] = {[DISPOSITION_DEFAULT] = "default",
                                                [DISPOSITION_IGNORE] = "ignore",
                                                [DISPOSITION_CATCH] = "catch",
                                                NULL};

static int signal_argument(Vm *vm, const Value *argv) {
  return (int)range_argument(vm, argv, 0, 0, NSIG - 1);
}

BUILTIN(disposition, "%signal-disposition", 1, 1, "signal", "One of default, ignore and catch.") {
  return intern_c(vm, disposition_names[signal_disposition(signal_argument(vm, argv))]);
}

BUILTIN(set_disposition, "%signals:sigaction", 3, 3, "signal disposition flags",
        "Sets what %signal-disposition gives, or for #f restores it.") {
  int number = signal_argument(vm, argv);
  if (argv[1] == VALUE_FALSE) {
    signal_restore(vm, number);
    return VALUE_UNSPECIFIED;
  }
  Disposition disposition = choice_argument(vm, argv, 1, disposition_names, "a disposition");
  watch_signals(vm);
  int error = signal_set_disposition(vm, number, disposition, int_argument(vm, argv, 2));
  if (error)
    raise_file_error(vm, "handle the signal", scratch_printf(vm, "%d", number), error);
  return VALUE_UNSPECIFIED;
}

BUILTIN(restore_signals, "restore-signals", 0, 0, "", "Undoes all that sigaction has done.") {
  signals_restore(vm);
  return VALUE_UNSPECIFIED;
}

BUILTIN(realtime_signals, "%realtime-signals", 0, 0, "", "A pair of the first and the last.") {
  return cons(vm, make_fixnum(SIGRTMIN), make_fixnum(SIGRTMAX));
}

BUILTIN(pause, "pause", 0, 0, "", "Waits until a signal's handler is to run.") {
  ports_flush_urgent(vm);
  wait_for_events(vm, NULL, 0, NO_DEADLINE);
  return VALUE_UNSPECIFIED;
}

// Sending signals.

BUILTIN(kill, "kill", 2, 2, "process signal", "Sends a signal; below 0, to a group of processes.") {
  pid_t process = int_argument(vm, argv, 0);
  int number = int_argument(vm, argv, 1);
  const char *name = scratch_printf(vm, "%d", process);
  ports_flush_urgent(vm); // The signal may stop or end this process.
  return check_call(vm, kill(process, number), "signal the process", name);
}

BUILTIN(alarm, "alarm", 1, 1, "seconds",
        "Has SIGALRM sent then, or for 0 never. Gives what was left of the last such time.") {
  return make_fixnum(alarm((unsigned)range_argument(vm, argv, 0, 0, UINT_MAX)));
}

static Value time_to_pair(Vm *vm, struct timeval time) {
  return cons(vm, make_fixnum(time.tv_sec), make_fixnum(time.tv_usec));
}

static Value timer_to_list(Vm *vm, struct itimerval timer) {
  return LIST(vm, time_to_pair(vm, timer.it_interval), time_to_pair(vm, timer.it_value));
}

// Seconds at argv[index], and microseconds after them.
static struct timeval time_arguments(Vm *vm, const Value *argv, size_t index) {
  int64_t seconds = range_argument(vm, argv, index, 0, FIXNUM_MAX);
  int64_t microseconds = range_argument(vm, argv, index + 1, 0, FIXNUM_MAX);
  return (struct timeval){seconds + microseconds / MICROSECONDS_PER_SECOND,
                          microseconds % MICROSECONDS_PER_SECOND};
}

BUILTIN(getitimer, "getitimer", 1, 1, "timer",
        "A list of a timer's period and the time that is left, each as seconds and microseconds.") {
  struct itimerval timer;
  check_call(vm, getitimer(int_argument(vm, argv, 0), &timer), "read", "the timer");
  return timer_to_list(vm, timer);
}

BUILTIN(setitimer, "setitimer", 5, 5,
        "timer period-seconds period-microseconds seconds microseconds",
        "Sets a timer such as ITIMER_REAL, and gives what getitimer gave before.") {
  int which = int_argument(vm, argv, 0);
  struct itimerval timer = {time_arguments(vm, argv, 1), time_arguments(vm, argv, 3)};
  struct itimerval old;
  check_call(vm, setitimer(which, &timer, &old), "set", "the timer");
  return timer_to_list(vm, old);
}
