// Sonde's own messages about a program's data, in which no control character is left as it is.
#include "vm/exec/builtin.h"
#include "vm/exec/source/printable.h"
#include "vm/io/print.h"
#include "vm/object/exceptions.h"
#include "vm/object/scratch_text.h"

enum {
  IRRITANT_COLUMNS = 100,
  IRRITANT_COUNT = 10,
};

static void put_irritant(Sink *out, Value value) {
  char text[BOUNDED_BYTES(IRRITANT_COLUMNS)];
  sink_escaped(out, text, print_bounded(out->vm, value, text, IRRITANT_COLUMNS).length);
}

static void put_message(Sink *out, Value message) {
  if (!is_string(message)) {
    put_irritant(out, message);
    return;
  }
  size_t length;
  const char *text = string_to_utf8(out->vm, message, &length);
  sink_escaped(out, text, length);
}

static void put_irritants(Sink *out, Value irritants) {
  for (size_t count = 0; is_pair(irritants); irritants = cdr(irritants), count++) {
    if (out->length > 0 && out->bytes[out->length - 1] != ' ')
      sink_put(out, " ");
    if (count == IRRITANT_COUNT) {
      sink_put(out, "…");
      return;
    }
    put_irritant(out, car(irritants));
  }
}

char *condition_message(Vm *vm, Value condition) {
  Sink out = scratch_sink(vm);
  if (!is_exception(condition)) {
    sink_put(&out, "uncaught exception: ");
    put_irritant(&out, condition);
    return sink_text(&out);
  }
  Value origin = exception_origin(condition);
  if (is_symbol(origin))
    sink_escaped(&out, symbol_name(origin), object_length(origin));
  else if (origin != VALUE_FALSE)
    put_message(&out, origin);
  sink_put(&out, origin == VALUE_FALSE ? "" : ": ");
  put_message(&out, exception_message(vm, condition));
  put_irritants(&out, exception_irritants(vm, condition));
  return sink_text(&out);
}

BUILTIN(condition_text, "%condition-text", 1, 1, "object", "What it says if it goes uncaught.") {
  return string_from_c(vm, condition_message(vm, argv[0]));
}

BUILTIN(shown, "%shown", 1, 1, "object",
        "What `display` prints, with control characters escaped.") {
  size_t length;
  const char *text = print_to_text(vm, argv[0], PRINT_DISPLAY, &length);
  Sink out = scratch_sink(vm);
  sink_escaped(&out, text, length);
  return string_from_utf8(vm, sink_text(&out), out.length);
}
