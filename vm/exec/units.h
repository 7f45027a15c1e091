// Native code as tools see it: a description of each unit, and notices of what the JIT does.
//
// Where there is no JIT, or it is off, there is no unit and no listener is ever called.
#pragma once

#include "vm/base/sink.h"
#include "vm/base/tier.h"
#include "vm/exec/frame.h"

struct Unit;

// A line of a unit's contour: the tree of the calls that it has inlined.
typedef struct InlinedCall {
  Code *clause;
  Position position; // Of the call.
  uint32_t depth;    // 1 for a call that the unit's own procedure makes.
} InlinedCall;

// What is known of a unit at no cost. It is good until the unit is freed.
typedef struct UnitOutline {
  uint32_t number; // From 1, in order of compilation.
  Code *clause;
  Position loop; // Of the running loop that it enters, or NO_POSITION.
  const uint8_t *start;
  size_t bytes;
  const InlinedCall *contour; // In preorder.
  size_t contour_count;
} UnitOutline;

// Machine code that stands for one instruction of bytecode, or is one stub.
typedef struct CodeSpan {
  uint32_t offset;
  uint32_t end;
  const Origin *origin; // Null in a stub,
  const char *stub;     // which has a name.
} CodeSpan;

// By rising offset. Constants and padding lie outside them.
typedef ARRAY(CodeSpan) CodeSpans;

// A way back to the interpreter after a wrong guess.
typedef struct SideExit {
  uint32_t offset; // Of the last byte of the instruction that leaves.
  Position position;
  const char *condition;
  uint32_t times_taken;
} SideExit;

typedef struct IrOperation {
  bool is_label; // Of a block, rather than an operation.
  Position position;
  const char *text;
} IrOperation;

#define NO_TARGET UINT32_MAX

typedef struct MachineInstruction {
  uint32_t offset;
  uint32_t target; // The offset that it jumps to within the unit, or NO_TARGET.
  const Origin *origin;
  bool is_rarely_run;
  const char *text;
} MachineInstruction;

// The code as it was compiled, even if the unit is retired. Its text is safe to show.
typedef struct UnitDescription {
  UnitOutline outline;
  ARRAY(SideExit) exits;
  ARRAY(IrOperation) ir;
  ARRAY(MachineInstruction) machine_code;
} UnitDescription;

// Null if it has been freed.
const struct Unit *jit_find_unit(const Vm *vm, uint32_t number);

// The units that have not been freed, counted from 0; null past the last.
const struct Unit *jit_unit_at(const Vm *vm, size_t index);

// The hand-written code that all units share, as unit 0, with no clause; or null.
const struct Unit *jit_stub_unit(Vm *vm);

UnitOutline unit_outline(const struct Unit *unit);

// These give scratch memory and read no object that moves, so under heap_with_scratch() they may
// be called from any listener, even inside a collection. The last costs about as much as compiling.
CodeSpans unit_spans(Vm *vm, const struct Unit *unit);
const char *unit_exit_condition(Vm *vm, const struct Unit *unit, uint32_t exit);
UnitDescription unit_describe(Vm *vm, const struct Unit *unit);

enum {
  REASON_BYTES = 240
};

// An event in the JIT's log. It outlives its procedure and its unit.
typedef struct LogEntry {
  JitEventKind kind;
  uint32_t unit;   // Its number, or 0.
  uint32_t exit;   // For JIT_DEOPTIMIZED: an index into the unit's exits.
  uint64_t serial; // The procedure's: that of its code_owner().
  char reason[REASON_BYTES];
} LogEntry;

// The log numbers events from 0, and holds those from `first` up to `end`.
typedef struct LogExtent {
  uint64_t first;
  uint64_t end;
} LogExtent;

LogExtent jit_log_extent(const Vm *vm);
const LogEntry *jit_log_entry(const Vm *vm, uint64_t number);

// Any callback may be null. None may raise, or use the heap but under heap_with_scratch().
typedef struct JitListener {
  // For JIT_COMPILED, the unit has yet to run.
  void (*logged)(Vm *vm, struct JitListener *self, const LogEntry *entry, Code *clause);
  // The log has only the first time that an exit is taken.
  void (*exited_again)(Vm *vm, struct JitListener *self, const struct Unit *unit, uint32_t exit);
  // Inside a collection, before any unit or Code is freed.
  void (*freed)(Vm *vm, struct JitListener *self, const struct Unit *unit);
  struct JitListener *next;
} JitListener;

// The caller keeps the listener alive until it is removed. Removing it twice does no harm.
void jit_add_listener(Vm *vm, JitListener *listener);
void jit_remove_listener(Vm *vm, JitListener *listener);

typedef struct JitStatistics {
  size_t units_compiled;
  size_t bytes; // Of the units that are not retired.
} JitStatistics;

JitStatistics jit_statistics(const Vm *vm);

// The CPU time that has been spent compiling.
uint64_t jit_nanoseconds(const Vm *vm);

// For people: every unit, and all that is known of one procedure's native code.
void jit_list_units(Vm *vm, Sink *out);
void jit_explain(Vm *vm, Sink *out, const Code *code);
