// Meta-commands, such as `,trace`, and subcommands, such as `sonde trace`.
//
// To add one, define a Command beside its code, declare it below, and add it to a table in
// repl/commands/table.c or repl/cli/subcommands.c. Parsing, help and completion follow from the
// definition.
#pragma once

#include "vm/api/io.h"
#include "vm/api/run.h"

// What follows a command's name, besides options.
typedef enum Operands {
  OPERANDS_NONE,
  OPERANDS_PROGRAM, // An expression, or for a subcommand FILE [ARG...]: see Invocation.thunk.
  OPERANDS_FORM,    // One datum: see Invocation.operands.
  OPERANDS_DATA,    // From `minimum` to `maximum` data on the command's line.
  OPERANDS_TEXT,    // The rest of the line, such as a path: one string in Invocation.operands.
  // For a subcommand that runs no program: REC and further words, from `minimum` to `maximum` in
  // all, with options before or after them. See Invocation.words, and load_recording().
  OPERANDS_RECORDING,
} Operands;

// Another process to observe, and for how long. The flags of `remote_flags` fill it.
typedef struct Remote {
  int64_t pid;         // Or 0.
  int64_t nanoseconds; // Or 0, for no end. A meta-command's #:for sets this too.
  int64_t rate;        // Lines a second.
} Remote;

enum {
  REMOTE_PID,
  REMOTE_FOR,
  REMOTE_RATE,
  USUAL_RATE = 1000,
};

extern const Option remote_flags[];

// The values in it are roots while the command runs.
typedef struct Invocation {
  OptionValues options;
  // A procedure of no arguments that runs the program. An expression is already compiled, as
  // ORIGIN_TOPLEVEL code; a file is read, compiled and run form by form, as by `load`.
  Value thunk;
  Value operands;         // A list of plain data, as written.
  Value forms;            // The same as syntax, to evaluate.
  const Position *places; // Where each operand was written.
  Position place;         // Where the command was written; NO_POSITION for a subcommand.
  // Where reports go unless an option says otherwise: standard error for a subcommand that runs a
  // program, and otherwise standard output. It is flushed afterwards.
  Value port;

  Remote remote;

  // For a subcommand.
  const char *const *texts; // Its options as typed, or null for each that was not given.
  const char *const *words; // Its operands as typed, FILE or REC first. Ends with null.
  const char *output;       // The file of -o, which has passed check_output_file(); or null.
  SourceId program;         // Its file instead of `thunk`, if the command `compiles_program`; or 0.
} Invocation;

// What a meta-command does with #:for, when a stopped program is let run for a time.
typedef struct Watch {
  Value (*plan)(Vm *vm, const Invocation *invocation); // At the stop, where it may refuse.
  Value (*begin)(Vm *vm, Value plan);                  // As the program goes on.
  void (*end)(Vm *vm, Value begun);                    // As it next stops, or ends.
} Watch;

typedef struct Command {
  const char *name;
  const char *aliases[3];  // Abbreviations; unused ones are null.
  const char *usage;       // What follows the name: "EXPRESSION [OPTION...]"; or null.
  const char *summary;     // One line of at most 55 columns, in lower case, with no full stop.
  const char *description; // Further lines for `,help NAME`, each ending in a newline; or null.
  const char *example;     // A whole line as typed: ",trace (fibo 5) #:depth 2"; or null.
  Operands operands;
  size_t minimum;
  size_t maximum;
  const Option *options;    // Or null.
  const char *const *words; // Completions for the first operand, ending with null; or null.
  const Option *settings;   // The same, as the names in a table; or null.
  bool observes;            // It reports on what its expression does, and not on the value.
  bool runs_code;           // Ctrl-C pauses it, as it does an expression.
  const Watch *watch;       // Or null.
  bool takes_file;          // Its text is a path, which Tab completes; see file_operand().
  const char *output;       // For a subcommand that takes -o FILE: a summary, as an Option has.
  bool records;             // That file is a recording.
  bool compiles_program;    // So as to see the macros that run as the first form is expanded.
  void (*describe)(Vm *vm, Port *port); // Prints more of a subcommand's help; or null.

  // Runs inside vm_protect(). It returns what vm_call() gave for the thunk, which is then shown
  // as any evaluation is: values, or an error and a new level; or else command_done(). To refuse,
  // raise an error, best with raise_error_at(): that opens no level, and for a subcommand means a
  // wrong command line (status 2), unless it is ERROR_FILE (status 1). One more Ctrl-C may end the
  // command wherever it writes to a port.
  Outcome (*run)(Vm *vm, const Invocation *invocation);
  // For a subcommand that takes --pid: what it then does instead. An OPTION_CRITERION is the other
  // process's to evaluate, so it is only in `texts`.
  Outcome (*run_remote)(Vm *vm, const Invocation *invocation);
  size_t remote_flag_count; // It takes this many of `remote_flags`.
} Command;

// `subcommand` may be null.
static inline bool runs_no_program(const Command *subcommand) {
  return subcommand && subcommand->operands == OPERANDS_RECORDING;
}

// Whether a subcommand's first operand is a process, and not a recording.
static inline bool takes_pid(const Command *subcommand) {
  return strncmp(subcommand->usage, "PID", strlen("PID")) == 0;
}

// The outcome of a command that has nothing more to show.
static inline Outcome command_done(void) {
  return (Outcome){OUTCOME_RETURNED, VALUE_UNSPECIFIED, VALUE_FALSE, NO_POSITION};
}

// The outcome of a subcommand that has said all, and is to end with this status.
static inline Outcome command_exit(int status) {
  return (Outcome){OUTCOME_EXITED, make_fixnum(status), VALUE_FALSE, NO_POSITION};
}

typedef struct CommandGroup {
  const char *title;
  const Command *const *commands; // Ends with null.
} CommandGroup;

extern const CommandGroup command_groups[]; // The meta-commands. Ends with a null title.
extern const Command *const subcommands[];  // Ends with null.

// By name or alias; null if there is none.
const Command *find_among(const Command *const *commands, const char *name);
const Command *find_command(const char *name);
const Command *find_subcommand(const char *name);

// The meta-commands, by group.
extern const Command trace_command, record_command, tracepoint_command, untrace_command;
extern const Command break_command, break_at_source_command, traps_command, delete_command,
    enable_command, disable_command;
extern const Command profile_command, report_command, save_command, view_command, time_command,
    heap_command, why_command, scale_command, cover_command, statistics_command;
extern const Command backtrace_command, up_command, down_command, frame_command, locals_command,
    threads_command, error_message_command;
extern const Command step_command, step_instruction_command, next_command, next_instruction_command,
    finish_command, continue_command, abort_command;
extern const Command disassemble_command, jit_command, expand_command, apropos_command,
    describe_command, pretty_print_command;
extern const Command load_command, import_command, module_command, reload_command, gc_command,
    option_command, help_command, quit_command;
extern const Command geiser_command;

// The subcommands.
extern const Command heap_subcommand, stack_subcommand, attach_subcommand, dap_subcommand;
extern const Command trace_subcommand, profile_subcommand, cover_subcommand, report_subcommand,
    top_subcommand, query_subcommand, decode_subcommand, view_subcommand, export_subcommand,
    merge_subcommand, scale_subcommand, upload_subcommand, serve_subcommand;
