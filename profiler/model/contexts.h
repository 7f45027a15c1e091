// A calling-context tree: a node for each stack that was seen, with recursion folded.
//
// The path to a node has the outermost frame of each procedure on the stack, each under the frame
// that called it. A later frame of the same procedure is a re-entry, and a run of re-entries keeps
// only its newest. So the stack a b c a b d is the path a b c (b) d. Folding keeps the set of
// procedures on the stack, each one's first caller, and the newest frame.
//
// Two uses of `map` are no recursion to a reader, so a built-in's re-entry also keeps the frame
// that called it. No path is longer than three times the number of procedures, however deep the
// stack.
//
// A parent's index is below its children's, so one pass over the array does the work of a walk.
#pragma once

#include "vm/base/map.h"
#include "vm/base/memory.h"

typedef uint32_t ContextId;
typedef uint32_t ProcedureId;

enum {
  ROOT_CONTEXT = 0 // The empty stack. Its procedure and its location are 0.
};

typedef struct Cost {
  uint64_t samples;
  uint64_t nanoseconds;
  uint64_t gc_nanoseconds; // The part of `nanoseconds` that went on collections.
} Cost;

static inline void cost_add(Cost *sum, Cost more) {
  sum->samples += more.samples;
  sum->nanoseconds += more.nanoseconds;
  sum->gc_nanoseconds += more.gc_nanoseconds;
}

static inline bool cost_is_zero(Cost cost) {
  return cost.samples == 0 && cost.nanoseconds == 0;
}

typedef struct ContextFrame {
  ProcedureId procedure;
  uint32_t location; // Where in the procedure. Each belongs to one procedure.
  bool builtin;
} ContextFrame;

typedef struct Context {
  ContextId parent;
  ContextId outermost; // This procedure's first frame on the path: itself, unless a re-entry.
  ProcedureId procedure;
  uint32_t location;
  bool builtin;
  uint32_t depth; // The length of its path.
  Cost self;
  uint64_t bytes; // Allocated here, as estimated by sampling.
} Context;

typedef struct ContextTree {
  ARRAY(Context) nodes;
  Map steps;                   // From a context and a location to the context that they make.
  ARRAY(uint32_t) least_depth; // For each procedure, that of its shallowest node.
} ContextTree;

void contexts_init(ContextTree *tree);
void contexts_free(ContextTree *tree);

// The context of the stack `older` with one more frame. It may move the nodes.
ContextId contexts_extend(ContextTree *tree, ContextId older, ContextFrame frame);

// The same if that step was ever taken; otherwise false.
bool contexts_find(const ContextTree *tree, ContextId older, uint32_t location, ContextId *found);

static inline bool is_reentry(const ContextTree *tree, ContextId context) {
  return tree->nodes.items[context].outermost != context;
}
