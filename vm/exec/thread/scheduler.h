// What the parts of the scheduler share, with the driver and with the built-ins for threads.
//
// Only one thread at a time can have the top of the C stack. The innermost vm_call() there is the
// *driver*, and the thread that made it is the *host*. Any thread can run in the driver's loop,
// with vm->run as its own. One that comes to the end of a call beneath the driver waits for that to
// end.
#pragma once

#include "vm/exec/driver.h"
#include "vm/exec/process/fork.h"
#include "vm/exec/thread/thread.h"

#include <poll.h>

// In these three, numbers are fixnums, and #f stands for none.

typedef struct Thread {
  InternalHeader header;
  Value id;
  Value name; // A pinned symbol.
  Value origin;
  Value older; // Among those that have not ended.
  Value newer;
  Value wait;       // The newest of its ThreadWaits.
  Value is_alerted; // It has asyncs to run.
  Value has_ended;
  Value loads;        // How many libraries it is loading,
  Value spared_until; // and until when that keeps it from being preempted.
  Value data;         // What the program knows it by.
  Value for_probes;   // A fixnum, at first 0; see ProbeHandlers.switched.
} Thread;

// The threads that wait for one thing, in order of arrival.
typedef struct Queue {
  InternalHeader header;
  Value state; // The ThreadState of those threads.
  Value first; // A ThreadWait, as is the next.
  Value last;
  Value number;
  Value origin;
  Value owner;         // The Thread that has the mutex, or whose end is awaited.
  Value only_by_owner; // No other thread can end these waits.
} Queue;

// A thread that is not running, and all that it needs to go on.
typedef struct ThreadWait {
  InternalHeader header;
  Value thread;
  Value outer; // One that the thread set aside, in order to make the visit that this one is in.
  Value is_aside;

  Value continuation;
  Value resumption; // The call that it was making, or its result, and the step that takes that.
  Run *run;
  Value holds;

  Value queue;
  Value previous;
  Value next;
  Value deadline;
  Value timer;       // Its index in Scheduler.timers.
  Value descriptors; // A bytevector of struct pollfd.
  Value is_interruptible;
  Value since;  // See ThreadInfo.
  Value ending; // An Ending, once it is over.
} ThreadWait;

typedef enum Ending {
  ENDED_BY_EVENT,
  ENDED_BY_DEADLINE,
  ENDED_BY_ALERT,
} Ending;

typedef struct Scheduler {
  ForkListener fork_listener; // First, so that a pointer to it is one to the scheduler.

  // These are roots.
  Value main;
  Value current;
  Value oldest;
  Value newest;
  Value ready; // A Queue, as are the next three.
  Value sleeping;
  Value polling;
  Value buried;     // Their calls from C are over, but lie beneath the driver.
  Value timers;     // A vector that starts with a binary heap of ThreadWaits, the earliest on top.
  Value errand;     // See thread_give_errand().
  Value deadlocked; // A thread that has closed a cycle of waits, which is yet to be reported.

  Run base_run; // Is vm->run for every thread but the main one, outside its own calls from C.
  size_t count;
  ThreadId last_id;
  uint64_t last_lock;
  size_t timer_count;
  ARRAY(struct pollfd) requests; // The descriptors that threads wait for, each once.
  ARRAY(uint32_t) request_of;    // By descriptor: its index in `requests`, if it is there.

  // The deadline of the built-in that is being called again, and that built-in; or null.
  uint64_t kept_deadline;
  const Code *kept_for;

  timer_t slice_timer;
  bool has_slice_timer;
  volatile bool is_slice_over;
  unsigned winders_passed; // In a row, while an async has been due.
  unsigned refusals;       // Safepoints in Sonde's own code since the slice ended.
  uint64_t interrupted_at; // When a thread first passed over Ctrl-C as not its own; or 0.
  uint64_t random;         // For STRESS_THREADS.
} Scheduler;

extern const InternalKind thread_kind, queue_kind;

static inline Thread *as_thread(Value value) {
  return as_object(value);
}

static inline Queue *as_queue(Value value) {
  return as_object(value);
}

static inline ThreadWait *as_wait(Value value) {
  return as_object(value);
}

static inline Thread *running_thread(const Vm *vm) {
  return as_thread(vm->scheduler->current);
}

// Lives of threads, in thread.c.

// Makes the scheduler if there is none yet.
Scheduler *scheduler_of(Vm *vm);

// As user_position(), but among the newest frames alone, so that it costs no more on a deep stack.
Position origin_here(Vm *vm);

// A thread that will call the thunk, with nothing in its dynamic state.
Value thread_start(Vm *vm, Value thunk, Value name);
void thread_end(Vm *vm, Value thread);

// Says whether a thread has asyncs to run. If so, that ends a wait that can be interrupted, and the
// thread calls `%run-asyncs` at its next safepoint in the program's own code.
void thread_alert(Vm *vm, Value thread, bool is_alerted);

// Whether the running thread has asyncs to run, and may do so now.
bool thread_has_due_asyncs(const Vm *vm);

// Queues and timers, in queue.c.

Value make_queue(Vm *vm, ThreadState state);
void queue_add(Vm *vm, Value queue, Value wait);

// Makes room for one more timer, so that the next cannot raise.
void timers_reserve(Vm *vm);
void timer_add(Vm *vm, Value wait);
uint64_t earliest_deadline(const Scheduler *scheduler);

// Takes a wait out of its queue, and from among the timers.
void wait_unlink(Vm *vm, Value wait);

// The time, if a sample listener wants to know how long threads wait; or else 0.
Value wait_clock(const Vm *vm);

// A wait's thread is about to become ready, or to run. This tells that listener.
void wait_note_change(Vm *vm, Value wait);

// Ends a wait. Its thread goes on when its turn comes.
void wait_end(Vm *vm, Value wait, Ending ending);

// Ends the waits whose descriptors are ready or whose deadlines have come, in events.c. If it
// `may_block`, it first waits for one of those, a visit or Ctrl-C.
void end_due_waits(Vm *vm, bool may_block);

// Switching, in switch.c.

// The call that a wait's thread is to make next, as a list; or #f.
Value pending_call(const ThreadWait *wait);

// A wait for the running thread, which will go on with `step`. STEP_RETURN gives it the Ending,
// unless the wait is in the queue of ready threads.
ThreadWait *make_wait(Vm *vm, Step step);

// Suspends the running thread, and unwinds the C stack to the driver, which finds another.
_Noreturn void thread_suspend(Vm *vm, ThreadWait *wait, Value queue, uint64_t deadline);

// Lets the threads that are ready have a turn. It returns only if there are none.
void thread_yield(Vm *vm, Step step);

// These have the running thread make a call, a list, or run its asyncs; and then go on with `step`.
_Noreturn void thread_interject(Vm *vm, Value call, Step step);
_Noreturn void thread_run_asyncs(Vm *vm, Step step);

// These two are the driver's steps: STEP_SCHEDULE, and STEP_FINISH of any run but the driver's own.
Step step_schedule(Vm *vm);
Step step_finish_elsewhere(Vm *vm);

// The driver has ended, so another thread's run may have the top of the C stack.
void threads_unbury(Vm *vm);

// These bracket a visit. It may come while every thread waits, and is then made by the host. The
// second takes what the first gave, and whether the thread goes on from where it was.
bool thread_set_wait_aside(Vm *vm);
void thread_take_up_wait(Vm *vm, bool goes_on);

// Time slices, in preempt.c.

void slices_start(Vm *vm);
void slices_stop(Scheduler *scheduler);
void slices_forget(Scheduler *scheduler); // For the child of a fork, which has no timer.

// The safepoint's answer to REQUEST_THREADS. It may go on with another thread, and so not return.
void threads_at_safepoint(Vm *vm, Step step);

// Whether the running thread is to take the Ctrl-C that has come. That is meant for the main one.
bool thread_accepts_interrupt(Vm *vm);

// Deadlocks, in deadlock.c.

// The running thread is about to wait in this queue for good, unless it is woken.
void note_endless_wait(Vm *vm, Value queue);
void warn_of_deadlock(Vm *vm);

// The text of the error for when no thread can ever go on, in scratch memory.
const char *total_deadlock_text(Vm *vm);

void describe_thread(const Vm *vm, Value thread, ThreadInfo *info);
