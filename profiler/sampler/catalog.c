// Naming frames. Everything that a profile needs of a Code is copied when it is first met.

#include "profiler/sampler/catalog_native.h"

#include "profiler/sampler/naming.h"
#include "vm/api/code.h"

#include <unistr.h>

// Sources.

// With a question mark for each NUL, and for each byte that is not UTF-8.
static char *copy_as_text(const char *bytes, size_t length) {
  uint8_t *text = memcpy(must_allocate(length + 1), bytes, length);
  const uint8_t *end = text + length;
  for (uint8_t *at = text; (at = memchr(at, '\0', end - at));)
    *at = '?';
  for (uint8_t *at = text; (at = (uint8_t *)u8_check(at, end - at));)
    *at = '?';
  return (char *)text;
}

// Its index in the listings, where its text is then up to date.
static uint32_t find_source(Catalog *catalog, SourceId source) {
  Listings *listings = &catalog->profile->listings;
  uint32_t index = map_intern(&catalog->sources, (IndexKey){source, 0}, listings->sources.count);
  if (index == listings->sources.count) {
    const char *name = source_name(catalog->vm, source);
    ARRAY_PUSH(listings->sources, (SourceText){copy_as_text(name, strlen(name)), NULL});
    ARRAY_PUSH(catalog->source_lengths, SIZE_MAX);
  }
  size_t length = 0;
  const char *text = source_text(catalog->vm, source, &length);
  if (length != catalog->source_lengths.items[index]) {
    free(listings->sources.items[index].text);
    listings->sources.items[index].text = copy_as_text(text, length);
    catalog->source_lengths.items[index] = length;
  }
  return index;
}

Position catalog_position(Catalog *catalog, Position position) {
  if (!position_is_user(catalog->vm, position))
    return NO_POSITION;
  return make_position(find_source(catalog, position_source(position)) + 1, position_line(position),
                       position_column(position));
}

// Procedures.

static ProcedureKind kind_of(CodeOrigin origin) {
  if (origin == ORIGIN_USER)
    return PROCEDURE_USER;
  if (origin == ORIGIN_FOREIGN)
    return PROCEDURE_FOREIGN;
  return origin == ORIGIN_BUILTIN ? PROCEDURE_BUILTIN : PROCEDURE_TOPLEVEL;
}

// What is known of a procedure even after its Code is freed; `code` is then null.
typedef struct Identity {
  CodeOrigin origin;
  Value label;
  Value module;
  Position position;
  const Code *code;
} Identity;

// It fills in the file.
static ProcedureId add_procedure(Profile *profile, Procedure procedure) {
  SourceId source = position_source(procedure.position);
  if (procedure.position != NO_POSITION)
    procedure.file = must_copy_text(profile->listings.sources.items[source - 1].name);
  ARRAY_PUSH(profile->procedures, procedure);
  return (ProcedureId)profile->procedures.count - 1;
}

static ProcedureId find_procedure(Catalog *catalog, Identity identity) {
  Profile *profile = catalog->profile;
  ProcedureKind kind = kind_of(identity.origin);
  Position position =
      kind == PROCEDURE_BUILTIN ? NO_POSITION : catalog_position(catalog, identity.position);
  // A symbol never moves, so its address stands for the name.
  IndexKey key = {identity.label, position << 3 | kind};
  ProcedureId id = map_intern(&catalog->procedures, key, profile->procedures.count);
  if (id < profile->procedures.count)
    return id;

  const char *name = label_text(identity.label, identity.origin);
  Procedure procedure = {.kind = kind,
                         .name = must_copy_text(name),
                         .path = identity.code ? code_path(identity.code) : must_copy_text(name),
                         .module =
                             identity.module ? must_copy_text(symbol_name(identity.module)) : NULL,
                         .position = position};
  return add_procedure(profile, procedure);
}

static ProcedureId procedure_of(Catalog *catalog, const Code *code) {
  return find_procedure(
      catalog, (Identity){code->origin, code->label, code->module, label_position(code), code});
}

ProcedureId catalog_procedure(Catalog *catalog, Code *code) {
  return procedure_of(catalog, shown_or_own_code(catalog->vm, code));
}

// Clauses.

// To the compiler (+ a b) is a call like any other, so a built-in in C lends the operation its
// name.
static char *operation_name(const Code *clause, uint32_t pc) {
  const Word *instruction = &clause->bytecode[pc];
  if (is_call_to_global(instruction[0])) {
    Value callee = global_operand(clause, instruction[CALL_TARGET])->value;
    if (is_procedure(callee) && procedure_code(callee)->builtin) {
      const Code *code = procedure_code(callee);
      return must_printf("call %s", label_text(code->label, code->origin));
    }
  }
  return must_copy_text(opcode_table[instruction[0]].name);
}

static void copy_bytecode(Catalog *catalog, const Code *clause, Clause *listing) {
  Sink out = {0};
  for (uint32_t pc = 0; pc < clause->length; pc = next_instruction(clause, pc)) {
    out.length = 0;
    disassemble_instruction(catalog->vm, &out, clause, pc);
    ARRAY_PUSH(listing->lines,
               (BytecodeLine){pc, catalog_position(catalog, clause->info[pc].position),
                              operation_name(clause, pc), copy_as_text(out.bytes, out.length)});
  }
  free(out.bytes);
}

static uint32_t add_clause(Catalog *catalog, Code *clause) {
  if (clause->length == 0 || catalog->line_count >= MAX_LISTED_LINES)
    return NO_INDEX;
  Listings *listings = &catalog->profile->listings;
  Clause listing = {.procedure = catalog_procedure(catalog, clause)};
  copy_bytecode(catalog, clause, &listing);
  catalog->line_count += listing.lines.count;
  ARRAY_PUSH(listings->clauses, listing);
  catalog_copy_history(catalog, clause);
  return (uint32_t)listings->clauses.count - 1;
}

uint32_t catalog_clause(Catalog *catalog, Code *clause) {
  IndexKey key = {clause->serial, 0};
  uint32_t index = NO_INDEX;
  if (!map_find_index(&catalog->clauses, key, &index)) {
    index = add_clause(catalog, clause);
    map_intern(&catalog->clauses, key, index);
  }
  return index;
}

// Locations.

static uint32_t push_location(Catalog *catalog, Location location, CodePlace place) {
  ARRAY_PUSH(catalog->places, place);
  ARRAY_PUSH(catalog->profile->locations, location);
  return (uint32_t)catalog->profile->locations.count - 1;
}

static uint32_t add_location(Catalog *catalog, SampledFrame frame) {
  if (frame.tier == TIER_NATIVE)
    catalog_note_unit(catalog, frame.unit, 0);
  Code *shown = shown_code(catalog->vm, frame.clause);
  if (!shown)
    return HIDDEN_LOCATION;
  bool has_instruction = frame.pc < frame.clause->length;
  Position position = has_instruction ? frame.clause->info[frame.pc].position : NO_POSITION;
  Location location = {
      .procedure = procedure_of(catalog, shown),
      .clause = catalog_clause(catalog, frame.clause),
      .pc = frame.pc,
      .tier = frame.tier,
      .unit = frame.unit,
      .inlined = frame.inlined,
      .made_tail_call = frame.made_tail_call,
      .position = catalog_position(catalog, position),
  };
  CodePlace place = {shown->origin, shown->label, shown->module, label_position(shown), position};
  return push_location(catalog, location, place);
}

CodePlace catalog_place_of(const Catalog *catalog, uint32_t location) {
  ASSERT(location - RUNTIME_ROW_COUNT < catalog->places.count);
  return catalog->places.items[location - RUNTIME_ROW_COUNT];
}

uint32_t catalog_location_at(Catalog *catalog, CodePlace place) {
  Identity identity = {place.origin, place.label, place.module, place.start, NULL};
  Location location = {.procedure = find_procedure(catalog, identity),
                       .clause = NO_INDEX,
                       .tier = place.origin == ORIGIN_BUILTIN ? TIER_BUILTIN : TIER_INTERPRETER,
                       .position = catalog_position(catalog, place.position)};
  return push_location(catalog, location, place);
}

uint32_t catalog_location(Catalog *catalog, SampledFrame frame) {
  IndexKey key = {frame.clause->serial, sampled_place(frame)};
  uint32_t location = HIDDEN_LOCATION;
  if (!map_find_index(&catalog->locations, key, &location)) {
    location = add_location(catalog, frame);
    map_intern(&catalog->locations, key, location);
  }
  return location;
}

// Threads.

ThreadIndex catalog_thread(Catalog *catalog, const ThreadInfo *thread) {
  // Samples of different threads are never thinned into one, so a server that starts a thread for
  // each request must not have an entry for each. The calls of a trace nest by thread, and need it.
  const size_t most_threads = catalog->profile->mode == MODE_TRACE ? 1 << (THREAD_BITS - 1) : 4096;
  Timeline *timeline = &catalog->profile->timeline;
  ThreadIndex index = FIRST_THREAD;
  IndexKey key = {thread->id, 0};
  if (thread->id == MAIN_THREAD || map_find_index(&catalog->threads, key, &index))
    return index;
  if (timeline->threads.count >= most_threads)
    key = (IndexKey){NO_THREAD, (uintptr_t)thread->name};
  index = map_intern(&catalog->threads, key, timeline->threads.count);
  if (index == timeline->threads.count)
    ARRAY_PUSH(timeline->threads,
               (ProfiledThread){(uint32_t)key.first, must_copy_text(thread->name)});
  return index;
}

uint32_t catalog_wait(Catalog *catalog, const ThreadInfo *thread) {
  static const char *const names[] = {[THREAD_READY] = "<ready>",
                                      [THREAD_SLEEPING] = "<sleep>",
                                      [THREAD_AWAITS_DESCRIPTOR] = "<input>",
                                      [THREAD_AWAITS_MUTEX] = "<mutex>",
                                      [THREAD_AWAITS_CONDITION] = "<condition>",
                                      [THREAD_AWAITS_THREAD] = "<thread>"};
  ASSERT(thread->state != THREAD_RUNNING);
  Profile *profile = catalog->profile;
  const char *name = thread->awaits_output ? "<output>" : names[thread->state];
  IndexKey key = {(uintptr_t)name, thread->lock_origin};
  uint32_t location = map_intern(&catalog->waits, key, profile->locations.count);
  if (location < profile->locations.count)
    return location;
  Procedure procedure = {PROCEDURE_WAIT, must_copy_text(name), must_copy_text(name),
                         .position = catalog_position(catalog, thread->lock_origin)};
  push_location(catalog,
                (Location){add_procedure(profile, procedure), NO_INDEX, .tier = TIER_BUILTIN},
                (CodePlace){0}); // A wait allocates nothing.
  return location;
}

// Counts.

typedef struct Counting {
  Catalog *catalog;
  const CallCounter *counter;
} Counting;

static void add_if_called(UNUSED Vm *vm, Code *code, void *context) {
  const Counting *counting = context;
  if (counter_has(counting->counter, code->serial))
    procedure_of(counting->catalog, code);
}

void catalog_add_counts(Catalog *catalog, const CallCounter *counter) {
  // Living code goes first, because only it can tell its path.
  code_for_each(catalog->vm, add_if_called, &(Counting){catalog, counter});
  for (size_t i = 0; i < counter_size(counter); i++) {
    const CallCount *count = counter_at(counter, i);
    Identity identity = {count->origin, count->label, count->module, count->place, NULL};
    ProcedureId id = find_procedure(catalog, identity);
    catalog->profile->procedures.items[id].calls += count->calls;
    catalog->profile->procedures.items[id].iterations += count->iterations;
  }
  catalog->profile->counted = true;
}

// Beginning and end.

void catalog_start(Catalog *catalog, Vm *vm, Profile *profile, bool all_code) {
  *catalog = (Catalog){.vm = vm, .profile = profile, .all_code = all_code};
  catalog_follow_jit(catalog);
}

void catalog_finish(Catalog *catalog) {
  catalog_leave_jit(catalog);
  map_free(&catalog->procedures);
  map_free(&catalog->locations);
  map_free(&catalog->clauses);
  map_free(&catalog->sources);
  map_free(&catalog->threads);
  map_free(&catalog->waits);
  free(catalog->source_lengths.items);
  free(catalog->places.items);
}
