// The sample listener. It joins the stacks that the signal handler saved to the base that the VM
// remembers, and charges each tick and each sampled allocation to the context that results.

#include "profiler/recorder.h"

#include "profiler/catalog.h"
#include "profiler/ticks.h"
#include "vm/object/clock.h"

#include <errno.h>
#include <math.h>

// The identity that the VM keeps for a stack is its ContextId and one more; or this, for the empty
// stack and any other that has not reached the boundary.
enum {
  BEFORE_BOUNDARY = 0
};

enum {
  // Past this many steps in the tree, a new stack keeps only its newest frame;
  MAX_WHOLE_STEPS = 900000,
  // and past this many, not even that. Together they hold a profile to about 200 MB.
  MAX_STEPS = 1000000,

  // The mean distance between allocation samples, in bytes. It grows with the bytes so far, so that
  // a short run has samples enough and a long one pays little; and with the cost of a sample.
  SHORTEST_ALLOCATION_INTERVAL = 16 << 10,
  LONGEST_ALLOCATION_INTERVAL = 1 << 20,
  ALLOCATION_INTERVAL_GROWTH = 512,
  ALLOCATION_INTERVAL_PER_FRAME = 4 << 10,
};

struct Recorder {
  SampleListener listener; // First, so that a pointer to it is one to the recorder.
  Profile *profile;
  Catalog catalog;
  SampleClock clock;
  CallCounter *counter; // Or null.
  const Code *boundary; // Or null.
  ContextId last_charged;

  uint64_t bytes_sampled;
  uint64_t allocation_interval;
  unsigned short random_state[3];

  SampledFrame frames[MAX_SAMPLED_FRAMES]; // For samples that are taken outside the handler.
  TickBuffer ticks;
};

// Stacks into contexts.

static ContextFrame frame_at(const Profile *profile, uint32_t location) {
  ProcedureId procedure = profile->locations.items[location].procedure;
  return (ContextFrame){procedure, location,
                        profile->procedures.items[procedure].kind == PROCEDURE_BUILTIN};
}

static ContextId step(Recorder *recorder, ContextId older, uint32_t location) {
  Profile *profile = recorder->profile;
  ContextTree *tree = &profile->contexts;
  ContextId context = ROOT_CONTEXT;
  if (contexts_find(tree, older, location, &context))
    return context;
  if (tree->steps.count >= MAX_WHOLE_STEPS) {
    profile->truncated = true;
    older = contexts_extend(tree, ROOT_CONTEXT, frame_at(profile, ROW_TRUNCATED));
  }
  return contexts_extend(tree, older, frame_at(profile, location));
}

static ContextId context_with_identity(uint32_t identity) {
  return identity == BEFORE_BOUNDARY ? ROOT_CONTEXT : identity - 1;
}

static ContextId add_frame(Recorder *recorder, ContextId older, SampledFrame frame) {
  if (!frame.clause)
    return older;
  if (recorder->profile->contexts.steps.count >= MAX_STEPS)
    return step(recorder, ROOT_CONTEXT, ROW_TRUNCATED);
  uint32_t location = catalog_location(&recorder->catalog, frame);
  return location == HIDDEN_LOCATION ? older : step(recorder, older, location);
}

static uint32_t extend(SampleListener *listener, uint32_t older, SampledFrame frame) {
  Recorder *recorder = (Recorder *)listener;
  if (recorder->boundary && frame.clause == recorder->boundary)
    return ROOT_CONTEXT + 1;
  if (recorder->boundary && older == BEFORE_BOUNDARY)
    return BEFORE_BOUNDARY;
  return add_frame(recorder, context_with_identity(older), frame) + 1;
}

static ContextId context_of(Vm *vm, Recorder *recorder, const TickRecord *record) {
  uint32_t identity = sample_fold_base(vm);
  for (size_t i = record->frame_count; i > 0; i--)
    identity = extend(&recorder->listener, identity, record->frames[i - 1]);
  ContextId context = context_with_identity(identity);
  if (record->compiling)
    return step(recorder, context, ROW_COMPILING);
  return context == ROOT_CONTEXT ? step(recorder, ROOT_CONTEXT, ROW_RUNTIME) : context;
}

static TickRecord present_stack(Vm *vm, Recorder *recorder) {
  return (TickRecord){.frames = recorder->frames,
                      .frame_count = sample_stack(vm, NULL, recorder->frames),
                      .compiling = vm->activity == ACTIVITY_COMPILING};
}

// Time.

static void charge(Recorder *recorder, ContextId context, Cost cost) {
  cost_add(&recorder->profile->contexts.nodes.items[context].self, cost);
  cost_add(&recorder->profile->total, cost);
  recorder->last_charged = context;
}

static void drain(Vm *vm, SampleListener *listener) {
  Recorder *recorder = (Recorder *)listener;
  TickBuffer *ticks = &recorder->ticks;
  ticks_begin_drain(ticks);
  for (size_t i = 0; i < ticks->record_count; i++)
    charge(recorder, context_of(vm, recorder, &ticks->records[i]), ticks->records[i].cost);
  if (ticks->stackless.samples > 0) {
    TickRecord record = present_stack(vm, recorder);
    charge(recorder, context_of(vm, recorder, &record), ticks->stackless);
  }
  ticks_end_drain(ticks);
}

static void charge_row(Recorder *recorder, RuntimeRow row, Cost cost) {
  if (cost.samples > 0)
    charge(recorder, step(recorder, ROOT_CONTEXT, row), cost);
}

// Allocation. The gaps between samples are exponential, so every byte is as likely to be chosen as
// any other, whatever the rhythm of the program; and a sample stands for the mean gap.

static void await_allocation(Vm *vm, Recorder *recorder, size_t frame_count) {
  uint64_t mean = recorder->bytes_sampled / ALLOCATION_INTERVAL_GROWTH;
  if (mean > LONGEST_ALLOCATION_INTERVAL)
    mean = LONGEST_ALLOCATION_INTERVAL;
  mean += SHORTEST_ALLOCATION_INTERVAL;
  if (mean < frame_count * ALLOCATION_INTERVAL_PER_FRAME)
    mean = frame_count * ALLOCATION_INTERVAL_PER_FRAME;
  recorder->allocation_interval = mean;
  double gap = -log(1 - erand48(recorder->random_state)) * (double)mean;
  sample_allocation_after(vm, (size_t)gap + 1);
}

static void allocated(Vm *vm, SampleListener *listener, size_t overshoot) {
  Recorder *recorder = (Recorder *)listener;
  TickRecord record = present_stack(vm, recorder);
  ContextId context = context_of(vm, recorder, &record);
  uint64_t bytes = recorder->allocation_interval + overshoot;
  recorder->profile->contexts.nodes.items[context].bytes += bytes;
  recorder->bytes_sampled += bytes;
  await_allocation(vm, recorder, record.frame_count);
}

// Beginning and end.

static void recorder_free(Recorder *recorder) {
  if (recorder->counter) {
    counter_stop(recorder->ticks.vm, recorder->counter);
    catalog_add_counts(&recorder->catalog, recorder->counter);
    counter_free(recorder->counter);
  }
  sample_listen(recorder->ticks.vm, NULL);
  catalog_finish(&recorder->catalog);
  free(recorder);
}

Recorder *recorder_start(Vm *vm, Profile *profile, RecorderSettings settings) {
  Recorder *recorder = must_allocate(sizeof *recorder);
  recorder->listener = (SampleListener){.drain = drain, .allocated = allocated, .extend = extend};
  recorder->profile = profile;
  catalog_start(&recorder->catalog, vm, profile);
  recorder->counter = settings.count_calls ? counter_start(vm, NULL) : NULL;
  recorder->boundary = settings.boundary;
  recorder->ticks.vm = vm;
  uint64_t seed = clock_nanoseconds(CLOCK_MONOTONIC);
  memcpy(recorder->random_state, &seed, sizeof recorder->random_state);
  sample_listen(vm, &recorder->listener);
  await_allocation(vm, recorder, 0);

  if (!sample_clock_start(&recorder->clock, settings.hz, ticks_record, &recorder->ticks)) {
    int cause = errno;
    recorder_free(recorder);
    errno = cause;
    return NULL;
  }
  profile->hz = settings.hz;
  profile->clock = recorder->clock.kind;
  profile->clock_refusal = recorder->clock.refusal;
  return recorder;
}

void recorder_stop(Recorder *recorder) {
  ClockReading reading = sample_clock_stop(&recorder->clock);
  Profile *profile = recorder->profile;
  drain(recorder->ticks.vm, &recorder->listener);

  // The time since the last tick goes with that tick, so that the total is the time that passed.
  Cost rest = {.nanoseconds = reading.unticked_nanoseconds};
  if (profile->total.samples > 0)
    charge(recorder, recorder->last_charged, rest);
  else
    cost_add(&profile->total, rest);
  charge_row(recorder, ROW_PROFILER, recorder->ticks.overhead);
  charge_row(recorder, ROW_LOST, recorder->ticks.lost);

  profile->lost_samples = recorder->ticks.lost.samples;
  profile->system_nanoseconds = reading.system_nanoseconds;
  profile_share_collections(profile);
  recorder_free(recorder);
}
