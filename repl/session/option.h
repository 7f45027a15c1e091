// Options as users write them: `#:depth 3` after a meta-command, and `--depth 3` after a
// subcommand. Both read the tables of vm/io/options.h. The dispatchers call these functions,
// so a command only names its table and finds the values in its Invocation.
#pragma once

#include "vm/api/io.h"

// The value of an option whose form, syntax from the reader, is `form`. Names and choices are taken
// as written, quoted or not; the rest is evaluated. It may collect, and raises if the value is
// wrong.
Value option_from_form(Vm *vm, const Option *option, Value form);

// The option that `--flag` or `--no-flag` stands for, or null. `flag` comes without dashes.
const Option *option_for_flag(const Option *table, const char *flag, bool *negated);

// The value of an option that is given as `text` on the command line: `f,g` for names, an
// expression for a procedure, a file for a port. It may collect, and raises if the value is wrong.
Value option_from_text(Vm *vm, const Option *option, const char *text);

// A source, `<command-line>`, that holds an argument.
SourceId argument_source(Vm *vm, const char *text);

// An option's name on the command line, without dashes, in scratch memory.
const char *option_flag(Vm *vm, const Option *option);

// A name or a list is taken as written: gives `datum`, or what it quotes.
Value without_quote(Vm *vm, Value datum);

// The settings that are flags too, as rows for any structure whose member `vm` is a VmOptions.
#define LIMIT_OPTION(name, summary, ...) \
  { name, OPTION_SIZE, "SIZE", summary, SMALLEST_LIMIT, LARGEST_LIMIT, __VA_ARGS__ }
#define LIMIT_OPTIONS(Type)                                                    \
  LIMIT_OPTION("heap-limit", "the most live data", INTO(Type, vm.heap_limit)), \
      LIMIT_OPTION("stack-limit", "the most memory for frames", INTO(Type, vm.stack_limit))
