// The catalog's part that follows the JIT. Only catalog.c uses this.
#pragma once

#include "profiler/sampler/catalog.h"

// It bounds the memory of a run that makes code without end; a line takes about 80 bytes.
enum {
  MAX_LISTED_LINES = 1000000
};

void catalog_follow_jit(Catalog *catalog);
void catalog_leave_jit(Catalog *catalog);

// Copies the events from before the run that concern a clause's procedure, once.
void catalog_copy_history(Catalog *catalog, Code *clause);
