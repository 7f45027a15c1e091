// Reading the frames of Scheme procedures, interpreted or native, newest first.
//
// A Frame is good until the next collection or change to the stack. Walking never collects.
#pragma once

#include "vm/exec/code.h"
#include "vm/object/collector.h"

// A place in a chain of frames; see stack.h.
typedef struct StackCursor {
  const Value *slot;       // A return address.
  size_t seals;            // How many sealed parts of the live stack lie beyond it,
  Value segment;           // and the captured frames beyond those,
  size_t offset;           // from this word on.
  const struct Site *site; // Describes the frame at `slot`.
} StackCursor;

// The instruction that some native code stands for.
typedef struct Origin {
  Code *clause;
  uint32_t pc;
  uint32_t index;              // Among its unit's origins.
  const struct Origin *caller; // The call that `clause` is inlined at, or null.
  // The inlined tail call by which `clause` took another's frame, or null. It has the same
  // `caller`.
  const struct Origin *tail_caller;
} Origin;

static inline Position origin_position(const Origin *origin) {
  return origin->clause->info[origin->pc].position;
}

// An inlined procedure has a frame like any other.
typedef struct Frame {
  Code *code;           // The procedure,
  Code *clause;         // and its clause that `pc` is in.
  uint32_t pc;          // The instruction that is running: in all but the newest frame, a call.
  const Origin *origin; // Null if it is interpreted.
  uint32_t first_saved; // How many registers the newer frames at this cursor have.
  StackCursor cursor;
  // How many words of stack lie beneath it and the frames that it shares the cursor with. Those
  // words stay as they are for as long as it lives.
  size_t words_beneath;
  bool is_in_c; // C code stands between it and the next newer frame.
} Frame;

// The current continuation. It may raise, at the heap limit.
Value capture_continuation(Vm *vm);

// The continuation that the innermost vm_call() was made in, which must be inside another.
Value outer_continuation(Vm *vm);

// Each returns false if there is no such frame. Walks continue through nested vm_call()s.
bool frame_newest(Vm *vm, Frame *frame);
bool frame_in_continuation(Vm *vm, Value continuation, Frame *frame);
bool frame_older(Vm *vm, Frame *frame);

static inline Position frame_position(const Frame *frame) {
  return frame->clause->info[frame->pc].position;
}

// These give VALUE_OPTIMIZED_OUT for what native code no longer has.
Value frame_register(Vm *vm, const Frame *frame, uint32_t index);
Value frame_local(Vm *vm, const Frame *frame, const LocalName *local);
Value frame_arguments(Vm *vm, const Frame *frame); // A new list.

// For an interpreted frame of a continuation. Whatever resumes that frame sees the change.
void frame_set_register(Vm *vm, const Frame *frame, uint32_t index, Value value);

typedef struct FrameVariable {
  Code *clause;
  Value name; // #f for a temporary.
} FrameVariable;

// What a word of a frame holds, for a survey; see HOLDER_FRAME. `word` may be null.
FrameVariable frame_variable_at(const Vm *vm, const Holder *frame, const Value *word);

// The newest place on the live stack that is in the user's code or in library code; or NO_POSITION.
Position calling_position(Vm *vm);

// The same, but a place in library code counts only if none is in the user's.
Position user_position(Vm *vm);
