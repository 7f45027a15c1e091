// Listing top-level names.
#include "repl/session/names.h"

#include "vm/api/eval.h"

typedef struct Visitor {
  void (*visit)(Vm *vm, Value symbol, void *context);
  void *context;
} Visitor;

static void visit_if_public(Vm *vm, Value symbol, void *context) {
  const Visitor *visitor = context;
  if (!is_internal_name(symbol))
    visitor->visit(vm, symbol, visitor->context);
}

void for_each_public_name(Vm *vm, void (*visit)(Vm *vm, Value symbol, void *context),
                          void *context) {
  front_for_each_name(vm, visit_if_public, &(Visitor){visit, context});
}

static void consider_binding(UNUSED Vm *vm, Value symbol, void *nearest) {
  nearest_consider(nearest, symbol_name(symbol));
}

void nearest_consider_bindings(Vm *vm, Nearest *nearest) {
  for_each_public_name(vm, consider_binding, nearest);
}

const char *command_hint(const char *name) {
  static const struct {
    const char *name;
    const char *hint;
  } hints[] = {
      {"time", "; the REPL's ,time EXPRESSION times an expression"},
      {"trace", "; the REPL's ,tracepoint NAME traces a procedure"},
      {"untrace", "; the REPL's ,untrace NAME stops tracing a procedure"},
      {"profile", "; the REPL's ,profile EXPRESSION profiles an expression"},
  };
  for (size_t i = 0; i < COUNT_OF(hints); i++)
    if (strcmp(name, hints[i].name) == 0)
      return hints[i].hint;
  return NULL;
}
