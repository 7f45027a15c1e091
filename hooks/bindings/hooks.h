// Hook clients whose handlers are Scheme procedures.
#pragma once

#include "hooks/core/hooks.h"

// The client of such a handler. Embed it first in state of your own.
typedef struct Hook {
  HookClient client; // Its identity is the handle, which holds the handler.
  bool silent;
} Hook;

// A handle for `detach-hook`, with `size` zeroed bytes that begin with a Hook. The caller may add
// to the client's choices, and then attaches it. It may raise.
Hook *make_hook(Vm *vm, size_t size, HookKind kind, Value handler);
