// A profile added up by procedure, for views and for Scheme. Results are in scratch memory.
#pragma once

#include "profiler/analysis/selection.h"
#include "vm/base/order.h"

static inline ProcedureId procedure_id(const Profile *profile, const Procedure *procedure) {
  return (ProcedureId)(procedure - profile->procedures.items);
}

// Whether a context's frame was entered by a tail call. A top-level form is nobody's caller.
bool is_tail_called(const Profile *profile, ContextId context);

typedef struct Row {
  const Procedure *procedure;
  Cost self;
  uint64_t cumulative; // Nanoseconds for which it was on the stack, however many times over.
  uint32_t depth;      // In a tree; 0 at the top.
  bool is_tail_call;   // Only tail calls were seen between it and the row that it stands under.
} Row;

typedef struct Rows {
  Row *items;
  size_t count;
} Rows;

// The figures by which rows can be put in order.
typedef enum RowOrder {
  ORDER_USUAL, // Whichever suits the view.
  ORDER_SELF,
  ORDER_CUMULATIVE,
  ORDER_GC,
  ORDER_CALLS,
} RowOrder;

extern const char *const row_order_names[]; // From ORDER_SELF on. Ends with null.

// For ORDER_USUAL it is the self time.
uint64_t row_figure(const Row *row, RowOrder order);

// Puts the rows of a table in falling order of that figure.
void sort_rows(Rows rows, RowOrder order);

// A row for each selected procedure that took time or was counted, by falling self time.
Rows flat_rows(Vm *vm, const Profile *profile, Selection selection);

// The call tree, top down: each row is followed by its callees, by falling cumulative time. Only
// built-ins stand below themselves: what a recursive call does is counted at the outermost one.
Rows tree_rows(Vm *vm, const Profile *profile, Selection selection);

// The same tree, whole and unsorted, for a reader that does its own sums. Parents come first.
typedef struct ProcedureTree {
  const Context *nodes;
  size_t count;
  const bool *is_tail_call; // For each node, as in a Row.
  const ContextId *node_of; // For each of the profile's contexts.
} ProcedureTree;

ProcedureTree procedure_tree(Vm *vm, const Profile *profile);
