// The frames of delimited continuations. Prompts themselves are in prompts.scm.
//
// A slice is a pair: a segment that is linked to nothing, and the depth and data of its frames'
// marks, oldest first. Slicing and splicing both copy, so a slice keeps none of the frames that
// were beneath it.
#include "vm/exec/builtin.h"
#include "vm/exec/continuation.h"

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

BUILTIN(slice_frames, "%slice-frames", 2, 2, "inner outer",
        "The frames that one continuation has on top of another.") {
  const Continuation *inner = as_continuation(argv[0]);
  size_t depth = captured_words(inner->frames);
  size_t outer_depth = captured_words(as_continuation(argv[1])->frames);
  size_t limit = depth > outer_depth ? depth - outer_depth : 0;
  Extent extent = copy_frames(vm, inner->frames, limit, NULL);
  Value segment = make_segment(vm, extent.words, (Captured){VALUE_FALSE, make_fixnum(0)});
  copy_frames(vm, inner->frames, limit, as_segment(segment)->words);

  Value mark_data = VALUE_NULL;
  for (Value mark = inner->dynamic.marks; extent.marks-- > 0; mark = as_mark(mark)->parent)
    mark_data = cons(vm, cons(vm, as_mark(mark)->depth, as_mark(mark)->data), mark_data);
  return cons(vm, segment, mark_data);
}

// Notes on top of the frames that a slice goes on would be in the next slice too, and a generator
// would gather more each time that it was resumed.
static Captured without_newest_notes(const Vm *vm, Captured frames) {
  while (frames.segment != VALUE_FALSE) {
    const Segment *segment = as_segment(frames.segment);
    const Value *slot = segment->words + fixnum_value(frames.offset);
    const Site *site = site_of(vm, *slot);
    if (site->kind != SITE_NOTE)
      break;
    frames.offset += make_fixnum((int64_t)frame_words(slot, site));
    if ((size_t)fixnum_value(frames.offset) == segment_words(segment))
      frames = (Captured){segment->next, make_fixnum((int64_t)segment->next_offset)};
  }
  return frames;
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

  const Segment *slice = as_segment(car(argv[0]));
  size_t words = segment_words(slice);
  if (words > 0) {
    spliced->frames = (Captured){make_segment(vm, words, spliced->frames), make_fixnum(0)};
    memcpy(as_segment(spliced->frames.segment)->words, slice->words, words * sizeof(Value));
  }
  return result;
}
