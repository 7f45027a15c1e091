// From options and sizes to a table. The runs themselves are made in profiler/scheme/profile.scm.

#include "profiler/scale/scale.h"

#include "hooks/core/attachments.h"
#include "hooks/core/counter.h"
#include "profiler/scale/table.h"
#include "vm/api/run.h"

#include <inttypes.h>
#include <math.h>

enum {
  USUAL_SCALE_HZ = 3989 // A prime, as DEFAULT_HZ is, but higher, since each size is run briefly.
};

const Option scale_options[] = {
    [SCALE_OVER] = {"over", OPTION_FORM, "(n 400 800 1600)",
                    .summary = "a variable, and the sizes to give it"},
    [SCALE_HZ] = {"hz", OPTION_INTEGER, "997", "samples a second (3989)", .minimum = 1,
                  .maximum = MAX_HZ},
    [SCALE_LOOP] = {"loop", OPTION_INTEGER, "1", "run each size just this many times", .minimum = 1,
                    .maximum = MAX_LOOP},
    [SCALE_REPORT] = {"report?", OPTION_BOOLEAN, "#f", .summary = "print nothing"},
    [SCALE_ONLY] = ONLY_OPTION,
    [SCALE_WITHIN] = WITHIN_OPTION,
    [SCALE_MATCH] = MATCH_OPTION,
    [SCALE_IN] = IN_OPTION,
    [SCALE_LIMIT] = ROW_LIMIT_OPTION,
    [SCALE_PORT] = PORT_OPTION,
    {0},
};

OptionValues as_scale_options(const OptionValues *options, size_t first) {
  OptionValues whole = no_options();
  memcpy(&whole.at[first], options->at, (SCALE_OPTION_COUNT - first) * sizeof(Value));
  return whole;
}

// Sizes.

static int compare_sizes(const void *first, const void *second) {
  return rising(((const SizedProfile *)first)->size, ((const SizedProfile *)second)->size);
}

void sort_sizes(Vm *vm, SizedProfile *sizes, size_t count, Position place) {
  if (count < FEWEST_SIZES || count > MOST_SIZES)
    refuse_option(vm, place, VALUE_NULL,
                  scratch_printf(vm, "expected from %d to %d sizes, got %zu", FEWEST_SIZES,
                                 MOST_SIZES, count));
  qsort(sizes, count, sizeof *sizes, compare_sizes);
  for (size_t i = 1; i < count; i++)
    if (log((double)sizes[i].size) == log((double)sizes[i - 1].size))
      refuse_option(vm, place, VALUE_NULL,
                    scratch_printf(vm, "the size %" PRIu64 " is given twice", sizes[i].size));
}

Value checked_sizes(Vm *vm, Value list, Position place) {
  if (list_length(list) < 0)
    refuse_option(vm, place, LIST(vm, list), "expected a list of sizes, got");
  ARRAY(SizedProfile) sizes = {0};
  for (; is_pair(list); list = cdr(list)) {
    if (!is_fixnum(car(list)) || fixnum_value(car(list)) < 1)
      refuse_option(vm, place, LIST(vm, car(list)), "expected a positive integer as a size, got");
    SCRATCH_PUSH(vm, sizes, (SizedProfile){.size = (uint64_t)fixnum_value(car(list))});
  }
  sort_sizes(vm, sizes.items, sizes.count, place);
  for (size_t i = sizes.count; i > 0; i--)
    list = cons(vm, make_fixnum((int64_t)sizes.items[i - 1].size), list);
  return list;
}

// Running and reporting.

typedef struct ScaleOptions {
  InternalHeader header;
  Value at[SCALE_OPTION_COUNT];
} ScaleOptions;

ScaleCall scale_call(Vm *vm, Value procedure, Value sizes, const OptionValues *options) {
  Value driver = system_value(vm, "%run-at-sizes");
  ScaleOptions *handed = NEW_INTERNAL(vm, ScaleOptions);
  memcpy(handed->at, options->at, sizeof handed->at);
  return (ScaleCall){driver,
                     {procedure, sizes, option_value(options, SCALE_LOOP, VALUE_FALSE),
                      option_value(options, SCALE_HZ, make_fixnum(USUAL_SCALE_HZ)),
                      tag_object(handed)}};
}

static void release_counter(Vm *vm, void *state) {
  CallCounter **held = state;
  if (!*held)
    return;
  counter_stop(vm, *held);
  counter_free(*held);
  *held = NULL;
}

void hold_count_probes(Vm *vm, bool holds) {
  static const ExtensionClass class = {sizeof(CallCounter *), release_counter};
  hook_registry(vm); // It must be the older extension, to outlive the counter.
  CallCounter **held = vm_extension(vm, &class);
  if (!holds)
    release_counter(vm, held);
  else if (!*held)
    *held = counter_start_with_loops(vm);
}

OptionValues handed_options(Value handed) {
  const ScaleOptions *kept = as_object(handed);
  OptionValues options = no_options();
  memcpy(options.at, kept->at, sizeof kept->at);
  return options;
}

Scaling report_scaling(Vm *vm, const SizedProfile *sizes, size_t count, const OptionValues *options,
                       Value port, bool from_shell) {
  Selection selection = {option_value(options, SCALE_ONLY, VALUE_NULL),
                         option_value(options, SCALE_WITHIN, VALUE_NULL),
                         option_value(options, SCALE_MATCH, VALUE_NULL),
                         option_value(options, SCALE_IN, VALUE_NULL)};
  if (!from_shell)
    selection = resolve_selection(vm, selection);
  Scaling scaling = fit_growth(vm, sizes, count, selection);
  if (!option_boolean(options, SCALE_REPORT, true))
    return scaling;

  Report report = {.profile = sizes[count - 1].profile,
                   .selection = selection,
                   .subject = VALUE_FALSE,
                   .limit = (size_t)option_integer(options, SCALE_LIMIT, 0),
                   .port = checked_report_port(vm, option_value(options, SCALE_PORT, port)),
                   .from_shell = from_shell};
  print_scaling(vm, report, &scaling);
  port_flush(vm, report.port);
  return scaling;
}
