// Each finder looks for one kind of thing, and says nothing unless it matters.

#include "profiler/analysis/findings.h"

#include "profiler/analysis/label.h"
#include "profiler/analysis/sums.h"

#include <inttypes.h>

enum {
  NOTABLE_PERCENT = 10,      // Of the time, for an activity.
  NOTABLE_LINE_PERCENT = 25, // Of that activity, for a line.
  COLD_PERCENT = 1,          // Of the time. One mishap in such a procedure hardly matters.
  MOST_OF_A_KIND = 3,
};

// Native code is where time belongs, so it has no phrase.
static const char *const work_phrases[WORK_COUNT] = {
    [WORK_INTERPRETER] = "interpreted", [WORK_BUILTIN] = "in built-ins",
    [WORK_FOREIGN] = "in foreign code", [WORK_GC] = "GC",
    [WORK_COMPILING] = "compiling",     [WORK_SYSTEM] = "in the kernel",
};

typedef struct Finder {
  Vm *vm;
  const Profile *profile;
  ZoneId zone;
  const ContextId *charged;
  ProfileFindings *findings;
} Finder;

// Sentences.

// The result is good until the next finding begins.
static ProfileFinding *begin_finding(const Finder *finder, FindingKind kind) {
  SCRATCH_PUSH(finder->vm, *finder->findings, (ProfileFinding){kind, .zone = finder->zone});
  return &finder->findings->items[finder->findings->count - 1];
}

static void say(const Finder *finder, ProfileFinding *finding, FragmentKind kind,
                const char *text) {
  SCRATCH_PUSH(finder->vm, finding->fragments, (Fragment){kind, text});
}

static void say_procedure(const Finder *finder, ProfileFinding *finding, ProcedureId procedure) {
  finding->procedure = procedure;
  say(finder, finding, FRAGMENT_PROCEDURE,
      procedure_label(finder->vm, &finder->profile->procedures.items[procedure]).text);
}

static void say_line(const Finder *finder, ProfileFinding *finding, Position line) {
  finding->line = line;
  say(finder, finding, FRAGMENT_LINE, line_place(finder->vm, finder->profile, line));
}

static void end_with_reason(const Finder *finder, ProfileFinding *finding, const char *reason) {
  say(finder, finding, FRAGMENT_PLAIN,
      reason && *reason ? scratch_printf(finder->vm, ": %s.", safe_text(finder->vm, reason)) : ".");
}

// Costs.

// Nanoseconds or bytes, of the finder's zone.
typedef struct Amounts {
  uint64_t *of_context;
  uint64_t total;
} Amounts;

static Amounts no_amounts(const Finder *finder) {
  return (Amounts){SCRATCH(finder->vm, uint64_t, finder->profile->contexts.nodes.count), 0};
}

static void add_amount(const Finder *finder, Amounts *amounts, ZoneId zone, ContextId context,
                       uint64_t amount) {
  if (finder->zone != WHOLE_RUN && zone != finder->zone)
    return;
  amounts->of_context[context] += amount;
  amounts->total += amount;
}

// For WORK_COUNT it is the time of every work.
static Amounts time_amounts(const Finder *finder, Work work) {
  const Timeline *timeline = &finder->profile->timeline;
  Amounts amounts = no_amounts(finder);
  for (size_t i = 0; i < timeline->samples.count; i++) {
    const Sample *sample = &timeline->samples.items[i];
    if (work == WORK_COUNT || sample->work == work)
      add_amount(finder, &amounts, sample->zone, sample->context, sample->nanoseconds);
  }
  return amounts;
}

static Amounts byte_amounts(const Finder *finder) {
  const Timeline *timeline = &finder->profile->timeline;
  Amounts amounts = no_amounts(finder);
  for (size_t i = 0; i < timeline->allocations.count; i++) {
    const Allocation *allocation = &timeline->allocations.items[i];
    add_amount(finder, &amounts, allocation->zone, allocation->context, allocation->bytes);
  }
  return amounts;
}

static double share_of(uint64_t part, Amounts whole) {
  return 100 * (double)part / (double)whole.total;
}

typedef struct CostlyLine {
  Position line;
  ProcedureId procedure; // Whose line it is.
  uint64_t amount;       // 0 if there is no such line.
} CostlyLine;

// Of the lines that are charged for what `procedure` cost; or for all costs, if that is NO_INDEX.
static CostlyLine costliest_line(const Finder *finder, Amounts amounts, ProcedureId procedure) {
  const Context *nodes = finder->profile->contexts.nodes.items;
  size_t count = finder->profile->contexts.nodes.count;
  uint64_t *sums = SCRATCH(finder->vm, uint64_t, count);
  CostlyLine costliest = {0};
  Map known = {0};
  for (size_t i = 0; i < count; i++) {
    const Context *payer = &nodes[finder->charged[i]];
    if (amounts.of_context[i] == 0 || finder->charged[i] == ROOT_CONTEXT ||
        (procedure != NO_INDEX && nodes[i].procedure != procedure))
      continue;
    Position line = context_line(finder->profile, payer);
    uint64_t *sum = &sums[map_intern(&known, (IndexKey){line, payer->procedure}, known.count)];
    *sum += amounts.of_context[i];
    if (*sum > costliest.amount)
      costliest = (CostlyLine){line, payer->procedure, *sum};
  }
  map_free(&known);
  return costliest;
}

static const uint64_t *amounts_by_procedure(const Finder *finder, Amounts amounts) {
  const Profile *profile = finder->profile;
  uint64_t *sums = SCRATCH(finder->vm, uint64_t, profile->procedures.count);
  for (size_t i = 0; i < profile->contexts.nodes.count; i++)
    sums[profile->contexts.nodes.items[i].procedure] += amounts.of_context[i];
  return sums;
}

static void find_costliest(const Finder *finder, Amounts amounts, FindingKind kind) {
  const uint64_t *sums = amounts_by_procedure(finder, amounts);
  ProcedureId costliest = NO_INDEX;
  for (ProcedureId i = RUNTIME_ROW_COUNT; i < finder->profile->procedures.count; i++)
    if (sums[i] > (costliest == NO_INDEX ? 0 : sums[costliest]))
      costliest = i;
  if (costliest == NO_INDEX)
    return;

  bool is_time = kind == FINDING_COSTLIEST;
  ProfileFinding *finding = begin_finding(finder, kind);
  finding->is_minor = true; // The first row of a table says as much.
  say_procedure(finder, finding, costliest);
  say(finder, finding, FRAGMENT_PLAIN,
      scratch_printf(finder->vm, " %s %.0f%% of the %s itself", is_time ? "takes" : "allocates",
                     share_of(sums[costliest], amounts), is_time ? "time" : "bytes"));
  CostlyLine line = costliest_line(finder, amounts, costliest);
  if (line.amount > 0) {
    say(finder, finding, FRAGMENT_PLAIN, "; its costliest line is ");
    say_line(finder, finding, line.line);
  }
  say(finder, finding, FRAGMENT_PLAIN, ".");
}

static void tell_of_activity(const Finder *finder, Work work, Amounts part, Amounts whole) {
  Vm *vm = finder->vm;
  bool is_waiting = work == WORK_SYSTEM && finder->profile->mode == MODE_WALL;
  ProfileFinding *finding = begin_finding(finder, FINDING_ACTIVITY);
  finding->work = work;
  say(finder, finding, FRAGMENT_TOPIC,
      scratch_printf(vm, "%.0f%% is %s", share_of(part.total, whole),
                     is_waiting ? "waiting" : work_phrases[work]));
  CostlyLine line = costliest_line(finder, part, NO_INDEX);
  double share = share_of(line.amount, part);
  if (share >= NOTABLE_LINE_PERCENT) {
    say(finder, finding, FRAGMENT_PLAIN,
        line.amount > part.total / 2 ? ", mostly from "
                                     : scratch_printf(vm, ", and %.0f%% of that is from ", share));
    say_procedure(finder, finding, line.procedure);
    say(finder, finding, FRAGMENT_PLAIN, " at ");
    say_line(finder, finding, line.line);
  }
  say(finder, finding, FRAGMENT_PLAIN, ".");
}

static void find_activities(const Finder *finder, Amounts whole) {
  Amounts parts[WORK_COUNT] = {0};
  for (Work work = 0; work < WORK_COUNT; work++)
    if (work_phrases[work])
      parts[work] = time_amounts(finder, work);
  for (;;) {
    Work largest = 0;
    for (Work work = 0; work < WORK_COUNT; work++)
      largest = parts[work].total > parts[largest].total ? work : largest;
    if (parts[largest].total == 0 || share_of(parts[largest].total, whole) < NOTABLE_PERCENT)
      return;
    tell_of_activity(finder, largest, parts[largest], whole);
    parts[largest].total = 0;
  }
}

// The JIT's log.

// One procedure's events of one kind.
typedef struct Trouble {
  const JitEvent *worst; // The one with the greatest count; null if there is none.
  uint64_t count;
  uint64_t nanoseconds; // The procedure's self time.
} Trouble;

static int compare_troubles(const void *first, const void *second) {
  const Trouble *a = first;
  const Trouble *b = second;
  int order = falling(a->count, b->count);
  order = order != 0 ? order : falling(a->nanoseconds, b->nanoseconds);
  return order != 0 ? order : rising(a->worst->procedure, b->worst->procedure);
}

static void tell_of_trouble(const Finder *finder, Trouble trouble, Amounts time) {
  bool was_refused = trouble.worst->kind == JIT_REFUSED;
  ProfileFinding *finding =
      begin_finding(finder, was_refused ? FINDING_REFUSED : FINDING_DEOPTIMIZED);
  const Procedure *procedure = &finder->profile->procedures.items[trouble.worst->procedure];
  bool is_cold = trouble.nanoseconds <= time.total * COLD_PERCENT / 100;
  finding->is_minor = procedure->kind == PROCEDURE_BUILTIN || (is_cold && trouble.count <= 1);
  finding->unit = trouble.worst->unit;
  say_procedure(finder, finding, trouble.worst->procedure);
  say(finder, finding, FRAGMENT_PLAIN, was_refused ? " was not compiled" : " ");
  if (!was_refused)
    say(finder, finding, FRAGMENT_TOPIC,
        trouble.count == 1
            ? "deoptimised once"
            : scratch_printf(finder->vm, "deoptimised %" PRIu64 " times", trouble.count));
  end_with_reason(finder, finding, trouble.worst->reason);
}

// A deoptimisation from before the run is over, but a refusal lasts.
static void find_troubles(const Finder *finder, JitEventKind kind, Amounts time) {
  const Profile *profile = finder->profile;
  const uint64_t *self = amounts_by_procedure(finder, time);
  Trouble *troubles = SCRATCH(finder->vm, Trouble, profile->procedures.count);
  for (size_t i = 0; i < profile->listings.log.count; i++) {
    const JitEvent *event = &profile->listings.log.items[i];
    if (event->kind != kind || event->procedure == NO_INDEX ||
        (event->time == 0 && kind != JIT_REFUSED))
      continue;
    Trouble *trouble = &troubles[event->procedure];
    if (!trouble->worst || event->count > trouble->worst->count)
      trouble->worst = event;
    trouble->count += kind == JIT_DEOPTIMIZED ? event->count : 0;
    trouble->nanoseconds = self[event->procedure];
  }

  size_t count = 0;
  for (size_t i = 0; i < profile->procedures.count; i++)
    if (troubles[i].worst)
      troubles[count++] = troubles[i];
  qsort(troubles, count, sizeof *troubles, compare_troubles);
  for (size_t i = 0; i < count && i < MOST_OF_A_KIND; i++)
    tell_of_trouble(finder, troubles[i], time);
}

void add_findings(Vm *vm, const Profile *profile, ZoneId zone, ProfileFindings *findings) {
  Finder finder = {vm, profile, zone, charged_contexts(vm, profile), findings};
  Amounts time = time_amounts(&finder, WORK_COUNT);
  find_costliest(&finder, time, FINDING_COSTLIEST);
  find_costliest(&finder, byte_amounts(&finder), FINDING_ALLOCATOR);
  find_activities(&finder, time);
  if (zone == WHOLE_RUN) {
    find_troubles(&finder, JIT_DEOPTIMIZED, time);
    find_troubles(&finder, JIT_REFUSED, time);
  }
}
