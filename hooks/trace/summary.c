#include "hooks/trace/summary.h"

#include "vm/api/values.h"

static void free_summary(UNUSED Vm *vm, void *data) {
  Summary *summary = data;
  if (!summary)
    return;
  for (size_t i = 0; i < summary->rows.count; i++) {
    histogram_free(&summary->rows.items[i]->durations);
    free(summary->rows.items[i]);
  }
  free(summary->rows.items);
  map_free(&summary->row_indices);
  map_free(&summary->part_indices);
  free(summary->parts.items);
  free(summary->slowest.items);
  free(summary);
}

static const ResourceClass summary_class = {.name = "trace-summary", .finalize = free_summary};

Summary *summary_open(Vm *vm, Value trace) {
  Value *slot = &as_trace(trace)->summary;
  if (*slot == VALUE_FALSE) {
    Summary *summary = must_allocate(sizeof *summary);
    heap_store(vm, slot, make_resource(vm, &summary_class, summary));
    summary->slowest.capacity = (size_t)trace_number(as_trace(trace), TRACE_SLOWEST);
    summary->slowest.items = must_allocate((summary->slowest.capacity + 1) * sizeof(SlowCall));
    flight_await_summary(vm, trace);
  }
  return as_resource(*slot)->data;
}

void summary_close(Vm *vm, Trace *trace) {
  if (trace->summary == VALUE_FALSE)
    return;
  Summary *summary = as_resource(trace->summary)->data;
  while (summary->slowest.count > 0)
    heap_remove_root(vm, &summary->slowest.items[--summary->slowest.count].call);
  free_summary(vm, summary);
  as_resource(trace->summary)->data = NULL; // Calls that are in progress still refer to it.
  trace->summary = VALUE_FALSE;
}

static uint32_t find_row(Summary *summary, const Code *code, Value name) {
  const SummaryRow *latest = summary->rows.count ? summary->rows.items[summary->latest_row] : NULL;
  if (latest && latest->serial == code->serial && latest->name == name)
    return summary->latest_row;
  uint32_t index =
      map_intern(&summary->row_indices, (IndexKey){code->serial, name}, summary->rows.count);
  if (index == summary->rows.count) {
    SummaryRow row = {code->serial, name, code->origin, .position = label_position(code)};
    ARRAY_PUSH(summary->rows, must_copy(&row, sizeof row));
  }
  return summary->latest_row = index;
}

// The running thread's part of a row's total.
static int64_t *own_part(const Vm *vm, Summary *summary, int64_t row) {
  if (!vm->scheduler || current_thread_id(vm) == MAIN_THREAD)
    return &summary->rows.items[row]->main_part;
  IndexKey key = {(uint64_t)row, current_thread_id(vm)};
  uint32_t index = map_intern(&summary->part_indices, key, summary->parts.count);
  if (index == summary->parts.count)
    ARRAY_PUSH(summary->parts, 0);
  return &summary->parts.items[index];
}

void summary_expect(Vm *vm, Value trace, TimedCall *call) {
  Summary *summary = summary_open(vm, trace);
  uint32_t index = find_row(summary, procedure_code(call->procedure), call->name);
  heap_store(vm, &call->summary, as_trace(trace)->summary);
  call->row = make_fixnum(index);
  call->total_before = make_fixnum(*own_part(vm, summary, index));
  call->counted = VALUE_FALSE;
}

// The index that a call has among the slowest, or else one that it may take. A call that is
// counted again has only grown slower.
static size_t slot_among_slowest(Vm *vm, Summary *summary, Value call) {
  for (size_t i = 0; as_timed_call(call)->counted != VALUE_FALSE && i < summary->slowest.count; i++)
    if (summary->slowest.items[i].call == call)
      return i;
  if (summary->slowest.count < summary->slowest.capacity)
    heap_add_root(vm, &summary->slowest.items[summary->slowest.count++].call);
  return summary->slowest.count - 1;
}

static bool is_among_slowest(const Summary *summary, int64_t elapsed) {
  size_t count = summary->slowest.count;
  return count < summary->slowest.capacity ||
         (count > 0 && elapsed >= summary->slowest.items[count - 1].used.elapsed);
}

static void rank_call(Vm *vm, Summary *summary, SlowCall slow) {
  SlowCall *slowest = summary->slowest.items;
  size_t index = slot_among_slowest(vm, summary, slow.call);
  for (; index > 0 && slowest[index - 1].used.elapsed < slow.used.elapsed; index--)
    slowest[index] = slowest[index - 1];
  slowest[index] = slow;
}

void summary_count(Vm *vm, Value trace, TimedCall *call, const TimeUsage *now, bool has_returned) {
  if (call->summary != as_trace(trace)->summary) // The one that it began in has been shown.
    summary_expect(vm, trace, call);
  int64_t elapsed = timed_call_elapsed(call, now);
  // The clock is set back after a stop, in which the call may have been counted.
  if (call->counted != VALUE_FALSE && elapsed < fixnum_value(call->counted))
    elapsed = fixnum_value(call->counted);
  Summary *summary = as_resource(call->summary)->data;
  SummaryRow *row = summary->rows.items[fixnum_value(call->row)];
  if (is_among_slowest(summary, elapsed)) {
    SlowCall slow = {tag_object(call), timed_call_usage(call, now), has_returned};
    slow.used.elapsed = elapsed;
    rank_call(vm, summary, slow);
  }
  if (call->counted == VALUE_FALSE) {
    histogram_add(&row->durations, elapsed);
  } else {
    histogram_lengthen(&row->durations, fixnum_value(call->counted), elapsed);
    row->unreturned--;
  }
  call->counted = make_fixnum(elapsed);
  row->unreturned += !has_returned;
  row->rounds += (uint64_t)fixnum_value(call->rounds);
  call->rounds = make_fixnum(0);
  // The call's time covers whatever its thread has added to the row since it began.
  int64_t total = fixnum_value(call->total_before) + elapsed;
  int64_t *part = own_part(vm, summary, fixnum_value(call->row));
  if (total > *part) {
    row->total += total - *part;
    *part = total;
  }
}
