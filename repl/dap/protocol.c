#include "repl/dap/protocol.h"

#include "vm/api/run.h"

// Reading.

static _Noreturn void refuse_member(Vm *vm, const char *key, const char *expected) {
  raise_error(vm, ERROR_GENERAL, VALUE_NULL, "expected %s as \"%s\"", expected, key);
}

json_t *optional_member(Vm *vm, const json_t *object, const char *key, json_type type) {
  static const char *const names[] = {[JSON_OBJECT] = "an object",
                                      [JSON_ARRAY] = "an array",
                                      [JSON_STRING] = "a string",
                                      [JSON_INTEGER] = "an integer",
                                      [JSON_TRUE] = "true or false"};
  json_t *member = json_object_get(object, key);
  bool is_empty = json_is_array(member) && json_array_size(member) == 0;
  if (!member || json_is_null(member) || (type == JSON_OBJECT && is_empty))
    return NULL;
  if ((json_is_boolean(member) ? JSON_TRUE : json_typeof(member)) != type)
    refuse_member(vm, key, names[type]);
  return member;
}

static bool is_text(const json_t *value) {
  return json_is_string(value) && strlen(json_string_value(value)) == json_string_length(value);
}

const char *optional_text(Vm *vm, const json_t *object, const char *key) {
  const json_t *member = optional_member(vm, object, key, JSON_STRING);
  if (member && !is_text(member))
    refuse_member(vm, key, "a string with no NUL");
  return json_string_value(member);
}

const char *required_text(Vm *vm, const json_t *object, const char *key) {
  const char *text = optional_text(vm, object, key);
  if (!text)
    refuse_member(vm, key, "a string");
  return text;
}

size_t optional_number(Vm *vm, const json_t *object, const char *key, size_t otherwise) {
  const json_t *member = optional_member(vm, object, key, JSON_INTEGER);
  if (json_integer_value(member) < 0 || json_integer_value(member) > INT32_MAX)
    refuse_member(vm, key, "an integer from 0 to 2147483647");
  return member ? (size_t)json_integer_value(member) : otherwise;
}

size_t required_number(Vm *vm, const json_t *object, const char *key) {
  size_t number = optional_number(vm, object, key, SIZE_MAX);
  if (number == SIZE_MAX)
    refuse_member(vm, key, "an integer");
  return number;
}

bool optional_flag(Vm *vm, const json_t *object, const char *key, bool otherwise) {
  const json_t *member = optional_member(vm, object, key, JSON_TRUE);
  return member ? json_is_true(member) : otherwise;
}

const char **optional_texts(Vm *vm, const json_t *object, const char *key) {
  const json_t *array = optional_member(vm, object, key, JSON_ARRAY);
  const char **texts = SCRATCH(vm, const char *, json_array_size(array) + 1);
  for (size_t i = 0; i < json_array_size(array); i++) {
    if (!is_text(json_array_get(array, i)))
      refuse_member(vm, key, "an array of strings");
    texts[i] = json_string_value(json_array_get(array, i));
  }
  return texts;
}

// Writing.

static json_t *set_member(json_t *object, const char *key, json_t *member) {
  if (json_object_set_new(object, key, member) != 0)
    fatal("out of memory");
  return member;
}

void set_bytes(Vm *vm, json_t *object, const char *key, const char *bytes, size_t length) {
  const char *text = string_to_utf8(vm, string_from_utf8(vm, bytes, length), &length);
  set_member(object, key, json_stringn(text, length));
}

void set_text(Vm *vm, json_t *object, const char *key, const char *text) {
  set_bytes(vm, object, key, text, strlen(text));
}

void set_number(json_t *object, const char *key, size_t number) {
  set_member(object, key, json_integer((json_int_t)number));
}

void set_flag(json_t *object, const char *key, bool flag) {
  set_member(object, key, json_boolean(flag));
}

json_t *set_object(json_t *object, const char *key) {
  return set_member(object, key, json_object());
}

json_t *set_array(json_t *object, const char *key) {
  return set_member(object, key, json_array());
}

json_t *add_object(json_t *array) {
  json_t *object = json_object();
  if (json_array_append_new(array, object) != 0)
    fatal("out of memory");
  return object;
}

// Messages.

json_t *new_event(const char *name) {
  return json_pack("{s:s, s:s, s:{}}", "type", "event", "event", name, "body");
}

json_t *new_response(const json_t *request) {
  return json_pack("{s:s, s:I, s:s, s:b, s:{}}", "type", "response", "request_seq",
                   json_integer_value(json_object_get(request, "seq")), "command",
                   command_of(request), "success", true, "body");
}

void fail_response(Vm *vm, json_t *response, const char *reason) {
  set_flag(response, "success", false);
  set_text(vm, response, "message", reason);
  json_object_clear(body_of(response));
}

static int take_piece(const char *text, size_t length, void *sink) {
  sink_write(sink, text, length);
  return 0;
}

void encode_message(Sink *sink, const json_t *message) {
  if (json_dump_callback(message, take_piece, sink, JSON_COMPACT) != 0)
    fatal("out of memory");
}

json_t *decode_message(const char *text, size_t length, json_error_t *error) {
  return json_loadb(text, length, JSON_ALLOW_NUL, error);
}
