// Register allocation, in one forward walk that the back end drives as it emits each node.
//
// A value is in a register, in its frame slot, or in both. It is spilled only on the paths that
// need it: at a call, or when registers run out. The first edge into a block decides where values
// are there, and later edges move them to match.
#pragma once

#include "vm/jit/ir.h"

typedef int Register;
typedef uint32_t RegisterSet;

enum {
  REGISTER_COUNT = 32,
  NO_REGISTER = -1
};

typedef struct ValueLocation {
  enum {
    IN_REGISTER,
    IN_SLOT,
    IN_CONSTANT
  } kind;
  union {
    int index;
    const Node *constant;
  };
} ValueLocation;

typedef struct Move {
  ValueLocation to;
  ValueLocation from;
} Move;

typedef ARRAY(Move) MoveList;

// The back end's part.
typedef struct Machine {
  RegisterSet value_registers;
  RegisterSet float_registers;
  const Register *call_registers; // For a call's procedure and its first arguments;
  uint32_t call_register_count;
  Register spare; // Not allocated, and not disturbed by `move`.
  void (*move)(void *context, ValueLocation to, ValueLocation from);
  void *context;
} Machine;

// Where the live values are.
typedef struct Layout {
  Node *holders[REGISTER_COUNT];
  Bits spilled;
  bool is_final; // Its block has been emitted, so it can no longer give way.
} Layout;

typedef struct Allocator {
  Graph *graph;
  Machine machine;
  Layout now;
  Layout **entries;   // By block; null until an edge decides.
  RegisterSet pinned; // In use by the node being emitted.
  uint32_t clock;
  uint32_t last_used[REGISTER_COUNT];
  ARRAY(uint32_t) slots; // The position until which each is taken.
} Allocator;

static inline ValueLocation in_register(Register index) {
  return (ValueLocation){IN_REGISTER, {index}};
}

static inline bool same_place(ValueLocation a, ValueLocation b) {
  return a.kind == b.kind && a.kind != IN_CONSTANT && a.index == b.index;
}

static inline RegisterSet registers_for(const Allocator *allocator, const Node *value) {
  return value->unboxed ? allocator->machine.float_registers : allocator->machine.value_registers;
}

// Or NO_REGISTER.
Register register_in(const Layout *layout, const Node *value);

void allocator_start(Allocator *allocator, Graph *graph, Machine machine);
void allocator_enter_block(Allocator *allocator, const Block *block);

// Frees what dies at `node`, once it is emitted.
void allocator_finish_node(Allocator *allocator, const Node *node);

// Where a value is, by preference a register.
ValueLocation locate_value(Allocator *allocator, const Node *value);
ValueLocation slot_of(Allocator *allocator, Node *value);

// A register that holds `value`, and one for `node`'s result that is none of those. Either may
// emit moves, so both come before a node's own code.
Register use_register(Allocator *allocator, Node *value);
Register define_register(Allocator *allocator, Node *node);
// Whether `node` may have its input's register for its result, since the input dies there.
bool can_take_over(const Allocator *allocator, const Node *node, const Node *input);
void define_in(Allocator *allocator, Node *node, Register index);

// Spills what must outlive a call; the arguments are still where they were.
void spill_for_call(Allocator *allocator, const Node *call);
// Forgets the registers, and the arguments that die, once those have been passed.
void forget_registers(Allocator *allocator, const Node *call);

// For a call on a rare path, which leaves the layout as it was: stores all registers in their
// slots, returning every spilled value, and afterwards loads them again. `result` is left out.
Bits save_registers(Allocator *allocator, const Node *result);
void restore_registers(Allocator *allocator, const Node *result);

// Gathers moves, and emits them as if all at once.
void add_move(Allocator *allocator, MoveList *moves, ValueLocation to, ValueLocation from);
void emit_moves(Allocator *allocator, MoveList *moves);

// The moves that the edge between two blocks needs. The present layout stays as it is.
MoveList moves_for_edge(Allocator *allocator, const Block *from, const Block *to);
