// Characters, which are Unicode scalar values. Nothing here depends on the locale.
#include "vm/base/unicode.h"
#include "vm/builtins/data/sequence.h"

#include <unicase.h>
#include <unictype.h>

enum {
  CAPITAL_I_WITH_DOT = 0x130,
};

BUILTIN(is_char, "char?", 1, 1, "object", "Whether the object is a character.", INTRINSIC_IS_CHAR) {
  return make_boolean(is_char(argv[0]));
}

BUILTIN(char_to_integer, "char->integer", 1, 1, "char", "The character's code point.",
        INTRINSIC_CHAR_TO_INTEGER) {
  return make_fixnum(char_argument(vm, argv, 0));
}

BUILTIN(integer_to_char, "integer->char", 1, 1, "integer", "The character with that code point.",
        INTRINSIC_INTEGER_TO_CHAR) {
  int64_t code_point = range_argument(vm, argv, 0, 0, LAST_CODE_POINT);
  if (code_point >= FIRST_SURROGATE && code_point <= LAST_SURROGATE)
    raise_error(vm, ERROR_OUT_OF_RANGE, LIST(vm, argv[0]), "a surrogate is not a character:");
  return make_char((uint32_t)code_point);
}

// libunistring has only the full folding; where that gives several characters, the simple one is
// the lower case, but for one letter that has none.
uint32_t fold_case(uint32_t code_point) {
  if (code_point < ASCII_LIMIT)
    return ascii_downcase(code_point);
  uint32_t folded[LONGEST_CASE_MAPPING];
  size_t length = COUNT_OF(folded);
  u32_casefold(&code_point, 1, NULL, NULL, folded, &length);
  if (length == 1)
    return folded[0];
  return code_point == CAPITAL_I_WITH_DOT ? code_point : uc_tolower(code_point);
}

static inline Value compare(Vm *vm, size_t argc, const Value *argv, unsigned order, bool fold) {
  bool holds = true;
  uint32_t previous = 0;
  for (size_t i = 0; i < argc; i++) {
    uint32_t next = char_argument(vm, argv, i);
    next = fold ? fold_case(next) : next;
    holds &= i == 0 || (order_of(previous, next) & order);
    previous = next;
  }
  return make_boolean(holds);
}

#define X(id, ending, order, words)                                                    \
  BUILTIN(char_##id, "char" ending, 1, MANY, "char ...",                               \
          "Whether each is " words " the next, by code point.", INTRINSIC_CHAR_##id) { \
    return compare(vm, argc, argv, order, false);                                      \
  }                                                                                    \
  BUILTIN(char_ci_##id, "char-ci" ending, 1, MANY, "char ...",                         \
          "Whether each is " words " the next, once their case is folded.") {          \
    return compare(vm, argc, argv, order, true);                                       \
  }
ORDERINGS(X)
#undef X

static bool is_decimal_digit(uint32_t code_point) {
  return uc_decimal_value(code_point) >= 0;
}

#define CHAR_CLASS(id, name, test, words)                                                        \
  BUILTIN(id, name, 1, 1, "char", "Whether the character is " words ".", INTRINSIC_CHAR_TABLE) { \
    return make_boolean(test(char_argument(vm, argv, 0)));                                       \
  }

CHAR_CLASS(is_alphabetic, "char-alphabetic?", uc_is_property_alphabetic, "a letter")
CHAR_CLASS(is_numeric, "char-numeric?", is_decimal_digit, "a decimal digit, in any script")
CHAR_CLASS(is_whitespace, "char-whitespace?", uc_is_property_white_space, "white space")
CHAR_CLASS(is_upper_case, "char-upper-case?", uc_is_property_uppercase, "in upper case")
CHAR_CLASS(is_lower_case, "char-lower-case?", uc_is_property_lowercase, "in lower case")

BUILTIN(digit_value, "digit-value", 1, 1, "char", "The value of a decimal digit, or else #f.",
        INTRINSIC_CHAR_TABLE) {
  int value = uc_decimal_value(char_argument(vm, argv, 0));
  return value < 0 ? VALUE_FALSE : make_fixnum(value);
}

BUILTIN(char_upcase, "char-upcase", 1, 1, "char", "The character in upper case.",
        INTRINSIC_CHAR_TABLE) {
  return make_char(uc_toupper(char_argument(vm, argv, 0)));
}

BUILTIN(char_downcase, "char-downcase", 1, 1, "char", "The character in lower case.",
        INTRINSIC_CHAR_TABLE) {
  return make_char(uc_tolower(char_argument(vm, argv, 0)));
}

BUILTIN(char_foldcase, "char-foldcase", 1, 1, "char", "The character with its case folded.") {
  return make_char(fold_case(char_argument(vm, argv, 0)));
}
