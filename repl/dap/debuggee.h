// The debuggee: the half of `sonde dap` that runs in the program, as a service of its host.
//
// It is a guest session whose console is an editor, so it shares the REPL's debugger, in
// hooks/debug/. It answers the requests that the adapter passes on: in a visit while the program
// runs, and in a loop at a stop.
#pragma once

#include "repl/dap/protocol.h"
#include "repl/dap/references.h"
#include "repl/remote/connection.h"

#define CANCELLED_MESSAGE "cancelled" // The protocol's own word, which editors know.

typedef struct Debuggee {
  Console console; // First, so that a pointer to it is one to the debuggee.
  Connection *connection;
  json_t *request; // That is being answered, and its
  json_t *response;
  json_t *breakpoints;     // As the editor was last told of them; see breakpoints.c.
  ARRAY(ThreadId) threads; // Those that it has been told of, oldest first.
  Cursor typed;            // The end of the source that holds what the user has typed.

  // What the editor has asked for.
  size_t first_line; // 0 or 1, like the next.
  size_t first_column;
  bool stops_on_entry;
  bool only_runs; // It wants no stop of any kind.
  bool wants_pause;

  // While the program is stopped.
  const Stop *stop; // Otherwise null.
  References references;
  bool is_resuming;
} Debuggee;

// Fills the body of a response, or raises an error to refuse. `arguments` may be null. The
// debuggee's session and ports are the current ones.
typedef void RequestHandler(Vm *vm, Debuggee *debuggee, const json_t *arguments, json_t *body);

typedef struct EditorRequest {
  const char *command;
  RequestHandler *answer;
  bool needs_stop;
} EditorRequest;

// In requests.c.

// It raises an error if the command is unknown.
const EditorRequest *find_editor_request(Vm *vm, const char *command);

// The body of the response to `initialize`.
void describe_capabilities(Vm *vm, json_t *body);

// The `message` of a response to a request that has not returned.
const char *failure_reason(Vm *vm, const Outcome *outcome);

// In debuggee.c.

// Sends a message to the editor, and releases it.
void tell_editor(Vm *vm, Debuggee *debuggee, json_t *message);

// What the user has typed, as syntax; several forms become a `begin`. It raises if there is none.
Value read_typed_form(Vm *vm, Debuggee *debuggee, const char *text, size_t length);

// In breakpoints.c.

RequestHandler set_line_breakpoints, set_function_breakpoints, set_error_breakpoints;

// Adds the kinds of stop that `setExceptionBreakpoints` chooses among.
void describe_error_filters(Vm *vm, json_t *array);

// The editor's number for a trap.
size_t breakpoint_id(Value trap);

// Tells the editor of those that have moved, or whose procedures have been defined.
void announce_changed_breakpoints(Vm *vm, Debuggee *debuggee);

// In frames.c.

RequestHandler list_threads, list_frames, list_scopes, show_source_text;

// Tells the editor of the threads that have started or ended since the last stop.
void announce_threads(Vm *vm, Debuggee *debuggee);

// In variables.c.

RequestHandler list_variables, evaluate_typed_form;
