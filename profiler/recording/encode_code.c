// The records that tell of the code that ran.
#include "profiler/recording/encoding.h"
#include "vm/base/unicode.h"

// Makes a repeated field of an ARRAY, with a function for one item.
#define ENCODE_ALL(encoder, message, field, array, encode)         \
  do {                                                             \
    RESERVE(encoder, message, field, (array).count);               \
    for (size_t at = 0; at < (array).count; at++)                  \
      APPEND(message, field, encode(encoder, &(array).items[at])); \
  } while (0)

Sonde__Position *position_of(Encoder *encoder, Position position) {
  if (position == NO_POSITION)
    return NULL;
  Sonde__Position *message = new_message(encoder, &sonde__position__descriptor);
  message->source_or_none = position_source(position);
  message->line = position_line(position);
  message->column = position_column(position);
  return message;
}

static void append_position(Sonde__Positions *columns, Position *last, Position position) {
  APPEND(columns, source_or_none_step, position_source(position) - position_source(*last));
  APPEND(columns, line_step, position_line(position) - position_line(*last));
  APPEND(columns, column_step, position_column(position) - position_column(*last));
  *last = position;
}

// The length of a piece of text that one record can hold, and that ends between characters.
static size_t piece_length(const char *text) {
  size_t length = strnlen(text, BATCH_BYTES);
  while (length > 1 && is_utf8_continuation(text[length]))
    length--;
  return length;
}

static void send_source_piece(Encoder *encoder, const SourceText *source, size_t index) {
  Sonde__Source message = SONDE__SOURCE__INIT;
  message.index = index;
  if (index == encoder->source_lengths.count) {
    ARRAY_PUSH(encoder->source_lengths, 0);
    message.name = text_of(encoder, source->name);
  }
  size_t *sent = &encoder->source_lengths.items[index];
  size_t length = piece_length(source->text + *sent);
  char *piece = memcpy(pool_allocate(&encoder->pool, length + 1), source->text + *sent, length);
  piece[length] = '\0';
  message.text = text_of(encoder, piece);
  *sent += length;
  send_record(encoder, SONDE__RECORD__CONTENT_SOURCE, &message);
}

void send_sources(Encoder *encoder, const Listings *listings) {
  for (size_t i = 0; i < listings->sources.count; i++) {
    const SourceText *source = &listings->sources.items[i];
    while (i == encoder->source_lengths.count || source->text[encoder->source_lengths.items[i]])
      send_source_piece(encoder, source, i);
  }
}

static void *encode_procedure(Encoder *encoder, const Procedure *procedure) {
  Sonde__Procedures__Procedure *message =
      new_message(encoder, &sonde__procedures__procedure__descriptor);
  message->kind = procedure_kind_numbering.numbers[procedure->kind];
  message->name = text_of(encoder, procedure->name);
  message->path = text_of(encoder, procedure->path);
  message->file = text_of(encoder, procedure->file);
  message->module = text_of(encoder, procedure->module);
  message->position = position_of(encoder, procedure->position);
  return message;
}

void send_procedures(Encoder *encoder, const Profile *profile, Batch batch) {
  Sonde__Procedures message = SONDE__PROCEDURES__INIT;
  ENCODE_BATCH(encoder, &message, profile->procedures.items, batch, encode_procedure);
  send_record(encoder, SONDE__RECORD__CONTENT_PROCEDURES, &message);
}

static void *encode_clause(Encoder *encoder, const Clause *clause) {
  size_t count = clause->lines.count;
  Sonde__Clauses__Clause *message =
      new_columns(encoder, &sonde__clauses__clause__descriptor, count);
  message->procedure = clause->procedure;
  message->positions = new_columns(encoder, &sonde__positions__descriptor, count);
  Position position = NO_POSITION;
  uint64_t pc = 0;
  for (size_t i = 0; i < count; i++) {
    const BytecodeLine *line = &clause->lines.items[i];
    append_position(message->positions, &position, line->position);
    APPEND(message, pc_step, step_to(&pc, line->pc));
    APPEND(message, opcode, text_of(encoder, line->opcode));
    APPEND(message, text, text_of(encoder, line->text));
  }
  return message;
}

void send_clauses(Encoder *encoder, const Profile *profile, Batch batch) {
  Sonde__Clauses message = SONDE__CLAUSES__INIT;
  ENCODE_BATCH(encoder, &message, profile->listings.clauses.items, batch, encode_clause);
  send_record(encoder, SONDE__RECORD__CONTENT_CLAUSES, &message);
}

static void *encode_contour_line(Encoder *encoder, const ContourLine *line) {
  Sonde__Units__ContourLine *message =
      new_message(encoder, &sonde__units__contour_line__descriptor);
  message->depth = line->depth;
  message->procedure = line->procedure;
  message->clause_or_none = or_none(line->clause);
  message->position = position_of(encoder, line->position);
  return message;
}

static void *encode_exit(Encoder *encoder, const ExitLine *line) {
  Sonde__Units__Exit *message = new_message(encoder, &sonde__units__exit__descriptor);
  message->offset = line->offset;
  message->position = position_of(encoder, line->position);
  message->condition = text_of(encoder, line->condition);
  return message;
}

static Sonde__Units__Ir *encode_ir(Encoder *encoder, const IrLine *lines, size_t count) {
  Sonde__Units__Ir *message = new_columns(encoder, &sonde__units__ir__descriptor, count);
  message->positions = new_columns(encoder, &sonde__positions__descriptor, count);
  Position position = NO_POSITION;
  for (size_t i = 0; i < count; i++) {
    append_position(message->positions, &position, lines[i].position);
    APPEND(message, text, text_of(encoder, lines[i].text));
  }
  return message;
}

static void *encode_machine_code(Encoder *encoder, const MachineLine *lines, size_t count) {
  Sonde__Units__MachineCode *message =
      new_columns(encoder, &sonde__units__machine_code__descriptor, count);
  message->positions = new_columns(encoder, &sonde__positions__descriptor, count);
  Position position = NO_POSITION;
  uint64_t offset = 0;
  uint64_t procedure = 0;
  for (size_t i = 0; i < count; i++) {
    append_position(message->positions, &position, lines[i].position);
    APPEND(message, offset_step, step_to(&offset, lines[i].offset));
    APPEND(message, target_or_none, or_none(lines[i].target));
    APPEND(message, procedure_step, (int32_t)step_to(&procedure, lines[i].procedure));
    APPEND(message, text, text_of(encoder, lines[i].text));
  }
  return message;
}

static void *encode_unit(Encoder *encoder, const UnitListing *unit) {
  Sonde__Units__Unit *message = new_message(encoder, &sonde__units__unit__descriptor);
  message->number = unit->number;
  message->procedure = unit->procedure;
  message->clause_or_none = or_none(unit->clause);
  message->loop = position_of(encoder, unit->loop);
  message->bytes = unit->bytes;
  ENCODE_ALL(encoder, message, contour, unit->contour, encode_contour_line);
  ENCODE_ALL(encoder, message, exits, unit->exits, encode_exit);
  message->ir = encode_ir(encoder, unit->ir.items, unit->ir.count);
  message->machine_code =
      encode_machine_code(encoder, unit->machine_code.items, unit->machine_code.count);
  return message;
}

void send_units(Encoder *encoder, const Profile *profile, Batch batch) {
  Sonde__Units message = SONDE__UNITS__INIT;
  ENCODE_BATCH(encoder, &message, profile->listings.units.items, batch, encode_unit);
  send_record(encoder, SONDE__RECORD__CONTENT_UNITS, &message);
}

static void *encode_jit_event(Encoder *encoder, const JitEvent *event) {
  Sonde__JitLog__Event *message = new_message(encoder, &sonde__jit_log__event__descriptor);
  message->time = event->time;
  message->kind = jit_event_numbering.numbers[event->kind];
  message->procedure = event->procedure;
  message->unit = event->unit;
  message->exit = event->exit;
  message->count = event->count;
  message->reason = text_of(encoder, event->reason);
  return message;
}

void send_jit_log(Encoder *encoder, const Profile *profile, Batch batch) {
  Sonde__JitLog message = SONDE__JIT_LOG__INIT;
  ENCODE_BATCH(encoder, &message, profile->listings.log.items, batch, encode_jit_event);
  send_record(encoder, SONDE__RECORD__CONTENT_JIT_LOG, &message);
}

static void *encode_location(Encoder *encoder, const Location *location) {
  Sonde__Locations__Location *message =
      new_message(encoder, &sonde__locations__location__descriptor);
  message->procedure = location->procedure;
  message->clause_or_none = or_none(location->clause);
  message->pc = location->pc;
  message->tier = tier_numbering.numbers[location->tier];
  message->unit = location->unit;
  message->inlined = location->inlined;
  message->made_tail_call = location->made_tail_call;
  message->position = position_of(encoder, location->position);
  return message;
}

void send_locations(Encoder *encoder, const Profile *profile, Batch batch) {
  Sonde__Locations message = SONDE__LOCATIONS__INIT;
  ENCODE_BATCH(encoder, &message, profile->locations.items, batch, encode_location);
  send_record(encoder, SONDE__RECORD__CONTENT_LOCATIONS, &message);
}
