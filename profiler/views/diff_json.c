// A comparison as a JSON object, with each row on a line of its own.

#include "profiler/views/diff.h"
#include "profiler/views/json_text.h"

#include <math.h>

static const size_t dump_flags = JSON_REAL_PRECISION(6);

static const char *const verdict_names[] = {
    [VERDICT_NOISE] = "noise", [VERDICT_IN_STEP] = "in-step", [VERDICT_CHANGED] = "changed"};

static json_t *sides_json(uint64_t before, uint64_t after) {
  return json_pack("{sI sI}", "before", (json_int_t)before, "after", (json_int_t)after);
}

// Growth from nothing has no percentage, and a bound may be past all numbers.
static json_t *percent_json(const Change *change, double percent) {
  return change->mean[BEFORE].amount > 0 && isfinite(percent) ? json_real(percent) : json_null();
}

static json_t *change_json(const Change *change) {
  uint64_t before = change->mean[BEFORE].amount;
  uint64_t after = change->mean[AFTER].amount;
  json_t *object = sides_json(before, after);
  json_object_set_new(object, "percent",
                      percent_json(change, before > 0 ? percent_more(before, after) : 0));
  json_object_set_new(object, "least_percent", percent_json(change, change->growth.least));
  json_object_set_new(object, "most_percent", percent_json(change, change->growth.most));
  json_object_set_new(object, "verdict", json_string(verdict_names[change->verdict]));
  json_object_set_new(object, "failed", json_boolean(change->fails));
  for (CountKind kind = 0; kind < COUNT_KINDS; kind++)
    json_object_set_new(object, count_names[kind],
                        change->is_counted[kind] ? sides_json(change->mean[BEFORE].counts[kind],
                                                              change->mean[AFTER].counts[kind])
                                                 : json_null());
  return object;
}

static json_t *row_json(const Change *change, uint32_t depth) {
  json_t *object = json_pack("{ss ss? sI}", "name", change->caption->name.text, "place",
                             change->caption->place, "depth", (json_int_t)depth);
  json_object_update_new(object, change_json(change));
  return object;
}

static void print_member(Vm *vm, const Report *report, const char *name, json_t *value) {
  Sink buffer = scratch_sink(vm);
  port_printf(vm, report->port, "\"%s\": %s,\n", name, json_printable(&buffer, value, dump_flags));
}

void print_diff_as_json(Vm *vm, const Report *report) {
  const Changes *changes = report->changes;
  port_write_c(vm, report->port, "{\n");
  print_member(vm, report, "unit", json_string(changes->in_bytes ? "bytes" : "nanoseconds"));
  print_member(vm, report, "runs",
               sides_json(changes->run_counts[BEFORE], changes->run_counts[AFTER]));
  print_member(vm, report, "partial",
               json_boolean(report->base->damage || report->profile->damage));
  print_member(vm, report, "fail_above",
               report->gate.is_set ? json_real(report->gate.percent) : json_null());
  print_member(vm, report, "failed", json_boolean(changes->fails));
  print_member(vm, report, "total", change_json(&changes->items[0]));

  Preorder rows = order_changes(vm, report);
  Sink buffer = scratch_sink(vm);
  port_write_c(vm, report->port, "\"rows\": [");
  for (size_t i = 0; i < rows.count; i++)
    port_printf(vm, report->port, "%s\n%s", i > 0 ? "," : "",
                json_printable(&buffer,
                               row_json(&changes->items[rows.items[i].index], rows.items[i].depth),
                               dump_flags));
  port_write_c(vm, report->port, "\n]}\n");
}
