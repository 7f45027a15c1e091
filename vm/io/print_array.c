// The text of bytevectors, bit vectors and shared arrays, as in `#2f64((1.0 2.0) (3.0 4.0))`.
#include "vm/array/array.h"
#include "vm/io/printer.h"

// An array is written as nested rows. The innermost items are its elements; or, if it has none, the
// empty rows of its first dimension that has no indices.
typedef struct Rows {
  size_t depth;
  size_t items;
} Rows;

static Rows rows_of(Value array) {
  Rows rows = {0, 1};
  for (; rows.depth < array_rank(array); rows.depth++) {
    size_t count = (size_t)array_dimension(array, rows.depth).count;
    if (count == 0)
      break;
    rows.items *= count;
  }
  return rows;
}

static void put_several(Printer *printer, char bracket, size_t count) {
  while (count-- > 0)
    put_char(printer, (uint32_t)bracket);
}

// Counts are written only where the rows cannot show them.
static void print_bounds(Printer *printer, Value array) {
  bool shows_lower = false;
  bool shows_count = false;
  for (size_t i = 0, depth = rows_of(array).depth; i < array_rank(array); i++) {
    shows_lower |= array_dimension(array, i).lower != 0;
    shows_count |= i > depth && array_dimension(array, i).count > 0;
  }
  for (size_t i = 0; i < array_rank(array); i++) {
    if (shows_lower) {
      put_char(printer, '@');
      put_integer(printer, array_dimension(array, i).lower);
    }
    if (shows_count) {
      put_char(printer, ':');
      put_integer(printer, array_dimension(array, i).count);
    }
  }
}

void print_array_opening(Printer *printer, Value array) {
  ElementKind kind = array_kind(array);
  put_char(printer, '#');
  if (is_shared_array(array))
    put_integer(printer, (int64_t)array_rank(array));
  else if (kind == ELEMENT_BYTE && !printer->as_guile)
    kind = ELEMENT_U8;
  put_c(printer, element_types[kind].name);
  print_bounds(printer, array);
  put_char(printer, '(');
}

// Prints what comes before an item, or closes the array and returns false.
static bool print_before_item(Printer *printer, Value array, size_t ordinal) {
  Rows rows = rows_of(array);
  size_t inner_rows = rows.depth > 0 ? rows.depth - 1 : 0;
  if (ordinal == rows.items || (rows.depth == 0 && array_rank(array) > 0)) {
    put_several(printer, ')', inner_rows + 1);
    return false;
  }
  size_t ended = 0;
  for (size_t rest = ordinal; ended < inner_rows; ended++) {
    size_t count = (size_t)array_dimension(array, inner_rows - ended).count;
    if (rest % count != 0)
      break;
    rest /= count;
  }
  if (ordinal > 0) {
    put_several(printer, ')', ended);
    put_char(printer, ' ');
  }
  put_several(printer, '(', ended);
  return true;
}

const Value *advance_in_array(Printer *printer, Opened *opened) {
  size_t ordinal = opened->printed++;
  if (!print_before_item(printer, opened->object, ordinal))
    return NULL;
  return &as_vector(array_root(opened->object))->items[array_place(opened->object, ordinal)];
}

void print_array_of_atoms(Printer *printer, Value array) {
  if (is_bitvector(array)) {
    put_c(printer, "#*");
    for (size_t i = 0; i < root_length(array) && !printer->cut; i++)
      put_char(printer, bitvector_bit(array, i) ? '1' : '0');
    return;
  }
  print_array_opening(printer, array);
  bool is_empty = array_size(array) == 0;
  for (size_t i = 0; !printer->cut && print_before_item(printer, array, i); i++)
    print_atom(printer, is_empty ? VALUE_NULL
                                 : root_ref(printer->vm, array_root(array), array_place(array, i)));
}
