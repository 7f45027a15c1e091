// The reader, on a port and on a source. What it reads must come back the same once it is written.
// A source is read in R7RS's syntax, in Guile's, and in Guile's with other read options.
#include "vm/front/read/reader.h"

#include "tests/fuzz/fuzz.h"
#include "vm/front/read/lexer.h"
#include "vm/hash/equal.h"
#include "vm/io/print.h"

static Port *port_on(Vm *vm, const char *text, size_t length) {
  return as_port(open_memory_input(vm, text, length, PORT_TEXTUAL));
}

static SourceId source_of(Vm *vm, const char *text, size_t length) {
  SourceId source = source_create(vm, "<fuzz>");
  source_append(vm, source, text, length);
  return source;
}

static Value check_round_trip(Vm *vm, void *context) {
  Value datum = *(Value *)context;
  size_t length;
  const char *text = print_to_text(vm, datum, PRINT_WRITE_SHARED, &length);
  Port *port = port_on(vm, text, length);
  if (!is_equal(vm, datum, read_datum(vm, port)) || read_datum(vm, port) != VALUE_EOF)
    fuzz_fail("this reads from a port as something else: %s", text);
  Cursor cursor = source_start(source_of(vm, text, length));
  if (!is_equal(vm, datum, syntax_to_datum(vm, read_syntax(vm, &cursor))))
    fuzz_fail("this reads from a source as something else: %s", text);
  bounded_text(vm, datum, length % 80);
  return VALUE_UNSPECIFIED;
}

static void check_datum(Vm *vm, Value datum) {
  heap_pause(vm);
  fuzz_must(vm, check_round_trip, &datum);
  heap_resume(vm);
}

static Value read_as_port(Vm *vm, void *context) {
  const FuzzInput *input = context;
  Port *port = port_on(vm, input->text, input->length);
  for (Value datum; (datum = read_datum(vm, port)) != VALUE_EOF;)
    check_datum(vm, datum);
  return VALUE_UNSPECIFIED;
}

typedef struct Reading {
  FuzzInput input;
  Dialect dialect;
  unsigned options; // A set of ReadOption, besides the dialect's own.
} Reading;

// As the REPL does, with text that comes in two parts.
static Value read_as_source(Vm *vm, void *context) {
  const Reading *reading = context;
  const FuzzInput *input = &reading->input;
  const char *newline = memchr(input->text, '\n', input->length);
  size_t first = newline ? (size_t)(newline + 1 - input->text) : 0;
  Cursor cursor = source_start(source_of(vm, input->text, first));
  source_set_dialect(vm, cursor.source, reading->dialect);
  cursor.directives.enabled = reading->options;
  read_syntax_if_complete(vm, &cursor);
  source_append(vm, cursor.source, input->text + first, input->length - first);
  for (Value form; (form = read_syntax(vm, &cursor)) != VALUE_EOF;) {
    size_t length;
    if (!position_line_text(vm, syntax_position(form), &length))
      fuzz_fail("a form is on no line: %s", position_text(vm, syntax_position(form)));
    syntax_to_datum(vm, form);
  }
  return VALUE_UNSPECIFIED;
}

void fuzz_reader(Vm *vm, FuzzInput input) {
  if (has_costly_number(input))
    return;
  fuzz_try(vm, read_as_port, &input);
  fuzz_try(vm, read_as_source, &(Reading){input, DIALECT_PLAIN, 0});
  fuzz_try(vm, read_as_source, &(Reading){input, DIALECT_GUILE, 0});
  // The length chooses the options, so that an input stays plain text.
  fuzz_try(vm, read_as_source, &(Reading){input, DIALECT_GUILE, input.length % READ_POSITIONS});
}
