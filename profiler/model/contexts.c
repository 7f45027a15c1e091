// Growing a calling-context tree. Each step is worked out once, and from then on is one look-up.

#include "profiler/model/contexts.h"

void contexts_init(ContextTree *tree) {
  *tree = (ContextTree){0};
  ARRAY_PUSH(tree->nodes, (Context){0});
}

void contexts_free(ContextTree *tree) {
  free(tree->nodes.items);
  free(tree->least_depth.items);
  map_free(&tree->steps);
}

bool contexts_find(const ContextTree *tree, ContextId older, uint32_t location, ContextId *found) {
  return map_find_index(&tree->steps, (IndexKey){older, location}, found);
}

// The first frame of `procedure` on the path to `context`, or ROOT_CONTEXT if it is not there.
static ContextId outermost_frame(const ContextTree *tree, ContextId context,
                                 ProcedureId procedure) {
  const Context *node = &tree->nodes.items[context];
  for (; node->depth >= tree->least_depth.items[procedure]; node = &tree->nodes.items[node->parent])
    if (node->procedure == procedure)
      return node->outermost;
  return ROOT_CONTEXT;
}

static ContextId add_node(ContextTree *tree, Context node) {
  ContextId added = (ContextId)tree->nodes.count;
  if (node.outermost == ROOT_CONTEXT)
    node.outermost = added;
  node.depth = tree->nodes.items[node.parent].depth + 1;
  if (node.depth < tree->least_depth.items[node.procedure])
    tree->least_depth.items[node.procedure] = node.depth;
  ARRAY_PUSH(tree->nodes, node);
  map_intern(&tree->steps, (IndexKey){node.parent, node.location}, added);
  return added;
}

// What is left of the path to `older` when a re-entry comes after it.
static ContextId without_reentries(const ContextTree *tree, ContextId older, bool for_builtin) {
  while (is_reentry(tree, older) && (!for_builtin || tree->nodes.items[older].builtin))
    older = tree->nodes.items[older].parent;
  return older;
}

ContextId contexts_extend(ContextTree *tree, ContextId older, ContextFrame frame) {
  ContextId context = ROOT_CONTEXT;
  if (contexts_find(tree, older, frame.location, &context))
    return context;

  while (tree->least_depth.count <= frame.procedure)
    ARRAY_PUSH(tree->least_depth, UINT32_MAX);
  Context node = {.parent = older,
                  .outermost = outermost_frame(tree, older, frame.procedure),
                  .procedure = frame.procedure,
                  .location = frame.location,
                  .builtin = frame.builtin};
  if (node.outermost != ROOT_CONTEXT)
    node.parent = without_reentries(tree, older, frame.builtin);
  if (node.parent == older)
    return add_node(tree, node);

  if (!contexts_find(tree, node.parent, frame.location, &context))
    context = add_node(tree, node);
  map_intern(&tree->steps, (IndexKey){older, frame.location}, context);
  return context;
}
