// Trace lines as Scheme data: (KIND DEPTH DETAIL ...).
#include "hooks/trace/line.h"
#include "vm/api/code.h"
#include "vm/api/values.h"
#include "vm/base/clock.h"

const char *const line_kind_names[] = {
#define X(kind, name) name,
    LINE_KINDS(X)
#undef X
        NULL};

Value seconds_datum(Vm *vm, int64_t nanoseconds) {
  return make_flonum(vm, (double)nanoseconds / NANOSECONDS_PER_SECOND);
}

static const char *kind_name(LineKind kind) {
  if (kind >= RECORDED_LINE_KINDS)
    return kind == LINE_SKIPPED ? "skipped" : "no-return";
  return line_kind_names[is_call_line(kind) ? LINE_CALL : kind];
}

static Value loop_details(Vm *vm, const TraceLine *line) {
  Value variables = VALUE_NULL;
  for (size_t i = line->count; i-- > 0;)
    variables = cons(vm, cons(vm, line->names[i], line->values[i]), variables);
  return cons(vm, line->name, variables);
}

static Value details(Vm *vm, const Trace *trace, const TraceLine *line) {
  if (line->kind == LINE_LOOP)
    return loop_details(vm, line);
  if (line->kind == LINE_INSTRUCTION)
    return LIST(vm, make_fixnum(line->frame->pc),
                string_from_c(vm, instruction_text(vm, line->frame)),
                string_from_c(vm, position_text(vm, frame_position(line->frame))));
  Value values = make_list(vm, line->count, line->values);
  if (is_call_line(line->kind))
    return cons(vm, line->name, values);
  if (is_end_line(line->kind) && trace_has(trace, TRACE_TIME))
    return cons(vm, seconds_datum(vm, line->nanoseconds), values);
  return values;
}

Value trace_line_datum(Vm *vm, const Trace *trace, const TraceLine *line) {
  Value rest = cons(vm, make_fixnum(line->depth), details(vm, trace, line));
  Value datum = cons(vm, intern_c(vm, kind_name(line->kind)), rest);
  return names_thread(line) ? LIST(vm, intern_c(vm, "thread"), make_fixnum(line->thread), datum)
                            : datum;
}
