// Tables of options: keywords such as `#:depth 3`, flags such as `--jit=off`, and the settings of
// `,option`. One table serves a Scheme procedure, a meta-command, a subcommand, their help and
// their completion; repl/session/option.h has the last four.
#pragma once

#include "vm/base/memory.h"
#include "vm/base/position.h"
#include "vm/object/state.h"

typedef enum OptionKind {
  OPTION_BOOLEAN,   // Given as #t or #f.
  OPTION_INTEGER,   // A fixnum from `minimum` to `maximum`.
  OPTION_LIMIT,     // The same, or #f for none.
  OPTION_SECONDS,   // Given as a positive real; kept as nanoseconds, a fixnum.
  OPTION_PERCENT,   // Given as a real that is not negative; see option_percent().
  OPTION_CHOICE,    // Given as a symbol from `choices`; kept as its index, a fixnum.
  OPTION_NAMES,     // Given as a symbol or procedure, or a list of them; kept as a list.
  OPTION_PATTERNS,  // Given as a string or a list of them; kept as a list of (#:match STRING).
  OPTION_HOMES,     // Given as a module's name or a file's, or a list of them; kept as a list.
  OPTION_CRITERION, // Any procedure. A command may give an expression: see hooks/core/criterion.h.
  OPTION_PORT,      // An open textual output port. On the command line, a file to create.
  OPTION_PATH,      // Given as a string, a file's name; see option_path().
  OPTION_BASE,      // What to compare with: a path, one of `choices`, or a resource as it is.
  OPTION_FORM,      // For a meta-command: an expression, kept as syntax.

  // These are given only as text.
  OPTION_COUNT,   // Any natural number.
  OPTION_SIZE,    // Bytes, from `minimum` to `maximum`, with an optional K, M, G or T: "1.5G".
  OPTION_CHOICES, // Some of `choices`, between commas; kept as a bit for each index.
  OPTION_TEXT,    // Kept as a pointer to the text; or for a subcommand, as a path is.
  OPTION_TEXTS,   // The same, but it may be repeated; kept as Texts.
} OptionKind;

typedef ARRAY(const char *) Texts;

// A table is an array of these that ends with a null name. Index it with an enum of your own.
typedef struct Option {
  const char *name; // Without `#:`. On the command line a final `?` is dropped: `--count-calls`.
  OptionKind kind;
  const char *example; // A value, as typed: "(f g)". Null for a flag that takes none.
  const char *summary; // At most 50 columns, in lower case, with no full stop.
  int64_t minimum;
  int64_t maximum;
  const char *const *choices; // Ends with null.
  size_t offset;              // The field that takes the value of a flag or a setting; see INTO().
  size_t size;
} Option;

// The two entries that narrow a choice of procedures, in every table that has them.
#define MATCH_OPTION \
  { "match", OPTION_PATTERNS, "\"cset-*\"", .summary = "only names that fit this shell pattern" }
#define IN_OPTION \
  { "in", OPTION_HOMES, "(my module)", .summary = "only procedures of this module, or \"file\"" }

// Whether its value is kept as a list of procedures and selectors; see hooks/core/selector.h.
static inline bool option_selects(const Option *option) {
  return option->kind == OPTION_NAMES || option->kind == OPTION_PATTERNS ||
         option->kind == OPTION_HOMES;
}

#define INTO(Type, member) .offset = offsetof(Type, member), .size = sizeof(((Type *)0)->member)

// From text. These need no VM, since flags are parsed before there is one.

typedef struct Phrase {
  char text[256];
} Phrase;

// What an option allows, such as "an integer from 1 to 10000".
Phrase option_expectation(const Option *option);

// A size in the largest unit that keeps it whole.
Phrase size_text(size_t bytes);

// The number that stands for a boolean, an integer, a size or choices, as option_integer() has it.
// Returns false if the option does not allow the text.
bool option_parse(const Option *option, const char *text, int64_t *number);

// Puts the value of the text, which is not copied, in the option's field; or returns false.
bool option_store(const Option *option, const char *text, void *structure);

// The number in the option's field.
int64_t option_fetch(const Option *option, const void *structure);

// From Scheme.

enum {
  MAX_OPTIONS = 32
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

// Raises such an error. Without a place, it names the running built-in.
_Noreturn void refuse_option(Vm *vm, Position place, Value irritants, const char *message);

// The value as it is kept; or VALUE_UNBOUND if the option does not allow it.
Value option_accept(Vm *vm, const Option *option, Value value);

// A value that option_accept() would turn into this one, for showing to users.
Value option_as_given(Vm *vm, const Option *option, Value kept);

// A file's name as it is kept: any bytes, as on a command line.
Value make_path_value(Vm *vm, const char *path);

// A file's name in scratch memory; null if the option was not given.
const char *option_path(Vm *vm, const OptionValues *values, size_t index);

// A percentage that was given.
double option_percent(const OptionValues *values, size_t index);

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
