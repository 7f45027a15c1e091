// The tokens that spell text with escapes or names: strings, quoted symbols and characters.
#include "vm/front/read/lexing.h"
#include "vm/io/print.h"

static int hex_digit_value(int32_t c) {
  int32_t lower = c | ('a' - 'A');
  return is_digit(c) ? c - '0' : lower >= 'a' && lower <= 'f' ? lower - 'a' + 10 : -1;
}

// Stops growing once it is past the last code point.
static uint32_t add_digit(uint32_t number, int radix, int32_t digit) {
  return number > LAST_CODE_POINT ? number
                                  : number * (uint32_t)radix + (uint32_t)hex_digit_value(digit);
}

static bool is_scalar_value(uint32_t number) {
  return number <= LAST_CODE_POINT && (number < FIRST_SURROGATE || number > LAST_SURROGATE);
}

// Hexadecimal digits and a semicolon; or, as in Guile, `fixed` digits and whatever follows them.
static void lex_hex_escape(Lexer *lexer, const Token *place, size_t fixed, bool may_end) {
  ARRAY(char) digits = {0};
  while (hex_digit_value(peek(lexer)) >= 0)
    SCRATCH_PUSH(lexer->vm, digits, (char)next(lexer));
  size_t count = may_end && digits.count > 0 && skip_if(lexer, ';') ? digits.count : fixed;
  if (digits.count < count && may_end)
    raise_read_error(lexer, place, "expected hexadecimal digits and a semicolon after \\x");
  if (digits.count < count)
    raise_read_error(lexer, place, "expected %zu hexadecimal digits in this escape", count);
  uint32_t number = 0;
  for (size_t i = 0; i < count; i++)
    number = add_digit(number, 16, digits.items[i]);
  if (!is_scalar_value(number))
    raise_read_error(lexer, place, "this escape is not a Unicode character");
  keep_char(lexer, (int32_t)number);
  for (size_t i = count; i < digits.count; i++)
    keep_char(lexer, digits.items[i]);
}

static void skip_spaces(Lexer *lexer) {
  while (peek(lexer) == ' ' || peek(lexer) == '\t')
    next(lexer);
}

static void lex_line_continuation(Lexer *lexer, const Token *place) {
  skip_spaces(lexer);
  bool had_return = skip_if(lexer, '\r');
  if (!skip_if(lexer, '\n') && !had_return && peek(lexer) != PORT_EOF)
    raise_read_error(lexer, place, "a \\ before a blank must end its line");
  if (lexer->options & READ_HUNGRY_EOL_ESCAPES)
    skip_spaces(lexer);
}

// `hex_may_end` is whether a semicolon may end the digits after \x.
static void lex_escape(Lexer *lexer, bool hex_may_end) {
  static const char meanings[ASCII_LIMIT] = {
      ['a'] = '\a', ['b'] = '\b', ['t'] = '\t', ['n'] = '\n', ['r'] = '\r', ['f'] = '\f',
      ['v'] = '\v', ['"'] = '"',  ['|'] = '|',  ['('] = '(',  ['\\'] = '\\'};
  Token place = token_here(lexer);
  place.column--;
  int32_t c = peek(lexer);
  if (c == PORT_EOF || c == ' ' || c == '\t' || c == '\r' || c == '\n') {
    lex_line_continuation(lexer, &place);
    return;
  }
  next(lexer);
  if (c == 'x' || c == 'X')
    lex_hex_escape(lexer, &place, 2, hex_may_end);
  else if (c == 'u' || c == 'U')
    lex_hex_escape(lexer, &place, c == 'u' ? 4 : 6, false);
  else if (c == '0')
    keep_char(lexer, 0);
  else if (c < ASCII_LIMIT && meanings[c])
    keep_char(lexer, meanings[c]);
  else
    raise_read_error(lexer, &place, "unknown escape: \\ before %s",
                     bounded_text(lexer->vm, make_char((uint32_t)c), SHOWN_COLUMNS));
}

void lex_quoted(Lexer *lexer, const char *quote, Value (*make)(Vm *, const char *, size_t)) {
  for (int32_t c = next(lexer); c != quote[0]; c = next(lexer)) {
    if (c == PORT_EOF) {
      set_token(lexer, TOKEN_UNFINISHED, VALUE_FALSE, quote);
      return;
    }
    if (c == '\\')
      lex_escape(lexer, *quote == '|' || lexer->options & READ_R6RS_HEX_ESCAPES);
    else
      keep_char(lexer, c);
  }
  set_atom(lexer, make(lexer->vm, lexer->text.items, lexer->text.count));
}

void lex_braced_symbol(Lexer *lexer, Value (*make)(Vm *, const char *, size_t)) {
  for (int32_t c = next(lexer); c != '}' || !skip_if(lexer, '#'); c = next(lexer)) {
    if (c == PORT_EOF) {
      set_token(lexer, TOKEN_UNFINISHED, VALUE_FALSE, "#{");
      return;
    }
    if (c == '\\' && peek(lexer) == 'x')
      lex_escape(lexer, true);
    else
      keep_char(lexer, c == '\\' && peek(lexer) != PORT_EOF ? next(lexer) : c);
  }
  set_atom(lexer, make(lexer->vm, lexer->text.items, lexer->text.count));
}

// Characters.

// The character that the text spells as xHEX or, as in Guile, in octal; or -1.
static int32_t numbered_character(const Lexer *lexer) {
  bool is_hex = lexer->text.items[0] == 'x' || lexer->text.items[0] == 'X';
  int radix = is_hex ? 16 : 8;
  uint32_t number = 0;
  for (size_t i = is_hex; i < lexer->text.count; i++) {
    int digit = hex_digit_value(lexer->text.items[i]);
    if (digit < 0 || digit >= radix)
      return -1;
    number = add_digit(number, radix, lexer->text.items[i]);
  }
  return is_scalar_value(number) ? (int32_t)number : -1;
}

// The character that the text names in Guile, though not in R7RS; or -1.
static int32_t guile_character(const Lexer *lexer) {
  static const struct {
    const char *name;
    int32_t code;
  } names[] = {{"nl", '\n'},   {"linefeed", '\n'}, {"vtab", '\v'},
               {"page", '\f'}, {"np", '\f'},       {"del", '\177'}};
  for (uint32_t code = 0; code <= ' '; code++)
    if (token_text_is(lexer, ascii_name(code)))
      return (int32_t)code;
  for (size_t i = 0; i < COUNT_OF(names); i++)
    if (token_text_is(lexer, names[i].name))
      return names[i].code;
  // A dotted circle may bear a combining character.
  size_t end = strlen("◌");
  if (lexer->text.count <= end || memcmp(lexer->text.items, "◌", end) != 0)
    return -1;
  uint32_t borne = decode_utf8(lexer->text.items, lexer->text.count, &end);
  return end == lexer->text.count ? (int32_t)borne : -1;
}

void lex_character(Lexer *lexer) {
  int32_t c = next(lexer);
  if (c == PORT_EOF)
    raise_read_error(lexer, &lexer->token, "expected a character after #\\");
  if (!is_delimiter(lexer, c) && !is_delimiter(lexer, peek(lexer))) {
    keep_char(lexer, c);
    keep_to_delimiter(lexer);
    c = char_from_name(lexer->text.items, lexer->text.count);
    c = c >= 0 ? c : guile_character(lexer);
    c = c >= 0 ? c : numbered_character(lexer);
    if (c < 0)
      raise_bad_text(lexer, "unknown character name");
  }
  set_atom(lexer, make_char((uint32_t)c));
}
