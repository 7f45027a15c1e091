// Defining procedures in C.
//
//   BUILTIN(string_length, "string-length", 1, 1, "string", "The number of characters.") {
//     return make_fixnum(header_length(string_argument(vm, argv, 0)->header));
//   }
//
// An Intrinsic may follow the documentation. The linker gathers the definitions from every layer
// into one table. The argument count is
// checked before the body runs. Names that start with % are for Sonde's own Scheme code, but for
// those that only a library exports: see public_name().
#pragma once

#include "vm/exec/code.h"
#include "vm/exec/error.h"
#include "vm/exec/intrinsics.h"
#include "vm/object/make.h"

typedef Value BuiltinFunction(Vm *vm, size_t argc, Value *argv);

enum {
  MANY = MAX_ARGUMENTS
}; // As a maximum argument count.

typedef struct Builtin {
  const char *name;
  BuiltinFunction *function;
  uint32_t minimum;
  uint32_t maximum;
  const char *parameters;
  const char *documentation;
  Intrinsic intrinsic;
  bool control;
} Builtin;

#define BUILTIN_BODY(id) \
  static Value builtin_##id(UNUSED Vm *vm, UNUSED size_t argc, UNUSED Value *argv)

#define REGISTER_BUILTIN(id, name, ...)                                                            \
  BUILTIN_BODY(id);                                                                                \
  static const Builtin definition_##id = {name, builtin_##id, __VA_ARGS__};                        \
  static const Builtin *const registration_##id __attribute__((used, section("sonde_builtins"))) = \
      &definition_##id;                                                                            \
  BUILTIN_BODY(id)

// A plain built-in computes a value or raises. Nothing moves while it runs.
#define BUILTIN(id, name, minimum, maximum, parameters, ...) \
  REGISTER_BUILTIN(id, name, minimum, maximum, parameters, .documentation = __VA_ARGS__)

// A control built-in may also collect, use vm_call(), compile, define, set probes, or end in
// tail_call(). When it is called in tail position, its caller's frame is already gone.
#define CONTROL_BUILTIN(id, name, minimum, maximum, parameters, ...)                     \
  REGISTER_BUILTIN(id, name, minimum, maximum, parameters, .documentation = __VA_ARGS__, \
                   .control = true)

// A built-in variable that holds an integer. Its name is inside it, so the loader has nothing to
// relocate.
typedef struct Constant {
  char name[24];
  int64_t value;
} Constant;

// Defines any number of them, each as {"NAME", value}.
#define CONSTANTS(id, ...)               \
  static const Constant constants_##id[] \
      __attribute__((used, section("sonde_constants"))) = {__VA_ARGS__}

// `return tail_call(...)` calls a procedure in the built-in's place. `arguments` may be in argv.
Value tail_call(Vm *vm, Value procedure, size_t count, const Value *arguments);

// The same for the rare path of a plain built-in, whose callers expect no tail call. It unwinds the
// C stack, as an error does.
_Noreturn void call_instead(Vm *vm, Value procedure, size_t count, const Value *arguments);

// A built-in's fallback is a procedure that is called in its place when it meets an argument of a
// wrong type. That is how GOOPS adds methods to `+`. The first gives #f if there is none.
Value builtin_fallback(const Vm *vm, const Code *builtin);
void set_builtin_fallback(Vm *vm, Value builtin, Value fallback);

// A built-in named `%group:name`, in C or Scheme, stays out of the top level. Errors, traces and
// profiles call it `name`, and a built-in library exports it as that. Other symbols give
// themselves.
Value public_name(Vm *vm, Value symbol);

// The value of one of Sonde's own variables, in C or Scheme, whatever users have redefined. It is
// loaded if need be, which runs no Scheme code if it and all that it uses are procedures. The text
// at `name` must never change, as that of a literal does not.
typedef Value SystemLookup(Vm *vm, const char *name);
SystemLookup system_value;

// Only the front end can load Scheme, so `look_up` is its.
void builtins_create(Vm *vm, SystemLookup *look_up);
void builtins_destroy(Vm *vm);

// The table, in no particular order.
size_t builtin_count(void);
const Builtin *builtin_at(size_t index);

// The same for the constants.
size_t constant_count(void);
const Constant *constant_at(size_t index);

// The procedure for an entry of the table: always the same one, made when first asked for.
Value builtin_procedure(Vm *vm, size_t index);

// A further procedure that runs `builtin`, which finds its free variables in vm->procedure.
Value make_builtin_closure(Vm *vm, const Builtin *builtin, Value name, size_t free_count);

// The one Code that all closures of a kind share, made from `builtin` when first asked for.
typedef enum SharedCode {
  SHARED_CONTINUATION,
  SHARED_PARAMETER,
  SHARED_CONVERTING_PARAMETER,
  SHARED_APPLICABLE,
  SHARED_CODE_COUNT
} SharedCode;
Code *shared_builtin_code(Vm *vm, SharedCode which, const Builtin *builtin);

// Parameter objects. `converter` is a procedure or #f.
Value make_parameter(Vm *vm, Value value, Value converter);
bool is_parameter(Value value);
Value parameter_value(Vm *vm, Value parameter);

// Sets the innermost binding, with no conversion, and returns the old value.
Value set_parameter(Vm *vm, Value parameter, Value value);

// These take and give a value of vm->dynamic.parameters. A binding that the new one hides is left
// out, to keep look-ups short; unbinding brings it back.
Value bind_parameter(Vm *vm, Value parameter, Value value, Value outer);
Value unbind_parameter(Value bindings);

// Drains first, so that a sample listener finds the bindings under which its ticks came.
Value set_parameter_bindings(Vm *vm, Value bindings);

// Argument accessors: each gives argv[index], or raises an error that says what was expected.

static inline Value checked_argument(Vm *vm, const Value *argv, size_t index, bool (*test)(Value),
                                     const char *expected) {
  if (UNLIKELY(!test(argv[index])))
    raise_wrong_type(vm, index, argv[index], expected);
  return argv[index];
}

static inline Pair *pair_argument(Vm *vm, const Value *argv, size_t index) {
  return as_pair(checked_argument(vm, argv, index, is_pair, "a pair"));
}

static inline Vector *vector_argument(Vm *vm, const Value *argv, size_t index) {
  return as_vector(checked_argument(vm, argv, index, is_vector, "a vector"));
}

static inline String *string_argument(Vm *vm, const Value *argv, size_t index) {
  return as_string(checked_argument(vm, argv, index, is_string, "a string"));
}

static inline Bytevector *bytevector_argument(Vm *vm, const Value *argv, size_t index) {
  return as_bytevector(checked_argument(vm, argv, index, is_bytevector, "a bytevector"));
}

static inline Value symbol_argument(Vm *vm, const Value *argv, size_t index) {
  return checked_argument(vm, argv, index, is_symbol, "a symbol");
}

static inline Value procedure_argument(Vm *vm, const Value *argv, size_t index) {
  return checked_argument(vm, argv, index, is_procedure, "a procedure");
}

static inline uint32_t char_argument(Vm *vm, const Value *argv, size_t index) {
  return char_value(checked_argument(vm, argv, index, is_char, "a character"));
}

_Noreturn void raise_outside_range(Vm *vm, size_t index, Value value, int64_t low, int64_t high);

// An exact integer from `low` to `high`, both included.
static inline int64_t range_argument(Vm *vm, const Value *argv, size_t index, int64_t low,
                                     int64_t high) {
  Value value = argv[index];
  if (UNLIKELY(!is_fixnum(value) || fixnum_value(value) < low || fixnum_value(value) > high))
    raise_outside_range(vm, index, value, low, high);
  return fixnum_value(value);
}

// For what is no non-negative fixnum. As in Guile, a negative one is out of range.
_Noreturn void raise_not_count(Vm *vm, size_t index, Value value);

// The length of a proper list.
size_t list_argument(Vm *vm, const Value *argv, size_t index);
