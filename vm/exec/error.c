// Making and raising error objects.
#include "vm/exec/error.h"

#include "vm/exec/builtin.h"
#include "vm/exec/driver.h"
#include "vm/exec/source/source.h"
#include "vm/object/scratch_text.h"
#include "vm/object/spaces.h"

#include <stdarg.h>

enum {
  MOST_KEPT_ARGUMENTS = 100 // For a backtrace, which has no room for more.
};

static Value running_builtin_name(const Vm *vm) {
  const Code *callee = vm->callee;
  bool is_public = callee && callee->builtin && symbol_name(callee->name)[0] != '%';
  return is_public ? callee->name : VALUE_FALSE;
}

Value make_error(Vm *vm, ErrorKind kind, Value message, Value irritants) {
  Position position = user_position(vm);
  ErrorObject *error = allocate_object(vm, TYPE_ERROR, FIELD_COUNT(ErrorObject));
  error->kind = make_fixnum(kind);
  error->who = running_builtin_name(vm);
  error->arguments = VALUE_FALSE;
  error->message = message;
  error->irritants = irritants;
  error->position = make_fixnum((int64_t)position);
  error->thrown = VALUE_FALSE;
  return tag_object(error);
}

// A vector among the handlers is a mask, which starts with those in force; see control.scm.
bool has_exception_handler(const Vm *vm) {
  Value handlers = vm->dynamic.handlers;
  while (is_pair(handlers) && is_vector(car(handlers)))
    handlers = as_vector(car(handlers))->items[0];
  return is_pair(handlers);
}

void raise_value(Vm *vm, Value condition) {
  vm->result = condition;
  run_continue(vm, STEP_RAISE);
}

static Value format_message(Vm *vm, const char *format, va_list arguments) {
  return string_from_c(vm, scratch_vprintf(vm, format, arguments));
}

void raise_error(Vm *vm, ErrorKind kind, Value irritants, const char *format, ...) {
  va_list arguments;
  va_start(arguments, format);
  Value message = format_message(vm, format, arguments);
  va_end(arguments);
  Value error = make_error(vm, kind, message, irritants);
  if (as_error(error)->who != VALUE_FALSE && vm->argument_count <= MOST_KEPT_ARGUMENTS)
    as_error(error)->arguments = make_list(vm, vm->argument_count, vm->arguments);
  raise_value(vm, error);
}

void raise_error_at(Vm *vm, Position position, ErrorKind kind, Value irritants, const char *format,
                    ...) {
  va_list arguments;
  va_start(arguments, format);
  Value error = make_error(vm, kind, format_message(vm, format, arguments), irritants);
  va_end(arguments);
  as_error(error)->who = VALUE_FALSE;
  if (position != NO_POSITION)
    as_error(error)->position = make_fixnum((int64_t)position);
  raise_value(vm, error);
}

Value make_limit_error(Vm *vm, ErrorKind kind) {
  bool is_stack = kind == ERROR_STACK_LIMIT;
  size_t limit = is_stack ? vm->options.stack_limit : vm->options.heap_limit;
  const char *flag = is_stack ? "--stack-limit" : "--heap-limit";
  const char *setting = is_stack ? "SONDE_STACK_LIMIT" : "SONDE_HEAP_LIMIT";
  const char *text = scratch_printf(
      vm, "%s limit of %g MB (see %s)",
      is_stack ? "stack overflow: recursion went past the" : "out of memory: data outgrew the",
      (double)limit / MEGABYTE, vm->options.is_guest ? setting : flag);
  return make_error(vm, kind, string_from_c(vm, text), VALUE_NULL);
}

void raise_wrong_type(Vm *vm, size_t index, Value value, const char *expected) {
  Value fallback = builtin_fallback(vm, vm->callee);
  if (fallback != VALUE_FALSE)
    call_instead(vm, fallback, vm->argument_count, vm->arguments);
  raise_error(vm, ERROR_WRONG_TYPE, LIST(vm, value), "expected %s as argument %zu, got", expected,
              index + 1);
}

void raise_not_procedure(Vm *vm, Value value) {
  raise_error_at(vm, NO_POSITION, ERROR_WRONG_TYPE, LIST(vm, value),
                 "expected a procedure to call, got");
}

void raise_unbound(Vm *vm, Value name) {
  raise_error_at(vm, NO_POSITION, ERROR_UNBOUND, LIST(vm, name), "unbound variable:");
}

// Such text as "2", "1 to 3" or "0 or at least 2".
static char *describe_counts(Vm *vm, const Code *code) {
  Sink out = scratch_sink(vm);
  for (const Code *clause = code; clause; clause = clause->next_clause) {
    uint32_t least = clause->builtin ? clause->builtin->minimum : clause->required;
    uint32_t most = clause->builtin ? clause->builtin->maximum : clause->has_rest ? MANY : least;
    sink_printf(&out, "%s%s%u", clause == code ? "" : " or ", most == MANY ? "at least " : "",
                least);
    if (most != MANY && most != least)
      sink_printf(&out, " to %u", most);
    if (!clause->next_clause)
      sink_put(&out, least == 1 && (most == 1 || most == MANY) ? " argument" : " arguments");
  }
  return sink_text(&out);
}

void raise_argument_count(Vm *vm, const Code *code, size_t count) {
  const char *counts = describe_counts(vm, code);
  bool anonymous = code->name == VALUE_FALSE;
  raise_error_at(vm, NO_POSITION, ERROR_ARGUMENT_COUNT, VALUE_NULL, "%s%s: expected %s, got %zu",
                 anonymous ? "lambda@" : "",
                 anonymous ? position_text(vm, code->position) : symbol_name(code->name), counts,
                 count);
}
