// Matching a macro use against its rules, and filling in the template; see rules.h.
//
// A variable that takes the rest of a list shares that list, and a template that ends with such a
// variable shares it again; so a macro that recurs over its operands copies none of them.
#include "vm/front/expand/forms.h"
#include "vm/front/expand/rules.h"
#include "vm/front/expand/scope.h"
#include "vm/front/expand/transformer.h"
#include "vm/hash/equal.h"

typedef struct Application {
  Expander *expander;
  Value use;
  Value renaming;
  bool hides_template; // Its output takes the position of the use, not of the template.
  Value *slots;
  Transformation *transformation; // Set for `syntax-case`, whose output has bare lists.
} Application;

// Users are shown their own code, and not that of a built-in macro or of one of Guile's.
static bool hides_template(Vm *vm, const Renaming *home, Value use) {
  return environment_is_builtin(home->environment) ||
         (source_is_system(vm, home->environment->source) &&
          !position_is_system(vm, syntax_position(use)));
}

static Value *slot_at(const Application *application, Value slot) {
  return &application->slots[fixnum_value(slot)];
}

static void add(Application *application, ListBuilder *list, Value item) {
  count_work(application->expander, sizeof(Pair));
  list_add(application->expander->vm, list, item);
}

static Value wrap(Application *application, Value content, Position position) {
  count_work(application->expander, sizeof(Syntax));
  return make_syntax(application->expander->vm, content, position);
}

// Matching. What `syntax-case` is given may be bare, wholly or in parts; see transformer.h. A
// pattern variable stands for its part as that was given.

static Value content_of(Application *application, Value syntax) {
  return is_syntax(syntax) ? syntax_content(application->expander->vm, syntax) : syntax;
}

// What is left to match of a list.
typedef struct Remainder {
  Value items; // Pairs, VALUE_NULL, or what follows a dot.
  Value whole; // What they are part of: a syntax object, unless they are bare.
} Remainder;

static Remainder open_remainder(Application *application, Value syntax) {
  Value content = content_of(application, syntax);
  return (Remainder){is_pair(content) || content == VALUE_NULL ? content : syntax, syntax};
}

// A bare list may go on in a wrapped one.
static Value take_item(Application *application, Remainder *list) {
  Value item = car(list->items);
  list->items = cdr(list->items);
  if (!is_syntax(list->whole))
    *list = open_remainder(application, list->items);
  return item;
}

// Only a bare list can be circular, and the limit on work ends that.
static size_t count_items(Application *application, Remainder list) {
  size_t count = 0;
  for (; is_pair(list.items) && !is_syntax(list.whole); count++) {
    count_work(application->expander, sizeof(Pair));
    check_work(application->expander, application->use);
    take_item(application, &list);
  }
  return count + count_pairs(list.items);
}

static bool match(Application *application, Value pattern, Value syntax);

// Matches `count` items of the list, and moves past them.
static bool match_repeat(Application *application, const RuleNode *repeat, Remainder *list,
                         size_t count) {
  size_t width = (size_t)(fixnum_value(repeat->end) - fixnum_value(repeat->slot));
  Value *slots = slot_at(application, repeat->slot);
  ListBuilder *matches = SCRATCH(application->expander->vm, ListBuilder, width);
  count_work(application->expander, width * sizeof *matches);
  check_work(application->expander, application->use);
  for (size_t i = 0; i < width; i++)
    matches[i] = EMPTY_LIST_BUILDER;
  for (; count > 0; count--) {
    if (!match(application, repeat->tail, take_item(application, list)))
      return false;
    for (size_t i = 0; i < width; i++)
      add(application, &matches[i], slots[i]);
  }
  for (size_t i = 0; i < width; i++)
    slots[i] = matches[i].head;
  return true;
}

static bool match_tail(Application *application, Value tail, Remainder list) {
  Value rest = list.items;
  if (tail == VALUE_FALSE)
    return rest == VALUE_NULL;
  if (is_syntax(list.whole) && !is_syntax(rest))
    rest = wrap(application, rest, syntax_position(is_pair(rest) ? car(rest) : list.whole));
  return match(application, tail, rest);
}

static bool match_items(Application *application, const RuleNode *pattern, Remainder list) {
  for (Value items = pattern->items; is_pair(items); items = cdr(items)) {
    if (node_kind(car(items)) != NODE_REPEAT) {
      if (!is_pair(list.items) || !match(application, car(items), take_item(application, &list)))
        return false;
      continue;
    }
    const RuleNode *repeat = as_node(car(items));
    size_t available = count_items(application, list);
    size_t reserved = count_pairs(cdr(items));
    count_work(application->expander, available);
    if (reserved == 0 && pattern->tail == VALUE_FALSE && node_kind(repeat->tail) == NODE_VARIABLE &&
        list_length(list.items) >= 0) {
      *slot_at(application, repeat->slot) = list.items;
      return true;
    }
    if (available < reserved || !match_repeat(application, repeat, &list, available - reserved))
      return false;
  }
  return match_tail(application, pattern->tail, list);
}

static bool match_literal(Application *application, Value literal, Value syntax) {
  Expander *expander = application->expander;
  if (is_symbol(syntax))
    syntax = wrap(application, syntax, NO_POSITION);
  return is_syntax(syntax) && is_identifier(syntax) &&
         same_meaning(resolve(expander, syntax),
                      resolve_renamed(expander, literal, application->renaming));
}

static bool match(Application *application, Value pattern, Value syntax) {
  Vm *vm = application->expander->vm;
  const RuleNode *node = as_node(pattern);
  count_work(application->expander, 1);
  switch (node_kind(pattern)) {
  case NODE_VARIABLE:
    *slot_at(application, node->slot) = syntax;
    return true;
  case NODE_IDENTIFIER:
    return match_literal(application, node->syntax, syntax);
  case NODE_DATUM:
    return is_equal(vm, as_syntax(node->syntax)->content,
                    is_syntax(syntax) ? as_syntax(syntax)->content : syntax);
  case NODE_LIST:
    return match_items(application, node, open_remainder(application, syntax));
  case NODE_VECTOR: {
    Value content = content_of(application, syntax);
    if (!is_vector(content))
      return false;
    count_work(application->expander, object_length(content) * sizeof(Pair));
    return match_items(application, node, (Remainder){items_of_vector(vm, content), syntax});
  }
  default:
    return true;
  }
}

// Filling in.

static Value fill(Application *application, Value template);

static Position output_position(const Application *application, const RuleNode *node) {
  return syntax_position(application->hides_template ? application->use : node->syntax);
}

static Value fill_identifier(Application *application, const RuleNode *node) {
  Vm *vm = application->expander->vm;
  Value *alias = slot_at(application, node->slot);
  Value name = identifier_name(node->syntax);
  if (!*alias)
    *alias = application->transformation ? shared_alias(vm, name, application->renaming)
                                         : make_alias(vm, name, application->renaming);
  count_work(application->expander, sizeof(Syntax) + sizeof(Alias));
  return rename_identifier(vm, node->syntax, *alias, output_position(application, node));
}

// Sets the slots for the next round of an ellipsis. Returns false if the lists are used up.
static bool step(Application *application, const RuleNode *repeat, Value *lists) {
  bool more = is_pair(*lists);
  for (Value steps = repeat->items; is_pair(steps); steps = cdr(steps), lists++) {
    if (is_pair(*lists) != more)
      raise_syntax_error(application->expander, application->use,
                         "the variables of the template %s matched different numbers of items",
                         syntax_text(application->expander, repeat->syntax));
    if (more) {
      *slot_at(application, cdr(car(steps))) = car(*lists);
      *lists = cdr(*lists);
    }
  }
  return more;
}

static void fill_item(Application *application, Value template, ListBuilder *output) {
  if (node_kind(template) != NODE_REPEAT) {
    add(application, output, fill(application, template));
    return;
  }
  const RuleNode *repeat = as_node(template);
  size_t width = count_pairs(repeat->items);
  Value *lists = SCRATCH(application->expander->vm, Value, width);
  count_work(application->expander, width * sizeof *lists);
  check_work(application->expander, application->use);
  Value steps = repeat->items;
  for (size_t i = 0; i < width; i++, steps = cdr(steps))
    lists[i] = *slot_at(application, car(car(steps)));
  while (step(application, repeat, lists))
    fill_item(application, repeat->tail, output);
}

static bool is_repeated_variable(Value template) {
  return node_kind(template) == NODE_REPEAT && node_kind(as_node(template)->tail) == NODE_VARIABLE;
}

// If `value` is a wrapped list, a bare copy that Scheme code may change; otherwise `value`.
static Value unwrap_list(Application *application, Value value) {
  Value list = is_syntax(value) ? syntax_content(application->expander->vm, value) : VALUE_FALSE;
  if (!is_pair(list) && list != VALUE_NULL)
    return value;
  ListBuilder copy = EMPTY_LIST_BUILDER;
  for (; is_pair(list); list = cdr(list))
    add(application, &copy, car(list));
  note_origin(application->transformation, list_finish(&copy, list), value);
  return copy.head;
}

// Pairs or VALUE_NULL; or a syntax object, if nothing comes before a tail that is no list.
static Value fill_items(Application *application, const RuleNode *node) {
  ListBuilder output = EMPTY_LIST_BUILDER;
  for (Value items = node->items; is_pair(items); items = cdr(items)) {
    if (!application->transformation && cdr(items) == VALUE_NULL && node->tail == VALUE_FALSE &&
        is_repeated_variable(car(items))) {
      Value source = car(car(as_node(car(items))->items));
      return list_finish(&output, *slot_at(application, source));
    }
    fill_item(application, car(items), &output);
  }
  if (node->tail == VALUE_FALSE)
    return output.head;
  Value tail = fill(application, node->tail);
  if (application->transformation)
    return list_finish(&output, unwrap_list(application, tail));
  Value content = syntax_content(application->expander->vm, tail);
  return list_finish(&output, is_pair(content) || content == VALUE_NULL ? content : tail);
}

static Value fill(Application *application, Value template) {
  const RuleNode *node = as_node(template);
  switch (node_kind(template)) {
  case NODE_VARIABLE:
    return *slot_at(application, node->slot);
  case NODE_IDENTIFIER:
    return fill_identifier(application, node);
  case NODE_DATUM:
    return wrap(application, as_syntax(node->syntax)->content, output_position(application, node));
  case NODE_VECTOR: {
    Value vector = vector_of_items(application->expander->vm, fill_items(application, node));
    count_work(application->expander, object_length(vector) * sizeof(Value));
    if (application->transformation)
      return vector;
    return wrap(application, vector, output_position(application, node));
  }
  default: {
    Value list = fill_items(application, node);
    if (application->transformation && !application->hides_template)
      note_origin(application->transformation, list, node->syntax);
    if (application->transformation || is_syntax(list))
      return list;
    return wrap(application, list, output_position(application, node));
  }
  }
}

// A rule that only reports an error reports it at the use.
static Value place_syntax_error(Application *application, Value output) {
  Expander *expander = application->expander;
  Value content = syntax_content(expander->vm, output);
  if (!is_pair(content) || !is_form_keyword(expander, car(content), FORM_SYNTAX_ERROR))
    return output;
  return wrap(application, content, syntax_position(application->use));
}

static _Noreturn void raise_no_match(Expander *expander, Value rules, Value syntax) {
  const char *name = syntax_text(expander, car(syntax_content(expander->vm, syntax)));
  if (list_length(rules) == 1)
    raise_syntax_error(expander, syntax, "malformed %s: %s does not match the pattern %s", name,
                       syntax_text(expander, syntax),
                       syntax_text(expander, as_node(car(rules))->syntax));
  raise_syntax_error(expander, syntax, "malformed %s: %s matches none of its patterns", name,
                     syntax_text(expander, syntax));
}

Value apply_rules(Expander *expander, Value macro, Value syntax) {
  Vm *vm = expander->vm;
  const Renaming *home = as_object(as_node(macro)->tail);
  Application application = {
      .expander = expander,
      .use = syntax,
      .renaming = renaming_for_use(vm, home, syntax),
      .hides_template = hides_template(vm, home, syntax),
  };
  count_work(expander, sizeof(Renaming));
  Value operands = cdr(syntax_content(vm, syntax));
  for (Value rules = as_node(macro)->items; is_pair(rules); rules = cdr(rules)) {
    const RuleNode *rule = as_node(car(rules));
    size_t slot_count = (size_t)fixnum_value(rule->end);
    application.slots = SCRATCH(vm, Value, slot_count);
    count_work(expander, slot_count * sizeof(Value));
    if (match_items(&application, as_node(rule->items), (Remainder){operands, syntax}))
      return place_syntax_error(&application, fill(&application, rule->tail));
  }
  raise_no_match(expander, as_node(macro)->items, syntax);
}

// `syntax-case`.

static Application start_case(Vm *vm, const RuleNode *rule, Value home) {
  Transformation *transformation = current_transformation(vm);
  Value use = transformation->use != VALUE_FALSE ? transformation->use : rule->syntax;
  return (Application){
      .expander = transformation->expander,
      .use = use,
      .renaming = home,
      .hides_template = hides_template(vm, as_object(home), use),
      .slots = SCRATCH(vm, Value, (size_t)fixnum_value(rule->end)),
      .transformation = transformation,
  };
}

Value match_case_pattern(Vm *vm, Value rule, Value home, Value syntax) {
  Application application = start_case(vm, as_node(rule), home);
  if (!match(&application, as_node(rule)->items, syntax))
    return VALUE_FALSE;
  Value slots = make_vector(vm, (size_t)fixnum_value(as_node(rule)->end), VALUE_FALSE);
  memcpy(as_vector(slots)->items, application.slots, object_length(slots) * sizeof(Value));
  return slots;
}

Value fill_case_template(Vm *vm, Value rule, Value home, Value inputs) {
  Application application = start_case(vm, as_node(rule), transformation_renaming(vm, home));
  for (Value slots = as_node(rule)->items; is_pair(slots); slots = cdr(slots), inputs = cdr(inputs))
    *slot_at(&application, car(slots)) = car(inputs);
  return unwrap_list(&application, fill(&application, as_node(rule)->tail));
}
