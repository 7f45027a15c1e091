// Matching goes in rounds, each of which asks for less than the last. A round sorts what is left
// into groups that agree on its traits. A group with equally many from each side is paired off in
// source order; any other is ambiguous, and waits.

#include "profiler/analysis/matching.h"

#include "vm/api/values.h"
#include "vm/base/order.h"

#include <sys/param.h>

enum {
  MAX_COMPARED_BYTES = 200 // Of a line's text.
};

typedef enum Trait {
  SAME_TEXT = 1 << 0,
  SAME_PATH = 1 << 1,
  SAME_BASENAME = 1 << 2,
  SAME_LINE = 1 << 3, // And column.
} Trait;

// Text comes before place: after a shift, a line number may well belong to a neighbour.
static const unsigned rounds[] = {
    SAME_TEXT | SAME_PATH,
    SAME_TEXT | SAME_PATH | SAME_LINE,
    SAME_TEXT | SAME_BASENAME,
    SAME_TEXT,
    SAME_TEXT | SAME_LINE,
    SAME_PATH,
    SAME_BASENAME,
    SAME_BASENAME | SAME_LINE,
    0,
};

typedef struct Candidate {
  const Features *features;
  Side side;
  uint32_t index;
} Candidate;

static const char *file_of(const Features *features) {
  return features->file ? features->file : "";
}

static int compare_text(SourceLine a, SourceLine b) {
  size_t length = MIN(a.length, MAX_COMPARED_BYTES);
  int order = falling(length, MIN(b.length, MAX_COMPARED_BYTES));
  return order != 0 || length == 0 ? order : memcmp(a.text, b.text, length);
}

// Whichever source they are in.
static int compare_lines(Position a, Position b) {
  int order = rising(position_line(a), position_line(b));
  return order != 0 ? order : rising(position_column(a), position_column(b));
}

static int compare_traits(const Features *a, const Features *b, unsigned traits) {
  int order = falling(a->kind, b->kind);
  if (order == 0)
    order = strcmp(a->name, b->name);
  if (order == 0 && traits & SAME_TEXT)
    order = compare_text(a->text, b->text);
  if (order == 0 && traits & SAME_PATH)
    order = strcmp(file_of(a), file_of(b));
  if (order == 0 && traits & SAME_BASENAME)
    order = strcmp(basename(file_of(a)), basename(file_of(b)));
  if (order == 0 && traits & SAME_LINE)
    order = compare_lines(a->position, b->position);
  return order;
}

static int compare_candidates(const void *first, const void *second, void *traits) {
  const Candidate *a = first;
  const Candidate *b = second;
  int order = compare_traits(a->features, b->features, *(const unsigned *)traits);
  if (order == 0)
    order = rising(a->side, b->side);
  if (order == 0)
    order = strcmp(file_of(a->features), file_of(b->features));
  if (order == 0)
    order = compare_lines(a->features->position, b->features->position);
  return order != 0 ? order : rising(a->index, b->index);
}

// Moves those that stay unmatched to the front, and returns how many they are.
static size_t run_round(Match *matches, Candidate *left, size_t count, unsigned traits) {
  qsort_r(left, count, sizeof *left, compare_candidates, &traits);
  size_t kept = 0;
  for (size_t start = 0, end = 0; start < count; start = end) {
    size_t sizes[SIDE_COUNT] = {0};
    while (end < count && compare_traits(left[start].features, left[end].features, traits) == 0)
      sizes[left[end++].side]++;
    if (sizes[BEFORE] == sizes[AFTER]) {
      for (size_t i = start; i < start + sizes[BEFORE]; i++)
        matches[left[i + sizes[BEFORE]].index].index[BEFORE] = left[i].index;
    } else {
      memmove(&left[kept], &left[start], (end - start) * sizeof *left);
      kept += end - start;
    }
  }
  return kept;
}

// It plays only the rounds that ask for all of the `required` traits.
static Matching match(Vm *vm, const FeatureList sides[SIDE_COUNT], unsigned required) {
  size_t count = sides[BEFORE].count + sides[AFTER].count;
  Matching matching = {.matches = SCRATCH(vm, Match, count)};
  Candidate *left = SCRATCH(vm, Candidate, count);
  Candidate *next = left;
  for (Side side = 0; side < SIDE_COUNT; side++) {
    matching.match_of[side] = SCRATCH(vm, uint32_t, sides[side].count);
    for (uint32_t i = 0; i < sides[side].count; i++)
      *next++ = (Candidate){&sides[side].items[i], side, i};
  }
  for (uint32_t i = 0; i < sides[AFTER].count; i++)
    matching.matches[matching.count++] = (Match){{[BEFORE] = NO_INDEX, [AFTER] = i}};

  for (size_t i = 0; i < COUNT_OF(rounds); i++)
    if ((rounds[i] & required) == required)
      count = run_round(matching.matches, left, count, rounds[i]);
  for (size_t i = 0; i < count; i++)
    if (left[i].side == BEFORE)
      matching.matches[matching.count++] = (Match){{[BEFORE] = left[i].index, [AFTER] = NO_INDEX}};

  for (uint32_t i = 0; i < matching.count; i++)
    for (Side side = 0; side < SIDE_COUNT; side++)
      if (matching.matches[i].index[side] != NO_INDEX)
        matching.match_of[side][matching.matches[i].index[side]] = i;
  return matching;
}

Matching match_features(Vm *vm, const FeatureList sides[SIDE_COUNT]) {
  return match(vm, sides, 0);
}

Matching match_unedited(Vm *vm, const FeatureList sides[SIDE_COUNT]) {
  return match(vm, sides, SAME_TEXT);
}

Features procedure_features(const Profile *profile, const SourceLines *sources,
                            const Procedure *procedure, Position position) {
  SourceId source = position_source(position);
  return (Features){procedure->kind, procedure->path,
                    source == 0 ? procedure->file
                                : profile->listings.sources.items[source - 1].name,
                    position, without_indentation(source_line_at(sources, position))};
}

static FeatureList features_of_procedures(Vm *vm, const Profile *profile) {
  const SourceLines *sources = split_sources(vm, profile);
  FeatureList list = {SCRATCH(vm, Features, profile->procedures.count), profile->procedures.count};
  for (size_t i = 0; i < list.count; i++) {
    const Procedure *procedure = &profile->procedures.items[i];
    list.items[i] = procedure_features(profile, sources, procedure, procedure->position);
  }
  return list;
}

Matching match_procedures(Vm *vm, const Profile *base, const Profile *profile) {
  return match_features(
      vm, (FeatureList[]){features_of_procedures(vm, base), features_of_procedures(vm, profile)});
}
