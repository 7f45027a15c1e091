// The walk over a graph, and what all operations share: operands, moves, sites and edges.
#include "vm/jit/x64/lower.h"

#include "vm/jit/lower/target.h"

// Operands and moves.

static int64_t constant_bits(const Node *node) {
  int64_t bits = (int64_t)node->value;
  if (node->unboxed)
    memcpy(&bits, &(double){flonum_value(node->value)}, sizeof bits);
  return bits;
}

static Operand operand_for(Lowering *lowering, ValueLocation location) {
  switch (location.kind) {
  case IN_REGISTER:
    return reg(location.index);
  case IN_SLOT:
    return memory(RSP, location.index * (int64_t)sizeof(Value));
  case IN_CONSTANT:
    break;
  }
  const Node *node = location.constant;
  if (node->unboxed || !can_be_collected(node->value))
    return immediate(constant_bits(node));
  return (Operand){.kind = OPERAND_POOL,
                   .value = pool_index(lowering->as.vm, &lowering->as.pool, node->value)};
}

static bool is_float_register(Operand operand) {
  return operand.kind == OPERAND_REGISTER && operand.base >= XMM0;
}

// It leaves the flags alone.
static void move_operand(Assembler *as, Operand to, Operand from) {
  bool is_direct =
      from.kind == OPERAND_REGISTER || (to.kind == OPERAND_REGISTER && !is_float_register(to)) ||
      (from.kind == OPERAND_IMMEDIATE ? to.kind == OPERAND_MEMORY && fits_immediate(from.value)
                                      : to.kind == OPERAND_REGISTER);
  if (!is_direct) {
    ASM(as, MOV, reg(RAX), from);
    from = reg(RAX);
  }
  if (is_float_register(to) && is_float_register(from))
    ASM(as, MOVAPS, to, from);
  else if (is_float_register(to) || is_float_register(from))
    ASM(as, MOVQ, to, from);
  else
    ASM(as, MOV, to, from);
}

static void move_location(void *context, ValueLocation to, ValueLocation from) {
  Lowering *lowering = context;
  move_operand(&lowering->as, operand_for(lowering, to), operand_for(lowering, from));
}

void store_value(Lowering *lowering, Operand target, const Node *value) {
  ValueLocation location = locate_value(&lowering->allocator, value);
  move_operand(&lowering->as, target, operand_for(lowering, location));
}

Register input_register(Lowering *lowering, const Node *node, uint32_t index) {
  return use_register(&lowering->allocator, node->inputs[index]);
}

Operand input_operand(Lowering *lowering, const Node *node, uint32_t index) {
  const Node *input = node->inputs[index];
  if (is_constant(input) && !input->unboxed) {
    Operand operand = operand_for(lowering, locate_value(&lowering->allocator, input));
    if (operand.kind == OPERAND_POOL || fits_immediate(operand.value))
      return operand;
  }
  return reg(input_register(lowering, node, index));
}

Register result_register(Lowering *lowering, Node *node) {
  return define_register(&lowering->allocator, node);
}

Register result_over_input(Lowering *lowering, Node *node) {
  Allocator *allocator = &lowering->allocator;
  if (!can_take_over(allocator, node, node->inputs[0]))
    return define_register(allocator, node);
  Register index = use_register(allocator, node->inputs[0]);
  define_in(allocator, node, index);
  return index;
}

Operand result_from_input(Lowering *lowering, Node *node, Operand input) {
  Operand result = reg(result_over_input(lowering, node));
  if (input.kind != OPERAND_REGISTER || input.base != result.base)
    move_operand(&lowering->as, result, input);
  return result;
}

// Sites.

void leave_at(Lowering *lowering, const Node *node, SitePurpose purpose) {
  call_with_site(&lowering->as, to_address(lowering->stubs->leave_to_deoptimize),
                 describe_exit(&lowering->sites, node, purpose));
}

CodeLabel *exit_label(Lowering *lowering, const Node *node) {
  CodeLabel *label = begin_cold(&lowering->as);
  leave_at(lowering, node, FOR_GUARD);
  end_cold(&lowering->as);
  return label;
}

static void lower_exit(Lowering *lowering, Node *node) {
  leave_at(lowering, node, node->reason ? FOR_GUARD : FOR_EXIT);
}

void call_with_state(Lowering *lowering, Operand target, const Node *node, Bits spilled) {
  call_with_site(&lowering->as, target, describe_call(&lowering->sites, node, spilled));
}

void call_helper(Lowering *lowering, const void *stub) {
  NativeSite site = {.site = {.origin = lowering->as.origin}, .purpose = FOR_HELPER};
  call_with_site(&lowering->as, to_address(stub), site);
}

// Edges.

static CodeLabel *label_of(const Lowering *lowering, const Block *block) {
  return &lowering->block_labels[block->index];
}

static void go_to(Lowering *lowering, const Block *target) {
  MoveList moves = moves_for_edge(&lowering->allocator, lowering->block, target);
  emit_moves(&lowering->allocator, &moves);
  if (target->index <= lowering->block->index) {
    ASM(&lowering->as, CMP, reg(RSP), VM_FIELD(stack_check));
    ASM(&lowering->as, JNB, to_label(label_of(lowering, target)));
    ASM(&lowering->as, JMP, to_label(lowering->poll_labels[target->index]));
  } else if (target != lowering->next_block) {
    ASM(&lowering->as, JMP, to_label(label_of(lowering, target)));
  }
}

static void lower_jump(Lowering *lowering, UNUSED Node *node) {
  go_to(lowering, lowering->block->successors[0]);
}

// Where to jump for an edge: its target, or rarely run code that first does what the edge needs.
static const CodeLabel *label_for_edge(Lowering *lowering, const Block *target, Node *count) {
  MoveList moves = moves_for_edge(&lowering->allocator, lowering->block, target);
  if (moves.count == 0 && !count)
    return label_of(lowering, target);
  const CodeLabel *label = begin_cold(&lowering->as);
  if (count)
    lower_count(lowering, count);
  emit_moves(&lowering->allocator, &moves);
  ASM(&lowering->as, JMP, to_label(label_of(lowering, target)));
  end_cold(&lowering->as);
  return label;
}

static void lower_branch(Lowering *lowering, Node *node) {
  Block *const *successors = lowering->block->successors;
  Node *count = lowering->block->taken_count;
  PreparedTest comparison = prepare_condition(lowering, node);
  bool jumps_if = successors[0] != lowering->next_block;
  jump_if(lowering, &comparison, jumps_if,
          label_for_edge(lowering, successors[!jumps_if], jumps_if ? count : NULL));
  if (count && !jumps_if)
    lower_count(lowering, count);
  go_to(lowering, successors[jumps_if]);
}

// The walk.

static Lowerer *const lowerers[OPERATION_COUNT] = {
    [IR_PARAMETER] = lower_parameter,
    [IR_LOAD] = lower_load,
    [IR_STORE] = lower_store,
    [IR_LOAD_GLOBAL] = lower_load,
    [IR_STORE_GLOBAL] = lower_store,
    [IR_LOAD_STATE] = lower_load,
    [IR_STORE_STATE] = lower_store_state,
    [IR_LENGTH] = lower_length,
    [IR_LOAD_ELEMENT] = lower_load_element,
    [IR_STORE_ELEMENT] = lower_store_element,
    [IR_LOAD_INTEGER] = lower_load_integer,
    [IR_LOAD_FLOAT] = lower_load_float,
    [IR_STORE_INTEGER] = lower_store_integer,
    [IR_STORE_FLOAT] = lower_store_float,
    [IR_ALLOCATE] = lower_allocate,
    [IR_TEST] = lower_test,
    [IR_GUARD] = lower_guard,
    [IR_ADD] = lower_fixnum_operation,
    [IR_SUBTRACT] = lower_fixnum_operation,
    [IR_MULTIPLY] = lower_multiply,
    [IR_QUOTIENT] = lower_division,
    [IR_REMAINDER] = lower_division,
    [IR_MODULO] = lower_division,
    [IR_MINIMUM] = lower_extremum,
    [IR_MAXIMUM] = lower_extremum,
    [IR_BIT_AND] = lower_fixnum_operation,
    [IR_BIT_OR] = lower_fixnum_operation,
    [IR_BIT_XOR] = lower_fixnum_operation,
    [IR_SHIFT_RIGHT] = lower_shift,
    [IR_CHAR_TO_FIXNUM] = lower_char_conversion,
    [IR_FIXNUM_TO_CHAR] = lower_char_conversion,
    [IR_TO_FLOAT] = lower_to_float,
    [IR_BOX_FLOAT] = lower_box_float,
    [IR_FLOAT_ADD] = lower_float_operation,
    [IR_FLOAT_SUBTRACT] = lower_float_operation,
    [IR_FLOAT_MULTIPLY] = lower_float_operation,
    [IR_FLOAT_DIVIDE] = lower_float_operation,
    [IR_FLOAT_MINIMUM] = lower_float_extremum,
    [IR_FLOAT_MAXIMUM] = lower_float_extremum,
    [IR_FLOAT_SQRT] = lower_float_function,
    [IR_FLOAT_ABS] = lower_float_function,
    [IR_FLOAT_ROUND] = lower_float_function,
    [IR_FLOAT_TO_FIXNUM] = lower_float_to_fixnum,
    [IR_GENERIC] = lower_generic,
    [IR_COUNT] = lower_count,
    [IR_POLL] = lower_poll,
    [IR_CALL] = lower_call,
    [IR_JUMP] = lower_jump,
    [IR_BRANCH] = lower_branch,
    [IR_RETURN] = lower_return,
    [IR_RETURN_VALUES] = lower_return,
    [IR_TAIL_CALL] = lower_tail_call,
    [IR_EXIT] = lower_exit,
};

static void lower_node(Lowering *lowering, Node *node) {
  // One check serves a run of allocations, but comes before anything else can be blamed for them.
  if (lowering->unchecked.count > 0 &&
      (node == lowering->block->end || operation_flags[node->operation] & CALLS))
    check_heap(lowering);
  lowering->as.origin = node->origin;
  lowerers[node->operation](lowering, node);
  allocator_finish_node(&lowering->allocator, node);
}

static bool makes_call(const Block *block) {
  for (size_t i = 0; i < block->nodes.count; i++) {
    if (block->nodes.items[i]->operation == IR_CALL)
      return true;
  }
  return false;
}

// A loop with no loop or call inside can run twice as fast if it starts a cache line. For any
// other, running through the padding costs more than it gains.
static bool heads_tight_loop(const Graph *graph, const Block *head) {
  for (uint32_t index = head->index; head->loop_end && index <= head->loop_end->index; index++) {
    const Block *block = graph->blocks.items[index];
    if ((block != head && block->loop_end) || makes_call(block))
      return false;
  }
  return head->loop_end != NULL;
}

static void lower_block(Lowering *lowering, const Block *block) {
  lowering->block = block;
  lowering->as.shape = FRAME_BUILT;
  if (heads_tight_loop(lowering->graph, block))
    pad_to_cache_line(&lowering->as);
  bind_label(&lowering->as, label_of(lowering, block));
  allocator_enter_block(&lowering->allocator, block);
  for (size_t i = 0; i < block->nodes.count; i++)
    lower_node(lowering, block->nodes.items[i]);
  lower_node(lowering, block->end);
}

static void lower_blocks(Lowering *lowering) {
  for (Block **next = lowering->graph->order; *next; next++) {
    lowering->next_block = next[1];
    lower_block(lowering, *next);
  }
}

Unit *target_compile(Graph *graph) {
  Vm *vm = graph->vm;
  Lowering lowering = {.as = {.vm = vm, .origin = graph->entry},
                       .graph = graph,
                       .stubs = &vm->jit->stubs,
                       .block_labels = SCRATCH(vm, CodeLabel, graph->blocks.count),
                       .poll_labels = SCRATCH(vm, const CodeLabel *, graph->blocks.count)};
  const RegisterSet general = (1U << XMM0) - 1;
  const RegisterSet reserved = 1 << RAX | 1 << RSP | 1 << R11 | 1 << VM_REGISTER | 1 << HEAP_TOP;
  Register call_registers[1 + REGISTER_ARGUMENTS] = {CLOSURE_REGISTER};
  memcpy(call_registers + 1, argument_registers, sizeof argument_registers);
  allocator_start(&lowering.allocator, graph,
                  (Machine){general & ~reserved, ~general & ~(1U << XMM15), call_registers,
                            COUNT_OF(call_registers), R11, move_location, &lowering});
  lowering.sites = (SiteWriter){graph, &lowering.allocator, .pool = &lowering.as.pool};
  Entries entries;
  lower_entries(&lowering, &entries);
  lower_blocks(&lowering);

  Assembler *as = &lowering.as;
  Unit *unit = assembler_finish(as, graph->clause, words_in_frame(&lowering.sites));
  if (!unit)
    return NULL;
  place_noted_jumps(&lowering, unit);
  unit->entry = label_address(as, unit, &entries.checked);
  unit->direct_entry = label_address(as, unit, &lowering.direct_entry);
  unit->inner_entry = label_address(as, unit, &entries.inner);
  unit->forwarder = label_address(as, unit, &entries.forwarder);
  for (size_t i = 0; i < lowering.callees.count; i++)
    ARRAY_PUSH(unit->callees, lowering.callees.items[i]);
  return unit;
}
