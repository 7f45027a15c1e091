// Handlers that are Scheme procedures: what hook_builtins.c offers to other built-ins.
#pragma once

#include "hooks/hooks.h"

// The client of such a handler. Embed it first in state of your own.
typedef struct Hook {
  HookClient client; // Its identity is the handle, which holds the handler.
  bool silent;
} Hook;

// A handle for `detach-hook`, with `size` zeroed bytes that begin with a Hook. The caller may add
// to the client's choices, and then attaches it. It may raise.
Hook *make_hook(Vm *vm, size_t size, HookKind kind, Value handler);

// Loads what the next function needs. It may raise, which a handler must not.
void prepare_scheme_handlers(Vm *vm);

// For a HookHandler: calls `handler` with the event's frame, and with `detail` unless that is #f.
void call_scheme_handler(Vm *vm, Value handler, Value detail, const HookEvent *event);
