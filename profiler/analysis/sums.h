// A profile added up by line, by activity and by zone. Results are in scratch memory, and the work
// is linear in the profile but for sorting the rows.
#pragma once

#include "profiler/analysis/summary.h"

// The line of the program at which a context stands, with column 0; or NO_POSITION.
Position context_line(const Profile *profile, const Context *node);

// For each context, the place in the program that it is charged to: its own, or for a built-in or
// the runtime that of the nearest caller that has one. With no such caller it is the root.
const ContextId *charged_contexts(Vm *vm, const Profile *profile);

typedef struct LineRow {
  Position line;              // With column 0; or NO_POSITION,
  const Procedure *procedure; // and then this is what ran. Otherwise, whose line it is.
  Cost self;                  // With that of the built-ins that it calls.
  uint64_t bytes;             // Allocated.
  uint64_t objects;
  bool is_shared; // It is in a macro's template, and `procedure` is one of several that it is part
                  // of.
} LineRow;

typedef struct LineRows {
  LineRow *items;
  size_t count;
} LineRows;

typedef enum LineGrouping {
  BY_LINE,               // Of several procedures on one line, a row names the first.
  BY_PROCEDURE_AND_LINE, // Here a built-in has its own row at each line that calls it.
} LineGrouping;

// A row for each line that took time or allocated, by falling time.
LineRows line_rows(Vm *vm, const Profile *profile, Selection selection, LineGrouping grouping);

// The rows BY_LINE that took time.
LineRows timed_line_rows(Vm *vm, const Profile *profile, Selection selection);

// What the samples of one procedure, zone or thread add up to.
typedef struct Breakdown {
  Cost self;
  uint64_t work[WORK_COUNT]; // Nanoseconds.
  uint64_t bytes;            // Allocated.
  uint64_t objects;
} Breakdown;

// One for each procedure, zone or thread, at their indices.
Breakdown *procedure_breakdowns(Vm *vm, const Profile *profile, Selection selection);
Breakdown *zone_breakdowns(Vm *vm, const Profile *profile, Selection selection);
Breakdown *thread_breakdowns(Vm *vm, const Profile *profile, Selection selection);

// The indices of the breakdowns that took time, by falling time: that in collections for ORDER_GC.
typedef struct Ranking {
  uint32_t *items;
  size_t count;
} Ranking;

Ranking rank_breakdowns(Vm *vm, const Breakdown *all, size_t count, RowOrder order);
