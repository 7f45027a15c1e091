// Escaping and replacing control characters.
#include "vm/exec/source/printable.h"

#include "vm/exec/source/source.h"
#include "vm/object/scratch_text.h"

#include <stdio.h>
#include <unictype.h>

enum {
  TAB_COLUMNS = 8,
};

// Of the format characters only the joiners show, by shaping their neighbours.
bool shows_beyond_ascii(uint32_t character) {
  return uc_is_print(character) &&
         (!uc_is_general_category_withtable(character, UC_CATEGORY_MASK_Cf) ||
          uc_is_property_join_control(character));
}

CharEscape char_escape(uint32_t character) {
  static const char letters[] = {
      ['\a'] = 'a', ['\b'] = 'b', ['\t'] = 't', ['\n'] = 'n', ['\r'] = 'r'};
  if (character < sizeof letters && letters[character])
    return (CharEscape){{'\\', letters[character]}};
  CharEscape escape;
  snprintf(escape.text, sizeof escape.text, "\\x%x;", character);
  return escape;
}

static void sink_char(Sink *sink, uint32_t character) {
  uint8_t bytes[UTF8_MAX_BYTES];
  sink_write(sink, bytes, encode_utf8(bytes, character));
}

void sink_escaped(Sink *sink, const char *text, size_t length) {
  for (size_t i = 0; i < length;) {
    uint32_t character = decode_utf8(text, length, &i);
    if (shows_as_itself(character))
      sink_char(sink, character);
    else
      sink_put(sink, char_escape(character).text);
  }
}

void sink_escaped_json(Sink *sink, const char *text, size_t length) {
  const char *end = text + length;
  for (const char *found; (found = memchr(text, '\x7F', end - text)); text = found + 1)
    sink_printf(sink, "%.*s\\u007F", (int)(found - text), text);
  sink_write(sink, text, end - text);
}

uint32_t printable_char(uint32_t character) {
  if (character == '\t' || character == '\f' || character == '\v')
    return ' ';
  bool acts = uc_is_cntrl(character) || uc_is_property_bidi_control(character);
  return acts ? REPLACEMENT_CHARACTER : character;
}

// A tab becomes blanks up to the next multiple of `tab_columns`.
static char *replace_controls(Vm *vm, const char *text, size_t length, size_t tab_columns) {
  Sink out = scratch_sink(vm);
  sink_reserve(&out, length + 1);
  for (size_t i = 0, column = 0; i < length;) {
    uint32_t character = decode_utf8(text, length, &i);
    uint32_t shown = printable_char(character);
    do {
      sink_char(&out, shown);
      column += char_columns(shown);
    } while (character == '\t' && column % tab_columns != 0);
  }
  return sink_text(&out);
}

char *printable(Vm *vm, const char *text, size_t length) {
  return replace_controls(vm, text, length, 1);
}

char *printable_line(Vm *vm, const char *text, size_t length) {
  return replace_controls(vm, text, length, TAB_COLUMNS);
}

const char *safe_text(Vm *vm, const char *text) {
  const char *end = text;
  while (*end >= ' ' && *end <= '~')
    end++;
  return *end ? printable(vm, text, strlen(text)) : text;
}

char *place_text(Vm *vm, Position position) {
  const char *text = position_text(vm, position);
  return printable(vm, text, strlen(text));
}
