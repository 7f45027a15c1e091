// The table of meta-commands, in the order that help lists them.
#include "repl/session/command.h"

#define COMMANDS(...) ((const Command *const[]){__VA_ARGS__, NULL})

const CommandGroup command_groups[] = {
    {"Tracing", COMMANDS(&trace_command, &record_command, &tracepoint_command, &untrace_command)},
    {"Traps", COMMANDS(&break_command, &break_at_source_command, &traps_command, &delete_command,
                       &enable_command, &disable_command)},
    {"Measuring",
     COMMANDS(&profile_command, &report_command, &save_command, &view_command, &heap_command,
              &why_command, &scale_command, &time_command, &cover_command, &statistics_command)},
    {"At a stop or an error",
     COMMANDS(&backtrace_command, &up_command, &down_command, &frame_command, &locals_command,
              &error_message_command, &threads_command)},
    {"Stepping",
     COMMANDS(&step_command, &step_instruction_command, &next_command, &next_instruction_command,
              &finish_command, &continue_command, &abort_command)},
    {"Inspecting", COMMANDS(&disassemble_command, &jit_command, &expand_command, &apropos_command,
                            &describe_command, &pretty_print_command)},
    {"The session",
     COMMANDS(&load_command, &import_command, &module_command, &reload_command, &gc_command,
              &option_command, &geiser_command, &help_command, &quit_command)},
    {NULL, NULL},
};

const Command *find_among(const Command *const *commands, const char *name) {
  for (; *commands; commands++) {
    const Command *command = *commands;
    if (strcmp(command->name, name) == 0)
      return command;
    for (size_t i = 0; i < COUNT_OF(command->aliases) && command->aliases[i]; i++)
      if (strcmp(command->aliases[i], name) == 0)
        return command;
  }
  return NULL;
}

const Command *find_command(const char *name) {
  const Command *command = NULL;
  for (const CommandGroup *group = command_groups; group->title && !command; group++)
    command = find_among(group->commands, name);
  return command;
}
