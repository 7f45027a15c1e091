// Each flag's function takes its value, and returns false if that is wrong.
#include "repl/cli/flags.h"

#include "repl/session/limit.h"

bool set_file(CommandLine *line, const char *path) {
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

static bool skip_init_file(CommandLine *line, UNUSED const char *none) {
  line->skips_init_file = true;
  return true;
}

static bool serve_perf(CommandLine *line, UNUSED const char *none) {
  line->serves_perf = true;
  return true;
}

static bool ask_for_help(CommandLine *line, UNUSED const char *none) {
  line->action = ACTION_HELP;
  return true;
}

static bool ask_for_version(CommandLine *line, UNUSED const char *none) {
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
  static const char *const names[] = {"collect", "stack", "deoptimize", "nursery", "notes", NULL};
  static const Stress modes[] = {STRESS_COLLECT, STRESS_STACK, STRESS_DEOPTIMIZE, STRESS_NURSERY,
                                 STRESS_NOTES};
  _Static_assert(COUNT_OF(modes) + 1 == COUNT_OF(names), "each mode has a name");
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

static const char size_expectation[] = "a size from 1M to 1T, such as 512M";

const Flag flags[] = {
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
    {"--stress", "MODE,...", "some of collect,stack,deoptimize,nursery,notes", set_stress,
     "test Sonde: collect, stack, deoptimize, nursery, notes"},
    {"--jit-units", "N", "a count", set_unit_limit, "compile only the first N units"},
    {"--help", NULL, NULL, ask_for_help, "show this; after a command, its options"},
    {"--version", NULL, NULL, ask_for_version, "show the version"},
    {"-h", NULL, NULL, ask_for_help, NULL},
    {"-v", NULL, NULL, ask_for_version, NULL},
    {.name = NULL},
};

bool flag_applies(const Flag *flag, const Command *subcommand) {
  return !runs_no_program(subcommand) || flag->take == ask_for_help ||
         flag->take == ask_for_version || flag->take == set_heap_limit;
}
