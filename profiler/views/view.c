// From a request to a view: filling in its defaults, and refusing one that cannot be met.

#include "profiler/views/view.h"

#include "profiler/views/footer.h"
#include "vm/object/make.h"

#include <sys/ioctl.h>

enum {
  LINES_AROUND_ROWS = 11, // The command, the heading, the footer, a value and the next prompt.
  LEAST_SCREENFUL = 20,
};

const char *const view_names[] = {
#define X(name) #name,
    VIEWS(X)
#undef X
        NULL};

static const View *const views[] = {
#define X(name) &name##_view,
    VIEWS(X)
#undef X
};

static size_t default_limit(const Port *port) {
  if (!port_is_terminal(port))
    return SIZE_MAX;
  struct winsize size;
  if (ioctl(port->descriptor, TIOCGWINSZ, &size) != 0 ||
      size.ws_row < LEAST_SCREENFUL + LINES_AROUND_ROWS)
    return LEAST_SCREENFUL;
  return size.ws_row - LINES_AROUND_ROWS;
}

size_t rows_to_show(const Report *report, size_t count) {
  return count < report->limit ? count : report->limit;
}

void print_rows_left(Vm *vm, const Report *report, size_t count) {
  size_t left = count - rows_to_show(report, count);
  if (left > 0)
    port_printf(vm, report->port, "(%zu more; see all with #:limit #f or --no-limit)\n", left);
}

void print_report(Vm *vm, Report report, size_t view_index) {
  const Profile *profile = report.profile;
  const View *view = view_index == DEFAULT_VIEW ? &flat_view : views[view_index];
  if (report.limit == 0)
    report.limit = default_limit(report.port);
  Value *names = view->lists_code ? &report.selection.only : &report.selection.within;
  if (report.subject != VALUE_FALSE)
    *names = cons(vm, report.subject, *names);

  if (!port_at_line_start(report.port))
    port_write_c(vm, report.port, "\n");
  if (profile->total.samples > 0 || profile->counted)
    view->print(vm, &report);
  print_footer(vm, &report);
}
