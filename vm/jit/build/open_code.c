// The built-ins on data that native code does in place. Each checks all that the C function does,
// and leaves the reporting of any error to the interpreter.
#include "vm/exec/records.h"
#include "vm/jit/build/builder.h"

enum {
  FIRST_SURROGATE = 0xD800,
  BYTE_VALUES = 256,
};

static Type type_of_result(Shortcut shortcut) {
  if (shortcut >= SHORTCUT_LESS && shortcut <= SHORTCUT_IS_EQUAL)
    return IS_BOOLEAN;
  if (shortcut >= SHORTCUT_MEMQ && shortcut <= SHORTCUT_ASSV)
    return IS_PAIR | IS_FALSE;
  return shortcut == SHORTCUT_LENGTH ? IS_FIXNUM : IS_ANYTHING;
}

Node *generic(Builder *builder, const CallSite *call, Shortcut shortcut) {
  Node *inputs[] = {call->procedure, boxed(builder, call->arguments[0]),
                    call->count > 1 ? boxed(builder, call->arguments[1]) : NULL};
  Node *node = add_node(builder, IR_GENERIC, type_of_result(shortcut), 1 + call->count, inputs);
  node->shortcut = shortcut;
  node->state = state_during_call(builder);
  return node;
}

// A custom port's procedures may run, and so may other threads while the port waits.
static Node *build_port_call(Builder *builder, const CallSite *call, int shortcut) {
  Node *node = generic(builder, call, shortcut);
  forget_memory(builder);
  return node;
}

// Lowering finds the built-in in the constant.
static Node *build_known_call(Builder *builder, const CallSite *call, int shortcut) {
  return is_constant(call->procedure) ? generic(builder, call, shortcut) : NULL;
}

static void guard_below(Builder *builder, Node *fixnum, int64_t limit) {
  guard(builder, test(builder, TEST_BELOW, fixnum, constant(builder, make_fixnum(limit))),
        "had a number outside the usual range");
}

// Predicates.

static Node *build_has_type(Builder *builder, const CallSite *call, int type) {
  return test_type(builder, call->arguments[0], type);
}

static Node *build_is_number(Builder *builder, const CallSite *call, int kind) {
  Type sure = kind == TEST_NUMBER ? IS_FAST_NUMBER | IS_COMPLEX : IS_FIXNUM;
  Type known = known_type(builder, call->arguments[0]);
  if (is_subtype(known, sure) || !(known & (sure | IS_OTHER)))
    return constant(builder, make_boolean(known & sure));
  return test(builder, kind, call->arguments[0], NULL);
}

static Node *build_is_eof(Builder *builder, const CallSite *call, UNUSED int variant) {
  return test(builder, TEST_EQ, boxed(builder, call->arguments[0]), constant(builder, VALUE_EOF));
}

static Node *build_is_eq(Builder *builder, const CallSite *call, UNUSED int variant) {
  Node *left = call->arguments[0];
  Node *right = call->arguments[1];
  bool may_be_floats = known_type(builder, left) & known_type(builder, right) & IS_FLONUM;
  return test(builder, may_be_floats ? TEST_SAME : TEST_EQ, boxed(builder, left),
              boxed(builder, right));
}

static Node *build_equivalence(Builder *builder, const CallSite *call, int shortcut) {
  Type by_identity =
      shortcut == SHORTCUT_IS_EQV ? IS_ANYTHING & ~(IS_FLONUM | IS_COMPLEX | IS_OTHER) : IS_FIXED;
  Node *left = call->arguments[0];
  Node *right = call->arguments[1];
  if (is_subtype(known_type(builder, left), by_identity) ||
      is_subtype(known_type(builder, right), by_identity))
    return test(builder, TEST_EQ, boxed(builder, left), boxed(builder, right));
  return generic(builder, call, shortcut);
}

// Pairs.

static int64_t pair_offset(bool is_car) {
  return is_car ? OFFSET(Pair, car, TAG_PAIR) : OFFSET(Pair, cdr, TAG_PAIR);
}

static Node *make_pair(Builder *builder, Node *first, Node *rest) {
  return allocate(builder, 0, IS_PAIR, NODES(first, rest));
}

static Node *build_cons(Builder *builder, const CallSite *call, UNUSED int variant) {
  return make_pair(builder, call->arguments[0], call->arguments[1]);
}

static Node *build_list(Builder *builder, const CallSite *call, UNUSED int variant) {
  if (call->count > MAX_OPEN_FIELDS)
    return NULL;
  Node *list = constant(builder, VALUE_NULL);
  for (uint32_t i = call->count; i-- > 0;)
    list = make_pair(builder, call->arguments[i], list);
  return list;
}

static Node *build_set_pair(Builder *builder, const CallSite *call, int is_car) {
  Node *pair = checked(builder, call->arguments[0], IS_PAIR);
  return store(builder, pair, pair_offset(is_car), call->arguments[1]);
}

// `car`, `cdr` and their compositions; intrinsics.h says how `steps` is numbered.
static Node *build_pair_path(Builder *builder, Node *value, unsigned steps) {
  if (steps == 1)
    return value;
  Node *pair = checked(builder, build_pair_path(builder, value, steps / 2), IS_PAIR);
  return load(builder, pair, pair_offset(steps % 2 == 0));
}

// Vectors, strings and bytevectors.

static Node *build_vector(Builder *builder, const CallSite *call, UNUSED int variant) {
  if (call->count > MAX_OPEN_FIELDS)
    return NULL;
  return allocate(builder, make_header(TYPE_VECTOR, call->count), IS_VECTOR, call->count,
                  call->arguments);
}

static Node *build_filled_vector(Builder *builder, const CallSite *call, UNUSED int variant) {
  const Node *length = call->arguments[0];
  if (!is_constant(length) || length->type != IS_FIXNUM ||
      length->value > make_fixnum(MAX_OPEN_FIELDS))
    return NULL;
  size_t count = (size_t)fixnum_value(length->value);
  Node *items[MAX_OPEN_FIELDS];
  for (size_t i = 0; i < count; i++)
    items[i] = call->count > 1 ? call->arguments[1] : constant(builder, VALUE_UNSPECIFIED);
  return allocate(builder, make_header(TYPE_VECTOR, count), IS_VECTOR, count, items);
}

static Node *build_length(Builder *builder, const CallSite *call, int type) {
  return length_of(builder, checked(builder, call->arguments[0], type));
}

static Node *checked_index(Builder *builder, const CallSite *call, Type type) {
  Node *object = checked(builder, call->arguments[0], type);
  Node *index = checked(builder, call->arguments[1], IS_FIXNUM);
  guard_index(builder, object, index);
  return index;
}

static Type element_type(Type type) {
  return type == IS_STRING ? IS_CHAR : IS_FIXNUM;
}

static Node *build_element(Builder *builder, const CallSite *call, int type) {
  Node *index = checked_index(builder, call, type);
  Node *object = boxed(builder, call->arguments[0]);
  if (type == IS_VECTOR)
    return load_item(builder, object, index);
  Node *node = add_node(builder, IR_LOAD_ELEMENT, element_type(type), NODES(object, index));
  node->number = type;
  return node;
}

static Node *build_set_element(Builder *builder, const CallSite *call, int type) {
  Node *index = checked_index(builder, call, type);
  Node *object = boxed(builder, call->arguments[0]);
  if (type == IS_VECTOR)
    return store_item(builder, object, index, call->arguments[2]);
  Node *value = checked(builder, call->arguments[2], element_type(type));
  if (type == IS_BYTEVECTOR)
    guard_below(builder, value, BYTE_VALUES);
  add_node(builder, IR_STORE_ELEMENT, known_type(builder, value), NODES(object, index, value))
      ->number = type;
  return constant(builder, VALUE_UNSPECIFIED);
}

// Characters.

static Node *build_char_to_integer(Builder *builder, const CallSite *call, UNUSED int variant) {
  Node *character = checked(builder, call->arguments[0], IS_CHAR);
  return add_node(builder, IR_CHAR_TO_FIXNUM, IS_FIXNUM, NODES(character));
}

static Node *build_integer_to_char(Builder *builder, const CallSite *call, UNUSED int variant) {
  Node *number = checked(builder, call->arguments[0], IS_FIXNUM);
  guard_below(builder, number, FIRST_SURROGATE);
  return add_node(builder, IR_FIXNUM_TO_CHAR, IS_CHAR, NODES(number));
}

static Node *build_char_order(Builder *builder, const CallSite *call, int order) {
  Node *left = checked(builder, call->arguments[0], IS_CHAR);
  Node *right = checked(builder, call->arguments[1], IS_CHAR);
  return compare_words(builder, order, left, right);
}

// Records.

// For what all the closures of a record procedure's Code have in common.
static Value record_detail(const CallSite *call, size_t index) {
  ASSERT(is_record_procedure_code(call->builtin));
  return as_closure(call->builtin->constants.items[0])->free[index];
}

static Node *record_type_of(Builder *builder, const CallSite *call) {
  if (is_constant(call->procedure))
    return constant(builder, as_closure(call->procedure->value)->free[RECORD_PROCEDURE_TYPE]);
  return load(builder, call->procedure, OFFSET(Closure, free[RECORD_PROCEDURE_TYPE], TAG_CLOSURE));
}

static Node *build_record(Builder *builder, const CallSite *call, UNUSED int variant) {
  Value indices = record_detail(call, RECORD_PROCEDURE_FIELD);
  size_t count = 1 + record_type_size(record_detail(call, RECORD_PROCEDURE_TYPE));
  if (call->count != object_length(indices))
    return NULL;
  Node **fields = SCRATCH(builder->vm, Node *, count);
  for (size_t i = 0; i < count; i++)
    fields[i] = i == 0 ? record_type_of(builder, call) : constant(builder, VALUE_FALSE);
  for (uint32_t i = 0; i < call->count; i++)
    fields[1 + fixnum_value(as_vector(indices)->items[i])] = call->arguments[i];
  return allocate(builder, make_header(TYPE_RECORD, count), IS_RECORD, count, fields);
}

static Node *build_is_record(Builder *builder, const CallSite *call, UNUSED int variant) {
  return test_record(builder, call->arguments[0], record_type_of(builder, call));
}

static Node *build_field(Builder *builder, const CallSite *call, int is_store) {
  guard(builder, build_is_record(builder, call, 0),
        "was given something other than its type of record");
  Node *record = boxed(builder, call->arguments[0]);
  int64_t offset = OFFSET(Record, fields, TAG_OBJECT) +
                   fixnum_value(record_detail(call, RECORD_PROCEDURE_FIELD)) * (int)sizeof(Value);
  return is_store ? store(builder, record, offset, call->arguments[1])
                  : load(builder, record, offset);
}

// The dynamic state.

static Node *build_state(Builder *builder, const CallSite *call, int offset) {
  Node *node = call->count == 0 ? add_node(builder, IR_LOAD_STATE, IS_PAIR | IS_NULL, 0, NULL)
                                : add_node(builder, IR_STORE_STATE, 0,
                                           NODES(boxed(builder, call->arguments[0])));
  node->number = offset;
  return call->count == 0 ? node : constant(builder, VALUE_UNSPECIFIED);
}

// Errors are taken not to happen, so that the paths to them cost the others nothing.
static Node *build_failure(Builder *builder, UNUSED const CallSite *call, UNUSED int variant) {
  if (builder->clause->info[builder->pc].failures > 0)
    return NULL;
  Block *block = builder->path->block;
  leave_for(builder, builder->pc);
  block->end->reason = "was reached for the first time";
  return NULL;
}

// These never guess, so they serve even where guesses have failed.
static const OpenCoder unconditional_coders[] = {
    {INTRINSIC_NOT, 1, build_has_type, IS_FALSE_OR_NIL},
    {INTRINSIC_IS_NULL, 1, build_has_type, IS_NULL},
    {INTRINSIC_IS_PAIR, 1, build_has_type, IS_PAIR},
    {INTRINSIC_IS_SYMBOL, 1, build_has_type, IS_SYMBOL},
    {INTRINSIC_IS_STRING, 1, build_has_type, IS_STRING},
    {INTRINSIC_IS_VECTOR, 1, build_has_type, IS_VECTOR},
    {INTRINSIC_IS_BYTEVECTOR, 1, build_has_type, IS_BYTEVECTOR},
    {INTRINSIC_IS_CHAR, 1, build_has_type, IS_CHAR},
    {INTRINSIC_IS_PROCEDURE, 1, build_has_type, IS_PROCEDURE},
    {INTRINSIC_IS_FIXNUM, 1, build_has_type, IS_FIXNUM},
    {INTRINSIC_IS_FLONUM, 1, build_has_type, IS_FLONUM},
    {INTRINSIC_IS_BOOLEAN, 1, build_has_type, IS_BOOLEAN},
    {INTRINSIC_IS_NUMBER, 1, build_is_number, TEST_NUMBER},
    {INTRINSIC_IS_EXACT_INTEGER, 1, build_is_number, TEST_EXACT_INTEGER},
    {INTRINSIC_IS_EOF_OBJECT, 1, build_is_eof, 0},
    {INTRINSIC_IS_EQ, 2, build_is_eq, 0},
    {INTRINSIC_IS_EQV, 2, build_equivalence, SHORTCUT_IS_EQV},
    {INTRINSIC_IS_EQUAL, 2, build_equivalence, SHORTCUT_IS_EQUAL},
    {INTRINSIC_CONS, 2, build_cons, 0},
    {INTRINSIC_LIST, ANY_COUNT, build_list, 0},
    {INTRINSIC_MEMQ, 2, build_known_call, SHORTCUT_MEMQ},
    {INTRINSIC_MEMV, 2, build_known_call, SHORTCUT_MEMV},
    {INTRINSIC_ASSQ, 2, build_known_call, SHORTCUT_ASSQ},
    {INTRINSIC_ASSV, 2, build_known_call, SHORTCUT_ASSV},
    {INTRINSIC_LENGTH, 1, build_known_call, SHORTCUT_LENGTH},
    {INTRINSIC_LIST_REF, 2, build_known_call, SHORTCUT_LIST_REF},
    {INTRINSIC_LIST_TAIL, 2, build_known_call, SHORTCUT_LIST_TAIL},
    {INTRINSIC_VECTOR, ANY_COUNT, build_vector, 0},
    {INTRINSIC_MAKE_VECTOR, ANY_COUNT, build_filled_vector, 0},
    {INTRINSIC_WINDERS, 0, build_state, offsetof(Vm, dynamic.winders)},
    {INTRINSIC_SET_WINDERS, 1, build_state, offsetof(Vm, dynamic.winders)},
    {INTRINSIC_HANDLERS, 0, build_state, offsetof(Vm, dynamic.handlers)},
    {INTRINSIC_SET_HANDLERS, 1, build_state, offsetof(Vm, dynamic.handlers)},
    {INTRINSIC_PARAMETERS, 0, build_state, offsetof(Vm, dynamic.parameters)},
    {INTRINSIC_PEEK_CHAR, 1, build_port_call, SHORTCUT_PEEK_CHAR},
    {INTRINSIC_READ_CHAR, 1, build_port_call, SHORTCUT_READ_CHAR},
    {INTRINSIC_WRITE_CHAR, 2, build_port_call, SHORTCUT_WRITE_CHAR},
    {INTRINSIC_CHAR_TABLE, 1, build_known_call, SHORTCUT_TABLE},
    {INTRINSIC_RECORD_CONSTRUCTOR, ANY_COUNT, build_record, 0},
    {INTRINSIC_RECORD_PREDICATE, 1, build_is_record, 0},
    {0},
};

static const OpenCoder checking_coders[] = {
    {INTRINSIC_FAILURE, ANY_COUNT, build_failure, 0},
    {INTRINSIC_SET_CAR, 2, build_set_pair, true},
    {INTRINSIC_SET_CDR, 2, build_set_pair, false},
    {INTRINSIC_VECTOR_LENGTH, 1, build_length, IS_VECTOR},
    {INTRINSIC_VECTOR_REF, 2, build_element, IS_VECTOR},
    {INTRINSIC_VECTOR_SET, 3, build_set_element, IS_VECTOR},
    {INTRINSIC_STRING_LENGTH, 1, build_length, IS_STRING},
    {INTRINSIC_STRING_REF, 2, build_element, IS_STRING},
    {INTRINSIC_STRING_SET, 3, build_set_element, IS_STRING},
    {INTRINSIC_BYTEVECTOR_LENGTH, 1, build_length, IS_BYTEVECTOR},
    {INTRINSIC_BYTEVECTOR_U8_REF, 2, build_element, IS_BYTEVECTOR},
    {INTRINSIC_BYTEVECTOR_U8_SET, 3, build_set_element, IS_BYTEVECTOR},
    {INTRINSIC_CHAR_TO_INTEGER, 1, build_char_to_integer, 0},
    {INTRINSIC_INTEGER_TO_CHAR, 1, build_integer_to_char, 0},
    {INTRINSIC_CHAR_EQUAL, 2, build_char_order, SHORTCUT_EQUAL},
    {INTRINSIC_CHAR_LESS, 2, build_char_order, SHORTCUT_LESS},
    {INTRINSIC_CHAR_GREATER, 2, build_char_order, SHORTCUT_GREATER},
    {INTRINSIC_CHAR_LESS_OR_EQUAL, 2, build_char_order, SHORTCUT_LESS_OR_EQUAL},
    {INTRINSIC_CHAR_GREATER_OR_EQUAL, 2, build_char_order, SHORTCUT_GREATER_OR_EQUAL},
    {INTRINSIC_RECORD_ACCESSOR, 1, build_field, false},
    {INTRINSIC_RECORD_MODIFIER, 2, build_field, true},
    {0},
};

static Node *try_coders(Builder *builder, const OpenCoder *coder, Intrinsic intrinsic,
                        const CallSite *call) {
  Node *result = NULL;
  for (; coder->intrinsic != NO_INTRINSIC && !result && builder->path; coder++) {
    if (coder->intrinsic == intrinsic && (coder->count == call->count || coder->count == ANY_COUNT))
      result = coder->build(builder, call, coder->variant);
  }
  return result;
}

Node *open_code(Builder *builder, const Code *builtin, CallSite *call) {
  call->builtin = builtin;
  Intrinsic intrinsic = builtin->builtin->intrinsic;
  bool speculates = may_speculate(builder);
  if (intrinsic > INTRINSIC_PAIR_PATH && speculates)
    return build_pair_path(builder, call->arguments[0], intrinsic - INTRINSIC_PAIR_PATH);
  const OpenCoder *const tables[] = {unconditional_coders,
                                     speculates ? complex_coders : NULL,
                                     arithmetic_coders,
                                     several_values_coders,
                                     goops_coders,
                                     speculates ? checking_coders : NULL,
                                     speculates ? packed_coders : NULL};
  Node *result = NULL;
  for (size_t i = 0; i < COUNT_OF(tables) && !result && builder->path; i++)
    result = tables[i] ? try_coders(builder, tables[i], intrinsic, call) : NULL;
  return result;
}
