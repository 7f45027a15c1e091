// The equivalence predicates.
#pragma once

#include "vm/number/number.h"

static inline bool is_eqv(Value a, Value b) {
  if (a == b)
    return true;
  if (tag_of(a) == TAG_FLONUM) // NaNs may differ in their bits.
    return numbers_eqv(a, b);
  return tag_of(a) == TAG_OBJECT && tag_of(b) == TAG_OBJECT && is_number(a) && is_number(b) &&
         numbers_eqv(a, b);
}

// Compares pairs, vectors, strings, bytevectors and records by their contents. It ends on cycles,
// and takes linear time however much is shared. It may use scratch memory.
bool is_equal(Vm *vm, Value a, Value b);
