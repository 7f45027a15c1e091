// Thinning bounds a timeline. Entries merge in place, in spans that grow until few enough are left.
#include "profiler/model/timeline.h"

#include <string.h>

enum {
  // The first spans that are tried are this many times fewer than the entries that may stay.
  ENTRIES_PER_SPAN = 64,
  WORK_BITS = 3,
};

_Static_assert(WORK_COUNT <= 1 << WORK_BITS, "a sample's key holds its work");
_Static_assert(offsetof(Sample, time) == 0 && offsetof(Allocation, time) == 0,
               "an entry starts with its time");

typedef struct EntryKind {
  size_t size;
  // These two are the same for entries that are alike.
  IndexKey (*key)(const void *entry);
  ThreadIndex (*thread)(const void *entry);
  void (*add)(void *sum, const void *entry);
} EntryKind;

static IndexKey sample_key(const void *entry) {
  const Sample *sample = entry;
  return (IndexKey){(uint64_t)sample->context << 32 | sample->zone << WORK_BITS | sample->work,
                    (uint64_t)sample->unit << 32 | sample->offset};
}

static ThreadIndex sample_thread(const void *entry) {
  return ((const Sample *)entry)->thread;
}

static void add_sample(void *sum, const void *entry) {
  ((Sample *)sum)->nanoseconds += ((const Sample *)entry)->nanoseconds;
  ((Sample *)sum)->count += ((const Sample *)entry)->count;
}

static IndexKey allocation_key(const void *entry) {
  const Allocation *allocation = entry;
  return (IndexKey){allocation->context, allocation->zone};
}

static ThreadIndex allocation_thread(const void *entry) {
  return ((const Allocation *)entry)->thread;
}

static void add_allocation(void *sum, const void *entry) {
  ((Allocation *)sum)->bytes += ((const Allocation *)entry)->bytes;
  ((Allocation *)sum)->objects += ((const Allocation *)entry)->objects;
  ((Allocation *)sum)->merged += 1 + ((const Allocation *)entry)->merged;
}

static const EntryKind sample_kind = {sizeof(Sample), sample_key, sample_thread, add_sample};
static const EntryKind allocation_kind = {sizeof(Allocation), allocation_key, allocation_thread,
                                          add_allocation};

static uint64_t time_of(const void *entry) {
  return *(const uint64_t *)entry;
}

// A key has no room for the thread, so those of other threads than the first are numbered in
// `keys`.
static IndexKey whole_key(const EntryKind *kind, Map *keys, const char *entry) {
  const ThreadIndex thread = kind->thread(entry);
  if (thread == FIRST_THREAD)
    return kind->key(entry);
  return (IndexKey){UINT64_MAX - thread, map_intern(keys, kind->key(entry), keys->count)};
}

// It goes backwards, so that each entry is added to the last like it in its span. Returns the
// count.
static size_t merge_within(const EntryKind *kind, char *entries, size_t count, uint64_t span) {
  size_t first_kept = count;
  Map keys = {0};
  for (size_t left = count; left > 0;) {
    uint64_t start = time_of(entries + (left - 1) * kind->size) / span * span;
    Map kept = {0};
    for (; left > 0 && time_of(entries + (left - 1) * kind->size) >= start; left--) {
      const char *entry = entries + (left - 1) * kind->size;
      const IndexKey key = whole_key(kind, &keys, entry);
      uint32_t alike = 0;
      if (map_find_index(&kept, key, &alike)) {
        kind->add(entries + alike * kind->size, entry);
      } else {
        map_intern(&kept, key, (uint32_t)--first_kept);
        memmove(entries + first_kept * kind->size, entry, kind->size);
      }
    }
    map_free(&kept);
  }
  map_free(&keys);
  memmove(entries, entries + first_kept * kind->size, (count - first_kept) * kind->size);
  return count - first_kept;
}

static size_t thin(const EntryKind *kind, char *entries, size_t count, size_t goal) {
  if (count <= goal)
    return count;
  uint64_t end = time_of(entries + (count - 1) * kind->size);
  for (uint64_t span = end / (goal / ENTRIES_PER_SPAN + 1) + 1;; span *= 4) {
    count = merge_within(kind, entries, count, span);
    if (count <= goal || span > end)
      return count;
  }
}

// Joins those that begin within one span.
static size_t merge_collections(GcEvent *events, size_t count, uint64_t span) {
  size_t kept = 1;
  for (size_t i = 1; i < count; i++) {
    GcEvent *last = &events[kept - 1];
    if (events[i].time / span != last->time / span) {
      events[kept++] = events[i];
      continue;
    }
    last->nanoseconds += events[i].nanoseconds;
    last->major |= events[i].major;
    last->bytes_after = events[i].bytes_after;
    last->merged += 1 + events[i].merged;
  }
  return kept;
}

void timeline_thin(Timeline *timeline, size_t goal) {
  timeline->samples.count =
      thin(&sample_kind, (char *)timeline->samples.items, timeline->samples.count, goal);
  timeline->allocations.count = thin(&allocation_kind, (char *)timeline->allocations.items,
                                     timeline->allocations.count, goal);
  size_t count = timeline->collections.count;
  if (count > goal) {
    GcEvent *events = timeline->collections.items;
    timeline->collections.count =
        merge_collections(events, count, events[count - 1].time / goal + 1);
  }
}
