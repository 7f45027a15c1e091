// Building a graph by walking bytecode once, in order, with a node for each register.
//
// The builder also carries what the path so far has shown about values, so that it emits no check
// twice. build.c has the instructions; flow.c, control flow; calls.c, calls and inlining; values.c,
// nodes and what is known about them; memory.c, loads and stores; open_code.c, arithmetic.c and
// complex.c, the built-ins that need no call.
#pragma once

#include "vm/exec/analysis/liveness.h"
#include "vm/exec/intrinsics.h"
#include "vm/exec/opcodes.h"
#include "vm/jit/ir.h"

// What the checks on a path have shown about one value.
typedef struct Fact {
  Node *node; // The value, by its Node.identity.
  Type type;
  Value record_type; // A record type that its own is known to be or extend, or 0.
  Node *twin;        // The same number in the other form, boxed or unboxed; or null.
  Node *index;       // An index that is known to be within the value's length; or null.
} Fact;

// A place in memory, and the value that the path has loaded from it or stored in it.
typedef struct KnownSlot {
  const Node *object; // By its Node.identity; null for a top-level variable.
  const Node *index;  // Of a vector's item, by its identity too; otherwise null.
  int64_t offset;     // From the tagged object; or the variable's address.
  Node *value;
} KnownSlot;

// A path that learns more forgets the oldest.
enum {
  MAX_FACTS = 32,
  MAX_KNOWN_SLOTS = 12,
};

// The state of one path.
typedef struct Path {
  Block *block;
  Node **registers;
  uint32_t epoch; // Changes at each store or call, after which no object's contents are known.
  uint32_t fact_count;
  Fact facts[MAX_FACTS];
  uint32_t slot_count;
  KnownSlot slots[MAX_KNOWN_SLOTS];
} Path;

// One attempt at a graph; see flow.h.
typedef struct BuildAttempt {
  bool give_up; // Make no more guesses.
  bool corrected;
  size_t inlined_words;
  uint32_t last_epoch;
  uint32_t counters; // How many counts of calls have been built.
  uint32_t pauses;   // How many real calls and loop heads have been built.
} BuildAttempt;

// The state of the walk through one clause. There is one for the unit's own clause, and one for
// each call that is inlined.
typedef struct Builder {
  Vm *vm;
  Graph *graph;
  BuildAttempt *attempt;
  Code *clause;
  struct Guesses *guesses;
  Node *closure;

  // These are for an inlined clause.
  struct Builder *outer; // The builder of the clause that calls it.
  const Origin
      *tail_caller; // That call, if it is a tail call: this clause then has the outer's frame.
  // The waiting frames that this unit holds beneath the clause's own. Null if there are none, in
  // which case its returns leave the unit.
  const FrameState *caller;
  // The same frames with their dead variables too, for better backtraces. That is good only until
  // the next real call or loop, which is when `attempt->pauses` passes `entry_pauses`.
  const FrameState *whole_caller;
  uint32_t entry_pauses;
  bool is_dispatch; // As CallSite.is_dispatch.
  struct JoinPoint
      *returns; // Where its returns go on in the caller, with the result in register 0.

  uint32_t pc;
  Path *path; // Null while the walk is in code that nothing reaches.
  // The instruction's origin, and the frame state before it. Each is made when first asked for.
  const Origin *origin;
  const FrameState *state;
  bool counted;           // The instruction's probe has already added to its hits.
  bool keeps_frame;       // The instruction is a tail call, but of a built-in that has a fallback.
  const Bits *live;       // By pc: the registers that are live before that instruction.
  Node **free_identities; // By free variable: the first node that loaded it.
  struct JoinPoint *places; // By pc: the jumps that lead there.
} Builder;

// build.c

// Builds the builder's clause, from its pc on, with its registers set in its path.
void build_body(Builder *builder);
// Ends the path with an exit to the interpreter, which goes on at `pc`.
void leave_for(Builder *builder, uint32_t pc);
Node *read_global(Builder *builder, Global *cell);
Node *code_constant(Builder *builder, Code *code);
void build_return(Builder *builder, Node *result);
// Whether what follows this call is a branch on its result, or on `not` of that.
bool branches_on_result(const Builder *builder);
void count_call(Builder *builder, Code *code);
// `first`, followed by the registers that a call or a `closure` lists.
Node **gather_operands(Builder *builder, Node *first, const Word *instruction);

// calls.c

void depend_on_code(Builder *builder, Code *code);
// Gives the call's result, or null if the path ends with it.
Node *build_call(Builder *builder, const Word *instruction);

// values.c

Node *new_node(Builder *builder, Operation operation, Type type, size_t count, Node *const *inputs);
// The same, added to the current block.
Node *add_node(Builder *builder, Operation operation, Type type, size_t count, Node *const *inputs);
#define NODES(...)                                               \
  sizeof((Node *[]){__VA_ARGS__}) / sizeof(Node *), (Node *[]) { \
    __VA_ARGS__                                                  \
  }

Node *constant(Builder *builder, Value value);

const Origin *current_origin(Builder *builder);

// A dead variable stays in its register for as long as that is nearly free and holds on to no
// garbage: until a real call, a loop's head, or a join where it would need a phi. These
// states keep such variables, so that an error's frames can show them.
const FrameState *state_at(Builder *builder, uint32_t pc);
const FrameState *state_before(Builder *builder);
const FrameState *whole_state_during_call(Builder *builder);
const FrameState *fullest_caller_state(const Builder *builder); // `whole_caller`, while it serves.
void drop_dead_variables(Builder *builder, uint32_t pc);

const FrameState *state_during_call(Builder *builder);

Type known_type(const Builder *builder, const Node *node);
void merge_facts(Path *path, const Path *other);

// A number as a value, and as a double. `accepted` is IS_FIXNUM, IS_FLONUM or both.
Node *boxed(Builder *builder, Node *node);
Node *unboxed(Builder *builder, Node *node, Type accepted);

// Tests give a boolean node, which is a constant if the answer is known.
Node *test(Builder *builder, Test kind, Node *left, Node *right);
Node *test_type(Builder *builder, Node *node, Type type);
Node *test_record(Builder *builder, Node *node, Node *record_type);
Node *negate(Builder *builder, Node *node);

// A new node with the condition under which `node` is not #f.
Node *conditional(Builder *builder, Operation operation, Node *node);
// Learns from the outcome of a node's condition.
void assume(Builder *builder, const Node *node, bool outcome);
// Goes on only if `node` is true.
void guard(Builder *builder, Node *node, const char *reason);
// Goes on only if `index` is that of one of the object's elements.
void guard_index(Builder *builder, Node *object, Node *index);
Node *length_of(Builder *builder, Node *object);
// Goes on only if `node` has the type, and returns it as a value.
Node *checked(Builder *builder, Node *node, Type type);

// Whether this instruction may guess. One that has guessed wrong too often may not.
bool may_speculate(const Builder *builder);

// memory.c

Node *load(Builder *builder, Node *object, int64_t offset);
Node *store(Builder *builder, Node *object, int64_t offset, Node *value);
#define OFFSET(Layout, field, tag) ((int64_t)offsetof(Layout, field) - (tag))

// These take an index that is within the vector.
Node *load_item(Builder *builder, Node *vector, Node *index);
Node *store_item(Builder *builder, Node *vector, Node *index, Node *value);

Node *load_global(Builder *builder, Global *cell);
void store_global(Builder *builder, Global *cell, Node *value);

Node *allocate(Builder *builder, Header header, Type type, size_t count, Node *const *fields);

// What an allocation holds in a field, if that is known; or null.
Node *known_content(const Builder *builder, const Node *object, size_t index);

// For where other code may have run.
void forget_memory(Builder *builder);
// Keeps for the builder's path only what the other knows too.
void merge_memory(Builder *builder, const Path *other);

// open_code.c, arithmetic.c, complex.c, goops.c, packed.c and several_values.c

typedef struct CallSite {
  Node *procedure;
  Node **arguments;
  uint32_t count;
  bool to_global;
  bool internal;       // It fires no probe.
  const Code *builtin; // The callee, for an OpenCoder.
  // The procedure is Sonde's own code on the way from a generic function to a method or a slot.
  // Most of it folds away, so inlining it counts for less.
  bool is_dispatch;
  uint32_t choice; // Which of the callees that the call has noted this is for; see NOTED_CALLEES.
} CallSite;

typedef struct OpenCoder {
  Intrinsic intrinsic;
  uint32_t count; // Of arguments, or ANY_COUNT.
  // Gives the result, or null if the built-in should be called after all or the path has ended.
  Node *(*build)(Builder *builder, const CallSite *call, int variant);
  int variant;
} OpenCoder;

enum {
  ANY_COUNT = MAX_ARGUMENTS,
  MAX_OPEN_FIELDS = 16, // Larger objects are left to C.
};

// Each ends with NO_INTRINSIC.
extern const OpenCoder arithmetic_coders[];
extern const OpenCoder complex_coders[];
extern const OpenCoder goops_coders[];
extern const OpenCoder packed_coders[];
extern const OpenCoder several_values_coders[];

Node *open_code(Builder *builder, const Code *builtin, CallSite *call);
// As a call of `values`. It gives what an OpenCoder does.
Node *build_values(Builder *builder, uint32_t count, Node *const *items);
// Goes on only if `result` stands for this many values, and gives those.
Node **checked_values(Builder *builder, Node *result, uint32_t count);
// One of the constant fields of a generic function, which the unit then depends on.
Node *generic_field(Builder *builder, Code *code, size_t index);
// For a call with one argument or two.
Node *generic(Builder *builder, const CallSite *call, Shortcut shortcut);

// The kinds of number that an argument is expected to have.
Type expected_type(const Builder *builder, const CallSite *call, uint32_t index);
// As a double, for one that is expected to be IS_FAST_NUMBER.
Node *float_argument(Builder *builder, const CallSite *call, uint32_t index);
Node *negate_float(Builder *builder, Node *number);
void guard_not_zero(Builder *builder, Node *divisor);

// For two fixnums or two characters. `order` is from SHORTCUT_LESS to SHORTCUT_EQUAL.
Node *compare_words(Builder *builder, Shortcut order, Node *left, Node *right);
