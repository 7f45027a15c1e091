// The built-ins on data that native code does in place. Each checks all that the C function does,
// and leaves the reporting of any error to the interpreter.
#include "vm/exec/records.h"
#include "vm/jit/build/builder.h"

enum {
  FIRST_SURROGATE = 0xD800,
  BYTE_VALUES = 256,
};

Node *generic(Builder *builder, const CallSite *call, Shortcut shortcut) {
  bool is_test = shortcut >= SHORTCUT_LESS && shortcut <= SHORTCUT_IDENTITY;
  Node *inputs[] = {call->procedure, boxed(builder, call->arguments[0]),
                    call->count > 1 ? boxed(builder, call->arguments[1]) : NULL};
  Node *node =
      add_node(builder, IR_GENERIC, is_test ? IS_BOOLEAN : IS_ANYTHING, 1 + call->count, inputs);
  node->shortcut = shortcut;
  node->state = state_during_call(builder);
  return node;
}

static Node *build_generic(Builder *builder, const CallSite *call, int shortcut) {
  return generic(builder, call, shortcut);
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

// `by_identity` is the Type of the values that are equivalent only to themselves.
static Node *build_equivalence(Builder *builder, const CallSite *call, int by_identity) {
  Node *left = call->arguments[0];
  Node *right = call->arguments[1];
  if (is_subtype(known_type(builder, left), by_identity) ||
      is_subtype(known_type(builder, right), by_identity))
    return test(builder, TEST_EQ, boxed(builder, left), boxed(builder, right));
  return generic(builder, call, SHORTCUT_IDENTITY);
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

// `car`, `cdr` and their compositions, whose names say what to do.
static Node *build_pair_path(Builder *builder, const CallSite *call, const char *name) {
  size_t steps = strspn(name + 1, "ad");
  if (name[0] != 'c' || steps == 0 || strcmp(name + 1 + steps, "r") != 0)
    return NULL;
  Node *value = call->arguments[0];
  for (; steps > 0; steps--)
    value = load(builder, checked(builder, value, IS_PAIR), pair_offset(name[steps] == 'a'));
  return value;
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
  return type == IS_VECTOR ? IS_ANYTHING : type == IS_STRING ? IS_CHAR : IS_FIXNUM;
}

static Node *build_element(Builder *builder, const CallSite *call, int type) {
  Node *index = checked_index(builder, call, type);
  if (type == IS_VECTOR && is_constant(index)) {
    Node *known = known_content(builder, call->arguments[0], (size_t)fixnum_value(index->value));
    if (known)
      return known;
  }
  Node *node = add_node(builder, IR_LOAD_ELEMENT, element_type(type),
                        NODES(boxed(builder, call->arguments[0]), index));
  node->number = type;
  return node;
}

static Node *build_set_element(Builder *builder, const CallSite *call, int type) {
  Node *index = checked_index(builder, call, type);
  Node *value = checked(builder, call->arguments[2], element_type(type));
  if (type == IS_BYTEVECTOR)
    guard_below(builder, value, BYTE_VALUES);
  Node *node = add_node(builder, IR_STORE_ELEMENT, known_type(builder, value),
                        NODES(boxed(builder, call->arguments[0]), index, value));
  node->number = type;
  forget_contents(builder);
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

// Lowering fills the table by calling the built-in, which it finds in the constant.
static Node *build_table(Builder *builder, const CallSite *call, UNUSED int variant) {
  return is_constant(call->procedure) ? generic(builder, call, SHORTCUT_TABLE) : NULL;
}

static Node *build_char_order(Builder *builder, const CallSite *call, int order) {
  Node *left = checked(builder, call->arguments[0], IS_CHAR);
  Node *right = checked(builder, call->arguments[1], IS_CHAR);
  return compare_words(builder, order, left, right);
}

// Records. Each of their procedures is the only closure of its Code, and so a constant.

static Value record_detail(const CallSite *call, size_t index) {
  return as_closure(call->procedure->value)->free[index];
}

static Node *build_record(Builder *builder, const CallSite *call, UNUSED int variant) {
  Value type = record_detail(call, RECORD_PROCEDURE_TYPE);
  Value indices = record_detail(call, RECORD_PROCEDURE_FIELD);
  size_t count = 1 + object_length(as_record_type(type)->field_names);
  if (call->count != object_length(indices))
    return NULL;
  Node **fields = SCRATCH(builder->vm, Node *, count);
  for (size_t i = 0; i < count; i++)
    fields[i] = constant(builder, i == 0 ? type : VALUE_FALSE);
  for (uint32_t i = 0; i < call->count; i++)
    fields[1 + fixnum_value(as_vector(indices)->items[i])] = call->arguments[i];
  return allocate(builder, make_header(TYPE_RECORD, count), IS_RECORD, count, fields);
}

static Node *build_is_record(Builder *builder, const CallSite *call, UNUSED int variant) {
  return test_record(builder, call->arguments[0], record_detail(call, RECORD_PROCEDURE_TYPE));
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
    {"not", 1, build_has_type, IS_FALSE},
    {"null?", 1, build_has_type, IS_NULL},
    {"pair?", 1, build_has_type, IS_PAIR},
    {"symbol?", 1, build_has_type, IS_SYMBOL},
    {"string?", 1, build_has_type, IS_STRING},
    {"vector?", 1, build_has_type, IS_VECTOR},
    {"bytevector?", 1, build_has_type, IS_BYTEVECTOR},
    {"char?", 1, build_has_type, IS_CHAR},
    {"procedure?", 1, build_has_type, IS_PROCEDURE},
    {"boolean?", 1, build_has_type, IS_BOOLEAN},
    {"number?", 1, build_is_number, TEST_NUMBER},
    {"complex?", 1, build_is_number, TEST_NUMBER},
    {"exact-integer?", 1, build_is_number, TEST_EXACT_INTEGER},
    {"eof-object?", 1, build_is_eof, 0},
    {"eq?", 2, build_is_eq, 0},
    {"eqv?", 2, build_equivalence, IS_ANYTHING & ~(IS_FLONUM | IS_COMPLEX | IS_OTHER)},
    {"equal?", 2, build_equivalence, IS_FIXED},
    {"cons", 2, build_cons, 0},
    {"list", ANY_COUNT, build_list, 0},
    {"vector", ANY_COUNT, build_vector, 0},
    {"make-vector", ANY_COUNT, build_filled_vector, 0},
    {"%winders", 0, build_state, offsetof(Vm, dynamic.winders)},
    {"%set-winders!", 1, build_state, offsetof(Vm, dynamic.winders)},
    {"%handlers", 0, build_state, offsetof(Vm, dynamic.handlers)},
    {"%set-handlers!", 1, build_state, offsetof(Vm, dynamic.handlers)},
    {"%parameters", 0, build_state, offsetof(Vm, dynamic.parameters)},
    {"peek-char", 1, build_generic, SHORTCUT_PEEK_CHAR},
    {"read-char", 1, build_generic, SHORTCUT_READ_CHAR},
    {"write-char", 2, build_generic, SHORTCUT_WRITE_CHAR},
    {"char-alphabetic?", 1, build_table, 0},
    {"char-numeric?", 1, build_table, 0},
    {"char-whitespace?", 1, build_table, 0},
    {"char-upper-case?", 1, build_table, 0},
    {"char-lower-case?", 1, build_table, 0},
    {"char-upcase", 1, build_table, 0},
    {"char-downcase", 1, build_table, 0},
    {"digit-value", 1, build_table, 0},
    {"record constructor", ANY_COUNT, build_record, 0},
    {"record predicate", 1, build_is_record, 0},
    {0},
};

static const OpenCoder checking_coders[] = {
    {"error", ANY_COUNT, build_failure, 0},
    {"raise", 1, build_failure, 0},
    {"%wrong-type", ANY_COUNT, build_failure, 0},
    {"set-car!", 2, build_set_pair, true},
    {"set-cdr!", 2, build_set_pair, false},
    {"vector-length", 1, build_length, IS_VECTOR},
    {"vector-ref", 2, build_element, IS_VECTOR},
    {"vector-set!", 3, build_set_element, IS_VECTOR},
    {"string-length", 1, build_length, IS_STRING},
    {"string-ref", 2, build_element, IS_STRING},
    {"string-set!", 3, build_set_element, IS_STRING},
    {"bytevector-length", 1, build_length, IS_BYTEVECTOR},
    {"bytevector-u8-ref", 2, build_element, IS_BYTEVECTOR},
    {"bytevector-u8-set!", 3, build_set_element, IS_BYTEVECTOR},
    {"char->integer", 1, build_char_to_integer, 0},
    {"integer->char", 1, build_integer_to_char, 0},
    {"char=?", 2, build_char_order, SHORTCUT_EQUAL},
    {"char<?", 2, build_char_order, SHORTCUT_LESS},
    {"char>?", 2, build_char_order, SHORTCUT_GREATER},
    {"char<=?", 2, build_char_order, SHORTCUT_LESS_OR_EQUAL},
    {"char>=?", 2, build_char_order, SHORTCUT_GREATER_OR_EQUAL},
    {"record accessor", 1, build_field, false},
    {"record modifier", 2, build_field, true},
    {0},
};

static Node *try_coders(Builder *builder, const OpenCoder *coder, const char *name,
                        const CallSite *call) {
  for (; coder->name; coder++) {
    if ((coder->count == call->count || coder->count == ANY_COUNT) && coder->name[0] == name[0] &&
        strcmp(coder->name, name) == 0)
      return coder->build(builder, call, coder->variant);
  }
  return NULL;
}

Node *open_code(Builder *builder, const Code *builtin, const CallSite *call) {
  const char *name = builtin->builtin->name;
  Node *result = may_speculate(builder) ? build_pair_path(builder, call, name) : NULL;
  if (!result)
    result = try_coders(builder, unconditional_coders, name, call);
  if (!result && may_speculate(builder))
    result = try_coders(builder, complex_coders, name, call);
  if (!result)
    result = try_coders(builder, arithmetic_coders, name, call);
  if (!result)
    result = try_coders(builder, several_values_coders, name, call);
  if (!result && may_speculate(builder))
    result = try_coders(builder, checking_coders, name, call);
  return result;
}
