// Running a query. Names are matched once for each procedure and once for each link, so that a
// row's cost does not depend on the depth of its stack.

#include "profiler/query/query.h"

#include "vm/api/run.h"
#include "vm/api/values.h"

static const bool *find_procedures(Vm *vm, const QueryTest *condition, Answer *answer) {
  const Profile *profile = answer->dataset.profile;
  Value names = VALUE_NULL;
  for (size_t i = 0; i < condition->operands.count; i++) {
    names = cons(vm, intern_c(vm, condition->operands.items[i].text), names);
    const char *absent = absent_name(vm, profile, car(names));
    if (absent)
      SCRATCH_PUSH(vm, answer->notes,
                   scratch_printf(vm, "The recording has no procedure %s", absent));
  }
  return designated_procedures(vm, profile, names);
}

static const bool *find_links(Vm *vm, const Dataset *dataset, const bool *procedures) {
  bool *named = SCRATCH(vm, bool, dataset->links.count);
  for (size_t i = 0; i < dataset->links.count; i++) {
    Link link = dataset->links.items[i];
    named[i] = (link.procedure != NO_INDEX && procedures[link.procedure]) ||
               (link.previous != NO_INDEX && named[link.previous]);
  }
  return named;
}

static void resolve_names(Vm *vm, QueryTest *condition, Answer *answer) {
  for (size_t i = 0; i < condition->parts.count; i++)
    resolve_names(vm, condition->parts.items[i], answer);
  if (condition->kind != CONDITION_IS)
    return;
  FieldKind kind = answer->subject->fields[condition->field].kind;
  if (kind == FIELD_PROCEDURE || kind == FIELD_CHAIN)
    condition->named = find_procedures(vm, condition, answer);
  if (kind == FIELD_CHAIN)
    condition->named = find_links(vm, &answer->dataset, condition->named);
}

static Cell comparand(QueryOperand operand, const Cell *cells) {
  return operand.field == NO_FIELD ? (Cell){true, .number = operand.number} : cells[operand.field];
}

static bool is_ordered(const QueryTest *condition, const Cell *cells) {
  for (size_t i = 1; i < condition->operands.count; i++) {
    Cell a = comparand(condition->operands.items[i - 1], cells);
    Cell b = comparand(condition->operands.items[i], cells);
    unsigned ordering = (a.number < b.number ? ORDER_LESS : 0) |
                        (a.number == b.number ? ORDER_EQUAL : 0) |
                        (a.number > b.number ? ORDER_GREATER : 0);
    if (!a.present || !b.present || !(ordering & condition->orderings))
      return false;
  }
  return true;
}

static bool is_operand(const Field *field, Cell cell, QueryOperand operand) {
  if (is_numeric(field))
    return cell.number == operand.number;
  return field->kind == FIELD_PATH ? path_ends_with(cell.text, operand.text)
                                   : strcmp(cell.text, operand.text) == 0;
}

static bool field_matches(const QueryTest *condition, const Field *field, Cell cell) {
  if (!cell.present)
    return false;
  if (condition->named)
    return cell.index != NO_INDEX && condition->named[cell.index];
  for (size_t i = 0; i < condition->operands.count; i++) {
    QueryOperand operand = condition->operands.items[i];
    if (condition->kind == CONDITION_CONTAINS ? strstr(cell.text, operand.text) != NULL
                                              : is_operand(field, cell, operand))
      return true;
  }
  return false;
}

static bool holds(const QueryTest *condition, const Field *fields, const Cell *cells) {
  if (condition->kind == CONDITION_COMPARE)
    return is_ordered(condition, cells);
  if (condition->kind == CONDITION_IS || condition->kind == CONDITION_CONTAINS)
    return field_matches(condition, &fields[condition->field], cells[condition->field]);
  if (condition->kind == CONDITION_NOT)
    return !holds(condition->parts.items[0], fields, cells);
  bool decisive = condition->kind == CONDITION_OR;
  for (size_t i = 0; i < condition->parts.count; i++)
    if (holds(condition->parts.items[i], fields, cells) == decisive)
      return decisive;
  return !decisive;
}

Answer run_query(Vm *vm, Query query, const Profile *profile) {
  const Subject *subject = query.subject;
  Answer answer = {subject, .dataset.profile = profile};
  subject->gather(vm, &answer.dataset);
  if (answer.dataset.count == 0) {
    const char *reason = why_empty(vm, &(Report){profile, .from_shell = true}, subject->input);
    if (reason)
      SCRATCH_PUSH(vm, answer.notes, reason);
    return answer;
  }

  resolve_names(vm, query.condition, &answer);
  Cell cells[MAX_FIELDS];
  for (uint32_t row = 0; row < answer.dataset.count; row++) {
    check_interrupt(vm);
    subject->read(&answer.dataset, row, cells);
    if (holds(query.condition, subject->fields, cells))
      SCRATCH_PUSH(vm, answer.rows, row);
  }
  return answer;
}
