// Probe points: the VM's side of hooks.
//
// A probe is patched in, so code without one runs as if probes did not exist. A procedure with
// PROBE_CALL alone still runs natively once the handler returns, but is not inlined.
// PROBE_LOOP and PROBE_INSTRUCTION, on a whole procedure, need the interpreter.
#pragma once

#include "vm/exec/code.h"

typedef enum ProbePoint {
  PROBE_CALL = 1 << 0,
  PROBE_LOOP = 1 << 1,
  PROBE_INSTRUCTION = 1 << 2,
  // Has no handler: each call adds vm->count_step to Code.calls, in native and inlined code too.
  // It is for procedures that have bytecode.
  PROBE_COUNT = 1 << 3,
  PROBE_REACH = 1 << 4, // For probe_set_at() alone.
} ProbePoint;

// Replaces a procedure's set of probes. It takes effect at once, in running and captured frames
// too. It never collects; a built-in that calls it must be a control built-in.
void probe_set(Vm *vm, Code *code, unsigned points);

// The same for one instruction, other than a `loop`. The rest of its procedure is optimised as
// ever.
//   PROBE_INSTRUCTION  Native code leaves for the interpreter there, with every variable in scope.
//   PROBE_COUNT        Each run adds vm->count_step to clause->hits[pc], in every tier.
//   PROBE_REACH        The first run adds to that, and takes the probe out. Later ones may add too.
void probe_set_at(Vm *vm, Code *clause, uint32_t pc, unsigned points);

// Each way out of a conditional jump has its probes and its hits at one of the jump's operands.
static inline uint32_t edge_index(uint32_t pc, bool taken) {
  return pc + 1 + taken;
}

// PROBE_COUNT or PROBE_REACH for one of those ways, whose target may have other ways into it.
void probe_set_edge(Vm *vm, Code *clause, uint32_t pc, bool taken, unsigned points);

// A marked frame reports its return. The mark belongs to the frame, not to a procedure, so it
// stays through tail calls. vm->dynamic.marks is the newest mark, or the empty list. Marks
// may be copied, so only their depth and data mean anything.
typedef struct Mark {
  Header header;
  Value parent;
  Value depth; // A fixnum: 1 for a mark with no parent.
  Value data;  // The handlers' own; #f at first.
} Mark;

DEFINE_ACCESSORS(mark, Mark, TYPE_MARK)

Value make_mark(Vm *vm, Value parent, Value data);

// For the `call` handler: whether the call reuses the newest mark's frame, being a tail call;
bool probe_frame_is_marked(Vm *vm);
// and marking a frame that is not marked yet.
void probe_mark_frame(Vm *vm);

typedef enum TransferCause {
  TRANSFER_CONTINUATION, // The program called a continuation.
  TRANSFER_RAISE,        // `guard` unwinds, or goes back to raise again; or nothing caught it.
  TRANSFER_STOP,         // An interrupt, an exit, or an escape on its way out of a vm_call().
} TransferCause;

// Handlers may use vm_call(), and all but `transfer` may raise. Probes fire inside those calls
// as anywhere. vm->probes must be set before the first probe, and stay while a mark may exist.
typedef struct ProbeHandlers {
  // vm->procedure is about to get vm->arguments. The newest frame is the one it will return to.
  void (*call)(Vm *vm);
  // The newest mark's frame has returned vm->result. The mark is dropped after this.
  void (*returned)(Vm *vm);
  // The newest frame is about to run an instruction. If it is interpreted, and a procedure has just
  // returned to it, vm->result is what that returned.
  void (*instruction)(Vm *vm);
  // The newest frame begins an iteration. `name` is the loop's, or #f for a `do`; its variables
  // are in `count` registers from `first`, unboxed.
  void (*loop)(Vm *vm, Value name, uint32_t first, uint32_t count);
  // A condition is about to go to the handlers. `guard` passing it on does not count again.
  void (*raised)(Vm *vm, Value condition);
  // Control has jumped, taking vm->result along. It is called while vm->transfers_observed is
  // set, even if vm->dynamic.marks are as before.
  void (*transfer)(Vm *vm, TransferCause cause);
  // Another thread runs from now on, with marks of its own. It must not use vm_call() or raise.
  // Each thread has a fixnum that is the handler's own.
  void (*switched)(Vm *vm, Value *of_former, const Value *of_new);
  // A composable continuation puts a copy of a marked frame on top of other frames. `mark` is the
  // copy's, with the original's data, to be brought up to date. It must not use vm_call().
  void (*moved)(Vm *vm, Mark *mark, Value original_depth);
} ProbeHandlers;
