// Calling transformers, and the procedures that they use on syntax.
#include "vm/front/expand/transformer.h"

#include "vm/exec/builtin.h"
#include "vm/exec/frame.h"
#include "vm/front/expand/scope.h"
#include "vm/front/expand/stage.h"
#include "vm/front/module/current.h"
#include "vm/hash/hash_table.h"
#include "vm/io/print.h"
#include "vm/object/scratch_text.h"

Value apply_transformer(Expander *expander, Value transformer, Value syntax) {
  const size_t bytes_in_call = 1024;
  Vm *vm = expander->vm;
  struct Front *front = vm->front;
  Transformation transformation = {expander, syntax, VALUE_FALSE};
  heap_add_root(vm, &transformation.origins);
  Transformation *outer = front->transformation;
  Value outer_renamings = front->renamings;
  front->transformation = &transformation;
  front->renamings = VALUE_NULL;
  Outcome outcome = try_now(vm, transformer, 1, &syntax);
  heap_remove_root(vm, &transformation.origins);
  front->transformation = outer;
  front->renamings = outer_renamings;
  count_work(expander, bytes_in_call);
  return wrap_syntax(&transformation, take_outcome(vm, outcome, syntax));
}

Transformation *current_transformation(Vm *vm) {
  if (vm->front->transformation)
    return vm->front->transformation;
  Expander *expander = SCRATCH(vm, Expander, 1);
  *expander = expander_start(vm, current_module(vm));
  Transformation *transformation = SCRATCH(vm, Transformation, 1);
  *transformation = (Transformation){expander, VALUE_FALSE, VALUE_FALSE};
  return transformation;
}

Value transformation_renaming(Vm *vm, Value home) {
  const Renaming *wanted = as_object(home);
  for (Value rest = vm->front->renamings; is_pair(rest); rest = cdr(rest)) {
    const Renaming *renaming = as_object(car(rest));
    if (renaming->environment == wanted->environment && renaming->depth == wanted->depth)
      return car(rest);
  }
  const Transformation *running = vm->front->transformation;
  Value renaming = renaming_for_use(vm, wanted, running ? running->use : VALUE_FALSE);
  vm->front->renamings = cons(vm, renaming, vm->front->renamings);
  return renaming;
}

// What is noted outside any transformer must outlast the built-in that notes it.
static Value *origins_of(Transformation *transformation) {
  struct Front *front = transformation->expander->vm->front;
  return transformation->use != VALUE_FALSE ? &transformation->origins : &front->origins;
}

// The entry of `origins` for a list, or #f.
static Value find_origin(Transformation *transformation, Value list) {
  Vm *vm = transformation->expander->vm;
  if (!is_pair(list) || *origins_of(transformation) == VALUE_FALSE)
    return VALUE_FALSE;
  HashTable *origins = as_hash_table(*origins_of(transformation));
  hash_table_settle(vm, origins);
  return hash_table_find(vm, origins, list, hash_address(list), BY_EQ).entry;
}

void note_origin(Transformation *transformation, Value list, Value origin) {
  Vm *vm = transformation->expander->vm;
  if (!is_pair(list))
    return;
  Value *origins = origins_of(transformation);
  if (*origins == VALUE_FALSE)
    *origins = make_hash_table(vm, 0, TABLE_WEAK_KEYS);
  Value entry = find_origin(transformation, list);
  Value position = as_syntax(origin)->position;
  if (entry != VALUE_FALSE)
    as_pair(entry)->cdr = position;
  else
    hash_table_add(vm, as_hash_table(*origins), list, hash_address(list), position);
}

// Wrapping.

typedef struct Wrapper {
  Transformation *transformation;
  Value context; // The name that bare symbols are taken to be written beside.
} Wrapper;

static Value wrap_value(const Wrapper *wrapper, Value value, Position position);

// `whole` is the syntax object that the items are for.
static Value wrap_items(const Wrapper *wrapper, Value list, Value whole) {
  Expander *expander = wrapper->transformation->expander;
  ListBuilder items = EMPTY_LIST_BUILDER;
  nest(expander, whole, 1);
  for (; is_pair(list); list = cdr(list)) {
    count_work(expander, sizeof(Pair) + sizeof(Syntax));
    check_work(expander, whole);
    list_add(expander->vm, &items, wrap_value(wrapper, car(list), syntax_position(whole)));
  }
  if (list != VALUE_NULL) {
    Value tail = wrap_value(wrapper, list, syntax_position(whole));
    Value content = syntax_content(expander->vm, tail);
    list_finish(&items, is_pair(content) || content == VALUE_NULL ? content : tail);
  }
  unnest(expander, 1);
  return items.head;
}

static Value wrap_value(const Wrapper *wrapper, Value value, Position position) {
  Vm *vm = wrapper->transformation->expander->vm;
  if (is_syntax(value))
    return value;
  Value origin = find_origin(wrapper->transformation, value);
  // An error may look into a list's syntax before its items are wrapped, so it starts empty.
  Value syntax =
      make_syntax(vm, is_pair(value) ? VALUE_NULL : value,
                  origin != VALUE_FALSE ? (Position)fixnum_value(cdr(origin)) : position);
  if (is_symbol(value))
    as_syntax(syntax)->name = name_beside(vm, wrapper->context, value);
  else if (is_pair(value))
    as_syntax(syntax)->content = wrap_items(wrapper, value, syntax);
  else if (is_vector(value))
    as_syntax(syntax)->content =
        vector_of_items(vm, wrap_items(wrapper, items_of_vector(vm, value), syntax));
  return syntax;
}

static Position default_position(const Transformation *transformation) {
  return transformation->use != VALUE_FALSE ? syntax_position(transformation->use)
                                            : user_position(transformation->expander->vm);
}

Value wrap_syntax(Transformation *transformation, Value value) {
  if (is_syntax(value))
    return value;
  return wrap_value(&(Wrapper){transformation, VALUE_FALSE}, value,
                    default_position(transformation));
}

// Between syntax and data.

// Notes where each list inside `syntax` came from, now that it has been made a datum.
static void note_origins(Transformation *transformation, Value syntax) {
  Vm *vm = transformation->expander->vm;
  ARRAY(Value) pending = {0};
  SCRATCH_PUSH(vm, pending, syntax);
  while (pending.count > 0) {
    syntax = pending.items[--pending.count];
    Value items = as_syntax(syntax)->content;
    if (!is_pair(items) || find_origin(transformation, as_syntax(syntax)->plain) != VALUE_FALSE)
      continue;
    note_origin(transformation, as_syntax(syntax)->plain, syntax);
    for (; is_pair(items); items = cdr(items))
      SCRATCH_PUSH(vm, pending, car(items));
  }
}

BUILTIN(syntax_to_datum, "syntax->datum", 1, 1, "syntax", "The plain datum that it stands for.") {
  Transformation *transformation = current_transformation(vm);
  Value syntax = wrap_syntax(transformation, argv[0]);
  Value datum = syntax_to_datum(vm, syntax);
  if (transformation->use != VALUE_FALSE)
    note_origins(transformation, syntax);
  return datum;
}

// The name of the first identifier. But a form that holds any of the user's own is the user's, even
// if a macro put it together.
static Value context_name(Vm *vm, Value syntax) {
  Value first = VALUE_FALSE;
  Map seen = scratch_map(vm);
  ARRAY(Value) queue = {0};
  SCRATCH_PUSH(vm, queue, syntax);
  for (size_t i = 0; i < queue.count; i++) {
    Value next = queue.items[i];
    if (is_identifier(next) && is_symbol(identifier_name(next)))
      return VALUE_FALSE;
    if (is_identifier(next) && first == VALUE_FALSE)
      first = identifier_name(next);
    if (map_get(&seen, next))
      continue;
    map_set(&seen, next, as_syntax(next));
    for (Value items = as_syntax(next)->content; is_pair(items); items = cdr(items))
      SCRATCH_PUSH(vm, queue, car(items));
  }
  return first;
}

BUILTIN(datum_to_syntax, "datum->syntax", 2, 4, "context datum [#:source syntax]",
        "The datum as syntax, as if it had been written where the context was.") {
  Transformation *transformation = current_transformation(vm);
  if (argc > 2 &&
      (argc == 3 || !is_keyword(argv[2]) || strcmp(symbol_name(argv[2]), "source") != 0))
    raise_wrong_type(vm, 2, argv[2], "#:source and its value");
  bool has_source = argc > 2 && is_syntax(argv[3]);
  Wrapper wrapper = {transformation, context_name(vm, wrap_syntax(transformation, argv[0]))};
  return wrap_value(&wrapper, argv[1],
                    has_source ? syntax_position(argv[3]) : default_position(transformation));
}

BUILTIN(syntax_items, "%syntax-items", 1, 1, "syntax", "The items of a list, in a bare one.") {
  if (list_length(argv[0]) >= 0)
    return argv[0];
  Transformation *transformation = current_transformation(vm);
  Items items = open_list(transformation->expander, wrap_syntax(transformation, argv[0]), "a list");
  return make_list(vm, items.count, items.at);
}

// Identifiers.

static bool is_identifier_value(Value value) {
  return is_syntax(value) && is_identifier(value);
}

Value identifier_argument(Vm *vm, const Value *argv, size_t index) {
  return checked_argument(vm, argv, index, is_identifier_value, "an identifier");
}

BUILTIN(is_identifier, "identifier?", 1, 1, "object", "Whether it is the syntax of a name.") {
  return make_boolean(is_identifier_value(argv[0]));
}

BUILTIN(bound_identifiers_equal, "bound-identifier=?", 2, 2, "a b",
        "Whether a binding of one would capture the other.") {
  Value first = identifier_argument(vm, argv, 0);
  return make_boolean(identifier_name(first) == identifier_name(identifier_argument(vm, argv, 1)));
}

BUILTIN(free_identifiers_equal, "free-identifier=?", 2, 2, "a b",
        "Whether the two refer to the same binding.") {
  Expander *expander = current_transformation(vm)->expander;
  Meaning first = resolve(expander, identifier_argument(vm, argv, 0));
  return make_boolean(same_meaning(first, resolve(expander, identifier_argument(vm, argv, 1))));
}

BUILTIN(generate_temporaries, "generate-temporaries", 1, 1, "list",
        "A new identifier for each item.") {
  Transformation *transformation = current_transformation(vm);
  Expander *expander = transformation->expander;
  Items items = open_list(expander, wrap_syntax(transformation, argv[0]), "a list");
  Value renaming = make_renaming(vm, expander->environment, 0);
  for (size_t i = 0; i < items.count; i++) {
    Value symbol = intern_c(vm, scratch_printf(vm, "t-%zu", i + 1));
    items.at[i] = make_syntax(vm, symbol, syntax_position(items.at[i]));
    as_syntax(items.at[i])->name = make_alias(vm, symbol, renaming);
  }
  return make_list(vm, items.count, items.at);
}

BUILTIN_BODY(variable_transformer) {
  return tail_call(vm, as_closure(vm->procedure)->free[0], 1, argv);
}

static const Builtin variable_transformer = {"variable-transformer",
                                             builtin_variable_transformer,
                                             1,
                                             1,
                                             "syntax",
                                             "The expansion of a use, or of an assignment.",
                                             .control = true};

bool is_variable_transformer(Value macro) {
  return is_procedure(macro) && procedure_code(macro)->builtin == &variable_transformer;
}

CONTROL_BUILTIN(make_variable_transformer, "make-variable-transformer", 1, 1, "procedure",
                "A transformer that is also given each set! of its macro's name.") {
  Value procedure = procedure_argument(vm, argv, 0);
  Value transformer =
      make_builtin_closure(vm, &variable_transformer, intern_c(vm, variable_transformer.name), 1);
  as_closure(transformer)->free[0] = procedure;
  return transformer;
}

BUILTIN(syntax_violation, "syntax-violation", 3, 4, "who message form [subform]",
        "Raises a syntax error at the subform, or else at the form.") {
  Transformation *transformation = current_transformation(vm);
  Expander *expander = transformation->expander;
  string_argument(vm, argv, 1);
  const char *message = string_to_utf8(vm, argv[1], NULL);
  if (argv[0] != VALUE_FALSE)
    message =
        scratch_printf(vm, "%s: %s", print_to_text(vm, argv[0], PRINT_DISPLAY, NULL), message);
  Value form = wrap_syntax(transformation, argv[2]);
  bool has_subform = argc > 3 && argv[3] != VALUE_FALSE;
  Value culprit = has_subform ? wrap_syntax(transformation, argv[3]) : form;
  const char *whole = has_subform ? scratch_printf(vm, " of %s", syntax_text(expander, form)) : "";
  message = scratch_printf(vm, "%s in %s%s", message, syntax_text(expander, culprit), whole);
  ErrorObject *error =
      as_error(make_error(vm, ERROR_SYNTAX, string_from_c(vm, message), VALUE_NULL));
  error->who = VALUE_FALSE;
  if (syntax_position(culprit) != NO_POSITION)
    error->position = make_fixnum((int64_t)syntax_position(culprit));
  error->thrown =
      LIST(vm, intern_c(vm, "syntax-error"), argv[0], argv[1], VALUE_FALSE,
           syntax_to_datum(vm, form), has_subform ? syntax_to_datum(vm, culprit) : VALUE_FALSE);
  raise_value(vm, tag_object(error));
}
