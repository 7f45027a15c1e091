// Lowering loads, stores and allocation.
//
// Allocation needs no room check, as the nursery has addresses to spare. A check after it only
// asks for a collection at the next safepoint.
#include "vm/jit/x64/lower.h"

enum {
  ELEMENTS_OFFSET = sizeof(Header) - TAG_OBJECT
};

static Operand field_of(Lowering *lowering, const Node *node) {
  if (node->operation == IR_LOAD || node->operation == IR_STORE)
    return memory(input_register(lowering, node, 0), node->number);
  if (node->operation == IR_LOAD_STATE || node->operation == IR_STORE_STATE)
    return memory(VM_REGISTER, node->number);
  return memory(VM_REGISTER, (char *)&node->cell->value - (char *)lowering->as.vm);
}

void lower_load(Lowering *lowering, Node *node) {
  Operand field = field_of(lowering, node);
  bool has_object = node->input_count > 0;
  Register result = (has_object ? result_over_input : result_register)(lowering, node);
  ASM(&lowering->as, MOV, reg(result), field);
}

static void notice_heap_and_return(Lowering *lowering, const CodeLabel *back) {
  call_helper(lowering, lowering->stubs->notice_heap);
  ASM(&lowering->as, JMP, to_label(back));
}

// As heap_store() does.
static void emit_barrier(Lowering *lowering, Operand field, Register value) {
  Assembler *as = &lowering->as;
  CodeLabel *done = new_label(as);
  CodeLabel *remember = begin_cold(as);
  ASM(as, LEA, reg(RAX), field);
  ASM(as, MOV, reg(R11), VM_FIELD(remembered_top));
  ASM(as, MOV, memory(R11, 0), reg(RAX));
  ASM(as, ADD, reg(R11), immediate(sizeof(Value *)));
  ASM(as, MOV, VM_FIELD(remembered_top), reg(R11));
  ASM(as, CMP, reg(R11), VM_FIELD(remembered_check));
  ASM(as, JBE, to_label(done));
  notice_heap_and_return(lowering, done);
  end_cold(as);

  if (field.base != VM_REGISTER) {
    ASM(as, CMP, reg(field.base), VM_FIELD(fresh));
    ASM(as, JNB, to_label(done));
  }
  ASM(as, TEST, low_byte(reg(value)), immediate(1));
  ASM(as, JZ, to_label(done));
  ASM(as, CMP, reg(value), VM_FIELD(nursery));
  ASM(as, JNB, to_label(remember));
  bind_label(as, done);
}

// Stores the last input. A store's type is what is known of that.
static void store_field(Lowering *lowering, const Node *node, Operand field) {
  const Node *value = node->inputs[node->input_count - 1];
  if (is_subtype(node->type, IS_FIXED) || (is_constant(value) && !is_pointer(value->value))) {
    store_value(lowering, field, value);
    return;
  }
  Register source = input_register(lowering, node, node->input_count - 1);
  ASM(&lowering->as, MOV, field, reg(source));
  emit_barrier(lowering, field, source);
}

void lower_store(Lowering *lowering, Node *node) {
  store_field(lowering, node, field_of(lowering, node));
}

void lower_store_state(Lowering *lowering, Node *node) {
  store_value(lowering, field_of(lowering, node), node->inputs[0]);
}

// The shift leaves a header's top bits of type as the tag, and they are zero for the first few
// types.
void lower_length(Lowering *lowering, Node *node) {
  _Static_assert((TYPE_VECTOR | TYPE_STRING | TYPE_BYTEVECTOR | TYPE_VALUES) << TAG_BITS <
                     1 << (HEADER_LENGTH_SHIFT - TAG_BITS),
                 "a length must come out as a fixnum");
  Operand header = memory(input_register(lowering, node, 0), -TAG_OBJECT);
  Operand result = reg(result_register(lowering, node));
  ASM(&lowering->as, MOV, result, header);
  ASM(&lowering->as, SHR, result, immediate(HEADER_LENGTH_SHIFT - TAG_BITS));
}

// A fixnum index is already the offset of a vector's item. Others are scaled down in R11.
static Operand element_of(Lowering *lowering, const Node *node) {
  Assembler *as = &lowering->as;
  Register object = input_register(lowering, node, 0);
  const Node *index = node->inputs[1];
  if (node->number == IS_VECTOR && is_constant(index) && index->value < INT32_MAX / 2)
    return memory(object, ELEMENTS_OFFSET + (int64_t)index->value);
  Register offset = input_register(lowering, node, 1);
  if (node->number == IS_VECTOR)
    return indexed(object, offset, ELEMENTS_OFFSET);
  ASM(as, MOV, reg(R11), reg(offset));
  if (node->number == IS_STRING) {
    ASM(as, SHR, reg(R11), immediate(1));
    return indexed(object, R11, ELEMENTS_OFFSET);
  }
  ASM(as, SHR, reg(R11), immediate(TAG_BITS));
  ASM(as, ADD, reg(R11), memory(object, (int)offsetof(Bytevector, bytes) - TAG_OBJECT));
  return memory(R11, 0);
}

void lower_load_element(Lowering *lowering, Node *node) {
  Assembler *as = &lowering->as;
  Operand element = element_of(lowering, node);
  Operand result = reg(result_over_input(lowering, node));
  if (node->number == IS_VECTOR) {
    ASM(as, MOV, result, element);
  } else if (node->number == IS_STRING) {
    ASM(as, MOV, low_half(result), low_half(element));
    ASM(as, SHL, result, immediate(IMMEDIATE_SHIFT));
    ASM(as, OR, result, immediate(CHAR_BYTE));
  } else {
    ASM(as, MOVZX, low_half(result), low_byte(element));
    ASM(as, SHL, result, immediate(TAG_BITS));
  }
}

void lower_store_element(Lowering *lowering, Node *node) {
  Assembler *as = &lowering->as;
  Operand element = element_of(lowering, node);
  if (node->number == IS_VECTOR) {
    store_field(lowering, node, element);
    return;
  }
  store_value(lowering, reg(RAX), node->inputs[2]);
  if (node->number == IS_STRING) {
    ASM(as, SHR, reg(RAX), immediate(IMMEDIATE_SHIFT));
    ASM(as, MOV, low_half(element), low_half(reg(RAX)));
  } else {
    ASM(as, SHR, reg(RAX), immediate(TAG_BITS));
    ASM(as, MOV, low_byte(element), low_byte(reg(RAX)));
  }
}

static bool is_same_line(const Origin *a, const Origin *b) {
  return a->clause == b->clause && a->caller == b->caller &&
         position_line(origin_position(a)) == position_line(origin_position(b));
}

static void leave_unchecked(Lowering *lowering, const Origin *origin, int32_t bytes) {
  if (lowering->unchecked.count > 0) {
    AllocationRun *last = &lowering->unchecked.items[lowering->unchecked.count - 1];
    if (last->object_bytes == bytes && is_same_line(last->origin, origin)) {
      last->bytes += bytes;
      return;
    }
  }
  SCRATCH_PUSH(lowering->as.vm, lowering->unchecked, (AllocationRun){origin, bytes, bytes});
}

void lower_allocate(Lowering *lowering, Node *node) {
  Assembler *as = &lowering->as;
  Register result = result_register(lowering, node);
  Header header = node->value;
  int64_t size = 0;
  int tag = TAG_PAIR;
  if (header != 0) {
    tag = header_type(header) == TYPE_CLOSURE ? TAG_CLOSURE : TAG_OBJECT;
    ASM(as, MOV, memory(HEAP_TOP, 0), immediate((int64_t)header));
    size = sizeof(Header);
  }
  for (uint32_t i = 0; i < node->input_count; i++, size += sizeof(Value))
    store_value(lowering, memory(HEAP_TOP, size), node->inputs[i]);
  ASM(as, LEA, reg(result), memory(HEAP_TOP, tag));
  ASM(as, ADD, reg(HEAP_TOP), immediate(size));
  leave_unchecked(lowering, node->origin, (int32_t)size);
}

// Finds the allocation that passed the check, so that the sampler sees its origin and its size.
static void notice_allocations(Lowering *lowering, const CodeLabel *back) {
  Assembler *as = &lowering->as;
  int32_t later_bytes = 0;
  for (size_t i = 0; i < lowering->unchecked.count; i++)
    later_bytes += lowering->unchecked.items[i].bytes;
  for (size_t i = 0; i < lowering->unchecked.count; i++) {
    const AllocationRun *run = &lowering->unchecked.items[i];
    CodeLabel *next = new_label(as);
    as->origin = run->origin;
    later_bytes -= run->bytes;
    if (later_bytes > 0) {
      ASM(as, LEA, reg(R11), memory(HEAP_TOP, -later_bytes));
      ASM(as, CMP, reg(R11), VM_FIELD(heap_check));
      ASM(as, JBE, to_label(next));
    }
    ASM(as, MOV, VM_FIELD(object_end), reg(later_bytes > 0 ? R11 : HEAP_TOP));
    ASM(as, MOV, VM_FIELD(object_bytes), immediate(run->object_bytes));
    notice_heap_and_return(lowering, back);
    bind_label(as, next);
  }
  lowering->unchecked.count = 0;
}

void check_heap(Lowering *lowering) {
  Assembler *as = &lowering->as;
  if (lowering->unchecked.count == 0) // A stub has made a rest list.
    leave_unchecked(lowering, as->origin, sizeof(Pair));
  CodeLabel *back = new_label(as);
  CodeLabel *passed = begin_cold(as);
  notice_allocations(lowering, back);
  end_cold(as);
  ASM(as, CMP, reg(HEAP_TOP), VM_FIELD(heap_check));
  ASM(as, JNBE, to_label(passed));
  bind_label(as, back);
}
