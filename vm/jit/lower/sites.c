// Turning frame states into SavedValues and stack maps.
#include "vm/jit/lower/sites.h"

enum {
  POOL_WINDOW = 64, // How far back a constant is looked for before it is added again.
};

uint32_t pool_index(Vm *vm, ConstantPool *pool, Value value) {
  size_t count = pool->count;
  for (size_t back = 1; back <= count && back <= POOL_WINDOW; back++) {
    if (pool->items[count - back] == value)
      return (uint32_t)(count - back);
  }
  SCRATCH_PUSH(vm, *pool, value);
  return (uint32_t)count;
}

static SavedValue describe_value(SiteWriter *writer, Node *value, bool registers_survive) {
  if (!value)
    return (SavedValue){SAVED_NOWHERE, false, 0};
  if (is_constant(value))
    return (SavedValue){SAVED_AS_CONSTANT, false,
                        pool_index(writer->graph->vm, writer->pool, value->value)};
  ValueLocation location = registers_survive ? locate_value(writer->allocator, value)
                                             : slot_of(writer->allocator, value);
  return (SavedValue){location.kind == IN_SLOT ? SAVED_IN_FRAME : SAVED_IN_REGISTER, value->unboxed,
                      location.index};
}

typedef ARRAY(SavedValue) SavedValues;

// Describes a value at `index`. A sunk allocation's contents are added, once, after the rest.
static void describe_at(SiteWriter *writer, SavedValues *saved, size_t index, Node *value,
                        bool registers_survive) {
  if (!value || !value->sunk) {
    saved->items[index] = describe_value(writer, value, registers_survive);
    return;
  }
  if (value->visit != writer->graph->visit) {
    value->visit = writer->graph->visit;
    value->id = (uint32_t)saved->count;
    for (uint32_t i = 0; i <= value->input_count; i++)
      SCRATCH_PUSH(writer->graph->vm, *saved, (SavedValue){SAVED_HEADER, false, value->value});
    for (uint32_t i = 0; i < value->input_count; i++)
      describe_at(writer, saved, value->id + 1 + i, value->contents[i], registers_survive);
  }
  saved->items[index] = (SavedValue){SAVED_AS_OBJECT, false, value->id};
}

static NativeSite describe_state(SiteWriter *writer, const FrameState *state, SitePurpose purpose) {
  size_t count = state->register_count;
  SavedValues saved = {SCRATCH(writer->graph->vm, SavedValue, count), count, count};
  writer->graph->visit++;
  for (uint32_t i = 0; i < count; i++)
    describe_at(writer, &saved, i, state->values[i], purpose == FOR_GUARD || purpose == FOR_EXIT);
  return (NativeSite){.site = {.origin = state->origin, .receiver = receiver_of(state->origin)},
                      .purpose = purpose,
                      .saved_count = (uint32_t)saved.count,
                      .saved = saved.items};
}

static int32_t find_culprit(const Node *node) {
  for (uint32_t i = 0; !node->reason && node->input_count > 0 && i < node->state->register_count;
       i++) {
    if (node->state->values[i] == node->inputs[0])
      return (int32_t)i;
  }
  return -1;
}

NativeSite describe_exit(SiteWriter *writer, const Node *node, SitePurpose purpose) {
  NativeSite site = describe_state(writer, node->state, purpose);
  const Origin *origin = node->state->origin;
  site.reason = node->reason;
  site.counted = node->state->counted;
  site.expected = (Type)node->number;
  site.culprit = find_culprit(node);
  site.failures_known = origin->clause->info[origin->pc].failures;
  return site;
}

NativeSite describe_call(SiteWriter *writer, const Node *node, Bits spilled) {
  NativeSite site =
      describe_state(writer, node->state, node->operation == IR_POLL ? FOR_POLL : FOR_CALL);
  if (node->origin->caller == node->state->origin)
    site.site.tail_call = node->origin;
  ARRAY(uint32_t) words = {0};
  FOR_EACH_BIT(id, spilled) {
    const Node *value = writer->graph->nodes.items[id];
    ASSERT(value->slot > 0);
    if (!value->unboxed && !is_subtype(value->type, IS_FIXED & ~IS_SYMBOL))
      SCRATCH_PUSH(writer->graph->vm, words, value->slot - 1);
  }
  site.site.value_words = words.items;
  site.site.value_count = (uint32_t)words.count;
  uint32_t inlined = 0;
  for (const Origin *caller = node->state->origin->caller; caller; caller = caller->caller)
    inlined++;
  if (inlined > writer->most_inlined)
    writer->most_inlined = inlined;
  return site;
}

uint32_t words_in_frame(const SiteWriter *writer) {
  uint32_t slots = (uint32_t)writer->allocator->slots.count;
  return slots > writer->most_inlined ? slots : writer->most_inlined;
}
