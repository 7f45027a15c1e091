// From the reader's syntax to conditions. Depth and size are both limited, so neither datum labels
// that make a cycle nor ones that share a part many times can run away.

#include "profiler/query/query.h"

#include "vm/api/eval.h"
#include "vm/api/io.h"
#include "vm/api/run.h"
#include "vm/api/values.h"

const Operator query_operators[] = {
    {"and", CONDITION_AND, 0, "CONDITION...", "all of them hold"},
    {"or", CONDITION_OR, 0, "CONDITION...", "any of them holds"},
    {"not", CONDITION_NOT, 0, "CONDITION", "it does not hold"},
    {"=", CONDITION_COMPARE, ORDER_EQUAL, "X Y...", "these numbers or numeric fields are equal"},
    {"<", CONDITION_COMPARE, ORDER_LESS, "X Y...", "they rise"},
    {">", CONDITION_COMPARE, ORDER_GREATER, "X Y...", "they fall"},
    {"<=", CONDITION_COMPARE, ORDER_LESS | ORDER_EQUAL, "X Y...", "they never fall"},
    {">=", CONDITION_COMPARE, ORDER_GREATER | ORDER_EQUAL, "X Y...", "they never rise"},
    {"contains", CONDITION_CONTAINS, 0, "FIELD TEXT...", "the field holds any of these texts"},
    {0},
};

typedef struct Parser {
  Vm *vm;
  const Subject *subject;
  size_t terms;
} Parser;

static _Noreturn void refuse(Vm *vm, Value form, const char *expected) {
  raise_error_at(vm, syntax_position(form), ERROR_SYNTAX, LIST(vm, syntax_to_datum(vm, form)),
                 "expected %s, got", expected);
}

// The names that would have been right somewhere.
typedef struct Vocabulary {
  Nearest nearest;
  const char *list;
} Vocabulary;

// Returns whether it is the one that was written.
static bool offer(Vm *vm, Vocabulary *vocabulary, const char *name) {
  nearest_consider(&vocabulary->nearest, name);
  vocabulary->list = vocabulary->list ? scratch_printf(vm, "%s, %s", vocabulary->list, name) : name;
  return strcmp(name, vocabulary->nearest.wanted) == 0;
}

// `what` is "unknown subject" or the like.
static _Noreturn void refuse_name(Vm *vm, Value form, const char *what,
                                  const Vocabulary *vocabulary) {
  raise_error_at(vm, syntax_position(form), ERROR_SYNTAX, VALUE_NULL, "%s %s%s", what,
                 name_label(vm, vocabulary->nearest.wanted).text,
                 vocabulary->nearest.name
                     ? nearest_hint(vm, &vocabulary->nearest)
                     : scratch_printf(vm, "; expected one of %s", vocabulary->list));
}

static Vocabulary vocabulary_for(Value identifier) {
  return (Vocabulary){.nearest.wanted = symbol_name(identifier_symbol(identifier))};
}

// The items of a list that starts with a name.
static Value open_form(Vm *vm, Value form, const char *expected) {
  Value items = syntax_content(vm, form);
  if (list_length(items) < 1 || !is_identifier(car(items)))
    refuse(vm, form, expected);
  return items;
}

static void count_term(Parser *parser, Value form) {
  if (++parser->terms > MAX_QUERY_TERMS)
    raise_error_at(parser->vm, syntax_position(form), ERROR_SYNTAX, VALUE_NULL,
                   "a query may have at most %d terms", MAX_QUERY_TERMS);
}

// `vocabulary` has any other names that could have stood there.
static size_t find_field(Parser *parser, Value identifier, Vocabulary vocabulary) {
  const Subject *subject = parser->subject;
  for (size_t i = 0; subject->fields[i].name; i++)
    if (offer(parser->vm, &vocabulary, subject->fields[i].name))
      return i;
  refuse_name(parser->vm, identifier, scratch_printf(parser->vm, "%s have no field", subject->name),
              &vocabulary);
}

static QueryOperand parse_number_operand(Parser *parser, Value form, const char *expected) {
  Value content = syntax_content(parser->vm, form);
  if (!is_real(content))
    refuse(parser->vm, form, expected);
  return (QueryOperand){NO_FIELD, .number = number_to_double(parser->vm, content)};
}

static QueryOperand parse_comparand(Parser *parser, Value form) {
  if (!is_identifier(form))
    return parse_number_operand(parser, form, "a number or a numeric field");
  size_t index = find_field(parser, form, vocabulary_for(form));
  const Field *field = &parser->subject->fields[index];
  if (!is_numeric(field))
    raise_error_at(parser->vm, syntax_position(form), ERROR_SYNTAX, VALUE_NULL,
                   "%s is not a number; test it with (%s VALUE...)", field->name, field->name);
  return (QueryOperand){.field = index};
}

static QueryOperand parse_text(Parser *parser, Value form) {
  Vm *vm = parser->vm;
  Value content = syntax_content(vm, form);
  if (!is_symbol(content) && !is_string(content))
    refuse(vm, form, "a string or a symbol, with no quote before it");
  return (QueryOperand){NO_FIELD, .text = is_symbol(content) ? symbol_name(content)
                                                             : string_to_utf8(vm, content, NULL)};
}

static QueryOperand parse_value(Parser *parser, Value form, const Field *field) {
  if (is_numeric(field))
    return parse_number_operand(parser, form, "a number");
  QueryOperand operand = parse_text(parser, form);
  if (field->kind != FIELD_CHOICE)
    return operand;
  Vocabulary vocabulary = {.nearest.wanted = operand.text};
  for (const char *const *choice = field->choices; *choice; choice++)
    if (offer(parser->vm, &vocabulary, *choice))
      return operand;
  refuse_name(parser->vm, form, scratch_printf(parser->vm, "unknown %s", field->name), &vocabulary);
}

static void parse_operands(Parser *parser, QueryTest *condition, Value forms) {
  for (; is_pair(forms); forms = cdr(forms)) {
    Value form = car(forms);
    count_term(parser, form);
    QueryOperand operand;
    if (condition->kind == CONDITION_COMPARE)
      operand = parse_comparand(parser, form);
    else if (condition->kind == CONDITION_CONTAINS)
      operand = parse_text(parser, form);
    else
      operand = parse_value(parser, form, &parser->subject->fields[condition->field]);
    SCRATCH_PUSH(parser->vm, condition->operands, operand);
  }
}

static size_t parse_text_field(Parser *parser, Value form) {
  size_t index = is_identifier(form) ? find_field(parser, form, vocabulary_for(form)) : NO_FIELD;
  if (index == NO_FIELD || !is_textual(&parser->subject->fields[index]))
    refuse(parser->vm, form, "a field that holds text");
  return index;
}

static bool takes_operand_count(ConditionKind kind, int64_t count) {
  if (kind == CONDITION_NOT)
    return count == 1;
  if (kind == CONDITION_IS)
    return count >= 1;
  return kind == CONDITION_AND || kind == CONDITION_OR || count >= 2;
}

// Finds what a condition's first word means, and checks how many words follow it.
static QueryTest parse_head(Parser *parser, Value form, Value items) {
  Vocabulary vocabulary = vocabulary_for(car(items));
  const Operator *found = query_operators;
  while (found->name && !offer(parser->vm, &vocabulary, found->name))
    found++;
  QueryTest condition = {found->kind, .orderings = found->orderings};
  if (!found->name)
    condition = (QueryTest){CONDITION_IS, .field = find_field(parser, car(items), vocabulary)};
  if (!takes_operand_count(condition.kind, list_length(cdr(items))))
    refuse(parser->vm, form,
           scratch_printf(parser->vm, "(%s %s)", vocabulary.nearest.wanted,
                          found->name ? found->operands : "VALUE..."));
  return condition;
}

static void parse_parts(Parser *parser, QueryTest *condition, Value forms, size_t depth);

static QueryTest *parse_condition(Parser *parser, Value form, size_t depth) {
  Vm *vm = parser->vm;
  if (depth > MAX_QUERY_DEPTH)
    raise_error_at(vm, syntax_position(form), ERROR_SYNTAX, VALUE_NULL,
                   "conditions may nest at most %d deep", MAX_QUERY_DEPTH);
  count_term(parser, form);
  Value items = open_form(vm, form, "a condition, such as (procedure \"main\")");
  QueryTest *condition = SCRATCH(vm, QueryTest, 1);
  *condition = parse_head(parser, form, items);
  Value rest = cdr(items);
  if (condition->kind == CONDITION_CONTAINS) {
    condition->field = parse_text_field(parser, car(rest));
    rest = cdr(rest);
  }
  if (condition->kind <= CONDITION_NOT)
    parse_parts(parser, condition, rest, depth + 1);
  else
    parse_operands(parser, condition, rest);
  return condition;
}

static void parse_parts(Parser *parser, QueryTest *condition, Value forms, size_t depth) {
  for (; is_pair(forms); forms = cdr(forms))
    SCRATCH_PUSH(parser->vm, condition->parts, parse_condition(parser, car(forms), depth));
}

static const Subject *find_subject(Vm *vm, Value identifier) {
  Vocabulary vocabulary = vocabulary_for(identifier);
  for (const Subject *subject = subjects; subject->name; subject++)
    if (offer(vm, &vocabulary, subject->name))
      return subject;
  refuse_name(vm, identifier, "unknown subject", &vocabulary);
}

Query parse_query(Vm *vm, SourceId source) {
  const char *expected = "a query, (SUBJECT CONDITION...)";
  Cursor cursor = source_start(source);
  Value form = read_syntax(vm, &cursor);
  if (form == VALUE_EOF)
    raise_error_at(vm, cursor_position(&cursor), ERROR_SYNTAX, VALUE_NULL,
                   "expected %s, got nothing", expected);
  Value items = open_form(vm, form, expected);
  Parser parser = {vm, .subject = find_subject(vm, car(items))};
  Query query = {parser.subject, SCRATCH(vm, QueryTest, 1)};
  query.condition->kind = CONDITION_AND;
  parse_parts(&parser, query.condition, cdr(items), 1);

  Value extra = read_syntax(vm, &cursor);
  if (extra != VALUE_EOF)
    refuse(vm, extra, "nothing after the query");
  return query;
}
