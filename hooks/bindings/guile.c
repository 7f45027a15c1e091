// What Guile's tracing and traps need from C; see hooks/scheme/system_vm.sld and system_traps.sld.
#include "hooks/bindings/frames.h"
#include "hooks/bindings/hooks.h"
#include "hooks/debug/stop_points.h"
#include "hooks/debug/traps.h"
#include "vm/api/code.h"
#include "vm/api/io.h"
#include "vm/api/run.h"

CONTROL_BUILTIN(make_trace, "%make-trace", 1, MANY, "prefix [#:option value ...]",
                "A trace that is not yet running, whose lines start with the symbol's name.") {
  Value prefix = symbol_argument(vm, argv, 0);
  OptionValues options = options_from_arguments(vm, trace_options, argc - 1, argv + 1);
  Value trace = make_trace(vm, &options, current_output_port(vm));
  as_trace(trace)->prefix = prefix;
  as_trace(trace)->is_trap = VALUE_TRUE;
  return trace;
}

// Hooks at a line.

typedef struct LineHook {
  Hook hook;
  uint32_t line;
  char file[];
} LineHook;

static uint32_t line_argument(Vm *vm, const Value *argv) {
  return (uint32_t)range_argument(vm, argv, 1, 1, position_line(~NO_POSITION));
}

static bool begins_line_of(Vm *vm, const Code *clause, uint32_t pc, const char *file,
                           uint32_t line) {
  Position position = clause->info[pc].position;
  return position_line(position) == line && is_source_of(vm, file, position_source(position)) &&
         begins_line(vm, clause, pc);
}

static unsigned select_line(Vm *vm, HookClient *client, const Code *clause, uint32_t pc) {
  const LineHook *hook = (LineHook *)client;
  return begins_line_of(vm, clause, pc, hook->file, hook->line) ? PROBE_INSTRUCTION : 0;
}

CONTROL_BUILTIN(attach_line_hook, "%attach-line-hook", 3, 3, "file line handler",
                "Calls the handler with a frame on entering a line. Gives a hook to detach.") {
  const char *file = path_argument(vm, argv, 0);
  uint32_t line = line_argument(vm, argv);
  size_t bytes = strlen(file) + 1;
  LineHook *hook = (LineHook *)make_hook(vm, sizeof *hook + bytes, HOOK_INSTRUCTION, argv[2]);
  hook->line = line;
  memcpy(hook->file, file, bytes);
  hook->hook.client.select_at = select_line;
  hooks_attach(vm, &hook->hook.client);
  return hook->hook.client.identity;
}

typedef struct WantedLine {
  const char *file;
  uint32_t line;
  bool is_found;
} WantedLine;

static void look_for_line(Vm *vm, Code *code, void *context) {
  WantedLine *wanted = context;
  for (const Code *clause = code; clause; clause = clause->next_clause) {
    for (uint32_t pc = 0; pc < clause->length; pc = next_instruction(clause, pc))
      wanted->is_found |= begins_line_of(vm, clause, pc, wanted->file, wanted->line);
  }
}

CONTROL_BUILTIN(check_line, "%traps:trap-at-source-location", 2, 2, "file line",
                "Raises that procedure's error unless the line has code.") {
  WantedLine wanted = {path_argument(vm, argv, 0), line_argument(vm, argv), false};
  code_for_each(vm, look_for_line, &wanted);
  if (!wanted.is_found)
    raise_error(vm, ERROR_GENERAL, LIST(vm, argv[0]), "no code is loaded for line %u of",
                wanted.line);
  return VALUE_UNSPECIFIED;
}

// The table of traps.

CONTROL_BUILTIN(add_breakpoint, "%add-breakpoint!", 1, 1, "procedure",
                "Stops before each call. Gives the trap's number.") {
  OptionValues options = no_options();
  return as_trap(breakpoint_at_call(vm, LIST(vm, argv[0]), &options))->number;
}

CONTROL_BUILTIN(add_line_breakpoint, "%traps:add-trap-at-source-location!", 2, 2, "file line",
                "Stops on entering a line, counted from 1. Gives the trap's number.") {
  const char *file = path_argument(vm, argv, 0);
  Value trap = breakpoint_at_line(vm, file, line_argument(vm, argv), VALUE_FALSE, NO_POSITION);
  return as_trap(trap)->number;
}

CONTROL_BUILTIN(add_custom_trap, "%add-custom-trap!", 2, 2, "switch name",
                "Numbers a trap that is on, and that `switch` turns off and on.") {
  return as_trap(trap_add(vm, TRAP_CUSTOM, argv[0], argv[1]))->number;
}

BUILTIN(trap_name, "%traps:trap-name", 1, 1, "number", "What a trap is, or #f if there is none.") {
  Value trap = trap_find(vm, argv[0]);
  return trap == VALUE_FALSE ? VALUE_FALSE : string_from_c(vm, trap_name(vm, trap));
}

typedef struct TrapHandler {
  Value procedure;       // A root while it is installed; else 0.
  StopHandler *replaced; // By that.
} TrapHandler;

static TrapHandler *trap_handler(Vm *vm) {
  static const ExtensionClass class = {sizeof(TrapHandler), NULL};
  return vm_extension(vm, &class);
}

static void call_trap_handler(Vm *vm, Value trap, const HookEvent *event) {
  call_scheme_handler(vm, VALUE_FALSE, trap_handler(vm)->procedure, as_trap(trap)->number, event);
}

CONTROL_BUILTIN(set_trap_handler, "%set-trap-handler!", 1, 1, "handler",
                "Breakpoints call it with a frame and their number; with #f, do as before.") {
  Value procedure = argv[0];
  TrapHandler *handler = trap_handler(vm);
  prepare_scheme_handlers(vm);
  if (handler->procedure) {
    set_stop_handler(vm, handler->replaced);
    heap_remove_root(vm, &handler->procedure);
    handler->procedure = 0;
  }
  if (procedure != VALUE_FALSE) {
    *handler = (TrapHandler){procedure, set_stop_handler(vm, call_trap_handler)};
    heap_add_root(vm, &handler->procedure);
  }
  return VALUE_UNSPECIFIED;
}
