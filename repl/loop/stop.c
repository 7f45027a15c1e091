// A handler only notes why the program is to stop. The level opens later, in open_stop().
#include "repl/loop/stop.h"

#include "hooks/debug/traps.h"
#include "hooks/trace/line.h"
#include "profiler/sampler/recorder.h"
#include "repl/loop/interval.h"
#include "repl/loop/repl.h"
#include "repl/session/diagnostic.h"
#include "repl/session/session.h"
#include "repl/session/text.h"
#include "vm/api/code.h"
#include "vm/api/eval.h"
#include "vm/api/io.h"
#include "vm/api/values.h"

enum {
  MAX_STOPS = 32, // Each takes a few of the VM's nested calls.
};

// Several reasons may meet at one place. Its values are roots.
typedef struct Reasons {
  Session *session; // That the level is for.
  Value trap;       // The first that was reached, or #f.
  Value call;       // Of a built-in, as a list; or #f.
  Arrival arrival;  // Zeroed if no step ended.
  bool is_pause;
} Reasons;

typedef struct Stops {
  Visitor visitor; // First, so that a pointer to it is one to the whole.
  bool is_prepared;
  bool serves_own_session;
  Session *guest;             // Or null.
  StopHandler *usual_handler; // For traps that are no session's.
  Session *stepper;           // Whose step is under way.
  Session *pausing;           // Who is to get the visit that is wanted.
  Reasons reasons;
  Value entering; // The trap of a procedure that has yet to reach its first stop point, or #f
                  // for a pause. A root.
  Value callee;   // A string: what the present step waits for. A root.
  size_t count;   // Of the levels that are open.
} Stops;

static const Reasons no_reasons = {NULL, VALUE_FALSE, VALUE_FALSE,
                                   .arrival = {.result = VALUE_FALSE}};

static Stops *get_stops(Vm *vm) {
  static const ExtensionClass class = {sizeof(Stops), NULL};
  return vm_extension(vm, &class);
}

// Saying where and why.

// Whether an error is that of a built-in with no frame. One in C has none; and one in Scheme has
// made a tail call, if the newest frame is the user's.
static bool lacks_frame(Vm *vm, const ErrorObject *error, Value continuation) {
  ShownFrame newest;
  return is_symbol(error->who) && find_shown_frame(vm, continuation, 0, &newest) &&
         newest.procedure->name != error->who &&
         (error->arguments != VALUE_FALSE || is_user_code(vm, newest.procedure));
}

void show_level_builtin(Vm *vm, Port *port, const Level *level, size_t columns) {
  Value value = level->cause.value;
  if (is_stop(level) && is_pair(value))
    show_frameless_call(vm, port, procedure_code(car(value))->name, cdr(value), columns);
  else if (is_error(value) && lacks_frame(vm, as_error(value), level->cause.continuation))
    show_frameless_call(vm, port, as_error(value)->who, as_error(value)->arguments, columns);
}

static void show_return(Vm *vm, Port *port, const char *callee, Value result) {
  const char *nothing = result == VALUE_UNSPECIFIED ? " #<unspecified>"
                        : result_count(result) == 0 ? " no values"
                                                    : "";
  port_printf(vm, port, "Returned from %s:%s\n", styled(vm, port, STYLE_NAME, callee), nothing);
  // Nobody asked for these values, so at a terminal each gets a line. `$N` has the whole.
  if (!port_is_terminal(port)) {
    session_show_values(vm, result, false);
    return;
  }
  for (size_t i = 0; result != VALUE_UNSPECIFIED && i < result_count(result); i++) {
    size_t used = session_label_value(vm, port, result_at(result, i));
    port_printf(vm, port, "%s\n",
                bounded_text(vm, result_at(result, i), columns_left(port_columns(port), used)));
  }
}

static void show_reasons(Vm *vm, Port *port, const Stops *stops) {
  const Reasons *reasons = &stops->reasons;
  if (reasons->is_pause)
    port_write_c(vm, port, "Paused.\n");
  if (reasons->arrival.has_jumped)
    port_write_c(vm, port, "The call was left by an escape or an exception.\n");
  if (reasons->arrival.stride == STRIDE_RETURN)
    show_return(vm, port, string_to_utf8(vm, stops->callee, NULL), reasons->arrival.result);
  if (reasons->trap != VALUE_FALSE)
    port_printf(vm, port, "Stopped by trap %lld: %s\n",
                (long long)fixnum_value(as_trap(reasons->trap)->number),
                trap_name(vm, reasons->trap));
}

static void show_instruction(Vm *vm, Port *port, const Frame *frame) {
  port_printf(vm, port, "  %u  %s\n", frame->pc, instruction_text(vm, frame));
}

static Value show_stop(Vm *vm, UNUSED void *context) {
  Stops *stops = get_stops(vm);
  Session *session = session_of(vm);
  Port *port = session_of(vm)->output_port;
  session_show_flights(vm);
  fresh_line(vm, port);
  show_reasons(vm, port, stops);
  show_level_builtin(vm, port, session->level, port_columns(port));
  ShownFrame shown;
  if (find_shown_frame(vm, session->level->cause.continuation, 0, &shown)) {
    show_frame(vm, port, &shown, port_columns(port));
    show_expression(vm, port, shown_position(vm, &shown));
    if (stops->reasons.arrival.stride == STRIDE_INSTRUCTION)
      show_instruction(vm, port, &shown.newest);
  }
  if (session->input.interactive && !session->has_hinted)
    port_printf(vm, port, ",step ,next and ,finish move on; ,continue resumes; %s.\n",
                session->guest_port ? ",q lets it go" : ",abort gives up");
  session->has_hinted = true;
  return VALUE_UNSPECIFIED;
}

// The level.

// Its call from C keeps the program's state, such as the arguments of the call that was stopped.
static Value run_stop(Vm *vm, UNUSED void *context) {
  session_bind_ports(vm);
  vm_protect(vm, show_stop, NULL); // Ctrl-C may cut a large value short, and does no more.
  get_stops(vm)->reasons = no_reasons;
  return vm_propagate(vm, repl_run_level(vm));
}

// Nothing that is done at the level counts in the program's trace, profile, coverage or time.
static Outcome run_unobserved(Vm *vm) {
  Reading reading = meter_read(vm);
  recorders_suspend(vm);
  Pause pause = hooks_pause(vm);
  front_suspend(vm);
  Outcome outcome = vm_protect(vm, run_stop, NULL);
  front_resume(vm);
  hooks_resume(vm, pause);
  recorders_resume(vm);
  meter_set_back(vm, reading);
  return outcome;
}

static Value newest_trap_number(Vm *vm) {
  Value number = make_fixnum(-1);
  for (Value rest = trap_list(vm); is_pair(rest); rest = cdr(rest))
    number = as_trap(car(rest))->number;
  return number;
}

static void claim_traps_after(Vm *vm, Session *guest, Value number) {
  for (Value rest = trap_list(vm); is_pair(rest); rest = cdr(rest))
    if (fixnum_value(as_trap(car(rest))->number) > fixnum_value(number))
      ARRAY_PUSH(guest->traps, as_trap(car(rest))->number);
}

static Outcome run_level(Vm *vm, Session *session, Value continuation) {
  Stops *stops = get_stops(vm);
  size_t depth = session_depth(session);
  session_enter_level(vm,
                      &(Outcome){OUTCOME_RETURNED, stops->reasons.call, continuation, NO_POSITION});
  interval_end(vm, NULL);
  stops->count++;
  Outcome outcome = run_unobserved(vm);
  stops->count--;
  while (session_depth(session) > depth)
    session_leave_level(vm);
  return outcome;
}

// However a guest leaves, the program goes on, unless it has been told to end.
static Outcome run_guests_first_level(Vm *vm, Session *guest, Value continuation) {
  Value newest_trap = newest_trap_number(vm);
  guest->holds_program = true;
  Outcome outcome = run_level(vm, guest, continuation);
  guest->holds_program = false;
  claim_traps_after(vm, guest, newest_trap);
  if (outcome.kind == OUTCOME_INTERRUPTED && !guest->is_aborting && !vm->is_halting)
    outcome = command_done();
  guest->has_ended |= guest->is_aborting;
  Console *console = guest->input.console;
  console->note_resumption(vm, console, step_is_under_way(vm) || interval_is_planned(vm));
  return outcome;
}

static void open_stop_in(Vm *vm, Value continuation) {
  Stops *stops = get_stops(vm);
  Session *session = stops->reasons.session;
  step_cancel(vm);
  if (session->is_aborting || session->has_ended)
    return;
  if (stops->count == MAX_STOPS) {
    port_printf(vm, session->error_port, "Not stopping: %d stops are open.\n", MAX_STOPS);
    return;
  }
  Session *outer = session_switch(vm, session);
  const bool outer_pauses = outer->pauses_on_interrupt;
  outer->pauses_on_interrupt = false;
  Outcome outcome = session->guest_port && !session->holds_program
                        ? run_guests_first_level(vm, session, continuation)
                        : run_level(vm, session, continuation);
  outer->pauses_on_interrupt = outer_pauses;
  session_switch(vm, outer);
  vm_propagate(vm, outcome);
  interval_begin(vm);
}

static void open_stop(Vm *vm) {
  open_stop_in(vm, capture_continuation(vm));
}

// Handlers.

static Reasons *plan_stop(Vm *vm, Session *session) {
  Stops *stops = get_stops(vm);
  if (hooks_defer(vm, open_stop))
    stops->reasons = no_reasons;
  stops->reasons.session = session;
  return &stops->reasons;
}

static void on_arrival(Vm *vm, const Arrival *arrival) {
  plan_stop(vm, get_stops(vm)->stepper)->arrival = *arrival;
}

static void on_entry(Vm *vm, UNUSED const Arrival *arrival) {
  const Stops *stops = get_stops(vm);
  Reasons *reasons = plan_stop(vm, stops->stepper);
  reasons->trap = stops->entering;
  reasons->is_pause = stops->entering == VALUE_FALSE;
}

// Null for a trap at a line.
static const Code *callee_of(Vm *vm, Value trap, const HookEvent *event) {
  if (event->kind == HOOK_APPLY)
    return procedure_code(vm->procedure);
  Frame frame;
  return trap_kind(trap) == TRAP_CALL && frame_newest(vm, &frame) ? frame.code : NULL;
}

static void stop_at_entry(Vm *vm, Session *session, const Code *callee, Value trap) {
  get_stops(vm)->entering = trap;
  get_stops(vm)->stepper = session;
  step_into(vm, callee, on_entry);
}

// Null if the trap is no session's.
static Session *session_for(Vm *vm, Value trap) {
  const Stops *stops = get_stops(vm);
  Session *guest = stops->guest;
  if (guest && guest->holds_program)
    return guest;
  for (size_t i = 0; guest && i < guest->traps.count; i++)
    if (guest->traps.items[i] == as_trap(trap)->number)
      return guest;
  return stops->serves_own_session ? own_session(vm) : NULL;
}

// A procedure of the user's stops a little later than its call, at its first step.
static void on_trap(Vm *vm, Value trap, const HookEvent *event) {
  Session *session = session_for(vm, trap);
  if (!session) {
    if (get_stops(vm)->usual_handler)
      get_stops(vm)->usual_handler(vm, trap, event);
    return;
  }
  const Code *callee = callee_of(vm, trap, event);
  if (callee && callee->origin == ORIGIN_USER) {
    stop_at_entry(vm, session, callee, trap);
    return;
  }
  Reasons *reasons = plan_stop(vm, session);
  if (reasons->trap == VALUE_FALSE)
    reasons->trap = trap;
  if (callee)
    reasons->call = cons(vm, vm->procedure, make_list(vm, vm->argument_count, vm->arguments));
}

void stop_after(Vm *vm, Stride stride, const Frame *caller, const char *callee) {
  get_stops(vm)->callee = callee ? string_from_c(vm, callee) : VALUE_FALSE;
  get_stops(vm)->stepper = session_of(vm);
  step_begin(vm, stride, caller, on_arrival);
}

// Pauses.

void pause_program(Vm *vm, Session *session, const Visit *visit) {
  const Code *callee = visit->call == VALUE_FALSE ? NULL : procedure_code(car(visit->call));
  if (callee && callee->origin == ORIGIN_USER && !hooks_are_handling(vm)) {
    stop_at_entry(vm, session, callee, VALUE_FALSE);
    return;
  }
  Reasons *reasons = &get_stops(vm)->reasons;
  *reasons = (Reasons){session, VALUE_FALSE, visit->call, no_reasons.arrival, .is_pause = true};
  open_stop_in(vm, visit->continuation);
}

static bool wants_pause(Vm *vm, Visitor *visitor) {
  Stops *stops = (Stops *)visitor;
  Session *own = own_session(vm);
  stops->pausing = own->wants_pause ? own : interval_expired(vm);
  if (stops->pausing == own)
    own->wants_pause = false;
  return stops->pausing != NULL;
}

static void run_pause(Vm *vm, Visitor *visitor, const Visit *visit) {
  Stops *stops = (Stops *)visitor;
  Session *session = stops->pausing;
  interval_end(vm, NULL);
  pause_program(vm, session, visit);
}

// Sessions.

static Stops *prepare_stops(Vm *vm) {
  Stops *stops = get_stops(vm);
  if (stops->is_prepared)
    return stops;
  stops->is_prepared = true;
  stops->visitor = (Visitor){wants_pause, .run = run_pause};
  visitor_add(vm, &stops->visitor);
  heap_add_root(vm, &stops->reasons.trap);
  heap_add_root(vm, &stops->reasons.call);
  heap_add_root(vm, &stops->reasons.arrival.result);
  heap_add_root(vm, &stops->entering);
  heap_add_root(vm, &stops->callee);
  stops->usual_handler = set_stop_handler(vm, on_trap);
  return stops;
}

void stops_enable(Vm *vm) {
  prepare_stops(vm)->serves_own_session = true;
}

bool stops_admit(Vm *vm, Session *guest) {
  Stops *stops = prepare_stops(vm);
  if (stops->guest)
    return false;
  stops->guest = guest;
  return true;
}

void stops_dismiss(Vm *vm) {
  Stops *stops = get_stops(vm);
  Session *guest = stops->guest;
  ASSERT(!guest->holds_program);
  interval_end(vm, guest);
  if (stops->stepper == guest)
    step_cancel(vm);
  stops->guest = NULL;
  while (guest->traps.count > 0) {
    Value trap = trap_find(vm, guest->traps.items[--guest->traps.count]);
    if (trap != VALUE_FALSE)
      trap_delete(vm, trap);
  }
  free(guest->traps.items);
}
