// The records that tell of the code that ran.
#include "profiler/recording/decoding.h"

static uint32_t clause_at(Decoder *decoder, uint32_t field) {
  return index_or_none(decoder, field, decoder->profile->listings.clauses.count);
}

static Position checked_position(Decoder *decoder, uint32_t source, uint32_t line,
                                 uint32_t column) {
  if (index_or_none(decoder, source, decoder->source_lengths.count) == NO_INDEX)
    return NO_POSITION;
  require(decoder, line > 0 && column > 0, "it has a line or column of 0");
  return make_position(source, line, column);
}

Position position_from(Decoder *decoder, const Sonde__Position *at) {
  return at ? checked_position(decoder, at->source_or_none, at->line, at->column) : NO_POSITION;
}

static void add_source(Decoder *decoder, const Sonde__Source *piece) {
  Listings *listings = &decoder->profile->listings;
  index_below(decoder, piece->index, listings->sources.count + 1);
  require(decoder, piece->index < (1 << POSITION_SOURCE_BITS) - 1, "it has too many sources");
  require(decoder, !strchr(piece->text, '\r'), "a line of its source ends wrongly");
  if (piece->index == listings->sources.count) {
    ADD(decoder, listings->sources, ((SourceText){keep(decoder, piece->name), NULL}));
    ADD(decoder, decoder->source_lengths, 0);
  }
  SourceText *source = &listings->sources.items[piece->index];
  size_t *length = &decoder->source_lengths.items[piece->index];
  const char *text = pool_utf8(decoder->pool, piece->text);
  size_t added = strlen(text);
  source->text = must_reallocate(source->text, *length + added + 1);
  memcpy(source->text + *length, text, added + 1);
  *length += added;
  decoder->bytes += added;
}

static void add_procedure(Decoder *decoder, const Sonde__Procedures__Procedure *message) {
  Procedure procedure = {.kind = numbered(procedure_kind_numbering, message->kind, PROCEDURE_USER),
                         .position = position_from(decoder, message->position)};
  procedure.name = keep(decoder, message->name);
  procedure.path = keep(decoder, message->path);
  procedure.file = *message->file ? keep(decoder, message->file) : NULL;
  procedure.module = *message->module ? keep(decoder, message->module) : NULL;
  ADD(decoder, decoder->profile->procedures, procedure);
}

// Goes through the positions of a listing's lines.
typedef struct PositionCursor {
  const Sonde__Positions *columns;
  size_t next;
  size_t count;
  uint32_t source;
  uint32_t line;
  uint32_t column;
} PositionCursor;

static PositionCursor first_position(Decoder *decoder, const Sonde__Positions *columns) {
  return (PositionCursor){columns, .count = row_count(decoder, columns)};
}

static Position next_position(Decoder *decoder, PositionCursor *cursor) {
  size_t i = index_below(decoder, cursor->next++, cursor->count);
  cursor->source += cursor->columns->source_or_none_step[i];
  cursor->line += cursor->columns->line_step[i];
  cursor->column += cursor->columns->column_step[i];
  return checked_position(decoder, cursor->source, cursor->line, cursor->column);
}

// For a column of steps that must rise, and stay below `limit`.
static uint32_t next_rising(Decoder *decoder, uint64_t *last, const uint32_t *steps, size_t i,
                            uint32_t limit) {
  *last += steps[i];
  require(decoder, (i == 0 || steps[i] > 0) && *last < limit, "its instructions are out of order");
  return *last;
}

static void add_clause(Decoder *decoder, const Sonde__Clauses__Clause *columns) {
  Listings *listings = &decoder->profile->listings;
  Clause empty = {.procedure = procedure_at(decoder, columns->procedure)};
  ADD(decoder, listings->clauses, empty);
  PositionCursor positions = first_position(decoder, columns->positions);
  uint64_t pc = 0;
  for (size_t i = 0, count = row_count(decoder, columns); i < count; i++) {
    BytecodeLine line = {.pc = next_rising(decoder, &pc, columns->pc_step, i, UINT32_MAX),
                         .position = next_position(decoder, &positions)};
    line.opcode = keep(decoder, columns->opcode[i]);
    line.text = keep(decoder, columns->text[i]);
    ADD(decoder, LAST(listings->clauses)->lines, line);
  }
}

static void add_contour_line(Decoder *decoder, UnitListing *unit,
                             const Sonde__Units__ContourLine *from) {
  uint32_t deepest = unit->contour.count ? LAST(unit->contour)->depth + 1 : 1;
  require(decoder, from->depth >= 1 && from->depth <= deepest, "its inlined calls are no tree");
  ContourLine line = {from->depth, procedure_at(decoder, from->procedure),
                      clause_at(decoder, from->clause_or_none),
                      position_from(decoder, from->position)};
  ADD(decoder, unit->contour, line);
}

static void add_exit(Decoder *decoder, UnitListing *unit, const Sonde__Units__Exit *from) {
  ExitLine line = {.offset = from->offset, .position = position_from(decoder, from->position)};
  line.condition = keep(decoder, from->condition);
  ADD(decoder, unit->exits, line);
}

static void add_ir(Decoder *decoder, UnitListing *unit, const Sonde__Units__Ir *columns) {
  PositionCursor positions = first_position(decoder, columns->positions);
  for (size_t i = 0, count = row_count(decoder, columns); i < count; i++) {
    IrLine line = {.position = next_position(decoder, &positions)};
    line.text = keep(decoder, columns->text[i]);
    ADD(decoder, unit->ir, line);
  }
}

static void add_machine_code(Decoder *decoder, UnitListing *unit,
                             const Sonde__Units__MachineCode *columns) {
  PositionCursor positions = first_position(decoder, columns->positions);
  uint64_t offset = 0;
  uint32_t procedure = 0;
  for (size_t i = 0, count = row_count(decoder, columns); i < count; i++) {
    procedure += columns->procedure_step[i];
    MachineLine line = {.offset =
                            next_rising(decoder, &offset, columns->offset_step, i, unit->bytes),
                        .target = index_or_none(decoder, columns->target_or_none[i], unit->bytes),
                        .procedure = procedure_at(decoder, procedure),
                        .position = next_position(decoder, &positions)};
    line.text = keep(decoder, columns->text[i]);
    ADD(decoder, unit->machine_code, line);
  }
}

// What is known of the unit with this number, from its listing or from the log.
static KnownUnit *known_unit(Decoder *decoder, uint32_t number) {
  uint32_t index = map_intern(&decoder->unit_indices, (IndexKey){number, 0}, decoder->units.count);
  if (index == decoder->units.count)
    ADD(decoder, decoder->units, ((KnownUnit){0}));
  return &decoder->units.items[index];
}

static void add_unit(Decoder *decoder, const Sonde__Units__Unit *message) {
  KnownUnit *known = known_unit(decoder, message->number);
  require(decoder, message->number != 0 && !known->listed, "two of its units have one number");
  require(decoder, message->n_exits >= known->exit_count, "a unit lacks an exit that was taken");
  // The log may name any of the exits, so a unit is added with all of them or not at all.
  for (size_t i = 0; i < message->n_exits; i++)
    position_from(decoder, message->exits[i]->position);
  UnitListing head = {.number = message->number,
                      .procedure = procedure_at(decoder, message->procedure),
                      .clause = clause_at(decoder, message->clause_or_none),
                      .loop = position_from(decoder, message->loop),
                      .bytes = message->bytes};
  *known = (KnownUnit){.listed = true, .exit_count = message->n_exits};
  ADD(decoder, decoder->profile->listings.units, head);

  UnitListing *unit = LAST(decoder->profile->listings.units);
  for (size_t i = 0; i < message->n_exits; i++)
    add_exit(decoder, unit, message->exits[i]);
  for (size_t i = 0; i < message->n_contour; i++)
    add_contour_line(decoder, unit, message->contour[i]);
  if (message->ir)
    add_ir(decoder, unit, message->ir);
  if (message->machine_code)
    add_machine_code(decoder, unit, message->machine_code);
}

static void check_exit(Decoder *decoder, uint32_t number, uint32_t exit) {
  KnownUnit *known = known_unit(decoder, number);
  if (!known->listed && known->exit_count <= exit)
    known->exit_count = (size_t)exit + 1;
  index_below(decoder, exit, known->exit_count);
}

static void add_jit_event(Decoder *decoder, const Sonde__JitLog__Event *message) {
  int kind = numbered(jit_event_numbering, message->kind, UNKNOWN_NUMBER);
  if (kind == UNKNOWN_NUMBER)
    return;
  if (kind == JIT_DEOPTIMIZED)
    check_exit(decoder, message->unit, message->exit);
  JitEvent event = {.time = amount(decoder, message->time),
                    .kind = kind,
                    .procedure = procedure_at(decoder, message->procedure),
                    .unit = message->unit,
                    .exit = message->exit,
                    .count = amount(decoder, message->count)};
  event.reason = keep(decoder, message->reason);
  ADD(decoder, decoder->profile->listings.log, event);
  note_time(decoder, event.time);
}

static void add_location(Decoder *decoder, const Sonde__Locations__Location *message) {
  Tier tier = numbered(tier_numbering, message->tier, TIER_INTERPRETER);
  Location location = {.procedure = procedure_at(decoder, message->procedure),
                       .clause = clause_at(decoder, message->clause_or_none),
                       .pc = message->pc,
                       .tier = tier,
                       .unit = tier == TIER_NATIVE ? message->unit : 0,
                       .inlined = message->inlined,
                       .made_tail_call = message->made_tail_call,
                       .position = position_from(decoder, message->position)};
  ADD(decoder, decoder->profile->locations, location);
}

void add_code(Decoder *decoder, const Sonde__Record *record) {
  switch (record->content_case) {
  case SONDE__RECORD__CONTENT_SOURCE:
    add_source(decoder, record->source);
    break;
  case SONDE__RECORD__CONTENT_PROCEDURES:
    ADD_ENTRIES(decoder, record->procedures, add_procedure);
    break;
  case SONDE__RECORD__CONTENT_CLAUSES:
    ADD_ENTRIES(decoder, record->clauses, add_clause);
    break;
  case SONDE__RECORD__CONTENT_UNITS:
    ADD_ENTRIES(decoder, record->units, add_unit);
    break;
  case SONDE__RECORD__CONTENT_JIT_LOG:
    ADD_ENTRIES(decoder, record->jit_log, add_jit_event);
    break;
  case SONDE__RECORD__CONTENT_LOCATIONS:
    ADD_ENTRIES(decoder, record->locations, add_location);
    break;
  default:
    require(decoder, false, "it is compressed twice");
  }
}
