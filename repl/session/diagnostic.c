// Messages with their source lines.
#include "repl/session/diagnostic.h"

#include "hooks/debug/tail_callers.h"
#include "profiler/heap_profiler.h"
#include "repl/session/brackets.h"
#include "repl/session/names.h"
#include "repl/session/session.h"
#include "repl/session/text.h"
#include "vm/api/code.h"
#include "vm/api/eval.h"
#include "vm/api/io.h"
#include "vm/api/values.h"

#include <signal.h>
#include <unistr.h>

enum {
  SOURCE_INDENT = 2,
  FEWEST_SOURCE_COLUMNS = 20,
  PIPED_SOURCE_COLUMNS = 120,
  SHORT_BACKTRACE_ROWS = 10,
};

// The source line.

static const char *next_character(const char *text) {
  return text + u8_strmblen((const uint8_t *)text);
}

static const char *previous_character(const char *text, const char *start) {
  ucs4_t character;
  return (const char *)u8_prev(&character, (const uint8_t *)text, (const uint8_t *)start);
}

typedef struct Excerpt {
  const char *start;
  const char *end;
  size_t columns;
} Excerpt;

static void widen_left(Excerpt *excerpt, const char *line, size_t columns) {
  while (excerpt->start > line && excerpt->columns < columns) {
    const char *start = previous_character(excerpt->start, line);
    excerpt->columns += text_columns(start, excerpt->start - start);
    excerpt->start = start;
  }
}

static void widen_right(Excerpt *excerpt, size_t columns) {
  while (*excerpt->end && excerpt->columns < columns) {
    const char *end = next_character(excerpt->end);
    excerpt->columns += text_columns(excerpt->end, end - excerpt->end);
    excerpt->end = end;
  }
}

static size_t source_columns(const Port *port) {
  if (!port_is_terminal(port))
    return PIPED_SOURCE_COLUMNS;
  const size_t margins = SOURCE_INDENT + 3; // Two ellipses, and half of a wide character.
  size_t columns = port_columns(port);
  return columns > margins + FEWEST_SOURCE_COLUMNS ? columns - margins : FEWEST_SOURCE_COLUMNS;
}

// Where the expression at `start` ends, or `limit` if that comes first.
static const char *expression_end(const char *start, const char *limit) {
  const char *end = start;
  for (bool is_whole = false; !is_whole && end < limit;) {
    end = next_character(end);
    Brackets brackets = {0};
    brackets_scan(&brackets, start, end - start);
    is_whole = !brackets_want_more(&brackets) && !strchr("'`,@#\\", end[-1]) &&
               (strchr(")]\"", end[-1]) || strchr(" ()[]\";", *end));
    brackets_free(&brackets);
  }
  return end;
}

static const char *underline(Vm *vm, const char *start, const char *end) {
  size_t columns = text_columns(start, end - start);
  char *mark = memset(heap_scratch(vm, columns + 2), '~', columns);
  mark[0] = '^';
  return mark;
}

static void show_line(Vm *vm, Port *port, Position position, bool marks_all) {
  size_t length;
  const char *line =
      position_is_user(vm, position) ? position_line_text(vm, position, &length) : NULL;
  if (!line)
    return;
  line = printable(vm, line, length);
  const char *caret = line;
  for (uint32_t column = 1; column < position_column(position); column++)
    caret = next_character(caret);

  size_t columns = source_columns(port);
  Excerpt excerpt = {caret, caret, 0};
  widen_left(&excerpt, line, columns / 2);
  widen_right(&excerpt, columns);
  widen_left(&excerpt, line, columns);

  bool is_cut = excerpt.start > line;
  port_printf(vm, port, "%*s%s%.*s%s\n", SOURCE_INDENT, "", is_cut ? "…" : "",
              (int)(excerpt.end - excerpt.start), excerpt.start, *excerpt.end ? "…" : "");
  size_t indent = SOURCE_INDENT + is_cut + text_columns(excerpt.start, caret - excerpt.start);
  const char *mark = underline(vm, caret, marks_all ? expression_end(caret, excerpt.end) : caret);
  port_printf(vm, port, "%*s%s\n", (int)indent, "",
              styled(vm, port, marks_all ? STYLE_NAME : STYLE_ERROR, mark));
}

void show_source(Vm *vm, Port *port, Position position) {
  show_line(vm, port, position, false);
}

void show_expression(Vm *vm, Port *port, Position position) {
  show_line(vm, port, position, true);
}

// The message.

// An unbound operator is reported at its call, and any other variable at its name.
static bool is_at_call(Vm *vm, Position position) {
  size_t length;
  const char *text = position_line_text(vm, position, &length);
  if (!text)
    return false;
  text = printable(vm, text, length);
  for (uint32_t column = 1; column < position_column(position); column++)
    text = next_character(text);
  return *text == '(';
}

// For an unbound variable, the nearest name among those in scope.
static const char *spelling_hint(Vm *vm, const Outcome *outcome) {
  if (!is_error_of_kind(outcome->value, ERROR_UNBOUND))
    return "";
  Value irritants = as_error(outcome->value)->irritants;
  if (!is_pair(irritants) || !is_symbol(car(irritants)))
    return "";
  const char *command = command_hint(symbol_name(car(irritants)));
  if (command && is_at_call(vm, outcome->position))
    return command;
  Nearest nearest = {.wanted = symbol_name(car(irritants))};
  const char *typography = typography_hint(vm, vm->front->toplevel, nearest.wanted);
  if (typography)
    return typography;
  ShownFrame shown;
  if (find_shown_frame(vm, outcome->continuation, 0, &shown)) {
    ShownVariables variables = frame_variables(vm, &shown);
    for (size_t i = 0; i < variables.count; i++)
      nearest_consider(&nearest, symbol_name(variables.items[i].name));
  }
  nearest_consider_bindings(vm, &nearest);
  return safe_text(vm, nearest_hint(vm, &nearest));
}

static const char *interruption_text(Vm *vm) {
  int number = own_session(vm)->halting_signal;
  return number ? scratch_printf(vm, "ended by SIG%s", sigabbrev_np(number)) : "interrupted";
}

void show_failure(Vm *vm, Port *port, const Outcome *outcome) {
  Position position = outcome->position;
  const char *place = position == NO_POSITION ? "sonde" : place_text(vm, position);
  bool raised = outcome->kind == OUTCOME_RAISED;
  const char *message = raised ? condition_message(vm, outcome->value) : interruption_text(vm);
  port_printf(vm, port, "%s: %s%s\n", styled(vm, port, STYLE_PLACE, place),
              styled(vm, port, STYLE_ERROR, message), spelling_hint(vm, outcome));
  show_source(vm, port, position);
}

void show_error_backtrace(Vm *vm, Port *port, const Outcome *outcome, BacktraceLayout layout) {
  show_backtrace(vm, port, outcome->continuation, frameless_builtin(outcome), layout);
  if (is_error_of_kind(outcome->value, ERROR_STACK_LIMIT))
    port_write_c(vm, port, "Older frames were dropped at the stack limit.\n");
}

typedef struct Report {
  const Outcome *outcome;
  bool with_backtrace;
} Report;

// A backtrace of the top level alone would add nothing to the message.
static bool has_calls(Vm *vm, const Outcome *outcome) {
  ShownFrame shown;
  if (!find_shown_frame(vm, outcome->continuation, 1, &shown))
    return false;
  if (shown.number > 0 || shown.procedure->origin != ORIGIN_TOPLEVEL)
    return true;
  Frame newest;
  frame_in_continuation(vm, outcome->continuation, &newest);
  return newest_tail_callers(vm, &(RunningForm){0}, &newest, frameless_builtin(outcome)).count > 0;
}

static Value write_report(Vm *vm, void *context) {
  const Report *report = context;
  const Outcome *outcome = report->outcome;
  Port *port = session_of(vm)->error_port;
  if (port_is_terminal(port) && port_is_terminal(session_of(vm)->output_port))
    fresh_line(vm, session_of(vm)->output_port);
  fresh_line(vm, port);

  show_failure(vm, port, outcome);
  if (report->with_backtrace && has_calls(vm, outcome)) {
    port_write_c(vm, port, "Backtrace, newest call first:\n");
    BacktraceLayout layout = {
        .rows = SHORT_BACKTRACE_ROWS, .folds_recursion = true, .columns = port_columns(port)};
    show_error_backtrace(vm, port, outcome, layout);
  }
  if (outcome->kind == OUTCOME_RAISED && is_error_of_kind(outcome->value, ERROR_HEAP_LIMIT))
    explain_heap_limit(vm, outcome->continuation, port);
  return VALUE_UNSPECIFIED;
}

void report_failure(Vm *vm, const Outcome *outcome, bool with_backtrace) {
  ports_flush(vm);
  // A closed pipe is the usual end of a filter, and a call of exit() by foreign code is no failure.
  bool is_halt = outcome->kind == OUTCOME_INTERRUPTED && vm->is_halting;
  if (is_halt &&
      (own_session(vm)->halting_signal == SIGPIPE || own_session(vm)->halting_signal == 0))
    return;
  vm_protect(vm, write_report, &(Report){outcome, with_backtrace});
}
