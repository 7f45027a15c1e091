// Describing a native frame at a call or an exit: where each of the interpreter's registers is, and
// which words the collector must trace. Nothing here depends on the CPU.
#pragma once

#include "vm/jit/lower/allocator.h"
#include "vm/jit/unit/unit.h"

// The constants that a unit keeps beside its code, where the collector updates them.
typedef ARRAY(Value) ConstantPool;

// Adds the value if it is new.
uint32_t pool_index(Vm *vm, ConstantPool *pool, Value value);

typedef struct SiteWriter {
  Graph *graph;
  Allocator *allocator;
  ConstantPool *pool;
  uint32_t most_inlined; // The most inlined calls that are in progress at a call.
} SiteWriter;

// For a node that leaves for the interpreter, with the registers as they stand.
NativeSite describe_exit(SiteWriter *writer, const Node *node, SitePurpose purpose);

// For a call or a poll, all of whose frame state's values are among `spilled`.
NativeSite describe_call(SiteWriter *writer, const Node *node, Bits spilled);

// The size of the unit's frame. An inlined call takes a word, as a real one would, so that a sample
// never has more frames than the stack has words.
uint32_t words_in_frame(const SiteWriter *writer);
