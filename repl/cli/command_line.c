// Flags come first, and the program's own arguments follow the file, -s, -c or --. A flag's value
// is the next argument, or follows `=`. A subcommand that runs no program takes flags anywhere.
#include "repl/cli/command_line.h"

#include "repl/cli/script.h"
#include "repl/session/option.h"
#include "vm/api/io.h"

#include <errno.h>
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

typedef struct Parser {
  CommandLine *line;
  char **rest;                 // Ends with null.
  char name[LONGEST_FLAG + 1]; // Of the flag at hand,
  const char *attached;        // and what follows its `=`, or null.
  char **latest;               // The argument at hand.
  bool takes_command;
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

// Most flags are about running code. `subcommand` may be null.
static bool flag_applies(const Option *flag, const Command *subcommand) {
  return !runs_no_program(subcommand) || flag->offset == offsetof(CommandLine, wants_help) ||
         flag->offset == offsetof(CommandLine, wants_version) ||
         flag->offset == offsetof(CommandLine, vm.heap_limit);
}

static void take_own_flag(Parser *parser, const Option *flag, void *structure) {
  const char *absent = flag->kind == OPTION_BOOLEAN ? "#t" : NULL;
  const char *value = flag->example ? take_value(parser) : absent;
  if (!flag->example && parser->attached)
    refuse(parser->line, "%s takes no value", parser->name);
  else if (!*parser->line->fault && !option_store(flag, value, structure))
    refuse(parser->line, "%s: expected %s%s, got \"%s\"", parser->name,
           option_expectation(flag).text, flag->kind == OPTION_SIZE ? ", such as 512M" : "", value);
}

static void take_option(Parser *parser, const Option *option, bool negated) {
  CommandLine *line = parser->line;
  const char **text = &line->option_texts[option - line->subcommand->options];
  if (*text)
    refuse(line, "%s is given twice", parser->name);
  else if (negated && parser->attached)
    refuse(line, "%s takes no value", parser->name);
  else if (negated)
    *text = "#f";
  else if (option->kind == OPTION_BOOLEAN && !parser->attached)
    *text = "#t";
  else
    *text = take_value(parser);
}

static void refuse_unknown_flag(Parser *parser) {
  CommandLine *line = parser->line;
  if (strcmp(parser->name, "--listen") == 0) {
    refuse(line, "there is no REPL over TCP; run the program as it is, and use sonde attach PID");
    return;
  }
  Nearest nearest = {.wanted = parser->name + strspn(parser->name, "-")};
  for (const Option *flag = flags; flag->name; flag++) {
    if (FLAG_IS_LONG(flag) && flag_applies(flag, line->subcommand))
      nearest_consider(&nearest, flag->name);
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
  for (const Option *flag = flags; flag->name; flag++) {
    if (FLAG_IS_LONG(flag) == is_long && strcmp(flag->name, parser->name + 1 + is_long) == 0 &&
        flag_applies(flag, subcommand)) {
      take_own_flag(parser, flag, parser->line);
      return;
    }
  }
  for (size_t i = 0; subcommand && is_long && i < subcommand->remote_flag_count; i++) {
    if (strcmp(remote_flags[i].name, parser->name + 2) == 0) {
      take_own_flag(parser, &remote_flags[i], &parser->line->remote);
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

// `sonde help [COMMAND]`.
static void take_help(CommandLine *line, const char *topic) {
  line->wants_help = true;
  if (topic && !(line->subcommand = find_subcommand(topic)))
    refuse(line, "there is no command \"%s\"", topic);
}

// Puts words from a script before the script's own name, which is the next argument.
static void insert_words(Parser *parser, ScriptWords words) {
  CommandLine *line = parser->line;
  for (size_t i = 0; i < words.count; i++)
    ARRAY_PUSH(line->script_words, words.items[i]);
  for (char **rest = parser->rest; *rest; rest++)
    ARRAY_PUSH(words, *rest);
  ARRAY_PUSH(words, NULL);
  ARRAY_PUSH(line->script_words, words.items);
  parser->rest = words.items;
}

// Guile's \ switch, which stands for the arguments in the second line of the script that follows.
static void take_second_line(Parser *parser) {
  ScriptWords words = {0};
  if (!*parser->rest)
    refuse(parser->line, "\\ needs a script");
  else if (!read_second_line(*parser->rest, &words))
    refuse(parser->line, "cannot read %s: %s", *parser->rest, strerror(errno));
  else
    insert_words(parser, words);
  parser->line->is_guile = parser->line->skips_header = true;
}

static Action action_so_far(const CommandLine *line) {
  if (*line->fault)
    return ACTION_REFUSE;
  if (line->wants_help || line->wants_version)
    return line->wants_help ? ACTION_HELP : ACTION_VERSION;
  return line->file ? ACTION_FILE : line->expression ? ACTION_EXPRESSION : ACTION_REPL;
}

// Goes on until the action is known. After `--` that is the REPL, or a subcommand's file.
static void take_arguments(Parser *parser) {
  CommandLine *line = parser->line;
  while (*parser->rest && action_so_far(line) == ACTION_REPL) {
    parser->latest = parser->rest;
    const char *argument = *parser->rest++;
    if (strcmp(argument, "--") == 0) {
      while (runs_no_program(line->subcommand) && *parser->rest)
        ARRAY_PUSH(line->words, *parser->rest++);
      if (line->subcommand && *parser->rest)
        line->file = *parser->rest++;
      return;
    }
    if (argument[0] == '-' && argument[1])
      take_flag(parser, argument);
    else if (strcmp(argument, "\\") == 0 && !runs_no_program(line->subcommand) &&
             !line->script_words.count)
      take_second_line(parser);
    else if (parser->takes_command && !line->subcommand && strcmp(argument, "help") == 0)
      take_help(line, *parser->rest);
    else if (parser->takes_command && !line->subcommand && find_subcommand(argument))
      line->subcommand = find_subcommand(argument);
    else if (runs_no_program(line->subcommand))
      ARRAY_PUSH(line->words, argument);
    else
      line->file = argument;
  }
}

static void check_words(CommandLine *line) {
  const Command *command = line->subcommand;
  size_t count = line->words.count;
  line->action = ACTION_RECORDING;
  if (count < command->minimum)
    refuse(line, "%s; usage: sonde %s %s",
           count                ? "too few operands"
           : takes_pid(command) ? "expected a process id"
                                : "expected a recording",
           command->name, command->usage);
  else if (count > command->maximum)
    refuse(line, "unexpected operand \"%s\"; usage: sonde %s %s",
           line->words.items[command->maximum], command->name, command->usage);
  ARRAY_PUSH(line->words, NULL);
}

static void check_remote_flags(CommandLine *line) {
  Remote *remote = &line->remote;
  if (!remote->pid && (remote->nanoseconds || remote->rate))
    refuse(line, "--%s needs --pid", remote->rate ? "rate" : "for");
  else if (remote->pid && (line->action != ACTION_REPL || line->words.count > 0))
    refuse(line, "--pid takes the place of a file");
  else if (remote->pid)
    line->action = ACTION_RECORDING;
  remote->rate = remote->rate ? remote->rate : USUAL_RATE;
}

static bool is_list_of_numbers(const char *text) {
  size_t digits;
  while ((digits = strspn(text, "0123456789")) > 0 && text[digits] == ',')
    text += digits + 1;
  return digits > 0 && text[digits] == '\0';
}

static void check_guile_flags(CommandLine *line) {
  size_t script_places = 0;
  for (size_t i = 0; i < line->preloads.count; i++)
    script_places += !line->preloads.items[i];
  if (script_places > 1)
    refuse(line, "-ds is given twice");
  else if (script_places > 0 && !line->file && !*line->fault)
    refuse(line, "-ds needs a file to run");
  for (size_t i = 0; i < line->srfis.count; i++) {
    if (!is_list_of_numbers(line->srfis.items[i]))
      refuse(line, "--use-srfi: expected numbers such as 1,13, got \"%s\"", line->srfis.items[i]);
  }
}

// Goes on with the arguments that Guile would get if the file were executed.
static void take_header(Parser *parser, char **argv) {
  CommandLine *line = parser->line;
  char **file = parser->rest - 1;
  Launch launch = read_launch(line->file);
  if (launch.shell) {
    launch_by_shell(&launch, argv + 1, parser->latest, file);
    refuse(line, "cannot run %s, which starts %s: %s", launch.shell, line->file, strerror(errno));
  } else if (launch.is_guile) {
    ScriptWords words = {0};
    bool has_second_line = launch.argument[0] == '\\';
    if (has_second_line)
      read_second_line(line->file, &words);
    else
      split_at_blanks(launch.argument, &words);
    line->is_guile = true;
    line->file = NULL;
    parser->rest = file;
    insert_words(parser, words);
    take_arguments(parser);
    size_t length = strlen(line->fault);
    if (length > 0)
      snprintf(line->fault + length, sizeof line->fault - length, " (in the header of %s)", *file);
  }
  launch_free(&launch);
}

// Under Guile's name, Sonde has its top level, and no commands that a file's name could be taken
// for.
CommandLine parse_command_line(char **argv) {
  bool is_guile = strncmp(basename(argv[0]), "guile", strlen("guile")) == 0;
  CommandLine line = {.action = ACTION_REPL, .vm = vm_default_options(), .is_guile = is_guile};
  Parser parser = {.line = &line, .rest = argv + 1, .takes_command = !is_guile};
  take_arguments(&parser);
  if ((line.subcommand || line.debugger) && action_so_far(&line) == ACTION_FILE &&
      !line.skips_header)
    take_header(&parser, argv);
  check_guile_flags(&line);
  line.action = action_so_far(&line);
  if (!*line.fault && !line.wants_help && !line.wants_version)
    check_remote_flags(&line);
  if (runs_no_program(line.subcommand) && line.action == ACTION_REPL)
    check_words(&line);
  else if (line.subcommand && line.action == ACTION_REPL)
    refuse(&line, "%s needs a file to run", line.subcommand->name);

  // The program's name stands before its arguments. A file's is there already.
  line.arguments = parser.rest - 1;
  while (line.arguments[line.argument_count])
    line.argument_count++;
  if (line.action != ACTION_FILE)
    line.arguments[0] = argv[0];
  return line;
}

void command_line_free(CommandLine *line) {
  free(line->directories.items);
  free(line->extensions.items);
  free(line->preloads.items);
  free(line->srfis.items);
  for (size_t i = 0; i < line->script_words.count; i++)
    free(line->script_words.items[i]);
  free(line->script_words.items);
  free(line->words.items);
}
