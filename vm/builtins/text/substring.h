// Parts of strings, as the optional `start` and `end` arguments select them.
#pragma once

#include "vm/builtins/data/sequence.h"

// It points into a string, so it is good until the next collection.
typedef struct Substring {
  uint32_t *chars;
  size_t count;
  size_t start; // The index of chars[0] in the whole string.
} Substring;

// The string argv[index], within the optional bounds at argv[bounds] and after it.
static inline Substring text_arguments(Vm *vm, size_t argc, const Value *argv, size_t index,
                                       size_t bounds) {
  String *string = string_argument(vm, argv, index);
  Span span = span_arguments(vm, argc, argv, bounds, string->header);
  return (Substring){string->chars + span.start, span.count, span.start};
}

static inline Substring whole_string(String *string) {
  return (Substring){string->chars, header_length(string->header), 0};
}

// `count` characters of `text`, from `offset` on.
static inline Substring part_of(Substring text, size_t offset, size_t count) {
  return (Substring){text.chars + offset, count, text.start + offset};
}

// Returns the place after the copy.
static inline uint32_t *put_text(uint32_t *to, Substring text) {
  memmove(to, text.chars, text.count * sizeof *to);
  return to + text.count;
}

static inline String *copy_text(Vm *vm, Substring text) {
  String *string = allocate_object(vm, TYPE_STRING, text.count);
  put_text(string->chars, text);
  return string;
}
