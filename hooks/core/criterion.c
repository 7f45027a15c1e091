// No event fires while a criterion runs, so only one is ever being tested.
#include "hooks/core/criterion.h"

#include "hooks/core/scope.h"
#include "vm/api/code.h"
#include "vm/api/eval.h"
#include "vm/api/io.h"
#include "vm/api/run.h"
#include "vm/api/values.h"
#include "vm/base/assert.h"

Value make_criterion(Vm *vm, Value test) {
  Value port = current_error_port(vm);
  Criterion *criterion = NEW_INTERNAL(vm, Criterion);
  *criterion = (Criterion){criterion->header,
                           test,
                           .outer = VALUE_NULL,
                           .trap = VALUE_FALSE,
                           .predicate = is_procedure(test) ? test : VALUE_FALSE,
                           .compiled = VALUE_NULL,
                           .has_warned = VALUE_FALSE,
                           .client_port = as_port(port)->outlet ? port : VALUE_FALSE};
  return tag_object(criterion);
}

Value criterion_datum(Vm *vm, Value criterion) {
  Value test = as_criterion(criterion)->test;
  return is_procedure(test) ? test : syntax_to_datum(vm, test);
}

// The test in progress.
typedef struct Testing {
  HookKind event;
  const char *role;     // What the criterion is to its owner,
  const char *fallback; // and what follows from its failure, for the warning.
  bool uses_place;      // The expression mentions a variable of the place that was reached.
  const Code *returner; // For HOOK_RETURN: whose values are tested.
  // Roots.
  Value criterion;
  Value arguments; // For a predicate; #f if a tail call has dropped them.
} Testing;

static Testing *get_testing(Vm *vm) {
  static const ExtensionClass class = {sizeof(Testing), NULL};
  Testing *testing = vm_extension(vm, &class);
  if (!testing->criterion) {
    testing->criterion = testing->arguments = VALUE_FALSE;
    heap_add_root(vm, &testing->criterion);
    heap_add_root(vm, &testing->arguments);
  }
  return testing;
}

// Scopes.

static Scope scope_of_call(Vm *vm, Value *arguments) {
  *arguments = make_list(vm, vm->argument_count, vm->arguments);
  Code *code = procedure_code(vm->procedure);
  ASSERT(!code->has_prologue);
  return (Scope){code, call_variables(vm, vm->procedure, *arguments)};
}

static ShownFrame newest_shown_frame(Vm *vm) {
  Frame frame;
  frame_newest(vm, &frame);
  ShownWalk walk = begin_shown_walk(vm, &frame, 0);
  ShownFrame shown;
  next_shown_frame(vm, &walk, &shown);
  return shown;
}

static Scope scope_of_frame(Vm *vm, Value *arguments) {
  ShownFrame shown = newest_shown_frame(vm);
  *arguments = shown_arguments(vm, &shown);
  return (Scope){shown.procedure, frame_variables(vm, &shown)};
}

static Scope scope_of_event(Vm *vm, Testing *testing) {
  if (testing->event == HOOK_RETURN)
    return (Scope){.code = testing->returner};
  return testing->event == HOOK_APPLY ? scope_of_call(vm, &testing->arguments)
                                      : scope_of_frame(vm, &testing->arguments);
}

static void add_outer_variables(Vm *vm, ShownVariables *variables, Value outer) {
  for (; is_pair(outer); outer = cdr(outer))
    if (!find_variable(*variables, car(car(outer))))
      SCRATCH_PUSH(vm, *variables, (ShownVariable){car(car(outer)), .box = cdr(car(outer))});
}

// Whether `compiled` mentions one of `variables`.
static bool uses_any(Value compiled, ShownVariables variables) {
  const Code *code = procedure_code(compiled);
  for (size_t i = 0; i < code->free_names.count; i++)
    if (find_variable(variables, code->free_names.items[i]))
      return true;
  return false;
}

// Evaluating.

static bool is_same_list(Value a, Value b) {
  for (; is_pair(a) && is_pair(b) && car(a) == car(b); a = cdr(a))
    b = cdr(b);
  return a == b;
}

static Value compile_for(Vm *vm, Criterion *criterion, const Scope *scope) {
  Value names = scope_names(vm, scope);
  Value key = cons(vm, make_fixnum((int64_t)scope->code->serial), names);
  for (Value rest = criterion->compiled; is_pair(rest); rest = cdr(rest))
    if (is_same_list(cdr(car(rest)), key))
      return car(car(rest));
  Value compiled = compile_within(vm, criterion->test, scope->code, names);
  if (compiled == VALUE_FALSE)
    raise_error(vm, ERROR_SYNTAX, VALUE_NULL, "expected an expression");
  heap_store(vm, &criterion->compiled, cons(vm, cons(vm, compiled, key), criterion->compiled));
  return compiled;
}

static Value evaluate_expression(Vm *vm, void *context) {
  Testing *testing = context;
  Criterion *criterion = as_criterion(testing->criterion);
  Scope scope = scope_of_event(vm, testing);
  ShownVariables of_place = scope.variables;
  add_outer_variables(vm, &scope.variables, criterion->outer);
  Value compiled = compile_for(vm, criterion, &scope);
  testing->uses_place = uses_any(compiled, of_place);
  return tail_call(vm, scope_close(vm, &scope, compiled, NULL), 0, NULL);
}

static Value apply_predicate(Vm *vm, void *predicate) {
  Value arguments = get_testing(vm)->arguments;
  if (arguments == VALUE_FALSE)
    raise_error(vm, ERROR_GENERAL, VALUE_NULL, "a tail call has dropped the arguments");
  ARRAY(Value) values = {0};
  for (; is_pair(arguments); arguments = cdr(arguments))
    SCRATCH_PUSH(vm, values, car(arguments));
  return tail_call(vm, *(Value *)predicate, values.count, values.items);
}

static Value apply_to_frame(Vm *vm, void *predicate) {
  ShownFrame shown = newest_shown_frame(vm);
  get_testing(vm)->arguments = shown_arguments(vm, &shown);
  return apply_predicate(vm, predicate);
}

static Value refuse_non_predicate(Vm *vm, void *value) {
  raise_error(vm, ERROR_WRONG_TYPE, LIST(vm, *(Value *)value), "expected a predicate, got");
}

static Outcome run_test(Vm *vm, Testing *testing) {
  Value predicate = as_criterion(testing->criterion)->predicate;
  if (predicate != VALUE_FALSE && testing->event == HOOK_RETURN)
    return vm_protect(vm, apply_predicate, &predicate);
  if (predicate != VALUE_FALSE)
    return testing->event == HOOK_APPLY ? vm_call(vm, predicate, vm->argument_count, vm->arguments)
                                        : vm_protect(vm, apply_to_frame, &predicate);
  Outcome outcome = vm_protect(vm, evaluate_expression, testing);
  if (outcome.kind != OUTCOME_RETURNED)
    return outcome;
  if (!is_procedure(outcome.value))
    return testing->event == HOOK_RETURN ? vm_protect(vm, refuse_non_predicate, &outcome.value)
                                         : outcome;
  // A variable of the place is never called, and any other name follows its redefinitions.
  Criterion *criterion = as_criterion(testing->criterion);
  bool is_name = is_identifier(criterion->test);
  if (is_name && testing->uses_place)
    return outcome;
  if (!is_name && !testing->uses_place)
    heap_store(vm, &criterion->predicate, outcome.value);
  return vm_protect(vm, apply_predicate, &outcome.value);
}

static Value warn_of_error(Vm *vm, void *context) {
  const Outcome *error = context;
  const Testing *testing = get_testing(vm);
  Criterion *criterion = as_criterion(testing->criterion);
  criterion->has_warned = VALUE_TRUE;
  Position place =
      is_procedure(criterion->test) ? error->position : syntax_position(criterion->test);
  const char *owner =
      criterion->trap == VALUE_FALSE
          ? "the trace"
          : scratch_printf(vm, "trap %lld", (long long)fixnum_value(criterion->trap));
  ports_flush(vm);
  Port *port =
      criterion->client_port == VALUE_FALSE ? standard_error(vm) : as_port(criterion->client_port);
  port_printf(vm, port, "%s: warning: the %s of %s failed, and %s: %s\n",
              place == NO_POSITION ? "sonde" : place_text(vm, place), testing->role, owner,
              testing->fallback, condition_message(vm, error->value));
  return VALUE_UNSPECIFIED;
}

static Value result_of(Vm *vm, Testing test) {
  Testing *testing = get_testing(vm);
  *testing = test;
  Outcome outcome = run_test(vm, testing);
  bool has_failed = outcome.kind == OUTCOME_RAISED;
  if (has_failed && as_criterion(testing->criterion)->has_warned == VALUE_FALSE)
    vm_protect(vm, warn_of_error, &outcome);
  testing->criterion = testing->arguments = VALUE_FALSE;
  return !has_failed && hooks_check(vm, outcome) ? outcome.value : VALUE_UNBOUND;
}

static bool is_met(Value result) {
  return result != VALUE_UNBOUND && first_result(result) != VALUE_FALSE;
}

bool criterion_holds(Vm *vm, Value criterion, HookKind event) {
  return is_met(
      result_of(vm, (Testing){event, "condition", "counts as false", .criterion = criterion}));
}

bool criterion_accepts_result(Vm *vm, Value criterion, const Code *code) {
  return is_met(
      result_of(vm, (Testing){HOOK_RETURN, "#:returns", "counts as false", .returner = code,
                              .criterion = criterion, .arguments = result_list(vm, vm->result)}));
}

Value criterion_result(Vm *vm, Value criterion, HookKind event) {
  return result_of(vm,
                   (Testing){event, "#:show", "the arguments are shown", .criterion = criterion});
}

Value criterion_message(Vm *vm, Value criterion, HookKind event) {
  return result_of(vm, (Testing){event, "message", "is left out", .criterion = criterion});
}
