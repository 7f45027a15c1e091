#include "hooks/trace/timed_call.h"

#include "hooks/core/criterion.h"
#include "hooks/trace/line.h"
#include "hooks/trace/selection.h"
#include "hooks/trace/summary.h"
#include "vm/api/values.h"

static bool has_progress(const TimedCall *call, Progress progress) {
  return call->progress == make_fixnum(progress);
}

// Beginning.

// A frame that a continuation has brought back may hold calls that have returned once already.
// Those are its oldest, and a new call is no round of theirs.
static TimedCall *find_same_call(Value calls, const Code *code, Value name) {
  for (; calls != VALUE_FALSE; calls = as_timed_call(calls)->earlier) {
    TimedCall *call = as_timed_call(calls);
    if (has_progress(call, CALL_RETURNED))
      break;
    if (procedure_code(call->procedure) == code && call->name == name)
      return call;
  }
  return NULL;
}

Value timed_call_begin(Vm *vm, Value trace, Value calls, Value procedure, ValueRow arguments,
                       Value stand_in) {
  const Trace *options = as_trace(trace);
  Value name = trace_label(options, procedure);
  TimedCall *same = find_same_call(calls, procedure_code(procedure), name);
  if (same) {
    same->rounds += make_fixnum(1);
    return calls;
  }
  bool summarises = trace_has(options, TRACE_SUMMARY);
  bool may_show = !summarises || trace_number(options, TRACE_SLOWEST) > 0;
  Value list = may_show ? make_list(vm, arguments.count, arguments.values) : VALUE_NULL;
  Value shown = stand_in == VALUE_UNBOUND ? list : result_list(vm, stand_in);
  TimedCall *call = NEW_INTERNAL(vm, TimedCall);
  *call = (TimedCall){
      call->header,          calls, procedure, name, list, shown, make_fixnum(CALL_RUNNING),
      .summary = VALUE_FALSE};
  if (summarises)
    summary_expect(vm, trace, call);
  const TimeUsage *now = usage_now(vm);
  call->began = (HeldUsage){make_fixnum(now->elapsed), make_fixnum(now->collecting),
                            make_fixnum(now->compiling), make_fixnum(now->off_cpu)};
  return tag_object(call);
}

// Ending.

TimeUsage timed_call_usage(const TimedCall *call, const TimeUsage *now) {
  const HeldUsage *began = &call->began;
  return usage_between((TimeUsage){fixnum_value(began->elapsed), fixnum_value(began->collecting),
                                   fixnum_value(began->compiling), fixnum_value(began->off_cpu)},
                       *now);
}

TraceLine timed_call_line(Vm *vm, const TimedCall *call, int64_t depth) {
  ARRAY(Value) values = {0};
  for (Value rest = call->shown; is_pair(rest); rest = cdr(rest))
    SCRATCH_PUSH(vm, values, car(rest));
  Code *code = procedure_code(call->procedure);
  return (TraceLine){LINE_CALL,
                     depth,
                     values.count,
                     values.items,
                     .code = code,
                     .name = call->name,
                     .position = label_position(code)};
}

static void show_call_and_end(Vm *vm, Value trace, const TimedCall *call, const TimeUsage *now,
                              TraceLine end) {
  TimeUsage used = timed_call_usage(call, now);
  TraceLine line = timed_call_line(vm, call, end.depth);
  trace_show(vm, trace, &line);
  end.code = line.code;
  end.nanoseconds = used.elapsed;
  end.used = &used;
  trace_show(vm, trace, &end);
}

// Counts or shows a call that has ended, if it was slow enough, and says whether it was.
static bool judge(Vm *vm, Value trace, TimedCall *call, const TimeUsage *now, bool has_returned,
                  int64_t depth) {
  const Trace *options = as_trace(trace);
  if (trace_has(options, TRACE_SLOWER_THAN) &&
      timed_call_elapsed(call, now) <= trace_number(options, TRACE_SLOWER_THAN))
    return false;
  if (trace_has(options, TRACE_SUMMARY)) {
    if (!has_progress(call, CALL_RETURNED))
      summary_count(vm, trace, call, now, has_returned);
  } else if (has_returned) {
    show_call_and_end(vm, trace, call, now, line_of_results(LINE_RETURN, depth, &vm->result));
  } else if (has_progress(call, CALL_RUNNING)) {
    show_call_and_end(vm, trace, call, now, (TraceLine){LINE_NO_RETURN, .depth = depth});
  }
  return true;
}

static bool gives_wanted_values(Vm *vm, Value *trace, Value *calls) {
  heap_add_root(vm, trace);
  heap_add_root(vm, calls);
  bool holds = criterion_accepts_result(vm, as_trace(*trace)->options[TRACE_RETURNS],
                                        procedure_code(as_timed_call(*calls)->procedure));
  heap_remove_root(vm, calls);
  heap_remove_root(vm, trace);
  return holds;
}

void timed_calls_return(Vm *vm, Value trace, Value calls, int64_t depth) {
  const TimeUsage now = *usage_now(vm);
  bool is_wanted =
      !trace_has(as_trace(trace), TRACE_RETURNS) || gives_wanted_values(vm, &trace, &calls);
  for (; calls != VALUE_FALSE; calls = as_timed_call(calls)->earlier) {
    if (is_wanted)
      judge(vm, trace, as_timed_call(calls), &now, true, depth);
    as_timed_call(calls)->progress = make_fixnum(CALL_RETURNED);
  }
}

void timed_calls_leave(Vm *vm, Value trace, Value calls, int64_t depth) {
  if (trace_has(as_trace(trace), TRACE_RETURNS))
    return;
  const TimeUsage now = *usage_now(vm);
  for (; calls != VALUE_FALSE; calls = as_timed_call(calls)->earlier) {
    TimedCall *call = as_timed_call(calls);
    if (!has_progress(call, CALL_RETURNED) && judge(vm, trace, call, &now, false, depth))
      call->progress = make_fixnum(CALL_LEFT);
  }
}
