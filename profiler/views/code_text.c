// Bytecode and machine code print alike, so each is first made a list of Instructions.

#include "profiler/views/code_text.h"

#include "profiler/views/view.h"
#include "vm/api/code.h"
#include "vm/api/values.h"

#include <inttypes.h>

enum {
  LINES_NEAR_SAMPLE = 2,
};

CodePrinter code_printer(Vm *vm, Port *port, const Profile *profile, size_t limit) {
  return (CodePrinter){vm, port, profile, split_sources(vm, profile), limit, 0};
}

// Names and places.

const char *code_place(Vm *vm, const Profile *profile, Position position) {
  if (position_source(position) == 0)
    return "<built-in>";
  return scratch_printf(vm, "%s:%u", line_place(vm, profile, position), position_column(position));
}

const char *procedure_title(Vm *vm, const Profile *profile, ProcedureId procedure) {
  const Procedure *named = &profile->procedures.items[procedure];
  return scratch_printf(vm, "%s  %s", procedure_label(vm, named).text, procedure_place(vm, named));
}

const char *unit_title(Vm *vm, const Profile *profile, const UnitRow *unit) {
  if (unit->procedure == NO_INDEX)
    return unit->number == 0 ? "<interpreted>" : "<unknown>";
  if (!unit->listing || unit->listing->loop == NO_POSITION)
    return procedure_title(vm, profile, unit->procedure);
  return scratch_printf(vm, "loop in %s  %s",
                        procedure_label(vm, &profile->procedures.items[unit->procedure]).text,
                        code_place(vm, profile, unit->listing->loop));
}

// Listings.

typedef struct Instruction {
  uint32_t address;
  ProcedureId procedure;
  Position position;
  const char *text;
} Instruction;

typedef struct Listing {
  Instruction *instructions;
  const Cost *costs;
  size_t count;
  bool is_native;
} Listing;

void print_cost_heading(CodePrinter *printer) {
  port_write_c(printer->vm, printer->port, "% time   samples\n");
}

static bool is_same_line(const Instruction *a, const Instruction *b) {
  return a->procedure == b->procedure &&
         position_source(a->position) == position_source(b->position) &&
         position_line(a->position) == position_line(b->position);
}

static void print_source(const CodePrinter *printer, const Instruction *instruction) {
  Vm *vm = printer->vm;
  const Profile *profile = printer->profile;
  const char *name = procedure_label(vm, &profile->procedures.items[instruction->procedure]).text;
  if (position_source(instruction->position) == 0)
    port_printf(vm, printer->port, "%*s  ;; <built-in> in %s\n", LINE_COST_COLUMNS, "", name);
  else
    port_printf(vm, printer->port, "%*s  ;; %s in %s: %s\n", LINE_COST_COLUMNS, "",
                line_place(vm, profile, instruction->position), name,
                source_excerpt(vm, printer->sources, instruction->position));
}

static void print_instruction(const CodePrinter *printer, const Listing *listing, size_t index) {
  Vm *vm = printer->vm;
  const Instruction *instruction = &listing->instructions[index];
  print_line_cost(vm, printer->port, printer->profile, listing->costs[index]);
  port_printf(vm, printer->port, listing->is_native ? "    %04X  %s\n" : "    %4u  %s\n",
              instruction->address, safe_text(vm, instruction->text));
}

static bool is_near_sample(const Listing *listing, size_t index) {
  size_t first = index > LINES_NEAR_SAMPLE ? index - LINES_NEAR_SAMPLE : 0;
  for (size_t i = first; i < listing->count && i <= index + LINES_NEAR_SAMPLE; i++) {
    if (listing->costs[i].nanoseconds > 0)
      return true;
  }
  return false;
}

static void print_listing(CodePrinter *printer, const Listing *listing) {
  const Instruction *last = NULL; // That was printed.
  bool is_folding = false;
  for (size_t i = 0; i < listing->count; i++) {
    bool was_folding = is_folding;
    is_folding = listing->count > printer->limit && !is_near_sample(listing, i);
    if (is_folding) {
      printer->folded++;
      if (!was_folding)
        port_printf(printer->vm, printer->port, "%*s     ...\n", LINE_COST_COLUMNS, "");
      continue;
    }
    if (!last || !is_same_line(last, &listing->instructions[i]))
      print_source(printer, &listing->instructions[i]);
    last = &listing->instructions[i];
    print_instruction(printer, listing, i);
  }
}

void print_bytecode(CodePrinter *printer, const Clause *clause, const Cost *costs) {
  size_t count = clause->lines.count;
  Listing listing = {SCRATCH(printer->vm, Instruction, count), costs, count, false};
  for (size_t i = 0; i < count; i++) {
    const BytecodeLine *line = &clause->lines.items[i];
    listing.instructions[i] =
        (Instruction){line->pc, clause->procedure, line->position, line->text};
  }
  print_listing(printer, &listing);
}

void print_machine_code(CodePrinter *printer, const UnitRow *unit) {
  size_t count = unit->listing->machine_code.count;
  Listing listing = {SCRATCH(printer->vm, Instruction, count), unit->lines, count, true};
  for (size_t i = 0; i < count; i++) {
    const MachineLine *line = &unit->listing->machine_code.items[i];
    listing.instructions[i] =
        (Instruction){line->offset, line->procedure, line->position, line->text};
  }
  print_listing(printer, &listing);
}

// The table of units.

static void print_unit_row(const CodePrinter *printer, const UnitRow *row, uint64_t nanoseconds) {
  Vm *vm = printer->vm;
  uint64_t own = row->sum.cost.nanoseconds;
  uint64_t native = row->sum.work[WORK_NATIVE];
  uint64_t gc = row->sum.work[WORK_GC];
  port_printf(vm, printer->port, "%6.2f %9" PRIu64 " %7.1f %6.1f %6.1f",
              percent_of(own, nanoseconds), row->sum.cost.samples, percent_of(native, own),
              percent_of(own - native - gc, own), percent_of(gc, own));
  if (row->number == 0)
    port_printf(vm, printer->port, " %6s %6s  %-7s", "-", "-", "-");
  else
    port_printf(vm, printer->port, " %6u %6" PRIu64 "  %-7s", row->number, row->exits_taken,
                row->retired ? "retired" : "live");
  port_printf(vm, printer->port, "  %s\n", unit_title(vm, printer->profile, row));
}

void print_unit_table(CodePrinter *printer, const UnitRow *rows, size_t count,
                      uint64_t nanoseconds) {
  port_write_c(printer->vm, printer->port,
               "%                      %      %      %\n"
               "time     samples  native     vm     gc   unit  exits  state    procedure\n");
  for (size_t i = 0; i < count; i++)
    print_unit_row(printer, &rows[i], nanoseconds);
}
