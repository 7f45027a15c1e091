// Reading several recordings as one profile: those that a list names, or those in a folder.

#include "profiler/model/merger.h"
#include "profiler/recording/reader.h"
#include "profiler/recording/recording.h"
#include "vm/api/code.h"
#include "vm/api/io.h"
#include "vm/api/run.h"

#include <dirent.h>
#include <errno.h>
#include <fnmatch.h>
#include <sys/stat.h>

typedef struct Gathering {
  const char *const *paths; // Ends with null.
  bool keeps_runs;
  Merger merger;
  Profile *run; // One that has been read, and that nothing else owns yet; or null.
  size_t partial_count;
} Gathering;

static bool is_folder(const char *path) {
  struct stat status;
  return stat(path, &status) == 0 && S_ISDIR(status.st_mode);
}

static int is_named_as_recording(const struct dirent *entry) {
  return fnmatch("*" RECORDING_SUFFIX, entry->d_name, FNM_PERIOD) == 0;
}

static Texts recordings_in(Vm *vm, const char *folder) {
  struct dirent **entries;
  int count = scandir(folder, &entries, is_named_as_recording, versionsort);
  if (count < 0)
    raise_file_error(vm, "read", folder, errno);
  const char *slash = folder[strlen(folder) - 1] == '/' ? "" : "/";
  Texts paths = {0};
  for (int i = 0; i < count; i++) {
    SCRATCH_PUSH(vm, paths, scratch_printf(vm, "%s%s%s", folder, slash, entries[i]->d_name));
    free(entries[i]);
  }
  free(entries);
  if (count == 0)
    raise_error(vm, ERROR_FILE, VALUE_NULL,
                "cannot read %s: it is a folder with no file named *" RECORDING_SUFFIX, folder);
  return paths;
}

// Samples that are alike are merged, as when one recording is too large, so every sum is kept.
static void keep_within_heap_limit(Vm *vm, Profile *sum, const char *path) {
  Timeline *timeline = &sum->timeline;
  size_t most = vm->options.heap_limit / sizeof(Allocation) / 16;
  if (timeline->samples.count + timeline->allocations.count + timeline->collections.count > most)
    timeline_thin(timeline, most / 4 + 1);
  if (profile_bytes(sum) > vm->options.heap_limit)
    raise_error(vm, ERROR_FILE, VALUE_NULL,
                "cannot add %s: the sum would take more memory than the heap limit; raise "
                "--heap-limit",
                path);
}

static void add_file(Vm *vm, Gathering *gathering, const char *path) {
  Profile *sum = gathering->merger.sum;
  note_data_file(vm, path);
  Profile *run = gathering->run = read_whole_file(vm, path);
  const char *refusal = merger_add(&gathering->merger, run);
  if (refusal)
    raise_error(vm, ERROR_FILE, VALUE_NULL, "cannot add %s: %s", path, refusal);
  if (run->damage && gathering->partial_count++ == 0)
    sum->damage = must_printf("%s: %s", safe_text(vm, path), run->damage);
  gathering->run = NULL;
  if (gathering->keeps_runs)
    ARRAY_PUSH(sum->runs, run);
  else
    profile_free(run);
  keep_within_heap_limit(vm, sum, path);
}

static Value add_all(Vm *vm, void *context) {
  Gathering *gathering = context;
  for (const char *const *path = gathering->paths; *path; path++) {
    Texts files = is_folder(*path) ? recordings_in(vm, *path) : (Texts){(const char **)path, 1, 1};
    for (size_t i = 0; i < files.count; i++)
      add_file(vm, gathering, files.items[i]);
  }
  return VALUE_UNSPECIFIED;
}

static Profile *gather(Vm *vm, const char *const *paths, bool keeps_runs) {
  Profile *sum = profile_create();
  Gathering gathering = {paths, keeps_runs, .merger.sum = sum};
  Outcome outcome = vm_protect(vm, add_all, &gathering);
  merger_free(&gathering.merger);
  if (gathering.run)
    profile_free(gathering.run);
  if (gathering.partial_count > 1) {
    char *first = sum->damage;
    sum->damage = must_printf("%s (and so with %zu more)", first, gathering.partial_count - 1);
    free(first);
  }
  if (outcome.kind != OUTCOME_RETURNED)
    profile_free(sum);
  vm_propagate(vm, outcome);
  return sum;
}

Profile *recording_read(Vm *vm, const char *path) {
  return is_folder(path) ? gather(vm, (const char *[]){path, NULL}, true)
                         : read_whole_file(vm, path);
}

Profile *recordings_add_up(Vm *vm, const char *const *paths) {
  return gather(vm, paths, false);
}
