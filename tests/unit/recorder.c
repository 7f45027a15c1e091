// The real ticker, recorder and sums, on a made-up clock. Time passes only when the profiled
// program says so, and ticks come exactly on time, so every figure is exact.

#include "profiler/sampler/recorder.h"

#include "profiler/sampler/allocations.h"
#include "tests/unit/model.h"
#include "vm/exec/builtin.h"
#include "vm/front/front.h"

#include <fcntl.h>
#include <signal.h>
#include <sys/syscall.h>

#define MILLISECONDS(count) ((uint64_t)(count)*1000000)

static uint64_t now = NANOSECONDS_PER_SECOND; // On every clock.

// These three replace the C library's functions. No timer is armed, and the task clock is granted
// on every machine but never fires.

int read_made_up_clock(clockid_t id, struct timespec *time) __asm__("clock_gettime");
int leave_timer_unarmed(void) __asm__("timer_settime");
long open_silent_event(long number) __asm__("syscall");

int read_made_up_clock(UNUSED clockid_t id, struct timespec *time) {
  *time = (struct timespec){(time_t)(now / NANOSECONDS_PER_SECOND),
                            (long)(now % NANOSECONDS_PER_SECOND)};
  return 0;
}

int leave_timer_unarmed(void) {
  return 0;
}

long open_silent_event(long number) {
  return number == SYS_perf_event_open ? open("/dev/null", O_RDONLY) : -1;
}

BUILTIN(test_work, "test-work", 1, 1, "count", "Runs for that many ticks.") {
  for (int64_t left = fixnum_value(argv[0]); left > 0; left--) {
    now += ticker_running(0)->period;
    for (size_t slot = 0; slot < MAX_TICKERS && ticker_running(slot); slot++)
      assert_int_equal(raise(ticker_running(slot)->signal), 0);
  }
  return make_fixnum(0);
}

BUILTIN(test_skip, "test-skip", 1, 1, "milliseconds",
        "Passes time with no tick, as a kernel does.") {
  now += MILLISECONDS(fixnum_value(argv[0]));
  return make_fixnum(0);
}

typedef struct Fixture {
  Vm *vm;
  Profile *profile;
} Fixture;

static void run(Vm *vm, const char *program) {
  SourceId source = source_create(vm, "test");
  source_append(vm, source, program, strlen(program));
  assert_int_equal(vm_call(vm, front_compile_source(vm, source), 0, NULL).kind, OUTCOME_RETURNED);
}

// The initial state points to the VM's options.
static int create_fixture(void **state) {
  Vm *vm = vm_create(*state);
  front_define(vm, intern_c(vm, "work"), system_value(vm, "test-work"));
  front_define(vm, intern_c(vm, "skip"), system_value(vm, "test-skip"));
  run(vm, "(define (sixty) (+ 1 (work 6)))"
          "(define (thirty) (+ 1 (work 3)))"
          "(define (ten) (+ 1 (work 1)))"
          "(define (split n) (do ((i 0 (+ i 1))) ((= i n)) (sixty) (thirty) (ten)))");
  *state = must_copy(&(Fixture){vm, profile_create()}, sizeof(Fixture));
  return 0;
}

static int destroy_fixture(void **state) {
  Fixture *fixture = *state;
  profile_free(fixture->profile);
  vm_destroy(fixture->vm);
  free(fixture);
  return 0;
}

static Recorder *start(Vm *vm, Profile *profile, unsigned hz) {
  Recorder *recorder = recorder_start(vm, profile, (RecorderSettings){.hz = hz});
  assert_non_null(recorder);
  return recorder;
}

static const Profile *record(const Fixture *fixture, unsigned hz, const char *program) {
  Recorder *recorder = start(fixture->vm, fixture->profile, hz);
  run(fixture->vm, program);
  recorder_stop(recorder);
  assert_true(profile_adds_up(fixture->profile));
  return fixture->profile;
}

// The row is all zero if the flat view has none of that name.
static Row row_in(const Fixture *fixture, Selection selection, const char *name) {
  Rows rows = flat_rows(fixture->vm, fixture->profile, selection);
  for (size_t i = 0; i < rows.count; i++)
    if (strcmp(rows.items[i].procedure->name, name) == 0)
      return rows.items[i];
  return (Row){0};
}

static uint64_t time_under(const Fixture *fixture, const char *name) {
  return row_in(fixture, EVERYTHING, name).cumulative;
}

static void each_caller_gets_its_share(void **state) {
  const Profile *profile = record(*state, 1000, "(split 1000)");
  assert_int_equal(profile->total.samples, 10000);
  assert_int_equal(profile->total.nanoseconds, MILLISECONDS(10000));
  assert_int_equal(time_under(*state, "sixty"), MILLISECONDS(6000));
  assert_int_equal(time_under(*state, "thirty"), MILLISECONDS(3000));
  assert_int_equal(time_under(*state, "ten"), MILLISECONDS(1000));
  assert_int_equal(row_in(*state, EVERYTHING, "split").self.samples, 0);
  assert_int_equal(row_in(*state, EVERYTHING, "test-work").self.samples, 10000);
}

static void selections_keep_their_part_of_the_time(void **state) {
  const Fixture *fixture = *state;
  record(fixture, 1000, "(split 10)");
  Value thirty = cons(fixture->vm, intern_c(fixture->vm, "thirty"), VALUE_NULL);
  Selection within = {.only = VALUE_NULL, .within = thirty};
  Selection only = {.only = thirty, .within = VALUE_NULL};
  assert_int_equal(row_in(fixture, within, "test-work").self.nanoseconds, MILLISECONDS(30));
  assert_null(row_in(fixture, within, "sixty").procedure);
  assert_int_equal(row_in(fixture, only, "thirty").cumulative, MILLISECONDS(30));
  assert_null(row_in(fixture, only, "test-work").procedure);
}

static void recursion_counts_once(void **state) {
  record(*state, 1000,
         "(define (ping n) (if (= n 0) (+ 1 (work 7)) (+ (work 1) (pong (- n 1)))))"
         "(define (pong n) (+ 1 (ping n)))"
         "(ping 500)");
  assert_int_equal(time_under(*state, "ping"), MILLISECONDS(507));
  assert_int_equal(time_under(*state, "pong"), MILLISECONDS(506));
}

static void a_long_built_in_gets_all_its_ticks(void **state) {
  const Profile *profile =
      record(*state, 1000, "(define (long) (+ 1 (work 12345))) (long) (split 1)");
  assert_int_equal(time_under(*state, "long"), MILLISECONDS(12345));
  assert_int_equal(profile->total.samples, 12355);
  assert_int_equal(profile->lost_samples, 0);
}

static void time_that_the_task_clock_misses_is_system_time(void **state) {
  const Profile *profile =
      record(*state, 1000, "(define (call) (skip 40) (+ 1 (work 2))) (ten) (call) (ten)");
  assert_int_equal(profile->system_nanoseconds, MILLISECONDS(40));
  assert_int_equal(time_under(*state, "call"), MILLISECONDS(42));
  assert_int_equal(time_under(*state, "ten"), MILLISECONDS(2));
}

static void time_after_the_last_tick_goes_with_it(void **state) {
  const Profile *profile = record(*state, 100, "(sixty) (ten) (skip 4)");
  assert_int_equal(profile->total.samples, 7);
  assert_int_equal(time_under(*state, "sixty"), MILLISECONDS(60));
  assert_int_equal(time_under(*state, "ten"), MILLISECONDS(14));
}

static void rounding_to_microseconds_does_not_accumulate(void **state) {
  const Profile *profile = record(*state, DEFAULT_HZ, "(split 100)");
  assert_int_equal(profile->total.nanoseconds, 1000 * (NANOSECONDS_PER_SECOND / DEFAULT_HZ));
}

static void two_share_every_tick_and_a_suspension_is_left_out(void **state) {
  const Fixture *fixture = *state;
  Vm *vm = fixture->vm;
  Profile *inner = profile_create();
  Recorder *outer = start(vm, fixture->profile, 1000);
  run(vm, "(sixty)");
  Recorder *nested = start(vm, inner, 1000);
  run(vm, "(define (deep n) (if (= n 0) (begin (split 25) 0) (+ 1 (deep (- n 1))))) (deep 99999)");
  recorder_stop(nested);
  recorders_suspend(vm);
  run(vm, "(skip 99)");
  recorders_resume(vm);
  run(vm, "(ten)");
  recorder_stop(outer);
  assert_int_equal(inner->total.samples, 250);
  assert_int_equal(fixture->profile->lost_samples, 0);
  assert_int_equal(time_under(fixture, "deep"), MILLISECONDS(250));
  assert_int_equal(time_under(fixture, "sixty"), MILLISECONDS(156));
  assert_int_equal(time_under(&(Fixture){vm, inner}, "deep"), MILLISECONDS(250));
  assert_int_equal(time_under(&(Fixture){vm, inner}, "sixty"), MILLISECONDS(150));
  assert_int_equal(fixture->profile->total.nanoseconds, MILLISECONDS(257));
  profile_free(inner);
}

// Steps of the golden ratio stray from the exact split by a few ticks at most, wherever they start.
static void collections_are_shared_by_bytes(UNUSED void **state) {
  AllocationSampler sampler;
  allocations_init(&sampler, MODE_CPU);
  allocations_add(&sampler, (Whereabouts){.context = 1}, 3000);
  allocations_add(&sampler, (Whereabouts){.context = 2}, 1000);
  allocations_note_collection(&sampler);
  size_t ticks[3] = {0};
  for (int i = 0; i < 10000; i++) {
    Whereabouts where = {0};
    allocations_blame(&sampler, &where);
    ticks[where.context]++;
  }
  assert_int_equal(ticks[ROOT_CONTEXT], 0);
  assert_in_range(ticks[1], 7495, 7505);
  allocations_free(&sampler);
}

// Each of 3,000 frames is one of two procedures at random, so a tick adds about 3,000 contexts.
static void endless_variety_of_stacks_is_cut_off(void **state) {
  const Fixture *fixture = *state;
  Vm *vm = fixture->vm;
  run(vm, "(define seed 1)"
          "(define (flip) (set! seed (modulo (* seed 16807) 2147483647)) (even? seed))"
          "(define a3000 ten) (define b3000 ten)");
  for (int i = 0; i < 2 * 3000; i++)
    run(vm, scratch_printf(vm, "(define (%c%d) (+ 1 (if (flip) (a%d) (b%d))))", "ab"[i % 2], i / 2,
                           i / 2 + 1, i / 2 + 1));
  const Profile *profile = record(fixture, 1000, "(do ((i 0 (+ i 1))) ((= i 350)) (a0))");
  assert_int_equal(profile->total.samples, 350);
  assert_int_equal(profile->lost_samples, 0);
  assert_true(time_under(fixture, "<truncated>") > 0);
  assert_contains(model_print(vm, model_report(vm, profile), "flat"), "Too many different stacks");
}

#define TEST(name, options) \
  { #name ", " #options, name, create_fixture, destroy_fixture, &(options) }

int main(void) {
  VmOptions usual = vm_default_options();
  VmOptions interpreted = usual;
  VmOptions eager = usual;
  interpreted.jit = JIT_OFF;
  eager.jit = usual.jit == JIT_OFF ? JIT_OFF : JIT_EAGER;
  const struct CMUnitTest tests[] = {
      TEST(each_caller_gets_its_share, usual),
      TEST(each_caller_gets_its_share, interpreted),
      TEST(each_caller_gets_its_share, eager),
      TEST(recursion_counts_once, interpreted),
      TEST(recursion_counts_once, eager),
      TEST(selections_keep_their_part_of_the_time, usual),
      TEST(a_long_built_in_gets_all_its_ticks, usual),
      TEST(time_that_the_task_clock_misses_is_system_time, usual),
      TEST(time_after_the_last_tick_goes_with_it, usual),
      TEST(rounding_to_microseconds_does_not_accumulate, usual),
      TEST(two_share_every_tick_and_a_suspension_is_left_out, usual),
      TEST(endless_variety_of_stacks_is_cut_off, interpreted),
      cmocka_unit_test(collections_are_shared_by_bytes),
  };
  return cmocka_run_group_tests(tests, NULL, NULL);
}
