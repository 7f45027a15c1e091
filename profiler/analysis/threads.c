#include "profiler/analysis/threads.h"

const char *thread_title(Vm *vm, const ProfiledThread *thread) {
  return thread->number == 0 ? scratch_printf(vm, "others %s", thread->name)
                             : scratch_printf(vm, "%u %s", thread->number, thread->name);
}

bool has_thread_numbered(const Timeline *timeline, uint32_t number) {
  for (size_t i = 0; i < timeline->threads.count; i++) {
    if (timeline->threads.items[i].number == number)
      return true;
  }
  return false;
}

// Gives each of `parts` its own entries of one of the timeline's arrays.
#define DEAL_OUT(vm, timeline, parts, array)                                               \
  do {                                                                                     \
    for (size_t i = 0; i < (timeline)->threads.count; i++)                                 \
      (parts)[i].array.count = 0;                                                          \
    for (size_t i = 0; i < (timeline)->array.count; i++)                                   \
      (parts)[(timeline)->array.items[i].thread].array.count++;                            \
    for (Timeline *part = (parts); part < (parts) + (timeline)->threads.count; part++) {   \
      part->array.items = heap_scratch(vm, part->array.count * sizeof *part->array.items); \
      part->array.capacity = part->array.count;                                            \
      part->array.count = 0;                                                               \
    }                                                                                      \
    for (size_t i = 0; i < (timeline)->array.count; i++) {                                 \
      Timeline *part = &(parts)[(timeline)->array.items[i].thread];                        \
      part->array.items[part->array.count++] = (timeline)->array.items[i];                 \
    }                                                                                      \
  } while (0)

const Timeline *split_by_thread(Vm *vm, const Timeline *timeline) {
  if (!has_threads(timeline))
    return timeline;
  Timeline *parts = SCRATCH(vm, Timeline, timeline->threads.count);
  for (size_t i = 0; i < timeline->threads.count; i++)
    parts[i] = *timeline;
  DEAL_OUT(vm, timeline, parts, samples);
  DEAL_OUT(vm, timeline, parts, allocations);
  DEAL_OUT(vm, timeline, parts, events);
  return parts;
}

// It keeps every thread's events.
static Timeline timeline_of_thread(Vm *vm, const Timeline *whole, uint32_t number) {
  Timeline part = *whole;
  part.samples = (typeof(part.samples)){0};
  part.allocations = (typeof(part.allocations)){0};
  for (size_t i = 0; i < whole->samples.count; i++) {
    if (whole->threads.items[whole->samples.items[i].thread].number == number)
      SCRATCH_PUSH(vm, part.samples, whole->samples.items[i]);
  }
  for (size_t i = 0; i < whole->allocations.count; i++) {
    if (whole->threads.items[whole->allocations.items[i].thread].number == number)
      SCRATCH_PUSH(vm, part.allocations, whole->allocations.items[i]);
  }
  return part;
}

Profile *profile_of_thread(Vm *vm, const Profile *profile, uint32_t number) {
  Profile *part = SCRATCH(vm, Profile, 1);
  *part = *profile;
  part->timeline = timeline_of_thread(vm, &profile->timeline, number);
  part->runs.items = SCRATCH(vm, Profile *, profile->runs.count);
  for (size_t i = 0; i < profile->runs.count; i++)
    part->runs.items[i] = profile_of_thread(vm, profile->runs.items[i], number);
  part->total = (Cost){0};
  part->system_nanoseconds = part->lost_samples = 0;
  part->counted = false; // Calls are not counted by thread.

  Context *nodes = part->contexts.nodes.items = SCRATCH(vm, Context, profile->contexts.nodes.count);
  for (size_t i = 0; i < profile->contexts.nodes.count; i++) {
    nodes[i] = profile->contexts.nodes.items[i];
    nodes[i].self = (Cost){0};
    nodes[i].bytes = 0;
  }
  for (size_t i = 0; i < part->timeline.samples.count; i++) {
    const Sample *sample = &part->timeline.samples.items[i];
    cost_add(&nodes[sample->context].self, sample_cost(sample));
    cost_add(&part->total, sample_cost(sample));
    part->system_nanoseconds += sample->work == WORK_SYSTEM ? sample->nanoseconds : 0;
  }
  for (size_t i = 0; i < part->timeline.allocations.count; i++) {
    const Allocation *allocation = &part->timeline.allocations.items[i];
    nodes[allocation->context].bytes += allocation->bytes;
  }
  return part;
}
