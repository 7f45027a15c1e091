// Source text and file names, made harmless to a terminal.
#include "vm/exec/source/printable.h"

#include "vm/exec/source/source.h"
#include "vm/object/heap.h"

#include <unictype.h>
#include <unistr.h>
#include <uniwidth.h>

enum {
  REPLACEMENT_CHARACTER = 0xFFFD,
  REPLACEMENT_BYTES = 3, // In UTF-8.
  TAB_COLUMNS = 8,
};

uint32_t printable_char(uint32_t character) {
  if (character == '\t' || character == '\f' || character == '\v')
    return ' ';
  bool acts = uc_is_cntrl(character) || uc_is_property_bidi_control(character);
  return acts ? REPLACEMENT_CHARACTER : character;
}

char *printable(Vm *vm, const char *text, size_t length) {
  const uint8_t *bytes = (const uint8_t *)text;
  uint8_t *copy = heap_scratch(vm, length * REPLACEMENT_BYTES + 1);
  for (size_t from = 0, to = 0; from < length;) {
    ucs4_t character;
    from += u8_mbtouc(&character, bytes + from, length - from);
    to += u8_uctomb(copy + to, printable_char(character), sizeof(ucs4_t));
  }
  return (char *)copy;
}

char *printable_line(Vm *vm, const char *text, size_t length) {
  const uint8_t *bytes = (const uint8_t *)text;
  size_t tabs = 0;
  for (size_t i = 0; i < length; i++)
    tabs += text[i] == '\t';
  uint8_t *copy = heap_scratch(vm, length * REPLACEMENT_BYTES + tabs * TAB_COLUMNS + 1);
  for (size_t from = 0, to = 0, column = 0; from < length;) {
    ucs4_t character;
    from += u8_mbtouc(&character, bytes + from, length - from);
    ucs4_t shown = printable_char(character);
    do {
      to += u8_uctomb(copy + to, shown, sizeof(ucs4_t));
      column += uc_width(shown, "UTF-8");
    } while (character == '\t' && column % TAB_COLUMNS != 0);
  }
  return (char *)copy;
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
