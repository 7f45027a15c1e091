// (system vm coverage), with hooks/scheme/system_vm.sld. As in Guile, its lines count from 0.
#include "hooks/coverage/report.h"
#include "vm/api/code.h"
#include "vm/api/eval.h"
#include "vm/api/run.h"

static const CoverageData *data_argument(Vm *vm, const Value *argv) {
  return coverage_data(checked_argument(vm, argv, 0, is_coverage, "coverage data"));
}

BUILTIN(make_coverage, "%make-coverage", 0, 0, "", "Coverage with exact counts, not yet started.") {
  return make_coverage(vm, true);
}

CONTROL_BUILTIN(coverage_start, "%coverage-start", 1, 1, "data", "Starts or resumes counting.") {
  coverage_start(vm, argv[0]);
  return VALUE_UNSPECIFIED;
}

CONTROL_BUILTIN(coverage_stop, "%coverage-stop", 1, 1, "data", "Stops counting.") {
  coverage_stop(vm, argv[0]);
  return VALUE_UNSPECIFIED;
}

BUILTIN(is_coverage_data, "%coverage:coverage-data?", 1, 1, "value",
        "Whether it is what with-code-coverage gives.") {
  return make_boolean(is_coverage(argv[0]));
}

BUILTIN(coverage_to_lcov, "%coverage:coverage-data->lcov", 2, 2, "data port",
        "Writes a tracefile for lcov and genhtml.") {
  const CoverageData *data = data_argument(vm, argv);
  write_lcov(vm, port_argument(vm, argc, argv, 1, PORT_OUTPUT), data);
  return VALUE_UNSPECIFIED;
}

BUILTIN(instrumented_files, "%coverage:instrumented-source-files", 1, 1, "data",
        "The names of the sources that it has counts for.") {
  const CoverageData *data = data_argument(vm, argv);
  ListBuilder names = EMPTY_LIST_BUILDER;
  for (size_t i = 0; i < data->sources.count; i++)
    list_add(vm, &names, string_from_c(vm, source_name(vm, data->sources.items[i].source)));
  return names.head;
}

static Value line_counts(Vm *vm, const CoveredSource *source) {
  ListBuilder counts = EMPTY_LIST_BUILDER;
  for (size_t i = 0; i < source->lines.count; i++) {
    CoveredLine line = source->lines.items[i];
    list_add(vm, &counts, cons(vm, make_fixnum(line.number - 1), make_fixnum((int64_t)line.count)));
  }
  return counts.head;
}

BUILTIN(line_execution_counts, "%coverage:line-execution-counts", 2, 2, "data file",
        "A list of (line . count), with lines from 0; or #f if it has nothing on that file.") {
  const CoverageData *data = data_argument(vm, argv);
  const char *file = path_argument(vm, argv, 1);
  const CoveredSource *found = NULL;
  for (size_t i = 0; i < data->sources.count; i++) {
    const CoveredSource *source = &data->sources.items[i];
    if (strcmp(source_name(vm, source->source), file) == 0)
      return line_counts(vm, source);
    if (!found && is_source_of(vm, file, source->source))
      found = source;
  }
  return found ? line_counts(vm, found) : VALUE_FALSE;
}

BUILTIN(procedure_execution_count, "%coverage:procedure-execution-count", 2, 2, "data procedure",
        "How often a procedure's code was called; or #f if it was not watched.") {
  const CoverageData *data = data_argument(vm, argv);
  const Code *code = procedure_code(procedure_argument(vm, argv, 1));
  const CoveredSource *source = coverage_of_source(vm, data, position_source(code->position));
  if (!source || code->origin != ORIGIN_USER)
    return VALUE_FALSE;
  Position position =
      make_position(source->source, position_line(code->position), position_column(code->position));
  for (size_t i = 0; i < source->procedures.count; i++) {
    const CoveredProcedure *procedure = &source->procedures.items[i];
    if (procedure->position == position && procedure->name == code->label)
      return make_fixnum((int64_t)procedure->calls);
  }
  return VALUE_FALSE;
}
