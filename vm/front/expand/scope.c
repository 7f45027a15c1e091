// Aliases, local scopes, and the resolution of names.
#include "vm/front/expand/scope.h"

#include "vm/front/front.h"
#include "vm/front/module/callbacks.h"
#include "vm/object/scratch_text.h"

static const InternalKind alias_kind = {"Alias"};

static Alias *as_alias(Value name) {
  return as_object(name);
}

static Renaming *as_renaming(Value renaming) {
  return as_object(renaming);
}

Value make_renaming(Vm *vm, Environment *environment, uint32_t depth) {
  Renaming *renaming = NEW_INTERNAL(vm, Renaming);
  renaming->environment = environment;
  renaming->keeper = environment_to_value(environment);
  renaming->depth = make_fixnum(depth);
  renaming->newest = VALUE_FALSE;
  renaming->is_transparent = VALUE_FALSE;
  renaming->use = make_fixnum(NO_POSITION);
  return tag_object(renaming);
}

Position macro_use_position(Value identifier) {
  Position use = NO_POSITION;
  for (Value name = identifier_name(identifier); !use && !is_symbol(name);
       name = as_alias(name)->inner)
    use = (Position)fixnum_value(as_renaming(as_alias(name)->renaming)->use);
  return use;
}

static Position outermost_use(Vm *vm, Value use) {
  Value content = syntax_content(vm, use);
  Value keyword = is_pair(content) ? car(content) : use;
  Position outer = is_identifier(keyword) ? macro_use_position(keyword) : NO_POSITION;
  return outer != NO_POSITION ? outer : syntax_position(use);
}

Value renaming_for_use(Vm *vm, const Renaming *home, Value use) {
  Value renaming = make_renaming(vm, home->environment, (uint32_t)fixnum_value(home->depth));
  if (use != VALUE_FALSE)
    as_renaming(renaming)->use = make_fixnum((int64_t)outermost_use(vm, use));
  return renaming;
}

Value make_alias(Vm *vm, Value name, Value renaming) {
  Alias *alias = allocate_internal(vm, &alias_kind, FIELD_COUNT(Alias));
  alias->inner = name;
  alias->renaming = renaming;
  alias->previous = as_renaming(renaming)->newest;
  alias->definition = NULL;
  alias->keeper = VALUE_FALSE;
  heap_store(vm, &as_renaming(renaming)->newest, tag_object(alias));
  return tag_object(alias);
}

static void set_definition(Vm *vm, Value alias, Binding *binding) {
  as_alias(alias)->definition = binding;
  heap_store(vm, &as_alias(alias)->keeper, binding->owner->resource);
}

Value shared_alias(Vm *vm, Value name, Value renaming) {
  Value alias = as_renaming(renaming)->newest;
  while (alias != VALUE_FALSE && as_alias(alias)->inner != name)
    alias = as_alias(alias)->previous;
  return alias != VALUE_FALSE ? alias : make_alias(vm, name, renaming);
}

Value name_beside(Vm *vm, Value context, Value symbol) {
  ARRAY(Value) renamings = {0};
  for (; is_internal(context, &alias_kind); context = as_alias(context)->inner)
    if (as_renaming(as_alias(context)->renaming)->is_transparent == VALUE_FALSE)
      SCRATCH_PUSH(vm, renamings, as_alias(context)->renaming);
  Value name = symbol;
  while (renamings.count > 0) {
    Value renaming = renamings.items[--renamings.count];
    if (!is_internal_name(symbol) || !environment_is_builtin(as_renaming(renaming)->environment))
      name = shared_alias(vm, name, renaming);
  }
  return name;
}

Value name_symbol(Value name) {
  while (!is_symbol(name))
    name = as_alias(name)->inner;
  return name;
}

Environment *home_environment(Expander *expander, Value identifier) {
  Environment *home = expander->environment;
  for (Value name = identifier_name(identifier); !is_symbol(name); name = as_alias(name)->inner)
    home = as_renaming(as_alias(name)->renaming)->environment;
  return home;
}

Value rename_identifier(Vm *vm, Value identifier, Value name, Position position) {
  Value renamed = make_syntax(vm, identifier_symbol(identifier), position);
  as_syntax(renamed)->name = name;
  return renamed;
}

Value system_identifier(Vm *vm, const char *name, Position position) {
  Value identifier = make_syntax(vm, intern_c(vm, name), position);
  as_syntax(identifier)->name =
      make_alias(vm, identifier_name(identifier), make_renaming(vm, vm->front->system, 0));
  return identifier;
}

Value identifier_for_binding(Expander *expander, Value identifier, Binding *binding) {
  Vm *vm = expander->vm;
  Value alias =
      make_alias(vm, identifier_name(identifier), make_renaming(vm, expander->environment, 0));
  set_definition(vm, alias, binding);
  return rename_identifier(vm, identifier, alias, syntax_position(identifier));
}

bool is_system_identifier(Value identifier) {
  Value name = identifier_name(identifier);
  return !is_symbol(name) &&
         environment_is_builtin(as_renaming(as_alias(name)->renaming)->environment);
}

bool is_users_identifier(Value syntax) {
  return is_identifier(syntax) && !is_system_identifier(syntax) &&
         macro_use_position(syntax) == NO_POSITION;
}

Value local_token(Vm *vm, const Local *local) {
  size_t index = 0;
  for (const Local *older = local->previous; older; older = older->previous)
    index++;
  return intern_c(vm, scratch_printf(vm, "%s-%zu", symbol_name(name_symbol(local->name)), index));
}

void open_scope(Expander *expander) {
  expander->depth++;
}

void close_scope(Expander *expander) {
  for (Local *local; (local = expander->newest) && local->depth == expander->depth;) {
    map_set(&expander->locals, local->name, local->hidden);
    expander->newest = local->previous;
  }
  expander->depth--;
}

Local *bind_local(Expander *expander, Value identifier) {
  Value name = identifier_name(check_identifier(expander, identifier));
  Local *hidden = map_get(&expander->locals, name);
  if (hidden && hidden->depth == expander->depth)
    raise_syntax_error(expander, identifier, "%s is bound twice in the same scope",
                       syntax_text(expander, identifier));
  Local *local = SCRATCH(expander->vm, Local, 1);
  *local = (Local){name, expander->depth, .hidden = hidden, .previous = expander->newest};
  map_set(&expander->locals, name, local);
  count_work(expander, sizeof *local);
  return expander->newest = local;
}

Variable *bind_variable(Expander *expander, Value identifier) {
  Variable *variable = SCRATCH(expander->vm, Variable, 1);
  bind_local(expander, identifier)->variable = variable;
  variable->name = is_system_identifier(identifier) ? VALUE_FALSE : identifier_symbol(identifier);
  variable->is_unlisted =
      !is_symbol(identifier_name(identifier)) && map_get(&expander->locals, variable->name);
  return variable;
}

Binding *toplevel_binding(Expander *expander, Value identifier) {
  Value name = identifier_name(identifier);
  if (is_symbol(name)) {
    Binding *binding = environment_binding(expander->vm, expander->environment, name);
    if (expander->environment->exports_all)
      exports_add(expander->vm, expander->environment, name, binding);
    return binding;
  }
  if (!as_alias(name)->definition)
    set_definition(expander->vm, name, binding_create(expander->vm, identifier_symbol(identifier)));
  return as_alias(name)->definition;
}

static Meaning resolve_symbol(Expander *expander, Value symbol, Environment *environment) {
  if (expander->fallback && environment == expander->environment &&
      !environment_find(expander->vm, environment, symbol))
    environment = expander->fallback;
  settle_name(expander->vm, environment, symbol);
  return (Meaning){NULL, environment_binding(expander->vm, environment, symbol), environment};
}

// What a name means in `environment`, with only the scopes down to `depth` open.
static Meaning resolve_name(Expander *expander, Value name, Environment *environment,
                            uint32_t depth) {
  for (;;) {
    for (Local *local = map_get(&expander->locals, name); local; local = local->hidden)
      if (local->depth <= depth)
        return (Meaning){.local = local};
    if (is_symbol(name))
      return resolve_symbol(expander, name, environment);
    const Alias *alias = as_alias(name);
    if (alias->definition)
      return (Meaning){NULL, alias->definition, environment};
    const Renaming *renaming = as_renaming(alias->renaming);
    name = alias->inner;
    environment = renaming->environment;
    depth = (uint32_t)fixnum_value(renaming->depth);
    count_work(expander, 1);
  }
}

// A Guile script that a plain top level loads keeps Guile's meanings.
static Meaning in_dialect_of(Expander *expander, Value identifier, Meaning meaning) {
  if (!meaning.local && meaning.environment->visibility == SEES_PUBLIC &&
      !environment_is_guile(meaning.environment) &&
      source_dialect(expander->vm, position_source(syntax_position(identifier))) == DIALECT_GUILE)
    meaning.binding = binding_for_guile(expander->vm, meaning.environment, meaning.binding);
  return meaning;
}

Meaning resolve(Expander *expander, Value identifier) {
  return in_dialect_of(
      expander, identifier,
      resolve_name(expander, identifier_name(identifier), expander->environment, expander->depth));
}

Meaning resolve_renamed(Expander *expander, Value identifier, Value renaming) {
  return in_dialect_of(expander, identifier,
                       resolve_name(expander, identifier_name(identifier),
                                    as_renaming(renaming)->environment,
                                    (uint32_t)fixnum_value(as_renaming(renaming)->depth)));
}

bool same_meaning(Meaning a, Meaning b) {
  if (a.local || b.local)
    return a.local == b.local;
  if (a.binding->kind == BINDING_UNDECLARED && b.binding->kind == BINDING_UNDECLARED)
    return a.binding->name == b.binding->name;
  return binding_original(a.binding) == binding_original(b.binding);
}
