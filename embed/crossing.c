// Crossing from the host into the VM and back, and the failures that the host is told of.
//
// The VM runs in the C locale, with fatal() caught. The host runs in its own, with the ticks of a
// wall clock held back, since they would end its system calls early.
#include "embed/attaching.h"
#include "embed/guest.h"
#include "profiler/sampler/recorder.h"
#include "vm/api/code.h"
#include "vm/api/io.h"
#include "vm/api/observe.h"
#include "vm/api/values.h"

static const char misuse[] = "a VM can be used only by its own thread, and not while it is running";

bool guest_is_callers(const sonde_vm *guest) {
  return guest && pthread_equal(guest->thread, pthread_self()) && !guest->is_running;
}

bool guest_is_usable(const sonde_vm *guest) {
  return guest_is_callers(guest) && !guest->is_broken;
}

static void give_control_to_vm(sonde_vm *guest) {
  guest->is_running = true;
  guest->host_locale = uselocale(guest->own_locale);
  if (guest->is_broken)
    return;
  doorbell_return(guest->vm);
  sample_hold(guest->vm, false);
}

static void give_control_to_host(sonde_vm *guest) {
  if (!guest->is_broken) {
    sample_hold(guest->vm, true);
    doorbell_leave(guest->vm, NULL);
  }
  uselocale(guest->host_locale);
  guest->is_running = false;
}

// Running tasks.

typedef struct Errand {
  sonde_vm *guest;
  GuestWork *work;
  void *context;
  sonde_value *result;
} Errand;

static Value begin_task(Vm *vm, void *context) {
  const Errand *errand = context;
  return errand->work(errand->guest, vm, errand->context);
}

static void note_failure(sonde_vm *guest, Outcome outcome) {
  HandleScope *scope = guest->scope;
  if (guest->keeps_failure)
    return;
  if (!scope->outer)
    outcome.continuation = VALUE_FALSE; // Its frames may fill the heap, and have nowhere to go.
  scope->failure = outcome;
  free(scope->message);
  scope->message = NULL;
}

static Value flush_output(Vm *vm, UNUSED void *context) {
  port_flush(vm, standard_output(vm));
  return VALUE_UNSPECIFIED;
}

static void make_errand(void *context) {
  Errand *errand = context;
  sonde_vm *guest = errand->guest;
  Outcome outcome = vm_protect(guest->vm, begin_task, errand);
  if (outcome.kind == OUTCOME_RETURNED)
    errand->result = make_handle(guest, guest->scope, outcome.value);
  else
    note_failure(guest, outcome);
  guest->keeps_failure = false;

  if (guest->depth > 1 || standard_output(guest->vm)->end == 0)
    return;
  outcome = vm_protect(guest->vm, flush_output, NULL);
  if (outcome.kind != OUTCOME_RETURNED && errand->result) {
    note_failure(guest, outcome);
    release_handle(guest, errand->result);
    errand->result = NULL;
  }
}

// Neither the clock nor the ports depend on the heap, which may be half collected.
void guest_break(sonde_vm *guest) {
  guest->is_broken = true;
  attaching_forbid(guest->vm);
  if (guest->vm->sample_listener)
    recorders_abandon(guest->vm);
  if (guest->vm->ports)
    ports_flush(guest->vm);
}

sonde_value *guest_run(sonde_vm *guest, GuestWork *work, void *context) {
  if (!guest_is_usable(guest))
    return NULL;
  Errand errand = {guest, work, context, NULL};
  guest->depth++;
  give_control_to_vm(guest);
  if (!catch_fatal(make_errand, &errand, &guest->fatality) && !guest->is_broken)
    guest_break(guest);
  give_control_to_host(guest);
  guest->depth--;
  return guest->is_broken ? NULL : errand.result;
}

bool guest_try(sonde_vm *guest, GuestWork *work, void *context) {
  sonde_value *result = guest_run(guest, work, context);
  sonde_release(guest, result);
  return result != NULL;
}

void guest_yield(sonde_vm *guest, void (*host_code)(void *context), void *context) {
  give_control_to_host(guest);
  without_catching_fatal(host_code, context);
  give_control_to_vm(guest);
  if (guest->is_broken) {
    Fatality cause = guest->fatality;
    fatal("%s", cause.message);
  }
}

// Failures.

void guest_raise(sonde_vm *guest, ErrorKind kind, Value irritants, const char *message) {
  Value error = make_error(guest->vm, kind, string_from_c(guest->vm, message), irritants);
  as_error(error)->who = guest->scope->name;
  raise_value(guest->vm, error);
}

void require_pointer(sonde_vm *guest, const void *pointer, const char *what) {
  if (!pointer)
    guest_raise(guest, ERROR_NULL_POINTER, VALUE_NULL,
                scratch_printf(guest->vm, "expected %s, got NULL", what));
}

static Value fail(sonde_vm *guest, UNUSED Vm *vm, void *message) {
  require_pointer(guest, message, "a message");
  guest_raise(guest, ERROR_GENERAL, VALUE_NULL, message);
}

sonde_value *sonde_fail(sonde_vm *vm, const char *message) {
  return guest_run(vm, fail, (void *)message);
}

static bool is_limit_error(Value value) {
  return is_error(value) && (as_error(value)->kind == make_fixnum(ERROR_HEAP_LIMIT) ||
                             as_error(value)->kind == make_fixnum(ERROR_STACK_LIMIT));
}

sonde_status sonde_last_status(sonde_vm *vm) {
  static const sonde_status statuses[] = {
      [OUTCOME_RETURNED] = SONDE_OK,     [OUTCOME_RAISED] = SONDE_ERROR,
      [OUTCOME_EXITED] = SONDE_EXITED,   [OUTCOME_INTERRUPTED] = SONDE_INTERRUPTED,
      [OUTCOME_ESCAPED] = SONDE_ESCAPED,
  };
  if (!guest_is_usable(vm))
    return guest_is_callers(vm) ? SONDE_BROKEN : SONDE_ERROR;
  const Outcome *failure = &vm->scope->failure;
  return is_limit_error(failure->value) ? SONDE_LIMIT : statuses[failure->kind];
}

static const char *explain(Vm *vm, const Outcome *failure) {
  switch (failure->kind) {
  case OUTCOME_RAISED:
    return condition_message(vm, failure->value);
  case OUTCOME_EXITED:
    return scratch_printf(vm, "exited with status %d", (int)fixnum_value(failure->value));
  case OUTCOME_INTERRUPTED:
    return "interrupted";
  default:
    return "escaped to a continuation";
  }
}

static Value describe_failure(sonde_vm *guest, Vm *vm, UNUSED void *context) {
  HandleScope *scope = guest->scope;
  const char *text = explain(vm, &scope->failure);
  Position position = scope->failure.position;
  scope->message = position == NO_POSITION
                       ? must_copy_text(text)
                       : must_printf("%s: %s", position_text(vm, position), text);
  return VALUE_UNSPECIFIED;
}

const char *sonde_message(sonde_vm *vm) {
  if (!guest_is_callers(vm))
    return misuse;
  if (sonde_last_status(vm) == SONDE_OK)
    return "";
  if (!vm->is_broken && !vm->scope->message) {
    vm->keeps_failure = true;
    guest_try(vm, describe_failure, NULL);
  }
  if (vm->is_broken)
    return vm->fatality.message;
  return vm->scope->message ? vm->scope->message : "the VM is too near a limit to say what failed";
}

static Value last_failure(sonde_vm *guest, UNUSED Vm *vm, UNUSED void *context) {
  const Outcome *failure = &guest->scope->failure;
  bool has_value = failure->kind == OUTCOME_RAISED || failure->kind == OUTCOME_EXITED;
  return has_value ? failure->value : VALUE_FALSE;
}

sonde_value *sonde_last_failure(sonde_vm *vm) {
  return guest_run(vm, last_failure, NULL);
}
