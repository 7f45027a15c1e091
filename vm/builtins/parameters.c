// Parameter objects. `parameterize` conses onto vm->dynamic.parameters, which continuations keep.
//
// A binding is (parameter value . bindings), with the list as it was before the binding was made.
//
// Where it is not bound, a parameter has one value, until there are threads or dynamic states. From
// then on, setting it makes it *vary*: its value is looked up in a weak table, which another
// parameter, its *holder*, has for each thread. The value that it had before is its default.
#include "vm/exec/builtin.h"
#include "vm/exec/sample.h"
#include "vm/front/front.h"
#include "vm/hash/hash_table.h"

enum {
  PARAMETER_VALUE, // VALUE_UNBOUND if it varies.
  PARAMETER_CONVERTER,
  PARAMETER_VARIATION, // A pair of its holder and its default; or #f.
  PARAMETER_FIELDS
};

// Null if the parameter is not bound.
static inline Value *bound_slot(Vm *vm, Value parameter) {
  for (Value bindings = vm->dynamic.parameters; is_pair(bindings); bindings = cdr(bindings)) {
    if (car(car(bindings)) == parameter)
      return &as_pair(cdr(car(bindings)))->car;
  }
  return NULL;
}

static inline Value *value_slot(Vm *vm, Value parameter) {
  FoundParameter *found = &vm->found_parameters[parameter / sizeof *found % FOUND_PARAMETER_COUNT];
  if (found->parameter != parameter || found->bindings != vm->dynamic.parameters) {
    Value *slot = bound_slot(vm, parameter);
    *found = (FoundParameter){parameter, vm->dynamic.parameters,
                              .slot = slot ? slot : &as_closure(parameter)->free[PARAMETER_VALUE]};
  }
  return found->slot;
}

static void vary(Vm *vm, Value parameter, Value holder) {
  Value *fields = as_closure(parameter)->free;
  if (fields[PARAMETER_VARIATION] != VALUE_FALSE)
    return;
  heap_store(vm, &fields[PARAMETER_VARIATION], cons(vm, holder, fields[PARAMETER_VALUE]));
  fields[PARAMETER_VALUE] = VALUE_UNBOUND;
}

// For a parameter that varies. If the table has no entry, this `adds` one or gives the default's.
static Value *varying_slot(Vm *vm, Value parameter, bool adds) {
  Pair *variation = as_pair(as_closure(parameter)->free[PARAMETER_VARIATION]);
  HashTable *table = as_hash_table(*value_slot(vm, variation->car));
  hash_table_settle(vm, table);
  Lookup found = hash_table_find(vm, table, parameter, hash_value(parameter, BY_EQ), BY_EQ);
  if (found.entry == VALUE_FALSE && adds)
    found.entry = hash_table_add(vm, table, parameter, found.hash, variation->cdr);
  return found.entry == VALUE_FALSE ? &variation->cdr : &as_pair(found.entry)->cdr;
}

Value parameter_value(Vm *vm, Value parameter) {
  Value value = *value_slot(vm, parameter);
  return LIKELY(value != VALUE_UNBOUND) ? value : *varying_slot(vm, parameter, false);
}

Value set_parameter(Vm *vm, Value parameter, Value value) {
  if (UNLIKELY(vm->usual_holder) && parameter != vm->usual_holder && !bound_slot(vm, parameter))
    vary(vm, parameter, vm->usual_holder);
  Value *slot = value_slot(vm, parameter);
  if (UNLIKELY(*slot == VALUE_UNBOUND))
    slot = varying_slot(vm, parameter, true);
  Value old = *slot;
  heap_store(vm, slot, value);
  return old;
}

BUILTIN_BODY(parameter) {
  Value parameter = vm->procedure;
  if (LIKELY(argc == 0))
    return parameter_value(vm, parameter);
  if (as_closure(parameter)->free[PARAMETER_CONVERTER] == VALUE_FALSE)
    return set_parameter(vm, parameter, argv[0]);
  Value arguments[] = {parameter, argv[0]};
  return tail_call(vm, system_value(vm, "%convert-and-set-parameter!"), 2, arguments);
}

// Only a parameter that has a converter needs to be a control built-in.
#define PARAMETER_BUILTIN(converts)                                                            \
  {                                                                                            \
    "parameter", builtin_parameter, 0, 1, "[value]",                                           \
        "Its value; or sets a new one, and returns the old.", .control = converts,             \
                                                              .intrinsic = INTRINSIC_PARAMETER \
  }
static const Builtin plain_parameter = PARAMETER_BUILTIN(false);
static const Builtin converting_parameter = PARAMETER_BUILTIN(true);

bool is_parameter(Value value) {
  const Builtin *builtin = is_procedure(value) ? procedure_code(value)->builtin : NULL;
  return builtin == &plain_parameter || builtin == &converting_parameter;
}

BUILTIN(is_parameter, "parameter?", 1, 1, "object", "Whether the object is a parameter.") {
  return make_boolean(is_parameter(argv[0]));
}

BUILTIN(set_parameter, "%set-parameter!", 2, 2, "parameter value",
        "Sets the innermost binding to a value that is already converted, and returns the old.") {
  return set_parameter(vm, checked_argument(vm, argv, 0, is_parameter, "a parameter"), argv[1]);
}

Value make_parameter(Vm *vm, Value value, Value converter) {
  Code *code = converter == VALUE_FALSE
                   ? shared_builtin_code(vm, SHARED_PARAMETER, &plain_parameter)
                   : shared_builtin_code(vm, SHARED_CONVERTING_PARAMETER, &converting_parameter);
  Value parameter = make_closure(vm, code, PARAMETER_FIELDS);
  as_closure(parameter)->free[PARAMETER_VALUE] = value;
  as_closure(parameter)->free[PARAMETER_CONVERTER] = converter;
  as_closure(parameter)->free[PARAMETER_VARIATION] = VALUE_FALSE;
  return parameter;
}

BUILTIN(make_parameter, "%make-parameter", 2, 2, "value converter",
        "A parameter whose value is already converted.") {
  return make_parameter(vm, argv[0], argv[1]);
}

BUILTIN(usual_holder, "%usual-holder", 0, 0, "",
        "The holder of the parameters that are set from now on.") {
  if (!vm->usual_holder) {
    vm->usual_holder = make_parameter(vm, make_hash_table(vm, 0, TABLE_WEAK_KEYS), VALUE_FALSE);
    heap_add_root(vm, &vm->usual_holder);
  }
  return vm->usual_holder;
}

BUILTIN(vary_parameter, "%vary-parameter!", 2, 2, "parameter holder",
        "Has a parameter vary, unless it does already, and gives its holder.") {
  vary(vm, checked_argument(vm, argv, 0, is_parameter, "a parameter"),
       checked_argument(vm, argv, 1, is_parameter, "a parameter"));
  return car(as_closure(argv[0])->free[PARAMETER_VARIATION]);
}

BUILTIN(parameter_converter, "%parameter-converter", 1, 1, "parameter", "A procedure, or #f.") {
  if (!is_parameter(argv[0]))
    raise_error(vm, ERROR_WRONG_TYPE, LIST(vm, argv[0]), "parameterize: expected a parameter, got");
  return as_closure(argv[0])->free[PARAMETER_CONVERTER];
}

BUILTIN(parameters, "%parameters", 0, 0, "", "The parameter bindings, innermost first.",
        INTRINSIC_PARAMETERS) {
  return vm->dynamic.parameters;
}

Value set_parameter_bindings(Vm *vm, Value bindings) {
  if (UNLIKELY(vm->requests & REQUEST_DRAIN))
    sample_drain(vm);
  vm->dynamic.parameters = bindings;
  return VALUE_UNSPECIFIED;
}

BUILTIN(set_parameters, "%set-parameters!", 1, 1, "alist", "Replaces the parameter bindings.") {
  return set_parameter_bindings(vm, argv[0]);
}

Value bind_parameter(Vm *vm, Value parameter, Value value, Value outer) {
  Value hidden = outer;
  while (is_pair(hidden) && car(car(hidden)) != parameter)
    hidden = cdr(hidden);
  Value bindings = outer;
  if (is_pair(hidden)) {
    bindings = cdr(hidden);
    for (Value newer = outer; newer != hidden; newer = cdr(newer))
      bindings = cons(vm, car(newer), bindings);
  }
  return cons(vm, cons(vm, parameter, cons(vm, value, outer)), bindings);
}

Value unbind_parameter(Value bindings) {
  return cdr(cdr(car(bindings)));
}

BUILTIN(bind_parameter, "%bind-parameter", 3, 3, "parameter value alist",
        "The bindings with one more.") {
  return bind_parameter(vm, argv[0], argv[1], argv[2]);
}

BUILTIN(unbind_parameter, "%unbind-parameter", 1, 1, "alist", "The bindings before the newest.") {
  return unbind_parameter(argv[0]);
}
