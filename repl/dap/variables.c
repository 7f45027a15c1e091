// Showing values, a page at a time, and evaluating what the user types.
#include "hooks/debug/level_scope.h"
#include "repl/dap/bindings.h"
#include "repl/dap/debuggee.h"
#include "vm/api/eval.h"

enum {
  VALUE_COLUMNS = 120,
  RESULT_COLUMNS = 2000,
  // An editor that asks for all of more elements than this gets ranges, which open in turn.
  MOST_UNPAGED_ELEMENTS = 1000,
  RANGES_IN_RANGE = 100,
};

// Describing a value.

static const char *abridged_text(Vm *vm, Value result, size_t columns) {
  ValueRow row = {result_count(result), is_values(result) ? as_values(result)->items : &result,
                  NULL};
  char *text = heap_scratch(vm, BOUNDED_BYTES(columns));
  print_abridged(vm, row, text, columns);
  return text;
}

static void offer_reference(Vm *vm, Debuggee *debuggee, Referent referent, json_t *variable) {
  set_number(variable, "variablesReference", reference_add(vm, &debuggee->references, referent));
}

// Says whether the value opens, and into how much.
static void offer_parts(Vm *vm, Debuggee *debuggee, Value value, json_t *variable) {
  size_t count = element_count(vm, value);
  if (count > 0)
    set_number(variable, "indexedVariables", count < INT32_MAX ? count : INT32_MAX);
  if (count > 0 || fields_of(vm, value) != VALUE_NULL)
    offer_reference(vm, debuggee, (Referent){REFERENT_PARTS, value, .count = SIZE_MAX}, variable);
  else
    set_number(variable, "variablesReference", 0);
}

static bool has_parts(Vm *vm, Value value) {
  return element_count(vm, value) > 0 || fields_of(vm, value) != VALUE_NULL;
}

// An entry of a table stands for its value, unless its key too can be opened.
static void describe_part(Vm *vm, Debuggee *debuggee, LabelledValue part, json_t *variable) {
  set_text(vm, variable, "name", part.label);
  set_text(vm, variable, "value", abridged_text(vm, part.value, VALUE_COLUMNS));
  if (part.key == VALUE_UNBOUND || !has_parts(vm, part.key)) {
    offer_parts(vm, debuggee, part.value, variable);
    return;
  }
  Value both = LIST(vm, cons(vm, intern_c(vm, "key"), part.key),
                    cons(vm, intern_c(vm, "value"), part.value));
  offer_reference(vm, debuggee, (Referent){REFERENT_BINDINGS, both, .count = SIZE_MAX}, variable);
}

// Listing what a reference stands for.

// Of the parts that a request wants.
typedef struct PartRange {
  size_t start;
  size_t end;
  bool is_page; // The editor has chosen its length.
} PartRange;

static size_t lesser(size_t a, size_t b) {
  return a < b ? a : b;
}

static PartRange wanted_range(Vm *vm, const json_t *arguments, size_t first, size_t end) {
  size_t start = lesser(first + optional_number(vm, arguments, "start", 0), end);
  size_t count = optional_number(vm, arguments, "count", 0);
  return (PartRange){start, count ? lesser(start + count, end) : end, count > 0};
}

static Value bindings_of(Vm *vm, Referent referent) {
  if (referent.kind == REFERENT_BINDINGS)
    return referent.subject;
  if (referent.kind == REFERENT_PARTS)
    return fields_of(vm, referent.subject);
  ShownFrame shown;
  if (referent.kind == REFERENT_FRAME ||
      !level_find_frame(vm, NULL, referent.subject, referent.index, &shown))
    raise_error(vm, ERROR_GENERAL, VALUE_NULL, "expected a scope or a value, got a frame");
  return referent.kind == REFERENT_LOCALS ? variable_bindings(vm, frame_variables(vm, &shown))
                                          : global_bindings(vm, shown.procedure);
}

static void list_bindings(Vm *vm, Debuggee *debuggee, Value bindings, PartRange range,
                          json_t *variables) {
  for (size_t i = 0; i < range.end; i++, bindings = cdr(bindings)) {
    if (i < range.start)
      continue;
    const char *name = safe_text(vm, print_to_text(vm, car(car(bindings)), PRINT_DISPLAY, NULL));
    describe_part(vm, debuggee, (LabelledValue){name, cdr(car(bindings)), VALUE_UNBOUND},
                  add_object(variables));
  }
}

static void list_ranges(Vm *vm, Debuggee *debuggee, Value value, PartRange range,
                        json_t *variables) {
  size_t size = RANGES_IN_RANGE;
  while (size * RANGES_IN_RANGE < range.end - range.start)
    size *= 10;
  for (size_t first = range.start; first < range.end; first += size) {
    size_t count = lesser(size, range.end - first);
    json_t *variable = add_object(variables);
    set_text(vm, variable, "name", scratch_printf(vm, "[%zu..%zu]", first, first + count - 1));
    set_text(vm, variable, "value", "");
    set_number(variable, "indexedVariables", count);
    offer_reference(vm, debuggee, (Referent){REFERENT_PARTS, value, first, .count = count},
                    variable);
  }
}

static void list_elements(Vm *vm, Debuggee *debuggee, Value value, PartRange range,
                          json_t *variables) {
  if (!range.is_page && range.end - range.start > MOST_UNPAGED_ELEMENTS) {
    list_ranges(vm, debuggee, value, range, variables);
    return;
  }
  LabelledValues parts = elements_of(vm, value, range.start, range.end);
  for (size_t i = 0; i < parts.count; i++)
    describe_part(vm, debuggee, parts.items[i], add_object(variables));
}

// An evaluation may have changed a value since its reference was made, so all is counted afresh.
void list_variables(Vm *vm, Debuggee *debuggee, const json_t *arguments, json_t *body) {
  Referent referent = reference_find(vm, &debuggee->references,
                                     required_number(vm, arguments, "variablesReference"));
  const char *filter = optional_text(vm, arguments, "filter");
  json_t *variables = set_array(body, "variables");
  size_t count = referent.kind == REFERENT_PARTS ? element_count(vm, referent.subject) : 0;
  if (filter && strcmp(filter, count > 0 ? "indexed" : "named") != 0)
    return;
  if (count > 0) {
    size_t end = lesser(count, referent.index + lesser(referent.count, count));
    list_elements(vm, debuggee, referent.subject, wanted_range(vm, arguments, referent.index, end),
                  variables);
    return;
  }
  Value bindings = bindings_of(vm, referent);
  list_bindings(vm, debuggee, bindings,
                wanted_range(vm, arguments, 0, (size_t)list_length(bindings)), variables);
}

// Evaluating.

typedef struct Evaluation {
  Debuggee *debuggee;
  const char *text;
  Level *level; // Null for the top level.
} Evaluation;

static Value evaluate(Vm *vm, void *context) {
  const Evaluation *evaluation = context;
  Value form =
      read_typed_form(vm, evaluation->debuggee, evaluation->text, strlen(evaluation->text));
  Value result = vm_propagate(vm, vm_call(vm, level_compile(vm, evaluation->level, form), 0, NULL));
  level_write_back(vm, evaluation->level, NO_POSITION);
  return result;
}

// Each evaluation has a level of its own, since the editor names the frame each time.
static Level *open_level_at(Vm *vm, const Debuggee *debuggee, size_t frame_id) {
  Referent frame = reference_find_frame(vm, &debuggee->references, frame_id);
  if (frame.index == NO_FRAME)
    return NULL;
  Level *level =
      level_open(vm, NULL, &(Outcome){OUTCOME_RETURNED, VALUE_FALSE, frame.subject, NO_POSITION});
  level->selected = frame.index;
  return level;
}

void evaluate_typed_form(Vm *vm, Debuggee *debuggee, const json_t *arguments, json_t *body) {
  const char *text = required_text(vm, arguments, "expression");
  size_t frame_id = optional_number(vm, arguments, "frameId", 0);
  Evaluation evaluation = {debuggee, text, frame_id ? open_level_at(vm, debuggee, frame_id) : NULL};
  Outcome outcome = vm_protect(vm, evaluate, &evaluation);
  if (evaluation.level)
    level_close(vm, evaluation.level);
  Value result = vm_propagate(vm, outcome);
  set_text(vm, body, "result",
           result == VALUE_UNSPECIFIED ? "" : abridged_text(vm, result, RESULT_COLUMNS));
  offer_parts(vm, debuggee, result, body);
}
