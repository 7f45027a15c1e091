// (sonde trace), with hooks/scheme/trace.scm.
#include "hooks/debug/traps.h"
#include "hooks/trace/flight.h"
#include "vm/api/eval.h"
#include "vm/api/io.h"
#include "vm/api/run.h"

// Calls `runner`, with a trace that is made from the arguments `thunk #:option value ...`.
static Value run_with_trace(Vm *vm, const char *runner, size_t argc, const Value *argv,
                            Value destination) {
  Value thunk = procedure_argument(vm, argv, 0);
  OptionValues options = options_from_arguments(vm, trace_options, argc - 1, argv + 1);
  if (!is_port(destination) && option_given(&options, TRACE_PORT))
    raise_error(vm, ERROR_GENERAL, VALUE_NULL, "#:port does not apply: the lines make a list");
  Value trace = make_trace(vm, &options, destination);
  trace_check_names(vm, trace, &options);
  if (!is_symbol(procedure_code(thunk)->name))
    as_trace(trace)->hidden = thunk;
  return tail_call(vm, system_value(vm, runner), 2, (Value[]){trace, thunk});
}

CONTROL_BUILTIN(call_with_trace, "call-with-trace", 1, MANY, "thunk [#:option value ...]",
                "Calls the thunk, showing each call and return. Gives its values.") {
  return run_with_trace(vm, "%run-traced", argc, argv, current_output_port(vm));
}

CONTROL_BUILTIN(trace_to_list, "trace->list", 1, MANY, "thunk [#:option value ...]",
                "Calls the thunk, and gives its trace as a list of (kind depth detail ...).") {
  return run_with_trace(vm, "%gather-trace", argc, argv, make_box(vm, VALUE_NULL));
}

CONTROL_BUILTIN(trace_start, "%trace-start", 1, 1, "trace", "Starts a trace.") {
  trace_start(vm, argv[0]);
  return VALUE_UNSPECIFIED;
}

CONTROL_BUILTIN(trace_stop, "%trace-stop", 1, 1, "trace",
                "Stops a trace, and shows what it holds.") {
  trace_stop(vm, argv[0]);
  return vm_propagate(vm, flight_show(vm, argv[0]));
}

BUILTIN(trace_leave, "%trace-leave", 1, 1, "trace", "Stops a trace at the next jump.") {
  trace_stop_after_jump(argv[0]);
  return VALUE_UNSPECIFIED;
}

BUILTIN(trace_lines, "%trace-lines", 1, 1, "trace", "The lines gathered as data, newest first.") {
  return as_box(as_trace(argv[0])->options[TRACE_PORT])->value;
}

static Value targets_argument(Vm *vm, const Value *argv, size_t index) {
  const Option *names = &trace_options[TRACE_ONLY];
  Value targets = option_accept(vm, names, argv[index]);
  if (targets == VALUE_UNBOUND)
    raise_wrong_type(vm, index, argv[index], option_expectation(names).text);
  return targets;
}

static Value trap_argument(Vm *vm, const Value *argv, size_t index) {
  Value trap = trap_find(vm, argv[index]);
  if (trap == VALUE_FALSE)
    raise_wrong_type(vm, index, argv[index], "the number of a trap");
  return trap;
}

CONTROL_BUILTIN(add_tracepoint, "add-tracepoint!", 1, MANY, "procedures [#:option value ...]",
                "Traces these procedures or names from now on. Gives the trap's number.") {
  Value targets = targets_argument(vm, argv, 0);
  OptionValues options = options_from_arguments(vm, trace_options, argc - 1, argv + 1);
  Value trap = tracepoint_add(vm, targets, &options, current_output_port(vm));
  if (trap == VALUE_FALSE)
    raise_wrong_type(vm, 0, targets, "a procedure to trace");
  return as_trap(trap)->number;
}

CONTROL_BUILTIN(remove_tracepoint, "remove-tracepoint!", 1, 1, "procedures",
                "Stops tracing these procedures or names. Gives #f if none was traced.") {
  bool found = false;
  for (Value rest = targets_argument(vm, argv, 0); is_pair(rest); rest = cdr(rest)) {
    found |= tracepoint_exists(vm, car(rest));
    tracepoint_remove(vm, car(rest));
  }
  return make_boolean(found);
}

BUILTIN(list_traps, "list-traps", 0, 0, "",
        "A list of (number enabled? procedures #:option value ...), oldest first.") {
  ListBuilder traps = EMPTY_LIST_BUILDER;
  for (Value rest = trap_list(vm); is_pair(rest); rest = cdr(rest)) {
    Value details =
        cons(vm, make_boolean(trap_is_enabled(car(rest))), trap_description(vm, car(rest)));
    list_add(vm, &traps, cons(vm, as_trap(car(rest))->number, details));
  }
  return traps.head;
}

CONTROL_BUILTIN(delete_trap, "delete-trap!", 1, 1, "number", "Deletes a trap.") {
  trap_delete(vm, trap_argument(vm, argv, 0));
  return VALUE_UNSPECIFIED;
}

CONTROL_BUILTIN(enable_trap, "enable-trap!", 1, 1, "number", "Turns a trap on again.") {
  trap_enable(vm, trap_argument(vm, argv, 0));
  return VALUE_UNSPECIFIED;
}

CONTROL_BUILTIN(disable_trap, "disable-trap!", 1, 1, "number", "Turns a trap off, and keeps it.") {
  trap_disable(vm, trap_argument(vm, argv, 0));
  return VALUE_UNSPECIFIED;
}
