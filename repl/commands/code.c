// `,expand`, `,disassemble` and `,jit`: what Sonde makes of code. And `,pretty-print`.
#include "vm/api/code.h"
#include "hooks/core/filter.h"
#include "hooks/core/hooks.h"
#include "hooks/debug/level_scope.h"
#include "repl/commands/pretty.h"
#include "repl/session/command.h"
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

// How `,disassemble` or `,jit` shows one procedure.
typedef struct Listing {
  const char *verb;
  void (*write)(Vm *vm, Sink *out, const Code *code);
  bool has_heading; // What it writes begins with the procedure's name and place.
  Sink out;
  Value filter;
  size_t count;
} Listing;

static void write_heading(Vm *vm, Sink *out, const Code *code) {
  char *path = code_path(code);
  const char *shown = scratch_copy(vm, path); // Writing may raise an error.
  free(path);
  sink_escaped(out, shown, strlen(shown));
  sink_printf(out, "  %s\n", place_text(vm, label_position(code)));
}

static void list_if_named(Vm *vm, Code *code, void *context) {
  Listing *listing = context;
  if (!filter_has_code(listing->filter, code) || !is_visible_procedure(code))
    return;
  sink_put(&listing->out, listing->count++ > 0 ? "\n" : "");
  if (!listing->has_heading)
    write_heading(vm, &listing->out, code);
  listing->write(vm, &listing->out, code);
}

// Whether the operand is a name, and no variable by that name holds a procedure other than a
// generic function.
static bool is_selector(Vm *vm, Value operand) {
  for (Value rest = level_variables(vm, session_of(vm)->level); is_pair(rest); rest = cdr(rest))
    if (car(car(rest)) == operand)
      return false;
  if (!is_symbol(operand))
    return false;
  Value value = front_lookup(vm, operand);
  return !is_procedure(value) || is_generic(procedure_code(value));
}

// Shows the value of an expression, or every procedure that a name stands for.
static Outcome list_operand(Vm *vm, const Invocation *invocation, Listing listing) {
  Position place = invocation->places[0];
  listing.out = port_sink(vm, session_of(vm)->output_port);
  if (is_selector(vm, car(invocation->operands))) {
    listing.filter = make_filter(vm, invocation->operands);
    filter_check(vm, listing.filter, place);
    code_for_each(vm, list_if_named, &listing);
  } else {
    Value thunk = level_compile(vm, session_of(vm)->level, car(invocation->forms));
    listing.write(vm, &listing.out, evaluate_procedure(vm, thunk, place, listing.verb));
  }
  sink_flush(&listing.out);
  return command_done();
}

static Outcome run_disassemble(Vm *vm, const Invocation *invocation) {
  return list_operand(vm, invocation,
                      (Listing){"disassemble", disassemble_procedure, .has_heading = true});
}

const Command disassemble_command = {
    .name = "disassemble",
    .aliases = {"x"},
    .usage = "PROCEDURE",
    .summary = "show a procedure's bytecode, with names and places",
    .description = "A register that holds a variable is shown with its name, as in r1:n. The\n"
                   "procedures that are written inside this one follow it. PROCEDURE is an\n"
                   "expression, or a name such as iter, fact/lambda or fact.scm:3.\n",
    .example = ",disassemble fibo",
    .operands = OPERANDS_DATA,
    .minimum = 1,
    .maximum = 1,
    .run = run_disassemble,
};

static Outcome run_jit(Vm *vm, const Invocation *invocation) {
  if (invocation->forms != VALUE_NULL)
    return list_operand(vm, invocation, (Listing){"explain", jit_explain, .has_heading = false});
  Sink out = port_sink(vm, session_of(vm)->output_port);
  jit_list_units(vm, &out);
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
        "expression, or a name such as iter, fact/lambda or fact.scm:3.\n",
    .example = ",jit fibo",
    .operands = OPERANDS_DATA,
    .maximum = 1,
    .run = run_jit,
};
