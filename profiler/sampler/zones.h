// Zones: the labels that `with-zone` gives to whatever runs inside it.
//
// The zone is a parameter binding, so continuations of every kind keep it as they do any other. The
// signal handler never reads it: ticks are drained before it changes, and get their zone then.
#pragma once

#include "vm/api/values.h"

// The name of the innermost zone of a dynamic state, a symbol; or #f. It allocates nothing.
Value zone_in(const DynamicState *state);

static inline Value current_zone(const Vm *vm) {
  return zone_in(&vm->dynamic);
}
