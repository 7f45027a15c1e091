// Each term is a procedure, with one location at its own index.

#include "profiler/export/retainer_stacks.h"

static ProcedureId add_procedure(Vm *vm, Profile *stacks, Procedure procedure) {
  ProcedureId id = (ProcedureId)stacks->procedures.count;
  SCRATCH_PUSH(vm, stacks->procedures, procedure);
  SCRATCH_PUSH(vm, stacks->locations, (Location){id, NO_INDEX, .position = procedure.position});
  return id;
}

// A procedure's variable, its closures and its frames would otherwise have one name and one place.
static Procedure procedure_for(Vm *vm, const Profile *census, const HeapTerm *term) {
  SourceId source = position_source(term->position);
  char *name = term->name;
  if (term->kind == TERM_CLOSURE || term->kind == TERM_FRAME)
    name = scratch_printf(vm, "%s:%s", term_kind_names[term->kind], name);
  return (Procedure){source ? PROCEDURE_USER : PROCEDURE_BUILTIN, name, name,
                     source ? census->listings.sources.items[source - 1].name : NULL,
                     .position = term->position};
}

// Unlike contexts_extend(), this folds nothing.
static ContextId add_context(Vm *vm, Profile *stacks, ContextId parent, ProcedureId procedure) {
  const Context *nodes = stacks->contexts.nodes.items;
  ContextId id = (ContextId)stacks->contexts.nodes.count;
  Context context = {parent, id, procedure, procedure, .depth = nodes[parent].depth + 1};
  for (ContextId above = parent; above != ROOT_CONTEXT; above = nodes[above].parent)
    context.outermost = nodes[above].procedure == procedure ? above : context.outermost;
  SCRATCH_PUSH(vm, stacks->contexts.nodes, context);
  return id;
}

static void charge(Vm *vm, Profile *stacks, ContextId context, Bulk bulk) {
  stacks->contexts.nodes.items[context].bytes = bulk.bytes;
  if (bulk.bytes > 0)
    SCRATCH_PUSH(vm, stacks->timeline.allocations,
                 (Allocation){.bytes = bulk.bytes, .objects = bulk.objects, .context = context});
}

const Profile *retainers_as_stacks(Vm *vm, const Profile *census) {
  const HeapCensus *heap = &census->heap;
  Profile *stacks = SCRATCH(vm, Profile, 1);
  *stacks = (Profile){.title = census->title,
                      .started_at = census->started_at,
                      .elapsed = census->elapsed,
                      .mode = MODE_HEAP,
                      .damage = census->damage,
                      .timeline.zones = census->timeline.zones,
                      .timeline.threads = census->timeline.threads,
                      .listings.sources = census->listings.sources};
  for (ProcedureId row = 0; row < RUNTIME_ROW_COUNT; row++)
    add_procedure(vm, stacks, census->procedures.items[row]);
  for (size_t i = 0; i < heap->terms.count; i++)
    add_procedure(vm, stacks, procedure_for(vm, census, &heap->terms.items[i]));
  ProcedureId shared =
      add_procedure(vm, stacks, (Procedure){PROCEDURE_RUNTIME, "<shared>", .path = "<shared>"});
  SCRATCH_PUSH(vm, stacks->contexts.nodes, (Context){0});

  ContextId *contexts = SCRATCH(vm, ContextId, heap->retainers.count);
  for (size_t i = 0; i < heap->retainers.count; i++) {
    const Retainer *retainer = &heap->retainers.items[i];
    ContextId parent = retainer->parent == NO_INDEX ? ROOT_CONTEXT : contexts[retainer->parent];
    if (retainer->sharer != NO_INDEX)
      parent = add_context(vm, stacks, parent, shared);
    contexts[i] = add_context(vm, stacks, parent, RUNTIME_ROW_COUNT + retainer->term);
    charge(vm, stacks, contexts[i], retainer->own);
  }
  for (TermId i = 0; heap->retainers.count == 0 && i < heap->terms.count; i++)
    charge(vm, stacks, add_context(vm, stacks, ROOT_CONTEXT, RUNTIME_ROW_COUNT + i),
           heap->terms.items[i].live);
  return stacks;
}
