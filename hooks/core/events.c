// Turns what the VM's probes report into each client's events.
//
// A Mark's data is a list of every client's newest HookFrame, whether that belongs to the marked
// frame or to an older one. Neither is changed once the call has begun: a tail call replaces the
// mark. So the marks that a continuation restores say just where each client stood.
//
// Each kind of event goes to all clients before the next kind does. A handler may attach or detach
// clients and may collect, so loops index the registry afresh and keep values in roots.
#include "hooks/core/attachments.h"
#include "hooks/core/filter.h"
#include "vm/api/code.h"
#include "vm/api/observe.h"
#include "vm/api/values.h"

#define FOR_EACH_ATTACHMENT(attachment, registry)                        \
  for (size_t index = 0; index < (registry)->attachments.count; index++) \
    for (Attachment *attachment = (registry)->attachments.items[index];  \
         (attachment) && (attachment)->client; (attachment) = NULL)

static const InternalKind frame_kind = {"HookFrame"};

static bool handles(const Attachment *attachment, HookKind kind) {
  return attachment->client && attachment->client->on[kind];
}

static inline void deliver(Vm *vm, Attachment *attachment, HookEvent *event, Value frame) {
  HookClient *client = attachment->client;
  if (!handles(attachment, event->kind))
    return;
  attachment->subject = frame;
  event->frame = &attachment->subject;
  client->on[event->kind](vm, client, event);
  attachment->subject = VALUE_FALSE;
}

static void push_frame(Vm *vm, Attachment *attachment, Value frame, bool jump) {
  attachment->top = frame;
  if (handles(attachment, HOOK_PUSH_FRAME))
    deliver(vm, attachment, &(HookEvent){.kind = HOOK_PUSH_FRAME, .jump = jump}, frame);
}

static void pop_frame(Vm *vm, Attachment *attachment, bool jump) {
  Value frame = attachment->top;
  attachment->top = as_hook_frame(frame)->parent;
  if (handles(attachment, HOOK_POP_FRAME))
    deliver(vm, attachment, &(HookEvent){.kind = HOOK_POP_FRAME, .jump = jump}, frame);
}

void pop_all_frames(Vm *vm, Attachment *attachment) {
  while (attachment->top != VALUE_FALSE)
    pop_frame(vm, attachment, true);
}

// Whether the client's newest frame is the one that has the newest mark.
static bool owns_newest_mark(const Vm *vm, const Attachment *attachment) {
  const HookFrame *top = as_hook_frame(attachment->top);
  return top && top->mark_depth == as_mark(vm->dynamic.marks)->depth;
}

// Calls.

// The probe says that some client has chosen the procedure, so the only one need not be asked.
static bool admits_call(Vm *vm, Attachment *attachment, bool is_alone) {
  HookClient *client = attachment->client;
  if (!is_alone && !(client_points(vm, client, procedure_code(vm->procedure)) & PROBE_CALL))
    return false;
  if (client->only && !filter_has_procedure(client->only, vm->procedure))
    return false;
  HookEvent event = {.kind = HOOK_APPLY, .frame = &attachment->top, .tail = attachment->tail};
  return !client->admit || client->admit(vm, client, &event);
}

static Value make_frame(Vm *vm, Registry *registry, const Attachment *attachment) {
  const HookClient *client = attachment->client;
  size_t length = FIELD_COUNT(HookFrame) + client->state_count;
  const HookFrame *top = as_hook_frame(attachment->top);
  Value arguments =
      client->keeps_arguments ? make_list(vm, vm->argument_count, vm->arguments) : VALUE_FALSE;
  HookFrame *frame = allocate_internal(vm, &frame_kind, length);
  if (attachment->tail) {
    memcpy(frame, top, object_bytes(TYPE_INTERNAL, length));
  } else {
    frame->client = client->identity;
    frame->serial = make_fixnum(++registry->last_serial);
    frame->parent = attachment->top;
    frame->depth = make_fixnum(top ? fixnum_value(top->depth) + 1 : 1);
    frame->mark_depth = as_mark(vm->dynamic.marks)->depth;
    for (size_t i = 0; i < client->state_count; i++)
      frame->state[i] = VALUE_FALSE;
  }
  frame->procedure = vm->procedure;
  frame->arguments = arguments;
  return tag_object(frame);
}

// Gives the call a mark of its own, and each client that chose it a frame, in `target`.
static void mark_call(Vm *vm, Registry *registry, bool marked) {
  if (marked) {
    Mark *copy = allocate_object(vm, TYPE_MARK, FIELD_COUNT(Mark));
    *copy = *as_mark(vm->dynamic.marks);
    vm->dynamic.marks = tag_object(copy);
  } else {
    probe_mark_frame(vm);
  }
  Value frames = VALUE_NULL;
  FOR_EACH_ATTACHMENT(attachment, registry) {
    Value frame = attachment->top;
    if (attachment->chosen && attachment->has_frames)
      frame = attachment->target = make_frame(vm, registry, attachment);
    if (frame != VALUE_FALSE)
      frames = cons(vm, frame, frames);
  }
  heap_store(vm, &as_mark(vm->dynamic.marks)->data, frames);
}

static void on_call(Vm *vm) {
  Registry *registry = hook_registry(vm);
  if (registry->handling)
    return;
  bool marked = probe_frame_is_marked(vm);
  bool needs_mark = false;
  begin_handling(vm, registry);
  size_t known = registry->attachments.count; // Those that `admit` attaches miss this call.
  FOR_EACH_ATTACHMENT(attachment, registry) {
    attachment->tail = marked && owns_newest_mark(vm, attachment);
    attachment->chosen = index < known && admits_call(vm, attachment, known == 1);
    needs_mark |= attachment->chosen && attachment->has_frames;
  }
  if (needs_mark)
    mark_call(vm, registry, marked);
  FOR_EACH_ATTACHMENT(attachment, registry) {
    if (!attachment->chosen || !attachment->has_frames)
      continue;
    Value frame = attachment->target;
    attachment->target = VALUE_FALSE;
    if (attachment->tail)
      attachment->top = frame;
    else
      push_frame(vm, attachment, frame, false);
  }
  FOR_EACH_ATTACHMENT(attachment, registry) {
    HookEvent event = {.kind = HOOK_APPLY, .tail = attachment->tail};
    if (attachment->chosen)
      deliver(vm, attachment, &event, attachment->top);
  }
  end_handling(vm, registry, true);
}

static void on_return(Vm *vm) {
  Registry *registry = hook_registry(vm);
  if (registry->handling)
    return;
  begin_handling(vm, registry);
  FOR_EACH_ATTACHMENT(attachment, registry) {
    if (owns_newest_mark(vm, attachment))
      deliver(vm, attachment, &(HookEvent){.kind = HOOK_RETURN}, attachment->top);
  }
  FOR_EACH_ATTACHMENT(attachment, registry) {
    if (owns_newest_mark(vm, attachment))
      pop_frame(vm, attachment, false);
  }
  end_handling(vm, registry, true);
}

// Events inside a frame.

// A filter may name one closure, while the probes are on code that all its closures share. The
// frame of a wrapper does not say which closure made it, and so always passes.
static bool is_in_chosen_closure(Vm *vm, const HookClient *client, const Frame *frame) {
  if (!client->only || frame->code != code_owner(frame->code))
    return true;
  Value closure = frame_register(vm, frame, 0);
  return !is_procedure(closure) || filter_has_procedure(client->only, closure);
}

static void deliver_inside(Vm *vm, HookEvent *event, ProbePoint point) {
  Registry *registry = hook_registry(vm);
  Frame frame;
  if (registry->handling || !frame_newest(vm, &frame))
    return;
  begin_handling(vm, registry);
  FOR_EACH_ATTACHMENT(attachment, registry) {
    HookClient *client = attachment->client;
    attachment->chosen = (point & (client_points(vm, client, frame.code) |
                                   client_points_at(vm, client, frame.clause, frame.pc))) &&
                         is_in_chosen_closure(vm, client, &frame);
  }
  FOR_EACH_ATTACHMENT(attachment, registry) {
    if (attachment->chosen)
      deliver(vm, attachment, event, attachment->top);
  }
  end_handling(vm, registry, true);
}

static void on_instruction(Vm *vm) {
  deliver_inside(vm, &(HookEvent){.kind = HOOK_INSTRUCTION}, PROBE_INSTRUCTION);
}

static void on_loop(Vm *vm, Value name, uint32_t first, uint32_t count) {
  deliver_inside(vm, &(HookEvent){.kind = HOOK_LOOP, .loop = {name, first, count}}, PROBE_LOOP);
}

static void on_raise(Vm *vm, Value condition) {
  Registry *registry = hook_registry(vm);
  // At a limit of the VM, the delivery itself may raise. It is then over.
  if (sample_call_depth(vm) <= registry->call_depth)
    set_handling(vm, registry, 0);
  if (registry->handling)
    return;
  begin_handling(vm, registry);
  registry->condition = condition;
  HookEvent event = {.kind = HOOK_RAISE, .condition = &registry->condition};
  FOR_EACH_ATTACHMENT(attachment, registry) {
    deliver(vm, attachment, &event, attachment->top);
  }
  registry->condition = VALUE_FALSE;
  end_handling(vm, registry, true);
}

// Pauses.

static void deliver_pause(Vm *vm, Registry *registry, HookKind kind) {
  HookEvent event = {kind, .pause = registry->pauses};
  begin_handling(vm, registry);
  FOR_EACH_ATTACHMENT(attachment, registry) {
    deliver(vm, attachment, &event, attachment->top);
  }
  end_handling(vm, registry, false);
}

Pause hooks_pause(Vm *vm) {
  Registry *registry = hook_registry(vm);
  Pause pause = {usage_now_exactly(vm)};
  registry->pauses++;
  threads_hold(vm);
  deliver_pause(vm, registry, HOOK_PAUSE);
  return pause;
}

void hooks_resume(Vm *vm, Pause pause) {
  Registry *registry = hook_registry(vm);
  deliver_pause(vm, registry, HOOK_RESUME);
  threads_release(vm);
  registry->pauses--;
  usage_set_back(vm, pause.began);
}

// Jumps.

static Value frame_in_marks(Value marks, const HookClient *client) {
  if (marks == VALUE_NULL)
    return VALUE_FALSE;
  for (Value frames = as_mark(marks)->data; is_pair(frames); frames = cdr(frames))
    if (as_hook_frame(car(frames))->client == client->identity)
      return car(frames);
  return VALUE_FALSE;
}

static int64_t depth_of(Value frame) {
  return frame == VALUE_FALSE ? 0 : fixnum_value(as_hook_frame(frame)->depth);
}

static Value serial_of(Value frame) {
  return frame == VALUE_FALSE ? VALUE_FALSE : as_hook_frame(frame)->serial;
}

// Finds the way from the client's newest frame to the one that the live stack holds.
static void plan_jump(Vm *vm, Attachment *attachment) {
  Value from = attachment->top;
  Value to = attachment->target = frame_in_marks(vm->dynamic.marks, attachment->client);
  attachment->left = attachment->entered = 0;
  attachment->path = VALUE_NULL;
  while (serial_of(from) != serial_of(to)) {
    if (depth_of(from) >= depth_of(to)) {
      from = as_hook_frame(from)->parent;
      attachment->left++;
    } else {
      if (attachment->client->on[HOOK_PUSH_FRAME])
        attachment->path = cons(vm, to, attachment->path);
      to = as_hook_frame(to)->parent;
      attachment->entered++;
    }
  }
}

static void leave_frames(Vm *vm, Attachment *attachment) {
  for (size_t i = 0; i < attachment->left && attachment->client; i++)
    pop_frame(vm, attachment, true);
}

static void enter_frames(Vm *vm, Attachment *attachment) {
  while (attachment->path != VALUE_NULL && attachment->client) {
    Value frame = car(attachment->path);
    attachment->path = cdr(attachment->path);
    push_frame(vm, attachment, frame, true);
  }
  attachment->top = attachment->target;
  attachment->target = VALUE_FALSE;
}

void push_live_frames(Vm *vm, Attachment *attachment) {
  plan_jump(vm, attachment);
  enter_frames(vm, attachment);
}

// A jump that stays within the frames is still an abort to a client that watches everything.
static bool is_abort(const Attachment *attachment) {
  const HookClient *client = attachment->client;
  return attachment->left > 0 || (attachment->entered == 0 && !client->only && !client->select);
}

static void deliver_jump(Vm *vm, Attachment *attachment, HookKind kind, TransferCause cause) {
  HookEvent event = {kind, .jump = true,
                     .transfer = {cause, attachment->left, attachment->entered}};
  deliver(vm, attachment, &event, attachment->top);
}

static void on_transfer(Vm *vm, TransferCause cause) {
  Registry *registry = hook_registry(vm);
  if (registry->handling)
    return;
  FOR_EACH_ATTACHMENT(attachment, registry) {
    attachment->chosen = true;
    plan_jump(vm, attachment);
  }
  begin_handling(vm, registry);
  FOR_EACH_ATTACHMENT(attachment, registry) {
    if (attachment->chosen)
      deliver_jump(vm, attachment, HOOK_JUMP, cause);
  }
  FOR_EACH_ATTACHMENT(attachment, registry) {
    if (attachment->chosen && is_abort(attachment))
      deliver_jump(vm, attachment, HOOK_ABORT, cause);
  }
  FOR_EACH_ATTACHMENT(attachment, registry) {
    if (attachment->chosen)
      leave_frames(vm, attachment);
  }
  FOR_EACH_ATTACHMENT(attachment, registry) {
    if (attachment->chosen)
      enter_frames(vm, attachment);
  }
  end_handling(vm, registry, false);
}

// No frame is left or entered: each thread has its own, which wait for it.
static void on_switch(Vm *vm, Value *of_former, const Value *of_new) {
  if (hook_registry(vm)->attachments.count > 0)
    *of_former = make_fixnum(usage_switch_thread(vm, fixnum_value(*of_new)));
  FOR_EACH_ATTACHMENT(attachment, hook_registry(vm)) {
    attachment->top = frame_in_marks(vm->dynamic.marks, attachment->client);
  }
}

static Value move_frame(Vm *vm, const HookClient *client, Value original, const Mark *mark) {
  Value parent = frame_in_marks(mark->parent, client);
  size_t length = object_length(original);
  HookFrame *copy = allocate_internal(vm, &frame_kind, length);
  memcpy(copy, as_hook_frame(original), object_bytes(TYPE_INTERNAL, length));
  copy->serial = make_fixnum(++hook_registry(vm)->last_serial);
  copy->parent = parent;
  copy->depth = make_fixnum(depth_of(parent) + 1);
  copy->mark_depth = mark->depth;
  if (client->moved)
    client->moved(copy, as_hook_frame(original));
  return tag_object(copy);
}

static void on_move(Vm *vm, Mark *mark, Value original_depth) {
  Registry *registry = hook_registry(vm);
  Value frames = VALUE_NULL;
  FOR_EACH_ATTACHMENT(attachment, registry) {
    Value frame = frame_in_marks(tag_object(mark), attachment->client);
    if (frame != VALUE_FALSE && as_hook_frame(frame)->mark_depth == original_depth)
      frame = move_frame(vm, attachment->client, frame, mark);
    else
      frame = frame_in_marks(mark->parent, attachment->client);
    if (frame != VALUE_FALSE)
      frames = cons(vm, frame, frames);
  }
  mark->data = frames;
}

const ProbeHandlers hook_probe_handlers = {
    .call = on_call,
    .returned = on_return,
    .instruction = on_instruction,
    .loop = on_loop,
    .raised = on_raise,
    .transfer = on_transfer,
    .switched = on_switch,
    .moved = on_move,
};
