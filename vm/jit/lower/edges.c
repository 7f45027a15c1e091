// Register allocation across edges: choosing a block's layout, and the moves that lead to it.
#include "vm/jit/lower/allocator.h"

enum {
  LOOP_WORKING_REGISTERS = 3, // Left free at a loop's head.
  RARELY = 4, // A call that is made less than once in this many rounds spills for itself.
};

static RegisterSet free_registers(const Allocator *allocator, const Layout *layout,
                                  const Node *value) {
  RegisterSet choices = registers_for(allocator, value);
  for (Register index = 0; index < REGISTER_COUNT; index++) {
    if (layout->holders[index])
      choices &= ~(1U << index);
  }
  return choices;
}

// Gives `value` a register, best of all the one that `source` is in now, if more than `reserve`
// are free; and otherwise its slot.
static void place(Allocator *allocator, Layout *layout, Node *value, const Node *source,
                  int reserve) {
  RegisterSet choices = free_registers(allocator, layout, value);
  if (__builtin_popcount(choices) <= reserve) {
    bits_add(layout->spilled, value->id);
    return;
  }
  Register present = register_in(&allocator->now, source);
  bool can_stay = present != NO_REGISTER && choices >> present & 1;
  layout->holders[can_stay ? present : __builtin_ctz(choices)] = value;
}

// Those that can stay where they are go first.
static void place_phis(Allocator *allocator, Layout *layout, const Block *to, size_t edge,
                       int reserve) {
  for (int in_registers = 1; in_registers >= 0; in_registers--) {
    for (size_t i = 0; i < to->phis.count; i++) {
      Node *phi = to->phis.items[i];
      if ((register_in(&allocator->now, phi->inputs[edge]) != NO_REGISTER) == in_registers)
        place(allocator, layout, phi, phi->inputs[edge], reserve);
    }
  }
}

static void add_inputs(Bits inputs, const Node *node) {
  for (uint32_t i = 0; i < node->input_count; i++) {
    if (!is_constant(node->inputs[i]))
      bits_add(inputs, node->inputs[i]->id);
  }
}

// The values worth a register all the way round a loop: none, if it often makes calls.
static Bits find_loop_inputs(const Graph *graph, const Block *head) {
  Bits inputs = bits_create(graph->vm, graph->nodes.count);
  double calls = 0;
  for (uint32_t index = head->index; index <= head->loop_end->index; index++) {
    const Block *block = graph->blocks.items[index];
    for (size_t i = 0; i < block->nodes.count; i++) {
      if (operation_flags[block->nodes.items[i]->operation] & CALLS && block->successors[0])
        calls += block->frequency;
      add_inputs(inputs, block->nodes.items[i]);
    }
    add_inputs(inputs, block->end);
  }
  return calls * RARELY < head->frequency ? inputs : bits_create(graph->vm, graph->nodes.count);
}

static void lay_out_loop(Allocator *allocator, Layout *layout, const Block *head, size_t edge) {
  place_phis(allocator, layout, head, edge, LOOP_WORKING_REGISTERS);
  Bits inputs = find_loop_inputs(allocator->graph, head);
  FOR_EACH_BIT(id, head->live_in) {
    Node *value = allocator->graph->nodes.items[id];
    if (bits_have(inputs, id))
      place(allocator, layout, value, value, LOOP_WORKING_REGISTERS);
    if (!bits_have(inputs, id) || bits_have(allocator->now.spilled, id))
      bits_add(layout->spilled, id);
  }
}

static Layout *lay_out(Allocator *allocator, const Block *to, size_t edge) {
  Vm *vm = allocator->graph->vm;
  Layout *layout = SCRATCH(vm, Layout, 1);
  layout->spilled = bits_copy(vm, allocator->now.spilled);
  bits_intersect(layout->spilled, to->live_in);
  if (to->loop_end) {
    lay_out_loop(allocator, layout, to, edge);
    return layout;
  }
  for (Register index = 0; index < REGISTER_COUNT; index++) {
    Node *value = allocator->now.holders[index];
    if (value && bits_have(to->live_in, value->id))
      layout->holders[index] = value;
  }
  place_phis(allocator, layout, to, edge, 0);
  return layout;
}

typedef struct Edge {
  Allocator *allocator;
  Layout *layout;
  MoveList moves;
} Edge;

static void carry(Edge *edge, Node *value, const Node *source) {
  Allocator *allocator = edge->allocator;
  ValueLocation from = locate_value(allocator, source);
  Register index = register_in(edge->layout, value);
  if (index != NO_REGISTER)
    add_move(allocator, &edge->moves, in_register(index), from);
  bool already_spilled = value == source && bits_have(allocator->now.spilled, value->id);
  if (!bits_have(edge->layout->spilled, value->id) || already_spilled)
    return;
  if (index != NO_REGISTER && !edge->layout->is_final)
    bits_remove(edge->layout->spilled, value->id);
  else
    add_move(allocator, &edge->moves, slot_of(allocator, value), from);
}

MoveList moves_for_edge(Allocator *allocator, const Block *from, const Block *to) {
  size_t index = predecessor_index(to, from);
  Layout **layout = &allocator->entries[to->index];
  if (!*layout)
    *layout = lay_out(allocator, to, index);
  Edge edge = {allocator, *layout, {0}};
  FOR_EACH_BIT(id, to->live_in) {
    carry(&edge, allocator->graph->nodes.items[id], allocator->graph->nodes.items[id]);
  }
  for (size_t i = 0; i < to->phis.count; i++)
    carry(&edge, to->phis.items[i], to->phis.items[i]->inputs[index]);
  return edge.moves;
}
