// A profile's listings as text, for the views of code and for `sonde decode`.
#pragma once

#include "profiler/analysis/code_sums.h"
#include "profiler/analysis/source_lines.h"
#include "vm/api/io.h"

typedef struct CodePrinter {
  Vm *vm;
  Port *port;
  const Profile *profile;
  const SourceLines *sources;
  size_t limit;  // A listing with more lines keeps only those that are near a sample.
  size_t folded; // How many lines have been left out for that.
} CodePrinter;

CodePrinter code_printer(Vm *vm, Port *port, const Profile *profile, size_t limit);

// "fibo  demo.scm:3:1"; and for a unit, perhaps "loop in fibo  demo.scm:5:3". In scratch memory.
const char *procedure_title(Vm *vm, const Profile *profile, ProcedureId procedure);
const char *unit_title(Vm *vm, const Profile *profile, const UnitRow *unit);

// FILE:LINE:COLUMN, or `<built-in>`.
const char *code_place(Vm *vm, const Profile *profile, Position position);

// The heading of the next two, which print each instruction with its cost, and source between.
void print_cost_heading(CodePrinter *printer);
void print_bytecode(CodePrinter *printer, const Clause *clause, const Cost *costs);
void print_machine_code(CodePrinter *printer, const UnitRow *unit);

// A heading, and a row for each. Shares of time are of `nanoseconds`.
void print_unit_table(CodePrinter *printer, const UnitRow *rows, size_t count,
                      uint64_t nanoseconds);
