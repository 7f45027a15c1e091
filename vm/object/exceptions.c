// The parts of exceptions. Standard types are known by name, so that no Scheme has to be loaded.
#include "vm/object/exceptions.h"

#include "vm/object/make.h"
#include "vm/object/scratch_text.h"

static bool is_of_type(Value record, const char *name) {
  for (Value type = as_record(record)->type; type != VALUE_FALSE;
       type = as_record_type(type)->parent) {
    if (strcmp(symbol_name(as_record_type(type)->name), name) == 0)
      return true;
  }
  return false;
}

static size_t field_count(Value record) {
  return record_type_size(as_record(record)->type);
}

// What is left of an exception's components: a list, or the one record. A program can put anything
// in a compound exception, so a walk ends at the first thing that is no exception record.
static Value components_of(Value value) {
  if (!is_exception_record(value))
    return VALUE_NULL;
  if (field_count(value) == 0 || !is_of_type(value, "&compound-exception"))
    return value;
  Value list = as_record(value)->fields[0];
  return list_length(list) < 0 ? VALUE_NULL : list;
}

static bool take_component(Value *rest, Value *component) {
  *component = is_pair(*rest) ? car(*rest) : *rest;
  *rest = is_pair(*rest) ? cdr(*rest) : VALUE_NULL;
  return is_exception_record(*component);
}

Value exception_field(Value value, const char *type_name, size_t index, Value otherwise) {
  for (Value rest = components_of(value), part; take_component(&rest, &part);) {
    if (index < field_count(part) && is_of_type(part, type_name))
      return as_record(part)->fields[index];
  }
  return otherwise;
}

Value exception_origin(Value exception) {
  return is_error(exception) ? as_error(exception)->who
                             : exception_field(exception, "&origin", 0, VALUE_FALSE);
}

static bool describes_exception(Value component) {
  return !is_of_type(component, "&origin") && !is_of_type(component, "&irritants") &&
         !is_of_type(component, THROWN_TYPE);
}

Value exception_message(Vm *vm, Value exception) {
  Value message = is_error(exception) ? as_error(exception)->message
                                      : exception_field(exception, "&message", 0, VALUE_UNBOUND);
  if (message != VALUE_UNBOUND)
    return message;
  Sink names = scratch_sink(vm);
  for (Value rest = components_of(exception), part; take_component(&rest, &part);) {
    if (describes_exception(part))
      sink_printf(&names, "%s%s", names.length > 0 ? " " : "",
                  symbol_name(as_record_type(as_record(part)->type)->name));
  }
  return string_from_c(vm, names.length > 0 ? sink_text(&names) : "&exception");
}

Value exception_irritants(Vm *vm, Value exception) {
  if (is_error(exception))
    return as_error(exception)->irritants;
  Value irritants = exception_field(exception, "&irritants", 0, VALUE_UNBOUND);
  if (irritants != VALUE_UNBOUND)
    return list_length(irritants) < 0 ? LIST(vm, irritants) : irritants;
  if (exception_field(exception, "&message", 0, VALUE_UNBOUND) != VALUE_UNBOUND)
    return VALUE_NULL;
  ListBuilder fields = EMPTY_LIST_BUILDER;
  for (Value rest = components_of(exception), part; take_component(&rest, &part);) {
    for (size_t i = 0; describes_exception(part) && i < field_count(part); i++)
      list_add(vm, &fields, as_record(part)->fields[i]);
  }
  return fields.head;
}
