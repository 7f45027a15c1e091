// Decides which events make lines of a trace, and at what depth.
//
// There is one Tracer, a hook client, for each destination, and one for each trace that judges
// calls as they end. All that it knows about a call is in the HookFrame, so it needs no repair
// after a jump. A call that is neither shown nor changes what is shown is refused, and gets no
// frame.
#include "hooks/core/criterion.h"
#include "hooks/core/filter.h"
#include "hooks/trace/flight.h"
#include "hooks/trace/selection.h"
#include "hooks/trace/summary.h"
#include "vm/api/code.h"
#include "vm/api/values.h"

// HookFrame.state. A tail call may change any of it.
typedef struct FrameState {
  Value depth;     // How many shown frames there are, up to and including this one.
  Value shown_by;  // The trace that showed a call in this frame, and will show its return; or #f.
  Value inside_by; // The trace that shows the loops and instructions of its procedure, or #f.
  Value scopes;    // The filters of #:within and #:under that are active, as a list.
  Value start;     // When it was first shown, in nanoseconds.
  Value lap_start; // When it last showed a tail call, likewise; or #f.
  Value procedure; // Of the last call that was shown in it.
  Value timed;     // Its newest TimedCall, or #f.
  // While a call binds its optional parameters, and has yet to be judged: a pair of the scopes that
  // it was made in and its arguments.
  Value waiting;
  Value paused; // The number of the pause during which calls above it start afresh, or #f.
} FrameState;

static const FrameState outside_all_frames = {
    .shown_by = VALUE_FALSE, .inside_by = VALUE_FALSE, .scopes = VALUE_NULL};

typedef struct Tracer {
  HookClient client; // See identity_of().
  // Roots.
  Value traces;    // Newest first; empty when it is detached, and free for reuse.
  Value cursor;    // The rest of them, while a predicate runs.
  FrameState next; // What admit_call() decided, for show_call(),
  Value stand_in;  // and what #:show gave, or VALUE_UNBOUND.

  bool has_looked_inside; // Some trace has, since it was attached.
  uint64_t idle_events;   // Seen outside every scope since a trace woke,
  uint64_t patience;      // and how many put the traces to sleep.
  struct Tracer *older;
} Tracer;

enum {
  FIRST_PATIENCE = 10000,
};

static FrameState *own_state(Value frame) {
  return (FrameState *)as_hook_frame(frame)->state;
}

static const FrameState *state_of(Value frame) {
  bool is_outside = frame == VALUE_FALSE || own_state(frame)->paused != VALUE_FALSE;
  return is_outside ? &outside_all_frames : own_state(frame);
}

static int64_t depth_of(Value frame) {
  return fixnum_value(state_of(frame)->depth);
}

static bool looks_inside(const Trace *trace) {
  return trace_has(trace, TRACE_LOOPS) || trace_has(trace, TRACE_INSTRUCTIONS);
}

// Scopes. What #:within and #:under let in is probed only from the first entry to one of their
// procedures, and until the program has stayed outside for a while: a while that doubles, so that
// going in and out does not keep the VM patching code.

static void set_awake(Vm *vm, Tracer *tracer, bool awake) {
  bool changed = false;
  for (Value rest = tracer->traces; is_pair(rest); rest = cdr(rest)) {
    Trace *trace = as_trace(car(rest));
    if (trace_has(trace, TRACE_WITHIN) || trace_has(trace, TRACE_UNDER)) {
      changed |= trace->awake != make_boolean(awake);
      trace->awake = make_boolean(awake);
    }
  }
  tracer->idle_events = 0;
  if (changed && !awake)
    tracer->patience *= 2;
  if (changed)
    hooks_reselect(vm);
}

// Another thread may be inside a scope while this one is not.
static void note_idleness(Vm *vm, Tracer *tracer, Value scopes) {
  if (scopes == VALUE_NULL && thread_count(vm) == 1 && ++tracer->idle_events > tracer->patience)
    set_awake(vm, tracer, false);
}

static Value enter_scopes(Vm *vm, Tracer *tracer, Value scopes) {
  const Value outer = scopes;
  for (Value rest = tracer->traces; is_pair(rest); rest = cdr(rest)) {
    for (TraceOption option = TRACE_WITHIN; option <= TRACE_UNDER; option++) {
      Value filter = as_trace(car(rest))->options[option];
      if (filter_has_procedure(filter, vm->procedure) && !is_scope_active(scopes, filter))
        scopes = cons(vm, filter, scopes);
    }
  }
  if (scopes != outer)
    set_awake(vm, tracer, true);
  return scopes;
}

// Selecting.

static unsigned select_points(UNUSED Vm *vm, HookClient *client, const Code *code) {
  const Tracer *tracer = (Tracer *)client;
  const unsigned most =
      PROBE_CALL | (tracer->has_looked_inside ? PROBE_LOOP | PROBE_INSTRUCTION : 0);
  unsigned points = 0;
  for (Value rest = tracer->traces; is_pair(rest) && points != most; rest = cdr(rest))
    if (trace_is_live(as_trace(car(rest))))
      points |= trace_points(as_trace(car(rest)), code);
  return points;
}

static bool waits_for_prologue(const Trace *trace, const Code *code) {
  return criterion_waits_for_prologue(trace->options[TRACE_WHEN], code) ||
         criterion_waits_for_prologue(trace->options[TRACE_SHOW], code);
}

static unsigned select_prologue_ends(UNUSED Vm *vm, HookClient *client, const Code *clause,
                                     uint32_t pc) {
  if (!ends_prologue(&clause->bytecode[pc]))
    return 0;
  for (Value rest = ((Tracer *)client)->traces; is_pair(rest); rest = cdr(rest)) {
    const Trace *trace = as_trace(car(rest));
    if (trace_is_live(trace) && waits_for_prologue(trace, clause) && trace_points(trace, clause))
      return PROBE_INSTRUCTION;
  }
  return 0;
}

// It may collect.
static bool meets_criterion(Vm *vm, const Trace *trace, const HookEvent *event) {
  return !trace_has(trace, TRACE_WHEN) ||
         criterion_holds(vm, trace->options[TRACE_WHEN], event->kind);
}

// Calls and returns.

// A tail call takes the place of the frame that makes it.
static int64_t depth_of_call(Value frame, bool tail) {
  return depth_of(tail ? as_hook_frame(frame)->parent : frame);
}

static void move_state(HookFrame *copy, const HookFrame *original) {
  ((FrameState *)copy->state)->depth +=
      make_fixnum(depth_of(copy->parent) - depth_of(original->parent));
}

// A call is judged as it is made, or else at the instruction that ends its prologue.
static bool selects_call(Vm *vm, const Trace *trace, const HookEvent *event) {
  Value frame = *event->frame;
  bool has_waited = event->kind == HOOK_INSTRUCTION;
  Value procedure = has_waited ? as_hook_frame(frame)->procedure : vm->procedure;
  Candidate candidate = {procedure_code(procedure), .procedure = procedure};
  return trace->hidden != procedure &&
         trace_selects(trace, candidate,
                       has_waited ? car(own_state(frame)->waiting) : state_of(frame)->scopes,
                       depth_of_call(frame, has_waited || event->tail));
}

// Finds the traces that show a call and its inside, and what stands for its arguments. It may
// collect.
static void judge_call(Vm *vm, Tracer *tracer, const HookEvent *event) {
  FrameState *next = &tracer->next;
  for (tracer->cursor = tracer->traces; is_pair(tracer->cursor);
       tracer->cursor = cdr(tracer->cursor)) {
    const Trace *trace = as_trace(car(tracer->cursor));
    bool takes_call = next->shown_by == VALUE_FALSE && trace_has(trace, TRACE_CALLS);
    bool takes_inside = next->inside_by == VALUE_FALSE && looks_inside(trace);
    if (!(takes_call || takes_inside) || !selects_call(vm, trace, event) ||
        !meets_criterion(vm, trace, event))
      continue;
    if (takes_call)
      next->shown_by = car(tracer->cursor);
    if (takes_inside)
      next->inside_by = car(tracer->cursor);
  }
  if (next->shown_by != VALUE_FALSE && trace_has(as_trace(next->shown_by), TRACE_SHOW))
    tracer->stand_in =
        criterion_result(vm, as_trace(next->shown_by)->options[TRACE_SHOW], event->kind);
}

static void forget_judgement(Tracer *tracer) {
  tracer->next.shown_by = tracer->next.inside_by = tracer->next.waiting = VALUE_FALSE;
  tracer->stand_in = VALUE_UNBOUND;
}

static bool admit_call(Vm *vm, HookClient *client, const HookEvent *event) {
  Tracer *tracer = (Tracer *)client;
  FrameState *next = &tracer->next;
  bool needs_frame = false;
  bool waits = false;
  for (Value rest = tracer->traces; is_pair(rest); rest = cdr(rest)) {
    const Trace *trace = as_trace(car(rest));
    // Without a frame, a call's loops would pass for those of a shown call that it is inside.
    needs_frame |= looks_inside(trace) && trace->hidden != vm->procedure;
    waits |=
        waits_for_prologue(trace, procedure_code(vm->procedure)) && selects_call(vm, trace, event);
  }
  forget_judgement(tracer);
  if (waits)
    next->waiting =
        cons(vm, state_of(*event->frame)->scopes, make_list(vm, vm->argument_count, vm->arguments));
  else
    judge_call(vm, tracer, event);
  Value scopes = state_of(*event->frame)->scopes;
  next->scopes = enter_scopes(vm, tracer, scopes);
  note_idleness(vm, tracer, next->scopes);
  return needs_frame || waits || next->shown_by != VALUE_FALSE || next->scopes != scopes;
}

static Lap end_lap(const FrameState *state, int64_t now) {
  Value start = state->lap_start != VALUE_FALSE ? state->lap_start : state->start;
  Value name = trace_label(as_trace(state->shown_by), state->procedure);
  return (Lap){true, name, now - fixnum_value(start)};
}

// Acts on the judgement of the call that `frame`, a root, is for.
static void show_judged_call(Vm *vm, Tracer *tracer, const Value *frame, size_t count,
                             const Value *arguments) {
  const FrameState *next = &tracer->next;
  FrameState *state = own_state(*frame);
  int64_t depth = depth_of(as_hook_frame(*frame)->parent);
  heap_store(vm, &state->inside_by, next->inside_by);
  heap_store(vm, &state->waiting, next->waiting);
  if (next->shown_by != VALUE_FALSE || next->inside_by != VALUE_FALSE)
    state->depth = make_fixnum(depth + 1);
  if (next->shown_by == VALUE_FALSE)
    return;
  if (trace_awaits_ends(as_trace(next->shown_by))) {
    heap_store(vm, &state->timed,
               timed_call_begin(vm, next->shown_by, state->timed, as_hook_frame(*frame)->procedure,
                                (ValueRow){count, arguments, NULL}, tracer->stand_in));
    heap_store(vm, &state->shown_by, next->shown_by);
    tracer->stand_in = VALUE_UNBOUND;
    return;
  }

  LineKind kind = state->shown_by != VALUE_FALSE ? LINE_TAIL_CALL : LINE_CALL;
  TraceLine line = tracer->stand_in == VALUE_UNBOUND
                       ? (TraceLine){kind, depth, count, .values = arguments}
                       : line_of_results(kind, depth, &tracer->stand_in);
  Value procedure = as_hook_frame(*frame)->procedure;
  line.code = procedure_code(procedure);
  line.name = trace_label(as_trace(next->shown_by), procedure);
  line.position = label_position(line.code);
  if (state->start != VALUE_FALSE)
    line.lap = end_lap(state, hooks_clock(vm));
  heap_store(vm, &state->shown_by, next->shown_by);
  heap_store(vm, &state->procedure, procedure);
  bool is_timed = line.lap.is_given || trace_has(as_trace(next->shown_by), TRACE_TIME);
  trace_show(vm, next->shown_by, &line);
  tracer->stand_in = VALUE_UNBOUND;
  if (is_timed) {
    state = own_state(*frame);
    *(line.lap.is_given ? &state->lap_start : &state->start) = make_fixnum(hooks_clock(vm));
  }
}

static void show_call(Vm *vm, HookClient *client, const HookEvent *event) {
  Tracer *tracer = (Tracer *)client;
  FrameState *state = own_state(*event->frame);
  heap_store(vm, &state->scopes, tracer->next.scopes);
  if (!event->tail)
    state->depth = make_fixnum(depth_of(as_hook_frame(*event->frame)->parent));
  show_judged_call(vm, tracer, event->frame, vm->argument_count, vm->arguments);
  tracer->next.waiting = VALUE_FALSE;
}

// Whether the instruction ends the prologue of the call that waits in the newest frame.
static bool ends_wait(Vm *vm, Value newest) {
  Frame frame;
  return is_pair(state_of(newest)->waiting) && frame_newest(vm, &frame) &&
         ends_prologue(&frame.clause->bytecode[frame.pc]) &&
         frame_register(vm, &frame, 0) == as_hook_frame(newest)->procedure;
}

static void show_waiting_call(Vm *vm, Tracer *tracer, const HookEvent *event) {
  forget_judgement(tracer);
  judge_call(vm, tracer, event);
  ARRAY(Value) arguments = {0};
  for (Value rest = cdr(own_state(*event->frame)->waiting); is_pair(rest); rest = cdr(rest))
    SCRATCH_PUSH(vm, arguments, car(rest));
  show_judged_call(vm, tracer, event->frame, arguments.count, arguments.items);
}

static void show_return(Vm *vm, UNUSED HookClient *client, const HookEvent *event) {
  const FrameState *state = state_of(*event->frame);
  if (state->shown_by == VALUE_FALSE)
    return;
  TraceLine line = line_of_results(LINE_RETURN, fixnum_value(state->depth) - 1, &vm->result);
  line.code = procedure_code(state->procedure);
  if (state->start != VALUE_FALSE) {
    int64_t now = hooks_clock(vm);
    line.nanoseconds = now - fixnum_value(state->start);
    if (state->lap_start != VALUE_FALSE)
      line.lap = end_lap(state, now);
  }
  trace_show(vm, state->shown_by, &line);
}

static void judge_return(Vm *vm, UNUSED HookClient *client, const HookEvent *event) {
  const FrameState *state = own_state(*event->frame);
  if (state->timed != VALUE_FALSE)
    timed_calls_return(vm, state->shown_by, state->timed, fixnum_value(state->depth) - 1);
}

static void judge_left_frame(Vm *vm, UNUSED HookClient *client, const HookEvent *event) {
  const FrameState *state = own_state(*event->frame);
  if (event->jump && state->timed != VALUE_FALSE)
    timed_calls_leave(vm, state->shown_by, state->timed, fixnum_value(state->depth) - 1);
}

// Loops and instructions.

// The trace that shows what `option` asks for in the newest frame, or #f.
static Value inside_trace(Vm *vm, Tracer *tracer, Value newest, const Frame *frame,
                          TraceOption option) {
  const Code *owner = code_owner(frame->code);
  const FrameState *state = state_of(newest);
  note_idleness(vm, tracer, state->scopes);
  if (newest != VALUE_FALSE && procedure_code(as_hook_frame(newest)->procedure) == owner) {
    bool shown = state->inside_by != VALUE_FALSE && trace_has(as_trace(state->inside_by), option);
    return shown ? state->inside_by : VALUE_FALSE;
  }
  // A top-level form, or a procedure that was called before the trace began.
  for (Value rest = tracer->traces; is_pair(rest); rest = cdr(rest)) {
    const Trace *trace = as_trace(car(rest));
    Candidate candidate = {owner, .procedure = VALUE_FALSE};
    if (trace_shows_inside(trace, option, owner) && !trace_has(trace, TRACE_WHEN) &&
        trace_selects(trace, candidate, state->scopes, depth_of(newest)))
      return car(rest);
  }
  return VALUE_FALSE;
}

static void show_instruction(Vm *vm, HookClient *client, const HookEvent *event) {
  if (ends_wait(vm, *event->frame))
    show_waiting_call(vm, (Tracer *)client, event);
  Frame frame;
  frame_newest(vm, &frame);
  Value trace = inside_trace(vm, (Tracer *)client, *event->frame, &frame, TRACE_INSTRUCTIONS);
  if (trace != VALUE_FALSE && position_is_user(vm, frame_position(&frame)))
    trace_show(vm, trace, &(TraceLine){LINE_INSTRUCTION, depth_of(*event->frame), .frame = &frame});
}

// A loop's variables come into scope just after its head.
static Value loop_variable_name(const Frame *frame, uint32_t index) {
  uint32_t pc = next_instruction(frame->clause, frame->pc);
  for (size_t i = 0; i < frame->clause->locals.count; i++) {
    const LocalName *local = &frame->clause->locals.items[i];
    if (local->index == index && local->start <= pc && pc < local->end)
      return local->name;
  }
  return VALUE_FALSE;
}

static void show_loop(Vm *vm, HookClient *client, const HookEvent *event) {
  Frame frame;
  frame_newest(vm, &frame);
  Value trace = inside_trace(vm, (Tracer *)client, *event->frame, &frame, TRACE_LOOPS);
  if (trace == VALUE_FALSE)
    return;
  size_t count = event->loop.count;
  Value *values = SCRATCH(vm, Value, count);
  Value *names = SCRATCH(vm, Value, count);
  for (size_t i = 0; i < count; i++) {
    values[i] = frame_register(vm, &frame, event->loop.first + i);
    names[i] = loop_variable_name(&frame, event->loop.first + i);
  }
  Value name = is_symbol(event->loop.name) ? event->loop.name : intern_c(vm, "do");
  trace_show(vm, trace,
             &(TraceLine){LINE_LOOP, depth_of(*event->frame), count, values, .name = name,
                          .names = names});
}

// Raises and jumps. A trace that is narrowed shows those alone that touch its frames.

static void show_notice(Vm *vm, const Tracer *tracer, const TraceLine *line, bool touches_frames) {
  for (Value rest = tracer->traces; is_pair(rest); rest = cdr(rest)) {
    const Trace *trace = as_trace(car(rest));
    bool narrowed = trace_has(trace, TRACE_ONLY) || trace_has(trace, TRACE_WITHIN) ||
                    trace_has(trace, TRACE_UNDER) || trace_has(trace, TRACE_MATCH) ||
                    trace_has(trace, TRACE_IN) || trace_has(trace, TRACE_WHEN) ||
                    line->depth >= trace_number(trace, TRACE_DEPTH);
    if (trace_is_live(trace) && !trace_awaits_ends(trace) && (touches_frames || !narrowed)) {
      trace_show(vm, car(rest), line);
      return;
    }
  }
}

static void show_raise(Vm *vm, HookClient *client, const HookEvent *event) {
  int64_t depth = depth_of(*event->frame);
  show_notice(vm, (Tracer *)client, &(TraceLine){LINE_RAISE, depth, 1, .values = event->condition},
              depth > 0);
}

static void show_jump(Vm *vm, HookClient *client, const HookEvent *event) {
  bool enters = event->transfer.entered > 0;
  if (enters)
    set_awake(vm, (Tracer *)client, true);
  int64_t depth = depth_of(*event->frame);
  TraceLine line = line_of_results(enters ? LINE_REENTRY : LINE_ESCAPE, depth, &vm->result);
  if (event->transfer.cause == TRANSFER_CONTINUATION)
    show_notice(vm, (Tracer *)client, &line, enters || (event->transfer.left > 0 && depth > 0));
  for (Value rest = ((Tracer *)client)->traces; is_pair(rest); rest = cdr(rest)) {
    const Trace *trace = as_trace(car(rest));
    if (trace->leaving == VALUE_TRUE && trace->paused == VALUE_FALSE) {
      trace_stop(vm, car(rest));
      hooks_check(vm, flight_show(vm, car(rest)));
    }
  }
}

// Pauses.

// `paused` has the first pause that is still on, or #f.
static void note_pause(Value *paused, const HookEvent *event) {
  Value number = make_fixnum(event->pause);
  if (event->kind == HOOK_PAUSE && *paused == VALUE_FALSE)
    *paused = number;
  else if (event->kind == HOOK_RESUME && *paused == number)
    *paused = VALUE_FALSE;
}

static void pause_or_resume(Vm *vm, HookClient *client, const HookEvent *event) {
  for (Value rest = ((Tracer *)client)->traces; is_pair(rest); rest = cdr(rest))
    if (as_trace(car(rest))->is_trap == VALUE_FALSE)
      note_pause(&as_trace(car(rest))->paused, event);
  if (*event->frame != VALUE_FALSE)
    note_pause(&own_state(*event->frame)->paused, event);
  hooks_reselect(vm);
}

// Starting and stopping. A predicate may stop its own trace, so a Tracer is reused, never freed.

static void destroy_tracers(UNUSED Vm *vm, void *state) {
  for (Tracer *tracer = *(Tracer **)state, *older; tracer; tracer = older) {
    older = tracer->older;
    free(tracer);
  }
}

// Traces with the same identity share a Tracer.
static Value identity_of(Value trace) {
  return trace_awaits_ends(as_trace(trace)) ? trace : as_trace(trace)->options[TRACE_PORT];
}

// The one that has this identity, or else one that is free.
static Tracer *find_tracer(Vm *vm, Value identity) {
  static const ExtensionClass class = {sizeof(Tracer *), destroy_tracers};
  Tracer **newest = vm_extension(vm, &class);
  Tracer *unused = NULL;
  for (Tracer *tracer = *newest; tracer; tracer = tracer->older) {
    if (tracer->traces == VALUE_NULL)
      unused = tracer;
    else if (tracer->client.identity == identity)
      return tracer;
  }
  if (unused)
    return unused;
  Tracer *tracer = must_allocate(sizeof *tracer);
  *tracer = (Tracer){.traces = VALUE_NULL, .older = *newest};
  *newest = tracer;
  heap_add_root(vm, &tracer->traces);
  heap_add_root(vm, &tracer->cursor);
  heap_add_root(vm, &tracer->next.shown_by);
  heap_add_root(vm, &tracer->next.inside_by);
  heap_add_root(vm, &tracer->next.scopes);
  heap_add_root(vm, &tracer->next.waiting);
  heap_add_root(vm, &tracer->stand_in);
  return tracer;
}

// A trace that names its procedures needs probes in no others, unless #:within has let them in.
static void reselect_for(Vm *vm, const Trace *trace) {
  bool is_confined =
      trace_has(trace, TRACE_WITHIN) ? trace->awake == VALUE_FALSE : trace_has(trace, TRACE_ONLY);
  if (!is_confined) {
    hooks_reselect(vm);
    return;
  }
  for (TraceOption option = TRACE_ONLY; option <= TRACE_UNDER; option++)
    hooks_reselect_filter(vm, trace->options[option]);
}

void trace_start(Vm *vm, Value value) {
  Trace *trace = as_trace(value);
  trace->leaving = VALUE_FALSE;
  if (trace->running == VALUE_TRUE)
    return;
  Tracer *tracer = find_tracer(vm, identity_of(value));
  bool attached = tracer->traces != VALUE_NULL;
  tracer->traces = cons(vm, value, tracer->traces);
  tracer->has_looked_inside = (attached && tracer->has_looked_inside) || looks_inside(trace);
  trace->running = VALUE_TRUE;
  if (attached) {
    reselect_for(vm, trace);
    return;
  }
  tracer->patience = FIRST_PATIENCE;
  tracer->client = (HookClient){
      .on = {[HOOK_APPLY] = show_call,
             [HOOK_RETURN] = trace_awaits_ends(trace) ? judge_return : show_return,
             [HOOK_POP_FRAME] = trace_awaits_ends(trace) ? judge_left_frame : NULL,
             [HOOK_INSTRUCTION] = show_instruction,
             [HOOK_LOOP] = show_loop,
             [HOOK_RAISE] = show_raise,
             [HOOK_JUMP] = show_jump,
             [HOOK_PAUSE] = pause_or_resume,
             [HOOK_RESUME] = pause_or_resume},
      .select = select_points,
      .select_at = select_prologue_ends,
      .admit = admit_call,
      .moved = move_state,
      .state_count = sizeof(FrameState) / sizeof(Value),
      .identity = identity_of(value),
  };
  if (trace_has(trace, TRACE_SUMMARY))
    summary_open(vm, value);
  hooks_attach(vm, &tracer->client);
}

void trace_stop(Vm *vm, Value value) {
  Trace *trace = as_trace(value);
  // The calls that are in progress are judged while the trace can still show them.
  if (trace->running == VALUE_TRUE && trace_awaits_ends(trace))
    hooks_detach(vm, &find_tracer(vm, value)->client);
  if (trace->running == VALUE_FALSE)
    return;
  trace->running = trace->paused = VALUE_FALSE;
  Tracer *tracer = find_tracer(vm, identity_of(value));
  if (car(tracer->traces) == value) {
    tracer->traces = cdr(tracer->traces);
  } else {
    Value before = tracer->traces;
    while (car(cdr(before)) != value)
      before = cdr(before);
    heap_store(vm, &as_pair(before)->cdr, cdr(cdr(before)));
  }
  if (tracer->traces == VALUE_NULL)
    hooks_detach(vm, &tracer->client);
  else
    reselect_for(vm, trace);
}

void trace_renew(Vm *vm, Value value) {
  Trace *trace = as_trace(value);
  bool was_silent = trace->running == VALUE_TRUE && !trace_is_live(trace);
  trace->lines = make_fixnum(0);
  if (was_silent)
    reselect_for(vm, trace);
}
