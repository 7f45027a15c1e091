// Sampling: the VM's side of the profiler.
//
// The stack has an active part, of bounded size, and a base that changes only inside the runtime.
// A signal handler records the active part with sample_stack() and sets REQUEST_DRAIN. The VM
// then calls the listener before the base changes or any Code is freed, so that it can join each
// record to sample_fold_base(). Neither step costs more on a deeper stack.
#pragma once

#include "vm/base/tier.h"
#include "vm/exec/code.h"
#include "vm/exec/thread/thread.h"
#include "vm/object/collector.h"

// Directly recursive frames that wait at the same place are given once.
typedef struct SampledFrame {
  Code *clause; // Null where vm_call() entered Scheme; `pc` is then its depth, from 1;
                // or 0, where a thread other than the main one began.
  uint32_t pc;
  Tier tier : 8;
  bool made_tail_call; // The frame is gone: its procedure gave it up to the next newer one.
  // For TIER_NATIVE:
  bool inlined;    // Into the next older frame.
  bool running;    // Its own code was interrupted, and not C code that it called.
  uint32_t unit;   // Its number,
  uint32_t offset; // and a byte of the instruction in it that is running or making the call.
} SampledFrame;

// All that tells two frames of one clause apart in a profile.
static inline uint64_t sampled_place(SampledFrame frame) {
  uint64_t manner = frame.tier << 2 | frame.made_tail_call << 1 | frame.inlined;
  return ((uint64_t)frame.unit << 4 | manner) << 32 | frame.pc;
}

enum {
  MAX_SAMPLED_FRAMES = 12288
};

// Writes the active part, newest frame first, and returns the count. A signal handler on an
// alternate stack may call it with its ucontext_t; other code passes null. The stack must be
// whole. If it is not, note vm->activity and ask for REQUEST_DRAIN: the listener is called as soon
// as it is whole again. The context must not be that of another handler, which
// does not say where native code had its stack.
size_t sample_stack(Vm *vm, const void *context, SampledFrame frames[MAX_SAMPLED_FRAMES]);

// The first two may be repeated, and the last may come without them.
typedef enum WaitStage {
  WAIT_BRIEF, // The program is about to wait, for a moment at most.
  WAIT_LONG,  // It has waited a while already, or is likely to; there is no telling for how long.
  WAIT_OVER,
} WaitStage;

// No callback may allocate on the Scheme heap or raise. The stack is whole in all but `collected`.
typedef struct SampleListener {
  void (*drain)(Vm *vm, struct SampleListener *self);
  // The newest frame or built-in allocated the byte that heap_sample_after() chose.
  // `overshoot` is how many more it took with it, and vm->object_bytes the size of that object.
  void (*allocated)(Vm *vm, struct SampleListener *self, size_t overshoot);
  // The identity of the stack made of `older` and one more frame. The empty stack is 0.
  uint32_t (*extend)(struct SampleListener *self, uint32_t older, SampledFrame frame);

  bool wants_tail_callers; // Samples then have those of the tail calls made while it listens.

  // The rest may be null.
  void (*collected)(Vm *vm, struct SampleListener *self, CollectionNotice notice);
  void (*waiting)(Vm *vm, struct SampleListener *self, WaitStage stage);
  // A thread that is not running is about to leave the state that it is in.
  void (*waited)(Vm *vm, struct SampleListener *self, const ThreadInfo *thread);
  // For a listener whose signals end system calls early: holds them back, or lets them in again.
  void (*hold)(struct SampleListener *self, bool held);
} SampleListener;

// Sets the one listener, or none, and forgets the identities that the last one gave.
void sample_listen(Vm *vm, SampleListener *listener);

// The base's identity, built with `extend` and remembered for the parts that stay unchanged.
uint32_t sample_fold_base(Vm *vm);

// The same for all the frames of a continuation.
uint32_t sample_fold_continuation(Vm *vm, Value continuation);

// Calls the listener's `drain` now.
void sample_drain(Vm *vm);

// For wait.c, which tells the listener of waits if it wants to know.
bool sample_listens_for_waits(const Vm *vm);
void sample_note_wait(Vm *vm, WaitStage stage);

// Brackets foreign code, which may not expect EINTR.
static inline void sample_hold(const Vm *vm, bool held) {
  SampleListener *listener = vm->sample_listener;
  if (UNLIKELY(listener && listener->hold))
    listener->hold(listener, held);
}

// How many vm_call()s are running.
uint32_t sample_call_depth(const Vm *vm);
