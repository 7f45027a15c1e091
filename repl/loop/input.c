// Gathering lines into entries, and reading from them.
#include "repl/loop/input.h"

#include "repl/session/text.h"
#include "vm/api/eval.h"
#include "vm/api/run.h"
#include "vm/api/values.h"

#include <unistd.h>

static const char blanks[] = " \t\f\v\r";

Input input_open(Vm *vm, Console *console, bool interactive) {
  SourceId source = source_create(vm, "<repl>");
  source_set_dialect(vm, source, front_dialect(vm));
  return (Input){console, interactive, .cursor = source_start(source)};
}

void input_close(Input *input) {
  brackets_free(&input->brackets);
}

// Taking lines.

static void add_line(Vm *vm, Input *input, const char *line, size_t length) {
  source_append(vm, input->cursor.source, line, length);
  source_append(vm, input->cursor.source, "\n", 1);
  size_t end;
  const char *text = source_text(vm, input->cursor.source, &end);
  brackets_scan(&input->brackets, text + input->entry_start, end - input->entry_start);
}

static void take_edited_line(Vm *vm, Input *input, const char *prompt) {
  if (input->interactive) {
    fresh_line(vm, session_of(vm)->error_port);
    fresh_line(vm, session_of(vm)->output_port);
  }
  session_flush(vm);
  size_t end;
  source_text(vm, input->cursor.source, &end);
  bool begins_entry = end == input->entry_start;
  char *line;
  switch (input->console->read_line(vm, input->console, prompt, begins_entry, &line)) {
  case EDIT_ACCEPTED:
    add_line(vm, input, line, strlen(line));
    free(line);
    break;
  case EDIT_INTERRUPTED:
    vm_propagate(vm, (Outcome){.kind = OUTCOME_INTERRUPTED});
    break;
  case EDIT_ENDED:
    input->ended = true;
    break;
  }
}

static Value read_piped_line(Vm *vm, UNUSED void *context) {
  Port *port = session_of(vm)->input_port;
  while (port->flags & PORT_OPEN && threads_can_run_meanwhile(vm) && !port_is_ready(port)) {
    session_flush(vm);
    vm_propagate(vm, threads_run_until(vm, port->descriptor, NO_DEADLINE));
  }
  return port->flags & PORT_OPEN ? port_read_line(vm, port, ENDINGS_ANY) : VALUE_EOF;
}

static void take_piped_line(Vm *vm, Input *input) {
  Outcome outcome = vm_protect(vm, read_piped_line, NULL);
  input->ended = outcome.kind == OUTCOME_RAISED || outcome.value == VALUE_EOF;
  Value line = vm_propagate(vm, outcome);
  if (line != VALUE_EOF) {
    size_t length;
    const char *text = string_to_utf8(vm, line, &length);
    add_line(vm, input, text, length);
  }
}

// Returns false if the input has ended.
static bool take_line(Vm *vm, Input *input, const char *prompt) {
  if (input->ended)
    return false;
  if (input->console)
    take_edited_line(vm, input, prompt);
  else
    take_piped_line(vm, input);
  return !input->ended;
}

// Emacs sends a whole region at once, so further prompts would pile up before its value.
static bool take_further_line(Vm *vm, Input *input) {
  if (getenv("INSIDE_EMACS") && !terminal_takes_escapes())
    return take_line(vm, input, "");
  return take_line(vm, input, scratch_printf(vm, "%-*s", input->prompt_columns, "..."));
}

static bool begin_entry(Vm *vm, Input *input, const char *prompt) {
  if (input->interactive)
    input->ended = false;
  brackets_free(&input->brackets);
  input->entry_start = input->cursor.offset;
  input->prompt_columns = (int)strlen(prompt);
  return take_line(vm, input, prompt);
}

void input_finish_entry(Vm *vm, Input *input) {
  while (brackets_want_more(&input->brackets) && take_further_line(vm, input))
    continue;
}

// Reading from them.

// The byte at an offset from the cursor, or PORT_EOF beyond what has been taken.
static int peek(Vm *vm, const Input *input, size_t ahead) {
  size_t length;
  const char *text = source_text(vm, input->cursor.source, &length);
  size_t offset = input->cursor.offset + ahead;
  return offset < length ? (unsigned char)text[offset] : PORT_EOF;
}

static bool is_one_of(int byte, const char *set) {
  return byte > 0 && strchr(set, byte);
}

static void advance(Vm *vm, Input *input, size_t bytes) {
  source_skip_to(vm, &input->cursor, input->cursor.offset + bytes);
}

char *input_take_until(Vm *vm, Input *input, const char *ends) {
  size_t length = 0;
  for (int byte; (byte = peek(vm, input, length)) != PORT_EOF; length++) {
    if (byte == '\n' || is_one_of(byte, ends))
      break;
  }
  char *text = heap_scratch(vm, length + 1);
  for (size_t i = 0; i < length; i++)
    text[i] = (char)peek(vm, input, i);
  advance(vm, input, length);
  return text;
}

bool input_at_line_end(Vm *vm, Input *input) {
  while (is_one_of(peek(vm, input, 0), blanks))
    advance(vm, input, 1);
  int next = peek(vm, input, 0);
  return next == PORT_EOF || next == '\n' || next == ';';
}

int input_next(Vm *vm, Input *input, const char *prompt) {
  while (input_at_line_end(vm, input)) {
    if (peek(vm, input, 0) != PORT_EOF) {
      input_take_until(vm, input, "");
      advance(vm, input, 1);
    } else if (!begin_entry(vm, input, prompt)) {
      return PORT_EOF;
    }
  }
  return peek(vm, input, 0);
}

Value input_read(Vm *vm, Input *input) {
  do {
    input_finish_entry(vm, input);
    Value form = read_syntax_if_complete(vm, &input->cursor);
    if (form != VALUE_FALSE)
      return form;
  } while (take_further_line(vm, input));
  return read_syntax(vm, &input->cursor); // It raises the error that says what is unfinished.
}

void input_discard(Vm *vm, Input *input) {
  source_skip_to(vm, &input->cursor, SIZE_MAX);
}

// Answers.

AnswerPlace input_answer_place(Vm *vm) {
  const Port *port = session_of(vm)->input_port;
  return (AnswerPlace){port->line, port->column, port->start};
}

void input_end_answer(Vm *vm, const Input *input, AnswerPlace before) {
  Port *port = session_of(vm)->input_port;
  bool has_read =
      port->line != before.line || port->column != before.column || port->start != before.offset;
  if (!input->interactive || !has_read || !(port->flags & PORT_OPEN))
    return;
  for (size_t i = port->start; i < port->end; i++)
    if (port->buffer[i] != '\n' && !is_one_of(port->buffer[i], blanks))
      return;
  while (port->start < port->end)
    port_read_char(vm, port);
  port->eof_pending = false;
}
