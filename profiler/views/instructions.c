// The instructions view: the bytecode of some procedures, and then the units that they ran in.
//
// Both show the same time. Bytecode has all of a procedure's, whichever tier ran it and wherever it
// was inlined; a unit is shown whole, with the time of every procedure in it.

#include "profiler/views/code_text.h"
#include "profiler/views/screen.h"
#include "profiler/views/view.h"
#include "vm/api/values.h"

enum {
  HOT_PERCENT = 5 // With no selection, a procedure needs this much, unless it is the hottest.
};

typedef struct Heat {
  ProcedureId procedure;
  uint64_t nanoseconds; // Its own, and that of the built-ins in C that it calls.
  bool shown;
} Heat;

// One for each procedure, at its index.
static Heat *measure_heat(Vm *vm, const Profile *profile, Selection selection) {
  const bool *selected = selected_contexts(vm, profile, selection);
  const BytecodePlace *places = bytecode_places(vm, profile);
  const Context *nodes = profile->contexts.nodes.items;
  Heat *heat = SCRATCH(vm, Heat, profile->procedures.count);
  for (ProcedureId i = 0; i < profile->procedures.count; i++)
    heat[i].procedure = i;
  for (size_t i = 0; i < profile->contexts.nodes.count; i++) {
    if (places[i].clause != NO_INDEX && (selected[i] || selected[places[i].context]))
      heat[nodes[places[i].context].procedure].nanoseconds += nodes[i].self.nanoseconds;
  }
  return heat;
}

static int compare_heat(const void *first, const void *second) {
  const Heat *a = first;
  const Heat *b = second;
  int order = falling(a->nanoseconds, b->nanoseconds);
  return order != 0 ? order : rising(a->procedure, b->procedure);
}

// Returns the procedures by falling heat. It marks those to show there, and in `heat`.
static const Heat *choose_procedures(Vm *vm, const Report *report, Heat *heat) {
  const Profile *profile = report->profile;
  size_t count = profile->procedures.count;
  Heat *ranking = memcpy(SCRATCH(vm, Heat, count), heat, count * sizeof(Heat));
  qsort(ranking, count, sizeof(Heat), compare_heat);
  bool is_general = selects_everything(report->selection);
  for (size_t i = 0; i < count && ranking[i].nanoseconds > 0; i++)
    ranking[i].shown =
        !is_general || i == 0 || percent_of_total(profile, ranking[i].nanoseconds) >= HOT_PERCENT;

  // One that is asked for by name shows even if it took no time.
  const Role *roles = assign_roles(vm, profile, report->selection);
  for (size_t i = 0; i < count; i++) {
    ranking[i].shown |= !is_general && roles[ranking[i].procedure].selected;
    heat[ranking[i].procedure].shown = ranking[i].shown;
  }
  return ranking;
}

// Chains the clauses of each procedure, in order. Links are indices and one more.
typedef struct ClauseChains {
  uint32_t *first; // By procedure.
  uint32_t *next;  // By clause.
} ClauseChains;

static ClauseChains chain_clauses(Vm *vm, const Profile *profile) {
  const Listings *listings = &profile->listings;
  ClauseChains chains = {SCRATCH(vm, uint32_t, profile->procedures.count),
                         SCRATCH(vm, uint32_t, listings->clauses.count)};
  for (uint32_t i = (uint32_t)listings->clauses.count; i-- > 0;) {
    uint32_t *first = &chains.first[listings->clauses.items[i].procedure];
    chains.next[i] = *first;
    *first = i + 1;
  }
  return chains;
}

// Returns how many listings it printed.
static size_t print_procedures(CodePrinter *printer, const Heat *ranking, const bool *counted) {
  Vm *vm = printer->vm;
  const Profile *profile = printer->profile;
  Cost *const *costs = bytecode_costs(vm, profile, counted);
  ClauseChains chains = chain_clauses(vm, profile);
  size_t printed = 0;
  for (const Heat *heat = ranking; heat < ranking + profile->procedures.count; heat++) {
    uint32_t first = heat->shown ? chains.first[heat->procedure] : 0;
    for (uint32_t link = first; link != 0; link = chains.next[link - 1]) {
      port_printf(vm, printer->port, "%s%s %s\n", printed++ > 0 ? "\n" : "",
                  link == first ? "Bytecode of" : "More bytecode of",
                  procedure_title(vm, profile, heat->procedure));
      print_cost_heading(printer);
      print_bytecode(printer, &profile->listings.clauses.items[link - 1], costs[link - 1]);
    }
  }
  return printed;
}

// Whether one of the procedures to show took time in it.
static bool ran_shown_code(const UnitRow *unit, const Heat *heat) {
  for (size_t i = 0; unit->listing && i < unit->listing->machine_code.count; i++) {
    if (unit->lines[i].nanoseconds > 0 &&
        heat[unit->listing->machine_code.items[i].procedure].shown)
      return true;
  }
  return false;
}

// Returns how many units ran, and were compiled from a procedure to show, but have no listing.
static size_t print_units(CodePrinter *printer, const Heat *heat, const bool *counted) {
  Vm *vm = printer->vm;
  UnitRows units = unit_rows(vm, printer->profile, counted);
  size_t unlisted = 0;
  for (size_t index = 0; index < units.count; index++) {
    const UnitRow *unit = &units.items[index];
    unlisted += !unit->listing && unit->sum.cost.nanoseconds > 0 && unit->procedure != NO_INDEX &&
                heat[unit->procedure].shown;
    if (!ran_shown_code(unit, heat))
      continue;
    port_printf(vm, printer->port, "\nMachine code of unit %u, %s\n", unit->number,
                unit_title(vm, printer->profile, unit));
    print_cost_heading(printer);
    print_machine_code(printer, unit);
  }
  return unlisted;
}

static void print_cooler(Vm *vm, const Report *report, const Heat *heat) {
  size_t cooler = 0;
  for (size_t i = 0; i < report->profile->procedures.count; i++)
    cooler += heat[i].nanoseconds > 0 && !heat[i].shown;
  if (cooler > 0)
    print_note(vm, report, "(%zu more procedure%s took under %d%%; name one to see it)", cooler,
               cooler == 1 ? "" : "s", HOT_PERCENT);
}

static void print_instructions(Vm *vm, const Report *report) {
  const Profile *profile = report->profile;
  Heat *heat = measure_heat(vm, profile, report->selection);
  const Heat *ranking = choose_procedures(vm, report, heat);
  // #:only chooses what to list; #:within alone also narrows the samples.
  const bool *counted = selected_contexts(
      vm, profile, report->selection.only == VALUE_NULL ? report->selection : EVERYTHING);
  CodePrinter printer = code_printer(vm, report->port, profile, report->limit);
  if (print_procedures(&printer, ranking, counted) == 0)
    port_write_c(vm, report->port, "The profile has no bytecode to show for that.\n");
  size_t unlisted = print_units(&printer, heat, counted);
  if (unlisted > 0 && !profile->damage)
    print_note(vm, report, "(%zu unit%s too cold to list; profile with %s)", unlisted,
               unlisted == 1 ? " was" : "s were",
               report->from_shell ? "--all-code" : "#:all-code? #t");
  print_more(vm, report, printer.folded);
  print_cooler(vm, report, heat);
}

const View instructions_view = {.print = print_instructions, .lists_code = true};
