// Making a report fit a terminal. A report that goes elsewhere has `columns` 0, and then these
// functions shorten nothing. Text must be printable, and results are in scratch memory.
#pragma once

#include "profiler/views/view.h"

// The room for one report at a terminal, which leaves the command, a value and the next prompt in
// sight. Both figures are 0 for any other port.
TerminalSize screen_room(const Port *port);

typedef void PrintView(Vm *vm, const Report *report, const View *view);

// Calls `print`, with the report's `limit` and `columns` filled in. At a terminal it may call it
// several times, with different limits, and shows one of the texts.
void print_fitted(Vm *vm, Report report, const View *view, PrintView *print);

// The text itself if it is narrow enough, and otherwise its start and `…`.
ShownName cut_to(Vm *vm, ShownName text, size_t columns);

// "b.scm:3:1" for "a/b.scm:3:1".
const char *without_folders(const char *place);

// What stands before a name in a tree, whose rows go down to `deepest`: blanks, far down the depth
// as a number, and `mark`.
const char *tree_margin(Vm *vm, const Report *report, uint32_t depth, uint32_t deepest,
                        const char *mark);

static inline const char *call_mark(bool is_tail_call) {
  return is_tail_call ? "↳ " : "";
}

// Ends a row with a name, in a column of `width`, and its place. Where room is short, the place
// loses its folders, and then the start of its file's name.
void print_name_and_place(Vm *vm, const Report *report, const char *margin, ShownName name,
                          size_t width, const char *place);

// Prints a line of prose, broken between words if it is too long.
void print_note(Vm *vm, const Report *report, const char *format, ...)
    __attribute__((format(printf, 3, 4)));
