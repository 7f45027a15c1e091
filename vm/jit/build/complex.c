// Open-coded arithmetic on inexact complex numbers, with the results that tower.c gives.
//
// A result is an allocation with its parts in registers, so one that only feeds more arithmetic is
// never made.
#include "vm/jit/build/builder.h"

// Doubles. A real has a null imaginary part, which is not the same as a zero one; see tower.c.
typedef struct Parts {
  Node *real;
  Node *imaginary;
} Parts;

enum {
  REAL_OFFSET = OFFSET(Complex, real, TAG_OBJECT),
  IMAGINARY_OFFSET = OFFSET(Complex, imaginary, TAG_OBJECT),
};

static bool expects_complex(const Builder *builder, const CallSite *call, uint32_t index) {
  return expected_type(builder, call, index) == IS_COMPLEX;
}

static bool expects_real(const Builder *builder, const CallSite *call, uint32_t index) {
  return is_subtype(expected_type(builder, call, index), IS_FAST_NUMBER);
}

static Node *load_part(Builder *builder, Node *number, int offset) {
  return load(builder, checked(builder, number, IS_COMPLEX), offset);
}

static Parts parts_of(Builder *builder, const CallSite *call, uint32_t index) {
  if (!expects_complex(builder, call, index))
    return (Parts){float_argument(builder, call, index), NULL};
  Node *number = call->arguments[index];
  Node *real = unboxed(builder, load_part(builder, number, REAL_OFFSET), IS_FLONUM);
  return (Parts){real, unboxed(builder, load_part(builder, number, IMAGINARY_OFFSET), IS_FLONUM)};
}

static Node *make_complex(Builder *builder, Parts parts) {
  return allocate(builder, make_header(TYPE_COMPLEX, FIELD_COUNT(Complex)), IS_COMPLEX,
                  NODES(parts.real, parts.imaginary));
}

static Node *operate(Builder *builder, Operation operation, Node *left, Node *right) {
  return add_node(builder, operation, IS_FLONUM, NODES(left, right));
}

static Parts multiply_complexes(Builder *builder, Parts left, Parts right) {
  Node *reals = operate(builder, IR_FLOAT_MULTIPLY, left.real, right.real);
  Node *imaginaries = operate(builder, IR_FLOAT_MULTIPLY, left.imaginary, right.imaginary);
  Node *real = operate(builder, IR_FLOAT_SUBTRACT, reals, imaginaries);
  // C looks again at a product that has come out as NaNs, in case it should be infinite.
  guard(builder, test(builder, TEST_FLOAT_EQUAL, real, real), "gave a NaN");
  Node *cross = operate(builder, IR_FLOAT_MULTIPLY, left.real, right.imaginary);
  Node *other_cross = operate(builder, IR_FLOAT_MULTIPLY, left.imaginary, right.real);
  return (Parts){real, operate(builder, IR_FLOAT_ADD, cross, other_cross)};
}

// One of the two is complex; for a division, only the left.
static Parts combine(Builder *builder, Operation operation, Parts left, Parts right) {
  bool scales = operation == IR_FLOAT_MULTIPLY || operation == IR_FLOAT_DIVIDE;
  if (scales && left.imaginary && right.imaginary)
    return multiply_complexes(builder, left, right);
  Node *real = operate(builder, operation, left.real, right.real);
  if (scales)
    return (Parts){real, operate(builder, operation, left.imaginary ? left.imaginary : left.real,
                                 right.imaginary ? right.imaginary : right.real)};
  if (!right.imaginary)
    return (Parts){real, left.imaginary};
  if (left.imaginary)
    return (Parts){real, operate(builder, operation, left.imaginary, right.imaginary)};
  return (Parts){real, operation == IR_FLOAT_ADD ? right.imaginary
                                                 : negate_float(builder, right.imaginary)};
}

// One of the first two arguments must be complex, so that every step is.
static bool is_complex_arithmetic(const Builder *builder, const CallSite *call) {
  for (uint32_t i = 0; i < call->count; i++) {
    if (!expects_complex(builder, call, i) && !expects_real(builder, call, i))
      return false;
  }
  return call->count >= 2 &&
         (expects_complex(builder, call, 0) || expects_complex(builder, call, 1));
}

static Node *build_arithmetic(Builder *builder, const CallSite *call, int operation) {
  if (!is_complex_arithmetic(builder, call))
    return NULL;
  Parts result = parts_of(builder, call, 0);
  for (uint32_t i = 1; i < call->count; i++)
    result = combine(builder, operation, result, parts_of(builder, call, i));
  return make_complex(builder, result);
}

static Node *build_division(Builder *builder, const CallSite *call, UNUSED int variant) {
  if (!expects_complex(builder, call, 0) || !expects_real(builder, call, 1))
    return NULL;
  if (expected_type(builder, call, 1) != IS_FLONUM)
    guard_not_zero(builder, boxed(builder, call->arguments[1]));
  return build_arithmetic(builder, call, IR_FLOAT_DIVIDE);
}

static Node *build_square(Builder *builder, const CallSite *call, UNUSED int variant) {
  if (!expects_complex(builder, call, 0))
    return NULL;
  Parts parts = parts_of(builder, call, 0);
  return make_complex(builder, multiply_complexes(builder, parts, parts));
}

static Node *build_part(Builder *builder, const CallSite *call, int offset) {
  return expects_complex(builder, call, 0) ? load_part(builder, call->arguments[0], offset) : NULL;
}

static Node *build_rectangular(Builder *builder, const CallSite *call, UNUSED int variant) {
  if (!expects_real(builder, call, 0) || expected_type(builder, call, 1) != IS_FLONUM)
    return NULL;
  Node *imaginary = float_argument(builder, call, 1);
  return make_complex(builder, (Parts){float_argument(builder, call, 0), imaginary});
}

const OpenCoder complex_coders[] = {
    {INTRINSIC_ADD, ANY_COUNT, build_arithmetic, IR_FLOAT_ADD},
    {INTRINSIC_SUBTRACT, ANY_COUNT, build_arithmetic, IR_FLOAT_SUBTRACT},
    {INTRINSIC_MULTIPLY, ANY_COUNT, build_arithmetic, IR_FLOAT_MULTIPLY},
    {INTRINSIC_DIVIDE, 2, build_division, 0},
    {INTRINSIC_SQUARE, 1, build_square, 0},
    {INTRINSIC_REAL_PART, 1, build_part, REAL_OFFSET},
    {INTRINSIC_IMAG_PART, 1, build_part, IMAGINARY_OFFSET},
    {INTRINSIC_MAKE_RECTANGULAR, 2, build_rectangular, 0},
    {0},
};
