// The stepper, a hook client with two states.
//
// While it waits for a call, it probes one instruction: the one that follows the call. Recursion
// reaches that too, so the frame is told by its place on the stack. While it strides, it probes
// all of the user's code, and takes the first instruction that will do.
#include "hooks/debug/stepper.h"

#include "hooks/core/hooks.h"
#include "hooks/debug/stop_points.h"
#include "vm/api/code.h"
#include "vm/api/eval.h"

// A call that has yet to return. Code is known by its serial, since a jump may let it be freed.
typedef struct Awaited {
  uint64_t clause;
  uint32_t pc;
  uint32_t next_pc;
  // Inlined procedures share their caller's place, and get their own if they are deoptimised. So
  // the frame is known as the one that has `rank` frames, itself included, above these words.
  size_t words_beneath;
  size_t rank;
} Awaited;

typedef struct Stepper {
  HookClient client;
  ArrivalHandler *handler; // Null while there is no step.
  Arrival arrival;
  ThreadId thread; // The one that steps. The others run freely meanwhile.
  bool is_waiting;
  Awaited awaited;
  uint64_t only;         // The serial of the procedure to stride in; 0 for any.
  bool stays_in_program; // It strides only in the program's own file.
} Stepper;

static Stepper *get_stepper(Vm *vm) {
  static const ExtensionClass class = {sizeof(Stepper), NULL};
  return vm_extension(vm, &class);
}

static unsigned select_procedure(Vm *vm, HookClient *client, const Code *code) {
  const Stepper *stepper = (Stepper *)client;
  if (stepper->stays_in_program && position_source(code->position) != vm->front->program)
    return 0;
  bool is_chosen = !stepper->is_waiting && (!stepper->only || stepper->only == code->serial);
  return is_chosen ? PROBE_INSTRUCTION : 0;
}

static unsigned select_return(UNUSED Vm *vm, HookClient *client, const Code *clause, uint32_t pc) {
  const Stepper *stepper = (Stepper *)client;
  const Awaited *awaited = &stepper->awaited;
  bool is_chosen =
      stepper->is_waiting && clause->serial == awaited->clause && pc == awaited->next_pc;
  return is_chosen ? PROBE_INSTRUCTION : 0;
}

// That of the newest frame. It counts no further than it must to show that this is deeper.
static size_t newest_rank(Vm *vm, const Awaited *awaited) {
  size_t rank = 0;
  Frame frame;
  for (bool found = frame_newest(vm, &frame);
       found && frame.words_beneath >= awaited->words_beneath && rank <= awaited->rank;
       found = frame_older(vm, &frame))
    rank++;
  return rank;
}

static bool ends_stride(Vm *vm, Stride stride, const Frame *frame) {
  if (stride == STRIDE_RETURN)
    return true;
  if (!is_user_code(vm, code_owner(frame->code)))
    return false;
  return stride == STRIDE_INSTRUCTION ? position_is_user(vm, frame_position(frame))
                                      : is_stop_point(vm, frame->clause, frame->pc);
}

static void stop_waiting(Vm *vm, Stepper *stepper) {
  stepper->is_waiting = false;
  hooks_reselect(vm);
}

// A value that the caller ignores is in none of its registers.
static Value returned_value(Vm *vm, const Awaited *awaited, const Frame *caller) {
  Word index = caller->clause->bytecode[awaited->pc + CALL_RESULT];
  bool is_ignored = index >= caller->clause->info[caller->pc].registers;
  bool has_just_returned = caller->pc == next_instruction(caller->clause, awaited->pc);
  return is_ignored && has_just_returned ? vm->result : frame_register(vm, caller, index);
}

static void on_instruction(Vm *vm, HookClient *client, UNUSED const HookEvent *event) {
  Stepper *stepper = (Stepper *)client;
  const Awaited *awaited = &stepper->awaited;
  if (current_thread_id(vm) != stepper->thread) {
    if (!thread_find(vm, stepper->thread, &(ThreadInfo){0}))
      step_cancel(vm);
    return;
  }
  if (stepper->is_waiting && newest_rank(vm, awaited) > awaited->rank)
    return;
  Frame frame;
  frame_newest(vm, &frame);
  Arrival arrival = stepper->arrival;
  if (!ends_stride(vm, arrival.stride, &frame)) {
    if (stepper->is_waiting)
      stop_waiting(vm, stepper);
    return;
  }
  if (arrival.stride == STRIDE_RETURN)
    arrival.result = returned_value(vm, awaited, &frame);
  ArrivalHandler *handler = stepper->handler;
  step_cancel(vm);
  handler(vm, &arrival);
}

// A jump to the awaited call's own continuation is one way for that call to return.
static bool is_still_awaited(Vm *vm, const Awaited *awaited) {
  size_t rank = newest_rank(vm, awaited);
  Frame frame;
  return rank > awaited->rank ||
         (rank == awaited->rank && frame_newest(vm, &frame) &&
          frame.clause->serial == awaited->clause && frame.pc == awaited->pc);
}

static void on_jump(Vm *vm, HookClient *client, UNUSED const HookEvent *event) {
  Stepper *stepper = (Stepper *)client;
  if (!stepper->is_waiting || current_thread_id(vm) != stepper->thread ||
      is_still_awaited(vm, &stepper->awaited))
    return;
  stepper->arrival.has_jumped = true;
  if (stepper->arrival.stride == STRIDE_RETURN)
    stepper->arrival.stride = STRIDE_EXPRESSION;
  stop_waiting(vm, stepper);
}

static Awaited call_of(const Frame *caller) {
  Awaited awaited = {caller->clause->serial, caller->pc, caller->pc, caller->words_beneath, 1};
  do // A `loop` cannot be probed alone, and changes no register.
    awaited.next_pc = next_instruction(caller->clause, awaited.next_pc);
  while (caller->clause->bytecode[awaited.next_pc] == OP_LOOP);
  for (const Origin *origin = caller->origin; origin && origin->caller; origin = origin->caller)
    awaited.rank++;
  return awaited;
}

static void start(Vm *vm, Stepper plan) {
  step_cancel(vm);
  Stepper *stepper = get_stepper(vm);
  *stepper = plan;
  stepper->thread = current_thread_id(vm);
  stepper->client = (HookClient){
      .on = {[HOOK_INSTRUCTION] = on_instruction, [HOOK_JUMP] = on_jump},
      .select = select_procedure,
      .select_at = select_return,
      .selects_in_builtins = true,
  };
  hooks_attach(vm, &stepper->client);
}

void step_begin(Vm *vm, Stride stride, const Frame *caller, ArrivalHandler *handler) {
  Stepper plan = {.handler = handler, .arrival = {stride, VALUE_FALSE, false}};
  // A frame that waits for an exception handler, at an instruction that failed, is never resumed.
  plan.is_waiting = caller && is_call(caller->clause->bytecode[caller->pc]);
  if (plan.is_waiting) {
    plan.awaited = call_of(caller);
    // Attaching sets this probe anew, even if a breakpoint had it, so the caller is interpreted.
    probe_set_at(vm, caller->clause, plan.awaited.next_pc, 0);
  } else if (stride == STRIDE_RETURN) {
    plan.arrival.stride = STRIDE_EXPRESSION;
  }
  start(vm, plan);
}

void step_into(Vm *vm, const Code *procedure, ArrivalHandler *handler) {
  Arrival arrival = {STRIDE_EXPRESSION, VALUE_FALSE, false};
  start(vm, (Stepper){.handler = handler, .arrival = arrival, .only = procedure->serial});
}

void step_into_program(Vm *vm, ArrivalHandler *handler) {
  Arrival arrival = {STRIDE_EXPRESSION, VALUE_FALSE, false};
  start(vm, (Stepper){.handler = handler, .arrival = arrival, .stays_in_program = true});
}

void step_cancel(Vm *vm) {
  Stepper *stepper = get_stepper(vm);
  if (!stepper->handler)
    return;
  stepper->handler = NULL;
  hooks_detach(vm, &stepper->client);
}

bool step_is_under_way(Vm *vm) {
  return get_stepper(vm)->handler != NULL;
}
