// `sonde query`.

#include "profiler/query/query.h"
#include "profiler/profiler.h"
#include "repl/cli/usage.h"
#include "repl/commands/recording.h"
#include "repl/session/command.h"
#include "repl/session/help_rows.h"
#include "repl/session/option.h"
#include "vm/api/values.h"

enum {
  QUERY_JSON,
  QUERY_LIMIT,
};

static const Option query_options[] = {
    [QUERY_JSON] = {"json?", OPTION_BOOLEAN, "#t", .summary = "print an array of objects"},
    [QUERY_LIMIT] = ROW_LIMIT_OPTION,
    {0},
};

static Outcome run_query_command(Vm *vm, const Invocation *invocation) {
  Query query = parse_query(vm, argument_source(vm, invocation->words[1]));
  Answer answer = run_query(vm, query, load_recording(vm, invocation->words[0]));
  Port *port = as_port(invocation->port);
  bool as_json = option_boolean(&invocation->options, QUERY_JSON, false);
  size_t limit = (size_t)option_integer(&invocation->options, QUERY_LIMIT, as_json ? INT64_MAX : 0);

  (as_json ? print_answer_as_json : print_answer)(vm, &answer, port, limit);
  for (size_t i = 0; i < answer.notes.count; i++)
    port_printf(vm, standard_error(vm), "%s\n", answer.notes.items[i]);
  return command_done();
}

static void describe_field(Vm *vm, Port *port, const Field *field) {
  const char *operand = is_numeric(field) ? "N" : field->kind >= FIELD_PROCEDURE ? "NAME" : "TEXT";
  describe_use(vm, port, scratch_printf(vm, "(%s %s)", field->name, operand), field->summary);
  if (!field->choices)
    return;
  const char *list = field->choices[0];
  for (const char *const *choice = field->choices + 1; *choice; choice++)
    list = scratch_printf(vm, "%s %s", list, *choice);
  describe_use(vm, port, "", scratch_printf(vm, "(%s)", list));
}

static void describe_language(Vm *vm, Port *port) {
  port_write_c(vm, port, "\nConditions:\n");
  describe_use(vm, port, "(FIELD VALUE...)", "the field is any of these values");
  for (const Operator *row = query_operators; row->name; row++)
    describe_use(vm, port, scratch_printf(vm, "(%s %s)", row->name, row->operands), row->summary);
  for (const Subject *subject = subjects; subject->name; subject++) {
    port_printf(vm, port, "\n(%s ...): %s\n", subject->name, subject->summary);
    for (const Field *field = subject->fields; field->name; field++)
      describe_field(vm, port, field);
  }
}

const Command query_subcommand = {
    .name = "query",
    .usage = "REC 'QUERY' [OPTION...]",
    .summary = "select samples, procedures, units or calls",
    .description = "QUERY is (SUBJECT CONDITION...), which selects the rows that meet every\n"
                   "condition. It is read as data, and never evaluated.\n",
    .describe = describe_language,
    .example = "sonde query run.sonde '(samples (and (under \"parse\") (activity gc)))'",
    .operands = OPERANDS_RECORDING,
    .minimum = 2,
    .maximum = 2,
    .options = query_options,
    .run = run_query_command,
};
