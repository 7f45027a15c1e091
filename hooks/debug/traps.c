// The table of traps. A procedure has at most one tracepoint, so setting it again changes options.
#include "hooks/debug/traps.h"

#include "hooks/core/criterion.h"
#include "hooks/core/filter.h"
#include "hooks/debug/breakpoints.h"
#include "hooks/trace/flight.h"
#include "vm/api/code.h"
#include "vm/api/eval.h"
#include "vm/api/io.h"
#include "vm/api/values.h"

enum {
  SHOWN_COLUMNS = 60
};

typedef struct Traps {
  Value list; // A root.
  int64_t next_number;
} Traps;

static Traps *get_traps(Vm *vm) {
  static const ExtensionClass class = {sizeof(Traps), NULL};
  Traps *traps = vm_extension(vm, &class);
  if (!traps->list) {
    traps->list = VALUE_NULL;
    heap_add_root(vm, &traps->list);
  }
  return traps;
}

Value trap_list(Vm *vm) {
  return get_traps(vm)->list;
}

Value trap_find(Vm *vm, Value number) {
  for (Value rest = trap_list(vm); is_pair(rest); rest = cdr(rest))
    if (as_trap(car(rest))->number == number)
      return car(rest);
  return VALUE_FALSE;
}

static Value append(Vm *vm, Value front, Value back) {
  ListBuilder list = EMPTY_LIST_BUILDER;
  for (; is_pair(front); front = cdr(front))
    list_add(vm, &list, car(front));
  return list_finish(&list, back);
}

Value trap_add(Vm *vm, TrapKind kind, Value subject, Value detail) {
  Traps *traps = get_traps(vm);
  Trap *trap = NEW_INTERNAL(vm, Trap);
  trap->number = make_fixnum(traps->next_number++);
  trap->kind = make_fixnum(kind);
  trap->subject = subject;
  trap->options = VALUE_NULL;
  trap->enabled = VALUE_TRUE;
  trap->detail = detail;
  traps->list = append(vm, traps->list, LIST(vm, tag_object(trap)));
  return tag_object(trap);
}

// A trace that cannot write stops itself.
bool trap_is_enabled(Value trap) {
  const Trap *fields = as_trap(trap);
  return VALUE_TRUE == (trap_kind(trap) == TRAP_TRACEPOINT ? as_trace(fields->subject)->running
                                                           : fields->enabled);
}

static void set_enabled(Vm *vm, Value trap, bool enabled) {
  Value subject = as_trap(trap)->subject;
  bool changes = trap_is_enabled(trap) != enabled;
  as_trap(trap)->enabled = make_boolean(enabled);
  if (trap_kind(trap) == TRAP_TRACEPOINT && enabled) {
    trace_renew(vm, subject);
    trace_start(vm, subject);
  } else if (trap_kind(trap) == TRAP_TRACEPOINT) {
    trace_stop(vm, subject);
    vm_propagate(vm, flight_show(vm, subject));
  } else if (trap_kind(trap) != TRAP_CUSTOM) {
    breakpoint_changed(vm, trap);
  } else if (changes) {
    vm_propagate(vm, vm_call(vm, subject, 1, (Value[]){make_boolean(enabled)}));
  }
}

void trap_enable(Vm *vm, Value trap) {
  set_enabled(vm, trap, true);
}

void trap_disable(Vm *vm, Value trap) {
  set_enabled(vm, trap, false);
}

void trap_delete(Vm *vm, Value trap) {
  ListBuilder kept = EMPTY_LIST_BUILDER;
  for (Value rest = trap_list(vm); is_pair(rest); rest = cdr(rest))
    if (car(rest) != trap)
      list_add(vm, &kept, car(rest));
  get_traps(vm)->list = kept.head;
  trap_disable(vm, trap);
}

void traps_renew(Vm *vm) {
  for (Value rest = trap_list(vm); is_pair(rest); rest = cdr(rest))
    if (trap_kind(car(rest)) == TRAP_TRACEPOINT)
      trace_renew(vm, as_trap(car(rest))->subject);
}

// Tracepoints.

static bool has_targets(const Trace *trace) {
  return is_pair(trace->options[TRACE_ONLY]) || is_pair(trace->options[TRACE_WITHIN]);
}

bool tracepoint_exists(Vm *vm, Value target) {
  for (Value rest = trap_list(vm); is_pair(rest); rest = cdr(rest)) {
    if (trap_kind(car(rest)) != TRAP_TRACEPOINT)
      continue;
    const Value *options = as_trace(as_trap(car(rest))->subject)->options;
    for (TraceOption i = TRACE_ONLY; i <= TRACE_WITHIN; i++)
      if (filter_without(vm, options[i], target) != options[i])
        return true;
  }
  return false;
}

void tracepoint_remove(Vm *vm, Value target) {
  for (Value rest = trap_list(vm); is_pair(rest); rest = cdr(rest)) {
    if (trap_kind(car(rest)) != TRAP_TRACEPOINT)
      continue;
    Trace *trace = as_trace(as_trap(car(rest))->subject);
    if (!has_targets(trace))
      continue; // It has only #:match or #:in.
    for (TraceOption i = TRACE_ONLY; i <= TRACE_WITHIN; i++) {
      Value before = trace->options[i];
      heap_store(vm, &trace->options[i], filter_without(vm, before, target));
      if (trace->options[i] != before)
        hooks_reselect_filter(vm, before);
    }
    if (!has_targets(trace))
      trap_delete(vm, car(rest));
  }
}

static Value other_options(Vm *vm, const OptionValues *options) {
  Value list = VALUE_NULL;
  for (size_t i = TRACE_OPTION_COUNT; i-- > 0;) {
    if (i == TRACE_ONLY || i == TRACE_WITHIN || !option_given(options, i))
      continue;
    const Option *option = &trace_options[i];
    Value value = option_as_given(vm, option, options->at[i]);
    if (option->kind == OPTION_CRITERION && !is_procedure(value))
      value = criterion_datum(vm, value);
    list = cons(vm, intern_keyword(vm, option->name, strlen(option->name)), cons(vm, value, list));
  }
  return list;
}

Value tracepoint_add(Vm *vm, Value targets, const OptionValues *options, Value destination) {
  OptionValues all = *options;
  targets = append(vm, targets, option_value(options, TRACE_ONLY, VALUE_NULL));
  bool is_narrowed = option_given(options, TRACE_MATCH) || option_given(options, TRACE_IN);
  all.at[TRACE_ONLY] = is_pair(targets) ? targets : VALUE_UNBOUND;
  Value trace = make_trace(vm, &all, destination);
  as_trace(trace)->is_trap = VALUE_TRUE;
  trace_check_names(vm, trace, &all);
  if (!has_targets(as_trace(trace)) && !is_narrowed)
    return VALUE_FALSE;

  targets = append(vm, targets, option_value(options, TRACE_WITHIN, VALUE_NULL));
  for (; is_pair(targets); targets = cdr(targets))
    tracepoint_remove(vm, car(targets));

  Value given = other_options(vm, options);
  Value trap = trap_add(vm, TRAP_TRACEPOINT, trace, VALUE_FALSE);
  as_trap(trap)->options = given;
  for (TraceOption option = TRACE_WHEN; option <= TRACE_RETURNS; option++)
    if (trace_has(as_trace(trace), option))
      as_criterion(as_trace(trace)->options[option])->trap = as_trap(trap)->number;
  trap_enable(vm, trap);
  return trap;
}

// Describing.

Value trap_description(Vm *vm, Value trap) {
  if (trap_kind(trap) == TRAP_CUSTOM)
    return LIST(vm, LIST(vm, as_trap(trap)->detail));
  if (trap_kind(trap) != TRAP_TRACEPOINT)
    return cons(vm, breakpoint_targets(vm, trap), as_trap(trap)->options);
  const Trace *trace = as_trace(as_trap(trap)->subject);
  Value rest = as_trap(trap)->options;
  if (is_pair(trace->options[TRACE_WITHIN])) {
    const char *name = trace_options[TRACE_WITHIN].name;
    rest = cons(vm, intern_keyword(vm, name, strlen(name)),
                cons(vm, filter_targets(vm, trace->options[TRACE_WITHIN]), rest));
  }
  return cons(vm, filter_targets(vm, trace->options[TRACE_ONLY]), rest);
}

static const char *plain_text(Vm *vm, Value value) {
  if (!is_string(value))
    return bounded_text(vm, value, SHOWN_COLUMNS);
  size_t length;
  const char *text = string_to_utf8(vm, value, &length);
  return printable(vm, text, length);
}

const char *trap_name(Vm *vm, Value trap) {
  if (trap_kind(trap) == TRAP_CUSTOM)
    return plain_text(vm, as_trap(trap)->detail);
  Value description = trap_description(vm, trap);
  bool only_traces = trap_kind(trap) == TRAP_TRACEPOINT || is_log_point(trap);
  const char *name = scratch_printf(vm, "%s%s", only_traces ? "tracepoint" : "breakpoint",
                                    is_pair(car(description)) ? " at" : "");
  for (Value rest = car(description); is_pair(rest); rest = cdr(rest))
    name = scratch_printf(vm, "%s %s", name, plain_text(vm, car(rest)));
  for (Value rest = cdr(description); is_pair(rest); rest = cdr(rest))
    name = scratch_printf(vm, "%s %s", name, bounded_text(vm, car(rest), SHOWN_COLUMNS));
  return name;
}
