// Thinning a timeline, blaming collections, and following a profile as it grows.

#include "profiler/model/timeline.h"
#include "profiler/analysis/sums.h"
#include "profiler/sampler/allocations.h"
#include "profiler/sampler/recorder.h"
#include "vm/exec/builtin.h"
#include "vm/front/front.h"
#include "vm/vm.h"

#include <setjmp.h>
#include <stdarg.h>

#include <cmocka.h>

enum {
  ENTRIES = 50000,
  GOAL = 2000,
  CONTEXTS = 7,
  MILLISECOND = 1000000,
};

// The zone of an entry tells which half of the run it is in.
static Timeline long_timeline(void) {
  Timeline timeline;
  timeline_init(&timeline);
  for (uint32_t i = 0; i < ENTRIES; i++) {
    uint64_t time = (uint64_t)i * MILLISECOND;
    ZoneId half = i >= ENTRIES / 2;
    ARRAY_PUSH(timeline.samples,
               (Sample){time, i, 1, i % CONTEXTS, half, WORK_NATIVE, FIRST_THREAD, 1, i % 2});
    ARRAY_PUSH(timeline.allocations, (Allocation){time, i, 2, i % CONTEXTS, half, 0, FIRST_THREAD});
    ARRAY_PUSH(timeline.collections, (GcEvent){.time = time, .nanoseconds = 3});
  }
  return timeline;
}

typedef struct Sums {
  uint64_t nanoseconds[CONTEXTS][2];
  uint64_t bytes[CONTEXTS][2];
  uint64_t ticks, objects, collections, collection_nanoseconds;
} Sums;

static Sums sums_of(const Timeline *timeline) {
  Sums sums = {0};
  for (size_t i = 0; i < timeline->samples.count; i++) {
    const Sample *sample = &timeline->samples.items[i];
    assert_true(i == 0 || sample[-1].time <= sample->time);
    assert_int_equal(sample->zone, sample->time >= (uint64_t)ENTRIES / 2 * MILLISECOND);
    sums.nanoseconds[sample->context][sample->offset] += sample->nanoseconds;
    sums.ticks += sample->count;
  }
  for (size_t i = 0; i < timeline->allocations.count; i++) {
    const Allocation *allocation = &timeline->allocations.items[i];
    sums.bytes[allocation->context][allocation->zone] += allocation->bytes;
    sums.objects += allocation->objects;
  }
  for (size_t i = 0; i < timeline->collections.count; i++) {
    sums.collections += 1 + timeline->collections.items[i].merged;
    sums.collection_nanoseconds += timeline->collections.items[i].nanoseconds;
  }
  return sums;
}

static void thinning_keeps_every_sum(UNUSED void **state) {
  Timeline timeline = long_timeline();
  Sums before = sums_of(&timeline);
  timeline_thin(&timeline, GOAL);
  Sums after = sums_of(&timeline);
  assert_memory_equal(&before, &after, sizeof before);
  assert_in_range(timeline.samples.count, GOAL / 10, GOAL);
  assert_in_range(timeline.allocations.count, GOAL / 10, GOAL);
  assert_in_range(timeline.collections.count, GOAL / 10, GOAL);

  timeline_thin(&timeline, 1);
  after = sums_of(&timeline);
  assert_memory_equal(&before, &after, sizeof before);
  assert_int_equal(timeline.samples.count, CONTEXTS * 2 * 2);
  timeline_free(&timeline);
}

static void a_collection_is_blamed_evenly_on_recent_bytes(UNUSED void **state) {
  AllocationSampler sampler;
  allocations_init(&sampler, MODE_CPU);
  for (size_t i = 0; i < 100; i++)
    allocations_add(&sampler, (Whereabouts){.context = 0}, 1000);
  allocations_note_collection(&sampler);
  for (size_t i = 0; i < 50; i++)
    allocations_add(&sampler, (Whereabouts){.context = 1}, 20);
  allocations_add(&sampler, (Whereabouts){.context = 2}, 3000);
  allocations_note_collection(&sampler);

  size_t ticks[3] = {0};
  for (size_t i = 0; i < 100; i++) {
    Whereabouts where = {0};
    allocations_blame(&sampler, &where);
    ticks[where.context]++;
  }
  assert_int_equal(ticks[0], 0);
  assert_in_range(ticks[1], 22, 28);
  allocations_free(&sampler);
}

typedef struct Reader {
  Cost cost;
  uint64_t bytes;
  size_t collections;
} Reader;

static const ExtensionClass reader_class = {sizeof(Reader), NULL};

static void read_news(void *client, const Profile *profile, TimelineNews news) {
  Reader *reader = client;
  const Timeline *timeline = &profile->timeline;
  for (size_t i = news.samples; i < timeline->samples.count; i++)
    cost_add(&reader->cost, sample_cost(&timeline->samples.items[i]));
  for (size_t i = news.allocations; i < timeline->allocations.count; i++)
    reader->bytes += timeline->allocations.items[i].bytes;
  reader->collections += timeline->collections.count - news.collections;
}

BUILTIN(test_collections_read, "test-collections-read", 0, 0, "", "What the follower has seen.") {
  return make_fixnum((int64_t)((Reader *)vm_extension(vm, &reader_class))->collections);
}

static void a_follower_is_told_everything_once_and_before_a_sleep(UNUSED void **state) {
  VmOptions options = vm_default_options();
  Vm *vm = vm_create(&options);
  Reader *reader = vm_extension(vm, &reader_class);
  front_define(vm, intern_c(vm, "seen"), system_value(vm, "test-collections-read"));
  const char *program = "(do ((i 0 (+ i 1))) ((= i 5)) (make-list 100000 i) (gc) (usleep 1)"
                        "  (unless (> (seen) i) (error \"not told\")))"
                        "(make-list 3000000 0)";
  SourceId source = source_create(vm, "test");
  source_append(vm, source, program, strlen(program));

  Profile *profile = profile_create();
  Recorder *recorder = recorder_start(
      vm, profile,
      (RecorderSettings){.hz = 5000, .follower = {.update = read_news, .client = reader}});
  assert_int_equal(vm_call(vm, front_compile_source(vm, source), 0, NULL).kind, OUTCOME_RETURNED);
  recorder_stop(recorder);

  uint64_t bytes = 0;
  for (size_t i = 0; i < profile->contexts.nodes.count; i++)
    bytes += profile->contexts.nodes.items[i].bytes;
  assert_true(bytes > 0 && profile->total.samples > 0);
  assert_int_equal(reader->bytes, bytes);
  assert_memory_equal(&reader->cost, &profile->total, sizeof(Cost));
  assert_int_equal(reader->collections, profile->timeline.collections.count);
  profile_free(profile);
  vm_destroy(vm);
}

int main(void) {
  const struct CMUnitTest tests[] = {
      cmocka_unit_test(thinning_keeps_every_sum),
      cmocka_unit_test(a_collection_is_blamed_evenly_on_recent_bytes),
      cmocka_unit_test(a_follower_is_told_everything_once_and_before_a_sleep),
  };
  return cmocka_run_group_tests(tests, NULL, NULL);
}
