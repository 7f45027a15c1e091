// `,report` and `sonde report`.

#include "profiler/profiler.h"
#include "profiler/views/view.h"
#include "repl/commands/recording.h"
#include "vm/api/run.h"
#include "vm/api/values.h"

// The operands of `,report`, which are checked as options are.
static const Option view_operand = {"view", OPTION_CHOICE, .choices = view_names};

static Outcome run_report(Vm *vm, const Invocation *invocation) {
  ReportSettings settings = report_settings(&invocation->options, invocation->port);
  Value operands = invocation->operands;
  if (is_pair(operands)) {
    Value view = option_accept(vm, &view_operand, car(operands));
    if (view == VALUE_UNBOUND)
      raise_error_at(vm, invocation->places[0], ERROR_GENERAL, LIST(vm, car(operands)),
                     "expected a view, %s, got", option_expectation(&view_operand).text);
    settings.view = (size_t)fixnum_value(view);
    operands = cdr(operands);
  }
  if (is_pair(operands)) {
    if (!is_symbol(car(operands)))
      raise_error_at(vm, invocation->places[1], ERROR_GENERAL, operands,
                     "expected the name of a procedure, got");
    settings.subject = car(operands);
  }

  report_profile(vm, require_last_profile(vm, invocation->place), settings);
  return command_done();
}

const Command report_command = {
    .name = "report",
    .usage = "[VIEW [PROCEDURE]] [OPTION...]",
    .summary = "show the last profile again",
    .description = "With PROCEDURE it shows that one and all that it calls, as #:within does.\n",
    .example = ",report tree main",
    .operands = OPERANDS_DATA,
    .maximum = 2,
    .options = REPORT_OPTIONS,
    .words = view_names,
    .run = run_report,
};

// Names are those of the recording, so the top level has no say in what they mean.
static Outcome run_report_recording(Vm *vm, const Invocation *invocation) {
  const char *subject = invocation->words[1];
  Report report = {.profile = load_recording(vm, invocation->words[0]),
                   .subject = subject ? intern_c(vm, subject) : VALUE_FALSE};
  report.base = load_base(vm, &invocation->options);
  return command_exit(report_recording(vm, &invocation->options, report, invocation->port));
}

const Command report_subcommand = {
    .name = "report",
    .usage = "REC [PROCEDURE] [OPTION...]",
    .summary = "print a view of a recording",
    .description = "With PROCEDURE it shows that one, as ,report VIEW PROCEDURE does.\n"
                   "REC and --diff may be folders of runs, which are judged by their spread. A\n"
                   "comparison that fails at --fail-above has status 3.\n",
    .example = "sonde report run.sonde --view lines",
    .operands = OPERANDS_RECORDING,
    .minimum = 1,
    .maximum = 2,
    .options = REPORT_OPTIONS,
    .run = run_report_recording,
};
