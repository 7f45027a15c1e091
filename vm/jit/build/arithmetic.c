// Open-coded arithmetic. Each call is specialised to the kinds of number that it has met.
#include "vm/jit/build/builder.h"
#include "vm/jit/lower/target.h"

#include <float.h>
#include <math.h>

typedef enum Mode {
  MODE_FIXNUM,
  MODE_FLOAT, // With a flonum among the first two arguments, so that all the work is inexact.
  MODE_GENERIC,
} Mode;

Type expected_type(const Builder *builder, const CallSite *call, uint32_t index) {
  Type known = known_type(builder, call->arguments[index]);
  if (known == IS_FIXNUM || known == IS_FLONUM)
    return known;
  const InstructionInfo *info = &builder->clause->info[builder->pc];
  unsigned seen = info->feedback >> (index == 0 ? 0 : FEEDBACK_REST_SHIFT) & FEEDBACK_KINDS;
  if (seen == 0)
    return has_failed_often(builder->clause) ? IS_ANYTHING : IS_FIXNUM;
  return (seen & FEEDBACK_FIXNUM ? IS_FIXNUM : 0) | (seen & FEEDBACK_FLONUM ? IS_FLONUM : 0) |
         (seen & FEEDBACK_COMPLEX ? IS_COMPLEX : 0) | (seen & FEEDBACK_OTHER ? IS_OTHER : 0);
}

// Whether more than the default speaks for the first argument's expected type.
static bool has_evidence(const Builder *builder, const CallSite *call) {
  return builder->clause->info[builder->pc].feedback & FEEDBACK_KINDS ||
         is_subtype(known_type(builder, call->arguments[0]), IS_FAST_NUMBER);
}

static Type expected_types(const Builder *builder, const CallSite *call) {
  Type all = 0;
  for (uint32_t i = 0; i < call->count; i++)
    all |= expected_type(builder, call, i);
  return all;
}

static Mode choose_mode(const Builder *builder, const CallSite *call) {
  Type all = expected_types(builder, call);
  bool starts_inexact = false;
  for (uint32_t i = 0; i < call->count && i < 2; i++)
    starts_inexact |= expected_type(builder, call, i) == IS_FLONUM;
  if (!may_speculate(builder))
    return MODE_GENERIC;
  if (starts_inexact && is_subtype(all, IS_FAST_NUMBER))
    return MODE_FLOAT;
  bool failed = builder->clause->info[builder->pc].failures > 0;
  return all == IS_FIXNUM && !failed ? MODE_FIXNUM : MODE_GENERIC;
}

static Node *fixnum_argument(Builder *builder, const CallSite *call, uint32_t index) {
  return checked(builder, call->arguments[index], IS_FIXNUM);
}

Node *float_argument(Builder *builder, const CallSite *call, uint32_t index) {
  return unboxed(builder, call->arguments[index], expected_type(builder, call, index));
}

static Node *fixnum_constant(Builder *builder, int64_t number) {
  return constant(builder, make_fixnum(number));
}

static Node *float_constant(Builder *builder, int64_t number) {
  return unboxed(builder, fixnum_constant(builder, number), IS_FIXNUM);
}

static Node *overflowing(Builder *builder, Operation operation, Node *left, Node *right) {
  bool swap = is_constant(left) && (operation == IR_ADD || operation == IR_MULTIPLY);
  Node *node =
      add_node(builder, operation, IS_FIXNUM, NODES(swap ? right : left, swap ? left : right));
  node->state = state_before(builder);
  node->reason = "gave an integer too large for a fixnum";
  return node;
}

// The four operations.

typedef struct Arithmetic {
  Operation on_fixnums;
  Operation on_floats;
} Arithmetic;

static const Arithmetic arithmetic[] = {
    [SHORTCUT_ADD] = {IR_ADD, IR_FLOAT_ADD},
    [SHORTCUT_SUBTRACT] = {IR_SUBTRACT, IR_FLOAT_SUBTRACT},
    [SHORTCUT_MULTIPLY] = {IR_MULTIPLY, IR_FLOAT_MULTIPLY},
};

// The flonum is checked first: both may be one value, which must not pass as a fixnum.
static Node *first_float(Builder *builder, const CallSite *call) {
  if (expected_type(builder, call, 0) != IS_FLONUM)
    float_argument(builder, call, 1);
  return float_argument(builder, call, 0);
}

static Node *fold_floats(Builder *builder, const CallSite *call, Operation operation) {
  Node *result = first_float(builder, call);
  for (uint32_t i = 1; i < call->count; i++)
    result =
        add_node(builder, operation, IS_FLONUM, NODES(result, float_argument(builder, call, i)));
  return result;
}

// Hash functions and generators of random numbers overflow a fixnum, and at once mask the result.
// Arithmetic that wraps round gives the same bits, and needs no bignum.

static bool has_low_bits(const Builder *builder, const CallSite *call, uint32_t index) {
  const Node *argument = call->arguments[index];
  return argument->low_bits || known_type(builder, argument) == IS_FIXNUM ||
         (may_speculate(builder) && expected_type(builder, call, index) == IS_FIXNUM);
}

static Node *low_bits_argument(Builder *builder, const CallSite *call, uint32_t index) {
  Node *low_bits = call->arguments[index]->low_bits;
  return low_bits ? low_bits : fixnum_argument(builder, call, index);
}

static Node *build_generic_arithmetic(Builder *builder, const CallSite *call, Shortcut shortcut) {
  Node *low_bits = NULL;
  if (has_low_bits(builder, call, 0) && has_low_bits(builder, call, 1)) {
    Node *left = low_bits_argument(builder, call, 0);
    Node *right = low_bits_argument(builder, call, 1);
    low_bits = add_node(builder, arithmetic[shortcut].on_fixnums, IS_FIXNUM, NODES(left, right));
  }
  Node *result = generic(builder, call, shortcut);
  result->low_bits = low_bits;
  return result;
}

// The bits of `number` that `mask` has, if its low bits are enough to tell; or null.
static Node *masked_low_bits(Builder *builder, const Node *number, int64_t mask) {
  if (!number->low_bits || mask < 0)
    return NULL;
  return add_node(builder, IR_BIT_AND, IS_FIXNUM,
                  NODES(number->low_bits, fixnum_constant(builder, mask)));
}

static bool is_fixnum_constant(const Node *node) {
  return is_constant(node) && node->type == IS_FIXNUM;
}

static Node *build_wrapped_modulo(Builder *builder, const CallSite *call, UNUSED int variant) {
  const Node *divisor = call->arguments[1];
  if (!is_fixnum_constant(divisor) || __builtin_popcountll(fixnum_value(divisor->value)) != 1)
    return NULL;
  return masked_low_bits(builder, call->arguments[0], fixnum_value(divisor->value) - 1);
}

static Node *build_wrapped_and(Builder *builder, const CallSite *call, int mask_index) {
  const Node *mask = call->arguments[mask_index];
  if (!is_fixnum_constant(mask))
    return NULL;
  return masked_low_bits(builder, call->arguments[!mask_index], fixnum_value(mask->value));
}

static Node *build_arithmetic(Builder *builder, const CallSite *call, int shortcut) {
  if (call->count < 2)
    return NULL;
  Mode mode = choose_mode(builder, call);
  if (mode == MODE_FLOAT)
    return fold_floats(builder, call, arithmetic[shortcut].on_floats);
  if (mode == MODE_GENERIC)
    return call->count > 2 ? NULL : build_generic_arithmetic(builder, call, shortcut);
  Node *result = fixnum_argument(builder, call, 0);
  for (uint32_t i = 1; i < call->count; i++)
    result = overflowing(builder, arithmetic[shortcut].on_fixnums, result,
                         fixnum_argument(builder, call, i));
  return result;
}

Node *negate_float(Builder *builder, Node *number) {
  return add_node(builder, IR_FLOAT_MULTIPLY, IS_FLONUM,
                  NODES(number, float_constant(builder, -1)));
}

static Node *build_negation(Builder *builder, const CallSite *call, UNUSED int variant) {
  Mode mode = choose_mode(builder, call);
  if (mode == MODE_GENERIC)
    return NULL;
  if (mode == MODE_FLOAT)
    return negate_float(builder, float_argument(builder, call, 0));
  return overflowing(builder, IR_SUBTRACT, fixnum_constant(builder, 0),
                     fixnum_argument(builder, call, 0));
}

static Node *build_increment(Builder *builder, const CallSite *call, int step) {
  if (choose_mode(builder, call) != MODE_FIXNUM)
    return NULL;
  return overflowing(builder, IR_ADD, fixnum_argument(builder, call, 0),
                     fixnum_constant(builder, step));
}

static Node *is_not_zero(Builder *builder, Node *value) {
  return negate(builder, test(builder, TEST_EQ, value, fixnum_constant(builder, 0)));
}

void guard_not_zero(Builder *builder, Node *divisor) {
  guard(builder, is_not_zero(builder, divisor), "had a divisor of zero");
}

static Node *build_division(Builder *builder, const CallSite *call, UNUSED int variant) {
  if (choose_mode(builder, call) != MODE_FLOAT)
    return NULL;
  if (expected_type(builder, call, 1) != IS_FLONUM)
    guard_not_zero(builder, boxed(builder, call->arguments[1]));
  return fold_floats(builder, call, IR_FLOAT_DIVIDE);
}

// Fixnums alone.

static Node *build_integer_division(Builder *builder, const CallSite *call, int operation) {
  if (choose_mode(builder, call) != MODE_FIXNUM)
    return NULL;
  Node *left = fixnum_argument(builder, call, 0);
  Node *right = fixnum_argument(builder, call, 1);
  guard_not_zero(builder, right);
  if (operation == IR_QUOTIENT)
    return overflowing(builder, operation, left, right);
  return add_node(builder, operation, IS_FIXNUM, NODES(left, right));
}

static Node *floor_quotient(Builder *builder, const CallSite *call, Node *modulo) {
  Node *multiple = overflowing(builder, IR_SUBTRACT, fixnum_argument(builder, call, 0), modulo);
  return overflowing(builder, IR_QUOTIENT, multiple, fixnum_argument(builder, call, 1));
}

static Node *build_floor_quotient(Builder *builder, const CallSite *call, UNUSED int variant) {
  Node *modulo = build_integer_division(builder, call, IR_MODULO);
  return modulo ? floor_quotient(builder, call, modulo) : NULL;
}

// `floor/` and `truncate/`, by the operation that gives the second value.
static Node *build_both_results(Builder *builder, const CallSite *call, int operation) {
  Node *rest = build_integer_division(builder, call, operation);
  if (!rest)
    return NULL;
  Node *quotient = operation == IR_MODULO ? floor_quotient(builder, call, rest)
                                          : build_integer_division(builder, call, IR_QUOTIENT);
  return build_values(builder, NODES(quotient, rest));
}

// For an operation that cannot overflow.
static Node *build_fold(Builder *builder, const CallSite *call, int operation) {
  if (call->count < 2 || choose_mode(builder, call) != MODE_FIXNUM)
    return NULL;
  Node *result = fixnum_argument(builder, call, 0);
  for (uint32_t i = 1; i < call->count; i++)
    result =
        add_node(builder, operation, IS_FIXNUM, NODES(result, fixnum_argument(builder, call, i)));
  return result;
}

static Node *build_bit_test(Builder *builder, const CallSite *call, UNUSED int variant) {
  Node *both = build_fold(builder, call, IR_BIT_AND);
  return both ? is_not_zero(builder, both) : NULL;
}

static Node *build_complement(Builder *builder, const CallSite *call, UNUSED int variant) {
  if (choose_mode(builder, call) != MODE_FIXNUM)
    return NULL;
  return add_node(builder, IR_BIT_XOR, IS_FIXNUM,
                  NODES(fixnum_argument(builder, call, 0), fixnum_constant(builder, -1)));
}

static Node *build_shift(Builder *builder, const CallSite *call, UNUSED int variant) {
  const int64_t longest = 59;
  const Node *count = call->arguments[1];
  if (!is_constant(count) && expected_types(builder, call) == IS_FIXNUM)
    return generic(builder, call, SHORTCUT_SHIFT);
  if (!is_fixnum_constant(count) || llabs(fixnum_value(count->value)) > longest ||
      choose_mode(builder, call) != MODE_FIXNUM)
    return NULL;
  int64_t bits = fixnum_value(count->value);
  Node *number = fixnum_argument(builder, call, 0);
  if (bits >= 0)
    return overflowing(builder, IR_MULTIPLY, number, fixnum_constant(builder, (int64_t)1 << bits));
  Node *result = add_node(builder, IR_SHIFT_RIGHT, IS_FIXNUM, NODES(number));
  result->number = -bits;
  return result;
}

// For a predicate that gives the same for every fixnum.
static Node *build_kind_test(Builder *builder, const CallSite *call, int holds) {
  if (choose_mode(builder, call) != MODE_FIXNUM || !has_evidence(builder, call))
    return NULL;
  fixnum_argument(builder, call, 0);
  return constant(builder, make_boolean(holds));
}

static Node *build_parity(Builder *builder, const CallSite *call, int odd) {
  if (choose_mode(builder, call) != MODE_FIXNUM)
    return NULL;
  Node *is_odd = test(builder, TEST_ODD, fixnum_argument(builder, call, 0), NULL);
  return odd ? is_odd : negate(builder, is_odd);
}

// Comparisons.

static bool is_reversed(Shortcut order) {
  return order == SHORTCUT_GREATER || order == SHORTCUT_GREATER_OR_EQUAL;
}

Node *compare_words(Builder *builder, Shortcut order, Node *left, Node *right) {
  if (order == SHORTCUT_EQUAL)
    return test(builder, TEST_EQ, left, right);
  bool strict = order == SHORTCUT_LESS || order == SHORTCUT_GREATER;
  bool swap = is_reversed(order) == strict;
  Node *less = test(builder, TEST_LESS, swap ? right : left, swap ? left : right);
  return strict ? less : negate(builder, less);
}

static Node *compare_floats(Builder *builder, Shortcut order, Node *left, Node *right) {
  if (order == SHORTCUT_EQUAL)
    return test(builder, TEST_FLOAT_EQUAL, left, right);
  bool strict = order == SHORTCUT_LESS || order == SHORTCUT_GREATER;
  bool swap = is_reversed(order);
  return test(builder, strict ? TEST_FLOAT_LESS : TEST_FLOAT_LESS_OR_EQUAL, swap ? right : left,
              swap ? left : right);
}

// Comparisons are exact, so a fixnum can be converted only if a double holds it.
static Node *comparable_float(Builder *builder, const CallSite *call, uint32_t index) {
  const int64_t exact_below = (int64_t)1 << DBL_MANT_DIG;
  Node *number = float_argument(builder, call, index);
  bool is_small = is_constant(number) && fabs(flonum_value(number->value)) < (double)exact_below;
  if (!is_small && expected_type(builder, call, index) != IS_FLONUM) {
    Node *magnitude = add_node(builder, IR_FLOAT_ABS, IS_FLONUM, NODES(number));
    guard(builder, test(builder, TEST_FLOAT_LESS, magnitude, float_constant(builder, exact_below)),
          "compared a float with a very large number");
  }
  return number;
}

static Node *compare_neighbours(Builder *builder, const CallSite *call, Shortcut order, Mode mode,
                                uint32_t index) {
  if (mode == MODE_FIXNUM) {
    Node *left = fixnum_argument(builder, call, index);
    return compare_words(builder, order, left, fixnum_argument(builder, call, index + 1));
  }
  Node *left = comparable_float(builder, call, index);
  return compare_floats(builder, order, left, comparable_float(builder, call, index + 1));
}

static Node *build_comparison(Builder *builder, const CallSite *call, int order) {
  Mode mode = choose_mode(builder, call);
  if (mode == MODE_GENERIC && may_speculate(builder) &&
      expected_types(builder, call) == IS_FAST_NUMBER)
    mode = MODE_FLOAT; // The answer is the same whichever of them are exact.
  if (mode == MODE_GENERIC || call->count < 2)
    return call->count == 2 ? generic(builder, call, order) : NULL;
  _Static_assert((VALUE_TRUE & VALUE_FALSE) == VALUE_FALSE, "booleans are combined as bits");
  Node *result = compare_neighbours(builder, call, order, mode, 0);
  for (uint32_t i = 1; i + 1 < call->count; i++)
    result = add_node(builder, IR_BIT_AND, IS_BOOLEAN,
                      NODES(result, compare_neighbours(builder, call, order, mode, i)));
  return result;
}

static Node *not_nan(Builder *builder, Node *number) {
  guard(builder, test(builder, TEST_FLOAT_EQUAL, number, number), "had a NaN");
  return number;
}

static Node *build_extremum(Builder *builder, const CallSite *call, int operation) {
  if (call->count < 2 || choose_mode(builder, call) != MODE_FLOAT)
    return build_fold(builder, call, operation);
  Operation on_floats = operation == IR_MINIMUM ? IR_FLOAT_MINIMUM : IR_FLOAT_MAXIMUM;
  Node *best = not_nan(builder, first_float(builder, call));
  for (uint32_t i = 1; i < call->count; i++) {
    Node *next = not_nan(builder, float_argument(builder, call, i));
    best = add_node(builder, on_floats, IS_FLONUM, NODES(next, best));
  }
  return best;
}

static Node *build_sign_test(Builder *builder, const CallSite *call, int order) {
  Mode mode = choose_mode(builder, call);
  if (mode == MODE_GENERIC)
    return NULL;
  if (mode == MODE_FLOAT)
    return compare_floats(builder, order, float_argument(builder, call, 0),
                          float_constant(builder, 0));
  return compare_words(builder, order, fixnum_argument(builder, call, 0),
                       fixnum_constant(builder, 0));
}

// Functions of one number.

static Node *build_abs(Builder *builder, const CallSite *call, UNUSED int variant) {
  Mode mode = choose_mode(builder, call);
  if (mode == MODE_GENERIC)
    return NULL;
  if (mode == MODE_FLOAT)
    return add_node(builder, IR_FLOAT_ABS, IS_FLONUM, NODES(float_argument(builder, call, 0)));
  Node *opposite = build_negation(builder, call, 0);
  return add_node(builder, IR_MAXIMUM, IS_FIXNUM,
                  NODES(opposite, fixnum_argument(builder, call, 0)));
}

static Node *build_square(Builder *builder, const CallSite *call, UNUSED int variant) {
  Mode mode = choose_mode(builder, call);
  if (mode == MODE_GENERIC)
    return NULL;
  Node *number =
      mode == MODE_FLOAT ? float_argument(builder, call, 0) : fixnum_argument(builder, call, 0);
  return mode == MODE_FLOAT ? add_node(builder, IR_FLOAT_MULTIPLY, IS_FLONUM, NODES(number, number))
                            : overflowing(builder, IR_MULTIPLY, number, number);
}

static Node *build_sqrt(Builder *builder, const CallSite *call, UNUSED int variant) {
  if (choose_mode(builder, call) != MODE_FLOAT)
    return NULL;
  Node *number = float_argument(builder, call, 0);
  guard(builder, test(builder, TEST_FLOAT_LESS_OR_EQUAL, float_constant(builder, 0), number),
        "had a negative argument");
  return add_node(builder, IR_FLOAT_SQRT, IS_FLONUM, NODES(number));
}

static Node *build_inexact(Builder *builder, const CallSite *call, UNUSED int variant) {
  return choose_mode(builder, call) == MODE_GENERIC ? NULL : float_argument(builder, call, 0);
}

static Node *build_exact(Builder *builder, const CallSite *call, UNUSED int variant) {
  Mode mode = choose_mode(builder, call);
  if (mode == MODE_GENERIC || !has_evidence(builder, call))
    return NULL;
  if (mode == MODE_FIXNUM)
    return fixnum_argument(builder, call, 0);
  Node *node =
      add_node(builder, IR_FLOAT_TO_FIXNUM, IS_FIXNUM, NODES(float_argument(builder, call, 0)));
  node->state = state_before(builder);
  node->reason = "gave a number that is no fixnum";
  return node;
}

static Node *build_rounding(Builder *builder, const CallSite *call, int rounding) {
  Mode mode = choose_mode(builder, call);
  if (mode == MODE_GENERIC || !has_evidence(builder, call) || !target_can_round())
    return NULL;
  if (mode == MODE_FIXNUM)
    return fixnum_argument(builder, call, 0);
  Node *node =
      add_node(builder, IR_FLOAT_ROUND, IS_FLONUM, NODES(float_argument(builder, call, 0)));
  node->number = rounding;
  return node;
}

const OpenCoder arithmetic_coders[] = {
    {INTRINSIC_ADD, ANY_COUNT, build_arithmetic, SHORTCUT_ADD},
    {INTRINSIC_SUBTRACT, 1, build_negation, 0},
    {INTRINSIC_SUBTRACT, ANY_COUNT, build_arithmetic, SHORTCUT_SUBTRACT},
    {INTRINSIC_MULTIPLY, ANY_COUNT, build_arithmetic, SHORTCUT_MULTIPLY},
    {INTRINSIC_DIVIDE, 2, build_division, 0},
    {INTRINSIC_INCREMENT, 1, build_increment, 1},
    {INTRINSIC_DECREMENT, 1, build_increment, -1},
    {INTRINSIC_QUOTIENT, 2, build_integer_division, IR_QUOTIENT},
    {INTRINSIC_REMAINDER, 2, build_integer_division, IR_REMAINDER},
    {INTRINSIC_MODULO, 2, build_wrapped_modulo, 0},
    {INTRINSIC_MODULO, 2, build_integer_division, IR_MODULO},
    {INTRINSIC_FLOOR_QUOTIENT, 2, build_floor_quotient, 0},
    {INTRINSIC_FLOOR_DIVIDE, 2, build_both_results, IR_MODULO},
    {INTRINSIC_TRUNCATE_DIVIDE, 2, build_both_results, IR_REMAINDER},
    {INTRINSIC_MIN, ANY_COUNT, build_extremum, IR_MINIMUM},
    {INTRINSIC_MAX, ANY_COUNT, build_extremum, IR_MAXIMUM},
    {INTRINSIC_LOGAND, 2, build_wrapped_and, 0},
    {INTRINSIC_LOGAND, 2, build_wrapped_and, 1},
    {INTRINSIC_LOGAND, ANY_COUNT, build_fold, IR_BIT_AND},
    {INTRINSIC_LOGIOR, ANY_COUNT, build_fold, IR_BIT_OR},
    {INTRINSIC_LOGXOR, ANY_COUNT, build_fold, IR_BIT_XOR},
    {INTRINSIC_LOGTEST, 2, build_bit_test, 0},
    {INTRINSIC_LOGNOT, 1, build_complement, 0},
    {INTRINSIC_ASH, 2, build_shift, 0},
    {INTRINSIC_IS_INTEGER, 1, build_kind_test, true},
    {INTRINSIC_IS_RATIONAL, 1, build_kind_test, true},
    {INTRINSIC_IS_REAL, 1, build_kind_test, true},
    {INTRINSIC_IS_EXACT, 1, build_kind_test, true},
    {INTRINSIC_IS_INEXACT, 1, build_kind_test, false},
    {INTRINSIC_IS_ODD, 1, build_parity, true},
    {INTRINSIC_IS_EVEN, 1, build_parity, false},
    {INTRINSIC_EQUAL, ANY_COUNT, build_comparison, SHORTCUT_EQUAL},
    {INTRINSIC_LESS, ANY_COUNT, build_comparison, SHORTCUT_LESS},
    {INTRINSIC_GREATER, ANY_COUNT, build_comparison, SHORTCUT_GREATER},
    {INTRINSIC_LESS_OR_EQUAL, ANY_COUNT, build_comparison, SHORTCUT_LESS_OR_EQUAL},
    {INTRINSIC_GREATER_OR_EQUAL, ANY_COUNT, build_comparison, SHORTCUT_GREATER_OR_EQUAL},
    {INTRINSIC_IS_ZERO, 1, build_sign_test, SHORTCUT_EQUAL},
    {INTRINSIC_IS_POSITIVE, 1, build_sign_test, SHORTCUT_GREATER},
    {INTRINSIC_IS_NEGATIVE, 1, build_sign_test, SHORTCUT_LESS},
    {INTRINSIC_ABS, 1, build_abs, 0},
    {INTRINSIC_SQUARE, 1, build_square, 0},
    {INTRINSIC_SQRT, 1, build_sqrt, 0},
    {INTRINSIC_INEXACT, 1, build_inexact, 0},
    {INTRINSIC_EXACT, 1, build_exact, 0},
    {INTRINSIC_ROUND, 1, build_rounding, ROUND_TO_EVEN},
    {INTRINSIC_FLOOR, 1, build_rounding, ROUND_DOWN},
    {INTRINSIC_CEILING, 1, build_rounding, ROUND_UP},
    {INTRINSIC_TRUNCATE, 1, build_rounding, ROUND_TO_ZERO},
    {0},
};
