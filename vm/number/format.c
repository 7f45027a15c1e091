// Writing numbers as text.

#include "vm/number/tower.h"

#include <float.h>

enum {
  DECIMAL = 10,
  VALUE_OF_I = 18,            // In a higher radix, "+2i" is an integer.
  WORD_TEXT_SIZE = 66,        // A sign, 64 binary digits and a NUL.
  DECIMAL_TEXT_SIZE = 32,     // Enough for a double in decimal;
  POSITIONAL_TEXT_SIZE = 1088 // and in another radix, with no exponent.
};

// R7RS has exponents only in decimal. Guile writes them in any radix, and cannot read them back.
typedef struct Notation {
  int radix;
  bool has_exponents;
} Notation;

// Each write_ function takes the end of the text so far, and returns the new end.

static char *write_word(char *text, int64_t number, int radix) {
  char digits[WORD_TEXT_SIZE];
  char *end = digits + sizeof digits;
  char *first = end;
  uint64_t rest = llabs(number);
  do {
    // Division by a constant is many times quicker.
    uint64_t higher = radix == DECIMAL ? rest / DECIMAL : rest / radix;
    *--first = "0123456789abcdefghijklmnopqrstuvwxyz"[rest - higher * radix];
    rest = higher;
  } while (rest != 0);
  if (number < 0)
    *--first = '-';
  return mempcpy(text, first, end - first);
}

static char *write_integer(char *text, Value integer, int radix) {
  if (is_fixnum(integer))
    return write_word(text, fixnum_value(integer), radix);
  return text + strlen(mpz_get_str(text, radix, AS_MPZ(integer)));
}

// The shortest digits of a double. Every number in an interval around it reads back as it. The
// interval's ends are scaled, exactly, by a power of the radix that makes them fit a word; then
// digits are dropped for as long as a whole number remains between them.

// `digits` times the radix to the power `exponent`.
typedef struct Digits {
  int64_t digits;
  int exponent;
} Digits;

typedef struct Scaled {
  int64_t floor;
  bool whole;
} Scaled;

// The factor is in the workspace: `first` over `second`.
static Scaled scale(Workspace *workspace, int64_t number) {
  mpz_t quotient;
  mpz_init(quotient);
  mpz_mul_si(workspace->third, workspace->first, number);
  mpz_tdiv_qr(quotient, workspace->third, workspace->third, workspace->second);
  Scaled scaled = {mpz_get_si(quotient), mpz_sgn(workspace->third) == 0};
  mpz_clear(quotient);
  return scaled;
}

// The whole numbers from `low` to `high`, times the radix to the power `exponent`, read back.
typedef struct Interval {
  int64_t low;
  int64_t high;
  Scaled twice_middle;
  int exponent;
} Interval;

static Interval rounding_interval(Vm *vm, double number, int radix) {
  DoubleParts parts = double_parts(number);
  int64_t quarters = parts.significand * 4;
  int twos = parts.exponent - 2;
  int exponent = (int)floor(twos / log2(radix)); // A quarter then scales to between 1 and `radix`.

  Workspace *workspace = integer_workspace(vm);
  mpz_ui_pow_ui(workspace->first, radix, exponent < 0 ? -exponent : 0);
  mpz_ui_pow_ui(workspace->second, radix, exponent > 0 ? exponent : 0);
  mpz_ptr shifted = twos > 0 ? workspace->first : workspace->second;
  mpz_mul_2exp(shifted, shifted, abs(twos));

  // Below a power of two, doubles lie twice as close. A tie reads as the even neighbour.
  bool closer_below =
      parts.significand == 1LL << (DBL_MANT_DIG - 1) && parts.exponent > SMALLEST_DOUBLE_EXPONENT;
  bool wins_ties = parts.significand % 2 == 0;
  Scaled low = scale(workspace, quarters - (closer_below ? 1 : 2));
  Scaled high = scale(workspace, quarters + 2);
  return (Interval){low.floor + !(low.whole && wins_ties), high.floor - (high.whole && !wins_ties),
                    scale(workspace, quarters * 2), exponent};
}

// Of the shortest candidates, the nearest to the middle.
static ALWAYS_INLINE Digits choose_digits(Interval interval, int radix) {
  int64_t unit = 1;
  while ((interval.low + radix - 1) / radix <= interval.high / radix) {
    interval.low = (interval.low + radix - 1) / radix;
    interval.high /= radix;
    interval.exponent++;
    unit *= radix;
  }
  int64_t digits = interval.twice_middle.floor / 2 / unit;
  int64_t twice_rest = interval.twice_middle.floor - 2 * digits * unit;
  bool tie = twice_rest == unit && interval.twice_middle.whole;
  digits += tie ? digits % 2 : twice_rest >= unit;
  digits = digits < interval.low ? interval.low : digits;
  digits = digits > interval.high ? interval.high : digits;
  return (Digits){digits, interval.exponent};
}

// For a magnitude that is finite and not zero. Division by a constant is many times quicker.
static Digits shortest_digits(Vm *vm, double number, int radix) {
  Interval interval = rounding_interval(vm, number, radix);
  return radix == DECIMAL ? choose_digits(interval, DECIMAL) : choose_digits(interval, radix);
}

static char *write_zeros(char *text, int count) {
  return (char *)memset(text, '0', count) + count;
}

// The point comes after `point` digits. There is always a digit on each side of it.
static char *write_positional(char *text, const char *digits, int count, int point) {
  if (point <= 0)
    return mempcpy(write_zeros(stpcpy(text, "0."), -point), digits, count);
  if (point >= count)
    return stpcpy(write_zeros(mempcpy(text, digits, count), point - count), ".0");
  return mempcpy(stpcpy(mempcpy(text, digits, point), "."), digits + point, count - point);
}

// As in Guile: an exponent is for numbers below 0.001, and for those from ten million up that
// would end in more than three zeros.
static bool wants_exponent(int count, int point) {
  const int most_leading_zeros = 2;
  const int most_trailing_zeros = 3;
  const int most_plain_digits = 7;
  return -point > most_leading_zeros ||
         (point > most_plain_digits && point - count > most_trailing_zeros);
}

// In a high radix, digits can spell "inf.0" or "nan.0". A zero before them keeps them digits.
static char *unspell_name(char *start, char *end) {
  const size_t length = strlen("inf.0");
  if ((size_t)(end - start) < length ||
      (memcmp(start, "inf.0", length) != 0 && memcmp(start, "nan.0", length) != 0))
    return end;
  memmove(start + 1, start, end - start);
  *start = '0';
  return end + 1;
}

static char *write_double(Vm *vm, char *text, double number, Notation notation) {
  int radix = notation.radix;
  if (isnan(number))
    return stpcpy(text, "+nan.0");
  if (isinf(number))
    return stpcpy(text, number < 0 ? "-inf.0" : "+inf.0");
  if (signbit(number))
    *text++ = '-';
  Digits shortest = number == 0 ? (Digits){0, 0} : shortest_digits(vm, number, radix);
  char digits[WORD_TEXT_SIZE];
  int count = (int)(write_word(digits, shortest.digits, radix) - digits);
  int point = count + shortest.exponent;
  if (!notation.has_exponents || !wants_exponent(count, point))
    return unspell_name(text, write_positional(text, digits, count, point));
  return write_word(stpcpy(write_positional(text, digits, count, 1), "e"), point - 1, radix);
}

static char *write_real(Vm *vm, char *text, Value real, Notation notation) {
  if (is_flonum(real))
    return write_double(vm, text, flonum_value(real), notation);
  text = write_integer(text, rational_numerator(real), notation.radix);
  if (!is_ratio(real))
    return text;
  return write_integer(stpcpy(text, "/"), rational_denominator(real), notation.radix);
}

static bool is_written_with_sign(Value real) {
  if (is_flonum(real))
    return signbit(flonum_value(real)) || !isfinite(flonum_value(real));
  return rational_sign(real) < 0;
}

static char *write_number(Vm *vm, char *text, Value number, Notation notation) {
  if (!is_complex(number))
    return write_real(vm, text, number, notation);
  Value imaginary = imaginary_part(number);
  if (real_part(number) != make_fixnum(0) || notation.radix > VALUE_OF_I)
    text = write_real(vm, text, real_part(number), notation);
  if (imaginary == make_fixnum(1) || imaginary == make_fixnum(-1))
    return stpcpy(text, imaginary == make_fixnum(1) ? "+i" : "-i");
  if (!is_written_with_sign(imaginary))
    *text++ = '+';
  return stpcpy(write_real(vm, text, imaginary, notation), "i");
}

// Enough bytes for the text. Each part has room for a sign and for one byte after it.
static size_t text_size(Value number, int radix) {
  if (is_fixnum(number))
    return WORD_TEXT_SIZE;
  if (is_flonum(number))
    return radix == DECIMAL ? DECIMAL_TEXT_SIZE : POSITIONAL_TEXT_SIZE;
  if (is_bignum(number))
    return mpz_sizeinbase(AS_MPZ(number), radix) + 2;
  if (is_ratio(number))
    return text_size(rational_numerator(number), radix) +
           text_size(rational_denominator(number), radix);
  return text_size(real_part(number), radix) + text_size(imaginary_part(number), radix);
}

char *number_to_text(Vm *vm, Value number, int radix) {
  char *text = SCRATCH(vm, char, text_size(number, radix));
  *write_number(vm, text, number, (Notation){radix, radix == DECIMAL}) = '\0';
  return text;
}

static Value number_to_string(Vm *vm, size_t argc, const Value *argv, bool always_has_exponents) {
  Value number = number_argument(vm, argv, 0);
  int radix = argc > 1 ? (int)range_argument(vm, argv, 1, MIN_RADIX, MAX_RADIX) : DECIMAL;
  Notation notation = {radix, always_has_exponents || radix == DECIMAL};
  char short_text[2 * WORD_TEXT_SIZE];
  size_t size = text_size(number, radix);
  char *text = size <= sizeof short_text ? short_text : SCRATCH(vm, char, size);
  return string_from_utf8(vm, text, write_number(vm, text, number, notation) - text);
}

BUILTIN(number_to_string, "number->string", 1, 2, "z [radix]",
        "The shortest text that reads back as the same number.") {
  return number_to_string(vm, argc, argv, false);
}

BUILTIN(guile_number_to_string, "%guile:number->string", 1, 2, "z [radix]",
        "The shortest text for a number. An inexact one may have an exponent, in the same radix.") {
  return number_to_string(vm, argc, argv, true);
}
