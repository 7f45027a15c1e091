// Reading the file that is being loaded, and what a Guile program can see of that and do to it:
// `current-load-port` and `current-reader`.
//
// A file has no port until a program asks for one. From then on the port and the loader share their
// place, so a form may read the text that follows it.
#pragma once

#include "vm/front/environment.h"

void loading_create(Vm *vm);
void loading_destroy(Vm *vm);

// Takes a TASK_READ. Gives the form, or VALUE_EOF; and in `next`, the task that reads on.
Value read_next_form(Vm *vm, Environment *environment, Value task, Value *next);

// Which file is being loaded, and by which reader.
Value save_loading(Vm *vm);
void restore_loading(Vm *vm, Value saved);

// Has no file be current, and the next be read by Sonde's own reader.
void reset_loading(Vm *vm);

// The procedure that reads what is loaded, or #f.
Value current_reader(Vm *vm);

// As make_read_task(), until a form has reached the offset `end`.
Value make_part_task(Vm *vm, Environment *environment, Cursor cursor, size_t end);
