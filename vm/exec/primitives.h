// The built-ins that the interpreter does in place.
//
// Each has an opcode, which is patched over a call to a global while that holds the built-in,
// unprobed. It handles the common case, and otherwise makes the original call. The expressions are
// for interpreter.c, where A, B and C are the arguments and CALLEE is the built-in.
//
// Programs make and redefine record types at will, so those primitives ask whether they STILL
// apply, and no code has to be patched again when they do not.
#pragma once

// X(OPCODE, the built-in's INTRINSIC, argument count, the common case, its value)
#define VALUE_PRIMITIVES(X)                                                                   \
  X(CAR, CAR, 1, is_pair(A), car(A))                                                          \
  X(CDR, CDR, 1, is_pair(A), cdr(A))                                                          \
  X(CAAR, CAAR, 1, is_pair(A) && is_pair(car(A)), car(car(A)))                                \
  X(CADR, CADR, 1, is_pair(A) && is_pair(cdr(A)), car(cdr(A)))                                \
  X(CDAR, CDAR, 1, is_pair(A) && is_pair(car(A)), cdr(car(A)))                                \
  X(CDDR, CDDR, 1, is_pair(A) && is_pair(cdr(A)), cdr(cdr(A)))                                \
  X(CONS, CONS, 2, true, cons(vm, A, B))                                                      \
  X(SET_CAR, SET_CAR, 2, is_pair(A), assign(vm, &as_pair(A)->car, B))                         \
  X(SET_CDR, SET_CDR, 2, is_pair(A), assign(vm, &as_pair(A)->cdr, B))                         \
  X(VECTOR_LENGTH, VECTOR_LENGTH, 1, is_vector(A), length_of(A))                              \
  X(VECTOR_REF, VECTOR_REF, 2, is_vector(A) && has_index(A, B), *item_at(A, B))               \
  X(VECTOR_SET, VECTOR_SET, 3, is_vector(A) && has_index(A, B), assign(vm, item_at(A, B), C)) \
  X(STRING_LENGTH, STRING_LENGTH, 1, is_string(A), length_of(A))                              \
  X(STRING_REF, STRING_REF, 2, is_string(A) && has_index(A, B),                               \
    make_char(as_string(A)->chars[fixnum_value(B)]))                                          \
  X(BYTE_REF, BYTEVECTOR_U8_REF, 2, is_bytevector(A) && has_index(A, B),                      \
    make_fixnum(as_bytevector(A)->bytes[fixnum_value(B)]))                                    \
  X(CHAR_TO_INTEGER, CHAR_TO_INTEGER, 1, is_char(A), make_fixnum(char_value(A)))              \
  X(FIELD_REF, RECORD_ACCESSOR, 1, STILL(FIELD_REF) && record_procedure_accepts(CALLEE, A),   \
    *record_procedure_field(CALLEE, A))                                                       \
  X(FIELD_SET, RECORD_MODIFIER, 2, STILL(FIELD_SET) && record_procedure_accepts(CALLEE, A),   \
    assign(vm, record_procedure_field(CALLEE, A), B))                                         \
  X(QUOTIENT, QUOTIENT, 2, is_plain_division(A, B), make_fixnum((int64_t)(A / B)))            \
  X(REMAINDER, REMAINDER, 2, is_plain_division(A, B), A % B)                                  \
  X(MODULO, MODULO, 2, is_plain_division(A, B), A % B)

// The same, with a truth for the value. These also take the branch that follows them, if one does.
#define TEST_PRIMITIVES(X)                                                                 \
  X(NOT, NOT, 1, true, counts_as_false(A))                                                 \
  X(IS_NULL, IS_NULL, 1, true, A == VALUE_NULL)                                            \
  X(IS_PAIR, IS_PAIR, 1, true, is_pair(A))                                                 \
  X(IS_SYMBOL, IS_SYMBOL, 1, true, is_symbol(A))                                           \
  X(IS_VECTOR, IS_VECTOR, 1, true, is_vector(A))                                           \
  X(IS_RECORD, RECORD_PREDICATE, 1, STILL(IS_RECORD), record_procedure_accepts(CALLEE, A)) \
  X(IS_EQ, IS_EQ, 2, true, is_eq(A, B))                                                    \
  X(IS_EQV, IS_EQV, 2, is_only_itself(A) || is_only_itself(B), A == B)                     \
  X(IS_ZERO, IS_ZERO, 1, is_fixnum(A), A == make_fixnum(0))                                \
  X(CHAR_EQUAL, CHAR_EQUAL, 2, is_char(A) && is_char(B), A == B)

// X(OPCODE, the built-in's INTRINSIC, argument count, C's operator, the same on two tagged
// fixnums). The common cases are two fixnums and two immediate floats.
#define ARITHMETIC_PRIMITIVES(X)                      \
  X(ADD, ADD, 2, +, __builtin_add_overflow)           \
  X(SUBTRACT, SUBTRACT, 2, -, __builtin_sub_overflow) \
  X(MULTIPLY, MULTIPLY, 2, *, product_overflows)

// X(OPCODE, the built-in's INTRINSIC, argument count, C's operator), for the same cases.
#define COMPARISON_PRIMITIVES(X)               \
  X(LESS, LESS, 2, <)                          \
  X(GREATER, GREATER, 2, >)                    \
  X(LESS_OR_EQUAL, LESS_OR_EQUAL, 2, <=)       \
  X(GREATER_OR_EQUAL, GREATER_OR_EQUAL, 2, >=) \
  X(EQUAL, EQUAL, 2, ==)

#define PRIMITIVES(X) \
  VALUE_PRIMITIVES(X) TEST_PRIMITIVES(X) ARITHMETIC_PRIMITIVES(X) COMPARISON_PRIMITIVES(X)
