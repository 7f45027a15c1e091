// `,trace` and `sonde trace`, and the commands that set and manage traps.
#include "hooks/filter.h"
#include "hooks/traps.h"
#include "profiler/profiler.h"
#include "profiler/recording/trace_take.h"
#include "repl/option.h"
#include "repl/recording.h"
#include "vm/builtins/builtin.h"
#include "vm/builtins/print.h"
#include "vm/front/syntax.h"

enum {
  SHOWN_COLUMNS = 60,
  RECORDED_LINES = 1000000,
};

// Tracing one evaluation.

static Outcome call_traced(Vm *vm, Value *trace, Value thunk) {
  heap_add_root(vm, trace);
  trace_start(vm, *trace);
  Outcome outcome = vm_call(vm, thunk, 0, NULL);
  trace_stop(vm, *trace);
  heap_remove_root(vm, trace);
  return outcome;
}

static Outcome run_trace(Vm *vm, const Invocation *invocation) {
  Value trace = make_trace(vm, &invocation->options, invocation->port);
  trace_check_names(vm, trace, &invocation->options);
  return call_traced(vm, &trace, invocation->thunk);
}

// Recording it instead.

static Value make_recorded_trace(Vm *vm, const OptionValues *options, TraceTake *tracing) {
  if (option_given(options, TRACE_PORT))
    raise_error_at(vm, options->place[TRACE_PORT], ERROR_GENERAL, VALUE_NULL,
                   "a trace that is recorded is not printed, so it takes no port");
  return make_trace(vm, options, trace_take_destination(vm, tracing));
}

// The profile becomes the last one.
static Outcome call_recorded(Vm *vm, Value *trace, TraceTake *tracing,
                             const Invocation *invocation) {
  const char *title = invocation->words
                          ? join_words(vm, invocation->words)
                          : bounded_text(vm, car(invocation->operands), SHOWN_COLUMNS);
  Profile *profile = profile_create();
  Value owner = wrap_profile(vm, profile);
  profile->title = must_copy(title, strlen(title) + 1);
  trace_take_start(vm, tracing, profile, invocation->output);
  heap_add_root(vm, &owner);
  Outcome outcome = call_traced(vm, trace, invocation->thunk);
  take_stop(tracing->take);
  heap_remove_root(vm, &owner);
  set_last_profile(vm, owner);
  heap_note_external(vm, profile_bytes(profile));
  return outcome;
}

static Outcome run_record(Vm *vm, const Invocation *invocation) {
  OptionValues options = invocation->options;
  if (!option_given(&options, TRACE_LIMIT))
    options.at[TRACE_LIMIT] = make_fixnum(RECORDED_LINES);
  TraceTake tracing = {0};
  Value trace = make_recorded_trace(vm, &options, &tracing);
  trace_check_names(vm, trace, &options);
  return call_recorded(vm, &trace, &tracing, invocation);
}

// A program defines its procedures as it runs, so a wrong name shows only at its end.
static Outcome run_trace_program(Vm *vm, const Invocation *invocation) {
  TraceTake tracing = {0};
  Value trace = invocation->output ? make_recorded_trace(vm, &invocation->options, &tracing)
                                   : make_trace(vm, &invocation->options, invocation->port);
  Outcome outcome = invocation->output ? call_recorded(vm, &trace, &tracing, invocation)
                                       : call_traced(vm, &trace, invocation->thunk);
  if (outcome.kind != OUTCOME_RETURNED && outcome.kind != OUTCOME_EXITED)
    return outcome;
  for (size_t i = 0; i < TRACE_FILTER_COUNT; i++) {
    Value unknown = filter_unknown_names(vm, as_trace(trace)->options[i]);
    for (; is_pair(unknown); unknown = cdr(unknown))
      port_printf(vm, standard_error(vm), "sonde trace: warning: --%s: %s\n",
                  option_flag(vm, &trace_options[i]), explain_unknown_name(vm, car(unknown)));
  }
  return outcome;
}

const Command trace_command = {
    .name = "trace",
    .aliases = {"tr"},
    .usage = "EXPRESSION [OPTION...]",
    .summary = "evaluate, showing each call and return",
    .description = "A name may be global, built in (car) or internal (iter, or fact/iter).\n",
    .example = ",trace (fibo 5) #:depth 2",
    .operands = OPERANDS_PROGRAM,
    .options = trace_options,
    .run = run_trace,
};

const Command record_command = {
    .name = "record",
    .usage = "EXPRESSION [OPTION...]",
    .summary = "trace without printing, for ,view and ,save",
    .description =
        "The trace takes the place of the last profile. Its #:limit is a million lines.\n",
    .example = ",record (fibo 20) #:only fibo",
    .operands = OPERANDS_PROGRAM,
    .options = trace_options,
    .run = run_record,
};

const Command trace_subcommand = {
    .name = "trace",
    .usage = "[OPTION...] [-o REC] FILE [ARG...]",
    .summary = "run a program, showing each call and return",
    .description = "The trace goes to standard error.\n"
                   "A name may be global, built in (car) or internal (iter, or fact/iter).\n",
    .example = "sonde trace --only fibo --depth 3 fibo.scm",
    .operands = OPERANDS_PROGRAM,
    .options = trace_options,
    .output = "write a recording, and print nothing",
    .run = run_trace_program,
};

// Tracepoints.

static void write_each(Vm *vm, Port *port, Value list) {
  for (; is_pair(list); list = cdr(list))
    port_printf(vm, port, " %s", bounded_text(vm, car(list), SHOWN_COLUMNS));
}

static void describe_trap(Vm *vm, Port *port, Value trap) {
  Value description = trap_description(vm, trap);
  port_printf(vm, port, "Trap %lld: tracepoint%s", (long long)fixnum_value(as_trap(trap)->number),
              is_pair(car(description)) ? " at" : "");
  write_each(vm, port, car(description));
  write_each(vm, port, cdr(description));
  port_write_c(vm, port, trap_is_enabled(trap) ? "\n" : " (disabled)\n");
}

// The names in an operand: f, 'f, (f g) or '(f g).
static Value operand_names(Vm *vm, Value operand, Position place) {
  bool quoted = list_length(operand) == 2 && car(operand) == intern_c(vm, "quote");
  Value names = option_accept(vm, &trace_options[TRACE_ONLY], quoted ? car(cdr(operand)) : operand);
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
  filter_check(vm, make_filter(vm, LIST(vm, name)), place);
}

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

// Traps by number.

static Outcome run_traps(Vm *vm, const Invocation *invocation) {
  if (trap_list(vm) == VALUE_NULL)
    port_write_c(vm, as_port(invocation->port), "No traps set.\n");
  for (Value rest = trap_list(vm); is_pair(rest); rest = cdr(rest))
    describe_trap(vm, as_port(invocation->port), car(rest));
  return command_done();
}

// It changes none if any number is wrong.
static Outcome change_traps(Vm *vm, const Invocation *invocation, void (*change)(Vm *, Value)) {
  Value traps = VALUE_NULL;
  const Position *place = invocation->places;
  for (Value rest = invocation->operands; is_pair(rest); rest = cdr(rest), place++) {
    traps = cons(vm, trap_find(vm, car(rest)), traps);
    if (car(traps) == VALUE_FALSE)
      raise_error_at(vm, *place, ERROR_GENERAL, VALUE_NULL,
                     "there is no trap %s; ,traps lists their numbers",
                     bounded_text(vm, car(rest), SHOWN_COLUMNS));
  }
  for (; is_pair(traps); traps = cdr(traps))
    change(vm, car(traps));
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
