// A profile's life, and the arithmetic that is done on it as a whole.

#include "profiler/model/profile.h"

#include "vm/base/assert.h"

#include <math.h>
#include <string.h>

static const char *const runtime_row_names[] = {
#define X(id, name) name,
    RUNTIME_ROWS(X)
#undef X
};

const char *const procedure_kind_names[] = {[PROCEDURE_USER] = "user",
                                            [PROCEDURE_BUILTIN] = "built-in",
                                            [PROCEDURE_FOREIGN] = "foreign",
                                            [PROCEDURE_TOPLEVEL] = "top-level",
                                            [PROCEDURE_RUNTIME] = "runtime",
                                            [PROCEDURE_WAIT] = "wait",
                                            NULL};

const char *const profile_mode_names[] = {
#define X(id, name) name,
    PROFILE_MODES(X)
#undef X
};

const char *const clock_kind_names[] = {
    [TASK_CLOCK] = "task clock", [CPU_TIMER] = "CPU timer", [WALL_CLOCK] = "wall clock"};

Profile *profile_create(void) {
  Profile *profile = must_allocate(sizeof *profile);
  contexts_init(&profile->contexts);
  timeline_init(&profile->timeline);
  for (ProcedureId row = 0; row < RUNTIME_ROW_COUNT; row++) {
    const char *name = runtime_row_names[row];
    ARRAY_PUSH(profile->procedures, (Procedure){.kind = PROCEDURE_RUNTIME,
                                                .name = must_copy_text(name),
                                                .path = must_copy_text(name)});
    ARRAY_PUSH(profile->locations, (Location){row, NO_INDEX, .tier = TIER_BUILTIN});
  }
  return profile;
}

void profile_free(Profile *profile) {
  for (size_t i = 0; i < profile->procedures.count; i++) {
    free(profile->procedures.items[i].name);
    free(profile->procedures.items[i].path);
    free(profile->procedures.items[i].file);
    free(profile->procedures.items[i].module);
  }
  free(profile->procedures.items);
  free(profile->locations.items);
  contexts_free(&profile->contexts);
  timeline_free(&profile->timeline);
  listings_free(&profile->listings);
  for (size_t i = 0; i < profile->runs.count; i++)
    profile_free(profile->runs.items[i]);
  free(profile->runs.items);
  census_free(&profile->heap);
  free(profile->written_by);
  free(profile->title);
  free(profile->damage);
  free(profile);
}

size_t profile_bytes(const Profile *profile) {
  size_t of_runs = 0;
  for (size_t i = 0; i < profile->runs.count; i++)
    of_runs += profile_bytes(profile->runs.items[i]);
  return of_runs + sizeof *profile + profile->procedures.capacity * sizeof(Procedure) +
         profile->locations.capacity * sizeof(Location) +
         profile->contexts.nodes.capacity * sizeof(Context) +
         profile->contexts.steps.capacity * sizeof(IndexKey) +
         profile->timeline.samples.capacity * sizeof(Sample) +
         profile->timeline.allocations.capacity * sizeof(Allocation) +
         profile->timeline.collections.capacity * sizeof(GcEvent) + census_bytes(&profile->heap);
}

void profile_forget_costs(Profile *profile) {
  for (size_t i = 0; i < profile->contexts.nodes.count; i++) {
    profile->contexts.nodes.items[i].self = (Cost){0};
    profile->contexts.nodes.items[i].bytes = 0;
  }
  Timeline *timeline = &profile->timeline;
  timeline->samples.count = timeline->allocations.count = timeline->collections.count = 0;
  timeline->events.count = timeline->texts.length = 0;
  profile->total = (Cost){0};
  profile->system_nanoseconds = profile->lost_samples = profile->unticked = 0;
}

void profile_add_sample(Profile *profile, Sample sample) {
  ASSERT(sample.context < profile->contexts.nodes.count);
  Cost cost = sample_cost(&sample);
  cost_add(&profile->contexts.nodes.items[sample.context].self, cost);
  cost_add(&profile->total, cost);
  ARRAY_PUSH(profile->timeline.samples, sample);
}

bool profile_adds_up(const Profile *profile) {
  Cost sampled = {0};
  Cost charged = {0};
  for (size_t i = 0; i < profile->timeline.samples.count; i++)
    cost_add(&sampled, sample_cost(&profile->timeline.samples.items[i]));
  for (size_t i = 0; i < profile->contexts.nodes.count; i++)
    cost_add(&charged, profile->contexts.nodes.items[i].self);
  return memcmp(&sampled, &charged, sizeof sampled) == 0 &&
         sampled.samples == profile->total.samples &&
         sampled.nanoseconds <= profile->total.nanoseconds;
}

double profile_delivered_rate(const Profile *profile) {
  uint64_t delivered = profile->total.samples - profile->lost_samples;
  return delivered == 0 ? 0 : (double)delivered / to_seconds(profile->total.nanoseconds);
}

double share_margin(double samples) {
  const double deviations = 1.96;
  const double widest_deviation = 50; // Of one sample, when the share is a half.
  const double everything = 100;
  return samples < 1 ? everything : deviations * widest_deviation / sqrt(samples);
}
