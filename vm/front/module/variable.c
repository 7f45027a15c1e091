// Variables and macros as objects. Each is a resource whose data is a binding.
#include "vm/front/module/variable.h"

#include "vm/exec/builtin.h"
#include "vm/front/expand/transformer.h"
#include "vm/front/module/library.h"
#include "vm/front/system.h"

static const ResourceClass variable_class = {.name = "variable"};
static const ResourceClass macro_class = {.name = "macro"};

static bool is_variable(Value value) {
  return is_resource_of(value, &variable_class);
}

static bool is_macro(Value value) {
  return is_resource_of(value, &macro_class);
}

static Value wrap_binding(Vm *vm, const ResourceClass *class, Binding *binding) {
  Value object = make_resource(vm, class, binding);
  heap_store(vm, &as_resource(object)->held, binding->owner->resource);
  return object;
}

// Values.

static bool is_keyword_binding(const Binding *binding) {
  return binding->kind == BINDING_MACRO || binding->kind == BINDING_FORM;
}

static void copy_keyword(Vm *vm, Binding *to, Binding *from) {
  if (from->kind == BINDING_MACRO) {
    binding_set_macro(vm, to, binding_macro(vm, from));
  } else {
    to->kind = BINDING_FORM;
    to->form = from->form;
  }
}

Value binding_value(Vm *vm, Binding *binding) {
  if (!binding)
    return VALUE_UNBOUND;
  binding = binding_original(binding);
  if (!is_keyword_binding(binding))
    return binding->kind == BINDING_VARIABLE ? binding_cell(vm, binding)->value : VALUE_UNBOUND;
  Binding *copy = binding_create(vm, binding->name); // The original may be defined again.
  copy_keyword(vm, copy, binding);
  return wrap_binding(vm, &macro_class, copy);
}

void binding_define(Vm *vm, Binding *binding, Value value) {
  ASSERT(!binding->system_only);
  if (is_macro(value))
    copy_keyword(vm, binding, as_resource(value)->data);
  else
    global_define(vm, binding_declare(vm, binding), value);
  Environment *core = vm->front->core;
  if (core && binding->owner == &core->owner && !binding->is_exported) {
    binding->is_exported = true;
    exports_add(vm, core, binding->name, binding);
  }
}

// Variables.

Value binding_variable(Vm *vm, Binding *binding) {
  if (binding->system_only || binding->kind == BINDING_FORM) {
    binding_value(vm, binding);
    if (binding->owner == &vm->front->system->owner)
      binding = environment_binding(vm, core_module(vm), binding->name);
  }
  if (!binding->variable)
    heap_store(vm, &binding->variable, wrap_binding(vm, &variable_class, binding));
  return binding->variable;
}

Binding *variable_argument(Vm *vm, const Value *argv, size_t index) {
  return as_resource(checked_argument(vm, argv, index, is_variable, "a variable"))->data;
}

BUILTIN(is_variable, "variable?", 1, 1, "object", "Whether the object is a variable.") {
  return make_boolean(is_variable(argv[0]));
}

static Binding *anonymous_binding(Vm *vm) {
  Binding *binding = binding_create(vm, intern_c(vm, "variable"));
  binding_declare(vm, binding);
  return binding;
}

CONTROL_BUILTIN(make_variable, "make-variable", 1, 1, "value", "A variable that is in no module.") {
  Binding *binding = anonymous_binding(vm);
  binding_define(vm, binding, argv[0]);
  return binding_variable(vm, binding);
}

CONTROL_BUILTIN(make_undefined_variable, "make-undefined-variable", 0, 0, "",
                "A variable that is in no module, and has no value.") {
  return binding_variable(vm, anonymous_binding(vm));
}

CONTROL_BUILTIN(is_variable_bound, "variable-bound?", 1, 1, "variable", "Whether it has a value.") {
  return make_boolean(binding_value(vm, variable_argument(vm, argv, 0)) != VALUE_UNBOUND);
}

CONTROL_BUILTIN(variable_ref, "variable-ref", 1, 1, "variable", "Its value.") {
  Binding *binding = variable_argument(vm, argv, 0);
  Value value = binding_value(vm, binding);
  if (value == VALUE_UNBOUND)
    raise_error(vm, ERROR_GENERAL, LIST(vm, binding->name), "the variable has no value:");
  return value;
}

// A variable that is given a second value is likely to get more, so code stops assuming any.
static Value assign(Vm *vm, Binding *binding, Value value) {
  if (binding->kind == BINDING_VARIABLE && !is_macro(value) &&
      binding->cell->value != VALUE_UNBOUND && value != VALUE_UNBOUND) {
    global_note_assignment(vm, binding->cell);
    global_set(vm, binding->cell, value);
  } else {
    binding_define(vm, binding, value);
  }
  return VALUE_UNSPECIFIED;
}

CONTROL_BUILTIN(variable_set, "variable-set!", 2, 2, "variable value", "Gives it a value.") {
  return assign(vm, variable_argument(vm, argv, 0), argv[1]);
}

CONTROL_BUILTIN(variable_unset, "variable-unset!", 1, 1, "variable", "Takes its value away.") {
  return assign(vm, variable_argument(vm, argv, 0), VALUE_UNBOUND);
}

// Macros.

static Binding *macro_argument(Vm *vm, const Value *argv, size_t index) {
  return as_resource(checked_argument(vm, argv, index, is_macro, "a macro"))->data;
}

BUILTIN(is_macro, "macro?", 1, 1, "object", "Whether it is the value of a macro's variable.") {
  return make_boolean(is_macro(argv[0]));
}

BUILTIN(macro_name, "macro-name", 1, 1, "macro", "The name that it was defined with.") {
  return macro_argument(vm, argv, 0)->name;
}

BUILTIN(macro_contents, "%macro-contents", 1, 1, "macro",
        "Its transformer or its compiled rules; #f for a special form.") {
  const Binding *binding = macro_argument(vm, argv, 0);
  return binding->kind == BINDING_MACRO ? binding->macro : VALUE_FALSE;
}

BUILTIN(make_syntax_transformer, "make-syntax-transformer", 3, 3, "name type transformer",
        "A macro, to be the value of a variable in a module.") {
  Binding *binding = binding_create(vm, symbol_argument(vm, argv, 0));
  symbol_argument(vm, argv, 1);
  binding_set_macro(vm, binding, checked_argument(vm, argv, 2, is_transformer, "a transformer"));
  return wrap_binding(vm, &macro_class, binding);
}
