// `,load` and `,reload`; and `,import` and `,module`, which work on modules and libraries alike.
#include "hooks/debug/traps.h"
#include "repl/session/command.h"
#include "repl/session/path.h"
#include "repl/session/text.h"
#include "vm/api/eval.h"
#include "vm/api/io.h"
#include "vm/api/values.h"

static void show_moved_traps(Vm *vm, Port *port) {
  for (Value rest = trap_list(vm); is_pair(rest); rest = cdr(rest)) {
    BreakpointMove move = breakpoint_take_move(car(rest));
    if (move == BREAKPOINT_UNMOVED)
      continue;
    fresh_line(vm, port);
    port_printf(vm, port, "Trap %lld has ", (long long)fixnum_value(as_trap(car(rest))->number));
    if (move == BREAKPOINT_MOVED)
      port_printf(vm, port, "moved: %s\n", trap_name(vm, car(rest)));
    else
      port_write_c(vm, port, "lost its expression, and stops only in the older code.\n");
  }
}

static Outcome call_loader(Vm *vm, const Invocation *invocation, Value thunk) {
  Outcome outcome = vm_call(vm, thunk, 0, NULL);
  if (outcome.kind != OUTCOME_RETURNED)
    return outcome;
  show_moved_traps(vm, as_port(invocation->port));
  return command_done();
}

static Outcome run_load(Vm *vm, const Invocation *invocation) {
  SourceId source = source_from_file(vm, file_operand(vm, invocation), invocation->places[0]);
  return call_loader(vm, invocation, front_compile_source(vm, source));
}

const Command load_command = {
    .name = "load",
    .aliases = {"l"},
    .usage = "FILE",
    .summary = "evaluate a file as if it were typed",
    .example = ",load examples/fibo.scm",
    .operands = OPERANDS_TEXT,
    .takes_file = true,
    .minimum = 1,
    .runs_code = true,
    .run = run_load,
};

// An import set starts with a name, and a module with options starts with a list.
static Value import_form(Vm *vm, Value operand) {
  Value content = syntax_content(vm, operand);
  bool has_options = is_pair(content) && is_pair(syntax_content(vm, car(content)));
  Position position = syntax_position(operand);
  Value keyword = system_identifier(vm, has_options ? "use-modules" : "import", position);
  return make_syntax(vm, LIST(vm, keyword, operand), position);
}

static Outcome run_import(Vm *vm, const Invocation *invocation) {
  ListBuilder forms = EMPTY_LIST_BUILDER;
  list_add(vm, &forms, system_identifier(vm, "begin", invocation->place));
  for (Value rest = invocation->forms; is_pair(rest); rest = cdr(rest))
    list_add(vm, &forms, import_form(vm, car(rest)));
  return vm_call(vm, front_compile(vm, make_syntax(vm, forms.head, invocation->place)), 0, NULL);
}

const Command import_command = {
    .name = "import",
    .aliases = {"use"},
    .usage = "LIBRARY...",
    .summary = "import libraries",
    .example = ",import (sonde hooks)",
    .operands = OPERANDS_DATA,
    .minimum = 1,
    .maximum = SIZE_MAX,
    .run = run_import,
};

static Outcome run_module(Vm *vm, const Invocation *invocation) {
  if (is_pair(invocation->forms))
    return vm_call(vm, front_compile_enter(vm, car(invocation->forms)), 0, NULL);
  Port *port = as_port(invocation->port);
  port_printf(vm, port, "%s\n", bounded_text(vm, front_toplevel_name(vm), port_columns(port)));
  return command_done();
}

const Command module_command = {
    .name = "module",
    .aliases = {"m"},
    .usage = "[MODULE]",
    .summary = "work inside a module, or say which this is",
    .description =
        "Its private names can then be called, traced and redefined. The REPL starts in\n"
        "(guile-user).\n",
    .example = ",module (guile-user)",
    .operands = OPERANDS_DATA,
    .maximum = 1,
    .run = run_module,
};

// The operand may be the end of the path of a file that was loaded.
static Outcome reload_file(Vm *vm, const Invocation *invocation) {
  const char *path =
      expand_tilde(vm, print_to_text(vm, car(invocation->operands), PRINT_DISPLAY, NULL));
  SourceId loaded = latest_source_of(vm, path);
  SourceId source =
      source_from_file(vm, loaded ? source_path(vm, loaded) : path, invocation->places[0]);
  return call_loader(vm, invocation, front_compile_reload_file(vm, source));
}

static Outcome run_reload(Vm *vm, const Invocation *invocation) {
  if (is_pair(invocation->operands) && !is_pair(car(invocation->operands)))
    return reload_file(vm, invocation);
  Value name = is_pair(invocation->forms)
                   ? car(invocation->forms)
                   : syntax_from_datum(vm, front_toplevel_name(vm), invocation->place);
  return call_loader(vm, invocation, front_compile_reload(vm, name));
}

const Command reload_command = {
    .name = "reload",
    .aliases = {"re"},
    .usage = "[MODULE|FILE]",
    .summary = "run a module's file, or any file, again",
    .description = "Code that imports it gets the new definitions, but keeps what the old macros\n"
                   "expanded to. A breakpoint at a line follows its expression.\n",
    .takes_file = true,
    .example = ",reload (my shapes)",
    .operands = OPERANDS_DATA,
    .maximum = 1,
    .runs_code = true,
    .run = run_reload,
};
