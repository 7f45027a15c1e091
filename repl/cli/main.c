// The `sonde` program: it makes a VM, does what the command line says, and chooses the exit status.
#include "hooks/trace/flight.h"
#include "profiler/heap_profiler.h"
#include "profiler/perf/perf.h"
#include "profiler/profiler.h"
#include "repl/cli/ambient.h"
#include "repl/cli/command_line.h"
#include "repl/cli/prelude.h"
#include "repl/cli/signals.h"
#include "repl/cli/usage.h"
#include "repl/editor/editor.h"
#include "repl/loop/repl.h"
#include "repl/remote/host.h"
#include "repl/session/attempt.h"
#include "repl/session/diagnostic.h"
#include "repl/session/option.h"
#include "repl/session/text.h"
#include "vm/api/eval.h"
#include "vm/api/io.h"
#include "vm/api/run.h"
#include "vm/base/version.h"

#include <errno.h>
#include <fcntl.h>
#include <signal.h>
#include <stdio.h>
#include <sys/prctl.h>
#include <unistd.h>

enum {
  STATUS_INTERRUPTED = -1, // Not an exit status: the process ends by the signal.
  STATUS_MASK = 0xFF,
};

// For the end of a run. Reports its outcome if that is a failure.
static int status_of(Vm *vm, const Outcome *outcome) {
  Outcome shown = flights_show_all(vm);
  bool has_failed = outcome->kind != OUTCOME_RETURNED && outcome->kind != OUTCOME_EXITED;
  if (shown.kind != OUTCOME_RETURNED && !has_failed)
    outcome = &shown;
  if (outcome->kind == OUTCOME_EXITED)
    return (int)fixnum_value(outcome->value) & STATUS_MASK;
  if (outcome->kind == OUTCOME_RETURNED)
    return EXIT_SUCCESS;
  report_failure(vm, outcome, true);
  return outcome->kind == OUTCOME_INTERRUPTED ? STATUS_INTERRUPTED : EXIT_FAILURE;
}

typedef struct Program {
  const CommandLine *line;
  bool blames_command_line; // For an error that is raised now.
} Program;

static void take_options(Vm *vm, const CommandLine *line, Invocation *invocation) {
  OptionValues *options = &invocation->options;
  invocation->output = line->output;
  invocation->remote = line->remote;
  invocation->texts = line->option_texts;
  if (line->output)
    check_output_file(vm, line->output, line->subcommand->records ? FILE_RECORDING : FILE_SHARED);
  for (size_t i = 0; i < MAX_OPTIONS; i++) {
    if (line->option_texts[i] &&
        !(line->remote.pid && line->subcommand->options[i].kind == OPTION_CRITERION))
      options->at[i] = option_from_text(vm, &line->subcommand->options[i], line->option_texts[i]);
  }
}

static void start_program(Vm *vm, Attempt *attempt, void *context) {
  Program *program = context;
  const CommandLine *line = program->line;
  Invocation *invocation = &attempt->invocation;

  // The file is read before an option can create another, and compiled after the options have been
  // evaluated, since a program that starts with `import` replaces the top level.
  bool is_file = line->action == ACTION_FILE;
  SourceId source = is_file ? source_from_file(vm, line->file, NO_POSITION)
                            : argument_source(vm, line->expression);
  queue_sequels(vm, line);
  program->blames_command_line = true;
  take_options(vm, line, invocation);
  program->blames_command_line = false;
  if (is_file && line->subcommand && line->subcommand->compiles_program)
    invocation->program = source;
  else
    invocation->thunk = front_compile_program(vm, source);

  if (line->subcommand) {
    program->blames_command_line = true;
    invocation->port = current_error_port(vm);
    invocation->words = (const char *const *)line->arguments;
    attempt->result = line->subcommand->run(vm, invocation);
  } else {
    attempt->result = vm_call(vm, invocation->thunk, 0, NULL);
  }
}

static void start_on_recording(Vm *vm, Attempt *attempt, void *context) {
  Program *program = context;
  const CommandLine *line = program->line;
  Invocation *invocation = &attempt->invocation;
  program->blames_command_line = true;
  if (!line->remote.pid && line->words.items[0] && !takes_pid(line->subcommand))
    note_input_file(vm, line->words.items[0]);
  take_options(vm, line, invocation);
  invocation->port = current_output_port(vm);
  invocation->words = line->words.items;
  const Command *command = line->subcommand;
  attempt->result = (line->remote.pid ? command->run_remote : command->run)(vm, invocation);
}

static Value restore_outputs(Vm *vm, UNUSED void *context) {
  restore_unused_outputs(vm);
  return VALUE_UNSPECIFIED;
}

static int run_program(Vm *vm, const CommandLine *line) {
  Program program = {.line = line};
  Verdict verdict = make_attempt(
      vm, line->action == ACTION_RECORDING ? start_on_recording : start_program, &program);
  verdict.outcome = stop_at_failure(vm, verdict.outcome);
  bool is_misuse = verdict.refused && verdict.outcome.kind == OUTCOME_RAISED &&
                   program.blames_command_line &&
                   !is_error_of_kind(verdict.outcome.value, ERROR_FILE);
  int status = status_of(vm, &verdict.outcome);
  if (verdict.refused) {
    Outcome restoring = vm_protect(vm, restore_outputs, NULL);
    status_of(vm, &restoring);
  }
  return is_misuse ? EXIT_USAGE : status;
}

static int run_repl(Vm *vm, const CommandLine *line) {
  Console *editor =
      port_is_terminal(standard_input(vm)) ? editor_start(vm, find_completions) : NULL;
  int status = repl_run(vm, editor, !line->skips_init_file);
  if (editor)
    editor_stop();
  return status & STATUS_MASK;
}

// The program's output goes to the editor line by line, and the program ends when the adapter does.
static Outcome await_debugger(Vm *vm, const CommandLine *line) {
  const int socket = (int)line->debugger;
  if (line->refuses_attaching || fcntl(socket, F_SETFD, FD_CLOEXEC) != 0) {
    port_printf(vm, standard_error(vm), "sonde: cannot be debugged: %s\n",
                line->refuses_attaching ? "it has --no-attach or SONDE_ATTACH=0" : strerror(errno));
    return command_exit(EXIT_FAILURE);
  }
  prctl(PR_SET_PDEATHSIG, SIGTERM);
  standard_output(vm)->buffering = BUFFER_LINES;
  (void)setvbuf(stdout, NULL, _IOLBF, 0);
  return host_await_parent(vm, socket);
}

static int run_code(Vm *vm, const CommandLine *line) {
  if (line->serves_perf && !perf_start(vm))
    return EXIT_FAILURE;
  watch_heap_limit(vm);
  set_command_line(vm, line->argument_count, line->arguments);
  Outcome outcome = line->debugger ? await_debugger(vm, line) : command_done();
  if (outcome.kind == OUTCOME_RETURNED)
    outcome = stop_at_failure(vm, run_prelude(vm, line));
  if (outcome.kind != OUTCOME_RETURNED)
    return status_of(vm, &outcome);
  return line->action == ACTION_REPL ? run_repl(vm, line) : run_program(vm, line);
}

// A profile that the program began itself is left running when the program is halted.
static Value finish_profile(Vm *vm, UNUSED void *context) {
  profile_finish_running(vm);
  return VALUE_UNSPECIFIED;
}

static int run_code_as_environment_asks(Vm *vm, CommandLine line) {
  Ambient ambient = ambient_start(vm, &line);
  if (ambient.path && !ambient.capture.recorder)
    line.output = ambient.path;
  const char *attaching = getenv("SONDE_ATTACH");
  line.refuses_attaching |= attaching && strcmp(attaching, "0") == 0;
  doorbell_open(vm, !line.refuses_attaching);
  host_start(vm);
  int status = run_code(vm, &line);
  host_stop(vm);
  if (vm->is_halting) {
    Outcome finishing = vm_protect(vm, finish_profile, NULL);
    status_of(vm, &finishing);
  }
  ambient_stop(&ambient);
  return status;
}

static int refuse(Vm *vm, const CommandLine *line) {
  const Command *subcommand = line->subcommand;
  port_printf(vm, standard_error(vm), "sonde: %s\nTry sonde %s%s--help.\n",
              safe_text(vm, line->fault), subcommand ? subcommand->name : "",
              subcommand ? " " : "");
  return EXIT_USAGE;
}

static int act(Vm *vm, const CommandLine *line) {
  switch (line->action) {
  case ACTION_HELP:
    show_usage(vm, standard_output(vm), line->subcommand);
    return EXIT_SUCCESS;
  case ACTION_VERSION:
    port_write_c(vm, standard_output(vm),
                 "sonde " SONDE_VERSION
                 "\nFree software, under the GNU GPL, version 3 or later.\n");
    return EXIT_SUCCESS;
  case ACTION_REFUSE:
    return refuse(vm, line);
  case ACTION_RECORDING:
    return run_program(vm, line);
  default:
    return run_code_as_environment_asks(vm, *line);
  }
}

static int run_in_vm(const CommandLine *line) {
  Vm *vm = vm_create(&line->vm);
  if (!vm) {
    fprintf(stderr, "sonde: cannot reserve addresses for the heap and the stack: %s; %s\n",
            strerror(errno), "lower --heap-limit or --stack-limit, or raise ulimit -v and -d");
    return EXIT_FAILURE;
  }
  signals_start(vm);
  int status = act(vm, line);
  if (!ports_flush(vm) && status == EXIT_SUCCESS)
    status = EXIT_FAILURE;
  status = signals_stop(status);
  vm_destroy(vm);
  return status;
}

// A closed standard stream would give its number, and so its text, to the next file that is opened.
// One that is open the wrong way round fails as a closed one does.
static void fill_closed_streams(void) {
  for (int stream = STDIN_FILENO; stream <= STDERR_FILENO; stream++) {
    if (fcntl(stream, F_GETFD) < 0)
      (void)open("/dev/null", (stream == STDIN_FILENO ? O_WRONLY : O_RDONLY) | O_CLOEXEC);
  }
}

static void do_nothing(UNUSED int number) {
}

// Past `ulimit -f` a write is to fail, and so say why. Unlike SIG_IGN, children inherit no handler.
static void survive_large_files(void) {
  struct sigaction action = {.sa_handler = do_nothing, .sa_flags = SA_ONSTACK | SA_RESTART};
  if (signal(SIGXFSZ, SIG_IGN) != SIG_IGN)
    sigaction(SIGXFSZ, &action, NULL);
}

int main(UNUSED int argc, char **argv) {
  fill_closed_streams();
  survive_large_files();
  CommandLine line = parse_command_line(argv);
  int status = run_in_vm(&line);
  command_line_free(&line);
  if (status == STATUS_INTERRUPTED)
    raise(SIGINT); // So that a shell's loop stops too.
  return status;
}
