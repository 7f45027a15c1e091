// Constructors for the nodes of ast.h.
#pragma once

#include "vm/front/expand/expander.h"

Ast *new_tree(Expander *expander, AstKind kind, Position position);

// An array of trees in scratch memory.
Ast **new_trees(Expander *expander, size_t count);
Ast **copy_trees(Expander *expander, size_t count, Ast *const *trees);

// The two arguments `count, trees`, from the trees themselves.
#define TREES(expander, ...)          \
  COUNT_OF(((Ast *[]){__VA_ARGS__})), \
      copy_trees(expander, COUNT_OF(((Ast *[]){__VA_ARGS__})), (Ast *[]){__VA_ARGS__})

typedef ARRAY(Ast *) Trees;

// These two give back their tree. The first says that it is all of the form at `position`, if that
// is not NO_POSITION; the second, that the tests of an `if` or `or` are those of this keyword's
// user.
Ast *written_in(Ast *tree, Position position);
Ast *choice_of(Ast *tree, Value keyword);

// A variable that users do not see.
Variable *new_temporary(Expander *expander);

// These keep the arrays that they are given.

Ast *constant_tree(Expander *expander, Value constant, Position position);
Ast *local_tree(Expander *expander, Variable *variable, Position position);
Ast *if_tree(Expander *expander, Ast *test, Ast *consequent, Ast *alternative, Position position);

// `kind` is AST_OR or AST_SEQUENCE. A single item stands for itself.
Ast *list_tree(Expander *expander, AstKind kind, Position position, size_t count, Ast **items);

Ast *call_tree(Expander *expander, Ast *procedure, Position position, size_t count,
               Ast **arguments);

// A call of a system procedure that is the implementation's business, and so fires no probe.
Ast *system_call_tree(Expander *expander, const char *name, Position position, size_t count,
                      Ast **arguments);

#define SYSTEM_CALL(expander, name, position, ...) \
  system_call_tree(expander, name, position, TREES(expander, __VA_ARGS__))

// A call that raises an error, kept out of tail position so that the error has its place.
Ast *failure_tree(Expander *expander, Ast *call);

// Makes the tree's value one object for all its results, and gives the tree back.
Ast *keeping_values(Ast *tree);

// Returns the results that such an object, in a variable, stands for.
Ast *give_values_tree(Expander *expander, Variable *result, Position position);

// The same values, with the frame kept while they are computed.
Ast *outside_tail_position(Expander *expander, Ast *tree);

// The same for the body of a thunk that C calls, which takes the object as it is.
Ast *result_for_c(Expander *expander, Ast *tree);

// With room for `count` variables and values, which the caller fills in, as it does the body.
Ast *let_tree(Expander *expander, AstKind kind, size_t count, Position position);
Ast *let_one_tree(Expander *expander, Variable *variable, Ast *value, Ast *body, Position position);

// An anonymous procedure with room for `clause_count` clauses.
Ast *lambda_tree(Expander *expander, CodeOrigin origin, size_t clause_count, Position position);

// The same for the use of a keyword such as `lambda`.
Ast *keyword_lambda_tree(Expander *expander, Value keyword, size_t clause_count, Position position);

// Gives an AST_LAMBDA the name that programs see.
void name_lambda(Ast *lambda, Value identifier);

// It has the module and the definition that are being expanded.
Provenance *new_provenance(Expander *expander);

// A procedure that a built-in form puts around code, so as to pass it on.
Ast *wrapper_tree(Expander *expander, AstClause clause, Position position);
