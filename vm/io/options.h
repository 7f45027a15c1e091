// Tables of `#:keyword value` options. One table serves a Scheme procedure, a meta-command, a
// subcommand, their help and their completion; repl/session/option.h has the last four.
#pragma once

#include "vm/base/position.h"
#include "vm/object/state.h"

typedef enum OptionKind {
  OPTION_BOOLEAN,   // Given as #t or #f.
  OPTION_INTEGER,   // A fixnum from `minimum` to `maximum`.
  OPTION_LIMIT,     // The same, or #f for none.
  OPTION_CHOICE,    // Given as a symbol from `choices`; kept as its index, a fixnum.
  OPTION_NAMES,     // Given as a symbol or procedure, or a list of them; kept as a list.
  OPTION_CRITERION, // Any procedure. A command may give an expression: see hooks/core/criterion.h.
  OPTION_PORT,      // An open textual output port. On the command line, a file to create.
  OPTION_PATH,      // Given as a string, a file's name; see option_path().
  OPTION_FORM,      // For a meta-command: an expression, kept as syntax.
} OptionKind;

// A table is an array of these that ends with a null name. Index it with an enum of your own.
typedef struct Option {
  const char *name; // Without `#:`. On the command line a final `?` is dropped: `--count-calls`.
  OptionKind kind;
  const char *example; // A value, as typed at the REPL: "(f g)".
  const char *summary; // At most 50 columns, in lower case, with no full stop.
  int64_t minimum;
  int64_t maximum;
  const char *const *choices; // Ends with null.
} Option;

enum {
  MAX_OPTIONS = 24
};

// Checked values, at their options' indices. They are not roots unless their owner says so.
typedef struct OptionValues {
  Value at[MAX_OPTIONS];       // VALUE_UNBOUND for an option that was not given.
  Position place[MAX_OPTIONS]; // Where each was written, for messages; or NO_POSITION.
} OptionValues;

OptionValues no_options(void);

// Checks the `#:keyword value ...` arguments of a built-in. An unknown option raises an error
// with the nearest name; a wrong value, one with what is allowed.
OptionValues options_from_arguments(Vm *vm, const Option *table, size_t count,
                                    const Value *arguments);

// The two steps of that. Errors are raised at `place`, if it is not NO_POSITION.
size_t option_find(Vm *vm, const Option *table, const char *name, Position place);
Value option_check(Vm *vm, const Option *option, Value value, Position place);

// The value as it is kept; or VALUE_UNBOUND if the option does not allow it.
Value option_accept(Vm *vm, const Option *option, Value value);

// What an option allows, such as "an integer from 1 to 10000", in scratch memory.
const char *option_expectation(Vm *vm, const Option *option);

// A file's name as it is kept: any bytes, as on a command line.
Value make_path_value(Vm *vm, const char *path);

// A file's name in scratch memory; null if the option was not given.
const char *option_path(Vm *vm, const OptionValues *values, size_t index);

static inline bool option_given(const OptionValues *values, size_t index) {
  return values->at[index] != VALUE_UNBOUND;
}

static inline Value option_value(const OptionValues *values, size_t index, Value otherwise) {
  return option_given(values, index) ? values->at[index] : otherwise;
}

static inline bool option_boolean(const OptionValues *values, size_t index, bool otherwise) {
  return option_value(values, index, make_boolean(otherwise)) != VALUE_FALSE;
}

// For an integer or a choice; and for a limit, where #f gives INT64_MAX.
static inline int64_t option_integer(const OptionValues *values, size_t index, int64_t otherwise) {
  if (!option_given(values, index))
    return otherwise;
  return values->at[index] == VALUE_FALSE ? INT64_MAX : fixnum_value(values->at[index]);
}
