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
  Criterion *criterion = NEW_INTERNAL(vm, Criterion);
  *criterion = (Criterion){criterion->header,
                           test,
                           .outer = VALUE_NULL,
                           .trap = VALUE_FALSE,
                           .keeps_predicate = VALUE_FALSE,
                           .predicate = is_procedure(test) ? test : VALUE_FALSE,
                           .compiled = VALUE_NULL,
                           .has_warned = VALUE_FALSE};
  return tag_object(criterion);
}

Value criterion_datum(Vm *vm, Value criterion) {
  Value test = as_criterion(criterion)->test;
  return is_procedure(test) ? test : syntax_to_datum(vm, test);
}

// The test in progress.
typedef struct Testing {
  HookKind event;
  bool uses_place; // The expression mentions a variable of the place that was reached.
  // Roots.
  Value criterion;
  Value arguments; // Of the call; #f if a tail call has dropped them.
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

// Optional and keyword parameters have no values yet, but must hide globals of the same names.
static void add_unbound_parameters(Vm *vm, ShownVariables *variables, const Code *clause) {
  uint32_t pc = 0;
  while (!ends_prologue(&clause->bytecode[pc]))
    pc = next_instruction(clause, pc);
  for (size_t i = 0; i < clause->locals.count; i++) {
    const LocalName *local = &clause->locals.items[i];
    if (local->start <= pc && pc < local->end && is_symbol(local->name) &&
        !find_variable(*variables, local->name))
      SCRATCH_PUSH(vm, *variables, (ShownVariable){local->name, VALUE_UNBOUND, .box = VALUE_FALSE});
  }
}

static Scope scope_of_call(Vm *vm, Value *arguments) {
  *arguments = make_list(vm, vm->argument_count, vm->arguments);
  Code *code = procedure_code(vm->procedure);
  Scope scope = {code, call_variables(vm, vm->procedure, *arguments)};
  const Code *clause = code->builtin ? NULL : code_clause_for(code, vm->argument_count);
  if (clause && clause->has_prologue)
    add_unbound_parameters(vm, &scope.variables, clause);
  return scope;
}

static Scope scope_of_frame(Vm *vm, Value *arguments) {
  Frame frame;
  frame_newest(vm, &frame);
  ShownWalk walk = begin_shown_walk(vm, &frame, 0);
  ShownFrame shown;
  next_shown_frame(vm, &walk, &shown);
  *arguments = shown_arguments(vm, &shown);
  return (Scope){shown.procedure, frame_variables(vm, &shown)};
}

static void add_outer_variables(Vm *vm, ShownVariables *variables, Value outer) {
  for (; is_pair(outer); outer = cdr(outer))
    if (!find_variable(*variables, car(car(outer))))
      SCRATCH_PUSH(vm, *variables, (ShownVariable){car(car(outer)), .box = cdr(car(outer))});
}

// Whether `compiled` mentions one of `variables`. Raises an error if that has no value yet.
static bool uses_any(Vm *vm, Value compiled, ShownVariables variables) {
  const Code *code = procedure_code(compiled);
  bool uses = false;
  for (size_t i = 0; i < code->free_names.count; i++) {
    const ShownVariable *variable = find_variable(variables, code->free_names.items[i]);
    if (variable && variable->value == VALUE_UNBOUND)
      raise_error_at(vm, NO_POSITION, ERROR_GENERAL, LIST(vm, variable->name),
                     "a call is traced before it binds the optional parameter");
    uses |= variable != NULL;
  }
  return uses;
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
  Scope scope = testing->event == HOOK_APPLY ? scope_of_call(vm, &testing->arguments)
                                             : scope_of_frame(vm, &testing->arguments);
  ShownVariables of_place = scope.variables;
  add_outer_variables(vm, &scope.variables, criterion->outer);
  Value compiled = compile_for(vm, criterion, &scope);
  testing->uses_place = uses_any(vm, compiled, of_place);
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

static Outcome run_test(Vm *vm, Testing *testing) {
  Value predicate = as_criterion(testing->criterion)->predicate;
  if (predicate != VALUE_FALSE) {
    ASSERT(testing->event == HOOK_APPLY);
    return vm_call(vm, predicate, vm->argument_count, vm->arguments);
  }
  Outcome outcome = vm_protect(vm, evaluate_expression, testing);
  if (outcome.kind != OUTCOME_RETURNED || !is_procedure(outcome.value))
    return outcome;
  Criterion *criterion = as_criterion(testing->criterion);
  if (criterion->keeps_predicate == VALUE_TRUE && !testing->uses_place)
    heap_store(vm, &criterion->predicate, outcome.value);
  return vm_protect(vm, apply_predicate, &outcome.value);
}

static Value warn_of_error(Vm *vm, void *context) {
  const Outcome *error = context;
  Criterion *criterion = as_criterion(get_testing(vm)->criterion);
  criterion->has_warned = VALUE_TRUE;
  Position place =
      is_procedure(criterion->test) ? error->position : syntax_position(criterion->test);
  const char *owner =
      criterion->trap == VALUE_FALSE
          ? "the trace"
          : scratch_printf(vm, "trap %lld", (long long)fixnum_value(criterion->trap));
  ports_flush(vm);
  port_printf(vm, standard_error(vm),
              "%s: warning: the condition of %s failed, and counts as false: %s\n",
              place == NO_POSITION ? "sonde" : place_text(vm, place), owner,
              condition_message(vm, error->value));
  return VALUE_UNSPECIFIED;
}

bool criterion_holds(Vm *vm, Value criterion, HookKind event) {
  Testing *testing = get_testing(vm);
  testing->event = event;
  testing->criterion = criterion;
  Outcome outcome = run_test(vm, testing);
  bool has_failed = outcome.kind == OUTCOME_RAISED;
  if (has_failed && as_criterion(testing->criterion)->has_warned == VALUE_FALSE)
    vm_protect(vm, warn_of_error, &outcome);
  testing->criterion = testing->arguments = VALUE_FALSE;
  return !has_failed && hooks_check(vm, outcome) && first_result(outcome.value) != VALUE_FALSE;
}
