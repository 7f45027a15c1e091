// The bracket scanner. Each step looks at the next few characters, and returns how many it has
// used.
#include "repl/session/brackets.h"

#include <ctype.h>

static size_t step_in_code(Brackets *brackets, char first, char second, char third) {
  if (first == '#' && second == '\\')
    return 3;
  if (first == '#' && second == ';')
    return 2;
  if (first == '#' && second == '|') {
    brackets->context = IN_BLOCK_COMMENT;
    brackets->comment_depth = 1;
    return 2;
  }
  if (first == '#' && (second == '{' || (second == '!' && isspace((unsigned char)third)))) {
    brackets->context = second == '{' ? IN_BRACED_SYMBOL : IN_BANG_COMMENT;
    return 2;
  }
  if (first == '(' || first == '[')
    ARRAY_PUSH(brackets->open, brackets->offset);
  else if ((first == ')' || first == ']') && brackets->open.count > 0)
    brackets->open.count--;
  else if (first == '"')
    brackets->context = IN_STRING;
  else if (first == '|')
    brackets->context = IN_SYMBOL;
  else if (first == ';')
    brackets->context = IN_LINE_COMMENT;
  return 1;
}

static size_t step_in_block_comment(Brackets *brackets, char first, char second) {
  if (first == '#' && second == '|')
    brackets->comment_depth++;
  else if (first == '|' && second == '#')
    brackets->comment_depth--;
  else
    return 1;
  if (brackets->comment_depth == 0)
    brackets->context = IN_CODE;
  return 2;
}

static size_t step_until(Brackets *brackets, char first, char end) {
  if (first == end)
    brackets->context = IN_CODE;
  return first == '\\' && brackets->context != IN_LINE_COMMENT ? 2 : 1;
}

static size_t step_until_hash(Brackets *brackets, char first, char second, char before_hash) {
  if (first != before_hash || second != '#')
    return first == '\\' && brackets->context == IN_BRACED_SYMBOL ? 2 : 1;
  brackets->context = IN_CODE;
  return 2;
}

static size_t step(Brackets *brackets, char first, char second, char third) {
  switch (brackets->context) {
  case IN_CODE:
    return step_in_code(brackets, first, second, third);
  case IN_STRING:
    return step_until(brackets, first, '"');
  case IN_SYMBOL:
    return step_until(brackets, first, '|');
  case IN_BRACED_SYMBOL:
    return step_until_hash(brackets, first, second, '}');
  case IN_BANG_COMMENT:
    return step_until_hash(brackets, first, second, '!');
  case IN_LINE_COMMENT:
    return step_until(brackets, first, '\n');
  case IN_BLOCK_COMMENT:
    return step_in_block_comment(brackets, first, second);
  }
  return 1;
}

void brackets_scan(Brackets *brackets, const char *text, size_t length) {
  while (brackets->offset < length) {
    size_t at = brackets->offset;
    brackets->offset += step(brackets, text[at], at + 1 < length ? text[at + 1] : '\0',
                             at + 2 < length ? text[at + 2] : '\0');
  }
}

bool brackets_want_more(const Brackets *brackets) {
  return brackets->open.count > 0 || brackets->context != IN_CODE;
}

void brackets_free(Brackets *brackets) {
  free(brackets->open.items);
  *brackets = (Brackets){0};
}

ptrdiff_t matching_bracket(const char *text, size_t length) {
  Brackets brackets = {0};
  brackets_scan(&brackets, text, length - 1);
  size_t depth = brackets.open.count;
  brackets_scan(&brackets, text, length);
  ptrdiff_t match = brackets.open.count < depth ? (ptrdiff_t)brackets.open.items[depth - 1] : -1;
  brackets_free(&brackets);
  return match;
}
