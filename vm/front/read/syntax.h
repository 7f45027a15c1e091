// Syntax objects: data with positions, whose identifiers remember the macros that introduced them.
//
// The items of a list or vector are syntax objects, and so is a dotted tail; the pairs between are
// bare. Plain data, as given to `eval` or written with a datum label, is wrapped one level at a
// time, when something looks inside; so a quoted constant keeps its identity and its cycles.
//
// Nothing here collects, and the depth of the data does not touch the C stack.
#pragma once

#include "vm/base/position.h"
#include "vm/object/make.h"

// `content` is an atom, or a list or vector of syntax objects.
static inline Value make_syntax(Vm *vm, Value content, Position position) {
  Syntax *syntax = allocate_object(vm, TYPE_SYNTAX, FIELD_COUNT(Syntax));
  syntax->content = content;
  syntax->position = make_fixnum((int64_t)position);
  syntax->name = is_symbol(content) ? content : VALUE_UNBOUND;
  return tag_object(syntax);
}

// Every part of the result has the one position, but for those that are syntax objects already.
Value syntax_from_datum(Vm *vm, Value datum, Position position);

Value syntax_to_datum(Vm *vm, Value syntax);

static inline Position syntax_position(Value syntax) {
  return (Position)fixnum_value(as_syntax(syntax)->position);
}

Value syntax_open(Vm *vm, Value syntax);

// An atom, or a list or vector of syntax objects. Raises a syntax error for a circular list.
static inline Value syntax_content(Vm *vm, Value syntax) {
  Value content = as_syntax(syntax)->content;
  return LIKELY(content != VALUE_UNBOUND) ? content : syntax_open(vm, syntax);
}

static inline Value identifier_name(Value identifier) {
  return as_syntax(identifier)->name;
}

// Both take and give items as they are. The list is proper.
Value vector_of_items(Vm *vm, Value list);
Value items_of_vector(Vm *vm, Value vector);
