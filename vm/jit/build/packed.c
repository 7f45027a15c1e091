// The numbers in bytevectors, in the machine's byte order: those of SRFI 4 by their index, and
// those of R6RS by the index of their first byte. Floats stay unboxed.
#include "vm/array/root.h"
#include "vm/jit/build/builder.h"

static Node *number(Builder *builder, int64_t value) {
  return constant(builder, make_fixnum(value));
}

static Node *size_of(Builder *builder, ElementKind kind, int64_t change) {
  return number(builder, (int64_t)element_types[kind].size + change);
}

// How many whole elements a number of bytes holds.
static Node *in_elements(Builder *builder, Node *bytes, ElementKind kind) {
  int shift = __builtin_ctzll(element_types[kind].size);
  if (shift == 0)
    return bytes;
  if (is_constant(bytes))
    return number(builder, fixnum_value(bytes->value) >> shift);
  Node *count = add_node(builder, IR_SHIFT_RIGHT, IS_FIXNUM, NODES(bytes));
  count->number = shift;
  return count;
}

static Node *build_length(Builder *builder, const CallSite *call, int kind) {
  Node *bytes = length_of(builder, checked(builder, call->arguments[0], IS_BYTEVECTOR));
  Node *spare = add_node(builder, IR_BIT_AND, IS_FIXNUM, NODES(bytes, size_of(builder, kind, -1)));
  guard(builder, test(builder, TEST_EQ, spare, number(builder, 0)),
        "was given a bytevector with part of an element");
  return in_elements(builder, bytes, kind);
}

// These two check the arguments `bytevector index`, and give the index of the number's first byte.
// An index that is within a bytevector is too small for their arithmetic to overflow.

static Node *element_start(Builder *builder, const CallSite *call, ElementKind kind) {
  Node *bytes = length_of(builder, checked(builder, call->arguments[0], IS_BYTEVECTOR));
  Node *index = checked(builder, call->arguments[1], IS_FIXNUM);
  guard(builder, test(builder, TEST_BELOW, index, in_elements(builder, bytes, kind)),
        "had an index out of range");
  if (element_types[kind].size == 1)
    return index;
  return add_node(builder, IR_MULTIPLY, IS_FIXNUM, NODES(index, size_of(builder, kind, 0)));
}

static Node *byte_start(Builder *builder, const CallSite *call, ElementKind kind) {
  Node *object = checked(builder, call->arguments[0], IS_BYTEVECTOR);
  Node *first = checked(builder, call->arguments[1], IS_FIXNUM);
  guard_index(builder, object, first);
  if (element_types[kind].size > 1)
    guard_index(builder, object,
                add_node(builder, IR_ADD, IS_FIXNUM, NODES(first, size_of(builder, kind, -1))));
  return first;
}

static Node *load_number(Builder *builder, Node *object, Node *start, ElementKind kind) {
  bool is_float = element_types[kind].encoding == ENCODING_FLOAT;
  Node *node = add_node(builder, is_float ? IR_LOAD_FLOAT : IR_LOAD_INTEGER,
                        is_float ? IS_FLONUM : IS_FIXNUM, NODES(object, start));
  node->number = kind;
  if (kind == ELEMENT_U64 || kind == ELEMENT_S64) {
    node->state = state_before(builder);
    node->reason = "read an integer that is no fixnum";
  }
  return node;
}

static Node *checked_integer(Builder *builder, Node *value, Packing packing) {
  static const char reason[] = "had a number outside the usual range";
  Node *integer = checked(builder, value, IS_FIXNUM);
  bool is_signed = packing.encoding == ENCODING_SIGNED;
  int64_t limit = 0;
  if (packing.size < sizeof(uint64_t)) {
    limit = (int64_t)1 << (packing.size * CHAR_BIT - is_signed);
    guard(builder, test(builder, TEST_LESS, integer, number(builder, limit)), reason);
  }
  if (limit > 0 || !is_signed)
    guard(builder, test(builder, TEST_LESS, number(builder, is_signed ? -limit - 1 : -1), integer),
          reason);
  return integer;
}

static Node *store_number(Builder *builder, Node *object, Node *start, Node *value,
                          ElementKind kind) {
  Packing packing = element_packing(kind);
  bool is_float = packing.encoding == ENCODING_FLOAT;
  value =
      is_float ? unboxed(builder, value, IS_FAST_NUMBER) : checked_integer(builder, value, packing);
  add_node(builder, is_float ? IR_STORE_FLOAT : IR_STORE_INTEGER, 0, NODES(object, start, value))
      ->number = kind;
  return constant(builder, VALUE_UNSPECIFIED);
}

// A call with a third argument stores that.
static Node *access_at(Builder *builder, const CallSite *call, Node *start, ElementKind kind) {
  Node *object = boxed(builder, call->arguments[0]);
  return call->count == 2 ? load_number(builder, object, start, kind)
                          : store_number(builder, object, start, call->arguments[2], kind);
}

static Node *build_element_access(Builder *builder, const CallSite *call, int kind) {
  return access_at(builder, call, element_start(builder, call, kind), kind);
}

static Node *build_byte_access(Builder *builder, const CallSite *call, int kind) {
  return access_at(builder, call, byte_start(builder, call, kind), kind);
}

// The last argument names the byte order, which is guessed to be the machine's.
static Node *build_ordered_access(Builder *builder, const CallSite *call, int kind) {
  CallSite native = *call;
  Node *order = boxed(builder, call->arguments[--native.count]);
  Value name = intern_c(builder->vm, endianness_names[ENDIAN_NATIVE]);
  if (is_constant(order) && order->value != name)
    return NULL;
  guard(builder, test(builder, TEST_EQ, order, constant(builder, name)),
        "had another byte order than the machine's");
  return build_byte_access(builder, &native, kind);
}

// clang-format off
const OpenCoder packed_coders[] = {
#define X(KIND, name, encoding, size)                                       \
    {INTRINSIC_##KIND##_LENGTH, 1, build_length, ELEMENT_##KIND},           \
    {INTRINSIC_##KIND##_REF, 2, build_element_access, ELEMENT_##KIND},      \
    {INTRINSIC_##KIND##_SET, 3, build_element_access, ELEMENT_##KIND},      \
    {INTRINSIC_##KIND##_BYTE_REF, 2, build_byte_access, ELEMENT_##KIND},    \
    {INTRINSIC_##KIND##_BYTE_SET, 3, build_byte_access, ELEMENT_##KIND},    \
    {INTRINSIC_##KIND##_BYTE_REF, 3, build_ordered_access, ELEMENT_##KIND}, \
    {INTRINSIC_##KIND##_BYTE_SET, 4, build_ordered_access, ELEMENT_##KIND},
    REAL_ELEMENTS(X)
#undef X
    {0},
};
// clang-format on
