// Summaries and #:slower-than on made-up clocks. Time passes only when the traced program says so,
// so every figure is exact.

#include "hooks/trace/summary.h"
#include "tests/unit/model.h"
#include "vm/api/eval.h"
#include "vm/base/clock.h"
#include "vm/base/order.h"

static int64_t wall = NANOSECONDS_PER_SECOND;
static int64_t cpu = NANOSECONDS_PER_SECOND;
static int64_t price; // Of each reading of the CPU's clock, which the collector and the JIT make.

// It replaces the C library's function.
int read_made_up_clock(clockid_t id, struct timespec *time) __asm__("clock_gettime");

int read_made_up_clock(clockid_t id, struct timespec *time) {
  if (id == CLOCK_THREAD_CPUTIME_ID) {
    cpu += price;
    wall += price;
  }
  int64_t now = id == CLOCK_THREAD_CPUTIME_ID ? cpu : wall;
  *time = (struct timespec){now / NANOSECONDS_PER_SECOND, now % NANOSECONDS_PER_SECOND};
  return 0;
}

static int64_t nanoseconds_in(Value microseconds) {
  return fixnum_value(microseconds) * NANOSECONDS_PER_MICROSECOND;
}

BUILTIN(test_work, "test-work", 1, 1, "microseconds", "Passes time on the CPU.") {
  cpu += nanoseconds_in(argv[0]);
  wall += nanoseconds_in(argv[0]);
  return argv[0];
}

BUILTIN(test_rest, "test-rest", 1, 1, "microseconds", "Passes time off the CPU.") {
  wall += nanoseconds_in(argv[0]);
  return argv[0];
}

BUILTIN(test_price, "test-price", 1, 1, "microseconds", "Makes collecting and compiling slow.") {
  price = nanoseconds_in(argv[0]);
  return argv[0];
}

CONTROL_BUILTIN(test_stop, "test-stop", 1, 1, "thunk", "Calls it as a stop's level would.") {
  Value thunk = argv[0];
  Pause pause = hooks_pause(vm);
  vm_call(vm, thunk, 0, NULL);
  hooks_resume(vm, pause);
  return VALUE_UNSPECIFIED;
}

static Value run(Vm *vm, const char *program) {
  SourceId source = source_create(vm, "test");
  source_append(vm, source, program, strlen(program));
  Outcome outcome = vm_call(vm, front_compile_source(vm, source), 0, NULL);
  if (outcome.kind != OUTCOME_RETURNED)
    fail_msg("%s", condition_message(vm, outcome.value));
  return outcome.value;
}

// The initial state points to the VM's options.
static int create_fixture(void **state) {
  Vm *vm = *state = vm_create(*state);
  const char *names[] = {"work", "rest", "price", "stop"};
  for (size_t i = 0; i < COUNT_OF(names); i++)
    front_define(
        vm, intern_c(vm, names[i]),
        system_value(vm, symbol_name(intern_c(vm, scratch_printf(vm, "test-%s", names[i])))));
  run(vm, "(import (sonde trace))");
  return 0;
}

static void expect_trace(Vm *vm, const char *options, const char *body, const char *expected) {
  Value text = run(vm, scratch_printf(vm,
                                      "(call-with-output-string (lambda (port)"
                                      "  (with-trace (#:port port %s) %s)))",
                                      options, body));
  assert_string_equal(string_to_utf8(vm, text, NULL), expected);
}

#define HEADING "     calls     total    median       p99       max  procedure\n"

static int by_rising_duration(const void *a, const void *b) {
  return rising(*(const uint64_t *)a, *(const uint64_t *)b);
}

static void percentiles_are_within_one_percent(UNUSED void **state) {
  enum {
    MOST = 2000
  };
  uint64_t seed = 1;
  for (size_t count = 1; count < MOST; count += count / 4 + 1) {
    Histogram histogram = {0};
    int64_t exact[MOST];
    for (size_t i = 0; i < count; i++) {
      seed = seed * 6364136223846793005U + 1442695040888963407U;
      exact[i] = (int64_t)(seed >> (1 + (seed >> 20) % 63));
      histogram_add(&histogram, exact[i] / 2);
      histogram_lengthen(&histogram, exact[i] / 2, exact[i]);
    }
    qsort(exact, count, sizeof *exact, by_rising_duration);
    for (unsigned percent = 1; percent <= 100; percent++) {
      size_t rank = 1;
      while (100 * rank < percent * count)
        rank++;
      assert_true(llabs(histogram_percentile(&histogram, percent) - exact[rank - 1]) <=
                  exact[rank - 1] / 100);
    }
    assert_int_equal(histogram.count, count);
    assert_int_equal(histogram.greatest, exact[count - 1]);
    histogram_free(&histogram);
  }
}

static void one_slow_call_in_a_thousand_comes_first(void **state) {
  run(*state, "(define (handle n) (work (if (= n 424) 12700 (+ n 1))))");
  expect_trace(*state, "#:slowest 2", "(for-each handle (iota 1000))",
               HEADING "      1000 512.77 ms 501.76 µs 987.14 µs  12.70 ms  handle  test:1:1\n"
                       "Slowest:\n"
                       "  12.70 ms  (handle 424)  ; 0 in GC, 0 off the CPU\n"
                       "   1.00 ms  (handle 999)  ; 0 in GC, 0 off the CPU\n");
}

static void a_histogram_has_a_bar_for_each_doubling(void **state) {
  run(*state, "(define (f n) (work n))");
  expect_trace(*state, "#:histogram? #t #:slowest 0", "(for-each f '(5 5 6 7 20))",
               HEADING "         5  43.00 µs   5.98 µs  20.00 µs  20.00 µs  f  test:1:1\n"
                       "         4  from   4.10 µs  ████████████████████████████████████████\n"
                       "         0  from   8.19 µs\n"
                       "         1  from  16.38 µs  ██████████\n");
}

static void waiting_and_collecting_are_told_apart(void **state) {
  run(*state, "(define (waits) (work 1000) (rest 7000))"
              "(define (collects) (price 2000) (gc) (price 0))");
  expect_trace(*state, "#:slower-than 0.001", "(rest 500) (waits) (rest 500) (collects) (waits) 0",
               "trace: (waits)\n"
               "trace: 7000  ; 8.00 ms: 0 in GC, 7.00 ms off the CPU\n"
               "trace: (collects)\n"
               "trace: 0  ; 4.00 ms: 2.00 ms in GC, 0 off the CPU\n"
               "trace: (waits)\n"
               "trace: 7000  ; 8.00 ms: 0 in GC, 7.00 ms off the CPU\n");
}

static void compiling_is_told_apart(void **state) {
  Vm *vm = *state;
  if (!vm->jit)
    skip();
  run(vm, "(define (fresh) 1) (define callees (list fresh))"
          "(define (compiles) (price 3000) ((car callees)) (price 0))");
  expect_trace(vm, "#:slower-than 0.001 #:only 'compiles", "(compiles)",
               "trace: (compiles)\n"
               "trace: 0  ; 6.00 ms: 0 in GC, 3.00 ms compiling, 0 off the CPU\n");
}

static void the_work_of_another_thread_is_time_off_the_cpu(void **state) {
  run(*state, "(use-modules (ice-9 threads))"
              "(define (hog) (work 8000))"
              "(define (waits) (work 1000) (join-thread (call-with-new-thread hog)))");
  expect_trace(*state, "#:slower-than 0.001", "(waits)",
               "trace: [2] (hog)\n"
               "trace: [2] 8000  ; 8.00 ms: 0 in GC, 0 off the CPU\n"
               "trace: (waits)\n"
               "trace: 8000  ; 9.00 ms: 0 in GC, 8.00 ms off the CPU\n");
}

static void a_stop_is_left_out(void **state) {
  run(*state, "(define (idle) (rest 9000) (work 9000) (price 2000) (gc) (price 0))"
              "(define (f) (work 1000) (stop idle) (rest 100))");
  expect_trace(*state, "#:slower-than 0.001", "(f)",
               "trace: (f)\n"
               "trace: 100  ; 1.10 ms: 0 in GC, 100.00 µs off the CPU\n");
}

static void a_recursion_counts_once_in_the_total(void **state) {
  run(*state, "(define (f n) (work 1000) (if (= n 0) 0 (+ 1 (f (- n 1)))))");
  expect_trace(*state, "#:slowest 1", "(f 2) (work 50000) (f 0)",
               HEADING "         4   4.00 ms   1.00 ms   3.00 ms   3.00 ms  f  test:1:1\n"
                       "Slowest:\n"
                       "   3.00 ms  (f 2)  ; 0 in GC, 0 off the CPU\n");
}

static void a_call_includes_its_tail_callees(void **state) {
  run(*state, "(define (go) (work 5000) (spin 3))\n"
              "(define (spin n) (work 1000) (if (= n 0) 'done (spin (- n 1))))");
  expect_trace(*state, "#:summary? #t", "(go)",
               HEADING "         1   9.00 ms   9.00 ms   9.00 ms   9.00 ms  go  test:1:1\n"
                       "         4   4.00 ms   4.00 ms   4.00 ms   4.00 ms  spin  test:2:1\n"
                       ";; 3 calls are rounds of tail loops, timed within their first calls\n"
                       "Slowest:\n"
                       "   9.00 ms  (go)  ; 0 in GC, 0 off the CPU\n"
                       "   4.00 ms  (spin 3)  ; 0 in GC, 0 off the CPU\n");
  expect_trace(*state, "#:slower-than 0.004", "(go)",
               "trace: (go)\n"
               "trace: done  ; 9.00 ms: 0 in GC, 0 off the CPU\n");
}

static void an_escape_ends_a_call(void **state) {
  run(*state, "(define (f n) (work n) (raise 'late))");
  const char *body = "(guard (e (#t (work 50000))) (f 10)) (guard (e (#t 0)) (f 2000))";
  expect_trace(*state, "#:slowest 1", body,
               HEADING "         2   2.01 ms  10.05 µs   2.00 ms   2.00 ms  f  test:1:1\n"
                       ";; 2 calls did not return\n"
                       "Slowest:\n"
                       "   2.00 ms  (f 2000)  ; did not return; 0 in GC, 0 off the CPU\n");
  expect_trace(*state, "#:slower-than 0.001", body,
               "trace: (f 2000)\n"
               "trace: ;; no return  ; 2.00 ms: 0 in GC, 0 off the CPU\n");
}

static void a_call_that_is_resumed_counts_once_up_to_its_first_return(void **state) {
  run(*state, "(define (f) (work 1000) (abort-to-prompt 'p) (work 2000))"
              "(define (suspend) (call-with-prompt 'p f values))");
  expect_trace(*state, "#:only 'f #:summary? #t", "(let ((k (suspend))) (work 4000) (k) (k))",
               HEADING "         1   7.00 ms   7.00 ms   7.00 ms   7.00 ms  f  test:1:1\n"
                       "Slowest:\n"
                       "   7.00 ms  (f)  ; 0 in GC, 0 off the CPU\n");
}

static void filters_narrow_a_summary(void **state) {
  run(*state, "(define (f n) (work n))");
  expect_trace(*state, "#:slowest 0 #:slower-than 0.001 #:returns odd? #:when positive?",
               "(for-each f '(0 1 1001 2000))",
               HEADING "         1   1.00 ms   1.00 ms   1.00 ms   1.00 ms  f  test:1:1\n");
}

static void a_narrow_line_keeps_the_call(void **state) {
  run(*state, "(define (f items) (rest 1000))");
  expect_trace(*state, "#:summary? #t #:width 64", "(f (iota 100))",
               HEADING "         1   1.00 ms   1.00 ms   1.00 ms   1.00 ms  f  test:1:1\n"
                       "Slowest:\n"
                       "   1.00 ms  (f (0 1 2 3 4 5 6 7 8 9 10 11 12 13 14 15 16 17 …))\n"
                       "            ; 0 in GC, 1.00 ms off the CPU\n");
}

#define TEST(name, options) \
  { #name ", " #options, name, create_fixture, destroy_vm, &(options) }
#define IN_BOTH_TIERS(name) TEST(name, interpreted), TEST(name, eager)

int main(void) {
  VmOptions interpreted = vm_default_options();
  VmOptions eager = interpreted;
  eager.jit = JIT_EAGER;
  interpreted.jit = JIT_OFF;
  const struct CMUnitTest tests[] = {
      cmocka_unit_test(percentiles_are_within_one_percent),
      IN_BOTH_TIERS(one_slow_call_in_a_thousand_comes_first),
      TEST(a_histogram_has_a_bar_for_each_doubling, interpreted),
      TEST(waiting_and_collecting_are_told_apart, interpreted),
      TEST(compiling_is_told_apart, eager),
      TEST(the_work_of_another_thread_is_time_off_the_cpu, interpreted),
      TEST(a_stop_is_left_out, interpreted),
      IN_BOTH_TIERS(a_recursion_counts_once_in_the_total),
      IN_BOTH_TIERS(a_call_includes_its_tail_callees),
      IN_BOTH_TIERS(an_escape_ends_a_call),
      IN_BOTH_TIERS(a_call_that_is_resumed_counts_once_up_to_its_first_return),
      TEST(filters_narrow_a_summary, interpreted),
      TEST(a_narrow_line_keeps_the_call, interpreted),
  };
  return cmocka_run_group_tests(tests, NULL, NULL);
}
