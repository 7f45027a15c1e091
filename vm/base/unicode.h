// Facts about Unicode text, and the fast paths for its ASCII part.
#pragma once

#include <stdbool.h>
#include <stdint.h>
#include <unistr.h>
#include <uniwidth.h>

enum {
  ASCII_LIMIT = 0x80,
  FIRST_SURROGATE = 0xD800,
  LAST_SURROGATE = 0xDFFF,
  BYTE_ORDER_MARK = 0xFEFF,
  REPLACEMENT_CHARACTER = 0xFFFD,
  LAST_CODE_POINT = 0x10FFFF,
  UTF8_MAX_BYTES = 4,       // That any character takes.
  LONGEST_CASE_MAPPING = 3, // The most characters that one becomes when its case changes.
};

// Unicode's simple case folding, of one character to one.
uint32_t fold_case(uint32_t code_point);

// These two return how many bytes they wrote.
static inline size_t encode_utf8(uint8_t *bytes, uint32_t code_point) {
  if (code_point >= ASCII_LIMIT)
    return (size_t)u8_uctomb(bytes, code_point, UTF8_MAX_BYTES);
  bytes[0] = (uint8_t)code_point;
  return 1;
}

static inline size_t encode_all_utf8(uint8_t *bytes, const uint32_t *chars, size_t count) {
  size_t length = 0;
  for (size_t i = 0; i < count; i++)
    length += encode_utf8(bytes + length, chars[i]);
  return length;
}

// Decodes the character at `*index`, and moves past it. Bytes that are not UTF-8 give U+FFFD.
static inline uint32_t decode_utf8(const char *text, size_t length, size_t *index) {
  ucs4_t code_point = (uint8_t)text[*index];
  if (code_point < ASCII_LIMIT)
    *index += 1;
  else
    *index += (size_t)u8_mbtouc(&code_point, (const uint8_t *)text + *index, length - *index);
  return code_point;
}

// The display columns that a printable character takes.
static inline size_t char_columns(uint32_t code_point) {
  int width = code_point < ASCII_LIMIT ? 1 : uc_width(code_point, "UTF-8");
  return width > 0 ? (size_t)width : 0;
}

static inline bool is_utf8_continuation(uint8_t byte) {
  return (byte & 0xC0) == 0x80;
}

static inline bool is_printable_ascii(uint32_t code_point) {
  return code_point >= ' ' && code_point <= '~';
}

static inline uint32_t ascii_downcase(uint32_t code_point) {
  return code_point >= 'A' && code_point <= 'Z' ? code_point - 'A' + 'a' : code_point;
}

static inline uint32_t ascii_upcase(uint32_t code_point) {
  return code_point >= 'a' && code_point <= 'z' ? code_point - 'a' + 'A' : code_point;
}
