// Choosing the limits, and wiring the parts together.
#include "vm/vm.h"

#include "vm/exec/builtin.h"
#include "vm/exec/code_registry.h"
#include "vm/exec/mutator.h"
#include "vm/exec/native.h"
#include "vm/exec/process/fork.h"
#include "vm/exec/source/source.h"
#include "vm/front/front.h"
#include "vm/front/system.h"
#include "vm/io/output_file.h"
#include "vm/io/port.h"
#include "vm/object/spaces.h"
#include "vm/object/symbol.h"

#include <errno.h>
#include <signal.h>
#include <sys/mman.h>

enum {
  SIGNAL_STACK_BYTES = MEGABYTE,
  LIBRARY_BYTES = 24 * MEGABYTE, // The program, its libraries and its C stack.
  // The Vm and its arguments, in whole pages.
  STATE_BYTES = MAX_ARGUMENTS * sizeof(Value) + MEGABYTE,
};

static size_t at_most(size_t bytes, size_t most) {
  size_t fitted = (bytes < most ? bytes : most) / MEGABYTE * MEGABYTE;
  return fitted > SMALLEST_LIMIT ? fitted : SMALLEST_LIMIT;
}

// The addresses that are left for the heap. Native code has two mappings and a table as large, and
// a sixteenth goes to the C heap and the libraries.
static size_t addresses_for_heap(const VmOptions *options) {
  size_t others = STATE_BYTES + stack_reservation(options->stack_limit) + SIGNAL_STACK_BYTES +
                  options->code_limit * 13 / 4 + LIBRARY_BYTES + options->address_limit / 16;
  return options->address_limit > others ? options->address_limit - others : 0;
}

// Live data can reach twice the limit before a collection finds it, and a minor one holds what it
// copies twice over. So the heap may have a third of what can be resident, and the error for
// passing that comes before the kernel's kill.
VmOptions vm_options_within(Allowance allowed) {
  size_t resident = allowed.resident > LIBRARY_BYTES ? allowed.resident - LIBRARY_BYTES : 0;
  VmOptions options = {
      .stack_limit =
          at_most(at_most((size_t)1024 * MEGABYTE, resident / 8), allowed.addresses / 16),
      .code_limit = at_most((size_t)96 * MEGABYTE, allowed.addresses / 96),
      .address_limit = allowed.addresses,
      .unit_limit = SIZE_MAX,
  };
  options.heap_limit = at_most(at_most((size_t)2048 * MEGABYTE, resident / 3),
                               heap_limit_for_reservation(addresses_for_heap(&options)));
  return options;
}

VmOptions vm_default_options(void) {
  return vm_options_within(system_allowance(""));
}

static bool addresses_are_short(const VmOptions *options) {
  return heap_reservation(options->heap_limit, false) > addresses_for_heap(options);
}

// Native code runs on the Scheme stack, which has no room for signal handlers.
static void provide_signal_stack(void *memory) {
  stack_t present;
  if (sigaltstack(NULL, &present) == 0 && present.ss_flags & SS_DISABLE)
    sigaltstack(&(stack_t){.ss_sp = memory, .ss_size = SIGNAL_STACK_BYTES}, NULL);
}

static void withdraw_signal_stack(const void *memory) {
  stack_t present;
  if (sigaltstack(NULL, &present) == 0 && present.ss_sp == memory)
    sigaltstack(&(stack_t){.ss_flags = SS_DISABLE}, NULL);
}

static void *signal_stack_of(Vm *vm) {
  return (char *)vm + vm->reserved_bytes - SIGNAL_STACK_BYTES;
}

static void create_parts(void *context) {
  Vm *vm = context;
  uintptr_t stack_end = (uintptr_t)signal_stack_of(vm);
  heap_create(vm, &scheme_mutator, (uintptr_t)vm + STATE_BYTES, addresses_are_short(&vm->options));
  symbols_create(vm);
  registry_create(vm);
  jit_create(vm);
  stack_create(vm, stack_end - stack_reservation(vm->options.stack_limit));
  builtins_create(vm, load_system_value);
  sources_create(vm, note_input_file);
  ports_create(vm);
  front_create(vm);
  forks_watch(vm);
}

static void release_addresses(Vm *vm) {
  withdraw_signal_stack(signal_stack_of(vm));
  munmap(vm, vm->reserved_bytes);
}

Vm *vm_create(const VmOptions *options) {
  size_t heap_bytes = heap_reservation(options->heap_limit, addresses_are_short(options));
  size_t bytes =
      STATE_BYTES + heap_bytes + stack_reservation(options->stack_limit) + SIGNAL_STACK_BYTES;
  Vm *vm =
      mmap(NULL, bytes, PROT_READ | PROT_WRITE, MAP_PRIVATE | MAP_ANONYMOUS | MAP_NORESERVE, -1, 0);
  if (vm == MAP_FAILED)
    return NULL;
  vm->reserved_bytes = bytes;
  vm->options = *options;
  vm->count_step = 1;
  vm->notes_tail_calls = options->stress & STRESS_NOTES;
  vm->dynamic = (DynamicState){VALUE_NULL, VALUE_NULL, VALUE_NULL, VALUE_NULL};
  provide_signal_stack(signal_stack_of(vm));
  if (!catch_fatal(create_parts, vm, &(Fatality){0})) {
    vm_abandon(vm);
    errno = ENOMEM;
    return NULL;
  }
  return vm;
}

void vm_destroy(Vm *vm) {
  forks_unwatch(vm);
  extensions_destroy(vm);
  heap_finalize_all(vm);
  front_destroy(vm);
  ports_destroy(vm);
  sources_destroy(vm);
  builtins_destroy(vm);
  stack_destroy(vm);
  jit_destroy(vm);
  registry_destroy(vm);
  symbols_destroy(vm);
  heap_destroy(vm);
  release_addresses(vm);
}

void vm_abandon(Vm *vm) {
  forks_unwatch(vm);
  jit_abandon(vm);
  release_addresses(vm);
}
