// The instruction set. An instruction is an opcode and its operands, a Word each.
//
// Registers are used like a stack, and only a loop's variables are ever assigned twice.
#pragma once

#include "vm/exec/code.h"
#include "vm/exec/primitives.h"

// X(OPCODE, name, operands), where each operand is a letter:
//   d  a register to write     k  a constant          i  a number
//   r  a register to read      g  a global's constant f  a free variable
//   t  a jump target           c  a child procedure   *  a count, then that many registers to read
#define OPCODES(X)                                                                                \
  X(CONSTANT, "constant", "dk")                                                                   \
  X(MOVE, "move", "dr")                                                                           \
  X(FREE, "free", "df") /* Reads the closure in register 0. */                                    \
  X(GLOBAL, "global", "dg")                                                                       \
  X(SET_GLOBAL, "set-global", "gr")                                                               \
  X(DEFINE, "define", "gr")                                                                       \
  X(BOX, "box", "dr") /* An assigned variable lives in a box. */                                  \
  X(UNBOX, "unbox", "dr")                                                                         \
  X(SET_BOX, "set-box", "rr")                                                                     \
  X(CHECK_BOUND, "check-bound", "rk") /* Raises if the variable named k has no value yet. */      \
  X(CLOSURE, "closure", "dc*")                                                                    \
  X(SET_FREE, "set-free", "rir") /* Ties the knot between closures that were just made. */        \
  X(JUMP, "jump", "t")           /* Backwards only to a `loop`. */                                \
  X(JUMP_IF_FALSE, "jump-if-false", "rt")                                                         \
  X(JUMP_IF_TRUE, "jump-if-true", "rt")                                                           \
  X(LOOP, "loop", "iik") /* A safepoint. The first variable's register, their count, the name. */ \
  X(RETURN, "return", "r")                                                                        \
  /* In a call, registers from d up are temporaries. A tail call is followed by `return d`, */    \
  /* since a plain built-in runs without the frame being given up. */                             \
  X(CALL, "call", "dr*")                                                                          \
  X(CALL_GLOBAL, "call", "dg*")                                                                   \
  X(CALL_INTERNAL, "call-internal", "dg*") /* Fires no probe. */                                  \
  X(TAIL_CALL, "tail-call", "dr*")                                                                \
  X(TAIL_CALL_GLOBAL, "tail-call", "dg*")                                                         \
  X(TAIL_CALL_INTERNAL, "tail-call-internal", "dg*")                                              \
  X(PROBE, "probe", "") /* Only patched in: fires probes, then runs the original. */

typedef enum Opcode {
#define X(opcode, ...) OP_##opcode,
  OPCODES(X) PRIMITIVES(X)
#undef X
} Opcode;

typedef struct OpcodeInfo {
  const char *name;
  const char *operands;
} OpcodeInfo;

extern const OpcodeInfo opcode_table[];

// The index of the instruction after the one at `pc`.
uint32_t next_instruction(const Code *clause, uint32_t pc);

// The operands of calls, and of `closure`.
enum {
  CALL_RESULT = 1,
  CALL_TARGET,
  CALL_COUNT,
  CALL_ARGUMENTS
};

static inline bool is_conditional_jump(Word opcode) {
  return opcode == OP_JUMP_IF_FALSE || opcode == OP_JUMP_IF_TRUE;
}

static inline bool is_call(Word opcode) {
  return opcode >= OP_CALL && opcode <= OP_TAIL_CALL_INTERNAL;
}

static inline bool is_tail_call(Word opcode) {
  return opcode >= OP_TAIL_CALL && opcode <= OP_TAIL_CALL_INTERNAL;
}

static inline bool is_internal_call(Word opcode) {
  return opcode == OP_CALL_INTERNAL || opcode == OP_TAIL_CALL_INTERNAL;
}

static inline bool is_call_to_global(Word opcode) {
  return is_call(opcode) && opcode != OP_CALL && opcode != OP_TAIL_CALL;
}

// A move that does nothing marks the place where the user's optional and keyword parameters are all
// bound. A `case-lambda*` has one for each of its clauses.
static inline bool ends_prologue(const Word *instruction) {
  return instruction[0] == OP_MOVE && instruction[1] == 0;
}

static inline struct Global *global_operand(const Code *clause, Word operand) {
  return (struct Global *)(uintptr_t)clause->constants.items[operand];
}

// What a call has been seen to do. The kinds of argument are noted only when a built-in's C
// function runs, so a primitive that has met nothing but fixnums has none.
typedef enum Feedback {
  FEEDBACK_FIXNUM = 1 << 0,
  FEEDBACK_FLONUM = 1 << 1,
  FEEDBACK_COMPLEX = 1 << 2, // Inexact.
  FEEDBACK_OTHER = 1 << 3,
  FEEDBACK_KINDS = (1 << 4) - 1, // Of the first argument.
  FEEDBACK_REST_SHIFT = 4,       // The same, for all the others together.
  FEEDBACK_CALLED = 1 << 8,      // Other than as a plain built-in.
} Feedback;
