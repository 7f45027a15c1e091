// What a program can ask about procedures and the collector, under Guile's names.
#include "vm/builtins/data/sequence.h"
#include "vm/exec/code_registry.h"
#include "vm/exec/records.h"

static Code *code_argument(Vm *vm, const Value *argv) {
  return procedure_code(underlying_procedure(procedure_argument(vm, argv, 0)));
}

BUILTIN(procedure_name, "%procedure-name", 1, 1, "procedure", "A symbol, or #f.") {
  return code_argument(vm, argv)->name;
}

BUILTIN(accepts, "%accepts?", 2, 2, "procedure count", "Whether it takes that many arguments.") {
  return make_boolean(code_accepts(code_argument(vm, argv), count_argument(vm, argv, 1)));
}

static Arity minimum_arity(Value procedure) {
  const Code *code = procedure_code(procedure);
  const Builtin *builtin = code->builtin;
  if (is_record_constructor(procedure))
    return (Arity){
        .required = (uint32_t)object_length(as_closure(procedure)->free[RECORD_PROCEDURE_FIELD])};
  if (builtin) {
    bool has_rest = builtin->maximum == MANY;
    return (Arity){builtin->minimum, has_rest ? 0 : builtin->maximum - builtin->minimum, has_rest};
  }
  Arity widest = code->arity;
  for (const Code *clause = code->next_clause; clause; clause = clause->next_clause)
    widest = arity_is_wider(clause->arity, widest) ? clause->arity : widest;
  return widest;
}

BUILTIN(
    procedure_minimum_arity, "%procedure-minimum-arity", 1, 1, "procedure",
    "A list: how many arguments it needs, how many are optional, and whether more may follow.") {
  Arity arity = minimum_arity(underlying_procedure(procedure_argument(vm, argv, 0)));
  return LIST(vm, make_fixnum(arity.required), make_fixnum(arity.optional),
              make_boolean(arity.has_rest));
}

static Value statistic(Vm *vm, const char *name, uint64_t count) {
  return cons(vm, intern_c(vm, name), make_integer(vm, (int64_t)count));
}

BUILTIN(gc_stats, "gc-stats", 0, 0, "", "The collector's counts, as an association list.") {
  HeapStatistics counts = heap_statistics(vm);
  return LIST(vm, statistic(vm, "gc-time-taken", counts.collection_nanoseconds),
              statistic(vm, "heap-size", counts.bytes_in_use),
              statistic(vm, "heap-total-allocated", counts.bytes_allocated),
              statistic(vm, "gc-times", counts.minor_collections + counts.major_collections));
}

BUILTIN(gc_run_time, "gc-run-time", 0, 0, "", "Nanoseconds of CPU time spent in collections.") {
  return make_integer(vm, (int64_t)heap_statistics(vm).collection_nanoseconds);
}
