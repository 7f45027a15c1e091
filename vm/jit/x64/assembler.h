// Assembling a unit of x86-64 code, with Zydis as the encoder.
//
// Code goes to a main section or a cold one, which is placed after it. For every instruction the
// assembler records its bytecode origin and how to unwind it, so the sampler can stop anywhere.
#pragma once

#include "vm/jit/lower/allocator.h"
#include "vm/jit/lower/sites.h"
#include "vm/jit/unit/unit.h"

#include <Zydis/Mnemonic.h>

// clang-format off
enum {
  RAX, RCX, RDX, RBX, RSP, RBP, RSI, RDI, R8, R9, R10, R11, R12, R13, R14, R15,
  XMM0, XMM14 = XMM0 + 14, XMM15,
};
// clang-format on

// The calling convention. A call passes the closure, the argument count in RAX, the first
// arguments in registers and the rest in vm->arguments; the result comes back in RAX. It keeps no
// other register but these two and the stack pointer. RAX, R11 and XMM15 are never allocated.
enum {
  VM_REGISTER = R14,
  HEAP_TOP = R15,
  CLOSURE_REGISTER = RDI,
  REGISTER_ARGUMENTS = 6,
};
extern const Register argument_registers[REGISTER_ARGUMENTS];

typedef struct CodeLabel {
  bool cold;
  uint32_t offset; // In its section.
} CodeLabel;

typedef struct Operand {
  enum {
    OPERAND_NONE,
    OPERAND_REGISTER,
    OPERAND_MEMORY,
    OPERAND_IMMEDIATE,
    OPERAND_POOL,    // The unit's constant number `value`. It must end the instruction's bytes.
    OPERAND_LABEL,   // For a jump or a call,
    OPERAND_ADDRESS, // as is this, which lies in the arena.
  } kind;
  uint8_t size;
  Register base;
  Register index;
  union {
    int64_t value;
    const CodeLabel *label;
    const void *address;
  };
} Operand;

static inline Operand reg(Register index) {
  return (Operand){OPERAND_REGISTER, sizeof(Value), index, NO_REGISTER, {0}};
}

static inline Operand indexed(Register base, Register index, int64_t offset) {
  return (Operand){OPERAND_MEMORY, sizeof(Value), base, index, {offset}};
}

static inline Operand memory(Register base, int64_t offset) {
  return indexed(base, NO_REGISTER, offset);
}

static inline Operand immediate(int64_t value) {
  return (Operand){.kind = OPERAND_IMMEDIATE, .value = value};
}

static inline Operand to_label(const CodeLabel *label) {
  return (Operand){.kind = OPERAND_LABEL, .label = label};
}

static inline Operand to_address(const void *address) {
  return (Operand){.kind = OPERAND_ADDRESS, .address = address};
}

static inline Operand low_byte(Operand operand) {
  operand.size = 1;
  return operand;
}

static inline Operand low_half(Operand operand) {
  operand.size = 4;
  return operand;
}

static inline bool fits_immediate(int64_t value) {
  return value == (int32_t)value;
}

#define VM_FIELD(field) memory(VM_REGISTER, offsetof(Vm, field))

static inline Operand vm_argument(size_t index) {
  return memory(VM_REGISTER, (int64_t)(offsetof(Vm, arguments) + index * sizeof(Value)));
}

// Where the running code's own return address is.
typedef enum FrameShape {
  FRAME_NONE,     // At the stack pointer.
  FRAME_BUILT,    // Above the frame.
  FRAME_RETURNED, // Just below the stack pointer: a `ret` has come here.
} FrameShape;

// A 32-bit field that ends at `offset`, and is filled in once the unit is placed.
typedef struct Fixup {
  uint32_t offset;
  Operand target; // OPERAND_NONE for the frame's size.
} Fixup;

typedef struct Section {
  ARRAY(uint8_t) bytes;
  ARRAY(Fixup) fixups;
  ARRAY(Range) ranges; // With a FrameShape for `words`.
  ARRAY(NativeSite) sites;
} Section;

typedef struct Assembler {
  Vm *vm;
  Section sections[2];
  bool cold;
  const Origin *origin;
  ARRAY(const Origin *) origins; // Those that the unit keeps.
  FrameShape shape;
  ConstantPool pool;
  size_t main_start; // Set by assembler_finish(),
  size_t cold_start;
} Assembler;

void assemble(Assembler *as, ZydisMnemonic mnemonic, const Operand operands[3]);
#define ASM(as, mnemonic, ...) assemble(as, ZYDIS_MNEMONIC_##mnemonic, (Operand[3]){__VA_ARGS__})

CodeLabel *new_label(Assembler *as);
void bind_label(Assembler *as, CodeLabel *label);

// Switches to the cold section, at a new label. Cold code cannot start more cold code.
CodeLabel *begin_cold(Assembler *as);
void end_cold(Assembler *as);

void push_frame(Assembler *as);
void pop_frame(Assembler *as);

// Emits a call, and records its return address. The site's arrays may be in scratch memory.
void call_with_site(Assembler *as, Operand target, NativeSite site);

void pad_to(Assembler *as, size_t offset);
void pad_to_cache_line(Assembler *as); // In the main section.

// Places the code in the arena. Returns null if that is full.
Unit *assembler_finish(Assembler *as, Code *clause, uint32_t frame_words);
const uint8_t *label_address(const Assembler *as, const Unit *unit, const CodeLabel *label);

// The unit's copy of an origin that some of its code has; or null, for null.
const Origin *kept_origin(const Unit *unit, const Origin *origin);
