// Making, interrupting and destroying a host's VM.
#include "embed/attaching.h"
#include "embed/guest.h"
#include "embed/host_resources.h"
#include "vm/api/run.h"

#include <errno.h>

static bool take_limit(int64_t bytes, size_t *limit) {
  *limit = (size_t)bytes;
  return *limit >= SMALLEST_LIMIT && *limit <= LARGEST_LIMIT;
}

static bool take_setting(VmOptions *options, bool *is_attachable, int64_t setting, int64_t value) {
  switch (setting) {
  case SONDE_HEAP_LIMIT:
    return take_limit(value, &options->heap_limit);
  case SONDE_STACK_LIMIT:
    return take_limit(value, &options->stack_limit);
  case SONDE_NATIVE_CODE:
    options->jit = value ? JIT_ON : JIT_OFF;
    return value == 0 || value == 1;
  case SONDE_ATTACHABLE:
    *is_attachable = value;
    return value == 0 || value == 1;
  default:
    return false;
  }
}

static void prepare(void *context) {
  sonde_vm *guest = context;
  scope_begin(guest, &guest->outermost, VALUE_FALSE);
  set_command_line(guest->vm, 1, &program_invocation_name);
}

static void free_guest(sonde_vm *guest) {
  free_handles(guest);
  free(guest->outermost.message);
  if (guest->own_locale)
    freelocale(guest->own_locale);
  free(guest);
  host_resources_release();
}

static bool start_guest(sonde_vm *guest, const VmOptions *options) {
  guest->thread = pthread_self();
  guest->own_locale = newlocale(LC_ALL_MASK, "C", NULL);
  guest->vm = guest->own_locale ? vm_create(options) : NULL;
  if (!guest->vm)
    return false;
  if (catch_fatal(prepare, guest, &guest->fatality))
    return true;
  vm_abandon(guest->vm);
  return false;
}

sonde_vm *sonde_create(const int64_t *settings) {
  VmOptions options = vm_default_options();
  options.is_guest = true;
  bool is_attachable = false;
  for (; settings && settings[0] != SONDE_END; settings += 2) {
    if (!take_setting(&options, &is_attachable, settings[0], settings[1])) {
      errno = EINVAL;
      return NULL;
    }
  }
  sonde_vm *guest = calloc(1, sizeof *guest);
  if (!guest || !host_resources_acquire()) {
    free(guest);
    return NULL;
  }
  if (!start_guest(guest, &options)) {
    free_guest(guest);
    errno = ENOMEM;
    return NULL;
  }
  if (!is_attachable || attaching_allow(guest->vm))
    return guest;
  sonde_destroy(guest);
  errno = EBUSY;
  return NULL;
}

static void destroy_vm(void *vm) {
  attaching_end_services(vm);
  attaching_forbid(vm);
  vm_destroy(vm);
}

void sonde_destroy(sonde_vm *vm) {
  if (!guest_is_callers(vm) || vm->depth > 0)
    return;
  vm->is_running = true; // A finalizer may call the host.
  if (!vm->is_broken && !catch_fatal(destroy_vm, vm->vm, &vm->fatality))
    guest_break(vm);
  if (vm->is_broken)
    vm_abandon(vm->vm);
  free_guest(vm);
}

void sonde_interrupt(sonde_vm *vm) {
  if (vm)
    vm_request(vm->vm, REQUEST_INTERRUPT);
}
