// The recorder is a sample listener. The signal handler leaves ticks in a buffer, and a
// drain turns them into samples; sampled allocations and collections go straight to the timeline.
// Entries that the follower has yet to see are called news.

#include "profiler/sampler/recorder.h"

#include "profiler/sampler/allocations.h"
#include "profiler/sampler/catalog.h"
#include "profiler/sampler/listeners.h"
#include "profiler/sampler/rate_limit.h"
#include "profiler/sampler/sites.h"
#include "profiler/sampler/ticks.h"
#include "vm/api/run.h"
#include "vm/base/quiet_write.h"

#include <errno.h>
#include <sys/param.h>

enum {
  // A timeline with this many entries is thinned, to a quarter as many in each of its arrays.
  MAX_ENTRIES = 1000000,
  MAX_SAMPLES_PER_RECORD = 1000,

  UPDATE_PERIOD = 125000000,     // The usual nanoseconds between updates of the follower.
  FOLLOWER_PATIENCE = 400000000, // The nanoseconds that a follower may be kept waiting for a tick.
  ALLOCATION_SPAN = 20000000,    // Like allocations merge if within this many nanoseconds,
  ALLOCATION_REACH = 16,         // and if the earlier is among this many of the newest entries.

  // Sampling every thread that waits is put off for this many nanoseconds for each of them.
  ROUND_PER_THREAD = 1000000,
};

struct Recorder {
  SampleListener listener; // This is first, so that a pointer to it is one to the Recorder.
  ForkListener fork_listener;
  RecorderSettings settings;
  Profile *profile;
  Catalog catalog;
  Locator locator;
  Ticker ticker;
  AllocationSampler allocations;
  KnownSites sites;
  CallCounter *counter;     // The counter is null unless calls are counted.
  uint64_t odd_nanoseconds; // Samples hold whole microseconds; this rest goes to the next one.

  TimelineNews news;
  bool has_news;
  uint64_t next_update;
  RateLimit early_updates;
  uint64_t next_stall;
  size_t entry_limit;

  // In wall mode, on CLOCK_MONOTONIC: until when every thread that is not running has been sampled,
  // and when that is next due.
  uint64_t waits_sampled_until;
  uint64_t next_round;

  bool listening;
  bool ticking;
  unsigned suspensions;
  Recorder *next; // Among the VM's.

  TickBuffer ticks;
  SampledFrame frames[MAX_SAMPLED_FRAMES]; // Stacks read outside the signal handler go here.
};

static uint32_t extend(SampleListener *listener, uint32_t older, SampledFrame frame) {
  return locator_extend(&((Recorder *)listener)->locator, older, frame);
}

// A record that has no frames is given those of the present stack.
static Whereabouts locate_record(Vm *vm, Recorder *recorder, TickRecord *record) {
  if (!record->frames) {
    ASSERT(stack_is_whole(vm));
    record->frames = recorder->frames;
    record->frame_count = sample_stack(vm, NULL, recorder->frames);
  }
  return locate(&recorder->locator, record);
}

// The follower.

static size_t entry_count(const Timeline *timeline) {
  return timeline->samples.count + timeline->allocations.count + timeline->collections.count;
}

static void tell_follower(const Recorder *recorder) {
  ASSERT(recorder->news.samples <= recorder->profile->timeline.samples.count);
  ASSERT(recorder->news.allocations <= recorder->profile->timeline.allocations.count);
  ASSERT(recorder->news.collections <= recorder->profile->timeline.collections.count);
  recorder->profile->elapsed = profile_now(recorder->profile);
  Follower follower = recorder->settings.follower;
  if (follower.update)
    follower.update(follower.client, recorder->profile, recorder->news);
}

static void update(Recorder *recorder) {
  Profile *profile = recorder->profile;
  if (recorder->settings.follower.update)
    catalog_catch_up(&recorder->catalog);
  tell_follower(recorder);
  if (entry_count(&profile->timeline) > recorder->entry_limit) {
    timeline_thin(&profile->timeline, MAX_ENTRIES / 4);
    // Entries that all differ survive thinning, so the limit rises lest every update try again.
    size_t limit = entry_count(&profile->timeline) + MAX_ENTRIES / 2;
    recorder->entry_limit = limit > MAX_ENTRIES ? limit : MAX_ENTRIES;
  }
  recorder->news = timeline_end(&profile->timeline);
  recorder->next_update = profile->elapsed + UPDATE_PERIOD;
  recorder->has_news = false;
}

ProcedureId recorder_procedure(Recorder *recorder, Code *code) {
  return catalog_procedure(&recorder->catalog, code);
}

ThreadIndex recorder_thread(Recorder *recorder) {
  return locate_running_thread(&recorder->locator);
}

void recorder_note_news(Recorder *recorder, uint64_t time) {
  recorder->has_news = true;
  if (time >= recorder->next_update)
    update(recorder);
}

// The follower cannot be updated inside an allocation or a collection, so this asks for a drain.
static void note_news_at(Vm *vm, Recorder *recorder, uint64_t time) {
  recorder->has_news = true;
  if (time >= recorder->next_update)
    vm_request(vm, REQUEST_DRAIN);
}

// From ticks to samples.

static void add_sample(Recorder *recorder, uint64_t time, Whereabouts where, Work work, Cost cost) {
  Profile *profile = recorder->profile;
  size_t count = profile->timeline.samples.count;
  if (count > 0 && time < profile->timeline.samples.items[count - 1].time)
    time = profile->timeline.samples.items[count - 1].time;
  cost.nanoseconds += recorder->odd_nanoseconds;
  recorder->odd_nanoseconds = cost.nanoseconds % NANOSECONDS_PER_MICROSECOND;
  cost.nanoseconds -= recorder->odd_nanoseconds;
  if (cost_is_zero(cost))
    return;
  profile_add_sample(profile,
                     (Sample){time, cost.nanoseconds, (uint32_t)cost.samples, where.context,
                              where.zone, work, where.thread, where.unit, where.offset});
  catalog_note_unit(&recorder->catalog, where.unit, cost.nanoseconds);
  recorder->has_news = true;
}

static Work work_of(const TickRecord *record) {
  if (record->activity == ACTIVITY_COLLECTING)
    return WORK_GC;
  if (record->activity == ACTIVITY_COMPILING)
    return WORK_COMPILING;
  if (record->activity == ACTIVITY_SWITCHING || record->frame_count == 0)
    return WORK_BUILTIN;
  const SampledFrame *newest = &record->frames[0];
  if (newest->tier == TIER_INTERPRETER)
    return WORK_INTERPRETER;
  if (newest->clause && newest->clause->origin == ORIGIN_FOREIGN)
    return WORK_FOREIGN;
  return newest->running ? WORK_NATIVE : WORK_BUILTIN;
}

// Safepoints are in Scheme code, so a collection that finds a built-in on top was called by it.
static bool asked_to_collect(const TickRecord *record) {
  return record->frame_count > 0 && record->frames[0].clause &&
         record->frames[0].tier == TIER_BUILTIN;
}

// Removes one of `parts` equal parts from `cost`, and returns that part.
static Cost take_part(Cost *cost, uint64_t parts) {
  Cost part = {.samples = cost->samples / parts, .nanoseconds = cost->nanoseconds / parts};
  cost->samples -= part.samples;
  cost->nanoseconds -= part.nanoseconds;
  return part;
}

// A record sums consecutive ticks on one stack. This spreads them out again as evenly spaced
// samples, so that each tick of a collection can be charged to a different allocation.
static void add_record(Vm *vm, Recorder *recorder, TickRecord record) {
  Whereabouts where = locate_record(vm, recorder, &record);
  Work work = work_of(&record);
  recorder->profile->system_nanoseconds += record.system.nanoseconds;
  if (work == WORK_GC)
    cost_add(&record.running, take_part(&record.system, 1));

  uint64_t parts = record.running.samples + record.system.samples;
  parts = parts == 0 ? 1 : parts < MAX_SAMPLES_PER_RECORD ? parts : MAX_SAMPLES_PER_RECORD;
  uint64_t spacing = (record.last_time - record.first_time) / (parts > 1 ? parts - 1 : 1);
  for (uint64_t left = parts; left > 0; left--) {
    uint64_t time = record.last_time - recorder->profile->origin - (left - 1) * spacing;
    if (work == WORK_GC && !asked_to_collect(&record))
      allocations_blame(&recorder->allocations, &where);
    Cost system = take_part(&record.system, left);
    Cost running = take_part(&record.running, left);
    if (!cost_is_zero(system))
      add_sample(recorder, time, where, WORK_SYSTEM, system);
    if (!cost_is_zero(running))
      add_sample(recorder, time, where, work, running);
  }
  ASSERT(cost_is_zero(record.running) && cost_is_zero(record.system));
}

static void add_to_row(Recorder *recorder, RuntimeRow row, Cost cost) {
  if (cost_is_zero(cost))
    return;
  Whereabouts where = {.context = locate_row(&recorder->locator, row)};
  add_sample(recorder, profile_now(recorder->profile), where, WORK_BUILTIN, cost);
}

// Threads that are not running.
//
// In wall mode each gets a sample for the ticks that a clock of the same period would have made
// while it was in one state. It needs no signal, since its stack stays as it is.

static uint64_t ticks_missed(const Recorder *recorder, const ThreadInfo *thread, uint64_t now) {
  const uint64_t period = recorder->ticker.period;
  return now / period - MAX(thread->since, recorder->waits_sampled_until) / period;
}

static void add_wait(Recorder *recorder, const ThreadInfo *thread, uint64_t now) {
  const uint64_t count = thread->state == THREAD_RUNNING ? 0 : ticks_missed(recorder, thread, now);
  if (count == 0)
    return;
  const Cost cost = {count, count * recorder->ticker.period, 0};
  recorder->profile->system_nanoseconds += cost.nanoseconds;
  add_sample(recorder, now - recorder->profile->origin, locate_waiting(&recorder->locator, thread),
             WORK_SYSTEM, cost);
}

static void add_all_waits(Vm *vm, Recorder *recorder) {
  const uint64_t now = clock_nanoseconds(CLOCK_MONOTONIC);
  ThreadInfo thread;
  thread_first(vm, &thread);
  do
    add_wait(recorder, &thread, now);
  while (thread_next(vm, &thread));
  recorder->waits_sampled_until = now;
  recorder->next_round = now + MAX(UPDATE_PERIOD, thread_count(vm) * ROUND_PER_THREAD);
}

// While every thread waits, ticks find the VM in one of them, which add_wait() samples already.
static bool ticks_are_redundant(const Vm *vm, const Recorder *recorder) {
  if (!recorder->listener.waited)
    return false;
  ThreadInfo thread;
  thread_current(vm, &thread);
  return thread.state != THREAD_RUNNING;
}

// Draining.

static void add_ticks(Vm *vm, Recorder *recorder) {
  const TickBuffer *ticks = &recorder->ticks;
  ASSERT(ticks->draining || !recorder->ticking);
  const size_t count = ticks_are_redundant(vm, recorder) ? 0 : ticks->record_count;
  for (size_t i = 0; i < count; i++)
    add_record(vm, recorder, ticks->records[i]);
  add_to_row(recorder, ROW_PROFILER, ticks->overhead);
  add_to_row(recorder, ROW_LOST, ticks->lost);
  recorder->profile->lost_samples += ticks->lost.samples;
}

// Adds the ticks so far, and updates the follower if there is news and it is `deadline` or later.
static void catch_up(Vm *vm, Recorder *recorder, uint64_t deadline) {
  ticks_begin_drain(&recorder->ticks);
  add_ticks(vm, recorder);
  if (recorder->listener.waited && recorder->ticking &&
      clock_nanoseconds(CLOCK_MONOTONIC) >= recorder->next_round)
    add_all_waits(vm, recorder);
  if (recorder->has_news && profile_now(recorder->profile) >= deadline)
    update(recorder);
  ticks_end_drain(&recorder->ticks);
}

static void drain(Vm *vm, SampleListener *listener) {
  Recorder *recorder = (Recorder *)listener;
  catch_up(vm, recorder, recorder->next_update);
}

static void waited(Vm *vm, SampleListener *listener, const ThreadInfo *thread) {
  Recorder *recorder = (Recorder *)listener;
  if (!recorder->ticking || ticks_missed(recorder, thread, clock_nanoseconds(CLOCK_MONOTONIC)) == 0)
    return;
  drain(vm, listener); // The ticks so far come first in the timeline.
  add_wait(recorder, thread, clock_nanoseconds(CLOCK_MONOTONIC));
}

// A CPU clock is silent while the program waits, so news would be stuck until the wait ends. It is
// sent beforehand, but at a limited rate, since a server may wait after every tick.
static void before_wait(Vm *vm, Recorder *recorder) {
  const Profile *profile = recorder->profile;
  bool has_news = recorder->has_news || recorder->ticks.record_count > 0;
  bool at_once = profile->mode == MODE_TRACE ||
                 (profile->mode != MODE_WALL && has_news &&
                  rate_limit_allows(&recorder->early_updates, profile_now(profile)));
  catch_up(vm, recorder, at_once ? 0 : recorder->next_update);
}

// Tells the follower where the program waits, or with ROOT_CONTEXT, that it has stopped waiting.
static void announce_wait(Vm *vm, Recorder *recorder, ContextId context) {
  recorder->profile->wait = (Wait){context, profile_now(recorder->profile)};
  recorder->has_news = true;
  catch_up(vm, recorder, 0);
}

static void waiting(Vm *vm, SampleListener *listener, WaitStage stage) {
  Recorder *recorder = (Recorder *)listener;
  bool is_announced = is_waiting(recorder->profile);
  if (stage == WAIT_OVER) {
    if (is_announced)
      announce_wait(vm, recorder, ROOT_CONTEXT);
  } else if (stage == WAIT_LONG && !is_announced && recorder->profile->mode != MODE_TRACE) {
    TickRecord record = {.activity = vm->activity};
    announce_wait(vm, recorder, locate_record(vm, recorder, &record).context);
  } else {
    before_wait(vm, recorder);
  }
}

static void hold(SampleListener *listener, bool held) {
  Recorder *recorder = (Recorder *)listener;
  if (recorder->ticking)
    ticker_hold(&recorder->ticker, held);
}

// In the signal handler.

static Stall stall_of(const TickBuffer *ticks, uint64_t time) {
  ASSERT(ticks->record_count > 0);
  const TickRecord *last = &ticks->records[ticks->record_count - 1];
  Stall stall = {.time = time, .cost = last->running, .work = work_of(last), .builtin = ""};
  cost_add(&stall.cost, last->system);
  const Code *newest = last->frame_count > 0 ? last->frames[0].clause : NULL;
  if (newest && last->frames[0].tier == TIER_BUILTIN && is_symbol(newest->name))
    stall.builtin = symbol_name(newest->name); // Symbols never move, so a handler may read one.
  return stall;
}

// Buffers the tick. If a drain that was asked for is overdue, the follower is told of the stall.
static void take_tick(void *client, Tick tick) {
  Recorder *recorder = client;
  Follower follower = recorder->settings.follower;
  TickBuffer *ticks = &recorder->ticks;
  uint64_t period = recorder->ticker.period;
  uint64_t patience = period < FOLLOWER_PATIENCE ? FOLLOWER_PATIENCE - period : 0;
  ticks_record(ticks, tick, follower.update ? patience : UINT64_MAX);
  if (!follower.stalled || ticks->draining || ticks->urged_at == 0 ||
      tick.time < ticks->urged_at + UPDATE_PERIOD || tick.time < recorder->next_stall)
    return;
  recorder->next_stall = tick.time + UPDATE_PERIOD;
  follower.stalled(follower.client, stall_of(ticks, tick.time - recorder->profile->origin));
}

// A trace's ticks take no samples. They get its last events to the follower if no more events come.
static void ask_for_drain(void *client, __attribute__((unused)) Tick tick) {
  vm_request(((Recorder *)client)->ticks.vm, REQUEST_DRAIN);
}

// Allocations and collections.

static void add_allocation(Recorder *recorder, Allocation added) {
  Timeline *timeline = &recorder->profile->timeline;
  recorder->profile->contexts.nodes.items[added.context].bytes += added.bytes;
  size_t count = timeline->allocations.count;
  for (size_t i = count; i > recorder->news.allocations && count - i < ALLOCATION_REACH; i--) {
    Allocation *recent = &timeline->allocations.items[i - 1];
    if (added.time - recent->time > ALLOCATION_SPAN)
      break;
    if (recent->context == added.context && recent->zone == added.zone &&
        recent->thread == added.thread) {
      recent->bytes += added.bytes;
      recent->objects += added.objects;
      recent->merged++;
      return;
    }
  }
  ARRAY_PUSH(timeline->allocations, added);
}

static void allocated(Vm *vm, SampleListener *listener, size_t overshoot) {
  Recorder *recorder = (Recorder *)listener;
  TickRecord record = {.activity = vm->activity};
  Whereabouts where = locate_record(vm, recorder, &record);
  uint64_t time = profile_now(recorder->profile);
  uint64_t bytes = allocations_add(&recorder->allocations, where, overshoot);
  uint64_t objects = allocations_objects(&recorder->allocations, bytes, vm->object_bytes);
  Allocation allocation = {
      time, bytes, objects, where.context, .zone = where.zone, .thread = where.thread};
  add_allocation(recorder, allocation);
  if (listeners_first_sampler(vm) == listener) // Each byte must count once, however many run.
    sites_follow(&recorder->catalog, &recorder->sites, allocation, overshoot);
  note_news_at(vm, recorder, time);
  listeners_sample_after(vm, listener,
                         allocations_next_gap(&recorder->allocations, record.frame_count));
}

static void collected(Vm *vm, SampleListener *listener, CollectionNotice notice) {
  Recorder *recorder = (Recorder *)listener;
  Profile *profile = recorder->profile;
  uint64_t now = profile_now(profile);
  uint64_t began = notice.began - profile->origin;
  ARRAY_PUSH(profile->timeline.collections, (GcEvent){began, now - began, notice.major,
                                                      notice.bytes_before, notice.bytes_after, 0});
  if (notice.major)
    locator_forget_code(&recorder->locator);
  allocations_note_collection(&recorder->allocations);
  note_news_at(vm, recorder, now);
}

// Starting, suspending and stopping.

static Recorder **recorders_of(Vm *vm) {
  static const ExtensionClass class = {sizeof(Recorder *), NULL};
  return vm_extension(vm, &class);
}

static void complete_catalog(Recorder *recorder) {
  if (recorder->counter) {
    counter_stop(recorder->ticks.vm, recorder->counter);
    catalog_add_counts(&recorder->catalog, recorder->counter);
    recorder->profile->counted_loops = recorder->settings.count_loops;
    counter_free(recorder->counter);
  }
  catalog_finish(&recorder->catalog);
}

static void recorder_free(Recorder *recorder) {
  ASSERT(!recorder->ticking);
  Recorder **link = recorders_of(recorder->ticks.vm);
  while (*link != recorder)
    link = &(*link)->next;
  *link = recorder->next;
  fork_remove_listener(recorder->ticks.vm, &recorder->fork_listener);
  allocations_free(&recorder->allocations);
  free(recorder->sites.items);
  locator_free(&recorder->locator);
  free(recorder);
}

static bool start_sampling(Vm *vm, Recorder *recorder) {
  Profile *profile = recorder->profile;
  ClockKind kind = profile->mode == MODE_WALL ? WALL_CLOCK : TASK_CLOCK;
  if (!ticker_start(&recorder->ticker, kind, profile->hz, profile->unticked, take_tick, recorder))
    return false;
  recorder->waits_sampled_until = clock_nanoseconds(CLOCK_MONOTONIC);
  profile->clock = recorder->ticker.kind;
  profile->clock_refusal = recorder->ticker.refusal;
  listeners_sample_after(vm, &recorder->listener, allocations_next_gap(&recorder->allocations, 0));
  return true;
}

// Adds time that no tick accounted for, so that the total is the time that passed. It is charged
// where the last sample of its kind (system or not) was, or failing that the last sample of all.
static void add_remainder(Recorder *recorder, uint64_t nanoseconds, bool system) {
  Profile *profile = recorder->profile;
  const Sample *samples = profile->timeline.samples.items;
  size_t count = profile->timeline.samples.count;
  if (count == 0 || nanoseconds == 0) {
    profile->total.nanoseconds += nanoseconds;
    return;
  }
  size_t alike = count;
  while (alike > 0 && (samples[alike - 1].work == WORK_SYSTEM) != system)
    alike--;
  Sample last = samples[(alike > 0 ? alike : count) - 1];
  Whereabouts where = {last.context, last.zone, last.unit, last.offset, last.thread};
  add_sample(recorder, profile_now(profile), where, system ? WORK_SYSTEM : last.work,
             (Cost){.nanoseconds = nanoseconds});
}

static void stop_sampling(Recorder *recorder) {
  uint64_t unticked = ticker_stop(&recorder->ticker);
  recorder->ticking = false;
  TickBuffer *ticks = &recorder->ticks;
  add_ticks(ticks->vm, recorder);
  add_remainder(recorder, ticks->stray_nanoseconds, true);
  recorder->profile->system_nanoseconds += ticks->stray_nanoseconds;
  if (recorder->settings.is_for_sum)
    recorder->profile->unticked = unticked;
  else
    add_remainder(recorder, unticked, false);
  add_to_row(recorder, ROW_PROFILER, ticks->during_drain);
  if (recorder->listener.waited)
    add_all_waits(ticks->vm, recorder);
  ticks_discard(ticks);
}

// Returns false, with errno set, if it cannot get a ticker.
static bool attach(Vm *vm, Recorder *recorder) {
  ASSERT(!recorder->ticking);
  locator_forget_code(&recorder->locator); // Code may have been freed while it did not listen.
  recorder->listening = recorder->listening || listeners_add(vm, &recorder->listener);
  if (!recorder->listening) {
    errno = EBUSY;
    return false;
  }
  if (recorder->profile->mode != MODE_TRACE)
    return recorder->ticking = start_sampling(vm, recorder);
  recorder->ticking =
      recorder->settings.follower.update &&
      ticker_start(&recorder->ticker, TASK_CLOCK, NANOSECONDS_PER_SECOND / UPDATE_PERIOD, 0,
                   ask_for_drain, recorder);
  return true;
}

static void detach(Vm *vm, Recorder *recorder) {
  if (recorder->ticking && recorder->profile->mode == MODE_TRACE)
    ticker_stop(&recorder->ticker);
  else if (recorder->ticking)
    stop_sampling(recorder);
  if (recorder->listening)
    listeners_remove(vm, &recorder->listener);
  recorder->ticking = recorder->listening = false;
}

// The child of a fork keeps the procedures and stacks that are known, but none of their costs.
static void forget_parent(Vm *vm, Recorder *recorder) {
  if (recorder->ticking)
    ticker_disown(&recorder->ticker);
  recorder->ticking = false;
  ticks_discard(&recorder->ticks);
  profile_forget_costs(recorder->profile);
  recorder->news = timeline_end(&recorder->profile->timeline);
  if (recorder->counter)
    counter_reset(vm, recorder->counter);
}

static void follow_fork(Vm *vm, ForkListener *listener, ForkStage stage) {
  Recorder *recorder = (Recorder *)((char *)listener - offsetof(Recorder, fork_listener));
  if (stage == FORK_CHILD)
    forget_parent(vm, recorder);
  if (stage != FORK_RESUME)
    return;
  if (recorder->listening && !recorder->ticking && !attach(vm, recorder))
    print_warning("sonde: warning: the child of a fork has no sampling clock: %s\n",
                  strerror(errno));
  update(recorder);
}

Recorder *recorder_start(Vm *vm, Profile *profile, RecorderSettings settings) {
  ASSERT(entry_count(&profile->timeline) == 0 && cost_is_zero(profile->total));
  ASSERT(settings.follower.update || !settings.follower.stalled);
  profile->mode = settings.mode;
  profile->hz = settings.mode == MODE_TRACE ? 0 : settings.hz;
  profile->started_at = clock_nanoseconds(CLOCK_REALTIME);
  profile->origin = clock_nanoseconds(CLOCK_MONOTONIC);

  // The buffers at the end of a Recorder are large, and are written before they are read.
  Recorder *recorder =
      memset(must_reallocate(NULL, sizeof *recorder), 0, offsetof(Recorder, ticks.records));
  recorder->listener = (SampleListener){.drain = drain,
                                        .allocated = allocated,
                                        .extend = settings.mode != MODE_TRACE ? extend : NULL,
                                        .wants_tail_callers = settings.mode != MODE_TRACE,
                                        .collected = collected,
                                        .waiting = settings.follower.update ? waiting : NULL,
                                        .waited = settings.mode == MODE_WALL ? waited : NULL,
                                        .hold = settings.mode == MODE_WALL ? hold : NULL};
  recorder->profile = profile;
  catalog_start(&recorder->catalog, vm, profile, settings.all_code);
  if (settings.count_calls || settings.count_loops)
    recorder->counter =
        settings.count_loops ? counter_start_with_loops(vm) : counter_start(vm, NULL);
  recorder->locator.catalog = &recorder->catalog;
  recorder->locator.listener = &recorder->listener;
  recorder->locator.boundary = settings.boundary;
  recorder->locator.bounded = current_thread_id(vm);
  recorder->settings = settings;
  recorder->early_updates.period = UPDATE_PERIOD;
  recorder->entry_limit = MAX_ENTRIES;
  recorder->ticks.vm = vm;
  recorder->fork_listener.notify = follow_fork;
  fork_add_listener(vm, &recorder->fork_listener);
  allocations_init(&recorder->allocations, settings.mode);
  recorder->next = *recorders_of(vm);
  *recorders_of(vm) = recorder;

  if (!attach(vm, recorder)) {
    int cause = errno;
    detach(vm, recorder);
    complete_catalog(recorder);
    recorder_free(recorder);
    errno = cause;
    return NULL;
  }
  return recorder;
}

void recorder_stop(Recorder *recorder) {
  detach(recorder->ticks.vm, recorder);
  complete_catalog(recorder);
  ASSERT(profile_adds_up(recorder->profile));
  tell_follower(recorder);
  recorder_free(recorder);
}

void recorders_suspend(Vm *vm) {
  for (Recorder *recorder = *recorders_of(vm); recorder; recorder = recorder->next) {
    if (!recorder->settings.spans_stops && recorder->suspensions++ == 0) {
      detach(vm, recorder);
      update(recorder);
    }
  }
}

void recorders_resume(Vm *vm) {
  for (Recorder *recorder = *recorders_of(vm); recorder; recorder = recorder->next) {
    if (recorder->suspensions > 0 && --recorder->suspensions == 0)
      attach(vm, recorder);
  }
}

void recorders_abandon(Vm *vm) {
  for (Recorder *recorder = *recorders_of(vm); recorder; recorder = recorder->next) {
    if (recorder->ticking)
      ticker_stop(&recorder->ticker);
    recorder->ticking = false;
  }
}

void recorders_prepare(Vm *vm) {
  recorders_of(vm);
  listeners_prepare(vm);
}
