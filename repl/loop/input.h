// The REPL's input: lines from the editor or a pipe, gathered in the source `<repl>`.
//
// Lines are taken only when needed, so a program that reads standard input gets the ones that
// follow it. Functions that wait or read may raise, and Ctrl-C ends them. None collects.
#pragma once

#include "repl/session/session.h"
#include "vm/api/code.h"

// Without a console, lines come from the session's input port.
Input input_open(Vm *vm, Console *console, bool interactive);
void input_close(Input *input);

// Moves to the next character that is not a blank or in a line comment, and returns it; or
// PORT_EOF. If all has been dealt with, it shows `prompt` and waits.
int input_next(Vm *vm, Input *input, const char *prompt);

// Whether nothing but blanks or a comment is left on the line. Passes over the blanks.
bool input_at_line_end(Vm *vm, Input *input);

// Takes the text up to one of `ends` or the end of the line, in scratch memory.
char *input_take_until(Vm *vm, Input *input, const char *ends);

// Waits until every bracket is closed. A form is read only then, so that one with a fault is
// dropped whole, and one of many lines is read once.
void input_finish_entry(Vm *vm, Input *input);

// The next form, as syntax; VALUE_EOF if only comments are left.
Value input_read(Vm *vm, Input *input);

// Drops all that has been taken and not dealt with.
void input_discard(Vm *vm, Input *input);

// Answers: what is typed at a terminal for a program that reads standard input.

typedef struct AnswerPlace {
  uint64_t line;
  uint64_t column;
  size_t offset; // In the port's buffer. Reading bytes moves only this.
} AnswerPlace;

AnswerPlace input_answer_place(Vm *vm);

// Call it after an evaluation. If that has read an answer and left only the blanks and the Enter
// that ended it, they are dropped, so that the next evaluation that reads waits for its own answer.
// What was not touched since `before` stays, since it may belong to a program that is stopped.
void input_end_answer(Vm *vm, const Input *input, AnswerPlace before);
