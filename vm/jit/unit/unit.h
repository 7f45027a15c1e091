// Units of native code, and the JIT's state.
//
// A unit is never changed but to retire it: its entries then lead back to the procedure's current
// entry, and its return points to the runtime, which makes each frame interpreted as it resumes.
// It is freed when no frame, procedure or other unit refers to it.
#pragma once

#include "vm/exec/analysis/liveness.h"
#include "vm/exec/native.h"
#include "vm/exec/tail_calls.h"
#include "vm/jit/ir.h"
#include "vm/jit/report/log.h"
#include "vm/jit/unit/arena.h"

// Where native code has one of the interpreter's registers.
typedef struct SavedValue {
  enum {
    SAVED_NOWHERE,
    SAVED_IN_REGISTER,
    SAVED_IN_FRAME,
    SAVED_AS_CONSTANT,
    SAVED_AS_OBJECT, // Not yet made. The SavedValue at `index` describes it:
    SAVED_HEADER,    // its header, or 0 for a pair, and then its contents.
  } where : 3;
  bool unboxed : 1;
  uint32_t index : 28;
} SavedValue;

// Why native code put a return address on the stack.
typedef enum SitePurpose {
  FOR_CALL,   // The instruction waits for its result.
  FOR_POLL,   // A safepoint before the instruction.
  FOR_GUARD,  // A guess was wrong; the interpreter is to run the instruction.
  FOR_EXIT,   // The same, with no blame.
  FOR_HELPER, // Only the sampler sees it.
} SitePurpose;

typedef struct NativeSite {
  Site site;
  SitePurpose purpose;
  uint32_t offset;
  uint32_t saved_count;
  SavedValue *saved;
  // For FOR_GUARD: a node's reason; or else the type expected, and of which saved value, or -1.
  const char *reason;
  Type expected;
  int32_t culprit;
  uint8_t failures_known; // The instruction's, when it was compiled.
  bool counted;           // See FrameState.
  uint32_t times_taken;
} NativeSite;

// From `offset` to the next range's: what the code is doing, and how far above the stack pointer
// its own return address lies.
typedef struct Range {
  uint32_t offset;
  int32_t words;
  const Origin *origin; // Null in the stubs.
} Range;

typedef struct Unit {
  Code *clause; // Null for the stubs.
  uint32_t number;
  uint32_t entry_pc;
  bool enters_loop;
  struct Unit *next; // Among its clause's loop_units.

  const uint8_t *start;
  size_t size;
  uint32_t gap;         // Where the main code ends. The rarely run code starts SITE_SPACING later.
  const uint8_t *entry; // Checks the argument count,
  const uint8_t *direct_entry; // then the stack,
  const uint8_t *inner_entry;  // and then begins.
  const uint8_t *forwarder;    // Where direct_entry leads once the unit is retired.

  Value *constants; // Through the writable mapping.
  size_t constant_count;
  ARRAY(NativeSite) sites;
  ARRAY(NativeTailCall) tail_calls;
  ARRAY(Range) ranges;
  Origin *origins;
  ARRAY(InlinedCall) contour;
  ARRAY(uint64_t) listing; // Its IR; see listing.c.
  uint8_t *as_compiled;    // Once it is retired, a copy from before it was patched.
  ARRAY(Global *) globals; // As in Graph.
  ARRAY(Code *) codes;
  ARRAY(Code *) mentioned;
  ARRAY(struct Unit *) callees;
  struct Unit *successor; // Where a retired unit's direct_entry leads instead, or null.

  bool retired;
  bool reached;
} Unit;

// Why native code returned to C.
typedef enum Departure {
  DEPART_CALL,
  DEPART_CALL_UNPROBED,
  DEPART_RETURN,
  DEPART_RETURN_VALUES, // vm->result has yet to be cut to fit its receiver.
  DEPART_POLL,
  DEPART_POLL_AND_RETURN, // A built-in has given vm->result, and a safepoint is due.
  DEPART_DEOPTIMIZE,      // With the registers in vm->saved_registers.
} Departure;

// X(stub, INTRINSIC) for the built-ins that have a stub of their own.
#define BUILTIN_STUBS(X)                     \
  X(add, ADD)                                \
  X(subtract, SUBTRACT)                      \
  X(multiply, MULTIPLY)                      \
  X(equal, EQUAL)                            \
  X(less, LESS)                              \
  X(greater, GREATER)                        \
  X(less_or_equal, LESS_OR_EQUAL)            \
  X(greater_or_equal, GREATER_OR_EQUAL)      \
  X(car, CAR)                                \
  X(cdr, CDR)                                \
  X(cons, CONS)                              \
  X(is_pair, IS_PAIR)                        \
  X(is_null, IS_NULL)                        \
  X(is_false, NOT)                           \
  X(is_eq, IS_EQ)                            \
  X(record_accessor, RECORD_ACCESSOR)        \
  X(parameter, PARAMETER)                    \
  X(list_ref, LIST_REF)                      \
  X(list_tail, LIST_TAIL)                    \
  X(length, LENGTH)                          \
  X(memq, MEMQ)                              \
  X(memv, MEMV)                              \
  X(assq, ASSQ)                              \
  X(assv, ASSV)                              \
  X(reverse, REVERSE)                        \
  X(append, APPEND)                          \
  X(apply, APPLY)                            \
  X(call_cc, CALL_WITH_CURRENT_CONTINUATION) \
  X(call_continuation, CONTINUATION)

// Hand-written code that all units share; see stubs.c.
#define STUBS(X)            \
  X(resume)                 \
  X(leave_to_call)          \
  X(leave_to_call_unprobed) \
  X(call_probed)            \
  X(leave_to_return)        \
  X(return_values)          \
  X(push_first_note)        \
  X(push_next_note)         \
  X(leave_to_poll)          \
  X(leave_to_deoptimize)    \
  X(builtin_entry)          \
  X(call_builtin)           \
  X(collect_rest)           \
  X(notice_heap)            \
  BUILTIN_STUBS(X)          \
  X(underflow)

typedef struct Stubs {
  Departure (*enter)(Vm *vm, const void *target);
#define X(name, ...) const void *name;
  STUBS(X)
#undef X
} Stubs;

typedef struct Jit {
  Arena arena;
  Stubs stubs;
  Unit *stub_unit; // Null, and `stubs` empty, until jit_stub_unit() is first called.
  struct KnownEncoding *encodings;         // The assembler's.
  ARRAY(struct AsciiTable *) ascii_tables; // Native code reads them.
  ARRAY(Unit *) units;                     // By rising number.
  size_t old_count;                        // Those before this have no young constants.
  size_t compiled_count;
  uint64_t nanoseconds; // Spent compiling.
  Log log;
  uint64_t stress_countdown;
  uint64_t stress_period;
} Jit;

// Speculation backs off, so that no procedure is recompiled without end: an instruction may guess
// wrong twice, and only once in a procedure that has made many wrong guesses.
enum {
  MAX_FAILURES = 2,
  MANY_WRONG_GUESSES = 8
};

static inline bool has_failed_often(const Code *clause) {
  return clause->wrong_guesses >= MANY_WRONG_GUESSES;
}

static inline unsigned failure_limit(const Code *clause) {
  return has_failed_often(clause) ? 1 : MAX_FAILURES;
}

// For the stub that a probed procedure is called by. Gives the code that is to go on with the call.
const void *fire_call_probe(Vm *vm);

// Gives a unit its place in the tables that find it from an address.
void unit_install(Vm *vm, Unit *unit);
void unit_retire(Vm *vm, Unit *unit, const char *reason);
// Leads the callers of the clause's retired units straight to this one.
void unit_succeed(Vm *vm, Unit *unit);
void unit_free(Unit *unit);

// Keeps a graph, once it has been emitted, in the unit's listing; and gives that as text.
void listing_record(Unit *unit, const Graph *graph);
void listing_describe(Vm *vm, const Unit *unit, UnitDescription *description);

// Keeps what a description needs of a unit that is about to be patched.
void unit_preserve(Vm *vm, Unit *unit);

// A guard's place among its unit's.
uint32_t exit_index(const NativeSite *site);

// Replaces the newest frame, which is native, with an interpreted one for each procedure in it.
// Returns the values that it found, by index in site->saved, in scratch memory.
Value *deoptimize_frame(Vm *vm, const NativeSite *site);

// Why a guard failed, as advice, given those values; without them, why it might.
const char *explain_failure(Vm *vm, const NativeSite *site, const Value *values);
