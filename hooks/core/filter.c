// A filter is a list of procedures and pointers to Names. There is one Name for each selector that
// a filter ever held, which a CodeListener keeps up to date.
#include "hooks/core/filter.h"

#include "hooks/core/attachments.h"
#include "hooks/core/selector.h"
#include "vm/api/code.h"
#include "vm/api/eval.h"
#include "vm/api/io.h"
#include "vm/api/run.h"
#include "vm/api/values.h"

enum {
  SHOWN_COLUMNS = 60,
  LOOP_NAME = 3, // The operand of OP_LOOP.
  REMEMBERED_VERDICTS = 16,
};

typedef struct Name {
  Vm *vm;
  Selector selector;
  Value procedure; // The top-level variable's value, if that is a procedure; else #f. A root.
  bool is_plain;   // It can only be the name or the label of a procedure.
  bool known;
  // Unless it is plain, what it has lately been matched against, since each traced call asks again:
  // a Code's serial, and in the lowest bit whether that matched.
  uint64_t verdicts[REMEMBERED_VERDICTS];
  struct Name *next;
} Name;

typedef struct Names {
  CodeListener listener;
  Name *first;
  Map by_symbol[SELECTOR_KIND_COUNT];
} Names;

static Name *as_name(Value target) {
  return untag(target, TAG_FIXNUM);
}

// Matching.

// What a procedure has at a place. Its wrappers are part of it.
typedef enum Presence {
  HAS_NOTHING,
  HAS_CODE,
  HAS_PROCEDURE, // Another begins there, inside it.
} Presence;

static Presence presence_at(Vm *vm, Selector place, const Code *code) {
  Presence presence = HAS_NOTHING;
  for (const Code *clause = code; clause; clause = clause->next_clause) {
    for (uint32_t pc = 0; !presence && pc < clause->length; pc = next_instruction(clause, pc))
      if (selector_has_place(vm, place, source_place(vm, clause->info[pc].position)))
        presence = HAS_CODE;
    for (size_t i = 0; i < clause->children.count; i++) {
      const Code *child = clause->children.items[i];
      Presence inner = HAS_NOTHING;
      if (child->origin == ORIGIN_WRAPPER)
        inner = presence_at(vm, place, child);
      else if (selector_matches_code(vm, place, child))
        inner = HAS_PROCEDURE;
      presence = inner > presence ? inner : presence;
    }
  }
  return presence;
}

typedef struct Trial {
  const Name *name;
  const Code *code;
  bool matches;
} Trial;

static void try_code(void *context) {
  Trial *trial = context;
  Vm *vm = trial->name->vm;
  Selector selector = trial->name->selector;
  trial->matches = selector_matches_code(vm, selector, trial->code) ||
                   (trial->code->origin == ORIGIN_USER && selector_is_place(vm, selector) &&
                    presence_at(vm, selector, trial->code) == HAS_CODE);
}

// The trial leaves nothing on the heap, so the program that is observed collects no sooner.
static bool is_selected(Name *name, const Code *code) {
  uint64_t *verdict = &name->verdicts[code->serial % REMEMBERED_VERDICTS];
  if (*verdict >> 1 == code->serial)
    return *verdict & 1;
  Trial trial = {name, code, false};
  if (is_visible_procedure(code) && heap_with_scratch(name->vm, try_code, &trial))
    *verdict = code->serial << 1 | trial.matches;
  return trial.matches;
}

static bool is_defined_as(Name *name, const Code *code) {
  Selector selector = name->selector;
  if (selector.kind == SELECT_NAME &&
      (code->name == selector.symbol || code->label == selector.symbol ||
       (is_symbol(code->label) &&
        is_method_of(selector.symbol, symbol_name(code->label), object_length(code->label)))))
    return true;
  return !name->is_plain && is_selected(name, code);
}

static bool stands_for(Value target, Value procedure) {
  if (is_procedure(target))
    return target == procedure;
  Name *name = as_name(target);
  return name->procedure == procedure || is_defined_as(name, procedure_code(procedure));
}

bool filter_has_procedure(Value filter, Value procedure) {
  for (; is_pair(filter); filter = cdr(filter))
    if (stands_for(car(filter), procedure))
      return true;
  return false;
}

bool filter_has_all(Value filter, const Code *code) {
  for (; is_pair(filter); filter = cdr(filter))
    if (!is_procedure(car(filter)) && is_defined_as(as_name(car(filter)), code))
      return true;
  return false;
}

bool filter_has_code(Value filter, const Code *code) {
  for (Value rest = filter; is_pair(rest); rest = cdr(rest)) {
    Value procedure = is_procedure(car(rest)) ? car(rest) : as_name(car(rest))->procedure;
    if (is_procedure(procedure) && procedure_code(procedure) == code)
      return true;
  }
  return filter_has_all(filter, code);
}

Value filter_variable_of(Value filter, Value procedure) {
  for (; is_pair(filter); filter = cdr(filter))
    if (!is_procedure(car(filter)) && as_name(car(filter))->procedure == procedure)
      return as_name(car(filter))->selector.symbol;
  return VALUE_FALSE;
}

typedef struct DefinitionWalk {
  Name *name;
  CodeVisitor *visit;
  void *context;
} DefinitionWalk;

static void visit_if_defined_as(Vm *vm, Code *code, void *context) {
  const DefinitionWalk *walk = context;
  if (is_defined_as(walk->name, code))
    walk->visit(vm, code, walk->context);
}

static void for_each_definition(Vm *vm, Name *name, CodeVisitor *visit, void *context) {
  if (name->is_plain)
    for_each_code_named(vm, name->selector.symbol, visit, context);
  else
    code_for_each(vm, visit_if_defined_as, &(DefinitionWalk){name, visit, context});
}

void filter_for_each_code(Vm *vm, Value filter, CodeVisitor *visit, void *context) {
  for (; is_pair(filter); filter = cdr(filter)) {
    Value target = car(filter);
    Value procedure = is_procedure(target) ? target : as_name(target)->procedure;
    if (is_procedure(procedure))
      visit(vm, procedure_code(procedure), context);
    if (!is_procedure(target))
      for_each_definition(vm, as_name(target), visit, context);
  }
}

// Following definitions.

static void note_definition(UNUSED Vm *vm, Code *code, void *context) {
  Name *name = context;
  name->known |= is_defined_as(name, code) && is_visible_procedure(code);
}

static void look_up(Vm *vm, Name *name) {
  if (name->selector.kind != SELECT_NAME)
    return;
  Value old = name->procedure;
  Value value = front_lookup(vm, name->selector.symbol);
  if (!is_procedure(value) || !is_visible_procedure(procedure_code(value)))
    value = VALUE_FALSE;
  name->known |= value != VALUE_FALSE;
  if (value == old)
    return;
  name->procedure = value;
  if (old != VALUE_FALSE)
    reselect_code(vm, procedure_code(old));
  if (value != VALUE_FALSE)
    reselect_code(vm, procedure_code(value));
}

static void code_made(Vm *vm, CodeListener *listener, Code *code) {
  Names *names = (Names *)listener;
  for (Name *name = names->first; name; name = name->next)
    note_definition(vm, code, name);
  if (code->origin != ORIGIN_TOPLEVEL || !is_user_code(vm, code))
    return;
  for (Name *name = names->first; name; name = name->next)
    look_up(vm, name);
}

static void destroy_names(Vm *vm, void *state) {
  Names *names = state;
  if (names->listener.made)
    code_remove_listener(vm, &names->listener);
  for (Name *name = names->first, *next; name; name = next) {
    next = name->next;
    free(name);
  }
  for (size_t i = 0; i < SELECTOR_KIND_COUNT; i++)
    map_free(&names->by_symbol[i]);
}

static bool is_plain(Selector selector) {
  const char *text = symbol_name(selector.symbol);
  return selector.kind == SELECT_NAME && !strpbrk(text, "/:") && strcmp(text, "lambda") != 0;
}

static Name *find_name(Vm *vm, Selector selector) {
  static const ExtensionClass class = {sizeof(Names), destroy_names};
  Names *names = vm_extension(vm, &class);
  if (!names->listener.made) {
    names->listener.made = code_made;
    code_add_listener(vm, &names->listener);
  }
  Name *name = map_get(&names->by_symbol[selector.kind], selector.symbol);
  if (name)
    return name;
  name = must_allocate(sizeof *name);
  *name = (Name){vm, selector, VALUE_FALSE, is_plain(selector), .next = names->first};
  names->first = name;
  map_set(&names->by_symbol[selector.kind], pin_symbol(selector.symbol), name);
  heap_add_root(vm, &name->procedure);
  return name;
}

// Making filters.

// A generic function stands for its methods, as its name does.
static Value name_if_generic(Value target) {
  return is_procedure(target) && is_generic(procedure_code(target)) ? procedure_code(target)->name
                                                                    : target;
}

Value make_filter(Vm *vm, Value targets) {
  ListBuilder filter = EMPTY_LIST_BUILDER;
  for (; is_pair(targets); targets = cdr(targets)) {
    Value target = name_if_generic(car(targets));
    if (!is_procedure(target)) {
      Name *name = find_name(vm, selector_of(vm, target));
      name->known = false;
      look_up(vm, name);
      for_each_definition(vm, name, note_definition, name);
      target = (uintptr_t)name;
    }
    list_add(vm, &filter, target);
  }
  return filter.head;
}

Value filter_targets(Vm *vm, Value filter) {
  ListBuilder targets = EMPTY_LIST_BUILDER;
  for (; is_pair(filter); filter = cdr(filter))
    list_add(vm, &targets,
             is_procedure(car(filter)) ? car(filter) : as_name(car(filter))->selector.symbol);
  return targets.head;
}

static bool is_meant(Value target, Value given) {
  if (is_procedure(given))
    return stands_for(target, given);
  return given ==
         (is_procedure(target) ? procedure_code(target)->label : as_name(target)->selector.symbol);
}

Value filter_without(Vm *vm, Value filter, Value target) {
  ListBuilder kept = EMPTY_LIST_BUILDER;
  bool found = false;
  for (Value rest = filter; is_pair(rest); rest = cdr(rest)) {
    if (is_meant(car(rest), name_if_generic(target)))
      found = true;
    else
      list_add(vm, &kept, car(rest));
  }
  return found ? kept.head : filter;
}

// Unknown names.

Value filter_unknown(Vm *vm, Value filter) {
  ListBuilder unknown = EMPTY_LIST_BUILDER;
  for (; is_pair(filter); filter = cdr(filter))
    if (!is_procedure(car(filter)) && !as_name(car(filter))->known)
      list_add(vm, &unknown, car(filter));
  return unknown.head;
}

static void consider_code(Vm *vm, Code *code, void *context) {
  if (code->origin != ORIGIN_USER || !is_symbol(code->label))
    return;
  char *path = code_path(code);
  nearest_consider(context, symbol_name(code->label));
  nearest_consider(context, scratch_copy(vm, path));
  free(path);
}

static void consider_variable(Vm *vm, Value symbol, void *context) {
  if (!front_is_macro(vm, symbol))
    nearest_consider(context, symbol_name(symbol));
}

typedef struct LoopSearch {
  Value name;
  bool found;
} LoopSearch;

static void find_loop(Vm *vm, Code *code, void *context) {
  LoopSearch *search = context;
  if (!is_user_code(vm, code_owner(code)))
    return;
  for (const Code *clause = code; clause; clause = clause->next_clause)
    for (uint32_t pc = 0; pc < clause->length; pc = next_instruction(clause, pc))
      search->found |= clause->bytecode[pc] == OP_LOOP &&
                       clause->constants.items[clause->bytecode[pc + LOOP_NAME]] == search->name;
}

const char *explain_unknown(Vm *vm, Value unknown) {
  Selector selector = as_name(car(unknown))->selector;
  if (selector.kind != SELECT_NAME || selector_is_place(vm, selector))
    return scratch_printf(vm, "there is no procedure %s", selector_phrase(vm, selector));
  Value name = selector.symbol;
  const char *text = bounded_text(vm, name, SHOWN_COLUMNS);
  if (front_is_macro(vm, name))
    return scratch_printf(vm, "%s is syntax, not a procedure", text);
  Value value = front_lookup(vm, name);
  if (is_procedure(value))
    return scratch_printf(vm, "%s cannot be observed: it is %s", text,
                          bounded_text(vm, value, SHOWN_COLUMNS));
  if (value != VALUE_UNBOUND)
    return scratch_printf(vm, "%s is not a procedure: it is %s", text,
                          bounded_text(vm, value, SHOWN_COLUMNS));
  LoopSearch search = {name, false};
  code_for_each(vm, find_loop, &search);
  if (search.found)
    return scratch_printf(vm,
                          "%s is a loop, not a procedure; ,trace with #:loops? #t shows it in the "
                          "procedure around it",
                          text);
  Nearest nearest = {.wanted = symbol_name(name)};
  code_for_each(vm, consider_code, &nearest);
  front_for_each_name(vm, consider_variable, &nearest);
  if (nearest.name)
    nearest.name = bounded_text(vm, intern_c(vm, nearest.name), SHOWN_COLUMNS);
  return scratch_printf(vm, "unknown procedure %s%s", text, nearest_hint(vm, &nearest));
}

void filter_check(Vm *vm, Value filter, Position place) {
  Value unknown = filter_unknown(vm, filter);
  if (unknown == VALUE_NULL)
    return;
  const char *reason = explain_unknown(vm, unknown);
  if (place == NO_POSITION)
    raise_error(vm, ERROR_UNBOUND, VALUE_NULL, "%s", reason);
  raise_error_at(vm, place, ERROR_UNBOUND, VALUE_NULL, "%s", reason);
}

void check_procedure_names(Vm *vm, Value targets, Position place) {
  filter_check(vm, make_filter(vm, targets), place);
}
