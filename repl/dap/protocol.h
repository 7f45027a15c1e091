// Messages of the Debug Adapter Protocol, as Jansson's values.
//
// Build a message from the outside in, so that each part belongs to it before anything can raise.
#pragma once

#include "vm/api/values.h"

#include <jansson.h>

// Reading. Editors send null, or an empty array, for what they mean to leave out, so `object` may
// be either and a null member is absent. A member of another type raises an error that names it.

// Null if it is absent.
json_t *optional_member(Vm *vm, const json_t *object, const char *key, json_type type);
const char *optional_text(Vm *vm, const json_t *object, const char *key);
const char *required_text(Vm *vm, const json_t *object, const char *key);

// A natural number of 31 bits.
size_t optional_number(Vm *vm, const json_t *object, const char *key, size_t otherwise);
size_t required_number(Vm *vm, const json_t *object, const char *key);

bool optional_flag(Vm *vm, const json_t *object, const char *key, bool otherwise);

// An array of strings, which may be absent, in scratch memory. It ends with null.
const char **optional_texts(Vm *vm, const json_t *object, const char *key);

static inline const char *command_of(const json_t *request) {
  const char *command = json_string_value(json_object_get(request, "command"));
  return command ? command : "";
}

// Writing. None of this collects.

// Bytes that are not UTF-8 become U+FFFD.
void set_bytes(Vm *vm, json_t *object, const char *key, const char *bytes, size_t length);
void set_text(Vm *vm, json_t *object, const char *key, const char *text);
void set_number(json_t *object, const char *key, size_t number);
void set_flag(json_t *object, const char *key, bool flag);

// Each gives the new, empty part.
json_t *set_object(json_t *object, const char *key);
json_t *set_array(json_t *object, const char *key);
json_t *add_object(json_t *array);

// These have an empty body, and no `seq` yet. The request may be malformed, or null.
json_t *new_event(const char *name);
json_t *new_response(const json_t *request);

static inline json_t *body_of(const json_t *message) {
  return json_object_get(message, "body");
}

// Makes it an error response.
void fail_response(Vm *vm, json_t *response, const char *reason);

// As text. `encode_message` adds to what the sink holds; `decode_message` gives null for bad JSON.
void encode_message(Sink *sink, const json_t *message);
json_t *decode_message(const char *text, size_t length, json_error_t *error);
