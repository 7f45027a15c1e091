// The reader's tokens. Source text and the `read` procedure share one lexer, which works on a port.
#pragma once

#include "vm/base/memory.h"
#include "vm/base/position.h"
#include "vm/exec/source/source.h"
#include "vm/io/port.h"

typedef enum TokenKind {
  TOKEN_END,
  TOKEN_UNFINISHED, // The input ended inside it.
  TOKEN_ATOM,       // `value` is the datum.
  TOKEN_LIST,       // For these five, `value` is the closing bracket, as a character.
  TOKEN_VECTOR,
  TOKEN_BYTEVECTOR,
  TOKEN_ARRAY, // Its spelling says what kind.
  TOKEN_CLOSE,
  TOKEN_DOT,
  TOKEN_ABBREVIATION, // `value` is the symbol that it stands for, such as `quote`.
  TOKEN_DATUM_COMMENT,
  TOKEN_DATA,      // `value` is plain data: what a #lang line stands for, or an extension made.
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

// Guile's read options. vm/scheme/guile/read.scm has their names in the same order.
typedef enum ReadOption {
  READ_SQUARE_BRACKETS = 1 << 0,
  READ_R7RS_SYMBOLS = 1 << 1,
  READ_R6RS_HEX_ESCAPES = 1 << 2,
  READ_HUNGRY_EOL_ESCAPES = 1 << 3,
  READ_CASE_INSENSITIVE = 1 << 4,
  READ_PREFIX_KEYWORDS = 1 << 5,
  READ_POSTFIX_KEYWORDS = 1 << 6,
  READ_CURLY_INFIX = 1 << 7,
  READ_POSITIONS = 1 << 8, // Guile's `read` notes source properties.
} ReadOption;

typedef struct Lexer {
  Vm *vm;
  Port *port;
  SourceId source; // Zero unless the port is a view of a source.
  SourceId places; // Of the syntax objects that are made; zero if the data is to be plain.
  Token token;     // The latest.
  size_t comments; // How many are open. A source's bytes need not be UTF-8 inside one.
  ARRAY(char) text;
  Value port_value; // The port as Scheme has it, if extensions may read from it; otherwise zero.
  bool has_read_nil;
  Dialect dialect;
  unsigned options;      // A set of ReadOption.
  Value hash_procedures; // Those of `read-hash-extend`, by character; zero until they are wanted.
} Lexer;

// Sets the dialect and its options. If the text is a file, that keeps the dialect.
void lexer_set_dialect(Lexer *lexer, Dialect dialect);

// Has the rest of the text read with some options on, and some off, whatever the program sets.
void lexer_direct(Lexer *lexer, unsigned enabled, unsigned disabled);

// Whether the program has mentioned `read-hash-extend`, or the fluid that it sets.
bool may_have_extensions(Vm *vm);

// Sets lexer->token to the next token. It reads no further than that token's end.
void lexer_advance(Lexer *lexer);

// Whether a bracket opens at the very next character.
bool lexer_is_at_bracket(Lexer *lexer);

_Noreturn void raise_read_error(Lexer *lexer, const Token *place, const char *format, ...)
    __attribute__((format(printf, 3, 4)));
