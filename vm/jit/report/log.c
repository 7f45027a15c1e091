// The JIT's log and its listeners, and the reasons that it gives for failed guards.
#include "vm/jit/report/log.h"

#include "vm/exec/opcodes.h"
#include "vm/exec/source/printable.h"
#include "vm/exec/source/source.h"
#include "vm/io/print.h"
#include "vm/jit/unit/unit.h"
#include "vm/object/scratch_text.h"

#include <unistr.h>

static void add_entry(Vm *vm, LogEntry heading, Code *clause, const char *reason) {
  Log *log = &vm->jit->log;
  if (!log->entries)
    log->entries = must_reallocate(NULL, LOG_CAPACITY * sizeof(LogEntry));
  LogEntry *entry = &log->entries[log->count++ % LOG_CAPACITY];
  *entry = heading;
  entry->serial = code_owner(clause)->serial;
  snprintf(entry->reason, sizeof entry->reason, "%s", reason);
  char *cut_character = (char *)u8_check((uint8_t *)entry->reason, strlen(entry->reason));
  if (cut_character)
    *cut_character = '\0';
  for (JitListener *listener = log->listeners; listener; listener = listener->next) {
    if (listener->logged)
      listener->logged(vm, listener, entry, clause);
  }
}

void log_event(Vm *vm, JitEventKind kind, Code *clause, uint32_t unit, const char *reason) {
  add_entry(vm, (LogEntry){.kind = kind, .unit = unit}, clause, reason);
}

void log_exit(Vm *vm, NativeSite *site, const Value *values) {
  const Unit *unit = site->site.unit;
  if (site->times_taken++ == 0) {
    LogEntry heading = {.kind = JIT_DEOPTIMIZED, .unit = unit->number, .exit = exit_index(site)};
    add_entry(vm, heading, unit->clause, explain_failure(vm, site, values));
    return;
  }
  for (JitListener *listener = vm->jit->log.listeners; listener; listener = listener->next) {
    if (listener->exited_again)
      listener->exited_again(vm, listener, unit, exit_index(site));
  }
}

void log_unreached_units(Vm *vm) {
  const Jit *jit = vm->jit;
  for (JitListener *listener = jit->log.listeners; listener; listener = listener->next) {
    for (size_t i = 0; listener->freed && i < jit->units.count; i++) {
      if (!jit->units.items[i]->reached)
        listener->freed(vm, listener, jit->units.items[i]);
    }
  }
}

LogExtent jit_log_extent(const Vm *vm) {
  uint64_t count = vm->jit ? vm->jit->log.count : 0;
  return (LogExtent){count > LOG_CAPACITY ? count - LOG_CAPACITY : 0, count};
}

const LogEntry *jit_log_entry(const Vm *vm, uint64_t number) {
  return &vm->jit->log.entries[number % LOG_CAPACITY];
}

void jit_add_listener(Vm *vm, JitListener *listener) {
  if (!vm->jit)
    return;
  listener->next = vm->jit->log.listeners;
  vm->jit->log.listeners = listener;
}

void jit_remove_listener(Vm *vm, JitListener *listener) {
  if (!vm->jit)
    return;
  JitListener **link = &vm->jit->log.listeners;
  while (*link && *link != listener)
    link = &(*link)->next;
  if (*link)
    *link = listener->next;
}

// Labels and reasons.

const char *place_label(Vm *vm, Position position) {
  return position_is_user(vm, position) ? place_text(vm, position) : "<built-in>";
}

static const char *quoted(Vm *vm, Value name) {
  return scratch_printf(vm, "`%s`", bounded_text(vm, name, NAME_COLUMNS));
}

// The variable that one of a site's saved values is, in any of its frames; or null.
static const char *variable_name(Vm *vm, const Origin *origin, uint32_t index) {
  for (; index >= origin->clause->info[origin->pc].registers; origin = origin->caller)
    index -= origin->clause->info[origin->pc].registers;
  // A loop's variables are named from just after its head.
  uint32_t pc = origin->pc;
  if (origin->clause->bytecode[pc] == OP_LOOP)
    pc = next_instruction(origin->clause, pc);
  for (size_t i = 0; i < origin->clause->locals.count; i++) {
    const LocalName *local = &origin->clause->locals.items[i];
    if (local->index == index && local->start <= pc && pc < local->end)
      return quoted(vm, local->name);
  }
  return NULL;
}

static const char *instruction_name(Vm *vm, const Origin *origin) {
  const Word *instruction = &origin->clause->bytecode[origin->pc];
  if (is_call_to_global(instruction[0]))
    return quoted(vm, global_operand(origin->clause, instruction[CALL_TARGET])->name);
  return is_call(instruction[0]) ? "the callee" : "the code";
}

const char *explain_failure(Vm *vm, const NativeSite *site, const Value *values) {
  const Origin *origin = site->site.origin;
  const char *place = place_label(vm, origin_position(origin));
  if (site->reason)
    return scratch_printf(vm, "%s at %s %s", instruction_name(vm, origin), place, site->reason);
  const char *name = site->culprit < 0 ? NULL : variable_name(vm, origin, site->culprit);
  if (!name)
    name = scratch_printf(vm, "an operand of %s", instruction_name(vm, origin));
  const char *found = "something else";
  if (values && site->culprit >= 0) {
    Value value = values[site->culprit];
    found = is_bignum(value)  ? "a bignum"
            : is_ratio(value) ? "a fraction"
                              : type_name(type_of(value));
  }
  return scratch_printf(vm, "%s at %s was %s, then %s", name, place, type_name(site->expected),
                        found);
}
