// Recordings. An input is a file, whose checksums are put right first. Whatever reads goes through
// every view, query subject and export, and must read the same once it is saved again.
#include "profiler/recording/recording.h"

#include "profiler/export/export.h"
#include "profiler/model/merger.h"
#include "profiler/scale/growth.h"
#include "profiler/viewer/page.h"
#include "profiler/views/unpack.h"
#include "tests/fuzz/answers.h"
#include "tests/fuzz/fuzz.h"
#include "tests/fuzz/records.h"
#include "vm/object/make.h"

#include <endian.h>
#include <zlib.h>

enum {
  SHOWN_ROWS = 200
};

bool next_record(const uint8_t *file, size_t size, RecordSpan *span) {
  size_t length = 0;
  for (size_t i = 0; i < MAX_LENGTH_BYTES && span->end + i < size; i++) {
    length |= (size_t)(file[span->end + i] & ~VARINT_MORE) << VARINT_BITS * i;
    if (!(file[span->end + i] & VARINT_MORE)) {
      *span = (RecordSpan){span->end, span->end + i + 1, span->end + i + 1 + length};
      return span->end <= size;
    }
  }
  return false;
}

static void mend_checksums(uint8_t *file, size_t size) {
  uint32_t checksum = 0;
  for (RecordSpan span = BEFORE_RECORDS; next_record(file, size, &span);) {
    size_t checked = span.body + CHECKSUM_BYTES;
    if (checked > span.end || file[span.body] != CHECKSUM_TAG)
      continue;
    checksum = crc32(checksum, file + checked, span.end - checked);
    memcpy(file + span.body + 1, &(uint32_t){htole32(checksum)}, sizeof checksum);
  }
}

typedef struct Trial {
  FuzzInput input;
  Profile *profile;
  Profile *copy; // Saved, read again, and thinned as one that is too large would be.
  Profile *sum;  // Of those two.
  size_t choice; // A view or a format.
} Trial;

static Value read_input(Vm *vm, void *context) {
  Trial *trial = context;
  size_t size = trial->input.length;
  uint8_t *file = memcpy(heap_scratch(vm, size), trial->input.text, size);
  mend_checksums(file, size);
  trial->profile = recording_read(vm, file_holding(file, size));
  return VALUE_UNSPECIFIED;
}

static Value save_and_read(Vm *vm, void *context) {
  Trial *trial = context;
  const Profile *profile = trial->profile;
  recording_save(vm, profile, "copy.sonde");
  FuzzInput saved = last_output_file();
  Profile *copy = trial->copy = recording_read(vm, file_holding(saved.text, saved.length));
  if (copy->damage)
    fuzz_fail("a saved recording is partial: %s", copy->damage);
  if (copy->total.samples != profile->total.samples ||
      copy->procedures.count != profile->procedures.count ||
      copy->timeline.events.count != profile->timeline.events.count)
    fuzz_fail("a saved recording reads as another");
  timeline_thin(&copy->timeline, copy->timeline.samples.count / 4 + 1);
  return VALUE_UNSPECIFIED;
}

// Whole, for one procedure, and then in a comparison, which some views refuse.
static Value show_view(Vm *vm, void *context) {
  const Trial *trial = context;
  const Profile *profile = trial->profile;
  Port *port = as_port(open_memory_output(vm, PORT_TEXTUAL));
  Report report = {
      profile,      .selection = EVERYTHING, .subject = VALUE_FALSE, .limit = SHOWN_ROWS,
      .port = port, .from_shell = true};
  print_report(vm, report, trial->choice);
  Report narrow = report;
  narrow.subject = intern_c(vm, profile->procedures.items[profile->procedures.count - 1].name);
  print_report(vm, narrow, trial->choice);
  check_printable(view_names[trial->choice], (const char *)port->buffer, port->end);
  report.base = trial->copy;
  print_report(vm, report, trial->choice);
  return VALUE_UNSPECIFIED;
}

static Value export(Vm *vm, void *context) {
  const Trial *trial = context;
  const char *name = export_format_names[trial->choice];
  export_profile(vm, trial->profile, (ExportRequest){trial->choice, DEFAULT_MEASURE, .path = name});
  FuzzInput output = last_output_file();
  if (output.length > 0 && strstr("speedscope chrome heapsnapshot json", name))
    check_json(name, output.text, output.length);
  return VALUE_UNSPECIFIED;
}

static Value use_otherwise(Vm *vm, void *context) {
  const Trial *trial = context;
  for (const Subject *subject = subjects; subject->name; subject++)
    check_answer(vm, (Query){subject, &(QueryTest){.kind = CONDITION_AND}}, trial->profile);
  decode_profile(vm, trial->profile, ".");
  page_save(vm, trial->profile, trial->copy, "page.html");
  return VALUE_UNSPECIFIED;
}

// The profile and its copy are two runs of a folder, which is then compared with itself, and is the
// program at every size.
static Value add_up(Vm *vm, void *context) {
  Trial *trial = context;
  Merger merger = {.sum = trial->sum = profile_create()};
  bool is_refused = merger_add(&merger, trial->profile) || merger_add(&merger, trial->copy);
  merger_free(&merger);
  if (is_refused)
    return VALUE_UNSPECIFIED;
  Profile folder = *trial->sum;
  folder.runs.items = (Profile *[]){trial->profile, trial->copy};
  folder.runs.count = 2;
  folder.counted_loops = true;
  fit_growth(vm, (SizedProfile[]){{1, &folder, 1}, {2, &folder, 1}, {3, &folder, 2}}, 3,
             EVERYTHING);

  Port *port = as_port(open_memory_output(vm, PORT_TEXTUAL));
  Report report = {&folder, &folder, EVERYTHING, VALUE_FALSE, .port = port, .as_json = true};
  print_report(vm, report, DEFAULT_VIEW);
  check_json("comparison", (const char *)port->buffer, port->end);
  return VALUE_UNSPECIFIED;
}

void fuzz_recording(Vm *vm, FuzzInput input) {
  Trial trial = {.input = input};
  if (fuzz_try(vm, read_input, &trial)) {
    fuzz_must(vm, save_and_read, &trial);
    for (trial.choice = 0; view_names[trial.choice]; trial.choice++)
      fuzz_try(vm, show_view, &trial);
    for (trial.choice = 0; export_format_names[trial.choice]; trial.choice++)
      fuzz_try(vm, export, &trial);
    fuzz_try(vm, use_otherwise, &trial);
    fuzz_try(vm, add_up, &trial);
  }
  if (trial.profile)
    profile_free(trial.profile);
  if (trial.copy)
    profile_free(trial.copy);
  if (trial.sum)
    profile_free(trial.sum);
}
