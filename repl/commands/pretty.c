// A form that fits goes on one line. Otherwise its first operand follows the operator, and the rest
// go beneath that operand, or are indented if they are a body. A record has a line for each field.
#include "repl/commands/pretty.h"

#include "repl/session/text.h"
#include "vm/api/code.h"
#include "vm/api/io.h"
#include "vm/api/values.h"

enum {
  BODY_INDENT = 2,
  LONGEST_ALIGNED_OPERATOR = 12,
  FEWEST_COLUMNS = 16, // With less room than this, breaking lines no longer helps.
};

static const char *const binding_forms[] = {"define", "define-values", "lambda",  "let",
                                            "let*",   "letrec",        "letrec*", "do"};

static bool is_named(Value value, const char *name) {
  return is_symbol(value) && strcmp(symbol_name(value), name) == 0;
}

static bool has_body(Value head) {
  for (size_t i = 0; i < COUNT_OF(binding_forms); i++) {
    if (is_named(head, binding_forms[i]))
      return true;
  }
  return false;
}

// Whether it can be broken into lines. A quotation in code is left whole.
static bool has_parts(Value form) {
  return is_record(form) || is_vector(form) || (is_pair(form) && !is_named(car(form), "quote"));
}

static bool fits(Vm *vm, Value form, size_t columns) {
  return !print_bounded(vm, form, heap_scratch(vm, BOUNDED_BYTES(columns)), columns).cut;
}

// Writes a symbol and a space, and returns the column after them.
static size_t write_word(Vm *vm, Port *port, Value symbol, size_t column) {
  size_t length;
  const char *text = print_to_text(vm, symbol, PRINT_WRITE, &length);
  port_printf(vm, port, "%s ", text);
  return column + text_columns(text, length) + 1;
}

static void begin_line(Vm *vm, Port *port, size_t column) {
  port_printf(vm, port, "\n%*s", (int)column, "");
}

static void print_list(Vm *vm, Port *port, Value form, size_t column, size_t width) {
  port_write_c(vm, port, "(");
  Value head = car(form);
  size_t first = column + 1; // The columns of the first item that is left,
  size_t further = first;    // and of the others.
  if (is_symbol(head) && is_pair(cdr(form))) {
    first = write_word(vm, port, head, first);
    form = cdr(form);
    if (is_named(head, "let") && is_symbol(car(form)) && is_pair(cdr(form))) {
      first = write_word(vm, port, car(form), first);
      form = cdr(form);
    }
    bool indents = has_body(head) || first - column > LONGEST_ALIGNED_OPERATOR;
    further = indents ? column + BODY_INDENT : first;
  }
  pretty_print(vm, port, car(form), first, width);
  for (form = cdr(form); is_pair(form); form = cdr(form)) {
    begin_line(vm, port, further);
    pretty_print(vm, port, car(form), further, width);
  }
  if (form != VALUE_NULL) {
    begin_line(vm, port, further);
    port_write_c(vm, port, ". ");
    pretty_print(vm, port, form, further + strlen(". "), width);
  }
  port_write_c(vm, port, ")");
}

static void print_vector(Vm *vm, Port *port, Fields items, size_t column, size_t width) {
  port_write_c(vm, port, "#(");
  column += strlen("#(");
  for (size_t i = 0; i < items.count; i++) {
    if (i > 0)
      begin_line(vm, port, column);
    pretty_print(vm, port, items.next[i], column, width);
  }
  port_write_c(vm, port, ")");
}

static const char *name_text(Vm *vm, Value name) {
  return is_symbol(name) ? safe_text(vm, symbol_name(name)) : "";
}

// A value that does not fit beside its field's name goes under it, so that nesting costs few
// columns.
static void print_record(Vm *vm, Port *port, Value record, size_t column, size_t width) {
  const RecordType *type = as_record_type(as_record(record)->type);
  Fields fields = printed_fields(record);
  port_printf(vm, port, "#<%s", name_text(vm, type->name));
  column += BODY_INDENT;
  for (size_t i = 0; i < fields.count; i++) {
    const char *name = name_text(vm, as_vector(type->field_names)->items[i]);
    begin_line(vm, port, column);
    port_printf(vm, port, "%s:", name);
    size_t start = column + text_columns(name, strlen(name)) + strlen(": ");
    if (has_parts(fields.next[i]) && (start >= width || !fits(vm, fields.next[i], width - start))) {
      start = column + BODY_INDENT;
      begin_line(vm, port, start);
    } else {
      port_write_c(vm, port, " ");
    }
    pretty_print(vm, port, fields.next[i], start, width);
  }
  port_write_c(vm, port, ">");
}

void pretty_print(Vm *vm, Port *port, Value form, size_t column, size_t width) {
  bool is_plain_struct = is_record(form) && !names_its_fields(as_record(form)->type);
  if (!has_parts(form) || is_plain_struct || column + FEWEST_COLUMNS > width ||
      fits(vm, form, width - column))
    print_to_port(vm, port, form, PRINT_WRITE);
  else if (is_record(form))
    print_record(vm, port, form, column, width);
  else if (is_vector(form))
    print_vector(vm, port, printed_fields(form), column, width);
  else
    print_list(vm, port, form, column, width);
}
