// Several sample listeners on one VM, which has room for one.
//
// Each has its own identities for stacks and its own gaps between sampled allocations, as if it
// were alone. A listener with no `extend` takes no samples.
#pragma once

#include "profiler/sampler/ticker.h"
#include "vm/api/observe.h"

enum {
  MAX_LISTENERS = MAX_TICKERS
};

// Returns false if there are MAX_LISTENERS already.
bool listeners_add(Vm *vm, SampleListener *listener);
void listeners_remove(Vm *vm, SampleListener *listener);

// sample_fold_base(), sample_fold_continuation() and heap_sample_after(), for one of them.
uint32_t listeners_fold_base(Vm *vm, const SampleListener *listener);
uint32_t listeners_fold_continuation(Vm *vm, const SampleListener *listener, Value continuation);
void listeners_sample_after(Vm *vm, const SampleListener *listener, size_t bytes);

// The first of those that take samples. There must be one.
const SampleListener *listeners_first_sampler(Vm *vm);

// See recorders_prepare().
void listeners_prepare(Vm *vm);
