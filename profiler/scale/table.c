// A row for each procedure, with its growth, and notes on how far to trust that.

#include "profiler/scale/table.h"

#include "hooks/trace/line.h"
#include "profiler/views/footer.h"
#include "profiler/views/screen.h"

#include <inttypes.h>
#include <math.h>

// print_fitted() hands a view on to what prints it.
typedef struct ScalingView {
  View view; // First, so that a pointer to it is one to the whole.
  const Scaling *scaling;
} ScalingView;

static const char *const quality_marks[] = {[FIT_GOOD] = "", [FIT_CURVED] = "!", [FIT_LOOSE] = "?"};

static const char *fit_text(Vm *vm, Fit fit) {
  const double tenths = 10;
  double rounded = round(fit.power * tenths) / tenths;
  return scratch_printf(vm, "n^%.1f%s", rounded == 0 ? 0 : rounded, quality_marks[fit.quality]);
}

static ShownName row_name(Vm *vm, const GrowthRow *row) {
  ShownName name = procedure_label(vm, row->procedure);
  return row->caller ? measured(scratch_printf(vm, "%s ← %s", name.text,
                                               procedure_label(vm, row->caller).text))
                     : name;
}

static void print_rows(Vm *vm, const Report *report, const Scaling *scaling, size_t shown) {
  const GrowthRow *rows = scaling->rows.items;
  size_t width = 0;
  for (size_t i = 0; i < shown; i++)
    width = widen_for(width, row_name(vm, &rows[i]));
  port_write_c(vm, report->port, "growth    % time  procedure\n");
  for (size_t i = 0; i < shown; i++) {
    port_printf(vm, report->port, " %-8s %6.1f", fit_text(vm, rows[i].fit),
                growth_row_percent(scaling, &rows[i]));
    print_name_and_place(vm, report, "", row_name(vm, &rows[i]), width,
                         procedure_place(vm, rows[i].caller ? rows[i].caller : rows[i].procedure));
  }
  print_rows_left(vm, report, scaling->rows.count);
}

static const char *time_text(Vm *vm, double nanoseconds) {
  const double year = 365.25 * 24 * 3600 * NANOSECONDS_PER_SECOND;
  return nanoseconds > year ? "over a year"
                            : scratch_copy(vm, duration_text((int64_t)nanoseconds).text);
}

static void print_times(Vm *vm, const Report *report, const Scaling *scaling) {
  Sink times = scratch_sink(vm);
  for (size_t i = 0; i < scaling->size_count; i++)
    sink_printf(&times, "%s%s at %" PRIu64, i > 0 ? ", " : "",
                time_text(vm, round_nanoseconds(&scaling->sizes[i])), scaling->sizes[i].size);
  print_note(vm, report, "---");
  print_note(vm, report, "Total time: %s (%s)", sink_text(&times), fit_text(vm, scaling->fit));
  if (scaling->rows.count > 0 && scaling->projected > 0)
    print_note(vm, report, "Rows are ranked at n = %.0f, where the first would have %.0f%% of %s.",
               (double)largest_size(scaling)->size * PROJECTED_FACTOR,
               100 * scaling->rows.items[0].projected / scaling->projected,
               time_text(vm, scaling->projected));
}

static bool shows_quality(const Scaling *scaling, size_t shown, FitQuality quality) {
  for (size_t i = 0; i < shown; i++)
    if (scaling->rows.items[i].fit.quality == quality)
      return true;
  return scaling->fit.quality == quality;
}

static void print_table(Vm *vm, const Report *report, const View *view) {
  const Scaling *scaling = ((const ScalingView *)view)->scaling;
  size_t shown = rows_to_show(report, scaling->rows.count);
  print_rows(vm, report, scaling, shown);
  print_times(vm, report, scaling);
  if (shows_quality(scaling, shown, FIT_CURVED))
    print_note(vm, report,
               "! is a poor fit: no power suits all sizes; this one suits the last two.");
  if (shows_quality(scaling, shown, FIT_LOOSE))
    print_note(vm, report, "? is a poor fit: too few samples, or sizes that are too close.");
  print_absent_names(vm, report);
}

void print_scaling(Vm *vm, Report report, const Scaling *scaling) {
  fresh_line(vm, report.port);
  print_fitted(vm, report, &(&(ScalingView){.scaling = scaling})->view, print_table);
}
