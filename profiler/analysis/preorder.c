// One sort gives every node its place, so nothing recurses however deep the tree is.

#include "profiler/analysis/preorder.h"

#include "vm/api/values.h"
#include "vm/base/order.h"

#include <stdlib.h>

static int compare_weights(const void *first, const void *second, void *context) {
  uint32_t a = *(const uint32_t *)first;
  uint32_t b = *(const uint32_t *)second;
  const WeightedNode *nodes = context;
  int order = falling(nodes[a].weight, nodes[b].weight);
  return order != 0 ? order : rising(a, b);
}

// Where a node and all below it go among the rows.
typedef struct Span {
  size_t size; // In rows.
  size_t next; // The first row that is still free.
  uint32_t depth;
} Span;

Preorder heaviest_in_preorder(Vm *vm, const WeightedNode *nodes, size_t count, size_t limit) {
  uint32_t *order = SCRATCH(vm, uint32_t, count);
  size_t kept = 0;
  for (uint32_t i = 1; i < count; i++)
    if (nodes[i].weight > 0)
      order[kept++] = i;

  // In this order a node comes after its parent and its heavier siblings.
  qsort_r(order, kept, sizeof *order, compare_weights, (void *)nodes);
  size_t unlimited = kept;
  kept = kept < limit ? kept : limit;
  Span *spans = SCRATCH(vm, Span, count);
  for (size_t i = kept; i > 0; i--)
    spans[nodes[order[i - 1]].parent].size += ++spans[order[i - 1]].size;

  Preorder rows = {SCRATCH(vm, PlacedNode, kept), kept, unlimited};
  for (size_t i = 0; i < kept; i++) {
    Span *span = &spans[order[i]];
    Span *parent = &spans[nodes[order[i]].parent];
    rows.items[parent->next] = (PlacedNode){order[i], parent->depth};
    span->next = parent->next + 1;
    span->depth = parent->depth + 1;
    parent->next += span->size;
  }
  return rows;
}
