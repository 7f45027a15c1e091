// The passes between building a graph and emitting it: removing dead nodes, sinking the
// allocations that only frame states mention, and finding where each value is live.
#include "vm/jit/ir.h"

enum {
  MAX_SUNK_DEPTH = 16
}; // Of objects inside objects, which keeps frame states small.

const OperationFlag operation_flags[] = {
#define X(operation, flags) flags,
    OPERATIONS(X)
#undef X
};

size_t predecessor_index(const Block *block, const Block *predecessor) {
  size_t index = 0;
  while (block->predecessors.items[index] != predecessor)
    index++;
  return index;
}

static void need(Graph *graph, Node *node) {
  if (node && !node->needed && !is_constant(node)) {
    node->needed = true;
    node->id = (uint32_t)graph->nodes.count;
    SCRATCH_PUSH(graph->vm, graph->nodes, node);
  }
}

static void keep_needed(NodeList *list) {
  size_t kept = 0;
  for (size_t i = 0; i < list->count; i++) {
    if (list->items[i]->needed)
      list->items[kept++] = list->items[i];
  }
  list->count = kept;
}

// A frame that waits for a call can be resumed twice, and would be given a new copy each time. So
// there, only an object that cannot change may be left unmade.
static void need_for_state(Graph *graph, Node *value, bool may_resume_twice, unsigned depth) {
  if (!value || value->needed)
    return;
  if (value->operation != IR_ALLOCATE || depth > MAX_SUNK_DEPTH ||
      (may_resume_twice && !is_immutable(value))) {
    need(graph, value);
  } else if (value->visit != graph->visit) {
    value->visit = graph->visit;
    for (uint32_t i = 0; i < value->input_count; i++)
      need_for_state(graph, value->contents[i], may_resume_twice, depth + 1);
  }
}

// Extends a node's frame state with the contents of the allocations that will not be made.
static void sink_allocations(Graph *graph, Node *node) {
  const FrameState *state = node->state;
  NodeList values = {state->values, state->count, state->count};
  graph->visit++;
  for (size_t i = 0; i < values.count; i++) {
    Node *value = values.items[i];
    if (!value || value->operation != IR_ALLOCATE || value->needed || value->visit == graph->visit)
      continue;
    value->visit = graph->visit;
    value->sunk = true;
    for (uint32_t j = 0; j < value->input_count; j++)
      SCRATCH_PUSH(graph->vm, values, value->contents[j]);
  }
  if (values.count > state->count) {
    FrameState *extended = SCRATCH(graph->vm, FrameState, 1);
    *extended = (FrameState){state->origin, (uint32_t)values.count, values.items, state->count,
                             state->counted};
    node->state = extended;
  }
}

void remove_dead_nodes(Graph *graph) {
  for (size_t i = 0; i < graph->blocks.count; i++) {
    Block *block = graph->blocks.items[i];
    need(graph, block->end);
    for (size_t j = 0; j < block->nodes.count; j++) {
      Node *node = block->nodes.items[j];
      if ((node->state || operation_flags[node->operation] & EFFECT) && !node->low_bits)
        need(graph, node);
    }
  }
  for (size_t i = 0; i < graph->nodes.count; i++) {
    const Node *node = graph->nodes.items[i];
    graph->visit++;
    for (uint32_t j = 0; j < node->input_count; j++)
      need(graph, node->inputs[j]);
    for (uint32_t j = 0; node->state && j < node->state->count; j++)
      need_for_state(graph, node->state->values[j], node->operation == IR_CALL, 0);
  }
  for (size_t i = 0; i < graph->nodes.count; i++) {
    if (graph->nodes.items[i]->state)
      sink_allocations(graph, graph->nodes.items[i]);
  }
  for (size_t i = 0; i < graph->blocks.count; i++) {
    keep_needed(&graph->blocks.items[i]->phis);
    keep_needed(&graph->blocks.items[i]->nodes);
  }
}

static void add_live(Bits live, const Node *value) {
  if (value && !is_constant(value))
    bits_add(live, value->id);
}

static void step_back_over(Bits live, const Node *node) {
  bits_remove(live, node->id);
  for (uint32_t i = 0; i < use_count(node); i++)
    add_live(live, use_at(node, i));
}

// Returns whether the block's live-in set grew. `live` is working space.
static bool update_liveness(Block *block, Bits live) {
  for (size_t i = 0; i < COUNT_OF(block->successors) && block->successors[i]; i++) {
    const Block *successor = block->successors[i];
    bits_unite(block->live_out, successor->live_in);
    size_t edge = predecessor_index(successor, block);
    for (size_t j = 0; j < successor->phis.count; j++)
      add_live(block->live_out, successor->phis.items[j]->inputs[edge]);
  }
  bits_assign(live, block->live_out);
  step_back_over(live, block->end);
  for (size_t i = block->nodes.count; i-- > 0;)
    step_back_over(live, block->nodes.items[i]);
  for (size_t i = 0; i < block->phis.count; i++)
    bits_remove(live, block->phis.items[i]->id);
  return bits_unite(block->live_in, live);
}

static void extend_spans(const Graph *graph, const Block *block, uint32_t *position) {
  for (size_t i = 0; i < block->phis.count; i++)
    block->phis.items[i]->first_position = block->phis.items[i]->last_position = *position;
  for (size_t i = 0; i <= block->nodes.count; i++) {
    Node *node = i < block->nodes.count ? block->nodes.items[i] : block->end;
    node->first_position = node->last_position = ++*position;
    for (uint32_t j = 0; j < use_count(node); j++) {
      if (use_at(node, j))
        use_at(node, j)->last_position = *position;
    }
  }
  ++*position;
  FOR_EACH_BIT(id, block->live_out) {
    graph->nodes.items[id]->last_position = *position;
  }
  ++*position;
}

void find_live_values(Graph *graph) {
  for (size_t i = 0; i < graph->blocks.count; i++) {
    graph->blocks.items[i]->live_in = bits_create(graph->vm, graph->nodes.count);
    graph->blocks.items[i]->live_out = bits_create(graph->vm, graph->nodes.count);
  }
  Bits live = bits_create(graph->vm, graph->nodes.count);
  for (bool changed = true; changed;) {
    changed = false;
    for (size_t i = graph->blocks.count; i-- > 0;)
      changed |= update_liveness(graph->blocks.items[i], live) && graph->blocks.items[i]->loop_end;
  }
  uint32_t position = 1;
  for (size_t i = 0; i < graph->blocks.count; i++)
    extend_spans(graph, graph->blocks.items[i], &position);
}
