// Breakpoints: one hook client, attached while any is enabled.
//
// A breakpoint holds a name or a line, never code, so it applies to whatever is compiled later. It
// probes the entry of its procedures, or the instructions that begin its line, and nothing else. A
// procedure with optional parameters counts as entered once they are bound.
#include "hooks/breakpoints.h"

#include "hooks/filter.h"
#include "hooks/line_search.h"
#include "hooks/registry.h"
#include "hooks/scope.h"
#include "hooks/stop_points.h"
#include "hooks/traps.h"
#include "vm/builtins/builtin.h"
#include "vm/builtins/print.h"
#include "vm/exec/error.h"
#include "vm/exec/opcodes.h"
#include "vm/front/front.h"
#include "vm/front/printable.h"
#include "vm/front/syntax.h"
#include "vm/front/within.h"
#include "vm/object/scratch_text.h"

// The subject of a TRAP_LINE.
typedef struct Line {
  Header header;
  Value file;     // A string, as it was given.
  Value number;   // A fixnum.
  Value sources;  // The ids of the versions of that file, newest first,
  Value examined; // among those up to this one.
} Line;

typedef struct Breakpoints {
  HookClient client;
  CodeListener listener;
  bool is_attached;
  StopHandler *stop;
  // Roots.
  Value cursor;    // The trap whose condition or handler is running, and those after it.
  Value arguments; // Of the call that a condition is about.
} Breakpoints;

static Breakpoints *get_breakpoints(Vm *vm);

static Line *line_of(Value trap) {
  return as_object(as_trap(trap)->subject);
}

static bool is_armed(Value trap, TrapKind kind) {
  return trap_kind(trap) == kind && trap_is_enabled(trap);
}

// Files.

static void examine_sources(Vm *vm, Line *line) {
  while (fixnum_value(line->examined) < newest_source(vm)) {
    line->examined += make_fixnum(1);
    if (is_source_of(vm, string_to_utf8(vm, line->file, NULL), fixnum_value(line->examined)))
      heap_store(vm, &line->sources, cons(vm, line->examined, line->sources));
  }
}

static bool has_source(const Line *line, SourceId source) {
  Value rest = line->sources;
  while (is_pair(rest) && car(rest) != make_fixnum(source))
    rest = cdr(rest);
  return is_pair(rest);
}

// The line that was chosen from the text, or from an earlier version, may turn out to have no code.
static void settle_line(Vm *vm, Line *line, const Code *form) {
  LineSearch search = {position_source(form->position), (uint32_t)fixnum_value(line->number), 0, 0};
  if (!has_source(line, search.source) || search.wanted < position_line(form->position))
    return;
  search_code(vm, &search, form);
  if (search.wanted <= search.last)
    line->number = make_fixnum(search.nearest);
}

// A form is announced before the procedures in it, but perhaps after its own probes were chosen.
static void note_form(Vm *vm, UNUSED CodeListener *listener, Code *code) {
  if (code->parent || !is_user_code(vm, code))
    return;
  for (Value rest = trap_list(vm); is_pair(rest); rest = cdr(rest)) {
    if (trap_kind(car(rest)) == TRAP_LINE) {
      examine_sources(vm, line_of(car(rest)));
      settle_line(vm, line_of(car(rest)), code);
    }
  }
  reselect_code(vm, code);
}

// Choosing probes.

static bool has_call_trap(Vm *vm, const Code *code) {
  for (Value rest = trap_list(vm); is_pair(rest); rest = cdr(rest))
    if (is_armed(car(rest), TRAP_CALL) && filter_has_code(as_trap(car(rest))->subject, code))
      return true;
  return false;
}

static unsigned select_calls(Vm *vm, UNUSED HookClient *client, const Code *code) {
  return !code->has_prologue && has_call_trap(vm, code) ? PROBE_CALL : 0;
}

static bool is_on_line(Value trap, Position position) {
  return is_armed(trap, TRAP_LINE) && breakpoint_line(trap) == position_line(position) &&
         has_source(line_of(trap), position_source(position));
}

static unsigned select_places(Vm *vm, UNUSED HookClient *client, const Code *clause, uint32_t pc) {
  if (ends_prologue(&clause->bytecode[pc]))
    return has_call_trap(vm, clause) ? PROBE_INSTRUCTION : 0;
  for (Value rest = trap_list(vm); is_pair(rest); rest = cdr(rest))
    if (is_on_line(car(rest), clause->info[pc].position))
      return begins_line(vm, clause, pc) ? PROBE_INSTRUCTION : 0;
  return 0;
}

// Conditions.

static Scope scope_of_event(Vm *vm, const HookEvent *event, Value *arguments) {
  if (event->kind == HOOK_APPLY) {
    *arguments = make_list(vm, vm->argument_count, vm->arguments);
    return (Scope){procedure_code(vm->procedure), call_variables(vm, vm->procedure, *arguments)};
  }
  Frame frame;
  frame_newest(vm, &frame);
  ShownWalk walk = begin_shown_walk(vm, &frame, 0);
  ShownFrame shown;
  next_shown_frame(vm, &walk, &shown);
  *arguments = shown_arguments(vm, &shown);
  return (Scope){shown.procedure, frame_variables(vm, &shown)};
}

static bool is_same_list(Value a, Value b) {
  for (; is_pair(a) && is_pair(b) && car(a) == car(b); a = cdr(a))
    b = cdr(b);
  return a == b;
}

// Trap.compiled is a list of (procedure serial name ...): one for each scope that was met.
static Value compiled_condition(Vm *vm, Trap *trap, const Scope *scope) {
  Value names = scope_names(vm, scope);
  Value key = cons(vm, make_fixnum((int64_t)scope->code->serial), names);
  for (Value rest = trap->compiled; is_pair(rest); rest = cdr(rest))
    if (is_same_list(cdr(car(rest)), key))
      return car(car(rest));
  Value compiled = compile_within(vm, trap->detail, scope->code, names);
  if (compiled == VALUE_FALSE)
    raise_error(vm, ERROR_SYNTAX, VALUE_NULL, "expected an expression");
  heap_store(vm, &trap->compiled, cons(vm, cons(vm, compiled, key), trap->compiled));
  return compiled;
}

static Value evaluate_condition(Vm *vm, void *event) {
  Breakpoints *breakpoints = get_breakpoints(vm);
  Scope scope = scope_of_event(vm, event, &breakpoints->arguments);
  Value compiled = compiled_condition(vm, as_trap(car(breakpoints->cursor)), &scope);
  return tail_call(vm, scope_close(vm, &scope, compiled, NULL), 0, NULL);
}

static Value apply_predicate(Vm *vm, void *predicate) {
  Value arguments = get_breakpoints(vm)->arguments;
  if (arguments == VALUE_FALSE)
    raise_error(vm, ERROR_GENERAL, VALUE_NULL, "a tail call has dropped the arguments");
  ARRAY(Value) values = {0};
  for (; is_pair(arguments); arguments = cdr(arguments))
    SCRATCH_PUSH(vm, values, car(arguments));
  return tail_call(vm, *(Value *)predicate, values.count, values.items);
}

static Value warn_of_error(Vm *vm, void *error) {
  Trap *trap = as_trap(car(get_breakpoints(vm)->cursor));
  trap->has_warned = VALUE_TRUE;
  ports_flush(vm);
  port_printf(vm, standard_error(vm),
              "%s: warning: the condition of trap %lld failed, and counts as false: %s\n",
              place_text(vm, syntax_position(trap->detail)), (long long)fixnum_value(trap->number),
              condition_message(vm, *(Value *)error));
  return VALUE_UNSPECIFIED;
}

// Of the trap at the cursor. It may collect.
static bool condition_holds(Vm *vm, Breakpoints *breakpoints, const HookEvent *event) {
  if (as_trap(car(breakpoints->cursor))->detail == VALUE_FALSE)
    return true;
  Outcome outcome = vm_protect(vm, evaluate_condition, (void *)event);
  if (outcome.kind == OUTCOME_RETURNED && is_procedure(outcome.value))
    outcome = vm_protect(vm, apply_predicate, &outcome.value);
  breakpoints->arguments = VALUE_FALSE;
  if (outcome.kind != OUTCOME_RAISED)
    return hooks_check(vm, outcome) && outcome.value != VALUE_FALSE;
  if (as_trap(car(breakpoints->cursor))->has_warned == VALUE_FALSE)
    vm_protect(vm, warn_of_error, &outcome.value);
  return false;
}

// Stopping.

static bool is_on_procedure(Value trap, Value procedure) {
  return is_armed(trap, TRAP_CALL) && filter_has_procedure(as_trap(trap)->subject, procedure);
}

static bool is_reached(Vm *vm, Value trap, const HookEvent *event) {
  if (event->kind == HOOK_APPLY)
    return is_on_procedure(trap, vm->procedure);
  Frame frame;
  frame_newest(vm, &frame);
  return ends_prologue(&frame.clause->bytecode[frame.pc])
             ? is_on_procedure(trap, frame_register(vm, &frame, 0))
             : is_on_line(trap, frame_position(&frame));
}

static void try_each_trap(Vm *vm, HookClient *client, const HookEvent *original) {
  Breakpoints *breakpoints = (Breakpoints *)client;
  const Value no_frame = VALUE_FALSE; // The original may not outlive a trap that is deleted.
  const HookEvent event = {original->kind, .frame = &no_frame};
  Value *rest = &breakpoints->cursor;
  for (*rest = trap_list(vm); is_pair(*rest); *rest = cdr(*rest)) {
    if (is_reached(vm, car(*rest), &event) && condition_holds(vm, breakpoints, &event) &&
        trap_is_enabled(car(*rest)) && breakpoints->stop)
      breakpoints->stop(vm, car(*rest), &event);
  }
}

StopHandler *set_stop_handler(Vm *vm, StopHandler *handler) {
  Breakpoints *breakpoints = get_breakpoints(vm);
  StopHandler *replaced = breakpoints->stop;
  breakpoints->stop = handler;
  return replaced;
}

// Adding and changing.

static void destroy_breakpoints(Vm *vm, void *state) {
  code_remove_listener(vm, &((Breakpoints *)state)->listener);
}

static Breakpoints *get_breakpoints(Vm *vm) {
  static const ExtensionClass class = {sizeof(Breakpoints), destroy_breakpoints};
  return vm_extension(vm, &class);
}

void breakpoints_changed(Vm *vm) {
  Breakpoints *breakpoints = get_breakpoints(vm);
  bool is_needed = false;
  for (Value rest = trap_list(vm); is_pair(rest); rest = cdr(rest))
    is_needed |= is_armed(car(rest), TRAP_CALL) || is_armed(car(rest), TRAP_LINE);
  bool was_attached = breakpoints->is_attached;
  breakpoints->is_attached = is_needed;
  if (is_needed == was_attached)
    hooks_reselect(vm);
  else if (is_needed)
    hooks_attach(vm, &breakpoints->client);
  else
    hooks_detach(vm, &breakpoints->client);
}

static void start_breakpoints(Vm *vm, Breakpoints *breakpoints) {
  breakpoints->client = (HookClient){
      .on = {[HOOK_APPLY] = try_each_trap, [HOOK_INSTRUCTION] = try_each_trap},
      .select = select_calls,
      .select_at = select_places,
  };
  breakpoints->listener.made = note_form;
  code_add_listener(vm, &breakpoints->listener);
  heap_add_root(vm, &breakpoints->cursor);
  heap_add_root(vm, &breakpoints->arguments);
}

static Value add_breakpoint(Vm *vm, TrapKind kind, Value subject, Value condition) {
  Breakpoints *breakpoints = get_breakpoints(vm);
  if (!breakpoints->listener.made)
    start_breakpoints(vm, breakpoints);
  Value options = VALUE_NULL;
  if (condition != VALUE_FALSE)
    options = LIST(vm, intern_keyword(vm, "when", strlen("when")), syntax_to_datum(vm, condition));
  Value trap = trap_add(vm, kind, subject, condition);
  as_trap(trap)->options = options;
  breakpoints_changed(vm);
  return trap;
}

Value breakpoint_at_call(Vm *vm, Value targets, Value condition) {
  return add_breakpoint(vm, TRAP_CALL, make_filter(vm, targets), condition);
}

Value breakpoint_at_line(Vm *vm, const char *file, uint32_t line, Value condition, Position place) {
  Value name = string_from_c(vm, file);
  Line *subject = allocate_object(vm, TYPE_VECTOR, FIELD_COUNT(Line));
  *subject = (Line){subject->header, name, make_fixnum(line), VALUE_NULL, make_fixnum(0)};
  examine_sources(vm, subject);
  LineSearch search = {.wanted = line};
  search.source = is_pair(subject->sources) ? (SourceId)fixnum_value(car(subject->sources))
                                            : source_from_file(vm, file, place);
  examine_sources(vm, subject);
  search_source(vm, &search);
  if (search.nearest == 0)
    raise_error_at(vm, place, ERROR_GENERAL, LIST(vm, name), "there is no code to stop at in");
  subject->number = make_fixnum(search.nearest);
  return add_breakpoint(vm, TRAP_LINE, tag_object(subject), condition);
}

uint32_t breakpoint_line(Value trap) {
  return (uint32_t)fixnum_value(line_of(trap)->number);
}

Value breakpoint_targets(Vm *vm, Value trap) {
  if (trap_kind(trap) == TRAP_CALL)
    return filter_targets(vm, as_trap(trap)->subject);
  const char *file = string_to_utf8(vm, line_of(trap)->file, NULL);
  return LIST(vm, string_from_c(vm, scratch_printf(vm, "%s:%u", file, breakpoint_line(trap))));
}
