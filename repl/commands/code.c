// `,expand`, `,disassemble` and `,jit`: what Sonde makes of code. And `,pretty-print`.
#include "vm/api/code.h"
#include "hooks/core/filter.h"
#include "hooks/core/hooks.h"
#include "profiler/sampler/naming.h"
#include "repl/commands/pretty.h"
#include "repl/session/command.h"
#include "repl/session/level_scope.h"
#include "repl/session/session.h"
#include "repl/session/text.h"
#include "vm/api/eval.h"
#include "vm/api/io.h"
#include "vm/api/run.h"
#include "vm/api/values.h"

// A circular value stays on one line, where its labels can be shown.
static void show_pretty(Vm *vm, Port *port, Value value) {
  size_t column = session_label_value(vm, port, value);
  pretty_print(vm, port, value, column, has_cycle(vm, value) ? 0 : port_columns(port));
  port_write_c(vm, port, "\n");
}

static Outcome run_expand(Vm *vm, const Invocation *invocation) {
  Value expansion = front_expand(vm, car(invocation->forms));
  show_pretty(vm, as_port(invocation->port), expansion);
  return command_done();
}

const Command expand_command = {
    .name = "expand",
    .aliases = {"exp"},
    .usage = "FORM",
    .summary = "show a form with its macros expanded",
    .example = ",expand (when ready (go))",
    .operands = OPERANDS_FORM,
    .run = run_expand,
};

static const Code *evaluate_procedure(Vm *vm, Value thunk, Position place, const char *verb) {
  Value procedure = first_result(vm_propagate(vm, vm_call(vm, thunk, 0, NULL)));
  if (!is_procedure(procedure))
    raise_error_at(vm, place, ERROR_WRONG_TYPE, LIST(vm, procedure),
                   "expected a procedure to %s, got", verb);
  return procedure_code(procedure);
}

static Outcome run_pretty_print(Vm *vm, const Invocation *invocation) {
  Outcome outcome = vm_call(vm, invocation->thunk, 0, NULL);
  if (outcome.kind != OUTCOME_RETURNED || outcome.value == VALUE_UNSPECIFIED)
    return outcome;
  for (size_t i = 0; i < result_count(outcome.value); i++)
    show_pretty(vm, as_port(invocation->port), result_at(outcome.value, i));
  return command_done();
}

const Command pretty_print_command = {
    .name = "pretty-print",
    .aliases = {"pp"},
    .usage = "EXPRESSION",
    .summary = "show a value over several indented lines",
    .example = ",pretty-print (make-list 9 (iota 9))",
    .operands = OPERANDS_PROGRAM,
    .run = run_pretty_print,
};

static Outcome run_disassemble(Vm *vm, const Invocation *invocation) {
  const Code *code =
      evaluate_procedure(vm, invocation->thunk, invocation->places[0], "disassemble");
  Sink out = port_sink(vm, session_of(vm)->output_port);
  disassemble_procedure(vm, &out, code);
  sink_flush(&out);
  return command_done();
}

const Command disassemble_command = {
    .name = "disassemble",
    .aliases = {"x"},
    .usage = "PROCEDURE",
    .summary = "show a procedure's bytecode, with names and places",
    .description = "A register that holds a variable is shown with its name, as in r1:n. The\n"
                   "procedures that are written inside this one follow it.\n",
    .example = ",disassemble fibo",
    .operands = OPERANDS_PROGRAM,
    .run = run_disassemble,
};

typedef struct Explaining {
  Value filter;
  Sink *out;
  size_t count;
} Explaining;

static void explain_if_named(Vm *vm, Code *code, void *context) {
  Explaining *explaining = context;
  if (!filter_has_code(explaining->filter, code) || !is_visible_procedure(code))
    return;
  char *path = procedure_path(shown_name(code->name, code->origin), code->parent);
  const char *shown = scratch_copy(vm, path); // Writing may raise an error.
  free(path);
  sink_put(explaining->out, explaining->count++ > 0 ? "\n" : "");
  sink_escaped(explaining->out, shown, strlen(shown));
  sink_printf(explaining->out, "  %s\n", place_text(vm, code->position));
  jit_explain(vm, explaining->out, code);
}

// Every procedure that is defined under the name, each below its path and its place.
static void explain_internal(Vm *vm, Sink *out, Value name, Position place) {
  Explaining explaining = {make_filter(vm, LIST(vm, name)), out, 0};
  filter_check(vm, explaining.filter, place);
  code_for_each(vm, explain_if_named, &explaining);
}

static bool names_internal_procedure(Vm *vm, Value operand) {
  return is_symbol(operand) && !is_procedure(front_lookup(vm, operand));
}

static Outcome run_jit(Vm *vm, const Invocation *invocation) {
  Sink out = port_sink(vm, session_of(vm)->output_port);
  if (invocation->forms == VALUE_NULL) {
    jit_list_units(vm, &out);
  } else if (names_internal_procedure(vm, car(invocation->operands))) {
    explain_internal(vm, &out, car(invocation->operands), invocation->places[0]);
  } else {
    Value thunk = level_compile(vm, car(invocation->forms));
    jit_explain(vm, &out, evaluate_procedure(vm, thunk, invocation->places[0], "explain"));
  }
  sink_flush(&out);
  return command_done();
}

const Command jit_command = {
    .name = "jit",
    .usage = "[PROCEDURE]",
    .summary = "list the native code, or explain one procedure's",
    .description =
        "For a procedure it shows why it was compiled, deoptimised or retired; the calls\n"
        "inlined in it; its side exits; its IR; and its machine code. PROCEDURE is an\n"
        "expression, or the name of an internal procedure, such as iter or fact/iter.\n",
    .example = ",jit fibo",
    .operands = OPERANDS_DATA,
    .maximum = 1,
    .run = run_jit,
};
