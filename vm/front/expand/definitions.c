// `define-values`, `define-once` and `define-record-type`, which stand for plain definitions.
#include "vm/front/expand/body.h"
#include "vm/front/expand/scope.h"
#include "vm/object/scratch_text.h"

// Writes forms, as a template would.
typedef struct Writer {
  Expander *expander;
  Position position;
  ListBuilder forms;
} Writer;

static Value wrap(Writer *writer, Value content) {
  return make_syntax(writer->expander->vm, content, writer->position);
}

// (operator operand ...), where the operator is the system's.
static Value system_form(Writer *writer, const char *name, Value operands) {
  Vm *vm = writer->expander->vm;
  return wrap(writer, cons(vm, system_identifier(vm, name, writer->position), operands));
}

#define FORM(writer, name, ...) system_form(writer, name, LIST((writer)->expander->vm, __VA_ARGS__))

static Value quoted(Writer *writer, Value syntax) {
  return FORM(writer, "quote", syntax);
}

static Value number(Writer *writer, size_t value) {
  return wrap(writer, make_fixnum((int64_t)value));
}

static void define(Writer *writer, Value identifier, Value value) {
  const size_t bytes_in_definition = 512;
  count_work(writer->expander, bytes_in_definition);
  Value definition = FORM(writer, "define", check_identifier(writer->expander, identifier), value);
  list_add(writer->expander->vm, &writer->forms, definition);
}

Value splice_define_values(Expander *expander, const Use *use) {
  Writer writer = {expander, use->position, EMPTY_LIST_BUILDER};
  bool has_rest;
  Items names = open_parameters(expander, use->operands.at[0], &has_rest);
  Value spread = system_identifier(expander->vm, "results", use->position);
  define(&writer, spread,
         FORM(&writer, "%spread-values",
              FORM(&writer, "%keep-values", use->operands.at[1], use->operands.at[0]),
              number(&writer, names.count - has_rest), wrap(&writer, make_boolean(has_rest)),
              number(&writer, use->position)));
  for (size_t i = 0; i < names.count; i++)
    define(&writer, names.at[i], FORM(&writer, "vector-ref", spread, number(&writer, i)));
  return writer.forms.head;
}

Value splice_define_once(Expander *expander, const Use *use) {
  Writer writer = {expander, use->position, EMPTY_LIST_BUILDER};
  Value name = check_identifier(expander, use->operands.at[0]);
  const Binding *binding = expander->depth == 0 ? toplevel_binding(expander, name) : NULL;
  if (!binding || binding->kind != BINDING_VARIABLE || binding->cell->value == VALUE_UNBOUND)
    define(&writer, name, use->operands.at[1]);
  return writer.forms.head;
}

// Records.

typedef struct RecordWriter {
  Writer writer;
  Value type;    // The identifier that is bound to it: its name, unless the constructor has that.
  Map labels;    // From the name of each field to the label that the run time knows it by.
  Map spellings; // Those labels' symbols.
  Value all_labels; // A list.
} RecordWriter;

// A field is written (name accessor [modifier]), or as a name alone.
static Items open_field(Expander *expander, Value *syntax) {
  static const char expected[] = "a field (name accessor [modifier])";
  Items parts =
      is_identifier(*syntax) ? (Items){syntax, 1} : open_list(expander, *syntax, expected);
  if (parts.count < 1 || parts.count > 3)
    raise_expected(expander, *syntax, expected);
  check_identifier(expander, parts.at[0]);
  return parts;
}

// A macro may make several fields with one spelling; all but the first get a number.
static Value add_label(RecordWriter *record, Value field) {
  Expander *expander = record->writer.expander;
  Vm *vm = expander->vm;
  if (map_get(&record->labels, identifier_name(field)))
    raise_syntax_error(expander, field, "the field %s is declared twice",
                       syntax_text(expander, field));
  Value symbol = identifier_symbol(field);
  while (map_get(&record->spellings, symbol))
    symbol = intern_c(vm, scratch_printf(vm, "%s.%zu", symbol_name(symbol), record->labels.count));
  Value label = wrap(&record->writer, symbol);
  map_set(&record->spellings, symbol, as_syntax(label));
  map_set(&record->labels, identifier_name(field), as_syntax(label));
  return label;
}

static Value find_label(RecordWriter *record, Value field) {
  Expander *expander = record->writer.expander;
  Syntax *label = map_get(&record->labels, identifier_name(check_identifier(expander, field)));
  if (!label)
    raise_syntax_error(expander, field, "%s is not a field of this record type",
                       syntax_text(expander, field));
  return tag_object(label);
}

// Defines `name` by a call of `maker`, which takes the type, the name, and `detail` unless it is
// #f.
static void define_procedure(RecordWriter *record, const char *maker, Value name, Value detail) {
  Writer *writer = &record->writer;
  bool may_run_again = writer->expander->depth > 0; // See record_procedure().
  Value label =
      quoted(writer, may_run_again ? wrap(writer, LIST(writer->expander->vm, name)) : name);
  define(writer, name,
         detail == VALUE_FALSE ? FORM(writer, maker, record->type, label)
                               : FORM(writer, maker, record->type, label, quoted(writer, detail)));
}

// A name alone takes every field.
static void define_constructor(RecordWriter *record, Value syntax) {
  static const char expected[] = "a constructor (name field ...)";
  Expander *expander = record->writer.expander;
  if (is_identifier(syntax)) {
    define_procedure(record, "%record-constructor", syntax,
                     wrap(&record->writer, record->all_labels));
    return;
  }
  Items parts = open_list(expander, syntax, expected);
  if (parts.count == 0)
    raise_expected(expander, syntax, expected);
  ListBuilder labels = EMPTY_LIST_BUILDER;
  open_scope(expander); // To find a field that is named twice.
  for (size_t i = 1; i < parts.count; i++) {
    bind_variable(expander, parts.at[i]);
    list_add(expander->vm, &labels, find_label(record, parts.at[i]));
  }
  close_scope(expander);
  define_procedure(record, "%record-constructor", parts.at[0], wrap(&record->writer, labels.head));
}

static void define_type(RecordWriter *record, Value name, Items fields) {
  Writer *writer = &record->writer;
  ListBuilder labels = EMPTY_LIST_BUILDER;
  for (size_t i = 0; i < fields.count; i++)
    list_add(writer->expander->vm, &labels,
             add_label(record, open_field(writer->expander, &fields.at[i]).at[0]));
  record->all_labels = labels.head;
  define(writer, record->type,
         FORM(writer, "%make-record-type", quoted(writer, name),
              quoted(writer, wrap(writer, labels.head))));
}

static bool is_omitted(Value syntax) {
  return as_syntax(syntax)->content == VALUE_FALSE;
}

static bool names_constructor(Expander *expander, Value name, Value constructor) {
  Value content = syntax_content(expander->vm, constructor);
  Value head = is_pair(content) ? car(content) : constructor;
  return is_identifier(head) && identifier_name(head) == identifier_name(name);
}

Value splice_define_record_type(Expander *expander, const Use *use) {
  Vm *vm = expander->vm;
  Value name = check_identifier(expander, use->operands.at[0]);
  Value constructor = use->operands.at[1];
  Value predicate = use->operands.at[2];
  Items fields = items_from(use->operands, 3);
  RecordWriter record = {
      .writer = {expander, use->position, EMPTY_LIST_BUILDER},
      .type = names_constructor(expander, name, constructor)
                  ? system_identifier(vm, "type", use->position)
                  : name,
      .labels = scratch_map(vm),
      .spellings = scratch_map(vm),
  };
  define_type(&record, name, fields);
  if (!is_omitted(constructor))
    define_constructor(&record, constructor);
  if (!is_omitted(predicate))
    define_procedure(&record, "%record-predicate", predicate, VALUE_FALSE);
  for (size_t i = 0; i < fields.count; i++) {
    Items parts = open_field(expander, &fields.at[i]);
    Value label = find_label(&record, parts.at[0]);
    if (parts.count > 1)
      define_procedure(&record, "%record-accessor", parts.at[1], label);
    if (parts.count > 2)
      define_procedure(&record, "%record-modifier", parts.at[2], label);
  }
  return record.writer.forms.head;
}
