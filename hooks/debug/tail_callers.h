// The procedures that a backtrace has no frame for, because they made a tail call.
//
// The call that a frame waits at names the procedure that opened the next frame. Where only one
// path of tail calls leads from that procedure to the one that has the frame, each on the path was
// called. This is worked out from the bytecode, so it costs the running program nothing. Nothing
// here collects.
#pragma once

#include "hooks/core/shown_frame.h"

typedef struct TailCaller {
  Code *procedure;   // One of the user's; or null, for tail calls that are not known.
  Position position; // Of its tail call; NO_POSITION if that may be any of several.
} TailCaller;

// Newest first, in scratch memory. The rounds of a loop of tail calls are left out.
typedef ARRAY(TailCaller) TailCallers;

// The top-level form that a frame runs under, remembered so that one pass over a stack finds all of
// them. Zero it, and ask about the frames newest first.
typedef struct RunningForm {
  bool is_found;
  uint64_t serial; // Of its Code; 0 if there is none.
  size_t words_beneath;
} RunningForm;

// Those between a frame and the next older one that is shown.
TailCallers tail_callers_of(Vm *vm, RunningForm *form, const ShownFrame *shown);

// Those that are newer than any frame that is shown. `builtin` is the name of a built-in that has
// been called and has no frame, or #f.
TailCallers newest_tail_callers(Vm *vm, RunningForm *form, const Frame *newest, Value builtin);
