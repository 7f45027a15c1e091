// The lines below a view's rows: the totals, and how far to trust them. Scripts parse the first
// four, which are the same in each mode.

#include "profiler/views/footer.h"

#include "profiler/analysis/significance.h"
#include "vm/api/values.h"

#include <inttypes.h>

enum {
  FEW_SAMPLES = 25,         // With fewer, a share may be 20 points out.
  NOTABLE_SYSTEM_SHARE = 10 // In percent.
};

static void print_count_and_time(Vm *vm, const Profile *profile, Port *port, uint64_t samples) {
  port_printf(vm, port, "---\nSample count: %" PRIu64 "\n", samples);
  port_printf(vm, port, "Total time: %.2f seconds (%.2f seconds in GC)\n",
              to_seconds(profile->total.nanoseconds), to_seconds(profile->total.gc_nanoseconds));
}

static void print_time_totals(Vm *vm, const Profile *profile, Port *port) {
  print_count_and_time(vm, profile, port, profile->total.samples);
  port_printf(vm, port,
              "Sampling: %.0f Hz delivered of %u asked (%s), %" PRIu64
              " lost, shares within ±%.1f points\n",
              profile_delivered_rate(profile), profile->hz, clock_kind_names[profile->clock],
              profile->lost_samples, profile_margin(profile));
  if (profile->mode == MODE_WALL)
    port_printf(vm, port, "Times are wall-clock: %.2f seconds were waiting or in the kernel.\n",
                to_seconds(profile->system_nanoseconds));
}

static void print_allocation_totals(Vm *vm, const Report *report) {
  const Profile *profile = report->profile;
  Port *port = report->port;
  Population population = byte_population(profile);
  uint64_t objects = 0;
  for (size_t i = 0; i < profile->timeline.allocations.count; i++)
    objects += profile->timeline.allocations.items[i].objects;
  print_count_and_time(vm, profile, port, population.samples);
  port_printf(vm, port,
              "Allocated: about %" PRIu64 " bytes in %" PRIu64
              " objects, shares within ±%.1f points\n",
              population.amount, objects, share_margin(population.effective_samples));
  if (population.samples < FEW_SAMPLES)
    port_printf(vm, port, "Too little was allocated to sample well; try %s%s.\n",
                option_prefix(report), profile->mode == MODE_ALLOC ? "loop N" : "mode alloc");
}

static void print_selected_time(Vm *vm, const Report *report) {
  const Profile *profile = report->profile;
  const bool *selected = selected_contexts(vm, profile, report->selection);
  uint64_t sum = 0;
  for (size_t i = 0; i < profile->contexts.nodes.count; i++)
    sum += selected[i] ? profile->contexts.nodes.items[i].self.nanoseconds : 0;
  port_printf(vm, report->port, "Selected: %.2f seconds of self time (%.2f%% of the total)\n",
              to_seconds(sum), percent_of_total(profile, sum));
}

static void print_selected_bytes(Vm *vm, const Report *report) {
  const Timeline *timeline = &report->profile->timeline;
  const bool *selected = selected_contexts(vm, report->profile, report->selection);
  uint64_t sum = 0;
  for (size_t i = 0; i < timeline->allocations.count; i++)
    if (selected[timeline->allocations.items[i].context])
      sum += timeline->allocations.items[i].bytes;
  port_printf(vm, report->port, "Selected: %" PRIu64 " bytes (%.2f%% of the total)\n", sum,
              percent_of(sum, byte_population(report->profile).amount));
}

// `,report tree` takes a view where `sonde report REC tree` takes a procedure.
static void suggest_view(Vm *vm, const Report *report, Value name) {
  for (const char *const *view = view_names; *view; view++)
    if (report->from_shell && name == report->subject && name == intern_c(vm, *view))
      port_printf(vm, report->port, "For the view of that name, use --view %s.\n", *view);
}

// A name that matches nothing may be misspelt, or may just never have been caught running.
static void print_absent_names(Vm *vm, const Report *report) {
  const Value lists[] = {report->selection.only, report->selection.within, report->selection.match,
                         report->selection.in};
  for (size_t i = 0; i < COUNT_OF(lists); i++) {
    for (Value names = lists[i]; is_pair(names); names = cdr(names)) {
      const char *name = absent_name(vm, report->profile, car(names));
      if (!name || (report->base && !absent_name(vm, report->base, car(names))))
        continue;
      port_printf(vm, report->port, "No %s has a procedure %s\n",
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

static void print_refusal(Vm *vm, const Profile *profile, Port *port) {
  if (profile->clock == CPU_TIMER)
    port_printf(vm, port, "Perf events were refused (%s), so the kernel's tick limits the rate.\n",
                strerror(profile->clock_refusal));
}

static void print_time_caveats(Vm *vm, const Report *report) {
  const Profile *profile = report->profile;
  Port *port = report->port;
  print_refusal(vm, profile, port);
  if (kernel_lowered_rate(profile))
    port_printf(vm, port, "System time: %.2f seconds of the total, in which samples are fewer.\n",
                to_seconds(profile->system_nanoseconds));
  if (profile->truncated)
    port_write_c(vm, port,
                 "Too many different stacks: later ones stand under <truncated>, so cumulative "
                 "times are too low.\n");
  if (profile->total.samples < FEW_SAMPLES && !profile->damage)
    port_printf(vm, port, "The run was too short to sample%s; repeat it with %sloop N.\n",
                profile->total.samples == 0 ? "" : " well", option_prefix(report));
}

// The cause has gone to standard error; this stays with the figures wherever they are piped.
static void print_damage(Vm *vm, Port *port, const Profile *profile, const char *role) {
  if (profile->damage)
    port_printf(vm, port, "Partial: only the first part of the %s could be read.\n", role);
}

void print_footer(Vm *vm, const Report *report, ViewInput input) {
  bool is_narrowed = !selects_everything(report->selection);
  if (input == INPUT_SAMPLES) {
    print_time_totals(vm, report->profile, report->port);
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
  print_damage(vm, report->port, report->profile, "recording");
}

void print_emptiness(Vm *vm, const Report *report, ViewInput input) {
  if (input == INPUT_SAMPLES)
    print_refusal(vm, report->profile, report->port);
  port_printf(vm, report->port, "%s\n", why_empty(vm, report, input));
}

void print_diff_caveats(Vm *vm, const Report *report) {
  print_absent_names(vm, report);
  print_damage(vm, report->port, report->base, "base");
  print_damage(vm, report->port, report->profile, "recording");
}
