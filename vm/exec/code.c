// Making, tracing and freeing code.
#include "vm/exec/registry.h"

#include "vm/builtins/builtin.h"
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
  code->name = name;
  code->origin = origin;
  code->first_clause = code;
  code->serial = ++vm->codes->last_serial;
  ARRAY_PUSH(vm->codes->all, code);
  heap_note_external(vm, sizeof(Code));
  return code;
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

void code_trace(Collection *collection, Code *code) {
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
  if (collection_is_major(collection)) {
    for (Global *cell = registry->globals; cell; cell = cell->next)
      trace_slot(collection, &cell->value);
    return;
  }
  for (; registry->old_count < registry->all.count; registry->old_count++) {
    Code *code = registry->all.items[registry->old_count];
    trace_slots(collection, code->constants.items, code->constants.count);
  }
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
