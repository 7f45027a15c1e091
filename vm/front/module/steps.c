// Taking top-level steps. Each function here returns the list of steps that are left.
#include "vm/front/module/steps.h"

#include "vm/exec/builtin.h"
#include "vm/exec/values.h"
#include "vm/front/expand/body.h"
#include "vm/front/expand/scope.h"
#include "vm/front/expand/tree.h"
#include "vm/front/module/define_library.h"
#include "vm/front/module/import.h"
#include "vm/front/module/library.h"
#include "vm/front/module/module.h"
#include "vm/front/read/reader.h"

Value make_step(Vm *vm, StepKind kind, Environment *environment, Value operand, Value detail) {
  Step *step = allocate_object(vm, TYPE_SYNTAX, FIELD_COUNT(Step));
  *step = (Step){step->header, make_fixnum(kind),
                 environment,  environment_to_value(environment),
                 operand,      detail};
  return tag_object(step);
}

Value make_read_step(Vm *vm, Environment *environment, Cursor cursor) {
  Bytevector *saved = allocate_object(vm, TYPE_BYTEVECTOR, sizeof cursor);
  memcpy(saved->bytes, &cursor, sizeof cursor);
  return make_step(vm, STEP_READ, environment, tag_object(saved), VALUE_FALSE);
}

static Cursor step_cursor(Value read_step) {
  Cursor cursor;
  memcpy(&cursor, as_bytevector(as_step(read_step)->operand)->bytes, sizeof cursor);
  return cursor;
}

SourceId step_source(Value read_step) {
  return step_cursor(read_step).source;
}

Value make_resume_step(Vm *vm) {
  return make_step(vm, STEP_RESUME, current_module(vm), VALUE_FALSE, VALUE_FALSE);
}

static void note_running(Expander *expander) {
  Environment *environment = expander->environment;
  expander->vm->front->running_module = environment->is_module ? environment : NULL;
}

static Value step_here(Expander *expander, StepKind kind, Value operand) {
  return make_step(expander->vm, kind, expander->environment, operand, VALUE_FALSE);
}

static Value read_form(Expander *expander, Cursor cursor, Value rest) {
  Vm *vm = expander->vm;
  note_running(expander);
  Value form = read_syntax(vm, &cursor);
  source_note_loaded(vm, cursor);
  if (form == VALUE_EOF)
    return rest;
  rest = cons(vm, make_read_step(vm, expander->environment, cursor), rest);
  return cons(vm, step_here(expander, STEP_FORMS, LIST(vm, form)), rest);
}

static void add_step(Expander *expander, ListBuilder *steps, StepKind kind, Value operand) {
  list_add(expander->vm, steps, step_here(expander, kind, operand));
}

static void add_code_step(Expander *expander, ListBuilder *steps, StepKind kind, const Scan *scan) {
  Value written = make_fixnum((int64_t)scan->written);
  list_add(expander->vm, steps,
           make_step(expander->vm, kind, expander->environment, scan->syntax, written));
}

static bool changes_names(const Scan *scan) {
  return scan_found(scan, FORM_IMPORT) || scan_found(scan, FORM_USE_MODULES) ||
         scan_found(scan, FORM_DEFINE_LIBRARY) || scan_found(scan, FORM_DEFINE_MODULE);
}

// Adds the steps for such a form, and for all that the scan has not reached: that may use what the
// form brings.
static void stop_scan(Expander *expander, const Scan *scan, ListBuilder *steps) {
  if (scan_found(scan, FORM_IMPORT) || scan_found(scan, FORM_USE_MODULES)) {
    Items sets = items_from(open_list(expander, scan->syntax, "a list of libraries"), 1);
    for (size_t i = 0; i < sets.count; i++)
      add_step(expander, steps, scan_found(scan, FORM_IMPORT) ? STEP_IMPORT : STEP_USE, sets.at[i]);
  } else {
    add_step(expander, steps, scan_found(scan, FORM_DEFINE_LIBRARY) ? STEP_LIBRARY : STEP_MODULE,
             scan->syntax);
  }
  for (Value left = cons(expander->vm, scan->forms, scan->outer); is_pair(left); left = cdr(left))
    if (car(left) != VALUE_NULL)
      add_step(expander, steps, STEP_FORMS, car(left));
}

static Value scan_forms(Expander *expander, Value forms, Value rest) {
  ListBuilder steps = EMPTY_LIST_BUILDER;
  Scan scan = {.forms = forms, .outer = VALUE_NULL};
  while (scan_next(expander, &scan)) {
    if (changes_names(&scan)) {
      stop_scan(expander, &scan, &steps);
      break;
    }
    if (scan_found(&scan, FORM_DEFINE_SYNTAX)) {
      define_syntax(expander, scan.syntax);
    } else if (scan_found(&scan, FORM_EXPORT) || scan_found(&scan, FORM_RE_EXPORT)) {
      module_export(expander, scan.form, scan.syntax);
    } else if (scan_found(&scan, FORM_DEFINE)) {
      Value identifier = defined_identifier(expander, scan.syntax);
      binding_declare(expander->vm, toplevel_binding(expander, identifier));
      add_code_step(expander, &steps, STEP_DEFINITION, &scan);
    } else {
      add_code_step(expander, &steps, STEP_EXPRESSION, &scan);
    }
  }
  return list_finish(&steps, rest);
}

// Takes a step that has no code to run.
static Value take_step(Expander *expander, Value step, Value rest) {
  Value operand = as_step(step)->operand;
  switch (step_kind(step)) {
  case STEP_READ:
    return read_form(expander, step_cursor(step), rest);
  case STEP_FORMS:
    return scan_forms(expander, operand, rest);
  case STEP_IMPORT:
    return library_import(expander, step, rest);
  case STEP_LIBRARY:
    return library_define(expander, operand, rest);
  case STEP_EXPORT:
    library_export(expander, operand, as_step(step)->detail);
    return rest;
  case STEP_REQUIRE:
    library_require(expander, operand, as_step(step)->detail);
    return rest;
  case STEP_USE:
    return module_use(expander, step, rest);
  case STEP_MODULE:
    return module_define(expander, operand, rest);
  case STEP_ENTER:
    library_enter(expander, operand);
    return rest;
  case STEP_RESUME:
    note_running(expander);
    return rest;
  default:
    return rest;
  }
}

static Ast *expand_definition(Expander *expander, Value syntax) {
  Binding *binding = toplevel_binding(expander, defined_identifier(expander, syntax));
  Ast *tree = new_tree(expander, AST_DEFINE, syntax_position(syntax));
  tree->global.cell = binding_cell(expander->vm, binding);
  tree->global.value = expand_defined_value(expander, syntax);
  return tree;
}

// `tree` is that of the first step.
static Value compile_with_rest(Expander *expander, Ast *tree, Value steps) {
  Value written = as_step(car(steps))->detail;
  Value rest = cdr(steps);
  if (is_fixnum(written))
    written_in(tree, (Position)fixnum_value(written));
  if (rest != VALUE_NULL && step_kind(car(rest)) == STEP_RETURN) {
    tree = result_for_c(expander, tree);
  } else if (rest != VALUE_NULL) {
    // With NO_POSITION this would inherit the form's, and pass for the user's code in a trace.
    Position in_no_source = make_position(0, 1, 1);
    Ast *steps = constant_tree(expander, rest, in_no_source);
    Variable *result = new_temporary(expander);
    Ast *next = SYSTEM_CALL(expander, "%take-steps", in_no_source, steps,
                            local_tree(expander, result, in_no_source));
    tree = let_one_tree(expander, result, keeping_values(tree), next, tree->position);
  }
  Value procedure = compile_toplevel(expander->vm, tree);
  code_set_environment(procedure_code(procedure), expander->environment);
  return procedure;
}

// Gives #f if the steps have no code. `only_ends_file` is cleared if they do more than find the end
// of a file and leave it.
static Value compile_next_code(Vm *vm, Value steps, bool *only_ends_file) {
  while (steps != VALUE_NULL) {
    Value step = car(steps);
    Value operand = as_step(step)->operand;
    Expander expander = expander_start(vm, as_step(step)->environment);
    if (step_kind(step) == STEP_DEFINITION)
      return compile_with_rest(&expander, expand_definition(&expander, operand), steps);
    if (step_kind(step) == STEP_EXPRESSION)
      return compile_with_rest(&expander, expand(&expander, operand), steps);
    *only_ends_file &= step_kind(step) == STEP_READ || step_kind(step) == STEP_RESUME;
    steps = take_step(&expander, step, cdr(steps));
  }
  return VALUE_FALSE;
}

static Value take_until_code(Vm *vm, Value steps, bool *only_ends_file) {
  Activity before = vm->activity; // An error restores it too.
  vm->activity = ACTIVITY_COMPILING;
  ban_collection(vm);
  Value procedure = compile_next_code(vm, steps, only_ends_file);
  allow_collection(vm);
  vm->activity = before;
  return procedure;
}

Value compile_steps(Vm *vm, Value steps) {
  Value procedure = take_until_code(vm, steps, &(bool){true});
  if (procedure != VALUE_FALSE)
    return procedure;
  return compile_toplevel(vm, &(Ast){.kind = AST_CONSTANT, .constant = VALUE_UNSPECIFIED});
}

CONTROL_BUILTIN(
    take_steps, "%take-steps", 2, 2, "steps result",
    "Goes on with top-level work. If the file has ended, returns the last form's result.") {
  bool only_ends_file = true;
  Value result = argv[1];
  Value procedure = take_until_code(vm, argv[0], &only_ends_file);
  if (procedure != VALUE_FALSE)
    return tail_call(vm, procedure, 0, NULL);
  return only_ends_file ? give_result(vm, result) : VALUE_UNSPECIFIED;
}
