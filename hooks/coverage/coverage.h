// Coverage: which of the user's lines, branches and procedures ran, or exactly how often.
//
// It is an ordinary hook client, whose probes count in place in every tier. What it finds outlives
// the code that it is about, and several may run at once.
#pragma once

#include "vm/api/code.h"

// Where an expression begins. Its count is that of the one there that ran most often.
typedef struct CoveredLine {
  uint32_t number;
  uint64_t count;
} CoveredLine;

// A test, which has two branches.
typedef struct CoveredTest {
  Position position;
  uint64_t outcomes[2]; // False, then true.
} CoveredTest;

typedef struct CoveredProcedure {
  Position position;
  Value name; // A symbol, or #f.
  uint64_t calls;
} CoveredProcedure;

// Its arrays are in the order of the text. Code that was compiled more than once, as a macro's
// template is, has the sum of its counts.
typedef struct CoveredSource {
  SourceId source;
  const char *path; // Absolute; null if it is not a file.
  ARRAY(CoveredLine) lines;
  ARRAY(CoveredTest) tests;
  ARRAY(CoveredProcedure) procedures;
} CoveredSource;

typedef struct CoverageData {
  bool exact;                   // Otherwise every count is 0 or 1.
  ARRAY(CoveredSource) sources; // By name. Of a file that has changed, only the latest text.
} CoverageData;

// A resource. Unless it is `exact`, each probe takes itself out at its first hit.
Value make_coverage(Vm *vm, bool exact);
bool is_coverage(Value value);

// Watches the procedures that exist, and all code that is made from now on. It collects, so that
// code which can never run again does not count, and sets probes. After a stop, it adds to what was
// found before.
void coverage_start(Vm *vm, Value handle);

// Takes the probes out. It neither raises nor collects.
void coverage_stop(Vm *vm, Value handle);

// What it had found when it last stopped. It is good until the next stop.
const CoverageData *coverage_data(Value handle);

// What `data` has on the text of a source, by whichever path that was read; or null.
const CoveredSource *coverage_of_source(Vm *vm, const CoverageData *data, SourceId source);
