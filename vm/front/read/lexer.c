// Characters to tokens, by the lexical syntax of R7RS, with Guile's additions.
#include "vm/front/read/lexing.h"

#include "vm/exec/error.h"
#include "vm/front/read/array_literal.h"
#include "vm/front/read/script_header.h"
#include "vm/front/read/spelling.h"
#include "vm/io/print.h"
#include "vm/number/number.h"
#include "vm/object/scratch_text.h"

#include <inttypes.h>
#include <strings.h>
#include <unicase.h>

enum {
  MAX_LABEL_DIGITS = 18
};

void raise_read_error(Lexer *lexer, const Token *place, const char *format, ...) {
  va_list arguments;
  va_start(arguments, format);
  const char *message = scratch_vprintf(lexer->vm, format, arguments);
  va_end(arguments);
  if (lexer->source)
    raise_error_at(lexer->vm, make_position(lexer->source, place->line, place->column), ERROR_READ,
                   VALUE_NULL, "%s", message);
  raise_error(lexer->vm, ERROR_READ, VALUE_NULL, "%s:%" PRIu64 ":%" PRIu64 ": %s",
              lexer->port->name, place->line, place->column, message);
}

int32_t lexer_peek_slowly(Lexer *lexer) {
  const Port *port = lexer->port;
  ucs4_t code_point;
  if (lexer->source && lexer->comments == 0 && port->start < port->end &&
      u8_mbtoucr(&code_point, port->buffer + port->start, port->end - port->start) < 0) {
    Token place = token_here(lexer);
    raise_read_error(lexer, &place,
                     "the byte 0x%02X is not UTF-8; save the text as UTF-8, or name its encoding "
                     "at the top, as in ;; coding: iso-8859-1",
                     port->buffer[port->start]);
  }
  return port_peek_char(lexer->vm, lexer->port);
}

void keep_to_delimiter(Lexer *lexer) {
  for (int32_t c = peek(lexer); !is_delimiter(lexer, c); c = peek(lexer)) {
    if (UNLIKELY(c < ' ') && lexer->dialect != DIALECT_GUILE) {
      Token place = token_here(lexer);
      next(lexer);
      raise_read_error(lexer, &place, "unexpected control character U+%04X", (unsigned)c);
    }
    keep_char(lexer, next(lexer));
  }
}

bool token_text_is(const Lexer *lexer, const char *word) {
  return lexer->text.count == strlen(word) &&
         strncasecmp(lexer->text.items, word, lexer->text.count) == 0;
}

void fold_text_if_asked(Lexer *lexer) {
  if (!(lexer->options & READ_CASE_INSENSITIVE))
    return;
  size_t length = lexer->text.capacity = lexer->text.count * LONGEST_CASE_MAPPING + 1;
  uint8_t *folded = heap_scratch(lexer->vm, length);
  u8_casefold((const uint8_t *)lexer->text.items, lexer->text.count, NULL, NULL, folded, &length);
  lexer->text.items = (char *)folded;
  lexer->text.count = length;
}

_Noreturn void raise_bad_text(Lexer *lexer, const char *complaint) {
  Value text = string_from_utf8(lexer->vm, lexer->text.items, lexer->text.count);
  const char *quoted = bounded_text(lexer->vm, text, SHOWN_COLUMNS);
  raise_read_error(lexer, &lexer->token, "%s %s", complaint, quoted);
}

// Gives #f for text that is not a number.
static Value text_as_number(Lexer *lexer) {
  Value number = parse_number(lexer->vm, lexer->text.items, lexer->text.count, 10);
  if (number == NUMBER_TOO_LARGE)
    raise_bad_text(lexer, "too many digits in the exact number");
  return number;
}

// Tokens that start with #.

static void lex_keyword(Lexer *lexer) {
  while (lexer->dialect == DIALECT_GUILE && is_blank(peek(lexer)))
    next(lexer);
  if (lexer->options & READ_R7RS_SYMBOLS && skip_if(lexer, '|')) {
    lex_quoted(lexer, "|", intern_keyword);
    return;
  }
  if (skip_if(lexer, '#')) {
    if (skip_if(lexer, '{')) {
      lex_braced_symbol(lexer, intern_keyword);
      return;
    }
    keep_char(lexer, '#');
  }
  keep_to_delimiter(lexer);
  if (lexer->text.count == 0)
    raise_read_error(lexer, &lexer->token, "expected a name after #:");
  fold_text_if_asked(lexer);
  set_atom(lexer, intern_keyword(lexer->vm, lexer->text.items, lexer->text.count));
}

// A label, or an array that starts with its rank.
static void lex_label(Lexer *lexer) {
  int64_t number = 0;
  keep_char(lexer, '#');
  for (int digits = 0; is_digit(peek(lexer)); digits++) {
    if (digits == MAX_LABEL_DIGITS)
      raise_read_error(lexer, &lexer->token, "a datum label may have at most %d digits", digits);
    keep_char(lexer, peek(lexer));
    number = number * 10 + (next(lexer) - '0');
  }
  if (skip_if(lexer, '=')) {
    set_token(lexer, TOKEN_LABEL, make_fixnum(number), "label");
  } else if (skip_if(lexer, '#')) {
    set_token(lexer, TOKEN_REFERENCE, make_fixnum(number), NULL);
  } else {
    keep_to_delimiter(lexer);
    if (!lex_array(lexer))
      raise_read_error(lexer, &lexer->token, "expected =, # or an array after #%" PRId64, number);
  }
}

// Adds a space and the line's next word to the text, if a word follows.
static void keep_next_word(Lexer *lexer) {
  while (peek(lexer) == ' ' || peek(lexer) == '\t')
    next(lexer);
  if (!is_delimiter(lexer, peek(lexer)))
    keep_char(lexer, ' ');
  keep_to_delimiter(lexer);
}

// What follows #lang or #reader, with which DrRacket starts a file.
static void lex_language(Lexer *lexer) {
  Vm *vm = lexer->vm;
  keep_next_word(lexer);
  if (token_text_is(lexer, "#lang planet"))
    keep_next_word(lexer);
  if (!token_text_is(lexer, "#lang sicp") && !token_text_is(lexer, "#lang planet neil/sicp"))
    raise_bad_text(lexer, "this file is Racket's, and Sonde runs only #lang sicp, not");
  Value library = LIST(vm, intern_c(vm, "sonde"), intern_c(vm, "sicp"));
  set_token(lexer, TOKEN_DATA, LIST(vm, intern_c(vm, "use-modules"), library), NULL);
}

// A boolean, a number with a prefix, the start of a bytevector or array, or a #lang line.
static void lex_hash_word(Lexer *lexer) {
  keep_char(lexer, '#');
  keep_to_delimiter(lexer);
  if (token_text_is(lexer, "#t") || token_text_is(lexer, "#true")) {
    set_atom(lexer, VALUE_TRUE);
  } else if (token_text_is(lexer, "#f") || token_text_is(lexer, "#false")) {
    set_atom(lexer, VALUE_FALSE);
  } else if (token_text_is(lexer, "#nil")) {
    lexer->has_read_nil = true;
    set_atom(lexer, VALUE_NIL);
  } else if ((token_text_is(lexer, "#u8") || token_text_is(lexer, "#vu8")) && skip_if(lexer, '(')) {
    set_token(lexer, TOKEN_BYTEVECTOR, make_char(')'),
              token_text_is(lexer, "#u8") ? "#u8(" : "#vu8(");
  } else if (token_text_is(lexer, "#lang") || token_text_is(lexer, "#reader")) {
    lex_language(lexer);
  } else if (!lex_array(lexer)) {
    set_atom(lexer, text_as_number(lexer));
    if (lexer->token.value == VALUE_FALSE)
      raise_bad_text(lexer, "unknown syntax");
  }
}

// Comments. Each of these is called once the comment has been opened, and returns false if the
// input ends too soon.

static bool skip_line(Lexer *lexer) {
  while (peek(lexer) != '\n' && peek(lexer) != '\r' && peek(lexer) != PORT_EOF)
    next(lexer);
  return true;
}

static bool skip_block_comment(Lexer *lexer) {
  for (size_t depth = 1; depth > 0;) {
    int32_t c = next(lexer);
    if (c == PORT_EOF)
      return false;
    if (c == '|' && skip_if(lexer, '#'))
      depth--;
    else if (c == '#' && skip_if(lexer, '|'))
      depth++;
  }
  return true;
}

static bool skip_bang_comment(Lexer *lexer) {
  for (int32_t c = next(lexer); c != '!' || !skip_if(lexer, '#'); c = next(lexer))
    if (c == PORT_EOF)
      return false;
  return true;
}

// A script's header runs to a !#, as in Guile; with none, it is the first line.
static bool skip_script_header(Lexer *lexer) {
  const Port *port = lexer->port;
  const char *text = (const char *)port->buffer;
  const char *end = script_header_end(text + port->start, text + port->end);
  if (lexer->source && find_guile(text + port->start, end))
    lexer_set_dialect(lexer, DIALECT_GUILE);
  while (text + port->start < end)
    next(lexer);
  return true;
}

static bool skip_comment(Lexer *lexer, bool (*skip)(Lexer *lexer)) {
  lexer->comments++;
  bool is_closed = skip(lexer);
  lexer->comments--;
  return is_closed;
}

// Directives, and the other tokens that start with #.

static bool is_script_header(Lexer *lexer) {
  bool starts_input = lexer->token.line == 1 && lexer->token.column == 1;
  return starts_input && (peek(lexer) == '/' || peek(lexer) == ' ');
}

// Returns false if the text is no directive.
static bool obey_directive(Lexer *lexer) {
  static const struct {
    const char *name;
    unsigned enabled;
    unsigned disabled;
  } directives[] = {
      {"#!fold-case", READ_CASE_INSENSITIVE, 0},
      {"#!no-fold-case", 0, READ_CASE_INSENSITIVE},
      {"#!curly-infix", READ_CURLY_INFIX, 0},
      {"#!curly-infix-and-bracket-lists", READ_CURLY_INFIX, READ_SQUARE_BRACKETS},
      {"#!r6rs", READ_SQUARE_BRACKETS | READ_R6RS_HEX_ESCAPES | READ_HUNGRY_EOL_ESCAPES,
       READ_CASE_INSENSITIVE | READ_PREFIX_KEYWORDS | READ_POSTFIX_KEYWORDS},
  };
  if (lexer->source && token_text_is(lexer, "#!r6rs"))
    lexer_set_dialect(lexer, DIALECT_PLAIN);
  for (size_t i = 0; i < COUNT_OF(directives); i++) {
    if (token_text_is(lexer, directives[i].name)) {
      lexer_direct(lexer, directives[i].enabled, directives[i].disabled);
      return true;
    }
  }
  return false;
}

// What follows #!: a script's header, a directive, or a comment. In Guile, whatever is no directive
// starts a comment. Returns false unless the input ends inside one.
static bool lex_bang(Lexer *lexer) {
  if (is_script_header(lexer))
    return !skip_comment(lexer, skip_script_header);
  keep_char(lexer, '#');
  keep_char(lexer, '!');
  bool is_comment = is_blank(peek(lexer));
  while (!is_delimiter(lexer, peek(lexer)) && peek(lexer) != '!')
    keep_char(lexer, next(lexer));
  if (obey_directive(lexer))
    return false;
  if (!is_comment && lexer->dialect != DIALECT_GUILE)
    raise_bad_text(lexer, "unknown directive");
  set_token(lexer, TOKEN_UNFINISHED, VALUE_FALSE, "#!");
  return !skip_comment(lexer, skip_bang_comment);
}

static void set_abbreviation(Lexer *lexer, const char *spelling, const char *name) {
  set_token(lexer, TOKEN_ABBREVIATION, intern_c(lexer->vm, name), spelling);
}

static void lex_unsyntax(Lexer *lexer) {
  if (skip_if(lexer, '@'))
    set_abbreviation(lexer, "#,@", "unsyntax-splicing");
  else
    set_abbreviation(lexer, "#,", "unsyntax");
}

// Returns false after a comment or a directive, which are no tokens.
static bool lex_hash(Lexer *lexer) {
  if (lex_extension(lexer))
    return true;
  if (skip_if(lexer, '|')) {
    set_token(lexer, TOKEN_UNFINISHED, VALUE_FALSE, "#|");
    return !skip_comment(lexer, skip_block_comment);
  }
  if (skip_if(lexer, '!'))
    return lex_bang(lexer);
  if (skip_if(lexer, '\\'))
    lex_character(lexer);
  else if (skip_if(lexer, '('))
    set_token(lexer, TOKEN_VECTOR, make_char(')'), "#(");
  else if (skip_if(lexer, ';'))
    set_token(lexer, TOKEN_DATUM_COMMENT, VALUE_FALSE, "#;");
  else if (skip_if(lexer, ':'))
    lex_keyword(lexer);
  else if (skip_if(lexer, '{'))
    lex_braced_symbol(lexer, intern);
  else if (skip_if(lexer, '\''))
    set_abbreviation(lexer, "#'", "syntax");
  else if (skip_if(lexer, '`'))
    set_abbreviation(lexer, "#`", "quasisyntax");
  else if (skip_if(lexer, ','))
    lex_unsyntax(lexer);
  else if (is_digit(peek(lexer)))
    lex_label(lexer);
  else
    lex_hash_word(lexer);
  return true;
}

// A curly quote may be a name, or part of one; but alone before a list it was meant to quote that.
static void refuse_curly_quote(Lexer *lexer) {
  if (peek(lexer) != '(' || !(token_text_is(lexer, "’") || token_text_is(lexer, "‘")))
    return;
  const char *quote = scratch_printf(lexer->vm, "%.*s", (int)lexer->text.count, lexer->text.items);
  raise_read_error(lexer, &lexer->token, "%s does not quote a list%s", quote,
                   lookalike_hint(lexer->vm, quote));
}

// The text as a symbol, or as a keyword if an option says that its colon makes it one.
static Value text_as_name(const Lexer *lexer) {
  const char *text = lexer->text.items;
  size_t length = lexer->text.count;
  if (lexer->options & READ_PREFIX_KEYWORDS && length > 1 && text[0] == ':')
    return intern_keyword(lexer->vm, text + 1, length - 1);
  if (lexer->options & READ_POSTFIX_KEYWORDS && length > 1 && text[length - 1] == ':')
    return intern_keyword(lexer->vm, text, length - 1);
  return intern(lexer->vm, text, length);
}

// A dot, a number or a symbol.
static void lex_word(Lexer *lexer) {
  keep_to_delimiter(lexer);
  char first = lexer->text.items[0];
  if (first == '.' && lexer->text.count == 1) {
    set_token(lexer, TOKEN_DOT, VALUE_FALSE, ".");
    return;
  }
  if (is_digit(first) || first == '+' || first == '-' || first == '.') {
    set_atom(lexer, text_as_number(lexer));
    if (lexer->token.value != VALUE_FALSE)
      return;
  }
  if (UNLIKELY((uint8_t)first >= ASCII_LIMIT) && lexer->source && lexer->comments == 0)
    refuse_curly_quote(lexer);
  fold_text_if_asked(lexer);
  set_atom(lexer, text_as_name(lexer));
}

// Returns false after a comment or a directive.
static bool lex_token(Lexer *lexer) {
  int32_t c = peek(lexer);
  if (!is_delimiter(lexer, c) && c != '#' && c != '\'' && c != '`' && c != ',') {
    lex_word(lexer);
    return true;
  }
  switch (next(lexer)) {
  case ';':
    skip_comment(lexer, skip_line);
    return false;
  case '#':
    return lex_hash(lexer);
  case '(':
    set_token(lexer, TOKEN_LIST, make_char(')'), "(");
    break;
  case '[':
    set_token(lexer, TOKEN_LIST, make_char(']'), "[");
    break;
  case '{':
    set_token(lexer, TOKEN_LIST, make_char('}'), "{");
    break;
  case ')':
  case ']':
  case '}':
    set_token(lexer, TOKEN_CLOSE, make_char((uint32_t)c), c == ')' ? ")" : c == ']' ? "]" : "}");
    break;
  case '"':
    lex_quoted(lexer, "\"", string_from_utf8);
    break;
  case '|':
    lex_quoted(lexer, "|", intern);
    break;
  case '\'':
    set_abbreviation(lexer, "'", "quote");
    break;
  case '`':
    set_abbreviation(lexer, "`", "quasiquote");
    break;
  case ',':
    if (skip_if(lexer, '@'))
      set_abbreviation(lexer, ",@", "unquote-splicing");
    else
      set_abbreviation(lexer, ",", "unquote");
    break;
  default:
    set_token(lexer, TOKEN_END, VALUE_EOF, NULL);
  }
  return true;
}

bool lexer_is_at_bracket(Lexer *lexer) {
  int32_t c = peek(lexer);
  return (c == '(' || c == '[' || c == '{') && is_delimiter(lexer, c);
}

void lexer_advance(Lexer *lexer) {
  do {
    while (is_blank(peek(lexer)))
      next(lexer);
    lexer->token.line = lexer->port->line;
    lexer->token.column = lexer->port->column;
    lexer->text.count = 0;
  } while (!lex_token(lexer));
}
