// C's structs in memory, made from lists of values and read as them.
#include "vm/builtins/foreign/pointer.h"
#include "vm/builtins/foreign/type.h"
#include "vm/object/scratch_text.h"

static const ffi_type *struct_argument(Vm *vm, const Value *argv, size_t index) {
  return checked_type(vm, checked_argument(vm, argv, index, is_pair, "a list of C types"));
}

static size_t align_up(size_t offset, const ffi_type *type) {
  return (offset + type->alignment - 1) / type->alignment * type->alignment;
}

static size_t field_count(const ffi_type *type) {
  size_t count = 0;
  while (type->elements[count])
    count++;
  return count;
}

// `whole` points to the outermost struct, and keeps the pointers that are stored in it.
static void store_fields(Vm *vm, const ffi_type *type, Value values, uint8_t *bytes, Value whole) {
  size_t count = field_count(type);
  if (list_length(values) != (int64_t)count)
    raise_error(vm, ERROR_WRONG_TYPE, LIST(vm, values), "expected a list of %zu field value%s, got",
                count, count == 1 ? "" : "s");
  for (size_t i = 0, offset = 0; i < count; i++, values = cdr(values)) {
    const ffi_type *field = type->elements[i];
    offset = align_up(offset, field);
    if (field->type == FFI_TYPE_STRUCT)
      store_fields(vm, field, car(values), bytes + offset, whole);
    else if (!value_to_c(vm, field, car(values), bytes + offset))
      raise_unconvertible(vm, field, car(values), scratch_printf(vm, "field %zu", i + 1));
    else if (field->type == FFI_TYPE_POINTER)
      pointer_keep(vm, whole, car(values));
    offset += field->size;
  }
}

static Value load_fields(Vm *vm, const ffi_type *type, const uint8_t *bytes) {
  size_t count = field_count(type);
  Value *values = SCRATCH(vm, Value, count);
  for (size_t i = 0, offset = 0; i < count; i++) {
    const ffi_type *field = type->elements[i];
    offset = align_up(offset, field);
    values[i] = field->type == FFI_TYPE_STRUCT ? load_fields(vm, field, bytes + offset)
                                               : value_from_c(vm, field, bytes + offset);
    offset += field->size;
  }
  return make_list(vm, count, values);
}

BUILTIN(make_c_struct, "%foreign:make-c-struct", 2, 2, "types values",
        "A pointer to a new struct with fields of these types and values.") {
  const ffi_type *type = struct_argument(vm, argv, 0);
  Value pointer = pointer_to_bytevector(vm, make_bytevector(vm, type->size));
  store_fields(vm, type, argv[1], memset(pointer_address(pointer), 0, type->size), pointer);
  return pointer;
}

BUILTIN(parse_c_struct, "%foreign:parse-c-struct", 2, 2, "pointer types",
        "A list of the fields of the struct at the address.") {
  Value pointer = pointer_argument(vm, argv, 0);
  const ffi_type *type = struct_argument(vm, argv, 1);
  return load_fields(vm, type, pointer_memory(vm, pointer, type->size));
}
