// A handler only notes why the program is to stop. The stop opens later, in open_planned_stop().
#include "hooks/debug/stops.h"

#include "hooks/debug/traps.h"
#include "vm/api/values.h"

typedef struct Stops {
  bool is_prepared;
  Debugger *own;              // Or null,
  Debugger *guest;            // like this.
  StopHandler *usual_handler; // For traps that are no debugger's.
  HookClient raise_client;
  bool watches_raises;

  Debugger *stepping; // Whose step is under way.
  // The trap of a procedure that has yet to reach its first stop point, or #f for a pause. A root.
  Value entering;
  Value callee; // A string: what the present step waits for. A root.

  Debugger *awaiting; // Who is to get the stop
  Stop planned;       // that the event in progress has led to.
} Stops;

static const Stop no_stop = {
    .cause = {OUTCOME_RETURNED, VALUE_FALSE, VALUE_FALSE, NO_POSITION},
    .trap = VALUE_FALSE,
    .raised = VALUE_UNBOUND,
    .arrival.result = VALUE_FALSE,
    .callee = VALUE_FALSE,
};

static Stops *get_stops(Vm *vm) {
  static const ExtensionClass class = {sizeof(Stops), NULL};
  return vm_extension(vm, &class);
}

// Opening a stop.

static void for_each_value(Vm *vm, Stop *stop, void (*visit)(Vm *vm, Value *value)) {
  visit(vm, &stop->cause.value);
  visit(vm, &stop->cause.continuation);
  visit(vm, &stop->trap);
  visit(vm, &stop->raised);
  visit(vm, &stop->arrival.result);
  visit(vm, &stop->callee);
}

static Outcome open_stop(Vm *vm, Debugger *debugger, Stop *stop) {
  step_cancel(vm);
  for_each_value(vm, stop, heap_add_root);
  Outcome outcome = debugger->open(vm, debugger, stop);
  for_each_value(vm, stop, heap_remove_root);
  return outcome;
}

static void open_planned_stop(Vm *vm) {
  Stops *stops = get_stops(vm);
  Stop stop = stops->planned;
  stops->planned = no_stop;
  stop.cause.continuation = capture_continuation(vm);
  if (stops->awaiting)
    vm_propagate(vm, open_stop(vm, stops->awaiting, &stop));
}

static Stop *plan_stop(Vm *vm, Debugger *debugger) {
  Stops *stops = get_stops(vm);
  if (hooks_defer(vm, open_planned_stop))
    stops->planned = no_stop;
  stops->awaiting = debugger;
  return &stops->planned;
}

static bool is_heeding(Vm *vm, Debugger *debugger) {
  return !debugger->is_heeding || debugger->is_heeding(vm, debugger);
}

// Steps.

static void on_arrival(Vm *vm, const Arrival *arrival) {
  const Stops *stops = get_stops(vm);
  Stop *stop = plan_stop(vm, stops->stepping);
  stop->arrival = *arrival;
  stop->callee = stops->callee;
}

void stop_after(Vm *vm, Debugger *debugger, Stride stride, const Frame *caller,
                const char *callee) {
  get_stops(vm)->callee = callee ? string_from_c(vm, callee) : VALUE_FALSE;
  get_stops(vm)->stepping = debugger;
  step_begin(vm, stride, caller, on_arrival);
}

void stop_at_start(Vm *vm, Debugger *debugger) {
  get_stops(vm)->stepping = debugger;
  step_into_program(vm, on_arrival);
}

static void on_entry(Vm *vm, UNUSED const Arrival *arrival) {
  const Stops *stops = get_stops(vm);
  Stop *stop = plan_stop(vm, stops->stepping);
  stop->trap = stops->entering;
  stop->is_pause = stops->entering == VALUE_FALSE;
}

static void stop_at_entry(Vm *vm, Debugger *debugger, const Code *callee, Value trap) {
  get_stops(vm)->entering = trap;
  get_stops(vm)->stepping = debugger;
  step_into(vm, callee, on_entry);
}

// Traps.

// Null for a trap at a line.
static const Code *callee_of(Vm *vm, Value trap, const HookEvent *event) {
  if (event->kind == HOOK_APPLY)
    return procedure_code(vm->procedure);
  Frame frame;
  return trap_kind(trap) == TRAP_CALL && frame_newest(vm, &frame) ? frame.code : NULL;
}

// Null if the trap is no debugger's.
static Debugger *debugger_for(const Stops *stops, Value trap) {
  Debugger *guest = stops->guest;
  if (guest && guest->holds_program)
    return guest;
  for (size_t i = 0; guest && i < guest->traps.count; i++)
    if (guest->traps.items[i] == as_trap(trap)->number)
      return guest;
  return stops->own;
}

// A procedure of the user's stops a little later than its call, at its first step.
static void on_trap(Vm *vm, Value trap, const HookEvent *event) {
  const Stops *stops = get_stops(vm);
  Debugger *debugger = debugger_for(stops, trap);
  if (!debugger && stops->usual_handler)
    stops->usual_handler(vm, trap, event);
  if (!debugger || !is_heeding(vm, debugger))
    return;
  const Code *callee = callee_of(vm, trap, event);
  if (callee && callee->origin == ORIGIN_USER) {
    stop_at_entry(vm, debugger, callee, trap);
    return;
  }
  Stop *stop = plan_stop(vm, debugger);
  if (stop->trap == VALUE_FALSE)
    stop->trap = trap;
  if (callee)
    stop->cause.value = cons(vm, vm->procedure, make_list(vm, vm->argument_count, vm->arguments));
}

Value newest_trap_number(Vm *vm) {
  Value number = make_fixnum(-1);
  for (Value rest = trap_list(vm); is_pair(rest); rest = cdr(rest))
    number = as_trap(car(rest))->number;
  return number;
}

void claim_traps_after(Vm *vm, Debugger *guest, Value number) {
  for (Value rest = trap_list(vm); is_pair(rest); rest = cdr(rest))
    if (fixnum_value(as_trap(car(rest))->number) > fixnum_value(number))
      ARRAY_PUSH(guest->traps, as_trap(car(rest))->number);
}

// Pauses.

void stop_for_pause(Vm *vm, Debugger *debugger, const Visit *visit) {
  const Code *callee = visit->call == VALUE_FALSE ? NULL : procedure_code(car(visit->call));
  if (callee && callee->origin == ORIGIN_USER && !hooks_are_handling(vm)) {
    stop_at_entry(vm, debugger, callee, VALUE_FALSE);
    return;
  }
  Stop stop = no_stop;
  stop.cause = (Outcome){OUTCOME_RETURNED, visit->call, visit->continuation, NO_POSITION};
  stop.is_pause = true;
  vm_propagate(vm, open_stop(vm, debugger, &stop));
}

// Errors.

// At a limit of the stack or the heap, the frames have been dropped before the error is raised.
static bool has_dropped_frames(Value raised) {
  return is_error(raised) && (as_error(raised)->kind == make_fixnum(ERROR_STACK_LIMIT) ||
                              as_error(raised)->kind == make_fixnum(ERROR_HEAP_LIMIT));
}

static void on_raise(Vm *vm, UNUSED HookClient *client, const HookEvent *event) {
  Debugger *guest = get_stops(vm)->guest;
  if (!is_heeding(vm, guest) || has_dropped_frames(*event->condition))
    return;
  Stop *stop = plan_stop(vm, guest);
  stop->raised = *event->condition;
  stop->cause.value = is_error(stop->raised) ? stop->raised : VALUE_FALSE;
}

void stop_at_raises(Vm *vm, bool is_wanted) {
  Stops *stops = get_stops(vm);
  ASSERT(stops->guest);
  if (is_wanted == stops->watches_raises)
    return;
  stops->watches_raises = is_wanted;
  if (is_wanted)
    hooks_attach(vm, &stops->raise_client);
  else
    hooks_detach(vm, &stops->raise_client);
}

Outcome stop_at_failure(Vm *vm, Outcome outcome) {
  Debugger *guest = get_stops(vm)->guest;
  if (outcome.kind != OUTCOME_RAISED || outcome.position == NO_POSITION || !guest ||
      !guest->wants_failures)
    return outcome;
  Stop stop = no_stop;
  stop.cause = outcome;
  stop.raised = outcome.value;
  Outcome ending = open_stop(vm, guest, &stop);
  step_cancel(vm);
  return ending.kind == OUTCOME_EXITED ? ending : stop.cause;
}

// Debuggers.

static Stops *prepare_stops(Vm *vm) {
  Stops *stops = get_stops(vm);
  if (stops->is_prepared)
    return stops;
  stops->is_prepared = true;
  stops->raise_client.on[HOOK_RAISE] = on_raise;
  for_each_value(vm, &stops->planned, heap_add_root);
  heap_add_root(vm, &stops->entering);
  heap_add_root(vm, &stops->callee);
  stops->usual_handler = set_stop_handler(vm, on_trap);
  return stops;
}

void stops_serve(Vm *vm, Debugger *own) {
  prepare_stops(vm)->own = own;
}

bool stops_admit(Vm *vm, Debugger *guest) {
  Stops *stops = prepare_stops(vm);
  if (stops->guest)
    return false;
  stops->guest = guest;
  return true;
}

void stops_dismiss(Vm *vm) {
  Stops *stops = get_stops(vm);
  Debugger *guest = stops->guest;
  ASSERT(!guest->holds_program);
  if (stops->stepping == guest)
    step_cancel(vm);
  if (stops->awaiting == guest) // A visit inside a trap's condition has come in between.
    stops->awaiting = NULL;
  stop_at_raises(vm, false);
  stops->guest = NULL;
  while (guest->traps.count > 0) {
    Value trap = trap_find(vm, guest->traps.items[--guest->traps.count]);
    if (trap != VALUE_FALSE)
      trap_delete(vm, trap);
  }
  free(guest->traps.items);
}
