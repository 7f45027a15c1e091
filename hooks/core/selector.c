// A label may hold slashes, colons and at signs of its own. So a name is first tried whole, from
// the end of a path, and only then taken apart.
#include "hooks/core/selector.h"

#include "vm/api/io.h"
#include "vm/api/values.h"

#include <fnmatch.h>

enum {
  SHOWN_COLUMNS = 120
};

Selector selector_of(Vm *vm, Value element) {
  if (is_symbol(element))
    return (Selector){SELECT_NAME, element};
  if (is_string(element))
    return (Selector){SELECT_FILE, intern_c(vm, string_to_utf8(vm, element, NULL))};
  if (is_keyword(car(element)))
    return (Selector){SELECT_PATTERN, intern_c(vm, string_to_utf8(vm, car(cdr(element)), NULL))};
  return (Selector){SELECT_MODULE, intern_c(vm, print_to_text(vm, element, PRINT_WRITE, NULL))};
}

// Places.

// What a name says of a place.
typedef struct WantedPlace {
  const char *before; // The text before the numbers: FILE, LABEL@FILE or LABEL@.
  uint32_t line;      // Zero if the name has no place.
  uint32_t column;    // Zero for any.
} WantedPlace;

// Takes `:NUMBER` or the NUMBER of `@NUMBER` off the end of a text, and gives it; or 0.
static uint32_t take_number(char *text) {
  char *digits = text + strlen(text);
  while (digits > text && digits[-1] >= '0' && digits[-1] <= '9')
    digits--;
  unsigned long number = strtoul(digits, NULL, 10);
  if (digits == text || !strchr(":@", digits[-1]) || number == 0 || number > INT32_MAX)
    return 0;
  digits[digits[-1] == ':' ? -1 : 0] = '\0';
  return (uint32_t)number;
}

static WantedPlace wanted_place(Vm *vm, Selector selector) {
  if (selector.kind != SELECT_NAME || !strchr(symbol_name(selector.symbol), ':'))
    return (WantedPlace){0};
  char *text = scratch_copy(vm, symbol_name(selector.symbol));
  uint32_t last = take_number(text);
  uint32_t first = take_number(text);
  return first ? (WantedPlace){text, first, last} : (WantedPlace){text, last, 0};
}

static bool has_numbers(WantedPlace wanted, FilePlace place) {
  return place.name && wanted.line != 0 && wanted.line == position_line(place.position) &&
         (wanted.column == 0 || wanted.column == position_column(place.position));
}

bool selector_is_place(Vm *vm, Selector selector) {
  return wanted_place(vm, selector).line != 0;
}

bool selector_has_place(Vm *vm, Selector selector, FilePlace place) {
  WantedPlace wanted = wanted_place(vm, selector);
  return has_numbers(wanted, place) && names_file(wanted.before, place.name, place.path);
}

FilePlace source_place(Vm *vm, Position position) {
  if (!position_is_user(vm, position))
    return (FilePlace){0};
  SourceId source = position_source(position);
  return (FilePlace){source_name(vm, source),
                     source_is_file(vm, source) ? source_path(vm, source) : NULL, position};
}

// Matching.

// No name stands for a part of a label, as `cc` is of `call/cc`; but `lambda` is any anonymous one.
static bool is_called(const char *name, const ProcedureTraits *procedure) {
  return (strlen(name) >= strlen(procedure->label) || strcmp(name, "lambda") == 0) &&
         path_ends_with(procedure->path, name);
}

bool is_method_of(Value name, const char *label, size_t length) {
  size_t own = generic_name_length(label, length);
  return own > 0 && own == object_length(name) && memcmp(label, symbol_name(name), own) == 0;
}

// `write` shows a procedure as `lambda@` and a place, whatever its label is.
static bool is_at_named_place(Vm *vm, Selector selector, const ProcedureTraits *procedure) {
  WantedPlace wanted = wanted_place(vm, selector);
  FilePlace place = procedure->place;
  if (!has_numbers(wanted, place))
    return false;
  for (const char *at = wanted.before; (at = strchr(at, '@')); at++) {
    const char *name = scratch_printf(vm, "%.*s", (int)(at - wanted.before), wanted.before);
    bool has_name = is_called(name, procedure) || strcmp(name, "lambda") == 0;
    if (has_name && (!at[1] || names_file(at + 1, place.name, place.path)))
      return true;
  }
  return names_file(wanted.before, place.name, place.path);
}

bool selector_matches(Vm *vm, Selector selector, const ProcedureTraits *procedure) {
  const char *text = symbol_name(selector.symbol);
  switch (selector.kind) {
  case SELECT_PATTERN:
    return fnmatch(text, procedure->label, 0) == 0 ||
           (strchr(text, '/') && fnmatch(text, procedure->path, 0) == 0);
  case SELECT_MODULE:
    return procedure->module && strcmp(text, procedure->module) == 0;
  case SELECT_FILE:
    return procedure->place.name && names_file(text, procedure->place.name, procedure->place.path);
  default:
    return is_called(text, procedure) ||
           is_method_of(selector.symbol, procedure->label, strlen(procedure->label)) ||
           is_at_named_place(vm, selector, procedure);
  }
}

bool selector_matches_code(Vm *vm, Selector selector, const Code *code) {
  char *path = code_path(code);
  ProcedureTraits traits = {label_text(code->label, code->origin), scratch_copy(vm, path),
                            .module = code->module ? symbol_name(code->module) : NULL};
  free(path);
  if (code->origin != ORIGIN_BUILTIN)
    traits.place = source_place(vm, label_position(code));
  if (selector_matches(vm, selector, &traits))
    return true;
  // What a macro made is also at its template, where `write` and coverage show it.
  traits.place = source_place(vm, code->position);
  return code->macro_use != NO_POSITION && is_at_named_place(vm, selector, &traits);
}

const char *selector_phrase(Vm *vm, Selector selector) {
  if (selector.kind == SELECT_NAME)
    return scratch_printf(vm, "%s %s", selector_is_place(vm, selector) ? "at" : "named",
                          bounded_text(vm, selector.symbol, SHOWN_COLUMNS));
  static const char *const words[] = {[SELECT_PATTERN] = "whose name matches",
                                      [SELECT_MODULE] = "in the module",
                                      [SELECT_FILE] = "in the file"};
  return scratch_printf(vm, "%s %s", words[selector.kind],
                        safe_text(vm, symbol_name(selector.symbol)));
}
