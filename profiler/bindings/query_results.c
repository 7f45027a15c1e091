// The rows that a query selects, as Scheme data: an association list for each.

#include "profiler/profiler.h"
#include "profiler/query/query.h"
#include "vm/api/code.h"
#include "vm/api/eval.h"
#include "vm/api/run.h"

static Value cell_value(Vm *vm, const Field *column, Cell cell, const Value *chains) {
  if (!cell.present)
    return VALUE_FALSE;
  if (column->kind == FIELD_INTEGER && cell.number < (double)FIXNUM_MAX)
    return make_fixnum((int64_t)cell.number);
  if (is_numeric(column))
    return make_flonum(vm, cell.number);
  if (column->kind == FIELD_CHAIN)
    return cell.index == NO_INDEX ? VALUE_NULL : chains[cell.index];
  bool is_name = column->kind == FIELD_CHOICE || column->kind == FIELD_PROCEDURE;
  return is_name ? intern_c(vm, cell.text) : string_from_c(vm, cell.text);
}

// For each link the names of its chain, newest first.
static const Value *chain_names(Vm *vm, const Dataset *dataset) {
  Value *chains = SCRATCH(vm, Value, dataset->links.count);
  for (size_t i = 0; i < dataset->links.count; i++) {
    Link link = dataset->links.items[i];
    chains[i] = cons(vm, intern_c(vm, dataset->profile->procedures.items[link.procedure].name),
                     link.previous == NO_INDEX ? VALUE_NULL : chains[link.previous]);
  }
  return chains;
}

CONTROL_BUILTIN(run_query, "%run-query", 2, 2, "profile text", "The rows that a query selects.") {
  const Profile *profile = profile_argument(vm, argv, 0);
  size_t length = 0;
  const char *text = string_to_utf8(vm, argv[1], &length);
  SourceId source = source_create(vm, "<query>");
  source_append(vm, source, text, length);
  Answer answer = run_query(vm, parse_query(vm, source), profile);
  const Value *chains = chain_names(vm, &answer.dataset);
  const Field *columns = answer.subject->fields;
  ListBuilder list = EMPTY_LIST_BUILDER;
  for (size_t row = 0; row < answer.rows.count; row++) {
    Cell cells[MAX_FIELDS];
    answer.subject->read(&answer.dataset, answer.rows.items[row], cells);
    ListBuilder fields = EMPTY_LIST_BUILDER;
    for (size_t i = 0; columns[i].name; i++)
      list_add(
          vm, &fields,
          cons(vm, intern_c(vm, columns[i].name), cell_value(vm, &columns[i], cells[i], chains)));
    list_add(vm, &list, fields.head);
  }
  return list.head;
}
