// Between syntax objects and plain data.
#include "vm/front/read/syntax.h"

#include "vm/base/memory.h"
#include "vm/exec/error.h"

static bool is_compound(Value value) {
  return is_pair(value) || is_vector(value);
}

Value syntax_from_datum(Vm *vm, Value datum, Position position) {
  if (is_syntax(datum))
    return datum;
  if (!is_compound(datum))
    return make_syntax(vm, datum, position);
  Value syntax = make_syntax(vm, VALUE_UNBOUND, position);
  as_syntax(syntax)->plain = datum;
  return syntax;
}

static Value wrap_list(Vm *vm, Value list, Position position) {
  ListBuilder items = EMPTY_LIST_BUILDER;
  Value tortoise = list;
  for (size_t count = 0; is_pair(list); count++) {
    list_add(vm, &items, syntax_from_datum(vm, car(list), position));
    list = cdr(list);
    if (count % 2 == 1)
      tortoise = cdr(tortoise);
    if (list == tortoise)
      raise_error_at(vm, position, ERROR_SYNTAX, VALUE_NULL,
                     "a circular list may appear in code only under quote");
  }
  if (list == VALUE_NULL)
    return items.head;
  Value tail = syntax_from_datum(vm, list, position);
  Value content = syntax_content(vm, tail);
  return list_finish(&items, is_pair(content) || content == VALUE_NULL ? content : tail);
}

static Value wrap_vector(Vm *vm, Value vector, Position position) {
  Value items = make_vector(vm, object_length(vector), VALUE_FALSE);
  for (size_t i = 0; i < object_length(vector); i++)
    as_vector(items)->items[i] = syntax_from_datum(vm, as_vector(vector)->items[i], position);
  return items;
}

Value syntax_open(Vm *vm, Value syntax) {
  Value plain = as_syntax(syntax)->plain;
  Position position = syntax_position(syntax);
  Value content =
      is_pair(plain) ? wrap_list(vm, plain, position) : wrap_vector(vm, plain, position);
  heap_store(vm, &as_syntax(syntax)->content, content);
  return content;
}

// Slots of new data that still hold syntax objects.
typedef ARRAY(Value *) Slots;

// Strips what needs no copying at once, and leaves the rest for later.
static void strip_slot(Vm *vm, Slots *unstripped, Value *slot) {
  const Syntax *syntax = as_syntax(*slot);
  if (syntax->content == VALUE_UNBOUND)
    *slot = syntax->plain;
  else if (!is_compound(syntax->content))
    *slot = syntax->content;
  else
    SCRATCH_PUSH(vm, *unstripped, slot);
}

static Value strip_list(Vm *vm, Slots *unstripped, Value items) {
  ListBuilder list = EMPTY_LIST_BUILDER;
  for (; is_pair(items); items = cdr(items)) {
    list_add(vm, &list, car(items));
    strip_slot(vm, unstripped, &as_pair(list.last)->car);
  }
  list_finish(&list, items);
  if (items != VALUE_NULL)
    strip_slot(vm, unstripped, &as_pair(list.last)->cdr);
  return list.head;
}

static Value strip_vector(Vm *vm, Slots *unstripped, Value items) {
  Value vector = make_vector(vm, object_length(items), VALUE_FALSE);
  for (size_t i = 0; i < object_length(items); i++) {
    as_vector(vector)->items[i] = as_vector(items)->items[i];
    strip_slot(vm, unstripped, &as_vector(vector)->items[i]);
  }
  return vector;
}

// Each list or vector remembers its datum, so what a macro has shared is stripped once.
Value syntax_to_datum(Vm *vm, Value syntax) {
  Slots unstripped = {0};
  Value datum = syntax;
  strip_slot(vm, &unstripped, &datum);
  while (unstripped.count > 0) {
    Value *slot = unstripped.items[--unstripped.count];
    Syntax *next = as_syntax(*slot);
    if (next->plain == VALUE_UNBOUND)
      heap_store(vm, &next->plain,
                 is_pair(next->content) ? strip_list(vm, &unstripped, next->content)
                                        : strip_vector(vm, &unstripped, next->content));
    *slot = next->plain;
  }
  return datum;
}

Value vector_of_items(Vm *vm, Value list) {
  Value vector = make_vector(vm, (size_t)list_length(list), VALUE_FALSE);
  for (Value *slot = as_vector(vector)->items; is_pair(list); list = cdr(list))
    *slot++ = car(list);
  return vector;
}

Value items_of_vector(Vm *vm, Value vector) {
  return make_list(vm, object_length(vector), as_vector(vector)->items);
}
