// Parameter objects. `parameterize` conses onto vm->dynamic.parameters, which continuations keep.
//
// A binding is (parameter value . bindings), with the list as it was before the binding was made.
#include "vm/exec/builtin.h"
#include "vm/exec/sample.h"
#include "vm/front/front.h"

enum {
  PARAMETER_VALUE,
  PARAMETER_CONVERTER,
  PARAMETER_FIELDS
};

static inline Value *value_slot(Vm *vm, Value parameter) {
  for (Value bindings = vm->dynamic.parameters; is_pair(bindings); bindings = cdr(bindings)) {
    if (car(car(bindings)) == parameter)
      return &as_pair(cdr(car(bindings)))->car;
  }
  return &as_closure(parameter)->free[PARAMETER_VALUE];
}

Value parameter_value(Vm *vm, Value parameter) {
  return *value_slot(vm, parameter);
}

Value set_parameter(Vm *vm, Value parameter, Value value) {
  Value *slot = value_slot(vm, parameter);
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
#define PARAMETER_BUILTIN(converts)                                               \
  {                                                                               \
    "parameter", builtin_parameter, 0, 1, "[value]",                              \
        "Its value; or sets a new one, and returns the old.", .control = converts \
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
  return parameter;
}

BUILTIN(make_parameter, "%make-parameter", 2, 2, "value converter",
        "A parameter whose value is already converted.") {
  return make_parameter(vm, argv[0], argv[1]);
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
