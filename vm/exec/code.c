// Making, tracing and freeing code.
#include "vm/exec/code_registry.h"

#include "vm/base/order.h"
#include "vm/exec/builtin.h"
#include "vm/exec/native.h"

void registry_create(Vm *vm) {
  vm->codes = must_allocate(sizeof(CodeRegistry));
}

static void code_free(Code *code) {
  free(code->documentation);
  free(code->bytecode);
  free(code->patched);
  free(code->info);
  free(code->hits);
  free(code->constants.items);
  free(code->children.items);
  free(code->locals.items);
  free(code->landmarks.items);
  free(code->constant_names.items);
  free(code->free_names.items);
  free(code->owners.items);
  free(code->assuming_units.items);
  free(code);
}

void registry_destroy(Vm *vm) {
  for (size_t i = 0; i < vm->codes->all.count; i++)
    code_free(vm->codes->all.items[i]);
  free(vm->codes->all.items);
  free(vm->codes);
}

Code *code_create(Vm *vm, Value name, CodeOrigin origin) {
  Code *code = must_allocate(sizeof(Code));
  code->name = code->label = pin_symbol(name);
  code->origin = origin;
  code->first_clause = code;
  code->serial = ++vm->codes->last_serial;
  code->cycle = (uint32_t)(code->serial % INT32_MAX) + 1;
  ARRAY_PUSH(vm->codes->all, code);
  heap_note_external(vm, sizeof(Code));
  return code;
}

void code_keep(Code *code, Owner *owner) {
  const size_t window = 8; // How far back it is looked for before it is added again.
  for (size_t back = 1; back <= code->owners.count && back <= window; back++) {
    if (code->owners.items[code->owners.count - back] == owner)
      return;
  }
  ARRAY_PUSH(code->owners, owner);
}

static int compare_serial(const void *serial, const void *code) {
  return rising(*(const uint64_t *)serial, (*(Code *const *)code)->serial);
}

Code *code_with_serial(const Vm *vm, uint64_t serial) {
  const CodeRegistry *registry = vm->codes;
  Code **found =
      bsearch(&serial, registry->all.items, registry->all.count, sizeof(Code *), compare_serial);
  return found ? *found : NULL;
}

bool code_accepts(Code *code, size_t count) {
  if (code->builtin)
    return count >= code->builtin->minimum && count <= code->builtin->maximum;
  return code_clause_for(code, count) != NULL;
}

static size_t bytecode_bytes(const Code *clause) {
  return clause->length * (2 * sizeof(Word) + sizeof(InstructionInfo));
}

void code_publish(Vm *vm, Code *code) {
  for (unsigned count = 0; count < ACCEPTED_COUNT_BITS; count++)
    code->accepted_counts |= (uint32_t)code_accepts(code, count) << count;
  for (Code *clause = code; clause; clause = clause->next_clause) {
    clause->patched = must_copy(clause->bytecode, clause->length * sizeof(Word));
    heap_note_external(vm, bytecode_bytes(clause));
  }
  if (code->builtin)
    code->unprobed_entry = code->builtin->control ? ENTRY_CONTROL : ENTRY_BUILTIN;
  code_patch(vm, code);
  for (CodeListener *listener = vm->codes->listeners; listener; listener = listener->next) {
    if (listener->made)
      listener->made(vm, listener, code);
  }
}

void code_add_listener(Vm *vm, CodeListener *listener) {
  listener->next = vm->codes->listeners;
  vm->codes->listeners = listener;
}

void code_remove_listener(Vm *vm, CodeListener *listener) {
  CodeListener **link = &vm->codes->listeners;
  while (*link && *link != listener)
    link = &(*link)->next;
  if (*link)
    *link = listener->next;
}

static bool is_published_procedure(const Code *code) {
  return code->first_clause == code && code->patched;
}

void code_for_each(Vm *vm, void (*visit)(Vm *vm, Code *code, void *context), void *context) {
  for (size_t i = 0; i < vm->codes->all.count; i++) {
    if (is_published_procedure(vm->codes->all.items[i]))
      visit(vm, vm->codes->all.items[i], context);
  }
}

void code_for_each_clause(Vm *vm, void (*visit)(Vm *vm, Code *code, void *context), void *context) {
  for (size_t i = 0; i < vm->codes->all.count; i++)
    visit(vm, vm->codes->all.items[i], context);
}

static void trace_names(Collection *collection, Code *code) {
  trace_slots(collection, code->free_names.items, code->free_names.count);
  for (size_t i = 0; i < code->locals.count; i++)
    trace_slot(collection, &code->locals.items[i].name);
  for (size_t i = 0; i < code->constant_names.count; i++)
    trace_slot(collection, &code->constant_names.items[i].name);
}

void code_trace(Collection *collection, Code *code) {
  trace_names(collection, code);
  for (size_t i = 0; i < code->owners.count; i++)
    trace_owner(collection, code->owners.items[i]);
  trace_slots(collection, code->constants.items, code->constants.count);
  trace_code(collection, code->parent);
  trace_code(collection, code->first_clause);
  trace_code(collection, code->next_clause);
  for (size_t i = 0; i < code->children.count; i++)
    trace_code(collection, code->children.items[i]);
  for (uint32_t pc = 0; pc < code->length; pc++)
    trace_code(collection, code->info[pc].callee);
  jit_trace_unit(collection, code->unit);
  jit_trace_unit(collection, code->loop_units);
}

void registry_trace(Vm *vm, Collection *collection) {
  CodeRegistry *registry = vm->codes;
  if (collection_is_major(collection))
    return;
  for (size_t i = registry->old_count; i < registry->all.count; i++) {
    Code *code = registry->all.items[i];
    trace_slots(collection, code->constants.items, code->constants.count);
  }
  if (collection_promotes(collection))
    registry->old_count = registry->all.count;
}

static void announce_freed(Vm *vm, Code *code) {
  for (CodeListener *listener = vm->codes->listeners; listener; listener = listener->next) {
    if (listener->freed)
      listener->freed(vm, listener, code);
  }
}

size_t registry_sweep(Vm *vm) {
  CodeRegistry *registry = vm->codes;
  // Listeners hear first, while the dying can still be asked about their parents.
  for (size_t i = 0; i < registry->all.count; i++) {
    Code *code = registry->all.items[i];
    if (!code->reached && is_published_procedure(code))
      announce_freed(vm, code);
  }
  size_t kept = 0;
  size_t bytes = 0;
  for (size_t i = 0; i < registry->all.count; i++) {
    Code *code = registry->all.items[i];
    if (code->reached) {
      code->reached = false;
      registry->all.items[kept++] = code;
      bytes += sizeof(Code) + bytecode_bytes(code);
    } else {
      code_free(code);
    }
  }
  registry->old_count = registry->all.count = kept;
  return bytes;
}
