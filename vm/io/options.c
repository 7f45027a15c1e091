// Checking options against their table.
#include "vm/io/options.h"

#include "vm/exec/error.h"
#include "vm/io/nearest.h"
#include "vm/io/port.h"
#include "vm/object/make.h"
#include "vm/object/scratch_text.h"

#include <inttypes.h>

OptionValues no_options(void) {
  OptionValues values = {0};
  for (size_t i = 0; i < MAX_OPTIONS; i++)
    values.at[i] = VALUE_UNBOUND;
  return values;
}

// Without a place, the error names the running built-in.
static _Noreturn void refuse(Vm *vm, Position place, Value irritants, const char *message) {
  if (place == NO_POSITION)
    raise_error(vm, ERROR_GENERAL, irritants, "%s", message);
  raise_error_at(vm, place, ERROR_GENERAL, irritants, "%s", message);
}

size_t option_find(Vm *vm, const Option *table, const char *name, Position place) {
  Nearest nearest = {.wanted = name, .prefix = "#:"};
  const char *known = "";
  for (size_t i = 0; table[i].name; i++) {
    if (strcmp(table[i].name, name) == 0)
      return i;
  }
  for (const Option *option = table; option->name; option++) {
    nearest_consider(&nearest, option->name);
    known = scratch_printf(vm, "%s #:%s", known, option->name);
  }
  const char *hint =
      nearest.name ? nearest_hint(vm, &nearest) : scratch_printf(vm, "; the options are%s", known);
  refuse(vm, place, VALUE_NULL, scratch_printf(vm, "unknown option #:%s%s", name, hint));
}

static bool is_in_range(const Option *option, Value value) {
  return is_fixnum(value) && fixnum_value(value) >= option->minimum &&
         fixnum_value(value) <= option->maximum;
}

static Value accept_choice(const Option *option, Value value) {
  for (int64_t i = 0; is_symbol(value) && option->choices[i]; i++) {
    if (strcmp(option->choices[i], symbol_name(value)) == 0)
      return make_fixnum(i);
  }
  return VALUE_UNBOUND;
}

static bool is_name(Value value) {
  return is_symbol(value) || is_procedure(value);
}

static Value accept_names(Vm *vm, Value value) {
  if (is_name(value))
    return LIST(vm, value);
  if (list_length(value) < 0)
    return VALUE_UNBOUND;
  for (Value rest = value; rest != VALUE_NULL; rest = cdr(rest)) {
    if (!is_name(car(rest)))
      return VALUE_UNBOUND;
  }
  return value;
}

Value make_path_value(Vm *vm, const char *path) {
  Value bytes = make_bytevector(vm, strlen(path) + 1);
  memcpy(as_bytevector(bytes)->bytes, path, strlen(path) + 1);
  return bytes;
}

const char *option_path(Vm *vm, const OptionValues *values, size_t index) {
  if (!option_given(values, index))
    return NULL;
  return scratch_printf(vm, "%s", (const char *)as_bytevector(values->at[index])->bytes);
}

static Value accept_path(Vm *vm, Value value) {
  return is_string(value) ? make_path_value(vm, path_argument(vm, &value, 0)) : VALUE_UNBOUND;
}

static Value accept_if(bool allowed, Value value) {
  return allowed ? value : VALUE_UNBOUND;
}

Value option_accept(Vm *vm, const Option *option, Value value) {
  switch (option->kind) {
  case OPTION_BOOLEAN:
    return accept_if(is_boolean(value), value);
  case OPTION_INTEGER:
    return accept_if(is_in_range(option, value), value);
  case OPTION_LIMIT:
    return accept_if(value == VALUE_FALSE || is_in_range(option, value), value);
  case OPTION_CHOICE:
    return accept_choice(option, value);
  case OPTION_NAMES:
    return accept_names(vm, value);
  case OPTION_CRITERION:
    return accept_if(is_procedure(value), value);
  case OPTION_PORT:
    return accept_if(is_port_with(value, PORT_OUTPUT | PORT_TEXTUAL | PORT_OPEN), value);
  case OPTION_PATH:
    return accept_path(vm, value);
  case OPTION_FORM:
    return value;
  }
  return VALUE_UNBOUND;
}

static const char *range_text(Vm *vm, const Option *option) {
  if (option->maximum >= FIXNUM_MAX)
    return scratch_printf(vm, "an integer of at least %" PRId64, option->minimum);
  return scratch_printf(vm, "an integer from %" PRId64 " to %" PRId64, option->minimum,
                        option->maximum);
}

static const char *choices_text(Vm *vm, const char *const *choices) {
  const char *text = choices[0];
  for (size_t i = 1; choices[i]; i++)
    text = scratch_printf(vm, "%s%s %s", text, choices[i + 1] ? "," : " or", choices[i]);
  return text;
}

const char *option_expectation(Vm *vm, const Option *option) {
  switch (option->kind) {
  case OPTION_BOOLEAN:
    return "#t or #f";
  case OPTION_INTEGER:
    return range_text(vm, option);
  case OPTION_LIMIT:
    return scratch_printf(vm, "#f or %s", range_text(vm, option));
  case OPTION_CHOICE:
    return choices_text(vm, option->choices);
  case OPTION_NAMES:
    return "a procedure's name or a list of them";
  case OPTION_CRITERION:
    return "a procedure";
  case OPTION_PORT:
    return "an open textual output port";
  case OPTION_PATH:
    return "a file's name as a string";
  case OPTION_FORM:
    return "an expression";
  }
  return "";
}

Value option_check(Vm *vm, const Option *option, Value value, Position place) {
  Value accepted = option_accept(vm, option, value);
  if (accepted == VALUE_UNBOUND)
    refuse(
        vm, place, LIST(vm, value),
        scratch_printf(vm, "#:%s: expected %s, got", option->name, option_expectation(vm, option)));
  return accepted;
}

OptionValues options_from_arguments(Vm *vm, const Option *table, size_t count,
                                    const Value *arguments) {
  OptionValues values = no_options();
  for (size_t i = 0; i < count; i += 2) {
    if (!is_keyword(arguments[i]))
      refuse(vm, NO_POSITION, LIST(vm, arguments[i]), "expected the keyword of an option, got");
    size_t index = option_find(vm, table, symbol_name(arguments[i]), NO_POSITION);
    if (i + 1 == count)
      refuse(vm, NO_POSITION, LIST(vm, arguments[i]), "expected a value after");
    values.at[index] = option_check(vm, &table[index], arguments[i + 1], NO_POSITION);
  }
  return values;
}
