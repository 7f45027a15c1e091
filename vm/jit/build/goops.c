// The built-ins that GOOPS finds its dispatchers with. Given constants, each gives a constant, so
// that `(make <point> ...)`, `(slot-ref p 'x)` and `(set! (x p) ...)` call a known procedure.
#include "vm/exec/records.h"
#include "vm/hash/hash_table.h"
#include "vm/jit/build/builder.h"

Node *generic_field(Builder *builder, Code *code, size_t index) {
  ASSERT(is_generic(code) && index < GENERIC_CONSTANT_FIELDS);
  depend_on_code(builder, code);
  return constant(builder, as_record(underlying_record(code->constants.items[0]))->fields[index]);
}

static Node *build_setter(Builder *builder, const CallSite *call, UNUSED int variant) {
  const Node *accessor = call->arguments[0];
  if (!is_constant(accessor) || accessor->type != IS_PROCEDURE)
    return NULL;
  Code *code = procedure_code(accessor->value);
  bool has_setter =
      is_generic(code) && record_type_has(instance_class(accessor->value), RECORDS_HAVE_SETTERS);
  return has_setter ? generic_field(builder, code, GENERIC_SETTER) : NULL;
}

// Only a plain record can change its class.
static Node *build_instance_class(Builder *builder, const CallSite *call, UNUSED int variant) {
  const Node *object = call->arguments[0];
  return is_constant(object) && object->type != IS_RECORD
             ? constant(builder, instance_class(object->value))
             : NULL;
}

// The table is searched in order, since using its hashes may allocate.
static Node *build_lasting_ref(Builder *builder, const CallSite *call, UNUSED int variant) {
  const Node *key = call->arguments[1];
  if (!is_constant(call->arguments[0]) || !is_hash_table(call->arguments[0]->value) ||
      !is_constant(key))
    return NULL;
  const HashTable *table = as_hash_table(call->arguments[0]->value);
  for (int64_t i = 0; i < fixnum_value(table->used); i++) {
    Value entry = as_vector(table->entries)->items[i];
    if (entry != VALUE_FALSE && entry_key(table, entry) == key->value)
      return constant(builder, entry_value(table, entry));
  }
  return NULL;
}

const OpenCoder goops_coders[] = {
    {INTRINSIC_SETTER, 1, build_setter, 0},
    {INTRINSIC_INSTANCE_CLASS, 1, build_instance_class, 0},
    {INTRINSIC_LASTING_REF, 2, build_lasting_ref, 0},
    {0},
};
