// A profile added up by instruction and by unit. Results are in scratch memory.
//
// Time in a built-in that is written in C counts towards the instruction that called it.
#pragma once

#include "profiler/analysis/sums.h"

// An instruction of bytecode, by its indices in the listings.
typedef struct BytecodePlace {
  uint32_t clause; // Or NO_INDEX.
  uint32_t line;
  ContextId context; // The one that is at that instruction.
} BytecodePlace;

// For each context, the instruction that it is charged to.
const BytecodePlace *bytecode_places(Vm *vm, const Profile *profile);

// What the samples of one unit, or of one operation, add up to.
typedef struct WorkSum {
  Cost cost;
  uint64_t work[WORK_COUNT]; // Nanoseconds.
} WorkSum;

static inline void work_sum_add(WorkSum *sum, const Sample *sample) {
  cost_add(&sum->cost, sample_cost(sample));
  sum->work[sample->work] += sample->nanoseconds;
}

typedef struct OpcodeRow {
  const char *name;
  WorkSum sum;
} OpcodeRow;

typedef ARRAY(OpcodeRow) OpcodeRows;

// A row for each operation that took time, by falling time.
OpcodeRows opcode_rows(Vm *vm, const Profile *profile, Selection selection);

// A unit that is listed, or sampled, or named in the log.
typedef struct UnitRow {
  uint32_t number;            // 0 stands for all that ran outside native code.
  const UnitListing *listing; // Or null.
  ProcedureId procedure;      // Or NO_INDEX.
  uint64_t exits_taken;       // During the run.
  bool retired;
  WorkSum sum;
  Cost *lines; // One for each line of its machine code.
} UnitRow;

typedef ARRAY(UnitRow) UnitRows;

// They count the samples whose contexts are `selected`, and come by falling time.
UnitRows unit_rows(Vm *vm, const Profile *profile, const bool *selected);

// For each zone, those of `all` that it has samples in, with its own sums and without `lines`.
UnitRows *unit_rows_by_zone(Vm *vm, const Profile *profile, UnitRows all);

// For each clause, a cost for each of its lines, in whichever tier they ran.
Cost *const *bytecode_costs(Vm *vm, const Profile *profile, const bool *selected);
