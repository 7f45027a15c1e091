// What a VM does when its thread calls fork(), whether through a foreign call or in a host.
//
// The child starts with a copy of the VM, but shares its files and its pages of native code, and
// has none of its timers. Each module that holds such a thing listens here.
#pragma once

#include "vm/object/state.h"

typedef enum ForkStage {
  FORK_PREPARE, // In the parent, just before the fork.
  FORK_PARENT,  // In the parent, just after it, or after it has failed.
  FORK_CHILD,   // In the child, which must let go of all that is the parent's.
  // In the child, at its next safepoint. This is where it makes its own files and timers, since a
  // child that only runs another program never gets here, and so leaves nothing behind.
  FORK_RESUME,
} ForkStage;

// The callback may not raise, collect, or add or remove a listener.
typedef struct ForkListener {
  void (*notify)(Vm *vm, struct ForkListener *self, ForkStage stage);
  struct ForkListener *next;
} ForkListener;

// These two begin and end the notices of a VM, which belongs to the calling thread. The second
// removes every listener.
void forks_watch(Vm *vm);
void forks_unwatch(Vm *vm);

// Listeners are called oldest first. The caller keeps one alive until it is removed, or until the
// VM's destruction begins. Removing it twice does no harm.
void fork_add_listener(Vm *vm, ForkListener *listener);
void fork_remove_listener(Vm *vm, ForkListener *listener);

// The safepoint's answer to REQUEST_RESUME.
void fork_resume(Vm *vm);
