// The lines below a view's rows: the totals, and how far to trust them.

#include "profiler/views/footer.h"

#include "vm/builtins/nearest.h"

#include <inttypes.h>

enum {
  FEW_SAMPLES = 25,         // With fewer, a share may be 20 points out.
  NOTABLE_SYSTEM_SHARE = 10 // In percent.
};

static void print_totals(Vm *vm, const Profile *profile, Port *port) {
  port_printf(vm, port, "---\nSample count: %" PRIu64 "\n", profile->total.samples);
  port_printf(vm, port, "Total time: %.2f seconds (%.2f seconds in GC)\n",
              to_seconds(profile->total.nanoseconds), to_seconds(profile->total.gc_nanoseconds));
  port_printf(vm, port,
              "Sampling: %.0f Hz delivered of %u asked (%s), %" PRIu64
              " lost, shares within ±%.1f points\n",
              profile_delivered_rate(profile), profile->hz, clock_kind_name(profile->clock),
              profile->lost_samples, profile_margin(profile));
}

static bool kernel_lowered_rate(const Profile *profile) {
  double shortfall = 100 * (1 - profile_delivered_rate(profile) / profile->hz);
  return profile->clock == TASK_CLOCK && profile->total.samples >= FEW_SAMPLES &&
         shortfall >= NOTABLE_SYSTEM_SHARE &&
         percent_of_total(profile, profile->system_nanoseconds) >= NOTABLE_SYSTEM_SHARE;
}

static void print_caveats(Vm *vm, const Report *report) {
  const Profile *profile = report->profile;
  Port *port = report->port;
  if (profile->clock == CPU_TIMER)
    port_printf(vm, port, "Perf events were refused (%s), so the kernel's tick limits the rate.\n",
                strerror(profile->clock_refusal));
  if (kernel_lowered_rate(profile))
    port_printf(vm, port, "System time: %.2f seconds of the total, in which samples are fewer.\n",
                to_seconds(profile->system_nanoseconds));
  if (profile->truncated)
    port_write_c(vm, port,
                 "Too many different stacks: later ones stand under <truncated>, so cumulative "
                 "times are too low.\n");
  if (profile->total.samples < FEW_SAMPLES)
    port_printf(vm, port, "The run was too short to sample%s; repeat it with %sloop N.\n",
                profile->total.samples == 0 ? "" : " well", report->from_shell ? "--" : "#:");
}

// A name that matches nothing may be misspelt, or may just never have been caught running.
static void print_absent(Vm *vm, const Report *report, Value designator) {
  Value name = is_symbol(designator) ? designator : procedure_code(designator)->name;
  Nearest nearest = {.wanted = is_symbol(name) ? symbol_name(name) : "lambda"};
  for (size_t i = RUNTIME_ROW_COUNT; i < report->profile->procedures.count; i++) {
    const Procedure *procedure = &report->profile->procedures.items[i];
    if (designates(vm, designator, procedure))
      return;
    if (is_symbol(designator))
      nearest_consider(&nearest, procedure_label(vm, procedure).text);
  }
  port_printf(vm, report->port, "No sample has a procedure named %s%s\n",
              name_label(vm, nearest.wanted).text, nearest.name ? nearest_hint(vm, &nearest) : ".");
}

static void print_selection(Vm *vm, const Report *report) {
  Rows rows = flat_rows(vm, report->profile, report->selection);
  uint64_t selected = 0;
  for (size_t i = 0; i < rows.count; i++)
    selected += rows.items[i].self.nanoseconds;
  port_printf(vm, report->port, "Selected: %.2f seconds of self time (%.2f%% of the total)\n",
              to_seconds(selected), percent_of_total(report->profile, selected));

  for (Value names = report->selection.only; is_pair(names); names = cdr(names))
    print_absent(vm, report, car(names));
  for (Value names = report->selection.within; is_pair(names); names = cdr(names))
    print_absent(vm, report, car(names));
}

void print_footer(Vm *vm, const Report *report) {
  const Profile *profile = report->profile;
  if (profile->total.samples > 0 || profile->counted) {
    print_totals(vm, profile, report->port);
    if (!selects_everything(report->selection))
      print_selection(vm, report);
  }
  print_caveats(vm, report);
}
