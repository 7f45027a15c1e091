// Views do not count their own lines. A report is printed into memory and measured, so whatever a
// view or the footer adds is allowed for.

#include "profiler/views/screen.h"

#include "vm/api/values.h"
#include "vm/base/unicode.h"

#include <sys/param.h>

enum {
  USUAL_ROWS = 24, // Of a terminal that does not tell its size.
  USUAL_COLUMNS = 80,
  LINES_AROUND_REPORT = 3,
  FEWEST_ROWS = 3, // A screen that has no room even for these scrolls.

  GAP_COLUMNS = 2,
  USUAL_PLACE_COLUMNS = 20, // Names are not padded so far as to leave less.
  FEWEST_PLACE_COLUMNS = 7,

  INDENT_STEP = 2,
  MAX_INDENT = 48,
  UNINDENTED_COLUMNS = 66, // What a tree's row needs for its figures, its name and its place.
  LEAST_INDENT = 8,
};

static const char ellipsis[] = "…";

TerminalSize screen_room(const Port *port) {
  if (!port_is_terminal(port))
    return (TerminalSize){0, 0};
  TerminalSize size = terminal_size(port);
  size_t rows = size.rows > 0 ? size.rows : USUAL_ROWS;
  return (TerminalSize){MAX(rows, LINES_AROUND_REPORT + FEWEST_ROWS) - LINES_AROUND_REPORT,
                        size.columns > 0 ? size.columns : USUAL_COLUMNS};
}

// Width.

// How many bytes from the start of `text` fit in `columns`.
static size_t bytes_within(const char *text, size_t columns) {
  const uint8_t *end = (const uint8_t *)text;
  ucs4_t character;
  for (const uint8_t *next; (next = u8_next(&character, end)); end = next) {
    if (char_columns(character) > columns)
      break;
    columns -= char_columns(character);
  }
  return (size_t)(end - (const uint8_t *)text);
}

ShownName cut_to(Vm *vm, ShownName text, size_t columns) {
  ASSERT(columns > 0);
  if (text.columns <= columns)
    return text;
  int length = (int)bytes_within(text.text, columns - 1);
  return measured(scratch_printf(vm, "%.*s%s", length, text.text, ellipsis));
}

const char *without_folders(const char *place) {
  const char *slash = strrchr(place, '/');
  return slash ? slash + 1 : place;
}

// The line's number is at the end of a place, so that is the part to keep.
static const char *shortened_place(Vm *vm, const char *place, size_t columns) {
  if (measured(place).columns <= columns)
    return place;
  ShownName file = measured(without_folders(place));
  if (file.columns <= columns)
    return file.text;
  if (columns < FEWEST_PLACE_COLUMNS || *file.text == '<')
    return "";
  return scratch_printf(vm, "%s%s", ellipsis,
                        file.text + bytes_within(file.text, file.columns - columns + 1));
}

// Rows and notes.

const char *tree_margin(Vm *vm, const Report *report, uint32_t depth, uint32_t deepest,
                        const char *mark) {
  size_t most = MAX_INDENT;
  size_t step = INDENT_STEP;
  if (report->columns > 0) {
    most = MAX(report->columns, UNINDENTED_COLUMNS + LEAST_INDENT) - UNINDENTED_COLUMNS;
    step = deepest * step > most ? 1 : step;
  }
  if (depth * step <= most)
    return scratch_printf(vm, "%*s%s", (int)(depth * step), "", mark);
  return scratch_printf(vm, "%*s%u> %s", (int)most, "", depth, mark);
}

void print_name_and_place(Vm *vm, const Report *report, const char *margin, ShownName name,
                          size_t width, const char *place) {
  port_printf(vm, report->port, "  %s", margin);
  if (report->columns > 0) {
    size_t used = port_output_column(report->port) + GAP_COLUMNS;
    size_t room = report->columns - MIN(used, report->columns);
    width = MAX(name.columns, MIN(width, room - MIN(USUAL_PLACE_COLUMNS, room)));
    place = shortened_place(vm, place, room - MIN(width, room));
  }
  if (*place)
    port_printf(vm, report->port, "%s  %s\n", padded(vm, name, width), place);
  else
    port_printf(vm, report->port, "%s\n", name.text);
}

void print_note(Vm *vm, const Report *report, const char *format, ...) {
  va_list arguments;
  va_start(arguments, format);
  const char *text = scratch_vprintf(vm, format, arguments);
  va_end(arguments);

  const char *indent = "";
  while (report->columns > GAP_COLUMNS) {
    size_t length = bytes_within(text, report->columns - strlen(indent));
    if (length == 0 || text[length] == '\0')
      break;
    const char *space = memrchr(text, ' ', length + 1);
    port_printf(vm, report->port, "%s%.*s\n", indent,
                (int)(space ? (size_t)(space - text) : length), text);
    text = space ? space + 1 : text + length;
    indent = "  ";
  }
  port_printf(vm, report->port, "%s%s\n", indent, text);
}

// The whole report.

typedef ARRAY(const char *) DraftLines;

static DraftLines draft(Vm *vm, Report report, const View *view, PrintView *print) {
  report.port = as_port(open_memory_output(vm, PORT_TEXTUAL));
  print(vm, &report, view);
  char *rest = scratch_printf(vm, "%.*s", (int)report.port->end, (const char *)report.port->buffer);
  DraftLines lines = {0};
  while (rest && *rest)
    SCRATCH_PUSH(vm, lines, strsep(&rest, "\n"));
  return lines;
}

// The draft with the most rows that fits. A row is one line in most views, so the search first
// tries to drop just as many rows as there are lines too many.
static DraftLines fullest_draft(Vm *vm, Report report, const View *view, PrintView *print,
                                size_t height) {
  DraftLines best = draft(vm, report, view, print);
  if (best.count <= height)
    return best;
  size_t fits = FEWEST_ROWS - 1;
  size_t overflows = report.limit;
  report.limit -= MIN(best.count - height, report.limit - FEWEST_ROWS);
  while (fits + 1 < overflows && best.count != height) {
    DraftLines lines = draft(vm, report, view, print);
    if (lines.count <= height || best.count > height)
      best = lines;
    if (lines.count <= height)
      fits = report.limit;
    else
      overflows = report.limit;
    report.limit = (fits + overflows) / 2;
  }
  return best;
}

void print_fitted(Vm *vm, Report report, const View *view, PrintView *print) {
  TerminalSize room = screen_room(report.port);
  if (room.rows == 0 || report.limit >= INT64_MAX) {
    report.limit = report.limit > 0 ? report.limit : SIZE_MAX;
    print(vm, &report, view);
    return;
  }

  // A listing of code is read from top to bottom, so its limit only folds the cold parts.
  bool may_scroll = report.limit > 0 || view->lists_code;
  report.limit = report.limit > 0 ? report.limit : room.rows;
  report.columns = room.columns;
  DraftLines lines = fullest_draft(vm, report, view, print, may_scroll ? SIZE_MAX : room.rows);
  for (size_t i = 0; i < lines.count; i++)
    port_printf(vm, report.port, "%s\n", cut_to(vm, measured(lines.items[i]), room.columns).text);
}
