// The whole model as JSON; docs/exports.md describes each field. It is one object, in which each
// of the model's arrays has a line for each entry.

#include "profiler/analysis/summary.h"
#include "profiler/export/format.h"

enum {
  JSON_VERSION = 1
};

static const char *const tier_names[] = {
    [TIER_INTERPRETER] = "interpreter", [TIER_NATIVE] = "native", [TIER_BUILTIN] = "built-in"};

// Values.

typedef struct Field {
  const char *key;
  json_t *value;
} Field;

static json_t *make_object(const Field *fields) {
  json_t *object = json_object();
  for (; fields->key; fields++)
    json_object_set_new_nocheck(object, fields->key, fields->value);
  return object;
}

#define OBJECT(...) make_object((const Field[]){__VA_ARGS__, {NULL, NULL}})

// A JSON array of what `convert` makes of each item of an ARRAY.
#define LIST_OF(array, convert)                                 \
  ({                                                            \
    json_t *list = json_array();                                \
    for (size_t at = 0; at < (array).count; at++)               \
      json_array_append_new(list, convert(&(array).items[at])); \
    list;                                                       \
  })

static json_t *number(uint64_t value) {
  return json_integer((json_int_t)value);
}

static json_t *index_or_null(uint32_t index) {
  return index == NO_INDEX ? json_null() : number(index);
}

static json_t *unit_or_null(uint32_t unit) {
  return unit == 0 ? json_null() : number(unit);
}

static json_t *text_or_null(const char *text) {
  return text ? json_string(text) : json_null();
}

static json_t *position_json(Position position) {
  if (position_source(position) == 0)
    return json_null();
  return OBJECT({"source", number(position_source(position) - 1)},
                {"line", number(position_line(position))},
                {"column", number(position_column(position))});
}

static json_t *cost_json(Cost cost) {
  return OBJECT({"samples", number(cost.samples)}, {"nanoseconds", number(cost.nanoseconds)},
                {"gc_nanoseconds", number(cost.gc_nanoseconds)});
}

// The run, and its stacks.

static json_t *run_json(const Profile *profile) {
  bool sampled = mode_has_clock(profile->mode);
  return OBJECT({"title", text_or_null(profile->title)},
                {"sonde_version", text_or_null(profile->written_by)},
                {"mode", json_string(profile_mode_names[profile->mode])},
                {"started_at", number(profile->started_at)}, {"elapsed", number(profile->elapsed)},
                {"partial", text_or_null(profile->damage)},
                {"hz", sampled ? number(profile->hz) : json_null()},
                {"clock", text_or_null(sampled ? clock_kind_names[profile->clock] : NULL)},
                {"total", cost_json(profile->total)},
                {"system_nanoseconds", number(profile->system_nanoseconds)},
                {"lost_samples", number(profile->lost_samples)},
                {"truncated", json_boolean(profile->truncated)});
}

static json_t *procedure_json(const Profile *profile, const Procedure *procedure, const Row *row) {
  return OBJECT(
      {"name", json_string(procedure->name)}, {"path", json_string(procedure->path)},
      {"kind", json_string(procedure_kind_names[procedure->kind])},
      {"file", text_or_null(procedure->file)}, {"position", position_json(procedure->position)},
      {"calls", has_call_count(profile, procedure) ? number(procedure->calls) : json_null()},
      {"self", cost_json(row->self)}, {"cumulative_nanoseconds", number(row->cumulative)});
}

static json_t *location_json(const Location *location) {
  return OBJECT(
      {"procedure", number(location->procedure)}, {"position", position_json(location->position)},
      {"clause", index_or_null(location->clause)}, {"pc", number(location->pc)},
      {"tier", json_string(tier_names[location->tier])}, {"unit", unit_or_null(location->unit)},
      {"inlined", json_boolean(location->inlined)},
      {"made_tail_call", json_boolean(location->made_tail_call)});
}

static json_t *context_json(const ContextTree *tree, ContextId id) {
  const Context *context = &tree->nodes.items[id];
  return OBJECT({"parent", id == ROOT_CONTEXT ? json_null() : number(context->parent)},
                {"procedure", number(context->procedure)}, {"location", number(context->location)},
                {"reentry", json_boolean(is_reentry(tree, id))}, {"self", cost_json(context->self)},
                {"bytes", number(context->bytes)});
}

// The timeline.

static json_t *thread_json(const ProfiledThread *thread) {
  return OBJECT({"number", number(thread->number)}, {"name", json_string(thread->name)});
}

static json_t *sample_json(const Sample *sample) {
  return OBJECT({"time", number(sample->time)}, {"nanoseconds", number(sample->nanoseconds)},
                {"count", number(sample->count)}, {"context", number(sample->context)},
                {"zone", number(sample->zone)}, {"activity", json_string(work_names[sample->work])},
                {"unit", unit_or_null(sample->unit)}, {"offset", number(sample->offset)},
                {"thread", number(sample->thread)});
}

static json_t *allocation_json(const Allocation *allocation) {
  return OBJECT({"time", number(allocation->time)}, {"bytes", number(allocation->bytes)},
                {"objects", number(allocation->objects)}, {"context", number(allocation->context)},
                {"zone", number(allocation->zone)}, {"thread", number(allocation->thread)});
}

static json_t *collection_json(const GcEvent *collection) {
  return OBJECT(
      {"time", number(collection->time)}, {"nanoseconds", number(collection->nanoseconds)},
      {"count", number(collection->merged + 1)}, {"major", json_boolean(collection->major)},
      {"bytes_before", number(collection->bytes_before)},
      {"bytes_after", number(collection->bytes_after)});
}

static json_t *event_json(const Timeline *timeline, const TraceEvent *event) {
  return OBJECT({"time", number(event->time)}, {"kind", json_string(line_kind_names[event->kind])},
                {"depth", number(event->depth)}, {"procedure", index_or_null(event->procedure)},
                {"text", json_string(timeline->texts.bytes + event->text)},
                {"thread", number(event->thread)});
}

// The listings.

static json_t *source_json(const SourceText *source) {
  return OBJECT({"name", json_string(source->name)}, {"text", text_or_null(source->text)});
}

static json_t *bytecode_json(const BytecodeLine *line) {
  return OBJECT({"pc", number(line->pc)}, {"position", position_json(line->position)},
                {"opcode", json_string(line->opcode)}, {"text", json_string(line->text)});
}

static json_t *clause_json(const Clause *clause) {
  return OBJECT({"procedure", number(clause->procedure)},
                {"bytecode", LIST_OF(clause->lines, bytecode_json)});
}

static json_t *contour_json(const ContourLine *line) {
  return OBJECT({"depth", number(line->depth)}, {"procedure", number(line->procedure)},
                {"clause", index_or_null(line->clause)},
                {"position", position_json(line->position)});
}

static json_t *exit_json(const ExitLine *line) {
  return OBJECT({"offset", number(line->offset)}, {"position", position_json(line->position)},
                {"condition", json_string(line->condition)});
}

static json_t *ir_json(const IrLine *line) {
  return OBJECT({"position", position_json(line->position)}, {"text", json_string(line->text)});
}

static json_t *machine_json(const MachineLine *line) {
  return OBJECT({"offset", number(line->offset)}, {"target", index_or_null(line->target)},
                {"procedure", index_or_null(line->procedure)},
                {"position", position_json(line->position)}, {"text", json_string(line->text)});
}

static json_t *unit_json(const UnitListing *unit) {
  return OBJECT({"number", number(unit->number)}, {"procedure", number(unit->procedure)},
                {"clause", index_or_null(unit->clause)}, {"loop", position_json(unit->loop)},
                {"bytes", number(unit->bytes)}, {"contour", LIST_OF(unit->contour, contour_json)},
                {"exits", LIST_OF(unit->exits, exit_json)}, {"ir", LIST_OF(unit->ir, ir_json)},
                {"machine_code", LIST_OF(unit->machine_code, machine_json)});
}

static json_t *jit_event_json(const JitEvent *event) {
  bool has_exit = event->kind == JIT_DEOPTIMIZED;
  return OBJECT({"time", number(event->time)}, {"kind", json_string(jit_event_name(event->kind))},
                {"procedure", number(event->procedure)}, {"unit", unit_or_null(event->unit)},
                {"exit", index_or_null(has_exit ? event->exit : NO_INDEX)},
                {"count", has_exit ? number(event->count) : json_null()},
                {"reason", text_or_null(event->reason)});
}

// The heap.

static json_t *term_json(const HeapTerm *term) {
  return OBJECT({"kind", json_string(term_kind_names[term->kind])},
                {"name", json_string(term->name)}, {"module", text_or_null(term->module)},
                {"position", position_json(term->position)}, {"bytes", number(term->live.bytes)},
                {"objects", number(term->live.objects)});
}

static json_t *retainer_json(const Retainer *retainer) {
  return OBJECT({"parent", index_or_null(retainer->parent)}, {"term", number(retainer->term)},
                {"sharer", index_or_null(retainer->sharer)}, {"bytes", number(retainer->own.bytes)},
                {"objects", number(retainer->own.objects)});
}

// The file.

// `entry` is an expression in `item`, which points to the array's item at index `i`.
#define WRITE_ARRAY(export, key, array, entry)     \
  do {                                             \
    write_text(export, ",\n\"" key "\":");         \
    begin_json_array(export);                      \
    for (size_t i = 0; i < (array).count; i++) {   \
      UNUSED __auto_type item = &(array).items[i]; \
      begin_json_item(export);                     \
      write_json(export, entry);                   \
    }                                              \
    end_json_array(export);                        \
  } while (0)

// The flat table's rows, at their procedures' indices.
static const Row *rows_by_procedure(const Export *export) {
  Row *all = SCRATCH(export->vm, Row, export->profile->procedures.count);
  Rows rows = flat_rows(export->vm, export->profile, EVERYTHING);
  for (size_t i = 0; i < rows.count; i++)
    all[rows.items[i].procedure - export->profile->procedures.items] = rows.items[i];
  return all;
}

static void write_model(Export *export) {
  const Profile *profile = export->profile;
  const Timeline *timeline = &profile->timeline;
  const Listings *listings = &profile->listings;
  const Row *rows = rows_by_procedure(export);
  WRITE_FORMATTED(export, "{\"format\":\"sonde\",\"version\":%d,\n\"run\":", JSON_VERSION);
  write_json(export, run_json(profile));
  WRITE_ARRAY(export, "procedures", profile->procedures, procedure_json(profile, item, &rows[i]));
  WRITE_ARRAY(export, "locations", profile->locations, location_json(item));
  WRITE_ARRAY(export, "contexts", profile->contexts.nodes, context_json(&profile->contexts, i));
  WRITE_ARRAY(export, "zones", timeline->zones, json_string(*item));
  WRITE_ARRAY(export, "threads", timeline->threads, thread_json(item));
  WRITE_ARRAY(export, "samples", timeline->samples, sample_json(item));
  WRITE_ARRAY(export, "allocations", timeline->allocations, allocation_json(item));
  WRITE_ARRAY(export, "collections", timeline->collections, collection_json(item));
  WRITE_ARRAY(export, "events", timeline->events, event_json(timeline, item));
  WRITE_ARRAY(export, "sources", listings->sources, source_json(item));
  WRITE_ARRAY(export, "clauses", listings->clauses, clause_json(item));
  WRITE_ARRAY(export, "units", listings->units, unit_json(item));
  WRITE_ARRAY(export, "jit_log", listings->log, jit_event_json(item));
  if (profile->mode == MODE_HEAP) {
    WRITE_ARRAY(export, "terms", profile->heap.terms, term_json(item));
    WRITE_ARRAY(export, "retainers", profile->heap.retainers, retainer_json(item));
  }
  write_text(export, "}\n");
}

const Format json_format = {write_model, CONTENT_ANYTHING, MEASURE_TIME, .is_binary = false};
