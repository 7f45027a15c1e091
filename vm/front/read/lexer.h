// The reader's tokens. Source text and the `read` procedure share one lexer, which works on a port.
#pragma once

#include "vm/base/memory.h"
#include "vm/base/position.h"
#include "vm/io/port.h"

typedef enum TokenKind {
  TOKEN_END,
  TOKEN_UNFINISHED, // The input ended inside it.
  TOKEN_ATOM,       // `value` is the datum.
  TOKEN_LIST,       // For these four, `value` is the closing bracket, as a character.
  TOKEN_VECTOR,
  TOKEN_BYTEVECTOR,
  TOKEN_CLOSE,
  TOKEN_DOT,
  TOKEN_ABBREVIATION, // `value` is the symbol that it stands for, such as `quote`.
  TOKEN_DATUM_COMMENT,
  TOKEN_LANGUAGE,  // A #lang line. `value` is the form that it stands for, as plain data.
  TOKEN_LABEL,     // #n=, where `value` is n,
  TOKEN_REFERENCE, // and #n#.
} TokenKind;

typedef struct Token {
  TokenKind kind;
  Value value;
  const char *spelling; // For messages: how it opens, if more must follow.
  uint64_t line;
  uint64_t column;
} Token;

typedef struct Lexer {
  Vm *vm;
  Port *port;
  SourceId source; // Zero unless the port is a view of a source.
  Token token;     // The latest.
  size_t comments; // How many are open. A source's bytes need not be UTF-8 inside one.
  ARRAY(char) text;
} Lexer;

// Sets lexer->token to the next token. It reads no further than that token's end.
void lexer_advance(Lexer *lexer);

_Noreturn void raise_read_error(Lexer *lexer, const Token *place, const char *format, ...)
    __attribute__((format(printf, 3, 4)));
