// Threads: the program's own, which take turns on the VM's one thread of the system.
//
// A thread that is not running is a continuation. The running one gives way when it waits, or when
// its time slice is over and it is at a safepoint in the user's or a library's code. So a procedure
// of Sonde's, in C or Scheme, is atomic unless it waits or calls one of the program's.
//
// A program that starts no thread has no scheduler. It is thread 1 to all that is here.
#pragma once

#include "vm/base/position.h"
#include "vm/base/sink.h"
#include "vm/exec/run.h"
#include "vm/object/collector.h"

#include <signal.h>

// Ends a time slice. Its timer counts CPU time, so it ends no system call.
#define SLICE_SIGNAL (SIGRTMAX - 1)

// Threads are numbered as they start, and no number is used twice.
typedef uint32_t ThreadId;

enum {
  NO_THREAD = 0,
  MAIN_THREAD = 1
};

typedef enum ThreadState {
  THREAD_RUNNING,
  THREAD_READY, // It waits only for its turn.
  THREAD_SLEEPING,
  THREAD_AWAITS_DESCRIPTOR,
  THREAD_AWAITS_MUTEX,
  THREAD_AWAITS_CONDITION,
  THREAD_AWAITS_THREAD, // To end; or to return from C, if its frames there lie on top of this
                        // one's.
} ThreadState;

// A thread that has not ended. Its values are not roots.
typedef struct ThreadInfo {
  ThreadId id;
  const char *name; // "main", or that of what it was started to run. It lasts as long as the VM.
  Position origin;  // Where the user's code started it, or NO_POSITION.
  ThreadState state;
  // For frame_in_continuation(). It is #f for one that has yet to begin, and for THREAD_RUNNING,
  // whose frames are the live stack's.
  Value continuation;
  Value call; // The built-in that it waits in, as a list of the procedure and its arguments; or #f.

  int descriptor;       // The first that it waits for;
  bool awaits_output;   // and whether that is for room to write.
  uint64_t lock;        // The number of the mutex or the condition variable that it waits for,
  Position lock_origin; // and where the user's code made that.
  ThreadId holder;      // The thread that has the mutex, or that it waits for; or NO_THREAD.

  // When it came into this state, on CLOCK_MONOTONIC; or 0, if no sample listener wanted it.
  uint64_t since;

  Value thread; // For thread_next().
} ThreadInfo;

ThreadId current_thread_id(const Vm *vm);

// How many threads have not ended, and whether the program has ever started one.
size_t thread_count(const Vm *vm);
bool has_had_threads(const Vm *vm);

// These neither allocate nor raise. The first two go through the threads, oldest first.
void thread_first(const Vm *vm, ThreadInfo *info);
bool thread_next(const Vm *vm, ThreadInfo *info);
bool thread_find(const Vm *vm, ThreadId id, ThreadInfo *info);
void thread_current(const Vm *vm, ThreadInfo *info);

// Names the threads that are not running as holders; see references.h. A collection needs none of
// this, since it reaches them from the scheduler's roots.
void threads_survey(Vm *vm, Collection *survey);

// Writes what a thread does: "sleeps", or "waits for mutex 2 (bank.scm:4:11), held by thread 3".
void describe_thread_state(Vm *vm, Sink *sink, const ThreadInfo *info);

// The newest place in the user's code among a thread's frames, or NO_POSITION.
Position thread_position(Vm *vm, const ThreadInfo *info);

// Whether frames of this code, at the bottom of a thread's stack, only start what the thread is
// for. Tools leave those out.
bool code_starts_threads(const Code *code);

// These bracket what observes the program, such as a hook's handler or a stop. Meanwhile no async
// runs, and no other thread either, unless this one waits for a mutex or a condition variable.
// Holds nest.
static inline void threads_hold(Vm *vm) {
  vm->thread_holds++;
}

void threads_remind(Vm *vm);

static inline void threads_release(Vm *vm) {
  ASSERT(vm->thread_holds > 0);
  if (--vm->thread_holds == 0 && UNLIKELY(vm->scheduler != NULL))
    threads_remind(vm);
}

// These bracket the loading of a library, which other threads should not see half done. The running
// thread is not preempted meanwhile, for up to a second; so no harm is done if an error skips the
// end.
void thread_begin_loading(Vm *vm);
void thread_end_loading(Vm *vm);

// Whether other threads would run while this one waits for a descriptor or a time.
bool threads_can_run_meanwhile(const Vm *vm);

// Whether that would be so if there were any.
bool thread_can_step_aside(const Vm *vm);

// For C code that is no built-in, such as a prompt: runs the other threads until there is input on
// the descriptor, or until a time on CLOCK_MONOTONIC, which may be NO_DEADLINE. It is a vm_call().
Outcome threads_run_until(Vm *vm, int descriptor, uint64_t deadline);

// Has the running thread make a call at its next safepoint, such as a built-in's return. Returns
// false if it has a different errand already. threads_can_run_meanwhile() must be true.
bool thread_give_errand(Vm *vm, Value procedure, Value argument);
