// Sealing, capturing, refilling and tracing the stack.
#include "vm/exec/stack.h"

#include "vm/exec/native.h"
#include "vm/exec/sample.h"
#include "vm/exec/tail_calls.h"
#include "vm/object/heap.h"

#include <sys/mman.h>

enum {
  ACTIVE_WORDS = 4096,
  STRESS_ACTIVE_WORDS = 32,
  // Sealing leaves this fraction of the frames active. Otherwise a loop of calls right at the
  // boundary would seal and unseal in every iteration.
  UNSEALED_FRACTION = 8,
  // Room past the limit for an active part that ends in the largest frame.
  OVERRUN_BYTES = 4 << 20,
};
_Static_assert((int)ACTIVE_WORDS < (int)MAX_SAMPLED_FRAMES, "a sample must hold the active part");

const Site fixed_sites[SITE_NATIVE] = {
    {.kind = SITE_INTERPRETED},
    {.kind = SITE_UNDERFLOW},
    {.kind = SITE_MARK},
    {.kind = SITE_ENTRY, .words = FIELD_COUNT(EntryFrame)},
    {.kind = SITE_NOTE, .words = FIELD_COUNT(NoteFrame), .receiver = RECEIVER_ALL},
};

#define FIXED(kind) [(kind)*FIXED_SITE_SPACING / SITE_SPACING] = &fixed_sites[kind]
static const Site *fixed_site_table[] = {FIXED(SITE_INTERPRETED), FIXED(SITE_UNDERFLOW),
                                         FIXED(SITE_MARK), FIXED(SITE_ENTRY), FIXED(SITE_NOTE)};

size_t stack_reservation(size_t limit) {
  return (limit / OVERRUN_BYTES + 2) * OVERRUN_BYTES;
}

void stack_create(Vm *vm, uintptr_t start) {
  if (!vm->sites)
    vm->sites = fixed_site_table;
  Stack *stack = vm->stack = must_allocate(sizeof(Stack));
  stack->floor = (Value *)start;
  stack->bottom = (Value *)(start + stack_reservation(vm->options.stack_limit)) - 1;
  stack->active_words = vm->options.stress & STRESS_STACK ? STRESS_ACTIVE_WORDS : ACTIVE_WORDS;
  // Huge pages speed up deep recursion. The top of the stack is left out, so that a small program
  // does not pay for one.
  madvise(stack->floor, stack_reservation(vm->options.stack_limit) - OVERRUN_BYTES, MADV_HUGEPAGE);
  *stack->bottom = fixed_return_address(vm, SITE_UNDERFLOW);
  stack_reinstate(vm, (Captured){VALUE_FALSE, make_fixnum(0)});
}

void stack_destroy(Vm *vm) {
  free(vm->stack->seals.items);
  free(vm->stack);
}

// The slot at which the part above the first `seals` seals ends.
static Value *part_end(const Stack *stack, size_t seals) {
  return seals > 0 ? stack->seals.items[seals - 1].slot : stack->bottom;
}

static Value *active_end(const Stack *stack) {
  return part_end(stack, stack->seals.count);
}

// Changes to the base. The sampler's ticks refer to the base as it was when they came, so they are
// drained before it changes. A tick that comes during the change is drained right after it.

static bool drain_is_requested(const Vm *vm) {
  return atomic_load_explicit(&vm->requests, memory_order_relaxed) & REQUEST_DRAIN;
}

Activity stack_begin_change(Vm *vm, Activity activity) {
  Activity before = vm->activity;
  for (;;) {
    vm->activity = activity;
    atomic_signal_fence(memory_order_seq_cst);
    if (LIKELY(!drain_is_requested(vm)) || before >= ACTIVITY_COLLECTING)
      return before;
    vm->activity = before;
    sample_drain(vm);
  }
}

void stack_end_change(Vm *vm, Activity before) {
  ASSERT(!stack_is_whole(vm));
  ASSERT(vm->sp > vm->stack->floor && vm->sp <= active_end(vm->stack));
  ASSERT(*active_end(vm->stack) == fixed_return_address(vm, SITE_UNDERFLOW));
  atomic_signal_fence(memory_order_seq_cst);
  vm->activity = before;
  if (UNLIKELY(drain_is_requested(vm)) && before < ACTIVITY_COLLECTING)
    sample_drain(vm);
  stack_set_check(vm);
}

void stack_set_check(Vm *vm) {
  const Value *bound = active_end(vm->stack) - vm->stack->active_words;
  vm->stack_check = (uintptr_t)(vm->sp < bound ? vm->sp : bound);
  atomic_signal_fence(memory_order_seq_cst);
  if (atomic_load_explicit(&vm->requests, memory_order_relaxed) != 0 ||
      vm->options.stress & STRESS_DEOPTIMIZE)
    vm->stack_check = UINTPTR_MAX;
}

// The first frame boundary at least `words` past `slot`, or the end of its part.
static Value *skip_frames(const Vm *vm, Value *slot, size_t words) {
  for (const Value *goal = slot + words; slot < goal;) {
    const Site *site = site_of(vm, *slot);
    if (site->kind == SITE_UNDERFLOW)
      break;
    slot += frame_words(slot, site);
  }
  return slot;
}

static void seal_at(Vm *vm, Value *slot) {
  ARRAY_PUSH(vm->stack->seals, (Seal){.slot = slot, .return_address = *slot});
  *slot = fixed_return_address(vm, SITE_UNDERFLOW);
}

void stack_seal_if_full(Vm *vm) {
  Stack *stack = vm->stack;
  if (vm->sp >= active_end(stack) - stack->active_words)
    return;
  Value *slot = skip_frames(vm, vm->sp, stack->active_words / UNSEALED_FRACTION);
  if (slot == active_end(stack))
    return;
  Activity before = stack_begin_change(vm, ACTIVITY_SWITCHING);
  seal_at(vm, slot);
  stack_end_change(vm, before);
  if (stack->requests_visits)
    vm_request(vm, REQUEST_VISIT);
}

size_t stack_bytes(const Vm *vm) {
  return (size_t)(vm->stack->bottom - vm->sp) * sizeof(Value);
}

size_t stack_depth(const Vm *vm) {
  return stack_bytes(vm) + captured_words(vm->stack->captured) * sizeof(Value);
}

bool stack_exceeds_limit(const Vm *vm) {
  return stack_depth(vm) > vm->options.stack_limit;
}

// Drops all but the oldest `count` seals, and what the collector and the sampler knew of the
// others.
static void keep_seals(Stack *stack, size_t count) {
  stack->seals.count = count;
  if (stack->old_seals > count)
    stack->old_seals = count;
  if (stack->identified_seals > count)
    stack->identified_seals = count;
}

// The active part is empty.
static void unseal(Vm *vm) {
  Stack *stack = vm->stack;
  ASSERT(!stack->holds || stack->holds->seals < stack->seals.count);
  *vm->sp = stack->seals.items[stack->seals.count - 1].return_address;
  keep_seals(stack, stack->seals.count - 1);
}

static void copy_words(Value *target, const Value *source, size_t count) {
  memcpy(target, source, count * sizeof(Value));
}

static void refill_from_segment(Vm *vm) {
  Stack *stack = vm->stack;
  Value *first = newest_captured_frame(stack->captured);
  Value *end = skip_frames(vm, first, REFILL_WORDS);
  Value *last = first + words_in_newest_segment(stack->captured);
  if (last - end < REFILL_WORDS)
    end = last;
  ASSERT(end > first);
  vm->sp = stack->bottom - (end - first);
  copy_words(vm->sp, first, end - first);
  stack->captured = captured_after(stack->captured, end - first);
}

void stack_refill(Vm *vm) {
  Stack *stack = vm->stack;
  ASSERT(vm->sp == active_end(stack));
  Activity before = stack_begin_change(vm, ACTIVITY_SWITCHING);
  if (stack->seals.count > 0)
    unseal(vm);
  else
    refill_from_segment(vm);
  stack_end_change(vm, before);
}

static size_t segment_bytes(size_t words) {
  return sizeof(Segment) + (words + 1) * sizeof(Value);
}

static Segment *begin_segment(const Vm *vm, void *memory, size_t words, Captured beneath) {
  Segment *segment = memory;
  *segment = (Segment){
      .header = make_header(TYPE_SEGMENT, FIELD_COUNT(Segment) + words + 1),
      .beneath = beneath,
      .depth = captured_words(beneath) + words,
  };
  segment->words[words] = fixed_return_address(vm, SITE_UNDERFLOW);
  return segment;
}

Value make_segment(Vm *vm, size_t words, Captured beneath) {
  ASSERT(words > 0);
  return tag_object(begin_segment(vm, heap_allocate(vm, segment_bytes(words)), words, beneath));
}

Value make_borrower(Vm *vm, Value body, Captured beneath) {
  ASSERT(!is_borrower(as_segment(body)));
  Segment *borrower = begin_segment(vm, heap_allocate(vm, segment_bytes(0)), 0, beneath);
  borrower->depth += segment_words(as_segment(body));
  borrower->words[0] = body;
  return tag_object(borrower);
}

// Makes a segment at `memory` of the part from `first` to `end`, and returns the memory after it.
static char *push_segment(Vm *vm, char *memory, const Value *first, const Value *end) {
  ASSERT(end > first);
  size_t words = end - first;
  Segment *segment = begin_segment(vm, memory, words, vm->stack->captured);
  copy_words(segment->words, first, words);
  vm->stack->captured = (Captured){tag_object(segment), make_fixnum(0)};
  return memory + segment_bytes(words);
}

Captured stack_capture(Vm *vm) {
  Stack *stack = vm->stack;
  if (vm->sp == stack->bottom)
    return stack->captured;
  // Allocating may raise, so the memory for every segment is taken before the stack changes.
  size_t bytes = segment_bytes(stack->bottom - vm->sp) + stack->seals.count * segment_bytes(0);
  char *memory = heap_allocate(vm, bytes);

  Activity before = stack_begin_change(vm, ACTIVITY_SWITCHING);
  for (size_t i = 0; i < stack->seals.count; i++) {
    const Seal *seal = &stack->seals.items[i];
    memory = push_segment(vm, memory, seal->slot, part_end(stack, i));
    as_segment(stack->captured.segment)->words[0] = seal->return_address;
  }
  Captured sealed = stack->captured;
  for (size_t seals = stack->seals.count; stack->holds; stack->holds = stack->holds->outer) {
    for (; seals > stack->holds->seals; seals--)
      sealed = as_segment(sealed.segment)->beneath;
    stack->holds->frames = sealed;
    stack->holds->seals = 0;
  }
  if (vm->sp < active_end(stack))
    push_segment(vm, memory, vm->sp, active_end(stack));
  keep_seals(stack, 0);
  vm->sp = stack->bottom;
  stack_end_change(vm, before);
  return stack->captured;
}

void stack_reinstate(Vm *vm, Captured frames) {
  if (vm->stack->holds)
    stack_capture(vm);
  Activity before = stack_begin_change(vm, ACTIVITY_SWITCHING);
  keep_seals(vm->stack, 0);
  vm->stack->captured = frames;
  vm->sp = vm->stack->bottom;
  stack_end_change(vm, before);
}

void stack_hold(Vm *vm, StackHold *hold) {
  Stack *stack = vm->stack;
  Activity before = stack_begin_change(vm, ACTIVITY_SWITCHING);
  if (vm->sp < active_end(stack))
    seal_at(vm, vm->sp);
  *hold = (StackHold){stack->seals.count, stack->captured, stack->holds};
  if (hold->seals > 0)
    stack->holds = hold;
  stack_end_change(vm, before);
}

// Leaves the held frames as the base, and the active part empty.
static void cut_back_to(Vm *vm, const StackHold *hold) {
  Stack *stack = vm->stack;
  ASSERT(stack->holds == (hold->seals > 0 ? hold : NULL));
  keep_seals(stack, hold->seals);
  if (hold->seals == 0)
    stack->captured = hold->frames;
  vm->sp = active_end(stack);
}

void stack_release(Vm *vm, StackHold *hold) {
  Activity before = stack_begin_change(vm, ACTIVITY_SWITCHING);
  cut_back_to(vm, hold);
  if (hold->seals > 0) {
    vm->stack->holds = hold->outer;
    unseal(vm);
  }
  stack_end_change(vm, before);
}

void stack_push_mark(Vm *vm) {
  vm->sp[-1] = fixed_return_address(vm, SITE_MARK);
  stack_publish(vm, vm->sp - 1);
}

void stack_push_entry(Vm *vm, uint32_t depth, Code *builtin) {
  EntryFrame *frame = (EntryFrame *)vm->sp - 1;
  *frame = (EntryFrame){fixed_return_address(vm, SITE_ENTRY), depth, builtin};
  stack_publish(vm, frame);
}

void stack_abandon(Vm *vm, const StackHold *hold, uint32_t depth, bool keep_active) {
  Stack *stack = vm->stack;
  Activity before = stack_begin_change(vm, ACTIVITY_SWITCHING);
  const Value *active = vm->sp;
  size_t words = keep_active ? (size_t)(active_end(stack) - active) : 0;
  Value *entry = part_end(stack, hold->seals) - (1 + fixed_sites[SITE_ENTRY].words);
  memmove(entry - words, active, words * sizeof(Value));
  cut_back_to(vm, hold);
  stack_push_entry(vm, depth, NULL);
  vm->sp -= words;
  size_t unused = (size_t)(vm->sp - stack->floor) * sizeof(Value);
  madvise(stack->floor, unused / OVERRUN_BYTES * OVERRUN_BYTES, MADV_DONTNEED);
  stack_end_change(vm, before);
}

// Cursors.

// Moves a cursor that is at the end of a part on to the newest frame of the next older part.
static bool settle(const Vm *vm, StackCursor *cursor) {
  for (;;) {
    cursor->site = site_of(vm, *cursor->slot);
    if (cursor->site->kind != SITE_UNDERFLOW)
      return true;
    if (cursor->seals > 0) {
      cursor->site = site_of(vm, vm->stack->seals.items[--cursor->seals].return_address);
      return true;
    }
    if (cursor->segment == VALUE_FALSE)
      return false;
    Segment *segment = as_segment(cursor->segment);
    cursor->slot = segment_body(segment)->words + cursor->offset;
    cursor->segment = segment->beneath.segment;
    cursor->offset = fixnum_value(segment->beneath.offset);
  }
}

static StackCursor cursor_above(const Value *slot, size_t seals, Captured frames) {
  return (StackCursor){slot, seals, frames.segment, fixnum_value(frames.offset), NULL};
}

bool cursor_at_newest(const Vm *vm, StackCursor *cursor) {
  *cursor = cursor_above(vm->sp, vm->stack->seals.count, vm->stack->captured);
  return settle(vm, cursor);
}

bool cursor_at_captured(const Vm *vm, Captured frames, StackCursor *cursor) {
  *cursor = cursor_above(vm->stack->bottom, 0, frames);
  return settle(vm, cursor);
}

bool cursor_advance(const Vm *vm, StackCursor *cursor) {
  cursor->slot += frame_words(cursor->slot, cursor->site);
  return settle(vm, cursor);
}

// Collection.

static void name_frame(Collection *collection, const Site *site, const Value *slot) {
  bool has_variables = site->kind == SITE_INTERPRETED || site->kind == SITE_NATIVE;
  name_holder(collection,
              (Holder){has_variables ? HOLDER_FRAME : HOLDER_NONE, .site = site, .frame = slot});
}

// `return_address` describes the part's newest frame. It is given apart from `slot`, which holds
// SITE_UNDERFLOW in a sealed part.
static void trace_part(Vm *vm, Collection *collection, Value *slot, Value return_address) {
  bool major = collection_is_major(collection);
  bool is_survey = collection_is_survey(collection);
  for (const Site *site = site_of(vm, return_address); site->kind != SITE_UNDERFLOW;) {
    if (UNLIKELY(is_survey))
      name_frame(collection, site, slot);
    if (site->kind == SITE_INTERPRETED) {
      InterpretedFrame *frame = (InterpretedFrame *)slot;
      ASSERT(interpreted_pc(frame) < frame->clause->length);
      trace_code(collection, frame->clause);
      trace_fields(collection, frame->registers,
                   frame->clause->info[interpreted_pc(frame)].registers);
    } else if (site->kind == SITE_ENTRY) {
      trace_code(collection, ((EntryFrame *)slot)->builtin);
    } else if (site->kind == SITE_NOTE && major) {
      const NativeTailCall *native = native_call_of((NoteFrame *)slot);
      trace_code(collection, clause_of((NoteFrame *)slot));
      jit_trace_unit(collection, native ? native->unit : NULL);
    } else if (site->kind == SITE_NATIVE) {
      ASSERT(site->value_count <= site->words);
      if (major)
        jit_trace_unit(collection, site->unit);
      trace_some_fields(collection, slot + 1, site->value_words, site->value_count);
    }
    slot += frame_words(slot, site);
    site = site_of(vm, *slot);
  }
  if (UNLIKELY(is_survey))
    name_holder(collection, (Holder){.kind = HOLDER_NONE});
}

void stack_trace(Vm *vm, Collection *collection) {
  Stack *stack = vm->stack;
  trace_part(vm, collection, vm->sp, *vm->sp);
  size_t first = collection_is_major(collection) ? 0 : stack->old_seals;
  for (size_t i = first; i < stack->seals.count; i++)
    trace_part(vm, collection, stack->seals.items[i].slot, stack->seals.items[i].return_address);
  if (collection_promotes(collection))
    stack->old_seals = stack->seals.count;
  trace_fields(collection, &stack->captured.segment, 1);
}

void segment_trace(Vm *vm, Collection *collection, Value value) {
  Segment *segment = as_segment(value);
  trace_fields(collection, &segment->beneath.segment, 1);
  if (is_borrower(segment))
    trace_fields(collection, segment->words, 1);
  else
    trace_part(vm, collection, segment->words, segment->words[0]);
}
