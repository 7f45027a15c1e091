// The commands that set and manage traps.
#include "hooks/debug/traps.h"
#include "hooks/core/filter.h"
#include "hooks/core/selector.h"
#include "repl/session/backtrace.h"
#include "repl/session/command.h"
#include "repl/session/option.h"
#include "repl/session/path.h"
#include "repl/session/session.h"
#include "vm/api/eval.h"
#include "vm/api/io.h"
#include "vm/api/run.h"
#include "vm/api/values.h"

enum {
  SHOWN_COLUMNS = 60
};

static void describe_trap(Vm *vm, Port *port, Value trap) {
  port_printf(vm, port, "Trap %lld: %s%s\n", (long long)fixnum_value(as_trap(trap)->number),
              trap_name(vm, trap), trap_is_enabled(trap) ? "" : " (disabled)");
}

// The names in an operand: f, 'f, (f g) or '(f g).
static Value operand_names(Vm *vm, Value operand, Position place) {
  Value names = option_accept(vm, &trace_options[TRACE_ONLY], without_quote(vm, operand));
  if (names == VALUE_UNBOUND)
    raise_error_at(vm, place, ERROR_WRONG_TYPE, VALUE_NULL, "expected a procedure's name, got %s",
                   bounded_text(vm, operand, SHOWN_COLUMNS));
  return names;
}

// The names in all the operands, each of which has passed `check`.
static Value checked_names(Vm *vm, const Invocation *invocation,
                           void (*check)(Vm *vm, Value name, Position place)) {
  ListBuilder all = EMPTY_LIST_BUILDER;
  const Position *place = invocation->places;
  for (Value rest = invocation->operands; is_pair(rest); rest = cdr(rest), place++) {
    for (Value names = operand_names(vm, car(rest), *place); is_pair(names); names = cdr(names)) {
      check(vm, car(names), *place);
      list_add(vm, &all, car(names));
    }
  }
  return all.head;
}

static void check_known(Vm *vm, Value name, Position place) {
  check_procedure_names(vm, LIST(vm, name), place);
}

// Tracepoints.

static void check_traced(Vm *vm, Value name, Position place) {
  if (tracepoint_exists(vm, name))
    return;
  check_known(vm, name, place);
  raise_error_at(vm, place, ERROR_GENERAL, VALUE_NULL, "%s has no tracepoint; ,traps lists them",
                 bounded_text(vm, name, SHOWN_COLUMNS));
}

static Outcome run_tracepoint(Vm *vm, const Invocation *invocation) {
  Value names = checked_names(vm, invocation, check_known);
  Value trap = tracepoint_add(vm, names, &invocation->options, invocation->port);
  if (trap == VALUE_FALSE)
    raise_error_at(vm, invocation->place, ERROR_GENERAL, VALUE_NULL,
                   "expected the name of a procedure to trace, as in ,tracepoint fibo");
  describe_trap(vm, as_port(invocation->port), trap);
  return command_done();
}

static Outcome run_untrace(Vm *vm, const Invocation *invocation) {
  for (Value rest = checked_names(vm, invocation, check_traced); is_pair(rest); rest = cdr(rest))
    tracepoint_remove(vm, car(rest));
  if (invocation->operands == VALUE_NULL)
    for (Value rest = trap_list(vm); is_pair(rest); rest = cdr(rest))
      if (trap_kind(car(rest)) == TRAP_TRACEPOINT)
        trap_delete(vm, car(rest));
  return command_done();
}

const Command tracepoint_command = {
    .name = "tracepoint",
    .aliases = {"tp"},
    .usage = "NAME... [OPTION...]",
    .summary = "trace these procedures from now on",
    .description = "It stays on across evaluations and redefinitions, until ,untrace or ,delete.\n"
                   "Its #:limit is for each evaluation.\n",
    .example = ",tracepoint fibo #:when odd?",
    .operands = OPERANDS_DATA,
    .maximum = MANY,
    .options = trace_options,
    .run = run_tracepoint,
};

const Command untrace_command = {
    .name = "untrace",
    .usage = "[NAME...]",
    .summary = "stop tracing these procedures, or all",
    .example = ",untrace fibo",
    .operands = OPERANDS_DATA,
    .maximum = MANY,
    .run = run_untrace,
};

// Breakpoints.

static const Option line_options[] = {[BREAK_WHEN] = BREAK_WHEN_OPTION, {0}};

static Outcome run_break_at_source(Vm *vm, const Invocation *invocation);

typedef struct PlaceSearch {
  Selector place;
  bool begins_procedure;
} PlaceSearch;

static void find_beginning(Vm *vm, Code *code, void *context) {
  PlaceSearch *search = context;
  search->begins_procedure |=
      code->origin == ORIGIN_USER && selector_matches_code(vm, search->place, code);
}

// Whether all that is asked for is one FILE:LINE, at which no procedure begins.
static bool asks_for_line(Vm *vm, const Invocation *invocation) {
  if (list_length(invocation->operands) != 1 || !is_symbol(car(invocation->operands)) ||
      option_given(&invocation->options, BREAK_MATCH) ||
      option_given(&invocation->options, BREAK_IN))
    return false;
  PlaceSearch search = {selector_of(vm, car(invocation->operands)), false};
  if (!selector_is_place(vm, search.place))
    return false;
  code_for_each(vm, find_beginning, &search);
  return !search.begins_procedure;
}

static Outcome run_break(Vm *vm, const Invocation *invocation) {
  if (asks_for_line(vm, invocation))
    return run_break_at_source(vm, invocation);
  Value names = checked_names(vm, invocation, check_known);
  Value trap = breakpoint_at_call(vm, names, &invocation->options);
  if (trap == VALUE_FALSE)
    raise_error_at(vm, invocation->place, ERROR_GENERAL, VALUE_NULL,
                   "expected the name of a procedure to stop at, as in ,break fibo");
  describe_trap(vm, as_port(invocation->port), trap);
  return command_done();
}

const Command break_command = {
    .name = "break",
    .aliases = {"br", "bp"},
    .usage = "NAME... [OPTION...]",
    .summary = "stop when these procedures are called",
    .description = "A name may be global, built in (car) or internal (iter, or fact/iter).\n"
                   "FILE:LINE is the procedure that begins there, or else that line.\n"
                   "A condition sees the parameters; a predicate, such as odd?, gets them.\n",
    .example = ",break fibo #:when (= n 2)",
    .operands = OPERANDS_DATA,
    .maximum = MANY,
    .options = break_options,
    .run = run_break,
};

// The file of the selected frame; at the top, what has been typed.
static const char *present_file(Vm *vm) {
  const Session *session = session_of(vm);
  const Level *level = session->level;
  ShownFrame shown;
  if (level && find_shown_frame(vm, level->cause.continuation, level->selected, &shown) &&
      is_user_code(vm, shown.procedure))
    return source_name(vm, position_source(shown_position(vm, &shown)));
  return source_name(vm, session->input.cursor.source);
}

// Takes `:NUMBER` off the end of a text, and gives the number; or #f.
static Value take_number(char *text) {
  char *colon = strrchr(text, ':');
  char *end;
  long number = colon ? strtol(colon + 1, &end, 10) : 0;
  if (number <= 0 || number > INT32_MAX || *end)
    return VALUE_FALSE;
  *colon = '\0';
  return make_fixnum(number);
}

// From FILE LINE, FILE:LINE, FILE:LINE:COLUMN or LINE. Gives what stands for the line.
static Value file_and_line(Vm *vm, Value operands, const char **file) {
  Value first = car(operands);
  char *text = print_to_text(vm, first, PRINT_DISPLAY, NULL);
  *file = text;
  if (cdr(operands) != VALUE_NULL)
    return car(cdr(operands));
  Value last = take_number(text);
  Value before = last == VALUE_FALSE ? last : take_number(text);
  if (last != VALUE_FALSE)
    return before != VALUE_FALSE ? before : last;
  *file = present_file(vm);
  return first;
}

static Outcome run_break_at_source(Vm *vm, const Invocation *invocation) {
  Value criterion = option_value(&invocation->options, BREAK_WHEN, VALUE_FALSE);
  const char *file;
  Value line = file_and_line(vm, invocation->operands, &file);
  if (!is_fixnum(line) || fixnum_value(line) < 1 || fixnum_value(line) > INT32_MAX)
    raise_error_at(vm, invocation->places[list_length(invocation->operands) - 1], ERROR_GENERAL,
                   LIST(vm, line), "expected a line, as in ,break-at-source fibo.scm 3, got");
  uint32_t wanted = (uint32_t)fixnum_value(line);
  Value trap =
      breakpoint_at_line(vm, expand_tilde(vm, file), wanted, criterion, invocation->places[0]);
  Port *port = as_port(invocation->port);
  if (breakpoint_line(trap) != wanted)
    port_printf(vm, port, "Line %u has no code; the nearest that has some is line %u.\n", wanted,
                breakpoint_line(trap));
  describe_trap(vm, port, trap);
  return command_done();
}

const Command break_at_source_command = {
    .name = "break-at-source",
    .aliases = {"bs", "break-at"},
    .usage = "[FILE] LINE [OPTION...]",
    .summary = "stop when this line is reached",
    .description = "FILE:LINE does too. The file need not be loaded yet. Without one, it is that\n"
                   "of the selected frame, or else <repl>.\n",
    .example = ",break-at-source examples/fibo.scm 6 #:when (= n 3)",
    .operands = OPERANDS_DATA,
    .minimum = 1,
    .maximum = 2,
    .options = line_options,
    .run = run_break_at_source,
};

// Traps by number.

static Outcome run_traps(Vm *vm, const Invocation *invocation) {
  if (trap_list(vm) == VALUE_NULL)
    port_write_c(vm, as_port(invocation->port), "No traps set.\n");
  for (Value rest = trap_list(vm); is_pair(rest); rest = cdr(rest))
    describe_trap(vm, as_port(invocation->port), car(rest));
  return command_done();
}

// It changes none if any number is wrong. A change may collect, or delete other traps.
static Outcome change_traps(Vm *vm, const Invocation *invocation, void (*change)(Vm *, Value)) {
  size_t count = 0;
  for (Value rest = invocation->operands; is_pair(rest); rest = cdr(rest), count++) {
    if (trap_find(vm, car(rest)) == VALUE_FALSE)
      raise_error_at(vm, invocation->places[count], ERROR_GENERAL, VALUE_NULL,
                     "there is no trap %s; ,traps lists their numbers",
                     bounded_text(vm, car(rest), SHOWN_COLUMNS));
  }
  for (size_t i = 0; i < count; i++) {
    Value rest = invocation->operands;
    for (size_t passed = 0; passed < i; passed++)
      rest = cdr(rest);
    Value trap = trap_find(vm, car(rest));
    if (trap != VALUE_FALSE)
      change(vm, trap);
  }
  return command_done();
}

static Outcome run_delete(Vm *vm, const Invocation *invocation) {
  return change_traps(vm, invocation, trap_delete);
}

static Outcome run_enable(Vm *vm, const Invocation *invocation) {
  return change_traps(vm, invocation, trap_enable);
}

static Outcome run_disable(Vm *vm, const Invocation *invocation) {
  return change_traps(vm, invocation, trap_disable);
}

const Command traps_command = {
    .name = "traps",
    .summary = "list the traps, with their numbers",
    .run = run_traps,
};

const Command delete_command = {
    .name = "delete",
    .aliases = {"del"},
    .usage = "NUMBER...",
    .summary = "delete traps",
    .example = ",delete 0",
    .operands = OPERANDS_DATA,
    .minimum = 1,
    .maximum = MANY,
    .run = run_delete,
};

const Command enable_command = {
    .name = "enable",
    .usage = "NUMBER...",
    .summary = "turn traps on again",
    .example = ",enable 0",
    .operands = OPERANDS_DATA,
    .minimum = 1,
    .maximum = MANY,
    .run = run_enable,
};

const Command disable_command = {
    .name = "disable",
    .usage = "NUMBER...",
    .summary = "turn traps off, and keep them",
    .example = ",disable 0",
    .operands = OPERANDS_DATA,
    .minimum = 1,
    .maximum = MANY,
    .run = run_disable,
};
