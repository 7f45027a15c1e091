// How a script's header starts Guile.
#pragma once

#include "vm/base/memory.h"

#include <stdbool.h>

typedef ARRAY(char *) ScriptWords; // Each is allocated.

// Adds the arguments of a script's second line, as Guile's \ switch reads them. Returns false, with
// errno set, if the file cannot be read.
bool read_second_line(const char *path, ScriptWords *words);

void split_at_blanks(const char *text, ScriptWords *words);

// It is zeroed if the file is no script for Guile, or cannot be read.
typedef struct Launch {
  bool is_guile;  // The first line names Guile,
  char *argument; // and gives it this.

  char *shell;  // Or else this shell runs the header, which has a command `exec ... guile ...`.
  char *before; // The header's text before the word that names Guile,
  char *after;  // and after it.
} Launch;

Launch read_launch(const char *path);
void launch_free(Launch *launch);

// Has the shell run the header, with Sonde and the arguments from `first` up to `end` in the place
// of Guile. `script` is its name and its arguments. It returns only if it fails, with errno set.
void launch_by_shell(const Launch *launch, char **first, char **end, char **script);
