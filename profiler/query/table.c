// An answer as a table. A column is as wide as its widest cell, but an outsize text sticks out.
// On a screen the widest texts are cut until a row fits. Chains are left to JSON.

#include "profiler/query/query.h"

#include "profiler/views/screen.h"
#include "vm/api/values.h"

#include <inttypes.h>
#include <stdio.h>
#include <sys/param.h>

enum {
  NUMBER_BYTES = 32,
  MAX_COLUMN_WIDTH = 200,
  LEAST_CUT_WIDTH = 8,
  GAP_COLUMNS = 2,
  LINES_AROUND_ROWS = 4, // The heading, the count of the rest, the rule and the total.
  MEASURED_ROWS = 10000, // In a longer table, this many that are evenly spread give the widths.
};

// Digits after the point.
static const int precisions[] = {[FIELD_INTEGER] = 0, [FIELD_SECONDS] = 6, [FIELD_PERCENT] = 2};

typedef struct TextTable {
  const Answer *answer;
  size_t screen_columns; // Or 0.
  size_t count;          // Of columns.
  size_t fields[MAX_FIELDS];
  size_t widths[MAX_FIELDS];
  ShownName *names; // Of the procedures, each made when it is first needed.

  ShownName row[MAX_FIELDS];
  char numbers[MAX_FIELDS][NUMBER_BYTES];
} TextTable;

static const Field *column_field(const TextTable *table, size_t column) {
  return &table->answer->subject->fields[table->fields[column]];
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
    if (width > table->widths[column] && (width <= MAX_COLUMN_WIDTH || table->screen_columns > 0))
      table->widths[column] = width;
  }
}

static void narrow_to_screen(TextTable *table) {
  size_t total = GAP_COLUMNS * (table->count - 1);
  for (size_t column = 0; column < table->count; column++)
    total += table->widths[column];
  for (; total > table->screen_columns; total--) {
    size_t *widest = NULL;
    for (size_t column = 0; column < table->count; column++)
      if (!is_numeric(column_field(table, column)) &&
          table->widths[column] > (widest ? *widest : LEAST_CUT_WIDTH))
        widest = &table->widths[column];
    if (!widest)
      return;
    --*widest;
  }
}

// Numbers stand to the right, and text to the left.
static void print_row(Vm *vm, Port *port, const TextTable *table) {
  int blanks = 0;
  for (size_t column = 0; column < table->count; column++) {
    ShownName label = table->row[column];
    size_t width = table->widths[column];
    if (table->screen_columns > 0 && !is_numeric(column_field(table, column)))
      label = cut_to(vm, label, width);
    int slack = label.columns < width ? (int)(width - label.columns) : 0;
    bool to_right = is_numeric(column_field(table, column));
    for (blanks += to_right ? slack : 0; blanks > 0; blanks--)
      port_write_char(vm, port, ' ');
    port_write_c(vm, port, label.text);
    blanks = GAP_COLUMNS + (to_right ? 0 : slack);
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
  TerminalSize room = limit < INT64_MAX ? screen_room(port) : (TerminalSize){0, 0};
  if (limit == 0)
    limit = room.rows > 0 ? MAX(room.rows, LINES_AROUND_ROWS + 1) - LINES_AROUND_ROWS : SIZE_MAX;
  TextTable table = {answer, room.columns,
                     .names = SCRATCH(vm, ShownName, answer->dataset.profile->procedures.count)};
  const Field *fields = answer->subject->fields;
  for (size_t i = 0; fields[i].name; i++)
    if (fields[i].kind != FIELD_CHAIN &&
        (!fields[i].is_for_threads || has_threads(&answer->dataset.profile->timeline)))
      table.fields[table.count++] = i;

  size_t shown = answer->rows.count < limit ? answer->rows.count : limit;
  if (shown > 0) {
    for (size_t i = 0; i < shown; i += 1 + shown / MEASURED_ROWS) {
      load_row(vm, &table, shown - 1 - i);
      widen(&table);
    }
    load_heading(&table);
    widen(&table);
    if (table.screen_columns > 0)
      narrow_to_screen(&table);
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
