// Characters to tokens, by the lexical syntax of R7RS, with Guile's additions.
#include "vm/front/lexing.h"

#include "vm/builtins/number.h"
#include "vm/builtins/print.h"
#include "vm/exec/error.h"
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
  if (lexer->source && port->start < port->end &&
      u8_mbtoucr(&code_point, port->buffer + port->start, port->end - port->start) < 0) {
    Token place = here(lexer);
    raise_read_error(lexer, &place, "the byte 0x%02X is not UTF-8; save the text as UTF-8",
                     port->buffer[port->start]);
  }
  return port_peek_char(lexer->vm, lexer->port);
}

void keep_to_delimiter(Lexer *lexer) {
  for (int32_t c = peek(lexer); !is_delimiter(c); c = peek(lexer)) {
    if (UNLIKELY(c < ' ')) {
      Token place = here(lexer);
      next(lexer);
      raise_read_error(lexer, &place, "unexpected control character U+%04X", (unsigned)c);
    }
    keep(lexer, next(lexer));
  }
}

bool token_text_is(const Lexer *lexer, const char *word) {
  return lexer->text.count == strlen(word) &&
         strncasecmp(lexer->text.items, word, lexer->text.count) == 0;
}

void fold_text_if_asked(Lexer *lexer) {
  if (!lexer->port->fold_case)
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
  if (accept(lexer, '|')) {
    lex_quoted(lexer, "|", intern_keyword);
    return;
  }
  keep_to_delimiter(lexer);
  if (lexer->text.count == 0)
    raise_read_error(lexer, &lexer->token, "expected a name after #:");
  fold_text_if_asked(lexer);
  set_atom(lexer, intern_keyword(lexer->vm, lexer->text.items, lexer->text.count));
}

static void lex_label(Lexer *lexer) {
  int64_t number = 0;
  for (int digits = 0; is_digit(peek(lexer)); digits++) {
    if (digits == MAX_LABEL_DIGITS)
      raise_read_error(lexer, &lexer->token, "a datum label may have at most %d digits", digits);
    number = number * 10 + (next(lexer) - '0');
  }
  if (accept(lexer, '='))
    set_token(lexer, TOKEN_LABEL, make_fixnum(number), "label");
  else if (accept(lexer, '#'))
    set_token(lexer, TOKEN_REFERENCE, make_fixnum(number), NULL);
  else
    raise_read_error(lexer, &lexer->token, "expected = or # after #%" PRId64, number);
}

// A boolean, a number with a prefix, or the start of a bytevector.
static void lex_hash_word(Lexer *lexer) {
  keep(lexer, '#');
  keep_to_delimiter(lexer);
  if (token_text_is(lexer, "#t") || token_text_is(lexer, "#true")) {
    set_atom(lexer, VALUE_TRUE);
  } else if (token_text_is(lexer, "#f") || token_text_is(lexer, "#false")) {
    set_atom(lexer, VALUE_FALSE);
  } else if ((token_text_is(lexer, "#u8") || token_text_is(lexer, "#vu8")) && accept(lexer, '(')) {
    set_token(lexer, TOKEN_BYTEVECTOR, make_char(')'), "#u8(");
  } else {
    set_atom(lexer, text_as_number(lexer));
    if (lexer->token.value == VALUE_FALSE)
      raise_bad_text(lexer, "unknown syntax");
  }
}

static void skip_line(Lexer *lexer) {
  while (peek(lexer) != '\n' && peek(lexer) != '\r' && peek(lexer) != PORT_EOF)
    next(lexer);
}

// Returns false if the input ends first.
static bool skip_block_comment(Lexer *lexer) {
  for (size_t depth = 1; depth > 0;) {
    int32_t c = next(lexer);
    if (c == PORT_EOF)
      return false;
    if (c == '|' && accept(lexer, '#'))
      depth--;
    else if (c == '#' && accept(lexer, '|'))
      depth++;
  }
  return true;
}

// A script's header is its first line; or, as in Guile, runs to a !# in that line or at the start
// of a later one.
static void skip_script_header(Lexer *lexer) {
  const Port *port = lexer->port;
  const uint8_t *start = port->buffer + port->start;
  size_t length = port->end - port->start;
  const uint8_t *first = memmem(start, length, "!#", 2);
  const char *closer = first && !memchr(start, '\n', first - start) ? "!#" : "\n!#";
  const uint8_t *found = memmem(start, length, closer, strlen(closer));
  if (!found)
    skip_line(lexer);
  while (found && port->buffer + port->start < found + strlen(closer))
    next(lexer);
}

static bool is_script_header(Lexer *lexer) {
  bool starts_input = lexer->token.line == 1 && lexer->token.column == 1;
  return starts_input && (peek(lexer) == '/' || peek(lexer) == ' ');
}

static void lex_directive(Lexer *lexer) {
  if (is_script_header(lexer)) {
    skip_script_header(lexer);
    return;
  }
  keep(lexer, '#');
  keep(lexer, '!');
  keep_to_delimiter(lexer);
  if (token_text_is(lexer, "#!fold-case"))
    lexer->port->fold_case = true;
  else if (token_text_is(lexer, "#!no-fold-case"))
    lexer->port->fold_case = false;
  else if (!token_text_is(lexer, "#!r6rs"))
    raise_bad_text(lexer, "unknown directive");
}

static void set_abbreviation(Lexer *lexer, const char *spelling, const char *name) {
  set_token(lexer, TOKEN_ABBREVIATION, intern_c(lexer->vm, name), spelling);
}

static void lex_unsyntax(Lexer *lexer) {
  if (accept(lexer, '@'))
    set_abbreviation(lexer, "#,@", "unsyntax-splicing");
  else
    set_abbreviation(lexer, "#,", "unsyntax");
}

// Returns false if the input ends before the !#.
static bool skip_bang_comment(Lexer *lexer) {
  for (int32_t c = next(lexer); c != '!' || !accept(lexer, '#'); c = next(lexer))
    if (c == PORT_EOF)
      return false;
  return true;
}

// Returns false after a comment or a directive, which are no tokens.
static bool lex_hash(Lexer *lexer) {
  if (accept(lexer, '|')) {
    set_token(lexer, TOKEN_UNFINISHED, VALUE_FALSE, "#|");
    return !skip_block_comment(lexer);
  }
  if (accept(lexer, '!')) {
    if (is_blank(peek(lexer)) && !is_script_header(lexer)) {
      set_token(lexer, TOKEN_UNFINISHED, VALUE_FALSE, "#!");
      return !skip_bang_comment(lexer);
    }
    lex_directive(lexer);
    return false;
  }
  if (accept(lexer, '\\'))
    lex_character(lexer);
  else if (accept(lexer, '('))
    set_token(lexer, TOKEN_VECTOR, make_char(')'), "#(");
  else if (accept(lexer, ';'))
    set_token(lexer, TOKEN_DATUM_COMMENT, VALUE_FALSE, "#;");
  else if (accept(lexer, ':'))
    lex_keyword(lexer);
  else if (accept(lexer, '{'))
    lex_braced_symbol(lexer);
  else if (accept(lexer, '\''))
    set_abbreviation(lexer, "#'", "syntax");
  else if (accept(lexer, '`'))
    set_abbreviation(lexer, "#`", "quasisyntax");
  else if (accept(lexer, ','))
    lex_unsyntax(lexer);
  else if (is_digit(peek(lexer)))
    lex_label(lexer);
  else
    lex_hash_word(lexer);
  return true;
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
  fold_text_if_asked(lexer);
  set_atom(lexer, intern(lexer->vm, lexer->text.items, lexer->text.count));
}

// Returns false after a comment or a directive.
static bool lex_token(Lexer *lexer) {
  int32_t c = peek(lexer);
  if (!is_delimiter(c) && c != '#' && c != '\'' && c != '`' && c != ',') {
    lex_word(lexer);
    return true;
  }
  switch (next(lexer)) {
  case ';':
    skip_line(lexer);
    return false;
  case '#':
    return lex_hash(lexer);
  case '(':
    set_token(lexer, TOKEN_LIST, make_char(')'), "(");
    break;
  case '[':
    set_token(lexer, TOKEN_LIST, make_char(']'), "[");
    break;
  case ')':
  case ']':
    set_token(lexer, TOKEN_CLOSE, make_char((uint32_t)c), c == ')' ? ")" : "]");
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
    if (accept(lexer, '@'))
      set_abbreviation(lexer, ",@", "unquote-splicing");
    else
      set_abbreviation(lexer, ",", "unquote");
    break;
  default:
    set_token(lexer, TOKEN_END, VALUE_EOF, NULL);
  }
  return true;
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
