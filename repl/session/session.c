// The session's state, which hangs off the VM.
#include "repl/session/session.h"

#include "hooks/trace/flight.h"
#include "repl/session/text.h"
#include "vm/api/eval.h"
#include "vm/api/io.h"
#include "vm/api/values.h"
#include "vm/base/memory.h"

typedef struct Sessions {
  Session own;
  Session *current;
  size_t value_count; // All sessions bind their values in one top level.
} Sessions;

static void destroy_sessions(Vm *vm, void *state) {
  Session *session = &((Sessions *)state)->own;
  while (session->level)
    session->level = level_close(vm, session->level);
}

static Sessions *sessions_of(Vm *vm) {
  static const ExtensionClass class = {sizeof(Sessions), destroy_sessions};
  Sessions *sessions = vm_extension(vm, &class);
  if (!sessions->current) {
    sessions->own =
        (Session){standard_input(vm), standard_output(vm), .error_port = standard_error(vm)};
    sessions->current = &sessions->own;
  }
  return sessions;
}

Session *session_of(Vm *vm) {
  return sessions_of(vm)->current;
}

Session *own_session(Vm *vm) {
  return &sessions_of(vm)->own;
}

Session *session_switch(Vm *vm, Session *session) {
  Session *outer = session_of(vm);
  sessions_of(vm)->current = session;
  return outer;
}

void session_give_port(Vm *vm, Session *session, const Value *port) {
  *session = (Session){standard_input(vm), as_port(*port), as_port(*port), .guest_port = port};
}

void session_bind_ports(Vm *vm) {
  const Value *port = session_of(vm)->guest_port;
  bind_current_ports(vm, port ? (Value[]){open_memory_input(vm, "", 0, PORT_TEXTUAL), *port, *port}
                              : NULL);
}

void session_enter_level(Vm *vm, const Outcome *cause) {
  Session *session = session_of(vm);
  session->level = level_open(vm, session->level, cause);
}

void session_quit_level(Vm *vm) {
  Session *session = session_of(vm);
  session_leave_level(vm);
  session->has_ended |= session->guest_port && !session->level;
}

void session_leave_level(Vm *vm) {
  Session *session = session_of(vm);
  if (session->level)
    session->level = level_close(vm, session->level);
  else
    session->has_ended = true;
}

// Gives the name, or null if the session keeps no values.
static const char *bind_value(Vm *vm, Value value) {
  if (session_of(vm)->forgets_values)
    return NULL;
  const char *name = scratch_printf(vm, "$%zu", ++sessions_of(vm)->value_count);
  front_define(vm, intern_c(vm, name), value);
  return name;
}

size_t session_label_value(Vm *vm, Port *port, Value value) {
  fresh_line(vm, port);
  const char *name = bind_value(vm, value);
  if (!name)
    return 0;
  port_printf(vm, port, "%s = ", styled(vm, port, STYLE_NAME, name));
  return strlen(name) + strlen(" = ");
}

static bool is_port_of_session(Vm *vm, const Port *port) {
  return port == session_of(vm)->output_port || port == session_of(vm)->error_port;
}

Outcome session_show_flights(Vm *vm) {
  return flights_show_and_bind(vm, &(CallBinder){is_port_of_session, bind_value});
}

static PrintStyle value_style(Vm *vm) {
  return front_dialect(vm) == DIALECT_GUILE ? PRINT_GUILE_WRITE : PRINT_WRITE;
}

// Nothing is collected while the program's printers run, since the caller holds values.
static void write_with_own_printers(Vm *vm, Value value) {
  Value rest = print_until_own_printer(vm, standard_output(vm), value, value_style(vm));
  if (rest == VALUE_NULL)
    return;
  Value arguments[] = {rest, standard_output_value(vm), VALUE_FALSE};
  Value finish = system_value(vm, "%print-rest");
  heap_pause(vm);
  Outcome outcome = vm_call(vm, finish, COUNT_OF(arguments), arguments);
  heap_resume(vm);
  vm_propagate(vm, outcome);
}

void session_show_values(Vm *vm, Value result, bool uses_own_printers) {
  Port *port = session_of(vm)->output_port;
  for (size_t i = 0; result != VALUE_UNSPECIFIED && i < result_count(result); i++) {
    session_label_value(vm, port, result_at(result, i));
    if (uses_own_printers && port == standard_output(vm))
      write_with_own_printers(vm, result_at(result, i));
    else
      print_to_port(vm, port, result_at(result, i), value_style(vm));
    port_write_c(vm, port, "\n");
  }
}

bool session_flush(Vm *vm) {
  const Session *session = session_of(vm);
  return session->guest_port ? port_flush_or_report(vm, session->output_port) : ports_flush(vm);
}

bool interrupt_take(Vm *vm) {
  own_session(vm)->wants_pause = false;
  return atomic_fetch_and(&vm->requests, ~(unsigned)REQUEST_INTERRUPT) & REQUEST_INTERRUPT;
}
