// Assembling a unit of x86-64 code. Every jump takes a 32-bit displacement, so one pass is enough.
#include "vm/jit/x64/assembler.h"

#include "vm/jit/lower/target.h"

#include <Zydis/Zydis.h>
#include <ucontext.h>

enum {
  FIELD_BYTES = sizeof(int32_t),
  JUMP_BYTES = 1 + FIELD_BYTES,
  FRAME_ADJUSTMENT_BYTES = 3 + FIELD_BYTES,
  SHORTEST_CALL_BYTES = 2,
  ENCODING_BITS = 11,
};

const Register argument_registers[REGISTER_ARGUMENTS] = {RSI, RDX, RCX, R8, R9, R10};

_Static_assert(ZYDIS_MNEMONIC_REQUIRED_BITS <= 13, "an instruction's shape must fit a word");

static ZydisRegister encode_register(Register index, unsigned size) {
  if (index == NO_REGISTER)
    return ZYDIS_REGISTER_NONE;
  if (index >= XMM0)
    return ZYDIS_REGISTER_XMM0 + (index - XMM0);
  if (size == 1)
    return index < RSP ? ZYDIS_REGISTER_AL + index : ZYDIS_REGISTER_SPL + (index - RSP);
  if (size == 2)
    return ZYDIS_REGISTER_AX + index;
  return (size == 4 ? ZYDIS_REGISTER_EAX : ZYDIS_REGISTER_RAX) + index;
}

static void add_operand(ZydisEncoderRequest *request, const Operand *operand) {
  ZydisEncoderOperand *encoded = &request->operands[request->operand_count++];
  encoded->type = ZYDIS_OPERAND_TYPE_IMMEDIATE;
  if (operand->kind == OPERAND_REGISTER) {
    encoded->type = ZYDIS_OPERAND_TYPE_REGISTER;
    encoded->reg.value = encode_register(operand->base, operand->size);
  } else if (operand->kind == OPERAND_MEMORY) {
    encoded->type = ZYDIS_OPERAND_TYPE_MEMORY;
    encoded->mem.base = encode_register(operand->base, sizeof(Value));
    encoded->mem.index = encode_register(operand->index, sizeof(Value));
    encoded->mem.scale = operand->index != NO_REGISTER;
    encoded->mem.displacement = operand->value;
    encoded->mem.size = operand->size;
  } else if (operand->kind == OPERAND_POOL) {
    encoded->type = ZYDIS_OPERAND_TYPE_MEMORY;
    encoded->mem.base = ZYDIS_REGISTER_RIP;
    encoded->mem.size = sizeof(Value);
  } else if (operand->kind == OPERAND_IMMEDIATE) {
    encoded->imm.s = operand->value;
  } else {
    request->branch_type = ZYDIS_BRANCH_TYPE_NEAR;
    request->branch_width = ZYDIS_BRANCH_WIDTH_32;
  }
}

static size_t encode(uint8_t *buffer, ZydisMnemonic mnemonic, const Operand operands[3]) {
  ZydisEncoderRequest request = {.machine_mode = ZYDIS_MACHINE_MODE_LONG_64, .mnemonic = mnemonic};
  for (size_t i = 0; i < 3 && operands[i].kind != OPERAND_NONE; i++)
    add_operand(&request, &operands[i]);
  ZyanUSize length = ZYDIS_MAX_INSTRUCTION_LENGTH;
  if (ZYAN_FAILED(ZydisEncoderEncodeInstruction(&request, buffer, &length)))
    fatal("cannot encode `%s` with these operands", ZydisMnemonicGetString(mnemonic));
  return length;
}

// Zydis takes some 300 ns for an instruction, and most have been seen before.
typedef struct KnownEncoding {
  uint64_t shape; // The mnemonic, and each operand but for its number.
  int64_t numbers[2];
  uint8_t length;
  uint8_t bytes[ZYDIS_MAX_INSTRUCTION_LENGTH];
} KnownEncoding;

static const KnownEncoding *find_encoding(Jit *jit, ZydisMnemonic mnemonic,
                                          const Operand operands[3]) {
  KnownEncoding key = {.shape = mnemonic};
  for (size_t i = 0; i < 3; i++) {
    const Operand *operand = &operands[i];
    // Six bits hold a register, or NO_REGISTER.
    key.shape = key.shape << 3 | operand->kind;
    key.shape = key.shape << 2 | __builtin_ctz(operand->size | sizeof(Value));
    key.shape = key.shape << 6 | (operand->base + 1);
    key.shape = key.shape << 6 | (operand->index + 1);
    if (operand->kind == OPERAND_MEMORY || operand->kind == OPERAND_IMMEDIATE)
      key.numbers[operand->kind == OPERAND_IMMEDIATE] = operand->value;
  }
  const uint64_t golden = 0x9E3779B97F4A7C15;
  uint64_t hash = (((key.shape * golden) + key.numbers[0]) * golden + key.numbers[1]) * golden;
  if (!jit->encodings)
    jit->encodings = must_allocate(sizeof(KnownEncoding) << ENCODING_BITS);
  KnownEncoding *known = &jit->encodings[hash >> (64 - ENCODING_BITS)];
  if (memcmp(known, &key, offsetof(KnownEncoding, length)) != 0) {
    *known = key;
    known->length = (uint8_t)encode(known->bytes, mnemonic, operands);
  }
  return known;
}

static Section *current_section(Assembler *as) {
  return &as->sections[as->cold];
}

static uint32_t here(Assembler *as) {
  return (uint32_t)current_section(as)->bytes.count;
}

// An origin's index is 0 until then, and counts from 1.
static void keep_origin(Assembler *as, const Origin *origin) {
  for (; origin && origin->index == 0; origin = origin->caller) {
    SCRATCH_PUSH(as->vm, as->origins, origin);
    ((Origin *)origin)->index = (uint32_t)as->origins.count;
    keep_origin(as, origin->tail_caller);
  }
}

const Origin *kept_origin(const Unit *unit, const Origin *origin) {
  return origin ? &unit->origins[origin->index - 1] : NULL;
}

void assemble(Assembler *as, ZydisMnemonic mnemonic, const Operand operands[3]) {
  Section *section = current_section(as);
  size_t count = section->ranges.count;
  if (count == 0 || section->ranges.items[count - 1].origin != as->origin ||
      section->ranges.items[count - 1].words != (int32_t)as->shape) {
    keep_origin(as, as->origin);
    SCRATCH_PUSH(as->vm, section->ranges, (Range){here(as), as->shape, as->origin});
  }

  const KnownEncoding *encoding = find_encoding(as->vm->jit, mnemonic, operands);
  for (size_t i = 0; i < encoding->length; i++)
    SCRATCH_PUSH(as->vm, section->bytes, encoding->bytes[i]);
  for (size_t i = 0; i < 3; i++) {
    if (operands[i].kind >= OPERAND_POOL)
      SCRATCH_PUSH(as->vm, section->fixups, (Fixup){here(as), operands[i]});
  }
}

CodeLabel *new_label(Assembler *as) {
  return SCRATCH(as->vm, CodeLabel, 1);
}

void bind_label(Assembler *as, CodeLabel *label) {
  *label = (CodeLabel){as->cold, here(as)};
}

CodeLabel *begin_cold(Assembler *as) {
  as->cold = true;
  CodeLabel *label = new_label(as);
  bind_label(as, label);
  return label;
}

void end_cold(Assembler *as) {
  as->cold = false;
}

static void adjust_frame(Assembler *as, ZydisMnemonic mnemonic, FrameShape shape) {
  assemble(as, mnemonic, (Operand[3]){reg(RSP), immediate(INT32_MAX)});
  SCRATCH_PUSH(as->vm, current_section(as)->fixups, (Fixup){.offset = here(as)});
  as->shape = shape;
}

void push_frame(Assembler *as) {
  adjust_frame(as, ZYDIS_MNEMONIC_SUB, FRAME_BUILT);
}

void pop_frame(Assembler *as) {
  adjust_frame(as, ZYDIS_MNEMONIC_ADD, FRAME_NONE);
}

void pad_to(Assembler *as, size_t offset) {
  if (here(as) >= offset)
    return;
  Section *section = current_section(as);
  size_t start = here(as);
  ASM(as, NOP, {0});
  while (here(as) < offset)
    SCRATCH_PUSH(as->vm, section->bytes, 0);
  ZydisEncoderNopFill(section->bytes.items + start, offset - start);
}

void pad_to_cache_line(Assembler *as) {
  pad_to(as, ((size_t)here(as) + ARENA_GRANULE - 1) / ARENA_GRANULE * ARENA_GRANULE);
}

void call_with_site(Assembler *as, Operand target, NativeSite site) {
  Section *section = current_section(as);
  size_t call_bytes = target.kind == OPERAND_MEMORY ? SHORTEST_CALL_BYTES : JUMP_BYTES;
  if (section->sites.count > 0)
    pad_to(as, section->sites.items[section->sites.count - 1].offset + SITE_SPACING - call_bytes);
  ASM(as, CALL, target);
  site.offset = here(as);
  keep_origin(as, site.site.origin);
  keep_origin(as, site.site.tail_call);
  SCRATCH_PUSH(as->vm, section->sites, site);
}

// Placing.

const uint8_t *label_address(const Assembler *as, const Unit *unit, const CodeLabel *label) {
  return unit->start + (label->cold ? as->cold_start : as->main_start) + label->offset;
}

static void write_field(uint8_t *end, int64_t value) {
  memcpy(end - FIELD_BYTES, &(int32_t){(int32_t)value}, FIELD_BYTES);
}

static void apply_fixup(const Assembler *as, const Unit *unit, size_t start, Fixup fixup,
                        uint32_t frame_words) {
  const uint8_t *end = unit->start + start + fixup.offset;
  uint8_t *writable = arena_writable(&as->vm->jit->arena, end);
  if (fixup.target.kind == OPERAND_POOL)
    write_field(writable, unit->start + fixup.target.value * sizeof(Value) - end);
  else if (fixup.target.kind == OPERAND_LABEL)
    write_field(writable, label_address(as, unit, fixup.target.label) - end);
  else if (fixup.target.kind == OPERAND_ADDRESS)
    write_field(writable, (const uint8_t *)fixup.target.address - end);
  else if (frame_words > 0)
    write_field(writable, (int64_t)(frame_words * sizeof(Value)));
  else
    ZydisEncoderNopFill(writable - FRAME_ADJUSTMENT_BYTES, FRAME_ADJUSTMENT_BYTES);
}

static void place_section(const Assembler *as, Unit *unit, bool cold, uint32_t frame_words) {
  const Section *section = &as->sections[cold];
  size_t start = cold ? as->cold_start : as->main_start;
  if (section->bytes.count > 0)
    memcpy(arena_writable(&as->vm->jit->arena, unit->start + start), section->bytes.items,
           section->bytes.count);
  for (size_t i = 0; i < section->fixups.count; i++)
    apply_fixup(as, unit, start, section->fixups.items[i], frame_words);

  const int32_t words[] = {[FRAME_BUILT] = (int32_t)frame_words, [FRAME_RETURNED] = -1};
  for (size_t i = 0; i < section->ranges.count; i++) {
    Range range = section->ranges.items[i];
    ARRAY_PUSH(unit->ranges,
               (Range){range.offset + start, words[range.words], kept_origin(unit, range.origin)});
  }
  for (size_t i = 0; i < section->sites.count; i++) {
    NativeSite site = section->sites.items[i];
    site.offset += start;
    site.saved = must_copy(site.saved, site.saved_count * sizeof(SavedValue));
    site.site.value_words =
        must_copy(site.site.value_words, site.site.value_count * sizeof(uint32_t));
    site.site.kind = SITE_NATIVE;
    site.site.words = frame_words;
    site.site.unit = unit;
    site.site.origin = kept_origin(unit, site.site.origin);
    site.site.tail_call = kept_origin(unit, site.site.tail_call);
    ARRAY_PUSH(unit->sites, site);
  }
}

// A unit is its constants, in cache lines of their own, and then its two sections. A gap after
// each keeps return addresses apart, and gives the last room to be patched.
Unit *assembler_finish(Assembler *as, Code *clause, uint32_t frame_words) {
  Arena *arena = &as->vm->jit->arena;
  size_t pool_bytes = as->pool.count * sizeof(Value);
  as->main_start = (pool_bytes + ARENA_GRANULE - 1) / ARENA_GRANULE * ARENA_GRANULE;
  as->cold_start = as->main_start + as->sections[false].bytes.count + SITE_SPACING;
  size_t size = as->cold_start + as->sections[true].bytes.count + SITE_SPACING;
  const uint8_t *start = arena_allocate(arena, size);
  if (!start)
    return NULL;

  Unit *unit = must_allocate(sizeof(Unit));
  unit->clause = clause;
  unit->start = start;
  unit->size = size;
  unit->gap = (uint32_t)(as->cold_start - SITE_SPACING);
  unit->constants = (Value *)arena_writable(arena, start);
  unit->constant_count = as->pool.count;
  for (size_t i = 0; i < as->pool.count; i++)
    unit->constants[i] = as->pool.items[i];
  unit->origins = must_allocate(as->origins.count * sizeof(Origin));
  for (size_t i = 0; i < as->origins.count; i++) {
    unit->origins[i] = *as->origins.items[i];
    unit->origins[i].caller = kept_origin(unit, unit->origins[i].caller);
    unit->origins[i].tail_caller = kept_origin(unit, unit->origins[i].tail_caller);
  }
  place_section(as, unit, false, frame_words);
  place_section(as, unit, true, frame_words);
  return unit;
}

void target_patch_jump(const Arena *arena, const uint8_t *address, const void *destination) {
  uint8_t *writable = arena_writable(arena, address);
  encode(writable, ZYDIS_MNEMONIC_JMP, (Operand[3]){to_address(destination)});
  write_field(writable + JUMP_BYTES, (const uint8_t *)destination - (address + JUMP_BYTES));
}

Disassembly target_disassemble(const uint8_t *address, const uint8_t *origin) {
  Disassembly result = {0};
  ZydisDecoder decoder;
  ZydisFormatter formatter;
  ZydisDecodedInstruction instruction;
  ZydisDecodedOperand operands[ZYDIS_MAX_OPERAND_COUNT];
  ZydisDecoderInit(&decoder, ZYDIS_MACHINE_MODE_LONG_64, ZYDIS_STACK_WIDTH_64);
  ZydisFormatterInit(&formatter, ZYDIS_FORMATTER_STYLE_INTEL);
  ZydisFormatterSetProperty(&formatter, ZYDIS_FORMATTER_PROP_ADDR_PADDING_ABSOLUTE, 4);
  if (ZYAN_FAILED(ZydisDecoderDecodeFull(&decoder, address, ZYDIS_MAX_INSTRUCTION_LENGTH,
                                         &instruction, operands)))
    fatal("cannot decode native code");
  ZydisFormatterFormatInstruction(&formatter, &instruction, operands,
                                  instruction.operand_count_visible, result.text,
                                  sizeof result.text, address - origin, NULL);
  result.length = instruction.length;
  if (operands[0].type == ZYDIS_OPERAND_TYPE_IMMEDIATE && operands[0].imm.is_relative) {
    result.mnemonic = ZydisMnemonicGetString(instruction.mnemonic);
    result.destination = address + instruction.length + operands[0].imm.value.s;
  }
  return result;
}

Interruption target_interruption(const void *context) {
  const greg_t *registers = ((const ucontext_t *)context)->uc_mcontext.gregs;
  return (Interruption){(const uint8_t *)registers[REG_RIP], (const Value *)registers[REG_RSP]};
}
