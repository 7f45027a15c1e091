// Some of Guile's flags are obeyed in Scheme, in vm/scheme/guile/dialect.scm.
#include "repl/cli/prelude.h"

#include "repl/session/option.h"
#include "vm/api/eval.h"
#include "vm/api/values.h"

static Value strings_of(Vm *vm, Texts texts) {
  ListBuilder strings = EMPTY_LIST_BUILDER;
  for (size_t i = 0; i < texts.count; i++)
    list_add(vm, &strings, string_from_c(vm, texts.items[i]));
  return strings.head;
}

static Value obey_guile_flags(Vm *vm, void *context) {
  const CommandLine *line = context;
  Value procedure = system_value(vm, "%obey-guile-flags");
  Value arguments[] = {strings_of(vm, line->extensions), make_boolean(line->wants_r6rs),
                       make_boolean(line->wants_r7rs), strings_of(vm, line->srfis)};
  return vm_propagate(vm, vm_call(vm, procedure, COUNT_OF(arguments), arguments));
}

static bool is_list_of_symbols(Value datum) {
  while (is_pair(datum) && is_symbol(car(datum)))
    datum = cdr(datum);
  return datum == VALUE_NULL;
}

// The call that -e stands for. Its value is an expression; or a module's name, and then that of one
// of its exports, which is `main` if it is left out.
static SourceId entry_source(Vm *vm, const char *entry) {
  Cursor cursor = source_start(argument_source(vm, entry));
  Value first = read_syntax(vm, &cursor);
  if (first == VALUE_EOF)
    raise_error(vm, ERROR_GENERAL, VALUE_NULL, "-e: expected a procedure, got nothing");
  Value datum = syntax_to_datum(vm, first);
  if (read_syntax(vm, &cursor) != VALUE_EOF)
    entry = scratch_printf(vm, "(@ %s)", entry);
  else if (is_pair(datum) && is_list_of_symbols(datum))
    entry = scratch_printf(vm, "(@ %s main)", entry);
  return argument_source(vm, scratch_printf(vm, "(%s (command-line))", entry));
}

// How many of the -l files come before the program.
static size_t count_preloads(const CommandLine *line) {
  size_t count = 0;
  while (count < line->preloads.count && line->preloads.items[count])
    count++;
  return count;
}

void queue_sequels(Vm *vm, const CommandLine *line) {
  for (size_t i = count_preloads(line) + 1; i < line->preloads.count; i++)
    front_add_sequel(vm, source_from_file(vm, line->preloads.items[i], NO_POSITION));
  if (line->entry)
    front_add_sequel(vm, entry_source(vm, line->entry));
}

static Value compile_entry(Vm *vm, void *entry) {
  return front_compile_source(vm, entry_source(vm, entry));
}

Outcome run_prelude(Vm *vm, const CommandLine *line) {
  if (line->is_guile)
    front_use_guile_dialect(vm);
  for (size_t i = 0; i < line->directories.count; i++)
    front_add_library_directory(vm, line->directories.items[i]);
  Outcome outcome = command_done();
  if (line->extensions.count || line->wants_r6rs || line->wants_r7rs || line->srfis.count)
    outcome = vm_protect(vm, obey_guile_flags, (void *)line);
  for (size_t i = 0; i < count_preloads(line) && outcome.kind == OUTCOME_RETURNED; i++)
    outcome = front_load(vm, line->preloads.items[i]);
  if (outcome.kind != OUTCOME_RETURNED || !line->entry || line->action != ACTION_REPL)
    return outcome;
  outcome = vm_protect(vm, compile_entry, (void *)line->entry);
  return outcome.kind == OUTCOME_RETURNED ? vm_call(vm, outcome.value, 0, NULL) : outcome;
}
