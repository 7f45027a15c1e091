// Turning frames into samples. Up to sample_drain(), everything here may run in a signal handler.
#include "vm/exec/sample.h"

#include "vm/exec/native.h"
#include "vm/exec/stack.h"
#include "vm/exec/tail_calls.h"

// Frames are added newest first. A chain is one frame, and the tail callers that it replaced.
typedef struct FrameList {
  SampledFrame *frames;
  size_t count;
  bool wants_tail_callers;
  size_t chain;       // Where the present chain starts.
  uint32_t cycle;     // Of its note that has overwritten others, while that cycle is being passed.
  SampledFrame entry; // The oldest caller in that cycle so far, or one with no clause.
} FrameList;

enum {
  // Past this, tail callers are left out, so that there is still room for the frames.
  MOST_FRAMES_WITH_TAIL_CALLERS = MAX_SAMPLED_FRAMES * 5 / 8
};

// A procedure that the chain has already has come round again, and the calls in between are erased.
static void add_without_loop(FrameList *list, SampledFrame caller) {
  for (size_t i = list->chain; i < list->count; i++) {
    const Code *newer = list->frames[i].clause;
    if (newer && newer->first_clause == caller.clause->first_clause) {
      list->count = i + 1;
      return;
    }
  }
  if (list->count < MOST_FRAMES_WITH_TAIL_CALLERS)
    list->frames[list->count++] = caller;
}

static void leave_cycle(FrameList *list) {
  if (list->entry.clause)
    add_without_loop(list, list->entry);
  list->entry.clause = NULL;
  list->cycle = 0;
}

// Of a cycle, the chain keeps the newest caller and the oldest. The notes between them are from the
// cycle's first rounds, and say nothing of the present one.
static void add_tail_caller(FrameList *list, SampledFrame caller) {
  caller.made_tail_call = true;
  if (caller.clause->first_clause->cycle == list->cycle) {
    list->entry = caller;
  } else {
    leave_cycle(list);
    add_without_loop(list, caller);
  }
}

// Inlined, the frame is written where it goes; copying one that has just been made stalls the CPU.
static inline __attribute__((always_inline)) void add_frame(FrameList *list, SampledFrame frame) {
  if (UNLIKELY(list->cycle))
    leave_cycle(list);
  const SampledFrame *last = list->count > 0 ? &list->frames[list->count - 1] : NULL;
  bool repeats =
      last && last->clause == frame.clause && last->pc == frame.pc && last->tier == frame.tier;
  if (!repeats && list->count < MAX_SAMPLED_FRAMES)
    list->frames[list->count++] = frame;
  list->chain = list->count - 1;
}

static SampledFrame native_frame(const Origin *origin, NativePlace place, bool running) {
  return (SampledFrame){
      origin->clause, origin->pc, TIER_NATIVE, false, origin->caller || origin->tail_caller,
      running,        place.unit, place.offset};
}

static void add_inlined_tail_callers(FrameList *list, const Origin *origin, NativePlace place) {
  for (; origin && list->wants_tail_callers; origin = origin->tail_caller) {
    if (origin->clause->origin != ORIGIN_TOPLEVEL)
      add_tail_caller(list, native_frame(origin, place, false));
  }
}

static void add_native_frames(FrameList *list, NativePlace place, bool running) {
  for (const Origin *origin = place.origin; origin; origin = origin->caller) {
    add_frame(list, native_frame(origin, place, running));
    add_inlined_tail_callers(list, origin->tail_caller, place);
  }
}

static void add_note(FrameList *list, const NoteFrame *note) {
  const NativeTailCall *native = native_call_of(note);
  if (native)
    add_inlined_tail_callers(list, native->origin,
                             (NativePlace){native->origin, native->unit_number, native->jump});
  else if (list->wants_tail_callers)
    add_tail_caller(list, (SampledFrame){clause_of(note), note->pc, .tier = TIER_INTERPRETER});
  if (note->cycle && !list->cycle)
    list->cycle = clause_of(note)->first_clause->cycle;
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
      add_inlined_tail_callers(list, site->tail_call, place);
      add_native_frames(list, place, false);
      while (slot[words] == return_address && !site->tail_call)
        slot += words;
    }
    slot += words;
    return_address = *slot;
    site = site_of(vm, return_address);
  }
  leave_cycle(list);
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
