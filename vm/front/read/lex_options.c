// What a program can change about reading: Guile's read options, and `read-hash-extend`.
#include "vm/exec/builtin.h"
#include "vm/exec/frame.h"
#include "vm/front/expand/stage.h"
#include "vm/front/read/lexing.h"
#include "vm/front/system.h"
#include "vm/io/custom_port.h"

enum {
  STANDARD_OPTIONS =
      READ_SQUARE_BRACKETS | READ_R7RS_SYMBOLS | READ_R6RS_HEX_ESCAPES | READ_HUNGRY_EOL_ESCAPES,
  GUILE_OPTIONS = READ_SQUARE_BRACKETS | READ_POSITIONS,
};

typedef struct ReadSettings {
  unsigned changed;    // The options that differ from GUILE_OPTIONS.
  SourceId changed_by; // The text that last set them.
} ReadSettings;

static ReadSettings *read_settings(Vm *vm) {
  static const ExtensionClass class = {sizeof(ReadSettings), NULL};
  return vm_extension(vm, &class);
}

BUILTIN(read_options, "%read-options", 0, 0, "", "The read options that are set, as bits.") {
  return make_fixnum(GUILE_OPTIONS ^ read_settings(vm)->changed);
}

BUILTIN(set_read_options, "%set-read-options!", 1, 1, "bits", "Replaces the read options.") {
  *read_settings(vm) = (ReadSettings){GUILE_OPTIONS ^ (unsigned)fixnum_value(checked_argument(
                                                          vm, argv, 0, is_fixnum, "an integer")),
                                      position_source(user_position(vm))};
  return VALUE_UNSPECIFIED;
}

static Position lexer_place(const Lexer *lexer) {
  return make_position(lexer->source, lexer->port->line, lexer->port->column);
}

// Guile compiled its installed modules beforehand, so the options of a program do not reach them.
static bool is_programs_text(const Lexer *lexer) {
  Vm *vm = lexer->vm;
  Position place = lexer_place(lexer);
  return !lexer->source || lexer->source == read_settings(vm)->changed_by ||
         (position_is_user(vm, place) && !position_is_system(vm, place));
}

static void obey_directives(Lexer *lexer) {
  Directives directives = lexer->port->directives;
  lexer->options = (lexer->options | directives.enabled) & ~directives.disabled;
}

void lexer_direct(Lexer *lexer, unsigned enabled, unsigned disabled) {
  Directives *directives = &lexer->port->directives;
  directives->enabled = (directives->enabled | enabled) & ~disabled;
  directives->disabled = (directives->disabled | disabled) & ~enabled;
  obey_directives(lexer);
}

void lexer_set_dialect(Lexer *lexer, Dialect dialect) {
  unsigned changed = read_settings(lexer->vm)->changed;
  unsigned options = GUILE_OPTIONS ^ (changed && is_programs_text(lexer) ? changed : 0);
  lexer->dialect = dialect;
  lexer->options = dialect == DIALECT_GUILE ? options : options | STANDARD_OPTIONS;
  obey_directives(lexer);
  if (lexer->source && source_is_file(lexer->vm, lexer->source))
    source_set_dialect(lexer->vm, lexer->source, dialect);
}

// Extensions. Like a macro's transformer, one runs while the reader waits in C.

static Value call_for_lexer(Lexer *lexer, Value procedure, size_t count, const Value *arguments) {
  Vm *vm = lexer->vm;
  Value place = make_syntax(vm, VALUE_FALSE, lexer->source ? lexer_place(lexer) : NO_POSITION);
  return take_outcome(vm, try_now(vm, procedure, count, arguments), place);
}

bool may_have_extensions(Vm *vm) {
  return system_has_loaded(vm, "%read-hash-procedures");
}

static Value hash_procedures(Lexer *lexer) {
  Vm *vm = lexer->vm;
  bool is_extensible = lexer->source ? position_is_user(vm, lexer_place(lexer)) : lexer->port_value;
  if (!is_extensible || !may_have_extensions(vm))
    return VALUE_NULL;
  return call_for_lexer(lexer, system_value(vm, "%current-hash-procedures"), 0, NULL);
}

// The view of a source is no port that Scheme could hold, so the procedure reads from a copy.
static Value call_on_source(Lexer *lexer, Value procedure, Value character) {
  Port *view = lexer->port;
  Value rest = open_memory_input(lexer->vm, view->buffer + view->start, view->end - view->start,
                                 PORT_TEXTUAL);
  Port *copy = as_port(rest);
  copy->line = view->line;
  copy->column = view->column;
  Value datum = call_for_lexer(lexer, procedure, 2, (Value[]){character, rest});
  size_t left = copy->end - copy->start;
  view->start = left < view->end ? view->end - left : view->start;
  view->line = copy->line;
  view->column = copy->column;
  return datum;
}

bool lex_extension(Lexer *lexer) {
  if (!lexer->hash_procedures)
    lexer->hash_procedures = hash_procedures(lexer);
  for (Value rest = lexer->hash_procedures; is_pair(rest); rest = cdr(rest)) {
    Value entry = car(rest);
    if (!is_pair(entry) || peek(lexer) == PORT_EOF || car(entry) != make_char(peek(lexer)))
      continue;
    next(lexer);
    Value datum = lexer->source ? call_on_source(lexer, cdr(entry), car(entry))
                                : call_for_lexer(lexer, cdr(entry), 2,
                                                 (Value[]){car(entry), lexer->port_value});
    lexer->port->mark = (ReadMark){.reader = lexer->vm->callee, .is_committed = true};
    if (lexer->port->custom)
      lexer->port->custom->is_committed = true;
    set_token(lexer, TOKEN_DATA, datum, NULL);
    return true;
  }
  return false;
}
