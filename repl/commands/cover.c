// `,cover` and `sonde cover`.
#include "hooks/coverage/report.h"
#include "repl/session/command.h"
#include "repl/session/text.h"
#include "vm/api/eval.h"
#include "vm/api/io.h"
#include "vm/api/run.h"
#include "vm/api/values.h"

#include <errno.h>
#include <unistd.h>

enum {
  COVER_COUNTS,
  COVER_SOURCE,
  COVER_LCOV,
  COVER_PORT
};

static const Option cover_options[] = {
    [COVER_COUNTS] = {"counts?", OPTION_BOOLEAN, "#t", .summary = "count every run, exactly"},
    [COVER_SOURCE] = {"source?", OPTION_BOOLEAN, "#t", .summary = "show the source, annotated"},
    [COVER_LCOV] = {"lcov", OPTION_PATH, "\"app.info\"", .summary = "write a tracefile for lcov"},
    [COVER_PORT] = {"port", OPTION_PORT, "(current-error-port)", .summary = "report there"},
    {.name = NULL},
};

// Where the tracefile goes, whatever the program does to the current directory; or VALUE_UNBOUND.
static Value tracefile_path(Vm *vm, const Invocation *invocation) {
  const char *path =
      invocation->output ? invocation->output : option_path(vm, &invocation->options, COVER_LCOV);
  if (!path)
    return VALUE_UNBOUND;
  check_output_file(vm, path, FILE_SHARED);
  return make_path_value(vm, absolute_path(vm, path));
}

static void write_tracefile(Vm *vm, Port *port, void *data) {
  write_lcov(vm, port, data);
}

// The child of a fork must not replace its parent's tracefile, so it gets one beside that.
static const char *child_tracefile(Vm *vm, const char *path) {
  if (!is_own_file(vm, path, FILE_SHARED))
    return path;
  int descriptor = create_child_file(vm, path, FILE_SHARED, &path);
  if (descriptor < 0)
    raise_file_error(vm, "write to", path, errno);
  close(descriptor);
  return path;
}

typedef struct CoverageReport {
  const Invocation *invocation;
  const CoverageData *data;
} CoverageReport;

static Value report_coverage(Vm *vm, void *context) {
  const Invocation *invocation = ((const CoverageReport *)context)->invocation;
  const CoverageData *data = ((const CoverageReport *)context)->data;
  Port *port = as_port(option_value(&invocation->options, COVER_PORT, invocation->port));
  fresh_line(vm, port);
  if (option_boolean(&invocation->options, COVER_SOURCE, false))
    write_annotated_sources(vm, port, data);
  write_coverage_summary(vm, port, data);
  port_flush(vm, port);
  return VALUE_UNSPECIFIED;
}

static Value call_program(Vm *vm, void *context) {
  const Invocation *invocation = context;
  Value thunk =
      invocation->program ? front_compile_program(vm, invocation->program) : invocation->thunk;
  return tail_call(vm, thunk, 0, &thunk);
}

static Outcome run_cover(Vm *vm, const Invocation *invocation) {
  OptionValues tracefile = {.at = {tracefile_path(vm, invocation)}};
  Value coverage = make_coverage(vm, option_boolean(&invocation->options, COVER_COUNTS, false));
  heap_add_root(vm, &tracefile.at[0]);
  heap_add_root(vm, &coverage);
  pid_t process = getpid();
  coverage_start(vm, coverage);
  Outcome outcome = vm_protect(vm, call_program, (void *)invocation);
  coverage_stop(vm, coverage);
  heap_remove_root(vm, &coverage); // Nothing below collects.
  heap_remove_root(vm, &tracefile.at[0]);

  const CoverageData *data = coverage_data(coverage);
  bool is_child = getpid() != process;
  // The tracefile is written even if the report cannot be.
  heap_pause(vm);
  Outcome reporting = is_child
                          ? command_done()
                          : vm_protect(vm, report_coverage, &(CoverageReport){invocation, data});
  heap_resume(vm);
  const char *path = option_path(vm, &tracefile, 0);
  if (path)
    write_output_file(vm, is_child ? child_tracefile(vm, path) : path, FILE_SHARED, write_tracefile,
                      (void *)data);
  vm_propagate(vm, reporting);
  return outcome;
}

const Command cover_command = {
    .name = "cover",
    .usage = "EXPRESSION [OPTION...]",
    .summary = "show which lines, branches and procedures run",
    .description = "It reports on all of your procedures, and on the files that the expression\n"
                   "loads. Unless it counts, each probe takes itself out at its first hit.\n",
    .example = ",cover (run-tests) #:source? #t",
    .operands = OPERANDS_PROGRAM,
    .options = cover_options,
    .observes = true,
    .run = run_cover,
};

const Command cover_subcommand = {
    .name = "cover",
    .usage = "[OPTION...] FILE [ARG...]",
    .summary = "run a program and show which parts of it ran",
    .description = "The report goes to standard error.\n",
    .example = "sonde cover -o app.info --counts tests.scm",
    .operands = OPERANDS_PROGRAM,
    .options = cover_options,
    .output = "write a tracefile for lcov, as --lcov does",
    .compiles_program = true,
    .run = run_cover,
};
