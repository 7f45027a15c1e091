// The ways into the front end: from C, and from Scheme by `eval` and `load`.
#include "vm/front/front.h"

#include "vm/exec/builtin.h"
#include "vm/exec/frame.h"
#include "vm/front/dialect.h"
#include "vm/front/expand/features.h"
#include "vm/front/expand/unexpand.h"
#include "vm/front/module/current.h"
#include "vm/front/module/library.h"
#include "vm/front/module/loading.h"
#include "vm/front/module/search_path.h"
#include "vm/front/module/tasks.h"
#include "vm/front/read/reader.h"
#include "vm/front/system.h"
#include "vm/object/scratch_text.h"

#include <sys/stat.h>

static void trace_front(Collection *collection, void *data) {
  struct Front *front = data;
  environment_trace(collection, front->system);
  environment_trace(collection, front->toplevel);
  libraries_trace(collection, front->libraries);
  environment_trace(collection, front->core);
}

void front_create(Vm *vm) {
  static const ResourceClass class = {.name = "front", .trace = trace_front};
  vm->front = must_allocate(sizeof *vm->front);
  vm->front->resource = make_resource(vm, &class, vm->front);
  heap_add_root(vm, &vm->front->resource);
  vm->front->renamings = VALUE_NULL;
  heap_add_root(vm, &vm->front->renamings);
  vm->front->module_parameter = make_parameter(vm, VALUE_FALSE, VALUE_FALSE);
  heap_add_root(vm, &vm->front->module_parameter);
  vm->front->suspensions = VALUE_NULL;
  heap_add_root(vm, &vm->front->suspensions);
  vm->front->origins = vm->front->source_properties = VALUE_FALSE;
  heap_add_root(vm, &vm->front->origins);
  heap_add_root(vm, &vm->front->source_properties);
  loading_create(vm);
  system_create(vm);
  vm->front->toplevel = environment_create(vm, SEES_PUBLIC);
  search_path_create(vm);
  libraries_create(vm);
  vm->front->eval_source = source_create(vm, "<eval>");
}

void front_destroy(Vm *vm) {
  libraries_destroy(vm);
  search_path_destroy(vm);
  system_destroy(vm);
  ASSERT(!vm->front->all_environments);
  heap_remove_root(vm, &vm->front->resource);
  heap_remove_root(vm, &vm->front->renamings);
  heap_remove_root(vm, &vm->front->module_parameter);
  heap_remove_root(vm, &vm->front->suspensions);
  heap_remove_root(vm, &vm->front->origins);
  heap_remove_root(vm, &vm->front->source_properties);
  loading_destroy(vm);
  map_free(&vm->front->provided_features);
  map_free(&vm->front->guile_meanings);
  free(vm->front->sequels.items);
  free(vm->front);
}

// Compiling.

static Value make_form_task(Vm *vm, Environment *environment, Value form) {
  return make_task(vm, TASK_FORMS, environment, LIST(vm, form), VALUE_FALSE);
}

static Value source_tasks(Vm *vm, Environment *environment, SourceId source) {
  return LIST(vm, make_read_task(vm, environment, source_start(source)), make_resume_task(vm));
}

// An error may have ended earlier work in the middle of a module's file.
static void start_afresh(Vm *vm) {
  restore_current_module(vm, VALUE_FALSE);
  if (vm->front->suspensions != VALUE_NULL)
    return;
  libraries_forget_unfinished(vm);
  reset_loading(vm);
}

void front_suspend(Vm *vm) {
  vm->front->suspensions = cons(vm, save_current_module(vm), vm->front->suspensions);
}

void front_resume(Vm *vm) {
  restore_current_module(vm, car(vm->front->suspensions));
  vm->front->suspensions = cdr(vm->front->suspensions);
}

Value front_compile(Vm *vm, Value form) {
  start_afresh(vm);
  Value last = make_task(vm, TASK_RETURN, vm->front->toplevel, VALUE_FALSE, VALUE_FALSE);
  return compile_tasks(vm, LIST(vm, make_form_task(vm, vm->front->toplevel, form), last));
}

Value front_compile_source(Vm *vm, SourceId source) {
  start_afresh(vm);
  return compile_tasks(vm, source_tasks(vm, vm->front->toplevel, source));
}

Value front_compile_part(Vm *vm, Cursor cursor, size_t end) {
  start_afresh(vm);
  Value reading = make_part_task(vm, vm->front->toplevel, cursor, end);
  return compile_tasks(vm, LIST(vm, reading, make_resume_task(vm)));
}

static bool starts_with_import(Vm *vm, SourceId source) {
  Cursor cursor = source_start(source);
  Value form = read_syntax(vm, &cursor);
  Value content = form == VALUE_EOF ? form : syntax_content(vm, form);
  return is_pair(content) && is_word(car(content), "import");
}

void front_add_sequel(Vm *vm, SourceId source) {
  ARRAY_PUSH(vm->front->sequels, source);
}

Value front_compile_program(Vm *vm, SourceId source) {
  struct Front *front = vm->front;
  front->program = source_is_file(vm, source) ? source : 0;
  if (front->program && front->sequels.count == 0 && front_dialect(vm) != DIALECT_GUILE &&
      starts_with_import(vm, source))
    front->toplevel = environment_create(vm, SEES_IMPORT);
  start_afresh(vm);
  Value tasks = LIST(vm, make_resume_task(vm));
  for (size_t i = front->sequels.count; i > 0; i--)
    tasks = cons(vm, make_read_task(vm, front->toplevel, source_start(front->sequels.items[i - 1])),
                 tasks);
  return compile_tasks(vm,
                       cons(vm, make_read_task(vm, front->toplevel, source_start(source)), tasks));
}

Value front_compile_reload(Vm *vm, Value name) {
  Expander expander = expander_start(vm, vm->front->toplevel);
  start_afresh(vm);
  library_forget(&expander, name);
  return compile_tasks(vm, library_load(&expander, name, VALUE_NULL));
}

typedef struct FileHome {
  const char *path;
  Environment *environment;
} FileHome;

// A top-level form lasts as long as any procedure that is written in it.
static void note_home(Vm *vm, Code *code, void *context) {
  FileHome *home = context;
  if (code->environment && code->environment != home->environment && !code->parent &&
      code->position != NO_POSITION &&
      is_source_of(vm, home->path, position_source(code->position)))
    home->environment = code->environment;
}

Value front_compile_reload_file(Vm *vm, SourceId source) {
  start_afresh(vm);
  FileHome home = {absolute_path(vm, source_path(vm, source)), vm->front->toplevel};
  if (!libraries_forget_file(vm, home.path))
    code_for_each(vm, note_home, &home);
  return compile_tasks(vm, source_tasks(vm, home.environment, source));
}

Value front_compile_enter(Vm *vm, Value name) {
  Expander expander = expander_start(vm, vm->front->toplevel);
  start_afresh(vm);
  Value tasks = LIST(vm, make_task(vm, TASK_ENTER, vm->front->toplevel, name, VALUE_FALSE));
  bool is_loaded = library_find(&expander, name);
  return compile_tasks(vm, is_loaded ? tasks : library_load(&expander, name, tasks));
}

Value front_toplevel_name(Vm *vm) {
  return vm->front->toplevel->name ? vm->front->toplevel->name : VALUE_FALSE;
}

Value front_toplevel(Vm *vm) {
  return environment_to_value(vm->front->toplevel);
}

void front_set_toplevel(Vm *vm, Value toplevel) {
  vm->front->toplevel = as_resource(toplevel)->data;
}

Value front_module_names(Vm *vm) {
  return library_names(vm);
}

SourceId front_module_source(Vm *vm, Value name) {
  Expander expander = expander_start(vm, vm->front->toplevel);
  const Environment *module = library_find(&expander, name);
  return module && !environment_is_builtin(module) ? module->source : 0;
}

Value front_expand(Vm *vm, Value form) {
  return expand_to_datum(vm, vm->front->toplevel, form);
}

// Running.

static Outcome compile_and_call(Vm *vm, Value (*compile)(Vm *vm, void *context), void *context) {
  Outcome compiled = vm_protect(vm, compile, context);
  return compiled.kind == OUTCOME_RETURNED ? vm_call(vm, compiled.value, 0, NULL) : compiled;
}

static Value compile_for_eval(Vm *vm, void *form) {
  return front_compile(vm, *(Value *)form);
}

static Value compile_for_load(Vm *vm, void *path) {
  return front_compile_source(vm, source_from_file(vm, path, NO_POSITION));
}

Outcome front_eval(Vm *vm, Value form) {
  return compile_and_call(vm, compile_for_eval, &form);
}

Outcome front_load(Vm *vm, const char *path) {
  return compile_and_call(vm, compile_for_load, (void *)path);
}

static Value find_exit_hook_runner(Vm *vm, UNUSED void *context) {
  return system_value(vm, "%run-exit-hook");
}

Outcome front_run_exit_hook(Vm *vm) {
  if (!system_has_loaded(vm, "exit-hook"))
    return (Outcome){OUTCOME_RETURNED, VALUE_UNSPECIFIED, VALUE_FALSE, NO_POSITION};
  return compile_and_call(vm, find_exit_hook_runner, NULL);
}

// Top-level names.

bool front_is_macro(Vm *vm, Value symbol) {
  const Binding *binding = environment_find(vm, vm->front->toplevel, symbol);
  return binding && binding->kind != BINDING_VARIABLE;
}

Position front_definition_place(Vm *vm, Value symbol) {
  const Binding *binding = environment_find(vm, vm->front->toplevel, symbol);
  return binding ? binding->defined_at : NO_POSITION;
}

Global *front_cell(Vm *vm, Value symbol) {
  if (front_is_macro(vm, symbol))
    return NULL;
  return binding_cell(vm, environment_binding(vm, vm->front->toplevel, symbol));
}

Value front_lookup(Vm *vm, Value symbol) {
  const Binding *binding = environment_find(vm, vm->front->toplevel, symbol);
  return binding && binding->kind == BINDING_VARIABLE ? front_cell(vm, symbol)->value
                                                      : VALUE_UNBOUND;
}

void front_define(Vm *vm, Value symbol, Value value) {
  Binding *binding = environment_binding(vm, vm->front->toplevel, symbol);
  binding->kind = BINDING_VARIABLE;
  global_define(vm, binding_cell(vm, binding), value);
}

void front_for_each_name(Vm *vm, void (*visit)(Vm *vm, Value symbol, void *context),
                         void *context) {
  environment_for_each_name(vm, vm->front->toplevel, visit, context);
}

// From Scheme.

// Data that is evaluated takes the place of the user's code that asked for it.
static Position caller_position(Vm *vm) {
  Position position = user_position(vm);
  return position != NO_POSITION ? position : make_position(vm->front->eval_source, 1, 1);
}

static Environment *optional_environment(Vm *vm, size_t argc, const Value *argv) {
  return argc > 1 ? environment_argument(vm, argv, 1) : interaction_environment(vm);
}

CONTROL_BUILTIN(eval, "eval", 1, 2, "form [environment]", "Evaluates a datum as a form.") {
  Environment *environment = optional_environment(vm, argc, argv);
  Value form = syntax_from_datum(vm, argv[0], caller_position(vm));
  return take_tasks_in(vm, environment, LIST(vm, make_form_task(vm, environment, form)));
}

CONTROL_BUILTIN(primitive_eval, "primitive-eval", 1, 1, "form",
                "Evaluates a datum in the current module, which it may change.") {
  Value form = syntax_from_datum(vm, argv[0], caller_position(vm));
  Value task = make_form_task(vm, current_module(vm), form);
  return tail_call(vm, compile_tasks(vm, LIST(vm, task)), 0, NULL);
}

static Value load_file(Vm *vm, const char *path, Environment *environment, Value reader) {
  const char *extension = strrchr(path, '.');
  if (extension && strcmp(extension, ".go") == 0)
    return tail_call(vm, system_value(vm, "load-compiled"), 1, &(Value){string_from_c(vm, path)});
  SourceId source = source_from_file(vm, path, user_position(vm));
  Value arguments[] = {environment_to_value(environment), reader,
                       source_tasks(vm, environment, source)};
  return tail_call(vm, system_value(vm, "%take-file-tasks"), COUNT_OF(arguments), arguments);
}

// Guile's programs mean a file beside themselves, and most others one in the current directory.
static const char *file_to_load(Vm *vm, const char *path) {
  static const char *const extensions[] = {"", ".scm"};
  const char *beside =
      path[0] == '/' ? "" : source_directory(vm, position_source(calling_position(vm)));
  const char *directories[] = {beside, ""};
  for (size_t i = 0; i < COUNT_OF(directories); i++) {
    for (size_t j = 0; j < COUNT_OF(extensions); j++) {
      const char *candidate = scratch_printf(vm, "%s%s%s", directories[i], path, extensions[j]);
      struct stat status;
      if (stat(candidate, &status) == 0 && !S_ISDIR(status.st_mode))
        return candidate;
    }
  }
  return path;
}

CONTROL_BUILTIN(load, "load", 1, 2, "file [environment-or-reader]",
                "Evaluates the forms of a file, beside the caller's or in the current directory, "
                "and returns the values of the last.") {
  Value reader = argc > 1 && is_procedure(argv[1]) ? argv[1] : VALUE_FALSE;
  Environment *environment = optional_environment(vm, reader == VALUE_FALSE ? argc : 1, argv);
  return load_file(vm, file_to_load(vm, path_argument(vm, argv, 0)), environment, reader);
}

CONTROL_BUILTIN(primitive_load, "primitive-load", 1, 1, "file",
                "Evaluates the forms of the file that has exactly this path.") {
  return load_file(vm, path_argument(vm, argv, 0), current_module(vm), current_reader(vm));
}

CONTROL_BUILTIN(environment, "environment", 0, MANY, "import-set ...",
                "A new environment with only these imports.") {
  Environment *environment = environment_create(vm, SEES_NOTHING);
  Position position = caller_position(vm);
  ListBuilder tasks = EMPTY_LIST_BUILDER;
  for (size_t i = 0; i < argc; i++) {
    Value set = syntax_from_datum(vm, argv[i], position);
    list_add(vm, &tasks, make_task(vm, TASK_IMPORT, environment, set, VALUE_FALSE));
  }
  Value result = make_syntax(vm, environment_to_value(environment), NO_POSITION);
  list_add(vm, &tasks, make_task(vm, TASK_EXPRESSION, environment, result, VALUE_FALSE));
  return take_tasks_in(vm, current_module(vm), tasks.head);
}
