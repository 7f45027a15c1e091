// `sonde merge`.
#include "profiler/recording/recording.h"
#include "repl/commands/recording.h"
#include "repl/session/command.h"
#include "vm/api/run.h"

static Outcome run_merge(Vm *vm, const Invocation *invocation) {
  if (!invocation->output)
    raise_error(vm, ERROR_GENERAL, VALUE_NULL, "merge needs -o, with a file for the sum");
  const Profile *sum = keep_loaded(vm, recordings_add_up(vm, invocation->words), "the sum");
  recording_save(vm, sum, invocation->output);
  return command_done();
}

const Command merge_subcommand = {
    .name = "merge",
    .usage = "REC... -o OUT",
    .summary = "add recordings up",
    .description = "A folder stands for the files in it that are named *.sonde.\n",
    .example = "sonde merge workers/ main.sonde -o all.sonde",
    .operands = OPERANDS_RECORDING,
    .minimum = 1,
    .maximum = SIZE_MAX,
    .output = "write the sum here",
    .records = true,
    .run = run_merge,
};
