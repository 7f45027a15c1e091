// Options from a meta-command's line and from the command line.
#include "repl/session/option.h"

#include "hooks/core/criterion.h"
#include "hooks/debug/level_scope.h"
#include "repl/session/command.h"
#include "repl/session/path.h"
#include "repl/session/session.h"
#include "vm/api/eval.h"
#include "vm/api/io.h"
#include "vm/api/run.h"
#include "vm/api/values.h"

static const char negation[] = "no-";

Value without_quote(Vm *vm, Value datum) {
  bool quoted = list_length(datum) == 2 && car(datum) == intern_c(vm, "quote");
  return quoted ? car(cdr(datum)) : datum;
}

// A fault in its syntax shows now, not when it is first reached.
static Value criterion_from_form(Vm *vm, Value form) {
  front_expand(vm, form);
  Value criterion = make_criterion(vm, form);
  as_criterion(criterion)->outer = level_variables(vm, session_of(vm)->level);
  return criterion;
}

static bool is_taken_as_written(Vm *vm, const Option *option, Value form) {
  if (option->kind != OPTION_BASE)
    return option_selects(option) || option->kind == OPTION_CHOICE;
  Value word = syntax_content(vm, form);
  return is_symbol(word) && option_accept(vm, option, word) != VALUE_UNBOUND;
}

Value option_from_form(Vm *vm, const Option *option, Value form) {
  if (option->kind == OPTION_FORM)
    return form;
  if (option->kind == OPTION_CRITERION)
    return criterion_from_form(vm, form);
  Position place = syntax_position(form);
  Value value = is_taken_as_written(vm, option, form)
                    ? without_quote(vm, syntax_to_datum(vm, form))
                    : level_evaluate(vm, session_of(vm)->level, form);
  if ((option->kind == OPTION_PATH || option->kind == OPTION_BASE) && is_string(value))
    return make_path_value(vm, expand_tilde(vm, path_argument(vm, &value, 0)));
  return option_check(vm, option, value, place);
}

// The command line.

static size_t flag_length(const char *name) {
  return strcspn(name, "?");
}

const char *option_flag(Vm *vm, const Option *option) {
  return scratch_printf(vm, "%.*s", (int)flag_length(option->name), option->name);
}

static bool is_flag_of(const Option *option, const char *flag) {
  size_t length = flag_length(option->name);
  return strcmp(flag, option->name) == 0 ||
         (strlen(flag) == length && strncmp(flag, option->name, length) == 0);
}

const Option *option_for_flag(const Option *table, const char *flag, bool *negated) {
  *negated = strncmp(flag, negation, strlen(negation)) == 0;
  for (const Option *option = table; option && option->name; option++) {
    bool may_be_false = option->kind == OPTION_BOOLEAN || option->kind == OPTION_LIMIT;
    if (*negated ? may_be_false && is_flag_of(option, flag + strlen(negation))
                 : is_flag_of(option, flag))
      return option;
  }
  return NULL;
}

static _Noreturn void refuse_value(Vm *vm, const Option *option, Value value) {
  raise_error(vm, ERROR_GENERAL, LIST(vm, value), "--%s: expected %s, got", option_flag(vm, option),
              option_expectation(option).text);
}

static Value split_names(Vm *vm, const Option *option, const char *text) {
  ListBuilder names = EMPTY_LIST_BUILDER;
  const char *separators = ", ";
  while (*(text += strspn(text, separators))) {
    size_t length = strcspn(text, separators);
    list_add(vm, &names, intern(vm, text, length));
    text += length;
  }
  if (names.head == VALUE_NULL)
    refuse_value(vm, option, string_from_c(vm, ""));
  return names.head;
}

SourceId argument_source(Vm *vm, const char *text) {
  SourceId source = source_create(vm, "<command-line>");
  source_append(vm, source, text, strlen(text));
  return source;
}

// A predicate is made before the program runs, since that may start with a top level of its own.
// What gives no procedure then is taken to be about the program's variables.
static Value criterion_from_text(Vm *vm, const Option *option, const char *text) {
  Cursor cursor = source_start(argument_source(vm, text));
  Value form = read_syntax(vm, &cursor);
  if (form == VALUE_EOF || read_syntax(vm, &cursor) != VALUE_EOF)
    refuse_value(vm, option, string_from_c(vm, text));
  Value content = syntax_content(vm, form);
  if (!is_pair(content) && !is_symbol(content))
    refuse_value(vm, option, syntax_to_datum(vm, form));
  heap_add_root(vm, &form);
  Outcome outcome = front_eval(vm, form);
  heap_remove_root(vm, &form);
  if (outcome.kind != OUTCOME_RAISED && is_procedure(first_result(vm_propagate(vm, outcome))))
    return first_result(outcome.value);
  return criterion_from_form(vm, form);
}

static Value create_port(Vm *vm, const char *path) {
  Value port = open_memory_output(vm, PORT_TEXTUAL);
  port_adopt(vm, as_port(port), path, create_output_file(vm, path, FILE_SHARED));
  return port;
}

// A module's name starts with a parenthesis; anything else is a file's.
static Value home_from_text(Vm *vm, const Option *option, const char *text) {
  if (*text != '(')
    return LIST(vm, string_from_c(vm, text));
  Cursor cursor = source_start(argument_source(vm, text));
  Value homes = option_accept(vm, option, syntax_to_datum(vm, read_syntax(vm, &cursor)));
  if (homes == VALUE_UNBOUND || read_syntax(vm, &cursor) != VALUE_EOF)
    refuse_value(vm, option, string_from_c(vm, text));
  return homes;
}

Value option_from_text(Vm *vm, const Option *option, const char *text) {
  int64_t number;
  switch (option->kind) {
  case OPTION_PATH:
  case OPTION_BASE:
  case OPTION_TEXT:
    return make_path_value(vm, text);
  case OPTION_CRITERION:
    return criterion_from_text(vm, option, text);
  case OPTION_PATTERNS:
    return option_accept(vm, option, string_from_c(vm, text));
  case OPTION_HOMES:
    return home_from_text(vm, option, text);
  case OPTION_PORT:
    return create_port(vm, text);
  case OPTION_NAMES:
    return split_names(vm, option, text);
  default:
    if (option_parse(option, text, &number))
      return *text == '#' ? make_boolean(text[1] == 't')
                          : make_fixnum(number < FIXNUM_MAX ? number : FIXNUM_MAX);
    Value shown = parse_number(vm, text, strlen(text), 10);
    refuse_value(vm, option, is_number(shown) ? shown : intern_c(vm, text));
  }
}

const Option remote_flags[] = {
    [REMOTE_PID] = {"pid", OPTION_INTEGER, "PID", "observe a program that is already running", 1,
                    INT32_MAX, INTO(Remote, pid)},
    [REMOTE_FOR] = {"for", OPTION_SECONDS, "SECONDS", "with --pid: stop after this long",
                    INTO(Remote, nanoseconds)},
    [REMOTE_RATE] = {"rate", OPTION_INTEGER, "N", "with --pid: the most lines a second (1000)", 1,
                     FIXNUM_MAX, INTO(Remote, rate)},
    {.name = NULL},
};
