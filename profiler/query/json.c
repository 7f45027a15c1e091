// An answer as a JSON array. Each row is built, written on a line and freed in turn, so memory does
// not grow with their number.

#include "profiler/query/query.h"

#include "profiler/views/json_text.h"

// Digits enough for nanoseconds.
static const size_t dump_flags = JSON_REAL_PRECISION(15);

// Oldest first.
static json_t *chain_json(const Dataset *dataset, uint32_t last) {
  json_t *names = json_array();
  for (uint32_t i = last; i != NO_INDEX; i = dataset->links.items[i].previous) {
    const Procedure *procedures = dataset->profile->procedures.items;
    json_array_insert_new(names, 0,
                          json_string(procedures[dataset->links.items[i].procedure].name));
  }
  return names;
}

static json_t *cell_json(const Dataset *dataset, const Field *field, Cell cell) {
  if (!cell.present)
    return json_null();
  if (field->kind == FIELD_INTEGER && cell.number < (double)INT64_MAX)
    return json_integer((json_int_t)cell.number);
  if (is_numeric(field))
    return json_real(cell.number);
  return field->kind == FIELD_CHAIN ? chain_json(dataset, cell.index) : json_string(cell.text);
}

static json_t *row_json(const Answer *answer, size_t index) {
  Cell cells[MAX_FIELDS];
  answer->subject->read(&answer->dataset, answer->rows.items[index], cells);
  json_t *object = json_object();
  const Field *fields = answer->subject->fields;
  for (size_t i = 0; fields[i].name; i++)
    if (!fields[i].only_tested)
      json_object_set_new(object, fields[i].name,
                          cell_json(&answer->dataset, &fields[i], cells[i]));
  return object;
}

void print_answer_as_json(Vm *vm, const Answer *answer, Port *port, size_t limit) {
  Sink buffer = scratch_sink(vm);
  port_write_c(vm, port, "[");
  for (size_t i = 0; i < answer->rows.count && i < limit; i++) {
    port_write_c(vm, port, i == 0 ? "\n" : ",\n");
    port_write_c(vm, port, json_printable(&buffer, row_json(answer, i), dump_flags));
  }
  port_write_c(vm, port, answer->rows.count > 0 ? "\n]\n" : "]\n");
}
