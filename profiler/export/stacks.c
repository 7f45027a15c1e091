// One pass over the contexts, parents first, finds the stack of each.

#include "profiler/export/stacks.h"

Observation observation_at(const Profile *profile, size_t index) {
  const Timeline *timeline = &profile->timeline;
  if (index < timeline->samples.count) {
    const Sample *sample = &timeline->samples.items[index];
    return (Observation){
        sample->context, sample->zone, sample->work,
        .weight.of = {[MEASURE_TIME] = sample->nanoseconds, [MEASURE_SAMPLES] = sample->count},
        .thread = sample->thread};
  }
  const Allocation *allocation = &timeline->allocations.items[index - timeline->samples.count];
  return (Observation){
      allocation->context, allocation->zone, WORK_COUNT,
      .weight.of = {[MEASURE_BYTES] = allocation->bytes, [MEASURE_OBJECTS] = allocation->objects},
      .thread = allocation->thread};
}

static bool is_toplevel(const Profile *profile, const Context *context) {
  return profile->procedures.items[context->procedure].kind == PROCEDURE_TOPLEVEL;
}

// Formats give a procedure one file, so code from another, as a macro's is, gets its first line.
static uint32_t line_of(const Profile *profile, const Context *context) {
  Position start = profile->procedures.items[context->procedure].position;
  Position position = profile->locations.items[context->location].position;
  return position_line(position_source(position) == position_source(start) ? position : start);
}

// The frame that it was inlined into may have been folded away, or be a top-level form.
static bool is_inlined(const Profile *profile, const Context *context) {
  const Context *parent = &profile->contexts.nodes.items[context->parent];
  const Location *location = &profile->locations.items[context->location];
  return location->inlined && context->parent != ROOT_CONTEXT && !is_toplevel(profile, parent) &&
         profile->locations.items[parent->location].unit == location->unit;
}

static StackId find_stack(Stacks *stacks, Map *known, StackNode node) {
  IndexKey key = {(uint64_t)node.below << 32 | node.procedure, node.line << 1 | node.inlined};
  StackId stack = map_intern(known, key, stacks->nodes.count);
  if (stack == stacks->nodes.count)
    stacks->nodes.items[stacks->nodes.count++] = node;
  return stack;
}

Stacks merge_stacks(const Export *export, StackDetail detail) {
  Vm *vm = export->vm;
  const Profile *profile = export->profile;
  size_t count = profile->contexts.nodes.count;
  StackId *of_context = SCRATCH(vm, StackId, count);
  StackId *as_caller = SCRATCH(vm, StackId, count);
  Stacks stacks = {{SCRATCH(vm, StackNode, count + 1), .count = EMPTY_STACK + 1},
                   of_context,
                   SCRATCH(vm, StackId, count)};
  Map known = {0};
  of_context[ROOT_CONTEXT] = find_stack(&stacks, &known, (StackNode){.procedure = ROW_RUNTIME});
  for (ContextId i = ROOT_CONTEXT + 1; i < count; i++) {
    const Context *context = &profile->contexts.nodes.items[i];
    bool toplevel = is_toplevel(profile, context);
    StackNode node = {as_caller[context->parent], context->procedure,
                      .reentered = !toplevel && is_reentry(&profile->contexts, i)};
    if (detail == STACKS_OF_LINES) {
      node.line = line_of(profile, context);
      node.inlined = is_inlined(profile, context);
    }
    bool merges = detail == STACKS_OF_PROCEDURES && node.reentered &&
                  stacks.nodes.items[node.below].procedure == node.procedure;
    of_context[i] = merges ? node.below : find_stack(&stacks, &known, node);
    as_caller[i] = toplevel ? node.below : of_context[i];
  }
  map_free(&known);

  for (size_t i = 0; i < observation_count(profile); i++) {
    Observation observation = observation_at(profile, i);
    weight_add(&stacks.nodes.items[of_context[observation.context]].self, observation.weight);
  }
  return stacks;
}

StackPath stack_path(const Stacks *stacks, StackId stack) {
  StackId *end = stacks->path + stacks->nodes.count - 1;
  StackId *start = end;
  for (; stack != EMPTY_STACK; stack = stacks->nodes.items[stack].below)
    *--start = stack;
  return (StackPath){start, end - start};
}
