// Sonde's own messages about a program's data, in which no control character is left as it is.
#include "vm/exec/builtin.h"
#include "vm/io/printer.h"

enum {
  IRRITANT_COLUMNS = 100,
  IRRITANT_COUNT = 10,
};

static void put_irritant(Printer *printer, Value value) {
  char text[BOUNDED_BYTES(IRRITANT_COLUMNS)];
  put_escaped(printer, text, print_bounded(printer->vm, value, text, IRRITANT_COLUMNS).length);
}

static void put_message(Printer *printer, Value message) {
  if (!is_string(message)) {
    put_irritant(printer, message);
    return;
  }
  size_t length;
  const char *text = string_to_utf8(printer->vm, message, &length);
  put_escaped(printer, text, length);
}

static void put_irritants(Printer *printer, Value irritants) {
  for (size_t count = 0; is_pair(irritants); irritants = cdr(irritants), count++) {
    if (printer->length > 0 && printer->buffer[printer->length - 1] != ' ')
      put_char(printer, ' ');
    if (count == IRRITANT_COUNT) {
      put_escaped(printer, "…", strlen("…"));
      return;
    }
    put_irritant(printer, car(irritants));
  }
}

char *condition_message(Vm *vm, Value condition) {
  Printer printer = make_text_printer(vm);
  if (!is_error(condition)) {
    put_c(&printer, "uncaught exception: ");
    put_irritant(&printer, condition);
    return printer.buffer;
  }
  const ErrorObject *error = as_error(condition);
  if (is_symbol(error->who)) {
    put_name(&printer, error->who);
    put_c(&printer, ": ");
  }
  put_message(&printer, error->message);
  put_irritants(&printer, error->irritants);
  return printer.buffer;
}

BUILTIN(condition_text, "%condition-text", 1, 1, "object", "What it says if it goes uncaught.") {
  return string_from_c(vm, condition_message(vm, argv[0]));
}

BUILTIN(shown, "%shown", 1, 1, "object",
        "What `display` prints, with control characters escaped.") {
  size_t length;
  const char *text = print_to_text(vm, argv[0], PRINT_DISPLAY, &length);
  Printer printer = make_text_printer(vm);
  put_escaped(&printer, text, length);
  return string_from_utf8(vm, printer.buffer, printer.length);
}
