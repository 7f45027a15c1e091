// The attached clients: what clients.c, events.c and filter.c share. Others use hooks.h.
#pragma once

#include "hooks/core/hooks.h"

// A client's place in the registry. It outlives the client until the event in progress ends.
typedef struct Attachment {
  HookClient *client; // Null once detached.
  bool has_frames;

  // Roots. `top` changes only along with a push or a pop, which is why those balance.
  Value top;     // The newest frame that the client was told of, or #f.
  Value subject; // The frame that the event in progress is about.
  Value target;  // The frame that it will make the newest.
  Value path;    // The frames that a jump has yet to push, oldest first.

  // For the event in progress.
  bool chosen;
  bool tail;
  size_t left;
  size_t entered;
} Attachment;

typedef struct Registry {
  CodeListener listener;
  ProbeHandlers probes;            // What vm->probes points to, once it has started.
  ARRAY(Attachment *) attachments; // Oldest first.
  bool started;
  bool has_detached;   // Some attachment has no client.
  unsigned handling;   // Above zero while events are delivered; probes are then ignored.
  uint32_t call_depth; // Of the vm_call() in which they are; handlers make deeper ones.
  int64_t last_serial;
  unsigned pauses;
  Stopwatch stopwatch;
  Value condition;          // A root.
  Outcome failure;          // The first handler's that did not return; its values are roots.
  void (*deferred)(Vm *vm); // See hooks_defer().
} Registry;

Registry *find_hook_registry(Vm *vm);

// Each event asks for it several times, so this avoids the search of the VM's extensions.
static inline Registry *hook_registry(Vm *vm) {
  return LIKELY(vm->probes != NULL) ? (Registry *)((char *)vm->probes - offsetof(Registry, probes))
                                    : find_hook_registry(vm);
}

// The probes that a client wants in a Code, which may be a wrapper.
unsigned client_points(Vm *vm, HookClient *client, Code *code);
unsigned client_points_at(Vm *vm, HookClient *client, Code *clause, uint32_t pc);

// Gives a Code the probes that the clients want.
void reselect_code(Vm *vm, Code *code);

// From events.c.

extern const ProbeHandlers hook_probe_handlers;

// Pushes the frames that the live stack holds under the attachment's identity.
void push_live_frames(Vm *vm, Attachment *attachment);
void pop_all_frames(Vm *vm, Attachment *attachment);

// A handler's own calls are not counted either.
static inline void set_handling(Vm *vm, Registry *registry, unsigned depth) {
  if (depth > 0 && registry->handling == 0)
    threads_hold(vm);
  else if (depth == 0 && registry->handling > 0)
    threads_release(vm);
  registry->handling = depth;
  vm->count_step = depth == 0;
}

// Events are delivered between these two. The second lets a handler's failure take effect.

static inline void begin_handling(Vm *vm, Registry *registry) {
  if (registry->handling == 0)
    registry->call_depth = sample_call_depth(vm);
  set_handling(vm, registry, registry->handling + 1);
}

void settle_event(Vm *vm, Registry *registry, bool may_raise);

static inline void end_handling(Vm *vm, Registry *registry, bool may_raise) {
  set_handling(vm, registry, registry->handling - 1);
  if (registry->handling == 0 && UNLIKELY(registry->has_detached || registry->deferred ||
                                          registry->failure.kind != OUTCOME_RETURNED))
    settle_event(vm, registry, may_raise);
}
