// Flags come first, and the program's own arguments follow the file, -s, -c or --. A flag's value
// is the next argument, or follows `=`. A subcommand that runs no program takes flags anywhere.
#include "repl/command_line.h"

#include "repl/limit.h"
#include "repl/option.h"
#include "vm/builtins/nearest.h"
#include "vm/object/scratch_text.h"

#include <stdarg.h>
#include <stdio.h>

enum {
  LONGEST_FLAG = 64
};

__attribute__((format(printf, 2, 3))) static void refuse(CommandLine *line, const char *format,
                                                         ...) {
  va_list arguments;
  va_start(arguments, format);
  vsnprintf(line->fault, sizeof line->fault, format, arguments);
  va_end(arguments);
  line->action = ACTION_REFUSE;
}

// Sonde's own flags. Each function takes one's value, and returns false if that is wrong.

static bool set_file(CommandLine *line, const char *path) {
  line->action = ACTION_FILE;
  line->subject = path;
  return true;
}

static bool set_expression(CommandLine *line, const char *text) {
  line->action = ACTION_EXPRESSION;
  line->subject = text;
  return true;
}

static bool add_preload(CommandLine *line, const char *path) {
  ARRAY_PUSH(line->preloads, path);
  return true;
}

static bool add_directory(CommandLine *line, const char *path) {
  ARRAY_PUSH(line->directories, path);
  return true;
}

static bool skip_init_file(CommandLine *line, const char *none) {
  (void)none;
  line->skips_init_file = true;
  return true;
}

static bool serve_perf(CommandLine *line, const char *none) {
  (void)none;
  line->serves_perf = true;
  return true;
}

static bool ask_for_help(CommandLine *line, const char *none) {
  (void)none;
  line->action = ACTION_HELP;
  return true;
}

static bool ask_for_version(CommandLine *line, const char *none) {
  (void)none;
  line->action = ACTION_VERSION;
  return true;
}

// The index of the name that the first `length` bytes of `text` spell, or -1.
static int index_of(const char *const *names, const char *text, size_t length) {
  for (int i = 0; names[i]; i++) {
    if (strlen(names[i]) == length && strncmp(names[i], text, length) == 0)
      return i;
  }
  return -1;
}

static bool set_jit(CommandLine *line, const char *text) {
  static const char *const modes[] = {[JIT_ON] = "on", [JIT_OFF] = "off", [JIT_EAGER] = "eager", 0};
  int mode = index_of(modes, text, strlen(text));
  if (mode >= 0)
    line->vm.jit = (JitMode)mode;
  return mode >= 0;
}

static bool set_stress(CommandLine *line, const char *text) {
  static const char *const names[] = {"collect", "stack", "deoptimize", "nursery", NULL};
  static const Stress modes[] = {STRESS_COLLECT, STRESS_STACK, STRESS_DEOPTIMIZE, STRESS_NURSERY};
  do {
    size_t length = strcspn(text, ",");
    int index = index_of(names, text, length);
    if (index < 0)
      return false;
    line->vm.stress |= modes[index];
    text += length;
  } while (*text++ == ',');
  return true;
}

static bool set_unit_limit(CommandLine *line, const char *text) {
  line->vm.unit_limit = strtoull(text, NULL, 10);
  return *text && text[strspn(text, "0123456789")] == '\0';
}

static bool set_heap_limit(CommandLine *line, const char *text) {
  return parse_limit(text, LARGEST_LIMIT, &line->vm.heap_limit);
}

static bool set_stack_limit(CommandLine *line, const char *text) {
  return parse_limit(text, LARGEST_LIMIT, &line->vm.stack_limit);
}

typedef struct Flag {
  const char *name;
  const char *value; // Its name in the help; null if the flag takes none.
  const char *expectation;
  bool (*take)(CommandLine *line, const char *value);
  const char *summary; // Null to leave it out of the help.
} Flag;

static const char size_expectation[] = "a size from 1M to 1T, such as 512M";

static const Flag flags[] = {
    {"-s", "FILE", "a file", set_file, "run FILE; what follows is its arguments"},
    {"-c", "EXPRESSION", "an expression", set_expression, "evaluate EXPRESSION; likewise"},
    {"-l", "FILE", "a file", add_preload, "load FILE first"},
    {"-L", "DIRECTORY", "a directory", add_directory, "look for libraries in DIRECTORY"},
    {"-q", NULL, NULL, skip_init_file, "do not load ~/.sonde before the REPL"},
    {"--jit", "on|off|eager", "on, off or eager", set_jit,
     "compile hot code, none, or all at its first call"},
    {"--perf", NULL, NULL, serve_perf, "name native code for the system profiler, perf"},
    {"--heap-limit", "SIZE", size_expectation, set_heap_limit, "allow this much live data"},
    {"--stack-limit", "SIZE", size_expectation, set_stack_limit, "allow this much for frames"},
    {"--stress", "MODE,...", "some of collect,stack,deoptimize,nursery", set_stress,
     "test Sonde: collect, stack, deoptimize, nursery"},
    {"--jit-units", "N", "a count", set_unit_limit, "compile only the first N units"},
    {"--help", NULL, NULL, ask_for_help, "show this; after a command, its options"},
    {"--version", NULL, NULL, ask_for_version, "show the version"},
    {"-h", NULL, NULL, ask_for_help, NULL},
    {"-v", NULL, NULL, ask_for_version, NULL},
};

// Parsing.

typedef struct Parser {
  CommandLine *line;
  char **rest;                 // Ends with null.
  char name[LONGEST_FLAG + 1]; // Of the flag at hand,
  const char *attached;        // and what follows its `=`, or null.
} Parser;

// Null, with the command line refused, if there is none.
static const char *take_value(Parser *parser) {
  if (parser->attached)
    return parser->attached;
  if (*parser->rest)
    return *parser->rest++;
  refuse(parser->line, "%s needs a value", parser->name);
  return NULL;
}

static void refuse_attached_value(Parser *parser) {
  refuse(parser->line, "%s takes no value", parser->name);
}

static void take_own_flag(Parser *parser, const Flag *flag) {
  if (!flag->value) {
    if (parser->attached)
      refuse_attached_value(parser);
    else
      flag->take(parser->line, NULL);
    return;
  }
  const char *value = take_value(parser);
  if (value && !flag->take(parser->line, value))
    refuse(parser->line, "%s: expected %s, got \"%s\"", flag->name, flag->expectation, value);
}

static void take_option(Parser *parser, const Option *option, bool negated) {
  CommandLine *line = parser->line;
  const char **text = &line->option_texts[option - line->subcommand->options];
  if (*text)
    refuse(line, "%s is given twice", parser->name);
  else if (negated && parser->attached)
    refuse_attached_value(parser);
  else if (negated)
    *text = "#f";
  else if (option->kind == OPTION_BOOLEAN && !parser->attached)
    *text = "#t";
  else
    *text = take_value(parser);
}

static bool runs_no_program(const Command *subcommand) {
  return subcommand && subcommand->operands == OPERANDS_RECORDING;
}

// Sonde's own flags are about running code, but for those that ask about Sonde.
static bool flag_applies(const Flag *flag, const Command *subcommand) {
  return !runs_no_program(subcommand) || flag->take == ask_for_help ||
         flag->take == ask_for_version || flag->take == set_heap_limit;
}

static void refuse_unknown_flag(Parser *parser) {
  CommandLine *line = parser->line;
  Nearest nearest = {.wanted = parser->name + strspn(parser->name, "-")};
  for (size_t i = 0; i < COUNT_OF(flags); i++) {
    if (flags[i].name[1] == '-' && flag_applies(&flags[i], line->subcommand))
      nearest_consider(&nearest, flags[i].name + 2);
  }
  const Option *option = line->subcommand ? line->subcommand->options : NULL;
  for (; option && option->name; option++)
    nearest_consider(&nearest, option->name);
  if (nearest.name)
    refuse(line, "unknown option %s; did you mean --%.*s?", parser->name,
           (int)strcspn(nearest.name, "?"), nearest.name);
  else
    refuse(line, "unknown option %s", parser->name);
}

static void take_output(Parser *parser) {
  if (parser->line->output)
    refuse(parser->line, "%s is given twice", parser->name);
  else if ((parser->line->output = take_value(parser)) && strcmp(parser->line->output, "-") == 0)
    parser->line->output = "/dev/stdout";
}

static void take_flag(Parser *parser, const char *argument) {
  bool is_long = argument[1] == '-';
  size_t length = is_long ? strcspn(argument, "=") : strlen(argument);
  snprintf(parser->name, sizeof parser->name, "%.*s", (int)length, argument);
  parser->attached = argument[length] ? argument + length + 1 : NULL;

  const Command *subcommand = parser->line->subcommand;
  for (size_t i = 0; i < COUNT_OF(flags); i++) {
    if (strcmp(flags[i].name, parser->name) == 0 && flag_applies(&flags[i], subcommand)) {
      take_own_flag(parser, &flags[i]);
      return;
    }
  }
  bool negated;
  const Option *option = subcommand && is_long
                             ? option_for_flag(subcommand->options, parser->name + 2, &negated)
                             : NULL;
  if (option)
    take_option(parser, option, negated);
  else if (subcommand && subcommand->output && strcmp(parser->name, "-o") == 0)
    take_output(parser);
  else
    refuse_unknown_flag(parser);
}

// Goes on until the action is known. After `--` that is the REPL, or a subcommand's file.
static void take_arguments(Parser *parser) {
  CommandLine *line = parser->line;
  while (*parser->rest && line->action == ACTION_REPL) {
    const char *argument = *parser->rest++;
    if (strcmp(argument, "--") == 0) {
      while (runs_no_program(line->subcommand) && *parser->rest)
        ARRAY_PUSH(line->words, *parser->rest++);
      if (line->subcommand && *parser->rest)
        set_file(line, *parser->rest++);
      return;
    }
    if (argument[0] == '-' && argument[1])
      take_flag(parser, argument);
    else if (!line->subcommand && find_subcommand(argument))
      line->subcommand = find_subcommand(argument);
    else if (runs_no_program(line->subcommand))
      ARRAY_PUSH(line->words, argument);
    else
      set_file(line, argument);
  }
}

static void check_words(CommandLine *line) {
  const Command *command = line->subcommand;
  size_t count = line->words.count;
  line->action = ACTION_RECORDING;
  if (count < command->minimum)
    refuse(line, "%s; usage: sonde %s %s", count ? "too few operands" : "expected a recording",
           command->name, command->usage);
  else if (count > command->maximum)
    refuse(line, "unexpected operand \"%s\"; usage: sonde %s %s",
           line->words.items[command->maximum], command->name, command->usage);
  ARRAY_PUSH(line->words, NULL);
}

CommandLine parse_command_line(int argc, char **argv) {
  CommandLine line = {.action = ACTION_REPL, .vm = vm_default_options()};
  Parser parser = {.line = &line, .rest = argv + 1};
  take_arguments(&parser);
  if (runs_no_program(line.subcommand) && line.action == ACTION_REPL)
    check_words(&line);
  else if (line.subcommand && line.action == ACTION_REPL)
    refuse(&line, "%s needs a file to run", line.subcommand->name);

  // The program's name stands before its arguments. A file's is there already.
  line.arguments = parser.rest - 1;
  line.argument_count = argv + argc - line.arguments;
  if (line.action != ACTION_FILE)
    line.arguments[0] = argv[0];
  return line;
}

void command_line_free(CommandLine *line) {
  free(line->directories.items);
  free(line->preloads.items);
  free(line->words.items);
}

// Help.

static void show_subcommand_usage(Vm *vm, Port *port, const Command *command) {
  port_printf(vm, port, "Usage: sonde %s %s\n  %s\n", command->name, command->usage,
              command->summary);
  if (command->description)
    port_printf(vm, port, "\n%s", command->description);
  if (command->options || command->output)
    port_printf(vm, port, "\nOptions%s:\n",
                runs_no_program(command) ? "" : ", besides those of sonde --help");
  if (command->output)
    describe_use(vm, port, "-o FILE", command->output);
  if (command->options)
    describe_flags(vm, port, command->options);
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
                                runs_no_program(*command) ? "REC" : "FILE"),
                 (*command)->summary);

  port_write_c(vm, port, "\nOptions:\n");
  for (const Flag *flag = flags; flag < flags + COUNT_OF(flags) && flag->summary; flag++) {
    const char *joint = flag->name[1] == '-' ? "=" : " ";
    describe_use(vm, port,
                 flag->value ? scratch_printf(vm, "%s%s%s", flag->name, joint, flag->value)
                             : flag->name,
                 flag->summary);
  }
  describe_use(vm, port, "--", "start the REPL; what follows is its arguments");
  port_write_c(vm, port, "\nEnvironment:\n");
  describe_use(vm, port, "SONDE_RECORD=DIR", "write a recording of each run in DIR");
  describe_use(vm, port, "SONDE_HISTORY=FILE", "keep the REPL's history there, or none if empty");
  describe_use(vm, port, "BROWSER=PROGRAM", "open pages with PROGRAM");
  describe_use(vm, port, "NO_COLOR=1", "use no colour");
  VmOptions usual = vm_default_options();
  port_printf(vm, port, "\nWithout options, the heap limit is %s and the stack limit %s.\n",
              limit_text(vm, usual.heap_limit), limit_text(vm, usual.stack_limit));
}
