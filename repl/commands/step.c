// The commands that leave a level. Most first choose a step for the stopped program to take.
#include "hooks/core/hooks.h"
#include "repl/loop/stop.h"
#include "repl/session/backtrace.h"
#include "repl/session/command.h"
#include "repl/session/level_scope.h"
#include "vm/api/code.h"
#include "vm/api/run.h"

// Where a step starts from.
typedef struct Start {
  Frame newest;
  ShownFrame selected;
  const Code *builtin; // The one that is about to be called, if frame 0 is selected; or null.
  bool has_frames;
} Start;

static const char *reason_to_refuse(const Level *level) {
  if (!level)
    return "nothing is stopped; try ,step EXPRESSION or ,break";
  for (const Level *outer = level; outer; outer = outer->outer)
    if (is_stop(outer))
      return "a program cannot go on from an error; ,q leads back to the stop";
  return "a program cannot go on from an error; set a breakpoint, and run it again";
}

static Start find_start(Vm *vm, const Invocation *invocation) {
  const Level *level = session_of(vm)->level;
  if (!is_stop(level))
    raise_error_at(vm, invocation->place, ERROR_GENERAL, VALUE_NULL, "%s", reason_to_refuse(level));
  Start start = {0};
  Value continuation = level->cause.continuation;
  start.has_frames = frame_in_continuation(vm, continuation, &start.newest) &&
                     find_shown_frame(vm, continuation, level->selected, &start.selected);
  if (is_pair(level->cause.value) && level->selected == 0)
    start.builtin = procedure_code(car(level->cause.value));
  return start;
}

static Outcome resume(Vm *vm) {
  session_leave_level(vm);
  return command_done();
}

// Strides once the call that `caller` is making has returned. If that returns to C instead, the
// program runs on to the end of its evaluation, or to the return of that C code.
static void await_call(Vm *vm, Stride stride, const Frame *caller, const char *callee) {
  Frame newest;
  frame_in_continuation(vm, session_of(vm)->level->cause.continuation, &newest);
  if (caller->words_beneath < session_floor(vm, &newest))
    return;
  stop_after(vm, stride == STRIDE_RETURN && caller->is_in_c ? STRIDE_EXPRESSION : stride, caller,
             callee);
}

static void await_return(Vm *vm, Stride stride, Frame frame, const char *name) {
  if (frame_older(vm, &frame))
    await_call(vm, stride, &frame, name);
}

// `,step` and `,step-instruction`

static Outcome step(Vm *vm, const Invocation *invocation, Stride stride) {
  if (invocation->forms == VALUE_NULL) {
    find_start(vm, invocation);
    stop_after(vm, stride, NULL, NULL);
    return resume(vm);
  }
  Value thunk = level_compile(vm, car(invocation->forms));
  stop_after(vm, stride, NULL, NULL);
  Outcome outcome = vm_call(vm, thunk, 0, NULL);
  step_cancel(vm);
  return outcome;
}

static Outcome run_step(Vm *vm, const Invocation *invocation) {
  return step(vm, invocation, STRIDE_EXPRESSION);
}

static Outcome run_step_instruction(Vm *vm, const Invocation *invocation) {
  return step(vm, invocation, STRIDE_INSTRUCTION);
}

const Command step_command = {
    .name = "step",
    .aliases = {"s"},
    .usage = "[EXPRESSION]",
    .summary = "go on to the next expression, entering calls",
    .description = "With EXPRESSION, evaluates that, and stops at its first step.\n",
    .example = ",step (fibo 3)",
    .operands = OPERANDS_DATA,
    .maximum = 1,
    .runs_code = true,
    .run = run_step,
};

const Command step_instruction_command = {
    .name = "step-instruction",
    .aliases = {"si"},
    .usage = "[EXPRESSION]",
    .summary = "the same, for one bytecode instruction",
    .example = ",step-instruction (fibo 3)",
    .operands = OPERANDS_DATA,
    .maximum = 1,
    .runs_code = true,
    .run = run_step_instruction,
};

// `,next` and `,next-instruction`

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

static Outcome step_over(Vm *vm, const Invocation *invocation, Stride stride) {
  Start start = find_start(vm, invocation);
  const Frame *newest = &start.newest;
  if (!start.has_frames)
    return resume(vm);
  bool is_tail = !start.builtin && is_tail_call(newest->clause->bytecode[newest->pc]);
  if (start.selected.number > 0)
    await_call(vm, stride, &start.selected.newest, NULL);
  else if (!start.builtin && !is_about_to_leave(vm, newest))
    stop_after(vm, stride, NULL, NULL);
  else if (is_tail)
    await_return(vm, stride, *newest, NULL);
  else
    await_call(vm, stride, newest, NULL);
  return resume(vm);
}

static Outcome run_next(Vm *vm, const Invocation *invocation) {
  return step_over(vm, invocation, STRIDE_EXPRESSION);
}

static Outcome run_next_instruction(Vm *vm, const Invocation *invocation) {
  return step_over(vm, invocation, STRIDE_INSTRUCTION);
}

const Command next_command = {
    .name = "next",
    .aliases = {"n"},
    .summary = "go on to the next expression, passing over calls",
    .description = "It is the selected frame's next, or its caller's once it has returned.\n",
    .run = run_next,
};

const Command next_instruction_command = {
    .name = "next-instruction",
    .aliases = {"ni"},
    .summary = "the same, for one bytecode instruction",
    .run = run_next_instruction,
};

// `,finish`, `,quit`, `,continue` and `,abort`

static Outcome run_finish(Vm *vm, const Invocation *invocation) {
  Start start = find_start(vm, invocation);
  if (start.has_frames && start.builtin)
    await_call(vm, STRIDE_RETURN, &start.newest, code_label(vm, start.builtin));
  else if (start.has_frames)
    await_return(vm, STRIDE_RETURN, start.selected.oldest,
                 code_label(vm, start.selected.procedure));
  return resume(vm);
}

const Command finish_command = {
    .name = "finish",
    .summary = "go on until the selected frame returns its values",
    .run = run_finish,
};

static Outcome run_quit(Vm *vm, UNUSED const Invocation *invocation) {
  session_quit_level(vm);
  return command_done();
}

const Command quit_command = {
    .name = "quit",
    .aliases = {"q"},
    .summary = "leave this level, or else Sonde",
    .description = "At a stop, the program goes on.\n",
    .example = ",quit",
    .run = run_quit,
};

// In Guile it is another name for `,quit`. That suits a script, but a person who types it once too
// often would lose the session.
static Outcome run_continue_command(Vm *vm, const Invocation *invocation) {
  const Session *session = session_of(vm);
  if (!session->level && session->input.interactive)
    raise_error_at(vm, invocation->place, ERROR_GENERAL, VALUE_NULL,
                   "nothing is stopped; ,q leaves Sonde");
  return resume(vm);
}

const Command continue_command = {
    .name = "continue",
    .aliases = {"cont"},
    .summary = "go on until a breakpoint or the end",
    .description = "After an error it leaves the level, as ,quit does.\n",
    .run = run_continue_command,
};

static Outcome run_abort_command(Vm *vm, UNUSED const Invocation *invocation) {
  session_of(vm)->is_aborting = true;
  return command_done();
}

const Command abort_command = {
    .name = "abort",
    .summary = "leave every level, and end what is stopped",
    .description = "Stopped evaluations end as by Ctrl-C, so their dynamic-wind thunks run.\n",
    .run = run_abort_command,
};
