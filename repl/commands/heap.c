// `,heap`, `,why` and `sonde heap`.

#include "profiler/heap_profiler.h"
#include "repl/commands/recording.h"
#include "repl/commands/remote.h"

static Outcome run_heap(Vm *vm, const Invocation *invocation) {
  heap_profile(vm, (ProfileRequest){&invocation->options, invocation->port, .title = ",heap"});
  return command_done();
}

const Command heap_command = {
    .name = "heap",
    .usage = "[OPTION...]",
    .summary = "show what holds the data that is alive",
    .description = "`retained` is what a collection would free if that root let go. The result is\n"
                   "the last profile, for ,report, ,save and ,view. The sites view shows what was\n"
                   "allocated while a profile ran.\n",
    .example = ",heap #:view types",
    .options = heap_options,
    .run = run_heap,
};

static Outcome run_why(Vm *vm, const Invocation *invocation) {
  Outcome outcome = vm_call(vm, invocation->thunk, 0, NULL);
  if (outcome.kind != OUTCOME_RETURNED)
    return outcome;
  explain_holding(vm, first_result(outcome.value), as_port(invocation->port));
  return command_done();
}

const Command why_command = {
    .name = "why",
    .usage = "EXPRESSION",
    .summary = "show the shortest path from a root to an object",
    .description = "If other roots hold it too, it shows the paths from the next two.\n",
    .example = ",why (current-output-port)",
    .operands = OPERANDS_PROGRAM,
    .runs_code = true,
    .run = run_why,
};

static Outcome run_heap_program(Vm *vm, const Invocation *invocation) {
  ProfileRequest request = {&invocation->options, invocation->port,
                            .title = join_words(vm, invocation->words), .from_shell = true,
                            .recording = invocation->output};
  return heap_profile_call(vm, invocation->thunk, request);
}

// The process keeps the sites of what any profile has sampled, so this one's recording is not read.
static int sample_remotely(Vm *vm, const Invocation *invocation) {
  const char *texts[MAX_OPTIONS] = {[RUN_MODE] = profile_mode_names[MODE_ALLOC], [RUN_HZ] = "1"};
  Asking asking = {
      {.service = SERVICE_PROFILE}, profile_options, texts, make_memory_file(vm).descriptor};
  Client *client = client_open(vm, invocation->remote.pid, asking);
  return client_follow(vm, client, as_port(invocation->port), invocation->remote.nanoseconds);
}

// The process only takes the census. The report is made here.
static Outcome run_heap_remotely(Vm *vm, const Invocation *invocation) {
  const char *base_path = option_path(vm, &invocation->options, HEAP_SINCE);
  const Profile *base = base_path ? load_recording(vm, base_path) : NULL;
  if (base)
    check_base_of_census(vm, base);
  int status = invocation->remote.nanoseconds > 0 ? sample_remotely(vm, invocation) : EXIT_SUCCESS;
  if (status != EXIT_SUCCESS)
    return command_exit(status);

  const char *texts[MAX_OPTIONS] = {0};
  memcpy(texts, invocation->texts, HEAP_REPORT * sizeof *texts);
  if (!invocation->output)
    texts[HEAP_OBJECTS] = "#f";
  Invocation at_once = *invocation;
  at_once.remote.nanoseconds = 0;
  const Profile *profile = record_remotely(
      vm, &at_once, (Asking){{.service = SERVICE_HEAP}, heap_options, .texts = texts}, &status);
  if (profile)
    heap_report(vm, (ProfileRequest){&invocation->options, invocation->port, .from_shell = true},
                profile, base);
  return command_exit(status);
}

const Command heap_subcommand = {
    .name = "heap",
    .usage = "[OPTION...] [-o REC] FILE [ARG...]",
    .summary = "run a program and show what holds its data at the end",
    .description = "The table goes to standard error; with --pid, to standard output. With --for,\n"
                   "it first samples the program's allocations that long, for the sites view.\n",
    .example = "sonde heap --view sites main.scm",
    .operands = OPERANDS_PROGRAM,
    .options = heap_options,
    .output = "also write a recording",
    .records = true,
    .run = run_heap_program,
    .run_remote = run_heap_remotely,
    .remote_flag_count = REMOTE_FOR + 1,
};
