// Trace lines as text.
//
// A line is built in one buffer and written whole. Pieces may run one column past the width, which
// is how cut() knows to end the line with an ellipsis; once they have, no more is added. Calls
// and returns, the bulk of a trace, need no allocation and no printf.
#include "hooks/trace/line.h"
#include "vm/api/code.h"
#include "vm/api/io.h"
#include "vm/api/values.h"

#include <stdio.h>

enum {
  MIN_BODY_COLUMNS = 12, // Indentation and notes give way, to leave this much for the rest.
  SLACK_BYTES = 64,
  LINE_BYTES = 4 * BOUNDED_BYTES(MAX_TRACE_WIDTH + 1) + SLACK_BYTES,
  LAP_NAME_COLUMNS = 24,
  NOTE_BYTES = sizeof(DurationText) + sizeof(Phrase) + sizeof ": ",
};

static const char PREFIX[] = "trace: ";
static const char BAR[] = "|  ";
static const char ELLIPSIS[] = "…";

typedef struct Text {
  size_t length;  // In bytes.
  size_t columns; // So far,
  size_t width;   // and at most.
  bool ended;     // With an ellipsis that is short of the width.
  char bytes[LINE_BYTES];
} Text;

typedef struct Writer {
  Sink instruction;
  Text text;
} Writer;

static void destroy_writer(UNUSED Vm *vm, void *state) {
  free(((Writer *)state)->instruction.bytes);
}

static Writer *get_writer(Vm *vm) {
  static const ExtensionClass class = {sizeof(Writer), destroy_writer};
  return vm_extension(vm, &class);
}

const char *instruction_text(Vm *vm, const Frame *frame) {
  Sink *out = &get_writer(vm)->instruction;
  out->length = 0;
  disassemble_instruction(vm, out, frame->clause, frame->pc);
  return sink_text(out);
}

// Pieces.

static bool is_full(const Text *text) {
  return text->ended || text->columns > text->width;
}

// For short text of our own, in ASCII. Inlined, a literal's length is known.
static ALWAYS_INLINE void put(Text *text, const char *piece) {
  if (is_full(text))
    return;
  size_t length = strlen(piece);
  memcpy(text->bytes + text->length, piece, length);
  text->length += length;
  text->columns += length;
}

static void put_number(Text *text, uint64_t number) {
  if (is_full(text))
    return;
  size_t count = 1;
  for (uint64_t rest = number; rest >= 10; rest /= 10)
    count++;
  for (size_t i = count; i-- > 0; number /= 10)
    text->bytes[text->length + i] = (char)('0' + number % 10);
  text->length += count;
  text->columns += count;
}

// For text from anywhere, such as a path, which must not be able to steer a terminal.
static void put_foreign(Text *text, const char *piece) {
  size_t length = strlen(piece);
  size_t last_byte = text->length + BOUNDED_BYTES(text->width);
  for (size_t i = 0; i < length && !is_full(text) && text->length < last_byte;) {
    uint32_t character = printable_char(decode_utf8(piece, length, &i));
    text->length += encode_utf8((uint8_t *)text->bytes + text->length, character);
    text->columns += char_columns(character);
  }
}

// Characters that take no columns must not overfill the buffer.
static size_t room_left(const Text *text) {
  return text->length > BOUNDED_BYTES(text->width) ? 0 : text->width - text->columns + 1;
}

static void add_text(Text *text, BoundedText added) {
  text->length += added.length;
  text->columns += added.columns;
  text->ended = added.cut;
}

static void put_symbol(Vm *vm, Text *text, Value name) {
  if (!is_full(text))
    add_text(text, print_bounded(vm, name, text->bytes + text->length, room_left(text)));
}

// The values share the rest of the line, but for the columns that are `reserved` after them.
static void put_values(Vm *vm, Text *text, ValueRow row, size_t reserved) {
  if (is_full(text))
    return;
  size_t room = room_left(text);
  if (room > reserved + 1)
    room -= reserved + 1;
  add_text(text, print_abridged(vm, row, text->bytes + text->length, room));
}

// Ends the text with an ellipsis if it has run past its width.
static void cut(Text *text) {
  if (text->columns <= text->width)
    return;
  const uint8_t *start = (const uint8_t *)text->bytes;
  while (text->columns >= text->width && text->length > 0) {
    ucs4_t character;
    text->length = u8_prev(&character, start + text->length, start) - start;
    text->columns -= char_columns(character);
  }
  memcpy(text->bytes + text->length, ELLIPSIS, sizeof ELLIPSIS);
  text->length += strlen(ELLIPSIS);
  text->columns++;
}

// Lines.

static void put_indentation(Text *text, const Trace *trace, const TraceLine *line, bool stars) {
  if (is_symbol(trace->prefix))
    put_foreign(text, symbol_name(trace->prefix));
  else if (!stars)
    put(text, PREFIX);
  if (names_thread(line)) {
    put(text, "[");
    put_number(text, line->thread);
    put(text, "] ");
  }
  size_t needed = text->columns + (stars ? (size_t)line->depth + 2 : line->depth * strlen(BAR));
  bool fits =
      line->depth == 0 || needed + MIN_BODY_COLUMNS <= (size_t)trace_number(trace, TRACE_WIDTH);
  if (line->depth > trace_number(trace, TRACE_MAX_INDENT) || !fits) {
    put_number(text, line->depth);
    if (is_call_line(line->kind))
      put(text, "> ");
    else
      put(text, line->kind == LINE_RETURN ? "< " : ": ");
    return;
  }
  for (int64_t level = 0; level < line->depth; level++) {
    if (stars)
      put(text, "*");
    else
      put(text, BAR);
  }
  if (stars)
    put(text, line->kind == LINE_RETURN ? "* => " : "* ");
}

static void put_callee(Vm *vm, Text *text, const TraceLine *line) {
  if (is_symbol(line->name)) {
    put_symbol(vm, text, line->name);
  } else {
    Position position = line->position;
    put(text, "lambda@");
    put_foreign(text, source_name(vm, position_source(position)));
    put(text, ":");
    put_number(text, position_line(position));
    put(text, ":");
    put_number(text, position_column(position));
  }
}

// A call, or an iteration of a loop.
static void put_call(Vm *vm, Text *text, const TraceLine *line, bool stars) {
  if (!stars)
    put(text, "(");
  put_callee(vm, text, line);
  if (line->count > 0) {
    put(text, " ");
    put_values(vm, text, (ValueRow){line->count, line->values, line->names}, !stars);
  }
  if (!stars)
    put(text, ")");
}

static void put_results(Vm *vm, Text *text, const TraceLine *line) {
  if (line->count == 0) {
    put(text, "no values");
    return;
  }
  if (line->count > 1) {
    put_number(text, line->count);
    put(text, " values: ");
  }
  put_values(vm, text, (ValueRow){line->count, line->values, NULL}, 0);
}

static void put_raise(Vm *vm, Text *text, Value condition) {
  if (is_exception(condition)) {
    put(text, ";; raise: ");
    put_foreign(text, condition_message(vm, condition));
  } else {
    put(text, ";; raise ");
    put_values(vm, text, (ValueRow){1, &condition, NULL}, 0);
  }
}

static void put_body(Vm *vm, Text *text, const TraceLine *line, bool stars) {
  switch (line->kind) {
  case LINE_CALL:
  case LINE_TAIL_CALL:
  case LINE_LOOP:
    put_call(vm, text, line, stars);
    break;
  case LINE_RETURN:
    put_results(vm, text, line);
    break;
  case LINE_INSTRUCTION:
    put(text, "[");
    put_number(text, line->frame->pc);
    put(text, "] ");
    put_foreign(text, instruction_text(vm, line->frame));
    break;
  case LINE_RAISE:
    put_raise(vm, text, line->values[0]);
    break;
  case LINE_ESCAPE:
  case LINE_REENTRY:
    put(text, line->kind == LINE_ESCAPE ? ";; escape with " : ";; re-entry with ");
    put_results(vm, text, line);
    break;
  case LINE_LIMIT:
    put(text, ";; limit of ");
    put_number(text, fixnum_value(line->values[0]));
    put(text, line->values[0] == make_fixnum(1) ? " line" : " lines");
    put(text, " reached; running on untraced");
    break;
  case LINE_SKIPPED:
    put(text, ";; ");
    put_number(text, fixnum_value(line->values[0]));
    put(text, line->values[0] == make_fixnum(1) ? " earlier line" : " earlier lines");
    put(text, " not shown");
    break;
  case LINE_NO_RETURN:
    put(text, ";; no return");
    break;
  }
}

DurationText duration_text(int64_t nanoseconds) {
  static const char *const units[] = {"µs", "ms", "s"};
  const double step = 1000;
  double amount = (double)nanoseconds / step;
  size_t unit = 0;
  for (; amount >= step && unit + 1 < COUNT_OF(units); unit++)
    amount /= step;
  DurationText duration;
  snprintf(duration.text, sizeof duration.text, "%.2f %s", amount, units[unit]);
  return duration;
}

static DurationText part_text(int64_t nanoseconds) {
  return nanoseconds > 0 ? duration_text(nanoseconds) : (DurationText){"0"};
}

Phrase usage_text(const TimeUsage *used) {
  bool compiled = used->compiling > 0;
  Phrase phrase;
  snprintf(phrase.text, sizeof phrase.text, "%s in GC, %s%s%s off the CPU",
           part_text(used->collecting).text, compiled ? duration_text(used->compiling).text : "",
           compiled ? " compiling, " : "", part_text(used->off_cpu).text);
  return phrase;
}

static const char *time_note(Vm *vm, const TraceLine *line, char note[NOTE_BYTES]) {
  DurationText whole = duration_text(line->nanoseconds);
  if (!line->lap.is_given) {
    snprintf(note, NOTE_BYTES, "%s%s%s", whole.text, line->used ? ": " : "",
             line->used ? usage_text(line->used).text : "");
    return note;
  }
  DurationText lap = duration_text(line->lap.nanoseconds);
  char name[BOUNDED_BYTES(LAP_NAME_COLUMNS)] = "lambda";
  if (is_symbol(line->lap.name))
    print_bounded(vm, line->lap.name, name, LAP_NAME_COLUMNS);
  if (line->kind == LINE_TAIL_CALL)
    snprintf(note, NOTE_BYTES, "after %s in %s", lap.text, name);
  else
    snprintf(note, NOTE_BYTES, "%s in %s, %s in all", lap.text, name, whole.text);
  return note;
}

// Values are cut to make room for the note, which follows them as a comment.
static void put_body_and_note(Vm *vm, Text *text, const TraceLine *line, bool stars,
                              const char *note) {
  const char *separator = "  ; ";
  size_t width = text->width;
  size_t reserved = strlen(separator) + u8_strwidth((const uint8_t *)note, "UTF-8");
  size_t least = text->columns + MIN_BODY_COLUMNS;
  if (least < width)
    text->width = least + reserved < width ? width - reserved : least;
  put_body(vm, text, line, stars);
  cut(text);
  text->width = width;
  text->ended = false;
  put(text, separator);
  put_foreign(text, note);
}

static Text *clear_text(Text *text, size_t width) {
  text->length = text->columns = 0;
  text->ended = false;
  text->width = width;
  return text;
}

static Text *begin_text(Vm *vm, const Trace *trace) {
  return clear_text(&get_writer(vm)->text, trace_number(trace, TRACE_WIDTH));
}

static void finish_text(Vm *vm, Text *text, const Trace *trace, const TraceLine *line, bool stars) {
  char note[NOTE_BYTES];
  if ((is_end_line(line->kind) || line->lap.is_given) && trace_has(trace, TRACE_TIME))
    put_body_and_note(vm, text, line, stars, time_note(vm, line, note));
  else if (line->kind == LINE_INSTRUCTION)
    put_body_and_note(vm, text, line, stars, position_text(vm, frame_position(line->frame)));
  else
    put_body(vm, text, line, stars);
  cut(text);
}

LineText trace_line_text(Vm *vm, const Trace *trace, const TraceLine *line) {
  Text *text = begin_text(vm, trace);
  bool stars = trace_number(trace, TRACE_STYLE) == STYLE_STARS;
  put_indentation(text, trace, line, stars);
  finish_text(vm, text, trace, line, stars);
  text->bytes[text->length++] = '\n';
  return (LineText){text->bytes, text->length};
}

const char *trace_line_body(Vm *vm, const Trace *trace, const TraceLine *line, size_t *length) {
  Text *text = begin_text(vm, trace);
  if (text->width >= strlen(PREFIX) + MIN_BODY_COLUMNS)
    text->columns = strlen(PREFIX);
  finish_text(vm, text, trace, line, false);
  *length = text->length;
  return text->bytes;
}

bool trace_body_fits(const Trace *trace, const TraceLine *line, const char *body) {
  size_t bytes = strlen(body);
  Text indentation;
  put_indentation(clear_text(&indentation, trace_number(trace, TRACE_WIDTH)), trace, line, false);
  // No character takes more columns than bytes, so most texts need no measuring.
  size_t room = indentation.width - indentation.columns;
  return !is_full(&indentation) && !strstr(body, ELLIPSIS) &&
         (bytes <= room || (size_t)u8_strwidth((const uint8_t *)body, "UTF-8") <= room);
}

const char *trace_line_fitted_body(Vm *vm, const Trace *trace, const TraceLine *line,
                                   size_t *length) {
  Text *text = begin_text(vm, trace);
  put_indentation(text, trace, line, false);
  size_t start = text->length;
  finish_text(vm, text, trace, line, false);
  // In a very narrow line, the cut may fall within the indentation.
  *length = text->length >= start + strlen(ELLIPSIS) ? text->length - start : 0;
  return text->bytes + start;
}

const char *trace_line_around(Vm *vm, const Trace *trace, const TraceLine *line, const char *body,
                              size_t *length) {
  Text *text = begin_text(vm, trace);
  put_indentation(text, trace, line, false);
  put_foreign(text, body);
  cut(text);
  text->bytes[text->length++] = '\n';
  *length = text->length;
  return text->bytes;
}

LineText trace_plain_text(Vm *vm, const Trace *trace, const char *plain) {
  Text *text = begin_text(vm, trace);
  put_foreign(text, plain);
  cut(text);
  text->bytes[text->length++] = '\n';
  return (LineText){text->bytes, text->length};
}

const char *trace_call_text(Vm *vm, const TraceLine *line, size_t columns) {
  ASSERT(columns > 0 && columns <= MAX_TRACE_WIDTH);
  Text *text = clear_text(&get_writer(vm)->text, columns);
  put_call(vm, text, line, false);
  cut(text);
  text->bytes[text->length] = '\0';
  return text->bytes;
}
