// The options of `,trace`, `,tracepoint`, `sonde trace` and (sonde trace), and their defaults.
#include "hooks/core/criterion.h"
#include "hooks/core/filter.h"
#include "hooks/trace/trace.h"
#include "vm/api/io.h"
#include "vm/api/values.h"

enum {
  MIN_WIDTH = 10,
  DEFAULT_WIDTH = 80,
  DEFAULT_MAX_INDENT = 10,
  TERMINAL_LIMIT = 1000,
  TERMINAL_SUMMARY_ROWS = 10,
  DEFAULT_SLOWEST = 5,
};

static const char *const styles[] = {[STYLE_BARS] = "bars", [STYLE_STARS] = "stars", NULL};

const Option trace_options[] = {
    [TRACE_ONLY] = {"only", OPTION_NAMES, "(f g)", .summary = "show these procedures alone"},
    [TRACE_WITHIN] = {"within", OPTION_NAMES, "(h)",
                      .summary = "show these, and all calls inside them"},
    [TRACE_UNDER] = {"under", OPTION_NAMES, "(h)",
                     .summary = "show only calls made while these are active"},
    [TRACE_MATCH] = MATCH_OPTION,
    [TRACE_IN] = IN_OPTION,
    [TRACE_EXCEPT] = {"except", OPTION_NAMES, "(f)", .summary = "leave these out"},
    [TRACE_DEPTH] = {"depth", OPTION_LIMIT, "3", .summary = "stop at this many levels", 1,
                     FIXNUM_MAX},
    [TRACE_WHEN] = {"when", OPTION_CRITERION, "(= n 2)",
                    .summary = "show calls where it holds; or a predicate"},
    [TRACE_SHOW] = {"show", OPTION_CRITERION, "length",
                    .summary = "show what it gives, in place of the arguments"},
    [TRACE_RETURNS] = {"returns", OPTION_CRITERION, "negative?",
                       .summary = "show calls for whose values it is true"},
    [TRACE_SLOWER_THAN] = {"slower-than", OPTION_SECONDS, "0.01",
                           .summary = "show calls that take more seconds than this"},
    [TRACE_SUMMARY] = {"summary?", OPTION_BOOLEAN, "#t",
                       .summary = "show counts, percentiles and the slowest calls"},
    [TRACE_SLOWEST] = {"slowest", OPTION_INTEGER, "10",
                       .summary = "a summary, with this many slowest calls (5)", 0,
                       MAX_SLOWEST_CALLS},
    [TRACE_HISTOGRAM] = {"histogram?", OPTION_BOOLEAN, "#t",
                         .summary = "a summary, with a histogram under each row"},
    [TRACE_PRIMITIVES] = {"primitives?", OPTION_BOOLEAN, "#t",
                          .summary = "show built-in procedures too"},
    [TRACE_LOOPS] = {"loops?", OPTION_BOOLEAN, "#t", .summary = "show each iteration of a loop"},
    [TRACE_INSTRUCTIONS] = {"instructions?", OPTION_BOOLEAN, "#t",
                            .summary = "show each instruction"},
    [TRACE_CALLS] = {"calls?", OPTION_BOOLEAN, "#f", .summary = "leave out calls and returns"},
    [TRACE_TIME] = {"time?", OPTION_BOOLEAN, "#t", .summary = "show the time of each call"},
    [TRACE_LIMIT] = {"limit", OPTION_LIMIT, "50",
                     .summary = "stop after this many lines (1000 at a terminal)", 0, FIXNUM_MAX},
    [TRACE_LAST] = {"last", OPTION_LIMIT, "20",
                    .summary = "show only this many last lines, at the end", 1, MAX_LAST_LINES},
    [TRACE_WIDTH] = {"width", OPTION_INTEGER, "120", .summary = "cut lines to this many columns",
                     MIN_WIDTH, MAX_TRACE_WIDTH},
    [TRACE_MAX_INDENT] = {"max-indent", OPTION_LIMIT, "20",
                          .summary = "past this many levels (10), depth is a number", 0,
                          FIXNUM_MAX},
    [TRACE_PORT] = {"port", OPTION_PORT, "(current-error-port)", .summary = "write the trace here"},
    [TRACE_STYLE] = {"style", OPTION_CHOICE, "stars", .summary = "how depth is shown",
                     .choices = styles},
    {.name = NULL},
};

static int64_t default_width(const Port *terminal) {
  int64_t columns = terminal ? (int64_t)terminal_size(terminal).columns : 0;
  return columns >= MIN_WIDTH && columns <= MAX_TRACE_WIDTH ? columns : DEFAULT_WIDTH;
}

static bool is_on(const OptionValues *options, TraceOption option) {
  return option_boolean(options, option, false);
}

static bool asks_for_summary(const OptionValues *options) {
  return option_boolean(options, TRACE_SUMMARY,
                        is_on(options, TRACE_SLOWEST) || is_on(options, TRACE_HISTOGRAM));
}

TraceOption option_awaiting_ends(const OptionValues *options) {
  for (TraceOption option = TRACE_RETURNS; option <= TRACE_HISTOGRAM; option++)
    if (is_on(options, option))
      return option;
  return TRACE_OPTION_COUNT;
}

static void refuse_with(Vm *vm, const OptionValues *options, TraceOption option,
                        const char *reason) {
  if (is_on(options, option))
    raise_error_at(vm, options->place[option], ERROR_GENERAL, VALUE_NULL, "%s, so it takes no `%s`",
                   reason, trace_options[option].name);
}

static void check_agreement(Vm *vm, const OptionValues *options) {
  if (asks_for_summary(options))
    refuse_with(vm, options, TRACE_LAST, "a summary has no lines");
  else
    for (TraceOption option = TRACE_SLOWEST; option <= TRACE_HISTOGRAM; option++)
      refuse_with(vm, options, option, "this trace has its summary turned off");
  if (option_awaiting_ends(options) != TRACE_OPTION_COUNT)
    for (TraceOption option = TRACE_LOOPS; option <= TRACE_INSTRUCTIONS; option++)
      refuse_with(vm, options, option, "this trace judges whole calls as they end");
}

static Value default_value(const OptionValues *options, TraceOption option, Value destination,
                           bool at_terminal) {
  switch (option) {
  case TRACE_SUMMARY:
    return make_boolean(asks_for_summary(options));
  case TRACE_SLOWEST:
    return make_fixnum(DEFAULT_SLOWEST);
  case TRACE_TIME:
    return make_boolean(is_on(options, TRACE_SLOWER_THAN));
  case TRACE_CALLS:
    return VALUE_TRUE;
  case TRACE_LIMIT:
    if (!at_terminal)
      return VALUE_FALSE;
    return make_fixnum(asks_for_summary(options) ? TERMINAL_SUMMARY_ROWS : TERMINAL_LIMIT);
  case TRACE_WIDTH:
    return make_fixnum(default_width(at_terminal ? as_port(destination) : NULL));
  case TRACE_MAX_INDENT:
    return make_fixnum(DEFAULT_MAX_INDENT);
  case TRACE_PORT:
    return destination;
  case TRACE_STYLE:
    return make_fixnum(STYLE_BARS);
  default:
    return VALUE_FALSE;
  }
}

Value make_trace(Vm *vm, const OptionValues *options, Value destination) {
  check_agreement(vm, options);
  destination = option_value(options, TRACE_PORT, destination);
  bool at_terminal = is_port(destination) && port_is_terminal(as_port(destination));
  Trace trace = {.to_terminal = make_boolean(at_terminal),
                 .hidden = VALUE_FALSE,
                 .is_trap = VALUE_FALSE,
                 .running = VALUE_FALSE,
                 .paused = VALUE_FALSE,
                 .leaving = VALUE_FALSE,
                 .lines = make_fixnum(0),
                 .awake = VALUE_FALSE,
                 .summary = VALUE_FALSE};
  for (size_t i = 0; i < TRACE_OPTION_COUNT; i++) {
    Value value = option_given(options, i) ? options->at[i]
                                           : default_value(options, i, destination, at_terminal);
    if (option_selects(&trace_options[i]) && value != VALUE_FALSE)
      value = make_filter(vm, value);
    if (trace_options[i].kind == OPTION_CRITERION && is_procedure(value))
      value = make_criterion(vm, value);
    if (trace_options[i].kind == OPTION_LIMIT && value == VALUE_FALSE)
      value = make_fixnum(FIXNUM_MAX);
    trace.options[i] = value;
  }
  if (trace_holds_lines(&trace) && !option_given(options, TRACE_LIMIT))
    trace.options[TRACE_LIMIT] = make_fixnum(FIXNUM_MAX);
  return COPY_TO_INTERNAL(vm, Trace, trace);
}

void trace_check_names(Vm *vm, Value trace, const OptionValues *options) {
  for (size_t i = 0; i < TRACE_FILTER_COUNT; i++)
    filter_check(vm, as_trace(trace)->options[i], options->place[i]);
}
