// Each turn of the loop is one attempt (see attempt.h), so no fault in the input can end the
// session. One that reads a pipe or a file does end when its results can no longer be written.
#include "repl/loop/repl.h"

#include "hooks/debug/level_scope.h"
#include "hooks/debug/traps.h"
#include "repl/loop/interval.h"
#include "repl/loop/meta_command.h"
#include "repl/loop/stop.h"
#include "repl/session/attempt.h"
#include "repl/session/diagnostic.h"
#include "repl/session/session.h"
#include "repl/session/text.h"
#include "vm/api/eval.h"
#include "vm/api/io.h"
#include "vm/api/values.h"
#include "vm/base/version.h"

#include <sys/stat.h>

typedef struct Turn {
  Input *input;
  bool is_reading; // After a refusal now, it is unknown where the next form starts.
} Turn;

static const char *prompt(Vm *vm) {
  const Level *level = session_of(vm)->level;
  return level ? scratch_printf(vm, "sonde [%zu]> ", level->depth) : "sonde> ";
}

// Ctrl-D leaves one level; the end of a pipe leaves them all.
static void end_of_input(Vm *vm, Input *input) {
  if (input->interactive)
    session_quit_level(vm);
  else
    session_of(vm)->has_ended = true;
}

// `,trace f` evaluates a name, which leaves nothing to observe.
static void note_uncalled(Vm *vm, const Command *command, Value name) {
  const char *text = safe_text(vm, print_to_text(vm, name, PRINT_WRITE, NULL));
  Port *port = session_of(vm)->error_port;
  port_printf(vm, port, "%s was not called; try ,%s (%s ...)", text, command->name, text);
  if (command == &trace_command)
    port_printf(vm, port, ", or ,tracepoint %s to trace it from now on", text);
  port_write_c(vm, port, ".\n");
}

static Outcome run_meta_command(Vm *vm, Turn *turn, Invocation *invocation) {
  const Command *command = read_meta_command(vm, turn->input, invocation);
  turn->is_reading = false;
  prepare_meta_command(vm, command, invocation);
  fresh_line(vm, session_of(vm)->output_port);
  if (invocation->remote.nanoseconds > 0)
    return interval_plan(vm, command->watch, invocation);
  session_of(vm)->pauses_on_interrupt = command->runs_code && turn->input->interactive;
  Outcome outcome = command->run(vm, invocation);
  if (command->observes && is_symbol(car(invocation->operands)) &&
      outcome.kind == OUTCOME_RETURNED && is_procedure(outcome.value))
    note_uncalled(vm, command, car(invocation->operands));
  return outcome;
}

static Outcome run_expression(Vm *vm, Turn *turn) {
  Value form = input_read(vm, turn->input);
  turn->is_reading = false;
  if (form == VALUE_EOF)
    return command_done();
  Value thunk = level_compile(vm, session_of(vm)->level, form);
  session_of(vm)->pauses_on_interrupt = turn->input->interactive;
  return vm_call(vm, thunk, 0, NULL);
}

static void take_turn(Vm *vm, Attempt *attempt, void *context) {
  Turn *turn = context;
  int next = input_next(vm, turn->input, prompt(vm));
  Position place = cursor_position(&turn->input->cursor);
  traps_renew(vm);
  if (next == PORT_EOF)
    end_of_input(vm, turn->input);
  else if (next == ',')
    attempt->result = run_meta_command(vm, turn, &attempt->invocation);
  else
    attempt->result = run_expression(vm, turn);
  session_of(vm)->pauses_on_interrupt = false;
  if (!interval_is_planned(vm))
    interval_end(vm, session_of(vm));
  vm_propagate(vm, session_show_flights(vm));
  if (attempt->result.kind != OUTCOME_RETURNED)
    return;
  session_show_values(vm, attempt->result.value, true);
  level_write_back(vm, session_of(vm)->level, place);
}

// A fault in a form that `,load` or `begin` compiles late counts as one in a form that was typed.
static bool deserves_level(Vm *vm, const Verdict *verdict) {
  const Outcome *error = &verdict->outcome;
  bool is_in_text =
      is_error_of_kind(error->value, ERROR_SYNTAX) || is_error_of_kind(error->value, ERROR_READ);
  ShownFrame newest;
  return !verdict->refused &&
         (!is_in_text || find_shown_frame(vm, error->continuation, 0, &newest));
}

static void report(Vm *vm, const Outcome *outcome) {
  fresh_line(vm, session_of(vm)->output_port);
  report_failure(vm, outcome, false);
  session_of(vm)->has_failed |= outcome->kind == OUTCOME_RAISED;
}

static void enter_level(Vm *vm, const Input *input, const Outcome *error) {
  session_enter_level(vm, error);
  if (!input->interactive || session_of(vm)->level->depth > 1)
    return;
  ShownFrame newest;
  bool has_frames = find_shown_frame(vm, error->continuation, 0, &newest);
  port_printf(vm, session_of(vm)->error_port, "%s,q leaves this level.\n",
              has_frames ? ",bt shows the calls that led here; " : "");
}

static bool is_leaving_all(const Session *session) {
  return session->is_aborting || session->has_ended;
}

static Outcome next_outcome(Vm *vm, Session *session) {
  Input *input = &session->input;
  step_cancel(vm); // The evaluation may have ended before the step did.
  if (session->level)
    session->level->copies = VALUE_NULL;
  if (!session->guest_port)
    interrupt_take(vm); // A Ctrl-C that came too late for one evaluation is not meant for the next.
  session->has_ended |= vm->is_halting;
  if (vm->is_halting)
    return (Outcome){OUTCOME_INTERRUPTED, VALUE_FALSE, VALUE_FALSE, NO_POSITION};
  // An expansion that filled the heap has met no safepoint since.
  if (vm->requests & REQUEST_COLLECT)
    heap_collect(vm, false);
  Turn turn = {.input = input, .is_reading = true};
  AnswerPlace before = input_answer_place(vm);
  Verdict verdict = make_attempt(vm, take_turn, &turn);
  session->pauses_on_interrupt = false;
  input_end_answer(vm, input, before);
  const Outcome *outcome = &verdict.outcome;
  if (outcome->kind == OUTCOME_INTERRUPTED) {
    input_discard(vm, input);
    if (!turn.is_reading && !is_leaving_all(session))
      report(vm, outcome);
  } else if (outcome->kind == OUTCOME_RAISED) {
    if (turn.is_reading)
      input_discard(vm, input);
    report(vm, outcome);
    if (deserves_level(vm, &verdict))
      enter_level(vm, input, outcome);
  }
  session->has_failed |= !session_flush(vm);
  session->has_ended |= !input->interactive && session_of(vm)->output_port->has_failed;
  return *outcome;
}

Outcome repl_run_level(Vm *vm) {
  Session *session = session_of(vm);
  size_t depth = session_depth(session);
  while (!is_leaving_all(session)) {
    Outcome outcome = next_outcome(vm, session);
    if (outcome.kind == OUTCOME_EXITED || outcome.kind == OUTCOME_ESCAPED)
      return outcome;
    if (session_depth(session) < depth)
      return command_done();
  }
  return (Outcome){OUTCOME_INTERRUPTED, VALUE_FALSE, VALUE_FALSE, NO_POSITION};
}

static Outcome load_init_file(Vm *vm) {
  const char *home = getenv("HOME");
  const char *path = home ? scratch_printf(vm, "%s/.sonde", home) : NULL;
  struct stat file;
  if (!path || stat(path, &file) != 0 || !S_ISREG(file.st_mode))
    return command_done();
  Outcome outcome = front_load(vm, path);
  session_show_flights(vm);
  if (outcome.kind == OUTCOME_RAISED ||
      (outcome.kind == OUTCOME_INTERRUPTED && !is_leaving_all(session_of(vm))))
    report(vm, &outcome);
  return outcome;
}

static void run_exit_hook(Vm *vm) {
  Outcome outcome = vm->is_halting ? command_done() : front_run_exit_hook(vm);
  if (outcome.kind == OUTCOME_RAISED)
    report(vm, &outcome);
}

int repl_run(Vm *vm, Console *editor, bool with_init_file) {
  Session *session = session_of(vm);
  session->at_start = vm->options;
  session->input = input_open(vm, editor, editor != NULL);
  stops_enable(vm);
  if (session->input.interactive)
    port_write_c(vm, session_of(vm)->output_port,
                 "Sonde " SONDE_VERSION ". Type ,help for help, and ,q or Ctrl-D to leave.\n");

  Outcome outcome = with_init_file ? load_init_file(vm) : command_done();
  while (outcome.kind != OUTCOME_EXITED && !session->has_ended) {
    while (session->level)
      session_leave_level(vm);
    session->is_aborting = false;
    outcome = repl_run_level(vm);
  }
  run_exit_hook(vm);
  input_close(&session->input);
  if (outcome.kind == OUTCOME_EXITED)
    return (int)fixnum_value(outcome.value);
  return session->has_failed && !session->input.interactive ? EXIT_FAILURE : EXIT_SUCCESS;
}
