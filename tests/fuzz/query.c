// Queries. One that parses is run on a profile and on a trace, and so is its negation: between them
// they must select every row once.
#include "profiler/recording/recording.h"
#include "tests/fuzz/answers.h"
#include "tests/fuzz/fuzz.h"
#include "vm/exec/source/source.h"

#include <jansson.h>

enum {
  SHOWN_ROWS = 3
};

// A target can open no file, so these are part of it.
#define INCLUDE_RECORDING(name)                                                \
  __asm__(".pushsection .rodata\n" #name "_start:\n"                           \
          ".incbin \"tests/recording/files/version1-" #name ".sonde\"\n" #name \
          "_end:\n.popsection");                                               \
  extern const char name##_start[], name##_end[]

INCLUDE_RECORDING(profile);
INCLUDE_RECORDING(trace);

size_t check_json(const char *what, const char *text, size_t length) {
  json_error_t error;
  json_t *json = json_loadb(text, length, JSON_DECODE_INT_AS_REAL, &error);
  if (!json)
    fuzz_fail("%s is not JSON: %s", what, error.text);
  size_t count = json_array_size(json);
  json_decref(json);
  return count;
}

size_t check_answer(Vm *vm, Query query, const Profile *profile) {
  Answer answer = run_query(vm, query, profile);
  Port *table = as_port(open_memory_output(vm, PORT_TEXTUAL));
  print_answer(vm, &answer, table, SHOWN_ROWS);
  for (size_t i = 0; i < answer.notes.count; i++)
    port_write_c(vm, table, answer.notes.items[i]);
  check_printable("an answer", (const char *)table->buffer, table->end);

  Port *json = as_port(open_memory_output(vm, PORT_TEXTUAL));
  print_answer_as_json(vm, &answer, json, SHOWN_ROWS);
  size_t shown = check_json("an answer", (const char *)json->buffer, json->end);
  if (shown != (answer.rows.count < SHOWN_ROWS ? answer.rows.count : SHOWN_ROWS))
    fuzz_fail("the JSON has %zu of %zu rows", shown, answer.rows.count);
  return answer.rows.count;
}

static void check_with_negation(Vm *vm, Query query, const Profile *profile) {
  size_t count = check_answer(vm, query, profile);
  QueryTest negation = {CONDITION_NOT, .parts = {&query.condition, 1, 1}};
  Answer others = run_query(vm, (Query){query.subject, &negation}, profile);
  if (count + others.rows.count != others.dataset.count)
    fuzz_fail("%zu of %zu rows match, and %zu do not", count, others.dataset.count,
              others.rows.count);
}

static Value ask(Vm *vm, void *context) {
  static const Profile *profiles[2];
  if (!profiles[0])
    profiles[0] = recording_read(vm, file_holding(profile_start, profile_end - profile_start));
  if (!profiles[1])
    profiles[1] = recording_read(vm, file_holding(trace_start, trace_end - trace_start));
  const FuzzInput *input = context;
  SourceId source = source_create(vm, "<fuzz>");
  source_append(vm, source, input->text, input->length);
  Query query = parse_query(vm, source);
  for (size_t i = 0; i < COUNT_OF(profiles); i++)
    check_with_negation(vm, query, profiles[i]);
  return VALUE_UNSPECIFIED;
}

void fuzz_query(Vm *vm, FuzzInput input) {
  if (!has_costly_number(input))
    fuzz_try(vm, ask, &input);
}
