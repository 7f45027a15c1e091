// A profile added up by procedure, for views and for Scheme. Results are in scratch memory.
#pragma once

#include "profiler/analysis/selection.h"
#include "vm/base/order.h"

static inline ProcedureId procedure_id(const Profile *profile, const Procedure *procedure) {
  return (ProcedureId)(procedure - profile->procedures.items);
}

typedef struct Row {
  const Procedure *procedure;
  Cost self;
  uint64_t cumulative; // Nanoseconds for which it was on the stack, however many times over.
  uint32_t depth;      // In a tree; 0 at the top.
} Row;

typedef struct Rows {
  Row *items;
  size_t count;
} Rows;

// A row for each selected procedure that took time or was counted, by falling self time.
Rows flat_rows(Vm *vm, const Profile *profile, Selection selection);

// The call tree, top down: each row is followed by its callees, by falling cumulative time. Only
// built-ins stand below themselves: what a recursive call does is counted at the outermost one.
Rows tree_rows(Vm *vm, const Profile *profile, Selection selection);

// The same tree, whole and unsorted, for a reader that does its own sums. Parents come first.
typedef struct ProcedureTree {
  const Context *nodes;
  size_t count;
  const ContextId *node_of; // For each of the profile's contexts.
} ProcedureTree;

ProcedureTree procedure_tree(Vm *vm, const Profile *profile);
