// The lines below a view's rows: the totals, how far to trust them, and findings. Scripts parse the
// first four, which are the same in each mode.

#include "profiler/views/footer.h"

#include "profiler/analysis/findings.h"
#include "profiler/analysis/significance.h"
#include "profiler/views/screen.h"
#include "vm/api/values.h"

#include <inttypes.h>

enum {
  FEW_SAMPLES = 25,          // With fewer, a share may be 20 points out.
  NOTABLE_SYSTEM_SHARE = 10, // In percent.
  SAMPLING_LINE_COLUMNS = 96,
  MOST_FINDINGS = 3,
};

static void print_count_and_time(Vm *vm, const Report *report, uint64_t samples) {
  const Profile *profile = report->profile;
  int decimals = time_decimals(report);
  print_note(vm, report, "---");
  print_note(vm, report, "Sample count: %" PRIu64, samples);
  print_note(vm, report, "Total time: %.*f seconds (%.*f seconds in GC)", decimals,
             to_seconds(profile->total.nanoseconds), decimals,
             to_seconds(profile->total.gc_nanoseconds));
}

static void print_time_totals(Vm *vm, const Report *report) {
  const Profile *profile = report->profile;
  print_count_and_time(vm, report, profile->total.samples);
  bool is_terse = report->columns > 0 && report->columns < SAMPLING_LINE_COLUMNS;
  print_note(vm, report,
             "Sampling: %.0f Hz%s of %u%s (%s), %" PRIu64 " lost, shares within ±%.1f points",
             profile_delivered_rate(profile), is_terse ? "" : " delivered", profile->hz,
             is_terse ? "" : " asked", clock_kind_names[profile->clock], profile->lost_samples,
             profile_margin(profile));
  if (profile->mode == MODE_WALL)
    print_note(vm, report, "Times are wall-clock: %.*f seconds were waiting or in the kernel.",
               time_decimals(report), to_seconds(profile->system_nanoseconds));
  if (report->thread != 0)
    print_note(vm, report, "This is thread %" PRIu32 " alone.", report->thread);
  else if (profile->mode == MODE_WALL && has_threads(&profile->timeline))
    print_note(vm, report, "They are summed over the threads; see %sview threads, and %sthread N.",
               option_prefix(report), option_prefix(report));
}

static void print_allocation_totals(Vm *vm, const Report *report) {
  const Profile *profile = report->profile;
  Population population = byte_population(profile);
  uint64_t objects = 0;
  for (size_t i = 0; i < profile->timeline.allocations.count; i++)
    objects += profile->timeline.allocations.items[i].objects;
  print_count_and_time(vm, report, population.samples);
  print_note(vm, report,
             "Allocated: about %" PRIu64 " bytes in %" PRIu64
             " objects, shares within ±%.1f points",
             population.amount, objects, share_margin(population.effective_samples));
  if (population.samples < FEW_SAMPLES)
    print_note(vm, report, "Too little was allocated to sample well; try %s%s.",
               option_prefix(report), profile->mode == MODE_ALLOC ? "loop N" : "mode alloc");
}

static void print_selected_time(Vm *vm, const Report *report) {
  const Profile *profile = report->profile;
  const bool *selected = selected_contexts(vm, profile, report->selection);
  uint64_t sum = 0;
  for (size_t i = 0; i < profile->contexts.nodes.count; i++)
    sum += selected[i] ? profile->contexts.nodes.items[i].self.nanoseconds : 0;
  print_note(vm, report, "Selected: %.*f seconds of self time (%.2f%% of the total)",
             time_decimals(report), to_seconds(sum), percent_of_total(profile, sum));
}

static void print_selected_bytes(Vm *vm, const Report *report) {
  const Timeline *timeline = &report->profile->timeline;
  const bool *selected = selected_contexts(vm, report->profile, report->selection);
  uint64_t sum = 0;
  for (size_t i = 0; i < timeline->allocations.count; i++)
    if (selected[timeline->allocations.items[i].context])
      sum += timeline->allocations.items[i].bytes;
  print_note(vm, report, "Selected: %" PRIu64 " bytes (%.2f%% of the total)", sum,
             percent_of(sum, byte_population(report->profile).amount));
}

// `,report tree` takes a view where `sonde report REC tree` takes a procedure.
static void suggest_view(Vm *vm, const Report *report, Value name) {
  for (const char *const *view = view_names; *view; view++)
    if (report->from_shell && name == report->subject && name == intern_c(vm, *view))
      print_note(vm, report, "For the view of that name, use --view %s.", *view);
}

// A name that matches nothing may be misspelt, or may just never have been caught running.
void print_absent_names(Vm *vm, const Report *report) {
  const Value lists[] = {report->selection.only, report->selection.within, report->selection.match,
                         report->selection.in};
  for (size_t i = 0; i < COUNT_OF(lists); i++) {
    for (Value names = lists[i]; is_pair(names); names = cdr(names)) {
      const char *name = absent_name(vm, report->profile, car(names));
      if (!name || (report->base && !absent_name(vm, report->base, car(names))))
        continue;
      print_note(vm, report, "No %s has a procedure %s",
                 report->profile->mode == MODE_TRACE ? "call" : "sample", name);
      suggest_view(vm, report, car(names));
    }
  }
}

static bool kernel_lowered_rate(const Profile *profile) {
  double shortfall = 100 * (1 - profile_delivered_rate(profile) / profile->hz);
  return profile->clock == TASK_CLOCK && profile->total.samples >= FEW_SAMPLES &&
         shortfall >= NOTABLE_SYSTEM_SHARE &&
         percent_of_total(profile, profile->system_nanoseconds) >= NOTABLE_SYSTEM_SHARE;
}

static void print_refusal(Vm *vm, const Report *report) {
  const Profile *profile = report->profile;
  if (profile->clock == CPU_TIMER)
    print_note(vm, report, "Perf events were refused (%s), so the kernel's tick limits the rate.",
               strerror(profile->clock_refusal));
}

static void print_time_caveats(Vm *vm, const Report *report) {
  const Profile *profile = report->profile;
  print_refusal(vm, report);
  if (kernel_lowered_rate(profile))
    print_note(vm, report, "System time: %.*f seconds of the total, in which samples are fewer.",
               time_decimals(report), to_seconds(profile->system_nanoseconds));
  if (profile->truncated)
    print_note(vm, report,
               "Too many different stacks: later ones stand under <truncated>, so cumulative "
               "times are too low.");
  if (profile->total.samples < FEW_SAMPLES && !profile->damage)
    print_note(vm, report, "The run was too short to sample%s; repeat it with %sloop N.",
               profile->total.samples == 0 ? "" : " well", option_prefix(report));
}

// The cause has gone to standard error; this stays with the figures wherever they are piped.
static void print_damage(Vm *vm, const Report *report, const Profile *profile, const char *role) {
  if (profile->damage)
    print_note(vm, report, "Partial: only the first part of the %s could be read.", role);
}

static void print_finding(Vm *vm, const Report *report, const ProfileFinding *finding) {
  Sink sentence = scratch_sink(vm);
  for (size_t i = 0; i < finding->fragments.count; i++) {
    Fragment fragment = finding->fragments.items[i];
    if (fragment.kind == FRAGMENT_PROCEDURE)
      sink_printf(&sentence, "`%s`", fragment.text);
    else
      sink_put(&sentence,
               fragment.kind == FRAGMENT_LINE ? without_folders(fragment.text) : fragment.text);
  }
  print_note(vm, report, "* %s", sink_text(&sentence));
}

// Each kind has its first finding chosen before any has its second.
static void print_findings(Vm *vm, const Report *report) {
  ProfileFindings findings = {0};
  add_findings(vm, report->profile, WHOLE_RUN, &findings);
  bool *is_chosen = SCRATCH(vm, bool, findings.count);
  size_t chosen = 0;
  for (size_t round = 0; round < MOST_FINDINGS; round++) {
    size_t seen[FINDING_KIND_COUNT] = {0};
    for (size_t i = 0; i < findings.count && chosen < MOST_FINDINGS; i++) {
      FindingKind kind = findings.items[i].kind;
      if (!findings.items[i].is_minor && seen[kind]++ == round) {
        is_chosen[i] = true;
        chosen++;
      }
    }
  }
  for (size_t i = 0; i < findings.count; i++)
    if (is_chosen[i])
      print_finding(vm, report, &findings.items[i]);
}

void print_footer(Vm *vm, const Report *report, ViewInput input) {
  bool is_narrowed = !selects_everything(report->selection);
  if (input == INPUT_SAMPLES) {
    print_time_totals(vm, report);
    if (is_narrowed)
      print_selected_time(vm, report);
  } else if (input == INPUT_ALLOCATIONS) {
    print_allocation_totals(vm, report);
    if (is_narrowed)
      print_selected_bytes(vm, report);
  }
  print_absent_names(vm, report);
  if (input == INPUT_SAMPLES)
    print_time_caveats(vm, report);
  if (input == INPUT_SAMPLES && !is_narrowed && report->profile->total.samples >= FEW_SAMPLES)
    print_findings(vm, report);
  print_damage(vm, report, report->profile, "recording");
}

void print_emptiness(Vm *vm, const Report *report, ViewInput input) {
  if (input == INPUT_SAMPLES)
    print_refusal(vm, report);
  print_note(vm, report, "%s", why_empty(vm, report, input));
}

void print_diff_caveats(Vm *vm, const Report *report) {
  print_absent_names(vm, report);
  print_census_caveats(vm, report);
}

void print_census_caveats(Vm *vm, const Report *report) {
  if (report->base)
    print_damage(vm, report, report->base, "base");
  print_damage(vm, report, report->profile, "recording");
}
