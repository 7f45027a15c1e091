// The core language as Scheme data again.
//
// It takes two passes over the tree. The first finds the variables whose names would capture a
// reference to something else, and the second gives those new names.
#include "vm/front/expand/unexpand.h"

#include "vm/base/assert.h"
#include "vm/front/expand/body.h"
#include "vm/object/scratch_text.h"

// A variable, while it is in scope and after.
typedef struct Shown {
  Value symbol;
  bool needs_number;
  struct Shown *hidden; // The next variable in scope that has the same name.
} Shown;

typedef struct Unexpander {
  Vm *vm;
  Map variables; // From each Variable to its Shown.
  Map in_scope;  // From each symbol to the innermost Shown.
  size_t numbers;
} Unexpander;

static Value show(Unexpander *unexpander, const Ast *tree);

// Notes a reference by this name to `wanted`, or to a global if that is null.
static void refer(Unexpander *unexpander, Value symbol, const Shown *wanted) {
  Shown *shown = map_get(&unexpander->in_scope, symbol);
  for (; shown && shown != wanted; shown = shown->hidden)
    shown->needs_number = true;
}

static Value global_name(Unexpander *unexpander, Value symbol) {
  refer(unexpander, symbol, NULL);
  return symbol;
}

static Value local_name(Unexpander *unexpander, const Variable *variable) {
  const Shown *shown = map_get(&unexpander->variables, (uintptr_t)variable);
  refer(unexpander, shown->symbol, shown);
  return shown->symbol;
}

static Value form(Unexpander *unexpander, const char *keyword, Value operands) {
  Vm *vm = unexpander->vm;
  return cons(vm, global_name(unexpander, intern_c(vm, keyword)), operands);
}

#define FORM(unexpander, keyword, ...) \
  form(unexpander, keyword, LIST((unexpander)->vm, __VA_ARGS__))

static void bind(Unexpander *unexpander, const Variable *variable) {
  Vm *vm = unexpander->vm;
  Shown *shown = map_get(&unexpander->variables, (uintptr_t)variable);
  if (!shown) {
    shown = SCRATCH(vm, Shown, 1);
    shown->needs_number = variable->name == VALUE_FALSE;
    shown->symbol = shown->needs_number ? intern_c(vm, "t") : variable->name;
    map_set(&unexpander->variables, (uintptr_t)variable, shown);
  } else if (shown->needs_number) {
    const char *name = symbol_name(shown->symbol);
    shown->symbol = intern_c(vm, scratch_printf(vm, "%s.%zu", name, ++unexpander->numbers));
  }
  shown->hidden = map_get(&unexpander->in_scope, shown->symbol);
  map_set(&unexpander->in_scope, shown->symbol, shown);
}

static void bind_all(Unexpander *unexpander, Variable *const *variables, size_t count) {
  for (size_t i = 0; i < count; i++)
    if (variables[i])
      bind(unexpander, variables[i]);
}

static void unbind_all(Unexpander *unexpander, Variable *const *variables, size_t count) {
  for (size_t i = count; i > 0; i--) {
    const Shown *shown = map_get(&unexpander->variables, (uintptr_t)variables[i - 1]);
    if (shown)
      map_set(&unexpander->in_scope, shown->symbol, shown->hidden);
  }
}

static Value show_each(Unexpander *unexpander, Ast *const *trees, size_t count) {
  ListBuilder list = EMPTY_LIST_BUILDER;
  for (size_t i = 0; i < count; i++)
    list_add(unexpander->vm, &list, show(unexpander, trees[i]));
  return list.head;
}

static Value show_body(Unexpander *unexpander, const Ast *tree);

// An AST_LETREC, as the definitions and expressions of a body.
static Value show_definitions(Unexpander *unexpander, const Ast *tree) {
  ListBuilder forms = EMPTY_LIST_BUILDER;
  bind_all(unexpander, tree->let.variables, tree->let.count);
  for (size_t i = 0; i < tree->let.count; i++) {
    const Variable *variable = tree->let.variables[i];
    Value value = show(unexpander, tree->let.values[i]);
    list_add(unexpander->vm, &forms,
             variable ? FORM(unexpander, "define", local_name(unexpander, variable), value)
                      : value);
  }
  if (tree->let.body && tree->let.body->kind == AST_LETREC)
    list_add(unexpander->vm, &forms, show(unexpander, tree->let.body));
  else if (tree->let.body)
    list_finish(&forms, show_body(unexpander, tree->let.body));
  unbind_all(unexpander, tree->let.variables, tree->let.count);
  return forms.head;
}

static Value show_body(Unexpander *unexpander, const Ast *tree) {
  if (tree->kind == AST_SEQUENCE)
    return show_each(unexpander, tree->list.items, tree->list.count);
  if (tree->kind == AST_LETREC)
    return show_definitions(unexpander, tree);
  return cons(unexpander->vm, show(unexpander, tree), VALUE_NULL);
}

static Value show_clause(Unexpander *unexpander, const AstClause *clause) {
  size_t count = clause->required + clause->has_rest;
  bind_all(unexpander, clause->parameters, count);
  ListBuilder names = EMPTY_LIST_BUILDER;
  for (size_t i = 0; i < clause->required; i++)
    list_add(unexpander->vm, &names, local_name(unexpander, clause->parameters[i]));
  if (clause->has_rest)
    list_finish(&names, local_name(unexpander, clause->parameters[clause->required]));
  Value body = show_body(unexpander, clause->body);
  unbind_all(unexpander, clause->parameters, count);
  return cons(unexpander->vm, names.head, body);
}

static Value show_lambda(Unexpander *unexpander, const Ast *tree) {
  if (tree->lambda.clause_count == 1)
    return form(unexpander, "lambda", show_clause(unexpander, tree->lambda.clauses));
  ListBuilder clauses = EMPTY_LIST_BUILDER;
  for (size_t i = 0; i < tree->lambda.clause_count; i++)
    list_add(unexpander->vm, &clauses, show_clause(unexpander, &tree->lambda.clauses[i]));
  return form(unexpander, "case-lambda", clauses.head);
}

// A `let` as far as its body. Its variables stay bound until end_let().
static Value begin_let(Unexpander *unexpander, const Ast *tree) {
  Vm *vm = unexpander->vm;
  bool is_named = tree->kind == AST_NAMED_LET;
  Value head = form(unexpander, "let", VALUE_NULL);
  Value values = show_each(unexpander, tree->let.values, tree->let.count);
  bind_all(unexpander, &tree->let.name, is_named);
  Value name = is_named ? local_name(unexpander, tree->let.name) : VALUE_FALSE;
  bind_all(unexpander, tree->let.variables, tree->let.count);
  ListBuilder bindings = EMPTY_LIST_BUILDER;
  for (size_t i = 0; i < tree->let.count; i++, values = cdr(values))
    list_add(vm, &bindings, LIST(vm, local_name(unexpander, tree->let.variables[i]), car(values)));
  as_pair(head)->cdr = is_named ? LIST(vm, name, bindings.head) : LIST(vm, bindings.head);
  return head;
}

static void end_let(Unexpander *unexpander, const Ast *tree) {
  unbind_all(unexpander, tree->let.variables, tree->let.count);
  unbind_all(unexpander, &tree->let.name, tree->kind == AST_NAMED_LET);
}

static Value show_constant(Unexpander *unexpander, Value constant) {
  if (constant == VALUE_UNSPECIFIED)
    return FORM(unexpander, "if", VALUE_FALSE, VALUE_FALSE);
  bool needs_quote = is_symbol(constant) || is_pair(constant) || constant == VALUE_NULL;
  return needs_quote ? FORM(unexpander, "quote", constant) : constant;
}

// The pair that holds a list's item.
static Pair *pair_at(Value list, size_t index) {
  for (; index > 0; index--)
    list = cdr(list);
  return as_pair(list);
}

// These three put a form in the hole, and return the hole for its next link; or null if the form is
// whole.

static Value *show_if(Unexpander *unexpander, const Ast *tree, Value *hole) {
  Value test = show(unexpander, tree->branch.test);
  const Ast *side = side_arm(tree);
  if (side == tree->branch.consequent) {
    *hole = FORM(unexpander, "if", test, show(unexpander, side), VALUE_FALSE);
    return &pair_at(*hole, 3)->car;
  }
  *hole = side->constant == VALUE_UNSPECIFIED
              ? FORM(unexpander, "if", test, VALUE_FALSE)
              : FORM(unexpander, "if", test, VALUE_FALSE, show(unexpander, side));
  return &pair_at(*hole, 2)->car;
}

static Value *show_or(Unexpander *unexpander, const Ast *tree, Value *hole) {
  size_t before_link = tree->list.count - 1;
  *hole = form(unexpander, "or", show_each(unexpander, tree->list.items, before_link));
  Value last = pair_at(*hole, before_link)->cdr = LIST(unexpander->vm, VALUE_FALSE);
  return &as_pair(last)->car;
}

static Value *show_let(Unexpander *unexpander, const Ast *tree, Value *hole) {
  *hole = begin_let(unexpander, tree);
  Pair *bindings = pair_at(*hole, tree->kind == AST_NAMED_LET ? 2 : 1);
  const Ast *body = tree->let.body;
  if (!next_link(tree) || !next_link(body)) {
    bindings->cdr = show_body(unexpander, body);
    return NULL;
  }
  bindings->cdr = LIST(unexpander->vm, VALUE_FALSE);
  return &as_pair(bindings->cdr)->car;
}

// A form that no chain runs through.
static Value show_whole(Unexpander *unexpander, const Ast *tree) {
  Vm *vm = unexpander->vm;
  switch (tree->kind) {
  case AST_CONSTANT:
    return show_constant(unexpander, tree->constant);
  case AST_LOCAL:
    return local_name(unexpander, tree->local.variable);
  case AST_GLOBAL:
    return global_name(unexpander, tree->global.cell->name);
  case AST_SET_LOCAL:
    return FORM(unexpander, "set!", local_name(unexpander, tree->local.variable),
                show(unexpander, tree->local.value));
  case AST_SET_GLOBAL:
  case AST_DEFINE:
    return FORM(unexpander, tree->kind == AST_DEFINE ? "define" : "set!",
                global_name(unexpander, tree->global.cell->name),
                show(unexpander, tree->global.value));
  case AST_SEQUENCE:
    return form(unexpander, "begin", show_each(unexpander, tree->list.items, tree->list.count));
  case AST_LAMBDA:
    return show_lambda(unexpander, tree);
  case AST_CALL: {
    Value procedure = show(unexpander, tree->call.procedure);
    return cons(vm, procedure, show_each(unexpander, tree->call.arguments, tree->call.count));
  }
  case AST_LETREC:
    return form(unexpander, "let", cons(vm, VALUE_NULL, show_definitions(unexpander, tree)));
  case AST_IF:
  case AST_OR:
  case AST_LET:
  case AST_NAMED_LET:
    break;
  }
  UNREACHABLE();
}

static Value show(Unexpander *unexpander, const Ast *tree) {
  Value shown;
  ARRAY(const Ast *) lets = {0};
  for (Value *hole = &shown; hole; tree = next_link(tree)) {
    if (tree->kind == AST_IF) {
      hole = show_if(unexpander, tree, hole);
    } else if (tree->kind == AST_OR) {
      hole = show_or(unexpander, tree, hole);
    } else if (tree->kind == AST_LET || tree->kind == AST_NAMED_LET) {
      SCRATCH_PUSH(unexpander->vm, lets, tree);
      hole = show_let(unexpander, tree, hole);
    } else {
      *hole = show_whole(unexpander, tree);
      hole = NULL;
    }
  }
  while (lets.count > 0)
    end_let(unexpander, lets.items[--lets.count]);
  return shown;
}

// Takes what expand_for_show() makes.
static Value unexpand(Vm *vm, const Ast *tree) {
  Unexpander unexpander = {vm, .variables = scratch_map(vm), .in_scope = scratch_map(vm)};
  show_definitions(&unexpander, tree);
  Value forms = show_definitions(&unexpander, tree);
  return list_length(forms) == 1 ? car(forms) : form(&unexpander, "begin", forms);
}

Value expand_to_datum(Vm *vm, Environment *environment, Value form) {
  Expander expander = expander_start(vm, environment);
  const SpecialForm *special = expand_head(&expander, &form);
  if (special && (special->expand == expand_module_command ||
                  (!special->expand && !special->splice && special->id != FORM_DEFINE)))
    return syntax_to_datum(vm, form);
  return unexpand(vm, expand_for_show(&expander, form));
}
