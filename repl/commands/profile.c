// `,profile`, `,save` and `sonde profile`.

#include "hooks/core/filter.h"
#include "profiler/profiler.h"
#include "profiler/recording/recording.h"
#include "repl/commands/recording.h"
#include "repl/session/level_scope.h"
#include "repl/session/path.h"
#include "vm/api/eval.h"
#include "vm/api/io.h"

enum {
  MAX_TITLE_COLUMNS = 200
};

// The top level compiles the forms of a `begin` one by one as it reaches them, and would do so on
// every repetition. As a body they are compiled once.
static Value repeatable_thunk(Vm *vm, const Invocation *invocation) {
  Value datum = car(invocation->operands);
  if (profile_repetitions(&invocation->options) == 1 || !is_pair(datum) ||
      car(datum) != intern_c(vm, "begin"))
    return invocation->thunk;
  Value form = car(invocation->forms);
  Position place = syntax_position(form);
  Value body = LIST(vm, make_syntax(vm, intern_c(vm, "let"), place),
                    make_syntax(vm, VALUE_NULL, place), form);
  return level_compile(vm, make_syntax(vm, body, place));
}

static Outcome run_profile(Vm *vm, const Invocation *invocation) {
  const OptionValues *options = &invocation->options;
  for (size_t i = RUN_OPTION_COUNT + REPORT_ONLY; i <= RUN_OPTION_COUNT + REPORT_WITHIN; i++)
    check_procedure_names(vm, option_value(options, i, VALUE_NULL), options->place[i]);
  Value thunk = repeatable_thunk(vm, invocation);
  char title[BOUNDED_BYTES(MAX_TITLE_COLUMNS)];
  print_bounded(vm, car(invocation->operands), title, MAX_TITLE_COLUMNS);
  return profile_call(vm, thunk, (ProfileRequest){options, invocation->port, .title = title});
}

// A program defines its procedures as it runs, so only the report can tell of a wrong name.
static Outcome run_profile_program(Vm *vm, const Invocation *invocation) {
  ProfileRequest request = {&invocation->options, invocation->port,
                            .title = join_words(vm, invocation->words), .from_shell = true,
                            .recording = invocation->output};
  return profile_call(vm, invocation->thunk, request);
}

const Command profile_command = {
    .name = "profile",
    .aliases = {"pr"},
    .usage = "EXPRESSION [OPTION...]",
    .summary = "show where an expression spends its time",
    .description = "`% time` is self time: a procedure's own, without its callees'. `gc` is the\n"
                   "part of that spent in collections, shared out by what each one allocated.\n",
    .example = ",profile (main) #:view tree",
    .operands = OPERANDS_PROGRAM,
    .options = profile_options,
    .observes = true,
    .run = run_profile,
};

const Command profile_subcommand = {
    .name = "profile",
    .usage = "[OPTION...] [-o REC] FILE [ARG...]",
    .summary = "run a program and show where it spent its time",
    .description = "The table goes to standard error.\n",
    .example = "sonde profile --hz 4000 main.scm",
    .operands = OPERANDS_PROGRAM,
    .options = profile_options,
    .output = "also write a recording, as the program runs",
    .records = true,
    .run = run_profile_program,
};

static Outcome run_save(Vm *vm, const Invocation *invocation) {
  const char *path = file_operand(vm, invocation);
  recording_save(vm, require_last_profile(vm, invocation->place), path);
  return command_done();
}

const Command save_command = {
    .name = "save",
    .usage = "FILE",
    .summary = "write the last profile as a recording",
    .description = "It holds the source text too, so only you may read it. See sonde --help for\n"
                   "the commands that read a recording.\n",
    .example = ",save run.sonde",
    .operands = OPERANDS_TEXT,
    .takes_file = true,
    .minimum = 1,
    .run = run_save,
};
