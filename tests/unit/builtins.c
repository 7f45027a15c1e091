// Calls every procedure that the top level or a built-in library offers with wrong types, counts
// and sizes. Each call must give a value or an error. Only one that is given a circular list or a
// procedure may go on, and Ctrl-C must end it.
//
// A call that ends in a new way has each of its arguments varied in turn, so the search gets past
// the checks of the first arguments. Each procedure has a process of its own, in an empty folder.
// SONDE_CALLS is the number of calls for each, and SONDE_BUILTIN chooses one by name.
#include "vm/exec/builtin.h"
#include "vm/exec/code_registry.h"
#include "vm/front/front.h"
#include "vm/front/system.h"
#include "vm/io/print.h"
#include "vm/vm.h"

#include <fcntl.h>
#include <ftw.h>
#include <limits.h>
#include <setjmp.h>
#include <signal.h>
#include <stdarg.h>
#include <stdio.h>
#include <sys/mman.h>
#include <sys/time.h>
#include <sys/wait.h>
#include <unistd.h>

#include <cmocka.h>

enum {
  DEFAULT_CALLS = 100,
  MAX_COUNT = 6,
  MAX_SEEDS = 64,
  LIMIT_BYTES = 8 << 20,
  TICK_MICROSECONDS = 2000, // Of the process's own CPU time.
  LOOP_TICKS = 2,
  HANG_TICKS = 1000,
  STATUS_HUNG = 99,
  FEWEST_PROCEDURES = 1000,
  TEXT_BYTES = 512,
};

static const char *const left_out[] = {
    // They wait for as long as they are told.
    "sleep", "usleep", "port-poll",
    // They start other programs.
    "system", "system*",
    // They would reach beyond this process and its folder.
    "chmod", "chown", "getpass", "sync", "tcsetpgrp", "tmpfile", "tmpnam", "alarm", "chroot",
    "execl", "execle", "execlp", "flock", "getaddrinfo", "gethost", "gethostbyaddr",
    "gethostbyname", "getnet", "getnetbyaddr", "getnetbyname", "kill", "nice", "pause",
    "piped-process", "primitive-fork", "primitive-poll", "select", "setaffinity", "sethostname",
    "setitimer", "setpgid", "setpriority", "setrlimit", "sigaction", "socket", "socketpair",
    // They read, or have the collector call, whatever is at an address.
    "dereference-pointer", "pointer->bytevector", "pointer->string", "pointer->scm",
    "parse-c-struct", "set-pointer-finalizer!"};

typedef struct Call {
  size_t count;
  size_t choices[MAX_COUNT]; // Indices into the arguments.
} Call;

typedef struct Seed {
  Call call;
  uint64_t ending;
} Seed;

// Shared with the child, so that it outlives a crash.
typedef struct Progress {
  size_t calls;
  char text[TEXT_BYTES];
} Progress;

typedef struct Sweep {
  Vm *vm;
  Value arguments; // A root: see tests/limits/files/arguments.scm.
  Value chosen;    // A root: a vector of those for one call.
  Environment *environment;
  ARRAY(Binding *) procedures;
  Progress *progress;
  size_t calls_each;
} Sweep;

static Vm *volatile timed_vm;
static volatile sig_atomic_t ticks;
static volatile sig_atomic_t may_loop;

static void on_tick(UNUSED int number) {
  if (++ticks > HANG_TICKS)
    _exit(STATUS_HUNG);
  if (may_loop && ticks >= LOOP_TICKS)
    vm_request(timed_vm, REQUEST_INTERRUPT);
}

// Finding the procedures.

static const char *name_of(Vm *vm, const Binding *binding) {
  return symbol_name(public_name(vm, binding->name));
}

static bool is_wanted(const char *name) {
  for (size_t i = 0; i < COUNT_OF(left_out); i++)
    if (strcmp(name, left_out[i]) == 0)
      return false;
  const char *only = getenv("SONDE_BUILTIN");
  return !only || strcmp(name, only) == 0;
}

static void add_name(Vm *vm, Value symbol, void *context) {
  Sweep *sweep = context;
  Binding *binding = binding_original(environment_find(vm, sweep->environment, symbol));
  if (binding->kind != BINDING_VARIABLE || !is_wanted(name_of(vm, binding)))
    return;
  for (size_t i = 0; i < sweep->procedures.count; i++)
    if (sweep->procedures.items[i] == binding)
      return;
  ARRAY_PUSH(sweep->procedures, binding);
}

static Value call_named(Vm *vm, const char *name, Value argument) {
  return vm_propagate(vm, vm_call(vm, system_value(vm, name), 1, &argument));
}

static void add_library(const char *name, void *context) {
  if (strchr(name, '%')) // It is a part of another library.
    return;
  Sweep *sweep = context;
  Vm *vm = sweep->vm;
  Value port = call_named(vm, "open-input-string", string_from_c(vm, name));
  Value environment = call_named(vm, "environment", call_named(vm, "read", port));
  sweep->environment = environment_argument(vm, &environment, 0);
  heap_add_root(vm, &sweep->environment->owner.resource);
  environment_for_each_name(vm, sweep->environment, add_name, sweep);
}

static Value prepare(Vm *vm, void *context) {
  Sweep *sweep = context;
  sweep->environment = vm->front->toplevel;
  environment_for_each_name(vm, sweep->environment, add_name, sweep);
  system_for_each_library(vm, add_library, sweep);
  size_t kept = 0;
  for (size_t i = 0; i < sweep->procedures.count; i++)
    if (is_procedure(binding_cell(vm, sweep->procedures.items[i])->value))
      sweep->procedures.items[kept++] = sweep->procedures.items[i];
  sweep->procedures.count = kept;
  vm_propagate(vm, front_load(vm, "tests/limits/files/arguments.scm"));
  sweep->arguments = front_lookup(vm, intern_c(vm, "arguments"));
  assert_true(is_vector(sweep->arguments));
  sweep->chosen = make_vector(vm, MAX_COUNT, VALUE_FALSE);
  return VALUE_UNSPECIFIED;
}

// Calling one.

static Pair *argument_at(const Sweep *sweep, size_t index) {
  return as_pair(as_vector(sweep->arguments)->items[index]);
}

static void describe(const Sweep *sweep, const Call *call) {
  char *text = sweep->progress->text;
  size_t length = 0;
  for (size_t i = 0; i < call->count; i++) {
    const String *words = as_string(argument_at(sweep, call->choices[i])->car);
    text[length++] = ' ';
    for (size_t j = 0; j < header_length(words->header); j++)
      text[length++] = (char)words->chars[j];
  }
  text[length] = '\0';
}

// A number that differs between calls that end in different ways.
static uint64_t ending_of(Outcome outcome) {
  const uint64_t multiplier = 31;
  const size_t telling_characters = 48;
  uint64_t ending = outcome.kind;
  if (outcome.kind != OUTCOME_RAISED || !is_error(outcome.value))
    return ending;
  Value message = as_error(outcome.value)->message;
  for (size_t i = 0; is_string(message) && i < object_length(message) && i < telling_characters;
       i++)
    ending = ending * multiplier + as_string(message)->chars[i];
  return ending;
}

static uint64_t make_call(Sweep *sweep, Global *cell, const Call *call) {
  Vm *vm = sweep->vm;
  describe(sweep, call);
  bool has_loop = strstr(sweep->progress->text, "circular") != NULL;
  for (size_t i = 0; i < call->count; i++) {
    Outcome made = vm_call(vm, argument_at(sweep, call->choices[i])->cdr, 0, NULL);
    heap_store(vm, &as_vector(sweep->chosen)->items[i], made.value);
    // An earlier call may have tied a list that is made only once into a circle.
    has_loop |= is_procedure(made.value) || (is_pair(made.value) && list_length(made.value) < 0);
  }
  sweep->progress->calls++;
  ticks = 0;
  may_loop = has_loop;
  Outcome outcome = vm_call(vm, cell->value, call->count, as_vector(sweep->chosen)->items);
  may_loop = false;
  atomic_fetch_and(&vm->requests, ~(unsigned)REQUEST_INTERRUPT);
  return ending_of(outcome) * (MAX_COUNT + 1) + call->count;
}

static size_t below(size_t bound) {
  return (size_t)random() % bound;
}

static Call vary(const Sweep *sweep, Call call) {
  size_t kinds = object_length(sweep->arguments);
  if (call.count > 0)
    call.choices[below(call.count)] = below(kinds);
  if (call.count > 1 && below(4) == 0)
    call.choices[below(call.count)] = below(kinds);
  return call;
}

static bool is_new(const Seed *seeds, size_t count, uint64_t ending) {
  for (size_t i = 0; i < count; i++)
    if (seeds[i].ending == ending)
      return false;
  return true;
}

static bool accepts(Value procedure, size_t count) {
  return code_accepts(procedure_code(procedure), count);
}

static void search(Sweep *sweep, Global *cell) {
  Seed seeds[MAX_SEEDS];
  size_t seed_count = 0;
  for (Call call = {0}; call.count <= MAX_COUNT; call.count++) {
    uint64_t ending = make_call(sweep, cell, &call);
    if (call.count > 0 && accepts(cell->value, call.count))
      seeds[seed_count++] = (Seed){call, ending};
  }
  size_t kinds = object_length(sweep->arguments);
  for (Call call = {.count = 1}; accepts(cell->value, 1) && call.choices[0] < kinds;
       call.choices[0]++)
    make_call(sweep, cell, &call);
  bool takes_one_only = seed_count == 1 && seeds[0].call.count == 1;
  for (size_t i = 0; seed_count > 0 && !takes_one_only && i < sweep->calls_each; i++) {
    Call call = vary(sweep, seeds[below(seed_count)].call);
    uint64_t ending = make_call(sweep, cell, &call);
    if (seed_count < MAX_SEEDS && is_new(seeds, seed_count, ending))
      seeds[seed_count++] = (Seed){call, ending};
  }
}

_Noreturn static void run_child(Sweep *sweep, Global *cell, const char *folder) {
  int nothing = open("/dev/null", O_RDWR);
  if (nothing < 0 || chdir(folder) != 0)
    _exit(EXIT_FAILURE);
  dup2(nothing, STDIN_FILENO);
  dup2(nothing, STDOUT_FILENO);
  if (!getenv("SONDE_BUILTIN"))
    dup2(nothing, STDERR_FILENO);
  static const int caught_by_cmocka[] = {SIGSEGV, SIGBUS, SIGILL, SIGFPE};
  for (size_t i = 0; i < COUNT_OF(caught_by_cmocka); i++)
    signal(caught_by_cmocka[i], SIG_DFL);
  timed_vm = sweep->vm;
  struct sigaction action = {.sa_handler = on_tick, .sa_flags = SA_ONSTACK | SA_RESTART};
  sigfillset(&action.sa_mask);
  sigaction(SIGVTALRM, &action, NULL);
  struct timeval tick = {.tv_usec = TICK_MICROSECONDS};
  setitimer(ITIMER_VIRTUAL, &(struct itimerval){tick, tick}, NULL);
  search(sweep, cell);
  _exit(EXIT_SUCCESS);
}

static int remove_entry(const char *path, UNUSED const struct stat *status, UNUSED int kind,
                        UNUSED struct FTW *place) {
  return remove(path);
}

static bool survives(Sweep *sweep, Binding *binding) {
  char folder[PATH_MAX];
  const char *parent = getenv("TMPDIR");
  snprintf(folder, sizeof folder, "%s/builtins-XXXXXX", parent ? parent : "/tmp");
  assert_non_null(mkdtemp(folder));
  srandom((unsigned)random()); // Each child gets other choices, the same in every run.
  pid_t child = fork();
  if (child == 0)
    run_child(sweep, binding->cell, folder);
  int status;
  assert_int_equal(waitpid(child, &status, 0), child);
  nftw(folder, remove_entry, 1, FTW_DEPTH | FTW_PHYS);
  if (status != 0)
    print_error("(%s%s) %s\n", name_of(sweep->vm, binding), sweep->progress->text,
                WIFEXITED(status) && WEXITSTATUS(status) == STATUS_HUNG ? "hung" : "crashed");
  return status == 0;
}

static void every_call_gives_a_value_or_an_error(UNUSED void **state) {
  VmOptions options = vm_default_options();
  options.jit = JIT_OFF; // The children would share one arena of native code.
  const char *calls = getenv("SONDE_CALLS");
  Sweep sweep = {
      .vm = vm_create(&options),
      .arguments = VALUE_FALSE,
      .chosen = VALUE_FALSE,
      .progress =
          mmap(NULL, sizeof(Progress), PROT_READ | PROT_WRITE, MAP_SHARED | MAP_ANONYMOUS, -1, 0),
      .calls_each = calls ? strtoul(calls, NULL, 0) : DEFAULT_CALLS,
  };
  heap_add_root(sweep.vm, &sweep.arguments);
  heap_add_root(sweep.vm, &sweep.chosen);
  Outcome prepared = vm_protect(sweep.vm, prepare, &sweep);
  if (prepared.kind != OUTCOME_RETURNED)
    fail_msg("%s", condition_message(sweep.vm, prepared.value));
  assert_true(sweep.procedures.count >= (getenv("SONDE_BUILTIN") ? 1 : FEWEST_PROCEDURES));

  sweep.vm->options.heap_limit = sweep.vm->options.stack_limit = LIMIT_BYTES;
  heap_collect(sweep.vm, true);
  size_t faults = 0;
  for (size_t i = 0; i < sweep.procedures.count; i++)
    faults += !survives(&sweep, sweep.procedures.items[i]);
  print_message("%zu calls of %zu procedures\n", sweep.progress->calls, sweep.procedures.count);
  free(sweep.procedures.items);
  munmap(sweep.progress, sizeof(Progress));
  vm_destroy(sweep.vm);
  assert_int_equal(faults, 0);
}

int main(void) {
  const struct CMUnitTest tests[] = {cmocka_unit_test(every_call_gives_a_value_or_an_error)};
  return cmocka_run_group_tests(tests, NULL, NULL);
}
