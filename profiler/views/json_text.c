// Jansson escapes every control character but DEL, which is done here.
#include "profiler/views/json_text.h"

#include "vm/api/values.h"

static const char delete_character = '\x7F';
static const char delete_escape[] = "\\u007F";

static const char *escape_deletes(Vm *vm, const char *text) {
  char *escaped = SCRATCH(vm, char, strlen(text) * strlen(delete_escape) + 1);
  for (char *end = escaped; *text; text++) {
    if (*text == delete_character)
      end = stpcpy(end, delete_escape);
    else
      *end++ = *text;
  }
  return escaped;
}

const char *json_printable(Vm *vm, JsonBuffer *buffer, json_t *value, size_t flags) {
  flags |= JSON_ENSURE_ASCII | JSON_ENCODE_ANY;
  size_t length = json_dumpb(value, buffer->text, buffer->capacity, flags);
  if (length >= buffer->capacity) {
    buffer->capacity = 2 * length + 1;
    buffer->text = SCRATCH(vm, char, buffer->capacity);
    json_dumpb(value, buffer->text, length, flags);
  }
  json_decref(value);
  if (length == 0)
    fatal("out of memory");
  buffer->text[length] = '\0';
  return strchr(buffer->text, delete_character) ? escape_deletes(vm, buffer->text) : buffer->text;
}
