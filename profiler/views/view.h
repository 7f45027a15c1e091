// Views: the ways to print a profile. To add one, define a View and add its line to VIEWS.
//
// A view prints a heading and rows. What surrounds them is done for it: the message if the profile
// has nothing for it to read, the footer, and the hint about a name that matches nothing. Views use
// scratch memory, and may raise, as any write may.
#pragma once

#include "profiler/analysis/changes.h"
#include "profiler/analysis/label.h"
#include "profiler/analysis/summary.h"
#include "profiler/analysis/tally.h"
#include "vm/api/io.h"

// X(name): it is defined as `NAME_view`.
#define VIEWS(X)  \
  X(flat)         \
  X(tree)         \
  X(callers)      \
  X(lines)        \
  X(source)       \
  X(instructions) \
  X(activity)     \
  X(opcodes)      \
  X(zones)        \
  X(threads)      \
  X(units)        \
  X(alloc)        \
  X(trace)        \
  X(retainers)    \
  X(types)        \
  X(sites)

// What a view is asked to print, and where.
typedef struct Report {
  const Profile *profile;
  const Profile *base; // To compare it with; or null.
  Selection selection; // A view finds `subject` in it already.
  Value subject;       // The PROCEDURE of `,report VIEW PROCEDURE`, as in a selection; or #f.
  uint32_t thread;     // The number of the only one to show; or 0, for all.
  RowOrder order;
  size_t limit; // The most rows to print. 0 asks for a screenful at a terminal, or else all.
  Port *port;
  bool from_shell; // Hints give options as they are written on a command line.
  bool as_json;    // These two are for a comparison.
  Gate gate;

  // print_report() sets these.
  const Changes *changes; // From `base`; or null.
  bool at_terminal;       // The report ends up there, though `port` may be a draft's.
  size_t columns;         // Of the screen that the lines must fit, or 0.
} Report;

// What a view cannot do without.
typedef enum ViewInput {
  INPUT_SAMPLES,
  INPUT_ALLOCATIONS,
  INPUT_EVENTS,
  // A census of the heap. A view of one makes its own comparison, and prints its own totals.
  INPUT_HEAP,
  INPUT_SITES, // One that has live allocations.
} ViewInput;

// A sentence on why the profile has none of that; or null if it has some.
const char *why_empty(Vm *vm, const Report *report, ViewInput input);

enum {
  ORDERS_OF_COST = 1 << ORDER_SELF | 1 << ORDER_GC,
  ALL_ORDERS = ORDERS_OF_COST | 1 << ORDER_CUMULATIVE | 1 << ORDER_CALLS,
};

typedef struct View {
  void (*print)(Vm *vm, const Report *report);
  Tally (*tally)(Vm *vm, const Report *report); // Null if two profiles cannot be compared in it.
  ViewInput input;
  // It lists code: so a subject is selected alone, as by #:only, and not with all that it calls.
  bool lists_code;
  unsigned orders; // The set of those that #:sort may ask for, each as `1 << order`.
} View;

#define X(name) extern const View name##_view;
VIEWS(X)
#undef X

extern const char *const view_names[]; // Ends with null.

enum {
  DEFAULT_VIEW = INT16_MAX // The one that suits the profile's mode.
};

// Prints the view with this index in `view_names`, then the totals and how far to trust them.
// It raises if it is asked for a comparison or an order that has no meaning. It returns false if
// the comparison fails at the report's gate.
bool print_report(Vm *vm, Report report, size_t view);

// Raises unless a census of the heap can be compared with this.
void check_base_of_census(Vm *vm, const Profile *base);

// For the views' own use.

// What stands before an option's name in a hint.
static inline const char *option_prefix(const Report *report) {
  return report->from_shell ? "--" : "#:";
}

static inline double percent_of(uint64_t part, uint64_t whole) {
  return whole == 0 ? 0 : 100 * (double)part / (double)whole;
}

static inline double percent_of_total(const Profile *profile, uint64_t nanoseconds) {
  return percent_of(nanoseconds, profile->total.nanoseconds);
}

// `% time` and samples, as they stand before a line of code; or blanks, if it took no time.
enum {
  LINE_COST_COLUMNS = 16
};

void print_line_cost(Vm *vm, Port *port, const Profile *profile, Cost cost);

// How many decimals to give times in seconds. Scripts count on two, but at a terminal, or in a
// comparison of folders, a short run gets more, so that its figures are not all 0.00.
int time_decimals(const Report *report);

enum {
  TIME_COLUMNS = 8
};

// The first four columns of the flat table, of which the first is `share` of the total.
void print_row_times(Vm *vm, const Report *report, const Row *row, uint64_t share);

// Prints a time in seconds, after a blank, in a column of this width.
void print_seconds(Vm *vm, const Report *report, int width, uint64_t nanoseconds);

// How many of `count` rows to print; and, after them, the line that tells of the rest, if any.
size_t rows_to_show(const Report *report, size_t count);
void print_rows_left(Vm *vm, const Report *report, size_t count);
void print_more(Vm *vm, const Report *report, size_t left);
