// Lowering a graph to x86-64, a node at a time. lower.c has the walk, operands and sites; the
// other files each lower one family of operations.
//
// A node first asks the allocator for its inputs' and its result's registers, and only then emits
// code, so that all its paths and exits see one layout. No input is changed before an exit.
#pragma once

#include "vm/jit/x64/assembler.h"

// Consecutive allocations that a profile need not tell apart: of one size, on one line.
typedef struct AllocationRun {
  const Origin *origin;
  int32_t object_bytes;
  int32_t bytes;
} AllocationRun;

// A NativeTailCall, before its unit has been placed.
typedef struct NotedJump {
  const Origin *origin;
  const CodeLabel *jump;
  const CodeLabel *noting;
  const CodeLabel *after_address; // Follows the immediate that is to hold the NativeTailCall.
} NotedJump;

typedef struct Lowering {
  Assembler as;
  Allocator allocator;
  Graph *graph;
  const Stubs *stubs;
  const Block *block;
  const Block *next_block; // That it falls into, or null.
  CodeLabel *block_labels;
  const CodeLabel **poll_labels; // By loop head: where a jump back goes if a safepoint is due.
  CodeLabel direct_entry;
  SiteWriter sites;
  ARRAY(NotedJump) noted_jumps;
  ARRAY(Unit *) callees;
  ARRAY(AllocationRun) unchecked; // Since the heap was last checked.
} Lowering;

// lower.c

Register input_register(Lowering *lowering, const Node *node, uint32_t index);
// The same, but a constant that fits an instruction stays one.
Operand input_operand(Lowering *lowering, const Node *node, uint32_t index);
Register result_register(Lowering *lowering, Node *node);
// The same for a node that has done with its first input by the time that it writes its result, so
// that one register may serve for both.
Register result_over_input(Lowering *lowering, Node *node);
// The same, with that input already moved into it.
Operand result_from_input(Lowering *lowering, Node *node, Operand input);

// Stores a value from wherever it is. It may use RAX.
void store_value(Lowering *lowering, Operand target, const Node *value);

// Leaves for the interpreter with the node's frame state; and a label that does so, as a guard.
void leave_at(Lowering *lowering, const Node *node, SitePurpose purpose);
CodeLabel *exit_label(Lowering *lowering, const Node *node);

// A call with a frame state, all of whose values are among `spilled`.
void call_with_state(Lowering *lowering, Operand target, const Node *node, Bits spilled);
// A call to a stub that neither collects nor raises.
void call_helper(Lowering *lowering, const void *stub);

// lower_test.c

typedef struct PreparedTest {
  const Node *node;
  Operand left;
  Operand right;
} PreparedTest;

// Takes the registers for a node's condition; then jumps if that is `sense`.
PreparedTest prepare_condition(Lowering *lowering, const Node *node);
void jump_if(Lowering *lowering, const PreparedTest *comparison, bool sense,
             const CodeLabel *target);

// Sets the zero flag if the value has the tag. It uses RAX.
void test_tag(Assembler *as, Register value, unsigned tag);
void jump_if_object(Assembler *as, Register value, ObjectType type, const CodeLabel *target);
void jump_unless_object(Assembler *as, Register value, ObjectType type, const CodeLabel *target);
// As is_unique() in lists.c: it goes on if only the value itself can be equivalent to it.
void jump_unless_unique(Assembler *as, Register value, const CodeLabel *target);
// The same for `eqv?` alone, for which all but numbers in the heap and NaNs are so.
void jump_unless_eq_is_eqv(Assembler *as, Register value, const CodeLabel *target);

// walks.c

enum {
  MOST_WALK_STEPS = 1 << 24
};

typedef struct ListWalk {
  Register first; // The arguments, which stay as they are.
  Register second;
  Register result;
  const CodeLabel *give_up;
} ListWalk;

// Does what the built-in would, from SHORTCUT_MEMQ on. It uses RAX and R11.
void walk_list(Assembler *as, Shortcut shortcut, const ListWalk *walk);

static inline Operand car_of(Register pair) {
  return memory(pair, (int)offsetof(Pair, car) - TAG_PAIR);
}

static inline Operand cdr_of(Register pair) {
  return memory(pair, (int)offsetof(Pair, cdr) - TAG_PAIR);
}

// lower_memory.c

// Calls the runtime if allocation has passed vm->heap_check.
void check_heap(Lowering *lowering);

// notes.c

// The jump of a tail call, with the code that it is patched to go through while notes are wanted.
void jump_with_note(Lowering *lowering, const Node *call, Operand target);
void place_noted_jumps(Lowering *lowering, Unit *unit);

// lower_call.c

typedef struct Entries {
  CodeLabel checked;
  CodeLabel inner;
  CodeLabel forwarder;
} Entries;

void lower_entries(Lowering *lowering, Entries *entries);

// Passes a call's procedure and arguments: all in vm->arguments, unless `in_registers`.
void pass_operands(Lowering *lowering, const Node *node, bool in_registers);
void pass_count(Assembler *as, uint32_t count);

typedef void Lowerer(Lowering *lowering, Node *node);
Lowerer lower_test, lower_guard;
Lowerer lower_load, lower_store, lower_store_state, lower_length, lower_load_element,
    lower_store_element, lower_allocate;
Lowerer lower_load_integer, lower_load_float, lower_store_integer, lower_store_float;
Lowerer lower_fixnum_operation, lower_multiply, lower_division, lower_extremum, lower_shift,
    lower_float_to_fixnum, lower_char_conversion, lower_to_float, lower_box_float,
    lower_float_operation, lower_float_extremum, lower_float_function;
Lowerer lower_parameter, lower_call, lower_tail_call, lower_return, lower_count, lower_poll,
    lower_generic;
