// The editor's breakpoints and log points, each of which is a trap.
//
// A request replaces a whole group: those in one file, or those at procedures. The debuggee keeps
// each group as the editor was last told of it, under the file's path or under FUNCTION_GROUP.
#include "hooks/core/criterion.h"
#include "hooks/core/filter.h"
#include "hooks/debug/traps.h"
#include "repl/dap/debuggee.h"
#include "repl/session/diagnostic.h"
#include "vm/api/eval.h"

#define FUNCTION_GROUP ""

size_t breakpoint_id(Value trap) {
  return (size_t)fixnum_value(as_trap(trap)->number) + 1;
}

// Gives #f if it was never set, or if the program has deleted it.
static Value trap_of(Vm *vm, const json_t *told) {
  return trap_find(vm, make_fixnum(json_integer_value(json_object_get(told, "id")) - 1));
}

// Describing.

static void describe_trap(Vm *vm, const Debuggee *debuggee, Value trap, json_t *told) {
  set_number(told, "id", breakpoint_id(trap));
  if (trap_kind(trap) == TRAP_LINE) {
    set_flag(told, "verified", true);
    set_number(told, "line", breakpoint_line(trap) - 1 + debuggee->first_line);
    return;
  }
  Value unknown = filter_unknown(vm, make_filter(vm, car(trap_description(vm, trap))));
  set_flag(told, "verified", !is_pair(unknown));
  if (is_pair(unknown)) {
    set_text(vm, told, "reason", "pending");
    set_text(vm, told, "message", "no procedure has this name yet");
  }
}

static void announce_if_changed(Vm *vm, Debuggee *debuggee, json_t *told) {
  Value trap = trap_of(vm, told);
  if (trap == VALUE_FALSE)
    return;
  json_t *event = new_event("breakpoint");
  set_text(vm, body_of(event), "reason", "changed");
  json_t *present = set_object(body_of(event), "breakpoint");
  describe_trap(vm, debuggee, trap, present);
  if (json_equal(present, told)) {
    json_decref(event);
    return;
  }
  json_object_clear(told);
  json_object_update(told, present);
  tell_editor(vm, debuggee, event);
}

void announce_changed_breakpoints(Vm *vm, Debuggee *debuggee) {
  const char *name;
  json_t *group;
  json_object_foreach(debuggee->breakpoints, name, group) {
    for (size_t i = 0; i < json_array_size(group); i++)
      announce_if_changed(vm, debuggee, json_array_get(group, i));
  }
}

// Making one.

typedef struct Wanted {
  Debuggee *debuggee;
  const char *group;
  const json_t *asked;
  json_t *told;
} Wanted;

static Value condition_of(Vm *vm, const Wanted *wanted) {
  const char *text = optional_text(vm, wanted->asked, "condition");
  if (!text || !text[strspn(text, " \t")])
    return VALUE_FALSE;
  return make_criterion(vm, read_typed_form(vm, wanted->debuggee, text, strlen(text)));
}

// From "n is {n}" it makes the expression (list "n is " n).
static Value message_form(Vm *vm, Debuggee *debuggee, const char *text) {
  Position place = cursor_position(&debuggee->typed);
  ListBuilder items = EMPTY_LIST_BUILDER;
  list_add(vm, &items, system_identifier(vm, "list", place));
  for (;;) {
    const char *open = strchrnul(text, '{');
    list_add(vm, &items, make_syntax(vm, string_from_utf8(vm, text, (size_t)(open - text)), place));
    if (!*open)
      return make_syntax(vm, items.head, place);
    const char *close = strchr(open, '}');
    if (!close)
      raise_error(vm, ERROR_GENERAL, LIST(vm, string_from_c(vm, open)), "expected a } after");
    list_add(vm, &items, read_typed_form(vm, debuggee, open + 1, (size_t)(close - open - 1)));
    text = close + 1;
  }
}

static Value make_line_trap(Vm *vm, const Wanted *wanted) {
  Debuggee *debuggee = wanted->debuggee;
  size_t asked_line = required_number(vm, wanted->asked, "line");
  set_number(wanted->told, "line", asked_line); // Where the editor is to show it if it fails.
  size_t line = asked_line + 1 - debuggee->first_line;
  const char *text = optional_text(vm, wanted->asked, "logMessage");
  Value message = text && *text ? message_form(vm, debuggee, text) : VALUE_FALSE;
  Value trap =
      breakpoint_at_line(vm, wanted->group, (uint32_t)line, condition_of(vm, wanted), NO_POSITION);
  if (message != VALUE_FALSE)
    breakpoint_only_logs(vm, trap, make_criterion(vm, message), debuggee->connection->port);
  return trap;
}

static Value make_call_trap(Vm *vm, const Wanted *wanted) {
  const char *name = required_text(vm, wanted->asked, "name");
  if (!*name)
    raise_error(vm, ERROR_GENERAL, VALUE_NULL, "expected the name of a procedure");
  OptionValues options = no_options();
  Value condition = condition_of(vm, wanted);
  if (condition != VALUE_FALSE)
    options.at[BREAK_WHEN] = condition;
  return breakpoint_at_call(vm, LIST(vm, intern_c(vm, name)), &options);
}

static Value make_trap(Vm *vm, void *context) {
  const Wanted *wanted = context;
  if (wanted->debuggee->only_runs)
    raise_error(vm, ERROR_GENERAL, VALUE_NULL, "the program is being run without debugging");
  Value newest = newest_trap_number(vm);
  bool is_at_call = strcmp(wanted->group, FUNCTION_GROUP) == 0;
  Value trap = is_at_call ? make_call_trap(vm, wanted) : make_line_trap(vm, wanted);
  claim_traps_after(vm, &session_of(vm)->debugger, newest);
  describe_trap(vm, wanted->debuggee, trap, wanted->told);
  return VALUE_UNSPECIFIED;
}

// Replacing a group.

// One that cannot be set is marked so, and the others are set all the same.
static void replace_group(Vm *vm, Debuggee *debuggee, const char *group, const json_t *arguments,
                          json_t *body) {
  const json_t *asked = optional_member(vm, arguments, "breakpoints", JSON_ARRAY);
  const json_t *before = json_object_get(debuggee->breakpoints, group);
  for (size_t i = 0; i < json_array_size(before); i++) {
    Value trap = trap_of(vm, json_array_get(before, i));
    if (trap != VALUE_FALSE)
      trap_delete(vm, trap);
  }
  json_t *told = set_array(body, "breakpoints");
  json_object_set_nocheck(debuggee->breakpoints, group, told);
  for (size_t i = 0; i < json_array_size(asked); i++) {
    Wanted wanted = {debuggee, group, json_array_get(asked, i), add_object(told)};
    Outcome outcome = vm_protect(vm, make_trap, &wanted);
    if (outcome.kind != OUTCOME_RAISED) {
      vm_propagate(vm, outcome);
      continue;
    }
    const char *reason = condition_message(vm, outcome.value);
    bool has_place = source_is_file(vm, position_source(outcome.position)) &&
                     is_error_of_kind(outcome.value, ERROR_READ);
    set_flag(wanted.told, "verified", false);
    set_text(vm, wanted.told, "reason", "failed");
    set_text(vm, wanted.told, "message",
             has_place ? scratch_printf(vm, "%s: %s", place_text(vm, outcome.position), reason)
                       : reason);
  }
}

void set_line_breakpoints(Vm *vm, Debuggee *debuggee, const json_t *arguments, json_t *body) {
  const json_t *source = optional_member(vm, arguments, "source", JSON_OBJECT);
  bool is_file = optional_number(vm, source, "sourceReference", 0) == 0;
  const char *file = required_text(vm, source, is_file ? "path" : "name");
  if (strcmp(file, FUNCTION_GROUP) == 0)
    raise_error(vm, ERROR_GENERAL, VALUE_NULL, "expected a file's name in \"source\"");
  replace_group(vm, debuggee, file, arguments, body);
}

void set_function_breakpoints(Vm *vm, Debuggee *debuggee, const json_t *arguments, json_t *body) {
  replace_group(vm, debuggee, FUNCTION_GROUP, arguments, body);
}

// Errors.

enum {
  FILTER_UNCAUGHT,
  FILTER_RAISED,
};

static const struct {
  const char *name;
  const char *label;
} error_filters[] = {
    [FILTER_UNCAUGHT] = {"uncaught", "Uncaught errors"},
    [FILTER_RAISED] = {"raised", "Every raise"},
};

void describe_error_filters(Vm *vm, json_t *array) {
  for (size_t i = 0; i < COUNT_OF(error_filters); i++) {
    json_t *filter = add_object(array);
    set_text(vm, filter, "filter", error_filters[i].name);
    set_text(vm, filter, "label", error_filters[i].label);
    set_flag(filter, "default", i == FILTER_UNCAUGHT);
  }
}

void set_error_breakpoints(Vm *vm, Debuggee *debuggee, const json_t *arguments,
                           UNUSED json_t *body) {
  bool is_on[COUNT_OF(error_filters)] = {false};
  for (const char **name = optional_texts(vm, arguments, "filters"); *name; name++) {
    size_t i = 0;
    while (i < COUNT_OF(error_filters) && strcmp(error_filters[i].name, *name) != 0)
      i++;
    if (i == COUNT_OF(error_filters))
      raise_error(vm, ERROR_GENERAL, LIST(vm, string_from_c(vm, *name)),
                  "expected \"uncaught\" or \"raised\" as a filter, got");
    is_on[i] = !debuggee->only_runs;
  }
  session_of(vm)->debugger.wants_failures = is_on[FILTER_UNCAUGHT];
  stop_at_raises(vm, is_on[FILTER_RAISED]);
}
