// Sonde's own flags, as against the options of a subcommand. Parsing and help follow the table.
#pragma once

#include "repl/cli/command_line.h"

typedef struct Flag {
  const char *name;
  const char *value; // Its name in the help; null if the flag takes none.
  const char *expectation;
  bool (*take)(CommandLine *line, const char *value);
  const char *summary; // Null to leave it out of the help.
} Flag;

extern const Flag flags[]; // Ends with a null name.

// They are about running code, but for those that ask about Sonde. `subcommand` may be null.
bool flag_applies(const Flag *flag, const Command *subcommand);

// What -s does, and so does a file that has no flag before it.
bool set_file(CommandLine *line, const char *path);
