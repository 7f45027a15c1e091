// Noticing the forms by which a file declares its dialect.
#include "vm/front/dialect.h"

#include "vm/exec/builtin.h"
#include "vm/front/read/reader.h"
#include "vm/front/system.h"

void front_use_guile_dialect(Vm *vm) {
  environment_become_guile(vm, vm->front->toplevel);
}

Dialect front_dialect(Vm *vm) {
  return environment_is_guile(vm->front->toplevel) ? DIALECT_GUILE : DIALECT_PLAIN;
}

BUILTIN(is_guile_program, "%guile-program?", 0, 0, "",
        "Whether the top level is in Guile's dialect.") {
  return make_boolean(front_dialect(vm) == DIALECT_GUILE);
}

static bool is_one_of(Value datum, const char *const *words) {
  while (is_symbol(datum) && *words && strcmp(symbol_name(datum), *words) != 0)
    words++;
  return is_symbol(datum) && *words;
}

// The name of the library that an operand of `import` or `use-modules` is about.
static Value library_of(Value set) {
  while (is_pair(set)) {
    if (is_pair(car(set)))
      set = car(set);
    else if (is_pair(cdr(set)) && is_pair(car(cdr(set))) && is_symbol(car(car(cdr(set)))))
      set = car(cdr(set));
    else
      break;
  }
  return set;
}

static bool is_portable_name(Value name) {
  return is_pair(name) && is_one_of(car(name), (const char *const[]){"scheme", "rnrs", NULL});
}

static bool is_sondes_name(Value name) {
  return is_pair(name) && is_one_of(car(name), (const char *const[]){"sonde", NULL});
}

static bool is_guiles_name(Value name) {
  return is_pair(name) &&
         (is_one_of(car(name), (const char *const[]){"guile", "ice-9", "system", NULL}) ||
          (is_pair(cdr(name)) && is_symbol(car(cdr(name))) &&
           strncmp(symbol_name(car(cdr(name))), "srfi-", strlen("srfi-")) == 0));
}

// Sonde's own programs use R6RS's bytevectors and the (system ...) interfaces, in the plain
// dialect.
static bool is_for_guile_scripts(Value name) {
  return is_pair(name) && !is_portable_name(name) &&
         !is_one_of(car(name), (const char *const[]){"system", NULL});
}

static bool names_any(Vm *vm, Value form, bool (*is_wanted)(Value name)) {
  for (Value sets = cdr(syntax_to_datum(vm, form)); is_pair(sets); sets = cdr(sets)) {
    if (is_wanted(library_of(car(sets))))
      return true;
  }
  return false;
}

// The name at the head of a form, or "".
static const char *head_name(Vm *vm, Value form) {
  Value content = form == VALUE_EOF ? form : syntax_content(vm, form);
  bool has_head = is_pair(content) && is_identifier(car(content));
  return has_head ? symbol_name(identifier_symbol(car(content))) : "";
}

static bool follows_definition(Vm *vm, Cursor end) {
  Cursor cursor = source_start(end.source);
  while (cursor.offset < end.offset) {
    if (strncmp(head_name(vm, read_syntax(vm, &cursor)), "define", strlen("define")) == 0)
      return true;
  }
  return false;
}

// A file's dialect after the form that was read from `start`. A `use-modules` in the middle of a
// file comes too late to be a declaration.
static Dialect dialect_after(Vm *vm, Value form, Cursor start) {
  const char *head = head_name(vm, form);
  if (source_dialect(vm, start.source) == DIALECT_GUILE) {
    bool is_portable =
        start.offset == 0 && strcmp(head, "import") == 0 && names_any(vm, form, is_portable_name);
    return is_portable ? DIALECT_PLAIN : DIALECT_GUILE;
  }
  bool declares = strcmp(head, "use-modules") == 0 && names_any(vm, form, is_for_guile_scripts) &&
                  !names_any(vm, form, is_sondes_name) && !follows_definition(vm, start);
  return declares ? DIALECT_GUILE : DIALECT_PLAIN;
}

static void inherit_guile_syntax(Vm *vm, Cursor start) {
  source_set_dialect(vm, start.source, DIALECT_GUILE);
  if (strcmp(head_name(vm, read_syntax(vm, &start)), "define-library") == 0)
    source_set_dialect(vm, start.source, DIALECT_PLAIN);
}

Value read_toplevel_form(Vm *vm, Environment *environment, Cursor *cursor) {
  SourceId source = cursor->source;
  Cursor start = *cursor;
  if (start.offset == 0 && environment_is_guile(environment))
    inherit_guile_syntax(vm, start);
  Value form = read_syntax(vm, cursor);
  if (form == VALUE_EOF || !source_is_file(vm, source))
    return form;
  source_set_dialect(vm, source, dialect_after(vm, form, start));
  if (source == vm->front->program && source_dialect(vm, source) == DIALECT_GUILE)
    environment_become_guile(vm, environment);
  return form;
}

// Whether the program's first form imports no part of R7RS or R6RS.
static bool is_unportable_program(Vm *vm) {
  Cursor cursor = source_start(vm->front->program);
  return !names_any(vm, read_syntax(vm, &cursor), is_portable_name);
}

// Whether it is (rnrs) or (rnrs base), with any version.
static bool has_r6rs_base(Value name) {
  return is_one_of(car(name), (const char *const[]){"rnrs", NULL}) &&
         (!is_pair(cdr(name)) || !is_symbol(car(cdr(name))) ||
          is_one_of(car(cdr(name)), (const char *const[]){"base", NULL}));
}

void notice_import(Vm *vm, Environment *importer, Value name, const Environment *library) {
  importer->imports_r6rs |= has_r6rs_base(syntax_to_datum(vm, name));
  if (importer->visibility != SEES_IMPORT ||
      !(library->is_module || is_guiles_name(syntax_to_datum(vm, name))))
    return;
  environment_set_visibility(vm, importer, SEES_PUBLIC);
  if (is_unportable_program(vm)) {
    source_set_dialect(vm, vm->front->program, DIALECT_GUILE);
    environment_become_guile(vm, importer);
  }
}

void admit_nil(Vm *vm) {
  static const char *const names[][2] = {{"null?", "%nil:null?"}, {"boolean?", "%nil:boolean?"}};
  if (vm->front->has_read_nil)
    return;
  vm->front->has_read_nil = true;
  for (size_t i = 0; i < COUNT_OF(names); i++) {
    Binding *binding = environment_binding(vm, vm->front->system, intern_c(vm, names[i][0]));
    global_define(vm, binding_cell(vm, binding), system_value(vm, names[i][1]));
  }
}
