// The command line. It is parsed before there is a VM, whose options it gives.
#pragma once

#include "repl/session/command.h"
#include "vm/base/memory.h"

typedef enum Action {
  ACTION_REPL,
  ACTION_FILE,
  ACTION_EXPRESSION,
  ACTION_RECORDING, // A subcommand with OPERANDS_RECORDING, or with --pid.
  ACTION_HELP,
  ACTION_VERSION,
  ACTION_REFUSE,
} Action;

// Its strings are argv's, or in `script_words`.
typedef struct CommandLine {
  Action action;
  char fault[512]; // Why it is refused.

  // What the flags set; see flags.c.
  const char *file;
  const char *expression;
  bool wants_help;
  bool wants_version;
  VmOptions vm;
  Texts directories;
  Texts extensions;
  Texts preloads; // A null stands for the file itself; see -ds.
  Texts srfis;
  const char *entry;
  const char *unheeded;
  bool is_guile;
  bool wants_r6rs;
  bool wants_r7rs;
  bool skips_header;
  bool skips_init_file;
  bool serves_perf;
  bool refuses_attaching;
  int64_t debugger; // The socket of the `sonde dap` that has started this process; or 0.
  Remote remote;

  const Command *subcommand;             // Or null.
  const char *option_texts[MAX_OPTIONS]; // At the indices of its options; null if not given.
  const char *output;                    // Of -o; or null.
  Texts words;                           // For ACTION_RECORDING: the operands, and then null.

  size_t argument_count; // What `command-line` returns.
  char **arguments;

  ARRAY(void *) script_words; // What is allocated for the arguments that a script's header gives.
} CommandLine;

// Sonde's own flags, as against the options of a subcommand. They fill a CommandLine. Those with no
// summary come last, and are left out of the help.
extern const Option flags[];

#define FLAG_IS_LONG(flag) (strlen((flag)->name) > 2) // It follows two dashes, and not one.

// It may reorder argv. If a subcommand's file starts Guile from a shell, the process becomes that
// shell, which starts Sonde again.
CommandLine parse_command_line(char **argv);
void command_line_free(CommandLine *line);
