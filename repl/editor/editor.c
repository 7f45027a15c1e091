// Readline's callback interface is used, so that Ctrl-C can end a wait without a jump out of it.
#include "repl/editor/editor.h"

#include "repl/editor/history.h"
#include "repl/session/brackets.h"
#include "repl/session/session.h"
#include "repl/session/text.h"
#include "vm/base/clock.h"

#include <poll.h>
#include <signal.h>
#include <stdio.h>

#include <readline/readline.h>

#define WORD_BREAKS " \t\n()[]'`,\";"

enum {
  THREADS_TURN_NANOSECONDS = 50 * 1000 * 1000,
  BLINK_MILLISECONDS = 500
};

static struct {
  Vm *vm;
  Sink entry;  // The lines accepted so far, each with a newline.
  Sink screen; // The same as they look, with prompts; then the present prompt.
  bool line_done;
  char *line;
  Completer *completer;
  Sink matches; // Each ends in a null.
  size_t next_match;
} editor;

static struct pollfd keyboard(void) {
  return (struct pollfd){.fd = fileno(rl_instream), .events = POLLIN};
}

// Bracket matching. Readline's own sees one line, and takes #\( for a bracket.

typedef struct ScreenPlace {
  size_t row;
  size_t column;
} ScreenPlace;

static ScreenPlace screen_place(const char *text, size_t offset, size_t columns) {
  ScreenPlace place = {0};
  for (const char *line = text, *end = text + offset;;) {
    const char *newline = memchr(line, '\n', end - line);
    size_t width = text_columns(line, (newline ? newline : end) - line);
    place.row += width / columns;
    place.column = width % columns;
    if (!newline)
      return place;
    place.row++;
    line = newline + 1;
  }
}

// Rests the cursor on an earlier character until a key is pressed or a moment has passed.
static void blink(const Sink *screen, size_t offset) {
  int rows, columns;
  rl_get_screen_size(&rows, &columns);
  ScreenPlace there = screen_place(screen->bytes, offset, columns);
  size_t rows_up = screen_place(screen->bytes, screen->length, columns).row - there.row;
  struct pollfd input = keyboard();
  // rl_insert() reads ahead, so a key that is waiting may already be readline's.
  if (rows_up >= (size_t)rows || rl_pending_input || poll(&input, 1, 0) != 0)
    return;
  rl_redisplay();
  fputs("\0337", rl_outstream);
  if (rows_up > 0)
    fprintf(rl_outstream, "\033[%zuA", rows_up);
  fprintf(rl_outstream, "\033[%zuG", there.column + 1);
  fflush(rl_outstream);
  poll(&input, 1, BLINK_MILLISECONDS);
  fputs("\0338", rl_outstream);
  fflush(rl_outstream);
}

static int insert_closing_bracket(int count, int key) {
  int status = rl_insert(count, key);
  size_t before_line = editor.screen.length;
  sink_write(&editor.screen, rl_line_buffer, rl_point);
  ptrdiff_t match = matching_bracket(editor.screen.bytes, editor.screen.length);
  if (match >= 0 && count == 1)
    blink(&editor.screen, match);
  editor.screen.length = before_line;
  return status;
}

// Reading a line.

static void take_line(char *line) {
  editor.line = line;
  editor.line_done = true;
  rl_callback_handler_remove();
}

// Signals are held from the test to the wait, so that none is left waiting for the next key.
static bool wait_for_key(bool allows_visit) {
  sigset_t all, usual;
  sigfillset(&all);
  sigprocmask(SIG_BLOCK, &all, &usual);
  struct pollfd input = keyboard();
  bool signalled = rl_pending_signal() || editor.vm->requests & REQUEST_INTERRUPT ||
                   (allows_visit && visit_is_due(editor.vm));
  bool hurries = allows_visit && threads_can_run_meanwhile(editor.vm);
  bool ready = !signalled && ppoll(&input, 1, hurries ? &(struct timespec){0} : NULL, &usual) > 0;
  sigprocmask(SIG_SETMASK, &usual, NULL);
  return ready;
}

static void show_prompt(const char *prompt) {
  const Port *port = standard_output(editor.vm);
  const char *colour = style_escape(port, STYLE_PROMPT);
  char coloured[128];
  snprintf(coloured, sizeof coloured, "%c%s%c%s%c%s%c", RL_PROMPT_START_IGNORE, colour,
           RL_PROMPT_END_IGNORE, prompt, RL_PROMPT_START_IGNORE, style_escape(port, STYLE_NONE),
           RL_PROMPT_END_IGNORE);
  sink_put(&editor.screen, prompt);
  rl_reset_screen_size(); // It may have changed while a program ran.
  rl_callback_handler_install(*colour ? coloured : prompt, take_line);
}

static void end_entry(void) {
  if (editor.entry.length > 0) {
    editor.entry.bytes[editor.entry.length - 1] = '\0';
    history_remember(editor.entry.bytes);
  }
  editor.entry.length = 0;
  editor.screen.length = 0;
}

static Value allow_visit(Vm *vm, UNUSED void *context) {
  visit_in_builtin(vm);
  return VALUE_UNSPECIFIED;
}

// Readline's own handlers cannot end the threads' wait, so it is cut into pieces.
static Outcome run_others_until_key(Vm *vm) {
  if (!threads_can_run_meanwhile(vm))
    return vm_protect(vm, allow_visit, NULL);
  return threads_run_until(vm, keyboard().fd,
                           clock_nanoseconds(CLOCK_MONOTONIC) + THREADS_TURN_NANOSECONDS);
}

static Edit read_line(Vm *vm, UNUSED Console *console, const char *prompt, bool begins_entry,
                      char **line) {
  if (begins_entry)
    end_entry();
  editor.line_done = false;
  show_prompt(prompt);
  while (!editor.line_done) {
    if (wait_for_key(true)) {
      rl_callback_read_char();
      fflush(rl_outstream);
      continue;
    }
    bool suspends = rl_pending_signal() == SIGTSTP;
    rl_check_signals(); // Readline tidies up, and passes the signal on.
    if (suspends)
      rl_forced_update_display();
    if (interrupt_take(editor.vm)) {
      rl_callback_handler_remove();
      return EDIT_INTERRUPTED;
    }
    Outcome visiting = run_others_until_key(vm);
    if (visiting.kind != OUTCOME_RETURNED)
      rl_callback_handler_remove();
    vm_propagate(vm, visiting);
  }
  if (!editor.line) {
    // Readline ends the line itself, but only if it has a paste mode to leave.
    if (strcmp(rl_variable_value("enable-bracketed-paste"), "on") != 0)
      rl_crlf();
    fflush(rl_outstream);
    rl_eof_found = false;
    return EDIT_ENDED;
  }
  *line = editor.line;
  sink_printf(&editor.entry, "%s\n", *line);
  sink_printf(&editor.screen, "%s\n", *line);
  return EDIT_ACCEPTED;
}

// Completion.

// Readline frees each match.
static char *next_match(UNUSED const char *word, UNUSED int state) {
  if (editor.next_match >= editor.matches.length)
    return NULL;
  char *match = must_copy_text(sink_text(&editor.matches) + editor.next_match);
  editor.next_match += strlen(match) + 1;
  return match;
}

static char **complete(const char *word, int start, UNUSED int end) {
  size_t earlier = editor.entry.length;
  sink_write(&editor.entry, rl_line_buffer, start);
  editor.matches.length = editor.next_match = 0;
  // If it is not over, readline completes a path.
  rl_attempted_completion_over =
      editor.completer(editor.vm, sink_text(&editor.entry), word, &editor.matches);
  editor.entry.length = earlier;
  return rl_completion_matches(word, next_match);
}

// The answer to readline's "Display all?" or "--More--". Ctrl-C, or any other signal that readline
// has caught, says no; so does Ctrl-G, for which readline would jump out of list_matches().
static int read_answer(FILE *stream) {
  while (!wait_for_key(false))
    if (rl_pending_signal() || editor.vm->requests & REQUEST_INTERRUPT)
      return 'n';
  int key = rl_getc(stream);
  return key < 0 || key == ABORT_CHAR ? 'n' : key;
}

// Under the callback interface, readline takes each of its questions as answered with yes. So it
// leaves that state while it lists the matches.
static void list_matches(UNUSED char **matches, UNUSED int count, UNUSED int longest) {
  rl_completion_display_matches_hook = NULL;
  rl_getc_function = read_answer;
  RL_UNSETSTATE(RL_STATE_CALLBACK);
  rl_possible_completions(1, '?');
  if (editor.vm->requests & REQUEST_INTERRUPT)
    rl_clear_visible_line(); // Readline has shown the line again, after Ctrl-C dropped it.
  RL_SETSTATE(RL_STATE_CALLBACK);
  rl_getc_function = rl_getc;
  rl_completion_display_matches_hook = list_matches;
}

// At the start of a line there is nothing to complete, and a tab is meant as indentation.
static int indent_or_complete(int count, int key) {
  int start = rl_point;
  while (start > 0 && rl_line_buffer[start - 1] == ' ')
    start--;
  if (start == 0 || rl_line_buffer[start - 1] == '\n')
    return rl_insert(2, ' ');
  // Readline lists the matches on a second Tab, which it knows by this.
  if (rl_last_func == indent_or_complete)
    rl_last_func = rl_complete;
  return rl_complete(count, key);
}

Console *editor_start(Vm *vm, Completer *completer) {
  static Console console = {.read_line = read_line};
  editor.vm = vm;
  editor.completer = completer;
  rl_readline_name = "sonde";
  rl_change_environment = false;
  rl_persistent_signal_handlers = true;
  rl_completer_word_break_characters = WORD_BREAKS;
  rl_attempted_completion_function = complete;
  rl_completion_display_matches_hook = list_matches;
  // The user's .inputrc is read later, and so overrides these.
  rl_bind_key('\t', indent_or_complete);
  if (terminal_takes_escapes()) {
    rl_bind_key(')', insert_closing_bracket);
    rl_bind_key(']', insert_closing_bracket);
  }
  history_load(vm);
  rl_initialize();
  return &console;
}

void editor_stop(void) {
  end_entry();
  free(editor.entry.bytes);
  free(editor.screen.bytes);
  free(editor.matches.bytes);
}
