// The VM remembers one number for a stack. With several listeners, that is an index into a table of
// their identities for it.
#include "profiler/sampler/listeners.h"

#include "vm/api/values.h"
#include "vm/base/map.h"

#define NO_GAP ((size_t)INT64_MAX)

typedef struct Identities {
  uint32_t of[MAX_LISTENERS];
} Identities;

typedef struct Listeners {
  SampleListener all; // First, so that a pointer to it is one to the whole.
  size_t count;
  SampleListener *each[MAX_LISTENERS];
  size_t gaps[MAX_LISTENERS]; // Bytes to each one's next sample, from when the heap was last told,
  size_t least_gap;           // and what it was told.
  ARRAY(Identities) stacks;   // The first is the empty stack.
  Map stack_indices;
} Listeners;

static void forget_stacks(UNUSED Vm *vm, void *state) {
  Listeners *listeners = state;
  free(listeners->stacks.items);
  map_free(&listeners->stack_indices);
  listeners->stacks = (typeof(listeners->stacks)){0};
  listeners->stack_indices = (Map){0};
}

static Listeners *listeners_of(Vm *vm) {
  static const ExtensionClass class = {sizeof(Listeners), forget_stacks};
  return vm->sample_listener ? (Listeners *)vm->sample_listener : vm_extension(vm, &class);
}

static size_t index_of(const Listeners *listeners, const SampleListener *listener) {
  size_t index = 0;
  while (listeners->each[index] != listener)
    index++;
  ASSERT(index < listeners->count);
  return index;
}

#define TELL_EACH(self, callback, ...)                         \
  for (size_t i = 0; i < ((Listeners *)(self))->count; i++) {  \
    SampleListener *listener = ((Listeners *)(self))->each[i]; \
    if (listener->callback)                                    \
      listener->callback(__VA_ARGS__);                         \
  }

static void drain(Vm *vm, SampleListener *self) {
  TELL_EACH(self, drain, vm, listener)
}

static void collected(Vm *vm, SampleListener *self, CollectionNotice notice) {
  TELL_EACH(self, collected, vm, listener, notice)
}

static void waiting(Vm *vm, SampleListener *self, WaitStage stage) {
  TELL_EACH(self, waiting, vm, listener, stage)
}

static void waited(Vm *vm, SampleListener *self, const ThreadInfo *thread) {
  TELL_EACH(self, waited, vm, listener, thread)
}

static void hold(SampleListener *self, bool held) {
  TELL_EACH(self, hold, listener, held)
}

// Identities.

static uint32_t index_of_stack(Listeners *listeners, Identities identities) {
  IndexKey key;
  _Static_assert(sizeof key == sizeof identities, "the identities are their own key");
  memcpy(&key, &identities, sizeof key);
  uint32_t index = map_intern(&listeners->stack_indices, key, listeners->stacks.count);
  if (index == listeners->stacks.count)
    ARRAY_PUSH(listeners->stacks, identities);
  return index;
}

static uint32_t extend(SampleListener *self, uint32_t older, SampledFrame frame) {
  Listeners *listeners = (Listeners *)self;
  if (listeners->count == 1)
    return listeners->each[0]->extend(listeners->each[0], older, frame);
  Identities identities = listeners->stacks.items[older];
  for (size_t i = 0; i < listeners->count; i++) {
    SampleListener *listener = listeners->each[i];
    if (listener->extend)
      identities.of[i] = listener->extend(listener, identities.of[i], frame);
  }
  return index_of_stack(listeners, identities);
}

static uint32_t identity_for(Vm *vm, const SampleListener *listener, uint32_t index) {
  const Listeners *listeners = listeners_of(vm);
  return listeners->count == 1 ? index
                               : listeners->stacks.items[index].of[index_of(listeners, listener)];
}

uint32_t listeners_fold_base(Vm *vm, const SampleListener *listener) {
  return identity_for(vm, listener, sample_fold_base(vm));
}

uint32_t listeners_fold_continuation(Vm *vm, const SampleListener *listener, Value continuation) {
  return identity_for(vm, listener, sample_fold_continuation(vm, continuation));
}

// Allocations. Gaps are exponential, so one that is begun afresh is as good as the rest of one.

static void await_least_gap(Vm *vm, Listeners *listeners) {
  listeners->least_gap = NO_GAP;
  for (size_t i = 0; i < listeners->count; i++)
    if (listeners->gaps[i] < listeners->least_gap)
      listeners->least_gap = listeners->gaps[i];
  heap_sample_after(vm, listeners->least_gap);
}

void listeners_sample_after(Vm *vm, const SampleListener *listener, size_t bytes) {
  Listeners *listeners = listeners_of(vm);
  listeners->gaps[index_of(listeners, listener)] = bytes;
  await_least_gap(vm, listeners);
}

const SampleListener *listeners_first_sampler(Vm *vm) {
  SampleListener *const *listener = listeners_of(vm)->each;
  while (!(*listener)->extend)
    listener++;
  return *listener;
}

static void allocated(Vm *vm, SampleListener *self, size_t overshoot) {
  Listeners *listeners = (Listeners *)self;
  const size_t passed = listeners->least_gap + overshoot;
  for (size_t i = 0; i < listeners->count; i++) {
    if (listeners->gaps[i] < passed)
      listeners->each[i]->allocated(vm, listeners->each[i], passed - listeners->gaps[i]);
    else
      listeners->gaps[i] -= passed;
  }
  await_least_gap(vm, listeners);
}

// Coming and going.

static void listen_anew(Vm *vm, Listeners *listeners) {
  SampleListener *all = &listeners->all;
  *all = (SampleListener){drain, allocated, extend, .collected = collected};
  for (size_t i = 0; i < listeners->count; i++) {
    all->wants_tail_callers |= listeners->each[i]->wants_tail_callers;
    all->waiting = listeners->each[i]->waiting ? waiting : all->waiting;
    all->waited = listeners->each[i]->waited ? waited : all->waited;
    all->hold = listeners->each[i]->hold ? hold : all->hold;
  }
  forget_stacks(vm, listeners);
  if (listeners->count > 1)
    index_of_stack(listeners, (Identities){0});
  sample_listen(vm, listeners->count > 0 ? all : NULL);
  await_least_gap(vm, listeners);
}

bool listeners_add(Vm *vm, SampleListener *listener) {
  Listeners *listeners = listeners_of(vm);
  if (listeners->count == MAX_LISTENERS)
    return false;
  listeners->gaps[listeners->count] = NO_GAP;
  listeners->each[listeners->count++] = listener;
  listen_anew(vm, listeners);
  return true;
}

void listeners_remove(Vm *vm, SampleListener *listener) {
  Listeners *listeners = listeners_of(vm);
  size_t index = index_of(listeners, listener);
  listeners->count--;
  listeners->each[index] = listeners->each[listeners->count];
  listeners->gaps[index] = listeners->gaps[listeners->count];
  listen_anew(vm, listeners);
}

void listeners_prepare(Vm *vm) {
  listeners_of(vm);
}
