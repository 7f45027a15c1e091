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

typedef struct Stopping {
  Visitor visitor;  // First, so that a pointer to it is one to the whole.
  Session *pausing; // Who is to get the visit that is wanted.
  size_t count;     // Of the levels that are open.
} Stopping;

static Stopping *get_stopping(Vm *vm) {
  static const ExtensionClass class = {sizeof(Stopping), NULL};
  return vm_extension(vm, &class);
}

// Saying where and why.

void show_level_builtin(Vm *vm, Port *port, const Level *level, size_t columns) {
  FramelessCall call = level_frameless_call(vm, level);
  if (call.name != VALUE_FALSE)
    show_frameless_call(vm, port, call.name, call.arguments, columns);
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

static void show_reasons(Vm *vm, Port *port, const Stop *stop) {
  if (stop->is_pause)
    port_write_c(vm, port, "Paused.\n");
  if (stop->arrival.has_jumped)
    port_write_c(vm, port, "The call was left by an escape or an exception.\n");
  if (stop->arrival.stride == STRIDE_RETURN)
    show_return(vm, port, string_to_utf8(vm, stop->callee, NULL), stop->arrival.result);
  if (stop->trap != VALUE_FALSE)
    port_printf(vm, port, "Stopped by trap %lld: %s\n",
                (long long)fixnum_value(as_trap(stop->trap)->number), trap_name(vm, stop->trap));
}

static void show_instruction(Vm *vm, Port *port, const Frame *frame) {
  port_printf(vm, port, "  %u  %s\n", frame->pc, instruction_text(vm, frame));
}

static Value show_stop(Vm *vm, void *context) {
  const Stop *stop = context;
  Session *session = session_of(vm);
  Port *port = session_of(vm)->output_port;
  session_show_flights(vm);
  fresh_line(vm, port);
  show_reasons(vm, port, stop);
  if (current_thread_id(vm) != MAIN_THREAD)
    port_printf(vm, port, "This is thread %u; ,threads shows them all.\n", current_thread_id(vm));
  show_level_builtin(vm, port, session->level, port_columns(port));
  ShownFrame shown;
  if (find_shown_frame(vm, session->level->cause.continuation, 0, &shown)) {
    show_frame(vm, port, &shown, port_columns(port));
    show_expression(vm, port, shown_position(vm, &shown));
    if (stop->arrival.stride == STRIDE_INSTRUCTION)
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
static Value run_stop(Vm *vm, void *stop) {
  session_bind_ports(vm);
  Console *console = session_of(vm)->input.console;
  if (console && console->run_stop)
    return vm_propagate(vm, console->run_stop(vm, console, stop));
  vm_protect(vm, show_stop, stop); // Ctrl-C may cut a large value short, and does no more.
  return vm_propagate(vm, repl_run_level(vm));
}

// Nothing that is done at the level counts in the program's trace, profile, coverage or time.
static Outcome run_unobserved(Vm *vm, const Stop *stop) {
  Reading reading = meter_read(vm);
  recorders_suspend(vm);
  Pause pause = hooks_pause(vm);
  front_suspend(vm);
  Outcome outcome = vm_protect(vm, run_stop, (void *)stop);
  front_resume(vm);
  hooks_resume(vm, pause);
  recorders_resume(vm);
  meter_set_back(vm, reading);
  return outcome;
}

static Outcome run_level(Vm *vm, Session *session, const Stop *stop) {
  Stopping *stopping = get_stopping(vm);
  size_t depth = session_depth(session);
  session_enter_level(vm, &stop->cause);
  interval_end(vm, NULL);
  stopping->count++;
  Outcome outcome = run_unobserved(vm, stop);
  stopping->count--;
  while (session_depth(session) > depth)
    session_leave_level(vm);
  return outcome;
}

// However a guest leaves, the program goes on, unless it has been told to end.
static Outcome run_guests_first_level(Vm *vm, Session *guest, const Stop *stop) {
  Value newest_trap = newest_trap_number(vm);
  guest->debugger.holds_program = true;
  Outcome outcome = run_level(vm, guest, stop);
  guest->debugger.holds_program = false;
  claim_traps_after(vm, &guest->debugger, newest_trap);
  if (outcome.kind == OUTCOME_INTERRUPTED && !guest->is_aborting && !vm->is_halting)
    outcome = command_done();
  guest->has_ended |= guest->is_aborting;
  Console *console = guest->input.console;
  console->note_resumption(vm, console, step_is_under_way(vm) || interval_is_planned(vm));
  return outcome;
}

static Value decline_stop(Vm *vm, void *port) {
  port_printf(vm, port, "Not stopping: %d stops are open.\n", MAX_STOPS);
  return VALUE_UNSPECIFIED;
}

static Outcome open_stop(Vm *vm, Debugger *debugger, const Stop *stop) {
  Session *session = (Session *)((char *)debugger - offsetof(Session, debugger));
  if (session->is_aborting || session->has_ended)
    return command_done();
  if (get_stopping(vm)->count == MAX_STOPS)
    return vm_protect(vm, decline_stop, session->error_port);
  Session *outer = session_switch(vm, session);
  const bool outer_pauses = outer->pauses_on_interrupt;
  outer->pauses_on_interrupt = false;
  Outcome outcome = session->guest_port && !debugger->holds_program
                        ? run_guests_first_level(vm, session, stop)
                        : run_level(vm, session, stop);
  outer->pauses_on_interrupt = outer_pauses;
  session_switch(vm, outer);
  if (outcome.kind != OUTCOME_RETURNED)
    return outcome;
  interval_begin(vm);
  return command_done();
}

// Pauses.

static bool wants_pause(Vm *vm, Visitor *visitor) {
  Stopping *stopping = (Stopping *)visitor;
  Session *own = own_session(vm);
  stopping->pausing = own->wants_pause ? own : interval_expired(vm);
  if (stopping->pausing == own)
    own->wants_pause = false;
  return stopping->pausing != NULL;
}

static void run_pause(Vm *vm, Visitor *visitor, const Visit *visit) {
  Session *session = ((Stopping *)visitor)->pausing;
  interval_end(vm, NULL);
  stop_for_pause(vm, &session->debugger, visit);
}

// Sessions.

static Debugger *prepare_debugger(Vm *vm, Session *session) {
  Stopping *stopping = get_stopping(vm);
  if (!stopping->visitor.run) {
    stopping->visitor = (Visitor){wants_pause, .run = run_pause};
    visitor_add(vm, &stopping->visitor);
  }
  session->debugger.open = open_stop;
  return &session->debugger;
}

void stops_enable(Vm *vm) {
  stops_serve(vm, prepare_debugger(vm, own_session(vm)));
}

void admit_guest(Vm *vm, Session *guest) {
  if (!stops_admit(vm, prepare_debugger(vm, guest)))
    raise_error(vm, ERROR_FILE, VALUE_NULL, "another `sonde attach` or debugger has the program");
}

void dismiss_guest(Vm *vm, Session *guest) {
  interval_end(vm, guest);
  stops_dismiss(vm);
}
