// Hooks: the events of a running program, for any number of clients at once.
//
// A client chooses procedures, and sees the program as if no others existed: it has its own stack
// of frames, whose pushes and pops balance whatever the program and the other clients do. Only
// chosen procedures are probed. No event fires while a handler runs.
#pragma once

#include "hooks/core/usage.h"
#include "vm/api/observe.h"
#include "vm/api/run.h"

// The source decides what is a call, so these are the same in every tier.
typedef enum HookKind {
  HOOK_PUSH_FRAME,  // A call makes a frame, or a continuation enters one again.
  HOOK_APPLY,       // vm->procedure is about to get vm->arguments.
  HOOK_RETURN,      // The frame has returned vm->result.
  HOOK_POP_FRAME,   // The frame is gone, by a return or an abort.
  HOOK_ABORT,       // A jump is leaving the frame, and perhaps more; a pop follows for each.
  HOOK_INSTRUCTION, // frame_newest() is about to run an instruction.
  // The rest are for C clients alone.
  HOOK_LOOP,  // frame_newest() begins an iteration.
  HOOK_RAISE, // A condition is about to go to the program's handlers, from any procedure.
  HOOK_JUMP,  // Any jump, with vm->result, before its abort, pops and pushes.
  HOOK_PAUSE, // What runs from now on is not the program's own; see hooks_pause().
  HOOK_RESUME,
  HOOK_KIND_COUNT,
} HookKind;

// A frame as one client sees it. It is a heap object: a continuation keeps its frames, and a tail
// call makes a changed copy, so a client's state is right after any jump.
typedef struct HookFrame {
  InternalHeader header;
  Value client;     // HookClient.identity.
  Value serial;     // A fixnum, which the copies share.
  Value parent;     // The client's next older frame, or #f.
  Value depth;      // A fixnum: 1 with no parent.
  Value mark_depth; // Of the Mark that reports its return.
  Value procedure;  // The last chosen procedure that was applied in it,
  Value arguments;  // and its arguments, if the client keeps them; else #f.
  Value state[];    // The client's own, #f at first. Assign with heap_store(), on HOOK_APPLY.
} HookFrame;

// Null for #f. The pointer is good until the next collection.
static inline HookFrame *as_hook_frame(Value frame) {
  return frame == VALUE_FALSE ? NULL : as_object(frame);
}

// What its pointers lead to are roots.
typedef struct HookEvent {
  HookKind kind;
  // The frame that is pushed, applied in, returning or popped; else the client's newest, or #f.
  // It is always #f for a client with no handler for pushes, pops, returns, aborts or jumps.
  const Value *frame;
  bool tail; // A call reuses the client's newest frame.
  bool jump; // The frame is entered or left by a jump or by detaching, not a call or a return.
  const Value *condition; // HOOK_RAISE.
  unsigned pause;         // HOOK_PAUSE, HOOK_RESUME: which of those that nest it is, from 1.
  struct {                // HOOK_JUMP, HOOK_ABORT.
    TransferCause cause;
    size_t left; // How many of the client's frames.
    size_t entered;
  } transfer;
  struct { // HOOK_LOOP; see ProbeHandlers.loop.
    Value name;
    uint32_t first;
    uint32_t count;
  } loop;
} HookEvent;

typedef struct HookClient HookClient;

// It may attach and detach clients, itself included, after which it must not use `event`. It may
// allocate, but not otherwise raise: see hooks_call().
typedef void HookHandler(Vm *vm, HookClient *client, const HookEvent *event);

// Embed it in your own state. All is optional, and nothing may change while it is attached.
struct HookClient {
  HookHandler *on[HOOK_KIND_COUNT];

  // Which procedures are chosen. With neither of these, all of the user's.
  Value only; // A filter (see filter.h), or 0. A root while attached.
  // Gives a set of ProbePoint for a procedure or a top-level form, and has no other effect.
  unsigned (*select)(Vm *vm, HookClient *client, const Code *code);
  // The same for one instruction of the user's code, for probe_set_at(). It is never asked about a
  // `loop`. A client that has this chooses only what this and `select` give.
  unsigned (*select_at)(Vm *vm, HookClient *client, const Code *clause, uint32_t pc);
  // With `select_at`, the same for a way out of a conditional jump, for probe_set_edge().
  unsigned (*select_edge)(Vm *vm, HookClient *client, const Code *clause, uint32_t pc, bool taken);
  bool selects_in_builtins; // `select_at` is asked about Sonde's own Scheme code too.
  // A handler that is asked before each chosen call. A refused call fires nothing.
  bool (*admit)(Vm *vm, HookClient *client, const HookEvent *event);

  // Adjusts the state of a frame's copy, which a composable continuation has given a new parent.
  // It must not use vm_call().
  void (*moved)(HookFrame *copy, const HookFrame *original);

  size_t state_count; // The length of HookFrame.state.
  bool keeps_arguments;

  // What its frames know it by; a root while attached. Leave it 0 to be given one. A client that
  // attaches with an earlier identity has that one's frames pushed again, where they still exist.
  Value identity;
};

// These three set probes (see probe_set()), and never raise. The first two may run handlers.

// The client sees the calls that begin from now on. The caller keeps it alive until it detaches.
void hooks_attach(Vm *vm, HookClient *client);

// Pops the client's frames, and takes out the probes that no other client needs.
void hooks_detach(Vm *vm, HookClient *client);

// Call it when the answers of a client's `select` or `select_at` have changed.
void hooks_reselect(Vm *vm);

// The same, if they have changed only for the procedures of a filter (see filter.h).
void hooks_reselect_filter(Vm *vm, Value filter);

// These bracket what is evaluated while the program is stopped. Events fire as ever; a client that
// measures the program is to leave them out. They set probes, and neither raise nor collect.
typedef struct Pause {
  TimeUsage began;
} Pause;

Pause hooks_pause(Vm *vm);
void hooks_resume(Vm *vm, Pause pause);

// Nanoseconds, on a clock that each resumption sets back to where it stood at the pause.
int64_t hooks_clock(Vm *vm);

// For handlers: vm_call(). If the result is not OUTCOME_RETURNED, false is
// returned, and the error, escape or exit goes on into the program once every client has had the
// event. Amid a jump or a detachment it cannot, and is reported on standard error.
bool hooks_call(Vm *vm, Value procedure, size_t count, const Value *arguments);

// The last step of that, for a handler that uses vm_call() or vm_protect() itself.
bool hooks_check(Vm *vm, Outcome outcome);

// For a handler of a call, a return, an instruction or a raise: runs `action` once every client has
// had the event, unless a handler failed. Events fire in its calls, and it may raise. An event has
// room for one action; this returns false if it has one already.
bool hooks_defer(Vm *vm, void (*action)(Vm *vm));

// Whether users know `code` as a procedure. Top-level forms, wrappers, continuations and the
// private parts of built-ins are not, and never fire a call.
bool is_visible_procedure(const Code *code);

// Whether it is a procedure or a top-level form that the user wrote.
bool is_user_code(Vm *vm, const Code *code);

// Whether a handler is running, so that no event fires.
bool hooks_are_handling(Vm *vm);
