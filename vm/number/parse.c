// Reading numbers from text, by the grammar of R7RS section 7.1.1. Beyond it, a point is allowed
// in any radix, and s, f, d and l mark an exponent as e does.
//
// The whole text is scanned before any value is built, so that a symbol which merely starts like a
// number costs no arithmetic.

#include "vm/number/tower.h"

#include <float.h>
#include <stdio.h>

enum {
  DECIMAL = 10,
  NOT_A_DIGIT = MAX_RADIX
};

typedef enum Exactness {
  EXACTNESS_AS_WRITTEN,
  EXACTNESS_EXACT,
  EXACTNESS_INEXACT,
} Exactness;

typedef struct Scanner {
  const char *next;
  const char *end;
  int radix;
  Exactness exactness;
} Scanner;

typedef struct Span {
  const char *start;
  size_t length;
} Span;

typedef enum Form {
  FORM_INTEGER,
  FORM_FRACTION,
  FORM_POSITIONAL, // With a point, an exponent or both.
  FORM_INFINITY,
  FORM_NAN,
} Form;

// The text of one real number.
typedef struct Numeral {
  Form form;
  char sign;   // '+', '-' or 0.
  Span first;  // The digits before the point or the slash,
  Span second; // and those after it.
  int64_t exponent;
} Numeral;

// Scanning.

static int lower_case(char byte) {
  return byte >= 'A' && byte <= 'Z' ? byte - 'A' + 'a' : byte;
}

static int digit_value(char byte) {
  if (byte >= '0' && byte <= '9')
    return byte - '0';
  int letter = lower_case(byte);
  return letter >= 'a' && letter <= 'z' ? letter - 'a' + DECIMAL : NOT_A_DIGIT;
}

static bool at_end(const Scanner *scanner) {
  return scanner->next == scanner->end;
}

// Passes over `word`, in either case, if it comes next.
static inline bool accept(Scanner *scanner, const char *word) {
  const char *next = scanner->next;
  for (; *word; word++, next++)
    if (next == scanner->end || lower_case(*next) != *word)
      return false;
  scanner->next = next;
  return true;
}

static char scan_sign(Scanner *scanner) {
  if (accept(scanner, "+"))
    return '+';
  return accept(scanner, "-") ? '-' : '\0';
}

static Span scan_digits(Scanner *scanner) {
  const char *start = scanner->next;
  while (!at_end(scanner) && digit_value(*scanner->next) < scanner->radix)
    scanner->next++;
  return (Span){start, scanner->next - start};
}

static bool scan_prefixes(Scanner *scanner) {
  static const struct {
    const char *letter;
    int radix;
    Exactness exactness;
  } prefixes[] = {
      {"b", .radix = 2},
      {"o", .radix = 8},
      {"d", .radix = 10},
      {"x", .radix = 16},
      {"e", .exactness = EXACTNESS_EXACT},
      {"i", .exactness = EXACTNESS_INEXACT},
  };
  bool has_radix = false;
  while (accept(scanner, "#")) {
    size_t index = 0;
    while (index < COUNT_OF(prefixes) && !accept(scanner, prefixes[index].letter))
      index++;
    if (index == COUNT_OF(prefixes))
      return false;
    if (prefixes[index].radix != 0 && !has_radix) {
      scanner->radix = prefixes[index].radix;
      has_radix = true;
    } else if (prefixes[index].radix == 0 && scanner->exactness == EXACTNESS_AS_WRITTEN) {
      scanner->exactness = prefixes[index].exactness;
    } else {
      return false;
    }
  }
  return true;
}

// An exponent stops growing once no text in memory could have the digits to offset it.
static bool scan_exponent(Scanner *scanner, Numeral *numeral) {
  const int64_t beyond_any_text = (int64_t)1 << 56;
  if (at_end(scanner) || scanner->radix != DECIMAL || *scanner->next == '\0' ||
      !strchr("esfdl", lower_case(*scanner->next)))
    return true;
  scanner->next++;
  char sign = scan_sign(scanner);
  Span digits = scan_digits(scanner);
  int64_t exponent = 0;
  for (size_t index = 0; index < digits.length && exponent < beyond_any_text; index++)
    exponent = exponent * DECIMAL + digit_value(digits.start[index]);
  numeral->form = FORM_POSITIONAL;
  numeral->exponent = sign == '-' ? -exponent : exponent;
  return digits.length > 0;
}

static bool is_all_zeros(Span digits) {
  for (size_t index = 0; index < digits.length; index++)
    if (digits.start[index] != '0')
      return false;
  return true;
}

static bool scan_numeral(Scanner *scanner, Numeral *numeral) {
  *numeral = (Numeral){.sign = scan_sign(scanner)};
  if (numeral->sign && accept(scanner, "inf.0"))
    numeral->form = FORM_INFINITY;
  else if (numeral->sign && accept(scanner, "nan.0"))
    numeral->form = FORM_NAN;
  if (numeral->form != FORM_INTEGER)
    return scanner->exactness != EXACTNESS_EXACT;

  numeral->first = scan_digits(scanner);
  if (accept(scanner, "/")) {
    numeral->form = FORM_FRACTION;
    numeral->second = scan_digits(scanner);
    return numeral->first.length > 0 && !is_all_zeros(numeral->second);
  }
  if (accept(scanner, ".")) {
    numeral->form = FORM_POSITIONAL;
    numeral->second = scan_digits(scanner);
  }
  return numeral->first.length + numeral->second.length > 0 && scan_exponent(scanner, numeral);
}

static bool scan_last_numeral(Scanner *scanner, Numeral *numeral) {
  return scan_numeral(scanner, numeral) && at_end(scanner);
}

// A sign, a numeral that may be left out if it is 1, and an i that ends the text. The i is taken
// off first, since in the highest radices it is also a digit.
static bool scan_imaginary(Scanner scanner, Numeral *numeral) {
  if (at_end(&scanner) || lower_case(*--scanner.end) != 'i')
    return false;
  Scanner after_sign = scanner;
  *numeral = (Numeral){.sign = scan_sign(&after_sign), .first = {"1", 1}};
  return numeral->sign && (at_end(&after_sign) || scan_last_numeral(&scanner, numeral));
}

// Building values.

// Appends digits to a number; false if it passes 63 bits.
static bool accumulate(int64_t *number, Span digits, int radix) {
  for (size_t index = 0; index < digits.length; index++)
    if (__builtin_mul_overflow(*number, radix, number) ||
        __builtin_add_overflow(*number, digit_value(digits.start[index]), number))
      return false;
  return true;
}

// The digits of both spans in scratch memory, then zero bytes: one and `spare` more.
static char *join_digits(Vm *vm, Span high, Span low, size_t spare) {
  char *text = SCRATCH(vm, char, high.length + low.length + 1 + spare);
  memcpy(text, high.start, high.length);
  if (low.length > 0)
    memcpy(text + high.length, low.start, low.length);
  return text;
}

static Value integer_from_digits(Vm *vm, Span high, Span low, int radix) {
  int64_t small = 0;
  if (accumulate(&small, high, radix) && accumulate(&small, low, radix))
    return make_integer(vm, small);
  mpz_ptr integer = integer_workspace(vm)->first;
  mpz_set_str(integer, join_digits(vm, high, low, 0), radix);
  return integer_take(vm, integer);
}

static Value exact_magnitude(Vm *vm, const Numeral *numeral, int radix) {
  const Span none = {0};
  if (numeral->form == FORM_FRACTION)
    return rational_divide(vm, integer_from_digits(vm, numeral->first, none, radix),
                           integer_from_digits(vm, numeral->second, none, radix));
  Value digits = integer_from_digits(vm, numeral->first, numeral->second, radix);
  int64_t exponent = numeral->exponent - (int64_t)numeral->second.length;
  if (exponent == 0 || digits == make_fixnum(0))
    return digits;
  Value power = integer_power(vm, make_fixnum(radix), make_integer(vm, llabs(exponent)));
  return exponent < 0 ? rational_divide(vm, digits, power) : integer_multiply(vm, digits, power);
}

// When the digits and the power of ten are both exact as doubles, one operation rounds correctly.
// Otherwise strtod() gets the digits with no point, which is the one thing that a locale changes.
static double decimal_magnitude(Vm *vm, const Numeral *numeral) {
  static const double powers[] = {1e0,  1e1,  1e2,  1e3,  1e4,  1e5,  1e6,  1e7,
                                  1e8,  1e9,  1e10, 1e11, 1e12, 1e13, 1e14, 1e15,
                                  1e16, 1e17, 1e18, 1e19, 1e20, 1e21, 1e22};
  long long exponent = numeral->exponent - (int64_t)numeral->second.length;
  size_t power = llabs(exponent);
  int64_t digits = 0;
  if (accumulate(&digits, numeral->first, DECIMAL) &&
      accumulate(&digits, numeral->second, DECIMAL) && digits <= 1LL << DBL_MANT_DIG &&
      power < COUNT_OF(powers))
    return exponent < 0 ? (double)digits / powers[power] : (double)digits * powers[power];
  const size_t exponent_size = sizeof "e-9223372036854775808";
  char *text = join_digits(vm, numeral->first, numeral->second, exponent_size);
  (void)snprintf(text + strlen(text), exponent_size, "e%lld", exponent);
  return strtod(text, NULL);
}

static double inexact_magnitude(Vm *vm, const Numeral *numeral, int radix) {
  if (numeral->form == FORM_INFINITY || numeral->form == FORM_NAN)
    return numeral->form == FORM_NAN ? NAN : INFINITY;
  if (radix == DECIMAL && numeral->form != FORM_FRACTION)
    return decimal_magnitude(vm, numeral);
  return number_to_double(vm, exact_magnitude(vm, numeral, radix));
}

// Whether no integer that exact_magnitude() builds can pass the limit.
static bool is_within_limit(const Numeral *numeral, int radix) {
  const int64_t surely_few = 1000;
  int64_t digits = (int64_t)(numeral->first.length + numeral->second.length);
  if (!is_all_zeros(numeral->first) || !is_all_zeros(numeral->second))
    digits += llabs(numeral->exponent);
  return digits < surely_few || (double)digits * log2(radix) <= MAX_INTEGER_BITS;
}

// A real number, or NUMBER_TOO_LARGE.
static Value numeral_value(Vm *vm, const Scanner *scanner, const Numeral *numeral) {
  bool exact = numeral->form == FORM_INTEGER || numeral->form == FORM_FRACTION;
  if (scanner->exactness != EXACTNESS_AS_WRITTEN)
    exact = scanner->exactness == EXACTNESS_EXACT;
  bool builds_integers = exact || scanner->radix != DECIMAL || numeral->form == FORM_FRACTION;
  if (builds_integers && !is_within_limit(numeral, scanner->radix))
    return NUMBER_TOO_LARGE;
  Value magnitude = exact ? exact_magnitude(vm, numeral, scanner->radix)
                          : make_flonum(vm, inexact_magnitude(vm, numeral, scanner->radix));
  bool is_negative = numeral->sign == '-' && numeral->form != FORM_NAN; // Both are one NaN.
  return is_negative ? number_negate(vm, magnitude) : magnitude;
}

static Value complex_value(Vm *vm, const Scanner *scanner, Value (*make)(Vm *, Value, Value),
                           const Numeral *first, const Numeral *second) {
  Value parts[] = {numeral_value(vm, scanner, first), numeral_value(vm, scanner, second)};
  if (parts[0] == NUMBER_TOO_LARGE || parts[1] == NUMBER_TOO_LARGE)
    return NUMBER_TOO_LARGE;
  Value number = make(vm, parts[0], parts[1]);
  if (scanner->exactness != EXACTNESS_EXACT)
    return number;
  // The polar form gives an inexact number even from exact parts.
  bool finite = is_finite_real(real_part(number)) && is_finite_real(imaginary_part(number));
  return finite ? number_to_exact(vm, number) : VALUE_FALSE;
}

Value parse_number(Vm *vm, const char *text, size_t length, int radix) {
  static const Numeral zero = {.first = {"0", 1}};
  Scanner scanner = {text, text + length, radix, EXACTNESS_AS_WRITTEN};
  Numeral first;
  Numeral second;
  if (!scan_prefixes(&scanner))
    return VALUE_FALSE;
  const Scanner whole = scanner;
  bool has_first = scan_numeral(&scanner, &first);
  if (has_first && at_end(&scanner))
    return numeral_value(vm, &scanner, &first);
  if (scan_imaginary(whole, &second))
    return complex_value(vm, &scanner, make_rectangular, &zero, &second);
  if (has_first && scan_imaginary(scanner, &second))
    return complex_value(vm, &scanner, make_rectangular, &first, &second);
  if (has_first && accept(&scanner, "@") && scan_last_numeral(&scanner, &second))
    return complex_value(vm, &scanner, make_polar, &first, &second);
  return VALUE_FALSE;
}

BUILTIN(string_to_number, "string->number", 1, 2, "string [radix]",
        "The number that the string spells, or #f.") {
  string_argument(vm, argv, 0);
  int radix = argc > 1 ? (int)range_argument(vm, argv, 1, MIN_RADIX, MAX_RADIX) : DECIMAL;
  size_t length;
  const char *text = string_to_utf8(vm, argv[0], &length);
  Value number = parse_number(vm, text, length, radix);
  if (number == NUMBER_TOO_LARGE)
    raise_too_large(vm);
  return number;
}
