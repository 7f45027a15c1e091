// It joins the frames that were sampled to the base that the VM remembers.

#include "profiler/sampler/locator.h"

#include "profiler/sampler/listeners.h"
#include "profiler/sampler/zones.h"
#include "vm/api/code.h"

// The identity that the VM keeps for a stack is its ContextId and one more; or this, for the empty
// stack and any other that has not reached the boundary.
enum {
  BEFORE_BOUNDARY = 0
};

// That of a thread's stack while it has only frames that start it.
#define THREAD_START UINT32_MAX

enum {
  // Past this many steps in the tree, a new stack keeps only its newest frame;
  MAX_WHOLE_STEPS = 900000,
  // and past this many, not even that. Together they hold a profile to about 200 MB.
  MAX_STEPS = 1000000,
};

static ContextId step(Locator *locator, ContextId older, uint32_t location) {
  Profile *profile = locator->catalog->profile;
  ContextTree *tree = &profile->contexts;
  ContextId context = ROOT_CONTEXT;
  if (contexts_find(tree, older, location, &context))
    return context;
  if (tree->steps.count >= MAX_WHOLE_STEPS) {
    profile->truncated = true;
    older = contexts_extend(tree, ROOT_CONTEXT, profile_frame_at(profile, ROW_TRUNCATED));
  }
  return contexts_extend(tree, older, profile_frame_at(profile, location));
}

static ContextId context_with_identity(uint32_t identity) {
  return identity == BEFORE_BOUNDARY || identity == THREAD_START ? ROOT_CONTEXT : identity - 1;
}

static ContextId add_frame(Locator *locator, ContextId older, SampledFrame frame) {
  if (!frame.clause)
    return older;
  if (locator->catalog->profile->contexts.steps.count >= MAX_STEPS)
    return locate_row(locator, ROW_TRUNCATED);
  uint32_t location = catalog_location(locator->catalog, frame);
  return location == HIDDEN_LOCATION ? older : step(locator, older, location);
}

// An identity is that of frames, whichever thread has them. So every thread but the main one has
// its whole stack here, until the boundary comes; and the main one too, if another has the
// boundary.
static uint32_t identity_with(Locator *locator, uint32_t older, SampledFrame frame) {
  if (locator->boundary && frame.clause == locator->boundary)
    return ROOT_CONTEXT + 1;
  if (!frame.clause && frame.pc == 0)
    return THREAD_START;
  if (older == THREAD_START && frame.clause && frame.tier != TIER_BUILTIN &&
      code_starts_threads(frame.clause))
    return THREAD_START;
  if (older == BEFORE_BOUNDARY && !frame.clause && locator->bounded != MAIN_THREAD)
    return ROOT_CONTEXT + 1;
  if (locator->boundary && older == BEFORE_BOUNDARY)
    return BEFORE_BOUNDARY;
  return add_frame(locator, context_with_identity(older), frame) + 1;
}

// Most steps were taken a moment ago, and one look here saves two in larger tables.
uint32_t locator_extend(Locator *locator, uint32_t older, SampledFrame frame) {
  const uint64_t golden_ratio = 0x9E3779B97F4A7C15;
  uint64_t place = sampled_place(frame);
  uint64_t hash = (((uintptr_t)frame.clause + place) * golden_ratio + older) * golden_ratio;
  RecentStep *recent = &locator->recent[hash >> (64 - RECENT_STEP_BITS)];
  if (!frame.clause || recent->clause != frame.clause || recent->place != place ||
      recent->older != older)
    *recent = (RecentStep){frame.clause, place, older, identity_with(locator, older, frame)};
  return recent->identity;
}

void locator_forget_code(Locator *locator) {
  memset(locator->recent, 0, sizeof locator->recent);
}

ContextId locate_row(Locator *locator, RuntimeRow row) {
  return step(locator, ROOT_CONTEXT, row);
}

static ContextId context_of(Locator *locator, const TickRecord *record) {
  uint32_t identity = listeners_fold_base(locator->catalog->vm, locator->listener);
  for (size_t i = record->frame_count; i > 0; i--)
    identity = locator_extend(locator, identity, record->frames[i - 1]);
  ContextId context = context_with_identity(identity);
  if (record->activity == ACTIVITY_COMPILING)
    return step(locator, context, ROW_COMPILING);
  return context == ROOT_CONTEXT ? locate_row(locator, ROW_RUNTIME) : context;
}

static ZoneId zone_of(Locator *locator, const DynamicState *state) {
  Value name = pin_symbol(zone_in(state));
  if (name == VALUE_FALSE || strcmp(symbol_name(name), "default") == 0)
    return NO_ZONE;
  Timeline *timeline = &locator->catalog->profile->timeline;
  ZoneId zone = map_intern(&locator->zones, (IndexKey){name, 0}, timeline->zones.count);
  if (zone == timeline->zones.count)
    ARRAY_PUSH(timeline->zones, must_copy_text(symbol_name(name)));
  return zone;
}

ThreadIndex locate_running_thread(Locator *locator) {
  ThreadInfo thread;
  thread_current(locator->catalog->vm, &thread);
  return catalog_thread(locator->catalog, &thread);
}

Whereabouts locate_waiting(Locator *locator, const ThreadInfo *thread) {
  Whereabouts where = {.thread = catalog_thread(locator->catalog, thread)};
  uint32_t identity = BEFORE_BOUNDARY;
  if (thread->continuation != VALUE_FALSE) {
    identity =
        listeners_fold_continuation(locator->catalog->vm, locator->listener, thread->continuation);
    where.zone = zone_of(locator, &as_continuation(thread->continuation)->dynamic);
  }
  if (thread->call != VALUE_FALSE)
    identity = locator_extend(
        locator, identity, (SampledFrame){procedure_code(car(thread->call)), .tier = TIER_BUILTIN});
  where.context =
      step(locator, context_with_identity(identity), catalog_wait(locator->catalog, thread));
  return where;
}

Whereabouts locate(Locator *locator, const TickRecord *record) {
  ASSERT(record->frames);
  Whereabouts where = {context_of(locator, record),
                       zone_of(locator, &locator->catalog->vm->dynamic),
                       .thread = locate_running_thread(locator)};
  for (size_t i = 0; i < record->frame_count; i++) {
    if (record->frames[i].tier != TIER_BUILTIN) {
      where.unit = record->frames[i].unit;
      where.offset = record->frames[i].offset;
      break;
    }
  }
  return where;
}

void locator_free(Locator *locator) {
  map_free(&locator->zones);
}
