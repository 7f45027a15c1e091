// Recordings that are cut at every byte, and changed at every byte.

#include "profiler/recording/recording.h"
#include "profiler/views/view.h"
#include "vm/exec/run.h"
#include "vm/object/heap.h"
#include "vm/vm.h"

#include <setjmp.h>
#include <stdarg.h>
#include <stdio.h>
#include <sys/mman.h>
#include <unistd.h>

#include <cmocka.h>

static const char *const sample_files[] = {"tests/recording/files/version1-profile.sonde",
                                           "tests/recording/files/version1-trace.sonde"};

enum {
  MOST_BYTES = 1 << 16,
  FILES_FOR_A_VM = 200, // It keeps each file that it refuses open.
};

typedef struct Bench {
  Vm *vm;
  size_t files_read;
  int descriptor;
  char path[sizeof "/proc/self/fd/2147483647"];
  uint8_t bytes[MOST_BYTES];
  size_t length;
  Profile *profile; // Null if the file was refused.
} Bench;

static void renew_vm(Bench *bench) {
  if (bench->vm)
    vm_destroy(bench->vm);
  VmOptions options = vm_default_options();
  bench->vm = vm_create(&options);
}

static int create_bench(void **state) {
  Bench *bench = *state = must_allocate(sizeof(Bench));
  bench->descriptor = memfd_create("recording", 0);
  snprintf(bench->path, sizeof bench->path, "/proc/self/fd/%d", bench->descriptor);
  return 0;
}

static int destroy_bench(void **state) {
  Bench *bench = *state;
  if (bench->profile)
    profile_free(bench->profile);
  vm_destroy(bench->vm);
  close(bench->descriptor);
  free(bench);
  return 0;
}

static void load_sample(Bench *bench, const char *path) {
  FILE *file = fopen(path, "rb");
  assert_non_null(file);
  bench->length = fread(bench->bytes, 1, sizeof bench->bytes, file);
  fclose(file);
}

static Value read_file(Vm *vm, void *context) {
  Bench *bench = context;
  bench->profile = recording_read(vm, bench->path);
  return VALUE_UNSPECIFIED;
}

static const Profile *read_first(Bench *bench, size_t length) {
  if (bench->files_read++ % FILES_FOR_A_VM == 0)
    renew_vm(bench);
  if (bench->profile)
    profile_free(bench->profile);
  bench->profile = NULL;
  assert_int_equal(ftruncate(bench->descriptor, 0), 0);
  assert_int_equal(pwrite(bench->descriptor, bench->bytes, length, 0), length);
  Outcome outcome = vm_protect(bench->vm, read_file, bench);
  assert_int_equal(outcome.kind, bench->profile ? OUTCOME_RETURNED : OUTCOME_RAISED);
  return bench->profile;
}

static Value print_every_view(Vm *vm, void *context) {
  for (size_t view = 0; view_names[view]; view++) {
    Report report = {.profile = context,
                     .selection = EVERYTHING,
                     .subject = VALUE_FALSE,
                     .port = as_port(open_memory_output(vm, PORT_TEXTUAL))};
    print_report(vm, report, view);
  }
  return VALUE_UNSPECIFIED;
}

// It changes with every record that adds anything.
static size_t entry_count(const Profile *profile) {
  const Listings *listings = &profile->listings;
  const Timeline *timeline = &profile->timeline;
  return profile->procedures.count + profile->locations.count + profile->contexts.nodes.count +
         listings->sources.count + listings->clauses.count + listings->units.count +
         listings->log.count + timeline->zones.count + timeline->samples.count +
         timeline->allocations.count + timeline->collections.count + timeline->events.count;
}

static void a_longer_part_reaches_further_and_only_the_whole_is_unmarked(void **state) {
  Bench *bench = *state;
  for (size_t i = 0; i < COUNT_OF(sample_files); i++) {
    load_sample(bench, sample_files[i]);
    size_t entries = 0;
    uint64_t elapsed = 0;
    for (size_t length = 0; length <= bench->length; length++) {
      const Profile *profile = read_first(bench, length);
      if (!profile) {
        assert_int_equal(entries, 0);
        continue;
      }
      assert_int_equal(profile->damage != NULL, length < bench->length);
      assert_true(profile->elapsed >= elapsed);
      elapsed = profile->elapsed;
      if (entry_count(profile) != entries)
        assert_int_equal(vm_protect(bench->vm, print_every_view, bench->profile).kind,
                         OUTCOME_RETURNED);
      entries = entry_count(profile);
    }
    assert_non_null(bench->profile);
  }
}

static void no_changed_byte_goes_unnoticed(void **state) {
  Bench *bench = *state;
  for (size_t i = 0; i < COUNT_OF(sample_files); i++) {
    load_sample(bench, sample_files[i]);
    for (size_t at = 0; at < bench->length; at++) {
      uint8_t bit = 1 << at % 8;
      bench->bytes[at] ^= bit;
      const Profile *profile = read_first(bench, bench->length);
      assert_true(!profile || profile->damage);
      bench->bytes[at] ^= bit;
    }
  }
}

#define TEST(name) cmocka_unit_test_setup_teardown(name, create_bench, destroy_bench)

int main(void) {
  const struct CMUnitTest tests[] = {
      TEST(a_longer_part_reaches_further_and_only_the_whole_is_unmarked),
      TEST(no_changed_byte_goes_unnoticed),
  };
  return cmocka_run_group_tests(tests, NULL, NULL);
}
