// C's structs in memory, made from lists of values and read as them.
#include "vm/builtins/foreign/pointer.h"
#include "vm/builtins/foreign/type.h"
#include "vm/object/scratch_text.h"

static ffi_type *struct_argument(Vm *vm, const Value *argv, size_t index) {
  return checked_type(vm, checked_argument(vm, argv, index, is_pair, "a list of C types"));
}

typedef struct Fields {
  size_t count;
  size_t *offsets; // In scratch memory.
} Fields;

static Fields fields_of(Vm *vm, ffi_type *type) {
  Fields fields = {0};
  while (type->elements[fields.count])
    fields.count++;
  fields.offsets = SCRATCH(vm, size_t, fields.count);
  ffi_get_struct_offsets(FFI_DEFAULT_ABI, type, fields.offsets);
  return fields;
}

// `whole` points to the outermost struct, and keeps the pointers that are stored in it.
static void store_fields(Vm *vm, ffi_type *type, Value values, uint8_t *bytes, Value whole) {
  Fields fields = fields_of(vm, type);
  if (list_length(values) != (int64_t)fields.count)
    raise_error(vm, ERROR_WRONG_TYPE, LIST(vm, values), "expected a list of %zu field value%s, got",
                fields.count, fields.count == 1 ? "" : "s");
  for (size_t i = 0; i < fields.count; i++, values = cdr(values)) {
    ffi_type *field = type->elements[i];
    uint8_t *place = bytes + fields.offsets[i];
    if (field->type == FFI_TYPE_STRUCT)
      store_fields(vm, field, car(values), place, whole);
    else if (!value_to_c(vm, field, car(values), place))
      raise_unconvertible(vm, field, car(values), scratch_printf(vm, "field %zu", i + 1));
    else if (field->type == FFI_TYPE_POINTER)
      pointer_keep(vm, whole, car(values));
  }
}

static Value load_fields(Vm *vm, ffi_type *type, const uint8_t *bytes) {
  Fields fields = fields_of(vm, type);
  Value values = VALUE_NULL;
  for (size_t i = fields.count; i-- > 0;) {
    ffi_type *field = type->elements[i];
    const uint8_t *place = bytes + fields.offsets[i];
    Value value = field->type == FFI_TYPE_STRUCT ? load_fields(vm, field, place)
                                                 : value_from_c(vm, field, place);
    values = cons(vm, value, values);
  }
  return values;
}

BUILTIN(make_c_struct, "%foreign:make-c-struct", 2, 2, "types values",
        "A pointer to a new struct with fields of these types and values.") {
  ffi_type *type = struct_argument(vm, argv, 0);
  Value pointer = pointer_to_bytevector(vm, make_bytevector(vm, type->size));
  store_fields(vm, type, argv[1], memset(pointer_address(pointer), 0, type->size), pointer);
  return pointer;
}

BUILTIN(parse_c_struct, "%foreign:parse-c-struct", 2, 2, "pointer types",
        "A list of the fields of the struct at the address.") {
  Value pointer = pointer_argument(vm, argv, 0);
  ffi_type *type = struct_argument(vm, argv, 1);
  return load_fields(vm, type, pointer_memory(vm, pointer, type->size));
}
