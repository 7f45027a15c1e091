// Keeps fuzzed code from acting on the machine.
#include "repl/session/command.h"
#include "tests/fuzz/fuzz.h"
#include "vm/exec/builtin.h"
#include "vm/exec/source/source.h"
#include "vm/io/output_file.h"

#include <fcntl.h>
#include <fnmatch.h>
#include <sys/stat.h>

WRAP(builtin_procedure);
WRAP(find_command);
WRAP(write_output_file);
WRAP(mkdirat);
WRAP(openat);
WRAP(source_from_file);
WRAP(source_include);

// Built-ins. Whatever Scheme code does outside the VM it does through one in C, and only those that
// match a pattern here are given out; so a new one is withheld until it is added. If the replay
// hangs, handling an error needs such a one.

static const char *const harmless[] = {
    // Data.
    "@(pair|null|list|boolean|boolean=|eq|eqv|equal|procedure|keyword|parameter|record)[?]",
    "@(cons?([*])|c+([ad])r|set-c[ad]r!|length|append?(!)|reverse?(!)|last-pair|mem[qv]|ass[qv])",
    "@(not|substring|make-@(list|string|vector|bytevector|hash-table)|keyword->symbol)",
    "@(list|string|symbol|char|vector|bytevector|%hash|%record|%bounds)*",
    "@(%make-record-type|%set-record-field!|reverse-list->string|%circular[?]|%*->bounds)",
    // Numbers.
    "@([-+*/=<>]|[<>]=|1[-+]|abs|min|max|exact*|inexact*|floor*|truncate*|ceiling|round|expt|log)",
    "@(quotient|remainder|modulo|numerator|denominator|number->string|integer*|digit-value|%log10)",
    "@(number|real|rational|finite|infinite|nan|zero|positive|negative|odd|even)[?]",
    // Ports that are in memory, or lead nowhere.
    "@(open-@(in|out)put-string|get-output-string|@(in|out)put-port*|port[?]|port-column)",
    "@(display|write|write-@(char|string)|newline|flush-output-port|%port-parameter)",
    "%guile@(:display|:write|-program[?])",
    // Control and errors.
    "@(apply|values|%apply-values|%spread-values|%give-values)",
    "@(call-with-current-continuation|%throw|%leave)",
    "%?(set-|outer-)@(winders|handlers|parameters)?(!)",
    "%@(make-parameter|parameter-converter|?(un)bind-parameter|abort-marker|s?(p)lice-frames)",
    "@(raise|error|error-object*|throw|scm-error|exception-@(kind|args)|%condition-text)",
    "%@(note-raise|uncaught|raise-as|wrong-type|in-range|too-many|fail|renamed|shown|user-place)",
    // The expander's own.
    "@(*syntax*|*identifier*|generate-temporaries|make-variable-transformer|%take-tasks|eval)",
    "@(%count-pairs|%positional-next[?]|%*-arguments|%arguments-fit[?]|%find-keyword|%accepts[?])",
    "@(current-module|resolve-module|module-*|interaction-environment|environment|features)",
};

static Value refuse(Vm *vm, UNUSED size_t argc, UNUSED Value *argv) {
  raise_error(vm, ERROR_GENERAL, VALUE_NULL, "withheld from fuzzed code");
}

Value wrapped_builtin_procedure(Vm *vm, size_t index) {
  static const Builtin withheld = {"withheld", refuse, 0, MANY, "", .documentation = ""};
  const char *name = builtin_at(index)->name;
  for (size_t i = 0; i < COUNT_OF(harmless); i++)
    if (fnmatch(harmless[i], name, FNM_EXTMATCH) == 0)
      return real_builtin_procedure(vm, index);
  return make_builtin_closure(vm, &withheld, intern_c(vm, name), 0);
}

// Meta-commands. Any other is unknown.

static const char harmless_commands[] =
    "@(trace|record|tracepoint|untrace|break|break-at-source|traps|delete|enable|disable|profile|"
    "report|heap|why|time|statistics|backtrace|up|down|frame|locals|error-message|step|"
    "step-instruction|next|next-instruction|finish|continue|abort|disassemble|jit|expand|apropos|"
    "describe|"
    "pretty-print|import|module|reload|gc|option|help)";

const Command *wrapped_find_command(const char *name) {
  const Command *command = real_find_command(name);
  return command && fnmatch(harmless_commands, command->name, FNM_EXTMATCH) == 0 ? command : NULL;
}

// Output files stay in memory.

static const Port *last_output;

void wrapped_write_output_file(Vm *vm, UNUSED const char *path, UNUSED OutputKind kind,
                               FileWriter *write, void *context) {
  Port *port = as_port(open_memory_output(vm, PORT_TEXTUAL | PORT_BINARY));
  last_output = port;
  write(vm, port, context);
}

FuzzInput last_output_file(void) {
  return (FuzzInput){(const char *)last_output->buffer, last_output->end};
}

// `sonde decode` makes its tree with these two, from names that a recording gives.

static void check_stays_in_folder(const char *name) {
  if (strchr(name, '/') || name[0] == '.' || name[0] == '\0')
    fuzz_fail("a file was to be made as %s", name);
}

int wrapped_mkdirat(UNUSED int folder, const char *name, UNUSED mode_t mode) {
  check_stays_in_folder(name);
  return 0;
}

int wrapped_openat(UNUSED int folder, const char *name, UNUSED int flags, ...) {
  check_stays_in_folder(name);
  return open("/dev/null", O_WRONLY | O_CLOEXEC);
}

// Source files, which `include` and `import` would read with no built-in.

SourceId wrapped_source_from_file(Vm *vm, const char *path, Position wanted_at) {
  raise_error_at(vm, wanted_at, ERROR_FILE, LIST(vm, string_from_c(vm, path)),
                 "withheld from fuzzed code:");
}

SourceId wrapped_source_include(Vm *vm, const char *path, Position wanted_at) {
  return wrapped_source_from_file(vm, path, wanted_at);
}
