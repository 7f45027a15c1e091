// Turning frames into samples. Up to sample_drain(), everything here may run in a signal handler.
#include "vm/exec/sample.h"

#include "vm/exec/continuation.h"
#include "vm/exec/native.h"
#include "vm/exec/stack.h"
#include "vm/exec/tail_calls.h"

enum {
  LONGEST_CHAIN = 160,
  // Past this, tail callers are left out, so that there is still room for the frames.
  MOST_FRAMES_WITH_TAIL_CALLERS = MAX_SAMPLED_FRAMES * 5 / 8
};

// Frames are added newest first. A chain is one frame, and the tail callers that it replaced.
typedef struct FrameList {
  SampledFrame *frames;
  size_t count;
  bool wants_tail_callers;
  size_t chain; // Where the present chain starts.
  // By place in that chain: the cycle whose notes the caller's has overwritten, or 0.
  uint32_t overwritten[LONGEST_CHAIN];
} FrameList;

static const Code *procedure_in(const SampledFrame *frame) {
  return frame->clause ? frame->clause->first_clause : NULL;
}

// Follows the chain from its oldest call. When a procedure comes round again, the calls since its
// last time are erased. So are those since a cycle was entered, where notes have been overwritten:
// they are from its first rounds, and say nothing of the present one.
static void erase_loops(FrameList *list) {
  SampledFrame *chain = list->frames + list->chain;
  const size_t length = list->count - list->chain;
  size_t newest = length; // The path so far runs from the chain's end down to here.
  for (size_t i = length; i-- > 0;) {
    const SampledFrame frame = chain[i];
    for (size_t older = length; older-- > newest;) {
      const Code *earlier = procedure_in(&chain[older]);
      if (!earlier || !can_close_loop(earlier))
        continue;
      if (earlier == procedure_in(&frame))
        newest = older + 1;
      else if (earlier->cycle == list->overwritten[i])
        newest = older;
    }
    chain[--newest] = frame;
  }
  memmove(chain, chain + newest, (length - newest) * sizeof *chain);
  list->count -= newest;
}

static inline void end_chain(FrameList *list) {
  if (UNLIKELY(list->count - list->chain > 1))
    erase_loops(list);
}

static void add_tail_caller(FrameList *list, SampledFrame caller, uint32_t overwritten) {
  size_t place = list->count - list->chain;
  if (!list->wants_tail_callers || caller.clause->origin == ORIGIN_TOPLEVEL ||
      place == LONGEST_CHAIN || list->count >= MOST_FRAMES_WITH_TAIL_CALLERS)
    return;
  caller.made_tail_call = true;
  list->overwritten[place] = overwritten;
  list->frames[list->count++] = caller;
}

// Inlined, the frame is written where it goes; copying one that has just been made stalls the CPU.
static ALWAYS_INLINE void add_frame(FrameList *list, SampledFrame frame) {
  end_chain(list);
  const SampledFrame *last = &list->frames[list->count > 0 ? list->count - 1 : 0];
  bool repeats = list->count > 0 && last->clause == frame.clause && last->pc == frame.pc &&
                 last->tier == frame.tier;
  if (!repeats && list->count < MAX_SAMPLED_FRAMES)
    list->frames[list->count++] = frame;
  list->chain = list->count - 1;
  list->overwritten[0] = 0;
}

static SampledFrame native_frame(const Origin *origin, NativePlace place, bool running) {
  return (SampledFrame){
      origin->clause, origin->pc, TIER_NATIVE, false, origin->caller || origin->tail_caller,
      running,        place.unit, place.offset};
}

static void add_native_tail_callers(FrameList *list, const Origin *origin, NativePlace place,
                                    uint32_t overwritten) {
  for (; origin; origin = origin->tail_caller)
    add_tail_caller(list, native_frame(origin, place, false),
                    origin->tail_caller ? 0 : overwritten);
}

static void add_native_frames(FrameList *list, NativePlace place, bool running) {
  for (const Origin *origin = place.origin; origin; origin = origin->caller) {
    add_frame(list, native_frame(origin, place, running));
    add_native_tail_callers(list, origin->tail_caller, place, 0);
  }
}

static void add_note(FrameList *list, const NoteFrame *note) {
  const NativeTailCall *native = native_call_of(note);
  uint32_t overwritten = note->cycle ? clause_of(note)->first_clause->cycle : 0;
  if (native)
    add_native_tail_callers(list, native->origin,
                            (NativePlace){native->origin, native->unit_number, native->jump},
                            overwritten);
  else
    add_tail_caller(list, (SampledFrame){clause_of(note), note->pc, .tier = TIER_INTERPRETER},
                    overwritten);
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
    } else if (site->kind == SITE_NOTE) {
      add_note(list, (const NoteFrame *)slot);
    } else if (site->kind == SITE_NATIVE) {
      NativePlace place = jit_place_of_call(site);
      add_native_tail_callers(list, site->tail_call, place, 0);
      add_native_frames(list, place, false);
      while (slot[words] == return_address && !site->tail_call)
        slot += words;
    }
    slot += words;
    return_address = *slot;
    site = site_of(vm, return_address);
  }
  end_chain(list);
}

size_t sample_stack(Vm *vm, const void *context, SampledFrame frames[MAX_SAMPLED_FRAMES]) {
  FrameList list = {frames, .wants_tail_callers = vm->notes_tail_calls};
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
  bool notes = (listener && listener->wants_tail_callers) || vm->options.stress & STRESS_NOTES;
  if (vm->notes_tail_calls != notes) {
    vm->notes_tail_calls = notes;
    jit_update_tail_calls(vm);
  }
  vm->stack->identified_seals = 0;
  vm->stack->identity_epoch++;
}

static uint32_t fold_part(Vm *vm, uint32_t older, const Value *slot, Value return_address) {
  SampledFrame frames[MAX_SAMPLED_FRAMES];
  FrameList list = {frames, .wants_tail_callers = vm->notes_tail_calls};
  add_part(vm, &list, slot, return_address);
  while (list.count > 0)
    older = vm->sample_listener->extend(vm->sample_listener, older, frames[--list.count]);
  return older;
}

// A segment remembers the identity of the frames beneath it; this gives it with its own.
static uint32_t fold_segment(Vm *vm, Captured frames) {
  const Value *slot = newest_captured_frame(frames);
  return fold_part(vm, as_segment(frames.segment)->identity, slot, *slot);
}

static uint32_t fold_captured(Vm *vm, Captured frames) {
  if (frames.segment == VALUE_FALSE)
    return 0;
  uint32_t epoch = vm->stack->identity_epoch;
  ARRAY(Segment *) unknown = {0};
  for (Value next = frames.segment; next != VALUE_FALSE; next = as_segment(next)->beneath.segment) {
    if (as_segment(next)->identity_epoch == epoch)
      break;
    ARRAY_PUSH(unknown, as_segment(next));
  }
  while (unknown.count > 0) {
    Segment *segment = unknown.items[--unknown.count];
    bool oldest = segment->beneath.segment == VALUE_FALSE;
    segment->identity = oldest ? 0 : fold_segment(vm, segment->beneath);
    segment->identity_epoch = epoch;
  }
  free(unknown.items);
  return fold_segment(vm, frames);
}

uint32_t sample_fold_continuation(Vm *vm, Value continuation) {
  return fold_captured(vm, as_continuation(continuation)->frames);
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
