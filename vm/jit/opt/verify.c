// Checks that a graph is well formed: its edges, the form of each node's inputs, and that every
// definition dominates its uses.
#include "vm/jit/opt/verify.h"

#include "vm/object/heap.h"

typedef struct Verifier {
  Graph *graph;
  Stage stage;
  const Block **dominators; // The immediate one, by block index; null for the entry.
} Verifier;

static bool ends_block(const Node *node) {
  return node->operation >= IR_JUMP;
}

static bool is_back_edge(const Block *from, const Block *to) {
  return to->index <= from->index;
}

// Edges.

static size_t successor_count(const Block *block) {
  return block->end->operation == IR_BRANCH ? 2 : block->end->operation == IR_JUMP;
}

static void verify_edges(const Block *block) {
  ASSERT(block->end && ends_block(block->end));
  for (size_t i = 0; i < COUNT_OF(block->successors); i++) {
    const Block *successor = block->successors[i];
    ASSERT((successor != NULL) == (i < successor_count(block)));
    if (successor && is_back_edge(block, successor))
      ASSERT(successor->loop_end && successor->loop_end->index >= block->index);
  }
  ASSERT((block->predecessors.count == 0) == (block->index == 0));
  for (size_t i = 0; i < block->predecessors.count; i++)
    ASSERT(block->predecessors.items[i]->successors[0] == block ||
           block->predecessors.items[i]->successors[1] == block);
}

// Dominance. Every edge but those to a loop's head goes forward, so one pass finds it.

static const Block *common_dominator(const Verifier *verifier, const Block *a, const Block *b) {
  while (a != b) {
    if (a->index > b->index)
      a = verifier->dominators[a->index];
    else
      b = verifier->dominators[b->index];
  }
  return a;
}

static void find_dominator(Verifier *verifier, const Block *block) {
  const Block *dominator = NULL;
  for (size_t i = 0; i < block->predecessors.count; i++) {
    const Block *from = block->predecessors.items[i];
    if (!is_back_edge(from, block))
      dominator = dominator ? common_dominator(verifier, dominator, from) : from;
  }
  ASSERT(dominator || block->index == 0);
  verifier->dominators[block->index] = dominator;
}

// Nodes.

static bool takes_doubles(const Node *node) {
  bool has_condition =
      node->operation == IR_TEST || node->operation == IR_GUARD || node->operation == IR_BRANCH;
  if (has_condition)
    return node->condition.test >= TEST_FLOAT_LESS && node->condition.test <= TEST_FLOAT_EQUAL;
  if (node->operation == IR_PHI)
    return node->unboxed;
  return node->operation >= IR_BOX_FLOAT && node->operation <= IR_FLOAT_TO_FIXNUM;
}

// `value` is used in `block`, after the nodes there that have been visited.
static void verify_use(const Verifier *verifier, const Node *value, const Block *block) {
  if (is_constant(value))
    return;
  ASSERT(value->visit == verifier->graph->visit);
  ASSERT(common_dominator(verifier, value->block, block) == value->block);
  if (verifier->stage >= STAGE_LIVE && value->block != block)
    ASSERT(bits_have(block->live_in, value->id));
}

static void verify_state(const FrameState *state) {
  uint32_t registers = 0;
  for (const Origin *origin = state->origin; origin; origin = origin->caller)
    registers += origin->clause->info[origin->pc].registers;
  ASSERT(state->register_count == registers && state->count >= registers);
}

static void define(const Verifier *verifier, Node *node, const Block *block) {
  const Graph *graph = verifier->graph;
  ASSERT(node->visit != graph->visit && !is_constant(node));
  if (verifier->stage >= STAGE_PRUNED)
    ASSERT(node->needed && !node->sunk && graph->nodes.items[node->id] == node);
  node->visit = graph->visit;
  node->block = block;
}

static void verify_node(const Verifier *verifier, Node *node, const Block *block) {
  ASSERT(node->operation != IR_PHI && ends_block(node) == (node == block->end) && node->origin);
  bool may_leave = node->operation == IR_GUARD || node->operation == IR_EXIT ||
                   node->operation == IR_POLL || node->operation == IR_CALL ||
                   node->operation == IR_GENERIC;
  ASSERT(node->state || !may_leave);
  if (node->state)
    verify_state(node->state);
  for (uint32_t i = 0; i < node->input_count; i++)
    ASSERT(node->inputs[i]->unboxed ==
           (node->operation == IR_STORE_FLOAT ? i == 2 : takes_doubles(node)));
  for (uint32_t i = 0; i < use_count(node); i++) {
    if (use_at(node, i))
      verify_use(verifier, use_at(node, i), block);
  }
  define(verifier, node, block);
}

// A phi's inputs are used at the ends of its block's predecessors.
static void verify_phi_inputs(const Verifier *verifier, const Block *from, const Block *to) {
  size_t edge = predecessor_index(to, from);
  for (size_t i = 0; i < to->phis.count; i++) {
    const Node *phi = to->phis.items[i];
    ASSERT(phi->operation == IR_PHI && phi->input_count == to->predecessors.count);
    ASSERT(phi->inputs[edge]->unboxed == takes_doubles(phi));
    verify_use(verifier, phi->inputs[edge], from);
  }
}

static void verify_block(Verifier *verifier, const Block *block) {
  verify_edges(block);
  find_dominator(verifier, block);
  for (size_t i = 0; i < block->phis.count; i++)
    define(verifier, block->phis.items[i], block);
  for (size_t i = 0; i < block->nodes.count; i++)
    verify_node(verifier, block->nodes.items[i], block);
  verify_node(verifier, block->end, block);
  for (size_t i = 0; i < successor_count(block); i++)
    verify_phi_inputs(verifier, block, block->successors[i]);
}

// The register allocator starts each block from the state that a predecessor ended in.
static void verify_order(const Graph *graph) {
  bool *placed = SCRATCH(graph->vm, bool, graph->blocks.count);
  for (size_t i = 0; i < graph->blocks.count; i++) {
    const Block *block = graph->order[i];
    ASSERT(block && !placed[block->index]);
    bool follows_predecessor = block->index == 0;
    for (size_t j = 0; j < block->predecessors.count; j++)
      follows_predecessor |= placed[block->predecessors.items[j]->index];
    ASSERT(follows_predecessor);
    placed[block->index] = true;
  }
  ASSERT(!graph->order[graph->blocks.count]);
}

void verify_graph(Graph *graph, Stage stage) {
  Verifier verifier = {graph, stage, SCRATCH(graph->vm, const Block *, graph->blocks.count)};
  graph->visit++;
  for (size_t i = 0; i < graph->blocks.count; i++) {
    ASSERT(graph->blocks.items[i]->index == i);
    verify_block(&verifier, graph->blocks.items[i]);
  }
  if (stage >= STAGE_ORDERED)
    verify_order(graph);
}
