// `,geiser OPERATION MODULE OPERAND...`: the requests of editors/geiser-sonde.el.
//
// MODULE is the text of a module's name, or #f for the top level. Whatever a request prints goes
// out as it does at the REPL. Then comes a line that says how the request has ended, and after that
// its values, its datum or its error, up to the prompt. An error opens no level.
#include "repl/session/command.h"
#include "hooks/debug/traps.h"
#include "profiler/profiler.h"
#include "repl/geiser/inquiries.h"
#include "repl/session/diagnostic.h"
#include "repl/session/session.h"
#include "vm/api/eval.h"

static const char RESULT_MARK[] = ";; geiser: result\n";
static const char ERROR_MARK[] = ";; geiser: error\n";

// Operations that run the user's code. They take their operands as an Inquiry does.

// The text is that of a whole buffer, so that all its lines can be shown. The rest of a file has
// the dialect that its beginning gave it.
static SourceId buffer_source(Vm *vm, const char *name, Value text, bool is_from_start) {
  size_t length;
  const char *bytes = string_to_utf8(vm, text, &length);
  Dialect dialect = front_dialect(vm);
  for (SourceId id = 1; id <= newest_source(vm); id++)
    if (source_dialect(vm, id) == DIALECT_GUILE && is_source_of(vm, name, id))
      dialect = DIALECT_GUILE;
  SourceId source = source_from_text(vm, name, name[0] != '<', bytes, length);
  if (!is_from_start)
    source_set_dialect(vm, source, dialect);
  return source;
}

// The operands are a path or <a name>, a text, and the offsets in bytes of the part to evaluate.
static Outcome evaluate_part(Vm *vm, Value operands) {
  Value bounds = cdr(cdr(operands));
  size_t start = (size_t)fixnum_value(car(bounds));
  size_t end = (size_t)fixnum_value(car(cdr(bounds)));
  if (end <= start)
    return command_done();
  Cursor cursor = source_start(
      buffer_source(vm, string_to_utf8(vm, car(operands), NULL), car(cdr(operands)), start == 0));
  source_skip_to(vm, &cursor, start);
  return vm_call(vm, front_compile_part(vm, cursor, end), 0, NULL);
}

static Outcome load_named_file(Vm *vm, Value operands) {
  return front_load(vm, string_to_utf8(vm, car(operands), NULL));
}

static Outcome profile_text(Vm *vm, Value operands) {
  OptionValues options = no_options();
  options.at[RUN_REPORT] = VALUE_FALSE;
  Value thunk = front_compile(vm, read_operand(vm, car(operands)));
  ProfileRequest request = {&options, current_output_port(vm),
                            .title = string_to_utf8(vm, car(operands), NULL)};
  return profile_call(vm, thunk, request);
}

static Value add_directory(Vm *vm, Value operands) {
  front_add_library_directory(vm, string_to_utf8(vm, car(operands), NULL));
  return VALUE_TRUE;
}

// Gives a sentence that says what it has done.
static Value toggle_trace(Vm *vm, Value operands) {
  const char *text = string_to_utf8(vm, car(operands), NULL);
  Value name = intern_c(vm, text);
  if (tracepoint_exists(vm, name)) {
    tracepoint_remove(vm, name);
    return string_from_c(vm, scratch_printf(vm, "%s is not traced any more", text));
  }
  OptionValues options = no_options();
  Value trap = tracepoint_add(vm, LIST(vm, name), &options, current_output_port(vm));
  return string_from_c(vm, scratch_printf(vm, "Trap %lld: %s",
                                          (long long)fixnum_value(as_trap(trap)->number),
                                          trap_name(vm, trap)));
}

typedef struct GeiserOperation {
  const char *name;
  const char *operands; // A letter for each: `s` for a string, `n` for a natural number. Or "*".
  Inquiry *inquire;     // It has this, or else
  Outcome (*run)(Vm *vm, Value operands);
} GeiserOperation;

static const GeiserOperation operations[] = {
    {"eval", "ssnn", .run = evaluate_part},
    {"load-file", "s", .run = load_named_file},
    {"profile", "s", .run = profile_text},
    {"add-to-load-path", "s", .inquire = add_directory},
    {"autodoc", "*", .inquire = inquire_autodoc},
    {"completions", "s", .inquire = inquire_completions},
    {"macroexpand", "s", .inquire = inquire_expansion},
    {"module-completions", "s", .inquire = inquire_module_completions},
    {"module-location", "s", .inquire = inquire_module_location},
    {"shares", "", .inquire = inquire_shares},
    {"symbol-documentation", "s", .inquire = inquire_documentation},
    {"symbol-location", "s", .inquire = inquire_location},
    {"toggle-trace", "s", .inquire = toggle_trace},
};

// Checking a request.

static bool fits_letters(Value operands, const char *letters) {
  for (; is_pair(operands); operands = cdr(operands), letters += *letters != '*') {
    Value operand = car(operands);
    bool is_natural = is_fixnum(operand) && fixnum_value(operand) >= 0;
    if (!*letters || !(*letters == 'n' ? is_natural : is_string(operand)))
      return false;
  }
  return !*letters || *letters == '*';
}

static const GeiserOperation *checked_operation(Vm *vm, const Invocation *invocation) {
  Value name = car(invocation->operands);
  Value module = car(cdr(invocation->operands));
  for (size_t i = 0; is_symbol(name) && i < COUNT_OF(operations); i++)
    if (strcmp(symbol_name(name), operations[i].name) == 0 &&
        (module == VALUE_FALSE || is_string(module)) &&
        fits_letters(cdr(cdr(invocation->operands)), operations[i].operands))
      return &operations[i];
  raise_error_at(vm, invocation->places[0], ERROR_GENERAL, VALUE_NULL,
                 "expected a request of the geiser-sonde.el that came with this Sonde");
}

// Serving it.

typedef struct GeiserRequest {
  const Invocation *invocation;
  const GeiserOperation *operation;
  Outcome outcome; // Of an operation that has come to its end. Its values are not roots.
} GeiserRequest;

// To run code, the module is loaded if need be. A question must not run any, so it is answered at
// the top level until then.
static void enter_module(Vm *vm, const GeiserRequest *request) {
  Value text = car(cdr(request->invocation->operands));
  if (text == VALUE_FALSE)
    return;
  Value name = read_operand(vm, text);
  if (request->operation->run || front_module_source(vm, name))
    vm_propagate(vm, vm_call(vm, front_compile_enter(vm, name), 0, NULL));
}

static Value serve_request(Vm *vm, void *context) {
  GeiserRequest *request = context;
  const GeiserOperation *operation = request->operation =
      checked_operation(vm, request->invocation);
  enter_module(vm, request);
  Value operands = cdr(cdr(request->invocation->operands));
  if (operation->run)
    request->outcome = operation->run(vm, operands);
  else
    request->outcome.value = operation->inquire(vm, operands);
  return VALUE_UNSPECIFIED;
}

static Outcome serve_in_module(Vm *vm, GeiserRequest *request) {
  Value toplevel = front_toplevel(vm);
  heap_add_root(vm, &toplevel);
  Outcome outcome = vm_protect(vm, serve_request, request);
  heap_remove_root(vm, &toplevel);
  if (car(cdr(request->invocation->operands)) != VALUE_FALSE)
    front_set_toplevel(vm, toplevel);
  return outcome.kind == OUTCOME_RETURNED ? request->outcome : outcome;
}

static Outcome run_geiser(Vm *vm, const Invocation *invocation) {
  const Session *session = session_of(vm);
  const size_t input_taken = session->input.cursor.offset;
  GeiserRequest request = {invocation, .outcome = command_done()};
  Outcome outcome = serve_in_module(vm, &request);
  // After a stop, the editor has had its prompt, and the evaluation ends as if it had been typed.
  bool has_stopped = session->input.cursor.offset != input_taken;
  if (has_stopped || outcome.kind == OUTCOME_EXITED || outcome.kind == OUTCOME_ESCAPED)
    return outcome;

  Port *port = session->output_port;
  vm_propagate(vm, session_show_flights(vm));
  fresh_line(vm, session->error_port);
  fresh_line(vm, port);
  port_write_c(vm, port, outcome.kind == OUTCOME_RETURNED ? RESULT_MARK : ERROR_MARK);
  if (outcome.kind != OUTCOME_RETURNED) {
    report_failure(vm, &outcome, true);
  } else if (request.operation->inquire) {
    print_to_port(vm, port, outcome.value, PRINT_WRITE);
    port_write_c(vm, port, "\n");
  } else {
    return outcome;
  }
  return command_done();
}

const Command geiser_command = {
    .name = "geiser",
    .usage = "OPERATION MODULE OPERAND...",
    .summary = "answer a request from Geiser, in Emacs",
    .description = "Only geiser-sonde.el needs it.\n",
    .operands = OPERANDS_DATA,
    .minimum = 2,
    .maximum = MANY,
    .run = run_geiser,
};
