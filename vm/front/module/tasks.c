// Taking top-level tasks. Each function here returns the list of tasks that are left.
#include "vm/front/module/tasks.h"

#include "vm/exec/builtin.h"
#include "vm/exec/values.h"
#include "vm/front/expand/body.h"
#include "vm/front/expand/scope.h"
#include "vm/front/expand/tree.h"
#include "vm/front/module/callbacks.h"
#include "vm/front/module/current.h"
#include "vm/front/module/define_library.h"
#include "vm/front/module/import.h"
#include "vm/front/module/library.h"
#include "vm/front/module/loading.h"
#include "vm/front/module/module.h"

Value make_task(Vm *vm, TaskKind kind, Environment *environment, Value operand, Value detail) {
  Task *task = NEW_INTERNAL(vm, Task);
  *task = (Task){task->header, make_fixnum(kind),
                 environment,  environment_to_value(environment),
                 operand,      detail};
  return tag_object(task);
}

Value make_read_task(Vm *vm, Environment *environment, Cursor cursor) {
  Bytevector *saved = allocate_object(vm, TYPE_BYTEVECTOR, sizeof cursor);
  memcpy(saved->bytes, &cursor, sizeof cursor);
  return make_task(vm, TASK_READ, environment, tag_object(saved), VALUE_FALSE);
}

Cursor place_cursor(Value place) {
  Cursor cursor;
  memcpy(&cursor, as_bytevector(place)->bytes, sizeof cursor);
  return cursor;
}

SourceId task_source(Value read_task) {
  return place_cursor(as_task(read_task)->operand).source;
}

Value make_resume_task(Vm *vm) {
  return make_task(vm, TASK_RESUME, current_module(vm), save_current_module(vm), save_loading(vm));
}

static Value task_here(Expander *expander, TaskKind kind, Value operand) {
  return make_task(expander->vm, kind, expander->environment, operand, VALUE_FALSE);
}

static Value read_form(Expander *expander, Value task, Value rest) {
  Vm *vm = expander->vm;
  if (place_cursor(as_task(task)->operand).offset > 0 && chosen_module(vm))
    expander->environment = chosen_module(vm);
  note_current_module(vm, expander->environment);
  Value next;
  Value form = read_next_form(vm, expander->environment, task, &next);
  if (form == VALUE_EOF)
    return rest;
  return cons(vm, task_here(expander, TASK_FORMS, LIST(vm, form)), cons(vm, next, rest));
}

static void add_task(Expander *expander, ListBuilder *tasks, TaskKind kind, Value operand) {
  list_add(expander->vm, tasks, task_here(expander, kind, operand));
}

static void add_code_task(Expander *expander, ListBuilder *tasks, TaskKind kind, const Scan *scan) {
  Value written = make_fixnum((int64_t)scan->written);
  list_add(expander->vm, tasks,
           make_task(expander->vm, kind, expander->environment, scan->syntax, written));
}

static bool defines_library(Expander *expander, const Scan *scan) {
  return scan_found(scan, FORM_DEFINE_LIBRARY) || is_r6rs_library(expander, scan->syntax);
}

static bool changes_names(Expander *expander, const Scan *scan) {
  return scan_found(scan, FORM_IMPORT) || scan_found(scan, FORM_USE_MODULES) ||
         defines_library(expander, scan) || scan_found(scan, FORM_DEFINE_MODULE);
}

// Adds the tasks for such a form, and for all that the scan has not reached: that may use what the
// form brings.
static void stop_scan(Expander *expander, const Scan *scan, ListBuilder *tasks) {
  if (scan_found(scan, FORM_IMPORT) || scan_found(scan, FORM_USE_MODULES)) {
    Items sets = items_from(open_list(expander, scan->syntax, "a list of libraries"), 1);
    for (size_t i = 0; i < sets.count; i++)
      add_task(expander, tasks, scan_found(scan, FORM_IMPORT) ? TASK_IMPORT : TASK_USE, sets.at[i]);
  } else {
    add_task(expander, tasks, defines_library(expander, scan) ? TASK_LIBRARY : TASK_MODULE,
             scan->syntax);
  }
  for (Value left = cons(expander->vm, scan->forms, scan->outer); is_pair(left); left = cdr(left))
    if (car(left) != VALUE_NULL)
      add_task(expander, tasks, TASK_FORMS, car(left));
}

static Value scan_forms(Expander *expander, Value forms, Value rest) {
  ListBuilder tasks = EMPTY_LIST_BUILDER;
  Scan scan = {.forms = forms, .outer = VALUE_NULL};
  while (scan_next(expander, &scan)) {
    if (changes_names(expander, &scan)) {
      stop_scan(expander, &scan, &tasks);
      break;
    }
    if (scan_found(&scan, FORM_DEFINE_SYNTAX)) {
      define_syntax(expander, scan.syntax);
      notify_observers(expander->vm, expander->environment);
    } else if (scan_found(&scan, FORM_EXPORT) || scan_found(&scan, FORM_RE_EXPORT) ||
               scan_found(&scan, FORM_REPLACE) || scan_found(&scan, FORM_RE_REPLACE)) {
      module_export(expander, scan.form, scan.syntax);
    } else if (scan_found(&scan, FORM_DEFINE)) {
      Value identifier = defined_identifier(expander, scan.syntax);
      Binding *binding = toplevel_binding(expander, identifier);
      binding_declare(expander->vm, binding);
      binding->defined_at = syntax_position(identifier);
      notify_observers(expander->vm, expander->environment);
      add_code_task(expander, &tasks, TASK_DEFINITION, &scan);
    } else {
      add_code_task(expander, &tasks, TASK_EXPRESSION, &scan);
    }
  }
  return list_finish(&tasks, rest);
}

// Takes a task that has no code to run.
static Value take_task(Expander *expander, Value task, Value rest) {
  Value operand = as_task(task)->operand;
  switch (task_kind(task)) {
  case TASK_READ:
    return read_form(expander, task, rest);
  case TASK_FORMS:
    return scan_forms(expander, operand, rest);
  case TASK_IMPORT:
    return library_import(expander, task, rest);
  case TASK_LIBRARY:
    return library_define(expander, operand, rest);
  case TASK_EXPORT:
    library_export(expander, operand, as_task(task)->detail);
    return rest;
  case TASK_REQUIRE:
    library_require(expander, operand, as_task(task)->detail);
    return rest;
  case TASK_USE:
    return module_use(expander, task, rest);
  case TASK_MODULE:
    return module_define(expander, operand, rest);
  case TASK_ENTER:
    library_enter(expander, operand);
    return rest;
  case TASK_RESUME:
    restore_current_module(expander->vm, operand);
    restore_loading(expander->vm, as_task(task)->detail);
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

// `tree` is that of the first task.
static Value compile_with_rest(Expander *expander, Ast *tree, Value tasks) {
  Value written = as_task(car(tasks))->detail;
  Value rest = cdr(tasks);
  if (is_fixnum(written))
    written_in(tree, (Position)fixnum_value(written));
  if (rest != VALUE_NULL && task_kind(car(rest)) == TASK_RETURN) {
    tree = result_for_c(expander, tree);
  } else if (rest != VALUE_NULL) {
    // With NO_POSITION this would inherit the form's, and pass for the user's code in a trace.
    Position in_no_source = make_position(0, 1, 1);
    Ast *tasks = constant_tree(expander, rest, in_no_source);
    Variable *result = new_temporary(expander);
    Ast *next = SYSTEM_CALL(expander, "%take-tasks", in_no_source, tasks,
                            local_tree(expander, result, in_no_source));
    tree = let_one_tree(expander, result, keeping_values(tree), next, tree->position);
  }
  Value procedure = compile_toplevel(expander->vm, tree);
  code_set_environment(procedure_code(procedure), expander->environment);
  return procedure;
}

// Gives #f if the tasks have no code. `only_ends_file` is cleared if they do more than find the end
// of a file and leave it.
static Value compile_next_code(Vm *vm, Value tasks, bool *only_ends_file) {
  while (tasks != VALUE_NULL) {
    Value task = car(tasks);
    Value operand = as_task(task)->operand;
    Expander expander = expander_start(vm, as_task(task)->environment);
    if (task_kind(task) == TASK_DEFINITION)
      return compile_with_rest(&expander, expand_definition(&expander, operand), tasks);
    if (task_kind(task) == TASK_EXPRESSION)
      return compile_with_rest(&expander, expand(&expander, operand), tasks);
    *only_ends_file &= task_kind(task) == TASK_READ || task_kind(task) == TASK_RESUME;
    tasks = take_task(&expander, task, cdr(tasks));
  }
  return VALUE_FALSE;
}

static Value take_until_code(Vm *vm, Value tasks, bool *only_ends_file) {
  Activity before = vm->activity; // An error restores it too.
  vm->activity = ACTIVITY_COMPILING;
  ban_collection(vm);
  Value procedure = compile_next_code(vm, tasks, only_ends_file);
  allow_collection(vm);
  vm->activity = before;
  return procedure;
}

Value compile_tasks(Vm *vm, Value tasks) {
  Value procedure = take_until_code(vm, tasks, &(bool){true});
  if (procedure != VALUE_FALSE)
    return procedure;
  return compile_toplevel(vm, &(Ast){.kind = AST_CONSTANT, .constant = VALUE_UNSPECIFIED});
}

CONTROL_BUILTIN(
    take_tasks, "%take-tasks", 2, 2, "tasks result",
    "Goes on with top-level work. If the file has ended, returns the last form's result.") {
  bool only_ends_file = true;
  Value result = argv[1];
  Value procedure = take_until_code(vm, argv[0], &only_ends_file);
  if (procedure != VALUE_FALSE)
    return tail_call(vm, procedure, 0, NULL);
  return only_ends_file ? give_result(vm, result) : VALUE_UNSPECIFIED;
}
