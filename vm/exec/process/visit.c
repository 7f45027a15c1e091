#include "vm/exec/process/visit.h"

#include "vm/exec/continuation.h"
#include "vm/exec/driver.h"
#include "vm/exec/thread/scheduler.h"
#include "vm/object/make.h"
#include "vm/object/shelter.h"

#include <errno.h>

enum {
  STRESS_PERIOD = 7
};

void visitor_add(Vm *vm, Visitor *visitor) {
  visitor->next = vm->visitors;
  vm->visitors = visitor;
}

void visitor_remove(Vm *vm, Visitor *visitor) {
  Visitor **link = &vm->visitors;
  while (*link && *link != visitor)
    link = &(*link)->next;
  if (*link)
    *link = visitor->next;
}

static bool can_visit(const Vm *vm) {
  return vm->run && vm->heap->pauses == 0 && stack_is_whole(vm) && !vm->is_halting;
}

bool visit_is_due(const Vm *vm) {
  return vm->requests & REQUEST_VISIT && can_visit(vm);
}

typedef struct Entering {
  Visitor *visitor;
  Visit visit;
} Entering;

static Value enter(Vm *vm, void *context) {
  Entering *entering = context;
  const SavedState *saved = &vm->run->saved;
  if (is_procedure(saved->procedure) && procedure_code(saved->procedure) == vm->run->callee)
    entering->visit.call =
        cons(vm, saved->procedure, make_list(vm, saved->argument_count, saved_arguments(saved)));
  entering->visit.continuation = outer_continuation(vm);
  entering->visitor->run(vm, entering->visitor, &entering->visit);
  return VALUE_UNSPECIFIED;
}

static void make_visit(Vm *vm, Visitor *visitor, bool in_builtin) {
  Entering entering = {visitor, {VALUE_FALSE, VALUE_FALSE, in_builtin}};
  Outcome outcome = {.value = VALUE_FALSE, .continuation = VALUE_FALSE};
  Value *roots[] = {&entering.visit.continuation, &entering.visit.call, &outcome.value,
                    &outcome.continuation};
  const bool awaits_child = vm->awaits_child;
  const unsigned bans = vm->collection_bans;
  vm->awaits_child = false;
  vm->collection_bans = 0;
  for (size_t i = 0; i < COUNT_OF(roots); i++)
    heap_add_root(vm, roots[i]);
  Shelter shelter;
  if (in_builtin)
    shelter_begin(vm, &shelter);
  const bool was_waiting = thread_set_wait_aside(vm);
  threads_hold(vm);
  outcome = vm_protect(vm, enter, &entering);
  threads_release(vm);
  if (outcome.kind == OUTCOME_INTERRUPTED && current_thread_id(vm) != MAIN_THREAD) {
    vm_request(vm, REQUEST_INTERRUPT); // It only happened to find this thread running.
    outcome.kind = OUTCOME_RETURNED;
  }
  if (was_waiting)
    thread_take_up_wait(vm, outcome.kind == OUTCOME_RETURNED || outcome.kind == OUTCOME_RAISED);
  if (in_builtin)
    shelter_end(vm, &shelter);
  for (size_t i = COUNT_OF(roots); i-- > 0;)
    heap_remove_root(vm, roots[i]);
  if (outcome.kind != OUTCOME_RAISED)
    vm_propagate(vm, outcome);
  vm_request(vm, REQUEST_FIND_FRAME);
  vm->collection_bans = bans;
  vm->awaits_child = awaits_child;
}

static void collect(Vm *vm, UNUSED Visitor *self, UNUSED const Visit *visit) {
  heap_collect(vm, false);
}

static void visit(Vm *vm, bool in_builtin) {
  if (UNLIKELY(vm->options.stress & STRESS_VISITS) && can_visit(vm) &&
      ++vm->run_count % STRESS_PERIOD == 0)
    make_visit(vm, &(Visitor){.run = collect}, in_builtin);
  if (LIKELY(!visit_is_due(vm)))
    return;
  atomic_fetch_and(&vm->requests, ~(unsigned)REQUEST_VISIT);
  const int program_errno = errno;
  for (Visitor *visitor = vm->visitors; visitor; visitor = visitor->next) {
    if (visitor->is_wanted(vm, visitor))
      make_visit(vm, visitor, in_builtin);
  }
  errno = program_errno;
}

void visit_at_safepoint(Vm *vm) {
  visit(vm, false);
  if (vm->requests & REQUEST_FIND_FRAME)
    atomic_fetch_and(&vm->requests, ~(unsigned)REQUEST_FIND_FRAME);
}

void visit_in_builtin(Vm *vm) {
  visit(vm, true);
}
