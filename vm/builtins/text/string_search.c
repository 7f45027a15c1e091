// The procedures of SRFI 13 that compare, search and hash. Those that take a predicate are in
// vm/scheme/strings.scm.
//
// Their results are indices, so those that ignore case fold one character to one.
#include "vm/base/unicode.h"
#include "vm/builtins/text/substring.h"

#define TWO_RANGES "[start1 [end1 [start2 [end2]]]]"

typedef struct Operands {
  Substring left;
  Substring right;
  bool fold;
} Operands;

// The first two arguments, whose four optional bounds start at argv[bounds].
static Operands operands(Vm *vm, size_t argc, const Value *argv, size_t bounds, bool fold) {
  Substring left = text_arguments(vm, argc, argv, 0, bounds);
  return (Operands){left, text_arguments(vm, argc, argv, 1, bounds + 2), fold};
}

static inline uint32_t char_at(Substring text, size_t index, bool fold) {
  return fold ? fold_case(text.chars[index]) : text.chars[index];
}

static inline bool agree(const Operands *texts, size_t left, size_t right) {
  return char_at(texts->left, left, texts->fold) == char_at(texts->right, right, texts->fold);
}

// Prefixes and suffixes.

static size_t prefix_length(const Operands *texts) {
  size_t length = 0;
  while (length < texts->left.count && length < texts->right.count && agree(texts, length, length))
    length++;
  return length;
}

static size_t suffix_length(const Operands *texts) {
  size_t length = 0;
  while (length < texts->left.count && length < texts->right.count &&
         agree(texts, texts->left.count - length - 1, texts->right.count - length - 1))
    length++;
  return length;
}

#define AFFIX_BUILTINS(id, affix, ci, fold, words)                                         \
  BUILTIN(id##_length, "string-" #affix "-length" ci, 2, 6, "string1 string2 " TWO_RANGES, \
          "The length of the longest " #affix " of both" words ".") {                      \
    Operands texts = operands(vm, argc, argv, 2, fold);                                    \
    return make_fixnum((int64_t)affix##_length(&texts));                                   \
  }                                                                                        \
  BUILTIN(is_##id, "string-" #affix ci "?", 2, 6, #affix " string " TWO_RANGES,            \
          "Whether the first is a " #affix " of the second" words ".") {                   \
    Operands texts = operands(vm, argc, argv, 2, fold);                                    \
    return make_boolean(affix##_length(&texts) == texts.left.count);                       \
  }

AFFIX_BUILTINS(prefix, prefix, "", false, "")
AFFIX_BUILTINS(suffix, suffix, "", false, "")
AFFIX_BUILTINS(prefix_ci, prefix, "-ci", true, ", ignoring case")
AFFIX_BUILTINS(suffix_ci, suffix, "-ci", true, ", ignoring case")

// Order.

// For texts that agree in exactly `common` characters.
static Order order_after(const Operands *texts, size_t common) {
  if (common == texts->left.count || common == texts->right.count)
    return order_of((int64_t)texts->left.count, (int64_t)texts->right.count);
  return order_of(char_at(texts->left, common, texts->fold),
                  char_at(texts->right, common, texts->fold));
}

static Value is_ordered(Operands texts, unsigned order) {
  return make_boolean(order_after(&texts, prefix_length(&texts)) & order);
}

#define ORDER_BUILTINS(id, sign, order, words)                            \
  BUILTIN(id, "string" sign, 2, 6, "string1 string2 " TWO_RANGES,         \
          "Whether the first is " words " the second.") {                 \
    return is_ordered(operands(vm, argc, argv, 2, false), order);         \
  }                                                                       \
  BUILTIN(id##_ci, "string-ci" sign, 2, 6, "string1 string2 " TWO_RANGES, \
          "Whether the first is " words " the second, ignoring case.") {  \
    return is_ordered(operands(vm, argc, argv, 2, true), order);          \
  }

ORDER_BUILTINS(same, "=", ORDER_EQUAL, "the same as")
ORDER_BUILTINS(different, "<>", ORDER_LESS | ORDER_GREATER, "different from")
ORDER_BUILTINS(less, "<", ORDER_LESS, "before")
ORDER_BUILTINS(greater, ">", ORDER_GREATER, "after")
ORDER_BUILTINS(not_greater, "<=", ORDER_LESS | ORDER_EQUAL, "no later than")
ORDER_BUILTINS(not_less, ">=", ORDER_GREATER | ORDER_EQUAL, "no earlier than")

static Value compare(Vm *vm, size_t argc, const Value *argv, bool fold) {
  Operands texts = operands(vm, argc, argv, 5, fold);
  Value if_less = procedure_argument(vm, argv, 2);
  Value if_equal = procedure_argument(vm, argv, 3);
  Value if_greater = procedure_argument(vm, argv, 4);
  size_t common = prefix_length(&texts);
  Order order = order_after(&texts, common);
  Value if_different = order == ORDER_LESS ? if_less : if_greater;
  Value index = make_fixnum((int64_t)(texts.left.start + common));
  return tail_call(vm, order == ORDER_EQUAL ? if_equal : if_different, 1, &index);
}

CONTROL_BUILTIN(compare, "string-compare", 5, 9, "string1 string2 less equal greater " TWO_RANGES,
                "Calls one of three procedures with the index in string1 where the two part.") {
  return compare(vm, argc, argv, false);
}

CONTROL_BUILTIN(compare_ci, "string-compare-ci", 5, 9,
                "string1 string2 less equal greater " TWO_RANGES,
                "As string-compare, ignoring case.") {
  return compare(vm, argc, argv, true);
}

// Searching, by the method of Knuth, Morris and Pratt, which takes linear time on any input.

// How much of the pattern is matched after `next`, if `matched` characters were before it.
// borders[i] is the length of the longest proper prefix of pattern[0..i] that is also its suffix.
static inline size_t advance(const Operands *texts, const size_t *borders, size_t matched,
                             uint32_t next) {
  while (next != char_at(texts->right, matched, texts->fold)) {
    if (matched == 0)
      return 0;
    matched = borders[matched - 1];
  }
  return matched + 1;
}

static inline Value search(Vm *vm, Operands texts) {
  enum {
    SHORT_PATTERN = 64
  };
  Substring text = texts.left;
  Substring pattern = texts.right;
  if (pattern.count > text.count)
    return VALUE_FALSE;
  size_t room[SHORT_PATTERN];
  size_t *borders = pattern.count <= SHORT_PATTERN ? room : SCRATCH(vm, size_t, pattern.count);
  borders[0] = 0;
  for (size_t i = 1; i < pattern.count; i++)
    borders[i] = advance(&texts, borders, borders[i - 1], char_at(pattern, i, texts.fold));
  size_t end = 0;
  for (size_t matched = 0; matched < pattern.count; end++) {
    if (end == text.count)
      return VALUE_FALSE;
    matched = advance(&texts, borders, matched, char_at(text, end, texts.fold));
  }
  return make_fixnum((int64_t)(text.start + end - pattern.count));
}

BUILTIN(contains, "string-contains", 2, 6, "string pattern " TWO_RANGES,
        "The index at which the pattern first occurs in the string, or #f.") {
  return search(vm, operands(vm, argc, argv, 2, false));
}

BUILTIN(contains_ci, "string-contains-ci", 2, 6, "string pattern " TWO_RANGES,
        "As string-contains, ignoring case.") {
  return search(vm, operands(vm, argc, argv, 2, true));
}

// Hashing: FNV-1a over code points.

static inline Value hash(Vm *vm, size_t argc, const Value *argv, bool fold) {
  const uint64_t offset_basis = 0xCBF29CE484222325;
  const uint64_t prime = 0x100000001B3;
  Substring text = text_arguments(vm, argc, argv, 0, 2);
  bool is_bounded = argc > 1 && argv[1] != make_fixnum(0) &&
                    !(is_bignum(argv[1]) && as_bignum(argv[1])->size > 0);
  int64_t bound = is_bounded ? range_argument(vm, argv, 1, 0, FIXNUM_MAX) : FIXNUM_MAX;
  uint64_t code = offset_basis;
  for (size_t i = 0; i < text.count; i++)
    code = (code ^ char_at(text, i, fold)) * prime;
  return make_fixnum((int64_t)((code ^ code >> 32) % (uint64_t)bound));
}

BUILTIN(hash, "string-hash", 1, 4, "string [bound [start [end]]]",
        "A hash code from 0 up to the bound; a bound of 0 is no bound.") {
  return hash(vm, argc, argv, false);
}

BUILTIN(hash_ci, "string-hash-ci", 1, 4, "string [bound [start [end]]]",
        "As string-hash, ignoring case.") {
  return hash(vm, argc, argv, true);
}
