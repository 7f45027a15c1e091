// Readline's history file. A time stamp precedes each entry, which is how it tells an entry of
// several lines from several entries. Readline would lose an entry's empty lines, and take a line
// such as `;2 items` for a stamp, so in the file those lines start with a guard character.
#include "repl/editor/history.h"

#include "vm/api/io.h"
#include "vm/api/values.h"
#include "vm/base/memory.h"

#include <ctype.h>
#include <errno.h>
#include <fcntl.h>
#include <limits.h>
#include <stdbool.h>
#include <stdio.h>
#include <stdlib.h>
#include <string.h>
#include <sys/stat.h>
#include <unistd.h>

#include <readline/history.h>

enum {
  KEPT_ENTRIES = 2000,
  STAMP = ';', // With the usual #, a line such as #0=(a) would pass for a stamp.
  GUARD = '\x1f',
};

static char path[PATH_MAX]; // Empty if the history is not saved.

// Guarding lines.

static bool needs_guard(const char *line) {
  return *line == '\n' || *line == '\0' || *line == GUARD ||
         (*line == STAMP && isdigit((unsigned char)line[1]));
}

// The caller frees the result.
static char *with_guards(const char *entry) {
  char *guarded = must_allocate(2 * (strlen(entry) + 1));
  char *end = guarded;
  const char *next = entry;
  do {
    if ((next == entry || next[-1] == '\n') && needs_guard(next))
      *end++ = GUARD;
    *end++ = *next;
  } while (*next++);
  return guarded;
}

static void remove_guards(char *entry) {
  char *end = entry;
  bool starts_line = true;
  for (const char *next = entry; *next; next++) {
    if (!starts_line || *next != GUARD)
      *end++ = *next;
    starts_line = *next == '\n';
  }
  *end = '\0';
}

// Loading and saving.

static void stop_saving(const char *reason) {
  report_file_failure("save the history in", path, reason);
  *path = '\0';
}

void history_load(Vm *vm) {
  const char *chosen = getenv("SONDE_HISTORY");
  const char *home = getenv("HOME");
  if (chosen)
    snprintf(path, sizeof path, "%s", chosen);
  else if (home)
    snprintf(path, sizeof path, "%s/.sonde_history", home);
  const char *kept = why_file_is_kept(vm, path, FILE_PRIVATE);
  if (kept)
    stop_saving(scratch_printf(vm, "it is %s", kept));

  history_write_timestamps = true;
  history_comment_char = STAMP;
  if (*path && read_history(path) == 0 && history_length > 2 * KEPT_ENTRIES) {
    stifle_history(KEPT_ENTRIES);
    write_history(path);
    unstifle_history();
  }
  for (int i = 0; i < history_length; i++)
    remove_guards(history_get(history_base + i)->line);
}

// Appends the newest entry to the file, which is made if need be. Returns an errno value, or 0.
static int save_newest(void) {
  int descriptor = open(path, O_WRONLY | O_CREAT | O_CLOEXEC, S_IRUSR | S_IWUSR);
  if (descriptor < 0)
    return errno;
  close(descriptor);
  return append_history(1, path);
}

void history_remember(const char *entry) {
  const HIST_ENTRY *last = history_get(history_base + history_length - 1);
  bool is_blank = entry[strspn(entry, " \t\n")] == '\0';
  bool is_from_emacs = strncmp(entry, ",geiser ", strlen(",geiser ")) == 0;
  if (is_blank || is_from_emacs || (last && strcmp(last->line, entry) == 0))
    return;
  char *guarded = with_guards(entry);
  add_history(guarded);
  free(guarded);
  int error = *path ? save_newest() : 0;
  remove_guards(history_get(history_base + history_length - 1)->line);
  if (error)
    stop_saving(strerror(error));
}
