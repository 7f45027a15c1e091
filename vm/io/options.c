// Checking options against their table.
#include "vm/io/options.h"

#include "vm/base/clock.h"
#include "vm/exec/error.h"
#include "vm/io/nearest.h"
#include "vm/io/port.h"
#include "vm/number/number.h"
#include "vm/object/make.h"
#include "vm/object/scratch_text.h"

#include <inttypes.h>
#include <math.h>
#include <stdio.h>
#include <strings.h>

static const char *const size_units[] = {"", "K", "M", "G", "T"};

enum {
  UNIT_BITS = 10,
  PARTS_OF_PERCENT = 1000000, // A percentage is kept as a whole number of these.
};

// Describing.

__attribute__((format(printf, 1, 2))) static Phrase phrase(const char *format, ...) {
  Phrase result;
  va_list arguments;
  va_start(arguments, format);
  vsnprintf(result.text, sizeof result.text, format, arguments);
  va_end(arguments);
  return result;
}

Phrase size_text(size_t bytes) {
  size_t unit = 0;
  for (; unit + 1 < COUNT_OF(size_units) && bytes % (1 << UNIT_BITS) == 0; unit++)
    bytes >>= UNIT_BITS;
  return phrase("%zu%s", bytes, size_units[unit]);
}

static Phrase choices_text(const char *const *choices, const char *joint, const char *last_joint) {
  Phrase list = phrase("%s", choices[0]);
  for (size_t i = 1; choices[i]; i++)
    list = phrase("%s%s%s", list.text, choices[i + 1] ? joint : last_joint, choices[i]);
  return list;
}

Phrase option_expectation(const Option *option) {
  static const char *const plain[] = {
      [OPTION_BOOLEAN] = "#t or #f",
      [OPTION_NAMES] = "a procedure's name or a list of them",
      [OPTION_PATTERNS] = "a pattern as a string, or a list of them",
      [OPTION_HOMES] = "a module's name, a file's name as a string, or a list of them",
      [OPTION_CRITERION] = "a procedure",
      [OPTION_PORT] = "an open textual output port",
      [OPTION_PATH] = "a file's name as a string",
      [OPTION_BASE] = "a file's name as a string, a profile or previous",
      [OPTION_FORM] = "an expression",
      [OPTION_COUNT] = "a count",
      [OPTION_SECONDS] = "a positive number of seconds",
      [OPTION_PERCENT] = "a percentage of 0 or more",
  };
  const char *integer = option->kind == OPTION_LIMIT ? "#f or an integer" : "an integer";
  switch (option->kind) {
  case OPTION_INTEGER:
  case OPTION_LIMIT:
    if (option->maximum >= FIXNUM_MAX)
      return phrase("%s of at least %" PRId64, integer, option->minimum);
    return phrase("%s from %" PRId64 " to %" PRId64, integer, option->minimum, option->maximum);
  case OPTION_CHOICE:
    return choices_text(option->choices, ", ", " or ");
  case OPTION_CHOICES:
    return phrase("some of %s", choices_text(option->choices, ",", ",").text);
  case OPTION_SIZE:
    return phrase("a size from %s to %s", size_text((size_t)option->minimum).text,
                  size_text((size_t)option->maximum).text);
  default:
    ASSERT(option->kind < COUNT_OF(plain)); // Text is never refused.
    return phrase("%s", plain[option->kind]);
  }
}

// From text.

// The index of the choice that the first `length` bytes of `text` spell, or -1.
static int64_t choice_index(const char *const *choices, const char *text, size_t length) {
  for (int64_t i = 0; choices[i]; i++) {
    if (strlen(choices[i]) == length && strncmp(choices[i], text, length) == 0)
      return i;
  }
  return -1;
}

static bool parse_choices(const Option *option, const char *text, int64_t *bits) {
  *bits = 0;
  do {
    size_t length = strcspn(text, ",");
    int64_t index = choice_index(option->choices, text, length);
    if (index < 0)
      return false;
    *bits |= (int64_t)1 << index;
    text += length;
  } while (*text++ == ',');
  return true;
}

static bool parse_size(const Option *option, const char *text, int64_t *bytes) {
  char *suffix;
  double number = strtod(text, &suffix);
  for (size_t unit = 0; unit < COUNT_OF(size_units); unit++) {
    double size = ldexp(number, (int)unit * UNIT_BITS);
    if (strcasecmp(suffix, size_units[unit]) == 0 && size >= (double)option->minimum &&
        size <= (double)option->maximum) {
      *bytes = (int64_t)size;
      return true;
    }
  }
  return false;
}

static bool parse_integer(const char *text, int64_t minimum, int64_t maximum, int64_t *number) {
  char *end;
  *number = strtoll(text, &end, 10);
  return *text && !*end && *number >= minimum && *number <= maximum;
}

static bool take_seconds(double seconds, int64_t *nanoseconds) {
  const double most = 1e9;
  bool is_allowed = seconds > 0 && seconds <= most;
  *nanoseconds = is_allowed ? (int64_t)ceil(seconds * NANOSECONDS_PER_SECOND) : 0;
  return is_allowed;
}

static bool parse_seconds(const char *text, int64_t *nanoseconds) {
  char *end;
  return take_seconds(strtod(text, &end), nanoseconds) && !*end;
}

static Value accept_seconds(Vm *vm, Value value) {
  int64_t nanoseconds;
  bool is_allowed = is_real(value) && take_seconds(number_to_double(vm, value), &nanoseconds);
  return is_allowed ? make_fixnum(nanoseconds) : VALUE_UNBOUND;
}

static bool take_percent(double percent, int64_t *parts) {
  const double most = 1e9;
  bool is_allowed = percent >= 0 && percent <= most;
  *parts = is_allowed ? llround(percent * PARTS_OF_PERCENT) : 0;
  return is_allowed;
}

static bool parse_percent(const char *text, int64_t *parts) {
  char *end;
  return take_percent(strtod(text, &end), parts) && end > text && (!*end || strcmp(end, "%") == 0);
}

static Value accept_percent(Vm *vm, Value value) {
  int64_t parts;
  bool is_allowed = is_real(value) && take_percent(number_to_double(vm, value), &parts);
  return is_allowed ? make_fixnum(parts) : VALUE_UNBOUND;
}

double option_percent(const OptionValues *values, size_t index) {
  return (double)fixnum_value(values->at[index]) / PARTS_OF_PERCENT;
}

bool option_parse(const Option *option, const char *text, int64_t *number) {
  bool is_false = strcmp(text, "#f") == 0;
  switch (option->kind) {
  case OPTION_BOOLEAN:
    *number = !is_false;
    return is_false || strcmp(text, "#t") == 0;
  case OPTION_CHOICE:
    return (*number = choice_index(option->choices, text, strlen(text))) >= 0;
  case OPTION_CHOICES:
    return parse_choices(option, text, number);
  case OPTION_SIZE:
    return parse_size(option, text, number);
  case OPTION_SECONDS:
    return parse_seconds(text, number);
  case OPTION_PERCENT:
    return parse_percent(text, number);
  case OPTION_COUNT:
    return parse_integer(text, 0, INT64_MAX, number);
  default:
    *number = INT64_MAX;
    return (is_false && option->kind == OPTION_LIMIT) ||
           parse_integer(text, option->minimum, option->maximum, number);
  }
}

_Static_assert(__BYTE_ORDER__ == __ORDER_LITTLE_ENDIAN__, "a field takes a number's first bytes");

int64_t option_fetch(const Option *option, const void *structure) {
  int64_t number = 0;
  memcpy(&number, (const char *)structure + option->offset, option->size);
  return number;
}

bool option_store(const Option *option, const char *text, void *structure) {
  void *field = (char *)structure + option->offset;
  int64_t number;
  if (option->kind == OPTION_TEXT) {
    *(const char **)field = text;
  } else if (option->kind == OPTION_TEXTS) {
    ARRAY_PUSH(*(Texts *)field, text);
  } else if (option_parse(option, text, &number)) {
    number |= option->kind == OPTION_CHOICES ? option_fetch(option, structure) : 0;
    memcpy(field, &number, option->size);
  } else {
    return false;
  }
  return true;
}

// From Scheme.

OptionValues no_options(void) {
  OptionValues values = {0};
  for (size_t i = 0; i < MAX_OPTIONS; i++)
    values.at[i] = VALUE_UNBOUND;
  return values;
}

_Noreturn void refuse_option(Vm *vm, Position place, Value irritants, const char *message) {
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
  refuse_option(vm, place, VALUE_NULL, scratch_printf(vm, "unknown option #:%s%s", name, hint));
}

static bool is_in_range(const Option *option, Value value) {
  return is_fixnum(value) && fixnum_value(value) >= option->minimum &&
         fixnum_value(value) <= option->maximum;
}

static bool is_name(Value value) {
  return is_symbol(value) || is_procedure(value);
}

static bool is_list_of(bool (*is_element)(Value), Value value) {
  if (list_length(value) < 0)
    return false;
  while (is_pair(value) && is_element(car(value)))
    value = cdr(value);
  return value == VALUE_NULL;
}

static Value accept_one_or_list(Vm *vm, bool (*is_element)(Value), Value value) {
  if (is_element(value))
    return LIST(vm, value);
  return is_list_of(is_element, value) ? value : VALUE_UNBOUND;
}

static bool is_module_name_part(Value value) {
  return is_symbol(value) || is_fixnum(value);
}

static bool is_home(Value value) {
  return is_string(value) || (is_pair(value) && is_list_of(is_module_name_part, value));
}

static Value accept_patterns(Vm *vm, Value value) {
  Value patterns = accept_one_or_list(vm, is_string, value);
  if (!is_pair(patterns))
    return VALUE_UNBOUND;
  Value kept = VALUE_NULL;
  for (; is_pair(patterns); patterns = cdr(patterns))
    kept = cons(vm, LIST(vm, intern_keyword(vm, "match", strlen("match")), car(patterns)), kept);
  return kept;
}

Value option_as_given(Vm *vm, const Option *option, Value kept) {
  if (option->kind == OPTION_CHOICE)
    return intern_c(vm, option->choices[fixnum_value(kept)]);
  if (option->kind != OPTION_PATTERNS && option->kind != OPTION_HOMES)
    return kept;
  Value given = kept;
  if (option->kind == OPTION_PATTERNS)
    for (given = VALUE_NULL; is_pair(kept); kept = cdr(kept))
      given = cons(vm, car(cdr(car(kept))), given);
  return cdr(given) == VALUE_NULL ? car(given) : given;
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

static Value accept_choice(const Option *option, Value value) {
  if (!is_symbol(value))
    return VALUE_UNBOUND;
  int64_t index = choice_index(option->choices, symbol_name(value), strlen(symbol_name(value)));
  return index >= 0 ? make_fixnum(index) : VALUE_UNBOUND;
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
  case OPTION_SECONDS:
    return accept_seconds(vm, value);
  case OPTION_PERCENT:
    return accept_percent(vm, value);
  case OPTION_NAMES:
    return accept_one_or_list(vm, is_name, value);
  case OPTION_PATTERNS:
    return accept_patterns(vm, value);
  case OPTION_HOMES:
    return value == VALUE_NULL ? VALUE_UNBOUND : accept_one_or_list(vm, is_home, value);
  case OPTION_CRITERION:
    return accept_if(is_procedure(value), value);
  case OPTION_PORT:
    return accept_if(is_port_with(value, PORT_OUTPUT | PORT_TEXTUAL | PORT_OPEN), value);
  case OPTION_PATH:
    return accept_path(vm, value);
  case OPTION_BASE:
    if (is_symbol(value))
      return accept_choice(option, value);
    return is_resource(value) ? value : accept_path(vm, value);
  default:
    ASSERT(option->kind == OPTION_FORM);
    return value;
  }
}

Value option_check(Vm *vm, const Option *option, Value value, Position place) {
  Value accepted = option_accept(vm, option, value);
  if (accepted == VALUE_UNBOUND)
    refuse_option(vm, place, LIST(vm, value),
                  scratch_printf(vm, "#:%s: expected %s, got", option->name,
                                 option_expectation(option).text));
  return accepted;
}

OptionValues options_from_arguments(Vm *vm, const Option *table, size_t count,
                                    const Value *arguments) {
  OptionValues values = no_options();
  for (size_t i = 0; i < count; i += 2) {
    if (!is_keyword(arguments[i]))
      refuse_option(vm, NO_POSITION, LIST(vm, arguments[i]),
                    "expected the keyword of an option, got");
    size_t index = option_find(vm, table, symbol_name(arguments[i]), NO_POSITION);
    if (i + 1 == count)
      refuse_option(vm, NO_POSITION, LIST(vm, arguments[i]), "expected a value after");
    values.at[index] = option_check(vm, &table[index], arguments[i + 1], NO_POSITION);
  }
  return values;
}
