// The procedures that `define-record-type` makes. Each is a built-in with a Code of its own, so
// that it has its name in errors and traces, and a closure that the JIT can read.
#pragma once

#include "vm/exec/builtin.h"

// Free variables. The field is a fixnum index, or for a constructor a vector of them.
enum {
  RECORD_PROCEDURE_TYPE,
  RECORD_PROCEDURE_FIELD,
  RECORD_PROCEDURE_FREE_COUNT
};

bool is_record_constructor(Value procedure);

// Whether `value` is a record of the procedure's type.
static inline bool record_procedure_accepts(Value procedure, Value value) {
  return is_record(value) &&
         as_record(value)->type == as_closure(procedure)->free[RECORD_PROCEDURE_TYPE];
}

// For an accessor or a modifier, and such a record.
static inline Value *record_procedure_field(Value procedure, Value record) {
  Value index = as_closure(procedure)->free[RECORD_PROCEDURE_FIELD];
  return &as_record(record)->fields[fixnum_value(index)];
}
