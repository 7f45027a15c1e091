// `sonde top`: the hottest procedures of a recording, again and again as it grows.
//
// Each record is read once, and of the timeline only the last seconds are kept, so following a run
// costs the same in its tenth hour as in its first.
#include "profiler/recording/reader.h"
#include "profiler/views/view.h"
#include "repl/commands/recording.h"
#include "repl/commands/remote.h"
#include "repl/session/text.h"
#include "vm/api/run.h"
#include "vm/api/values.h"

#include <inttypes.h>
#include <poll.h>
#include <termios.h>
#include <unistd.h>

#define RECENT_NANOSECONDS (2 * NANOSECONDS_PER_SECOND)

enum {
  USUAL_INTERVAL = 1000, // In milliseconds, like the next three.
  LONGEST_INTERVAL = 3600000,
  POLL_PERIOD = 50,
  PATIENCE = 500, // With a file that has no writer and does not grow.

  USUAL_ROWS = 20,
  LINES_AROUND_ROWS = 5,
};

enum {
  TOP_INTERVAL,
  TOP_COUNT,
  TOP_LIMIT,
};

static const Option top_options[] = {
    [TOP_INTERVAL] = {"interval", OPTION_INTEGER, "250", "milliseconds between tables (1000)",
                      .minimum = POLL_PERIOD, .maximum = LONGEST_INTERVAL},
    [TOP_COUNT] = {"count", OPTION_INTEGER, "1", "stop after this many tables", .minimum = 1,
                   .maximum = FIXNUM_MAX},
    [TOP_LIMIT] = {"limit", OPTION_LIMIT, "50", "print this many rows (20, or a screenful)",
                   .minimum = 1, .maximum = FIXNUM_MAX},
    {.name = NULL},
};

typedef struct Top {
  const Invocation *invocation;
  const char *name;  // Of the recording.
  uint64_t deadline; // On CLOCK_MONOTONIC.
  Reader *reader;
  Port *port;
  bool redraws;
  bool takes_keys;
  bool quits;
  int64_t tables;
  int64_t last_sign_of_life;
} Top;

static int64_t milliseconds_now(void) {
  return (int64_t)(clock_nanoseconds(CLOCK_MONOTONIC) / NANOSECONDS_PER_MILLISECOND);
}

// One table.

typedef struct TopRow {
  const Procedure *procedure;
  uint64_t recent; // Nanoseconds of self time, like the next.
  uint64_t overall;
} TopRow;

static int compare_rows(const void *first, const void *second) {
  const TopRow *a = first, *b = second;
  int order = falling(a->recent, b->recent);
  order = order ? order : falling(a->overall, b->overall);
  return order ? order : rising((uintptr_t)a->procedure, (uintptr_t)b->procedure);
}

// A row for each procedure, hottest first. The timeline has only the recent samples, and none of
// them counts as now if the program `is_idle`.
static TopRow *top_rows(Vm *vm, const Profile *profile, bool is_idle, uint64_t *recent) {
  TopRow *rows = SCRATCH(vm, TopRow, profile->procedures.count);
  const Context *contexts = profile->contexts.nodes.items;
  for (size_t i = 0; i < profile->procedures.count; i++)
    rows[i].procedure = &profile->procedures.items[i];
  for (size_t i = 0; i < profile->contexts.nodes.count; i++)
    rows[contexts[i].procedure].overall += contexts[i].self.nanoseconds;
  for (size_t i = 0; !is_idle && i < profile->timeline.samples.count; i++) {
    const Sample *sample = &profile->timeline.samples.items[i];
    rows[contexts[sample->context].procedure].recent += sample->nanoseconds;
    *recent += sample->nanoseconds;
  }
  qsort(rows, profile->procedures.count, sizeof *rows, compare_rows);
  return rows;
}

static size_t row_limit(const Top *top, bool is_idle) {
  int64_t around = LINES_AROUND_ROWS + (is_idle ? 1 : 0);
  int64_t rows = top->redraws ? (int64_t)terminal_size(top->port).rows - around : 0;
  return (size_t)option_integer(&top->invocation->options, TOP_LIMIT, rows > 0 ? rows : USUAL_ROWS);
}

static void print_rows(Vm *vm, const Top *top, const Profile *profile, bool is_idle) {
  uint64_t recent = 0;
  // In wall mode a wait has samples of its own.
  const TopRow *rows = top_rows(vm, profile, is_idle && profile->mode != MODE_WALL, &recent);
  size_t limit = row_limit(top, is_idle);
  size_t count = 0;
  size_t width = 0;
  for (; count < limit && count < profile->procedures.count && rows[count].overall > 0; count++)
    width = widen_for(width, procedure_label(vm, rows[count].procedure));

  port_printf(vm, top->port, "%s\n",
              styled(vm, top->port, STYLE_TITLE, " % now   % all   seconds  procedure"));
  for (const TopRow *row = rows; row < rows + count; row++)
    port_printf(vm, top->port, "%6.2f  %6.2f %9.2f  %s  %s\n", percent_of(row->recent, recent),
                percent_of_total(profile, row->overall), to_seconds(row->overall),
                padded(vm, procedure_label(vm, row->procedure), width),
                procedure_place(vm, row->procedure));
}

// The wait's built-in, and the newest of the user's frames beneath it.
static const char *wait_place(Vm *vm, const Profile *profile) {
  const Context *contexts = profile->contexts.nodes.items;
  const Procedure *builtin = NULL;
  for (ContextId at = profile->wait.context; at != ROOT_CONTEXT; at = contexts[at].parent) {
    const Procedure *procedure = &profile->procedures.items[contexts[at].procedure];
    Position position = profile->locations.items[contexts[at].location].position;
    if (procedure->kind == PROCEDURE_BUILTIN)
      builtin = procedure;
    else if (builtin && position != NO_POSITION)
      return scratch_printf(vm, "%s, called by %s at %s", procedure_label(vm, builtin).text,
                            procedure_label(vm, procedure).text, line_place(vm, profile, position));
  }
  return builtin ? procedure_label(vm, builtin).text : "the REPL";
}

// A line on why the program takes no samples; or null if it does. `time` is the present in the run.
static const char *idle_line(Vm *vm, const Profile *profile, uint64_t time) {
  time = time > profile->elapsed ? time : profile->elapsed;
  if (is_waiting(profile))
    return scratch_printf(vm, "Waiting for %.1f seconds in %s",
                          to_seconds(time) - to_seconds(profile->wait.since),
                          wait_place(vm, profile));
  if (time - profile->elapsed > RECENT_NANOSECONDS)
    return scratch_printf(vm, "No samples for %.1f seconds: it may be waiting in a foreign call",
                          to_seconds(time - profile->elapsed));
  return NULL;
}

// Wrapping is off while it draws, so that a long name cannot push the top off the screen.
static void print_table(Vm *vm, Top *top, const Profile *profile, const char *state,
                        uint64_t time) {
  if (top->redraws)
    port_write_c(vm, top->port, "\033[H\033[J\033[?7l");
  else if (top->tables > 0)
    port_write_c(vm, top->port, "\n");
  port_printf(vm, top->port, "%s\n%s: %.1f seconds, %" PRIu64 " samples, %.0f%% in GC\n",
              safe_text(vm, profile->title ? profile->title : top->name), state,
              to_seconds(profile->elapsed), profile->total.samples,
              percent_of_total(profile, profile->total.gc_nanoseconds));
  const char *idle = idle_line(vm, profile, time);
  if (idle)
    port_printf(vm, top->port, "%s\n", idle);
  print_rows(vm, top, profile, idle != NULL);
  if (top->redraws)
    port_write_c(vm, top->port, "\033[?7h");
  port_flush(vm, top->port);
  top->tables++;
  heap_collect(vm, false); // For the scratch memory.
}

// Following.

static void pause_briefly(Vm *vm, Top *top) {
  struct pollfd keyboard = {.fd = top->takes_keys ? STDIN_FILENO : -1, .events = POLLIN};
  char key;
  if (poll(&keyboard, 1, POLL_PERIOD) > 0)
    top->quits = read(STDIN_FILENO, &key, 1) != 1 || key == 'q';
  check_interrupt(vm);
}

// Reads what is there, but for no longer than `deadline` allows. Returns false if no more will
// come.
static bool read_news(Vm *vm, Top *top, int64_t deadline) {
  bool has_writer = reader_has_writer(top->reader);
  while (reader_next(vm, top->reader)) {
    reader_keep_recent(top->reader, RECENT_NANOSECONDS);
    top->last_sign_of_life = milliseconds_now();
    if (top->last_sign_of_life > deadline)
      return true;
  }
  if (has_writer)
    top->last_sign_of_life = milliseconds_now();
  return reader_state(top->reader) == READER_WAITING &&
         milliseconds_now() < top->last_sign_of_life + PATIENCE;
}

static const Profile *sampled_profile(Vm *vm, const Top *top, const Profile *profile) {
  if (profile && !mode_has_clock(profile->mode))
    raise_error(vm, ERROR_FILE, VALUE_NULL, "%s is %s, which has no samples to rank", top->name,
                profile->mode == MODE_TRACE ? "a call trace" : "a profile of the heap");
  return profile;
}

static void print_last_table(Vm *vm, Top *top) {
  const Profile *profile = sampled_profile(vm, top, reader_last_profile(vm, top->reader));
  print_table(vm, top, profile, profile->damage ? "Cut short" : "Finished", profile->elapsed);
  warn_if_partial(vm, profile, top->name);
}

static Value follow(Vm *vm, void *context) {
  Top *top = context;
  const OptionValues *options = &top->invocation->options;
  int64_t interval = option_integer(options, TOP_INTERVAL, USUAL_INTERVAL);
  int64_t count = option_integer(options, TOP_COUNT, INT64_MAX);
  int64_t next_table = top->last_sign_of_life = milliseconds_now();
  while (!top->quits && top->tables < count && clock_nanoseconds(CLOCK_MONOTONIC) < top->deadline) {
    int64_t deadline = milliseconds_now() + interval;
    if (!read_news(vm, top, deadline)) {
      print_last_table(vm, top);
      break;
    }
    const Profile *profile = sampled_profile(vm, top, reader_profile(top->reader));
    int64_t now = milliseconds_now();
    if (profile && now >= next_table && (now > deadline || reader_has_writer(top->reader))) {
      print_table(vm, top, profile, top->takes_keys ? "Running (q quits)" : "Running",
                  present_time(profile));
      next_table = now + interval;
    }
    if (now <= deadline)
      pause_briefly(vm, top);
  }
  return VALUE_UNSPECIFIED;
}

static Outcome show_top(Vm *vm, const Invocation *invocation, const char *path, const char *name) {
  uint64_t nanoseconds = (uint64_t)invocation->remote.nanoseconds;
  Top top = {invocation, name,
             nanoseconds ? clock_nanoseconds(CLOCK_MONOTONIC) + nanoseconds : UINT64_MAX,
             open_growing_recording(vm, path), .port = as_port(invocation->port)};
  top.redraws = port_is_terminal(top.port) && terminal_takes_escapes();

  struct termios usual;
  top.takes_keys =
      top.redraws && tcgetpgrp(STDIN_FILENO) == getpgrp() && tcgetattr(STDIN_FILENO, &usual) == 0;
  if (top.takes_keys) {
    struct termios keys = usual;
    keys.c_lflag &= ~(ICANON | ECHO);
    tcsetattr(STDIN_FILENO, TCSANOW, &keys);
  }
  Outcome outcome = vm_protect(vm, follow, &top);
  if (top.takes_keys)
    tcsetattr(STDIN_FILENO, TCSANOW, &usual);
  if (outcome.kind != OUTCOME_INTERRUPTED) // Ctrl-C is a usual way to leave.
    vm_propagate(vm, outcome);
  return command_done();
}

static Outcome run_top(Vm *vm, const Invocation *invocation) {
  return show_top(vm, invocation, invocation->words[0], invocation->words[0]);
}

static Outcome run_top_remotely(Vm *vm, const Invocation *invocation) {
  MemoryFile file = make_memory_file(vm);
  Client *client =
      client_open(vm, invocation->remote.pid,
                  (Asking){{.service = SERVICE_PROFILE}, .descriptor = file.descriptor});
  show_top(vm, invocation, file.path, "the recording");
  return command_exit(client_follow(vm, client, as_port(invocation->port), 1));
}

const Command top_subcommand = {
    .name = "top",
    .usage = "REC [OPTION...]",
    .summary = "follow a growing recording, or a running program",
    .description =
        "`% now` is each procedure's share of self time in the last two seconds of the run.\n"
        "While the program waits, a line says where.\n"
        "It ends when the program does; q or Ctrl-C leaves sooner.\n",
    .example = "sonde top run.sonde",
    .operands = OPERANDS_RECORDING,
    .minimum = 1,
    .maximum = 1,
    .options = top_options,
    .run = run_top,
    .run_remote = run_top_remotely,
    .remote_flag_count = REMOTE_FOR + 1,
};
