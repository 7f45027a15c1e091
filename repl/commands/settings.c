// `,option`, and the table of the session's settings.
#include "repl/session/command.h"
#include "repl/session/help_rows.h"
#include "repl/session/limit.h"
#include "repl/session/session.h"
#include "vm/api/io.h"
#include "vm/api/run.h"
#include "vm/api/values.h"

#include <inttypes.h>

// The VM reserved addresses for its limits when it started, so they cannot rise past those.
static size_t limit_operand(Vm *vm, Value value, Position place, size_t largest) {
  size_t bytes;
  if (!parse_limit(print_to_text(vm, value, PRINT_DISPLAY, NULL), largest, &bytes))
    raise_error_at(vm, place, ERROR_GENERAL, LIST(vm, value),
                   "expected a size from %s to %s, the limit that Sonde started with, got",
                   limit_text(vm, SMALLEST_LIMIT), limit_text(vm, largest));
  return bytes;
}

static const char *heap_limit(Vm *vm) {
  return limit_text(vm, vm->options.heap_limit);
}

static void set_heap_limit(Vm *vm, Value value, Position place) {
  size_t limit = limit_operand(vm, value, place, session_of(vm)->at_start.heap_limit);
  heap_collect(vm, true);
  uint64_t live = heap_statistics(vm).bytes_in_use;
  if (live > limit && limit < vm->options.heap_limit)
    raise_error_at(vm, place, ERROR_GENERAL, VALUE_NULL,
                   "%s is less than the %" PRIu64 " bytes in use", limit_text(vm, limit), live);
  vm->options.heap_limit = limit;
  heap_collect(vm, true); // It plans the next collection by the new limit.
}

static const char *stack_limit(Vm *vm) {
  return limit_text(vm, vm->options.stack_limit);
}

static void set_stack_limit(Vm *vm, Value value, Position place) {
  vm->options.stack_limit = limit_operand(vm, value, place, session_of(vm)->at_start.stack_limit);
}

static const char *value_history(Vm *vm) {
  return session_of(vm)->forgets_values ? "#f" : "#t";
}

static void set_value_history(Vm *vm, Value value, Position place) {
  if (!is_boolean(value))
    raise_error_at(vm, place, ERROR_GENERAL, LIST(vm, value), "expected #t or #f, got");
  session_of(vm)->forgets_values = value == VALUE_FALSE;
}

// X(name, getter, summary); the setter is named after the getter.
#define SETTINGS(X)                                           \
  X("heap-limit", heap_limit, "the most live data")           \
  X("stack-limit", stack_limit, "the most memory for frames") \
  X("value-history", value_history, "whether results stay bound to $1, $2, ...")

typedef struct Setting {
  const char *name;
  const char *(*get)(Vm *vm);
  void (*set)(Vm *vm, Value value, Position place);
  const char *summary;
} Setting;

#define AS_SETTING(name, getter, summary) {name, getter, set_##getter, summary},
#define AS_NAME(name, getter, summary) name,
static const Setting settings[] = {SETTINGS(AS_SETTING)};
static const char *const setting_names[] = {SETTINGS(AS_NAME) NULL};

static const Setting *find_setting(Vm *vm, Value operand, Position place) {
  Nearest nearest = {.wanted = print_to_text(vm, operand, PRINT_DISPLAY, NULL)};
  for (size_t i = 0; i < COUNT_OF(settings); i++) {
    if (strcmp(settings[i].name, nearest.wanted) == 0)
      return &settings[i];
    nearest_consider(&nearest, settings[i].name);
  }
  raise_error_at(vm, place, ERROR_GENERAL, VALUE_NULL, "unknown setting %s%s", nearest.wanted,
                 nearest.name ? nearest_hint(vm, &nearest) : "; ,option lists them all");
}

static void show_setting(Vm *vm, Port *port, const Setting *setting) {
  describe_use(vm, port, scratch_printf(vm, "%s %s", setting->name, setting->get(vm)),
               setting->summary);
}

static Outcome run_option(Vm *vm, const Invocation *invocation) {
  Port *port = as_port(invocation->port);
  Value operands = invocation->operands;
  if (operands == VALUE_NULL) {
    for (size_t i = 0; i < COUNT_OF(settings); i++)
      show_setting(vm, port, &settings[i]);
    return command_done();
  }
  const Setting *setting = find_setting(vm, car(operands), invocation->places[0]);
  if (cdr(operands) == VALUE_NULL)
    show_setting(vm, port, setting);
  else
    setting->set(vm, car(cdr(operands)), invocation->places[1]);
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
    .words = setting_names,
    .run = run_option,
};
