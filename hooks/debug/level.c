#include "hooks/debug/level.h"

#include "hooks/core/hooks.h"
#include "vm/api/values.h"

Level *level_open(Vm *vm, Level *outer, const Outcome *cause) {
  Level *level = must_allocate(sizeof(Level));
  *level = (Level){*cause, .depth = outer ? outer->depth + 1 : 1, .copies = VALUE_NULL,
                   .defined = VALUE_NULL, .outer = outer};
  heap_add_root(vm, &level->cause.value);
  heap_add_root(vm, &level->cause.continuation);
  heap_add_root(vm, &level->copies);
  heap_add_root(vm, &level->defined);
  return level;
}

Level *level_close(Vm *vm, Level *level) {
  Level *outer = level->outer;
  heap_remove_root(vm, &level->defined);
  heap_remove_root(vm, &level->copies);
  heap_remove_root(vm, &level->cause.continuation);
  heap_remove_root(vm, &level->cause.value);
  free(level);
  return outer;
}

// Frames.

size_t level_floor(Vm *vm, const Level *level, const Frame *frame) {
  for (; level; level = level->outer) {
    Frame stopped;
    if (is_stop(level) && frame_in_continuation(vm, level->cause.continuation, &stopped) &&
        stopped.words_beneath < frame->words_beneath)
      return stopped.words_beneath + 1;
  }
  return 0;
}

// Leaves out the frames that started a thread, unless it has no others.
static size_t thread_floor(Vm *vm, Value continuation, Frame frame) {
  size_t floor = 0;
  for (bool found = is_continuation_of_started_thread(continuation); found;
       found = frame_older(vm, &frame)) {
    if (!code_starts_threads(frame.code))
      floor = frame.words_beneath;
  }
  return floor;
}

ShownWalk level_walk(Vm *vm, const Level *level, Value continuation) {
  Frame newest;
  if (!frame_in_continuation(vm, continuation, &newest))
    return (ShownWalk){0};
  size_t floor = level_floor(vm, level, &newest);
  return begin_shown_walk(vm, &newest, floor > 0 ? floor : thread_floor(vm, continuation, newest));
}

bool level_find_frame(Vm *vm, const Level *level, Value continuation, size_t number,
                      ShownFrame *shown) {
  ShownWalk walk = level_walk(vm, level, continuation);
  bool has_any = false;
  while (walk.count <= number && next_shown_frame(vm, &walk, shown))
    has_any = true;
  return has_any;
}

// Calls that have no frame.

// Whether an error is that of a built-in with no frame. One in C has none; and one in Scheme has
// made a tail call, if the newest frame is the user's.
static bool lacks_frame(Vm *vm, const Level *level, const ErrorObject *error) {
  ShownFrame newest;
  return is_symbol(error->who) &&
         level_find_frame(vm, level, level->cause.continuation, 0, &newest) &&
         newest.procedure->name != error->who &&
         (error->arguments != VALUE_FALSE || is_user_code(vm, newest.procedure));
}

FramelessCall level_frameless_call(Vm *vm, const Level *level) {
  Value value = level->cause.value;
  if (is_stop(level) && is_pair(value))
    return (FramelessCall){procedure_code(car(value))->name, cdr(value)};
  if (is_error(value) && lacks_frame(vm, level, as_error(value)))
    return (FramelessCall){as_error(value)->who, as_error(value)->arguments};
  return (FramelessCall){VALUE_FALSE, VALUE_FALSE};
}

Value frameless_builtin(const Outcome *cause) {
  Value value = cause->value;
  if (cause->kind == OUTCOME_RETURNED && is_pair(value))
    return procedure_code(car(value))->name;
  bool has_call = is_error(value) && as_error(value)->arguments != VALUE_FALSE;
  return has_call ? as_error(value)->who : VALUE_FALSE;
}
