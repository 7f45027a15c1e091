// Raising Scheme errors from C.
//
// These unwind the C stack to the innermost vm_call() or vm_protect(), which calls the program's
// handlers; so hold only heap and scratch memory across anything that may raise. An error names
// the running built-in and the place in the user's code that led to it.
#pragma once

#include "vm/base/position.h"
#include "vm/object/state.h"

typedef enum ErrorKind {
  ERROR_GENERAL,
  ERROR_WRONG_TYPE,
  ERROR_OUT_OF_RANGE,
  ERROR_ARGUMENT_COUNT,
  ERROR_UNBOUND,
  ERROR_DIVIDE_BY_ZERO,
  ERROR_READ,
  ERROR_SYNTAX,
  ERROR_FILE,
  ERROR_NULL_POINTER,
  ERROR_STACK_LIMIT,
  ERROR_HEAP_LIMIT,
  ERROR_KEYWORD, // In the keyword arguments of a call.
} ErrorKind;

// The message is made as by printf. It is shown with the irritants, a list, written after it.
_Noreturn void raise_error(Vm *vm, ErrorKind kind, Value irritants, const char *format, ...)
    __attribute__((format(printf, 4, 5)));

// The same for a fault in source text; it names no built-in.
_Noreturn void raise_error_at(Vm *vm, Position position, ErrorKind kind, Value irritants,
                              const char *format, ...) __attribute__((format(printf, 5, 6)));

// "car: expected a pair as argument 1, got 5". `index` counts from 0; `expected` has its article.
// If the running built-in has a fallback, that is called instead; see builtin_fallback().
_Noreturn void raise_wrong_type(Vm *vm, size_t index, Value value, const char *expected);

// Whether a raise here would find a handler.
static inline bool is_error_of_kind(Value condition, ErrorKind kind) {
  return is_error(condition) && fixnum_value(as_error(condition)->kind) == kind;
}

bool has_exception_handler(const Vm *vm);

// As `raise` does.
_Noreturn void raise_value(Vm *vm, Value condition);

// An error object that names the running built-in and the user's place.
Value make_error(Vm *vm, ErrorKind kind, Value message, Value irritants);

// The error for ERROR_STACK_LIMIT or ERROR_HEAP_LIMIT.
Value make_limit_error(Vm *vm, ErrorKind kind);

// Ends the evaluation if Ctrl-C was pressed. For C loops that may run long, and after EINTR.
void check_interrupt(Vm *vm);

// Ends every running evaluation with OUTCOME_EXITED. No `dynamic-wind` thunk runs.
_Noreturn void raise_exit(Vm *vm, int status);
