// Adding up. Each step rewrites one context tree into a simpler one in a single pass, parents
// first, so nothing here recurses and the work is linear in the size of the tree.

#include "profiler/analysis/summary.h"

#include "profiler/analysis/preorder.h"
#include "vm/api/values.h"

// A tree of procedures alone, in which a procedure is its own location.
typedef struct Outline {
  Context *nodes;
  size_t count;
  uint64_t *cumulative; // For each node: its time, and that of all below it, shown or not.
  ContextId *images; // For each node of the tree that it was made from, the node that has its cost.
} Outline;

static ContextFrame outline_frame(const Context *node) {
  return (ContextFrame){node->procedure, node->procedure, node->builtin};
}

// Moves `tree` into scratch memory. `times` has each node's own part of its cumulative time.
static Outline finish_outline(Vm *vm, ContextTree *tree, uint64_t *times, ContextId *images) {
  size_t count = tree->nodes.count;
  Outline outline = {SCRATCH(vm, Context, count), count, times, images};
  memcpy(outline.nodes, tree->nodes.items, count * sizeof(Context));
  contexts_free(tree);
  for (size_t i = count - 1; i > ROOT_CONTEXT; i--)
    times[outline.nodes[i].parent] += times[i];
  return outline;
}

// Drops the frames that are not selected, and merges the locations of each procedure. A top-level
// form is nobody's caller, or one stray sample in it would put a new root over a whole tree.
static Outline select_frames(Vm *vm, const Profile *profile, const Role *roles) {
  size_t count = profile->contexts.nodes.count;
  ContextId *images = SCRATCH(vm, ContextId, count);
  ContextId *callers = SCRATCH(vm, ContextId, count); // What its callees stand below.
  bool *open = SCRATCH(vm, bool, count);
  uint64_t *times = SCRATCH(vm, uint64_t, count);
  ContextTree tree;
  contexts_init(&tree);
  for (size_t i = ROOT_CONTEXT + 1; i < count; i++) {
    const Context *node = &profile->contexts.nodes.items[i];
    Role role = roles[node->procedure];
    open[i] = open[node->parent] || role.opens;
    ContextId image = callers[node->parent];
    if (role_is_shown(role, open[i])) {
      image = contexts_extend(&tree, image, outline_frame(node));
      cost_add(&tree.nodes.items[image].self, node->self);
    }
    times[image] += node->self.nanoseconds;
    bool is_toplevel = profile->procedures.items[node->procedure].kind == PROCEDURE_TOPLEVEL;
    images[i] = image;
    callers[i] = is_toplevel ? callers[node->parent] : image;
  }
  return finish_outline(vm, &tree, times, images);
}

// Merges each re-entry into the outermost frame of its procedure; but a built-in stays with its
// caller.
static Outline fold_reentries(Vm *vm, Outline outline) {
  ContextId *images = SCRATCH(vm, ContextId, outline.count);
  uint64_t *times = SCRATCH(vm, uint64_t, outline.count);
  ContextTree tree;
  contexts_init(&tree);
  for (size_t i = ROOT_CONTEXT + 1; i < outline.count; i++) {
    const Context *node = &outline.nodes[i];
    ContextId caller = images[node->parent];
    if (node->procedure == outline.nodes[node->parent].procedure && node->outermost != i)
      images[i] = caller;
    else if (node->outermost == i || node->builtin)
      images[i] = contexts_extend(&tree, caller, outline_frame(node));
    else
      images[i] = images[node->outermost];
    cost_add(&tree.nodes.items[images[i]].self, node->self);
    times[images[i]] += outline.cumulative[i];
    times[caller] -= outline.cumulative[i]; // It is in the caller's cumulative time as well.
  }
  return finish_outline(vm, &tree, times, images);
}

static int compare_rows(const void *first, const void *second) {
  const Row *a = first;
  const Row *b = second;
  int order = falling(a->self.nanoseconds, b->self.nanoseconds);
  if (order == 0)
    order = falling(a->cumulative, b->cumulative);
  if (order == 0)
    order = falling(a->procedure->calls, b->procedure->calls);
  return order != 0 ? order : rising((uintptr_t)a->procedure, (uintptr_t)b->procedure);
}

Rows flat_rows(Vm *vm, const Profile *profile, Selection selection) {
  const Role *roles = assign_roles(vm, profile, selection);
  Outline outline = select_frames(vm, profile, roles);
  Row *all = SCRATCH(vm, Row, profile->procedures.count);
  for (size_t i = ROOT_CONTEXT + 1; i < outline.count; i++) {
    const Context *node = &outline.nodes[i];
    cost_add(&all[node->procedure].self, node->self);
    if (node->outermost == i)
      all[node->procedure].cumulative += outline.cumulative[i];
  }

  Rows rows = {all, 0};
  for (size_t i = 0; i < profile->procedures.count; i++) {
    all[i].procedure = &profile->procedures.items[i];
    if (all[i].cumulative > 0 || (all[i].procedure->calls > 0 && roles[i].selected))
      rows.items[rows.count++] = all[i];
  }
  qsort(rows.items, rows.count, sizeof(Row), compare_rows);
  return rows;
}

ProcedureTree procedure_tree(Vm *vm, const Profile *profile) {
  Outline frames = select_frames(vm, profile, assign_roles(vm, profile, EVERYTHING));
  Outline folded = fold_reentries(vm, frames);
  for (size_t i = 0; i < profile->contexts.nodes.count; i++)
    frames.images[i] = folded.images[frames.images[i]];
  return (ProcedureTree){folded.nodes, folded.count, frames.images};
}

Rows tree_rows(Vm *vm, const Profile *profile, Selection selection) {
  const Role *roles = assign_roles(vm, profile, selection);
  Outline outline = fold_reentries(vm, select_frames(vm, profile, roles));
  WeightedNode *nodes = SCRATCH(vm, WeightedNode, outline.count);
  for (size_t i = 0; i < outline.count; i++)
    nodes[i] = (WeightedNode){outline.nodes[i].parent, outline.cumulative[i]};

  Preorder order = heaviest_in_preorder(vm, nodes, outline.count, SIZE_MAX);
  Rows rows = {SCRATCH(vm, Row, order.count), order.count};
  for (size_t i = 0; i < order.count; i++) {
    PlacedNode placed = order.items[i];
    const Context *node = &outline.nodes[placed.index];
    rows.items[i] = (Row){&profile->procedures.items[node->procedure], node->self,
                          outline.cumulative[placed.index], placed.depth};
  }
  return rows;
}
