// Tokens to data. What is still open is on an explicit stack, so any depth can be read.
//
// A source is read as syntax objects, but what has a datum label is read as plain data and wrapped
// as a whole. A reference to a label whose datum is not finished reads as a box, which nothing else
// does; the slots that hold such boxes are filled in at the end.
#include "vm/front/read/reader.h"

#include "vm/base/map.h"
#include "vm/exec/builtin.h"
#include "vm/front/dialect.h"
#include "vm/front/read/array_literal.h"
#include "vm/front/read/source_properties.h"
#include "vm/hash/equal.h"
#include "vm/io/custom_port.h"

#include <inttypes.h>

typedef enum Tail {
  TAIL_NONE,
  TAIL_EXPECTED, // A dot was read,
  TAIL_READ,     // and then a datum.
  TAIL_ALONE,    // The same, with no item before the dot: as in Guile, (. a) is a.
} Tail;

// A bracket that waits to be closed, or a prefix that waits for its datum.
typedef struct Opening {
  Token token;
  ListBuilder items;
  Tail tail;
  Value *label; // For TOKEN_LABEL: its box, and then its datum.
  Value callee; // In infix syntax, the f of f{...}. Otherwise zero.
} Opening;

typedef struct Reader {
  Lexer lexer;
  bool may_grow;      // Input that ends too soon is no error.
  size_t open_labels; // How many of the openings are labels.
  size_t open_braces; // And how many are the braces of infix syntax.
  Value filename;     // For source properties: a string or #f. Zero if none are to be noted.
  ARRAY(Opening) openings;
  Map labels;
  ARRAY(Value *) boxed_slots;
} Reader;

// Stands for "no datum yet".
#define NOTHING VALUE_UNBOUND

static bool makes_syntax(const Reader *reader) {
  return reader->lexer.places && reader->open_labels == 0;
}

static Position token_position(const Reader *reader, const Token *token) {
  return make_position(reader->lexer.places, token->line, token->column);
}

static Value as_plain(Reader *reader, Value datum, const Token *token) {
  if (reader->filename)
    note_source_properties(reader->lexer.vm, datum, reader->filename, token);
  return datum;
}

static Value wrap(Reader *reader, Value content, const Token *token) {
  if (!makes_syntax(reader))
    return as_plain(reader, content, token);
  return make_syntax(reader->lexer.vm, content, token_position(reader, token));
}

static Value wrap_plain(Reader *reader, Value datum, const Token *token) {
  if (!makes_syntax(reader))
    return as_plain(reader, datum, token);
  return syntax_from_datum(reader->lexer.vm, datum, token_position(reader, token));
}

static Opening *innermost(Reader *reader) {
  return reader->openings.count ? &reader->openings.items[reader->openings.count - 1] : NULL;
}

static bool is_bracket(const Opening *opening) {
  TokenKind kind = opening->token.kind;
  return kind == TOKEN_LIST || kind == TOKEN_VECTOR || kind == TOKEN_BYTEVECTOR ||
         kind == TOKEN_ARRAY;
}

// Datum labels.

static Value *open_label(Reader *reader) {
  Vm *vm = reader->lexer.vm;
  Value *label = SCRATCH(vm, Value, 1);
  *label = make_box(vm, NOTHING);
  map_set(&reader->labels, reader->lexer.token.value, label);
  reader->open_labels++;
  return label;
}

static Value close_label(Reader *reader, const Opening *opening, Value datum) {
  if (datum == *opening->label)
    raise_read_error(&reader->lexer, &opening->token, "this label stands for nothing but itself");
  as_box(*opening->label)->value = datum;
  *opening->label = datum;
  reader->open_labels--;
  return wrap_plain(reader, datum, &opening->token);
}

static Value unbox_finished(Value datum) {
  while (is_box(datum) && as_box(datum)->value != NOTHING)
    datum = as_box(datum)->value;
  return datum;
}

static Value refer_to_label(Reader *reader) {
  const Token *token = &reader->lexer.token;
  const Value *label = map_get(&reader->labels, token->value);
  int64_t number = fixnum_value(token->value);
  if (!label)
    raise_read_error(&reader->lexer, token, "no #%" PRId64 "= comes before #%" PRId64 "#", number,
                     number);
  return wrap_plain(reader, unbox_finished(*label), token);
}

static void note_slot(Reader *reader, Value *slot) {
  if (reader->open_labels > 0 && is_box(*slot))
    SCRATCH_PUSH(reader->lexer.vm, reader->boxed_slots, slot);
}

static void fill_boxed_slots(Reader *reader) {
  for (size_t i = 0; i < reader->boxed_slots.count; i++)
    *reader->boxed_slots.items[i] = unbox_finished(*reader->boxed_slots.items[i]);
}

// Lists, vectors and bytevectors.

static void add_item(Reader *reader, ListBuilder *items, Value item) {
  list_add(reader->lexer.vm, items, item);
  note_slot(reader, &as_pair(items->last)->car);
}

static void add_tail(Reader *reader, Opening *list, Value tail) {
  list->tail = list->items.head == VALUE_NULL ? TAIL_ALONE : TAIL_READ;
  if (list->tail == TAIL_ALONE) {
    list->items.head = tail;
    return;
  }
  if (makes_syntax(reader)) {
    Value content = as_syntax(tail)->content;
    tail = is_pair(content) || content == VALUE_NULL ? content : tail;
  }
  list_finish(&list->items, tail);
  note_slot(reader, &as_pair(list->items.last)->cdr);
}

static void add_to_bracket(Reader *reader, Opening *bracket, Value item) {
  if (bracket->token.kind == TOKEN_BYTEVECTOR) {
    item = makes_syntax(reader) ? as_syntax(item)->content : item;
    if (!is_fixnum(item) || fixnum_value(item) < 0 || fixnum_value(item) > UINT8_MAX)
      raise_read_error(&reader->lexer, &reader->lexer.token,
                       "a bytevector holds only exact integers from 0 to 255");
  }
  if (bracket->tail == TAIL_NONE)
    add_item(reader, &bracket->items, item);
  else if (bracket->tail == TAIL_EXPECTED)
    add_tail(reader, bracket, item);
  else
    raise_read_error(&reader->lexer, &reader->lexer.token, "only one datum may follow a dot");
}

static void read_dot(Reader *reader) {
  Opening *list = innermost(reader);
  if (!list || list->token.kind != TOKEN_LIST || list->tail != TAIL_NONE)
    raise_read_error(&reader->lexer, &reader->lexer.token,
                     "a dot may stand only before the last of a list's items");
  list->tail = TAIL_EXPECTED;
}

static Value finish_vector(Reader *reader, Value items) {
  Value vector = vector_of_items(reader->lexer.vm, items);
  for (size_t i = 0; i < object_length(vector); i++)
    note_slot(reader, &as_vector(vector)->items[i]);
  return vector;
}

static Value finish_bytevector(Vm *vm, const Token *opening, Value items) {
  Bytevector *bytevector = allocate_object(vm, TYPE_BYTEVECTOR, (size_t)list_length(items));
  bytevector->kind = strcmp(opening->spelling, "#u8(") == 0 ? ELEMENT_U8 : ELEMENT_BYTE;
  for (uint8_t *byte = bytevector->bytes; is_pair(items); items = cdr(items))
    *byte++ = (uint8_t)fixnum_value(car(items));
  return tag_object(bytevector);
}

static Value close_array(Reader *reader, const Token *opening, Value items) {
  if (makes_syntax(reader))
    items = syntax_to_datum(reader->lexer.vm, wrap(reader, items, opening));
  Value array = finish_array(&reader->lexer, opening, items);
  Value root = is_shared_array(array) ? as_shared_array(array)->root : array;
  for (size_t i = 0; is_vector(root) && i < object_length(root); i++)
    note_slot(reader, &as_vector(root)->items[i]);
  return wrap_plain(reader, array, opening);
}

// The infix syntax of SRFI 105.

static bool is_brace(const Token *token) {
  return token->value == make_char('}');
}

static void add_symbol(Reader *reader, ListBuilder *items, const char *name, const Token *token) {
  add_item(reader, items, wrap(reader, intern_c(reader->lexer.vm, name), token));
}

static Value datum_of(Reader *reader, Value item) {
  return makes_syntax(reader) ? syntax_to_datum(reader->lexer.vm, item) : item;
}

// Whether the items are operands with the same operator between each two.
static bool is_simple_infix(Reader *reader, Value items) {
  int64_t count = list_length(items);
  if (count < 3 || count % 2 == 0)
    return false;
  Value first = datum_of(reader, car(cdr(items)));
  for (Value rest = cdr(items); is_pair(rest); rest = cdr(cdr(rest)))
    if (!is_equal(reader->lexer.vm, first, datum_of(reader, car(rest))))
      return false;
  return true;
}

// What a list in braces stands for.
static Value infix_datum(Reader *reader, Value items, const Token *token) {
  int64_t count = list_length(items);
  if (count == 1)
    return car(items);
  if (count == 0 || count == 2)
    return wrap(reader, items, token);
  ListBuilder call = EMPTY_LIST_BUILDER;
  if (!is_simple_infix(reader, items)) {
    add_symbol(reader, &call, "$nfx$", token);
    return wrap(reader, list_finish(&call, items), token);
  }
  add_item(reader, &call, car(cdr(items)));
  add_item(reader, &call, car(items));
  for (Value rest = cdr(items); is_pair(rest); rest = cdr(cdr(rest)))
    add_item(reader, &call, car(cdr(rest)));
  return wrap(reader, call.head, token);
}

static Value close_brace(Reader *reader, const Opening *brace) {
  Value items = brace->items.head;
  Value datum = brace->tail == TAIL_ALONE ? items : infix_datum(reader, items, &brace->token);
  reader->open_braces--;
  if (!brace->callee)
    return datum;
  ListBuilder call = EMPTY_LIST_BUILDER;
  add_item(reader, &call, brace->callee);
  if (items != VALUE_NULL)
    add_item(reader, &call, datum);
  return wrap(reader, call.head, &brace->token);
}

// Opens the list that the latest token starts. Inside braces it may touch a datum, its `callee`:
// f(x) is (f x), f[x] is ($bracket-apply$ f x), and f{x + 1} is (f {x + 1}).
static void open_list(Reader *reader, Value callee) {
  const Token *token = &reader->lexer.token;
  Opening list = {*token, EMPTY_LIST_BUILDER, .callee = is_brace(token) ? callee : 0};
  reader->open_braces += is_brace(token);
  if (token->value == make_char(']') && (callee || !(reader->lexer.options & READ_SQUARE_BRACKETS)))
    add_symbol(reader, &list.items, callee ? "$bracket-apply$" : "$bracket-list$", token);
  if (callee && !is_brace(token))
    add_item(reader, &list.items, callee);
  SCRATCH_PUSH(reader->lexer.vm, reader->openings, list);
}

// Closing a bracket.

static _Noreturn void raise_unfinished(Reader *reader, const Token *token, bool is_prefix) {
  raise_read_error(&reader->lexer, token,
                   is_prefix ? "expected a datum after this %s" : "this %s is never closed",
                   token->spelling);
}

static Value close_bracket(Reader *reader) {
  Lexer *lexer = &reader->lexer;
  const Token *closer = &lexer->token;
  const Opening *bracket = innermost(reader);
  if (!bracket)
    raise_read_error(lexer, closer, "this %s closes nothing", closer->spelling);
  if (!is_bracket(bracket))
    raise_unfinished(reader, &bracket->token, true);
  if (bracket->token.value != closer->value)
    raise_read_error(lexer, &bracket->token,
                     "this %s is closed by the %s at line %" PRIu64 ", column %" PRIu64,
                     bracket->token.spelling, closer->spelling, closer->line, closer->column);
  if (bracket->tail == TAIL_EXPECTED)
    raise_read_error(lexer, closer, "expected a datum after the dot");
  reader->openings.count--;
  if (is_brace(&bracket->token))
    return close_brace(reader, bracket);
  Value content = bracket->items.head;
  if (bracket->tail == TAIL_ALONE)
    return content;
  if (bracket->token.kind == TOKEN_VECTOR)
    content = finish_vector(reader, content);
  else if (bracket->token.kind == TOKEN_BYTEVECTOR)
    content = finish_bytevector(lexer->vm, &bracket->token, content);
  else if (bracket->token.kind == TOKEN_ARRAY)
    return close_array(reader, &bracket->token, content);
  return wrap(reader, content, &bracket->token);
}

// The loop.

static Value close_abbreviation(Reader *reader, Opening *prefix, Value datum) {
  add_item(reader, &prefix->items, wrap(reader, prefix->token.value, &prefix->token));
  add_item(reader, &prefix->items, datum);
  return wrap(reader, prefix->items.head, &prefix->token);
}

// Gives a datum to what waits for it. Returns the outermost datum if that finishes it.
static Value deliver(Reader *reader, Value datum) {
  if (UNLIKELY(reader->open_braces > 0) && lexer_is_at_bracket(&reader->lexer)) {
    lexer_advance(&reader->lexer);
    open_list(reader, datum);
    return NOTHING;
  }
  for (Opening *opening; (opening = innermost(reader));) {
    if (is_bracket(opening)) {
      add_to_bracket(reader, opening, datum);
      return NOTHING;
    }
    reader->openings.count--;
    if (opening->token.kind == TOKEN_DATUM_COMMENT) {
      reader->lexer.comments--;
      return NOTHING;
    }
    datum = opening->token.kind == TOKEN_LABEL ? close_label(reader, opening, datum)
                                               : close_abbreviation(reader, opening, datum);
  }
  return datum;
}

static Value end_input(Reader *reader) {
  const Token *token = &reader->lexer.token;
  const Opening *opening = innermost(reader);
  if (token->kind == TOKEN_END && !opening)
    return VALUE_EOF;
  if (reader->may_grow)
    return VALUE_FALSE;
  if (token->kind == TOKEN_UNFINISHED)
    raise_unfinished(reader, token, false);
  raise_unfinished(reader, &opening->token, !is_bracket(opening));
}

// A module's file is in Guile's syntax from the head of its `define-module` on.
static void notice_module(Reader *reader) {
  Lexer *lexer = &reader->lexer;
  Value atom = lexer->token.value;
  if (reader->openings.count == 1 && lexer->source && innermost(reader)->token.kind == TOKEN_LIST &&
      innermost(reader)->items.head == VALUE_NULL && is_symbol(atom) &&
      strcmp(symbol_name(atom), "define-module") == 0 && source_is_file(lexer->vm, lexer->source))
    lexer_set_dialect(lexer, DIALECT_GUILE);
}

static Value read_token(Reader *reader) {
  const Token *token = &reader->lexer.token;
  lexer_advance(&reader->lexer);
  switch (token->kind) {
  case TOKEN_END:
  case TOKEN_UNFINISHED:
    return end_input(reader);
  case TOKEN_ATOM:
    notice_module(reader);
    return deliver(reader, wrap(reader, token->value, token));
  case TOKEN_DATA:
    return deliver(reader, wrap_plain(reader, token->value, token));
  case TOKEN_REFERENCE:
    return deliver(reader, refer_to_label(reader));
  case TOKEN_CLOSE:
    return deliver(reader, close_bracket(reader));
  case TOKEN_LIST:
    open_list(reader, 0);
    return NOTHING;
  case TOKEN_DOT:
    read_dot(reader);
    return NOTHING;
  default: {
    Value *label = token->kind == TOKEN_LABEL ? open_label(reader) : NULL;
    reader->lexer.comments += token->kind == TOKEN_DATUM_COMMENT;
    SCRATCH_PUSH(reader->lexer.vm, reader->openings,
                 (Opening){*token, EMPTY_LIST_BUILDER, .label = label});
    return NOTHING;
  }
  }
}

static const char *port_file(const Port *port) {
  return port->custom ? NULL : port->path;
}

// `input` says where to read, and in which dialect. It learns whether there was a #nil.
static Value read_input(Lexer *input, bool may_grow) {
  // Most data fit these, and so need no scratch memory.
  char text[256];
  Opening openings[32];
  Reader reader = {
      .lexer = {input->vm, input->port, input->source, input->places,
                .text = {text, 0, COUNT_OF(text)}, .port_value = input->port_value},
      .may_grow = may_grow,
      .openings = {openings, 0, COUNT_OF(openings)},
      .labels = scratch_map(input->vm),
  };
  lexer_set_dialect(&reader.lexer, input->dialect);
  if (input->dialect == DIALECT_GUILE && !input->places && reader.lexer.options & READ_POSITIONS)
    reader.filename =
        port_file(input->port) ? string_from_c(input->vm, port_file(input->port)) : VALUE_FALSE;
  Value datum = NOTHING;
  while (datum == NOTHING)
    datum = read_token(&reader);
  fill_boxed_slots(&reader);
  input->has_read_nil = reader.lexer.has_read_nil;
  return datum;
}

// For callers that may define and call, as a plain built-in may not.
static Value read_and_admit_nil(Lexer *input, bool may_grow) {
  if (input->port->custom && custom_is_slow_to_restart(input->port))
    input->port->custom->is_committed = true;
  Value datum = read_input(input, may_grow);
  if (input->has_read_nil)
    admit_nil(input->vm);
  return datum;
}

static Value read_source(Vm *vm, Cursor *cursor, bool may_grow) {
  size_t length;
  const char *text = source_text(vm, cursor->source, &length);
  Port view = {
      .buffer = (uint8_t *)text,
      .start = cursor->offset,
      .end = length,
      .capacity = length,
      .flags = PORT_INPUT | PORT_TEXTUAL | PORT_OPEN,
      .descriptor = NO_DESCRIPTOR,
      .line = cursor->line,
      .column = cursor->column,
      .directives = cursor->directives,
  };
  SourceId source = cursor->source;
  Value syntax = read_and_admit_nil(
      &(Lexer){vm, &view, source, source, .dialect = source_dialect(vm, source)}, may_grow);
  if (syntax != VALUE_FALSE)
    *cursor = (Cursor){source, view.start, view.line, view.column, view.directives};
  return syntax;
}

Value read_syntax(Vm *vm, Cursor *cursor) {
  return read_source(vm, cursor, false);
}

Value read_syntax_if_complete(Vm *vm, Cursor *cursor) {
  return read_source(vm, cursor, true);
}

Value read_datum(Vm *vm, Port *port) {
  return read_input(&(Lexer){vm, port, .dialect = DIALECT_PLAIN}, false);
}

CONTROL_BUILTIN(read_extended, "%extended:read", 2, 2, "port guile?",
                "As read, and calls the procedures of read-hash-extend.") {
  Port *port = port_argument(vm, argc, argv, 0, PORT_INPUT);
  port_mark_input(vm, port);
  Dialect dialect = argv[1] == VALUE_FALSE ? DIALECT_PLAIN : DIALECT_GUILE;
  return read_and_admit_nil(&(Lexer){vm, port, .port_value = argv[0], .dialect = dialect}, false);
}

CONTROL_BUILTIN(read_syntax, "read-syntax", 0, 1, "[port]",
                "As Guile's read, but it gives a syntax object, whose parts know their places.") {
  Value value = argc > 0 ? argv[0] : current_input_port(vm);
  Port *port = port_argument(vm, argc, argv, 0, PORT_INPUT);
  port_mark_input(vm, port);
  return read_and_admit_nil(&(Lexer){vm, port, .places = source_for_port(vm, port_file(port)),
                                     .port_value = value, .dialect = DIALECT_GUILE},
                            false);
}

CONTROL_BUILTIN(admit_nil, "%admit-nil", 1, 1, "datum", "Gives what `read` found a #nil in.") {
  admit_nil(vm);
  return argv[0];
}

static Value read_argument(Vm *vm, size_t argc, const Value *argv, Dialect dialect) {
  Lexer input = {vm, port_argument(vm, argc, argv, 0, PORT_INPUT), .dialect = dialect};
  if (UNLIKELY(may_have_extensions(vm) ||
               (input.port->custom && custom_is_slow_to_restart(input.port)))) {
    Value arguments[] = {argc > 0 ? argv[0] : current_input_port(vm),
                         make_boolean(dialect == DIALECT_GUILE)};
    call_instead(vm, system_value(vm, "%extended:read"), COUNT_OF(arguments), arguments);
  }
  port_mark_input(vm, input.port);
  Value datum = read_input(&input, false);
  if (UNLIKELY(input.has_read_nil))
    call_instead(vm, system_value(vm, "%admit-nil"), 1, &datum);
  return datum;
}

BUILTIN(read, "read", 0, 1, "[port]", "The next datum of a textual port, or the end of file.") {
  return read_argument(vm, argc, argv, DIALECT_PLAIN);
}

BUILTIN(guile_read, "%guile:read", 0, 1, "[port]", "The next datum of a port, in Guile's syntax.") {
  return read_argument(vm, argc, argv, DIALECT_GUILE);
}
