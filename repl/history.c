// Readline's history file. A time stamp precedes each entry, which is how it tells an entry of
// several lines from several entries.
#include "repl/history.h"

#include "vm/builtins/print.h"

#include <errno.h>
#include <limits.h>
#include <stdbool.h>
#include <stdio.h>
#include <stdlib.h>
#include <string.h>

#include <readline/history.h>

enum {
  KEPT_ENTRIES = 2000
};

static char path[PATH_MAX]; // Empty if the history is not saved.

void history_load(void) {
  const char *chosen = getenv("SONDE_HISTORY");
  const char *home = getenv("HOME");
  if (chosen)
    snprintf(path, sizeof path, "%s", chosen);
  else if (home)
    snprintf(path, sizeof path, "%s/.sonde_history", home);

  history_write_timestamps = true;
  history_comment_char = ';'; // With the usual #, a line such as #0=(a) would pass for a stamp.
  if (*path && read_history(path) == 0 && history_length > 2 * KEPT_ENTRIES) {
    stifle_history(KEPT_ENTRIES);
    write_history(path);
    unstifle_history();
  }
}

void history_remember(Vm *vm, const char *entry) {
  const HIST_ENTRY *last = history_get(history_base + history_length - 1);
  bool is_blank = entry[strspn(entry, " \t\n")] == '\0';
  if (is_blank || (last && strcmp(last->line, entry) == 0))
    return;
  add_history(entry);
  if (!*path)
    return;
  int error = append_history(1, path);
  if (error == ENOENT)
    error = write_history(path);
  if (error) {
    (void)fputs("sonde: cannot save the history in ", stderr);
    print_escaped(vm, stderr, path);
    (void)fprintf(stderr, ": %s\n", strerror(error));
    *path = '\0';
  }
}
