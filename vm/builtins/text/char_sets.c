// The sets of code points beneath vm/scheme/char_sets.scm, which checks the arguments.
//
// A set is a vector of its *bounds*: the code points, in rising order, at which membership changes.
// So #(48 58) is the ASCII digits, and equal sets have equal vectors.
#include "vm/base/unicode.h"
#include "vm/builtins/text/substring.h"

#include <unictype.h>

typedef ARRAY(uint32_t) Bounds;

// `start` is no lower than that of any range so far.
static void add_range(Vm *vm, Bounds *bounds, uint32_t start, uint32_t end) {
  if (bounds->count == 0 || start > bounds->items[bounds->count - 1]) {
    SCRATCH_PUSH(vm, *bounds, start);
    SCRATCH_PUSH(vm, *bounds, end);
  } else if (end > bounds->items[bounds->count - 1]) {
    bounds->items[bounds->count - 1] = end;
  }
}

static Value bounds_to_vector(Vm *vm, const Bounds *bounds) {
  Vector *vector = allocate_object(vm, TYPE_VECTOR, bounds->count);
  for (size_t i = 0; i < bounds->count; i++)
    vector->items[i] = make_fixnum(bounds->items[i]);
  return tag_object(vector);
}

// Past the last bound, one that no code point reaches.
static uint32_t bound_at(const Vector *bounds, size_t index) {
  return index < header_length(bounds->header) ? (uint32_t)fixnum_value(bounds->items[index])
                                               : UINT32_MAX;
}

BUILTIN(rank, "%bounds-rank", 2, 2, "bounds code-point",
        "How many bounds are at or below the code point: an odd number if it is a member.") {
  const Vector *bounds = vector_argument(vm, argv, 0);
  int64_t code_point = range_argument(vm, argv, 1, 0, LAST_CODE_POINT + 1);
  size_t low = 0;
  for (size_t high = header_length(bounds->header); low < high;) {
    size_t middle = (low + high) / 2;
    if (fixnum_value(bounds->items[middle]) <= code_point)
      low = middle + 1;
    else
      high = middle;
  }
  return make_fixnum((int64_t)low);
}

BUILTIN(combine, "%bounds-combine", 3, 3, "table left right",
        "Combines two sets. Bits 1, 2 and 3 of the table keep what is in the left alone, in the "
        "right alone, and in both.") {
  size_t table = count_argument(vm, argv, 0);
  const Vector *left = vector_argument(vm, argv, 1);
  const Vector *right = vector_argument(vm, argv, 2);
  Bounds result = {0};
  for (size_t i = 0, j = 0;;) {
    uint32_t next = bound_at(left, i) < bound_at(right, j) ? bound_at(left, i) : bound_at(right, j);
    if (next == UINT32_MAX)
      return bounds_to_vector(vm, &result);
    i += bound_at(left, i) == next;
    j += bound_at(right, j) == next;
    if ((table >> (i % 2 + j % 2 * 2)) % 2 != result.count % 2)
      SCRATCH_PUSH(vm, result, next);
  }
}

static int compare_code_points(const void *left, const void *right) {
  return (int)*(const uint32_t *)left - (int)*(const uint32_t *)right;
}

BUILTIN(of_string, "%string->bounds", 1, 1, "string", "The set of the string's characters.") {
  Substring sorted = whole_string(copy_text(vm, whole_string(string_argument(vm, argv, 0))));
  qsort(sorted.chars, sorted.count, sizeof *sorted.chars, compare_code_points);
  Bounds result = {0};
  for (size_t i = 0; i < sorted.count; i++)
    add_range(vm, &result, sorted.chars[i], sorted.chars[i] + 1);
  return bounds_to_vector(vm, &result);
}

// Unicode's classes.

typedef struct CharClass {
  const char *name;
  bool (*property)(ucs4_t code_point); // If null, the class is a union of general categories.
  uint32_t categories;
} CharClass;

static const CharClass classes[] = {
    {"lower-case", uc_is_property_lowercase, 0},
    {"upper-case", uc_is_property_uppercase, 0},
    {"letter", uc_is_property_alphabetic, 0},
    {"whitespace", uc_is_property_white_space, 0},
    {"title-case", NULL, UC_CATEGORY_MASK_Lt},
    {"digit", NULL, UC_CATEGORY_MASK_Nd},
    {"punctuation", NULL, UC_CATEGORY_MASK_P},
    {"symbol", NULL, UC_CATEGORY_MASK_S},
    {"space", NULL, UC_CATEGORY_MASK_Zs},
    {"graphic", NULL,
     UC_CATEGORY_MASK_L | UC_CATEGORY_MASK_M | UC_CATEGORY_MASK_N | UC_CATEGORY_MASK_P |
         UC_CATEGORY_MASK_S},
    {"designated", NULL, ~(uint32_t)(UC_CATEGORY_MASK_Cn | UC_CATEGORY_MASK_Cs)},
};

// Characters are assigned only inside blocks, which cover about a quarter of the code points.
static Value class_bounds(Vm *vm, const CharClass *class) {
  const uc_block_t *blocks;
  size_t count;
  uc_all_blocks(&blocks, &count);
  Bounds result = {0};
  for (size_t i = 0; i < count; i++)
    for (uint32_t next = blocks[i].start; next <= blocks[i].end; next++)
      if (class->property ? class->property(next)
                          : uc_is_general_category_withtable(next, class->categories))
        add_range(vm, &result, next, next + 1);
  return bounds_to_vector(vm, &result);
}

BUILTIN(of_class, "%class->bounds", 1, 1, "name", "The set of a class of Unicode characters.") {
  for (size_t i = 0; i < COUNT_OF(classes); i++)
    if (argv[0] == intern_c(vm, classes[i].name))
      return class_bounds(vm, &classes[i]);
  raise_wrong_type(vm, 0, argv[0], "the name of a class of characters");
}
