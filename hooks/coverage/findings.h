// Gathering the counts of landmarks by source: what coverage.c and findings.c share.
#pragma once

#include "hooks/coverage/coverage.h"

// One landmark's counts. Every test is a LANDMARK_TEST here.
typedef struct Finding {
  Position position;
  LandmarkKind kind;
  Value name;         // A procedure's; else #f.
  uint64_t counts[2]; // A test's outcomes; others have only the first.
} Finding;

typedef struct SeenSource {
  bool is_seen;
  bool was_loading; // A top-level form of it has been watched.
  char *path;       // As it was when the source was first seen; null if it is not a file.
} SeenSource;

// It starts zeroed.
typedef struct Findings {
  ARRAY(Finding) all;
  ARRAY(SeenSource) sources; // By SourceId.
  CoverageData data;
} Findings;

// Every finding's source must have been seen. The pointer is good until the next call.
SeenSource *see_source(Vm *vm, Findings *findings, SourceId source);

// Makes `data` anew. It neither raises nor collects.
void gather_findings(Vm *vm, Findings *findings);

void free_findings(Findings *findings);
