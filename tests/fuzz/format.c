// Format strings. An input is a template, and a last line with the arguments as data. An error
// must be the formatter's own, and not that of some procedure that it happens to use.
#include "tests/fuzz/fuzz.h"
#include "vm/exec/error.h"
#include "vm/front/front.h"
#include "vm/front/read/reader.h"
#include "vm/io/print.h"

#include <ctype.h>

typedef struct Formatting {
  FuzzInput input;
  const char *procedure;
} Formatting;

// The procedure and its arguments, as a vector.
static Value read_call(Vm *vm, void *context) {
  const Formatting *formatting = context;
  FuzzInput input = formatting->input;
  const char *newline = memrchr(input.text, '\n', input.length);
  size_t length = newline ? (size_t)(newline - input.text) : input.length;
  ListBuilder call = EMPTY_LIST_BUILDER;
  list_add(vm, &call, system_value(vm, formatting->procedure));
  list_add(vm, &call, VALUE_FALSE);
  list_add(vm, &call, string_from_utf8(vm, input.text, length));
  Value data = open_memory_input(vm, input.text + length, input.length - length, PORT_TEXTUAL);
  for (Value datum; (datum = read_datum(vm, as_port(data))) != VALUE_EOF;)
    list_add(vm, &call, datum);
  return vector_of_items(vm, call.head);
}

static bool is_fit_error(Vm *vm, Value condition, const char *procedure) {
  const ErrorObject *error = as_error(condition);
  return error->who == intern_c(vm, procedure) || error->kind == make_fixnum(ERROR_HEAP_LIMIT) ||
         error->kind == make_fixnum(ERROR_STACK_LIMIT);
}

static void format_with(Vm *vm, FuzzInput input, const char *procedure) {
  Outcome call = vm_protect(vm, read_call, &(Formatting){input, procedure});
  if (call.kind != OUTCOME_RETURNED)
    return;
  const Value *items = as_vector(call.value)->items;
  Outcome outcome = vm_call(vm, items[0], object_length(call.value) - 1, items + 1);
  if (fuzz_settle(vm, outcome) && !is_string(outcome.value))
    fuzz_fail("%s gives no string", procedure);
  if (outcome.kind == OUTCOME_RAISED && !is_fit_error(vm, outcome.value, procedure))
    fuzz_fail("%s fails with: %s", procedure, condition_message(vm, outcome.value));
}

// A width or a number of places in the millions is allowed, and takes seconds.
static bool has_costly_parameter(FuzzInput input) {
  size_t digits = 0;
  for (size_t i = 0; i <= input.length; i++) {
    if (i < input.length && isdigit((unsigned char)input.text[i]))
      digits += digits > 0 || input.text[i] != '0';
    else if (digits >= strlen("10000") && digits <= strlen("10000000"))
      return true;
    else
      digits = 0;
  }
  return false;
}

void fuzz_format(Vm *vm, FuzzInput input) {
  if (has_costly_number(input) || has_costly_parameter(input))
    return;
  format_with(vm, input, "format");
  format_with(vm, input, "simple-format");
}
