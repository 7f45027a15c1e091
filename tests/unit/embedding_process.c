// sonde.h: what VMs share with their host and with each other.
#include "tests/unit/embedding.h"

#include <errno.h>
#include <gmp.h>
#include <pthread.h>
#include <signal.h>
#include <sys/time.h>
#include <sys/wait.h>
#include <unistd.h>

#define FIBO "(define (fibo n) (if (< n 2) n (+ (fibo (- n 1)) (fibo (- n 2)))))"

static volatile sig_atomic_t signals_handled;

static void count_signal(int number) {
  (void)number;
  signals_handled++;
  for (volatile int i = 0; i < 20000; i++) // Long enough for ticks to land here.
    continue;
}

static void handle(int number, void (*handler)(int)) {
  sigaction(number, &(struct sigaction){.sa_handler = handler, .sa_flags = SA_ONSTACK}, NULL);
}

typedef struct ProcessState {
  void (*actions[NSIG])(int);
  bool blocked[NSIG];
  void *signal_stack;
  void *(*allocate)(size_t);
  long free_descriptor;
} ProcessState;

static void read_state(ProcessState *state) {
  memset(state, 0, sizeof *state);
  sigset_t mask;
  pthread_sigmask(SIG_BLOCK, NULL, &mask);
  for (int number = 1; number < NSIG; number++) {
    struct sigaction action = {0};
    sigaction(number, NULL, &action);
    state->actions[number] = action.sa_handler;
    state->blocked[number] = sigismember(&mask, number) == 1;
  }
  stack_t stack;
  sigaltstack(NULL, &stack);
  state->signal_stack = stack.ss_flags & SS_DISABLE ? NULL : stack.ss_sp;
  mp_get_memory_functions(&state->allocate, NULL, NULL);
  state->free_descriptor = dup(STDIN_FILENO);
  close((int)state->free_descriptor);
}

static void assert_state_is(const ProcessState *before) {
  ProcessState now;
  read_state(&now);
  assert_memory_equal(before->actions, now.actions, sizeof now.actions);
  assert_memory_equal(before->blocked, now.blocked, sizeof now.blocked);
  assert_ptr_equal(before->signal_stack, now.signal_stack);
  assert_ptr_equal(before->allocate, now.allocate);
  assert_int_equal(before->free_descriptor, now.free_descriptor);
}

static void gives_back_what_it_took(void **state) {
  (void)state;
  handle(SIGPROF, count_signal);
  sigset_t signals;
  sigemptyset(&signals);
  sigaddset(&signals, SIGPROF);
  pthread_sigmask(SIG_BLOCK, &signals, NULL);
  ProcessState before;
  read_state(&before);

  sonde_vm *vm = small_vm();
  ProcessState idle;
  read_state(&idle);
  sonde_value *thunk = eval(vm, FIBO "(lambda () (fibo 22))");
  assert_non_null(sonde_profile(vm, thunk, "#:hz 10000"));
  assert_non_null(sonde_profile(vm, thunk, "#:hz 10000 #:mode wall"));
  assert_state_is(&idle);
  assert_non_null(eval(vm, "(use-modules (statprof)) (statprof-reset 0 100 #f) (statprof-start)"));
  sonde_destroy(vm);

  assert_state_is(&before);
  pthread_sigmask(SIG_UNBLOCK, &signals, NULL);
  assert_int_equal(signals_handled, 0);
  handle(SIGPROF, SIG_DFL);
}

CALLBACK(nap) {
  return sonde_boolean(vm, usleep(5000) == 0);
}

static void leaves_the_hosts_waits_alone(void **state) {
  (void)state;
  sonde_vm *vm = small_vm();
  sonde_value *thunk = sonde_procedure(vm, "nap", 0, 0, nap, NULL);
  assert_string_equal(shown(vm, sonde_profile(vm, thunk, "#:mode wall #:hz 5000")), "#t");
  assert_non_null(strstr(shown(vm, sonde_report(vm, sonde_last_profile(vm), NULL)), "nap"));
  sonde_destroy(vm);
}

static void runs_beneath_the_hosts_handlers(void **state) {
  (void)state;
  sonde_vm *first = small_vm();
  sonde_vm *vm = small_vm();
  sonde_destroy(first);
  stack_t stack;
  assert_true(sigaltstack(NULL, &stack) == 0 && !(stack.ss_flags & SS_DISABLE));
  handle(SIGALRM, count_signal);
  setitimer(ITIMER_REAL, &(struct itimerval){{0, 1000}, {0, 1000}}, NULL);
  sonde_value *thunk = eval(vm, FIBO "(lambda () (fibo 25))");
  for (signals_handled = 0; signals_handled < 100;)
    assert_string_equal(shown(vm, sonde_profile(vm, thunk, "#:hz 10000")), "75025");
  setitimer(ITIMER_REAL, &(struct itimerval){0}, NULL);
  sonde_destroy(vm);
}

static void survives_a_closed_pipe(void **state) {
  (void)state;
  handle(SIGPIPE, SIG_DFL);
  int ends[2];
  assert_int_equal(pipe(ends), 0);
  int output = dup(STDOUT_FILENO);
  dup2(ends[1], STDOUT_FILENO);
  close(ends[0]);
  close(ends[1]);
  sonde_vm *vm = small_vm();
  sonde_value *result = eval(vm, "(display 1)");
  dup2(output, STDOUT_FILENO);
  close(output);
  assert_fails(vm, result, SONDE_ERROR, strerror(EPIPE));
  sonde_destroy(vm);
}

// The client is a child, which `system` waits for.
static void attach_and_mark(sonde_vm *vm) {
  eval(vm, "(define mark 'none)");
  eval(vm, "(system \"echo '(set! mark 1)' | \\\"$SONDE\\\" attach $PPID >/dev/null 2>&1\")");
}

static void lets_clients_in_only_if_asked(void **state) {
  (void)state;
  const int64_t attachable[] = {SONDE_ATTACHABLE, 1, SONDE_END};
  sonde_vm *shut = small_vm();
  attach_and_mark(shut);
  assert_gives(shut, "mark", "none");
  sonde_destroy(shut);

  sonde_vm *open = sonde_create(attachable);
  attach_and_mark(open);
  assert_gives(open, "mark", "1");
  assert_null(sonde_create(attachable));
  assert_int_equal(errno, EBUSY);
  sonde_destroy(open);
  assert_ptr_equal(signal(SIGURG, SIG_DFL), SIG_DFL);
}

CALLBACK(profile_other) {
  sonde_vm *other = data;
  assert_gives(other, "x", "other");
  assert_non_null(sonde_profile(other, eval(other, "list"), NULL));
  return sonde_unspecified(vm);
}

static void keeps_vms_apart(void **state) {
  (void)state;
  sonde_vm *one = small_vm();
  sonde_vm *other = sonde_create((int64_t[]){SONDE_NATIVE_CODE, 0, SONDE_END});
  eval(one, "(define x 'one)");
  eval(other, "(define x 'other)");
  assert_fails(one, sonde_define(one, "x", eval(other, "x")), SONDE_ERROR, "another VM");
  assert_non_null(sonde_profile(one, sonde_procedure(one, "f", 0, 0, profile_other, other), NULL));
  sonde_destroy(other);
  assert_gives(one, "x", "one");
  sonde_destroy(one);
}

static void *profile_on_thread(void *unused) {
  (void)unused;
  sonde_vm *vm = small_vm();
  sonde_value *thunk = eval(vm, FIBO "(lambda () (fibo 20))");
  bool is_right = true;
  for (int i = 0; i < 30; i++)
    is_right &= strcmp(shown(vm, sonde_profile(vm, thunk, "#:hz 10000")), "6765") == 0;
  sonde_destroy(vm);
  return is_right ? "right" : "wrong";
}

static void *interrupt(void *vm) {
  bool is_refused = !eval(vm, "1") && strstr(sonde_message(vm), "its own thread");
  usleep(5000);
  sonde_interrupt(vm);
  return is_refused ? "right" : "wrong";
}

static void runs_on_many_threads(void **state) {
  (void)state;
  ProcessState before;
  read_state(&before);
  sonde_vm *vm = small_vm();
  pthread_t threads[3];
  for (size_t i = 0; i < 3; i++)
    pthread_create(&threads[i], NULL, i == 0 ? interrupt : profile_on_thread, vm);
  assert_fails(vm, eval(vm, "(let loop () (loop))"), SONDE_INTERRUPTED, "interrupted");
  for (size_t i = 0; i < 3; i++) {
    void *verdict;
    pthread_join(threads[i], &verdict);
    assert_string_equal(verdict, "right");
  }
  sonde_destroy(vm);
  assert_state_is(&before);
}

// The child compiles another procedure, where its parent has just put one.
static void a_forked_host_keeps_its_own_code(void **state) {
  (void)state;
  sonde_vm *vm = small_vm();
  int ends[2];
  assert_int_equal(pipe(ends), 0);
  pid_t child = fork();
  if (child == 0) {
    char go;
    _exit(read(ends[0], &go, 1) != 1 ||
          !eval(vm, "(define (down n) (or (= n 0) (down (- n 1)))) (down 9999)"));
  }
  assert_gives(vm, FIBO "(fibo 20)", "6765");
  assert_int_equal(write(ends[1], "", 1), 1);
  int status;
  assert_int_equal(waitpid(child, &status, 0), child);
  assert_int_equal(status, 0);
  assert_gives(vm, "(fibo 20)", "6765");
  sonde_destroy(vm);
  close(ends[0]);
  close(ends[1]);
}

int main(void) {
  const struct CMUnitTest tests[] = {
      cmocka_unit_test(gives_back_what_it_took),
      cmocka_unit_test(leaves_the_hosts_waits_alone),
      cmocka_unit_test(runs_beneath_the_hosts_handlers),
      cmocka_unit_test(survives_a_closed_pipe),
      cmocka_unit_test(keeps_vms_apart),
      cmocka_unit_test(lets_clients_in_only_if_asked),
      cmocka_unit_test(a_forked_host_keeps_its_own_code),
      cmocka_unit_test(runs_on_many_threads),
  };
  return cmocka_run_group_tests(tests, NULL, NULL);
}
