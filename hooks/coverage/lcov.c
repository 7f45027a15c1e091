// Coverage in lcov's tracefile format.
#include "hooks/coverage/report.h"
#include "vm/api/code.h"
#include "vm/api/run.h"
#include "vm/api/values.h"

#include <inttypes.h>

static int compare_names(const void *left, const void *right) {
  return strcmp(**(char **const *)left, **(char **const *)right);
}

// To lcov a name is a key, which a comma ends. Names that are not unique get their place.
static char **lcov_names(Vm *vm, const CoveredSource *source) {
  size_t count = source->procedures.count;
  char **names = SCRATCH(vm, char *, count);
  char ***sorted = SCRATCH(vm, char **, count);
  bool *is_shared = SCRATCH(vm, bool, count);
  for (size_t i = 0; i < count; i++) {
    names[i] = scratch_copy(vm, covered_name(vm, &source->procedures.items[i]));
    for (char *comma = names[i]; (comma = strchr(comma, ','));)
      *comma = ';';
    sorted[i] = &names[i];
  }
  qsort(sorted, count, sizeof *sorted, compare_names);
  for (size_t i = 1; i < count; i++) {
    if (compare_names(&sorted[i - 1], &sorted[i]) == 0)
      is_shared[sorted[i - 1] - names] = is_shared[sorted[i] - names] = true;
  }
  for (size_t i = 0; i < count; i++) {
    const CoveredProcedure *procedure = &source->procedures.items[i];
    if (is_shared[i] || !is_symbol(procedure->name) || !*names[i])
      names[i] = scratch_printf(vm, "%s@%u:%u", names[i], position_line(procedure->position),
                                position_column(procedure->position));
  }
  return names;
}

static void write_lcov_procedures(Vm *vm, Port *port, const CoveredSource *source) {
  const CoveredProcedure *procedures = source->procedures.items;
  char **names = lcov_names(vm, source);
  for (size_t i = 0; i < source->procedures.count; i++)
    port_printf(vm, port, "FN:%u,%s\n", position_line(procedures[i].position), names[i]);
  for (size_t i = 0; i < source->procedures.count; i++)
    port_printf(vm, port, "FNDA:%" PRIu64 ",%s\n", procedures[i].calls, names[i]);
}

// A test's block is its column, which keeps it the same in every run. Branch 0 is the true one.
static void write_lcov_test(Vm *vm, Port *port, const CoveredTest *test) {
  bool was_tested = test->outcomes[false] || test->outcomes[true];
  for (unsigned branch = 0; branch < COUNT_OF(test->outcomes); branch++)
    port_printf(vm, port, "BRDA:%u,%u,%u,%s\n", position_line(test->position),
                position_column(test->position), branch,
                was_tested ? scratch_printf(vm, "%" PRIu64, test->outcomes[!branch]) : "-");
}

static void write_lcov_record(Vm *vm, Port *port, const CoveredSource *source) {
  Shares shares = add_shares((Shares){0}, source);
  port_printf(vm, port, "TN:\nSF:%s\n", source->path);
  write_lcov_procedures(vm, port, source);
  port_printf(vm, port, "FNF:%zu\nFNH:%zu\n", shares.procedures.found, shares.procedures.hit);
  for (size_t i = 0; i < source->tests.count; i++)
    write_lcov_test(vm, port, &source->tests.items[i]);
  port_printf(vm, port, "BRF:%zu\nBRH:%zu\n", shares.branches.found, shares.branches.hit);
  for (size_t i = 0; i < source->lines.count; i++)
    port_printf(vm, port, "DA:%u,%" PRIu64 "\n", source->lines.items[i].number,
                source->lines.items[i].count);
  port_printf(vm, port, "LF:%zu\nLH:%zu\nend_of_record\n", shares.lines.found, shares.lines.hit);
}

void write_lcov(Vm *vm, Port *port, const CoverageData *data) {
  for (size_t i = 0; i < data->sources.count; i++) {
    const CoveredSource *source = &data->sources.items[i];
    if (source->path && strchr(source->path, '\n'))
      raise_error(vm, ERROR_FILE, VALUE_NULL, "lcov cannot name %s, whose path has a line break",
                  safe_text(vm, source->path));
    if (source->path)
      write_lcov_record(vm, port, source);
  }
}
