// The builder's control flow: branches, joins and loops.
//
// A loop's variables are first taken to keep the types that they enter with. If a jump back shows
// otherwise, the guess is corrected and the graph is built again. So is it when every jump back has
// checked some value's type, to check that once before the loop instead.
#pragma once

#include "vm/jit/build/builder.h"

typedef struct VariableGuess {
  Type repeated; // What jumps back have brought so far.
  Type required; // A type to check on the way in, so that the loop need not; or 0.
  bool settled;  // `required` has been tried.
} VariableGuess;

// What one attempt at the graph hands to the next, for one builder.
typedef struct Guesses {
  Code *clause;
  const Bits *live;
  VariableGuess **loops;    // By pc and register, with the procedure's own loop last.
  struct Guesses **inlined; // By pc, plus CallSite.choice.
  bool calls_itself;        // In tail position, which makes its body a loop.
} Guesses;

Guesses *new_guesses(Vm *vm, Code *clause);

// The arrays are by register. Those below `first` are the same in every iteration.
typedef struct LoopHead {
  Block *block;
  const InstructionInfo *info;
  uint32_t first;
  uint32_t end;
  VariableGuess *guesses;
  Node **values;  // Null for the dead.
  Type *entering; // What is known of each at the head,
  Type *repeated; // and on the jumps back.
} LoopHead;

typedef struct JoinPoint {
  ARRAY(Path *) arrivals; // Forward jumps.
  LoopHead *loop;
  // For the returns of an inlined call whose result is branched on at once: the caller, and its
  // registers. Each return then takes that branch itself, and often knows which way.
  Builder *tester;
  Node **registers;
  uint32_t pauses; // BuildAttempt.pauses at the call.
} JoinPoint;

void start_block(Builder *builder);

// Ends the current block, and with it the path.
void end_path(Builder *builder, Node *end);

// Joins the paths that have jumped to a place with the current one, if there is any.
void join_arrivals(Builder *builder, JoinPoint *place, Bits live);
void join_at_instruction(Builder *builder); // The same for the builder's pc.

void arrive(Builder *builder, JoinPoint *place);
void branch_if(Builder *builder, Node *node, JoinPoint *target);

// `place` is the loop's pc, or the clause's length for the procedure's own loop.
void begin_loop(Builder *builder, uint32_t place, uint32_t first, uint32_t count);
// `values` are for the loop's variables.
void repeat_loop(Builder *builder, LoopHead *loop, Node *const *values);
void review_guesses(Builder *builder, LoopHead *loop);
