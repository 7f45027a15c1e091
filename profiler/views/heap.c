// The views of a census of the heap: retainers, types and sites. With a base, each shows growth.

#include "profiler/views/heap.h"

#include "profiler/analysis/live_data.h"
#include "profiler/views/screen.h"

#include <inttypes.h>
#include <math.h>
#include <sys/param.h>

enum {
  FIGURE_COLUMNS = 28, // With the gap after them.
  FEWEST_PATH_COLUMNS = 24,
  // A row is left out below one part in this many of the first, unless all are asked for.
  SHOWN_PARTS = 1000,
  FEWEST_SHOWN_BYTES = 1000, // So is one this small, unless it is the first or was selected.
  BLAMED_PARTS = 200,        // For a full heap, where smaller rows would only be Sonde's own.
  // A path forks where two branches each have one part in this many of the whole;
  FORK_PARTS = 10,
  // and it ends where no branch has one part in this many of the path's own.
  FOLLOWED_PARTS = 4,
};

// Figures.

// To three digits, as the page has them.
static const char *bytes_text(Vm *vm, int64_t bytes, bool is_signed) {
  static const char *const units[] = {"B", "kB", "MB", "GB", "TB"};
  const double rounds_up = 999.5;
  double number = (double)bytes;
  size_t unit = 0;
  for (; fabs(number) >= rounds_up && unit + 1 < COUNT_OF(units); unit++)
    number /= 1000;
  int decimals = unit == 0 ? 0 : (fabs(number) < rounds_up / 10) + (fabs(number) < rounds_up / 100);
  return scratch_printf(vm, is_signed ? "%+.*f %s" : "%.*f %s", decimals, number, units[unit]);
}

static void print_heading(Vm *vm, const Report *report, const char *amount, const char *title) {
  port_printf(vm, report->port, "%%      %9s   objects  %s\n", report->base ? "growth" : amount,
              title);
}

static void print_figures(Vm *vm, const Report *report, LiveSum sum, uint64_t whole) {
  port_printf(vm, report->port, report->base ? "%6.2f %9s %+9" PRId64 : "%6.2f %9s %9" PRId64,
              percent_of((uint64_t)growth_of(sum), whole),
              bytes_text(vm, growth_of(sum), report->base),
              (int64_t)(sum.now.objects - sum.before.objects));
}

static bool is_worth_a_row(const Report *report, LiveSum sum, LiveSum first, int64_t parts) {
  int64_t least = selects_everything(report->selection) ? FEWEST_SHOWN_BYTES : 0;
  least = MIN(growth_of(first), MAX(least, growth_of(first) / parts));
  return report->limit == INT64_MAX || growth_of(sum) >= least;
}

static void print_totals(Vm *vm, const Report *report) {
  Bulk now = report->profile->heap.live;
  const char *change = "";
  if (report->base) {
    Bulk before = report->base->heap.live;
    change = scratch_printf(vm, " (%s, %+" PRId64 " objects)",
                            bytes_text(vm, growth_of((LiveSum){now, before}), true),
                            (int64_t)(now.objects - before.objects));
  }
  print_note(vm, report, "---");
  print_note(vm, report, "Live data: %s in %" PRIu64 " objects%s",
             bytes_text(vm, (int64_t)now.bytes, false), now.objects, change);
}

static void print_lack_of_rows(Vm *vm, const Report *report) {
  if (report->base || !selects_everything(report->selection))
    print_note(vm, report, "Nothing %s%s.",
               selects_everything(report->selection) ? "" : "that was selected ",
               report->base ? "has grown" : "is alive");
}

// Types and sites.

static void print_rows(Vm *vm, const Report *report, LiveRows rows, const char *title) {
  uint64_t whole = report->base ? 0 : report->profile->heap.live.bytes;
  size_t grown = 0;
  for (; grown < rows.count && growth_of(rows.items[grown].sum) > 0; grown++)
    whole += report->base ? (uint64_t)growth_of(rows.items[grown].sum) : 0;
  size_t shown = 0;
  size_t width = 0;
  while (shown < rows_to_show(report, grown) &&
         is_worth_a_row(report, rows.items[shown].sum, rows.items[0].sum, SHOWN_PARTS))
    width = widen_for(width, rows.items[shown++].name);
  print_heading(vm, report, "live", title);
  for (size_t i = 0; i < shown; i++) {
    const LiveRow *row = &rows.items[i];
    print_figures(vm, report, row->sum, whole);
    print_name_and_place(vm, report, "", row->name, width, row->place);
  }
  if (grown == 0)
    print_lack_of_rows(vm, report);
  print_more(vm, report, grown - shown);
}

static void print_type_rows(Vm *vm, const Report *report) {
  print_rows(vm, report, type_rows(vm, report->profile, report->base, report->selection), "type");
}

static void print_types(Vm *vm, const Report *report) {
  print_type_rows(vm, report);
  print_totals(vm, report);
}

static void print_sites(Vm *vm, const Report *report) {
  const Timeline *timeline = &report->profile->timeline;
  print_rows(vm, report, site_rows(vm, report->profile, report->base, report->selection),
             "allocated by");
  print_totals(vm, report);
  uint64_t bytes = 0;
  uint64_t samples = 0;
  for (size_t i = 0; i < timeline->allocations.count; i++) {
    bytes += timeline->allocations.items[i].bytes;
    samples += 1 + timeline->allocations.items[i].merged;
  }
  print_note(vm, report, "Allocated while a profile ran: about %s of that, by %" PRIu64 " sample%s",
             bytes_text(vm, (int64_t)bytes, false), samples, samples == 1 ? "" : "s");
}

// Paths.

// A path that is being printed. At a terminal it is broken before an arrow.
typedef struct PathLine {
  size_t indent;
  bool is_begun; // The line has a term.
} PathLine;

static void print_step(Vm *vm, const Report *report, PathLine *line, TermId id) {
  const HeapTerm *term = &report->profile->heap.terms.items[id];
  const char *place = without_folders(term_place(vm, report->profile, term));
  ShownName step =
      measured(scratch_printf(vm, "→ %s%s%s", term_label(vm, term).text, *place ? " " : "", place));
  if (line->is_begun && report->columns > line->indent + FEWEST_PATH_COLUMNS &&
      port_output_column(report->port) + 1 + step.columns > report->columns)
    port_write_c(vm, report->port, "\n");
  size_t column = port_output_column(report->port);
  size_t indent = line->indent; // A step that is too wide for it starts further left.
  if (report->columns > step.columns)
    indent = MIN(indent, report->columns - step.columns);
  port_printf(vm, report->port, "%*s%s", column < indent ? (int)(indent - column) : 1, "",
              step.text);
  line->is_begun = true;
}

static void end_path(Vm *vm, const Report *report) {
  if (port_output_column(report->port) > 0)
    port_write_c(vm, report->port, "\n");
}

void print_holders(Vm *vm, const Report *report) {
  const HeapCensus *heap = &report->profile->heap;
  PathLine line = {0};
  for (size_t i = 0; i < heap->retainers.count; i++) {
    const Retainer *step = &heap->retainers.items[i];
    if (step->parent != NO_INDEX) {
      print_step(vm, report, &line, step->term);
      continue;
    }
    end_path(vm, report);
    const HeapTerm *root = &heap->terms.items[step->term];
    const char *place = term_place(vm, report->profile, root);
    port_printf(vm, report->port, "%s%s%s\n", term_label(vm, root).text, *place ? "  " : "", place);
    line = (PathLine){.indent = 2};
  }
  end_path(vm, report);
}

// Retainers.

typedef struct RetainerTable {
  const Report *report;
  const HeapBranch *branches;
  uint64_t whole;
  const bool *leads_to_selection; // For each branch: it, or one beneath it, has a selected term.
} RetainerTable;

static bool has_share(const HeapBranch *branch, uint64_t whole, uint64_t parts) {
  return growth_of(branch->sum) > 0 && (uint64_t)growth_of(branch->sum) >= whole / parts;
}

static bool is_fork(const RetainerTable *table, uint32_t second) {
  return second != 0 && has_share(&table->branches[second], table->whole, FORK_PARTS);
}

// A path does not end in a name, but in what that holds.
static bool is_followed(const RetainerTable *table, const HeapBranch *branch, uint64_t growth) {
  TermKind kind = table->report->profile->heap.terms.items[branch->term].kind;
  const HeapBranch *heaviest = &table->branches[branch->first_child];
  return branch->first_child != 0 &&
         has_share(heaviest, names_objects(kind) ? growth : 0, FOLLOWED_PARTS);
}

// Prints the heaviest way down from a branch, and a row for each side of a fork in it.
static void print_path(Vm *vm, const RetainerTable *table, const HeapBranch *branch,
                       PathLine line) {
  const Report *report = table->report;
  uint64_t growth = (uint64_t)growth_of(branch->sum);
  while (is_followed(table, branch, growth) &&
         !is_fork(table, table->branches[branch->first_child].next_sibling)) {
    branch = &table->branches[branch->first_child];
    print_step(vm, report, &line, branch->term);
  }
  end_path(vm, report);
  if (branch->first_child == 0 ||
      !is_fork(table, table->branches[branch->first_child].next_sibling))
    return;
  for (uint32_t side = branch->first_child; is_fork(table, side);
       side = table->branches[side].next_sibling) {
    PathLine inner = {.indent = line.indent + 2};
    print_figures(vm, report, table->branches[side].sum, table->whole);
    print_step(vm, report, &inner, table->branches[side].term);
    print_path(vm, table, &table->branches[side], inner);
  }
}

static void print_root(Vm *vm, const RetainerTable *table, const HeapBranch *root) {
  const Report *report = table->report;
  const HeapTerm *terms = report->profile->heap.terms.items;
  ShownName name = term_label(vm, &terms[root->term]);
  if (root->sharer != NO_INDEX)
    name = measured(
        scratch_printf(vm, "%s and %s", name.text, term_label(vm, &terms[root->sharer]).text));
  print_figures(vm, report, root->sum, table->whole);
  print_name_and_place(vm, report, "", name, 0,
                       term_place(vm, report->profile, &terms[root->term]));
  print_path(vm, table, root, (PathLine){.indent = FIGURE_COLUMNS});
}

static RetainerTable retainer_table(Vm *vm, const Report *report) {
  HeapBranches branches = retainer_branches(vm, report->profile, report->base);
  const bool *selected = selected_terms(vm, report->profile, report->selection);
  bool *leads = SCRATCH(vm, bool, branches.count);
  uint64_t whole = 0;
  for (size_t i = branches.count - 1; i > 0; i--) {
    const HeapBranch *branch = &branches.items[i];
    leads[i] |= selected[branch->term] || (branch->sharer != NO_INDEX && selected[branch->sharer]);
    leads[branch->parent] |= leads[i];
    if (branch->parent == 0 && growth_of(branch->sum) > 0)
      whole += (uint64_t)growth_of(branch->sum);
  }
  return (RetainerTable){report, branches.items, whole, leads};
}

// Gives how many rows were left out.
static size_t print_retainer_rows(Vm *vm, const Report *report, int64_t parts) {
  RetainerTable table = retainer_table(vm, report);
  size_t shown = 0;
  size_t left = 0;
  LiveSum first = {0};
  print_heading(vm, report, "retained", "held by");
  for (uint32_t i = table.branches[0].first_child; i != 0; i = table.branches[i].next_sibling) {
    const HeapBranch *root = &table.branches[i];
    if (growth_of(root->sum) <= 0 || !table.leads_to_selection[i])
      continue;
    first = shown == 0 ? root->sum : first;
    bool is_shown = shown < report->limit && is_worth_a_row(report, root->sum, first, parts);
    if (is_shown)
      print_root(vm, &table, root);
    *(is_shown ? &shown : &left) += 1;
  }
  if (shown == 0)
    print_lack_of_rows(vm, report);
  return left;
}

// Says so if the census, or the base, has none.
static bool lacks_retainers(Vm *vm, const Report *report) {
  uint64_t wanted = report->profile->heap.wanted_bytes;
  if (wanted == 0 && report->base)
    wanted = report->base->heap.wanted_bytes;
  if (wanted > 0)
    print_note(vm, report,
               "Finding what holds the data needed %s more memory than could be had, so these are "
               "sums by type.",
               bytes_text(vm, (int64_t)wanted, false));
  return wanted > 0;
}

static void print_retainers(Vm *vm, const Report *report) {
  if (lacks_retainers(vm, report))
    return print_types(vm, report);
  print_more(vm, report, print_retainer_rows(vm, report, SHOWN_PARTS));
  print_totals(vm, report);
}

void print_top_retainers(Vm *vm, const Report *report) {
  if (lacks_retainers(vm, report))
    print_type_rows(vm, report);
  else
    print_retainer_rows(vm, report, BLAMED_PARTS);
}

const View retainers_view = {.print = print_retainers, .input = INPUT_HEAP};
const View types_view = {.print = print_types, .input = INPUT_HEAP};
const View sites_view = {.print = print_sites, .input = INPUT_SITES};
