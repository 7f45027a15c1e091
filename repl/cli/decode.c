// `sonde decode`.
#include "profiler/views/unpack.h"
#include "repl/commands/recording.h"
#include "repl/session/command.h"

static Outcome run_decode(Vm *vm, const Invocation *invocation) {
  decode_profile(vm, load_recording(vm, invocation->words[0]), invocation->words[1]);
  return command_done();
}

const Command decode_subcommand = {
    .name = "decode",
    .usage = "REC DIR",
    .summary = "unpack a recording into plain text files",
    .description =
        "DIR gets profile/ZONE.txt, with the units that ran in each zone; units/N/, with\n"
        "each unit's bytecode, IR and machine code; and aborts.txt, with each refusal\n"
        "and deoptimisation. Nothing that is in DIR already is changed.\n",
    .example = "sonde decode run.sonde run",
    .operands = OPERANDS_RECORDING,
    .minimum = 2,
    .maximum = 2,
    .run = run_decode,
};
