// Building tallies.

#include "profiler/analysis/tally.h"

#include "vm/api/values.h"

const char *const count_names[] = {[COUNT_CALLS] = "calls", [COUNT_ITERATIONS] = "iterations"};

Tally procedure_tally(Vm *vm, const Profile *profile) {
  const SourceLines *sources = split_sources(vm, profile);
  Tally tally = {.title = "procedure"};
  for (size_t i = 0; i < profile->procedures.count; i++) {
    const Procedure *procedure = &profile->procedures.items[i];
    SCRATCH_PUSH(vm, tally.features,
                 procedure_features(profile, sources, procedure, procedure->position));
    SCRATCH_PUSH(vm, tally.captions,
                 (Caption){procedure_label(vm, procedure), procedure_place(vm, procedure)});
  }
  return tally;
}

void tally_add(Vm *vm, Tally *tally, Features features, Caption caption, uint64_t amount) {
  SCRATCH_PUSH(vm, tally->rows, (TallyRow){(uint32_t)tally->features.count, .amount = amount});
  SCRATCH_PUSH(vm, tally->features, features);
  SCRATCH_PUSH(vm, tally->captions, caption);
}
