// `,save` and `sonde report`.

#include "profiler/profiler.h"
#include "profiler/recording/recording.h"
#include "profiler/views/view.h"
#include "repl/path.h"
#include "repl/recording.h"
#include "vm/exec/error.h"
#include "vm/object/make.h"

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

enum {
  SHOW_VIEW,
  SHOW_DIFF,
  SHOW_ONLY,
  SHOW_WITHIN,
  SHOW_LIMIT,
};

static const Option show_options[] = {
    [SHOW_VIEW] = {"view", OPTION_CHOICE, "tree", "the view to print", .choices = view_names},
    [SHOW_DIFF] = {"diff", OPTION_PATH, "", .summary = "compare with this earlier recording"},
    [SHOW_ONLY] = {"only", OPTION_NAMES, "", .summary = "show these procedures alone"},
    [SHOW_WITHIN] = {"within", OPTION_NAMES, "", .summary = "show these, and all that they call"},
    [SHOW_LIMIT] = {"limit", OPTION_LIMIT, "50", "print this many rows (a screenful at a terminal)",
                    .minimum = 1, .maximum = FIXNUM_MAX},
    {.name = NULL},
};

static Outcome run_report(Vm *vm, const Invocation *invocation) {
  const OptionValues *options = &invocation->options;
  const char *subject = invocation->words[1];
  const char *base = option_path(vm, options, SHOW_DIFF);
  Report report = {
      .profile = load_recording(vm, invocation->words[0]),
      .selection = {option_value(options, SHOW_ONLY, VALUE_NULL),
                    option_value(options, SHOW_WITHIN, VALUE_NULL)},
      .subject = subject ? intern_c(vm, subject) : VALUE_FALSE,
      .limit = (size_t)option_integer(options, SHOW_LIMIT, 0),
      .port = as_port(invocation->port),
      .from_shell = true,
  };
  report.base = base ? load_recording(vm, base) : NULL;
  print_report(vm, report, (size_t)option_integer(options, SHOW_VIEW, DEFAULT_VIEW));
  return command_done();
}

const Command report_subcommand = {
    .name = "report",
    .usage = "REC [PROCEDURE] [OPTION...]",
    .summary = "print a view of a recording",
    .description = "With PROCEDURE it shows that one, as ,report VIEW PROCEDURE does.\n",
    .example = "sonde report run.sonde --view lines",
    .operands = OPERANDS_RECORDING,
    .minimum = 1,
    .maximum = 2,
    .options = show_options,
    .run = run_report,
};
