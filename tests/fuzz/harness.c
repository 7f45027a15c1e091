// What all targets share: a small VM that is replaced now and then, so that memory stays flat; an
// empty folder to run in; and a timer that ends a long evaluation as Ctrl-C would.
#include "repl/session/diagnostic.h"
#include "tests/fuzz/fuzz.h"
#include "vm/exec/error.h"
#include "vm/io/print.h"
#include "vm/object/heap.h"
#include "vm/vm.h"

#include <ctype.h>
#include <fcntl.h>
#include <signal.h>
#include <stdarg.h>
#include <sys/mman.h>
#include <sys/time.h>
#include <unictype.h>
#include <unistd.h>
#include <unistr.h>

enum {
  HEAP_BYTES = 16 << 20,
  STACK_BYTES = 1 << 20,
};

typedef struct Target {
  const char *option;
  void (*run)(Vm *vm, FuzzInput input);
  unsigned inputs_per_vm;
  suseconds_t patience; // In microseconds.
} Target;

#define DESCRIBE_TARGET(name, inputs_per_vm, milliseconds, mutator) \
  {"--target=" #name, fuzz_##name, inputs_per_vm, (milliseconds)*1000L},
static const Target targets[] = {FUZZ_TARGETS(DESCRIBE_TARGET)};

// libFuzzer passes no context.
static const Target *target;
static Vm *volatile current;
static unsigned inputs_left;

void fuzz_fail(const char *format, ...) {
  va_list arguments;
  va_start(arguments, format);
  char message[10000];
  (void)vsnprintf(message, sizeof message, format, arguments);
  va_end(arguments);
  (void)fprintf(stderr, "fuzz: %s\n", message);
  abort();
}

size_t fuzz_target_index(void) {
  return (size_t)(target - targets);
}

void check_printable(const char *what, const char *text, size_t length) {
  for (size_t i = 0; i < length;) {
    ucs4_t character;
    int count = u8_mbtoucr(&character, (const uint8_t *)text + i, length - i);
    if (count < 0 || (character != '\n' && uc_is_cntrl(character)))
      fuzz_fail("%s has the byte 0x%02X after: %.*s", what, (uint8_t)text[i], (int)i, text);
    i += (size_t)count;
  }
}

const char *file_holding(const void *bytes, size_t length) {
  static int descriptor;
  static char path[32];
  if (!descriptor)
    descriptor = memfd_create("input", 0);
  if (ftruncate(descriptor, 0) != 0 || pwrite(descriptor, bytes, length, 0) != (ssize_t)length)
    fuzz_fail("cannot keep an input in memory: %m");
  (void)snprintf(path, sizeof path, "/proc/self/fd/%d", descriptor);
  return path;
}

bool fuzz_settle(Vm *vm, Outcome outcome) {
  if (outcome.kind == OUTCOME_EXITED || outcome.kind == OUTCOME_ESCAPED)
    fuzz_fail("the input has left its evaluation");
  if (outcome.kind == OUTCOME_RAISED) {
    const char *message = condition_message(vm, outcome.value);
    check_printable("a message", message, strlen(message));
  }
  return outcome.kind == OUTCOME_RETURNED;
}

bool fuzz_try(Vm *vm, Value (*body)(Vm *vm, void *context), void *context) {
  return fuzz_settle(vm, vm_protect(vm, body, context));
}

void fuzz_must(Vm *vm, Value (*body)(Vm *vm, void *context), void *context) {
  Outcome outcome = vm_protect(vm, body, context);
  if (outcome.kind == OUTCOME_RAISED && !is_error_of_kind(outcome.value, ERROR_HEAP_LIMIT))
    fuzz_fail("unexpected error: %s", condition_message(vm, outcome.value));
}

bool has_costly_number(FuzzInput input) {
  const uint64_t cheap = 10000;
  const uint64_t refused = 100000000;
  const char *end = input.text + input.length;
  if (!memmem(input.text, input.length, "#e", 2) && !memmem(input.text, input.length, "#E", 2))
    return false;
  for (const char *next = input.text; next < end;) {
    if (!strchr("esfdl", tolower((unsigned char)*next++)))
      continue;
    next += next < end && (*next == '+' || *next == '-');
    uint64_t exponent = 0;
    while (next < end && isdigit((unsigned char)*next) && exponent < refused)
      exponent = exponent * 10 + (uint64_t)(*next++ - '0');
    if (exponent > cheap && exponent < refused)
      return true;
  }
  return false;
}

static void interrupt(UNUSED int number) {
  if (current)
    vm_request(current, REQUEST_INTERRUPT);
}

static void interrupt_every(suseconds_t microseconds) {
  struct timeval period = {.tv_usec = microseconds};
  setitimer(ITIMER_VIRTUAL, &(struct itimerval){period, period}, NULL);
}

static void destroy_vm(void) {
  Vm *vm = current;
  current = NULL;
  if (vm)
    vm_destroy(vm);
  release_pieces();
}

static void replace_vm(void) {
  destroy_vm();
  VmOptions options = vm_default_options();
  options.jit = JIT_OFF;
  options.heap_limit = HEAP_BYTES;
  options.stack_limit = STACK_BYTES;
  current = vm_create(&options);
  if (!current)
    fuzz_fail("cannot make a VM: %m");
  standard_error(current)->descriptor = STDOUT_FILENO;
  inputs_left = target->inputs_per_vm;
}

// The folder is removed at once, so nothing can be made in it either.
static void enter_empty_folder(void) {
  char path[] = P_tmpdir "/sonde-fuzz-XXXXXX";
  if (!mkdtemp(path) || chdir(path) != 0 || rmdir(path) != 0)
    fuzz_fail("cannot enter an empty folder: %m");
}

static void detach_input_and_output(void) {
  int nothing = open("/dev/null", O_RDWR);
  if (nothing < 0 || dup2(nothing, STDIN_FILENO) < 0 || dup2(nothing, STDOUT_FILENO) < 0)
    fuzz_fail("cannot open /dev/null: %m");
  close(nothing);
}

// NOLINTNEXTLINE(readability-non-const-parameter): the type is libFuzzer's.
int LLVMFuzzerInitialize(int *argc, char ***argv) {
  for (size_t i = 0; i < COUNT_OF(targets); i++)
    if (*argc > 1 && strcmp((*argv)[1], targets[i].option) == 0)
      target = &targets[i];
  if (!target)
    fuzz_fail("the first argument must name a target, as %s does", targets[0].option);
  enter_empty_folder();
  detach_input_and_output();
  struct sigaction action = {.sa_handler = interrupt, .sa_flags = SA_ONSTACK | SA_RESTART};
  sigaction(SIGVTALRM, &action, NULL);
  return atexit(destroy_vm);
}

int LLVMFuzzerTestOneInput(const uint8_t *data, size_t size) {
  if (inputs_left == 0)
    replace_vm();
  inputs_left--;
  interrupt_every(target->patience);
  target->run(current, (FuzzInput){(const char *)data, size});
  interrupt_every(0);
  atomic_fetch_and(&current->requests, ~(unsigned)REQUEST_INTERRUPT);
  heap_collect(current, false);
  return 0;
}
