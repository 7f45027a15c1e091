// What the REPL remembers between evaluations: numbered values, levels and settings.
#pragma once

#include "hooks/debug/stops.h"
#include "repl/session/brackets.h"
#include "repl/session/meter.h"
#include "vm/api/code.h"
#include "vm/api/io.h"
#include "vm/api/run.h"

typedef enum Edit {
  EDIT_ACCEPTED,
  EDIT_INTERRUPTED,
  EDIT_ENDED, // By Ctrl-D, or because the terminal or the client has gone.
} Edit;

// What gives a session its lines, when that is not its input port: the editor, or a client.
typedef struct Console {
  // Shows the prompt and takes a line, which the caller frees. A pasted one may hold newlines. An
  // entry is the lines that make up one piece of input.
  Edit (*read_line)(Vm *vm, struct Console *self, const char *prompt, bool begins_entry,
                    char **line);
  // The program goes on from the session's last stop, and `will_stop` after a step or a time. It
  // may be null.
  void (*note_resumption)(Vm *vm, struct Console *self, bool will_stop);
  // Talks to the user at a stop in place of the REPL, and ends as repl_run_level() does. It runs
  // inside vm_protect(), and may be null.
  Outcome (*run_stop)(Vm *vm, struct Console *self, const Stop *stop);
} Console;

// Where a session stands in what has been typed; see repl/loop/input.h.
typedef struct Input {
  Console *console; // Or null.
  bool interactive;
  bool ended;         // The pipe is empty, or the user pressed Ctrl-D in this entry.
  int prompt_columns; // Of the entry's first line.
  Cursor cursor;      // What lies before it has been dealt with.
  size_t entry_start; // The offset of the lines that were taken since all was last dealt with,
  Brackets brackets;  // and their state.
} Input;

typedef struct Session {
  // The session talks to its user through these ports, whatever the program makes current. They
  // start as the standard ports.
  Port *input_port;
  Port *output_port;
  Port *error_port;
  // A guest is the session of a client in another process. This is the root that holds its one
  // port for output and errors; for the process's own session it is null.
  const Value *guest_port;

  Debugger debugger;
  Input input;
  Level *level; // Null at the top.
  bool forgets_values;
  bool has_failed;  // Some error went uncaught.
  bool is_aborting; // Every stopped evaluation is being ended.
  bool has_ended;
  bool has_hinted;                   // At the commands of a stop.
  volatile bool pauses_on_interrupt; // It is running code that Ctrl-C is to pause, and not to end.
  // The handlers of signals set these, in the process's own session.
  volatile bool wants_pause;
  volatile int halting_signal; // That has halted the program, or 0.
  VmOptions at_start;
  Reading used_at_stops;
} Session;

// The current session, and the process's own.
Session *session_of(Vm *vm);
Session *own_session(Vm *vm);

// Makes a session the current one, and returns the one that was.
Session *session_switch(Vm *vm, Session *session);

// Makes a zeroed session a guest.
void session_give_port(Vm *vm, Session *session, const Value *port);

// Makes the session's ports the current ones, until the innermost vm_protect() ends. A guest's code
// finds no input, so that it cannot take the program's.
void session_bind_ports(Vm *vm);

static inline size_t session_depth(const Session *session) {
  return session->level ? session->level->depth : 0;
}

void session_enter_level(Vm *vm, const Outcome *cause);

// Leaving the top ends the session.
void session_leave_level(Vm *vm);

// The same, as a user asks for it: leaving its first level also ends a guest.
void session_quit_level(Vm *vm);

// Binds the next `$N` to a value, and writes `$N = `. Returns how many columns that takes.
size_t session_label_value(Vm *vm, Port *port, Value value);

// As flights_show_all(). Each of the slowest calls that a summary shows there gets a `$N`.
Outcome session_show_flights(Vm *vm);

// Writes each of the values that `result` stands for, labelled, on the output port.
// With `uses_own_printers`, a record's printer is called if it has one.
void session_show_values(Vm *vm, Value result, bool uses_own_printers);

// As ports_flush(). A guest flushes only its own port, so that the program's cannot hold it up.
bool session_flush(Vm *vm);

// Withdraws an interrupt or a pause that no evaluation has taken, and says whether there was an
// interrupt.
bool interrupt_take(Vm *vm);
