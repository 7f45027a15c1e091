// Adding up. Each step rewrites one context tree into a simpler one in a single pass, parents
// first, so nothing here recurses and the work is linear in the size of the tree.

#include "profiler/analysis/summary.h"

#include "profiler/analysis/preorder.h"
#include "vm/api/values.h"

const char *const row_order_names[] = {"self", "cumulative", "gc", "calls", NULL};

static ProcedureKind context_kind(const Profile *profile, const Context *node) {
  return profile->procedures.items[node->procedure].kind;
}

bool is_tail_called(const Profile *profile, ContextId context) {
  const Context *node = &profile->contexts.nodes.items[context];
  const Context *caller = &profile->contexts.nodes.items[node->parent];
  return profile->locations.items[caller->location].made_tail_call &&
         context_kind(profile, caller) != PROCEDURE_TOPLEVEL &&
         context_kind(profile, node) != PROCEDURE_RUNTIME &&
         context_kind(profile, node) != PROCEDURE_WAIT;
}

// A tree of procedures alone, in which a procedure is its own location.
typedef struct Outline {
  Context *nodes;
  size_t count;
  uint64_t *cumulative; // For each node: its time, and that of all below it, shown or not.
  ContextId *images; // For each node of the tree that it was made from, the node that has its cost.
  bool *has_plain_call; // For each node: whether its parent ever waited for its value.
} Outline;

static ContextFrame outline_frame(const Context *node) {
  return (ContextFrame){node->procedure, node->procedure, node->builtin};
}

// Moves `tree` into scratch memory. `times` has each node's own part of its cumulative time.
static Outline finish_outline(Vm *vm, ContextTree *tree, uint64_t *times, ContextId *images,
                              bool *has_plain_call) {
  size_t count = tree->nodes.count;
  Outline outline = {SCRATCH(vm, Context, count), count, times, images, has_plain_call};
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
  bool *has_plain_call = SCRATCH(vm, bool, count);
  bool *hides_plain_call = SCRATCH(vm, bool, count); // Among the dropped frames that lead to it.
  ContextTree tree;
  contexts_init(&tree);
  for (size_t i = ROOT_CONTEXT + 1; i < count; i++) {
    const Context *node = &profile->contexts.nodes.items[i];
    Role role = roles[node->procedure];
    open[i] = open[node->parent] || role.opens;
    ContextId image = callers[node->parent];
    bool is_plain = hides_plain_call[node->parent] || !is_tail_called(profile, (ContextId)i);
    if (role_is_shown(role, open[i])) {
      image = contexts_extend(&tree, image, outline_frame(node));
      cost_add(&tree.nodes.items[image].self, node->self);
      has_plain_call[image] |= is_plain;
    } else {
      hides_plain_call[i] = is_plain;
    }
    times[image] += node->self.nanoseconds;
    bool is_toplevel = context_kind(profile, node) == PROCEDURE_TOPLEVEL;
    images[i] = image;
    callers[i] = is_toplevel ? callers[node->parent] : image;
  }
  return finish_outline(vm, &tree, times, images, has_plain_call);
}

// Merges each re-entry into the outermost frame of its procedure; but a built-in stays with its
// caller.
static Outline fold_reentries(Vm *vm, Outline outline) {
  ContextId *images = SCRATCH(vm, ContextId, outline.count);
  uint64_t *times = SCRATCH(vm, uint64_t, outline.count);
  bool *has_plain_call = SCRATCH(vm, bool, outline.count);
  ContextTree tree;
  contexts_init(&tree);
  for (size_t i = ROOT_CONTEXT + 1; i < outline.count; i++) {
    const Context *node = &outline.nodes[i];
    ContextId caller = images[node->parent];
    if (node->procedure == outline.nodes[node->parent].procedure && node->outermost != i) {
      images[i] = caller;
    } else if (node->outermost == i || node->builtin) {
      images[i] = contexts_extend(&tree, caller, outline_frame(node));
      has_plain_call[images[i]] |= outline.has_plain_call[i];
    } else {
      images[i] = images[node->outermost];
    }
    cost_add(&tree.nodes.items[images[i]].self, node->self);
    times[images[i]] += outline.cumulative[i];
    times[caller] -= outline.cumulative[i]; // It is in the caller's cumulative time as well.
  }
  return finish_outline(vm, &tree, times, images, has_plain_call);
}

static bool is_tail_node(Outline outline, size_t node) {
  return outline.nodes[node].parent != ROOT_CONTEXT && !outline.has_plain_call[node];
}

uint64_t row_figure(const Row *row, RowOrder order) {
  switch (order) {
  case ORDER_CUMULATIVE:
    return row->cumulative;
  case ORDER_GC:
    return row->self.gc_nanoseconds;
  case ORDER_CALLS:
    return row->procedure->calls;
  default:
    return row->self.nanoseconds;
  }
}

static int compare_rows(const void *first, const void *second, void *context) {
  const Row *a = first;
  const Row *b = second;
  const RowOrder *figure = context;
  int order = falling(row_figure(a, *figure), row_figure(b, *figure));
  if (order == 0)
    order = falling(a->self.nanoseconds, b->self.nanoseconds);
  if (order == 0)
    order = falling(a->cumulative, b->cumulative);
  if (order == 0)
    order = falling(a->procedure->calls, b->procedure->calls);
  return order != 0 ? order : rising((uintptr_t)a->procedure, (uintptr_t)b->procedure);
}

void sort_rows(Rows rows, RowOrder order) {
  qsort_r(rows.items, rows.count, sizeof(Row), compare_rows, &order);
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
    bool was_counted = all[i].procedure->calls > 0 || all[i].procedure->iterations > 0;
    if (all[i].cumulative > 0 || (was_counted && roles[i].selected))
      rows.items[rows.count++] = all[i];
  }
  sort_rows(rows, ORDER_SELF);
  return rows;
}

ProcedureTree procedure_tree(Vm *vm, const Profile *profile) {
  Outline frames = select_frames(vm, profile, assign_roles(vm, profile, EVERYTHING));
  Outline folded = fold_reentries(vm, frames);
  for (size_t i = 0; i < profile->contexts.nodes.count; i++)
    frames.images[i] = folded.images[frames.images[i]];
  bool *is_tail_call = SCRATCH(vm, bool, folded.count);
  for (size_t i = 0; i < folded.count; i++)
    is_tail_call[i] = is_tail_node(folded, i);
  return (ProcedureTree){folded.nodes, folded.count, is_tail_call, frames.images};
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
    rows.items[i] =
        (Row){&profile->procedures.items[node->procedure], node->self,
              outline.cumulative[placed.index], placed.depth, is_tail_node(outline, placed.index)};
  }
  return rows;
}
