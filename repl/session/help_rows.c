// Laying out help in two columns.
#include "repl/session/help_rows.h"

#include "repl/session/option.h"
#include "repl/session/text.h"
#include "vm/api/values.h"

enum {
  USE_COLUMNS = 26,
  SUMMARY_COLUMNS = 50,
};

void describe_use(Vm *vm, Port *port, const char *use, const char *summary) {
  int padding = USE_COLUMNS - (int)strlen(use);
  port_printf(vm, port, "  %s", styled(vm, port, STYLE_NAME, use));
  if (padding < 0)
    port_printf(vm, port, "\n  %*s  %s\n", USE_COLUMNS, "", summary);
  else
    port_printf(vm, port, "%*s  %s\n", padding, "", summary);
}

// Goes on in the column of summaries, over as many lines as the words need.
static void describe_further(Vm *vm, Port *port, const char *text) {
  const char *space;
  while (strlen(text) > SUMMARY_COLUMNS && (space = memrchr(text, ' ', SUMMARY_COLUMNS + 1))) {
    describe_use(vm, port, "", scratch_printf(vm, "%.*s", (int)(space - text), text));
    text = space + 1;
  }
  describe_use(vm, port, "", text);
}

void describe_option(Vm *vm, Port *port, const Option *option, const char *use) {
  describe_use(vm, port, use, option->summary);
  if (option->kind == OPTION_CHOICE)
    describe_further(vm, port, scratch_printf(vm, "(%s)", option_expectation(option).text));
}

void describe_keywords(Vm *vm, Port *port, const Option *table) {
  for (const Option *option = table; option->name; option++)
    describe_option(vm, port, option, scratch_printf(vm, "#:%s %s", option->name, option->example));
}
