// A procedure's code: its bytecode or C function, and all that tools need to know about it.
//
// A Code never moves. A major collection frees it once no closure, frame or other code refers to
// it; C code that keeps a pointer listens for that, or roots a closure.
#pragma once

#include "vm/base/position.h"
#include "vm/exec/dependents.h"
#include "vm/object/fixed.h"

typedef uint32_t Word; // Of bytecode; see opcodes.h.

typedef enum CodeOrigin {
  ORIGIN_USER,     // A procedure that the user wrote.
  ORIGIN_BUILTIN,  // One of Sonde's, in C or Scheme, or made by it, like a record accessor.
  ORIGIN_FOREIGN,  // A C function that the user made a procedure of, under its C name.
  ORIGIN_WRAPPER,  // A lambda that a built-in macro put around the user's code, as `guard` does.
                   // To users it is part of its parent.
  ORIGIN_TOPLEVEL, // A top-level form.
} CodeOrigin;

// How a call begins. Changing it, and native_entry, is how a procedure is probed.
typedef enum Entry {
  ENTRY_BYTECODE,
  ENTRY_COUNTED, // Bytecode with PROBE_COUNT.
  ENTRY_BUILTIN,
  ENTRY_CONTROL,
  ENTRY_PROBED,
} Entry;

// A call notes its first few callees, one at each of its words. The next word counts all the
// others.
enum {
  NOTED_CALLEES = 3
};

// What is known about the instruction that starts at the same index of the bytecode.
typedef struct InstructionInfo {
  Position position;
  Code *callee;              // Feedback: a procedure that a call has met; see NOTED_CALLEES.
  uint16_t registers;        // How many hold values before it runs; they are always the lowest.
  uint16_t feedback;         // A set of Feedback; see opcodes.h.
  uint16_t crossings;        // Feedback: how often it went to `callee`, or by an edge_index().
  uint8_t failures : 7;      // How often native code guessed wrong here.
  bool takes_all_values : 1; // Of a call; see values.h.
  uint8_t probes;            // See probe_set_at().
} InstructionInfo;

// A local variable, which is in register `index` while start <= pc < end.
typedef struct LocalName {
  Value name;
  uint32_t start;
  uint32_t end;
  uint16_t index;
  bool boxed;
  bool is_constant; // Its uses are compiled to its value, and do not read the register.
} LocalName;

typedef enum LandmarkKind {
  LANDMARK_PROCEDURE,  // A call of this clause begins at `start`.
  LANDMARK_EXPRESSION, // An expression does. It may stand for others on its line.
  // A test runs from `start` to `end`. It goes on at `end` if it is true, and jumps past if not;
  LANDMARK_TEST,
  LANDMARK_NEGATED_TEST, // or the other way round.
} LandmarkKind;

// Where something that the user wrote lies in the bytecode. What macros of Sonde's add has none.
typedef struct Landmark {
  LandmarkKind kind;
  Position position;
  uint32_t start;
  uint32_t end;
} Landmark;

// A variable that has no register or place in the closure, since its value is a constant.
typedef struct ConstantName {
  Value name;
  uint32_t index; // In Code.constants.
} ConstantName;

// The positional parameters of a clause as the user wrote them.
typedef struct Arity {
  uint32_t required;
  uint32_t optional;
  bool has_rest;
} Arity;

// Whether a procedure that has clauses of both arities is described by `a` rather than `b`: the one
// that needs fewer arguments, or else the one that takes more.
static inline bool arity_is_wider(Arity a, Arity b) {
  if (a.required != b.required)
    return a.required < b.required;
  return a.has_rest != b.has_rest ? a.has_rest : a.optional > b.optional;
}

enum {
  ACCEPTED_COUNT_BITS = 32
};

// Inlined copies of a procedure count in different words, so that none waits for another's store.
enum {
  CALL_COUNTERS = 4
};

struct Code {
  const void *native_entry; // Where native code calls it, with the argument count.
  Entry entry;
  Entry unprobed_entry;
  uint32_t accepted_counts; // Bit N says that the procedure takes N arguments.
  uint32_t plain_count;     // A call with this many just runs its bytecode. It may be UINT32_MAX.

  Value name;          // A symbol, which is pinned so that tools may keep it; or #f.
  char *documentation; // Its docstring, or null.
  Position position;
  CodeOrigin origin;
  Code *parent;                    // The procedure that this one is written in, or null.
  struct Environment *environment; // Of a top-level form: where it was expanded; or null.

  // What tools know it by; see naming.h. Both symbols are pinned.
  Value label;        // A symbol, or #f.
  bool borrows_label; // Its label starts with that of the procedure or definition around it.
  Value module;       // The name of its module or library, written out as one symbol; or zero.
  bool is_library;    // It is written in one of Guile's modules; see source_is_system().
  Position macro_use; // If a macro's template made it: where the macro was used.

  // A `case-lambda` has a Code for each clause. The first stands for the procedure: closures
  // point to it, and probes, listeners and frames name it.
  Code *first_clause;
  Code *next_clause;
  uint32_t required;
  bool has_rest;
  bool has_prologue; // It binds optional or keyword parameters; see ends_prologue().
  Arity arity;       // A `lambda*` has a rest parameter above that the user did not write.

  const struct Builtin *builtin; // Null unless it is written in C; then there is no bytecode.
  Word primitive;                // Its opcode, if it is in primitives.h; or 0.

  uint32_t length;         // In words.
  uint32_t register_count; // Register 0 holds the closure; the parameters follow.
  Word *bytecode;          // As compiled.
  Word *patched;           // As run: the same, with primitives and probes swapped in.
  InstructionInfo *info;
  // Values; also Global pointers, which look like fixnums. A built-in may have one: its only
  // closure.
  ARRAY(Value) constants;
  ARRAY(Owner *) owners; // Of those Globals, and of `environment`.
  ARRAY(Code *) children;
  ARRAY(LocalName) locals;
  ARRAY(Landmark) landmarks;
  ARRAY(ConstantName) constant_names; // Not for built-ins.
  ARRAY(Value) free_names;            // In the first clause.

  unsigned probes;               // A set of ProbePoint.
  uint64_t calls[CALL_COUNTERS]; // See counted_calls().
  uint64_t *hits;  // By pc; null until probe_set_at() is first used on this clause. They only grow.
  uint32_t cycle;  // Procedures that tail-call each other in a loop share it; see tail_calls.h.
  uint64_t serial; // Unique in the VM's life; never zero.

  int32_t warmth;            // Counts calls and iterations up to compilation.
  uint32_t wrong_guesses;    // By its native code so far.
  bool has_retired;          // Some of its native code has been retired.
  Dependents assuming_units; // Other native code that depends on its probes or its dispatch.
  struct Unit *unit;         // Native code for calls, or null.
  struct Unit *loop_units;   // Native code for entering running loops.

  bool reached; // By the collection in progress.
};

// The calls that were made while it had PROBE_COUNT.
static inline uint64_t counted_calls(const Code *code) {
  uint64_t sum = 0;
  for (size_t i = 0; i < CALL_COUNTERS; i++)
    sum += code->calls[i];
  return sum;
}

typedef struct CodeListener {
  void (*made)(Vm *vm, struct CodeListener *self, Code *code);  // May call probe_set().
  void (*freed)(Vm *vm, struct CodeListener *self, Code *code); // Inside a collection.
  struct CodeListener *next;
} CodeListener;

// The caller keeps the listener alive until it is removed. Either callback may be null.
void code_add_listener(Vm *vm, CodeListener *listener);
void code_remove_listener(Vm *vm, CodeListener *listener);

// Visits every procedure that exists, oldest first.
void code_for_each(Vm *vm, void (*visit)(Vm *vm, Code *code, void *context), void *context);

// The same for every Code, whether or not it is a first clause, or has been published.
void code_for_each_clause(Vm *vm, void (*visit)(Vm *vm, Code *code, void *context), void *context);

// The procedure that users take `code` to be: itself, or for a wrapper the one around it.
static inline Code *code_owner(Code *code) {
  while (code->origin == ORIGIN_WRAPPER && code->parent)
    code = code->parent;
  return code->first_clause;
}

// Whether tools show its calls without being asked to.
static inline bool code_is_users(const Code *code) {
  return code->origin == ORIGIN_USER || code->origin == ORIGIN_FOREIGN;
}

// A new, empty Code. Once it is filled in, code_publish() makes its procedure callable.
Code *code_create(Vm *vm, Value name, CodeOrigin origin);
void code_publish(Vm *vm, Code *code);

// Has the code keep an owner alive.
void code_keep(Code *code, Owner *owner);

// The clause that takes this many arguments, or null.
static inline Code *code_clause_for(Code *code, size_t count) {
  while (code && (code->has_rest ? count < code->required : count != code->required))
    code = code->next_clause;
  return code;
}
