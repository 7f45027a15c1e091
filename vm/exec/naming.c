// Labels are made once, when a procedure is compiled; paths, when a tool asks for them.
#include "vm/exec/naming.h"

#include "vm/object/make.h"
#include "vm/object/scratch_text.h"
#include "vm/object/symbol.h"

// The nearest of the user's procedures around `code` that has a label of its own, or null.
static const Code *outer_procedure(const Code *code) {
  for (code = code->parent; code; code = code->parent)
    if (code->origin == ORIGIN_USER && is_symbol(code->label) && !code->borrows_label)
      return code;
  return NULL;
}

void label_clause(Vm *vm, Code *clause, const Provenance *provenance) {
  clause->module = provenance->module;
  if (clause->origin != ORIGIN_USER)
    return;
  clause->macro_use = provenance->macro_use;
  if (is_symbol(clause->name) && !provenance->has_macro_name)
    return;
  if (provenance->variable) {
    clause->label = pin_symbol(provenance->variable);
    return;
  }
  const Code *outer = outer_procedure(clause);
  Value outer_label = outer ? outer->label : provenance->definition;
  if (!outer_label)
    return;
  const char *own = label_text(clause->name, clause->origin);
  clause->label =
      pin_symbol(intern_c(vm, scratch_printf(vm, "%s/%s", symbol_name(outer_label), own)));
  clause->borrows_label = true;
}

const char *label_text(Value label, CodeOrigin origin) {
  if (origin == ORIGIN_TOPLEVEL || origin == ORIGIN_WRAPPER)
    return "<top-level>";
  return is_symbol(label) ? symbol_name(label) : "lambda";
}

bool code_is_internal(const Code *code) {
  return code->origin == ORIGIN_BUILTIN &&
         ((is_symbol(code->name) && symbol_name(code->name)[0] == '%') ||
          (code->module && strchr(symbol_name(code->module), '%')));
}

// A class's name starts with neither of the signs in `a<->b` and `vector<=>`.
size_t generic_name_length(const char *label, size_t length) {
  size_t end = length;
  while (end > 0 && label[end - 1] == '>') {
    const char *class = memrchr(label + 1, '<', end - 1);
    if (!class || class[1] == '-' || class[1] == '=')
      break;
    end = (size_t)(class - label);
  }
  return end < length ? end : 0;
}

char *code_path(const Code *code) {
  char *path = must_copy_text(label_text(code->label, code->origin));
  const Code *outer = outer_procedure(code);
  if (outer && code->borrows_label)
    outer = outer_procedure(outer);
  for (; outer; outer = outer_procedure(outer)) {
    char *longer = must_printf("%s/%s", symbol_name(outer->label), path);
    free(path);
    path = longer;
  }
  return path;
}
