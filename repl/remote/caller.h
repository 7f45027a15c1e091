// The doorbell of another process, from outside; see vm/exec/process/doorbell.h.
#pragma once

#include "vm/api/run.h"

typedef struct Caller {
  pid_t pid;
  Doorbell *bell;
  char path[64]; // Of the page, under /proc,
  ino_t inode;   // and which file that was.
} Caller;

// "cannot attach to process PID: REASON", as a file error.
_Noreturn void raise_unreachable(Vm *vm, pid_t pid, const char *reason);

// Finds the doorbell of `caller->pid`, or raises. It sends no signal.
void caller_open(Vm *vm, Caller *caller);
void caller_close(Caller *caller);

// Whether the process has ended, or has become another program.
bool caller_is_alone(const Caller *caller);

// Asks to be called back at a socket's number. It does nothing while another caller's is there.
void caller_leave_number(const Caller *caller, uint64_t number);

// Rings, unless that would disturb foreign code. The process then notices as it comes back.
void caller_ring(const Caller *caller);

// Why the process may not be answering, as a clause in scratch memory.
const char *caller_obstacle(Vm *vm, const Caller *caller);
