// Line editing at a terminal, on GNU readline. Readline's state is global, so there is one editor.
//
// An entry is one item of the history, and brackets match across its lines.
#pragma once

#include "repl/session/completion.h"
#include "repl/session/session.h"

// Gives the console that edits lines. Visits may come while it waits, and it raises if one does.
Console *editor_start(Vm *vm, Completer *completer);
void editor_stop(void);
