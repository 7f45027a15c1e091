// Showing and folding frames.
#include "repl/session/backtrace.h"

#include "hooks/debug/tail_callers.h"
#include "repl/session/names.h"
#include "repl/session/session.h"
#include "repl/session/text.h"
#include "vm/api/code.h"
#include "vm/api/io.h"
#include "vm/api/values.h"

enum {
  NUMBER_COLUMNS = 3,
  NAME_COLUMNS = 60,
  REPEATS_SHOWN = 3, // Further frames that wait at the same place are folded.
  FOLDED_NAMES = 4,
  CHAIN_END_ROWS = 4,
};

bool find_shown_frame(Vm *vm, Value continuation, size_t number, ShownFrame *shown) {
  return level_find_frame(vm, session_of(vm)->level, continuation, number, shown);
}

// Showing a frame.

static const char *arguments_text(Vm *vm, Value arguments, size_t columns) {
  if (arguments == VALUE_FALSE)
    return " …";
  if (arguments == VALUE_NULL)
    return "";
  ARRAY(Value) values = {0};
  for (; arguments != VALUE_NULL && values.count < columns; arguments = cdr(arguments))
    SCRATCH_PUSH(vm, values, car(arguments));
  char *text = heap_scratch(vm, 1 + BOUNDED_BYTES(columns));
  text[0] = ' ';
  print_abridged(vm, (ValueRow){values.count, values.items, NULL}, text + 1, columns);
  return text;
}

typedef struct Row {
  const char *number;
  const char *name;
  Value arguments; // A list; #f if they are unknown; #t if it is no call.
  const char *place;
  bool is_definition; // The place is that of the procedure, and not of a call in it.
} Row;

static void write_row(Vm *vm, Port *port, Row row, size_t columns) {
  const char *call = styled(vm, port, STYLE_NAME, row.name);
  const char *place = scratch_printf(vm, "%sat %s", row.is_definition ? "defined " : "", row.place);
  if (row.arguments != VALUE_TRUE) {
    const char *rest =
        scratch_printf(vm, "%*s  (%s ) %s", NUMBER_COLUMNS, row.number, row.name, place);
    size_t room = columns_left(columns, text_columns(rest, strlen(rest)));
    call = scratch_printf(vm, "(%s%s)", call, arguments_text(vm, row.arguments, room));
  }
  port_printf(vm, port, "%*s  %s %s\n", NUMBER_COLUMNS, row.number, call, place);
}

void show_frame(Vm *vm, Port *port, const ShownFrame *shown, size_t columns) {
  Position position = shown_position(vm, shown);
  Row row = {
      .number = scratch_printf(vm, "%zu", shown->number),
      .name = code_label(vm, shown->procedure),
      .arguments = shown_arguments(vm, shown),
      .place = position_is_user(vm, position) ? place_text(vm, position) : "<built-in>",
  };
  if (shown->procedure->origin == ORIGIN_TOPLEVEL)
    row.arguments = VALUE_TRUE;
  write_row(vm, port, row, columns);
}

void show_frameless_call(Vm *vm, Port *port, Value name, Value arguments, size_t columns) {
  Row row = {"", bounded_text(vm, name, NAME_COLUMNS), arguments, .place = "<built-in>"};
  write_row(vm, port, row, columns);
}

// Tail callers.

static void show_tail_caller(Vm *vm, Port *port, TailCaller caller, size_t columns) {
  const Code *code = caller.procedure;
  if (!code) {
    port_printf(vm, port, "%*s  (tail calls)\n", NUMBER_COLUMNS, "");
    return;
  }
  bool takes_nothing = code->required == 0 && !code->has_rest && !code->next_clause;
  Row row = {"", code_label(vm, code), takes_nothing ? VALUE_NULL : VALUE_FALSE,
             .is_definition = !position_is_user(vm, caller.position)};
  row.place = place_text(vm, row.is_definition ? code->position : caller.position);
  write_row(vm, port, row, columns);
}

// A long chain is shown by its two ends.
static void show_tail_callers(Vm *vm, Port *port, TailCallers callers, BacktraceLayout layout) {
  const size_t ends = 2 * CHAIN_END_ROWS;
  size_t folded = layout.folds_recursion && callers.count > ends + 1 ? callers.count - ends : 0;
  for (size_t i = 0; i < callers.count; i++) {
    if (i == CHAIN_END_ROWS && folded > 0) {
      port_printf(vm, port, "%*s  … more tail callers\n", NUMBER_COLUMNS, "");
      i += folded;
    }
    show_tail_caller(vm, port, callers.items[i], layout.columns);
  }
}

// Variables.

static size_t show_variables(Vm *vm, Port *port, const ShownFrame *shown, int indent,
                             size_t columns) {
  ShownVariables variables = frame_variables(vm, shown);
  size_t count = 0;
  for (size_t i = 0; i < variables.count; i++) {
    if (variables.items[i].is_helper)
      continue;
    count++;
    const char *name = bounded_text(vm, variables.items[i].name, NAME_COLUMNS);
    size_t used = indent + text_columns(name, strlen(name)) + strlen(" = ");
    port_printf(vm, port, "%*s%s = %s\n", indent, "", styled(vm, port, STYLE_NAME, name),
                bounded_text(vm, variables.items[i].value, columns_left(columns, used)));
  }
  return count;
}

// Values that native code has dropped.

// Only people are told: scripts get the same lines from every tier.
static void explain_lost_values(Vm *vm, Port *port) {
  if (port_is_terminal(port))
    port_write_c(vm, port, "Native code dropped what is <optimized out>; --jit=off keeps it.\n");
}

static bool lacks_argument(Vm *vm, const ShownFrame *shown) {
  Value rest = shown_arguments(vm, shown);
  while (is_pair(rest) && car(rest) != VALUE_OPTIMIZED_OUT)
    rest = cdr(rest);
  return is_pair(rest);
}

static bool lacks_variable(Vm *vm, const ShownFrame *shown) {
  ShownVariables variables = frame_variables(vm, shown);
  for (size_t i = 0; i < variables.count; i++)
    if (variables.items[i].value == VALUE_OPTIMIZED_OUT)
      return true;
  return false;
}

void show_locals(Vm *vm, Port *port, const ShownFrame *shown, size_t columns) {
  if (show_variables(vm, port, shown, 0, columns) == 0)
    port_write_c(vm, port, "No local variables.\n");
  if (lacks_variable(vm, shown))
    explain_lost_values(vm, port);
}

// Folding. A run of folded frames becomes one line and the run's oldest frame, which is where the
// recursion began.

typedef struct CallSite {
  const Code *clause;
  uint32_t pc;
  size_t shown;
} CallSite;

typedef struct Backtrace {
  Port *port;
  BacktraceLayout layout;
  size_t rows;
  bool lacks_values;
  ARRAY(CallSite) sites;
  RunningForm form;

  size_t folded; // The length of the present run;
  ShownFrame first_folded;
  ShownFrame last_folded;
  const Code *procedures[FOLDED_NAMES + 1]; // and the first few different procedures in it.
  size_t procedure_count;
} Backtrace;

static void show_row(Vm *vm, Backtrace *backtrace, const ShownFrame *shown) {
  const int indent = NUMBER_COLUMNS + 4;
  show_frame(vm, backtrace->port, shown, backtrace->layout.columns);
  if (backtrace->layout.with_variables)
    show_variables(vm, backtrace->port, shown, indent, backtrace->layout.columns);
  backtrace->lacks_values |=
      lacks_argument(vm, shown) || (backtrace->layout.with_variables && lacks_variable(vm, shown));
  backtrace->rows++;
  show_tail_callers(vm, backtrace->port, tail_callers_of(vm, &backtrace->form, shown),
                    backtrace->layout);
}

static bool deserves_row(Vm *vm, Backtrace *backtrace, const Frame *frame) {
  if (backtrace->rows >= backtrace->layout.rows)
    return false;
  if (!backtrace->layout.folds_recursion)
    return true;
  for (size_t i = backtrace->sites.count; i-- > 0;) {
    CallSite *site = &backtrace->sites.items[i];
    if (site->clause == frame->clause && site->pc == frame->pc)
      return site->shown++ < REPEATS_SHOWN;
  }
  SCRATCH_PUSH(vm, backtrace->sites, (CallSite){frame->clause, frame->pc, 1});
  return true;
}

static void note_procedure(Backtrace *backtrace, const Code *procedure) {
  for (size_t i = 0; i < backtrace->procedure_count; i++) {
    if (backtrace->procedures[i] == procedure)
      return;
  }
  if (backtrace->procedure_count < COUNT_OF(backtrace->procedures))
    backtrace->procedures[backtrace->procedure_count++] = procedure;
}

static void fold(Backtrace *backtrace, const ShownFrame *shown) {
  if (backtrace->folded++ == 0)
    backtrace->first_folded = *shown;
  else
    note_procedure(backtrace, backtrace->last_folded.procedure);
  backtrace->last_folded = *shown;
}

static void show_fold(Vm *vm, const Backtrace *backtrace) {
  port_printf(vm, backtrace->port, "%*s  … %zu more frames of", NUMBER_COLUMNS, "",
              backtrace->folded - 1);
  for (size_t i = 0; i < backtrace->procedure_count; i++) {
    port_printf(vm, backtrace->port, "%s %s", i > 0 ? "," : "",
                i < FOLDED_NAMES ? code_label(vm, backtrace->procedures[i]) : "…");
  }
  port_write_c(vm, backtrace->port, "\n");
}

static void end_run(Vm *vm, Backtrace *backtrace) {
  if (backtrace->folded > 2)
    show_fold(vm, backtrace);
  else if (backtrace->folded == 2)
    show_row(vm, backtrace, &backtrace->first_folded);
  if (backtrace->folded > 0)
    show_row(vm, backtrace, &backtrace->last_folded);
  backtrace->folded = 0;
  backtrace->procedure_count = 0;
}

void show_backtrace(Vm *vm, Port *port, Value continuation, Value builtin, BacktraceLayout layout) {
  Backtrace backtrace = {.port = port, .layout = layout};
  Frame newest;
  if (frame_in_continuation(vm, continuation, &newest))
    show_tail_callers(vm, port, newest_tail_callers(vm, &backtrace.form, &newest, builtin), layout);
  ShownWalk walk =
      level_walk(vm, layout.ignores_stops ? NULL : session_of(vm)->level, continuation);
  for (ShownFrame shown; next_shown_frame(vm, &walk, &shown);) {
    if (deserves_row(vm, &backtrace, &shown.newest)) {
      end_run(vm, &backtrace);
      show_row(vm, &backtrace, &shown);
    } else {
      fold(&backtrace, &shown);
    }
  }
  end_run(vm, &backtrace);
  if (backtrace.lacks_values)
    explain_lost_values(vm, port);
}
