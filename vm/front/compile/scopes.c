// Scope analysis, in two walks: the first finds assignments and loops and orders each `letrec`;
// the second, which then knows where procedures begin, finds their free variables.
#include "vm/front/compile/scopes.h"

#include "vm/object/heap.h"

typedef struct Walk {
  Vm *vm;
  ProcedureFacts *procedure;
} Walk;

typedef void Visitor(Walk *walk, Ast *tree);

static void visit_all(Walk *walk, Ast **trees, size_t count, Visitor *visit) {
  for (size_t i = 0; i < count; i++)
    visit(walk, trees[i]);
}

// Visits each child but the next link, which is left to the caller's loop.
static void visit_children(Walk *walk, Ast *tree, Visitor *visit) {
  switch (tree->kind) {
  case AST_CONSTANT:
  case AST_LOCAL:
  case AST_GLOBAL:
    break;
  case AST_SET_LOCAL:
    visit(walk, tree->local.value);
    break;
  case AST_SET_GLOBAL:
  case AST_DEFINE:
    visit(walk, tree->global.value);
    break;
  case AST_IF:
    visit(walk, tree->branch.test);
    visit(walk, side_arm(tree));
    break;
  case AST_OR:
    visit_all(walk, tree->list.items, tree->list.count - 1, visit);
    break;
  case AST_SEQUENCE:
    visit_all(walk, tree->list.items, tree->list.count, visit);
    break;
  case AST_LAMBDA:
    for (size_t i = 0; i < tree->lambda.clause_count; i++)
      visit(walk, tree->lambda.clauses[i].body);
    break;
  case AST_CALL:
    visit(walk, tree->call.procedure);
    visit_all(walk, tree->call.arguments, tree->call.count, visit);
    break;
  case AST_LET:
    visit_all(walk, tree->let.values, tree->let.count, visit);
    break;
  case AST_LETREC:
  case AST_NAMED_LET:
    visit_all(walk, tree->let.values, tree->let.count, visit);
    visit(walk, tree->let.body);
    break;
  }
}

static void declare(Walk *walk, Variable **variables, size_t count) {
  for (size_t i = 0; i < count; i++) {
    if (!variables[i])
      continue;
    if (!variables[i]->facts)
      variables[i]->facts = SCRATCH(walk->vm, VariableFacts, 1);
    variables[i]->facts->owner = walk->procedure;
  }
}

static void declare_bound_by(Walk *walk, Ast *tree) {
  if (tree->kind == AST_LAMBDA) {
    for (size_t i = 0; i < tree->lambda.clause_count; i++) {
      const AstClause *clause = &tree->lambda.clauses[i];
      declare(walk, clause->parameters, clause->required + clause->has_rest);
    }
  } else if (tree->kind == AST_LET || tree->kind == AST_LETREC || tree->kind == AST_NAMED_LET) {
    declare(walk, tree->let.variables, tree->let.count);
    if (tree->kind == AST_NAMED_LET)
      declare(walk, &tree->let.name, 1);
  }
}

// Loops.

static bool could_jump(const Ast *call, const Ast *loop) {
  const Ast *procedure = call->call.procedure;
  return procedure->kind == AST_LOCAL && procedure->local.variable == loop->let.name &&
         call->call.count == loop->let.count;
}

// Counts the calls in tail position of `tree` that could be jumps to `loop`.
static size_t count_jumps(const Ast *tree, const Ast *loop) {
  size_t count = 0;
  for (; tree; tree = next_link(tree)) {
    if (tree->kind == AST_IF)
      count += count_jumps(side_arm(tree), loop);
    else if (tree->kind == AST_SEQUENCE)
      count += count_jumps(tree->list.items[tree->list.count - 1], loop);
    else if (tree->kind == AST_LETREC || tree->kind == AST_NAMED_LET)
      count += count_jumps(tree->let.body, loop);
    else if (tree->kind == AST_CALL)
      count += could_jump(tree, loop);
  }
  return count;
}

static Ast *new_tree(Vm *vm, AstKind kind, Position position) {
  Ast *tree = SCRATCH(vm, Ast, 1);
  tree->kind = kind;
  tree->position = position;
  return tree;
}

// (let name ((variable value) ...) body) becomes
// (letrec ((name (lambda (variable ...) body))) (name value ...)).
static void rewrite_as_procedure(Vm *vm, Ast *tree) {
  Ast *lambda = new_tree(vm, AST_LAMBDA, tree->position);
  lambda->lambda.name = tree->let.name->name;
  lambda->lambda.origin = tree->let.origin;
  lambda->lambda.provenance = tree->let.provenance;
  lambda->lambda.clause_count = 1;
  lambda->lambda.clauses = SCRATCH(vm, AstClause, 1);
  lambda->lambda.clauses[0] =
      (AstClause){tree->let.variables, (uint32_t)tree->let.count, false, tree->let.body, NULL};

  Ast *call = new_tree(vm, AST_CALL, tree->position);
  call->call.procedure = new_tree(vm, AST_LOCAL, tree->position);
  call->call.procedure->local.variable = tree->let.name;
  call->call.arguments = tree->let.values;
  call->call.count = tree->let.count;

  tree->kind = AST_LETREC;
  tree->let.count = 1;
  tree->let.variables = &tree->let.name;
  tree->let.values = SCRATCH(vm, Ast *, 1);
  tree->let.values[0] = lambda;
  tree->let.body = call;
}

// Ordering a `letrec`. Other values keep their order, and each procedure is put off until one of
// them can reach it. Then a variable needs a box only if it may really be used too early.

typedef struct Binding {
  ARRAY(size_t) mentions; // The other bindings that its value mentions.
  bool placed;
} Binding;

typedef struct Letrec {
  Ast *tree;
  Binding *bindings;
  Binding *current; // Whose value is being walked; null in the body.
  size_t *order;
  size_t placed_count;
} Letrec;

static void place(Letrec *letrec, size_t index) {
  letrec->bindings[index].placed = true;
  letrec->order[letrec->placed_count++] = index;
}

static void place_mentioned(Letrec *letrec, const Binding *binding) {
  for (size_t i = 0; i < binding->mentions.count; i++) {
    size_t index = binding->mentions.items[i];
    if (letrec->bindings[index].placed)
      continue;
    if (binds_procedure(letrec->tree, index))
      place(letrec, index);
    else
      letrec->tree->let.variables[index]->facts->early = true;
  }
}

static void order_bindings(Vm *vm, Letrec *letrec) {
  Ast *tree = letrec->tree;
  size_t count = tree->let.count;
  for (size_t i = 0; i < count; i++) {
    if (binds_procedure(tree, i))
      continue;
    size_t next = letrec->placed_count;
    place_mentioned(letrec, &letrec->bindings[i]);
    while (next < letrec->placed_count)
      place_mentioned(letrec, &letrec->bindings[letrec->order[next++]]);
    place(letrec, i);
  }
  for (size_t i = 0; i < count; i++) {
    if (!letrec->bindings[i].placed)
      place(letrec, i);
  }

  Variable **variables = SCRATCH(vm, Variable *, count);
  Ast **values = SCRATCH(vm, Ast *, count);
  for (size_t i = 0; i < count; i++) {
    variables[i] = tree->let.variables[letrec->order[i]];
    values[i] = tree->let.values[letrec->order[i]];
  }
  tree->let.variables = variables;
  tree->let.values = values;
}

// Whether computing the value may run other code, and so capture a continuation.
static bool may_call(const Ast *value) {
  return value->kind != AST_LAMBDA && value->kind != AST_CONSTANT && value->kind != AST_LOCAL &&
         value->kind != AST_GLOBAL;
}

// A variable that is never assigned, and whose value is the same each time, is left as it is.
static void find_reinitialised(const Ast *tree) {
  bool may_be_reentered = false;
  for (size_t i = 0; i < tree->let.count; i++)
    may_be_reentered |= may_call(tree->let.values[i]);
  for (size_t i = 0; may_be_reentered && i < tree->let.count; i++) {
    VariableFacts *facts = tree->let.variables[i]->facts;
    facts->reinitialised = facts->assigned || may_call(tree->let.values[i]);
  }
}

// The first walk.

static void find_uses(Walk *walk, Ast *tree);

static void find_uses_in_letrec(Walk *walk, Ast *tree) {
  size_t count = tree->let.count;
  Letrec *letrec = SCRATCH(walk->vm, Letrec, 1);
  letrec->tree = tree;
  letrec->bindings = SCRATCH(walk->vm, Binding, count);
  letrec->order = SCRATCH(walk->vm, size_t, count);
  for (size_t i = 0; i < count; i++) {
    if (tree->let.variables[i]) {
      tree->let.variables[i]->facts->letrec = letrec;
      tree->let.variables[i]->facts->binding = i;
    }
  }
  for (size_t i = 0; i < count; i++) {
    letrec->current = &letrec->bindings[i];
    find_uses(walk, tree->let.values[i]);
  }
  letrec->current = NULL;
  find_uses(walk, tree->let.body);
  order_bindings(walk->vm, letrec);
  if (tree->let.is_parallel)
    find_reinitialised(tree);
}

static void find_uses_in_link(Walk *walk, Ast *tree) {
  declare_bound_by(walk, tree);
  if (tree->kind == AST_LETREC) {
    find_uses_in_letrec(walk, tree);
    return;
  }
  visit_children(walk, tree, find_uses);
  if (tree->kind == AST_LOCAL || tree->kind == AST_SET_LOCAL) {
    VariableFacts *facts = tree->local.variable->facts;
    facts->references++;
    facts->assigned |= tree->kind == AST_SET_LOCAL;
    if (facts->letrec && facts->letrec->current)
      SCRATCH_PUSH(walk->vm, facts->letrec->current->mentions, facts->binding);
  } else if (tree->kind == AST_NAMED_LET) {
    VariableFacts *name = tree->let.name->facts;
    if (count_jumps(tree->let.body, tree) != name->references) {
      name->early = name->assigned;
      rewrite_as_procedure(walk->vm, tree);
    }
  }
}

static void find_uses(Walk *walk, Ast *tree) {
  for (; tree; tree = next_link(tree))
    find_uses_in_link(walk, tree);
}

// The second walk.

static bool add_free(Vm *vm, ProcedureFacts *procedure, Variable *variable) {
  for (size_t i = procedure->free.count; i-- > 0;) {
    if (procedure->free.items[i] == variable)
      return false;
  }
  SCRATCH_PUSH(vm, procedure->free, variable);
  return true;
}

static void find_free(Walk *walk, Ast *tree);

static void find_free_in_link(Walk *walk, Ast *tree) {
  Walk inner = *walk;
  if (tree->kind == AST_LAMBDA) {
    inner.procedure = tree->lambda.facts = SCRATCH(walk->vm, ProcedureFacts, 1);
    inner.procedure->outer = walk->procedure;
  } else if (tree->kind == AST_LOCAL || tree->kind == AST_SET_LOCAL) {
    Variable *variable = tree->local.variable;
    ProcedureFacts *user = walk->procedure;
    while (user && user != variable->facts->owner && add_free(walk->vm, user, variable))
      user = user->outer;
  }
  declare_bound_by(&inner, tree);
  visit_children(&inner, tree, find_free);
}

static void find_free(Walk *walk, Ast *tree) {
  for (; tree; tree = next_link(tree))
    find_free_in_link(walk, tree);
}

void analyse_scopes(Vm *vm, Ast *lambda) {
  Walk walk = {vm, NULL};
  find_uses(&walk, lambda);
  find_free(&walk, lambda);
}
