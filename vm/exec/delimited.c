// The frames of delimited continuations. Prompts themselves are in prompts.scm.
//
// A slice is a pair of two lists, both oldest first: its pieces, and the depth and data of its
// frames' marks. A piece is a pair of a segment that is linked to nothing, and the offset at which
// the slice's frames start there. So a slice keeps none of the frames that were beneath it.
//
// Splicing lends each piece to a borrower, and slicing takes it back, so a generator copies only
// the frames that it has pushed since it last yielded. Those swallow the pieces beneath them that
// are not much larger, which keeps the number of pieces logarithmic in the depth.
#include "vm/exec/builtin.h"
#include "vm/exec/continuation.h"

enum {
  SMALLEST_KEPT_PIECE = 64 // In words.
};

typedef struct Extent {
  size_t words;
  size_t marks;
} Extent;

// The frames of a call from C cannot be resumed elsewhere, so a slice stops short of one.
static Extent copy_frames(Vm *vm, Captured frames, size_t limit, Value *target) {
  Extent extent = {0, 0};
  StackCursor cursor;
  for (bool found = cursor_at_captured(vm, frames, &cursor);
       found && extent.words < limit && cursor.site->kind != SITE_ENTRY;
       found = cursor_advance(vm, &cursor)) {
    size_t words = frame_words(cursor.slot, cursor.site);
    if (target)
      memcpy(target + extent.words, cursor.slot, words * sizeof(Value));
    extent.words += words;
    extent.marks += cursor.site->kind == SITE_MARK;
  }
  return extent;
}

// Of the frames above the depth `floor`, the oldest that are borrowed and worth keeping as they
// are. If there are none, it gives frames that are not above that depth.
static Captured find_kept_pieces(Captured frames, size_t floor) {
  const size_t depth = captured_words(frames);
  Captured kept = {VALUE_FALSE, make_fixnum(0)};
  for (; captured_words(frames) > floor; frames = as_segment(frames.segment)->beneath) {
    const Segment *segment = as_segment(frames.segment);
    size_t words = words_in_newest_segment(frames);
    if (!is_borrower(segment) || captured_words(segment->beneath) < floor)
      kept.segment = VALUE_FALSE;
    else if (kept.segment == VALUE_FALSE && words >= SMALLEST_KEPT_PIECE &&
             words > 2 * (depth - captured_words(frames)))
      kept = frames;
  }
  return kept.segment == VALUE_FALSE ? frames : kept;
}

BUILTIN(slice_frames, "%slice-frames", 2, 2, "inner outer",
        "The frames that one continuation has on top of another.") {
  const Continuation *inner = as_continuation(argv[0]);
  const Continuation *outer = as_continuation(argv[1]);
  size_t depth = captured_words(inner->frames);
  size_t floor = captured_words(outer->frames);
  // Marks are counted as frames are copied, so no piece is kept if any may have one.
  Captured kept =
      inner->dynamic.marks == VALUE_NULL ? find_kept_pieces(inner->frames, floor) : outer->frames;
  size_t copied_floor = captured_words(kept) > floor ? captured_words(kept) : floor;
  size_t limit = depth > copied_floor ? depth - copied_floor : 0;
  Extent extent = copy_frames(vm, inner->frames, limit, NULL);
  Value pieces = VALUE_NULL;
  if (extent.words > 0) {
    Value copy = make_segment(vm, extent.words, (Captured){VALUE_FALSE, make_fixnum(0)});
    copy_frames(vm, inner->frames, limit, as_segment(copy)->words);
    pieces = cons(vm, cons(vm, copy, make_fixnum(0)), pieces);
  }
  if (extent.words == limit) {
    for (; captured_words(kept) > floor; kept = as_segment(kept.segment)->beneath)
      pieces = cons(vm, cons(vm, as_segment(kept.segment)->words[0], kept.offset), pieces);
  }

  Value mark_data = VALUE_NULL;
  for (Value mark = inner->dynamic.marks; extent.marks-- > 0; mark = as_mark(mark)->parent)
    mark_data = cons(vm, cons(vm, as_mark(mark)->depth, as_mark(mark)->data), mark_data);
  return cons(vm, pieces, mark_data);
}

// Notes on top of the frames that a slice goes on would be in the next slice too, and a generator
// would gather more each time that it was resumed.
static Captured without_newest_notes(const Vm *vm, Captured frames) {
  while (frames.segment != VALUE_FALSE) {
    const Value *slot = newest_captured_frame(frames);
    const Site *site = site_of(vm, *slot);
    if (site->kind != SITE_NOTE)
      break;
    frames = captured_after(frames, frame_words(slot, site));
  }
  return frames;
}

// Native code resumes only a segment's own frames, so a small piece is quicker copied.
static Captured lend_piece(Vm *vm, Value piece, Captured beneath) {
  Captured frames = {car(piece), cdr(piece)};
  size_t words = words_in_newest_segment(frames);
  if (words >= SMALLEST_KEPT_PIECE)
    return (Captured){make_borrower(vm, frames.segment, beneath), frames.offset};
  Value copy = make_segment(vm, words, beneath);
  memcpy(as_segment(copy)->words, newest_captured_frame(frames), words * sizeof(Value));
  return (Captured){copy, make_fixnum(0)};
}

BUILTIN(splice_frames, "%splice-frames", 5, 5, "slice base winders handlers parameters",
        "A continuation with the slice on top of the base's frames, and this dynamic state.") {
  const Continuation *base = as_continuation(argv[1]);
  Value result = make_closure(vm, base->code, FIELD_COUNT(Continuation) - FIELD_COUNT(Closure));
  Continuation *spliced = as_continuation(result);
  vm->has_spliced_frames = true;
  *spliced = *base;
  spliced->frames = without_newest_notes(vm, base->frames);
  spliced->dynamic = (DynamicState){argv[2], argv[3], argv[4], base->dynamic.marks};
  for (Value data = cdr(argv[0]); is_pair(data); data = cdr(data)) {
    spliced->dynamic.marks = make_mark(vm, spliced->dynamic.marks, cdr(car(data)));
    vm->probes->moved(vm, as_mark(spliced->dynamic.marks), car(car(data)));
  }

  for (Value pieces = car(argv[0]); is_pair(pieces); pieces = cdr(pieces))
    spliced->frames = lend_piece(vm, car(pieces), spliced->frames);
  return result;
}
