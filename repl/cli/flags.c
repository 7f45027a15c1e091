// The table of Sonde's own flags.
#include "repl/cli/command_line.h"

#include "repl/session/option.h"

#define SETS(member) INTO(CommandLine, member)

static const char *const jit_modes[] = {
    [JIT_ON] = "on", [JIT_OFF] = "off", [JIT_EAGER] = "eager", 0};

// In the order of Stress's bits.
static const char *const stress_modes[] = {"collect", "stack",  "deoptimize", "nursery",
                                           "notes",   "visits", "threads",    0};

const Option flags[] = {
    {"s", OPTION_TEXT, "FILE", "run FILE; what follows is its arguments", SETS(file)},
    {"c", OPTION_TEXT, "EXPRESSION", "evaluate EXPRESSION; likewise", SETS(expression)},
    {"l", OPTION_TEXTS, "FILE", "load FILE first", SETS(preloads)},
    {"L", OPTION_TEXTS, "DIRECTORY", "look for libraries in DIRECTORY", SETS(directories)},
    {"x", OPTION_TEXTS, "EXTENSION", "look for libraries in files that end so", SETS(extensions)},
    {"e", OPTION_TEXT, "PROCEDURE", "at the end, call PROCEDURE with the command line",
     SETS(entry)},
    {"ds", OPTION_TEXTS, NULL, "run FILE at this place among the -l options", SETS(preloads)},
    {"q", OPTION_BOOLEAN, NULL, "do not load ~/.sonde before the REPL", SETS(skips_init_file)},
    {"guile", OPTION_BOOLEAN, NULL, "give the top level Guile's syntax and meanings",
     SETS(is_guile)},
    {"r6rs", OPTION_BOOLEAN, NULL, "read Guile's code with R6RS's escapes", SETS(wants_r6rs)},
    {"r7rs", OPTION_BOOLEAN, NULL, "the same, and with R7RS's |symbols|", SETS(wants_r7rs)},
    {"use-srfi", OPTION_TEXTS, "N,...", "import these SRFIs first", SETS(srfis)},
    {"no-header", OPTION_BOOLEAN, NULL, "after a command, ignore the options in FILE's header",
     SETS(skips_header)},
    {"jit", OPTION_CHOICE, "on|off|eager", "compile hot code, none, or all at its first call",
     .choices = jit_modes, SETS(vm.jit)},
    {"perf", OPTION_BOOLEAN, NULL, "name native code for the system profiler, perf",
     SETS(serves_perf)},
    {"no-attach", OPTION_BOOLEAN, NULL, "let no other process attach to this one",
     SETS(refuses_attaching)},
    LIMIT_OPTIONS(CommandLine),
    {"stress", OPTION_CHOICES, "MODE,...", "test Sonde itself, by making rare events frequent",
     .choices = stress_modes, SETS(vm.stress)},
    {"jit-units", OPTION_COUNT, "N", "compile only the first N units", SETS(vm.unit_limit)},
    {"help", OPTION_BOOLEAN, NULL, "show this; after a command, its options", SETS(wants_help)},
    {"version", OPTION_BOOLEAN, NULL, "show the version", SETS(wants_version)},
    {"h", OPTION_BOOLEAN, SETS(wants_help)},
    {"v", OPTION_BOOLEAN, SETS(wants_version)},
    {"debugger", OPTION_INTEGER, "SOCKET", .minimum = 3, .maximum = 9, SETS(debugger)},
    // Sonde needs none of Guile's compiled files, and has one engine, which can always be debugged.
    {"C", OPTION_TEXT, "DIRECTORY", SETS(unheeded)},
    {"debug", OPTION_TEXT, SETS(unheeded)},
    {"no-debug", OPTION_TEXT, SETS(unheeded)},
    {"auto-compile", OPTION_TEXT, SETS(unheeded)},
    {"fresh-auto-compile", OPTION_TEXT, SETS(unheeded)},
    {"no-auto-compile", OPTION_TEXT, SETS(unheeded)},
    {.name = NULL},
};
