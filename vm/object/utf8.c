// Strings to and from UTF-8; see make.h.
#include "vm/base/unicode.h"
#include "vm/object/make.h"

// There are no more characters than bytes, and the collector minds only the header.
Value string_from_utf8(Vm *vm, const char *bytes, size_t length) {
  String *string = allocate_object(vm, TYPE_STRING, length);
  size_t count = 0;
  for (size_t done = 0; done < length; count++)
    done += u8_mbtouc(&string->chars[count], (const uint8_t *)bytes + done, length - done);
  string->header = make_header(TYPE_STRING, count);
  return tag_object(string);
}

Value string_from_c(Vm *vm, const char *text) {
  return string_from_utf8(vm, text, strlen(text));
}

char *string_to_utf8(Vm *vm, Value string, size_t *length) {
  size_t size = object_length(string) * UTF8_MAX_BYTES;
  uint8_t *text = heap_scratch(vm, size + 1);
  size = encode_all_utf8(text, as_string(string)->chars, object_length(string));
  if (length)
    *length = size;
  return (char *)text;
}
