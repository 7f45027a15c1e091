// Guile's literals for arrays, such as `#f64(1 2)`, `#2@1@1((a b) (c d))` and `#*101`.
#pragma once

#include "vm/front/read/lexer.h"

// If the token's text, from its `#` on, is a bit vector, or is the prefix of an array and a bracket
// follows, this sets the token and returns true.
bool lex_array(Lexer *lexer);

// The array that a TOKEN_ARRAY opened. The items are plain data.
Value finish_array(Lexer *lexer, const Token *opening, Value items);
