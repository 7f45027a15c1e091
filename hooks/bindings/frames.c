// Running handlers that are Scheme procedures, and the built-ins that read their frames.
//
// A frame is only the serial number of one run of a handler, and a place among that run's frames.
// So one that is kept too long can be told, and holds nothing stale. The event's own frame is a
// ticket (see value.h), and the others are records. The frames of `make-stack` have been copied, so
// their records hold the copy in the place of a serial number.
#include "hooks/bindings/frames.h"

#include "hooks/core/shown_frame.h"
#include "vm/api/code.h"
#include "vm/api/eval.h"
#include "vm/api/io.h"
#include "vm/api/run.h"
#include "vm/api/values.h"

// What is known of one frame. It is a heap object, like the next.
typedef struct FrameFacts {
  InternalHeader header;
  Value procedure; // #f if it was read from the stack.
  Value name;
  Value arguments;
  Value position; // A fixnum.
} FrameFacts;

// One run of a handler.
typedef struct Activation {
  InternalHeader header;
  Value serial;
  Value hook;    // Or #f.
  Value results; // A list for `return`; else #f.
  Value frames;  // A vector of FrameFacts: the event's own, and those of its callers read so far.
  Value complete;
  // Where the callers are. In a jump, the HookFrame of the first, or #f. Otherwise they are on the
  // stack, and this is the number of frames to pass over.
  Value callers;
} Activation;

enum {
  MOST_LAZY_ARGUMENTS = 6
};

// A call whose handler is running, and has not read its frame. Many never do, so until then no
// Activation is made.
typedef struct UnreadCall {
  Value procedure; // #f if there is none.
  Value serial;
  Value hook;
  Value count; // A fixnum.
  Value arguments[MOST_LAZY_ARGUMENTS];
} UnreadCall;

// Roots.
typedef struct SchemeHooks {
  UnreadCall unread;
  Value activation; // The innermost, or #f.
  Value frame_type;
  Value runner; // %run-hook, whose frame parts the handler's frames from the program's.
  int64_t last_serial;
} SchemeHooks;

typedef struct FrameRecord {
  Header header;
  Value type;
  Value serial;
  Value index;
} FrameRecord;

static void start_scheme_hooks(Vm *vm, SchemeHooks *hooks) {
  Value runner = system_value(vm, "%run-hook");
  Value fields = make_vector(vm, 2, intern_c(vm, "event"));
  as_vector(fields)->items[1] = intern_c(vm, "index");
  Value name = intern_c(vm, "frame");
  RecordType *type = allocate_record_type(vm, VALUE_FALSE, object_length(fields));
  type->name = name;
  type->field_names = fields;
  *hooks = (SchemeHooks){{.procedure = VALUE_FALSE}, VALUE_FALSE, tag_object(type), runner, 0};
  for (size_t i = 0; i < sizeof(UnreadCall) / sizeof(Value); i++)
    heap_add_root(vm, (Value *)&hooks->unread + i);
  heap_add_root(vm, &hooks->activation);
  heap_add_root(vm, &hooks->frame_type);
  heap_add_root(vm, &hooks->runner);
}

static inline SchemeHooks *scheme_hooks(Vm *vm) {
  static const ExtensionClass class = {sizeof(SchemeHooks), NULL};
  SchemeHooks *hooks = vm_extension(vm, &class);
  if (UNLIKELY(!hooks->frame_type))
    start_scheme_hooks(vm, hooks);
  return hooks;
}

// Gathering facts.

static Value make_facts(Vm *vm, Value procedure, Value name, Value arguments, Position position) {
  FrameFacts *facts = NEW_INTERNAL(vm, FrameFacts);
  facts->procedure = procedure;
  facts->name = name;
  facts->arguments = arguments;
  facts->position = make_fixnum((int64_t)position);
  return tag_object(facts);
}

static Value facts_of_call(Vm *vm, Value procedure, Value arguments) {
  const Code *code = procedure_code(procedure);
  return make_facts(vm, procedure, code->name, arguments, code->position);
}

static Value facts_of_stack_frame(Vm *vm, const Frame *frame) {
  const Code *owner = code_owner(frame->code);
  Value arguments = owner == frame->code ? frame_arguments(vm, frame) : VALUE_NULL;
  return make_facts(vm, VALUE_FALSE, owner->name, arguments, frame_position(frame));
}

static Value facts_of_event(Vm *vm, const HookEvent *event) {
  const HookFrame *hook_frame = as_hook_frame(*event->frame);
  Frame frame;
  if (event->kind == HOOK_APPLY)
    return facts_of_call(vm, vm->procedure, make_list(vm, vm->argument_count, vm->arguments));
  if (event->kind == HOOK_INSTRUCTION && frame_newest(vm, &frame))
    return facts_of_stack_frame(vm, &frame);
  if (hook_frame)
    return facts_of_call(vm, hook_frame->procedure, hook_frame->arguments);
  return make_facts(vm, VALUE_FALSE, VALUE_FALSE, VALUE_NULL, NO_POSITION);
}

// The frame of %run-hook, beneath which the program's own begin.
static Frame runner_frame(Vm *vm) {
  const Code *runner = procedure_code(scheme_hooks(vm)->runner);
  Frame frame;
  bool more = frame_newest(vm, &frame);
  while (more && frame.code != runner)
    more = frame_older(vm, &frame);
  return frame;
}

// Moves to the next frame that users know, once `skipped` has been counted down.
static bool next_caller(Vm *vm, Frame *frame, int64_t *skipped) {
  while (frame_older(vm, frame)) {
    if ((*skipped)-- <= 0 && is_visible_procedure(frame->code))
      return true;
  }
  return false;
}

// Each of these two writes up to `room` callers, and gives their number.

static size_t read_hook_frames(Vm *vm, Value first, Value *facts, size_t room) {
  size_t count = 0;
  for (const HookFrame *frame = as_hook_frame(first); frame && count < room;
       frame = as_hook_frame(frame->parent))
    facts[count++] = facts_of_call(vm, frame->procedure, frame->arguments);
  return count;
}

static size_t read_stack(Vm *vm, int64_t skipped, Value *facts, size_t room) {
  Frame frame = runner_frame(vm);
  size_t count = 0;
  while (count < room && next_caller(vm, &frame, &skipped))
    facts[count++] = facts_of_stack_frame(vm, &frame);
  return count;
}

// A walk cannot be resumed once the handler has run on, so each reads twice as far as the last.
static void read_more_callers(Vm *vm, Activation *activation) {
  size_t room = 2 * object_length(activation->frames);
  Value *facts = SCRATCH(vm, Value, room + 1);
  facts[0] = as_vector(activation->frames)->items[0];
  size_t count = is_fixnum(activation->callers)
                     ? read_stack(vm, fixnum_value(activation->callers), facts + 1, room)
                     : read_hook_frames(vm, activation->callers, facts + 1, room);
  Value frames = make_vector(vm, count + 1, VALUE_FALSE);
  memcpy(as_vector(frames)->items, facts, (count + 1) * sizeof *facts);
  heap_store(vm, &activation->frames, frames);
  activation->complete = make_boolean(count < room);
}

// Running handlers.

static Value make_frame_record(Vm *vm, Value serial, size_t index) {
  Value type = scheme_hooks(vm)->frame_type;
  FrameRecord *record = allocate_object(vm, TYPE_RECORD, FIELD_COUNT(FrameRecord));
  record->type = type;
  record->serial = serial;
  record->index = make_fixnum((int64_t)index);
  return tag_object(record);
}

static Value results_of_event(Vm *vm, const HookEvent *event) {
  return event->kind == HOOK_RETURN ? result_list(vm, vm->result) : VALUE_FALSE;
}

static Value callers_of_event(const HookEvent *event) {
  if (!event->jump)
    return make_fixnum(event->kind == HOOK_INSTRUCTION ? 1 : 0);
  return *event->frame == VALUE_FALSE ? VALUE_FALSE : as_hook_frame(*event->frame)->parent;
}

static Value make_activation(Vm *vm, Value serial, Value hook, Value facts,
                             const HookEvent *event) {
  Activation activation = {
      .serial = serial,
      .hook = hook,
      .results = results_of_event(vm, event),
      .frames = make_vector(vm, 1, facts),
      .complete = VALUE_FALSE,
      .callers = callers_of_event(event),
  };
  return COPY_TO_INTERNAL(vm, Activation, activation);
}

// The innermost run of a handler, or #f.
static Value running_activation(Vm *vm, SchemeHooks *hooks) {
  UnreadCall *call = &hooks->unread;
  if (call->procedure != VALUE_FALSE) {
    Value arguments = make_list(vm, (size_t)fixnum_value(call->count), call->arguments);
    hooks->activation =
        make_activation(vm, call->serial, call->hook, facts_of_call(vm, call->procedure, arguments),
                        &(HookEvent){.kind = HOOK_APPLY});
    call->procedure = VALUE_FALSE;
  }
  return hooks->activation;
}

static void run_handler(Vm *vm, const SchemeHooks *hooks, Value handler, Value detail) {
  Value arguments[] = {handler, make_ticket(hooks->last_serial), detail};
  hooks_call(vm, hooks->runner, COUNT_OF(arguments), arguments);
}

// No call is an event while a handler runs, so there is no outer activation to go back to.
static void run_for_call(Vm *vm, SchemeHooks *hooks, Value hook, Value handler, Value detail) {
  UnreadCall *call = &hooks->unread;
  ASSERT(call->procedure == VALUE_FALSE && hooks->activation == VALUE_FALSE);
  call->procedure = vm->procedure;
  call->serial = make_fixnum(++hooks->last_serial);
  call->hook = hook;
  call->count = make_fixnum((int64_t)vm->argument_count);
  for (size_t i = 0; i < MOST_LAZY_ARGUMENTS; i++)
    call->arguments[i] = i < vm->argument_count ? vm->arguments[i] : 0;
  run_handler(vm, hooks, handler, detail);
  *call = (UnreadCall){.procedure = VALUE_FALSE};
  hooks->activation = VALUE_FALSE;
}

void call_scheme_handler(Vm *vm, Value hook, Value handler, Value detail, const HookEvent *event) {
  SchemeHooks *hooks = scheme_hooks(vm);
  if (event->kind == HOOK_APPLY && vm->argument_count <= MOST_LAZY_ARGUMENTS)
    return run_for_call(vm, hooks, hook, handler, detail);
  Value outer = running_activation(vm, hooks); // Of a handler that is detaching this hook.
  Value serial = make_fixnum(++hooks->last_serial);
  hooks->activation = make_activation(vm, serial, hook, facts_of_event(vm, event), event);
  heap_add_root(vm, &outer);
  run_handler(vm, hooks, handler, detail);
  hooks->activation = outer;
  heap_remove_root(vm, &outer);
}

void prepare_scheme_handlers(Vm *vm) {
  scheme_hooks(vm);
}

Value running_hook(Vm *vm) {
  Value running = running_activation(vm, scheme_hooks(vm));
  return running == VALUE_FALSE ? VALUE_FALSE : ((Activation *)as_object(running))->hook;
}

// Reading frames.

static bool is_frame(Vm *vm, Value value) {
  return is_ticket(value) ||
         (is_record(value) && as_record(value)->type == scheme_hooks(vm)->frame_type);
}

// The run of a handler that argv[0] belongs to, and its place there.
static Activation *frame_argument(Vm *vm, const Value *argv, size_t *index) {
  if (!is_frame(vm, argv[0]))
    raise_wrong_type(vm, 0, argv[0], "a frame");
  const FrameRecord *record = is_ticket(argv[0]) ? NULL : as_object(argv[0]);
  Value serial = record ? record->serial : make_fixnum(ticket_serial(argv[0]));
  *index = record ? fixnum_value(record->index) : 0;
  if (has_type(serial, TYPE_INTERNAL))
    return as_object(serial);
  Value running = running_activation(vm, scheme_hooks(vm));
  if (running == VALUE_FALSE || ((Activation *)as_object(running))->serial != serial)
    raise_error(vm, ERROR_GENERAL, VALUE_NULL,
                "this frame is gone: a frame can be read only until its handler returns");
  return as_object(running);
}

static const FrameFacts *facts_argument(Vm *vm, const Value *argv) {
  size_t index;
  const Activation *activation = frame_argument(vm, argv, &index);
  return as_object(as_vector(activation->frames)->items[index]);
}

CONTROL_BUILTIN(frame_p, "frame?", 1, 1, "value", "Whether it is a frame that a hook was given.") {
  return make_boolean(is_frame(vm, argv[0]));
}

CONTROL_BUILTIN(frame_procedure_name, "frame-procedure-name", 1, 1, "frame",
                "The name of its procedure, or #f for an anonymous one.") {
  return facts_argument(vm, argv)->name;
}

CONTROL_BUILTIN(frame_arguments, "frame-arguments", 1, 1, "frame", "Its arguments, as a list.") {
  Value arguments = facts_argument(vm, argv)->arguments;
  size_t count = list_length(arguments);
  Value *items = SCRATCH(vm, Value, count);
  for (size_t i = 0; i < count; i++, arguments = cdr(arguments))
    items[i] = car(arguments);
  return make_list(vm, count, items);
}

CONTROL_BUILTIN(frame_source, "frame-source", 1, 1, "frame",
                "Where it is, as \"FILE:LINE:COLUMN\"; or #f for a built-in procedure.") {
  Position position = fixnum_value(facts_argument(vm, argv)->position);
  return position_is_user(vm, position) ? string_from_c(vm, position_text(vm, position))
                                        : VALUE_FALSE;
}

CONTROL_BUILTIN(frame_return_values, "frame-return-values", 1, 1, "frame",
                "The values that it returns, as a list. For the frame of a return event.") {
  size_t index;
  const Activation *activation = frame_argument(vm, argv, &index);
  if (activation->results == VALUE_FALSE || index > 0)
    raise_error(vm, ERROR_GENERAL, VALUE_NULL,
                "this frame is not returning: only that of a return event has values");
  return activation->results;
}

CONTROL_BUILTIN(frame_previous, "frame-previous", 1, 1, "frame",
                "The frame that it will return to, or #f.") {
  size_t index;
  Activation *activation = frame_argument(vm, argv, &index);
  index++;
  if (index == object_length(activation->frames) && activation->complete == VALUE_FALSE)
    read_more_callers(vm, activation);
  if (index >= object_length(activation->frames))
    return VALUE_FALSE;
  return make_frame_record(vm, activation->serial, index);
}

// For (system vm frame) and the traps.

CONTROL_BUILTIN(frame_is_newest, "%frame-is-newest?", 1, 1, "frame",
                "Whether it is the one that its handler was given.") {
  size_t index;
  frame_argument(vm, argv, &index);
  return make_boolean(index == 0);
}

CONTROL_BUILTIN(frame_procedure, "%frame-procedure", 1, 1, "frame",
                "The procedure of the frame of a call, a return or a jump; else #f.") {
  return facts_argument(vm, argv)->procedure;
}

static ShownVariables variables_on_stack(Vm *vm, const Activation *activation, size_t index) {
  Frame frame = runner_frame(vm);
  int64_t skipped = is_fixnum(activation->callers) ? fixnum_value(activation->callers) : 0;
  bool is_found = index > 0 || (skipped > 0 && frame_older(vm, &frame));
  for (; index > 0 && is_found; index--)
    is_found = next_caller(vm, &frame, &skipped);
  ShownFrame shown;
  ShownWalk walk = is_found ? begin_shown_walk(vm, &frame, 0) : (ShownWalk){0};
  return next_shown_frame(vm, &walk, &shown) ? frame_variables(vm, &shown) : (ShownVariables){0};
}

CONTROL_BUILTIN(frame_variables, "%frame-variables", 1, 1, "frame",
                "A list of (name . value), outermost first.") {
  size_t index;
  const Activation *activation = frame_argument(vm, argv, &index);
  const FrameFacts *facts = facts_argument(vm, argv);
  if (!is_fixnum(activation->serial))
    raise_error(vm, ERROR_GENERAL, VALUE_NULL, "the frames of make-stack keep no variables");
  ShownVariables variables = facts->procedure != VALUE_FALSE
                                 ? call_variables(vm, facts->procedure, facts->arguments)
                                 : variables_on_stack(vm, activation, index);
  ListBuilder list = EMPTY_LIST_BUILDER;
  for (size_t i = 0; i < variables.count; i++) {
    const ShownVariable *variable = &variables.items[i];
    if (!variable->is_helper)
      list_add(vm, &list, cons(vm, variable->name, variable->value));
  }
  return list.head;
}

// For make-stack; see hooks/scheme/stack.scm.

static Value facts_of_shown_frame(Vm *vm, const ShownFrame *shown) {
  Value arguments = shown_arguments(vm, shown);
  return make_facts(vm, VALUE_FALSE, shown->procedure->name,
                    arguments == VALUE_FALSE ? VALUE_NULL : arguments, shown_position(vm, shown));
}

CONTROL_BUILTIN(copy_frames, "%copy-frames", 2, 2, "continuation base",
                "A list of its frames, newest first, without those of the continuation `base`, if "
                "that is not #f.") {
  Frame frame;
  checked_argument(vm, argv, 0, is_continuation, "#t or a continuation");
  bool has_base = is_continuation(argv[1]) && frame_in_continuation(vm, argv[1], &frame);
  size_t floor = has_base ? frame.words_beneath + 1 : 0;
  ShownWalk walk = frame_in_continuation(vm, argv[0], &frame) ? begin_shown_walk(vm, &frame, floor)
                                                              : (ShownWalk){0};
  ListBuilder facts = EMPTY_LIST_BUILDER;
  for (ShownFrame shown; next_shown_frame(vm, &walk, &shown);)
    list_add(vm, &facts, facts_of_shown_frame(vm, &shown));
  Activation contents = {.hook = VALUE_FALSE,
                         .results = VALUE_FALSE,
                         .frames = vector_of_items(vm, facts.head),
                         .complete = VALUE_TRUE};
  Value copy = COPY_TO_INTERNAL(vm, Activation, contents);
  heap_store(vm, &((Activation *)as_object(copy))->serial, copy);
  ListBuilder records = EMPTY_LIST_BUILDER;
  for (size_t i = 0; i < walk.count; i++)
    list_add(vm, &records, make_frame_record(vm, copy, i));
  return records.head;
}

static bool is_width(Value value) {
  const int64_t widest = 10000;
  return is_fixnum(value) && fixnum_value(value) > 0 && fixnum_value(value) <= widest;
}

CONTROL_BUILTIN(frame_text, "%frame-text", 2, 2, "frame columns",
                "Its call, cut to that width, and its place.") {
  const FrameFacts *facts = facts_argument(vm, argv);
  Value name = facts->name == VALUE_FALSE ? intern_c(vm, "_") : facts->name;
  size_t columns =
      (size_t)fixnum_value(checked_argument(vm, argv, 1, is_width, "a width from 1 to 10000"));
  const char *text = bounded_text(vm, cons(vm, name, facts->arguments), columns);
  Position position = fixnum_value(facts->position);
  if (position_is_user(vm, position))
    text = scratch_printf(vm, "%s at %s", text, safe_text(vm, position_text(vm, position)));
  return string_from_c(vm, text);
}
