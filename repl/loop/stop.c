// A handler only notes why the program is to stop. The level opens later, in open_stop().
#include "repl/loop/stop.h"

#include "hooks/debug/traps.h"
#include "hooks/trace/flight.h"
#include "hooks/trace/line.h"
#include "profiler/sampler/recorder.h"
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
  Value trap;      // The first that was reached, or #f.
  Value call;      // Of a built-in, as a list; or #f.
  Arrival arrival; // Zeroed if no step ended.
} Reasons;

typedef struct Stops {
  Reasons reasons;
  Value entering; // The trap of a procedure that has yet to reach its first stop point. A root.
  Value callee;   // A string: what the present step waits for. A root.
  size_t count;   // Of the levels that are open.
  bool has_hinted;
} Stops;

static const Reasons no_reasons = {VALUE_FALSE, VALUE_FALSE, {.result = VALUE_FALSE}};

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
  const Session *session = session_of(vm);
  Port *port = session_of(vm)->output_port;
  flights_show_all(vm);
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
  if (session->input.interactive && !stops->has_hinted)
    port_write_c(vm, port,
                 ",step ,next and ,finish move on; ,continue resumes; ,abort gives up.\n");
  stops->has_hinted = true;
  return VALUE_UNSPECIFIED;
}

// The level.

// Its call from C keeps the program's state, such as the arguments of the call that was stopped.
static Value run_stop(Vm *vm, UNUSED void *context) {
  bind_standard_ports(vm);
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

static void open_stop(Vm *vm) {
  Stops *stops = get_stops(vm);
  Session *session = session_of(vm);
  step_cancel(vm);
  if (session->is_aborting || session->has_ended)
    return;
  if (stops->count == MAX_STOPS) {
    port_printf(vm, session_of(vm)->error_port, "Not stopping: %d stops are open.\n", MAX_STOPS);
    return;
  }
  size_t depth = session_depth(session);
  Outcome cause = {OUTCOME_RETURNED, stops->reasons.call, capture_continuation(vm), NO_POSITION};
  session_enter_level(vm, &cause);
  stops->count++;
  Outcome outcome = run_unobserved(vm);
  stops->count--;
  while (session_depth(session) > depth)
    session_leave_level(vm);
  vm_propagate(vm, outcome);
}

// Handlers.

static Reasons *plan_stop(Vm *vm) {
  Stops *stops = get_stops(vm);
  if (hooks_defer(vm, open_stop))
    stops->reasons = no_reasons;
  return &stops->reasons;
}

static void on_arrival(Vm *vm, const Arrival *arrival) {
  plan_stop(vm)->arrival = *arrival;
}

static void on_entry(Vm *vm, UNUSED const Arrival *arrival) {
  plan_stop(vm)->trap = get_stops(vm)->entering;
}

// Null for a trap at a line.
static const Code *callee_of(Vm *vm, Value trap, const HookEvent *event) {
  if (event->kind == HOOK_APPLY)
    return procedure_code(vm->procedure);
  Frame frame;
  return trap_kind(trap) == TRAP_CALL && frame_newest(vm, &frame) ? frame.code : NULL;
}

// A procedure of the user's stops a little later than its call, at its first step.
static void on_trap(Vm *vm, Value trap, const HookEvent *event) {
  const Code *callee = callee_of(vm, trap, event);
  if (callee && callee->origin == ORIGIN_USER) {
    get_stops(vm)->entering = trap;
    step_into(vm, callee, on_entry);
    return;
  }
  Reasons *reasons = plan_stop(vm);
  if (reasons->trap == VALUE_FALSE)
    reasons->trap = trap;
  if (callee)
    reasons->call = cons(vm, vm->procedure, make_list(vm, vm->argument_count, vm->arguments));
}

void stop_after(Vm *vm, Stride stride, const Frame *caller, const char *callee) {
  get_stops(vm)->callee = callee ? string_from_c(vm, callee) : VALUE_FALSE;
  step_begin(vm, stride, caller, on_arrival);
}

void stops_enable(Vm *vm) {
  Stops *stops = get_stops(vm);
  heap_add_root(vm, &stops->reasons.trap);
  heap_add_root(vm, &stops->reasons.call);
  heap_add_root(vm, &stops->reasons.arrival.result);
  heap_add_root(vm, &stops->entering);
  heap_add_root(vm, &stops->callee);
  set_stop_handler(vm, on_trap);
}
