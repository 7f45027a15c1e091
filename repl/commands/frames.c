// The commands that look at the frames of a stop or an error.
#include "repl/loop/stop.h"
#include "repl/session/backtrace.h"
#include "repl/session/command.h"
#include "repl/session/diagnostic.h"
#include "repl/session/text.h"
#include "repl/session/threads.h"
#include "vm/api/values.h"

enum {
  USUAL_ROWS = 40
};

static _Noreturn void refuse(Vm *vm, const Invocation *invocation, const char *message) {
  raise_error_at(vm, invocation->place, ERROR_GENERAL, VALUE_NULL, "%s", message);
}

static Level *present_level(Vm *vm, const Invocation *invocation) {
  Level *level = session_of(vm)->level;
  if (!level)
    refuse(vm, invocation, "there is no stop or error to look at");
  return level;
}

// The frame with this number, or else the oldest.
static ShownFrame frame_numbered(Vm *vm, const Invocation *invocation, size_t number) {
  const Outcome *error = &present_level(vm, invocation)->cause;
  ShownFrame shown;
  if (!find_shown_frame(vm, error->continuation, number, &shown))
    refuse(vm, invocation,
           is_error_of_kind(error->value, ERROR_HEAP_LIMIT)
               ? "this error's frames were dropped, to free the data that they held"
               : "this error left no frames");
  return shown;
}

static size_t count_operand(Vm *vm, const Invocation *invocation, int64_t least, size_t otherwise) {
  if (invocation->operands == VALUE_NULL)
    return otherwise;
  Value count = car(invocation->operands);
  if (!is_fixnum(count) || fixnum_value(count) < least)
    raise_error_at(vm, invocation->places[0], ERROR_GENERAL, LIST(vm, count),
                   "expected an integer of at least %d, got", (int)least);
  return fixnum_value(count);
}

// `,backtrace` and `,locals`

enum {
  BACKTRACE_FULL,
  BACKTRACE_WIDTH,
};

static const Option backtrace_options[] = {
    [BACKTRACE_FULL] = {"full?", OPTION_BOOLEAN, "#t",
                        .summary = "show each frame's variables too"},
    [BACKTRACE_WIDTH] = {"width", OPTION_INTEGER, "200", "cut values to fit this many columns",
                         .minimum = 20, .maximum = 100000},
    {0},
};

static size_t chosen_columns(const Invocation *invocation, size_t option) {
  size_t usual = port_columns(as_port(invocation->port));
  return option_integer(&invocation->options, option, (int64_t)usual);
}

static Outcome run_backtrace(Vm *vm, const Invocation *invocation) {
  frame_numbered(vm, invocation, 0);
  const Outcome *error = &present_level(vm, invocation)->cause;
  Port *port = as_port(invocation->port);
  BacktraceLayout layout = {
      .rows = count_operand(vm, invocation, 1, USUAL_ROWS),
      .folds_recursion = invocation->operands == VALUE_NULL,
      .with_variables = option_boolean(&invocation->options, BACKTRACE_FULL, false),
      .columns = chosen_columns(invocation, BACKTRACE_WIDTH),
  };
  show_level_builtin(vm, port, present_level(vm, invocation), layout.columns);
  show_error_backtrace(vm, port, error, layout);
  return command_done();
}

const Command backtrace_command = {
    .name = "backtrace",
    .aliases = {"bt"},
    .usage = "[COUNT] [OPTION...]",
    .summary = "show the calls that led here, newest first",
    .description = "Recursion is folded; with COUNT, that many frames are shown as they are.\n"
                   "A procedure that made a tail call has no frame, and no number. It is shown if\n"
                   "the code leaves no doubt of it; (tail calls) stands for unknown ones.\n",
    .example = ",backtrace 10 #:full? #t",
    .operands = OPERANDS_DATA,
    .maximum = 1,
    .options = backtrace_options,
    .run = run_backtrace,
};

static Outcome run_threads(Vm *vm, const Invocation *invocation) {
  const Level *level = session_of(vm)->level;
  BacktraceLayout layout = {
      .rows = USUAL_ROWS,
      .folds_recursion = true,
      .with_variables = option_boolean(&invocation->options, BACKTRACE_FULL, false),
      .columns = chosen_columns(invocation, BACKTRACE_WIDTH),
  };
  Visit here = {level ? level->cause.continuation : VALUE_FALSE, .call = VALUE_FALSE};
  show_threads(vm, as_port(invocation->port), &here, layout);
  return command_done();
}

const Command threads_command = {
    .name = "threads",
    .usage = "[OPTION...]",
    .summary = "show each thread's calls, and what it waits for",
    .description = "Threads that wait alike at one place are shown once.\n",
    .example = ",threads #:full? #t",
    .options = backtrace_options,
    .run = run_threads,
};

static Outcome run_locals(Vm *vm, const Invocation *invocation) {
  ShownFrame shown = frame_numbered(vm, invocation, present_level(vm, invocation)->selected);
  show_locals(vm, as_port(invocation->port), &shown, chosen_columns(invocation, 0));
  return command_done();
}

const Command locals_command = {
    .name = "locals",
    .usage = "[OPTION...]",
    .summary = "show the selected frame's variables",
    .example = ",locals #:width 200",
    .options = &backtrace_options[BACKTRACE_WIDTH],
    .run = run_locals,
};

// Selecting a frame.

static Outcome select_frame(Vm *vm, const Invocation *invocation, const ShownFrame *shown) {
  Port *port = as_port(invocation->port);
  present_level(vm, invocation)->selected = shown->number;
  show_frame(vm, port, shown, port_columns(port));
  show_source(vm, port, shown_position(vm, shown));
  return command_done();
}

static Outcome run_up(Vm *vm, const Invocation *invocation) {
  size_t from = present_level(vm, invocation)->selected;
  ShownFrame shown = frame_numbered(vm, invocation, from + count_operand(vm, invocation, 1, 1));
  if (shown.number > from)
    return select_frame(vm, invocation, &shown);
  port_write_c(vm, as_port(invocation->port), "Already at the oldest frame.\n");
  return command_done();
}

const Command up_command = {
    .name = "up",
    .usage = "[COUNT]",
    .summary = "select the caller's frame",
    .example = ",up 2",
    .operands = OPERANDS_DATA,
    .maximum = 1,
    .run = run_up,
};

static Outcome run_down(Vm *vm, const Invocation *invocation) {
  size_t from = present_level(vm, invocation)->selected;
  size_t count = count_operand(vm, invocation, 1, 1);
  ShownFrame shown = frame_numbered(vm, invocation, from > count ? from - count : 0);
  if (shown.number < from)
    return select_frame(vm, invocation, &shown);
  port_write_c(vm, as_port(invocation->port), "Already at the newest frame.\n");
  return command_done();
}

const Command down_command = {
    .name = "down",
    .usage = "[COUNT]",
    .summary = "select the callee's frame",
    .example = ",down 2",
    .operands = OPERANDS_DATA,
    .maximum = 1,
    .run = run_down,
};

static Outcome run_frame(Vm *vm, const Invocation *invocation) {
  size_t number = count_operand(vm, invocation, 0, present_level(vm, invocation)->selected);
  ShownFrame shown = frame_numbered(vm, invocation, number);
  if (shown.number != number)
    raise_error_at(vm, invocation->places[0], ERROR_GENERAL, VALUE_NULL,
                   "expected a frame from 0 to %zu, got %zu", shown.number, number);
  return select_frame(vm, invocation, &shown);
}

const Command frame_command = {
    .name = "frame",
    .aliases = {"fr"},
    .usage = "[NUMBER]",
    .summary = "show the selected frame, or select one by number",
    .example = ",frame 3",
    .operands = OPERANDS_DATA,
    .maximum = 1,
    .run = run_frame,
};

// `,error-message`

static Outcome run_error_message(Vm *vm, const Invocation *invocation) {
  if (is_stop(present_level(vm, invocation)))
    refuse(vm, invocation, "this level is a stop, not an error; ,frame shows where it is");
  show_failure(vm, as_port(invocation->port), &present_level(vm, invocation)->cause);
  return command_done();
}

const Command error_message_command = {
    .name = "error-message",
    .aliases = {"error"},
    .summary = "show this level's error again",
    .example = ",error-message",
    .run = run_error_message,
};
