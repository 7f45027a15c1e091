// Register allocation within a block. Edges are in edges.c.
#include "vm/jit/lower/allocator.h"

void allocator_start(Allocator *allocator, Graph *graph, Machine machine) {
  *allocator = (Allocator){.graph = graph, .machine = machine};
  allocator->entries = SCRATCH(graph->vm, Layout *, graph->blocks.count);
  allocator->now.spilled = bits_create(graph->vm, graph->nodes.count);
}

static void note_last_uses(const Block *block, const Node *node) {
  for (uint32_t i = 0; i < use_count(node); i++) {
    Node *value = use_at(node, i);
    if (value && !is_constant(value))
      value->last_use = bits_have(block->live_out, value->id) ? NULL : node;
  }
}

// Favourites. A value that is made where its call or its phi wants it needs no move.

static void favour_for_call(const Allocator *allocator, const Node *call) {
  for (uint32_t i = 0; i < call->input_count && i < allocator->machine.call_register_count; i++)
    call->inputs[i]->favourite = allocator->machine.call_registers[i] + 1;
}

static void favour_for_phis(const Allocator *allocator, const Block *from, const Block *to) {
  const Layout *layout = to ? allocator->entries[to->index] : NULL;
  for (size_t i = 0; layout && i < to->phis.count; i++) {
    const Node *phi = to->phis.items[i];
    phi->inputs[predecessor_index(to, from)]->favourite = register_in(layout, phi) + 1;
  }
}

// The first use of a value has the last word.
static void choose_favourites(const Allocator *allocator, const Block *block) {
  favour_for_phis(allocator, block, block->successors[0]);
  if (block->end->operation == IR_TAIL_CALL)
    favour_for_call(allocator, block->end);
  for (size_t i = block->nodes.count; i-- > 0;) {
    const Node *node = block->nodes.items[i];
    if (node->operation == IR_CALL && node->linkage != LINK_BUILTIN)
      favour_for_call(allocator, node);
  }
}

static bool favourite_is_free(const Allocator *allocator, const Node *value) {
  Register index = value->favourite - 1;
  return index != NO_REGISTER && !allocator->now.holders[index] &&
         !(allocator->pinned >> index & 1);
}

void allocator_enter_block(Allocator *allocator, const Block *block) {
  Layout *entry = allocator->entries[block->index];
  if (entry) {
    entry->is_final = true;
    memcpy(allocator->now.holders, entry->holders, sizeof entry->holders);
    bits_assign(allocator->now.spilled, entry->spilled);
  }
  FOR_EACH_BIT(id, block->live_out) {
    allocator->graph->nodes.items[id]->last_use = NULL;
  }
  for (size_t i = 0; i < block->nodes.count; i++) {
    Node *node = block->nodes.items[i];
    node->last_use = bits_have(block->live_out, node->id) ? NULL : node;
    note_last_uses(block, node);
  }
  note_last_uses(block, block->end);
  choose_favourites(allocator, block);
}

Register register_in(const Layout *layout, const Node *value) {
  for (Register index = 0; index < REGISTER_COUNT; index++) {
    if (layout->holders[index] == value)
      return index;
  }
  return NO_REGISTER;
}

static void release(Allocator *allocator, const Node *value) {
  Register index = register_in(&allocator->now, value);
  if (index != NO_REGISTER)
    allocator->now.holders[index] = NULL;
  bits_remove(allocator->now.spilled, value->id);
}

void allocator_finish_node(Allocator *allocator, const Node *node) {
  for (uint32_t i = 0; i < use_count(node); i++) {
    const Node *value = use_at(node, i);
    if (value && value->last_use == node)
      release(allocator, value);
  }
  if (node->last_use == node)
    release(allocator, node);
  allocator->pinned = 0;
}

// A value keeps one slot for life, and shares it with values whose spans do not meet its own.
ValueLocation slot_of(Allocator *allocator, Node *value) {
  if (value->slot == 0) {
    size_t index = 0;
    while (index < allocator->slots.count && allocator->slots.items[index] >= value->first_position)
      index++;
    if (index == allocator->slots.count)
      SCRATCH_PUSH(allocator->graph->vm, allocator->slots, 0);
    allocator->slots.items[index] = value->last_position;
    value->slot = (uint32_t)index + 1;
  }
  return (ValueLocation){IN_SLOT, {(int)value->slot - 1}};
}

ValueLocation locate_value(Allocator *allocator, const Node *value) {
  if (is_constant(value))
    return (ValueLocation){IN_CONSTANT, .constant = value};
  Register index = register_in(&allocator->now, value);
  return index != NO_REGISTER ? in_register(index)
                              : (ValueLocation){IN_SLOT, {(int)value->slot - 1}};
}

static void move(Allocator *allocator, ValueLocation to, ValueLocation from) {
  allocator->machine.move(allocator->machine.context, to, from);
}

static void spill(Allocator *allocator, Node *value) {
  if (bits_have(allocator->now.spilled, value->id))
    return;
  move(allocator, slot_of(allocator, value), locate_value(allocator, value));
  bits_add(allocator->now.spilled, value->id);
}

static Register pin(Allocator *allocator, Register index) {
  allocator->pinned |= 1U << index;
  allocator->last_used[index] = ++allocator->clock;
  return index;
}

// A free register, or else the one that has gone unused longest, emptied.
static Register take_register(Allocator *allocator, const Node *value) {
  if (favourite_is_free(allocator, value))
    return pin(allocator, value->favourite - 1);
  RegisterSet choices = registers_for(allocator, value) & ~allocator->pinned;
  Register oldest = __builtin_ctz(choices);
  for (; choices; choices &= choices - 1) {
    Register index = __builtin_ctz(choices);
    if (!allocator->now.holders[index])
      return pin(allocator, index);
    if (allocator->last_used[index] < allocator->last_used[oldest])
      oldest = index;
  }
  spill(allocator, allocator->now.holders[oldest]);
  allocator->now.holders[oldest] = NULL;
  return pin(allocator, oldest);
}

// A constant has its register for this node alone.
Register use_register(Allocator *allocator, Node *value) {
  ValueLocation location = locate_value(allocator, value);
  if (location.kind == IN_REGISTER)
    return pin(allocator, location.index);
  Register index = take_register(allocator, value);
  move(allocator, in_register(index), location);
  if (!is_constant(value))
    allocator->now.holders[index] = value;
  return index;
}

bool can_take_over(const Allocator *allocator, const Node *node, const Node *input) {
  return input->last_use == node && register_in(&allocator->now, input) != NO_REGISTER &&
         input->unboxed == node->unboxed && !favourite_is_free(allocator, node);
}

void define_in(Allocator *allocator, Node *node, Register index) {
  allocator->now.holders[index] = node;
}

Register define_register(Allocator *allocator, Node *node) {
  Register index = take_register(allocator, node);
  define_in(allocator, node, index);
  return index;
}

// Calls.

static bool outlives(const Node *value, const Node *call) {
  for (uint32_t i = 0; value->last_use == call && i < call->state->count; i++) {
    if (call->state->values[i] == value)
      return true;
  }
  return value->last_use != call;
}

void spill_for_call(Allocator *allocator, const Node *call) {
  for (Register index = 0; index < REGISTER_COUNT; index++) {
    Node *value = allocator->now.holders[index];
    if (value && outlives(value, call))
      spill(allocator, value);
  }
}

void forget_registers(Allocator *allocator, const Node *call) {
  memset(allocator->now.holders, 0, sizeof allocator->now.holders);
  for (uint32_t i = 0; i < call->input_count; i++) {
    if (!outlives(call->inputs[i], call))
      release(allocator, call->inputs[i]);
  }
}

Bits save_registers(Allocator *allocator, const Node *result) {
  Bits spilled = bits_copy(allocator->graph->vm, allocator->now.spilled);
  for (Register index = 0; index < REGISTER_COUNT; index++) {
    Node *value = allocator->now.holders[index];
    if (value && value != result && !bits_have(spilled, value->id)) {
      move(allocator, slot_of(allocator, value), in_register(index));
      bits_add(spilled, value->id);
    }
  }
  return spilled;
}

void restore_registers(Allocator *allocator, const Node *result) {
  for (Register index = 0; index < REGISTER_COUNT; index++) {
    Node *value = allocator->now.holders[index];
    if (value && value != result)
      move(allocator, in_register(index), slot_of(allocator, value));
  }
}

// Parallel moves.

static bool is_read(const MoveList *moves, ValueLocation location) {
  for (size_t i = 0; i < moves->count; i++) {
    if (same_place(moves->items[i].from, location))
      return true;
  }
  return false;
}

// Only cycles are left, so one of their places is emptied into the spare register.
static void break_cycle(Allocator *allocator, MoveList *moves) {
  ValueLocation blocked = moves->items[0].to;
  ValueLocation spare = in_register(allocator->machine.spare);
  move(allocator, spare, blocked);
  for (size_t i = 0; i < moves->count; i++) {
    if (same_place(moves->items[i].from, blocked))
      moves->items[i].from = spare;
  }
}

void emit_moves(Allocator *allocator, MoveList *moves) {
  while (moves->count > 0) {
    size_t before = moves->count;
    for (size_t i = moves->count; i-- > 0;) {
      Move next = moves->items[i];
      if (is_read(moves, next.to))
        continue;
      move(allocator, next.to, next.from);
      moves->items[i] = moves->items[--moves->count];
    }
    if (moves->count == before)
      break_cycle(allocator, moves);
  }
}

void add_move(Allocator *allocator, MoveList *moves, ValueLocation to, ValueLocation from) {
  if (!same_place(to, from))
    SCRATCH_PUSH(allocator->graph->vm, *moves, (Move){to, from});
}
