// Finding the same thing in two profiles, although its lines may have shifted and its file may have
// moved. Results are in scratch memory.
#pragma once

#include "profiler/analysis/source_lines.h"

typedef enum Side {
  BEFORE, // The base.
  AFTER,
  SIDE_COUNT,
} Side;

// One thing's index on each side; or NO_INDEX on the side that lacks it.
typedef struct Match {
  uint32_t index[SIDE_COUNT];
} Match;

// Everything on either side is in exactly one match. Those that AFTER has come first, in its order,
// so a match's index is also the thing's index on that side.
typedef struct Matching {
  Match *matches;
  size_t count;
  uint32_t *match_of[SIDE_COUNT]; // For each thing on a side, an index into `matches`.
} Matching;

// Indices are ProcedureIds.
Matching match_procedures(Vm *vm, const Profile *base, const Profile *profile);

// What a procedure, a line or a zone is recognised by. Its kind and its name must stay the same.
typedef struct Features {
  unsigned kind;
  const char *name;
  const char *file; // Or null.
  Position position;
  SourceLine text; // At that position.
} Features;

typedef struct FeatureList {
  Features *items;
  size_t count;
} FeatureList;

Matching match_features(Vm *vm, const FeatureList sides[SIDE_COUNT]);

// The same for two runs of one program, in which things whose text differs are not the same.
Matching match_unedited(Vm *vm, const FeatureList sides[SIDE_COUNT]);

// Those of a procedure; for one of its lines, give that line's position.
Features procedure_features(const Profile *profile, const SourceLines *sources,
                            const Procedure *procedure, Position position);
