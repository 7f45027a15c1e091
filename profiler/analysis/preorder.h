// Laying out a tree as rows. Results are in scratch memory.
#pragma once

#include "vm/api/values.h"

// Node 0 of a tree is its root, which has no row. A parent's index is below its children's, and its
// weight is no less than theirs.
typedef struct WeightedNode {
  uint32_t parent;
  uint64_t weight;
} WeightedNode;

typedef struct PlacedNode {
  uint32_t index;
  uint32_t depth; // 0 for the root's children.
} PlacedNode;

typedef struct Preorder {
  PlacedNode *items;
  size_t count;
  size_t unlimited; // What the count would be without a limit.
} Preorder;

// The `limit` heaviest nodes of those that weigh anything. Each is followed by its children,
// heaviest first.
Preorder heaviest_in_preorder(Vm *vm, const WeightedNode *nodes, size_t count, size_t limit);
