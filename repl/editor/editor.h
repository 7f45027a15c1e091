// Line editing at a terminal, on GNU readline. Readline's state is global, so there is one editor.
//
// An entry is the lines that make up one piece of input. It is one item of the history, and
// brackets match across its lines.
#pragma once

#include "vm/api/values.h"

typedef enum Edit {
  EDIT_ACCEPTED,
  EDIT_INTERRUPTED,
  EDIT_ENDED, // By Ctrl-D, or because the terminal has gone.
} Edit;

void editor_start(Vm *vm);
void editor_stop(void);

// Shows the prompt and lets the user edit a line, which the caller frees. A pasted one may hold
// newlines.
Edit editor_read_line(const char *prompt, char **line);

// Ends the entry, and saves it in the history.
void editor_end_entry(void);
