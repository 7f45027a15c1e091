// Reports of coverage. Writing one may raise, and never collects.
#pragma once

#include "hooks/coverage/coverage.h"
#include "vm/api/io.h"

void write_coverage_summary(Vm *vm, Port *port, const CoverageData *data);
void write_annotated_sources(Vm *vm, Port *port, const CoverageData *data);

// A tracefile for lcov and genhtml. It has the sources that are files.
void write_lcov(Vm *vm, Port *port, const CoverageData *data);

// What the reports share.

typedef struct Share {
  size_t hit;
  size_t found;
} Share;

typedef struct Shares {
  Share lines;
  Share branches;
  Share procedures;
} Shares;

Shares add_shares(Shares shares, const CoveredSource *source);

// Printable; "lambda" if it has none.
const char *covered_name(Vm *vm, const CoveredProcedure *procedure);
