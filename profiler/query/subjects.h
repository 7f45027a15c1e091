// What a query can ask about. One table gives each subject its fields; parsing, errors, help, text
// and JSON all follow from it. Results are in scratch memory.
#pragma once

#include "profiler/views/view.h"

typedef enum FieldKind {
  FIELD_INTEGER, // The first three are numbers.
  FIELD_SECONDS,
  FIELD_PERCENT,
  FIELD_TEXT,
  FIELD_CHOICE,    // Text that is one of `choices`.
  FIELD_PATH,      // Text that is also named by its last parts.
  FIELD_PROCEDURE, // Named as in a selection.
  FIELD_CHAIN,     // Several procedures, any of which may be named.
} FieldKind;

typedef struct Field {
  const char *name;
  FieldKind kind;
  const char *summary;
  const char *const *choices; // Ends with null.
  bool is_for_threads;        // A table leaves it out if the program had only one.
  bool only_tested;           // It is not output, which would take quadratic space.
} Field;

static inline bool is_numeric(const Field *field) {
  return field->kind <= FIELD_PERCENT;
}

static inline bool is_textual(const Field *field) {
  return !is_numeric(field) && field->kind != FIELD_CHAIN;
}

// One field of one row. A row may lack a field, as a built-in lacks a file.
typedef struct Cell {
  bool present;
  double number;
  const char *text;
  uint32_t index; // A ProcedureId; or the last link of a chain, which may be NO_INDEX.
} Cell;

// Chains share their beginnings, as stacks do. A link's `previous` is below its own index.
typedef struct Link {
  uint32_t previous; // Or NO_INDEX.
  ProcedureId procedure;
} Link;

// A subject's rows in one profile.
typedef struct Dataset {
  const Profile *profile;
  size_t count;
  ARRAY(Link) links;
  const void *rows; // The subject's own.
} Dataset;

enum {
  MAX_FIELDS = 16,
  NO_FIELD = MAX_FIELDS,
};

typedef struct Subject {
  const char *name;
  const char *summary;
  const Field *fields;                      // Ends with a null name.
  size_t time_field;                        // The row's own part of the total time; or NO_FIELD.
  ViewInput input;                          // Whose lack would explain why it has no rows.
  void (*gather)(Vm *vm, Dataset *dataset); // It is given the profile, and fills in the rest.
  void (*read)(const Dataset *dataset, size_t row, Cell cells[MAX_FIELDS]); // Sets every field.
} Subject;

extern const Subject subjects[]; // Ends with a null name.
