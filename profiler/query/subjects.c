// The subjects. Each has its fields, a function that gathers what its rows need in one pass over
// the profile, and one that reads a row in constant time.

#include "profiler/query/subjects.h"

#include "profiler/analysis/calls.h"
#include "profiler/analysis/code_sums.h"
#include "vm/api/values.h"

static const Cell absent = {0};

static Cell integer_cell(uint64_t integer) {
  return (Cell){true, .number = (double)integer};
}

static Cell seconds_cell(uint64_t nanoseconds) {
  return (Cell){true, .number = to_seconds(nanoseconds)};
}

static Cell percent_cell(const Profile *profile, uint64_t nanoseconds) {
  return (Cell){true, .number = percent_of_total(profile, nanoseconds)};
}

static Cell text_cell(const char *text) {
  return (Cell){text != NULL, .text = text};
}

static Cell procedure_cell(const Profile *profile, ProcedureId procedure) {
  if (procedure == NO_INDEX)
    return absent;
  return (Cell){true, .text = profile->procedures.items[procedure].name, .index = procedure};
}

static Cell chain_cell(uint32_t last) {
  return (Cell){true, .index = last};
}

// Sets a file's cell, and the line's after it.
static void set_place(const Profile *profile, Position position, Cell *cells) {
  SourceId source = position_source(position);
  cells[0] = source == 0 ? absent : text_cell(profile->listings.sources.items[source - 1].name);
  cells[1] = source == 0 ? absent : integer_cell(position_line(position));
}

#define THREAD_FIELD \
  { "thread", FIELD_INTEGER, .summary = "its number; the main one is 1", .is_for_threads = true }

static Cell thread_cell(const Profile *profile, ThreadIndex thread) {
  uint32_t number = profile->timeline.threads.items[thread].number;
  return number == 0 ? absent : integer_cell(number);
}

// Samples.

enum {
  SAMPLE_TIME,
  SAMPLE_SECONDS,
  SAMPLE_COUNT,
  SAMPLE_ACTIVITY,
  SAMPLE_ZONE,
  SAMPLE_UNIT,
  SAMPLE_PROCEDURE,
  SAMPLE_FILE,
  SAMPLE_LINE,
  SAMPLE_UNDER,
  SAMPLE_TAIL_CALLERS,
  SAMPLE_THREAD,
};

static const Field sample_fields[] = {
    [SAMPLE_TIME] = {"time", FIELD_SECONDS, .summary = "seconds from the start of the run"},
    [SAMPLE_SECONDS] = {"seconds", FIELD_SECONDS, .summary = "the time that it stands for"},
    [SAMPLE_COUNT] = {"count", FIELD_INTEGER, .summary = "ticks of the clock; as a rule 1"},
    [SAMPLE_ACTIVITY] = {"activity", FIELD_CHOICE, "what the VM was doing", .choices = work_names},
    [SAMPLE_ZONE] = {"zone", FIELD_TEXT, .summary = "the innermost with-zone, or default"},
    [SAMPLE_UNIT] = {"unit", FIELD_INTEGER, .summary = "the unit of native code that was running"},
    [SAMPLE_PROCEDURE] = {"procedure", FIELD_PROCEDURE, .summary = "the one that was running"},
    [SAMPLE_FILE] = {"file", FIELD_PATH, .summary = "where it was, or what called a built-in"},
    [SAMPLE_LINE] = {"line", FIELD_INTEGER, .summary = "the line in that file"},
    [SAMPLE_UNDER] = {"under", FIELD_CHAIN, .summary = "all on the stack, the running one too"},
    [SAMPLE_TAIL_CALLERS] = {"tail-callers", FIELD_CHAIN,
                             .summary = "those of them that had made a tail call"},
    [SAMPLE_THREAD] = THREAD_FIELD,
    {0},
};

typedef struct ContextFacts {
  ContextId charged;
  uint32_t last_tail_caller; // A link.
} ContextFacts;

// Each context but the root has a link, at the index below its own. The links of tail callers come
// after those.
static void gather_samples(Vm *vm, Dataset *dataset) {
  const Profile *profile = dataset->profile;
  dataset->count = profile->timeline.samples.count;
  for (size_t i = ROOT_CONTEXT + 1; i < profile->contexts.nodes.count; i++) {
    const Context *node = &profile->contexts.nodes.items[i];
    SCRATCH_PUSH(vm, dataset->links, (Link){node->parent - 1, node->procedure});
  }

  const Context *nodes = profile->contexts.nodes.items;
  const ContextId *charged = charged_contexts(vm, profile);
  ContextFacts *facts = SCRATCH(vm, ContextFacts, profile->contexts.nodes.count);
  facts[ROOT_CONTEXT].last_tail_caller = NO_INDEX;
  for (ContextId i = ROOT_CONTEXT + 1; i < profile->contexts.nodes.count; i++) {
    uint32_t last = facts[nodes[i].parent].last_tail_caller;
    if (is_tail_called(profile, i)) {
      SCRATCH_PUSH(vm, dataset->links, (Link){last, nodes[nodes[i].parent].procedure});
      last = (uint32_t)dataset->links.count - 1;
    }
    facts[i] = (ContextFacts){charged[i], last};
  }
  dataset->rows = facts;
}

static void read_sample(const Dataset *dataset, size_t row, Cell cells[MAX_FIELDS]) {
  const Profile *profile = dataset->profile;
  const Context *nodes = profile->contexts.nodes.items;
  const Sample *sample = &profile->timeline.samples.items[row];
  const ContextFacts *facts = (const ContextFacts *)dataset->rows + sample->context;
  cells[SAMPLE_TIME] = seconds_cell(sample->time);
  cells[SAMPLE_SECONDS] = seconds_cell(sample->nanoseconds);
  cells[SAMPLE_COUNT] = integer_cell(sample->count);
  cells[SAMPLE_ACTIVITY] = text_cell(work_names[sample->work]);
  cells[SAMPLE_ZONE] = text_cell(profile->timeline.zones.items[sample->zone]);
  cells[SAMPLE_UNIT] = sample->unit == 0 ? absent : integer_cell(sample->unit);
  cells[SAMPLE_PROCEDURE] = procedure_cell(profile, nodes[sample->context].procedure);
  set_place(profile, profile->locations.items[nodes[facts->charged].location].position,
            &cells[SAMPLE_FILE]);
  cells[SAMPLE_UNDER] = chain_cell(sample->context - 1);
  cells[SAMPLE_TAIL_CALLERS] = chain_cell(facts->last_tail_caller);
  cells[SAMPLE_THREAD] = thread_cell(profile, sample->thread);
}

// Procedures.

enum {
  PROCEDURE_PERCENT,
  PROCEDURE_SELF,
  PROCEDURE_CUMULATIVE,
  PROCEDURE_GC,
  PROCEDURE_SAMPLES,
  PROCEDURE_CALLS,
  PROCEDURE_BYTES,
  PROCEDURE_DEOPTS,
  PROCEDURE_KIND,
  PROCEDURE_NAME,
  PROCEDURE_FILE,
  PROCEDURE_LINE,
};

static const Field procedure_fields[] = {
    [PROCEDURE_PERCENT] = {"percent", FIELD_PERCENT, .summary = "its self time, of the total"},
    [PROCEDURE_SELF] = {"self", FIELD_SECONDS, .summary = "seconds in its own code"},
    [PROCEDURE_CUMULATIVE] = {"cumulative", FIELD_SECONDS, .summary = "seconds on the stack"},
    [PROCEDURE_GC] = {"gc", FIELD_SECONDS, .summary = "the part of self time in collections"},
    [PROCEDURE_SAMPLES] = {"samples", FIELD_INTEGER, .summary = "that found it running"},
    [PROCEDURE_CALLS] = {"calls", FIELD_INTEGER, .summary = "if they were counted or traced"},
    [PROCEDURE_BYTES] = {"bytes", FIELD_INTEGER, .summary = "that it allocated, as estimated"},
    [PROCEDURE_DEOPTS] = {"deopts", FIELD_INTEGER, .summary = "guesses that failed in its units"},
    [PROCEDURE_KIND] = {"kind", FIELD_CHOICE, "whose code it is", .choices = procedure_kind_names},
    [PROCEDURE_NAME] = {"procedure", FIELD_PROCEDURE, .summary = "its name"},
    [PROCEDURE_FILE] = {"file", FIELD_PATH, .summary = "where it is defined"},
    [PROCEDURE_LINE] = {"line", FIELD_INTEGER, .summary = "the line in that file"},
    {0},
};

typedef struct ProcedureFacts {
  Row row;
  uint64_t calls;
  uint64_t bytes;
  uint64_t deopts;
} ProcedureFacts;

static ProcedureFacts *count_by_procedure(Vm *vm, const Profile *profile) {
  const Timeline *timeline = &profile->timeline;
  const Breakdown *breakdowns = procedure_breakdowns(vm, profile, EVERYTHING);
  ProcedureFacts *all = SCRATCH(vm, ProcedureFacts, profile->procedures.count);
  for (size_t i = 0; i < profile->procedures.count; i++)
    all[i] =
        (ProcedureFacts){.calls = profile->procedures.items[i].calls, .bytes = breakdowns[i].bytes};
  for (size_t i = 0; i < timeline->events.count && !profile->counted; i++) {
    const TraceEvent *event = &timeline->events.items[i];
    if (is_call_event(event) && event->procedure != NO_INDEX)
      all[event->procedure].calls++;
  }
  for (size_t i = 0; i < profile->listings.log.count; i++) {
    const JitEvent *event = &profile->listings.log.items[i];
    if (event->kind == JIT_DEOPTIMIZED && event->time > 0 && event->procedure != NO_INDEX)
      all[event->procedure].deopts += event->count;
  }
  return all;
}

// The flat view's rows, and then the procedures that no sample met.
static void gather_procedures(Vm *vm, Dataset *dataset) {
  const Profile *profile = dataset->profile;
  ProcedureFacts *all = count_by_procedure(vm, profile);
  ProcedureFacts *rows = SCRATCH(vm, ProcedureFacts, profile->procedures.count);
  Rows flat = flat_rows(vm, profile, EVERYTHING);
  for (size_t i = 0; i < flat.count; i++) {
    ProcedureFacts *facts = &all[procedure_id(profile, flat.items[i].procedure)];
    facts->row = flat.items[i];
    rows[dataset->count++] = *facts;
  }
  for (size_t i = RUNTIME_ROW_COUNT; i < profile->procedures.count; i++) {
    if (all[i].row.procedure)
      continue;
    all[i].row.procedure = &profile->procedures.items[i];
    rows[dataset->count++] = all[i];
  }
  dataset->rows = rows;
}

static void read_procedure(const Dataset *dataset, size_t row, Cell cells[MAX_FIELDS]) {
  const Profile *profile = dataset->profile;
  const ProcedureFacts *facts = (const ProcedureFacts *)dataset->rows + row;
  const Procedure *procedure = facts->row.procedure;
  bool has_calls = has_call_count(profile, procedure) || profile->mode == MODE_TRACE;
  cells[PROCEDURE_PERCENT] = percent_cell(profile, facts->row.self.nanoseconds);
  cells[PROCEDURE_SELF] = seconds_cell(facts->row.self.nanoseconds);
  cells[PROCEDURE_CUMULATIVE] = seconds_cell(facts->row.cumulative);
  cells[PROCEDURE_GC] = seconds_cell(facts->row.self.gc_nanoseconds);
  cells[PROCEDURE_SAMPLES] = integer_cell(facts->row.self.samples);
  cells[PROCEDURE_CALLS] = has_calls ? integer_cell(facts->calls) : absent;
  cells[PROCEDURE_BYTES] = integer_cell(facts->bytes);
  cells[PROCEDURE_DEOPTS] = integer_cell(facts->deopts);
  cells[PROCEDURE_KIND] = text_cell(procedure_kind_names[procedure->kind]);
  cells[PROCEDURE_NAME] = procedure_cell(profile, procedure_id(profile, procedure));
  set_place(profile, procedure->position, &cells[PROCEDURE_FILE]);
}

// Units.

enum {
  UNIT_NUMBER,
  UNIT_PERCENT,
  UNIT_SECONDS,
  UNIT_SAMPLES,
  UNIT_BYTES,
  UNIT_DEOPTS,
  UNIT_STATE,
  UNIT_PROCEDURE,
  UNIT_FILE,
  UNIT_LINE,
  UNIT_REASON,
  UNIT_INLINES,
};

static const char *const unit_states[] = {[false] = "live", [true] = "retired", NULL};

static const Field unit_fields[] = {
    [UNIT_NUMBER] = {"unit", FIELD_INTEGER, .summary = "its number, as ,jit shows it"},
    [UNIT_PERCENT] = {"percent", FIELD_PERCENT, .summary = "its time, of the total"},
    [UNIT_SECONDS] = {"seconds", FIELD_SECONDS, .summary = "in it, its built-ins and its GC"},
    [UNIT_SAMPLES] = {"samples", FIELD_INTEGER, .summary = "that found it running"},
    [UNIT_BYTES] = {"bytes", FIELD_INTEGER, .summary = "of machine code"},
    [UNIT_DEOPTS] = {"deopts", FIELD_INTEGER, .summary = "how often a guess failed in it"},
    [UNIT_STATE] = {"state", FIELD_CHOICE, "at the end of the run", .choices = unit_states},
    [UNIT_PROCEDURE] = {"procedure", FIELD_PROCEDURE, .summary = "that it was compiled from"},
    [UNIT_FILE] = {"file", FIELD_PATH, .summary = "where that is, or the loop that it enters"},
    [UNIT_LINE] = {"line", FIELD_INTEGER, .summary = "the line in that file"},
    [UNIT_REASON] = {"reason", FIELD_TEXT, .summary = "why it was first deoptimised or retired"},
    [UNIT_INLINES] = {"inlines", FIELD_CHAIN, .summary = "the procedures that are inlined in it"},
    {0},
};

typedef struct UnitFacts {
  UnitRow row;
  const char *reason;
  uint32_t last_inlined; // A link.
} UnitFacts;

static void add_reasons(const Listings *listings, UnitFacts *units, size_t count) {
  Map numbers = {0};
  for (uint32_t i = 0; i < count; i++)
    map_intern(&numbers, (IndexKey){.first = units[i].row.number}, i);
  for (size_t i = 0; i < listings->log.count; i++) {
    const JitEvent *event = &listings->log.items[i];
    uint32_t index;
    if ((event->kind == JIT_DEOPTIMIZED || event->kind == JIT_RETIRED) &&
        map_find_index(&numbers, (IndexKey){.first = event->unit}, &index) && !units[index].reason)
      units[index].reason = event->reason;
  }
  map_free(&numbers);
}

static void gather_units(Vm *vm, Dataset *dataset) {
  const Profile *profile = dataset->profile;
  UnitRows rows = unit_rows(vm, profile, selected_contexts(vm, profile, EVERYTHING));
  UnitFacts *units = SCRATCH(vm, UnitFacts, rows.count);
  for (size_t i = 0; i < rows.count; i++) {
    if (rows.items[i].number == 0)
      continue;
    const UnitListing *listing = rows.items[i].listing;
    uint32_t last = NO_INDEX;
    for (size_t j = 0; listing && j < listing->contour.count; j++) {
      SCRATCH_PUSH(vm, dataset->links, (Link){last, listing->contour.items[j].procedure});
      last = (uint32_t)dataset->links.count - 1;
    }
    units[dataset->count++] = (UnitFacts){rows.items[i], .last_inlined = last};
  }
  add_reasons(&profile->listings, units, dataset->count);
  dataset->rows = units;
}

static Position unit_position(const Profile *profile, const UnitRow *unit) {
  if (unit->listing && unit->listing->loop != NO_POSITION)
    return unit->listing->loop;
  return unit->procedure == NO_INDEX ? NO_POSITION
                                     : profile->procedures.items[unit->procedure].position;
}

static void read_unit(const Dataset *dataset, size_t row, Cell cells[MAX_FIELDS]) {
  const Profile *profile = dataset->profile;
  const UnitFacts *facts = (const UnitFacts *)dataset->rows + row;
  const UnitRow *unit = &facts->row;
  cells[UNIT_NUMBER] = integer_cell(unit->number);
  cells[UNIT_PERCENT] = percent_cell(profile, unit->sum.cost.nanoseconds);
  cells[UNIT_SECONDS] = seconds_cell(unit->sum.cost.nanoseconds);
  cells[UNIT_SAMPLES] = integer_cell(unit->sum.cost.samples);
  cells[UNIT_BYTES] = unit->listing ? integer_cell(unit->listing->bytes) : absent;
  cells[UNIT_DEOPTS] = integer_cell(unit->exits_taken);
  cells[UNIT_STATE] = text_cell(unit_states[unit->retired]);
  cells[UNIT_PROCEDURE] = procedure_cell(profile, unit->procedure);
  set_place(profile, unit_position(profile, unit), &cells[UNIT_FILE]);
  cells[UNIT_REASON] = text_cell(facts->reason);
  cells[UNIT_INLINES] = chain_cell(facts->last_inlined);
}

// Events, and the calls among them. A call has an event's fields, and then its own.

enum {
  EVENT_TIME,
  EVENT_THREAD,
  EVENT_DEPTH,
  EVENT_KIND,
  EVENT_PROCEDURE,
  EVENT_UNDER,
  EVENT_TEXT,
  CALL_RETURNED,
  CALL_SECONDS,
};

static const char *const call_kinds[] = {"call", "tail-call", NULL};

#define EVENT_FIELDS(kinds)                                                                       \
  [EVENT_TIME] = {"time", FIELD_SECONDS, .summary = "seconds from the start of the run"},         \
  [EVENT_THREAD] = THREAD_FIELD,                                                                  \
  [EVENT_DEPTH] = {"depth", FIELD_INTEGER, .summary = "in the trace, from 0"},                    \
  [EVENT_KIND] = {"kind", FIELD_CHOICE, "what happened", .choices = (kinds)},                     \
  [EVENT_PROCEDURE] = {"procedure", FIELD_PROCEDURE, .summary = "whose call it is"},              \
  [EVENT_UNDER] = {"under", FIELD_CHAIN, "all that were active as it came", .only_tested = true}, \
  [EVENT_TEXT] = {"text", FIELD_TEXT, .summary = "its line of the trace, without the bars"}

static const Field event_fields[] = {EVENT_FIELDS(line_kind_names), {0}};

static const Field call_fields[] = {
    EVENT_FIELDS(call_kinds),
    [CALL_RETURNED] = {"result", FIELD_TEXT, .summary = "what its frame returned, as text"},
    [CALL_SECONDS] = {"seconds", FIELD_SECONDS, .summary = "until it returned or was left"},
    {0},
};

typedef struct EventFacts {
  uint32_t event;
  EventLinks links;
} EventFacts;

// Each event has a link, at its index.
static void gather_trace(Vm *vm, Dataset *dataset, bool calls_alone) {
  const Timeline *timeline = &dataset->profile->timeline;
  const EventLinks *links = link_events(vm, timeline);
  EventFacts *rows = SCRATCH(vm, EventFacts, timeline->events.count);
  for (uint32_t i = 0; i < timeline->events.count; i++) {
    const TraceEvent *event = &timeline->events.items[i];
    SCRATCH_PUSH(vm, dataset->links, (Link){links[i].parent, event->procedure});
    if (!calls_alone || is_call_event(event))
      rows[dataset->count++] = (EventFacts){i, links[i]};
  }
  dataset->rows = rows;
}

static void gather_events(Vm *vm, Dataset *dataset) {
  gather_trace(vm, dataset, false);
}

static void gather_calls(Vm *vm, Dataset *dataset) {
  gather_trace(vm, dataset, true);
}

static void read_event(const Dataset *dataset, size_t row, Cell cells[MAX_FIELDS]) {
  const Timeline *timeline = &dataset->profile->timeline;
  EventFacts facts = ((const EventFacts *)dataset->rows)[row];
  const TraceEvent *event = &timeline->events.items[facts.event];
  cells[EVENT_TIME] = seconds_cell(event->time);
  cells[EVENT_THREAD] = thread_cell(dataset->profile, event->thread);
  cells[EVENT_DEPTH] = integer_cell(event->depth);
  cells[EVENT_KIND] = text_cell(line_kind_names[event->kind]);
  cells[EVENT_PROCEDURE] = procedure_cell(dataset->profile, event->procedure);
  cells[EVENT_UNDER] = chain_cell(facts.links.parent);
  cells[EVENT_TEXT] = text_cell(&timeline->texts.bytes[event->text]);

  cells[CALL_RETURNED] = cells[CALL_SECONDS] = absent;
  if (facts.links.end == NO_INDEX)
    return;
  const TraceEvent *end = &timeline->events.items[facts.links.end];
  cells[CALL_SECONDS] = seconds_cell(end->time - event->time);
  if (facts.links.returned)
    cells[CALL_RETURNED] = text_cell(&timeline->texts.bytes[end->text]);
}

const Subject subjects[] = {
    {"samples", "ticks of the clock, in order of time", sample_fields, SAMPLE_SECONDS,
     INPUT_SAMPLES, gather_samples, read_sample},
    {"procedures", "all that the recording knows, costliest first", procedure_fields,
     PROCEDURE_SELF, INPUT_SAMPLES, gather_procedures, read_procedure},
    {"units", "pieces of native code, costliest first", unit_fields, UNIT_SECONDS, INPUT_SAMPLES,
     gather_units, read_unit},
    {"calls", "the calls of a trace, in order", call_fields, NO_FIELD, INPUT_EVENTS, gather_calls,
     read_event},
    {"events", "every line of a trace, in order", event_fields, NO_FIELD, INPUT_EVENTS,
     gather_events, read_event},
    {0},
};
