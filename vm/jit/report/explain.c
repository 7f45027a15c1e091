// What `,jit` shows: the units, and for one procedure its history, contour, exits, IR and code.
#include "vm/exec/naming.h"
#include "vm/exec/source/printable.h"
#include "vm/exec/source/source.h"
#include "vm/jit/unit/unit.h"
#include "vm/object/scratch_text.h"

static bool report_absence(const Vm *vm, Sink *out) {
  if (!vm->jit)
    sink_put(out, "The JIT is off; everything is interpreted.\n");
  return !vm->jit;
}

static const char *unit_title(Vm *vm, const Unit *unit) {
  UnitOutline outline = unit_outline(unit);
  return scratch_printf(
      vm, "%s%s  %s", unit->enters_loop ? "loop in " : "", code_label(vm, code_owner(unit->clause)),
      place_label(vm, unit->enters_loop ? outline.loop : label_position(unit->clause)));
}

static size_t count_exits_taken(const Unit *unit) {
  size_t count = 0;
  for (size_t i = 0; i < unit->sites.count; i++)
    count += unit->sites.items[i].times_taken;
  return count;
}

void jit_list_units(Vm *vm, Sink *out) {
  if (report_absence(vm, out))
    return;
  const Jit *jit = vm->jit;
  sink_put(out, " unit   bytes  inlined  exits  state    procedure\n");
  for (size_t i = 0; i < jit->units.count; i++) {
    const Unit *unit = jit->units.items[i];
    sink_printf(out, "%5u %7zu %8zu %6zu  %-7s  %s\n", unit->number, unit->size,
                unit->contour.count, count_exits_taken(unit), unit->retired ? "retired" : "live",
                unit_title(vm, unit));
  }
  sink_printf(out, "---\nUnits compiled: %zu, in %.6f seconds\n", jit->compiled_count,
              (double)jit->nanoseconds / 1e9);
}

// One procedure.

static void write_history(const Vm *vm, Sink *out, const Code *code) {
  LogExtent extent = jit_log_extent(vm);
  sink_put(out, extent.first > 0 ? "History (the oldest events are gone):\n" : "History:\n");
  bool is_empty = true;
  for (uint64_t number = extent.first; number < extent.end; number++) {
    const LogEntry *entry = jit_log_entry(vm, number);
    if (entry->serial != code->serial)
      continue;
    is_empty = false;
    if (entry->kind == JIT_REFUSED)
      sink_printf(out, "  refused: %s\n", entry->reason);
    else
      sink_printf(out, "  unit %u %s: %s\n", entry->unit, jit_event_name(entry->kind),
                  entry->reason);
  }
  if (is_empty)
    sink_put(out, "  never compiled by itself\n");
}

static bool inlines(const Unit *unit, const Code *code) {
  for (size_t i = 0; i < unit->contour.count; i++) {
    if (code_owner(unit->contour.items[i].clause) == code)
      return true;
  }
  return false;
}

static void write_contour(Vm *vm, Sink *out, const UnitOutline *outline) {
  for (size_t i = 0; i < outline->contour_count; i++) {
    const InlinedCall *call = &outline->contour[i];
    sink_printf(out, "  %*s%s  called at %s\n", (int)call->depth * 2, "",
                code_label(vm, call->clause), place_label(vm, call->position));
  }
}

static void write_exits(Sink *out, const UnitDescription *description) {
  sink_put(out, "Side exits, with the times taken:\n");
  for (size_t i = 0; i < description->exits.count; i++) {
    const SideExit *exit = &description->exits.items[i];
    sink_printf(out, "  %5u  if %s\n", exit->times_taken, exit->condition);
  }
}

static void write_ir(Vm *vm, Sink *out, const UnitDescription *description) {
  sink_put(out, "IR:\n");
  for (size_t i = 0; i < description->ir.count; i++) {
    const IrOperation *operation = &description->ir.items[i];
    if (operation->is_label)
      sink_printf(out, "  %s\n", operation->text);
    else
      sink_printf(out, "    %-22s %s\n", place_label(vm, operation->position), operation->text);
  }
}

static void write_source_line(Vm *vm, Sink *out, const Origin *origin) {
  Position position = origin_position(origin);
  size_t length = 0;
  const char *text =
      position_is_user(vm, position) ? position_line_text(vm, position, &length) : "";
  for (; text && length > 0 && (*text == ' ' || *text == '\t'); length--)
    text++;
  sink_printf(out, "  ;; %s in %s", place_label(vm, position), code_label(vm, origin->clause));
  if (text && length > 0)
    sink_printf(out, ": %s", printable(vm, text, length));
  sink_put(out, "\n");
}

static bool starts_line(Vm *vm, const Origin *origin, const Origin *last) {
  Position position = origin_position(origin);
  return !last || last->clause != origin->clause ||
         (position_is_user(vm, position) &&
          position_line(position) != position_line(origin_position(last)));
}

static void write_machine_code(Vm *vm, Sink *out, const UnitDescription *description) {
  sink_put(out, "Machine code:\n");
  MachineInstruction last = {0};
  for (size_t i = 0; i < description->machine_code.count; i++) {
    const MachineInstruction *instruction = &description->machine_code.items[i];
    if (instruction->is_rarely_run && !last.is_rarely_run)
      sink_put(out, "  Rarely run:\n");
    if (starts_line(vm, instruction->origin, last.origin))
      write_source_line(vm, out, instruction->origin);
    sink_printf(out, "    %04X  %s\n", instruction->offset, instruction->text);
    last = *instruction;
  }
}

static void write_unit(Vm *vm, Sink *out, const Unit *unit) {
  UnitDescription description = unit_describe(vm, unit);
  sink_printf(out, "\nUnit %u, %zu bytes\nContour:\n  %s\n", unit->number, unit->size,
              unit_title(vm, unit));
  write_contour(vm, out, &description.outline);
  write_exits(out, &description);
  write_ir(vm, out, &description);
  write_machine_code(vm, out, &description);
}

void jit_explain(Vm *vm, Sink *out, const Code *code) {
  if (report_absence(vm, out))
    return;
  const Jit *jit = vm->jit;
  write_history(vm, out, code);
  for (size_t i = 0; i < jit->units.count; i++) {
    const Unit *unit = jit->units.items[i];
    if (!unit->retired && code_owner(unit->clause) != code && inlines(unit, code))
      sink_printf(out, "Inlined in unit %u, %s\n", unit->number, unit_title(vm, unit));
  }
  for (size_t i = 0; i < jit->units.count; i++) {
    const Unit *unit = jit->units.items[i];
    if (!unit->retired && code_owner(unit->clause) == code)
      write_unit(vm, out, unit);
  }
}
