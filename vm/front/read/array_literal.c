// A prefix is `#`, the rank, the kind of element, and then `@LOWER` or `:COUNT` or both for each
// dimension. Any of these may be left out.
#include "vm/front/read/array_literal.h"

#include "vm/array/array.h"
#include "vm/front/read/lexing.h"
#include "vm/io/print.h"
#include "vm/object/scratch_text.h"

enum {
  DECIMAL = 10
};

// Takes an integer from the text, if one is next. It is so small that sums of two are fixnums.
static bool take_integer(const char **text, int64_t *number) {
  char *end;
  if (!is_digit((*text)[**text == '-']))
    return false;
  *number = strtoll(*text, &end, DECIMAL);
  *text = end;
  return fits_fixnum(*number) && fits_fixnum(*number * 2);
}

static bool take_marked(const char **text, char mark, int64_t *number) {
  if (**text != mark)
    return true;
  ++*text;
  return take_integer(text, number) && (mark == '@' || *number >= 0);
}

// The text runs from the `#` to the opening bracket.
static bool parse_prefix(const char *text, ElementKind *kind, Shape *shape) {
  int64_t rank = 1;
  bool has_rank = is_digit(*++text);
  if (has_rank && (!take_integer(&text, &rank) || rank > MAX_RANK))
    return false;
  size_t length = strcspn(text, "@:(");
  *kind = element_kind_named(text, length);
  if (*kind == ELEMENT_KIND_COUNT || (!has_rank && length == 1))
    return false;
  text += length;
  bool has_bounds = *text != '(';
  shape->rank = (size_t)rank;
  for (Dimension *next = shape->dimensions; next < shape->dimensions + rank; next++) {
    *next = (Dimension){.count = UNKNOWN_COUNT};
    if ((has_bounds && *text == '(') || !take_marked(&text, '@', &next->lower) ||
        !take_marked(&text, ':', &next->count))
      return false;
  }
  return *text == '(';
}

static bool lex_bitvector(Lexer *lexer, const char *digits) {
  size_t length = strlen(digits);
  if (strspn(digits, "01") != length)
    return false;
  Value bitvector = make_root(lexer->vm, ELEMENT_BIT, length);
  for (size_t i = 0; i < length; i++)
    bitvector_set_bit(bitvector, i, digits[i] == '1');
  set_atom(lexer, bitvector);
  return true;
}

bool lex_array(Lexer *lexer) {
  const char *text = scratch_printf(lexer->vm, "%.*s", (int)lexer->text.count, lexer->text.items);
  if (text[1] == '*')
    return lex_bitvector(lexer, text + strlen("#*"));
  const char *spelling = scratch_printf(lexer->vm, "%s(", text);
  ElementKind kind;
  Shape shape;
  if (!parse_prefix(spelling, &kind, &shape) || !skip_if(lexer, '('))
    return false;
  set_token(lexer, TOKEN_ARRAY, make_char(')'), spelling);
  return true;
}

Value finish_array(Lexer *lexer, const Token *opening, Value items) {
  ElementKind kind;
  Shape shape;
  if (!parse_prefix(opening->spelling, &kind, &shape))
    fatal("the lexer let %s pass", opening->spelling);
  if (shape.rank == 0 && list_length(items) != 1)
    raise_read_error(lexer, opening, "an array of rank 0 holds one element");
  ArrayFault fault;
  Value array = array_from_lists(lexer->vm, kind, &shape, shape.rank ? items : car(items), &fault);
  if (array != VALUE_FALSE)
    return array;
  const char *culprit = bounded_text(lexer->vm, fault.culprit, SHOWN_COLUMNS);
  if (fault.is_element)
    raise_read_error(lexer, opening, "an array of %s cannot hold %s", element_types[kind].name,
                     culprit);
  raise_read_error(lexer, opening, "expected a row of length %zu in this array, got %s",
                   (size_t)fault.count, culprit);
}
