// Attaching and detaching clients, choosing probes for them, and containing their failures.
//
// A Code's probes are always the union of what the attached clients want, so nothing is kept for
// each Code, and with no client there is no probe.
#include "hooks/core/attachments.h"
#include "hooks/core/filter.h"
#include "vm/api/code.h"
#include "vm/api/io.h"
#include "vm/api/observe.h"
#include "vm/api/values.h"

static void destroy_registry(Vm *vm, void *state) {
  Registry *registry = state;
  vm->probes = NULL;
  if (registry->started)
    code_remove_listener(vm, &registry->listener);
  for (size_t i = 0; i < registry->attachments.count; i++)
    free(registry->attachments.items[i]);
  free(registry->attachments.items);
}

Registry *find_hook_registry(Vm *vm) {
  static const ExtensionClass class = {sizeof(Registry), destroy_registry};
  return vm_extension(vm, &class);
}

// Choosing probes.

bool is_visible_procedure(const Code *code) {
  if (code->origin != ORIGIN_BUILTIN)
    return code_is_users(code);
  if (!is_symbol(code->name) || is_generic(code) ||
      (code->parent && code->parent->origin != ORIGIN_TOPLEVEL))
    return false;
  return !code_is_internal(code) && strcmp(symbol_name(code->name), "continuation") != 0;
}

bool is_user_code(Vm *vm, const Code *code) {
  return code->origin == ORIGIN_USER ||
         (code->origin == ORIGIN_TOPLEVEL && position_is_user(vm, code->position));
}

static bool has_frames(const HookClient *client) {
  return client->on[HOOK_PUSH_FRAME] || client->on[HOOK_RETURN] || client->on[HOOK_POP_FRAME] ||
         client->on[HOOK_ABORT] || client->on[HOOK_JUMP];
}

static unsigned handled_points(const HookClient *client) {
  return (client->on[HOOK_APPLY] || has_frames(client) ? PROBE_CALL : 0) |
         (client->select ? PROBE_COUNT : 0) | (client->on[HOOK_LOOP] ? PROBE_LOOP : 0) |
         (client->on[HOOK_INSTRUCTION] ? PROBE_INSTRUCTION : 0);
}

unsigned client_points(Vm *vm, HookClient *client, Code *code) {
  unsigned points = handled_points(client);
  if (!is_visible_procedure(code))
    points &= ~(PROBE_CALL | PROBE_COUNT);
  const Code *owner = code_owner(code);
  if (!is_user_code(vm, owner))
    points &= PROBE_CALL;
  if (!points)
    return 0;
  if (client->select)
    return points & client->select(vm, client, owner);
  if (client->select_at)
    return 0;
  bool chosen = client->only ? filter_has_code(client->only, owner)
                             : code_is_users(owner) && !owner->is_library;
  return chosen ? points : 0;
}

unsigned client_points_at(Vm *vm, HookClient *client, Code *clause, uint32_t pc) {
  if (!client || !client->select_at || clause->bytecode[pc] == OP_LOOP ||
      !(client->selects_in_builtins || is_user_code(vm, code_owner(clause))))
    return 0;
  return client->select_at(vm, client, clause, pc);
}

static void set_edge_probes(Vm *vm, const Registry *registry, Code *clause, uint32_t pc,
                            bool taken) {
  unsigned points = 0;
  for (size_t i = 0; i < registry->attachments.count; i++) {
    HookClient *client = registry->attachments.items[i]->client;
    if (client && client->select_edge)
      points |= client->select_edge(vm, client, clause, pc, taken);
  }
  probe_set_edge(vm, clause, pc, taken, points);
}

static void set_instruction_probes(Vm *vm, const Registry *registry, Code *clause) {
  for (uint32_t pc = 0; pc < clause->length; pc = next_instruction(clause, pc)) {
    unsigned points = 0;
    for (size_t i = 0; i < registry->attachments.count; i++)
      points |= client_points_at(vm, registry->attachments.items[i]->client, clause, pc);
    probe_set_at(vm, clause, pc, points);
    if (is_conditional_jump(clause->bytecode[pc])) {
      set_edge_probes(vm, registry, clause, pc, false);
      set_edge_probes(vm, registry, clause, pc, true);
    }
  }
}

static void set_probes(Vm *vm, Code *code, void *context) {
  const Registry *registry = context;
  unsigned points = 0;
  bool selects_instructions = false;
  for (size_t i = 0; i < registry->attachments.count; i++) {
    HookClient *client = registry->attachments.items[i]->client;
    if (client) {
      points |= client_points(vm, client, code);
      selects_instructions |= client->select_at != NULL;
    }
  }
  if (points != code->probes)
    probe_set(vm, code, points);
  for (Code *clause = code; clause; clause = clause->next_clause) {
    if (selects_instructions || clause->hits)
      set_instruction_probes(vm, registry, clause);
  }
}

void reselect_code(Vm *vm, Code *code) {
  set_probes(vm, code, hook_registry(vm));
}

void hooks_reselect(Vm *vm) {
  Registry *registry = hook_registry(vm);
  vm->transfers_observed = false;
  for (size_t i = 0; i < registry->attachments.count; i++) {
    const Attachment *attachment = registry->attachments.items[i];
    vm->transfers_observed |= attachment->client && attachment->has_frames;
  }
  code_for_each(vm, set_probes, registry);
}

// A wrapper has the probes of the procedure that it is written in.
static void set_probes_with_wrappers(Vm *vm, Code *code, void *registry) {
  set_probes(vm, code, registry);
  for (const Code *clause = code; clause; clause = clause->next_clause)
    for (size_t i = 0; i < clause->children.count; i++)
      if (clause->children.items[i]->origin == ORIGIN_WRAPPER)
        set_probes_with_wrappers(vm, clause->children.items[i], registry);
}

void hooks_reselect_filter(Vm *vm, Value filter) {
  filter_for_each_code(vm, filter, set_probes_with_wrappers, hook_registry(vm));
}

static void code_made(Vm *vm, CodeListener *listener, Code *code) {
  set_probes(vm, code, (Registry *)listener);
}

// Handlers' failures.

bool hooks_check(Vm *vm, Outcome outcome) {
  if (outcome.kind == OUTCOME_RETURNED)
    return true;
  Registry *registry = hook_registry(vm);
  if (registry->failure.kind == OUTCOME_RETURNED)
    registry->failure = outcome;
  return false;
}

bool hooks_call(Vm *vm, Value procedure, size_t count, const Value *arguments) {
  return hooks_check(vm, vm_call(vm, procedure, count, arguments));
}

static Value report_failure(Vm *vm, void *context) {
  const Outcome *failure = context;
  const char *what = failure->kind == OUTCOME_RAISED   ? condition_message(vm, failure->value)
                     : failure->kind == OUTCOME_EXITED ? "it tried to exit"
                                                       : "it tried to escape";
  const char *place =
      failure->position == NO_POSITION ? "sonde" : place_text(vm, failure->position);
  port_printf(vm, standard_error(vm), "%s: warning: a hook failed while frames were unwound: %s\n",
              place, what);
  return VALUE_UNSPECIFIED;
}

static void remove_detached(Vm *vm, Registry *registry) {
  size_t kept = 0;
  for (size_t i = 0; i < registry->attachments.count; i++) {
    Attachment *attachment = registry->attachments.items[i];
    if (attachment->client) {
      registry->attachments.items[kept++] = attachment;
      continue;
    }
    heap_remove_root(vm, &attachment->path);
    heap_remove_root(vm, &attachment->target);
    heap_remove_root(vm, &attachment->subject);
    heap_remove_root(vm, &attachment->top);
    free(attachment);
  }
  registry->attachments.count = kept;
  registry->has_detached = false;
}

bool hooks_defer(Vm *vm, void (*action)(Vm *vm)) {
  Registry *registry = hook_registry(vm);
  if (registry->deferred)
    return false;
  registry->deferred = action;
  return true;
}

bool hooks_are_handling(Vm *vm) {
  return hook_registry(vm)->handling > 0;
}

void settle_event(Vm *vm, Registry *registry, bool may_raise) {
  if (registry->has_detached)
    remove_detached(vm, registry);
  void (*deferred)(Vm * vm) = registry->deferred;
  registry->deferred = NULL;
  if (LIKELY(registry->failure.kind == OUTCOME_RETURNED)) {
    if (deferred && may_raise)
      deferred(vm);
    return;
  }
  Outcome failure = registry->failure;
  registry->failure = (Outcome){.kind = OUTCOME_RETURNED};
  if (may_raise) {
    vm_propagate(vm, failure);
  } else if (failure.kind == OUTCOME_INTERRUPTED) {
    vm_request(vm, REQUEST_INTERRUPT);
  } else {
    begin_handling(vm, registry);
    vm_protect(vm, report_failure, &failure);
    set_handling(vm, registry, registry->handling - 1);
  }
}

// Attaching and detaching.

static void start_registry(Vm *vm, Registry *registry) {
  registry->started = true;
  registry->listener.made = code_made;
  code_add_listener(vm, &registry->listener);
  heap_add_root(vm, &registry->condition);
  heap_add_root(vm, &registry->failure.value);
  heap_add_root(vm, &registry->failure.continuation);
  registry->probes = hook_probe_handlers;
  vm->probes = &registry->probes;
}

void hooks_attach(Vm *vm, HookClient *client) {
  Registry *registry = hook_registry(vm);
  if (!registry->started)
    start_registry(vm, registry);
  if (!client->identity)
    client->identity = make_fixnum(++registry->last_serial);

  Attachment *attachment = must_allocate(sizeof *attachment);
  *attachment = (Attachment){.client = client, .has_frames = has_frames(client)};
  attachment->top = VALUE_FALSE;
  heap_add_root(vm, &attachment->top);
  heap_add_root(vm, &attachment->subject);
  heap_add_root(vm, &attachment->target);
  heap_add_root(vm, &attachment->path);
  heap_add_root(vm, &client->only);
  heap_add_root(vm, &client->identity);
  ARRAY_PUSH(registry->attachments, attachment);
  hooks_reselect(vm);

  begin_handling(vm, registry);
  push_live_frames(vm, attachment);
  end_handling(vm, registry, false);
}

static Attachment *find_attachment(const Registry *registry, const HookClient *client) {
  for (size_t i = 0; i < registry->attachments.count; i++)
    if (registry->attachments.items[i]->client == client)
      return registry->attachments.items[i];
  return NULL;
}

void hooks_detach(Vm *vm, HookClient *client) {
  Registry *registry = hook_registry(vm);
  Attachment *attachment = find_attachment(registry, client);
  if (!attachment)
    return;
  begin_handling(vm, registry);
  pop_all_frames(vm, attachment);
  if (attachment->client) { // Unless one of those pops detached it.
    attachment->client = NULL;
    registry->has_detached = true;
    heap_remove_root(vm, &client->identity);
    heap_remove_root(vm, &client->only);
    hooks_reselect(vm);
  }
  end_handling(vm, registry, false);
}
