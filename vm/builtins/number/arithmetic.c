// Built-ins: the four operations, comparison and exactness.

#include "vm/number/tower.h"

typedef Value Operation(Vm *vm, Value left, Value right);

static inline bool both_fixnums(Value left, Value right) {
  return is_fixnum(left | right);
}

static inline bool both_flonums(Value left, Value right) {
  return is_flonum(left) && is_flonum(right);
}

static inline Value add(Vm *vm, Value left, Value right) {
  if (both_fixnums(left, right))
    return make_integer(vm, fixnum_value(left) + fixnum_value(right));
  if (both_flonums(left, right))
    return make_flonum(vm, flonum_value(left) + flonum_value(right));
  return number_add(vm, left, right);
}

static inline Value subtract(Vm *vm, Value left, Value right) {
  if (both_fixnums(left, right))
    return make_integer(vm, fixnum_value(left) - fixnum_value(right));
  if (both_flonums(left, right))
    return make_flonum(vm, flonum_value(left) - flonum_value(right));
  return number_subtract(vm, left, right);
}

static inline Value multiply(Vm *vm, Value left, Value right) {
  if (both_fixnums(left, right))
    return integer_multiply(vm, left, right);
  if (both_flonums(left, right))
    return make_flonum(vm, flonum_value(left) * flonum_value(right));
  return number_multiply(vm, left, right);
}

static inline Value divide(Vm *vm, Value left, Value right) {
  if (both_fixnums(left, right) && right != make_fixnum(0) &&
      fixnum_value(left) % fixnum_value(right) == 0)
    return make_integer(vm, fixnum_value(left) / fixnum_value(right));
  if (both_flonums(left, right))
    return make_flonum(vm, flonum_value(left) / flonum_value(right));
  return number_divide(vm, left, right);
}

// From the left, over one argument or more.
static inline Value fold(Vm *vm, size_t argc, const Value *argv, Operation *operation) {
  Value result = number_argument(vm, argv, 0);
  for (size_t index = 1; index < argc; index++)
    result = operation(vm, result, number_argument(vm, argv, index));
  return result;
}

// As fold(), for `(apply + numbers)`: a sum of fixnums alone, or of floats alone, is kept unboxed.
BUILTIN(add, "+", 0, MANY, "z ...", "The sum.", INTRINSIC_ADD) {
  size_t index = 0;
  if (argc > 0 && is_flonum(argv[0])) {
    double sum = flonum_value(argv[0]);
    for (index = 1; index < argc && is_flonum(argv[index]); index++)
      sum += flonum_value(argv[index]);
    return index == argc ? make_flonum(vm, sum) : fold(vm, argc, argv, add);
  }
  int64_t sum = 0;
  while (index < argc && is_fixnum(argv[index]) &&
         !__builtin_add_overflow(sum, (int64_t)argv[index], &sum))
    index++;
  return index == argc ? (Value)sum : fold(vm, argc, argv, add);
}

BUILTIN(subtract, "-", 1, MANY, "z1 z2 ...", "The first less the rest; the negation of one.",
        INTRINSIC_SUBTRACT) {
  if (argc == 1)
    return number_negate(vm, number_argument(vm, argv, 0));
  return fold(vm, argc, argv, subtract);
}

BUILTIN(multiply, "*", 0, MANY, "z ...", "The product.", INTRINSIC_MULTIPLY) {
  return argc == 0 ? make_fixnum(1) : fold(vm, argc, argv, multiply);
}

BUILTIN(divide, "/", 1, MANY, "z1 z2 ...", "The first over the rest; the reciprocal of one.",
        INTRINSIC_DIVIDE) {
  if (argc == 1)
    return divide(vm, make_fixnum(1), number_argument(vm, argv, 0));
  return fold(vm, argc, argv, divide);
}

BUILTIN(increment, "1+", 1, 1, "z", "One more.", INTRINSIC_INCREMENT) {
  return add(vm, number_argument(vm, argv, 0), make_fixnum(1));
}

BUILTIN(decrement, "1-", 1, 1, "z", "One less.", INTRINSIC_DECREMENT) {
  return subtract(vm, number_argument(vm, argv, 0), make_fixnum(1));
}

BUILTIN(square, "square", 1, 1, "z", "The product of a number and itself.", INTRINSIC_SQUARE) {
  Value number = number_argument(vm, argv, 0);
  return multiply(vm, number, number);
}

BUILTIN(abs, "abs", 1, 1, "x", "The absolute value.", INTRINSIC_ABS) {
  if (is_fixnum(argv[0]))
    return make_integer(vm, llabs(fixnum_value(argv[0])));
  return real_absolute(vm, real_argument(vm, argv, 0));
}

// Comparison. Every argument is checked, even when the answer is already known.

static inline Order compare(Vm *vm, Value left, Value right) {
  if (both_fixnums(left, right))
    return order_of_integers(fixnum_value(left), fixnum_value(right));
  if (both_flonums(left, right))
    return order_of_doubles(flonum_value(left), flonum_value(right));
  return number_compare(vm, left, right);
}

// `relation` is a set of Order.
static inline Value compare_all(Vm *vm, size_t argc, const Value *argv, unsigned relation) {
  bool holds = true;
  real_argument(vm, argv, 0);
  for (size_t index = 1; index < argc; index++) {
    Value next = real_argument(vm, argv, index);
    holds = holds && (compare(vm, argv[index - 1], next) & relation);
  }
  return make_boolean(holds);
}

static inline bool equal(Vm *vm, Value left, Value right) {
  if (both_fixnums(left, right))
    return left == right;
  if (both_flonums(left, right))
    return flonum_value(left) == flonum_value(right);
  return numbers_equal(vm, left, right);
}

BUILTIN(equal, "=", 1, MANY, "z1 z2 ...", "Whether the numbers are all equal.", INTRINSIC_EQUAL) {
  bool holds = true;
  number_argument(vm, argv, 0);
  for (size_t index = 1; index < argc; index++) {
    Value next = number_argument(vm, argv, index);
    holds = holds && equal(vm, argv[index - 1], next);
  }
  return make_boolean(holds);
}

BUILTIN(less, "<", 1, MANY, "x1 x2 ...", "Whether the numbers increase.", INTRINSIC_LESS) {
  return compare_all(vm, argc, argv, ORDER_LESS);
}

BUILTIN(greater, ">", 1, MANY, "x1 x2 ...", "Whether the numbers decrease.", INTRINSIC_GREATER) {
  return compare_all(vm, argc, argv, ORDER_GREATER);
}

BUILTIN(less_or_equal, "<=", 1, MANY, "x1 x2 ...", "Whether the numbers never decrease.",
        INTRINSIC_LESS_OR_EQUAL) {
  return compare_all(vm, argc, argv, ORDER_LESS | ORDER_EQUAL);
}

BUILTIN(greater_or_equal, ">=", 1, MANY, "x1 x2 ...", "Whether the numbers never increase.",
        INTRINSIC_GREATER_OR_EQUAL) {
  return compare_all(vm, argc, argv, ORDER_GREATER | ORDER_EQUAL);
}

// A NaN beats every number, and -0.0 counts as less than the other zeros.
static inline Value extreme(Vm *vm, size_t argc, const Value *argv, Order wanted) {
  Value best = real_argument(vm, argv, 0);
  for (size_t index = 1; index < argc; index++) {
    Value next = real_argument(vm, argv, index);
    Order order = compare(vm, next, best);
    if (order == ORDER_EQUAL)
      order = order_of_integers(is_negative_zero(best), is_negative_zero(next));
    if (order == wanted || real_sign(next) == ORDER_NONE)
      best = next;
  }
  return with_exactness_of(vm, best, argc, argv);
}

BUILTIN(min, "min", 1, MANY, "x1 x2 ...", "The least; inexact if any argument is.", INTRINSIC_MIN) {
  return extreme(vm, argc, argv, ORDER_LESS);
}

BUILTIN(max, "max", 1, MANY, "x1 x2 ...", "The greatest; inexact if any argument is.",
        INTRINSIC_MAX) {
  return extreme(vm, argc, argv, ORDER_GREATER);
}

// Exactness.

BUILTIN(exact, "exact", 1, 1, "z", "The exact number with the same value.", INTRINSIC_EXACT) {
  return number_to_exact(vm, number_argument(vm, argv, 0));
}

BUILTIN(inexact, "inexact", 1, 1, "z", "The nearest inexact number.", INTRINSIC_INEXACT) {
  return number_to_inexact(vm, number_argument(vm, argv, 0));
}

BUILTIN(inexact_to_exact, "inexact->exact", 1, 1, "z", "The same as `exact`.", INTRINSIC_EXACT) {
  return builtin_exact(vm, argc, argv);
}

BUILTIN(exact_to_inexact, "exact->inexact", 1, 1, "z", "The same as `inexact`.",
        INTRINSIC_INEXACT) {
  return builtin_inexact(vm, argc, argv);
}
