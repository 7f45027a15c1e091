// Profiles that are written out by hand, so that what is printed of them is known exactly.
#pragma once

#include "profiler/views/view.h"
#include "vm/exec/run.h"
#include "vm/object/make.h"
#include "vm/object/scratch_text.h"
#include "vm/vm.h"

#include <setjmp.h>
#include <stdarg.h>

#include <cmocka.h>

enum {
  SAMPLE_NANOSECONDS = 1000000
};

static inline int create_vm(void **state) {
  VmOptions options = vm_default_options();
  *state = vm_create(&options);
  return *state ? 0 : 1;
}

static inline int destroy_vm(void **state) {
  vm_destroy(*state);
  return 0;
}

static inline char *copy_of(const char *text) {
  return must_copy(text, strlen(text) + 1);
}

// A profile with one source file.
static inline Profile *model_create(const char *file, const char *text) {
  Profile *profile = profile_create();
  profile->hz = NANOSECONDS_PER_SECOND / SAMPLE_NANOSECONDS;
  ARRAY_PUSH(profile->listings.sources, (SourceText){copy_of(file), copy_of(text)});
  return profile;
}

// With line 0 it is built in.
static inline ProcedureId model_define(Profile *profile, const char *name, unsigned line) {
  Procedure procedure = {PROCEDURE_BUILTIN, copy_of(name), .path = copy_of(name)};
  if (line > 0) {
    procedure.kind = PROCEDURE_USER;
    procedure.file = copy_of(profile->listings.sources.items[0].name);
    procedure.position = make_position(1, line, 1);
  }
  ARRAY_PUSH(profile->procedures, procedure);
  return (ProcedureId)profile->procedures.count - 1;
}

// One that is new is defined at `line`.
static inline ProcedureId model_procedure(Profile *profile, const char *name, unsigned line) {
  for (ProcedureId i = 0; i < profile->procedures.count; i++)
    if (strcmp(profile->procedures.items[i].name, name) == 0)
      return i;
  return model_define(profile, name, line);
}

// `stack` is such as "main:9 find:6 memv": oldest first, each with its line unless it is built in.
// A frame that ends with `^`, as in "main:9^", has made a tail call.
static inline ContextId model_context(Profile *profile, const char *stack) {
  ContextId context = ROOT_CONTEXT;
  char *words = copy_of(stack);
  for (char *rest = words, *word; (word = strsep(&rest, " "));) {
    bool made_tail_call = strchr(word, '^') != NULL;
    word[strcspn(word, "^")] = '\0';
    const char *name = strsep(&word, ":");
    unsigned line = word ? (unsigned)strtoul(word, NULL, 10) : 0;
    ProcedureId procedure = model_procedure(profile, name, line);
    Position position = line > 0 ? make_position(1, line, 3) : NO_POSITION;
    ARRAY_PUSH(profile->locations, (Location){procedure, NO_INDEX, .made_tail_call = made_tail_call,
                                              .position = position});
    ContextFrame frame = {procedure, (uint32_t)profile->locations.count - 1, line == 0};
    context = contexts_extend(&profile->contexts, context, frame);
  }
  free(words);
  return context;
}

static inline Sample *model_samples(Profile *profile, const char *stack, Work work,
                                    uint32_t count) {
  uint64_t nanoseconds = (uint64_t)count * SAMPLE_NANOSECONDS;
  profile_add_sample(profile, (Sample){profile->total.nanoseconds + nanoseconds, nanoseconds, count,
                                       model_context(profile, stack), .work = work});
  return &profile->timeline.samples.items[profile->timeline.samples.count - 1];
}

// Each sample stands for 1,000 bytes in 50 objects.
static inline void model_allocations(Profile *profile, const char *stack, uint64_t samples) {
  ARRAY_PUSH(profile->timeline.allocations, (Allocation){.bytes = 1000 * samples,
                                                         .objects = 50 * samples,
                                                         .context = model_context(profile, stack),
                                                         .merged = samples - 1});
}

// A second of a small program.
static inline Profile *model_demo(void) {
  Profile *profile = model_create("demo.scm", "(define (build n)\n"
                                              "  (cons (make-vector n)\n"
                                              "\t(build (- n 1))))\n"
                                              "\n"
                                              "(define (find l)\n"
                                              "  (memv -1 l))\n"
                                              "\n"
                                              "(define (main)\n"
                                              "  (find (build 9))\n"
                                              "  (memv 1 '(1)))\n");
  model_define(profile, "build", 1);
  model_define(profile, "find", 5);
  model_define(profile, "main", 8);
  ARRAY_PUSH(profile->timeline.zones, copy_of("set up"));
  model_samples(profile, "main:9 build:2", WORK_NATIVE, 150)->zone = 1;
  model_samples(profile, "main:9 build:3 build:2", WORK_GC, 100)->zone = 1;
  model_samples(profile, "main:9 build:3", WORK_INTERPRETER, 50)->zone = 1;
  model_samples(profile, "main:9 build:3 build:2 make-vector", WORK_BUILTIN, 200)->zone = 1;
  model_samples(profile, "main:9 find:6 memv", WORK_BUILTIN, 400);
  model_samples(profile, "main:10 memv", WORK_BUILTIN, 98);
  model_samples(profile, "<runtime>", WORK_SYSTEM, 2);
  model_allocations(profile, "main:9 build:2 make-vector", 600);
  model_allocations(profile, "main:9 build:2", 300);
  model_allocations(profile, "main:9 build:3", 100);
  return profile;
}

// `name` is null for an event that is no procedure's. Events come a second apart.
static inline void model_event(Profile *profile, LineKind kind, uint32_t depth, const char *name,
                               const char *text) {
  Timeline *timeline = &profile->timeline;
  TraceEvent event = {timeline->events.count * NANOSECONDS_PER_SECOND,
                      kind,
                      FIRST_THREAD,
                      depth,
                      name ? model_procedure(profile, name, 1) : NO_INDEX,
                      (uint32_t)timeline->texts.length};
  ARRAY_PUSH(timeline->events, event);
  for (size_t i = 0; i <= strlen(text); i++)
    sink_write(&timeline->texts, &text[i], 1);
}

static inline Profile *model_trace(void) {
  Profile *profile = model_create("a.scm", "");
  profile->mode = MODE_TRACE;
  model_event(profile, LINE_CALL, 0, "main", "(main)");
  model_event(profile, LINE_CALL, 1, "f", "(f 1)");
  model_event(profile, LINE_TAIL_CALL, 1, "g", "(g 1)");
  model_event(profile, LINE_CALL, 2, "h", "(h 1)");
  model_event(profile, LINE_RETURN, 2, "h", "6");
  model_event(profile, LINE_RETURN, 1, "g", "7");
  model_event(profile, LINE_CALL, 1, "f", "(f 2)");
  model_event(profile, LINE_CALL, 2, "h", "(h 2)");
  model_event(profile, LINE_RAISE, 3, NULL, ";; raise 2");
  model_event(profile, LINE_ESCAPE, 3, NULL, ";; escape with 0");
  model_event(profile, LINE_CALL, 1, "f", "(f 3)");
  model_event(profile, LINE_RETURN, 1, "f", "8");
  model_event(profile, LINE_RETURN, 0, "main", "9");
  return profile;
}

// All that has been written to a string port.
static inline const char *written(Vm *vm, const Port *port) {
  return scratch_printf(vm, "%.*s", (int)port->end, (const char *)port->buffer);
}

// A report of everything, which the caller may narrow.
static inline Report model_report(Vm *vm, const Profile *profile) {
  return (Report){profile, .selection = EVERYTHING, .subject = VALUE_FALSE,
                  .port = as_port(open_memory_output(vm, PORT_TEXTUAL))};
}

static inline const char *model_print(Vm *vm, Report report, const char *view) {
  size_t index = 0;
  while (strcmp(view_names[index], view) != 0)
    index++;
  report.port->end = 0;
  print_report(vm, report, index);
  return written(vm, report.port);
}

// The same without the footer.
static inline const char *model_rows(Vm *vm, Report report, const char *view) {
  const char *text = model_print(vm, report, view);
  const char *footer = strstr(text, "---\n");
  assert_non_null(footer);
  return scratch_printf(vm, "%.*s", (int)(footer - text), text);
}

#define assert_contains(text, part)              \
  do {                                           \
    const char *whole = (text);                  \
    if (!strstr(whole, part))                    \
      fail_msg("no \"%s\" in\n%s", part, whole); \
  } while (0)
