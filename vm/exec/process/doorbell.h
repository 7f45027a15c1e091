// The doorbell: how another process, or a timer, asks for a visit (see visit.h).
//
// To ring is to send DOORBELL_SIGNAL, which is ignored by default. Any signal that is handled would
// end a sleep or a poll in foreign code early, so a page of memory that callers share says when the
// program is *away* in such code. A caller first sets `quiet_until`, and then rings only if the
// program is not away. A foreign call that begins before that time blocks the signal.
//
// The page is a memfd, which /proc lets only the process's owner and root open. That it exists also
// tells a caller that the process is Sonde, before any signal is sent.
#pragma once

#include "vm/exec/code.h"

#include <signal.h>

#define DOORBELL_NAME "sonde-doorbell"

enum {
  DOORBELL_SIGNAL = SIGURG,
  DOORBELL_VERSION = 1,         // Of this structure, and of what callers say after ringing.
  RING_NANOSECONDS = 100000000, // The most that a ring may take to arrive.
};

typedef struct Doorbell {
  uint32_t version;
  pid_t thread; // The one to signal; or 0, for the process's first.

  // Callers write these.
  _Atomic uint64_t caller;      // The number by which one wants to be called back, or 0.
  _Atomic uint64_t quiet_until; // On CLOCK_MONOTONIC; or 0.
  atomic_bool is_rung;

  // The program writes these.
  atomic_bool is_away;
  bool is_blocking;
  uint64_t place_serial; // Of the Code that `place` names.
  char place[64];        // The foreign function; or "", for the host of a library.
} Doorbell;

// Gives the VM a doorbell. Other processes can reach it only if it `is_public`. The caller must
// handle the signal by calling doorbell_answer(), without SA_RESTART. The child of a fork gets a
// doorbell of its own. If the system refuses, there is none, and the rest of this does nothing.
void doorbell_open(Vm *vm, bool is_public);

// For the signal's handler.
static inline void doorbell_answer(Vm *vm) {
  if (vm->doorbell)
    vm_request(vm, REQUEST_VISIT);
}

// Rings at a time on CLOCK_MONOTONIC, unless an earlier ring is pending. So a visitor that waits
// for a time asks again whenever it is asked.
void doorbell_ring_at(Vm *vm, uint64_t time);

// Rings after each `period` nanoseconds of CPU time, which ends no system call; or for 0, no more.
void doorbell_ring_while_running(Vm *vm, uint64_t period);

static inline void doorbell_keep_quiet(Doorbell *bell, uint64_t until) {
  uint64_t present = bell->quiet_until;
  while (present < until && !atomic_compare_exchange_weak(&bell->quiet_until, &present, until))
    continue;
}

void doorbell_leave_slowly(Doorbell *bell, const Code *callee);
void doorbell_return_slowly(Vm *vm, Doorbell *bell);

// These bracket foreign code. `callee` is null for a host's.
static inline void doorbell_leave(Vm *vm, const Code *callee) {
  Doorbell *bell = vm->doorbell;
  if (!bell)
    return;
  // No fence is needed between this store and the load, since callers pause between theirs.
  atomic_store_explicit(&bell->is_away, true, memory_order_relaxed);
  atomic_signal_fence(memory_order_seq_cst);
  if (UNLIKELY(bell->quiet_until || !callee || bell->place_serial != callee->serial))
    doorbell_leave_slowly(bell, callee);
}

static inline void doorbell_return(Vm *vm) {
  Doorbell *bell = vm->doorbell;
  if (!bell)
    return;
  atomic_store_explicit(&bell->is_away, false, memory_order_relaxed);
  if (UNLIKELY(bell->is_blocking || bell->is_rung))
    doorbell_return_slowly(vm, bell);
}
