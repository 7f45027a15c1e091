// The history of entries, kept in $SONDE_HISTORY or else ~/.sonde_history. Each is appended as it
// is made, so several REPLs can share the file and a crash loses nothing.
#pragma once

#include "vm/api/values.h"

void history_load(Vm *vm);

// A failure to save is reported once.
void history_remember(const char *entry);
