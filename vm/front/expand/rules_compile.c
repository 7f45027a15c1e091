// Checking a `syntax-rules` form, and compiling its patterns and templates; see rules.h.
#include "vm/front/expand/forms.h"
#include "vm/front/expand/rules.h"
#include "vm/front/expand/scope.h"

// A pattern variable, or an identifier that the template introduces.
typedef struct Name {
  Value slot;
  bool is_variable;
  size_t ellipses; // How many follow it in the pattern.
} Name;

// An ellipsis of the template that is being compiled.
typedef struct Repeat {
  RuleNode *node;
  struct Repeat *outer;
} Repeat;

typedef struct Compiler {
  Expander *expander;
  Value ellipsis; // The identifier that was chosen for it, or #f.
  Map literals;
  bool escaped; // Inside (... template), where an ellipsis is an identifier like any other.

  // Of the rule.
  Map names;
  int64_t slot_count;

  // Of a pattern or a template of `syntax-case`; otherwise null.
  Variable *match;
  Trees *inputs;
  ListBuilder input_slots;
  size_t quasi_level; // How many `quasisyntax` forms are open.
} Compiler;

static RuleNode *new_node(Compiler *compiler, RuleNodeKind kind, Value syntax) {
  RuleNode *node = NEW_INTERNAL(compiler->expander->vm, RuleNode);
  *node =
      (RuleNode){node->header, make_fixnum(kind), syntax, .items = VALUE_NULL, .tail = VALUE_FALSE};
  count_work(compiler->expander, sizeof *node);
  return node;
}

static Value new_slot(Compiler *compiler) {
  return make_fixnum(compiler->slot_count++);
}

static Name *add_name(Compiler *compiler, Value identifier) {
  Name *name = SCRATCH(compiler->expander->vm, Name, 1);
  name->slot = new_slot(compiler);
  map_set(&compiler->names, identifier_name(identifier), name);
  return name;
}

static bool is_literal(const Compiler *compiler, Value identifier) {
  return map_get(&compiler->literals, identifier_name(identifier));
}

static bool is_ellipsis(Compiler *compiler, Value syntax) {
  if (compiler->escaped || !is_identifier(syntax) || is_literal(compiler, syntax))
    return false;
  if (compiler->ellipsis != VALUE_FALSE)
    return identifier_name(syntax) == identifier_name(compiler->ellipsis);
  Expander *expander = compiler->expander;
  if (!expander->ellipsis)
    return is_form_keyword(expander, syntax, FORM_ELLIPSIS);
  // `with-ellipsis` does not reach the dots that another macro has brought.
  Value chosen = identifier_name(expander->ellipsis);
  return identifier_name(syntax) == chosen ||
         (is_form_keyword(expander, syntax, FORM_ELLIPSIS) &&
          identifier_name(syntax) != name_beside(expander->vm, chosen, identifier_symbol(syntax)));
}

static bool starts_with_ellipsis(Compiler *compiler, Value list) {
  return is_pair(list) && is_ellipsis(compiler, car(list));
}

// A node for a list or a vector, whose items go to `list`; or null for anything else.
static RuleNode *new_compound(Compiler *compiler, Value syntax, Value *list) {
  Vm *vm = compiler->expander->vm;
  *list = syntax_content(vm, syntax);
  if (is_pair(*list) || *list == VALUE_NULL)
    return new_node(compiler, NODE_LIST, syntax);
  if (!is_vector(*list))
    return NULL;
  *list = items_of_vector(vm, *list);
  return new_node(compiler, NODE_VECTOR, syntax);
}

// Patterns.

static Value compile_pattern(Compiler *compiler, Value syntax, size_t ellipses);

static Value compile_pattern_identifier(Compiler *compiler, Value identifier, size_t ellipses) {
  Expander *expander = compiler->expander;
  if (is_literal(compiler, identifier))
    return tag_object(new_node(compiler, NODE_IDENTIFIER, identifier));
  if (is_ellipsis(compiler, identifier))
    raise_syntax_error(expander, identifier, "an ellipsis must follow a pattern");
  if (is_form_keyword(expander, identifier, FORM_UNDERSCORE))
    return tag_object(new_node(compiler, NODE_ANY, identifier));
  if (map_get(&compiler->names, identifier_name(identifier)))
    raise_syntax_error(expander, identifier, "%s appears twice in this pattern",
                       syntax_text(expander, identifier));
  Name *name = add_name(compiler, identifier);
  name->is_variable = true;
  name->ellipses = ellipses;
  if (compiler->match) {
    Local *local = bind_local(expander, identifier);
    local->variable = compiler->match;
    local->is_pattern = true;
    local->slot = name->slot;
    local->ellipses = ellipses;
  }
  RuleNode *node = new_node(compiler, NODE_VARIABLE, identifier);
  node->slot = name->slot;
  return tag_object(node);
}

static Value compile_repeated_pattern(Compiler *compiler, Value syntax, size_t ellipses) {
  RuleNode *node = new_node(compiler, NODE_REPEAT, syntax);
  node->slot = make_fixnum(compiler->slot_count);
  node->tail = compile_pattern(compiler, syntax, ellipses + 1);
  node->end = make_fixnum(compiler->slot_count);
  return tag_object(node);
}

static Value compile_pattern_items(Compiler *compiler, RuleNode *node, Value list,
                                   size_t ellipses) {
  Expander *expander = compiler->expander;
  ListBuilder items = EMPTY_LIST_BUILDER;
  bool has_repeat = false;
  nest(expander, node->syntax, 1);
  for (; is_pair(list); list = cdr(list)) {
    if (!starts_with_ellipsis(compiler, cdr(list))) {
      list_add(expander->vm, &items, compile_pattern(compiler, car(list), ellipses));
      continue;
    }
    if (has_repeat)
      raise_syntax_error(expander, car(cdr(list)),
                         "a list in a pattern may have only one ellipsis");
    has_repeat = true;
    list_add(expander->vm, &items, compile_repeated_pattern(compiler, car(list), ellipses));
    list = cdr(list);
  }
  node->items = items.head;
  if (list != VALUE_NULL)
    node->tail = compile_pattern(compiler, list, ellipses);
  unnest(expander, 1);
  return tag_object(node);
}

static Value compile_pattern(Compiler *compiler, Value syntax, size_t ellipses) {
  if (is_identifier(syntax))
    return compile_pattern_identifier(compiler, syntax, ellipses);
  Value list;
  RuleNode *node = new_compound(compiler, syntax, &list);
  return node ? compile_pattern_items(compiler, node, list, ellipses)
              : tag_object(new_node(compiler, NODE_DATUM, syntax));
}

// Templates.

static Value compile_template(Compiler *compiler, Value syntax, Repeat *repeat);

// The slot that holds one item of a variable, once the innermost `ellipses` have stepped into it.
static Value stepped_slot(Compiler *compiler, Value identifier, Value slot, size_t ellipses,
                          Repeat *repeat) {
  Expander *expander = compiler->expander;
  if (ellipses == 0)
    return slot;
  if (!repeat)
    raise_syntax_error(expander, identifier, "%s has fewer ellipses here than in the pattern",
                       syntax_text(expander, identifier));
  Value source = stepped_slot(compiler, identifier, slot, ellipses - 1, repeat->outer);
  for (Value steps = repeat->node->items; is_pair(steps); steps = cdr(steps))
    if (car(car(steps)) == source)
      return cdr(car(steps));
  Value target = new_slot(compiler);
  repeat->node->items = cons(expander->vm, cons(expander->vm, source, target), repeat->node->items);
  return target;
}

static void add_input(Compiler *compiler, Value slot, Ast *tree) {
  list_add(compiler->expander->vm, &compiler->input_slots, slot);
  SCRATCH_PUSH(compiler->expander->vm, *compiler->inputs, tree);
}

// In a template of `syntax-case`, the pattern variables are those in scope.
static Name *add_template_name(Compiler *compiler, Value identifier) {
  Expander *expander = compiler->expander;
  Name *name = add_name(compiler, identifier);
  const Local *local = compiler->inputs ? resolve(expander, identifier).local : NULL;
  if (!local || !local->is_pattern || local->depth <= expander->stage_depth)
    return name;
  Position position = syntax_position(identifier);
  name->is_variable = true;
  name->ellipses = local->ellipses;
  add_input(compiler, name->slot,
            SYSTEM_CALL(expander, "vector-ref", position,
                        local_tree(expander, local->variable, position),
                        constant_tree(expander, local->slot, position)));
  return name;
}

static bool is_quasi_marked(Compiler *compiler, Value list, FormId keyword) {
  return compiler->quasi_level > 0 && is_marked(compiler->expander, list, keyword);
}

static Value compile_unsyntax(Compiler *compiler, Value operand) {
  RuleNode *node = new_node(compiler, NODE_VARIABLE, operand);
  node->slot = new_slot(compiler);
  add_input(compiler, node->slot, expand(compiler->expander, operand));
  return tag_object(node);
}

// It is a variable with an ellipsis after it.
static Value compile_unsyntax_splicing(Compiler *compiler, Value operand) {
  Expander *expander = compiler->expander;
  RuleNode *item = new_node(compiler, NODE_VARIABLE, operand);
  RuleNode *repeat = new_node(compiler, NODE_REPEAT, operand);
  Value source = new_slot(compiler);
  item->slot = new_slot(compiler);
  repeat->items = LIST(expander->vm, cons(expander->vm, source, item->slot));
  repeat->tail = tag_object(item);
  add_input(
      compiler, source,
      SYSTEM_CALL(expander, "%syntax-items", syntax_position(operand), expand(expander, operand)));
  return tag_object(repeat);
}

static Value compile_template_identifier(Compiler *compiler, Value identifier, Repeat *repeat) {
  if (is_ellipsis(compiler, identifier))
    raise_syntax_error(compiler->expander, identifier, "an ellipsis must follow a template");
  const Name *name = map_get(&compiler->names, identifier_name(identifier));
  name = name ? name : add_template_name(compiler, identifier);
  RuleNode *node =
      new_node(compiler, name->is_variable ? NODE_VARIABLE : NODE_IDENTIFIER, identifier);
  node->slot = stepped_slot(compiler, identifier, name->slot, name->ellipses, repeat);
  return tag_object(node);
}

static Value compile_repeated_template(Compiler *compiler, Value syntax, size_t ellipses,
                                       Repeat *outer) {
  if (ellipses == 0)
    return compile_template(compiler, syntax, outer);
  Repeat repeat = {new_node(compiler, NODE_REPEAT, syntax), outer};
  nest(compiler->expander, syntax, 1);
  repeat.node->tail = compile_repeated_template(compiler, syntax, ellipses - 1, &repeat);
  unnest(compiler->expander, 1);
  if (repeat.node->items == VALUE_NULL)
    raise_syntax_error(compiler->expander, syntax, "%s has more ellipses here than in the pattern",
                       syntax_text(compiler->expander, syntax));
  return tag_object(repeat.node);
}

static Value compile_template_items(Compiler *compiler, RuleNode *node, Value list, Repeat *repeat);

// If an item of a list or vector is an `unsyntax` or an `unsyntax-splicing`, which there may have
// any number of operands, this adds its nodes and returns true.
static bool add_unquoted(Compiler *compiler, ListBuilder *items, Value syntax, Repeat *repeat) {
  Expander *expander = compiler->expander;
  if (compiler->quasi_level == 0)
    return false;
  Value list = syntax_content(expander->vm, syntax);
  bool splices = is_use_of(expander, list, FORM_UNSYNTAX_SPLICING);
  if (!splices && !is_use_of(expander, list, FORM_UNSYNTAX))
    return false;
  if (compiler->quasi_level > 1) {
    compiler->quasi_level--;
    list_add(expander->vm, items,
             compile_template_items(compiler, new_node(compiler, NODE_LIST, syntax), list, repeat));
    compiler->quasi_level++;
    return true;
  }
  for (list = cdr(list); is_pair(list); list = cdr(list))
    list_add(expander->vm, items,
             (splices ? compile_unsyntax_splicing : compile_unsyntax)(compiler, car(list)));
  return true;
}

static Value compile_template_items(Compiler *compiler, RuleNode *node, Value list,
                                    Repeat *repeat) {
  ListBuilder items = EMPTY_LIST_BUILDER;
  nest(compiler->expander, node->syntax, 1);
  for (bool is_first = true; is_pair(list); is_first = false) {
    if (!is_first && node->kind == make_fixnum(NODE_LIST) &&
        is_quasi_marked(compiler, list, FORM_UNSYNTAX)) { // (a unsyntax b) is (a . #,b).
      list = make_syntax(compiler->expander->vm, list, syntax_position(car(list)));
      break;
    }
    Value item = car(list);
    size_t ellipses = 0;
    for (list = cdr(list); starts_with_ellipsis(compiler, list); list = cdr(list))
      ellipses++;
    if (ellipses > 0 || !add_unquoted(compiler, &items, item, repeat))
      list_add(compiler->expander->vm, &items,
               compile_repeated_template(compiler, item, ellipses, repeat));
  }
  node->items = items.head;
  if (list != VALUE_NULL)
    node->tail = compile_template(compiler, list, repeat);
  unnest(compiler->expander, 1);
  return tag_object(node);
}

static Value compile_quasi_list(Compiler *compiler, RuleNode *node, Value list, Repeat *repeat) {
  size_t level = compiler->quasi_level;
  bool splices = is_quasi_marked(compiler, list, FORM_UNSYNTAX_SPLICING);
  if (splices || is_quasi_marked(compiler, list, FORM_UNSYNTAX)) {
    if (level == 1) // A splice here is an error.
      return compile_unsyntax(compiler, splices ? node->syntax : car(cdr(list)));
    compiler->quasi_level--;
  } else if (is_quasi_marked(compiler, list, FORM_QUASISYNTAX)) {
    compiler->quasi_level++;
  }
  Value template = compile_template_items(compiler, node, list, repeat);
  compiler->quasi_level = level;
  return template;
}

static Value compile_template(Compiler *compiler, Value syntax, Repeat *repeat) {
  if (is_identifier(syntax))
    return compile_template_identifier(compiler, syntax, repeat);
  Value list;
  RuleNode *node = new_compound(compiler, syntax, &list);
  if (!node)
    return tag_object(new_node(compiler, NODE_DATUM, syntax));
  if (node->kind == make_fixnum(NODE_VECTOR))
    return compile_template_items(compiler, node, list, repeat);
  if (!starts_with_ellipsis(compiler, list) || list_length(list) != 2)
    return compile_quasi_list(compiler, node, list, repeat);
  compiler->escaped = true;
  Value template = compile_template(compiler, car(cdr(list)), repeat);
  compiler->escaped = false;
  return template;
}

// Rules.

// The pattern is compiled without its first item, which stands for the macro's name.
static Value compile_rule(Compiler *compiler, Value syntax) {
  static const char expected[] = "a rule ((_ pattern ...) template)";
  Expander *expander = compiler->expander;
  Items parts = open_list(expander, syntax, expected);
  if (parts.count != 2 || !is_pair(syntax_content(expander->vm, parts.at[0])))
    raise_expected(expander, syntax, expected);
  compiler->names = scratch_map(expander->vm);
  compiler->slot_count = 0;
  RuleNode *rule = new_node(compiler, NODE_RULE, parts.at[0]);
  rule->items = compile_pattern_items(compiler, new_node(compiler, NODE_LIST, parts.at[0]),
                                      cdr(syntax_content(expander->vm, parts.at[0])), 0);
  rule->tail = compile_template(compiler, parts.at[1], NULL);
  rule->end = make_fixnum(compiler->slot_count);
  return tag_object(rule);
}

static Compiler start_compiler(Expander *expander) {
  return (Compiler){expander, VALUE_FALSE, .literals = scratch_map(expander->vm),
                    .names = scratch_map(expander->vm), .input_slots = EMPTY_LIST_BUILDER};
}

static void add_literals(Compiler *compiler, Value syntax) {
  Expander *expander = compiler->expander;
  Items literals = open_list(expander, syntax, "a list of literals");
  for (size_t i = 0; i < literals.count; i++)
    map_set(&compiler->literals, identifier_name(check_identifier(expander, literals.at[i])),
            &literals.at[i]);
}

Value compile_rules(Expander *expander, Value syntax, uint32_t depth) {
  static const char expected[] = "(syntax-rules [ellipsis] (literal ...) (pattern template) ...)";
  Vm *vm = expander->vm;
  Compiler compiler = start_compiler(expander);
  Items parts = items_from(open_list(expander, syntax, expected), 1);
  if (parts.count > 0 && is_identifier(parts.at[0])) {
    compiler.ellipsis = parts.at[0];
    parts = items_from(parts, 1);
  }
  if (parts.count == 0)
    raise_expected(expander, syntax, expected);
  add_literals(&compiler, parts.at[0]);
  bool has_docstring = parts.count > 1 && is_string(as_syntax(parts.at[1])->content);
  ListBuilder rules = EMPTY_LIST_BUILDER;
  for (size_t i = 1 + has_docstring; i < parts.count; i++)
    list_add(vm, &rules, compile_rule(&compiler, parts.at[i]));
  RuleNode *macro = new_node(&compiler, NODE_MACRO, VALUE_FALSE);
  macro->items = rules.head;
  macro->tail = make_renaming(vm, expander->environment, depth);
  return tag_object(macro);
}

Value compile_case_pattern(Expander *expander, Value literals, Value pattern, Variable *slots) {
  Compiler compiler = start_compiler(expander);
  compiler.match = slots;
  add_literals(&compiler, literals);
  RuleNode *rule = new_node(&compiler, NODE_RULE, pattern);
  rule->items = compile_pattern(&compiler, pattern, 0);
  rule->end = make_fixnum(compiler.slot_count);
  return tag_object(rule);
}

Value compile_case_template(Expander *expander, Value template, bool is_quasi, Trees *inputs) {
  Compiler compiler = start_compiler(expander);
  compiler.inputs = inputs;
  compiler.escaped = !inputs;
  compiler.quasi_level = is_quasi;
  RuleNode *rule = new_node(&compiler, NODE_RULE, template);
  rule->tail = compile_template(&compiler, template, NULL);
  rule->items = compiler.input_slots.head;
  rule->end = make_fixnum(compiler.slot_count);
  return tag_object(rule);
}
