// Breakpoints: one hook client, attached while any is enabled.
//
// A breakpoint holds a name or a line, never code, so it applies to whatever is compiled later. It
// probes the entry of its procedures, or the instructions that begin its line, and nothing else. A
// procedure with optional parameters counts as entered once they are bound. Each version of a file
// has its own line; see line_following.h.
#include "hooks/debug/breakpoints.h"

#include "hooks/core/attachments.h"
#include "hooks/core/criterion.h"
#include "hooks/core/filter.h"
#include "hooks/debug/line_following.h"
#include "hooks/debug/line_search.h"
#include "hooks/debug/stop_points.h"
#include "hooks/debug/traps.h"
#include "vm/api/code.h"
#include "vm/api/eval.h"
#include "vm/api/io.h"
#include "vm/api/run.h"
#include "vm/api/values.h"

enum {
  LOGGED_COLUMNS = 200
};

// The subject of a TRAP_CALL is a list of filters, all of which a procedure must be in. The first
// has the names; if it is empty, it stands for all of the user's procedures.

// The subject of a TRAP_LINE. Its place in a version of the file is a pair of fixnums: the source
// and the line, which is 0 if that version lacks the expression.
typedef struct Line {
  InternalHeader header;
  Value file;      // A string, as it was given.
  Value places;    // One for each version of that file,
  Value examined;  // among the sources up to this one.
  Value current;   // The place in the version that was compiled last,
  Value number;    // and its line; or if it has none, the last that there was.
  Value has_moved; // Since breakpoint_take_move() was last asked.
  Value message;   // Of a log point: a Criterion,
  Value port;      // and where it goes. Otherwise both are #f.
} Line;

typedef struct Breakpoints {
  HookClient client;
  CodeListener listener;
  bool is_attached;
  bool has_had_lines; // Until some breakpoint is at a line, no instruction need be looked up.
  StopHandler *stop;
  Value cursor; // The trap whose criterion or handler is running, and those after it. A root.
} Breakpoints;

const Option break_options[] = {
    [BREAK_WHEN] = BREAK_WHEN_OPTION,
    [BREAK_MATCH] = MATCH_OPTION,
    [BREAK_IN] = IN_OPTION,
    {0},
};

static void destroy_breakpoints(Vm *vm, void *state) {
  code_remove_listener(vm, &((Breakpoints *)state)->listener);
}

static Breakpoints *get_breakpoints(Vm *vm) {
  static const ExtensionClass class = {sizeof(Breakpoints), destroy_breakpoints};
  return vm_extension(vm, &class);
}

static Line *line_of(Value trap) {
  return as_object(as_trap(trap)->subject);
}

bool is_log_point(Value trap) {
  return trap_kind(trap) == TRAP_LINE && line_of(trap)->message != VALUE_FALSE;
}

static bool is_armed(Value trap, TrapKind kind) {
  return trap_kind(trap) == kind && trap_is_enabled(trap);
}

// Files.

static SourceId source_of_place(Value place) {
  return (SourceId)fixnum_value(car(place));
}

static uint32_t line_of_place(Value place) {
  return place == VALUE_FALSE ? 0 : (uint32_t)fixnum_value(cdr(place));
}

// Gives #f if the source is not of the trap's file.
static Value place_in(const Line *line, SourceId source) {
  Value rest = line->places;
  while (is_pair(rest) && source_of_place(car(rest)) != source)
    rest = cdr(rest);
  return is_pair(rest) ? car(rest) : VALUE_FALSE;
}

// The name that was given may fit several files, which are not versions of each other.
static bool can_be_followed(Vm *vm, Value place, SourceId source) {
  SourceId known = source_of_place(place);
  return line_of_place(place) > 0 && source_is_file(vm, known) &&
         is_source_of(vm, absolute_path(vm, source_path(vm, known)), source);
}

static uint32_t line_in_version(Vm *vm, const Line *line, SourceId source) {
  for (Value rest = cons(vm, line->current, line->places); is_pair(rest); rest = cdr(rest))
    if (can_be_followed(vm, car(rest), source))
      return follow_line(vm, source_of_place(car(rest)), line_of_place(car(rest)), source);
  return (uint32_t)fixnum_value(line->number);
}

static void examine_sources(Vm *vm, Line *line) {
  while (fixnum_value(line->examined) < newest_source(vm)) {
    line->examined += make_fixnum(1);
    SourceId source = (SourceId)fixnum_value(line->examined);
    if (place_in(line, source) != VALUE_FALSE ||
        !is_source_of(vm, string_to_utf8(vm, line->file, NULL), source))
      continue;
    Value place = cons(vm, make_fixnum(source), make_fixnum(line_in_version(vm, line, source)));
    heap_store(vm, &line->places, cons(vm, place, line->places));
  }
}

// The line that was chosen from the text, or from an earlier version, may turn out to have no code.
static void settle_place(Vm *vm, Value place, const Code *form) {
  LineSearch search = {source_of_place(place), line_of_place(place), 0, 0};
  if (search.wanted < position_line(form->position))
    return;
  search_code(vm, &search, form);
  if (search.wanted <= search.last)
    as_pair(place)->cdr = make_fixnum(search.nearest);
}

static void follow_form(Vm *vm, Line *line, const Code *form) {
  examine_sources(vm, line);
  Value place = place_in(line, position_source(form->position));
  if (place == VALUE_FALSE)
    return;
  settle_place(vm, place, form);
  if (line_of_place(place) != line_of_place(line->current))
    line->has_moved = VALUE_TRUE;
  heap_store(vm, &line->current, place);
  if (line_of_place(place) > 0)
    line->number = cdr(place);
}

// A form is announced before the procedures in it, but perhaps after its own probes were chosen.
static void note_form(Vm *vm, UNUSED CodeListener *listener, Code *code) {
  if (code->parent || !is_user_code(vm, code))
    return;
  for (Value rest = trap_list(vm); is_pair(rest); rest = cdr(rest)) {
    if (trap_kind(car(rest)) == TRAP_LINE)
      follow_form(vm, line_of(car(rest)), code);
  }
  reselect_code(vm, code);
}

// Choosing probes.

// `procedure` is #f if only the code is known.
static bool is_on_call(Value trap, const Code *code, Value procedure) {
  if (!is_armed(trap, TRAP_CALL))
    return false;
  for (Value rest = as_trap(trap)->subject; is_pair(rest); rest = cdr(rest)) {
    bool passes = car(rest) == VALUE_NULL    ? code_is_users(code) && !code->is_library
                  : procedure == VALUE_FALSE ? filter_has_code(car(rest), code)
                                             : filter_has_procedure(car(rest), procedure);
    if (!passes)
      return false;
  }
  return true;
}

static bool has_call_trap(Vm *vm, const Code *code) {
  for (Value rest = trap_list(vm); is_pair(rest); rest = cdr(rest))
    if (is_on_call(car(rest), code, VALUE_FALSE))
      return true;
  return false;
}

static unsigned select_calls(Vm *vm, UNUSED HookClient *client, const Code *code) {
  return !code->has_prologue && has_call_trap(vm, code) ? PROBE_CALL : 0;
}

static bool has_position(Value trap, Position position) {
  return position != NO_POSITION &&
         line_of_place(place_in(line_of(trap), position_source(position))) ==
             position_line(position);
}

static bool is_on_line(Value trap, Position position) {
  return is_armed(trap, TRAP_LINE) && has_position(trap, position);
}

static unsigned select_places(Vm *vm, HookClient *client, const Code *clause, uint32_t pc) {
  if (ends_prologue(&clause->bytecode[pc]))
    return has_call_trap(vm, clause) ? PROBE_INSTRUCTION : 0;
  if (!((Breakpoints *)client)->has_had_lines)
    return 0;
  for (Value rest = trap_list(vm); is_pair(rest); rest = cdr(rest))
    if (is_on_line(car(rest), clause->info[pc].position))
      return begins_line(vm, clause, pc) ? PROBE_INSTRUCTION : 0;
  return 0;
}

// Stopping.

static bool is_on_procedure(Value trap, Value procedure) {
  return is_on_call(trap, procedure_code(procedure), procedure);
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

// It may collect.
static bool meets_criterion(Vm *vm, Value trap, const HookEvent *event) {
  Value criterion = as_trap(trap)->detail;
  return criterion == VALUE_FALSE || criterion_holds(vm, criterion, event->kind);
}

typedef struct LogLine {
  Value parts;
  Port *port;
} LogLine;

static Value write_log_line(Vm *vm, void *context) {
  const LogLine *line = context;
  Sink text = scratch_sink(vm);
  for (Value rest = line->parts; is_pair(rest); rest = cdr(rest))
    sink_put(&text, is_string(car(rest)) ? string_to_utf8(vm, car(rest), NULL)
                                         : bounded_text(vm, car(rest), LOGGED_COLUMNS));
  port_printf(vm, line->port, "%s\n", sink_text(&text));
  return VALUE_UNSPECIFIED;
}

// `rest` is a root, whose first is the trap.
static void log_point(Vm *vm, const Value *rest, HookKind event) {
  Value parts = criterion_message(vm, line_of(car(*rest))->message, event);
  if (parts != VALUE_UNBOUND && trap_is_enabled(car(*rest)))
    vm_protect(vm, write_log_line, &(LogLine){parts, as_port(line_of(car(*rest))->port)});
}

static void try_each_trap(Vm *vm, HookClient *client, const HookEvent *original) {
  Breakpoints *breakpoints = (Breakpoints *)client;
  const Value no_frame = VALUE_FALSE; // The original may not outlive a trap that is deleted.
  const HookEvent event = {original->kind, .frame = &no_frame};
  Value *rest = &breakpoints->cursor;
  for (*rest = trap_list(vm); is_pair(*rest); *rest = cdr(*rest)) {
    if (!is_reached(vm, car(*rest), &event) || !meets_criterion(vm, car(*rest), &event) ||
        !trap_is_enabled(car(*rest)))
      continue;
    if (is_log_point(car(*rest)))
      log_point(vm, rest, event.kind);
    else if (breakpoints->stop)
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

static void reselect_if_on_line(Vm *vm, Code *code, void *trap) {
  for (const Code *clause = code; clause && is_user_code(vm, code_owner(code));
       clause = clause->next_clause) {
    for (uint32_t pc = 0; pc < clause->length; pc = next_instruction(clause, pc)) {
      if (has_position(*(Value *)trap, clause->info[pc].position)) {
        reselect_code(vm, code);
        return;
      }
    }
  }
}

static bool is_any_armed(Vm *vm) {
  for (Value rest = trap_list(vm); is_pair(rest); rest = cdr(rest))
    if (is_armed(car(rest), TRAP_CALL) || is_armed(car(rest), TRAP_LINE))
      return true;
  return false;
}

// A filter that has all the procedures of a TRAP_CALL.
static Value covering_filter(Value trap) {
  Value filters = as_trap(trap)->subject;
  return is_pair(car(filters)) || !is_pair(cdr(filters)) ? car(filters) : car(cdr(filters));
}

void breakpoint_changed(Vm *vm, Value trap) {
  Breakpoints *breakpoints = get_breakpoints(vm);
  bool is_needed = is_any_armed(vm);
  bool was_attached = breakpoints->is_attached;
  breakpoints->is_attached = is_needed;
  if (is_needed == was_attached && trap_kind(trap) == TRAP_CALL)
    hooks_reselect_filter(vm, covering_filter(trap));
  else if (is_needed == was_attached)
    code_for_each(vm, reselect_if_on_line, &trap);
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
}

static Value add_breakpoint(Vm *vm, TrapKind kind, Value subject, Value criterion) {
  Breakpoints *breakpoints = get_breakpoints(vm);
  if (!breakpoints->listener.made)
    start_breakpoints(vm, breakpoints);
  breakpoints->has_had_lines |= kind == TRAP_LINE;
  Value trap = trap_add(vm, kind, subject, criterion);
  if (criterion != VALUE_FALSE) {
    as_criterion(criterion)->trap = as_trap(trap)->number;
    as_trap(trap)->options =
        LIST(vm, intern_keyword(vm, "when", strlen("when")), criterion_datum(vm, criterion));
  }
  breakpoint_changed(vm, trap);
  return trap;
}

Value breakpoint_at_call(Vm *vm, Value targets, const OptionValues *options) {
  Value filters = VALUE_NULL;
  ListBuilder given = EMPTY_LIST_BUILDER;
  for (size_t i = BREAK_MATCH; i <= BREAK_IN; i++) {
    if (!option_given(options, i))
      continue;
    const Option *option = &break_options[i];
    filters = cons(vm, make_filter(vm, options->at[i]), filters);
    filter_check(vm, car(filters), options->place[i]);
    list_add(vm, &given, intern_keyword(vm, option->name, strlen(option->name)));
    list_add(vm, &given, option_as_given(vm, option, options->at[i]));
  }
  if (targets == VALUE_NULL && filters == VALUE_NULL)
    return VALUE_FALSE;
  Value trap = add_breakpoint(vm, TRAP_CALL, cons(vm, make_filter(vm, targets), filters),
                              option_value(options, BREAK_WHEN, VALUE_FALSE));
  as_trap(trap)->options = list_finish(&given, as_trap(trap)->options);
  return trap;
}

Value breakpoint_at_line(Vm *vm, const char *file, uint32_t line, Value criterion, Position place) {
  Value name = string_from_c(vm, file);
  LineSearch search = {latest_source_of(vm, file), line, 0, 0};
  if (!search.source)
    search.source = source_from_file(vm, file, place);
  search_source(vm, &search);
  if (search.nearest == 0)
    raise_error_at(vm, place, ERROR_GENERAL, LIST(vm, name), "there is no code to stop at in");
  Value current = cons(vm, make_fixnum(search.source), make_fixnum(search.nearest));
  Line *subject = NEW_INTERNAL(vm, Line);
  *subject = (Line){subject->header,
                    name,
                    LIST(vm, current),
                    make_fixnum(0),
                    current,
                    cdr(current),
                    .has_moved = VALUE_FALSE,
                    .message = VALUE_FALSE,
                    .port = VALUE_FALSE};
  examine_sources(vm, subject);
  return add_breakpoint(vm, TRAP_LINE, tag_object(subject), criterion);
}

void breakpoint_only_logs(Vm *vm, Value trap, Value message, Value port) {
  ASSERT(trap_kind(trap) == TRAP_LINE);
  as_criterion(message)->trap = as_trap(trap)->number;
  heap_store(vm, &line_of(trap)->message, message);
  heap_store(vm, &line_of(trap)->port, port);
}

uint32_t breakpoint_line(Value trap) {
  return (uint32_t)fixnum_value(line_of(trap)->number);
}

BreakpointMove breakpoint_take_move(Value trap) {
  if (trap_kind(trap) != TRAP_LINE || line_of(trap)->has_moved == VALUE_FALSE)
    return BREAKPOINT_UNMOVED;
  line_of(trap)->has_moved = VALUE_FALSE;
  return line_of_place(line_of(trap)->current) > 0 ? BREAKPOINT_MOVED : BREAKPOINT_LOST;
}

Value breakpoint_targets(Vm *vm, Value trap) {
  if (trap_kind(trap) == TRAP_CALL)
    return filter_targets(vm, car(as_trap(trap)->subject));
  const char *file = string_to_utf8(vm, line_of(trap)->file, NULL);
  return LIST(vm, string_from_c(vm, scratch_printf(vm, "%s:%u", file, breakpoint_line(trap))));
}
