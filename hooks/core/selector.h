// Selectors: what users write to choose procedures. Traces, traps and reports all match with this,
// so each accepts what the others print.
//
// A name is a label or the end of a path (see vm/exec/naming.h), a place, or both:
//
//   iter   fact/iter   fact/lambda   fact.scm:3   fact.scm:3:5   lambda@fact.scm:3:5   lambda@3:5
//
// The name of a generic function also stands for its methods: `area` for `area<circle>`.
//
// Nothing here collects.
#pragma once

#include "vm/api/code.h"

typedef enum SelectorKind {
  SELECT_NAME,
  SELECT_PATTERN, // For fnmatch(), against a label; and against a path, if it has a slash.
  SELECT_MODULE,  // Its name as it is written: "(my module)".
  SELECT_FILE,
  SELECTOR_KIND_COUNT
} SelectorKind;

typedef struct Selector {
  SelectorKind kind;
  Value symbol; // Its text.
} Selector;

// For one element of an option's value: a symbol, a file's name as a string, a module's name, or a
// list (#:match PATTERN), as OPTION_PATTERNS keeps it.
Selector selector_of(Vm *vm, Value element);

// Words for the procedures that it selects, such as "named fibo" or "in the module (a b)", in
// scratch memory.
const char *selector_phrase(Vm *vm, Selector selector);

// A place in a file. Its name is null if there is no place.
typedef struct FilePlace {
  const char *name;
  const char *path; // It leads to the file from the current directory; or it is null.
  Position position;
} FilePlace;

// What selectors look at in a procedure, which may be live or recorded.
typedef struct ProcedureTraits {
  const char *label;
  const char *path;
  const char *module; // Or null.
  FilePlace place;
} ProcedureTraits;

// Whether the label is that of a method of the generic function with this name, a symbol.
bool is_method_of(Value name, const char *label, size_t length);

bool selector_matches(Vm *vm, Selector selector, const ProcedureTraits *procedure);
bool selector_matches_code(Vm *vm, Selector selector, const Code *code);

// Whether it is a place alone. Where no procedure begins at that place, the selector stands for
// those that have code there; callers find them with selector_has_place().
bool selector_is_place(Vm *vm, Selector selector);
bool selector_has_place(Vm *vm, Selector selector, FilePlace place);

FilePlace source_place(Vm *vm, Position position);
