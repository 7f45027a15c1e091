// The adapter's side of the talk with the editor: requests come on standard input, and messages and
// the program's output go to standard output. Nothing here raises or collects.
#pragma once

#include "repl/dap/stream.h"
#include "vm/api/io.h"

// Text that is shown in the editor.
typedef struct OutputFeed {
  const char *category;
  int descriptor; // Of the pipe that it comes from; or NO_DESCRIPTOR.
  Sink unsent;    // The first bytes of a character, whose others have yet to come.
} OutputFeed;

typedef struct EditorLink {
  // For what the debugger itself says. First, so that a pointer to it is one to the link.
  Outlet outlet;
  OutputFeed console;
  OutputFeed output; // The launched program's,
  OutputFeed errors; // like this.
  Sink received;
  size_t sent_count;
  bool has_left; // The editor has closed one of its ends.
} EditorLink;

EditorLink link_open(void);
void link_close(EditorLink *link);

// Reads standard input once, into `received`.
void link_receive(EditorLink *link);

// Sends a message after all that the program has written so far, and releases it.
void link_send(Vm *vm, EditorLink *link, json_t *message);

// Sends what a pipe holds. `is_last` says that nothing more will come, so the pipe is closed.
void link_relay(Vm *vm, EditorLink *link, OutputFeed *feed, bool is_last);
