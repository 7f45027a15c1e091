// The JIT's intermediate form: a control-flow graph in static single assignment.
//
// Blocks stand in bytecode order, so every edge goes forward but those to a loop's head, and a
// loop is a range of blocks. All of it lives in scratch memory.
#pragma once

#include "vm/exec/analysis/bits.h"
#include "vm/exec/global.h"
#include "vm/exec/units.h"

// A set of the kinds that a value may have.
typedef uint32_t Type;
enum {
  IS_FIXNUM = 1 << 0,
  IS_FLONUM = 1 << 1,
  IS_PAIR = 1 << 2,
  IS_NULL = 1 << 3,
  IS_FALSE = 1 << 4,
  IS_TRUE = 1 << 5,
  IS_CHAR = 1 << 6,
  IS_PROCEDURE = 1 << 7,
  IS_VECTOR = 1 << 8,
  IS_STRING = 1 << 9,
  IS_BYTEVECTOR = 1 << 10,
  IS_SYMBOL = 1 << 11,
  IS_RECORD = 1 << 12,
  IS_VALUES = 1 << 13,
  IS_COMPLEX = 1 << 14,
  IS_OTHER = 1 << 15,
  IS_NIL = 1 << 16,
  IS_ANYTHING = (1 << 17) - 1,
  IS_FALSE_OR_NIL = IS_FALSE | IS_NIL, // What `if` tests.
  IS_FAST_NUMBER = IS_FIXNUM | IS_FLONUM,
  IS_BOOLEAN = IS_FALSE | IS_TRUE,
  // Never moved by the collector, and `eqv?` only to itself.
  IS_FIXED = IS_FIXNUM | IS_NULL | IS_BOOLEAN | IS_NIL | IS_CHAR | IS_SYMBOL,
};

static inline bool is_subtype(Type type, Type of) {
  return (type & ~of) == 0;
}

Type type_of(Value value);

// Such as "a fixnum", for the lowest kind in the set.
const char *type_name(Type type);

typedef enum OperationFlag {
  PURE = 0, // Dropped if nothing uses it, unless it has a frame state.
  EFFECT = 1 << 0,
  CALLS = 1 << 1,   // No register survives it.
  UNBOXED = 1 << 2, // Its result is a raw double.
} OperationFlag;

// X(OPERATION, flags). Inputs are values, but for those of FLOAT_ operations and BOX_FLOAT.
#define OPERATIONS(X)                                                                            \
  X(CONSTANT, PURE)        /* `value`. It is in no block, and is loaded where it is needed. */   \
  X(PARAMETER, PURE)       /* The closure if `number` is 0; then the arguments. */               \
  X(PHI, PURE)             /* One input for each predecessor. */                                 \
  X(LOAD, PURE)            /* object; at the offset `number` from the tagged pointer */          \
  X(STORE, EFFECT)         /* object, value */                                                   \
  X(LOAD_GLOBAL, PURE)     /* `cell` */                                                          \
  X(STORE_GLOBAL, EFFECT)  /* value */                                                           \
  X(LOAD_STATE, PURE)      /* A part of vm->dynamic, at the offset `number` in the Vm. */        \
  X(STORE_STATE, EFFECT)   /* value */                                                           \
  X(LENGTH, PURE)          /* object */                                                          \
  X(LOAD_ELEMENT, PURE)    /* object, index; `number` is the object's Type */                    \
  X(STORE_ELEMENT, EFFECT) /* object, index, value */                                            \
  X(LOAD_INTEGER, PURE)    /* bytevector, byte's index; `number` is an ElementKind */            \
  X(LOAD_FLOAT, UNBOXED)                                                                         \
  X(STORE_INTEGER, EFFECT) /* bytevector, byte's index, number */                                \
  X(STORE_FLOAT, EFFECT)   /* Its number is a raw double. */                                     \
  X(ALLOCATE, PURE)        /* field ...; `value` is the header, or 0 for a pair */               \
  X(TEST, PURE)            /* `condition` as a boolean */                                        \
  X(GUARD, EFFECT)         /* Leaves for the interpreter unless `condition` holds. */            \
  X(ADD, PURE)             /* On fixnums. These three and QUOTIENT leave on overflow. */         \
  X(SUBTRACT, PURE)                                                                              \
  X(MULTIPLY, PURE)                                                                              \
  X(QUOTIENT, PURE) /* The divisor is not zero. */                                               \
  X(REMAINDER, PURE)                                                                             \
  X(MODULO, PURE)                                                                                \
  X(MINIMUM, PURE)                                                                               \
  X(MAXIMUM, PURE)                                                                               \
  X(BIT_AND, PURE)                                                                               \
  X(BIT_OR, PURE)                                                                                \
  X(BIT_XOR, PURE)                                                                               \
  X(SHIFT_RIGHT, PURE) /* By `number` bits. */                                                   \
  X(CHAR_TO_FIXNUM, PURE)                                                                        \
  X(FIXNUM_TO_CHAR, PURE)                                                                        \
  X(TO_FLOAT, UNBOXED) /* Leaves unless its input's Type is in `number`: fixnums, flonums. */    \
  X(BOX_FLOAT, PURE)                                                                             \
  X(FLOAT_ADD, UNBOXED)                                                                          \
  X(FLOAT_SUBTRACT, UNBOXED)                                                                     \
  X(FLOAT_MULTIPLY, UNBOXED)                                                                     \
  X(FLOAT_DIVIDE, UNBOXED)                                                                       \
  X(FLOAT_MINIMUM, UNBOXED) /* These two take no NaN, and put -0.0 below 0.0. */                 \
  X(FLOAT_MAXIMUM, UNBOXED)                                                                      \
  X(FLOAT_SQRT, UNBOXED)                                                                         \
  X(FLOAT_ABS, UNBOXED)                                                                          \
  X(FLOAT_ROUND, UNBOXED)  /* `number` is a Rounding. */                                         \
  X(FLOAT_TO_FIXNUM, PURE) /* Leaves unless a fixnum has that value. */                          \
  X(GENERIC, EFFECT) /* built-in, argument ...: tries `shortcut`, or else calls the built-in. */ \
  X(COUNT, EFFECT)   /* Adds to `counter`; see PROBE_COUNT. */                                   \
  X(POLL, EFFECT)    /* A safepoint. */                                                          \
  X(CALL, EFFECT | CALLS) /* procedure, argument ...; by way of `linkage` */                     \
  /* These end a block. */                                                                       \
  X(JUMP, EFFECT)                                                                                \
  X(BRANCH, EFFECT) /* To the first successor if `condition` holds. */                           \
  X(RETURN, EFFECT)                                                                              \
  X(RETURN_VALUES, EFFECT) /* What may be several, cut to fit the receiver. */                   \
  X(TAIL_CALL, EFFECT)                                                                           \
  X(EXIT, EFFECT) /* Leaves for the interpreter; with a `reason`, as a wrong guess. */

typedef enum Operation {
#define X(operation, flags) IR_##operation,
  OPERATIONS(X)
#undef X
  OPERATION_COUNT
} Operation;

extern const OperationFlag operation_flags[OPERATION_COUNT];

typedef enum Test {
  TEST_TYPE,  // The input is of the one kind `number`, or is a boolean.
  TEST_EQ,    // As words.
  TEST_SAME,  // As `eq?`, for inputs that may both be boxed floats.
  TEST_LESS,  // As signed words, which orders fixnums and characters.
  TEST_BELOW, // As unsigned words.
  TEST_ODD,
  TEST_FLOAT_LESS,
  TEST_FLOAT_LESS_OR_EQUAL,
  TEST_FLOAT_EQUAL,
  TEST_NUMBER,
  TEST_EXACT_INTEGER,
  TEST_RECORD,  // The first input is a record, whose type is or extends the second.
  TEST_ACCEPTS, // The procedure takes `number` arguments.
} Test;

typedef struct Condition {
  Test test;
  bool negated;
} Condition;

// In the order of IEEE 754's rounding directions, as CPUs number them.
typedef enum Rounding {
  ROUND_TO_EVEN,
  ROUND_DOWN,
  ROUND_UP,
  ROUND_TO_ZERO,
} Rounding;

// X(SHORTCUT, name) for what IR_GENERIC tries inline.
#define SHORTCUTS(X)                                                                         \
  X(ADD, "+") /* These are for two fixnums. */                                               \
  X(SUBTRACT, "-")                                                                           \
  X(MULTIPLY, "*")                                                                           \
  X(SHIFT, "ash")                                                                            \
  X(LESS, "<")                                                                               \
  X(LESS_OR_EQUAL, "<=")                                                                     \
  X(GREATER, ">")                                                                            \
  X(GREATER_OR_EQUAL, ">=")                                                                  \
  X(EQUAL, "=")                                                                              \
  X(IS_EQV, "eqv?") /* These two are for values that need no look inside. */                 \
  X(IS_EQUAL, "equal?")                                                                      \
  X(PEEK_CHAR, "peek-char") /* These are for ASCII, and a port whose buffer will do. */      \
  X(READ_CHAR, "read-char")                                                                  \
  X(WRITE_CHAR, "write-char")                                                                \
  X(TABLE, "table") /* For ASCII: what a pure built-in that gives no pointer gave before. */ \
  X(MEMQ, "memq")   /* These walk a list that is proper and not very long. */                \
  X(MEMV, "memv")                                                                            \
  X(ASSQ, "assq")                                                                            \
  X(ASSV, "assv")                                                                            \
  X(LENGTH, "length")                                                                        \
  X(LIST_REF, "list-ref")                                                                    \
  X(LIST_TAIL, "list-tail")

typedef enum Shortcut {
#define X(shortcut, name) SHORTCUT_##shortcut,
  SHORTCUTS(X)
#undef X
} Shortcut;

typedef enum Linkage {
  LINK_ENTRY,    // Through the procedure's native_entry.
  LINK_DIRECT,   // Straight into `unit`, or into this one if that is null.
  LINK_BUILTIN,  // To a C function that takes this many arguments.
  LINK_UNPROBED, // Past the procedure's probe.
} Linkage;

typedef struct Node Node;

// What it takes to rebuild the interpreter's frames: the newest before its instruction, or for a
// call, while it waits for the result; and those that it is inlined in, waiting.
typedef struct FrameState {
  const Origin *origin;
  uint32_t count;
  // The registers of each frame, newest first, null for the dead. Then, once the passes have run,
  // the contents of each sunk allocation among them, in order of first mention.
  Node **values;
  uint32_t register_count;
  bool counted; // The instruction is in its hits already, and the interpreter would add it again.
} FrameState;

struct Node {
  Operation operation;
  Type type;
  bool unboxed;
  uint32_t input_count;
  Node **inputs;
  const FrameState *state;
  const char *reason; // If it leaves for other cause than a type, what then has happened.
  const Origin *origin;
  union {
    Condition condition;
    Shortcut shortcut;
    Linkage linkage;
  };
  union {
    Value value;
    int64_t number;
    Global *cell;
    uint64_t *counter;
    struct Unit *unit;
  };
  Node *identity; // The first node known to give the same value; facts are kept about that.
  // Of an IR_GENERIC on exact integers: a fixnum with the same low bits. Such a node cannot fail,
  // so it is dropped if nothing uses it.
  Node *low_bits;
  Node **contents; // Of an IR_ALLOCATE: its inputs, with doubles still unboxed,
  uint32_t epoch;  // and the Path.epoch in which they are sure to be unchanged.

  // Set by the passes.
  bool needed;
  bool sunk; // An allocation that is made only if a frame is rebuilt.
  uint32_t visit;
  uint32_t id;
  uint32_t first_position; // The span over which it may be live.
  uint32_t last_position;
  const struct Block *block; // Set by the verifier.
  // Set by the register allocator.
  const Node *last_use; // In the block being emitted, if it dies there.
  int favourite;        // The register that a later node wants it in, plus 1; or 0.
  uint32_t slot;        // Counted from 1; 0 until it is first spilled.
};

typedef ARRAY(Node *) NodeList;

typedef struct Block {
  uint32_t index;
  NodeList phis;
  NodeList nodes;
  Node *end;
  ARRAY(struct Block *) predecessors;
  struct Block *successors[2];
  Node *taken_count;      // An IR_COUNT for a branch's way to its first successor, or null.
  struct Block *loop_end; // If it heads a loop, the last block that jumps back to it.
  double taken_share;     // Of a branch: how often it has gone to its first successor.

  double frequency; // How often it is expected to run, for each entry to the unit.
  Bits live_in;     // By node id, without its own phis.
  Bits live_out;
} Block;

typedef struct Graph {
  Vm *vm;
  Code *clause;
  const Origin *entry;
  bool enters_loop;
  ARRAY(Block *) blocks;
  ARRAY(InlinedCall) contour;
  Block **order;  // For machine code; each comes after a predecessor, and null comes last.
  NodeList nodes; // By id, once the passes have run.
  uint32_t visit; // Marks the nodes that one walk has seen.

  // What the code takes for granted, and is retired if it changes.
  ARRAY(Global *) globals; // Their values, and who follows them.
  ARRAY(Code *) codes;     // Their probes.
  ARRAY(Code *) mentioned; // Other code that it must keep alive.
} Graph;

static inline bool is_constant(const Node *node) {
  return node->operation == IR_CONSTANT;
}

// The inputs and then the frame state's values, some of which are null.
static inline uint32_t use_count(const Node *node) {
  return node->input_count + (node->state ? node->state->count : 0);
}

static inline Node *use_at(const Node *node, uint32_t index) {
  if (index < node->input_count)
    return node->inputs[index];
  Node *value = node->state->values[index - node->input_count];
  return value && value->sunk ? NULL : value;
}

// Whether no program can change the object that an IR_ALLOCATE makes.
static inline bool is_immutable(const Node *allocation) {
  return allocation->type & (IS_PROCEDURE | IS_VALUES | IS_COMPLEX);
}

size_t predecessor_index(const Block *block, const Block *predecessor);

// Builds the graph for a call to `clause`, or for entering the loop at `pc`.
Graph *build_graph(Vm *vm, Code *clause, uint32_t pc, bool enters_loop);

// The passes, in order.
void remove_dead_nodes(Graph *graph);
void find_live_values(Graph *graph);
void order_blocks(Graph *graph);
