// Bash completion and the manual page read what --help prints; see packaging/.
#include "repl/cli/usage.h"

#include "repl/cli/command_line.h"
#include "repl/session/help_rows.h"
#include "repl/session/option.h"
#include "repl/session/text.h"
#include "vm/api/values.h"

// An option's example as a shell command line has it.
static const char *flag_example(Vm *vm, const Option *option) {
  const char *flag = option_flag(vm, option);
  const char *example = option->example;
  if (strcmp(example, "#f") == 0)
    return scratch_printf(vm, "--no-%s", flag);
  switch (option->kind) {
  case OPTION_BOOLEAN:
    return scratch_printf(vm, "--%s", flag);
  case OPTION_NAMES:
    return scratch_printf(vm, "--%s NAME,...", flag);
  case OPTION_PATTERNS:
    return scratch_printf(vm, "--%s PATTERN", flag);
  case OPTION_HOMES:
  case OPTION_CRITERION:
    return scratch_printf(vm, "--%s '%s'", flag, example);
  case OPTION_PORT:
  case OPTION_PATH:
  case OPTION_BASE:
    return scratch_printf(vm, "--%s FILE", flag);
  default:
    return scratch_printf(vm, "--%s %s", flag, example);
  }
}

static void describe_flags(Vm *vm, Port *port, const Option *table) {
  for (const Option *option = table; option->name; option++)
    describe_option(vm, port, option, flag_example(vm, option));
}

static void show_subcommand_usage(Vm *vm, Port *port, const Command *command) {
  port_printf(vm, port, "Usage: sonde %s%s%s\n  %s\n", command->name, *command->usage ? " " : "",
              command->usage, command->summary);
  if (command->description)
    port_printf(vm, port, "\n%s", command->description);
  if (command->options || command->output)
    port_printf(vm, port, "\nOptions%s:\n",
                runs_no_program(command) ? "" : ", besides those of sonde --help");
  if (command->output)
    describe_use(vm, port, "-o FILE", command->output);
  if (command->options)
    describe_flags(vm, port, command->options);
  for (size_t i = 0; i < command->remote_flag_count; i++)
    describe_use(vm, port, flag_example(vm, &remote_flags[i]), remote_flags[i].summary);
  if (command->describe)
    command->describe(vm, port);
  if (command->example)
    port_printf(vm, port, "\nExample:\n  %s\n", command->example);
}

void show_usage(Vm *vm, Port *port, const Command *subcommand) {
  if (subcommand) {
    show_subcommand_usage(vm, port, subcommand);
    return;
  }
  port_write_c(vm, port, "Usage: sonde [COMMAND] [OPTION...] [FILE [ARG...]]\n\nCommands:\n");
  describe_use(vm, port, "sonde", "start the REPL; type ,help there");
  describe_use(vm, port, "sonde FILE", "run a Scheme program");
  for (const Command *const *command = subcommands; *command; command++)
    describe_use(vm, port,
                 scratch_printf(vm, "sonde %s %s", (*command)->name,
                                !*(*command)->usage         ? ""
                                : takes_pid(*command)       ? "PID"
                                : runs_no_program(*command) ? "REC"
                                                            : "FILE"),
                 (*command)->summary);

  port_write_c(vm, port, "\nOptions:\n");
  for (const Option *flag = flags; flag->summary; flag++) {
    const char *use = scratch_printf(vm, FLAG_IS_LONG(flag) ? "--%s" : "-%s", flag->name);
    if (flag->example)
      use = scratch_printf(vm, FLAG_IS_LONG(flag) ? "%s=%s" : "%s %s", use, flag->example);
    describe_use(vm, port, use, flag->summary);
  }
  describe_use(vm, port, "\\", "take options from FILE's second line");
  describe_use(vm, port, "--", "start the REPL; what follows is its arguments");
  port_write_c(vm, port, "\nEnvironment:\n");
  describe_use(vm, port, "SONDE_RECORD=DIR", "write a recording of each run in DIR");
  describe_use(vm, port, "SONDE_ATTACH=0", "as --no-attach");
  describe_use(vm, port, "SONDE_HISTORY=FILE", "keep the REPL's history there, or none if empty");
  describe_use(vm, port, "BROWSER=PROGRAM", "open pages with PROGRAM");
  describe_use(vm, port, "NO_COLOR=1", "use no colour");
  VmOptions usual = vm_default_options();
  port_printf(vm, port, "\nWithout options, the heap limit is %s and the stack limit %s.\n",
              size_text(usual.heap_limit).text, size_text(usual.stack_limit).text);
}
