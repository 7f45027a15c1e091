// `,help`, `,apropos` and `,describe`: all that they say comes from the tables.
#include "hooks/core/shown_frame.h"
#include "hooks/debug/level_scope.h"
#include "repl/loop/meta_command.h"
#include "repl/session/help_rows.h"
#include "repl/session/names.h"
#include "repl/session/session.h"
#include "repl/session/text.h"
#include "vm/api/eval.h"
#include "vm/api/io.h"
#include "vm/api/run.h"
#include "vm/api/values.h"

// `,help`

// Such as ",quit ,q".
static const char *spellings(Vm *vm, const Command *command, size_t aliases) {
  const char *text = scratch_printf(vm, ",%s", command->name);
  for (size_t i = 0; i < aliases && command->aliases[i]; i++)
    text = scratch_printf(vm, "%s ,%s", text, command->aliases[i]);
  return text;
}

static void list_commands(Vm *vm, Port *port) {
  const int spelling_columns = 22;
  for (const CommandGroup *group = command_groups; group->title; group++) {
    port_printf(vm, port, "%s\n", styled(vm, port, STYLE_TITLE, group->title));
    for (const Command *const *command = group->commands; *command; command++) {
      const char *names = scratch_printf(vm, "%-*s", spelling_columns, spellings(vm, *command, 1));
      port_printf(vm, port, "  %s %s\n", styled(vm, port, STYLE_NAME, names), (*command)->summary);
    }
  }
  port_write_c(vm, port, "\n,help COMMAND shows a command's options and an example.\n");
}

static void explain_command(Vm *vm, Port *port, const Command *command) {
  port_printf(vm, port, "Usage: %s\n  %s\n", command_usage(vm, command), command->summary);
  if (command->aliases[0])
    port_printf(vm, port, "Names: %s\n", spellings(vm, command, COUNT_OF(command->aliases)));
  if (command->description)
    port_printf(vm, port, "\n%s", command->description);
  if (command->options) {
    port_write_c(vm, port, "\nOptions:\n");
    describe_keywords(vm, port, command->options);
  }
  if (command->example)
    port_printf(vm, port, "\nExample:\n  %s\n", command->example);
}

static Outcome run_help(Vm *vm, const Invocation *invocation) {
  Port *port = as_port(invocation->port);
  if (invocation->operands == VALUE_NULL) {
    list_commands(vm, port);
  } else {
    const char *name = string_to_utf8(vm, car(invocation->operands), NULL);
    explain_command(vm, port, command_named(vm, name + (name[0] == ','), invocation->places[0]));
  }
  return command_done();
}

const Command help_command = {
    .name = "help",
    .aliases = {"h"},
    .usage = "[COMMAND]",
    .summary = "list the commands, or explain one",
    .example = ",help trace",
    .operands = OPERANDS_TEXT,
    .run = run_help,
};

// `,apropos`

typedef struct NameSearch {
  const char *part;
  ARRAY(const char *) found;
} NameSearch;

static void note_if_matching(Vm *vm, Value symbol, void *context) {
  NameSearch *search = context;
  if (strstr(symbol_name(symbol), search->part))
    SCRATCH_PUSH(vm, search->found, symbol_name(symbol));
}

static int compare_names(const void *a, const void *b) {
  return strcmp(*(const char *const *)a, *(const char *const *)b);
}

static Outcome run_apropos(Vm *vm, const Invocation *invocation) {
  Port *port = as_port(invocation->port);
  NameSearch search = {.part = string_to_utf8(vm, car(invocation->operands), NULL)};
  for_each_public_name(vm, note_if_matching, &search);
  if (search.found.count == 0) {
    port_printf(vm, port, "No name contains %s.\n",
                bounded_text(vm, car(invocation->operands), port_columns(port)));
    return command_done();
  }
  qsort(search.found.items, search.found.count, sizeof *search.found.items, compare_names);
  for (size_t i = 0; i < search.found.count; i++)
    port_printf(vm, port, "%s\n", safe_text(vm, search.found.items[i]));
  return command_done();
}

const Command apropos_command = {
    .name = "apropos",
    .aliases = {"a"},
    .usage = "TEXT",
    .summary = "list the names that contain some text",
    .example = ",apropos vector",
    .operands = OPERANDS_TEXT,
    .minimum = 1,
    .run = run_apropos,
};

// `,describe`

static const char *parameter_text(Vm *vm, const Code *clause, uint32_t index, size_t columns) {
  Value name = parameter_name(clause, index);
  return name == VALUE_FALSE ? "_" : bounded_text(vm, name, columns);
}

static void describe_procedure(Vm *vm, Port *port, const Code *code) {
  size_t columns = port_columns(port);
  const char *name = code->label == VALUE_FALSE ? "lambda" : bounded_text(vm, code->label, columns);
  if (code->builtin) {
    const char *parameters = code->builtin->parameters;
    port_printf(vm, port, "(%s%s%s)\n  %s\n", name, *parameters ? " " : "", parameters,
                code->builtin->documentation);
    return;
  }
  for (const Code *clause = code; clause; clause = clause->next_clause) {
    port_printf(vm, port, "(%s", name);
    for (size_t index = 1; index <= clause->required + clause->has_rest; index++)
      port_printf(vm, port, " %s%s", index > clause->required ? ". " : "",
                  parameter_text(vm, clause, index, columns));
    port_write_c(vm, port, ")\n");
  }
  for (const char *line = code->documentation; line && *line;) {
    size_t length = strcspn(line, "\n");
    port_printf(vm, port, "  %s\n", printable(vm, line, length));
    line += length + (line[length] == '\n');
  }
  if (position_is_user(vm, code->position))
    port_printf(vm, port, "  Defined at %s.\n", place_text(vm, label_position(code)));
  else
    port_write_c(vm, port, "  Built in.\n");
}

static void describe_generic(Vm *vm, Port *port, Value generic) {
  Value signatures =
      vm_propagate(vm, vm_call(vm, system_value(vm, "%method-signatures"), 1, &generic));
  port_printf(vm, port, "A generic function, with %s\n",
              is_pair(signatures) ? "these methods:" : "no methods.");
  for (; is_pair(signatures); signatures = cdr(signatures))
    port_printf(vm, port, "%s\n", bounded_text(vm, car(signatures), port_columns(port)));
}

static Outcome run_describe(Vm *vm, const Invocation *invocation) {
  Port *port = as_port(invocation->port);
  Value datum = car(invocation->operands);
  if (is_symbol(datum) && front_is_macro(vm, datum)) {
    port_printf(vm, port, "%s is syntax; ,expand shows what a use of it means.\n",
                bounded_text(vm, datum, port_columns(port)));
    return command_done();
  }
  Value value = level_evaluate(vm, session_of(vm)->level, car(invocation->forms));
  if (is_procedure(value) && is_generic(procedure_code(value)))
    describe_generic(vm, port, value);
  else if (is_procedure(value))
    describe_procedure(vm, port, procedure_code(value));
  else
    port_printf(vm, port, "%s\n", bounded_text(vm, value, port_columns(port)));
  return command_done();
}

const Command describe_command = {
    .name = "describe",
    .aliases = {"d"},
    .usage = "EXPRESSION",
    .summary = "show a procedure's parameters and documentation",
    .example = ",describe substring",
    .operands = OPERANDS_FORM,
    .run = run_describe,
};
