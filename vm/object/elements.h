// The kinds of element that an array may hold.
#pragma once

// The numbers that one load or store moves. X(KIND, name, Encoding, bytes); see vm/array/packing.h.
#define REAL_ELEMENTS(X)   \
  X(U8, u8, UNSIGNED, 1)   \
  X(S8, s8, SIGNED, 1)     \
  X(U16, u16, UNSIGNED, 2) \
  X(S16, s16, SIGNED, 2)   \
  X(U32, u32, UNSIGNED, 4) \
  X(S32, s32, SIGNED, 4)   \
  X(U64, u64, UNSIGNED, 8) \
  X(S64, s64, SIGNED, 8)   \
  X(F32, f32, FLOAT, 4)    \
  X(F64, f64, FLOAT, 8)

// They are numbered as Guile's `array-type-code` numbers them.
// clang-format off
typedef enum ElementKind {
  ELEMENT_ANY,  // Of a vector,
  ELEMENT_CHAR, // a string,
  ELEMENT_BIT,  // a bit vector,
  ELEMENT_BYTE, // and a plain bytevector. The rest are of the typed bytevectors of SRFI 4.
#define X(KIND, name, encoding, size) ELEMENT_##KIND,
  REAL_ELEMENTS(X)
#undef X
  ELEMENT_C32,
  ELEMENT_C64,
  ELEMENT_KIND_COUNT
} ElementKind;
// clang-format on
