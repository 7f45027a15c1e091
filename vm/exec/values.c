// Finding the call that receives a result, and cutting the result to fit it.
#include "vm/exec/values.h"

#include "vm/exec/error.h"
#include "vm/exec/opcodes.h"
#include "vm/exec/stack.h"
#include "vm/object/make.h"

Receiver receiver_at(const Code *clause, uint32_t pc) {
  if (!is_call(clause->bytecode[pc]) || is_tail_call(clause->bytecode[pc]))
    return RECEIVER_BENEATH;
  return clause->info[pc].takes_all_values ? RECEIVER_ALL : RECEIVER_ONE;
}

Receiver receiver_of(const Origin *origin) {
  Receiver receiver = RECEIVER_BENEATH;
  for (; origin && receiver == RECEIVER_BENEATH; origin = origin->caller)
    receiver = receiver_at(origin->clause, origin->pc);
  return receiver;
}

// Return hooks and callers in C get every value. The driver cuts them once it has dropped a mark.
static Receiver receiver_in_frame(const StackCursor *cursor) {
  const InterpretedFrame *frame = (const InterpretedFrame *)cursor->slot;
  switch (cursor->site->kind) {
  case SITE_INTERPRETED:
    return receiver_at(frame->clause, interpreted_pc(frame));
  case SITE_NATIVE:
    return cursor->site->receiver;
  case SITE_NOTE:
    return RECEIVER_BENEATH;
  case SITE_MARK:
  case SITE_ENTRY:
    return RECEIVER_ALL;
  case SITE_UNDERFLOW:
    break;
  }
  UNREACHABLE();
}

// A plain built-in in tail position runs with its caller's frame still there, so the receiver may
// be one frame down.
static bool takes_one_value(const Vm *vm) {
  Receiver receiver = site_of(vm, *vm->sp)->receiver;
  if (site_of(vm, *vm->sp)->kind == SITE_NATIVE && receiver != RECEIVER_BENEATH)
    return receiver == RECEIVER_ONE;
  StackCursor cursor;
  receiver = RECEIVER_BENEATH;
  for (bool found = cursor_at_newest(vm, &cursor); found; found = cursor_advance(vm, &cursor)) {
    receiver = receiver_in_frame(&cursor);
    if (receiver != RECEIVER_BENEATH)
      break;
  }
  return receiver == RECEIVER_ONE;
}

static Value first_of(Vm *vm, size_t count, const Value *items) {
  if (count == 0)
    raise_error_at(vm, NO_POSITION, ERROR_GENERAL, VALUE_NULL, "expected 1 value, got 0");
  return items[0];
}

Value give_result(Vm *vm, Value result) {
  if (!is_values(result) || !takes_one_value(vm))
    return result;
  return first_of(vm, object_length(result), as_values(result)->items);
}

Value give_values(Vm *vm, size_t count, const Value *items) {
  if (count == 1 || takes_one_value(vm))
    return first_of(vm, count, items);
  return make_values(vm, count, items);
}

Value result_list(Vm *vm, Value result) {
  return make_list(vm, result_count(result),
                   is_values(result) ? as_values(result)->items : &result);
}
