// `,profile`, `,report` and `sonde profile`.

#include "hooks/filter.h"
#include "profiler/profiler.h"
#include "profiler/views/view.h"
#include "repl/level_scope.h"
#include "repl/recording.h"
#include "vm/builtins/print.h"
#include "vm/exec/error.h"
#include "vm/front/front.h"
#include "vm/front/syntax.h"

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

// Refuses a name that no procedure has.
static void check_names(Vm *vm, const OptionValues *options, size_t index) {
  if (option_given(options, index))
    filter_check(vm, make_filter(vm, options->at[index]), options->place[index]);
}

static Outcome run_profile(Vm *vm, const Invocation *invocation) {
  check_names(vm, &invocation->options, RUN_OPTION_COUNT + REPORT_ONLY);
  check_names(vm, &invocation->options, RUN_OPTION_COUNT + REPORT_WITHIN);
  Value thunk = repeatable_thunk(vm, invocation);
  char title[BOUNDED_BYTES(MAX_TITLE_COLUMNS)];
  print_bounded(vm, car(invocation->operands), title, MAX_TITLE_COLUMNS);
  return profile_call(vm, thunk,
                      (ProfileRequest){&invocation->options, invocation->port, .title = title});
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
    .example = ",profile (main) #:display-style tree",
    .operands = OPERANDS_PROGRAM,
    .options = profile_options,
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
    .run = run_profile_program,
};

// The operands of `,report`, which are checked as options are.
static const Option view_operand = {"view", OPTION_CHOICE, .choices = view_names};

static Outcome run_report(Vm *vm, const Invocation *invocation) {
  ReportSettings settings = report_settings(&invocation->options, invocation->port);
  Value operands = invocation->operands;
  if (is_pair(operands)) {
    Value view = option_accept(vm, &view_operand, car(operands));
    if (view == VALUE_UNBOUND)
      raise_error_at(vm, invocation->places[0], ERROR_GENERAL, LIST(vm, car(operands)),
                     "expected a view, %s, got", option_expectation(vm, &view_operand));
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
