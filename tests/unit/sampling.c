// The tick buffer and the VM's side of sampling. Ticks are given by hand, so every count is exact.

#include "profiler/sampler/ticks.h"
#include "vm/exec/builtin.h"
#include "vm/front/front.h"
#include "vm/vm.h"

#include <setjmp.h>
#include <stdarg.h>

#include <cmocka.h>

typedef struct Bench {
  SampleListener listener;
  TickBuffer ticks;
  size_t frames_folded; // By the listener's `extend`.
  size_t most_work;     // The most frames that a sample has touched, after the first sample.
  size_t samples;
} Bench;

static const ExtensionClass bench_class = {sizeof(Bench), NULL};

static void ignore_drain(__attribute__((unused)) Vm *vm,
                         __attribute__((unused)) SampleListener *listener) {
}

static uint32_t count_frame(SampleListener *listener, uint32_t older,
                            __attribute__((unused)) SampledFrame frame) {
  ((Bench *)listener)->frames_folded++;
  return older + 1;
}

static const Tick one_tick = {.running = {.samples = 1, .nanoseconds = 1}};

BUILTIN(test_tick, "test-tick", 0, 0, "", "Does what the signal handler does.") {
  Bench *bench = vm_extension(vm, &bench_class);
  ticks_record(&bench->ticks, one_tick, 0);
  return VALUE_TRUE;
}

BUILTIN(test_sample, "test-sample", 0, 0, "", "Reads the whole stack, and notes the work.") {
  Bench *bench = vm_extension(vm, &bench_class);
  size_t before = bench->frames_folded;
  sample_fold_base(vm);
  size_t work = bench->frames_folded - before + sample_stack(vm, NULL, bench->ticks.frames);
  if (bench->samples++ > 0 && work > bench->most_work)
    bench->most_work = work;
  return VALUE_TRUE;
}

static int create_bench(void **state) {
  VmOptions options = vm_default_options();
  options.jit = JIT_OFF; // A change of tier would make a stack differ from the one before.
  Vm *vm = vm_create(&options);
  Bench *bench = vm_extension(vm, &bench_class);
  bench->listener = (SampleListener){.drain = ignore_drain, .extend = count_frame};
  bench->ticks.vm = vm;
  sample_listen(vm, &bench->listener);
  *state = bench;
  return 0;
}

static int destroy_bench(void **state) {
  Vm *vm = ((Bench *)*state)->ticks.vm;
  sample_listen(vm, NULL);
  vm_destroy(vm);
  return 0;
}

static Bench *run(void **state, const char *program) {
  Bench *bench = *state;
  Vm *vm = bench->ticks.vm;
  front_define(vm, intern_c(vm, "tick"), system_value(vm, "test-tick"));
  front_define(vm, intern_c(vm, "sample"), system_value(vm, "test-sample"));
  SourceId source = source_create(vm, "test");
  source_append(vm, source, program, strlen(program));
  assert_int_equal(vm_call(vm, front_compile_source(vm, source), 0, NULL).kind, OUTCOME_RETURNED);
  return bench;
}

static void ticks_on_one_stack_share_a_record(void **state) {
  const TickBuffer *ticks = &run(state, "(do ((i 0 (+ i 1))) ((= i 5000)) (tick))")->ticks;
  assert_int_equal(ticks->record_count, 1);
  assert_int_equal(ticks->records[0].running.samples, 5000);
  assert_int_equal(ticks->lost.samples, 0);
}

static void ticks_that_find_no_room_are_counted(void **state) {
  const TickBuffer *ticks = &run(state, "(do ((i 0 (+ i 1))) ((= i 2500)) (tick) (tick))")->ticks;
  uint64_t kept = 0;
  for (size_t i = 0; i < ticks->record_count; i++)
    kept += ticks->records[i].running.samples;
  assert_int_equal(ticks->record_count, MAX_TICK_RECORDS);
  assert_true(ticks->lost.samples > 0);
  assert_int_equal(kept + ticks->lost.samples, 5000);
}

static void a_tick_during_a_drain_leaves_the_records_alone(void **state) {
  TickBuffer *ticks = &run(state, "(tick)")->ticks;
  ticks_begin_drain(ticks);
  ticks_record(ticks, one_tick, 0);
  assert_int_equal(ticks->record_count, 1);
  assert_int_equal(ticks->records[0].running.samples, 1);
  ticks_end_drain(ticks);
  assert_int_equal(ticks->record_count, 0);
  assert_int_equal(ticks->during_drain.samples, 1);
}

static void stray_system_time_waits_for_a_system_call(void **state) {
  TickBuffer *ticks = &((Bench *)*state)->ticks;
  Tick late = {.running = one_tick.running, .system = {.nanoseconds = 5}, .system_is_stray = true};
  Tick call = {.system_is_stray = true, .at_system_call = true};
  ticks_record(ticks, late, 0);
  assert_int_equal(ticks->records[0].system.nanoseconds, 5); // None has been seen yet.
  ticks_record(ticks, call, 0);
  ticks_record(ticks, late, 0);
  assert_int_equal(ticks->records[0].system.nanoseconds, 5);
  ticks_record(ticks, call, 0);
  assert_int_equal(ticks->records[0].system.nanoseconds, 10);
  assert_int_equal(ticks->stray_nanoseconds, 0);
}

static void work_does_not_grow_with_depth(void **state) {
  const Bench *bench =
      run(state, "(define (down n) (if (= n 0) 0 (+ 1 (down (- n 1)))))"
                 "(define (bottom)"
                 "  (call/cc list)" // Frames that move to the heap are folded afresh, once.
                 "  (do ((i 0 (+ i 1))) ((= i 50) 0)"
                 "    (sample) (down 20000) (call/cc (lambda (k) (sample) (k 0))) (gc)))"
                 "(define (ping n) (if (= n 0) (bottom) (+ 1 (pong (- n 1)))))"
                 "(define (pong n) (+ 1 (ping n)))"
                 "(ping 500000)");
  assert_int_equal(bench->samples, 100);
  assert_in_range(bench->frames_folded, 1000000 - MAX_SAMPLED_FRAMES, 3000000);
  assert_in_range(bench->most_work, 1, 3 * MAX_SAMPLED_FRAMES);
}

#define TEST(name) cmocka_unit_test_setup_teardown(name, create_bench, destroy_bench)

int main(void) {
  const struct CMUnitTest tests[] = {
      TEST(ticks_on_one_stack_share_a_record),
      TEST(ticks_that_find_no_room_are_counted),
      TEST(a_tick_during_a_drain_leaves_the_records_alone),
      TEST(stray_system_time_waits_for_a_system_call),
      TEST(work_does_not_grow_with_depth),
  };
  return cmocka_run_group_tests(tests, NULL, NULL);
}
