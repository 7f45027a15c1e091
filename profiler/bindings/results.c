// A profile as Scheme data: the rows of each view, as association lists, with times in seconds.

#include "profiler/analysis/bottom_up.h"
#include "profiler/analysis/code_sums.h"
#include "profiler/bindings/fields.h"
#include "profiler/profiler.h"
#include "profiler/scale/scale.h"
#include "vm/api/eval.h"
#include "vm/api/run.h"

// The options after the first argument.
static ReportSettings trailing_settings(Vm *vm, size_t argc, const Value *argv) {
  OptionValues options = options_from_arguments(vm, REPORT_OPTIONS, argc - 1, argv + 1);
  return report_settings(&options, VALUE_FALSE);
}

static Selection selection_argument(Vm *vm, size_t argc, const Value *argv) {
  return resolve_selection(vm, trailing_settings(vm, argc, argv).selection);
}

// Fields.

static Value time_field(Vm *vm, const char *name, uint64_t nanoseconds) {
  return field(vm, name, make_flonum(vm, to_seconds(nanoseconds)));
}

static Value text_field(Vm *vm, const char *name, const char *text) {
  return field(vm, name, text ? string_from_c(vm, text) : VALUE_FALSE);
}

static Value tail_call_field(Vm *vm, bool is_tail_call) {
  return field(vm, "tail-call?", make_boolean(is_tail_call));
}

// Each of these puts some fields before `rest`.

static Value with_procedure(Vm *vm, const Procedure *procedure, Value rest) {
  return cons(vm, symbol_field(vm, "name", procedure->name),
              cons(vm, source_field(vm, procedure->file, procedure->position), rest));
}

static Value with_cost(Vm *vm, Cost cost, Value rest) {
  rest = cons(vm, time_field(vm, "gc", cost.gc_nanoseconds), rest);
  rest = cons(vm, time_field(vm, "self", cost.nanoseconds), rest);
  return cons(vm, count_field(vm, "samples", cost.samples), rest);
}

static Value allocation_fields(Vm *vm, uint64_t bytes, uint64_t objects) {
  return LIST(vm, count_field(vm, "bytes", bytes), count_field(vm, "objects", objects));
}

// Procedures.

static Value row_fields(Vm *vm, const Row *row, Value rest) {
  rest = cons(vm, time_field(vm, "gc", row->self.gc_nanoseconds), rest);
  rest = cons(vm, time_field(vm, "self", row->self.nanoseconds), rest);
  rest = cons(vm, time_field(vm, "cumulative", row->cumulative), rest);
  return with_procedure(vm, row->procedure,
                        cons(vm, count_field(vm, "samples", row->self.samples), rest));
}

CONTROL_BUILTIN(
    profile_rows, "profile-rows", 1, MANY, "profile option ...",
    "The rows of the flat view, each with name, source, samples, cumulative, self, gc and "
    "calls. #:only and #:within select among them, and #:sort orders them.") {
  const Profile *profile = profile_argument(vm, argv, 0);
  Rows rows = flat_rows(vm, profile, selection_argument(vm, argc, argv));
  sort_rows(rows, trailing_settings(vm, argc, argv).order);
  Value list = VALUE_NULL;
  for (size_t i = rows.count; i > 0; i--) {
    const Row *row = &rows.items[i - 1];
    Value loops = profile->counted_loops
                      ? LIST(vm, has_loop_count(profile, row->procedure)
                                     ? count_field(vm, "iterations", row->procedure->iterations)
                                     : field(vm, "iterations", VALUE_FALSE))
                      : VALUE_NULL;
    Value calls = has_call_count(profile, row->procedure)
                      ? count_field(vm, "calls", row->procedure->calls)
                      : field(vm, "calls", VALUE_FALSE);
    list = cons(vm, row_fields(vm, row, cons(vm, calls, loops)), list);
  }
  return list;
}

// Going backwards, the rows under one are those that have gathered one level deeper.
static Value nest_rows(Vm *vm, Rows rows, const char *branches) {
  Value *levels = SCRATCH(vm, Value, rows.count + 1);
  for (size_t depth = 0; depth <= rows.count; depth++)
    levels[depth] = VALUE_NULL;
  for (size_t i = rows.count; i > 0; i--) {
    const Row *row = &rows.items[i - 1];
    Value *level = &levels[row->depth];
    Value rest = LIST(vm, field(vm, branches, level[1]), tail_call_field(vm, row->is_tail_call));
    level[0] = cons(vm, row_fields(vm, row, rest), level[0]);
    level[1] = VALUE_NULL;
  }
  return levels[0];
}

CONTROL_BUILTIN(
    profile_tree, "profile-tree", 1, MANY, "profile option ...",
    "The top rows of the tree view, each with name, source, samples, cumulative, self, gc, "
    "callees, a list of more rows, and tail-call?. #:only and #:within select among them.") {
  const Profile *profile = profile_argument(vm, argv, 0);
  return nest_rows(vm, tree_rows(vm, profile, selection_argument(vm, argc, argv)), "callees");
}

CONTROL_BUILTIN(profile_callers, "%profile:profile-callers", 1, MANY, "profile option ...",
                "The top rows of the callers view, like those of profile-tree but with callers. "
                "HeapBranches under 0.01% are left out.") {
  const double least_percent = 0.01;
  const Profile *profile = profile_argument(vm, argv, 0);
  Selection selection = selection_argument(vm, argc, argv);
  return nest_rows(vm, bottom_up_rows(vm, profile, selection, VALUE_FALSE, least_percent).rows,
                   "callers");
}

// Lines.

static Value line_field(Vm *vm, const Profile *profile, Position position) {
  if (position_source(position) == 0)
    return field(vm, "line", VALUE_FALSE);
  const SourceText *source = &profile->listings.sources.items[position_source(position) - 1];
  return field(vm, "line",
               LIST(vm, string_from_c(vm, source->name), make_fixnum(position_line(position))));
}

static Value line_fields(Vm *vm, const Profile *profile, const LineRow *row, Value rest) {
  return with_procedure(vm, row->procedure, cons(vm, line_field(vm, profile, row->line), rest));
}

CONTROL_BUILTIN(profile_lines, "%profile:profile-lines", 1, MANY, "profile option ...",
                "The rows of the lines view, each with name, source, line, samples, self and gc.") {
  const Profile *profile = profile_argument(vm, argv, 0);
  LineRows rows = line_rows(vm, profile, selection_argument(vm, argc, argv), BY_LINE);
  ListBuilder list = EMPTY_LIST_BUILDER;
  for (size_t index = 0; index < rows.count; index++) {
    const LineRow *row = &rows.items[index];
    if (!cost_is_zero(row->self))
      list_add(vm, &list, line_fields(vm, profile, row, with_cost(vm, row->self, VALUE_NULL)));
  }
  return list.head;
}

static int by_falling_bytes(const void *a, const void *b) {
  return falling(((const LineRow *)a)->bytes, ((const LineRow *)b)->bytes);
}

CONTROL_BUILTIN(profile_allocations, "%profile:profile-allocations", 1, MANY, "profile option ...",
                "The rows of the alloc view, each with name, source, line, bytes and objects.") {
  const Profile *profile = profile_argument(vm, argv, 0);
  LineRows rows = line_rows(vm, profile, selection_argument(vm, argc, argv), BY_PROCEDURE_AND_LINE);
  if (rows.count > 0)
    qsort(rows.items, rows.count, sizeof *rows.items, by_falling_bytes);
  ListBuilder list = EMPTY_LIST_BUILDER;
  for (size_t i = 0; i < rows.count && rows.items[i].bytes > 0; i++) {
    const LineRow *row = &rows.items[i];
    list_add(vm, &list,
             line_fields(vm, profile, row, allocation_fields(vm, row->bytes, row->objects)));
  }
  return list.head;
}

// Activities, threads and zones.

static Value activity_field(Vm *vm, const uint64_t work[WORK_COUNT]) {
  Value times = VALUE_NULL;
  for (size_t i = WORK_COUNT; i > 0; i--)
    times = cons(vm, time_field(vm, work_names[i - 1], work[i - 1]), times);
  return field(vm, "activity", times);
}

static Value breakdown_fields(Vm *vm, const Breakdown *sum) {
  Value rest = allocation_fields(vm, sum->bytes, sum->objects);
  return with_cost(vm, sum->self, cons(vm, activity_field(vm, sum->work), rest));
}

CONTROL_BUILTIN(profile_activity, "%profile:profile-activity", 1, MANY, "profile option ...",
                "The rows of the activity view, each with name, source, samples, self, gc, "
                "activity, bytes and objects.") {
  const Profile *profile = profile_argument(vm, argv, 0);
  Selection selection = selection_argument(vm, argc, argv);
  const Breakdown *sums = procedure_breakdowns(vm, profile, selection);
  Rows rows = flat_rows(vm, profile, selection);
  ListBuilder list = EMPTY_LIST_BUILDER;
  for (size_t i = 0; i < rows.count; i++) {
    const Procedure *procedure = rows.items[i].procedure;
    const Breakdown *sum = &sums[procedure_id(profile, procedure)];
    if (!cost_is_zero(sum->self))
      list_add(vm, &list, with_procedure(vm, procedure, breakdown_fields(vm, sum)));
  }
  return list.head;
}

CONTROL_BUILTIN(profile_threads, "%profile:profile-threads", 1, MANY, "profile option ...",
                "A row for each thread, with thread, name, samples, self, gc, activity, bytes and "
                "objects.") {
  const Profile *profile = profile_argument(vm, argv, 0);
  const Breakdown *sums = thread_breakdowns(vm, profile, selection_argument(vm, argc, argv));
  ListBuilder list = EMPTY_LIST_BUILDER;
  for (size_t i = 0; i < profile->timeline.threads.count; i++) {
    const ProfiledThread *thread = &profile->timeline.threads.items[i];
    if (!cost_is_zero(sums[i].self) || sums[i].bytes > 0)
      list_add(
          vm, &list,
          cons(vm, count_field(vm, "thread", thread->number),
               cons(vm, symbol_field(vm, "name", thread->name), breakdown_fields(vm, &sums[i]))));
  }
  return list.head;
}

CONTROL_BUILTIN(profile_zones, "%profile:profile-zones", 1, MANY, "profile option ...",
                "A row for each zone, with zone, samples, self, gc, activity, bytes and objects.") {
  const Profile *profile = profile_argument(vm, argv, 0);
  const Breakdown *sums = zone_breakdowns(vm, profile, selection_argument(vm, argc, argv));
  ListBuilder list = EMPTY_LIST_BUILDER;
  for (size_t zone = 0; zone < profile->timeline.zones.count; zone++)
    if (!cost_is_zero(sums[zone].self) || sums[zone].bytes > 0)
      list_add(vm, &list,
               cons(vm, symbol_field(vm, "zone", profile->timeline.zones.items[zone]),
                    breakdown_fields(vm, &sums[zone])));
  return list.head;
}

// Code.

static Value with_work(Vm *vm, const WorkSum *sum, Value rest) {
  return with_cost(vm, sum->cost, cons(vm, activity_field(vm, sum->work), rest));
}

CONTROL_BUILTIN(profile_opcodes, "%profile:profile-opcodes", 1, MANY, "profile option ...",
                "The rows of the opcodes view, each with opcode, samples, self, gc and activity.") {
  const Profile *profile = profile_argument(vm, argv, 0);
  OpcodeRows rows = opcode_rows(vm, profile, selection_argument(vm, argc, argv));
  ListBuilder list = EMPTY_LIST_BUILDER;
  for (size_t i = 0; i < rows.count; i++)
    list_add(vm, &list,
             cons(vm, symbol_field(vm, "opcode", rows.items[i].name),
                  with_work(vm, &rows.items[i].sum, VALUE_NULL)));
  return list.head;
}

static Value instruction_fields(Vm *vm, Value place, Value line, const char *text, Cost cost) {
  return cons(
      vm, place,
      cons(vm, line, cons(vm, text_field(vm, "text", text), with_cost(vm, cost, VALUE_NULL))));
}

static Value machine_code_field(Vm *vm, const Profile *profile, const UnitRow *row) {
  ListBuilder list = EMPTY_LIST_BUILDER;
  for (size_t i = 0; row->listing && i < row->listing->machine_code.count; i++) {
    const MachineLine *line = &row->listing->machine_code.items[i];
    list_add(vm, &list,
             instruction_fields(vm, count_field(vm, "offset", line->offset),
                                line_field(vm, profile, line->position), line->text,
                                row->lines[i]));
  }
  return field(vm, "instructions", list.head);
}

CONTROL_BUILTIN(profile_units, "%profile:profile-units", 1, MANY, "profile option ...",
                "A row for each unit of native code that took time, with name, source, unit, "
                "samples, self, gc, activity, exits, retired? and instructions.") {
  const Profile *profile = profile_argument(vm, argv, 0);
  const bool *selected = selected_contexts(vm, profile, selection_argument(vm, argc, argv));
  UnitRows rows = unit_rows(vm, profile, selected);
  ListBuilder list = EMPTY_LIST_BUILDER;
  for (size_t i = 0; i < rows.count; i++) {
    const UnitRow *row = &rows.items[i];
    if (row->procedure == NO_INDEX || cost_is_zero(row->sum.cost))
      continue;
    Value rest = LIST(vm, count_field(vm, "exits", row->exits_taken),
                      field(vm, "retired?", make_boolean(row->retired)),
                      machine_code_field(vm, profile, row));
    rest = cons(vm, count_field(vm, "unit", row->number), with_work(vm, &row->sum, rest));
    list_add(vm, &list, with_procedure(vm, &profile->procedures.items[row->procedure], rest));
  }
  return list.head;
}

// It is #f if no instruction of the clause took time.
static Value clause_fields(Vm *vm, const Profile *profile, const Clause *clause,
                           const Cost *costs) {
  Cost sum = {0};
  for (size_t i = 0; i < clause->lines.count; i++)
    cost_add(&sum, costs[i]);
  if (cost_is_zero(sum))
    return VALUE_FALSE;
  ListBuilder list = EMPTY_LIST_BUILDER;
  for (size_t i = 0; i < clause->lines.count; i++) {
    const BytecodeLine *line = &clause->lines.items[i];
    list_add(vm, &list,
             instruction_fields(vm, count_field(vm, "pc", line->pc),
                                line_field(vm, profile, line->position), line->text, costs[i]));
  }
  Value rest = LIST(vm, field(vm, "instructions", list.head));
  return with_procedure(vm, &profile->procedures.items[clause->procedure],
                        with_cost(vm, sum, rest));
}

CONTROL_BUILTIN(profile_bytecode, "%profile:profile-bytecode", 1, MANY, "profile option ...",
                "A row for each procedure whose bytecode took time, in any tier, with name, "
                "source, samples, self, gc and instructions.") {
  const Profile *profile = profile_argument(vm, argv, 0);
  const bool *selected = selected_contexts(vm, profile, selection_argument(vm, argc, argv));
  Cost *const *costs = bytecode_costs(vm, profile, selected);
  ListBuilder list = EMPTY_LIST_BUILDER;
  for (size_t i = 0; i < profile->listings.clauses.count; i++) {
    Value row = clause_fields(vm, profile, &profile->listings.clauses.items[i], costs[i]);
    if (row != VALUE_FALSE)
      list_add(vm, &list, row);
  }
  return list.head;
}

// Stacks and the timeline.

static Value *procedure_frames(Vm *vm, const Profile *profile, bool is_tail_call) {
  Value *frames = SCRATCH(vm, Value, profile->procedures.count);
  Value rest = LIST(vm, tail_call_field(vm, is_tail_call));
  for (size_t i = 0; i < profile->procedures.count; i++)
    frames[i] = with_procedure(vm, &profile->procedures.items[i], rest);
  return frames;
}

// For each context its frames, newest first, with one for a procedure that calls itself. The lists
// share their tails and their frames.
static const Value *context_frames(Vm *vm, const Profile *profile) {
  Value *called = procedure_frames(vm, profile, false);
  Value *tail_called = procedure_frames(vm, profile, true);
  const Context *nodes = profile->contexts.nodes.items;
  Value *stacks = SCRATCH(vm, Value, profile->contexts.nodes.count);
  stacks[ROOT_CONTEXT] = VALUE_NULL;
  for (size_t i = ROOT_CONTEXT + 1; i < profile->contexts.nodes.count; i++) {
    ContextId parent = nodes[i].parent;
    bool recurs = parent != ROOT_CONTEXT && nodes[parent].procedure == nodes[i].procedure;
    const Value *frames = is_tail_called(profile, (ContextId)i) ? tail_called : called;
    stacks[i] = recurs ? stacks[parent] : cons(vm, frames[nodes[i].procedure], stacks[parent]);
  }
  return stacks;
}

CONTROL_BUILTIN(profile_stacks, "%profile:profile-stacks", 1, MANY, "profile option ...",
                "A row for each place that took time, with samples, self, gc and stack, a list of "
                "frames with name, source and tail-call?, newest first.") {
  const Profile *profile = profile_argument(vm, argv, 0);
  const bool *selected = selected_contexts(vm, profile, selection_argument(vm, argc, argv));
  const Value *stacks = context_frames(vm, profile);
  ListBuilder list = EMPTY_LIST_BUILDER;
  for (size_t i = 0; i < profile->contexts.nodes.count; i++) {
    Cost self = profile->contexts.nodes.items[i].self;
    if (selected[i] && !cost_is_zero(self))
      list_add(vm, &list, with_cost(vm, self, LIST(vm, field(vm, "stack", stacks[i]))));
  }
  return list.head;
}

CONTROL_BUILTIN(profile_samples, "%profile:profile-samples", 1, MANY, "profile option ...",
                "The samples in order, each with time, samples, self, activity, zone, unit, "
                "stack and thread.") {
  const Profile *profile = profile_argument(vm, argv, 0);
  const bool *selected = selected_contexts(vm, profile, selection_argument(vm, argc, argv));
  const Value *stacks = context_frames(vm, profile);
  ListBuilder list = EMPTY_LIST_BUILDER;
  for (size_t i = 0; i < profile->timeline.samples.count; i++) {
    const Sample *sample = &profile->timeline.samples.items[i];
    if (selected[sample->context])
      list_add(
          vm, &list,
          LIST(vm, time_field(vm, "time", sample->time), count_field(vm, "samples", sample->count),
               time_field(vm, "self", sample->nanoseconds),
               symbol_field(vm, "activity", work_names[sample->work]),
               symbol_field(vm, "zone", profile->timeline.zones.items[sample->zone]),
               field(vm, "unit", sample->unit ? make_fixnum(sample->unit) : VALUE_FALSE),
               field(vm, "stack", stacks[sample->context]),
               count_field(vm, "thread", profile->timeline.threads.items[sample->thread].number)));
  }
  return list.head;
}

BUILTIN(profile_collections, "%profile:profile-collections", 1, 1, "profile",
        "The collections in order, each with time, duration, count, major?, bytes-before and "
        "bytes-after.") {
  const Timeline *timeline = &profile_argument(vm, argv, 0)->timeline;
  ListBuilder list = EMPTY_LIST_BUILDER;
  for (size_t i = 0; i < timeline->collections.count; i++) {
    const GcEvent *event = &timeline->collections.items[i];
    list_add(vm, &list,
             LIST(vm, time_field(vm, "time", event->time),
                  time_field(vm, "duration", event->nanoseconds),
                  count_field(vm, "count", 1 + event->merged),
                  field(vm, "major?", make_boolean(event->major)),
                  count_field(vm, "bytes-before", event->bytes_before),
                  count_field(vm, "bytes-after", event->bytes_after)));
  }
  return list.head;
}

BUILTIN(profile_totals, "profile-totals", 1, 1, "profile",
        "The run as a whole: samples, lost, total, gc, system, clock, hz, delivered-hz, "
        "truncated?, mode, elapsed, title and damage.") {
  static const char *const clocks[] = {
      [TASK_CLOCK] = "task-clock", [CPU_TIMER] = "cpu-timer", [WALL_CLOCK] = "wall-clock"};
  const Profile *profile = profile_argument(vm, argv, 0);
  return LIST(vm, count_field(vm, "samples", profile->total.samples),
              count_field(vm, "lost", profile->lost_samples),
              time_field(vm, "total", profile->total.nanoseconds),
              time_field(vm, "gc", profile->total.gc_nanoseconds),
              time_field(vm, "system", profile->system_nanoseconds),
              symbol_field(vm, "clock", clocks[profile->clock]), count_field(vm, "hz", profile->hz),
              field(vm, "delivered-hz", make_flonum(vm, profile_delivered_rate(profile))),
              field(vm, "truncated?", make_boolean(profile->truncated)),
              symbol_field(vm, "mode", profile_mode_names[profile->mode]),
              time_field(vm, "elapsed", profile->elapsed), text_field(vm, "title", profile->title),
              text_field(vm, "damage", profile->damage));
}

// Growth.

CONTROL_BUILTIN(profile_scale, "%profile:profile-scale", 2, MANY, "procedure sizes option ...",
                "Calls procedure with each of sizes, and prints how its costs grow, as ,scale "
                "does. It gives the rows, each with name, source, caller, growth, fit and self.") {
  Value procedure = procedure_argument(vm, argv, 0);
  OptionValues given = options_from_arguments(vm, &scale_options[SCALE_HZ], argc - 2, argv + 2);
  OptionValues options = as_scale_options(&given, SCALE_HZ);
  ScaleCall call = scale_call(vm, procedure, checked_sizes(vm, argv[1], NO_POSITION), &options);
  return tail_call(vm, call.driver, COUNT_OF(call.arguments), call.arguments);
}

CONTROL_BUILTIN(hold_count_probes, "%hold-count-probes", 1, 1, "holds?",
                "Keeps the probes that count in place between profiles, or lets them go.") {
  hold_count_probes(vm, argv[0] != VALUE_FALSE);
  return VALUE_UNSPECIFIED;
}

static Value growth_fields(Vm *vm, const GrowthRow *row) {
  static const char *const qualities[] = {
      [FIT_GOOD] = "good", [FIT_CURVED] = "curved", [FIT_LOOSE] = "loose"};
  Value caller = row->caller ? with_procedure(vm, row->caller, VALUE_NULL) : VALUE_FALSE;
  return with_procedure(
      vm, row->procedure,
      LIST(vm, field(vm, "caller", caller), field(vm, "growth", make_flonum(vm, row->fit.power)),
           symbol_field(vm, "fit", qualities[row->fit.quality]),
           field(vm, "self", make_flonum(vm, row->nanoseconds / NANOSECONDS_PER_SECOND))));
}

CONTROL_BUILTIN(scale_report, "%scale-report", 2, 2, "runs options",
                "Reports on a list of (size rounds profile), and gives the rows.") {
  ARRAY(SizedProfile) sizes = {0};
  for (Value runs = argv[0]; is_pair(runs); runs = cdr(runs)) {
    Value run = car(runs);
    SCRATCH_PUSH(vm, sizes,
                 (SizedProfile){.size = (uint64_t)fixnum_value(car(run)),
                                .rounds = (uint64_t)fixnum_value(car(cdr(run))),
                                .profile = as_profile(car(cdr(cdr(run))))});
  }
  OptionValues options = handed_options(argv[1]);
  Scaling scaling =
      report_scaling(vm, sizes.items, sizes.count, &options, current_output_port(vm), false);
  Value list = VALUE_NULL;
  for (size_t i = scaling.rows.count; i > 0; i--)
    list = cons(vm, growth_fields(vm, &scaling.rows.items[i - 1]), list);
  return list;
}
