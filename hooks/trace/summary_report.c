// A summary as a table, or as the data of `trace->list`.
#include "hooks/trace/summary.h"
#include "vm/api/io.h"
#include "vm/api/values.h"
#include "vm/base/order.h"

#include <inttypes.h>

enum {
  FIGURE_COLUMNS = 10,
  BAR_COLUMNS = 40,
  NAME_COLUMNS = 200,
  MIN_CALL_COLUMNS = 24, // A call's note goes on a line of its own, to leave this much for it.
};

typedef struct SummaryReport {
  const Trace *trace;
  const Summary *summary;
  ARRAY(const SummaryRow *) rows; // Those that have calls, by falling total.
  size_t shown_count;
} SummaryReport;

static int by_falling_total(const void *a, const void *b) {
  const SummaryRow *first = *(const SummaryRow *const *)a;
  const SummaryRow *second = *(const SummaryRow *const *)b;
  int order = falling((uint64_t)first->total, (uint64_t)second->total);
  return order ? order : rising(first->position, second->position);
}

static uint64_t calls_of(const SummaryRow *row) {
  return row->durations.count + row->rounds;
}

// The bands of a histogram from the first that has a duration to the last.
typedef struct BandRange {
  size_t first;
  size_t end;
} BandRange;

static BandRange used_bands(const Histogram *histogram) {
  BandRange range = {0, BAND_COUNT};
  while (histogram_band_count(histogram, range.first) == 0)
    range.first++;
  while (histogram_band_count(histogram, range.end - 1) == 0)
    range.end--;
  return range;
}

// Text.

static void write_line(Vm *vm, const Trace *trace, const char *text) {
  write_trace_text(vm, trace, trace_plain_text(vm, trace, text));
}

static const char *name_of(Vm *vm, const SummaryRow *row) {
  return is_symbol(row->name) ? bounded_text(vm, row->name, NAME_COLUMNS)
                              : label_text(row->name, row->origin);
}

static int columns_of(const char *text) {
  return u8_strwidth((const uint8_t *)text, "UTF-8");
}

static const char *figure(Vm *vm, int64_t nanoseconds) {
  DurationText duration = duration_text(nanoseconds);
  int blanks = FIGURE_COLUMNS - 1 - columns_of(duration.text);
  return scratch_printf(vm, " %*s%s", blanks > 0 ? blanks : 0, "", duration.text);
}

static void write_histogram(Vm *vm, const Trace *trace, const Histogram *histogram) {
  BandRange range = used_bands(histogram);
  uint64_t most = 1;
  for (size_t band = range.first; band < range.end; band++)
    if (histogram_band_count(histogram, band) > most)
      most = histogram_band_count(histogram, band);
  for (size_t band = range.first; band < range.end; band++) {
    uint64_t count = histogram_band_count(histogram, band);
    Sink line = scratch_sink(vm);
    sink_printf(&line, "%*" PRIu64 "  from%s%s", FIGURE_COLUMNS, count,
                figure(vm, band_start(band)), count > 0 ? "  " : "");
    for (uint64_t column = 0; column * most < count * BAR_COLUMNS; column++)
      sink_put(&line, "█");
    write_line(vm, trace, sink_text(&line));
  }
}

static void write_row(Vm *vm, const Trace *trace, const SummaryRow *row) {
  const Histogram *durations = &row->durations;
  Sink line = scratch_sink(vm);
  sink_printf(&line, "%*" PRIu64 "%s%s%s%s  %s", FIGURE_COLUMNS, calls_of(row),
              figure(vm, row->total), figure(vm, histogram_percentile(durations, 50)),
              figure(vm, histogram_percentile(durations, 99)), figure(vm, durations->greatest),
              name_of(vm, row));
  if (position_is_user(vm, row->position)) {
    const char *place = place_text(vm, row->position);
    const char *slash = strrchr(place, '/');
    sink_put(&line, "  ");
    bool fits =
        columns_of(sink_text(&line)) + columns_of(place) <= trace_number(trace, TRACE_WIDTH);
    sink_put(&line, fits || !slash ? place : slash + 1);
  }
  write_line(vm, trace, sink_text(&line));
  if (trace_has(trace, TRACE_HISTOGRAM))
    write_histogram(vm, trace, durations);
}

static void write_count(Vm *vm, const Trace *trace, uint64_t count, const char *of_one,
                        const char *of_several) {
  if (count > 0)
    write_line(vm, trace,
               scratch_printf(vm, ";; %" PRIu64 " %s", count, count == 1 ? of_one : of_several));
}

static void write_table(Vm *vm, const SummaryReport *report) {
  const Trace *trace = report->trace;
  write_line(vm, trace, "     calls     total    median       p99       max  procedure");
  uint64_t rounds = 0;
  uint64_t unreturned = 0;
  for (size_t i = 0; i < report->shown_count; i++) {
    write_row(vm, trace, report->rows.items[i]);
    rounds += report->rows.items[i]->rounds;
    unreturned += report->rows.items[i]->unreturned;
  }
  write_count(vm, trace, report->rows.count - report->shown_count,
              "more procedure is past the limit", "more procedures are past the limit");
  write_count(vm, trace, rounds, "call is a round of a tail loop, timed within its first call",
              "calls are rounds of tail loops, timed within their first calls");
  write_count(vm, trace, unreturned, "call did not return", "calls did not return");
}

// The name that the binder gives to a procedure which makes the call again, or null.
static const char *bind_call(Vm *vm, const TimedCall *call, const CallBinder *binder) {
  Value arguments[] = {call->procedure, call->arguments};
  Outcome again = vm_call(vm, system_value(vm, "%call-again"), COUNT_OF(arguments), arguments);
  return binder->bind(vm, vm_propagate(vm, again));
}

static void write_slow_call(Vm *vm, const Trace *trace, const SlowCall *slow,
                            const CallBinder *binder) {
  const TimedCall *call = as_timed_call(slow->call);
  const char *name = binder ? bind_call(vm, call, binder) : NULL;
  const char *start = scratch_printf(vm, "%s  %s%s", figure(vm, slow->used.elapsed),
                                     name ? name : "", name ? " = " : "");
  const char *note = scratch_printf(vm, "  ; %s%s", slow->has_returned ? "" : "did not return; ",
                                    usage_text(&slow->used).text);
  int room = (int)trace_number(trace, TRACE_WIDTH) - columns_of(start);
  bool shares_line = room - columns_of(note) >= MIN_CALL_COLUMNS;
  if (shares_line)
    room -= columns_of(note);
  TraceLine line = timed_call_line(vm, call, 0);
  const char *text = trace_call_text(vm, &line, room > 1 ? (size_t)room : 1);
  write_line(vm, trace, scratch_printf(vm, "%s%s%s", start, text, shares_line ? note : ""));
  if (!shares_line)
    write_line(vm, trace, scratch_printf(vm, "%*s%s", FIGURE_COLUMNS, "", note));
}

static void write_report(Vm *vm, const SummaryReport *report, const CallBinder *binder) {
  const Trace *trace = report->trace;
  if (report->rows.count == 0) {
    if (trace->is_trap == VALUE_FALSE)
      write_line(vm, trace, ";; no selected call has ended");
    return;
  }
  write_table(vm, report);
  if (binder && !binder->is_heard_on(vm, as_port(trace->options[TRACE_PORT])))
    binder = NULL;
  if (report->summary->slowest.count > 0)
    write_line(vm, trace, "Slowest:");
  for (size_t i = 0; i < report->summary->slowest.count; i++)
    write_slow_call(vm, trace, &report->summary->slowest.items[i], binder);
}

// Data.

static void add_datum(Vm *vm, const Trace *trace, const char *kind, Value details) {
  Value *lines = &as_box(trace->options[TRACE_PORT])->value;
  Value datum = cons(vm, intern_c(vm, kind), cons(vm, make_fixnum(0), details));
  heap_store(vm, lines, cons(vm, datum, *lines));
}

static Value histogram_datum(Vm *vm, const Histogram *histogram) {
  BandRange range = used_bands(histogram);
  Value bands = VALUE_NULL;
  for (size_t band = range.end; band-- > range.first;) {
    Value count = make_fixnum((int64_t)histogram_band_count(histogram, band));
    bands = cons(vm, cons(vm, seconds_datum(vm, band_start(band)), count), bands);
  }
  return bands;
}

static void gather_report(Vm *vm, const SummaryReport *report) {
  const Trace *trace = report->trace;
  for (size_t i = 0; i < report->shown_count; i++) {
    const SummaryRow *row = report->rows.items[i];
    add_datum(vm, trace, "summary",
              LIST(vm, row->name, make_fixnum((int64_t)calls_of(row)),
                   seconds_datum(vm, row->total),
                   seconds_datum(vm, histogram_percentile(&row->durations, 50)),
                   seconds_datum(vm, histogram_percentile(&row->durations, 99)),
                   seconds_datum(vm, row->durations.greatest)));
    if (trace_has(trace, TRACE_HISTOGRAM))
      add_datum(vm, trace, "histogram", cons(vm, row->name, histogram_datum(vm, &row->durations)));
  }
  for (size_t i = 0; i < report->summary->slowest.count; i++) {
    const SlowCall *slow = &report->summary->slowest.items[i];
    const TimedCall *call = as_timed_call(slow->call);
    add_datum(vm, trace, "slow",
              LIST(vm, cons(vm, call->name, call->shown), seconds_datum(vm, slow->used.elapsed),
                   seconds_datum(vm, slow->used.collecting),
                   seconds_datum(vm, slow->used.compiling), seconds_datum(vm, slow->used.off_cpu)));
  }
}

void summary_report(Vm *vm, const Trace *trace, const CallBinder *binder) {
  SummaryReport report = {trace, .summary = as_resource(trace->summary)->data};
  for (size_t i = 0; i < report.summary->rows.count; i++)
    if (report.summary->rows.items[i]->durations.count > 0)
      SCRATCH_PUSH(vm, report.rows, report.summary->rows.items[i]);
  if (report.rows.count > 0)
    qsort(report.rows.items, report.rows.count, sizeof(const SummaryRow *), by_falling_total);
  size_t limit = (size_t)trace_number(trace, TRACE_LIMIT);
  report.shown_count = report.rows.count < limit ? report.rows.count : limit;
  if (is_box(trace->options[TRACE_PORT]))
    gather_report(vm, &report);
  else
    write_report(vm, &report, binder);
}
