// Hygiene, by renaming: what an identifier means where it stands.
//
// Each use of a macro gives the identifiers of its template new names, called aliases. A binding
// form binds a name, so it captures only identifiers that came from the same step. An alias that
// nothing binds means what the name inside it meant where the macro was defined.
//
// That place is always a scope that is still open, since expansion is depth first and a local macro
// cannot leave its scope. So a scope is known by its depth alone, and each name has one stack of
// bindings: looking it up takes constant time.
#pragma once

#include "vm/front/expand/expander.h"
#include "vm/front/front.h"

// One use of a macro, and where the macro was defined.
typedef struct Renaming {
  InternalHeader header;
  Environment *environment;
  Value keeper;         // Of the environment.
  Value depth;          // A fixnum; 0 is the top level.
  Value newest;         // The last alias that it made, or #f.
  Value use;            // A fixnum: see macro_use_position().
  Value is_transparent; // A boolean. If true, its aliases pass for their names as a context.
} Renaming;

typedef struct Alias {
  InternalHeader header;
  Value inner; // A symbol or an alias.
  Value renaming;
  Value previous;      // The alias that the renaming made before it, or #f.
  Binding *definition; // Set if it was defined at a top level, where no other name can reach it.
  Value keeper;        // Of the definition.
} Alias;

Value make_renaming(Vm *vm, Environment *environment, uint32_t depth);

// The same for one use of a macro, which is a syntax object; or #f, outside any.
Value renaming_for_use(Vm *vm, const Renaming *home, Value use);

// If a macro's template introduced the identifier, where the user's own text used that macro, or
// the macro that led to it. Otherwise NO_POSITION.
Position macro_use_position(Value identifier);

// A new alias of a name.
Value make_alias(Vm *vm, Value name, Value renaming);

// The same, unless the renaming has made one of that name already.
Value shared_alias(Vm *vm, Value name, Value renaming);

// The name that `symbol` would have, had it been written beside the name `context`. That may be #f.
// No context leads to Sonde's internal procedures, which do not check their arguments.
Value name_beside(Vm *vm, Value context, Value symbol);

// The symbol that a name is, or is an alias of.
Value name_symbol(Value name);

// The environment of the macro that brought the identifier, or else the expander's.
Environment *home_environment(Expander *expander, Value identifier);

// `identifier`, with another name and position.
Value rename_identifier(Vm *vm, Value identifier, Value name, Position position);

// `identifier`, renamed so that it means this binding.
Value identifier_for_binding(Expander *expander, Value identifier, Binding *binding);

// Whether a built-in macro introduced it.
bool is_system_identifier(Value identifier);

// Whether the syntax is an identifier that no macro introduced.
bool is_users_identifier(Value syntax);

typedef struct Local {
  Value name;
  uint32_t depth;
  Variable *variable; // Null for a macro.
  Value macro;
  bool is_used; // Of a variable.
  // A pattern variable of `syntax-case` is a slot, a fixnum, of the vector in `variable`.
  bool is_pattern;
  Value slot;
  size_t ellipses;
  struct Local *hidden;   // The next binding of the same name.
  struct Local *previous; // The one that was bound before it.
} Local;

// A symbol that stands for this binding and no other that is in scope.
Value local_token(Vm *vm, const Local *local);

void open_scope(Expander *expander);
void close_scope(Expander *expander);

// These bind in the innermost scope, where the name must be new.
Variable *bind_variable(Expander *expander, Value identifier);
Local *bind_local(Expander *expander, Value identifier);

// The binding that a top-level definition of `identifier` sets.
Binding *toplevel_binding(Expander *expander, Value identifier);

// Either a local, or a binding and the environment that it was found in.
typedef struct Meaning {
  Local *local;
  Binding *binding;
  Environment *environment;
} Meaning;

Meaning resolve(Expander *expander, Value identifier);

// The same for an identifier as the output of a macro would have it, given its renaming.
Meaning resolve_renamed(Expander *expander, Value identifier, Value renaming);

// As `free-identifier=?`.
bool same_meaning(Meaning a, Meaning b);

// A macro that stands in for another while some body is expanded.
typedef struct Override {
  Meaning meaning;
  Value macro;
  struct Override *outer;
} Override;
