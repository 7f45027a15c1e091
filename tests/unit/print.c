// The bounded printer, error messages and sinks.
#include "vm/io/print.h"

#include "vm/exec/error.h"
#include "vm/exec/source/printable.h"
#include "vm/object/make.h"
#include "vm/object/scratch_text.h"
#include "vm/vm.h"

#include <setjmp.h>
#include <stdarg.h>

#include <cmocka.h>

static int create(void **state) {
  VmOptions options = vm_default_options();
  *state = vm_create(&options);
  return *state ? 0 : 1;
}

static int destroy(void **state) {
  vm_destroy(*state);
  return 0;
}

static void cuts_only_what_does_not_fit(void **state) {
  Vm *vm = *state;
  Value list = LIST(vm, make_fixnum(1), make_fixnum(-23));
  const char *expected[] = {"", "…", "(…", "(1…", "(1 …", "(1 -…", "(1 -2…", "(1 -23)", "(1 -23)"};
  for (size_t columns = 0; columns < COUNT_OF(expected); columns++)
    assert_string_equal(bounded_text(vm, list, columns), expected[columns]);
}

static void counts_display_columns(void **state) {
  Vm *vm = *state;
  char buffer[BOUNDED_BYTES(8)];
  Value wide = string_from_c(vm, "日本語");
  assert_false(print_bounded(vm, wide, buffer, 8).cut);
  BoundedText text = print_bounded(vm, wide, buffer, 5);
  assert_string_equal(buffer, "\"日…");
  assert_true(text.cut);
  assert_int_equal(text.columns, 4);
  assert_int_equal(text.length, strlen(buffer));
}

static void stops_in_text_that_takes_no_columns(void **state) {
  Vm *vm = *state;
  const uint32_t combining_acute = 0x301;
  String *string = allocate_object(vm, TYPE_STRING, 1000);
  for (size_t i = 0; i < 1000; i++)
    string->chars[i] = combining_acute;
  char buffer[BOUNDED_BYTES(10)];
  BoundedText text = print_bounded(vm, tag_object(string), buffer, 10);
  assert_true(text.cut);
  assert_true(text.length < sizeof buffer);
}

static void stops_in_cycles_without_allocating(void **state) {
  Vm *vm = *state;
  Value ring = LIST(vm, intern_c(vm, "a"));
  as_pair(ring)->cdr = ring;
  Value nest = LIST(vm, VALUE_FALSE);
  as_pair(nest)->car = nest;
  uintptr_t top = vm->heap_top;
  char buffer[BOUNDED_BYTES(6)];
  print_bounded(vm, ring, buffer, 6);
  assert_string_equal(buffer, "(a a …");
  print_bounded(vm, nest, buffer, 6);
  assert_string_equal(buffer, "(((((…");
  assert_int_equal(vm->heap_top, top);
}

static void shares_its_columns_among_values(void **state) {
  Vm *vm = *state;
  Value values[] = {make_char('\n'), VALUE_OPTIMIZED_OUT, VALUE_TRUE};
  char buffer[BOUNDED_BYTES(27)];
  print_abridged(vm, (ValueRow){COUNT_OF(values), values, NULL}, buffer, 27);
  assert_string_equal(buffer, "#\\newline <optimized ou… #t");
}

// Rows of nested data, wide characters and characters of no width, at every width.
static void abridges_within_its_columns(void **state) {
  Vm *vm = *state;
  Value ring = LIST(vm, make_fixnum(1), string_from_c(vm, "日本語の名前、日本語の名前、日本語"));
  as_pair(cdr(ring))->cdr = ring;
  Value nest = LIST(vm, VALUE_FALSE, intern_c(vm, "a-rather-long-name-for-a-symbol"));
  as_pair(nest)->car = nest;
  Sink marks = scratch_sink(vm);
  for (size_t i = 0; i < 500; i++)
    sink_put(&marks, "\u0301");
  Value values[] = {ring, nest, make_box(vm, nest), string_from_c(vm, sink_text(&marks)),
                    cons(vm, ring, make_fixnum(42))};
  for (size_t first = 0; first < COUNT_OF(values); first++) {
    for (size_t columns = 0; columns < 200; columns++) {
      char *buffer = test_malloc(BOUNDED_BYTES(columns));
      ValueRow row = {COUNT_OF(values) - first, values + first, NULL};
      BoundedText text = print_abridged(vm, row, buffer, columns);
      assert_in_range(text.columns, 0, columns);
      assert_int_equal(text.length, strlen(buffer));
      assert_int_equal(text.columns, u8_strwidth((const uint8_t *)buffer, "UTF-8"));
      assert_true(columns == 0 || strstr(buffer, "…"));
      test_free(buffer);
    }
  }
}

static void gives_the_size_of_a_huge_number(void **state) {
  Vm *vm = *state;
  Bignum *number = allocate_object(vm, TYPE_BIGNUM, 1001);
  number->size = 1000;
  memset(number->limbs, 0xFF, 1000 * sizeof number->limbs[0]);
  assert_string_equal(bounded_text(vm, tag_object(number), 80), "#<number of 64000 bits>");
}

static void keeps_a_message_on_one_line(void **state) {
  Vm *vm = *state;
  Value irritants = LIST(vm, string_from_c(vm, "\033[2J"), make_fixnum(5));
  Value error = make_error(vm, ERROR_GENERAL, string_from_c(vm, "two\nlines:"), irritants);
  assert_string_equal(condition_message(vm, error), "two\\nlines: \"\\x1b;[2J\" 5");
  assert_string_equal(condition_message(vm, make_fixnum(42)), "uncaught exception: 42");
}

static void every_sink_takes_the_same_text(void **state) {
  Vm *vm = *state;
  const int wide = 5000; // Wider than any buffer that a sink starts with.
  Port *port = as_port(open_memory_output(vm, PORT_TEXTUAL));
  Sink sinks[] = {{0}, scratch_sink(vm), port_sink(vm, port)};
  for (Sink *sink = sinks; sink < sinks + COUNT_OF(sinks); sink++) {
    sink_put(sink, "");
    sink_escaped(sink, "é\n\0\033", 5);
    sink_printf(sink, "%*d", wide, 7);
    sink_escaped_json(sink, "\177a\177", 3);
  }
  sink_flush(&sinks[2]);
  const char *expected = scratch_printf(vm, "é\\n\\x0;\\x1b;%*d\\u007Fa\\u007F", wide, 7);
  assert_string_equal(sink_text(&sinks[0]), expected);
  assert_string_equal(sink_text(&sinks[1]), expected);
  assert_int_equal(port->end, strlen(expected));
  assert_memory_equal(port->buffer, expected, port->end);
  free(sinks[0].bytes);
}

int main(void) {
  const struct CMUnitTest tests[] = {
      cmocka_unit_test(cuts_only_what_does_not_fit),
      cmocka_unit_test(counts_display_columns),
      cmocka_unit_test(stops_in_text_that_takes_no_columns),
      cmocka_unit_test(stops_in_cycles_without_allocating),
      cmocka_unit_test(shares_its_columns_among_values),
      cmocka_unit_test(abridges_within_its_columns),
      cmocka_unit_test(gives_the_size_of_a_huge_number),
      cmocka_unit_test(keeps_a_message_on_one_line),
      cmocka_unit_test(every_sink_takes_the_same_text),
  };
  return cmocka_run_group_tests(tests, create, destroy);
}
