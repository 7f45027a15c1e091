// Traps: numbered observers that stay on across evaluations and redefinitions.
//
// Functions that add or change a trap set probes (see probe_set()). Only changing a TRAP_CUSTOM
// may collect.
#pragma once

#include "hooks/trace/trace.h"

typedef enum TrapKind {
  TRAP_TRACEPOINT, // A tracepoint. Its subject is a Trace.
  TRAP_CALL,       // A breakpoint at calls. Its subject is private.
  TRAP_LINE,       // A breakpoint at a source line. Its subject is private.
  TRAP_CUSTOM,     // Its subject is a procedure, which gets #t to turn it on and #f to turn it off.
} TrapKind;

// A heap object.
typedef struct Trap {
  InternalHeader header;
  Value number; // A fixnum, from 0, never used again.
  Value kind;   // A fixnum.
  Value subject;
  Value options; // Those that were given, but for #:only and #:within, as `#:keyword value ...`.
  Value enabled; // See trap_is_enabled().
  Value detail;  // A breakpoint's Criterion, or #f; a TRAP_CUSTOM's name.
} Trap;

static inline Trap *as_trap(Value trap) {
  return as_object(trap);
}

static inline TrapKind trap_kind(Value trap) {
  return (TrapKind)fixnum_value(as_trap(trap)->kind);
}

// The table.

// Adds a trap, as one that is enabled; whoever made its subject has turned that on.
Value trap_add(Vm *vm, TrapKind kind, Value subject, Value detail);

// The traps as a list, oldest first. It is never changed, so they can be deleted along the way.
Value trap_list(Vm *vm);

// The trap with this number, or #f.
Value trap_find(Vm *vm, Value number);

// The procedure of a TRAP_CUSTOM is called only for a change, and its errors go on to the caller.
// So do those of showing the lines that a tracepoint holds, when it is turned off.
void trap_delete(Vm *vm, Value trap);
void trap_enable(Vm *vm, Value trap);
void trap_disable(Vm *vm, Value trap);
bool trap_is_enabled(Value trap);

// Starts each tracepoint's count of lines afresh: the REPL's limits are for one evaluation.
void traps_renew(Vm *vm);

// What it watches and how, as ((f g) #:keyword value ...).
Value trap_description(Vm *vm, Value trap);

// The same for people, such as "breakpoint at fibo.scm:3", in scratch memory.
const char *trap_name(Vm *vm, Value trap);

// Tracepoints.

// Traces `targets`, a list of symbols and procedures, along with those of #:only. Earlier
// tracepoints give them up. Gives the trap, or #f if there is nothing to trace. An unknown name
// raises an error.
Value tracepoint_add(Vm *vm, Value targets, const OptionValues *options, Value destination);

// Takes a symbol or procedure out of every tracepoint, and deletes those that are left with none.
void tracepoint_remove(Vm *vm, Value target);

// Whether some tracepoint has this symbol or procedure.
bool tracepoint_exists(Vm *vm, Value target);

// Breakpoints. A criterion is a Criterion, or #f.

// Indices of break_options. A breakpoint at a line has only the first.
typedef enum BreakOption {
  BREAK_WHEN,
  BREAK_MATCH,
  BREAK_IN,
} BreakOption;

#define BREAK_WHEN_OPTION \
  { "when", OPTION_CRITERION, "(= n 2)", .summary = "stop only if this is true there" }

extern const Option break_options[];

// Stops before each call of `targets`, a list of symbols and procedures; with none, of all that
// #:match and #:in let through. Gives #f if there are none of those either.
Value breakpoint_at_call(Vm *vm, Value targets, const OptionValues *options);

// Stops on entering a line, counted from 1; or, if that has no code, the nearest that has. The file
// need not be loaded yet. If it is unknown or has no code, an error is raised at `place`.
Value breakpoint_at_line(Vm *vm, const char *file, uint32_t line, Value criterion, Position place);

// Makes a TRAP_LINE a log point: a tracepoint that writes a line to the port in place of each stop.
// `message` is a Criterion that gives a list, whose strings are displayed, and the rest written.
void breakpoint_only_logs(Vm *vm, Value trap, Value message, Value port);

// The line that a TRAP_LINE stops at, in the version of its file that was compiled last.
uint32_t breakpoint_line(Value trap);

typedef enum BreakpointMove {
  BREAKPOINT_UNMOVED,
  BREAKPOINT_MOVED, // It has followed its expression to another line of a new version.
  BREAKPOINT_LOST,  // The new version lacks that expression's form, so only older code stops.
} BreakpointMove;

// What has become of a trap of any kind since this was last asked.
BreakpointMove breakpoint_take_move(Value trap);

// What a breakpoint does when it is reached. It is called as a HookHandler is, for HOOK_APPLY or
// HOOK_INSTRUCTION, once for each trap there. A TRAP_CALL gets the latter in a procedure that has
// optional parameters, once they are bound. `trap` is not a root.
typedef void StopHandler(Vm *vm, Value trap, const HookEvent *event);

// Gives the handler that it replaces. At first there is none, and breakpoints do nothing; the REPL
// sets one that opens a level.
StopHandler *set_stop_handler(Vm *vm, StopHandler *handler);
