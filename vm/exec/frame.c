// Frames as tools see them.
#include "vm/exec/frame.h"

#include "vm/exec/continuation.h"
#include "vm/exec/native.h"
#include "vm/exec/source/source.h"
#include "vm/object/make.h"

// Fills in `frame` from its cursor, first moving that past frames that belong to no procedure.
// `words` counts from the cursor to the bottom of the stack.
static bool describe(const Vm *vm, Frame *frame, size_t words) {
  StackCursor *cursor = &frame->cursor;
  frame->is_in_c = false;
  while (cursor->site->kind != SITE_INTERPRETED && cursor->site->kind != SITE_NATIVE) {
    frame->is_in_c |= cursor->site->kind == SITE_ENTRY;
    words -= frame_words(cursor->slot, cursor->site);
    if (!cursor_advance(vm, cursor))
      return false;
  }
  frame->words_beneath = words - frame_words(cursor->slot, cursor->site);
  frame->origin = cursor->site->origin;
  frame->first_saved = 0;
  if (frame->origin) {
    frame->clause = frame->origin->clause;
    frame->pc = frame->origin->pc;
  } else {
    const InterpretedFrame *interpreted = (const InterpretedFrame *)cursor->slot;
    frame->clause = interpreted->clause;
    frame->pc = interpreted_pc(interpreted);
  }
  frame->code = frame->clause->first_clause;
  return true;
}

bool frame_newest(Vm *vm, Frame *frame) {
  size_t words = (size_t)(vm->stack->bottom - vm->sp) + captured_words(vm->stack->captured);
  return cursor_at_newest(vm, &frame->cursor) && describe(vm, frame, words);
}

bool frame_in_continuation(Vm *vm, Value continuation, Frame *frame) {
  if (!is_continuation(continuation))
    return false;
  Captured frames = as_continuation(continuation)->frames;
  return cursor_at_captured(vm, frames, &frame->cursor) &&
         describe(vm, frame, captured_words(frames));
}

bool frame_older(Vm *vm, Frame *frame) {
  const Origin *caller = frame->origin ? frame->origin->caller : NULL;
  if (!caller)
    return cursor_advance(vm, &frame->cursor) && describe(vm, frame, frame->words_beneath);
  frame->first_saved += frame->clause->info[frame->pc].registers;
  frame->code = caller->clause->first_clause;
  frame->clause = caller->clause;
  frame->pc = caller->pc;
  frame->origin = caller;
  frame->is_in_c = false;
  return true;
}

Value frame_register(Vm *vm, const Frame *frame, uint32_t index) {
  if (index >= frame->clause->info[frame->pc].registers)
    return VALUE_OPTIMIZED_OUT;
  if (frame->origin)
    return jit_frame_register(vm, frame->cursor.site, frame->cursor.slot,
                              frame->first_saved + index);
  return ((const InterpretedFrame *)frame->cursor.slot)->registers[index];
}

Value frame_local(Vm *vm, const Frame *frame, const LocalName *local) {
  Value value = frame_register(vm, frame, local->index);
  return local->boxed && is_box(value) ? as_box(value)->value : value;
}

Value frame_arguments(Vm *vm, const Frame *frame) {
  const Code *clause = frame->clause;
  Value list = VALUE_NULL;
  if (clause->has_rest) {
    list = frame_register(vm, frame, clause->required + 1);
    if (list_length(list) < 0)
      list = LIST(vm, list);
  }
  for (uint32_t index = clause->required; index > 0; index--)
    list = cons(vm, frame_register(vm, frame, index), list);
  return list;
}

void frame_set_register(Vm *vm, const Frame *frame, uint32_t index, Value value) {
  heap_store(vm, &((InterpretedFrame *)frame->cursor.slot)->registers[index], value);
}

// The name of the clause's variable that is in the word, or #f. In a native frame, `first_saved` is
// as in a Frame.
static Value name_in_word(const Holder *frame, const Origin *at, uint32_t first_saved,
                          const Value *word) {
  for (size_t i = 0; word && i < at->clause->locals.count; i++) {
    const LocalName *local = &at->clause->locals.items[i];
    if (at->pc < local->start || at->pc >= local->end || local->name == VALUE_FALSE)
      continue;
    if (word == (frame->site->origin
                     ? jit_register_word(frame->site, frame->frame, first_saved + local->index)
                     : &((const InterpretedFrame *)frame->frame)->registers[local->index]))
      return local->name;
  }
  return VALUE_FALSE;
}

static FrameVariable argument_at(const Vm *vm, const Value *word) {
  Code *code = procedure_code(vm->procedure);
  const Code *clause = code_clause_for(code, vm->argument_count);
  for (size_t i = 0; clause && i < clause->locals.count; i++) {
    const LocalName *local = &clause->locals.items[i];
    if (local->index > 0 && local->index <= clause->required &&
        word == &vm->arguments[local->index - 1])
      return (FrameVariable){code, local->name};
  }
  return (FrameVariable){code, VALUE_FALSE};
}

// Of the inlined procedures that have the value, the outermost has had it longest.
FrameVariable frame_variable_at(const Vm *vm, const Holder *frame, const Value *word) {
  ASSERT(frame->kind == HOLDER_FRAME);
  if (!frame->site)
    return argument_at(vm, word);
  if (!frame->site->origin) {
    const InterpretedFrame *interpreted = (const InterpretedFrame *)frame->frame;
    Origin at = {interpreted->clause, .pc = interpreted_pc(interpreted)};
    return (FrameVariable){at.clause, name_in_word(frame, &at, 0, word)};
  }
  FrameVariable found = {NULL, VALUE_FALSE};
  uint32_t first_saved = 0;
  for (const Origin *at = frame->site->origin; at; at = at->caller) {
    Value name = name_in_word(frame, at, first_saved, word);
    if (name != VALUE_FALSE || found.name == VALUE_FALSE)
      found = (FrameVariable){at->clause, name};
    first_saved += at->clause->info[at->pc].registers;
  }
  return found;
}

static Position newest_position(Vm *vm, bool passes_libraries) {
  Frame frame;
  for (bool found = frame_newest(vm, &frame); found; found = frame_older(vm, &frame)) {
    Position position = frame_position(&frame);
    if (position_is_user(vm, position) && !(passes_libraries && position_is_system(vm, position)))
      return position;
  }
  return NO_POSITION;
}

Position calling_position(Vm *vm) {
  return newest_position(vm, false);
}

Position user_position(Vm *vm) {
  Position position = newest_position(vm, true);
  return position != NO_POSITION ? position : calling_position(vm);
}
