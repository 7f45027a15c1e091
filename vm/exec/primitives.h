// The built-ins that the interpreter does in place.
//
// Each has an opcode, which is patched over a call to a global while that holds the built-in,
// unprobed. It handles the common case, and otherwise makes the original call. The expressions are
// for interpreter.c, where A, B and C are the arguments and CALLEE is the built-in.
//
// Programs make and redefine record types at will, so those primitives ask whether they STILL
// apply, and no code has to be patched again when they do not.
#pragma once

// X(OPCODE, built-in, argument count, the common case, its value)
#define VALUE_PRIMITIVES(X)                                                                      \
  X(CAR, "car", 1, is_pair(A), car(A))                                                           \
  X(CDR, "cdr", 1, is_pair(A), cdr(A))                                                           \
  X(CAAR, "caar", 1, is_pair(A) && is_pair(car(A)), car(car(A)))                                 \
  X(CADR, "cadr", 1, is_pair(A) && is_pair(cdr(A)), car(cdr(A)))                                 \
  X(CDAR, "cdar", 1, is_pair(A) && is_pair(car(A)), cdr(car(A)))                                 \
  X(CDDR, "cddr", 1, is_pair(A) && is_pair(cdr(A)), cdr(cdr(A)))                                 \
  X(CONS, "cons", 2, true, cons(vm, A, B))                                                       \
  X(SET_CAR, "set-car!", 2, is_pair(A), assign(vm, &as_pair(A)->car, B))                         \
  X(SET_CDR, "set-cdr!", 2, is_pair(A), assign(vm, &as_pair(A)->cdr, B))                         \
  X(VECTOR_LENGTH, "vector-length", 1, is_vector(A), length_of(A))                               \
  X(VECTOR_REF, "vector-ref", 2, is_vector(A) && has_index(A, B), *item_at(A, B))                \
  X(VECTOR_SET, "vector-set!", 3, is_vector(A) && has_index(A, B), assign(vm, item_at(A, B), C)) \
  X(STRING_LENGTH, "string-length", 1, is_string(A), length_of(A))                               \
  X(STRING_REF, "string-ref", 2, is_string(A) && has_index(A, B),                                \
    make_char(as_string(A)->chars[fixnum_value(B)]))                                             \
  X(BYTE_REF, "bytevector-u8-ref", 2, is_bytevector(A) && has_index(A, B),                       \
    make_fixnum(as_bytevector(A)->bytes[fixnum_value(B)]))                                       \
  X(CHAR_TO_INTEGER, "char->integer", 1, is_char(A), make_fixnum(char_value(A)))                 \
  X(FIELD_REF, "record accessor", 1, STILL(FIELD_REF) && record_procedure_accepts(CALLEE, A),    \
    *record_procedure_field(CALLEE, A))                                                          \
  X(FIELD_SET, "record modifier", 2, STILL(FIELD_SET) && record_procedure_accepts(CALLEE, A),    \
    assign(vm, record_procedure_field(CALLEE, A), B))                                            \
  X(QUOTIENT, "quotient", 2, is_plain_division(A, B), make_fixnum((int64_t)(A / B)))             \
  X(REMAINDER, "remainder", 2, is_plain_division(A, B), A % B)                                   \
  X(MODULO, "modulo", 2, is_plain_division(A, B), A % B)

// The same, with a truth for the value. These also take the branch that follows them, if one does.
#define TEST_PRIMITIVES(X)                                                                   \
  X(NOT, "not", 1, true, A == VALUE_FALSE)                                                   \
  X(IS_NULL, "null?", 1, true, A == VALUE_NULL)                                              \
  X(IS_PAIR, "pair?", 1, true, is_pair(A))                                                   \
  X(IS_SYMBOL, "symbol?", 1, true, is_symbol(A))                                             \
  X(IS_VECTOR, "vector?", 1, true, is_vector(A))                                             \
  X(IS_RECORD, "record predicate", 1, STILL(IS_RECORD), record_procedure_accepts(CALLEE, A)) \
  X(IS_EQ, "eq?", 2, true, is_eq(A, B))                                                      \
  X(IS_EQV, "eqv?", 2, is_only_itself(A) || is_only_itself(B), A == B)                       \
  X(IS_ZERO, "zero?", 1, is_fixnum(A), A == make_fixnum(0))                                  \
  X(CHAR_EQUAL, "char=?", 2, is_char(A) && is_char(B), A == B)

// X(OPCODE, built-in, argument count, C's operator, the same on two tagged fixnums).
// The common cases are two fixnums and two immediate floats.
#define ARITHMETIC_PRIMITIVES(X)                 \
  X(ADD, "+", 2, +, __builtin_add_overflow)      \
  X(SUBTRACT, "-", 2, -, __builtin_sub_overflow) \
  X(MULTIPLY, "*", 2, *, product_overflows)

// X(OPCODE, built-in, argument count, C's operator), for the same cases.
#define COMPARISON_PRIMITIVES(X)   \
  X(LESS, "<", 2, <)               \
  X(GREATER, ">", 2, >)            \
  X(LESS_OR_EQUAL, "<=", 2, <=)    \
  X(GREATER_OR_EQUAL, ">=", 2, >=) \
  X(EQUAL, "=", 2, ==)

#define PRIMITIVES(X) \
  VALUE_PRIMITIVES(X) TEST_PRIMITIVES(X) ARITHMETIC_PRIMITIVES(X) COMPARISON_PRIMITIVES(X)
