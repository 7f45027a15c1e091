#include "hooks/debug/moves.h"

#include "hooks/core/hooks.h"

// Where a move starts from.
typedef struct Start {
  Debugger *debugger;
  Frame newest;
  size_t floor; // Of the stopped evaluation; see level_floor().
  ShownFrame selected;
  const Code *builtin; // The one that is about to be called, if frame 0 is selected; or null.
} Start;

// Returns false if the level has no frames.
static bool find_start(Vm *vm, Debugger *debugger, const Level *level, Start *start) {
  ASSERT(is_stop(level));
  *start = (Start){.debugger = debugger};
  Value continuation = level->cause.continuation;
  if (!frame_in_continuation(vm, continuation, &start->newest) ||
      !level_find_frame(vm, level, continuation, level->selected, &start->selected))
    return false;
  start->floor = level_floor(vm, level, &start->newest);
  if (is_pair(level->cause.value) && level->selected == 0)
    start->builtin = procedure_code(car(level->cause.value));
  return true;
}

// Strides once the call that `caller` is making has returned. If that returns to C instead, the
// program runs on to the end of its evaluation, or to the return of that C code.
static void await_call(Vm *vm, const Start *start, Stride stride, const Frame *caller,
                       const char *callee) {
  if (caller->words_beneath < start->floor)
    return;
  stop_after(vm, start->debugger,
             stride == STRIDE_RETURN && caller->is_in_c ? STRIDE_EXPRESSION : stride, caller,
             callee);
}

static void await_return(Vm *vm, const Start *start, Stride stride, Frame frame, const char *name) {
  if (frame_older(vm, &frame))
    await_call(vm, start, stride, &frame, name);
}

static bool calls_itself(Vm *vm, const Frame *frame) {
  const Word *call = &frame->clause->bytecode[frame->pc];
  Value callee = is_call_to_global(call[0])
                     ? global_operand(frame->clause, call[CALL_TARGET])->value
                     : frame_register(vm, frame, call[CALL_TARGET]);
  return is_procedure(callee) && procedure_code(callee) == frame->code;
}

// What a built-in macro calls, such as the body of a `guard`, is part of the procedure; and a tail
// call to itself is how a procedure loops.
static bool is_about_to_leave(Vm *vm, const Frame *frame) {
  Word opcode = frame->clause->bytecode[frame->pc];
  return is_user_code(vm, code_owner(frame->code)) && is_call(opcode) &&
         !is_internal_call(opcode) && !(is_tail_call(opcode) && calls_itself(vm, frame));
}

void move_over(Vm *vm, Debugger *debugger, const Level *level, Stride stride) {
  Start start;
  if (!find_start(vm, debugger, level, &start))
    return;
  const Frame *newest = &start.newest;
  bool is_tail = !start.builtin && is_tail_call(newest->clause->bytecode[newest->pc]);
  if (start.selected.number > 0)
    await_call(vm, &start, stride, &start.selected.newest, NULL);
  else if (!start.builtin && !is_about_to_leave(vm, newest))
    stop_after(vm, debugger, stride, NULL, NULL);
  else if (is_tail)
    await_return(vm, &start, stride, *newest, NULL);
  else
    await_call(vm, &start, stride, newest, NULL);
}

void move_out(Vm *vm, Debugger *debugger, const Level *level) {
  Start start;
  if (!find_start(vm, debugger, level, &start))
    return;
  if (start.builtin)
    await_call(vm, &start, STRIDE_RETURN, &start.newest, code_label(vm, start.builtin));
  else
    await_return(vm, &start, STRIDE_RETURN, start.selected.oldest,
                 code_label(vm, start.selected.procedure));
}
