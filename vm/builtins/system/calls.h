// What the built-ins that are thin calls into the C library share: C's arguments, results and
// failures as Scheme's.
#pragma once

#include "vm/base/reserved.h"
#include "vm/builtins/text/text_arguments.h"
#include "vm/io/port.h"
#include "vm/object/scratch_text.h"

#include <errno.h>
#include <inttypes.h>
#include <limits.h>

// Arguments.

static inline int int_argument(Vm *vm, const Value *argv, size_t index) {
  return (int)range_argument(vm, argv, index, INT_MIN, INT_MAX);
}

// The same, or 0 if there are too few arguments.
static inline int flags_argument(Vm *vm, size_t argc, const Value *argv, size_t index) {
  return index < argc ? int_argument(vm, argv, index) : 0;
}

// The number of a user or a group. As in C, -1 stands for none.
static inline id_t id_argument(Vm *vm, const Value *argv, size_t index) {
  return (id_t)range_argument(vm, argv, index, -1, UINT32_MAX);
}

static inline bool is_file_port(Value value) {
  return is_port(value) && as_port(value)->descriptor != NO_DESCRIPTOR;
}

static inline Port *file_port_argument(Vm *vm, const Value *argv, size_t index) {
  if (!is_file_port(argv[index]) || !is_port_with(argv[index], PORT_OPEN))
    raise_wrong_type(vm, index, argv[index], "an open file port");
  return as_port(argv[index]);
}

// One that Sonde has reserved becomes one that the system will call bad.
static inline int programs_descriptor(int descriptor) {
  return is_reserved(descriptor) ? NO_DESCRIPTOR : descriptor;
}

// A descriptor, or the one that a port stands on.
static inline int descriptor_argument(Vm *vm, const Value *argv, size_t index) {
  if (is_port(argv[index]))
    return file_port_argument(vm, argv, index)->descriptor;
  if (!is_fixnum(argv[index]))
    raise_wrong_type(vm, index, argv[index], "a file port or a file descriptor");
  return programs_descriptor(int_argument(vm, argv, index));
}

// What errors call a file that is given as a port or a descriptor.
static inline const char *descriptor_name(Value file) {
  return is_port(file) ? as_port(file)->name : "a file descriptor";
}

// Failures. A result below zero is one, and errno says why; see raise_file_error().

static inline int checked_result(Vm *vm, int result, const char *action, const char *name) {
  if (result < 0)
    raise_file_error(vm, action, name, errno);
  return result;
}

// For a call whose result says nothing more.
static inline Value check_call(Vm *vm, int result, const char *action, const char *name) {
  checked_result(vm, result, action, name);
  return VALUE_UNSPECIFIED;
}

// For a name or a number that one of the system's lists, such as that of its groups, lacks.
static inline _Noreturn void raise_missing_entry(Vm *vm, const char *kind, Value key) {
  const char *name = is_string(key) ? string_to_utf8(vm, key, NULL)
                                    : scratch_printf(vm, "%" PRId64, fixnum_value(key));
  raise_file_error(vm, scratch_printf(vm, "find the %s", kind), name, ENOENT);
}

// Results.

static inline Value vector_from_items(Vm *vm, size_t count, const Value *items) {
  Value vector = make_vector(vm, count, VALUE_FALSE);
  for (size_t i = 0; i < count; i++)
    as_vector(vector)->items[i] = items[i];
  return vector;
}

#define VECTOR(vm, ...) \
  vector_from_items(vm, sizeof((Value[]){__VA_ARGS__}) / sizeof(Value), (Value[]){__VA_ARGS__})

static inline Value string_or_false(Vm *vm, const char *text) {
  return text ? string_from_c(vm, text) : VALUE_FALSE;
}

// `texts` ends with null.
static inline Value list_of_strings(Vm *vm, char *const *texts) {
  ListBuilder list = EMPTY_LIST_BUILDER;
  for (; texts && *texts; texts++)
    list_add(vm, &list, string_from_c(vm, *texts));
  return list.head;
}
