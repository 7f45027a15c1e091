// In a sum, each procedure has one location, at its own index.

#include "profiler/analysis/merge.h"

#include <limits.h>

static Position without_source(Position position) {
  return make_position(0, position_line(position), position_column(position));
}

// Symbols never move, and all lie within 4 GB, so half of one's address stands for its text.
static const IndexKey *procedure_keys(Vm *vm, const Profile *profile) {
  IndexKey *keys = SCRATCH(vm, IndexKey, profile->procedures.count);
  for (size_t i = 0; i < profile->procedures.count; i++) {
    const Procedure *procedure = &profile->procedures.items[i];
    uint32_t file = procedure->file ? (uint32_t)intern_c(vm, procedure->file) : 0;
    keys[i] = (IndexKey){intern_c(vm, procedure->path) << 32 | file,
                         without_source(procedure->position) << CHAR_BIT | procedure->kind};
  }
  return keys;
}

static void add_procedure(Profile *sum, const Procedure *procedure) {
  ProcedureId id = (ProcedureId)sum->procedures.count;
  ARRAY_PUSH(sum->procedures,
             (Procedure){.kind = procedure->kind,
                         .name = must_copy_text(procedure->name),
                         .path = must_copy_text(procedure->path),
                         .file = procedure->file ? must_copy_text(procedure->file) : NULL,
                         .module = procedure->module ? must_copy_text(procedure->module) : NULL,
                         .position = without_source(procedure->position)});
  ARRAY_PUSH(sum->locations, (Location){id, NO_INDEX, .tier = TIER_BUILTIN});
}

// Returns the place in `sum` of each procedure of `run`.
static const ProcedureId *merge_procedures(Vm *vm, Profile *sum, const Profile *run) {
  ProcedureId *places = SCRATCH(vm, ProcedureId, run->procedures.count);
  const IndexKey *sum_keys = procedure_keys(vm, sum);
  const IndexKey *run_keys = procedure_keys(vm, run);
  Map known = {0};
  for (ProcedureId id = 0; id < sum->procedures.count; id++)
    map_intern(&known, sum_keys[id], id);
  for (size_t i = 0; i < run->procedures.count; i++) {
    places[i] = map_intern(&known, run_keys[i], sum->procedures.count);
    if (places[i] == sum->procedures.count)
      add_procedure(sum, &run->procedures.items[i]);
    sum->procedures.items[places[i]].calls += run->procedures.items[i].calls;
  }
  map_free(&known);
  return places;
}

void profile_merge(Vm *vm, Profile *sum, const Profile *run) {
  ContextId *contexts = SCRATCH(vm, ContextId, run->contexts.nodes.count);
  const ProcedureId *procedures = merge_procedures(vm, sum, run);
  for (size_t i = ROOT_CONTEXT + 1; i < run->contexts.nodes.count; i++) {
    const Context *node = &run->contexts.nodes.items[i];
    contexts[i] = contexts_extend(&sum->contexts, contexts[node->parent],
                                  profile_frame_at(sum, procedures[node->procedure]));
    cost_add(&sum->contexts.nodes.items[contexts[i]].self, node->self);
  }
  if (run->timeline.samples.count == 0) { // Its time is in no context.
    ContextId runtime =
        contexts_extend(&sum->contexts, ROOT_CONTEXT, profile_frame_at(sum, ROW_RUNTIME));
    cost_add(&sum->contexts.nodes.items[runtime].self, run->total);
  }

  cost_add(&sum->total, run->total);
  sum->unticked = run->unticked;
  sum->elapsed += run->elapsed;
  sum->system_nanoseconds += run->system_nanoseconds;
  sum->lost_samples += run->lost_samples;
  sum->truncated |= run->truncated;
  sum->counted |= run->counted;
  sum->hz = run->hz;
  sum->clock = run->clock;
  sum->clock_refusal = run->clock_refusal;
}
