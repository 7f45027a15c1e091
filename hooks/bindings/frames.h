// Calling a Scheme procedure with the frame of an event.
#pragma once

#include "hooks/core/hooks.h"

// Loads what the next function needs. It may raise, which a handler must not.
void prepare_scheme_handlers(Vm *vm);

// For a HookHandler: calls `handler` with the event's frame, and with `detail` unless that is #f.
// `hook` is the handle of the hook that it runs for, or #f.
void call_scheme_handler(Vm *vm, Value hook, Value handler, Value detail, const HookEvent *event);

// The `hook` of the innermost such call, or #f.
Value running_hook(Vm *vm);
