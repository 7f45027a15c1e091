// The next form of a file, and the file's port.
#include "vm/front/module/loading.h"

#include "vm/exec/builtin.h"
#include "vm/front/dialect.h"
#include "vm/front/expand/stage.h"
#include "vm/front/module/tasks.h"
#include "vm/io/port.h"

// One load of one file. Each of its TASK_READs has this as its `detail`, but the first
// may have #f.
typedef struct Loading {
  InternalHeader header;
  Value place; // The operand of the latest of those tasks. A continuation may take an earlier one.
  Value port;  // Or #f.
  Value end;   // A fixnum: no more is read once a form has reached this offset.
} Loading;

static Loading *as_loading(Value loading) {
  return as_object(loading);
}

void loading_create(Vm *vm) {
  vm->front->loading_parameter = make_parameter(vm, VALUE_FALSE, VALUE_FALSE);
  heap_add_root(vm, &vm->front->loading_parameter);
  vm->front->reader_parameter = make_parameter(vm, VALUE_FALSE, VALUE_FALSE);
  heap_add_root(vm, &vm->front->reader_parameter);
}

void loading_destroy(Vm *vm) {
  heap_remove_root(vm, &vm->front->loading_parameter);
  heap_remove_root(vm, &vm->front->reader_parameter);
}

Value current_reader(Vm *vm) {
  return parameter_value(vm, vm->front->reader_parameter);
}

Value save_loading(Vm *vm) {
  return cons(vm, parameter_value(vm, vm->front->loading_parameter), current_reader(vm));
}

void restore_loading(Vm *vm, Value saved) {
  set_parameter(vm, vm->front->loading_parameter, car(saved));
  set_parameter(vm, vm->front->reader_parameter, cdr(saved));
}

void reset_loading(Vm *vm) {
  restore_loading(vm, cons(vm, VALUE_FALSE, VALUE_FALSE));
}

// The port and the cursor. Unreading may move a port's bytes, so both count from the text's end.

static size_t source_length(Vm *vm, SourceId source) {
  size_t length;
  source_text(vm, source, &length);
  return length;
}

static void move_port(Vm *vm, Port *port, Cursor cursor) {
  size_t left = source_length(vm, cursor.source) - cursor.offset;
  port->start = left < port->end ? port->end - left : 0;
  port->line = cursor.line;
  port->column = cursor.column;
  port->directives = cursor.directives;
}

static Cursor cursor_of_port(Vm *vm, const Port *port, SourceId source) {
  size_t length = source_length(vm, source);
  size_t left = port->flags & PORT_OPEN ? port->end - port->start : 0;
  return (Cursor){source, left < length ? length - left : 0, port->line, port->column,
                  port->directives};
}

static Value port_at(Vm *vm, Loading *loading, Cursor cursor) {
  if (loading->port == VALUE_FALSE) {
    size_t length;
    const char *text = source_text(vm, cursor.source, &length);
    heap_store(vm, &loading->port, open_memory_input(vm, text, length, PORT_TEXTUAL));
    port_rename(as_port(loading->port), source_name(vm, cursor.source));
    move_port(vm, as_port(loading->port), cursor);
  }
  return loading->port;
}

// Reading.

static Value read_by_procedure(Vm *vm, Loading *loading, Cursor *cursor) {
  Value port = port_at(vm, loading, *cursor);
  move_port(vm, as_port(port), *cursor);
  Value place = make_syntax(vm, VALUE_FALSE, cursor_position(cursor));
  Value datum = take_outcome(vm, try_now(vm, current_reader(vm), 1, &port), place);
  *cursor = cursor_of_port(vm, as_port(port), cursor->source);
  return datum == VALUE_EOF ? datum : syntax_from_datum(vm, datum, syntax_position(place));
}

static Loading *loading_of(Vm *vm, const Task *task) {
  if (task->detail != VALUE_FALSE)
    return as_loading(task->detail);
  Loading *loading = NEW_INTERNAL(vm, Loading);
  loading->place = task->operand;
  loading->port = VALUE_FALSE;
  loading->end = make_fixnum(FIXNUM_MAX);
  return loading;
}

Value make_part_task(Vm *vm, Environment *environment, Cursor cursor, size_t end) {
  Value task = make_read_task(vm, environment, cursor);
  Loading *loading = loading_of(vm, as_task(task));
  loading->end = make_fixnum((int64_t)end);
  as_task(task)->detail = tag_object(loading);
  return task;
}

Value read_next_form(Vm *vm, Environment *environment, Value task, Value *next) {
  Loading *loading = loading_of(vm, as_task(task));
  Cursor cursor = place_cursor(as_task(task)->operand);
  if (loading->port != VALUE_FALSE && loading->place == as_task(task)->operand)
    cursor = cursor_of_port(vm, as_port(loading->port), cursor.source);
  if (cursor.offset >= (size_t)fixnum_value(loading->end))
    return VALUE_EOF;
  set_parameter(vm, vm->front->loading_parameter, tag_object(loading));
  Value form = current_reader(vm) != VALUE_FALSE && source_is_file(vm, cursor.source)
                   ? read_by_procedure(vm, loading, &cursor)
                   : read_toplevel_form(vm, environment, &cursor);
  source_note_loaded(vm, cursor);
  if (loading->port != VALUE_FALSE)
    move_port(vm, as_port(loading->port), cursor);
  *next = make_read_task(vm, environment, cursor);
  as_task(*next)->detail = tag_object(loading);
  heap_store(vm, &loading->place, as_task(*next)->operand);
  return form;
}

BUILTIN(current_load_port, "current-load-port", 0, 0, "",
        "A port on the rest of the file that is being loaded, or #f.") {
  Value loading = parameter_value(vm, vm->front->loading_parameter);
  if (loading == VALUE_FALSE)
    return VALUE_FALSE;
  Cursor cursor = place_cursor(as_loading(loading)->place);
  return source_is_file(vm, cursor.source) ? port_at(vm, as_loading(loading), cursor) : VALUE_FALSE;
}

BUILTIN(loading_parameter, "%loading-parameter", 0, 0, "", "What says which file is current.") {
  return vm->front->loading_parameter;
}

BUILTIN(reader_parameter, "%reader-parameter", 0, 0, "", "The parameter of current-reader.") {
  return vm->front->reader_parameter;
}
