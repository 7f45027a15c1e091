#include "repl/geiser/inquiries.h"

#include "hooks/core/shown_frame.h"
#include "profiler/analysis/label.h"
#include "profiler/analysis/source_lines.h"
#include "profiler/analysis/sums.h"
#include "profiler/profiler.h"
#include "repl/commands/pretty.h"
#include "repl/commands/recording.h"
#include "repl/session/names.h"
#include "vm/api/code.h"
#include "vm/api/run.h"

enum {
  VALUE_COLUMNS = 60,
  NAME_COLUMNS = 200,
  EXPANSION_COLUMNS = 79,
};

static const char *text_of(Vm *vm, Value string) {
  return string_to_utf8(vm, string, NULL);
}

static Value symbol_of(Vm *vm, Value string) {
  size_t length;
  const char *name = string_to_utf8(vm, string, &length);
  return intern(vm, name, length);
}

static Value field(Vm *vm, const char *key, Value value) {
  return cons(vm, string_from_c(vm, key), value);
}

static Cursor start_of_operand(Vm *vm, Value text) {
  size_t length;
  const char *bytes = string_to_utf8(vm, text, &length);
  SourceId source = source_create(vm, "<editor>");
  source_append(vm, source, bytes, length);
  source_set_dialect(vm, source, front_dialect(vm));
  return source_start(source);
}

Value read_operand(Vm *vm, Value text) {
  Cursor cursor = start_of_operand(vm, text);
  Value form = read_syntax(vm, &cursor);
  if (form == VALUE_EOF || read_syntax(vm, &cursor) != VALUE_EOF)
    raise_error(vm, ERROR_SYNTAX, LIST(vm, text), "expected one form, got");
  return form;
}

// Completion.

typedef struct PrefixSearch {
  const char *prefix;
  Value found;
} PrefixSearch;

static void offer_text(Vm *vm, PrefixSearch *search, const char *text) {
  if (strncmp(text, search->prefix, strlen(search->prefix)) == 0)
    search->found = cons(vm, string_from_c(vm, text), search->found);
}

static void offer_symbol(Vm *vm, Value symbol, void *search) {
  offer_text(vm, search, symbol_name(symbol));
}

Value inquire_completions(Vm *vm, Value operands) {
  PrefixSearch search = {text_of(vm, car(operands)), VALUE_NULL};
  for_each_public_name(vm, offer_symbol, &search);
  return search.found;
}

Value inquire_module_completions(Vm *vm, Value operands) {
  PrefixSearch search = {text_of(vm, car(operands)), VALUE_NULL};
  for (Value names = front_module_names(vm); is_pair(names); names = cdr(names))
    offer_text(vm, &search, bounded_text(vm, car(names), NAME_COLUMNS));
  return search.found;
}

// Signatures.

typedef struct ParameterGroups {
  ListBuilder required;
  ListBuilder optional;
  ListBuilder keyed;
} ParameterGroups;

static const ParameterGroups no_parameters = {EMPTY_LIST_BUILDER, EMPTY_LIST_BUILDER,
                                              EMPTY_LIST_BUILDER};

static Value groups_datum(Vm *vm, ParameterGroups groups) {
  return LIST(vm, field(vm, "required", groups.required.head),
              field(vm, "optional", groups.optional.head), field(vm, "key", groups.keyed.head));
}

// From the text of a built-in's parameters, such as "string [start [end]]".
static Value builtin_parameters(Vm *vm, const char *text) {
  ParameterGroups groups = no_parameters;
  const char *separators = " []";
  const char *bracket = strchrnul(text, '[');
  while (*(text += strspn(text, separators))) {
    size_t length = strcspn(text, separators);
    bool is_ellipsis = strncmp(text, "...", length) == 0;
    size_t mark = strspn(text, "#:");
    list_add(vm, text < bracket ? &groups.required : &groups.optional,
             is_ellipsis ? string_from_c(vm, "...") : intern(vm, text + mark, length - mark));
    text += length;
  }
  return groups_datum(vm, groups);
}

static void add_parameter(Vm *vm, ParameterGroups *groups, Arity arity, size_t index, Value name) {
  size_t positional = arity.required + arity.optional;
  if (!is_symbol(name))
    name = intern_c(vm, "_");
  if (index < positional) {
    list_add(vm, index < arity.required ? &groups->required : &groups->optional, name);
  } else if (index == positional && arity.has_rest) {
    list_add(vm, &groups->optional, name);
    list_add(vm, &groups->optional, string_from_c(vm, "..."));
  } else {
    Value keyword = intern_keyword(vm, symbol_name(name), strlen(symbol_name(name)));
    list_add(vm, &groups->keyed, LIST(vm, keyword));
  }
}

static Value plain_parameters(Vm *vm, const Code *clause) {
  ParameterGroups groups = no_parameters;
  Arity arity = {clause->required, 0, clause->has_rest};
  for (uint32_t i = 0; i < clause->required + clause->has_rest; i++)
    add_parameter(vm, &groups, arity, i, parameter_name(clause, i + 1));
  return groups_datum(vm, groups);
}

// Where a prologue ends, the variables in scope are the parameters: the required ones, the optional
// ones, the rest and the keyed ones, in that order.
static Value parameters_bound_at(Vm *vm, const Code *clause, uint32_t pc, Arity arity) {
  ParameterGroups groups = no_parameters;
  size_t count = 0;
  for (size_t i = 0; i < clause->locals.count; i++) {
    const LocalName *local = &clause->locals.items[i];
    if (local->index > 0 && local->start <= pc && pc < local->end)
      add_parameter(vm, &groups, arity, count++, local->name);
  }
  return groups_datum(vm, groups);
}

// A list with the parameters of each way to call the procedure.
static Value parameter_lists(Vm *vm, const Code *code) {
  if (code->builtin)
    return LIST(vm, builtin_parameters(vm, code->builtin->parameters));
  ListBuilder lists = EMPTY_LIST_BUILDER;
  for (const Code *clause = code; clause; clause = clause->next_clause) {
    ARRAY(uint32_t) ends = {0};
    for (uint32_t pc = 0; clause->has_prologue && pc < clause->length;
         pc = next_instruction(clause, pc))
      if (ends_prologue(&clause->bytecode[pc]))
        SCRATCH_PUSH(vm, ends, pc);
    if (ends.count == 0)
      list_add(vm, &lists, plain_parameters(vm, clause));
    // A `case-lambda*` has several, and the arity of only one, so its names are shown ungrouped.
    Arity arity = ends.count == 1 ? clause->arity : (Arity){.required = UINT32_MAX};
    for (size_t i = 0; i < ends.count; i++)
      list_add(vm, &lists, parameters_bound_at(vm, clause, ends.items[i], arity));
  }
  return lists.head;
}

// Gives #f for a name that is not bound.
static Value signature_of(Vm *vm, Value name) {
  Value symbol = symbol_of(vm, name);
  if (front_is_macro(vm, symbol))
    return LIST(vm, symbol, field(vm, "args", LIST(vm, builtin_parameters(vm, "..."))));
  Value value = front_lookup(vm, symbol);
  if (value == VALUE_UNBOUND)
    return VALUE_FALSE;
  if (is_procedure(value))
    return LIST(vm, symbol, field(vm, "args", parameter_lists(vm, procedure_code(value))));
  return LIST(vm, symbol,
              field(vm, "value", string_from_c(vm, bounded_text(vm, value, VALUE_COLUMNS))));
}

Value inquire_autodoc(Vm *vm, Value operands) {
  ListBuilder signatures = EMPTY_LIST_BUILDER;
  for (; is_pair(operands); operands = cdr(operands)) {
    Value signature = signature_of(vm, car(operands));
    if (signature != VALUE_FALSE)
      list_add(vm, &signatures, signature);
  }
  return signatures.head;
}

Value inquire_documentation(Vm *vm, Value operands) {
  Value signature = signature_of(vm, car(operands));
  if (signature == VALUE_FALSE)
    return VALUE_NULL;
  Value value = front_lookup(vm, car(signature));
  const char *text = value == VALUE_UNBOUND ? "Syntax." : "A variable.";
  if (is_procedure(value)) {
    const Code *code = procedure_code(value);
    text = code->builtin ? code->builtin->documentation : code->documentation;
  }
  return LIST(vm, field(vm, "signature", signature),
              field(vm, "docstring", string_from_c(vm, text ? text : "A procedure.")));
}

// Places.

// Geiser's reader takes a number for a symbol, which it then passes over.
static Value number_text(Vm *vm, uint32_t number) {
  return string_from_c(vm, scratch_printf(vm, "%u", number));
}

// Geiser counts columns from 0.
static Value location_datum(Vm *vm, Position place) {
  if (!source_is_file(vm, position_source(place)))
    return VALUE_NULL;
  const char *path = absolute_path(vm, source_path(vm, position_source(place)));
  return LIST(vm, field(vm, "file", string_from_c(vm, path)),
              field(vm, "line", number_text(vm, position_line(place))),
              field(vm, "column", number_text(vm, position_column(place) - 1)));
}

Value inquire_location(Vm *vm, Value operands) {
  Value symbol = symbol_of(vm, car(operands));
  Position place = front_definition_place(vm, symbol);
  Value value = front_lookup(vm, symbol);
  if (!source_is_file(vm, position_source(place)) && is_procedure(value))
    place = label_position(procedure_code(value));
  return location_datum(vm, place);
}

Value inquire_module_location(Vm *vm, Value operands) {
  SourceId source = front_module_source(vm, read_operand(vm, car(operands)));
  return location_datum(vm, make_position(source, 1, 1));
}

// Expansions.

Value inquire_expansion(Vm *vm, Value operands) {
  Cursor cursor = start_of_operand(vm, car(operands));
  Port *port = as_port(open_memory_output(vm, PORT_TEXTUAL));
  for (Value form; (form = read_syntax(vm, &cursor)) != VALUE_EOF;) {
    Value expansion = front_expand(vm, form);
    pretty_print(vm, port, expansion, 0, has_cycle(vm, expansion) ? 0 : EXPANSION_COLUMNS);
    port_write_c(vm, port, "\n");
  }
  return string_from_utf8(vm, (const char *)port->buffer, port->end);
}

// Profiles.

Value inquire_shares(Vm *vm, UNUSED Value operands) {
  const Profile *profile = require_last_profile(vm, NO_POSITION);
  LineRows rows = timed_line_rows(vm, profile, EVERYTHING);
  const SourceLines *sources = split_sources(vm, profile);
  ListBuilder shares = EMPTY_LIST_BUILDER;
  for (const LineRow *row = rows.items; row < rows.items + rows.count; row++) {
    if (row->line == NO_POSITION)
      continue;
    const char *name = position_file(vm, profile, row->line);
    SourceLine text = source_line_at(sources, row->line);
    list_add(vm, &shares,
             LIST(vm, string_from_c(vm, name[0] == '<' ? name : absolute_path(vm, name)),
                  make_fixnum(position_line(row->line)),
                  make_flonum(vm, percent_of_total(profile, row->self.nanoseconds)),
                  string_from_utf8(vm, text.text, text.length)));
  }
  return shares.head;
}
