// An answer as a table. A column is as wide as its widest cell, but an outsize text sticks out.
// Chains are left to JSON.

#include "profiler/query/query.h"

#include "vm/api/values.h"

#include <inttypes.h>
#include <stdio.h>
#include <uniwidth.h>

enum {
  NUMBER_BYTES = 32,
  MAX_COLUMN_WIDTH = 40,
  MEASURED_ROWS = 10000, // In a longer table, this many that are evenly spread give the widths.
};

// Digits after the point.
static const int precisions[] = {[FIELD_INTEGER] = 0, [FIELD_SECONDS] = 6, [FIELD_PERCENT] = 2};

typedef struct TextTable {
  const Answer *answer;
  size_t count; // Of columns.
  size_t fields[MAX_FIELDS];
  size_t widths[MAX_FIELDS];
  ShownName *names; // Of the procedures, each made when it is first needed.

  ShownName row[MAX_FIELDS];
  char numbers[MAX_FIELDS][NUMBER_BYTES];
} TextTable;

static const Field *column_field(const TextTable *table, size_t column) {
  return &table->answer->subject->fields[table->fields[column]];
}

static ShownName measured(const char *text) {
  return (ShownName){text, (size_t)u8_strwidth((const uint8_t *)text, "UTF-8")};
}

// An integer prints several times as fast as a double.
static ShownName number_label(char digits[NUMBER_BYTES], double number, int precision) {
  if (precision == 0 && number < (double)INT64_MAX)
    snprintf(digits, NUMBER_BYTES, "%" PRId64, (int64_t)number);
  else
    snprintf(digits, NUMBER_BYTES, "%.*f", precision, number);
  return (ShownName){digits, strlen(digits)};
}

static ShownName cell_label(Vm *vm, TextTable *table, size_t column, Cell cell) {
  const Field *field = column_field(table, column);
  if (!cell.present)
    return measured("-");
  if (is_numeric(field))
    return number_label(table->numbers[column], cell.number, precisions[field->kind]);
  if (field->kind != FIELD_PROCEDURE)
    return measured(safe_text(vm, cell.text));
  if (!table->names[cell.index].text)
    table->names[cell.index] = name_label(vm, cell.text);
  return table->names[cell.index];
}

static void load_row(Vm *vm, TextTable *table, size_t index) {
  const Answer *answer = table->answer;
  Cell cells[MAX_FIELDS];
  answer->subject->read(&answer->dataset, answer->rows.items[index], cells);
  for (size_t column = 0; column < table->count; column++)
    table->row[column] = cell_label(vm, table, column, cells[table->fields[column]]);
}

static void load_heading(TextTable *table) {
  for (size_t column = 0; column < table->count; column++)
    table->row[column] = measured(column_field(table, column)->name);
}

static void widen(TextTable *table) {
  for (size_t column = 0; column < table->count; column++) {
    size_t width = table->row[column].columns;
    if (width > table->widths[column] && width <= MAX_COLUMN_WIDTH)
      table->widths[column] = width;
  }
}

// Numbers stand to the right, and text to the left.
static void print_row(Vm *vm, Port *port, const TextTable *table) {
  const int gap = 2;
  int blanks = 0;
  for (size_t column = 0; column < table->count; column++) {
    ShownName label = table->row[column];
    size_t width = table->widths[column];
    int slack = label.columns < width ? (int)(width - label.columns) : 0;
    bool to_right = is_numeric(column_field(table, column));
    for (blanks += to_right ? slack : 0; blanks > 0; blanks--)
      port_write_char(vm, port, ' ');
    port_write_c(vm, port, label.text);
    blanks = gap + (to_right ? 0 : slack);
  }
  port_write_c(vm, port, "\n");
}

static void print_total(Vm *vm, const Answer *answer, Port *port) {
  const Subject *subject = answer->subject;
  const Profile *profile = answer->dataset.profile;
  port_printf(vm, port, "Matched: %zu of %zu %s", answer->rows.count, answer->dataset.count,
              subject->name);
  if (subject->time_field != NO_FIELD && profile->total.nanoseconds > 0) {
    double seconds = 0;
    Cell cells[MAX_FIELDS];
    for (size_t i = 0; i < answer->rows.count; i++) {
      subject->read(&answer->dataset, answer->rows.items[i], cells);
      seconds += cells[subject->time_field].number;
    }
    port_printf(vm, port, ", %.2f seconds (%.2f%% of the total)", seconds,
                100 * seconds / to_seconds(profile->total.nanoseconds));
  }
  port_write_c(vm, port, profile->damage ? ", in a partial recording\n" : "\n");
}

void print_answer(Vm *vm, const Answer *answer, Port *port, size_t limit) {
  TextTable table = {answer,
                     .names = SCRATCH(vm, ShownName, answer->dataset.profile->procedures.count)};
  for (size_t i = 0; answer->subject->fields[i].name; i++)
    if (answer->subject->fields[i].kind != FIELD_CHAIN)
      table.fields[table.count++] = i;

  size_t shown = answer->rows.count < limit ? answer->rows.count : limit;
  if (shown > 0) {
    for (size_t i = 0; i < shown; i += 1 + shown / MEASURED_ROWS) {
      load_row(vm, &table, shown - 1 - i);
      widen(&table);
    }
    load_heading(&table);
    widen(&table);
    print_row(vm, port, &table);
    for (size_t i = 0; i < shown; i++) {
      load_row(vm, &table, i);
      print_row(vm, port, &table);
    }
    print_more(vm, &(Report){.port = port, .from_shell = true}, answer->rows.count - shown);
    port_write_c(vm, port, "---\n");
  }
  print_total(vm, answer, port);
}
