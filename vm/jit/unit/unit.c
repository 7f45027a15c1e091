// The life of a unit after it is compiled: being found from an address, retired and freed.
#include "vm/jit/unit/unit.h"

#include "vm/io/print.h"
#include "vm/jit/lower/target.h"
#include "vm/object/scratch_text.h"

static bool is_in_use(const Vm *vm, uint64_t number) {
  const Unit *unit = jit_find_unit(vm, (uint32_t)number);
  return unit && !unit->retired;
}

static void patch_tail_calls(Vm *vm, Unit *unit) {
  const Arena *arena = &vm->jit->arena;
  for (size_t i = 0; i < unit->tail_calls.count; i++) {
    const NativeTailCall *call = &unit->tail_calls.items[i];
    if (vm->notes_tail_calls)
      target_patch_jump(arena, unit->start + call->jump, unit->start + call->noting);
    else
      memcpy(arena_writable(arena, unit->start + call->jump), call->unpatched,
             sizeof call->unpatched);
  }
}

void jit_update_tail_calls(Vm *vm) {
  for (size_t i = 0; vm->jit && i < vm->jit->units.count; i++) {
    if (!vm->jit->units.items[i]->retired)
      patch_tail_calls(vm, vm->jit->units.items[i]);
  }
}

void unit_install(Vm *vm, Unit *unit) {
  for (size_t i = 0; i < unit->tail_calls.count; i++)
    unit->tail_calls.items[i].unit_number = unit->number;
  patch_tail_calls(vm, unit);
  Arena *arena = &vm->jit->arena;
  size_t start = unit->start - arena->code;
  for (size_t offset = 0; offset < unit->size; offset += ARENA_GRANULE)
    arena->owners[(start + offset) / ARENA_GRANULE] = unit;
  for (size_t i = 0; i < unit->sites.count; i++) {
    const NativeSite *site = &unit->sites.items[i];
    ASSERT(i == 0 ||
           (start + site->offset) / SITE_SPACING != (start + site[-1].offset) / SITE_SPACING);
    arena->sites[(start + site->offset) / SITE_SPACING] = &site->site;
  }
  for (size_t i = 0; i < unit->globals.count; i++)
    dependents_add(vm, &unit->globals.items[i]->units, unit->number, is_in_use);
  for (size_t i = 0; i < unit->codes.count; i++)
    dependents_add(vm, &unit->codes.items[i]->assuming_units, unit->number, is_in_use);
}

void unit_free(Unit *unit) {
  for (size_t i = 0; i < unit->sites.count; i++) {
    free((void *)unit->sites.items[i].site.value_words);
    free(unit->sites.items[i].saved);
  }
  free(unit->sites.items);
  free(unit->tail_calls.items);
  free(unit->ranges.items);
  free(unit->origins);
  free(unit->contour.items);
  free(unit->listing.items);
  free(unit->as_compiled);
  free(unit->globals.items);
  free(unit->codes.items);
  free(unit->mentioned.items);
  free(unit->callees.items);
  free(unit);
}

// Retiring.

static void unlink_unit(Unit *unit) {
  Code *clause = unit->clause;
  Unit **link = clause->unit == unit ? &clause->unit : &clause->loop_units;
  while (*link != unit)
    link = &(*link)->next;
  *link = unit->next;
  unit->next = NULL;
}

void unit_retire(Vm *vm, Unit *unit, const char *reason) {
  const Jit *jit = vm->jit;
  if (unit->retired)
    return;
  unit->retired = true;
  unit_preserve(vm, unit);
  log_event(vm, JIT_RETIRED, unit->clause, unit->number, reason);
  unlink_unit(unit);
  unit->clause->warmth = 0;
  unit->clause->has_retired = true;
  jit_update_entry(vm, unit->clause);
  target_patch_jump(&jit->arena, unit->direct_entry, unit->forwarder);
  for (size_t i = 0; i < unit->sites.count; i++) {
    const NativeSite *site = &unit->sites.items[i];
    if (site->purpose == FOR_CALL)
      target_patch_jump(&jit->arena, unit->start + site->offset, jit->stubs.leave_to_return);
  }
}

void unit_succeed(Vm *vm, Unit *unit) {
  const Jit *jit = vm->jit;
  for (size_t i = 0; unit->clause->has_retired && i < jit->units.count; i++) {
    Unit *old = jit->units.items[i];
    if (old->retired && old->clause == unit->clause) {
      old->successor = unit;
      target_patch_jump(&jit->arena, old->direct_entry, unit->direct_entry);
    }
  }
}

static void retire_for_global(Vm *vm, uint64_t number, const void *cause) {
  const Global *cell = cause;
  if (is_in_use(vm, number))
    unit_retire(vm, (Unit *)jit_find_unit(vm, (uint32_t)number),
                scratch_printf(vm, "`%s` %s", bounded_text(vm, cell->name, NAME_COLUMNS),
                               cell->assigned ? "is assigned with set!" : "was defined anew"));
}

void jit_global_changed(Vm *vm, Global *cell) {
  dependents_withdraw(vm, &cell->units, retire_for_global, cell);
}

static void retire_for_probes(Vm *vm, uint64_t number, const void *code) {
  if (is_in_use(vm, number))
    unit_retire(vm, (Unit *)jit_find_unit(vm, (uint32_t)number),
                scratch_printf(vm, "the hooks on `%s` changed", code_label(vm, code)));
}

void jit_probes_changed(Vm *vm, Code *code) {
  dependents_withdraw(vm, &code->assuming_units, retire_for_probes, code);
  for (Code *clause = code; clause; clause = clause->next_clause) {
    while (clause->unit || clause->loop_units)
      retire_for_probes(vm, (clause->unit ? clause->unit : clause->loop_units)->number, code);
    clause->warmth = 0;
  }
}

static void retire_for_generic(Vm *vm, uint64_t number, const void *code) {
  if (is_in_use(vm, number))
    unit_retire(vm, (Unit *)jit_find_unit(vm, (uint32_t)number),
                scratch_printf(vm, "the dispatch of `%s` changed", code_label(vm, code)));
}

void jit_generic_changed(Vm *vm, Code *code) {
  dependents_withdraw(vm, &code->assuming_units, retire_for_generic, code);
}

// The period grows, so that a long test still ends.
void jit_stress(Vm *vm) {
  Jit *jit = vm->jit;
  if (!jit || jit->stress_countdown-- > 0)
    return;
  jit->stress_period += 1 + jit->stress_period / 16;
  jit->stress_countdown = jit->stress_period;
  for (size_t i = 0; i < jit->units.count; i++)
    unit_retire(vm, jit->units.items[i], "--stress=deoptimize");
}

// Collection.

void jit_trace(Vm *vm, Collection *collection) {
  Jit *jit = vm->jit;
  if (!jit || collection_is_major(collection))
    return;
  for (size_t i = jit->old_count; i < jit->units.count; i++)
    trace_slots(collection, jit->units.items[i]->constants, jit->units.items[i]->constant_count);
  if (collection_promotes(collection))
    jit->old_count = jit->units.count;
}

// A unit is retired when a variable whose value it has built in changes, so it is only a cache.
void jit_trace_unit(Collection *collection, Unit *unit) {
  for (; unit && !unit->reached; unit = unit->next) {
    unit->reached = true;
    Holder outer = name_holder(collection, (Holder){HOLDER_CACHE, .name = native_code_holder});
    trace_slots(collection, unit->constants, unit->constant_count);
    trace_code(collection, unit->clause);
    jit_trace_unit(collection, unit->successor);
    for (size_t i = 0; i < unit->globals.count; i++)
      trace_owner(collection, unit->globals.items[i]->owner);
    for (size_t i = 0; i < unit->codes.count; i++)
      trace_code(collection, unit->codes.items[i]);
    for (size_t i = 0; i < unit->mentioned.count; i++)
      trace_code(collection, unit->mentioned.items[i]);
    for (size_t i = 0; i < unit->callees.count && !unit->retired; i++)
      jit_trace_unit(collection, unit->callees.items[i]);
    name_holder(collection, outer);
  }
}

void jit_unmark(Vm *vm) {
  for (size_t i = 0; vm->jit && i < vm->jit->units.count; i++)
    vm->jit->units.items[i]->reached = false;
}

void jit_sweep(Vm *vm) {
  Jit *jit = vm->jit;
  if (!jit)
    return;
  log_unreached_units(vm);
  size_t kept = 0;
  for (size_t i = 0; i < jit->units.count; i++) {
    Unit *unit = jit->units.items[i];
    if (unit->reached) {
      unit->reached = false;
      jit->units.items[kept++] = unit;
    } else {
      arena_release(&jit->arena, unit->start, unit->size);
      unit_free(unit);
    }
  }
  jit->old_count = jit->units.count = kept;
}

// Unwinding, in a signal handler.

static const Range *range_at(const Unit *unit, size_t offset) {
  size_t low = 0;
  size_t high = unit->ranges.count;
  while (high - low > 1) {
    size_t middle = (low + high) / 2;
    if (unit->ranges.items[middle].offset <= offset)
      low = middle;
    else
      high = middle;
  }
  return &unit->ranges.items[low];
}

// Stubs set vm->sp before they leave the Scheme stack, so it is right whenever they are off it.
NativePlace jit_unwind(const Vm *vm, const void *context, const Value **slot) {
  Interruption at = target_interruption(context);
  if (!vm->jit || at.stack < vm->stack->floor || at.stack > vm->stack->bottom + 1)
    return (NativePlace){0};
  const Arena *arena = &vm->jit->arena;
  const Unit *unit = arena->owners[(at.instruction - arena->code) / ARENA_GRANULE];
  const Range *range = range_at(unit, at.instruction - unit->start);
  *slot = at.stack + range->words;
  return (NativePlace){range->origin, unit->number, (uint32_t)(at.instruction - unit->start)};
}

// `host` is an instruction of the procedure to look in, or null for the whole unit.
static bool inlines_program(const Unit *unit, const Origin *host) {
  for (size_t i = 0; i < unit->ranges.count; i++) {
    const Origin *origin = unit->ranges.items[i].origin;
    if (!origin || origin->clause->origin == ORIGIN_BUILTIN)
      continue;
    while (host && origin && (origin->clause != host->clause || origin->caller != host->caller))
      origin = origin->caller;
    if (origin)
      return true;
  }
  return false;
}

bool jit_unit_inlines_program(const Unit *unit) {
  return unit && inlines_program(unit, NULL);
}

bool jit_loop_inlines_program(const Site *site) {
  return ((const NativeSite *)site)->purpose == FOR_POLL &&
         inlines_program(site->unit, site->origin);
}

NativePlace jit_place_of_call(const Site *site) {
  return (NativePlace){site->origin, site->unit->number, ((const NativeSite *)site)->offset - 1};
}
