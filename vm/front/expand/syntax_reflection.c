// What a program can ask about syntax: its place, what an identifier means, and its expansion.
#include "vm/exec/builtin.h"
#include "vm/exec/frame.h"
#include "vm/front/expand/body.h"
#include "vm/front/expand/rules.h"
#include "vm/front/expand/transformer.h"
#include "vm/front/expand/unexpand.h"
#include "vm/front/module/current.h"
#include "vm/front/module/library.h"

BUILTIN(is_syntax, "%syntax:syntax?", 1, 1, "object", "Whether it is a syntax object.") {
  return make_boolean(is_syntax(argv[0]));
}

// As in Guile, a form that a macro's template introduced is where that macro was used.
static Position reported_position(Vm *vm, Value syntax) {
  Value content = syntax_content(vm, syntax);
  Value head = is_pair(content) ? car(content) : syntax;
  Position use = is_identifier(head) ? macro_use_position(head) : NO_POSITION;
  return use != NO_POSITION ? use : syntax_position(syntax);
}

BUILTIN(syntax_sourcev, "%syntax:syntax-sourcev", 1, 1, "syntax",
        "A vector of its file, its line and its column, which count from 0; or #f.") {
  Position position = reported_position(vm, wrap_syntax(current_transformation(vm), argv[0]));
  SourceId source = position_source(position);
  if (!position_is_user(vm, position))
    return VALUE_FALSE;
  Value file =
      source_has_filename(vm, source) ? string_from_c(vm, source_name(vm, source)) : VALUE_FALSE;
  return vector_of_items(vm, LIST(vm, file, make_fixnum((int64_t)position_line(position) - 1),
                                  make_fixnum((int64_t)position_column(position) - 1)));
}

static Value described(Vm *vm, const char *kind, Value detail) {
  return cons(vm, intern_c(vm, kind), detail);
}

CONTROL_BUILTIN(identifier_meaning, "%identifier-meaning", 1, 1, "identifier",
                "A pair of the kind of its binding, and what syntax-local-binding gives with it.") {
  Value identifier = identifier_argument(vm, argv, 0);
  Expander *expander = current_transformation(vm)->expander;
  Value macro = named_macro(expander, identifier);
  Meaning meaning = resolve(expander, identifier);
  if (macro != VALUE_FALSE)
    return described(vm, "macro", macro);
  if (meaning.local)
    return described(vm, meaning.local->is_pattern ? "pattern-variable" : "lexical",
                     local_token(vm, meaning.local));
  if (binding_original(meaning.binding)->kind == BINDING_FORM)
    return described(vm, "other", VALUE_FALSE);
  return described(
      vm, "global",
      cons(vm, identifier_symbol(identifier), ensure_module_name(vm, meaning.environment)));
}

CONTROL_BUILTIN(syntax_module, "%syntax:syntax-module", 1, 1, "identifier",
                "The name of the module where it was written, or #f.") {
  Value identifier = identifier_argument(vm, argv, 0);
  return ensure_module_name(vm, home_environment(current_transformation(vm)->expander, identifier));
}

BUILTIN(locally_bound_identifiers, "%syntax:syntax-locally-bound-identifiers", 1, 1, "identifier",
        "The identifiers that are bound locally where it stands, outermost first.") {
  Value context = identifier_argument(vm, argv, 0);
  Value identifiers = VALUE_NULL;
  for (const Local *local = current_transformation(vm)->expander->newest; local;
       local = local->previous) {
    Value plain = make_syntax(vm, name_symbol(local->name), syntax_position(context));
    identifiers =
        cons(vm, rename_identifier(vm, plain, local->name, syntax_position(context)), identifiers);
  }
  return identifiers;
}

CONTROL_BUILTIN(apply_rules, "%apply-rules", 2, 2, "rules syntax",
                "The expansion of one use of a syntax-rules macro.") {
  Transformation *transformation = current_transformation(vm);
  Value use = wrap_syntax(transformation, argv[1]);
  if (!is_pair(syntax_content(vm, use)))
    raise_syntax_error(transformation->expander, use, "%s is syntax, not a variable",
                       syntax_text(transformation->expander, use));
  return apply_rules(transformation->expander, argv[0], use);
}

CONTROL_BUILTIN(macroexpand, "macroexpand", 1, 1, "form",
                "The form with its macros expanded in the current module, as a datum.") {
  Value form = syntax_from_datum(vm, argv[0], user_position(vm));
  ban_collection(vm);
  Value expansion = expand_to_datum(vm, current_module(vm), form);
  allow_collection(vm);
  return expansion;
}
