// Names are written as symbols are, so one with a space or a newline stays one field of one line.

#include "profiler/analysis/label.h"

#include "hooks/core/selector.h"
#include "profiler/analysis/selection.h"
#include "vm/api/io.h"
#include "vm/api/values.h"

#include <uniwidth.h>

enum {
  MAX_NAME_COLUMNS = 120,
  MIN_NAME_WIDTH = 8,
  MAX_NAME_WIDTH = 32,
};

ShownName measured(const char *text) {
  return (ShownName){text, (size_t)u8_strwidth((const uint8_t *)text, "UTF-8")};
}

ShownName name_label(Vm *vm, const char *name) {
  char *text = SCRATCH(vm, char, BOUNDED_BYTES(MAX_NAME_COLUMNS));
  return (ShownName){text, print_bounded(vm, intern_c(vm, name), text, MAX_NAME_COLUMNS).columns};
}

ShownName procedure_label(Vm *vm, const Procedure *procedure) {
  return name_label(vm, procedure->name);
}

const char *procedure_place(Vm *vm, const Procedure *procedure) {
  if (procedure->file)
    return scratch_printf(vm, "%s:%u:%u", safe_text(vm, procedure->file),
                          position_line(procedure->position), position_column(procedure->position));
  if (procedure->kind == PROCEDURE_FOREIGN)
    return "<foreign>";
  return procedure->kind == PROCEDURE_USER ? "<unknown>" : "<built-in>";
}

const char *position_file(Vm *vm, const Profile *profile, Position position) {
  SourceId source = position_source(position);
  return source == 0 ? "<unknown>"
                     : safe_text(vm, profile->listings.sources.items[source - 1].name);
}

const char *line_place(Vm *vm, const Profile *profile, Position position) {
  const char *file = position_file(vm, profile, position);
  return position == NO_POSITION ? file
                                 : scratch_printf(vm, "%s:%u", file, position_line(position));
}

size_t widen_for(size_t width, ShownName label) {
  if (label.columns > width && label.columns <= MAX_NAME_WIDTH)
    width = label.columns;
  return width > MIN_NAME_WIDTH ? width : MIN_NAME_WIDTH;
}

const char *padded(Vm *vm, ShownName label, size_t width) {
  int padding = label.columns < width ? (int)(width - label.columns) : 0;
  return scratch_printf(vm, "%s%*s", label.text, padding, "");
}

const char *absent_name(Vm *vm, const Profile *profile, Value designator) {
  const bool *designated = designated_procedures(vm, profile, LIST(vm, designator));
  if (memchr(designated, true, profile->procedures.count))
    return NULL;
  if (is_procedure(designator))
    return scratch_printf(vm, "named %s.", code_label(vm, procedure_code(designator)));
  Selector selector = selector_of(vm, designator);
  Nearest nearest = {.wanted = symbol_name(selector.symbol)};
  for (size_t i = RUNTIME_ROW_COUNT; is_symbol(designator) && i < profile->procedures.count; i++)
    nearest_consider(&nearest, profile->procedures.items[i].name);
  if (nearest.name)
    nearest.name = name_label(vm, nearest.name).text;
  return scratch_printf(vm, "%s%s", selector_phrase(vm, selector),
                        nearest.name ? nearest_hint(vm, &nearest) : ".");
}
