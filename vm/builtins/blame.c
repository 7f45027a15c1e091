// Errors for the built-ins that are written in Scheme, raised in the name of the one that the user
// called.
#include "vm/builtins/data/sequence.h"
#include "vm/builtins/text/text_arguments.h"
#include "vm/exec/frame.h"
#include "vm/exec/source/source.h"
#include "vm/object/scratch_text.h"

#include <inttypes.h>

static _Noreturn void raise_as(Vm *vm, Value who, Value condition) {
  if (is_error(condition)) {
    heap_store(vm, &as_error(condition)->who, who);
    as_error(condition)->arguments = VALUE_FALSE;
  }
  raise_value(vm, condition);
}

BUILTIN(raise_as, "%raise-as", 2, 2, "who condition", "Raises an error again, in another name.") {
  raise_as(vm, symbol_argument(vm, argv, 0), argv[1]);
}

// argv holds the procedure's name, the argument's position, and the argument.
static _Noreturn void raise_unexpected(Vm *vm, const Value *argv, ErrorKind kind,
                                       const char *expected) {
  Value who = symbol_argument(vm, argv, 0);
  size_t position = count_argument(vm, argv, 1);
  const char *place = position > 0 ? scratch_printf(vm, " as argument %zu", position) : "";
  Value message = string_from_c(vm, scratch_printf(vm, "expected %s%s, got", expected, place));
  raise_as(vm, who, make_error(vm, kind, message, LIST(vm, argv[2])));
}

BUILTIN(wrong_type, "%wrong-type", 4, 4, "who position object expected",
        "Raises the error for a bad argument, counted from 1; or for another value, at 0.",
        INTRINSIC_FAILURE) {
  const char *expected = utf8_argument(vm, argv, 3, NULL);
  raise_unexpected(vm, argv, ERROR_WRONG_TYPE, expected);
}

BUILTIN(not_count, "%not-count", 3, 3, "who position object",
        "As %wrong-type, for what is no count. A negative integer is out of range.",
        INTRINSIC_FAILURE) {
  raise_unexpected(vm, argv, is_exact_integer(argv[2]) ? ERROR_OUT_OF_RANGE : ERROR_WRONG_TYPE,
                   "a non-negative exact integer");
}

BUILTIN(in_range, "%in-range", 5, 5, "who position object low high",
        "The argument, if it is an exact integer from low to high; otherwise an error.") {
  int64_t low = range_argument(vm, argv, 3, FIXNUM_MIN, FIXNUM_MAX);
  int64_t high = range_argument(vm, argv, 4, FIXNUM_MIN, FIXNUM_MAX);
  if (is_fixnum(argv[2]) && fixnum_value(argv[2]) >= low && fixnum_value(argv[2]) <= high)
    return argv[2];
  if (!is_exact_integer(argv[2]))
    raise_unexpected(vm, argv, ERROR_WRONG_TYPE, "an exact integer");
  raise_unexpected(vm, argv, ERROR_OUT_OF_RANGE,
                   low > high ? "an index, though there are no elements,"
                              : scratch_printf(vm, "%" PRId64 " to %" PRId64, low, high));
}

BUILTIN(too_many, "%too-many", 3, 3, "who most extra",
        "Raises the error for a list of arguments beyond the most that are allowed.") {
  size_t most = count_argument(vm, argv, 1);
  const char *text = scratch_printf(vm, "expected at most %zu argument%s, got %zu", most,
                                    most == 1 ? "" : "s", most + list_argument(vm, argv, 2));
  raise_as(vm, symbol_argument(vm, argv, 0),
           make_error(vm, ERROR_ARGUMENT_COUNT, string_from_c(vm, text), VALUE_NULL));
}

BUILTIN(fail, "%fail", 2, MANY, "who message irritant ...", "As `error`, in a procedure's name.") {
  raise_as(vm, symbol_argument(vm, argv, 0),
           make_error(vm, ERROR_GENERAL, argv[1], make_list(vm, argc - 2, argv + 2)));
}

static bool is_in_c(Value value) {
  return is_procedure(value) && procedure_code(value)->builtin;
}

BUILTIN(renamed, "%renamed", 2, 2, "name built-in",
        "A built-in in C under another name, for errors and traces. It compiles as the original.") {
  Value original = checked_argument(vm, argv, 1, is_in_c, "a built-in in C");
  return make_builtin_closure(vm, procedure_code(original)->builtin, symbol_argument(vm, argv, 0),
                              0);
}

BUILTIN(user_place, "%user-place", 0, 0, "", "The file and line of the user's call, as a pair.") {
  Position position = user_position(vm);
  return cons(vm, string_from_c(vm, source_name(vm, position_source(position))),
              make_fixnum(position_line(position)));
}
