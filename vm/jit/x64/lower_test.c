// Lowering conditions, for branches, guards and boolean values.
#include "vm/jit/x64/lower.h"

// The jumps to take when a comparison holds, and when it does not.
typedef struct Jumps {
  ZydisMnemonic if_true;
  ZydisMnemonic if_false;
} Jumps;

static const Jumps equal = {ZYDIS_MNEMONIC_JZ, ZYDIS_MNEMONIC_JNZ};
static const Jumps unequal = {ZYDIS_MNEMONIC_JNZ, ZYDIS_MNEMONIC_JZ};
static const Jumps less = {ZYDIS_MNEMONIC_JL, ZYDIS_MNEMONIC_JNL};
static const Jumps greater = {ZYDIS_MNEMONIC_JNLE, ZYDIS_MNEMONIC_JLE};
static const Jumps below = {ZYDIS_MNEMONIC_JB, ZYDIS_MNEMONIC_JNB};
static const Jumps above = {ZYDIS_MNEMONIC_JNBE, ZYDIS_MNEMONIC_JBE};
static const Jumps not_below = {ZYDIS_MNEMONIC_JNB, ZYDIS_MNEMONIC_JB};

// Whether the inputs are compared the other way round, to have the constant second.
static bool is_swapped(const Node *node) {
  Test test = node->condition.test;
  return (test == TEST_LESS || test == TEST_BELOW) && is_constant(node->inputs[0]);
}

PreparedTest prepare_condition(Lowering *lowering, const Node *node) {
  uint32_t first = is_swapped(node);
  PreparedTest comparison = {node, reg(input_register(lowering, node, first)), {0}};
  if (node->condition.test == TEST_SAME)
    comparison.right = reg(input_register(lowering, node, 1));
  else if (node->input_count > 1)
    comparison.right = input_operand(lowering, node, !first);
  return comparison;
}

void test_tag(Assembler *as, Register value, unsigned tag) {
  if (tag != 0) {
    ASM(as, LEA, low_half(reg(RAX)), memory(value, -(int)tag));
    value = RAX;
  }
  ASM(as, TEST, low_byte(reg(value)), immediate(TAG_MASK));
}

// Jumps to `no` if the value is no object, and otherwise sets the zero flag if it has the type.
static void test_object(Assembler *as, Register value, ObjectType type, const CodeLabel *no) {
  test_tag(as, value, TAG_OBJECT);
  ASM(as, JNZ, to_label(no));
  ASM(as, CMP, low_byte(memory(value, -TAG_OBJECT)), immediate((int8_t)make_header(type, 0)));
}

void jump_unless_object(Assembler *as, Register value, ObjectType type, const CodeLabel *target) {
  test_object(as, value, type, target);
  ASM(as, JNZ, to_label(target));
}

void jump_if_object(Assembler *as, Register value, ObjectType type, const CodeLabel *target) {
  CodeLabel *other = new_label(as);
  test_object(as, value, type, other);
  ASM(as, JZ, to_label(target));
  bind_label(as, other);
}

void jump_unless_unique(Assembler *as, Register value, const CodeLabel *target) {
  CodeLabel *unique = new_label(as);
  test_tag(as, value, TAG_FLONUM); // NaNs are equivalent whatever their bits.
  ASM(as, JZ, to_label(target));
  ASM(as, TEST, low_byte(reg(value)), immediate(1));
  ASM(as, JZ, to_label(unique));
  jump_unless_object(as, value, TYPE_SYMBOL, target);
  bind_label(as, unique);
}

// Sets the carry flag if the object is a number.
static void test_object_is_number(Assembler *as, Register object) {
  _Static_assert(TYPE_COMPLEX - TYPE_FLONUM == 3, "the types of number are neighbours");
  ASM(as, MOVZX, low_half(reg(RAX)), low_byte(memory(object, -TAG_OBJECT)));
  ASM(as, SUB, reg(RAX), immediate((int64_t)make_header(TYPE_FLONUM, 0)));
  ASM(as, CMP, reg(RAX), immediate((TYPE_COMPLEX + 1 - TYPE_FLONUM) << TAG_BITS));
}

void jump_unless_eq_is_eqv(Assembler *as, Register value, const CodeLabel *target) {
  CodeLabel *is_so = new_label(as);
  test_tag(as, value, TAG_FLONUM);
  ASM(as, JZ, to_label(target));
  test_tag(as, value, TAG_OBJECT);
  ASM(as, JNZ, to_label(is_so));
  test_object_is_number(as, value);
  ASM(as, JB, to_label(target));
  bind_label(as, is_so);
}

static void test_flonum(Assembler *as, Register value, const CodeLabel *no) {
  CodeLabel *tested = new_label(as);
  test_tag(as, value, TAG_FLONUM);
  ASM(as, JZ, to_label(tested));
  test_object(as, value, TYPE_FLONUM, no);
  bind_label(as, tested);
}

static void test_type(Assembler *as, Register value, Type type, const CodeLabel *no) {
  switch (type) {
  case IS_FIXNUM:
    return test_tag(as, value, TAG_FIXNUM);
  case IS_PAIR:
    return test_tag(as, value, TAG_PAIR);
  case IS_PROCEDURE:
    return test_tag(as, value, TAG_CLOSURE);
  case IS_NULL:
    return ASM(as, CMP, reg(value), immediate(VALUE_NULL));
  case IS_FALSE:
    return ASM(as, CMP, reg(value), immediate(VALUE_FALSE));
  case IS_NIL:
    return ASM(as, CMP, reg(value), immediate(VALUE_NIL));
  case IS_FALSE_OR_NIL:
    return ASM(as, CMP, low_byte(reg(value)), immediate(FALSE_BYTE));
  case IS_TRUE:
    return ASM(as, CMP, reg(value), immediate(VALUE_TRUE));
  case IS_BOOLEAN:
    ASM(as, MOV, reg(RAX), reg(value));
    ASM(as, OR, reg(RAX), immediate(VALUE_TRUE ^ VALUE_FALSE));
    return ASM(as, CMP, reg(RAX), immediate(VALUE_TRUE));
  case IS_CHAR:
    return ASM(as, CMP, low_byte(reg(value)), immediate(CHAR_BYTE));
  case IS_VECTOR:
    return test_object(as, value, TYPE_VECTOR, no);
  case IS_STRING:
    return test_object(as, value, TYPE_STRING, no);
  case IS_BYTEVECTOR:
    return test_object(as, value, TYPE_BYTEVECTOR, no);
  case IS_VALUES:
    return test_object(as, value, TYPE_VALUES, no);
  case IS_COMPLEX:
    return test_object(as, value, TYPE_COMPLEX, no);
  case IS_SYMBOL:
    return test_object(as, value, TYPE_SYMBOL, no);
  case IS_RECORD:
    return test_object(as, value, TYPE_RECORD, no);
  case IS_FLONUM:
    return test_flonum(as, value, no);
  default:
    fatal("native code has no test for the type %#x", type);
  }
}

static Jumps test_number(Assembler *as, Register value, const CodeLabel *yes, const CodeLabel *no) {
  ASM(as, TEST, low_byte(reg(value)), immediate(TAG_MASK & ~(TAG_FIXNUM | TAG_FLONUM)));
  ASM(as, JZ, to_label(yes));
  test_tag(as, value, TAG_OBJECT);
  ASM(as, JNZ, to_label(no));
  test_object_is_number(as, value);
  return below;
}

// As is_eq(). Both operands are registers.
static void test_same(Assembler *as, Register left, Register right, const CodeLabel *yes,
                      const CodeLabel *no) {
  const int number = (int)offsetof(Flonum, number) - TAG_OBJECT;
  CodeLabel *boxed = begin_cold(as);
  jump_unless_object(as, right, TYPE_FLONUM, no);
  ASM(as, MOV, reg(RAX), memory(left, number));
  ASM(as, CMP, reg(RAX), memory(right, number));
  ASM(as, JZ, to_label(yes));
  ASM(as, JMP, to_label(no));
  end_cold(as);
  jump_if_object(as, left, TYPE_FLONUM, boxed);
  ASM(as, CMP, reg(left), reg(right));
}

// Compares the record type in RAX, and then each of its ancestors, with `wanted`.
static void test_ancestors(Assembler *as, Operand wanted, const CodeLabel *no) {
  CodeLabel *again = new_label(as);
  CodeLabel *climb = begin_cold(as);
  ASM(as, MOV, reg(RAX), memory(RAX, (int)offsetof(RecordType, parent) - TAG_OBJECT));
  ASM(as, CMP, reg(RAX), immediate(VALUE_FALSE));
  ASM(as, JNZ, to_label(again));
  ASM(as, JMP, to_label(no));
  end_cold(as);
  bind_label(as, again);
  ASM(as, CMP, reg(RAX), wanted);
  ASM(as, JNZ, to_label(climb));
}

// Sets the flags, unless it can tell the outcome sooner and jumps to `yes` or `no`.
static Jumps compare(Assembler *as, const PreparedTest *comparison, const CodeLabel *yes,
                     const CodeLabel *no) {
  const Node *node = comparison->node;
  Operand left = comparison->left;
  Operand right = comparison->right;
  switch (node->condition.test) {
  case TEST_TYPE:
    test_type(as, left.base, (Type)node->number, no);
    return equal;
  case TEST_EQ:
    ASM(as, CMP, left, right);
    return equal;
  case TEST_SAME:
    test_same(as, left.base, right.base, yes, no);
    return equal;
  case TEST_LESS:
    ASM(as, CMP, left, right);
    return is_swapped(node) ? greater : less;
  case TEST_BELOW:
    ASM(as, CMP, left, right);
    return is_swapped(node) ? above : below;
  case TEST_ODD:
    ASM(as, TEST, low_byte(left), immediate((int64_t)make_fixnum(1)));
    return unequal;
  case TEST_FLOAT_LESS: // A NaN sets the carry flag, so these ask whether `right` is above.
    ASM(as, UCOMISD, right, left);
    return above;
  case TEST_FLOAT_LESS_OR_EQUAL:
    ASM(as, UCOMISD, right, left);
    return not_below;
  case TEST_FLOAT_EQUAL:
    ASM(as, UCOMISD, left, right);
    ASM(as, JP, to_label(no));
    return equal;
  case TEST_NUMBER:
    return test_number(as, left.base, yes, no);
  case TEST_EXACT_INTEGER:
    test_tag(as, left.base, TAG_FIXNUM);
    ASM(as, JZ, to_label(yes));
    test_object(as, left.base, TYPE_BIGNUM, no);
    return equal;
  case TEST_RECORD:
    jump_unless_object(as, left.base, TYPE_RECORD, no);
    ASM(as, MOV, reg(RAX), memory(left.base, (int)offsetof(Record, type) - TAG_OBJECT));
    if (!is_constant(node->inputs[1]) ||
        record_type_has(node->inputs[1]->value, RECORDS_EXTENSIBLE))
      test_ancestors(as, right, no);
    else
      ASM(as, CMP, reg(RAX), right);
    return equal;
  case TEST_ACCEPTS:
    break;
  }
  ASM(as, MOV, reg(RAX), memory(left.base, (int)offsetof(Closure, code) - TAG_CLOSURE));
  ASM(as, TEST, low_half(memory(RAX, offsetof(Code, accepted_counts))),
      immediate((int32_t)(1U << node->number)));
  return unequal;
}

void jump_if(Lowering *lowering, const PreparedTest *comparison, bool sense,
             const CodeLabel *target) {
  Assembler *as = &lowering->as;
  bool if_holds = sense != comparison->node->condition.negated;
  CodeLabel *after = new_label(as);
  Jumps jumps = compare(as, comparison, if_holds ? target : after, if_holds ? after : target);
  assemble(as, if_holds ? jumps.if_true : jumps.if_false, (Operand[3]){to_label(target)});
  bind_label(as, after);
}

void lower_guard(Lowering *lowering, Node *node) {
  PreparedTest comparison = prepare_condition(lowering, node);
  jump_if(lowering, &comparison, false, exit_label(lowering, node));
}

void lower_test(Lowering *lowering, Node *node) {
  Assembler *as = &lowering->as;
  PreparedTest comparison = prepare_condition(lowering, node);
  Operand result = low_half(reg(result_register(lowering, node)));
  CodeLabel *done = new_label(as);
  ASM(as, MOV, result, immediate(VALUE_FALSE));
  jump_if(lowering, &comparison, false, done);
  ASM(as, MOV, result, immediate(VALUE_TRUE));
  bind_label(as, done);
}
