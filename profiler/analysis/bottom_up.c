// Inverting a context tree level by level. Each node of the result holds the contexts that it has
// reached, with the cost that came along each. Its children divide those contexts' callers by
// procedure.

#include "profiler/analysis/bottom_up.h"

#include "profiler/analysis/preorder.h"
#include "vm/api/values.h"

typedef struct Strand {
  ProcedureId procedure;
  ContextId context;
  Cost cost;
  bool made_tail_call; // That is how it called the context at which the strand was before.
} Strand;

typedef struct Branch {
  ProcedureId procedure;
  Cost cost;
  bool made_tail_call; // Every one of its strands did.
  Strand *strands;     // It takes over a part of its parent's.
  size_t count;
} Branch;

typedef struct Inversion {
  const Profile *profile;
  const Context *contexts;
  ContextId *folded;  // For each context, the frame that stands for it once recursion is folded,
  ContextId *callers; // and the same for its caller; or the root.
  double least_nanoseconds;
  ARRAY(Branch) branches;
  ARRAY(WeightedNode) tree; // At the same indices.
  size_t pruned;
} Inversion;

static void fold_contexts(Vm *vm, const Profile *profile, Inversion *inversion) {
  const Context *nodes = inversion->contexts;
  size_t count = profile->contexts.nodes.count;
  ContextId *folded = inversion->folded = SCRATCH(vm, ContextId, count);
  ContextId *callers = inversion->callers = SCRATCH(vm, ContextId, count);
  for (size_t i = ROOT_CONTEXT + 1; i < count; i++) {
    const Context *node = &nodes[i];
    ProcedureId above = nodes[node->parent].procedure;
    bool under_toplevel = profile->procedures.items[above].kind == PROCEDURE_TOPLEVEL;
    callers[i] = under_toplevel ? callers[node->parent] : folded[node->parent];
    if (!node->builtin)
      folded[i] = node->outermost;
    else
      folded[i] = node->procedure == above ? folded[node->parent] : (ContextId)i;
  }
}

// For each context, the outermost frame of `subject` on its path; or the root.
static ContextId *find_subject(Vm *vm, const Profile *profile, Value subject) {
  ContextId *found = SCRATCH(vm, ContextId, profile->contexts.nodes.count);
  if (subject == VALUE_FALSE)
    return found;
  const Role *roles = assign_roles(vm, profile, (Selection){.only = LIST(vm, subject)});
  for (size_t i = ROOT_CONTEXT + 1; i < profile->contexts.nodes.count; i++) {
    const Context *node = &profile->contexts.nodes.items[i];
    found[i] = found[node->parent];
    if (found[i] == ROOT_CONTEXT && roles[node->procedure].selected)
      found[i] = (ContextId)i;
  }
  return found;
}

static int compare_strands(const void *first, const void *second) {
  const Strand *a = first;
  const Strand *b = second;
  int order = rising(a->procedure, b->procedure);
  return order != 0 ? order : rising(a->context, b->context);
}

// Sorts strands by procedure, and joins those that have met. Returns how many are left.
static size_t join_strands(Strand *strands, size_t count) {
  qsort(strands, count, sizeof *strands, compare_strands);
  size_t kept = 0;
  for (size_t i = 0; i < count; i++) {
    if (kept > 0 && strands[kept - 1].context == strands[i].context) {
      cost_add(&strands[kept - 1].cost, strands[i].cost);
      strands[kept - 1].made_tail_call &= strands[i].made_tail_call;
    } else {
      strands[kept++] = strands[i];
    }
  }
  return kept;
}

static void add_branches(Vm *vm, Inversion *inversion, uint32_t parent, Strand *strands,
                         size_t count) {
  const Strand *end = strands + join_strands(strands, count);
  while (strands < end) {
    Branch branch = {strands->procedure, .made_tail_call = true, .strands = strands};
    for (; strands < end && strands->procedure == branch.procedure; strands++, branch.count++) {
      cost_add(&branch.cost, strands->cost);
      branch.made_tail_call &= strands->made_tail_call;
    }
    if ((double)branch.cost.nanoseconds < inversion->least_nanoseconds) {
      inversion->pruned++;
      continue;
    }
    SCRATCH_PUSH(vm, inversion->branches, branch);
    SCRATCH_PUSH(vm, inversion->tree, (WeightedNode){parent, branch.cost.nanoseconds});
  }
}

static Strand strand_at(const Inversion *inversion, ContextId context, Cost cost,
                        bool made_tail_call) {
  return (Strand){inversion->contexts[context].procedure, context, cost, made_tail_call};
}

static void add_callers(Vm *vm, Inversion *inversion, uint32_t index) {
  Branch branch = inversion->branches.items[index];
  size_t count = 0;
  for (size_t i = 0; i < branch.count; i++) {
    Strand callee = branch.strands[i];
    ContextId caller = inversion->callers[callee.context];
    if (caller != ROOT_CONTEXT)
      branch.strands[count++] = strand_at(inversion, caller, callee.cost,
                                          is_tail_called(inversion->profile, callee.context));
  }
  add_branches(vm, inversion, index, branch.strands, count);
}

BottomUp bottom_up_rows(Vm *vm, const Profile *profile, Selection selection, Value subject,
                        double least_percent) {
  Inversion inversion = {profile, .contexts = profile->contexts.nodes.items};
  fold_contexts(vm, profile, &inversion);
  const bool *selected = selected_contexts(vm, profile, selection);
  const ContextId *subjects = find_subject(vm, profile, subject);
  Strand *strands = SCRATCH(vm, Strand, profile->contexts.nodes.count);
  size_t count = 0;
  for (size_t i = ROOT_CONTEXT + 1; i < profile->contexts.nodes.count; i++) {
    Cost cost = inversion.contexts[i].self;
    if (!selected[i] || cost.nanoseconds == 0)
      continue;
    ContextId start = subjects[i] != ROOT_CONTEXT ? subjects[i] : inversion.folded[i];
    strands[count++] = strand_at(&inversion, start, cost, false);
    inversion.least_nanoseconds += (double)cost.nanoseconds * least_percent / 100;
  }

  SCRATCH_PUSH(vm, inversion.branches, (Branch){0});
  SCRATCH_PUSH(vm, inversion.tree, (WeightedNode){0});
  add_branches(vm, &inversion, 0, strands, count);
  for (uint32_t i = 1; i < inversion.branches.count; i++)
    add_callers(vm, &inversion, i);

  Preorder order = heaviest_in_preorder(vm, inversion.tree.items, inversion.tree.count, SIZE_MAX);
  Rows rows = {SCRATCH(vm, Row, order.count), order.count};
  for (size_t i = 0; i < order.count; i++) {
    const Branch *branch = &inversion.branches.items[order.items[i].index];
    rows.items[i] = (Row){&profile->procedures.items[branch->procedure], branch->cost,
                          branch->cost.nanoseconds, order.items[i].depth, branch->made_tail_call};
  }
  return (BottomUp){rows, inversion.pruned};
}
