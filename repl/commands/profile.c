// `,profile`, `,save` and `sonde profile`.

#include "hooks/core/filter.h"
#include "hooks/debug/level_scope.h"
#include "profiler/profiler.h"
#include "profiler/recording/recording.h"
#include "profiler/views/view.h"
#include "repl/commands/recording.h"
#include "repl/commands/remote.h"
#include "repl/session/path.h"
#include "repl/session/session.h"
#include "vm/api/eval.h"
#include "vm/api/io.h"
#include "vm/api/values.h"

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
  return level_compile(vm, session_of(vm)->level, make_syntax(vm, body, place));
}

static void check_names(Vm *vm, const OptionValues *options) {
  for (size_t i = RUN_OPTION_COUNT + REPORT_ONLY; i <= RUN_OPTION_COUNT + REPORT_WITHIN; i++)
    check_procedure_names(vm, option_value(options, i, VALUE_NULL), options->place[i]);
}

static Outcome run_profile(Vm *vm, const Invocation *invocation) {
  const OptionValues *options = &invocation->options;
  check_names(vm, options);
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

// Profiling a program that is under way.

static void refuse_loop(Vm *vm, const OptionValues *options) {
  if (option_given(options, RUN_LOOP))
    raise_error_at(vm, options->place[RUN_LOOP], ERROR_GENERAL, VALUE_NULL,
                   "a program that is already running cannot be repeated, so it takes no `loop`");
}

// A list of the port and the options' values.
static Value plan_profile(Vm *vm, const Invocation *invocation) {
  refuse_loop(vm, &invocation->options);
  check_names(vm, &invocation->options);
  return cons(vm, invocation->port, make_list(vm, MAX_OPTIONS, invocation->options.at));
}

static Value begin_profile(Vm *vm, Value plan) {
  OptionValues options = no_options();
  Value *next = options.at;
  for (Value rest = cdr(plan); is_pair(rest); rest = cdr(rest))
    *next++ = car(rest);
  return profile_start(vm, (ProfileRequest){&options, car(plan), .title = "the paused program"},
                       NULL);
}

static const Watch profile_watch = {plan_profile, begin_profile, profile_finish};

// The process only records. The report is made here.
static Outcome run_profile_remotely(Vm *vm, const Invocation *invocation) {
  const OptionValues *options = &invocation->options;
  refuse_loop(vm, options);
  const char *texts[MAX_OPTIONS] = {0};
  memcpy(texts, invocation->texts, RUN_REPORT * sizeof *texts);
  texts[RUN_OPTION_COUNT + REPORT_SORT] = invocation->texts[RUN_OPTION_COUNT + REPORT_SORT];
  OptionValues report = no_options();
  memcpy(report.at, &options->at[RUN_OPTION_COUNT], REPORT_OPTION_COUNT * sizeof(Value));
  const Profile *base = load_base(vm, &report);
  int status;
  const Profile *profile = record_remotely(
      vm, invocation, (Asking){{.service = SERVICE_PROFILE}, profile_options, .texts = texts},
      &status);
  if (!profile ||
      !(option_boolean(options, RUN_REPORT, true) || option_given(&report, REPORT_FAIL_ABOVE)))
    return command_exit(status);
  int verdict = report_recording(vm, &report, (Report){profile, base, .subject = VALUE_FALSE},
                                 invocation->port);
  return command_exit(status != EXIT_SUCCESS ? status : verdict);
}

const Command profile_command = {
    .name = "profile",
    .aliases = {"pr"},
    .usage = "EXPRESSION [OPTION...]",
    .summary = "show where an expression spends its time",
    .description = "`% time` is self time: a procedure's own, without its callees'. `gc` is the\n"
                   "part of that spent in collections, shared out by what each one allocated.\n"
                   "In a paused program, #:for SECONDS in place of EXPRESSION lets that run.\n",
    .example = ",profile (main) #:view tree",
    .operands = OPERANDS_PROGRAM,
    .options = profile_options,
    .observes = true,
    .watch = &profile_watch,
    .run = run_profile,
};

const Command profile_subcommand = {
    .name = "profile",
    .usage = "[OPTION...] [-o REC] FILE [ARG...]",
    .summary = "run a program and show where it spent its time",
    .description = "The table goes to standard error; with --pid, to standard output.\n",
    .example = "sonde profile --hz 4000 main.scm",
    .operands = OPERANDS_PROGRAM,
    .options = profile_options,
    .output = "also write a recording, as the program runs",
    .records = true,
    .run = run_profile_program,
    .run_remote = run_profile_remotely,
    .remote_flag_count = REMOTE_FOR + 1,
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
