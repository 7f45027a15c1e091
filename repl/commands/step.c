// The commands that leave a level. Most first choose a step for the stopped program to take.
#include "hooks/debug/level_scope.h"
#include "hooks/debug/moves.h"
#include "repl/session/command.h"
#include "repl/session/session.h"
#include "vm/api/code.h"
#include "vm/api/run.h"

static const char *reason_to_refuse(const Level *level) {
  if (!level)
    return "nothing is stopped; try ,step EXPRESSION or ,break";
  for (const Level *outer = level; outer; outer = outer->outer)
    if (is_stop(outer))
      return "a program cannot go on from an error; ,q leads back to the stop";
  return "a program cannot go on from an error; set a breakpoint, and run it again";
}

static void require_stop(Vm *vm, const Invocation *invocation) {
  const Level *level = session_of(vm)->level;
  if (!is_stop(level))
    raise_error_at(vm, invocation->place, ERROR_GENERAL, VALUE_NULL, "%s", reason_to_refuse(level));
}

static Outcome resume(Vm *vm) {
  session_leave_level(vm);
  return command_done();
}

// `,step` and `,step-instruction`

static Outcome step(Vm *vm, const Invocation *invocation, Stride stride) {
  if (invocation->forms == VALUE_NULL) {
    require_stop(vm, invocation);
    stop_after(vm, &session_of(vm)->debugger, stride, NULL, NULL);
    return resume(vm);
  }
  Value thunk = level_compile(vm, session_of(vm)->level, car(invocation->forms));
  stop_after(vm, &session_of(vm)->debugger, stride, NULL, NULL);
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

static Outcome step_over(Vm *vm, const Invocation *invocation, Stride stride) {
  require_stop(vm, invocation);
  move_over(vm, &session_of(vm)->debugger, session_of(vm)->level, stride);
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
  require_stop(vm, invocation);
  move_out(vm, &session_of(vm)->debugger, session_of(vm)->level);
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
