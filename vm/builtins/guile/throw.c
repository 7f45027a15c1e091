// Guile's view of exceptions: each has a key and a list of arguments.
//
// `throw` raises an error object that holds both, so handlers, traces and messages treat it as any
// other. The errors of built-ins get theirs when asked, in the shape that `scm-error` gives:
// (origin template template-arguments data).
#include "vm/exec/builtin.h"
#include "vm/front/dialect.h"
#include "vm/io/print.h"
#include "vm/object/exceptions.h"
#include "vm/object/scratch_text.h"

enum {
  ARGUMENT_COLUMNS = 100, // For each value in a message.
};

static const struct {
  const char *name;
  const char *opening; // How Guile's messages start, by which its programs tell errors apart.
  bool is_limit;       // The VM alone raises these, and a program's throw must not pass for one.
  bool has_data;       // The irritants are also the data.
} keys[] = {
    [ERROR_GENERAL] = {.name = "misc-error"},
    [ERROR_WRONG_TYPE] = {"wrong-type-arg", "Wrong type argument: ", .has_data = true},
    [ERROR_OUT_OF_RANGE] = {"out-of-range", "Value out of range: ", .has_data = true},
    [ERROR_ARGUMENT_COUNT] = {"wrong-number-of-args", .opening = "Wrong number of arguments: "},
    [ERROR_UNBOUND] = {.name = "unbound-variable"},
    [ERROR_DIVIDE_BY_ZERO] = {"numerical-overflow", .opening = "Numerical overflow: "},
    [ERROR_READ] = {.name = "read-error"},
    [ERROR_SYNTAX] = {.name = "syntax-error"},
    [ERROR_FILE] = {.name = "system-error"},
    [ERROR_NULL_POINTER] = {.name = "null-pointer-error"},
    [ERROR_STACK_LIMIT] = {.name = "stack-overflow", .is_limit = true},
    [ERROR_HEAP_LIMIT] = {.name = "out-of-memory", .is_limit = true},
    [ERROR_KEYWORD] = {.name = "keyword-argument-error", .has_data = true},
};

// The key of all that is raised but not thrown. Its one argument is the object itself.
static Value plain_key(Vm *vm) {
  return intern_c(vm, "%exception");
}

static Value text_of(Vm *vm, const Port *port) {
  return string_from_utf8(vm, (const char *)port->buffer, port->end);
}

// From a key and arguments to an error object.

static bool kind_for_key(Value key, ErrorKind *kind) {
  for (size_t i = 0; i < COUNT_OF(keys); i++) {
    if (strcmp(keys[i].name, symbol_name(key)) == 0) {
      *kind = keys[i].is_limit ? ERROR_GENERAL : (ErrorKind)i;
      return true;
    }
  }
  *kind = ERROR_GENERAL;
  return false;
}

// As simple-format, but it never fails, and it cuts long values.
static Value fill_template(Vm *vm, Value template, Value arguments) {
  Port *port = as_port(open_memory_output(vm, PORT_TEXTUAL));
  const uint32_t *chars = as_string(template)->chars;
  for (size_t i = 0, length = object_length(template); i < length; i++) {
    uint32_t directive = chars[i] == '~' && i + 1 < length ? chars[i + 1] : 0;
    bool displays = directive == 'a' || directive == 'A';
    if ((displays || directive == 's' || directive == 'S') && is_pair(arguments)) {
      if (displays && (is_string(car(arguments)) || is_char(car(arguments))))
        print_to_port(vm, port, car(arguments), PRINT_DISPLAY);
      else
        port_write_c(vm, port, bounded_text(vm, car(arguments), ARGUMENT_COLUMNS));
      arguments = cdr(arguments);
      i++;
    } else if (directive == '%' || directive == '~') {
      port_write_char(vm, port, directive == '%' ? '\n' : '~');
      i++;
    } else {
      port_write_char(vm, port, chars[i]);
    }
  }
  return text_of(vm, port);
}

static bool has_standard_shape(size_t count, const Value *arguments) {
  return (count == 3 || count == 4) &&
         (arguments[0] == VALUE_FALSE || is_string(arguments[0]) || is_symbol(arguments[0])) &&
         is_string(arguments[1]) && (arguments[2] == VALUE_FALSE || list_length(arguments[2]) >= 0);
}

static Value origin_symbol(Vm *vm, Value origin) {
  if (is_string(origin))
    return intern_c(vm, string_to_utf8(vm, origin, NULL));
  return is_symbol(origin) ? origin : VALUE_FALSE;
}

static _Noreturn void throw_to_key(Vm *vm, size_t argc, const Value *argv) {
  Value key = symbol_argument(vm, argv, 0);
  Value arguments = make_list(vm, argc - 1, argv + 1);
  if (key == plain_key(vm) && argc == 2)
    raise_value(vm, argv[1]);
  ErrorKind kind;
  bool is_standard = kind_for_key(key, &kind);
  ErrorObject *error = as_error(make_error(vm, kind, VALUE_FALSE, VALUE_NULL));
  if (has_standard_shape(argc - 1, argv + 1)) {
    error->who = argv[1] == VALUE_FALSE && !is_standard ? key : origin_symbol(vm, argv[1]);
    error->message = fill_template(vm, argv[2], argv[3]);
  } else {
    error->who = VALUE_FALSE;
    error->message = string_from_c(
        vm, scratch_printf(vm, "throw to %s%s", symbol_name(key), argc > 1 ? ":" : ""));
    error->irritants = arguments;
  }
  error->thrown = cons(vm, key, arguments);
  raise_value(vm, tag_object(error));
}

BUILTIN(throw, "throw", 1, MANY, "key argument ...", "Raises an exception for `catch`.") {
  throw_to_key(vm, argc, argv);
}

BUILTIN(scm_error, "scm-error", 5, 5, "key origin template arguments data",
        "Throws an error whose message is the template, filled in as by simple-format.") {
  throw_to_key(vm, argc, argv);
}

// From an error object to a key and arguments.

// A template that prints the message and then the irritants.
static Value template_for(Vm *vm, const ErrorObject *error) {
  Port *port = as_port(open_memory_output(vm, PORT_TEXTUAL));
  const char *opening = keys[fixnum_value(error->kind)].opening;
  if (opening && front_dialect(vm) == DIALECT_GUILE)
    port_write_c(vm, port, opening);
  if (!is_string(error->message))
    port_write_c(vm, port, "~A");
  for (size_t i = 0; is_string(error->message) && i < object_length(error->message); i++) {
    uint32_t code_point = as_string(error->message)->chars[i];
    if (code_point == '~')
      port_write_char(vm, port, '~');
    port_write_char(vm, port, code_point);
  }
  for (int64_t count = list_length(error->irritants); count > 0; count--)
    port_write_c(vm, port, " ~S");
  return text_of(vm, port);
}

static Value derived_arguments(Vm *vm, const ErrorObject *error) {
  ErrorKind kind = (ErrorKind)fixnum_value(error->kind);
  Value origin = is_symbol(error->who) ? string_from_c(vm, symbol_name(error->who)) : VALUE_FALSE;
  Value irritants = error->irritants;
  if (kind == ERROR_SYNTAX) // Its message is no template, and its source and forms follow.
    return LIST(vm, error->who, fill_template(vm, template_for(vm, error), irritants), VALUE_FALSE,
                VALUE_FALSE, VALUE_FALSE);
  if (kind == ERROR_UNBOUND && is_pair(irritants))
    return LIST(vm, origin, string_from_c(vm, "Unbound variable: ~S"), LIST(vm, car(irritants)),
                VALUE_FALSE);
  return LIST(vm, origin, template_for(vm, error),
              is_string(error->message) ? irritants : cons(vm, error->message, irritants),
              keys[kind].has_data ? irritants : VALUE_FALSE);
}

BUILTIN(exception_kind, "exception-kind", 1, 1, "object", "The key that `catch` gives for it.") {
  if (!is_error(argv[0]))
    return exception_field(argv[0], THROWN_TYPE, 0, plain_key(vm));
  const ErrorObject *error = as_error(argv[0]);
  if (error->thrown != VALUE_FALSE)
    return car(error->thrown);
  return intern_c(vm, keys[fixnum_value(error->kind)].name);
}

BUILTIN(exception_args, "exception-args", 1, 1, "object", "The arguments that `catch` gives.") {
  if (!is_error(argv[0]))
    return exception_field(argv[0], THROWN_TYPE, 1, LIST(vm, argv[0]));
  const ErrorObject *error = as_error(argv[0]);
  return error->thrown == VALUE_FALSE ? derived_arguments(vm, error) : cdr(error->thrown);
}

// An exception record has a kind if it was put together from the parts of an error object.
static Value has_kind(Value value, ErrorKind kind) {
  if (is_error(value))
    return make_boolean(as_error(value)->kind == make_fixnum(kind));
  Value key = exception_field(value, THROWN_TYPE, 0, VALUE_FALSE);
  return make_boolean(is_symbol(key) && strcmp(symbol_name(key), keys[kind].name) == 0);
}

BUILTIN(is_read_error, "read-error?", 1, 1, "object", "Whether the reader raised it.") {
  return has_kind(argv[0], ERROR_READ);
}

BUILTIN(is_file_error, "file-error?", 1, 1, "object", "Whether a file could not be used.") {
  return has_kind(argv[0], ERROR_FILE);
}
