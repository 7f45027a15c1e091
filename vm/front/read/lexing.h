// What the lexer's files share: taking characters, and keeping them as the token's text.
#pragma once

#include "vm/base/unicode.h"
#include "vm/front/read/lexer.h"
#include "vm/object/make.h"

#include <unictype.h>

enum {
  SHOWN_COLUMNS = 40 // Of faulty text, in a message.
};

// Characters.

static inline Token token_here(const Lexer *lexer) {
  return (Token){.line = lexer->port->line, .column = lexer->port->column};
}

int32_t lexer_peek_slowly(Lexer *lexer);

static inline int32_t peek(Lexer *lexer) {
  const Port *port = lexer->port;
  return LIKELY(port_has_ascii_at(port, 0)) ? port->buffer[port->start] : lexer_peek_slowly(lexer);
}

static inline int32_t next(Lexer *lexer) {
  Port *port = lexer->port;
  if (LIKELY(port_has_ascii_at(port, 0) && port->buffer[port->start] != '\n')) {
    port->column++;
    return port->buffer[port->start++];
  }
  peek(lexer);
  return port_read_char(lexer->vm, port);
}

static inline bool skip_if(Lexer *lexer, int32_t wanted) {
  if (peek(lexer) != wanted)
    return false;
  next(lexer);
  return true;
}

static inline bool is_blank(int32_t c) {
  if (c < ASCII_LIMIT)
    return c == ' ' || (c >= '\t' && c <= '\r');
  return c == BYTE_ORDER_MARK || uc_is_property_white_space((ucs4_t)c);
}

static inline bool is_delimiter(const Lexer *lexer, int32_t c) {
  if (c == '[' || c == ']' || c == '|')
    return lexer->options &
           (c == '|' ? READ_R7RS_SYMBOLS : READ_SQUARE_BRACKETS | READ_CURLY_INFIX);
  if (c == '{' || c == '}')
    return lexer->options & READ_CURLY_INFIX;
  return c == '(' || c == ')' || c == '"' || c == ';' || c == PORT_EOF || is_blank(c);
}

static inline bool is_digit(int32_t c) {
  return c >= '0' && c <= '9';
}

// The token.

static inline void keep_char(Lexer *lexer, int32_t c) {
  uint8_t bytes[UTF8_MAX_BYTES];
  for (size_t i = 0, count = encode_utf8(bytes, (uint32_t)c); i < count; i++)
    SCRATCH_PUSH(lexer->vm, lexer->text, (char)bytes[i]);
}

static inline void set_token(Lexer *lexer, TokenKind kind, Value value, const char *spelling) {
  lexer->token.kind = kind;
  lexer->token.value = value;
  lexer->token.spelling = spelling;
}

// A source's text is kept for as long as the VM lives, and so are the symbols that it spells.
static inline void set_atom(Lexer *lexer, Value value) {
  set_token(lexer, TOKEN_ATOM, lexer->source ? pin_symbol(value) : value, NULL);
}

void keep_to_delimiter(Lexer *lexer);
void fold_text_if_asked(Lexer *lexer);

// In either case.
bool token_text_is(const Lexer *lexer, const char *word);

// The message is the complaint and then the text.
_Noreturn void raise_bad_text(Lexer *lexer, const char *complaint);

// Each of these sets the token, once what opens it has been taken.

// Keeps the text up to the closing quote, and makes the datum from it.
void lex_quoted(Lexer *lexer, const char *quote, Value (*make)(Vm *, const char *, size_t));
void lex_braced_symbol(Lexer *lexer, Value (*make)(Vm *, const char *, size_t)); // #{any text}#
void lex_character(Lexer *lexer);

// Returns false, and takes nothing, unless the program has a procedure for what follows the #.
bool lex_extension(Lexer *lexer);
