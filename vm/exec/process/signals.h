// Sharing the process's signals between Sonde and the program.
//
// Sonde *borrows* a signal for as long as it sends that signal to itself, as for a tick or the
// doorbell. The action that the program chooses meanwhile is put aside, and the borrower's handler
// forwards what it did not send. So neither of them ever gets the other's signals.
//
// A signal that the program catches is noted, and asks for a visit (see visit.h).
#pragma once

#include "vm/object/state.h"

#include <signal.h>

// Sonde's side. A signal may be borrowed several times, always for the same action.

void signal_borrow(int number, const struct sigaction *action);
void signal_return(int number);

// For a borrower's handler. Says whether the signal was the program's, and so has been dealt with.
bool signal_forward(int number, const siginfo_t *info);

// The program's side. Only one VM of a process can change dispositions.

typedef enum Disposition {
  DISPOSITION_DEFAULT, // Which may be a handler of Sonde's, or of the host of a library.
  DISPOSITION_IGNORE,
  DISPOSITION_CATCH,
} Disposition;

Disposition signal_disposition(int number);

// Of `flags`, only those about children count. Returns an errno value, or 0.
int signal_set_disposition(Vm *vm, int number, Disposition disposition, int flags);

// Gives the signal, or each signal, the action that it had before the program changed it.
void signal_restore(Vm *vm, int number);
void signals_restore(Vm *vm);

bool signal_is_pending(const Vm *vm);

// The lowest signal that was caught and has not yet been taken; or 0.
int signal_take(Vm *vm);
