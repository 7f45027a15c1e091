#include "repl/dap/stream.h"

#include "vm/base/quiet_write.h"

#include <ctype.h>

#define LENGTH_FIELD "Content-Length:"
#define HEADER_END "\r\n\r\n"

enum {
  MAX_MESSAGE_MEGABYTES = 64,
  MAX_HEADER_BYTES = 1024,
};

static void drop_front(Sink *bytes, size_t count) {
  memmove(bytes->bytes, bytes->bytes + count, bytes->length -= count);
}

// Gives -1 if the header has none, or too large a one. What comes before the field is passed over,
// since it may be the rest of a message whose length was wrong.
static int64_t content_length(const char *header, const char *end) {
  const char *field = memmem(header, (size_t)(end - header), LENGTH_FIELD, strlen(LENGTH_FIELD));
  const char *digits = field ? field + strlen(LENGTH_FIELD) : end;
  digits += strspn(digits, " ");
  if (!isdigit((unsigned char)*digits))
    return -1;
  char *rest;
  int64_t length = strtoll(digits, &rest, 10);
  return rest[strspn(rest, " ")] == '\r' && length <= MAX_MESSAGE_MEGABYTES << 20 ? length : -1;
}

static const char *fault_in(const json_t *request) {
  const char *type = json_string_value(json_object_get(request, "type"));
  if (!type || strcmp(type, "request") != 0)
    return "expected an object whose \"type\" is \"request\"";
  if (!json_is_integer(json_object_get(request, "seq")))
    return "expected an integer as \"seq\"";
  return *command_of(request) ? NULL : "expected a string as \"command\"";
}

bool take_request(Vm *vm, Sink *bytes, Incoming *incoming) {
  const char *header = sink_text(bytes);
  const char *end = memmem(header, bytes->length, HEADER_END, strlen(HEADER_END));
  if (!end) {
    if (bytes->length > MAX_HEADER_BYTES)
      drop_front(bytes, bytes->length - MAX_HEADER_BYTES);
    return false;
  }
  size_t start = (size_t)(end - header) + strlen(HEADER_END);
  int64_t length = content_length(header, end);
  if (length < 0) {
    *incoming = (Incoming){NULL, scratch_printf(vm, "expected a header with %s at most %d MB",
                                                "a Content-Length of", MAX_MESSAGE_MEGABYTES)};
    drop_front(bytes, start);
    return true;
  }
  if (bytes->length < start + (size_t)length)
    return false;
  json_error_t error;
  incoming->request = decode_message(header + start, (size_t)length, &error);
  incoming->fault = incoming->request
                        ? fault_in(incoming->request)
                        : scratch_printf(vm, "bad JSON at byte %d: %s", error.position, error.text);
  drop_front(bytes, start + (size_t)length);
  return true;
}

int write_message(int descriptor, const json_t *message) {
  Sink content = {0};
  encode_message(&content, message);
  Sink whole = {0};
  sink_printf(&whole, LENGTH_FIELD " %zu" HEADER_END, content.length);
  sink_write(&whole, content.bytes, content.length);
  int error = quiet_write_all(descriptor, whole.bytes, whole.length);
  free(content.bytes);
  free(whole.bytes);
  return error;
}
