// A view boiled down to what can be compared: one amount a row. It lives in scratch memory.
#pragma once

#include "profiler/analysis/label.h"
#include "profiler/analysis/matching.h"

typedef struct Caption {
  ShownName name;
  const char *place; // Or null.
} Caption;

// The exact counts that a procedure may have.
typedef enum CountKind {
  COUNT_CALLS,
  COUNT_ITERATIONS,
  COUNT_KINDS,
} CountKind;

extern const char *const count_names[];

typedef struct TallyRow {
  uint32_t thing;
  uint32_t depth;  // In a tree, each row is followed by its children.
  uint64_t amount; // Bytes for a view of allocations, and otherwise nanoseconds.
  bool is_tail_call;
  bool is_counted[COUNT_KINDS];
  uint64_t counts[COUNT_KINDS];
} TallyRow;

typedef struct Tally {
  const char *title; // What the things are: "procedure".
  bool is_tree;
  bool has_counts;          // Its rows have those that the profile has.
  ARRAY(Features) features; // Of each thing,
  ARRAY(Caption) captions;  // at the same indices.
  ARRAY(TallyRow) rows;
} Tally;

// A tally with no rows yet, whose things are the profile's procedures.
Tally procedure_tally(Vm *vm, const Profile *profile);

// Adds a thing, and a top row for it.
void tally_add(Vm *vm, Tally *tally, Features features, Caption caption, uint64_t amount);
