#include "repl/dap/bindings.h"

#include "hooks/core/hooks.h"
#include "vm/api/eval.h"

// Fields.

static Value binding(Vm *vm, const char *name, Value value) {
  return cons(vm, intern_c(vm, name), value);
}

static Value record_fields(Vm *vm, const Record *record) {
  Value names = as_record_type(record->type)->field_names;
  Value fields = VALUE_NULL;
  for (size_t i = record_type_size(record->type); i-- > 0;) {
    Value name = names == VALUE_FALSE ? make_fixnum((int64_t)i) : as_vector(names)->items[i];
    fields = cons(vm, cons(vm, name, record->fields[i]), fields);
  }
  return fields;
}

Value fields_of(Vm *vm, Value value) {
  if (is_pair(value) && list_length(value) < 0)
    return LIST(vm, binding(vm, "car", car(value)), binding(vm, "cdr", cdr(value)));
  if (is_error(value))
    return LIST(vm, binding(vm, "message", as_error(value)->message),
                binding(vm, "irritants", as_error(value)->irritants));
  if (is_box(value))
    return LIST(vm, binding(vm, "value", as_box(value)->value));
  Value record = underlying_record(value);
  if (is_record(record))
    return record_fields(vm, as_record(record));
  if (is_procedure(value) && procedure_code(value)->origin == ORIGIN_USER)
    return variable_bindings(vm, closure_variables(vm, value));
  return VALUE_NULL;
}

Value variable_bindings(Vm *vm, ShownVariables variables) {
  ListBuilder bindings = EMPTY_LIST_BUILDER;
  for (size_t i = 0; i < variables.count; i++)
    if (!variables.items[i].is_helper)
      list_add(vm, &bindings, cons(vm, variables.items[i].name, variables.items[i].value));
  return bindings.head;
}

// Top-level variables.

static void add_global(Vm *vm, ListBuilder *bindings, const Global *cell) {
  bool is_builtin = is_procedure(cell->value) && !code_is_users(procedure_code(cell->value));
  if (cell->value == VALUE_UNBOUND || is_builtin || is_internal_name(cell->name))
    return;
  for (Value rest = bindings->head; is_pair(rest); rest = cdr(rest))
    if (car(car(rest)) == cell->name)
      return;
  list_add(vm, bindings, cons(vm, cell->name, cell->value));
}

static void add_globals_of(Vm *vm, ListBuilder *bindings, const Code *code) {
  for (const Code *clause = code; clause; clause = clause->next_clause) {
    for (uint32_t pc = 0; pc < clause->length; pc = next_instruction(clause, pc)) {
      const Word *instruction = &clause->bytecode[pc];
      if (instruction[0] == OP_GLOBAL || instruction[0] == OP_SET_GLOBAL)
        add_global(vm, bindings,
                   global_operand(clause, instruction[instruction[0] == OP_GLOBAL ? 2 : 1]));
    }
    for (size_t i = 0; i < clause->children.count; i++)
      if (clause->children.items[i]->origin == ORIGIN_WRAPPER)
        add_globals_of(vm, bindings, clause->children.items[i]);
  }
}

Value global_bindings(Vm *vm, const Code *procedure) {
  ListBuilder bindings = EMPTY_LIST_BUILDER;
  if (is_user_code(vm, procedure))
    add_globals_of(vm, &bindings, procedure);
  return bindings.head;
}
