// The procedures that `define-record-type` makes. Each is a built-in with a Code of its own, so
// that it has its name in errors and traces, and a closure that the JIT can read.
//
// A definition inside a procedure makes a new type each time that it runs, and new closures of the
// same Codes. Those of one Code differ only in their type; the first is the Code's one constant.
#pragma once

#include "vm/exec/builtin.h"

// Free variables. The field is a fixnum index, or for a constructor a vector of them.
enum {
  RECORD_PROCEDURE_TYPE,
  RECORD_PROCEDURE_FIELD,
  RECORD_PROCEDURE_FREE_COUNT
};

static inline bool is_record_procedure_code(const Code *code) {
  return code->builtin && code->constants.count > 0;
}

bool is_record_constructor(Value procedure);

// Whether it is a record type in the narrow sense, and not just a vtable.
static inline bool names_its_fields(Value value) {
  return is_record_type(value) && as_record_type(value)->field_names != VALUE_FALSE;
}

static inline bool is_class(Value value) {
  return is_record_type(value) && record_type_has(value, RECORDS_ARE_INSTANCES);
}

// A type with no name, flags or printer. `its_type` may be #f.
RecordType *allocate_record_type(Vm *vm, Value its_type, size_t field_count);

// The procedure that stands for a record whose type has RECORDS_ARE_APPLICABLE.
Value make_applicable(Vm *vm, Value record);

// The same for RECORDS_ARE_GENERICS. A generic has a Code of its own, with `name` if that is a
// symbol. Native code takes its first fields for constants, so whoever sets one calls
// jit_generic_changed().
Value make_generic(Vm *vm, Value record, Value name);
bool is_generic(const Code *code);

enum {
  GENERIC_DISPATCHER,
  GENERIC_SETTER,
  GENERIC_CONSTANT_FIELDS
};

// The class of a GOOPS instance, which may be a class or a generic itself. Otherwise #f.
Value instance_class(Value value);

// A record or record type itself, or the record that a procedure stands for. Otherwise #f.
Value underlying_record(Value value);

// The procedure that an applicable record calls. A generic or other procedure gives itself.
Value underlying_procedure(Value procedure);

// The procedure that a program has chosen to print the value, or #f.
Value own_printer(Value value);

static inline bool has_own_printer(Value value) {
  return (is_record(value) || is_record_type(value) || is_procedure(value)) &&
         own_printer(value) != VALUE_FALSE;
}

// Whether `value` is a record of the procedure's type, or of one that extends it.
static inline bool record_procedure_accepts(Value procedure, Value value) {
  return is_record(value) &&
         record_type_extends(as_record(value)->type,
                             as_closure(procedure)->free[RECORD_PROCEDURE_TYPE]);
}

// For an accessor or a modifier, and such a record.
static inline Value *record_procedure_field(Value procedure, Value record) {
  Value index = as_closure(procedure)->free[RECORD_PROCEDURE_FIELD];
  return &as_record(record)->fields[fixnum_value(index)];
}
