// A form that fits goes on one line. Otherwise its first operand follows the operator, and the rest
// go beneath that operand, or are indented if they are a body.
#include "repl/commands/pretty.h"

#include "repl/session/text.h"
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

void pretty_print(Vm *vm, Port *port, Value form, size_t column, size_t width) {
  // Quoted data may be circular, which only the printer can show.
  if (list_length(form) < 1 || is_named(car(form), "quote") || column + FEWEST_COLUMNS > width ||
      fits(vm, form, width - column)) {
    print_to_port(vm, port, form, PRINT_WRITE);
    return;
  }
  port_write_c(vm, port, "(");
  Value head = car(form);
  size_t first = column + 1; // The columns of the first item that is left,
  size_t further = first;    // and of the others.
  if (is_symbol(head) && cdr(form) != VALUE_NULL) {
    first = write_word(vm, port, head, first);
    form = cdr(form);
    if (is_named(head, "let") && is_symbol(car(form)) && cdr(form) != VALUE_NULL) {
      first = write_word(vm, port, car(form), first);
      form = cdr(form);
    }
    bool indents = has_body(head) || first - column > LONGEST_ALIGNED_OPERATOR;
    further = indents ? column + BODY_INDENT : first;
  }
  pretty_print(vm, port, car(form), first, width);
  for (form = cdr(form); form != VALUE_NULL; form = cdr(form)) {
    port_printf(vm, port, "\n%*s", (int)further, "");
    pretty_print(vm, port, car(form), further, width);
  }
  port_write_c(vm, port, ")");
}
