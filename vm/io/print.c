// The printer's walk over a value, and the places that its text can go.
//
// The walk keeps its own stack of the objects that are open. Opening one always prints something,
// so a bounded printer's stack is no deeper than its line is wide.
#include "vm/io/print.h"

#include "vm/base/memory.h"
#include "vm/base/unicode.h"
#include "vm/exec/error.h"
#include "vm/exec/records.h"
#include "vm/io/print_labels.h"
#include "vm/io/printer.h"
#include "vm/object/make.h"
#include "vm/object/scratch_text.h"

enum {
  CHUNK_BYTES = 4096,
  INLINE_DEPTH = 64,
};

static const char ellipsis[] = "…";

// Text.

void put_char_slowly(Printer *printer, uint32_t code_point) {
  uint8_t bytes[UTF8_MAX_BYTES];
  size_t size = encode_utf8(bytes, code_point);
  if (printer->is_bounded) {
    size_t columns = char_columns(code_point);
    if (size > printer->out.capacity - printer->out.length || columns > printer->columns_left) {
      printer->cut = true;
      printer->out.capacity = printer->out.length;
      return;
    }
    printer->columns_left -= columns;
  }
  sink_write(&printer->out, bytes, size);
}

void put_ascii(Printer *printer, const char *text, size_t length) {
  if (LIKELY(length <= printer->out.capacity - printer->out.length &&
             length <= printer->columns_left)) {
    memcpy(printer->out.bytes + printer->out.length, text, length);
    printer->out.length += length;
    printer->columns_left -= length;
    return;
  }
  for (size_t i = 0; i < length && !printer->cut; i++)
    put_char(printer, (uint8_t)text[i]);
}

// The walk.

typedef struct Walk {
  Printer *printer;
  ARRAY(Opened) stack;
  Map labels;
  uint64_t label_count;
  size_t record_depth; // The depth of the outermost open record, or 0; see displays_next().
} Walk;

static uint64_t *label_of(const Walk *walk, Value value) {
  if (LIKELY(walk->labels.count == 0) || !is_pointer(value))
    return NULL;
  uint64_t *state = map_find(&walk->labels, value);
  return state && *state >= LABEL_NEEDED ? state : NULL;
}

// Prints the value's label, if it has one. Returns true if that stands for the whole value.
static bool print_label(Walk *walk, Value value) {
  uint64_t *state = label_of(walk, value);
  if (!state)
    return false;
  bool defined = *state >= LABEL_NUMBERED;
  if (!defined)
    *state = LABEL_NUMBERED + walk->label_count++;
  put_char(walk->printer, '#');
  put_integer(walk->printer, (int64_t)(*state - LABEL_NUMBERED));
  put_char(walk->printer, defined ? '#' : '=');
  return defined;
}

bool print_opening(Printer *printer, Value value) {
  if (is_pair(value)) {
    put_char(printer, '(');
  } else if (is_vector(value)) {
    put_c(printer, "#(");
  } else if (is_shared_array(value) && printed_fields(value).count > 0) {
    print_array_opening(printer, value);
  } else if (is_record(value)) {
    put_c(printer, "#<");
    Value name = as_record_type(as_record(value)->type)->name;
    put_c(printer, is_symbol(name) ? "" : "struct");
    put_name(printer, name);
  } else if (is_error(value) || is_box(value) || is_values(value)) {
    put_c(printer, "#<");
    put_c(printer, object_layouts[header_type(object_header(value))].name);
    if (is_error(value) && is_symbol(as_error(value)->who)) {
      put_char(printer, ' ');
      put_name(printer, as_error(value)->who);
      put_char(printer, ':');
    }
  } else {
    return false;
  }
  return true;
}

// These two print what comes before the next field, and give its address; or they close the
// object and give null.

static const Value *advance_in_list(const Walk *walk, Opened *list) {
  const Pair *pair = as_pair(list->object);
  if (list->printed == 0) {
    list->printed = 1;
    return &pair->car;
  }
  if (list->printed == 2 || pair->cdr == VALUE_NULL ||
      (pair->cdr == VALUE_NIL && walk->printer->as_guile)) {
    put_char(walk->printer, ')');
    return NULL;
  }
  if (is_pair(pair->cdr) && !label_of(walk, pair->cdr)) {
    put_char(walk->printer, ' ');
    list->object = pair->cdr;
    return &as_pair(pair->cdr)->car;
  }
  put_c(walk->printer, " . ");
  list->printed = 2;
  return &pair->cdr;
}

static const Value *advance_in_object(Printer *printer, Opened *opened) {
  Value object = opened->object;
  if (is_shared_array(object))
    return advance_in_array(printer, opened);
  Fields fields = printed_fields(object);
  size_t index = opened->printed++;
  if (index == fields.count) {
    put_char(printer, is_vector(object) ? ')' : '>');
    return NULL;
  }
  if (index > 0 || !is_vector(object))
    put_char(printer, ' ');
  if (is_record(object) && names_its_fields(as_record(object)->type)) {
    Value names = as_record_type(as_record(object)->type)->field_names;
    put_name(printer, as_vector(names)->items[index]);
    put_c(printer, ": ");
  }
  return &fields.next[index];
}

static inline const Value *advance_in(const Walk *walk, Opened *opened) {
  return is_pair(opened->object) ? advance_in_list(walk, opened)
                                 : advance_in_object(walk->printer, opened);
}

const Value *print_before_part(Printer *printer, Opened *opened) {
  return advance_in(&(Walk){.printer = printer}, opened);
}

// The next value to print, or null when all is closed.
static const Value *advance(Walk *walk) {
  for (; walk->stack.count > 0; walk->stack.count--) {
    const Value *next = advance_in(walk, &walk->stack.items[walk->stack.count - 1]);
    if (next)
      return next;
  }
  return NULL;
}

// Moves the text that has gathered since the last deferred value to the list of what is left.
static void defer_text(Printer *printer) {
  list_add(printer->vm, printer->deferred,
           string_from_utf8(printer->vm, printer->out.bytes, printer->out.length));
}

// Only Scheme can call the value's printer, so from here on text waits in the list too.
static void defer_value(Printer *printer, Value value) {
  if (printer->deferred->head == VALUE_NULL)
    port_write(printer->vm, printer->port, printer->out.bytes, printer->out.length);
  else
    defer_text(printer);
  list_add(printer->vm, printer->deferred, value);
  printer->out = scratch_sink(printer->vm);
}

// Guile's `display` writes all that is inside a record. This must be asked before each value.
static bool displays_next(Walk *walk) {
  size_t depth = walk->stack.count;
  if (walk->record_depth == 0 || depth < walk->record_depth)
    walk->record_depth = depth > 0 && is_record(walk->stack.items[depth - 1].object) ? depth : 0;
  return walk->record_depth == 0;
}

void print_value(Printer *printer, Value value, PrintStyle style) {
  Vm *vm = printer->vm;
  printer->display = style == PRINT_DISPLAY || style == PRINT_GUILE_DISPLAY;
  printer->as_guile = style == PRINT_GUILE_DISPLAY || style == PRINT_GUILE_WRITE;
  if (!is_pointer(value) || is_string(value) || is_symbol(value)) {
    print_atom(printer, value);
    return;
  }
  Opened first_stack[INLINE_DEPTH];
  Walk walk = {.printer = printer, .stack = {first_stack, 0, INLINE_DEPTH}};
  if (style != PRINT_WRITE_SIMPLE)
    walk.labels = find_labels(vm, value, style == PRINT_WRITE_SHARED, printer->deferred != NULL);
  for (const Value *next = &value; next && !printer->cut; next = advance(&walk)) {
    if (!printer->is_bounded)
      check_interrupt(vm);
    if (style == PRINT_GUILE_DISPLAY)
      printer->display = displays_next(&walk);
    if (print_label(&walk, *next))
      continue;
    if (printer->deferred && (has_own_printer(*next) || (printer->as_guile && is_error(*next))))
      defer_value(printer, *next);
    else if (print_opening(printer, *next))
      SCRATCH_PUSH(vm, walk.stack, (Opened){*next, 0});
    else
      print_atom(printer, *next);
  }
}

// Destinations.

static void print_in_chunks(Vm *vm, Port *port, Value value, PrintStyle style,
                            ListBuilder *deferred) {
  char chunk[CHUNK_BYTES];
  Printer printer = {vm, .out = port_sink(vm, port), .columns_left = SIZE_MAX, .port = port,
                     .deferred = deferred};
  printer.out.bytes = chunk;
  printer.out.capacity = sizeof chunk;
  print_value(&printer, value, style);
  if (deferred && deferred->head != VALUE_NULL)
    defer_text(&printer);
  else
    port_write(vm, port, chunk, printer.out.length);
}

void print_to_port(Vm *vm, Port *port, Value value, PrintStyle style) {
  print_in_chunks(vm, port, value, style, NULL);
}

Value print_until_own_printer(Vm *vm, Port *port, Value value, PrintStyle style) {
  ListBuilder deferred = EMPTY_LIST_BUILDER;
  print_in_chunks(vm, port, value, style, &deferred);
  return deferred.head;
}

char *print_to_text(Vm *vm, Value value, PrintStyle style, size_t *length) {
  Printer printer = {vm, .out = scratch_sink(vm), .columns_left = SIZE_MAX};
  print_value(&printer, value, style);
  if (length)
    *length = printer.out.length;
  return sink_text(&printer.out);
}

// The bounded form.

// Ends the text with `…`, after dropping characters until it has a column.
static void mark_cut(Printer *printer) {
  const uint8_t *start = (const uint8_t *)printer->out.bytes;
  while (printer->columns_left == 0) {
    if (printer->out.length == 0)
      return;
    ucs4_t last;
    printer->out.length = (size_t)(u8_prev(&last, start + printer->out.length, start) - start);
    printer->columns_left += char_columns(last);
  }
  memcpy(printer->out.bytes + printer->out.length, ellipsis, strlen(ellipsis));
  printer->out.length += strlen(ellipsis);
  printer->columns_left--;
}

Printer bounded_printer(Vm *vm, char *buffer, size_t columns) {
  return (Printer){vm, .out = {buffer, .capacity = BOUNDED_BYTES(columns) - sizeof ellipsis},
                   .columns_left = columns, .is_bounded = true};
}

BoundedText finish_bounded(Printer *printer, size_t columns) {
  if (printer->cut)
    mark_cut(printer);
  printer->out.bytes[printer->out.length] = '\0';
  return (BoundedText){printer->out.length, columns - printer->columns_left, printer->cut};
}

BoundedText print_bounded(Vm *vm, Value value, char *buffer, size_t columns) {
  Printer printer = bounded_printer(vm, buffer, columns);
  print_value(&printer, value, PRINT_WRITE_SIMPLE);
  return finish_bounded(&printer, columns);
}

char *bounded_text(Vm *vm, Value value, size_t columns) {
  char *buffer = SCRATCH(vm, char, BOUNDED_BYTES(columns));
  print_bounded(vm, value, buffer, columns);
  return buffer;
}
