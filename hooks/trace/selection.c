// The rules of #:only, #:within, #:under, #:match, #:in, #:except, #:depth and #:primitives?.
#include "hooks/trace/selection.h"

#include "hooks/core/filter.h"
#include "vm/api/run.h"

bool is_scope_active(Value scopes, Value filter) {
  for (; is_pair(scopes); scopes = cdr(scopes))
    if (car(scopes) == filter)
      return true;
  return false;
}

static bool is_named(const Trace *trace, TraceOption option, const Candidate *candidate) {
  return candidate->procedure == VALUE_FALSE
             ? filter_has_code(trace->options[option], candidate->code)
             : filter_has_procedure(trace->options[option], candidate->procedure);
}

// By the options that name procedures, but for #:except.
static bool is_chosen(const Trace *trace, const Candidate *candidate) {
  if (trace_has(trace, TRACE_UNDER) && !candidate->under)
    return false;
  for (TraceOption option = TRACE_MATCH; option <= TRACE_IN; option++)
    if (trace_has(trace, option) && !is_named(trace, option, candidate))
      return false;
  bool ordinary =
      candidate->code->is_library
          ? trace_has(trace, TRACE_MATCH) || trace_has(trace, TRACE_IN)
          : candidate->code->origin != ORIGIN_BUILTIN || trace_has(trace, TRACE_PRIMITIVES);
  bool everywhere = !trace_has(trace, TRACE_ONLY) && !trace_has(trace, TRACE_WITHIN);
  return (ordinary && (everywhere || (trace_has(trace, TRACE_WITHIN) && candidate->within))) ||
         is_named(trace, TRACE_ONLY, candidate) || is_named(trace, TRACE_WITHIN, candidate);
}

Value trace_label(const Trace *trace, Value procedure) {
  const Code *code = procedure_code(procedure);
  bool has_own = is_symbol(code->label) && !code->borrows_label && !is_parameter(procedure);
  for (TraceOption option = TRACE_ONLY; !has_own && option <= TRACE_WITHIN; option++) {
    Value variable = filter_variable_of(trace->options[option], procedure);
    if (variable != VALUE_FALSE)
      return variable;
  }
  return code->label;
}

bool trace_selects(const Trace *trace, Candidate candidate, Value scopes, int64_t depth) {
  candidate.within = is_scope_active(scopes, trace->options[TRACE_WITHIN]);
  candidate.under = is_scope_active(scopes, trace->options[TRACE_UNDER]);
  return trace_is_live(trace) && trace->leaving == VALUE_FALSE &&
         depth < trace_number(trace, TRACE_DEPTH) && is_chosen(trace, &candidate) &&
         !is_named(trace, TRACE_EXCEPT, &candidate);
}

// A trace of calls begins with the user's own call, not with the instructions that set it up.
bool trace_shows_inside(const Trace *trace, TraceOption option, const Code *code) {
  return trace_has(trace, option) && (option == TRACE_LOOPS || code->origin != ORIGIN_TOPLEVEL ||
                                      !trace_has(trace, TRACE_CALLS));
}

unsigned trace_points(const Trace *trace, const Code *code) {
  bool awake = trace->awake == VALUE_TRUE;
  Candidate candidate = {code, VALUE_FALSE, awake, awake};
  if (is_chosen(trace, &candidate) && !filter_has_all(trace->options[TRACE_EXCEPT], code))
    return PROBE_CALL | (trace_shows_inside(trace, TRACE_LOOPS, code) ? PROBE_LOOP : 0) |
           (trace_shows_inside(trace, TRACE_INSTRUCTIONS, code) ? PROBE_INSTRUCTION : 0);
  bool opens_scope =
      is_named(trace, TRACE_WITHIN, &candidate) || is_named(trace, TRACE_UNDER, &candidate);
  return opens_scope ? PROBE_CALL : 0;
}
