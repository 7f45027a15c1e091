// Built-ins: exponentials, logarithms, and circular and hyperbolic functions. A real argument gives
// a real result wherever there is one. Results are inexact, but for the few such as (sin 0) and
// (exp 0).

#include "vm/builtins/number/transcendental.h"

#include <float.h>

// A power of two by which to divide the point, so that its larger coordinate fits a double.
static int64_t excess_scale(Value x, Value y) {
  if (is_flonum(x) || is_flonum(y))
    return 0;
  int64_t x_scale = rational_scale(x == make_fixnum(0) ? y : x);
  int64_t y_scale = rational_scale(y == make_fixnum(0) ? x : y);
  int64_t scale = x_scale > y_scale ? x_scale : y_scale;
  return llabs(scale) < -DBL_MIN_EXP ? 0 : scale;
}

static double scaled_down(Vm *vm, Value real, int64_t scale) {
  return scale == 0 ? number_to_double(vm, real) : rational_to_double(vm, real, -scale);
}

double log_magnitude(Vm *vm, Value real) {
  int64_t scale = excess_scale(real, real);
  return log(fabs(scaled_down(vm, real, scale))) + (double)scale * M_LN2;
}

double angle_of_point(Vm *vm, Value x, Value y) {
  int64_t scale = excess_scale(x, y);
  return atan2(scaled_down(vm, y, scale), scaled_down(vm, x, scale));
}

static double complex complex_scaled_down(Vm *vm, Value number, int64_t scale) {
  return complex_of(scaled_down(vm, real_part(number), scale),
                    scaled_down(vm, imaginary_part(number), scale));
}

double complex complex_log(Vm *vm, Value number) {
  int64_t scale = excess_scale(real_part(number), imaginary_part(number));
  return clog(complex_scaled_down(vm, number, scale)) + (double)scale * M_LN2;
}

double complex complex_square_root(Vm *vm, Value number) {
  int64_t half_scale = excess_scale(real_part(number), imaginary_part(number)) / 2;
  double complex root = csqrt(complex_scaled_down(vm, number, 2 * half_scale));
  return complex_of(scalbln(creal(root), half_scale), scalbln(cimag(root), half_scale));
}

static Value natural_log(Vm *vm, Value number) {
  if (number == make_fixnum(1))
    return make_fixnum(0);
  if (is_complex(number) || real_sign(number) == ORDER_LESS || is_negative_zero(number))
    return make_inexact_complex(vm, complex_log(vm, number));
  return make_flonum(vm, log_magnitude(vm, number));
}

BUILTIN(log, "log", 1, 2, "z [base]", "The logarithm; the natural one by default.") {
  Value logarithm = natural_log(vm, number_argument(vm, argv, 0));
  if (argc == 1)
    return logarithm;
  return number_divide(vm, logarithm, natural_log(vm, number_argument(vm, argv, 1)));
}

BUILTIN(log10, "log10", 1, 1, "z", "The logarithm to base 10.") {
  Value number = number_argument(vm, argv, 0);
  double real = is_complex(number) ? NAN : number_to_double(vm, number);
  if (real > 0 && isnormal(real))
    return make_flonum(vm, log10(real));
  return number_divide(vm, natural_log(vm, number), make_flonum(vm, M_LN10));
}

typedef struct Function {
  double (*of_real)(double);
  double complex (*of_complex)(double complex);
  int exact_argument;
  int exact_result;
  // Whether a real argument above 1 counts as below the branch cut, as in R7RS's formulas for asin
  // and acos. Every other real argument on a cut counts as above it.
  bool below_right_cut;
} Function;

static inline Value apply_function(Vm *vm, const Value *argv, Function function) {
  Value number = number_argument(vm, argv, 0);
  if (number == make_fixnum(function.exact_argument))
    return make_fixnum(function.exact_result);
  if (is_complex(number))
    return make_inexact_complex(vm, function.of_complex(number_to_complex(vm, number)));
  double real = number_to_double(vm, number);
  double result = function.of_real(real);
  if (LIKELY(!isnan(result)) || isnan(real))
    return make_flonum(vm, result);
  double side = function.below_right_cut && real > 1 ? -0.0 : 0.0;
  double complex on_cut = function.of_complex(complex_of(real, side));
  // The sine of an infinity is no more a complex number than a real one.
  return isnan(creal(on_cut)) ? make_flonum(vm, result) : make_inexact_complex(vm, on_cut);
}

BUILTIN(exp, "exp", 1, 1, "z", "e to the power z.") {
  return apply_function(vm, argv, (Function){exp, cexp, 0, 1, false});
}

BUILTIN(sin, "sin", 1, 1, "z", "The sine of an angle in radians.") {
  return apply_function(vm, argv, (Function){sin, csin, 0, 0, false});
}

BUILTIN(cos, "cos", 1, 1, "z", "The cosine of an angle in radians.") {
  return apply_function(vm, argv, (Function){cos, ccos, 0, 1, false});
}

BUILTIN(tan, "tan", 1, 1, "z", "The tangent of an angle in radians.") {
  return apply_function(vm, argv, (Function){tan, ctan, 0, 0, false});
}

BUILTIN(asin, "asin", 1, 1, "z", "The angle whose sine is z.") {
  return apply_function(vm, argv, (Function){asin, casin, 0, 0, true});
}

BUILTIN(acos, "acos", 1, 1, "z", "The angle whose cosine is z.") {
  return apply_function(vm, argv, (Function){acos, cacos, 1, 0, true});
}

BUILTIN(atan, "atan", 1, 2, "y [x]", "The angle whose tangent is y, or of the point (x, y).") {
  if (argc == 1)
    return apply_function(vm, argv, (Function){atan, catan, 0, 0, false});
  Value y = real_argument(vm, argv, 0);
  Value x = real_argument(vm, argv, 1);
  if (y == make_fixnum(0) && is_exact_rational(x) && rational_sign(x) > 0)
    return y;
  return make_flonum(vm, angle_of_point(vm, x, y));
}

BUILTIN(sinh, "sinh", 1, 1, "z", "The hyperbolic sine.") {
  return apply_function(vm, argv, (Function){sinh, csinh, 0, 0, false});
}

BUILTIN(cosh, "cosh", 1, 1, "z", "The hyperbolic cosine.") {
  return apply_function(vm, argv, (Function){cosh, ccosh, 0, 1, false});
}

BUILTIN(tanh, "tanh", 1, 1, "z", "The hyperbolic tangent.") {
  return apply_function(vm, argv, (Function){tanh, ctanh, 0, 0, false});
}

BUILTIN(asinh, "asinh", 1, 1, "z", "The inverse of sinh.") {
  return apply_function(vm, argv, (Function){asinh, casinh, 0, 0, false});
}

BUILTIN(acosh, "acosh", 1, 1, "z", "The inverse of cosh.") {
  return apply_function(vm, argv, (Function){acosh, cacosh, 1, 0, false});
}

BUILTIN(atanh, "atanh", 1, 1, "z", "The inverse of tanh.") {
  return apply_function(vm, argv, (Function){atanh, catanh, 0, 0, false});
}
