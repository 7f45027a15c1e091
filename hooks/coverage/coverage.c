// The coverage client. The VM counts in Code.hits, which only grow and which clients share, so this
// notes where they stood at the start, and reads them off at the stop or when the code is freed.
#include "hooks/core/hooks.h"
#include "hooks/coverage/findings.h"
#include "hooks/coverage/plan.h"
#include "vm/api/code.h"
#include "vm/api/values.h"

typedef struct Counter {
  uint64_t before; // The hits that do not count; during a pause, those that do.
  bool is_used;
} Counter;

// A clause that has landmarks.
typedef struct Watch {
  Terms terms;
  Counter counters[]; // Like Code.hits.
} Watch;

typedef struct Coverage {
  HookClient client; // Its identity is the resource.
  CodeListener listener;
  bool is_running;
  unsigned pause;         // The one that it waits out, or 0.
  ARRAY(Watch *) watches; // By Code.serial; most are null.
  Findings findings;
} Coverage;

static Watch *watch_of(const Coverage *coverage, const Code *clause) {
  return clause->serial < coverage->watches.count ? coverage->watches.items[clause->serial] : NULL;
}

static uint64_t hits_of(const Code *clause, uint32_t counter) {
  return clause->hits ? clause->hits[counter] : 0;
}

static uint64_t counted_hits(const Coverage *coverage, const Code *clause, uint32_t counter) {
  uint64_t before = watch_of(coverage, clause)->counters[counter].before;
  return coverage->pause ? before : hits_of(clause, counter) - before;
}

// Choosing probes.

static unsigned select_counter(UNUSED Vm *vm, HookClient *client, const Code *clause,
                               uint32_t counter) {
  const Coverage *coverage = (Coverage *)client;
  const Watch *watch = watch_of(coverage, clause);
  if (!watch || !watch->counters[counter].is_used)
    return 0;
  if (coverage->findings.data.exact)
    return PROBE_COUNT;
  return counted_hits(coverage, clause, counter) == 0 ? PROBE_REACH : 0;
}

static unsigned select_edge(Vm *vm, HookClient *client, const Code *clause, uint32_t pc,
                            bool taken) {
  return select_counter(vm, client, clause, edge_index(pc, taken));
}

// Watching code.

static void watch_clause(Vm *vm, Coverage *coverage, const Code *clause) {
  Watch *watch = must_allocate(sizeof *watch + clause->length * sizeof(Counter));
  watch->terms = plan_counters(clause);
  for (size_t i = 0; i < watch->terms.count; i++) {
    Term term = watch->terms.items[i];
    if (coverage->findings.data.exact || !term.subtracted)
      watch->counters[term.counter] = (Counter){hits_of(clause, term.counter), true};
  }
  for (size_t i = 0; i < clause->landmarks.count; i++)
    see_source(vm, &coverage->findings, position_source(clause->landmarks.items[i].position));
  while (coverage->watches.count <= clause->serial)
    ARRAY_PUSH(coverage->watches, NULL);
  coverage->watches.items[clause->serial] = watch;
}

// A top-level form counts only if it is new, and is in a file: one that was typed is the
// test, not what is tested.
static void watch_code(Vm *vm, Coverage *coverage, Code *code, bool is_new) {
  const Code *owner = code_owner(code);
  if (!is_user_code(vm, owner) || owner->is_library)
    return;
  if (owner->origin == ORIGIN_TOPLEVEL) {
    SourceId source = position_source(owner->position);
    if (!is_new || !source_is_file(vm, source))
      return;
    see_source(vm, &coverage->findings, source)->was_loading = true;
  }
  for (const Code *clause = code; clause; clause = clause->next_clause) {
    if (clause->landmarks.count > 0)
      watch_clause(vm, coverage, clause);
  }
}

static void watch_existing(Vm *vm, Code *code, void *coverage) {
  watch_code(vm, coverage, code, false);
}

static Coverage *listening(CodeListener *listener) {
  return (Coverage *)((char *)listener - offsetof(Coverage, listener));
}

// The program may go on to call the procedures of a file that is loaded at a stop.
static void watch_made(Vm *vm, CodeListener *listener, Code *code) {
  Coverage *coverage = listening(listener);
  if (!coverage->pause || source_is_file(vm, position_source(code->position)))
    watch_code(vm, coverage, code, !coverage->pause);
}

// Pauses.

// The same step takes each counter into a pause and out of it.
static void complement_counters(UNUSED Vm *vm, Code *code, void *coverage) {
  for (const Code *clause = code; clause; clause = clause->next_clause) {
    Watch *watch = watch_of(coverage, clause);
    for (uint32_t i = 0; watch && i < clause->length; i++)
      watch->counters[i].before = hits_of(clause, i) - watch->counters[i].before;
  }
}

static void pause_coverage(Vm *vm, HookClient *client, const HookEvent *event) {
  Coverage *coverage = (Coverage *)client;
  if (coverage->pause)
    return;
  code_for_each(vm, complement_counters, coverage);
  coverage->pause = event->pause;
}

static void resume_coverage(Vm *vm, HookClient *client, const HookEvent *event) {
  Coverage *coverage = (Coverage *)client;
  if (coverage->pause != event->pause)
    return;
  code_for_each(vm, complement_counters, coverage);
  coverage->pause = 0;
  hooks_reselect(vm); // A probe that took itself out meanwhile is needed again.
}

// Reading off.

typedef struct Sum {
  uint64_t added;
  uint64_t subtracted;
} Sum;

// Ctrl-C may come between a jump back and the loop's body, which has then run once less.
static uint64_t total(Sum sum) {
  return sum.added > sum.subtracted ? sum.added - sum.subtracted : sum.added > 0;
}

static void add_finding(Coverage *coverage, const Code *clause, const Landmark *landmark,
                        const Sum *sums) {
  LandmarkKind kind = landmark->kind == LANDMARK_NEGATED_TEST ? LANDMARK_TEST : landmark->kind;
  Value name = kind == LANDMARK_PROCEDURE ? clause->label : VALUE_FALSE;
  ARRAY_PUSH(coverage->findings.all,
             (Finding){landmark->position, kind, name, {total(sums[0]), total(sums[1])}});
}

static void read_off_clause(Coverage *coverage, const Code *clause, const Watch *watch) {
  for (size_t i = 0; i < watch->terms.count;) {
    uint32_t landmark = watch->terms.items[i].landmark;
    Sum sums[2] = {0};
    for (; i < watch->terms.count && watch->terms.items[i].landmark == landmark; i++) {
      Term term = watch->terms.items[i];
      Sum *sum = &sums[term.outcome];
      *(term.subtracted ? &sum->subtracted : &sum->added) +=
          counted_hits(coverage, clause, term.counter);
    }
    add_finding(coverage, clause, &clause->landmarks.items[landmark], sums);
  }
}

static void free_watch(Watch *watch) {
  if (watch)
    free(watch->terms.items);
  free(watch);
}

static void read_off(UNUSED Vm *vm, Code *code, void *context) {
  Coverage *coverage = context;
  for (const Code *clause = code; clause; clause = clause->next_clause) {
    Watch *watch = watch_of(coverage, clause);
    if (!watch)
      continue;
    read_off_clause(coverage, clause, watch);
    free_watch(watch);
    coverage->watches.items[clause->serial] = NULL;
  }
}

static void read_off_freed(Vm *vm, CodeListener *listener, Code *code) {
  read_off(vm, code, listening(listener));
}

// The resource.

// One that is running is a root, so it gets here only as the VM ends.
static void free_coverage(Vm *vm, void *data) {
  Coverage *coverage = data;
  if (!coverage)
    return;
  if (coverage->is_running)
    code_remove_listener(vm, &coverage->listener);
  for (size_t i = 0; i < coverage->watches.count; i++)
    free_watch(coverage->watches.items[i]);
  free(coverage->watches.items);
  free_findings(&coverage->findings);
  free(coverage);
}

static const ResourceClass coverage_class = {.name = "coverage-data", .finalize = free_coverage};

bool is_coverage(Value value) {
  return is_resource_of(value, &coverage_class);
}

Value make_coverage(Vm *vm, bool exact) {
  Value handle = make_resource(vm, &coverage_class, NULL);
  Coverage *coverage = as_resource(handle)->data = must_allocate(sizeof *coverage);
  coverage->listener = (CodeListener){.made = watch_made, .freed = read_off_freed};
  coverage->findings.data.exact = exact;
  return handle;
}

void coverage_start(Vm *vm, Value handle) {
  Coverage *coverage = as_resource(handle)->data;
  if (coverage->is_running)
    return;
  coverage->is_running = true;
  heap_add_root(vm, &handle);
  heap_collect(vm, true);
  heap_remove_root(vm, &handle);
  code_for_each(vm, watch_existing, coverage);
  coverage->client =
      (HookClient){.on = {[HOOK_PAUSE] = pause_coverage, [HOOK_RESUME] = resume_coverage},
                   .select_at = select_counter,
                   .select_edge = select_edge,
                   .identity = handle};
  hooks_attach(vm, &coverage->client);
  // The newest listener hears first, so new code is watched before its probes are chosen.
  code_add_listener(vm, &coverage->listener);
}

void coverage_stop(Vm *vm, Value handle) {
  Coverage *coverage = as_resource(handle)->data;
  if (!coverage->is_running)
    return;
  coverage->is_running = false;
  hooks_detach(vm, &coverage->client);
  code_remove_listener(vm, &coverage->listener);
  code_for_each(vm, read_off, coverage);
  coverage->pause = 0;
  gather_findings(vm, &coverage->findings);
}

const CoverageData *coverage_data(Value handle) {
  const Coverage *coverage = as_resource(handle)->data;
  return &coverage->findings.data;
}
