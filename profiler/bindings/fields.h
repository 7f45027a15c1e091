// The entries of the association lists in which a profile's rows are given to Scheme.
#pragma once

#include "vm/api/values.h"

static inline Value field(Vm *vm, const char *name, Value value) {
  return cons(vm, intern_c(vm, name), value);
}

static inline Value count_field(Vm *vm, const char *name, uint64_t count) {
  return field(vm, name, make_fixnum(count < FIXNUM_MAX ? (int64_t)count : FIXNUM_MAX));
}

static inline Value symbol_field(Vm *vm, const char *name, const char *symbol) {
  return field(vm, name, intern_c(vm, symbol));
}

// `file` may be null.
static inline Value source_field(Vm *vm, const char *file, Position position) {
  if (!file)
    return field(vm, "source", VALUE_FALSE);
  return field(vm, "source",
               LIST(vm, string_from_c(vm, file), make_fixnum(position_line(position)),
                    make_fixnum(position_column(position))));
}
