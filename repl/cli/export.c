// `sonde export`.
#include "profiler/export/export.h"
#include "repl/commands/recording.h"
#include "repl/session/command.h"
#include "vm/api/run.h"

enum {
  EXPORT_FORMAT,
  EXPORT_MEASURE,
  EXPORT_EXACT,
  EXPORT_SITES,
};

static const Option export_options[] = {
    [EXPORT_FORMAT] = {"format", OPTION_CHOICE, "pprof", .summary = "the format to write",
                       .choices = export_format_names},
    [EXPORT_MEASURE] = {"measure", OPTION_CHOICE, "bytes",
                        .summary = "what to weigh stacks by, first or alone",
                        .choices = measure_names},
    [EXPORT_EXACT] = {"exact?", OPTION_BOOLEAN, "#t",
                      .summary = "keep every stack, past Pyroscope's limits"},
    [EXPORT_SITES] = {"sites?", OPTION_BOOLEAN, "#t",
                      .summary = "weigh a heap by where it was allocated"},
    {.name = NULL},
};

static Outcome run_export(Vm *vm, const Invocation *invocation) {
  const OptionValues *options = &invocation->options;
  if (!option_given(options, EXPORT_FORMAT))
    raise_error(vm, ERROR_GENERAL, VALUE_NULL, "export needs --format, which takes %s",
                option_expectation(&export_options[EXPORT_FORMAT]).text);
  ExportRequest request = {option_integer(options, EXPORT_FORMAT, 0),
                           option_integer(options, EXPORT_MEASURE, DEFAULT_MEASURE),
                           invocation->output, option_boolean(options, EXPORT_EXACT, false),
                           option_boolean(options, EXPORT_SITES, false)};
  export_profile(vm, load_recording(vm, invocation->words[0]), request);
  return command_done();
}

const Command export_subcommand = {
    .name = "export",
    .usage = "REC --format FORMAT [-o FILE]",
    .summary = "write a recording in another tool's format",
    .example = "sonde export run.sonde --format pprof -o run.pb.gz",
    .operands = OPERANDS_RECORDING,
    .minimum = 1,
    .maximum = 1,
    .options = export_options,
    .output = "write here, not to standard output",
    .run = run_export,
};
