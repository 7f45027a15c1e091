// Number syntax. An input is a byte that chooses a radix, and then text. What parses must come back
// the same once it is written, and a decimal that strtod() also reads must have the same value.
#include "vm/number/number.h"

#include "tests/fuzz/fuzz.h"
#include "vm/object/make.h"

enum {
  DECIMAL = 10
};

static void check_round_trip(Vm *vm, Value number, int radix) {
  const char *text = number_to_text(vm, number, radix);
  if (!numbers_eqv(number, parse_number(vm, text, strlen(text), radix)))
    fuzz_fail("%s is written in radix %d as %s, which reads as something else",
              number_to_text(vm, number, DECIMAL), radix, text);
}

static void check_against_strtod(Vm *vm, Value number, FuzzInput input) {
  char *text = memcpy(heap_scratch(vm, input.length + 1), input.text, input.length);
  char *end;
  double expected = strtod(text, &end);
  if (*end == '\0' && number_to_double(vm, number) != expected)
    fuzz_fail("%s reads as %s, not %.17g", text, number_to_text(vm, number, DECIMAL), expected);
}

static Value check_text(Vm *vm, FuzzInput input, int radix) {
  Value number = parse_number(vm, input.text, input.length, radix);
  if (is_number(number)) {
    check_round_trip(vm, number, DECIMAL);
    check_round_trip(vm, number, radix);
  }
  return number;
}

static Value check_input(Vm *vm, void *context) {
  const FuzzInput *input = context;
  int radix = MIN_RADIX + (uint8_t)input->text[0] % (MAX_RADIX - MIN_RADIX + 1);
  FuzzInput rest = {input->text + 1, input->length - 1};
  check_text(vm, rest, radix);
  Value decimal = check_text(vm, rest, DECIMAL);
  if (is_real(decimal))
    check_against_strtod(vm, decimal, rest);
  double bits;
  if (rest.length == sizeof bits) {
    memcpy(&bits, rest.text, sizeof bits);
    check_round_trip(vm, make_flonum(vm, bits), radix);
  }
  return VALUE_UNSPECIFIED;
}

void fuzz_number(Vm *vm, FuzzInput input) {
  if (input.length > 0 && !has_costly_number(input))
    fuzz_must(vm, check_input, &input);
}
