// Turning frames into samples. Up to sample_drain(), everything here may run in a signal handler.
#include "vm/exec/sample.h"

#include "vm/exec/native.h"
#include "vm/exec/stack.h"

typedef struct FrameList {
  SampledFrame *frames;
  size_t count;
} FrameList;

// Inlined, the frame is written where it goes; copying one that has just been made stalls the CPU.
static inline __attribute__((always_inline)) void add_frame(FrameList *list, SampledFrame frame) {
  if (list->count > 0) {
    const SampledFrame *last = &list->frames[list->count - 1];
    if (last->clause == frame.clause && last->pc == frame.pc && last->tier == frame.tier)
      return;
  }
  if (list->count < MAX_SAMPLED_FRAMES)
    list->frames[list->count++] = frame;
}

static void add_native_frames(FrameList *list, NativePlace place, bool running) {
  for (const Origin *origin = place.origin; origin; origin = origin->caller)
    add_frame(list, (SampledFrame){origin->clause, origin->pc, TIER_NATIVE, origin->caller != NULL,
                                   running, place.unit, place.offset});
}

static void add_part(const Vm *vm, FrameList *list, const Value *slot, Value return_address) {
  for (const Site *site = site_of(vm, return_address); site->kind != SITE_UNDERFLOW;) {
    size_t words = frame_words(slot, site);
    if (site->kind == SITE_INTERPRETED) {
      const InterpretedFrame *frame = (const InterpretedFrame *)slot;
      add_frame(list,
                (SampledFrame){frame->clause, interpreted_pc(frame), .tier = TIER_INTERPRETER});
    } else if (site->kind == SITE_ENTRY) {
      const EntryFrame *frame = (const EntryFrame *)slot;
      add_frame(list, (SampledFrame){NULL, (uint32_t)frame->depth, .tier = TIER_BUILTIN});
      if (frame->builtin)
        add_frame(list, (SampledFrame){frame->builtin, 0, .tier = TIER_BUILTIN});
    } else if (site->kind == SITE_NATIVE) {
      add_native_frames(list, jit_place_of_call(site), false);
      while (slot[words] == return_address)
        slot += words;
    }
    slot += words;
    return_address = *slot;
    site = site_of(vm, return_address);
  }
}

size_t sample_stack(Vm *vm, const void *context, SampledFrame frames[MAX_SAMPLED_FRAMES]) {
  FrameList list = {frames, 0};
  Code *callee = vm->callee;
  if (callee)
    add_frame(&list,
              (SampledFrame){callee, .tier = callee->builtin ? TIER_BUILTIN : TIER_INTERPRETER});
  const Value *slot = vm->sp;
  if (context)
    add_native_frames(&list, jit_unwind(vm, context, &slot), true);
  add_part(vm, &list, slot, *slot);
  return list.count;
}

void sample_drain(Vm *vm) {
  atomic_fetch_and(&vm->requests, ~(unsigned)REQUEST_DRAIN);
  if (vm->sample_listener)
    vm->sample_listener->drain(vm, vm->sample_listener);
}

bool sample_listens_for_waits(const Vm *vm) {
  return vm->sample_listener && vm->sample_listener->waiting && stack_is_whole(vm);
}

void sample_note_wait(Vm *vm, WaitStage stage) {
  if (sample_listens_for_waits(vm))
    vm->sample_listener->waiting(vm, vm->sample_listener, stage);
}

void sample_listen(Vm *vm, SampleListener *listener) {
  vm->sample_listener = listener;
  vm->stack->identified_seals = 0;
  vm->stack->identity_epoch++;
}

static uint32_t fold_part(Vm *vm, uint32_t older, const Value *slot, Value return_address) {
  SampledFrame frames[MAX_SAMPLED_FRAMES];
  FrameList list = {frames, 0};
  add_part(vm, &list, slot, return_address);
  while (list.count > 0)
    older = vm->sample_listener->extend(vm->sample_listener, older, frames[--list.count]);
  return older;
}

// A segment remembers the identity of the frames beneath it; this gives it with its own.
static uint32_t fold_segment(Vm *vm, const Segment *segment, size_t offset) {
  return fold_part(vm, segment->identity, segment->words + offset, segment->words[offset]);
}

static uint32_t fold_captured(Vm *vm, Captured frames) {
  if (frames.segment == VALUE_FALSE)
    return 0;
  uint32_t epoch = vm->stack->identity_epoch;
  ARRAY(Segment *) unknown = {0};
  for (Value next = frames.segment; next != VALUE_FALSE; next = as_segment(next)->next) {
    if (as_segment(next)->identity_epoch == epoch)
      break;
    ARRAY_PUSH(unknown, as_segment(next));
  }
  while (unknown.count > 0) {
    Segment *segment = unknown.items[--unknown.count];
    bool oldest = segment->next == VALUE_FALSE;
    segment->identity =
        oldest ? 0 : fold_segment(vm, as_segment(segment->next), segment->next_offset);
    segment->identity_epoch = epoch;
  }
  free(unknown.items);
  return fold_segment(vm, as_segment(frames.segment), fixnum_value(frames.offset));
}

uint32_t sample_fold_base(Vm *vm) {
  Stack *stack = vm->stack;
  size_t known = stack->identified_seals;
  uint32_t identity =
      known > 0 ? stack->seals.items[known - 1].identity : fold_captured(vm, stack->captured);
  for (size_t i = known; i < stack->seals.count; i++) {
    Seal *seal = &stack->seals.items[i];
    identity = seal->identity = fold_part(vm, identity, seal->slot, seal->return_address);
  }
  stack->identified_seals = stack->seals.count;
  return identity;
}
