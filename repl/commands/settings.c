// `,option`, and the table of the session's settings.
#include "repl/session/command.h"
#include "repl/session/help_rows.h"
#include "repl/session/option.h"
#include "repl/session/session.h"
#include "vm/api/io.h"
#include "vm/api/run.h"
#include "vm/api/values.h"

#include <inttypes.h>

typedef struct Settings {
  VmOptions vm;
  bool value_history;
} Settings;

static const Option settings[] = {
    LIMIT_OPTIONS(Settings),
    {"value-history", OPTION_BOOLEAN, "#t", "whether results stay bound to $1, $2, ...",
     INTO(Settings, value_history)},
    {.name = NULL},
};

static void set_heap_limit(Vm *vm, size_t limit, Position place) {
  heap_collect(vm, true);
  uint64_t live = heap_statistics(vm).bytes_in_use;
  if (live > limit && limit < vm->options.heap_limit)
    raise_error_at(vm, place, ERROR_GENERAL, VALUE_NULL,
                   "%s is less than the %" PRIu64 " bytes in use", size_text(limit).text, live);
  vm->options.heap_limit = limit;
  heap_collect(vm, true); // It plans the next collection by the new limit.
}

// The VM reserved addresses for its limits when it started, so they cannot rise past those.
static void change_setting(Vm *vm, Option setting, Value value, Position place) {
  bool is_limit = setting.kind == OPTION_SIZE;
  if (is_limit)
    setting.maximum = option_fetch(&setting, &(Settings){.vm = session_of(vm)->at_start});
  Settings wanted = {vm->options, !session_of(vm)->forgets_values};
  if (!option_store(&setting, print_to_text(vm, value, PRINT_DISPLAY, NULL), &wanted))
    raise_error_at(vm, place, ERROR_GENERAL, LIST(vm, value), "expected %s%s, got",
                   option_expectation(&setting).text,
                   is_limit ? ", the limit that Sonde started with" : "");
  if (wanted.vm.heap_limit != vm->options.heap_limit)
    set_heap_limit(vm, wanted.vm.heap_limit, place);
  vm->options.stack_limit = wanted.vm.stack_limit;
  session_of(vm)->forgets_values = !wanted.value_history;
}

static const Option *find_setting(Vm *vm, Value operand, Position place) {
  Nearest nearest = {.wanted = print_to_text(vm, operand, PRINT_DISPLAY, NULL)};
  for (const Option *setting = settings; setting->name; setting++) {
    if (strcmp(setting->name, nearest.wanted) == 0)
      return setting;
    nearest_consider(&nearest, setting->name);
  }
  raise_error_at(vm, place, ERROR_GENERAL, VALUE_NULL, "unknown setting %s%s", nearest.wanted,
                 nearest.name ? nearest_hint(vm, &nearest) : "; ,option lists them all");
}

static void show_setting(Vm *vm, Port *port, const Option *setting) {
  Settings current = {vm->options, !session_of(vm)->forgets_values};
  size_t number = (size_t)option_fetch(setting, &current);
  Phrase size = size_text(number);
  const char *value = setting->kind == OPTION_SIZE ? size.text : number ? "#t" : "#f";
  describe_use(vm, port, scratch_printf(vm, "%s %s", setting->name, value), setting->summary);
}

static Outcome run_option(Vm *vm, const Invocation *invocation) {
  Port *port = as_port(invocation->port);
  Value operands = invocation->operands;
  if (operands == VALUE_NULL) {
    for (const Option *setting = settings; setting->name; setting++)
      show_setting(vm, port, setting);
    return command_done();
  }
  const Option *setting = find_setting(vm, car(operands), invocation->places[0]);
  if (cdr(operands) == VALUE_NULL)
    show_setting(vm, port, setting);
  else
    change_setting(vm, *setting, car(cdr(operands)), invocation->places[1]);
  return command_done();
}

const Command option_command = {
    .name = "option",
    .aliases = {"o"},
    .usage = "[NAME [VALUE]]",
    .summary = "show the settings, such as limits, or change one",
    .description = "A limit can be lowered, and raised again as far as its value at the start,\n"
                   "which --heap-limit and --stack-limit set.\n",
    .example = ",option heap-limit 512M",
    .operands = OPERANDS_DATA,
    .maximum = 2,
    .settings = settings,
    .run = run_option,
};
