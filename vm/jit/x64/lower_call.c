// Lowering a procedure's entry, its calls and returns, and the calls that it makes on rare paths.
#include "vm/jit/x64/lower.h"

void pass_count(Assembler *as, uint32_t count) {
  ASM(as, MOV, low_half(reg(RAX)), immediate(count));
}

// The native_entry of the closure being called.
static Operand entry_of_closure(Assembler *as) {
  ASM(as, MOV, reg(R11), memory(CLOSURE_REGISTER, (int)offsetof(Closure, code) - TAG_CLOSURE));
  return memory(R11, offsetof(Code, native_entry));
}

// Entry.

// Another count is for the next clause, or for the runtime to report.
static CodeLabel *mismatch_label(Lowering *lowering) {
  Assembler *as = &lowering->as;
  const Code *next = lowering->graph->clause->next_clause;
  CodeLabel *label = begin_cold(as);
  if (next) {
    ASM(as, MOV, reg(R11), immediate((intptr_t)next));
    ASM(as, JMP, memory(R11, offsetof(Code, native_entry)));
  } else {
    ASM(as, JMP, to_address(lowering->stubs->leave_to_call));
  }
  end_cold(as);
  return label;
}

// A short list of the other arguments is made in place, and a longer one by a stub.
static void collect_rest(Lowering *lowering, uint32_t required) {
  const uint32_t most_in_place = 2;
  Assembler *as = &lowering->as;
  CodeLabel *made = new_label(as);
  for (uint32_t count = 0; count <= most_in_place && required + count < REGISTER_ARGUMENTS;
       count++) {
    CodeLabel *more = new_label(as);
    ASM(as, CMP, low_half(reg(RAX)), immediate(required + count));
    ASM(as, JNZ, to_label(more));
    ASM(as, MOV, reg(R11), immediate(VALUE_NULL));
    for (uint32_t i = count; i-- > 0;) {
      ASM(as, MOV, memory(HEAP_TOP, offsetof(Pair, car)), reg(argument_registers[required + i]));
      ASM(as, MOV, memory(HEAP_TOP, offsetof(Pair, cdr)), reg(R11));
      ASM(as, LEA, reg(R11), memory(HEAP_TOP, TAG_PAIR));
      ASM(as, ADD, reg(HEAP_TOP), immediate(sizeof(Pair)));
    }
    ASM(as, MOV, reg(argument_registers[required]), reg(R11));
    ASM(as, JMP, to_label(made));
    bind_label(as, more);
  }
  ASM(as, MOV, low_half(reg(R11)), immediate(required));
  call_helper(lowering, lowering->stubs->collect_rest);
  bind_label(as, made);
  check_heap(lowering);
}

void lower_entries(Lowering *lowering, Entries *entries) {
  Assembler *as = &lowering->as;
  const Code *clause = lowering->graph->clause;
  // The runtime handles the safepoint at the entry, and then makes the call again.
  CodeLabel *poll = begin_cold(as);
  if (!clause->has_rest)
    pass_count(as, clause->required);
  ASM(as, JMP, to_address(lowering->stubs->leave_to_call_unprobed));
  bind_label(as, &entries->forwarder);
  pass_count(as, clause->required);
  ASM(as, JMP, entry_of_closure(as));
  end_cold(as);

  bind_label(as, &entries->checked);
  ASM(as, CMP, low_half(reg(RAX)), immediate(clause->required));
  assemble(as, clause->has_rest ? ZYDIS_MNEMONIC_JB : ZYDIS_MNEMONIC_JNZ,
           (Operand[3]){to_label(mismatch_label(lowering))});
  bind_label(as, &lowering->direct_entry);
  ASM(as, CMP, reg(RSP), VM_FIELD(stack_check));
  ASM(as, JB, to_label(poll));
  bind_label(as, &entries->inner);
  push_frame(as);
  if (clause->has_rest && !lowering->graph->enters_loop)
    collect_rest(lowering, clause->required);
}

// Parameters come first and in order, so those in registers are all placed before any is loaded.
void lower_parameter(Lowering *lowering, Node *node) {
  int64_t argument = node->number - 1;
  if (argument < REGISTER_ARGUMENTS)
    define_in(&lowering->allocator, node,
              argument < 0 ? CLOSURE_REGISTER : argument_registers[argument]);
  else
    ASM(&lowering->as, MOV, reg(result_register(lowering, node)), vm_argument(argument));
}

// Calls.

void pass_operands(Lowering *lowering, const Node *node, bool in_registers) {
  Allocator *allocator = &lowering->allocator;
  MoveList moves = {0};
  for (uint32_t i = 0; i + 1 < node->input_count; i++) {
    const Node *argument = node->inputs[i + 1];
    if (in_registers && i < REGISTER_ARGUMENTS)
      add_move(allocator, &moves, in_register(argument_registers[i]),
               locate_value(allocator, argument));
    else
      store_value(lowering, vm_argument(i), argument);
  }
  add_move(allocator, &moves, in_register(CLOSURE_REGISTER),
           locate_value(allocator, node->inputs[0]));
  emit_moves(allocator, &moves);
}

// Passes the operands, and gives the place to call or jump to.
static Operand prepare_call(Lowering *lowering, const Node *node) {
  Assembler *as = &lowering->as;
  pass_operands(lowering, node, node->linkage != LINK_BUILTIN);
  if (node->linkage == LINK_DIRECT) {
    if (!node->unit)
      return to_label(&lowering->direct_entry);
    SCRATCH_PUSH(as->vm, lowering->callees, node->unit);
    return to_address(node->unit->direct_entry);
  }
  pass_count(as, node->input_count - 1);
  if (node->linkage == LINK_ENTRY)
    return entry_of_closure(as);
  return to_address(node->linkage == LINK_BUILTIN ? lowering->stubs->call_builtin
                                                  : lowering->stubs->leave_to_call_unprobed);
}

void lower_call(Lowering *lowering, Node *node) {
  Allocator *allocator = &lowering->allocator;
  spill_for_call(allocator, node);
  Operand target = prepare_call(lowering, node);
  forget_registers(allocator, node);
  call_with_state(lowering, target, node, allocator->now.spilled);
  if (node->last_use != node)
    ASM(&lowering->as, MOV, reg(result_register(lowering, node)), reg(RAX));
}

void lower_tail_call(Lowering *lowering, Node *node) {
  Operand target = prepare_call(lowering, node);
  pop_frame(&lowering->as);
  jump_with_note(lowering, node, target);
}

void lower_return(Lowering *lowering, Node *node) {
  store_value(lowering, reg(RAX), node->inputs[0]);
  pop_frame(&lowering->as);
  if (node->operation == IR_RETURN_VALUES)
    ASM(&lowering->as, JMP, to_address(lowering->stubs->return_values));
  else
    ASM(&lowering->as, RET, {0});
}

void lower_count(Lowering *lowering, Node *node) {
  Assembler *as = &lowering->as;
  ASM(as, MOV, reg(RAX), VM_FIELD(count_step));
  ASM(as, MOV, reg(R11), immediate((intptr_t)node->counter));
  ASM(as, ADD, memory(R11, 0), reg(RAX));
}

// Calls on rare paths.

// It starts a loop's head. The jumps back make the test, so that they need no second jump.
void lower_poll(Lowering *lowering, Node *node) {
  Assembler *as = &lowering->as;
  CodeLabel *back = new_label(as);
  lowering->poll_labels[lowering->block->index] = begin_cold(as);
  Bits spilled = save_registers(&lowering->allocator, node);
  call_with_state(lowering, to_address(lowering->stubs->leave_to_poll), node, spilled);
  restore_registers(&lowering->allocator, node);
  ASM(as, JMP, to_label(back));
  end_cold(as);
  bind_label(as, back);
}
