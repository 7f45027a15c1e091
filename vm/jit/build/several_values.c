// Returning and receiving several values in native code; vm/exec/values.h has the design.
#include "vm/exec/opcodes.h"
#include "vm/exec/values.h"
#include "vm/jit/build/flow.h"

static Receiver own_receiver(Builder *builder) {
  return receiver_of(current_origin(builder));
}

// Only the frame beneath this unit's can say what it takes, so a stub asks that as it returns. The
// `return` after the tail call is passed over, so a probe on it needs the built-in itself.
static Node *return_to_unknown_receiver(Builder *builder, Node *result) {
  if (!builder->clause->info[next_instruction(builder->clause, builder->pc)].probes)
    end_path(builder, new_node(builder, IR_RETURN_VALUES, 0, NODES(result)));
  return NULL;
}

Node *build_values(Builder *builder, uint32_t count, Node *const *items) {
  Receiver receiver = own_receiver(builder);
  if (count == 1 || receiver == RECEIVER_ONE)
    return count > 0 ? items[0] : NULL;
  if (count > MAX_OPEN_FIELDS)
    return NULL;
  Node *result = allocate(builder, make_header(TYPE_VALUES, count), IS_VALUES, count, items);
  return receiver == RECEIVER_ALL ? result : return_to_unknown_receiver(builder, result);
}

static Node *build_values_call(Builder *builder, const CallSite *call, UNUSED int variant) {
  return build_values(builder, call->count, call->arguments);
}

static Node *build_give(Builder *builder, const CallSite *call, UNUSED int variant) {
  Node *result = call->arguments[0];
  Receiver receiver = own_receiver(builder);
  if (receiver == RECEIVER_ALL || !(known_type(builder, result) & IS_VALUES))
    return result;
  if (receiver == RECEIVER_BENEATH)
    return return_to_unknown_receiver(builder, result);
  if (result->operation == IR_ALLOCATE)
    return known_content(builder, result, 0);
  return may_speculate(builder) ? checked_values(builder, result, 1)[0] : NULL;
}

Node **checked_values(Builder *builder, Node *result, uint32_t count) {
  Node **items = SCRATCH(builder->vm, Node *, count);
  if (count == 1) {
    guard(builder, negate(builder, test_type(builder, result, IS_VALUES)),
          "had another number of values");
    items[0] = result;
    return items;
  }
  Node *values = checked(builder, result, IS_VALUES);
  guard(builder,
        test(builder, TEST_EQ, length_of(builder, values), constant(builder, make_fixnum(count))),
        "had another number of values");
  for (uint32_t i = 0; i < count; i++)
    items[i] =
        load(builder, values, OFFSET(Vector, items, TAG_OBJECT) + i * (int64_t)sizeof(Value));
  return items;
}

// The vector that `let-values` takes its variables from.
static Node *build_spread(Builder *builder, const CallSite *call, UNUSED int variant) {
  int64_t count = fixnum_value(call->arguments[1]->value);
  if (call->arguments[2]->value != VALUE_FALSE || count > MAX_OPEN_FIELDS ||
      !may_speculate(builder))
    return NULL;
  return allocate(builder, make_header(TYPE_VECTOR, count), IS_VECTOR, count,
                  checked_values(builder, call->arguments[0], (uint32_t)count));
}

const OpenCoder several_values_coders[] = {
    {INTRINSIC_VALUES, ANY_COUNT, build_values_call, 0},
    {INTRINSIC_GIVE_VALUES, 1, build_give, 0},
    {INTRINSIC_SPREAD_VALUES, 4, build_spread, 0},
    {0},
};
