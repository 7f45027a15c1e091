// The Scheme stack, which interpreted and native frames share.
//
// It grows down. A frame is a return address and then the words that the address's Site
// describes, so a walk needs nothing but the newest return address, vm->sp.
//
// Only the newest frames are active. Beneath them lies the base:
//
//   active part | sealed parts, still in place | segments, in the heap
//
// Each part ends in a return address of SITE_UNDERFLOW, so the base changes only in this module.
// An active part that outgrows its bound is sealed; that is what lets a minor collection and the
// sampler skip what they have seen. `call/cc` moves the first two kinds into immutable segments,
// whose frames come back a few at a time, so it costs amortised O(1).
#pragma once

#include "vm/exec/values.h"
#include "vm/object/collector.h"

typedef enum SiteKind {
  SITE_INTERPRETED, // An InterpretedFrame.
  SITE_UNDERFLOW,   // The end of a part.
  SITE_MARK,        // No words. It stands beneath a marked frame; see probe.h.
  SITE_ENTRY,       // An EntryFrame. Returning here ends a vm_call().
  SITE_NOTE,        // A NoteFrame; see tail_calls.h.
  SITE_NATIVE,
} SiteKind;

// Return addresses are at least this many bytes apart, so that they can index vm->sites.
enum {
  SITE_SPACING = 8,
  FIXED_SITE_SPACING = 64, // The stub of each fixed site has this much room.
};

typedef struct Site {
  SiteKind kind;
  uint32_t words; // Not for SITE_INTERPRETED.
  // For SITE_NATIVE:
  const Origin *origin;
  const Origin *tail_call; // The inlined tail call that the call really is, or null.
  Receiver receiver;
  uint32_t value_count;
  const uint32_t *value_words; // Which of the words hold values.
  struct Unit *unit;
} Site;

typedef struct InterpretedFrame {
  Value return_address; // Of SITE_INTERPRETED.
  const Word *pc;       // The running instruction, in clause->patched.
  Code *clause;
  Value registers[];
} InterpretedFrame;

typedef struct EntryFrame {
  Value return_address; // Of SITE_ENTRY.
  size_t depth;
  Code *builtin; // The built-in that called into Scheme, or null.
} EntryFrame;

// Frames in the heap.
typedef struct Captured {
  Value segment; // Or #f, for none.
  Value offset;  // A fixnum: the word of the segment at which they start.
} Captured;

// A *borrower* has no frames of its own. Its one word is another segment, whose frames it puts on
// top of different older ones; see delimited.c.
typedef struct Segment {
  Header header;
  Captured beneath;        // The next older frames.
  size_t depth;            // In words, of its frames and all the older ones.
  uint32_t identity_epoch; // For sample_fold_base().
  uint32_t identity;
  Value words[]; // Its frames, and then SITE_UNDERFLOW.
} Segment;

DEFINE_ACCESSORS(segment, Segment, TYPE_SEGMENT)

static inline Header borrower_header(void) {
  return make_header(TYPE_SEGMENT, FIELD_COUNT(Segment) + 1);
}

static inline bool is_borrower(const Segment *segment) {
  return segment->header == borrower_header();
}

// The segment that holds this one's frames.
static inline Segment *segment_body(Segment *segment) {
  return is_borrower(segment) ? as_segment(segment->words[0]) : segment;
}

// Of its frames.
static inline size_t segment_words(Segment *segment) {
  return header_length(segment_body(segment)->header) - FIELD_COUNT(Segment) - 1;
}

static inline Value *newest_captured_frame(Captured frames) {
  return segment_body(as_segment(frames.segment))->words + fixnum_value(frames.offset);
}

static inline size_t words_in_newest_segment(Captured frames) {
  return segment_words(as_segment(frames.segment)) - (size_t)fixnum_value(frames.offset);
}

// Without the newest `words`, which are whole frames of one segment.
static inline Captured captured_after(Captured frames, size_t words) {
  Segment *segment = as_segment(frames.segment);
  frames.offset += make_fixnum((int64_t)words);
  return (size_t)fixnum_value(frames.offset) == segment_words(segment) ? segment->beneath : frames;
}

static inline size_t captured_words(Captured frames) {
  if (frames.segment == VALUE_FALSE)
    return 0;
  return as_segment(frames.segment)->depth - (size_t)fixnum_value(frames.offset);
}

enum {
  // A refill from a segment takes whole frames until it has this many words. It never leaves fewer,
  // for whose sake the segment would keep alive all that its other frames held.
  REFILL_WORDS = 12,
};

typedef struct Seal {
  Value *slot;          // The newest word of the sealed part, which holds SITE_UNDERFLOW.
  Value return_address; // What that word held before the part was sealed.
  uint32_t identity;
} Seal;

// Keeps the frames beneath a call from C, whatever becomes of the stack during that call. They stay
// in place, as sealed parts, until something needs them to be in the heap.
typedef struct StackHold {
  size_t seals;    // How many of the oldest it holds in place; or 0, and then
  Captured frames; // it holds these. Its owner traces them.
  struct StackHold *outer;
} StackHold;

typedef struct Stack {
  Value *floor;
  Value *bottom;
  size_t active_words;     // The bound on the active part.
  ARRAY(Seal) seals;       // Oldest first.
  size_t old_seals;        // How many of the oldest seals hold no young values.
  size_t identified_seals; // How many of the oldest seals have an identity; see sample_fold_base().
  uint32_t identity_epoch;
  bool requests_visits; // Each new seal is followed by REQUEST_VISIT.
  Captured captured;
  StackHold *holds;        // Those that are in place, newest first.
  Code *continuation_code; // What every continuation runs; null until one has been captured.
} Stack;

extern const Site fixed_sites[SITE_NATIVE];

static inline Value fixed_return_address(const Vm *vm, SiteKind kind) {
  return vm->code_base + (uintptr_t)kind * FIXED_SITE_SPACING;
}

static inline const Site *site_of(const Vm *vm, Value return_address) {
  ASSERT(vm->sites[(return_address - vm->code_base) / SITE_SPACING]);
  return vm->sites[(return_address - vm->code_base) / SITE_SPACING];
}

static inline size_t interpreted_frame_words(const Code *clause) {
  return sizeof(InterpretedFrame) / sizeof(Value) + clause->register_count;
}

static inline uint32_t interpreted_pc(const InterpretedFrame *frame) {
  return (uint32_t)(frame->pc - frame->clause->patched);
}

// The size of the frame at `slot`, with its return address.
static inline size_t frame_words(const Value *slot, const Site *site) {
  if (site->kind == SITE_INTERPRETED)
    return interpreted_frame_words(((const InterpretedFrame *)slot)->clause);
  return 1 + site->words;
}

// Makes the frame that was built at `slot` the newest; a signal handler sees all of it or none.
static inline void stack_publish(Vm *vm, void *slot) {
  atomic_signal_fence(memory_order_seq_cst);
  vm->sp = slot;
}

size_t stack_reservation(size_t limit);
void stack_create(Vm *vm, uintptr_t start);
void stack_destroy(Vm *vm);

// These bracket work during which frames cannot be walked, or that changes the base.
Activity stack_begin_change(Vm *vm, Activity activity);
void stack_end_change(Vm *vm, Activity before);

// Sets vm->stack_check for the active part, or to trip at once if there are requests.
void stack_set_check(Vm *vm);

// Seals the active part if it has outgrown its bound.
void stack_seal_if_full(Vm *vm);
bool stack_exceeds_limit(const Vm *vm);
size_t stack_bytes(const Vm *vm); // Of the frames that are not in the heap.
size_t stack_depth(const Vm *vm); // In bytes, of those that are too.

// The newest return address is of SITE_UNDERFLOW: makes the frames beneath it active.
void stack_refill(Vm *vm);

// Moves all frames to the heap. They stay the current continuation.
Captured stack_capture(Vm *vm);
void stack_reinstate(Vm *vm, Captured frames); // It captures first if any hold is in place.

// The first holds all the frames, and allocates nothing. The second makes them the stack again.
void stack_hold(Vm *vm, StackHold *hold);
void stack_release(Vm *vm, StackHold *hold);

void stack_push_mark(Vm *vm);
void stack_push_entry(Vm *vm, uint32_t depth, Code *builtin);

// Drops the frames of a computation that hit a limit, leaving those held, an entry frame and, if
// asked, the active part, which then serves only for a backtrace.
void stack_abandon(Vm *vm, const StackHold *hold, uint32_t depth, bool keep_active);

// A segment on top of `beneath`. The caller fills in its frames, of which there are some.
Value make_segment(Vm *vm, size_t words, Captured beneath);
Value make_borrower(Vm *vm, Value body, Captured beneath);

// Cursors rest on frames, never on SITE_UNDERFLOW. These return false at the end of the chain.
bool cursor_at_newest(const Vm *vm, StackCursor *cursor);
bool cursor_at_captured(const Vm *vm, Captured frames, StackCursor *cursor);
bool cursor_advance(const Vm *vm, StackCursor *cursor);

void stack_trace(Vm *vm, Collection *collection);
void segment_trace(Vm *vm, Collection *collection, Value value);
