// Strings: arrays of code points. Their predicate, length, copying and joining are in sequences.c.
// Order is by code point, and case follows Unicode's full mappings, whatever the locale.
#include "vm/base/unicode.h"
#include "vm/builtins/text/substring.h"

#include <unicase.h>
#include <unictype.h>

static void fill_chars(uint32_t *chars, size_t count, uint32_t fill) {
  for (size_t i = 0; i < count; i++)
    chars[i] = fill;
}

BUILTIN(make_string, "make-string", 1, 2, "length [char]",
        "A new string of that length, filled with the character or with spaces.") {
  size_t length = count_argument(vm, argv, 0);
  uint32_t fill = argc > 1 ? char_argument(vm, argv, 1) : ' ';
  String *string = allocate_object(vm, TYPE_STRING, length);
  fill_chars(string->chars, length, fill);
  return tag_object(string);
}

BUILTIN(string, "string", 0, MANY, "char ...", "A new string of the arguments.") {
  String *string = allocate_object(vm, TYPE_STRING, argc);
  for (size_t i = 0; i < argc; i++)
    string->chars[i] = char_argument(vm, argv, i);
  return tag_object(string);
}

BUILTIN(string_ref, "string-ref", 2, 2, "string index", "The character at an index, from 0.",
        INTRINSIC_STRING_REF) {
  const String *string = string_argument(vm, argv, 0);
  return make_char(string->chars[index_argument(vm, argv, 1, string->header)]);
}

BUILTIN(string_set, "string-set!", 3, 3, "string index char", "Replaces a character.",
        INTRINSIC_STRING_SET) {
  String *string = string_argument(vm, argv, 0);
  size_t index = index_argument(vm, argv, 1, string->header);
  string->chars[index] = char_argument(vm, argv, 2);
  return VALUE_UNSPECIFIED;
}

BUILTIN(string_fill, "string-fill!", 2, 4, "string char [start [end]]",
        "Replaces the characters from start up to end.") {
  String *string = string_argument(vm, argv, 0);
  uint32_t fill = char_argument(vm, argv, 1);
  Span span = span_arguments(vm, argc, argv, 2, string->header);
  fill_chars(string->chars + span.start, span.count, fill);
  return VALUE_UNSPECIFIED;
}

// Conversions.

static uint32_t char_element(Vm *vm, Value element, size_t index) {
  if (UNLIKELY(!is_char(element)))
    raise_error(vm, ERROR_WRONG_TYPE, LIST(vm, element),
                "expected a character at index %zu of argument 1, got", index);
  return char_value(element);
}

BUILTIN(string_to_list, "string->list", 1, 3, "string [start [end]]",
        "A list of the characters from start up to end.") {
  const String *string = string_argument(vm, argv, 0);
  Span span = span_arguments(vm, argc, argv, 1, string->header);
  Value list = VALUE_NULL;
  for (size_t i = span.count; i-- > 0;)
    list = cons(vm, make_char(string->chars[span.start + i]), list);
  return list;
}

BUILTIN(list_to_string, "list->string", 1, 1, "list", "A new string of the list's characters.") {
  size_t length = list_argument(vm, argv, 0);
  String *string = allocate_object(vm, TYPE_STRING, length);
  Value rest = argv[0];
  for (size_t i = 0; i < length; i++, rest = cdr(rest))
    string->chars[i] = char_element(vm, car(rest), i);
  return tag_object(string);
}

BUILTIN(string_to_vector, "string->vector", 1, 3, "string [start [end]]",
        "A vector of the characters from start up to end.") {
  const String *string = string_argument(vm, argv, 0);
  Span span = span_arguments(vm, argc, argv, 1, string->header);
  Vector *vector = allocate_object(vm, TYPE_VECTOR, span.count);
  for (size_t i = 0; i < span.count; i++)
    vector->items[i] = make_char(string->chars[span.start + i]);
  return tag_object(vector);
}

BUILTIN(vector_to_string, "vector->string", 1, 3, "vector [start [end]]",
        "A string of the characters from start up to end.") {
  const Vector *vector = vector_argument(vm, argv, 0);
  Span span = span_arguments(vm, argc, argv, 1, vector->header);
  String *string = allocate_object(vm, TYPE_STRING, span.count);
  for (size_t i = 0; i < span.count; i++)
    string->chars[i] = char_element(vm, vector->items[span.start + i], span.start + i);
  return tag_object(string);
}

// Case.

typedef struct CaseMapping {
  uint32_t (*ascii)(uint32_t code_point);
  __typeof__(u32_casefold) *unicode;
} CaseMapping;

static const CaseMapping upper_case = {ascii_upcase, u32_toupper};
static const CaseMapping lower_case = {ascii_downcase, u32_tolower};
static const CaseMapping folded_case = {ascii_downcase, u32_casefold};

static bool is_all_ascii(const String *string) {
  uint32_t bits = 0;
  for (size_t i = 0; i < header_length(string->header); i++)
    bits |= string->chars[i];
  return bits < ASCII_LIMIT;
}

static inline String *map_case(Vm *vm, const String *string, const CaseMapping *mapping) {
  size_t length = header_length(string->header);
  if (is_all_ascii(string)) {
    String *result = allocate_object(vm, TYPE_STRING, length);
    for (size_t i = 0; i < length; i++)
      result->chars[i] = mapping->ascii(string->chars[i]);
    return result;
  }
  // With room for the longest result, libunistring allocates nothing and cannot fail.
  size_t mapped_length = length * LONGEST_CASE_MAPPING;
  uint32_t *mapped = SCRATCH(vm, uint32_t, mapped_length);
  mapping->unicode(string->chars, length, NULL, NULL, mapped, &mapped_length);
  String *result = allocate_object(vm, TYPE_STRING, mapped_length);
  memcpy(result->chars, mapped, mapped_length * sizeof *mapped);
  return result;
}

// The string argv[0], or a copy of the span that follows it.
static const String *substring_arguments(Vm *vm, size_t argc, const Value *argv) {
  const String *string = string_argument(vm, argv, 0);
  return argc == 1 ? string : copy_text(vm, text_arguments(vm, argc, argv, 0, 1));
}

BUILTIN(string_upcase, "string-upcase", 1, 3, "string [start [end]]", "The string in upper case.") {
  return tag_object(map_case(vm, substring_arguments(vm, argc, argv), &upper_case));
}

// Whether a cased letter is next to `index` in the direction of `step`, once the characters that
// case ignores, such as accents and apostrophes, are passed over.
static bool has_cased_neighbour(const String *string, size_t index, int step) {
  for (index += step; index < header_length(string->header); index += step) {
    if (uc_is_property_cased(string->chars[index]))
      return true;
    if (!uc_is_property_case_ignorable(string->chars[index]))
      break;
  }
  return false;
}

// The string with each capital sigma in lower case, by Unicode's Final_Sigma rule. libunistring
// departs from that rule: it lets an apostrophe end a word.
static const String *lower_sigmas(Vm *vm, const String *string) {
  enum {
    CAPITAL_SIGMA = 0x3A3,
    FINAL_SIGMA = 0x3C2,
    SMALL_SIGMA = 0x3C3
  };
  size_t length = header_length(string->header);
  if (!u32_chr(string->chars, length, CAPITAL_SIGMA))
    return string;
  String *result = allocate_object(vm, TYPE_STRING, length);
  for (size_t i = 0; i < length; i++) {
    result->chars[i] = string->chars[i];
    if (string->chars[i] == CAPITAL_SIGMA) {
      bool ends_word = has_cased_neighbour(string, i, -1) && !has_cased_neighbour(string, i, 1);
      result->chars[i] = ends_word ? FINAL_SIGMA : SMALL_SIGMA;
    }
  }
  return result;
}

BUILTIN(string_downcase, "string-downcase", 1, 3, "string [start [end]]",
        "The string in lower case.") {
  return tag_object(
      map_case(vm, lower_sigmas(vm, substring_arguments(vm, argc, argv)), &lower_case));
}

BUILTIN(string_foldcase, "string-foldcase", 1, 1, "string", "The string with its case folded.") {
  return tag_object(map_case(vm, string_argument(vm, argv, 0), &folded_case));
}

// Order.

static inline bool is_ordered(const String *a, const String *b, unsigned order) {
  size_t a_length = header_length(a->header);
  size_t b_length = header_length(b->header);
  if (order == ORDER_EQUAL)
    return a_length == b_length && memcmp(a->chars, b->chars, a_length * sizeof(uint32_t)) == 0;
  for (size_t i = 0; i < a_length && i < b_length; i++)
    if (a->chars[i] != b->chars[i])
      return order_of(a->chars[i], b->chars[i]) & order;
  return order_of((int64_t)a_length, (int64_t)b_length) & order;
}

static inline Value compare(Vm *vm, size_t argc, const Value *argv, unsigned order, bool fold) {
  bool holds = true;
  const String *previous = NULL;
  for (size_t i = 0; i < argc; i++) {
    const String *next = string_argument(vm, argv, i);
    next = fold ? map_case(vm, next, &folded_case) : next;
    holds = holds && (i == 0 || is_ordered(previous, next, order));
    previous = next;
  }
  return make_boolean(holds);
}

#define X(id, ending, order, words)                                           \
  BUILTIN(string_##id, "string" ending, 1, MANY, "string ...",                \
          "Whether each is " words " the next, by code points.") {            \
    return compare(vm, argc, argv, order, false);                             \
  }                                                                           \
  BUILTIN(string_ci_##id, "string-ci" ending, 1, MANY, "string ...",          \
          "Whether each is " words " the next, once their case is folded.") { \
    return compare(vm, argc, argv, order, true);                              \
  }
ORDERINGS(X)
#undef X
