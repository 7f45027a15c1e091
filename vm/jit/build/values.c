// Making nodes, and keeping track of what a path has shown about their values.
#include "vm/exec/opcodes.h"
#include "vm/jit/build/builder.h"
#include "vm/jit/unit/unit.h"

Type type_of(Value value) {
  static const Type object_types[OBJECT_TYPE_COUNT] = {
      [TYPE_VECTOR] = IS_VECTOR, [TYPE_STRING] = IS_STRING,   [TYPE_BYTEVECTOR] = IS_BYTEVECTOR,
      [TYPE_SYMBOL] = IS_SYMBOL, [TYPE_FLONUM] = IS_FLONUM,   [TYPE_RECORD] = IS_RECORD,
      [TYPE_VALUES] = IS_VALUES, [TYPE_COMPLEX] = IS_COMPLEX,
  };
  static const Type tag_types[TAG_MASK + 1] = {
      [TAG_FIXNUM] = IS_FIXNUM,
      [TAG_PAIR] = IS_PAIR,
      [TAG_FLONUM] = IS_FLONUM,
      [TAG_CLOSURE] = IS_PROCEDURE,
  };
  if (is_boolean(value))
    return value == VALUE_TRUE ? IS_TRUE : IS_FALSE;
  if (value == VALUE_NIL)
    return IS_NIL;
  if (value == VALUE_NULL || is_char(value))
    return value == VALUE_NULL ? IS_NULL : IS_CHAR;
  Type type = tag_of(value) == TAG_OBJECT ? object_types[header_type(object_header(value))]
                                          : tag_types[tag_of(value)];
  return type ? type : IS_OTHER;
}

const char *type_name(Type type) {
  static const char *const names[] = {"a fixnum",
                                      "a float",
                                      "a pair",
                                      "the empty list",
                                      "#f",
                                      "#t",
                                      "a character",
                                      "a procedure",
                                      "a vector",
                                      "a string",
                                      "a bytevector",
                                      "a symbol",
                                      "a record",
                                      "several values",
                                      "a complex number",
                                      "another kind of value"};
  return names[__builtin_ctz(type | IS_OTHER)];
}

// Nodes.

static const Origin *new_origin(Builder *builder, uint32_t pc) {
  Origin *origin = SCRATCH(builder->vm, Origin, 1);
  *origin = (Origin){builder->clause, pc, 0, builder->caller ? builder->caller->origin : NULL,
                     builder->tail_caller};
  return origin;
}

const Origin *current_origin(Builder *builder) {
  if (!builder->origin || builder->origin->pc != builder->pc)
    builder->origin = new_origin(builder, builder->pc);
  return builder->origin;
}

Node *new_node(Builder *builder, Operation operation, Type type, size_t count,
               Node *const *inputs) {
  Node *node = SCRATCH(builder->vm, Node, 1);
  node->operation = operation;
  node->type = type;
  node->unboxed = operation_flags[operation] & UNBOXED;
  node->input_count = (uint32_t)count;
  node->inputs = SCRATCH(builder->vm, Node *, count);
  for (size_t i = 0; i < count; i++)
    node->inputs[i] = inputs[i];
  node->origin = current_origin(builder);
  node->identity = node;
  return node;
}

Node *add_node(Builder *builder, Operation operation, Type type, size_t count,
               Node *const *inputs) {
  Node *node = new_node(builder, operation, type, count, inputs);
  SCRATCH_PUSH(builder->vm, builder->path->block->nodes, node);
  return node;
}

Node *constant(Builder *builder, Value value) {
  Node *node = new_node(builder, IR_CONSTANT, type_of(value), 0, NULL);
  node->value = value;
  return node;
}

// Frame states.

const FrameState *fullest_caller_state(const Builder *builder) {
  return builder->attempt->pauses == builder->entry_pauses ? builder->whole_caller
                                                           : builder->caller;
}

// Keeps the registers below `limit`: those in `live`, or if that is null, all that are there.
static FrameState *make_state(Builder *builder, uint32_t pc, const Bits *live, uint32_t limit) {
  const FrameState *caller = live ? builder->caller : fullest_caller_state(builder);
  uint32_t own = builder->clause->info[pc].registers;
  FrameState *state = SCRATCH(builder->vm, FrameState, 1);
  state->origin = pc == builder->pc ? current_origin(builder) : new_origin(builder, pc);
  state->register_count = state->count = own + (caller ? caller->count : 0);
  state->values = SCRATCH(builder->vm, Node *, state->count);
  for (uint32_t i = 0; i < limit; i++)
    state->values[i] = !live || bits_have(*live, i) ? builder->path->registers[i] : NULL;
  if (caller)
    memcpy(state->values + own, caller->values, caller->count * sizeof(Node *));
  return state;
}

const FrameState *state_at(Builder *builder, uint32_t pc) {
  FrameState *state = make_state(builder, pc, NULL, builder->clause->info[pc].registers);
  state->counted = builder->counted && pc == builder->pc;
  return state;
}

const FrameState *whole_state_during_call(Builder *builder) {
  return make_state(builder, builder->pc, NULL,
                    builder->clause->bytecode[builder->pc + CALL_RESULT]);
}

void drop_dead_variables(Builder *builder, uint32_t pc) {
  for (uint32_t i = 0; i < builder->clause->register_count; i++) {
    if (!bits_have(builder->live[pc], i))
      builder->path->registers[i] = NULL;
  }
}

const FrameState *state_before(Builder *builder) {
  if (!builder->state)
    builder->state = state_at(builder, builder->pc);
  return builder->state;
}

const FrameState *state_during_call(Builder *builder) {
  uint32_t pc = builder->pc;
  return make_state(builder, pc, &builder->live[next_instruction(builder->clause, pc)],
                    builder->clause->bytecode[pc + CALL_RESULT]);
}

bool may_speculate(const Builder *builder) {
  return builder->clause->info[builder->pc].failures < failure_limit(builder->clause);
}

// Facts.

static const Fact *find_fact(const Path *path, const Node *node) {
  for (uint32_t i = path->fact_count; i-- > 0;) {
    if (path->facts[i].node == node->identity)
      return &path->facts[i];
  }
  return NULL;
}

static Fact *fact_about(Builder *builder, const Node *node) {
  Path *path = builder->path;
  const Fact *known = find_fact(path, node);
  if (known)
    return &path->facts[known - path->facts];
  if (path->fact_count == MAX_FACTS)
    memmove(path->facts, path->facts + 1, --path->fact_count * sizeof(Fact));
  path->facts[path->fact_count] = (Fact){.node = node->identity, .type = node->type};
  return &path->facts[path->fact_count++];
}

Type known_type(const Builder *builder, const Node *node) {
  const Fact *fact = find_fact(builder->path, node);
  return fact ? fact->type : node->type;
}

void merge_facts(Path *path, const Path *other) {
  uint32_t kept = 0;
  for (uint32_t i = 0; i < path->fact_count; i++) {
    Fact fact = path->facts[i];
    const Fact *same = find_fact(other, fact.node);
    if (!same)
      continue;
    fact.type |= same->type;
    fact.record_type = fact.record_type == same->record_type ? fact.record_type : 0;
    fact.twin = fact.twin == same->twin ? fact.twin : NULL;
    fact.index = fact.index == same->index ? fact.index : NULL;
    path->facts[kept++] = fact;
  }
  path->fact_count = kept;
}

// Numbers' two forms.

Node *boxed(Builder *builder, Node *node) {
  if (!node->unboxed)
    return node;
  if (is_constant(node))
    return constant(builder, node->value);
  Fact *fact = fact_about(builder, node);
  if (!fact->twin)
    fact->twin = add_node(builder, IR_BOX_FLOAT, IS_FLONUM, NODES(node));
  return fact->twin;
}

Node *unboxed(Builder *builder, Node *node, Type accepted) {
  if (node->unboxed && accepted & IS_FLONUM)
    return node;
  Type type = known_type(builder, node);
  if (is_constant(node) && type & accepted) {
    // A fixnum's double is always immediate, so this allocates nothing.
    Value flonum =
        type == IS_FIXNUM ? flonum_encode((double)fixnum_value(node->value)) : node->value;
    Node *result = constant(builder, flonum);
    result->unboxed = true;
    return result;
  }
  const Fact *known = find_fact(builder->path, node);
  if (known && known->twin && is_subtype(type, accepted))
    return known->twin;

  Node *value = boxed(builder, node);
  Node *result = add_node(builder, IR_TO_FLOAT, IS_FLONUM, NODES(value));
  result->number = type & accepted ? type & accepted : accepted;
  result->state = is_subtype(type, accepted) ? NULL : state_before(builder);
  Fact *fact = fact_about(builder, value);
  fact->type &= accepted;
  fact->twin = result;
  return result;
}

// Tests.

static Node *add_test(Builder *builder, Test kind, size_t count, Node *const *inputs) {
  Node *node = add_node(builder, IR_TEST, IS_BOOLEAN, count, inputs);
  node->condition.test = kind;
  return node;
}

Node *test(Builder *builder, Test kind, Node *left, Node *right) {
  if (kind == TEST_BELOW && is_constant(left) && is_constant(right))
    return constant(builder, make_boolean(left->value < right->value));
  if (kind == TEST_EQ) {
    if (is_constant(left) && is_constant(right))
      return constant(builder, make_boolean(left->value == right->value));
    if (is_constant(left))
      return test(builder, kind, right, left);
    if (is_constant(right) && right->type & (IS_NULL | IS_BOOLEAN))
      return test_type(builder, left, right->type);
  }
  return add_test(builder, kind, right ? 2 : 1, (Node *[]){left, right});
}

Node *test_type(Builder *builder, Node *node, Type type) {
  Type known = known_type(builder, node);
  if (is_subtype(known, type) || !(known & type))
    return constant(builder, make_boolean(known & type));
  if (node->operation == IR_TEST && (type == IS_FALSE || type == IS_FALSE_OR_NIL)) {
    Node *opposite = add_test(builder, node->condition.test, node->input_count, node->inputs);
    opposite->condition.negated = !node->condition.negated;
    opposite->number = node->number;
    return opposite;
  }
  Node *result = add_test(builder, TEST_TYPE, NODES(node));
  result->number = type;
  return result;
}

// What is known of whether the node is a record of the type: a boolean, or VALUE_UNBOUND.
static Value known_to_be_record(const Builder *builder, const Node *node, Value record_type) {
  if (node->operation == IR_ALLOCATE && node->type == IS_RECORD && is_constant(node->inputs[0]))
    return make_boolean(record_type_extends(node->inputs[0]->value, record_type));
  const Fact *fact = find_fact(builder->path, node);
  if (fact && fact->record_type && record_type_extends(fact->record_type, record_type))
    return VALUE_TRUE;
  if (fact && fact->record_type && !record_type_extends(record_type, fact->record_type))
    return VALUE_FALSE;
  return VALUE_UNBOUND;
}

Node *test_record(Builder *builder, Node *node, Node *record_type) {
  Value known = is_constant(record_type) ? known_to_be_record(builder, node, record_type->value)
                                         : VALUE_UNBOUND;
  return known == VALUE_UNBOUND ? test(builder, TEST_RECORD, boxed(builder, node), record_type)
                                : constant(builder, known);
}

Node *negate(Builder *builder, Node *node) {
  return test_type(builder, node, IS_FALSE_OR_NIL);
}

Node *conditional(Builder *builder, Operation operation, Node *node) {
  if (node->operation != IR_TEST) {
    Node *result = new_node(builder, operation, 0, NODES(boxed(builder, node)));
    result->condition = (Condition){TEST_TYPE, true};
    result->number = IS_FALSE_OR_NIL;
    return result;
  }
  Node *result = new_node(builder, operation, 0, node->input_count, node->inputs);
  result->condition = node->condition;
  result->number = node->number;
  return result;
}

void assume(Builder *builder, const Node *node, bool outcome) {
  bool holds = outcome != node->condition.negated;
  if (is_constant(node->inputs[0]))
    return;
  if (node->condition.test == TEST_TYPE) {
    fact_about(builder, node->inputs[0])->type &= (Type)(holds ? node->number : ~node->number);
  } else if (node->condition.test == TEST_RECORD && holds) {
    Fact *fact = fact_about(builder, node->inputs[0]);
    fact->type &= IS_RECORD;
    if (is_constant(node->inputs[1]))
      fact->record_type = node->inputs[1]->value;
  }
}

void guard(Builder *builder, Node *node, const char *reason) {
  if (is_constant(node) && !counts_as_false(node->value))
    return;
  Node *check = conditional(builder, IR_GUARD, node);
  check->state = state_before(builder);
  check->reason = reason;
  SCRATCH_PUSH(builder->vm, builder->path->block->nodes, check);
  assume(builder, check, true);
}

Node *checked(Builder *builder, Node *node, Type type) {
  guard(builder, test_type(builder, node, type), NULL);
  return boxed(builder, node);
}

Node *length_of(Builder *builder, Node *object) {
  if (object->operation == IR_ALLOCATE)
    return constant(builder, make_fixnum(object->input_count));
  if (is_constant(object) && tag_of(object->value) == TAG_OBJECT)
    return constant(builder, make_fixnum((int64_t)object_length(object->value)));
  return add_node(builder, IR_LENGTH, IS_FIXNUM, NODES(object));
}

void guard_index(Builder *builder, Node *object, Node *index) {
  const Fact *known = find_fact(builder->path, object);
  if (known && known->index == index)
    return;
  guard(builder, test(builder, TEST_BELOW, index, length_of(builder, object)),
        "had an index out of range");
  if (!is_constant(object))
    fact_about(builder, object)->index = index;
}
