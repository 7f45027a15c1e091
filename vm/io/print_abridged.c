// The abridged form: values that do not fit on a line share its columns.
//
// Each of a row's values is first given the least room in which it still says something, and those
// for which there is none are dropped. The larger ones share what is left equally. The parts of a
// list, a vector or a record are a row in turn, so room runs out first for what lies deepest.
#include "vm/io/printer.h"
#include "vm/number/number.h"
#include "vm/object/heap.h"

enum {
  // The least room for a value: an atom is of little use unless it is whole.
  ATOM_COLUMNS = 20,
  COMPOUND_COLUMNS = 8,
  // A row of few values makes do with less, to show them all.
  FEW_VALUES = 8,
  TIGHT_ATOM_COLUMNS = 6,
  TIGHT_COMPOUND_COLUMNS = 3,

  MORE_COLUMNS = 2, // For " …".
  MAX_DEPTH = 16,   // Deeper data is only cut at its end, which bounds the C stack and the time.
  INLINE_SHARES = 32,
  ELLIPSIS = 0x2026,
};

// A place in a ValueRow, or else among the parts of an object.
typedef struct RowCursor {
  const ValueRow *row;
  Opened opened;
} RowCursor;

typedef struct Share {
  Value value;
  size_t columns;
  bool is_whole;
} Share;

typedef ARRAY(Share) Shares;

// Prints what comes before the next value, and gives its address; or null at the end.
static const Value *begin_next(Printer *printer, RowCursor *cursor) {
  const ValueRow *row = cursor->row;
  if (!row)
    return print_before_part(printer, &cursor->opened);
  size_t index = cursor->opened.printed++;
  if (index == row->count)
    return NULL;
  if (index > 0)
    put_char(printer, ' ');
  if (row->names && is_symbol(row->names[index])) {
    print_atom(printer, row->names[index]);
    put_char(printer, '=');
  }
  return &row->values[index];
}

// Measuring. A copy of the printer writes past the end of the text, where no harm is done.

static Printer narrowed(const Printer *printer, size_t columns) {
  Printer trial = *printer;
  if (columns < trial.columns_left)
    trial.columns_left = columns;
  return trial;
}

static Share share_of(const Printer *printer, Value value, size_t most) {
  Printer trial = narrowed(printer, most);
  size_t before = trial.columns_left;
  print_value(&trial, value, PRINT_WRITE_SIMPLE);
  return (Share){value, trial.cut ? most : before - trial.columns_left, !trial.cut};
}

static size_t least_columns(Value value, bool is_tight) {
  if (is_pair(value) || is_vector(value)) // A vector's "#" takes a column.
    return is_tight ? TIGHT_COMPOUND_COLUMNS + is_vector(value) : COMPOUND_COLUMNS;
  return is_tight ? TIGHT_ATOM_COLUMNS : ATOM_COLUMNS;
}

// How a row is to be printed.
typedef struct RowPlan {
  Shares shares; // Of the values that are shown.
  size_t spare;  // The columns that none has yet.
  bool has_all;
} RowPlan;

// Gives each value its least room, for as long as there is any. If some are dropped, that leaves
// room to say so.
static void give_least(const Printer *printer, RowCursor cursor, RowPlan *plan, bool is_tight) {
  size_t left = printer->columns_left;
  size_t kept = plan->shares.count = plan->spare = 0;
  for (;;) {
    Printer trial = *printer;
    const Value *next = begin_next(&trial, &cursor);
    if ((plan->has_all = !next)) {
      plan->spare = left;
      return;
    }
    size_t lead = printer->columns_left - trial.columns_left;
    Share share = share_of(printer, *next, least_columns(*next, is_tight));
    if (trial.cut || lead + share.columns > left)
      break;
    left -= lead + share.columns;
    SCRATCH_PUSH(printer->vm, plan->shares, share);
    if (left >= MORE_COLUMNS) {
      kept = plan->shares.count;
      plan->spare = left - MORE_COLUMNS;
    }
  }
  plan->shares.count = kept;
}

// Makes whole each value that an equal part of the spare columns is enough for. Returns how many
// others there are.
static size_t complete_small_values(const Printer *printer, RowPlan *plan) {
  size_t wanting = 0;
  for (size_t i = 0; i < plan->shares.count; i++)
    wanting += !plan->shares.items[i].is_whole;
  for (size_t before = 0; wanting > 0 && wanting != before;) {
    before = wanting;
    for (size_t i = 0; i < plan->shares.count && wanting > 0; i++) {
      Share *share = &plan->shares.items[i];
      if (share->is_whole)
        continue;
      Share larger = share_of(printer, share->value, share->columns + plan->spare / wanting);
      if (larger.is_whole) {
        plan->spare -= larger.columns - share->columns;
        *share = larger;
        wanting--;
      }
    }
  }
  return wanting;
}

static void plan_row(const Printer *printer, RowCursor cursor, RowPlan *plan) {
  give_least(printer, cursor, plan, false);
  if (plan->has_all)
    return;
  bool shows_any = plan->shares.count > 0;
  give_least(printer, cursor, plan, true);
  if (shows_any && !(plan->has_all && plan->shares.count <= FEW_VALUES))
    give_least(printer, cursor, plan, false);
}

// Printing.

// Goes on from where a narrowed copy has got to. `given` is how many columns the copy had.
static void adopt_text(Printer *printer, const Printer *copy, size_t given) {
  printer->out.length = copy->out.length;
  printer->columns_left -= given - copy->columns_left;
}

// Zero if the value's text has none.
static char closing_character(Value value) {
  if (is_pair(value) || is_vector(value) || is_bytevector(value) || is_shared_array(value))
    return ')';
  if (is_string(value))
    return '"';
  bool is_word = !is_pointer(value) || is_symbol(value) || is_keyword(value) || is_number(value) ||
                 is_bitvector(value);
  return is_word ? 0 : '>';
}

static void print_row(Printer *printer, RowCursor cursor, size_t depth);

// For a value that does not fit.
static void print_shortened(Printer *printer, Value value, size_t columns, size_t depth) {
  char closing = closing_character(value);
  Printer inner = narrowed(printer, columns - (closing != 0));
  size_t given = inner.columns_left;
  Printer opened = inner;
  if (depth < MAX_DEPTH && print_opening(&opened, value) && !opened.cut &&
      opened.columns_left >= (closing == ')' ? 1 : MORE_COLUMNS)) {
    print_row(&opened, (RowCursor){.opened = {value, 0}}, depth + 1);
    adopt_text(printer, &opened, given);
  } else {
    inner.columns_left = given -= given > 0;
    print_value(&inner, value, PRINT_WRITE_SIMPLE);
    size_t start = printer->out.length;
    if (closing == ')' && !memchr(inner.out.bytes + start, '(', inner.out.length - start))
      closing = 0; // The cut fell in a prefix such as "#f64".
    adopt_text(printer, &inner, given);
    put_char(printer, ELLIPSIS);
  }
  if (closing)
    put_char(printer, closing);
}

static void print_row(Printer *printer, RowCursor cursor, size_t depth) {
  Share first_shares[INLINE_SHARES];
  RowPlan plan = {.shares = {first_shares, 0, INLINE_SHARES}};
  plan_row(printer, cursor, &plan);
  size_t wanting = complete_small_values(printer, &plan);
  for (size_t i = 0; i < plan.shares.count && !printer->cut; i++) {
    const Share *share = &plan.shares.items[i];
    begin_next(printer, &cursor);
    if (share->is_whole) {
      print_value(printer, share->value, PRINT_WRITE_SIMPLE);
      continue;
    }
    // What one value leaves unused goes to those after it, and may be enough for one of them.
    Share larger = share_of(printer, share->value, share->columns + plan.spare / wanting--);
    size_t before = printer->columns_left;
    if (larger.is_whole)
      print_value(printer, share->value, PRINT_WRITE_SIMPLE);
    else
      print_shortened(printer, share->value, larger.columns, depth);
    plan.spare = plan.spare + share->columns - (before - printer->columns_left);
  }
  if (plan.has_all)
    return;
  bool follows_bracket = cursor.row || closing_character(cursor.opened.object) == ')';
  if (plan.shares.count > 0 || !follows_bracket)
    put_char(printer, ' ');
  put_char(printer, ELLIPSIS);
}

BoundedText print_abridged(Vm *vm, ValueRow row, char *buffer, size_t columns) {
  Printer printer = bounded_printer(vm, buffer, columns);
  RowCursor cursor = {.row = &row};
  for (const Value *next; !printer.cut && (next = begin_next(&printer, &cursor));)
    print_value(&printer, *next, PRINT_WRITE_SIMPLE);
  if (printer.cut) {
    printer = bounded_printer(vm, buffer, columns);
    print_row(&printer, (RowCursor){.row = &row}, 0);
  }
  return finish_bounded(&printer, columns);
}
