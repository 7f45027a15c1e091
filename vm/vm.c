// Making and destroying a VM.
#include "vm/vm.h"

#include "vm/builtins/builtin.h"
#include "vm/builtins/port.h"
#include "vm/exec/fork.h"
#include "vm/exec/native.h"
#include "vm/exec/registry.h"
#include "vm/front/front.h"
#include "vm/front/source.h"
#include "vm/object/spaces.h"
#include "vm/object/symbol.h"

#include <errno.h>
#include <signal.h>
#include <sys/mman.h>
#include <sys/resource.h>

enum {
  SIGNAL_STACK_BYTES = MEGABYTE,
  // The Vm and its arguments, in whole pages.
  STATE_BYTES = MAX_ARGUMENTS * sizeof(Value) + MEGABYTE,
};

typedef struct Extension {
  const ExtensionClass *class;
  void *state;
  struct Extension *next;
} Extension;

VmOptions vm_default_options(void) {
  VmOptions options = {
      .heap_limit = (size_t)2048 * MEGABYTE,
      .stack_limit = (size_t)1024 * MEGABYTE,
      .unit_limit = SIZE_MAX,
  };
  // Under a limit on addresses, five eighths go to the heap and a sixteenth to the stack. Arguments
  // and native code take most of the rest, and the C heap must still have room for a full port.
  struct rlimit addresses;
  if (getrlimit(RLIMIT_AS, &addresses) == 0 && addresses.rlim_cur != RLIM_INFINITY) {
    size_t eighth = addresses.rlim_cur / 8;
    size_t heap_limit = heap_limit_for_reservation(5 * eighth);
    if (options.stack_limit > eighth / 2)
      options.stack_limit = eighth / 2 / MEGABYTE * MEGABYTE;
    if (options.heap_limit > heap_limit)
      options.heap_limit = heap_limit / MEGABYTE * MEGABYTE;
  }
  return options;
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
  heap_create(vm, (uintptr_t)vm + STATE_BYTES);
  symbols_create(vm);
  registry_create(vm);
  jit_create(vm);
  stack_create(vm, stack_end - stack_reservation(vm->options.stack_limit));
  builtins_create(vm);
  sources_create(vm);
  ports_create(vm);
  front_create(vm);
  forks_watch(vm);
}

static void release_addresses(Vm *vm) {
  withdraw_signal_stack(signal_stack_of(vm));
  munmap(vm, vm->reserved_bytes);
}

Vm *vm_create(const VmOptions *options) {
  size_t heap_bytes = heap_reservation(options->heap_limit) / MEGABYTE * MEGABYTE + MEGABYTE;
  size_t bytes =
      STATE_BYTES + heap_bytes + stack_reservation(options->stack_limit) + SIGNAL_STACK_BYTES;
  Vm *vm =
      mmap(NULL, bytes, PROT_READ | PROT_WRITE, MAP_PRIVATE | MAP_ANONYMOUS | MAP_NORESERVE, -1, 0);
  if (vm == MAP_FAILED)
    return NULL;
  vm->reserved_bytes = bytes;
  vm->options = *options;
  vm->count_step = 1;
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
  while (vm->extensions) {
    Extension *extension = vm->extensions;
    if (extension->class->destroy)
      extension->class->destroy(vm, extension->state);
    Extension **link = &vm->extensions;
    while (*link != extension)
      link = &(*link)->next;
    *link = extension->next;
    free(extension->state);
    free(extension);
  }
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

void *vm_extension(Vm *vm, const ExtensionClass *class) {
  for (Extension *extension = vm->extensions; extension; extension = extension->next) {
    if (extension->class == class)
      return extension->state;
  }
  Extension *extension = must_allocate(sizeof(Extension));
  *extension = (Extension){class, must_allocate(class->size), vm->extensions};
  vm->extensions = extension;
  return extension->state;
}
