// The command line. It is parsed before there is a VM, whose options it gives.
#pragma once

#include "repl/session/command.h"
#include "vm/base/memory.h"

enum {
  EXIT_USAGE = 2
};

typedef enum Action {
  ACTION_REPL,
  ACTION_FILE,
  ACTION_EXPRESSION,
  ACTION_RECORDING, // A subcommand with OPERANDS_RECORDING.
  ACTION_HELP,
  ACTION_VERSION,
  ACTION_REFUSE,
} Action;

// Its strings are argv's.
typedef struct CommandLine {
  Action action;
  const char *subject; // The file or the expression.
  char fault[512];     // Why it is refused.

  VmOptions vm;
  ARRAY(const char *) directories; // Of -L.
  ARRAY(const char *) preloads;    // Of -l.
  bool skips_init_file;
  bool serves_perf;

  const Command *subcommand;             // Or null.
  const char *option_texts[MAX_OPTIONS]; // At the indices of its options; null if not given.
  const char *output;                    // Of -o; or null.
  ARRAY(const char *) words;             // For ACTION_RECORDING: the operands, and then null.

  size_t argument_count; // What `command-line` returns.
  char **arguments;
} CommandLine;

// It may reorder argv.
CommandLine parse_command_line(int argc, char **argv);
void command_line_free(CommandLine *line);
