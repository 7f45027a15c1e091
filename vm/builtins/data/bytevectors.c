// Bytevectors. Their predicate, length, copying and joining are in sequences.c.
#include "vm/base/unicode.h"
#include "vm/builtins/data/sequence.h"
#include "vm/front/dialect.h"
#include "vm/io/port_encoding.h"
#include "vm/object/scratch_text.h"

BUILTIN(make_bytevector, "make-bytevector", 1, 2, "length [byte]",
        "A new bytevector of that length, filled with the byte or with zeros.") {
  size_t length = count_argument(vm, argv, 0);
  uint8_t fill = argc > 1 ? byte_argument(vm, argv, 1) : 0;
  Bytevector *bytevector = allocate_object(vm, TYPE_BYTEVECTOR, length);
  memset(bytevector->bytes, fill, length);
  return tag_object(bytevector);
}

BUILTIN(bytevector, "bytevector", 0, MANY, "byte ...", "A new bytevector of the arguments.") {
  Bytevector *bytevector = allocate_object(vm, TYPE_BYTEVECTOR, argc);
  for (size_t i = 0; i < argc; i++)
    bytevector->bytes[i] = byte_argument(vm, argv, i);
  return tag_object(bytevector);
}

BUILTIN(bytevector_ref, "bytevector-u8-ref", 2, 2, "bytevector index",
        "The byte at an index, from 0.", INTRINSIC_BYTEVECTOR_U8_REF) {
  const Bytevector *bytevector = bytevector_argument(vm, argv, 0);
  return make_fixnum(bytevector->bytes[index_argument(vm, argv, 1, bytevector->header)]);
}

BUILTIN(bytevector_set, "bytevector-u8-set!", 3, 3, "bytevector index byte", "Replaces a byte.",
        INTRINSIC_BYTEVECTOR_U8_SET) {
  Bytevector *bytevector = bytevector_argument(vm, argv, 0);
  size_t index = index_argument(vm, argv, 1, bytevector->header);
  bytevector->bytes[index] = byte_argument(vm, argv, 2);
  return VALUE_UNSPECIFIED;
}

BUILTIN(utf8_to_string, "utf8->string", 1, 3, "bytevector [start [end]]",
        "Decodes UTF-8. What is not UTF-8 becomes U+FFFD, or in a Guile program is an error.") {
  const Bytevector *bytevector = bytevector_argument(vm, argv, 0);
  Span span = span_arguments(vm, argc, argv, 1, bytevector->header);
  const uint8_t *bytes = bytevector->bytes + span.start;
  const uint8_t *fault = front_dialect(vm) == DIALECT_GUILE ? u8_check(bytes, span.count) : NULL;
  if (fault)
    throw_conversion_error(
        vm, "decoding-error",
        scratch_printf(vm, "the byte at index %td is not UTF-8", fault - bytevector->bytes),
        argv[0], VALUE_NULL);
  return string_from_utf8(vm, (const char *)bytes, span.count);
}

BUILTIN(string_to_utf8, "string->utf8", 1, 3, "string [start [end]]", "Encodes as UTF-8.") {
  const String *string = string_argument(vm, argv, 0);
  Span span = span_arguments(vm, argc, argv, 1, string->header);
  const uint32_t *chars = string->chars + span.start;
  size_t length = 0;
  for (size_t i = 0; i < span.count; i++) {
    uint8_t bytes[UTF8_MAX_BYTES];
    length += encode_utf8(bytes, chars[i]);
  }
  Bytevector *bytevector = allocate_object(vm, TYPE_BYTEVECTOR, length);
  for (size_t i = 0, at = 0; i < span.count; i++)
    at += encode_utf8(bytevector->bytes + at, chars[i]);
  return tag_object(bytevector);
}
