// Splicing a `let-syntax`. Each of its macros is defined in the scope around it, under an alias
// that only its own forms are given.
//
// An `include` among those forms gets an alias too, by which it finds the others for what it reads.
#include "vm/front/expand/body.h"
#include "vm/front/expand/scope.h"

typedef struct Aliases {
  Value renaming;
  Map of_names; // To pointers to their aliases.
} Aliases;

static void note_alias(Vm *vm, Aliases *aliases, Value name, Value alias) {
  Value *kept = SCRATCH(vm, Value, 1);
  *kept = alias;
  map_set(&aliases->of_names, name, kept);
}

static bool is_include(Expander *expander, Value identifier) {
  if (strncmp(symbol_name(identifier_symbol(identifier)), "include", strlen("include")) != 0)
    return false;
  Meaning meaning = resolve(expander, identifier);
  return !meaning.local && binding_original(meaning.binding)->kind == BINDING_FORM;
}

// What has none of the names is not copied.
static Value substitute(Expander *expander, Aliases *aliases, Value syntax) {
  Vm *vm = expander->vm;
  if (is_identifier(syntax)) {
    Value name = identifier_name(syntax);
    if (!map_get(&aliases->of_names, name) && is_include(expander, syntax))
      note_alias(vm, aliases, name, make_alias(vm, name, aliases->renaming));
    const Value *alias = map_get(&aliases->of_names, name);
    return alias ? rename_identifier(vm, syntax, *alias, syntax_position(syntax)) : syntax;
  }
  Value content = syntax_content(vm, syntax);
  Value rest = is_vector(content) ? items_of_vector(vm, content) : content;
  if (!is_pair(rest))
    return syntax;
  nest(expander, syntax, 1);
  ListBuilder items = EMPTY_LIST_BUILDER;
  bool differs = false;
  for (; is_pair(rest); rest = cdr(rest)) {
    count_work(expander, sizeof(Pair));
    list_add(vm, &items, substitute(expander, aliases, car(rest)));
    differs |= car(items.last) != car(rest);
  }
  Value tail = rest == VALUE_NULL ? rest : substitute(expander, aliases, rest);
  unnest(expander, 1);
  if (!differs && tail == rest)
    return syntax;
  list_finish(&items, tail);
  return make_syntax(vm, is_vector(content) ? vector_of_items(vm, items.head) : items.head,
                     syntax_position(syntax));
}

static Items open_macro_binding(Expander *expander, Value syntax) {
  static const char expected[] = "a binding (name rules)";
  Items parts = open_list(expander, syntax, expected);
  if (parts.count != 2 || !is_identifier(parts.at[0]))
    raise_expected(expander, syntax, expected);
  return parts;
}

Value splice_let_syntax(Expander *expander, const Use *use) {
  Vm *vm = expander->vm;
  Items bindings = open_list(expander, use->operands.at[0], "a list of bindings");
  Value renaming = make_renaming(vm, expander->environment, expander->depth);
  ((Renaming *)as_object(renaming))->is_transparent = VALUE_TRUE;
  Aliases aliases = {renaming, scratch_map(vm)};
  for (size_t i = 0; i < bindings.count; i++) {
    Value name = identifier_name(open_macro_binding(expander, bindings.at[i]).at[0]);
    note_alias(vm, &aliases, name, make_alias(vm, name, renaming));
  }
  ListBuilder forms = EMPTY_LIST_BUILDER;
  for (size_t i = 0; i < bindings.count; i++) {
    Items parts = open_macro_binding(expander, bindings.at[i]);
    bool is_recursive = use->form->id == FORM_LETREC_SYNTAX;
    Value definition =
        LIST(vm, system_identifier(vm, "define-syntax", use->position),
             substitute(expander, &aliases, parts.at[0]),
             is_recursive ? substitute(expander, &aliases, parts.at[1]) : parts.at[1]);
    list_add(vm, &forms, make_syntax(vm, definition, syntax_position(bindings.at[i])));
  }
  for (size_t i = 1; i < use->operands.count; i++)
    list_add(vm, &forms, substitute(expander, &aliases, use->operands.at[i]));
  return forms.head;
}

Value within_let_syntax(Expander *expander, Value keyword_name, Value forms) {
  if (is_symbol(keyword_name))
    return forms;
  const Alias *keyword = as_object(keyword_name);
  const Renaming *renaming = as_object(keyword->renaming);
  forms = within_let_syntax(expander, keyword->inner, forms);
  if (renaming->is_transparent == VALUE_FALSE)
    return forms;
  Aliases aliases = {keyword->renaming, scratch_map(expander->vm)};
  for (Value name = renaming->newest; name != VALUE_FALSE;) {
    const Alias *alias = as_object(name);
    note_alias(expander->vm, &aliases, alias->inner, name);
    name = alias->previous;
  }
  ListBuilder adopted = EMPTY_LIST_BUILDER;
  for (; is_pair(forms); forms = cdr(forms))
    list_add(expander->vm, &adopted, substitute(expander, &aliases, car(forms)));
  return adopted.head;
}
