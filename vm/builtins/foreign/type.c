// C's types, and the conversion of values.
#include "vm/builtins/foreign/type.h"

#include "vm/array/packing.h"
#include "vm/builtins/foreign/pointer.h"
#include "vm/number/tower.h"

enum {
  VOID_CODE = 0,
  MAX_NESTING = 64,
  MAX_FIELDS = 1 << 20,
};

// By code. The codes are Guile's, and vm/scheme/foreign.sld names them.
static ffi_type *const scalar_types[] = {
    &ffi_type_void,          &ffi_type_float,          &ffi_type_double, &ffi_type_uint8,
    &ffi_type_sint8,         &ffi_type_uint16,         &ffi_type_sint16, &ffi_type_uint32,
    &ffi_type_sint32,        &ffi_type_uint64,         &ffi_type_sint64,
#ifdef FFI_TARGET_HAS_COMPLEX_TYPE
    &ffi_type_complex_float, &ffi_type_complex_double,
#endif
};

// Null if it is none.
static ffi_type *scalar_type(Value type) {
  if (is_symbol(type) && strcmp(symbol_name(type), "*") == 0)
    return &ffi_type_pointer;
  bool is_code = is_fixnum(type) && (uint64_t)fixnum_value(type) < COUNT_OF(scalar_types);
  return is_code ? scalar_types[fixnum_value(type)] : NULL;
}

// Checking and describing.

typedef struct Census {
  size_t structs;
  size_t fields;
} Census;

static void check_type(Vm *vm, Value type, unsigned depth, Census *census) {
  if (type == make_fixnum(VOID_CODE))
    raise_error(vm, ERROR_WRONG_TYPE, VALUE_NULL, "only a result can have the type void");
  if (scalar_type(type))
    return;
  int64_t count = list_length(type);
  if (count < 1)
    raise_error(vm, ERROR_WRONG_TYPE, LIST(vm, type),
                "expected a C type, such as int, '* or (list int double), got");
  census->structs++;
  census->fields += (size_t)count;
  if (depth == MAX_NESTING || census->fields > MAX_FIELDS)
    raise_error(vm, ERROR_OUT_OF_RANGE, VALUE_NULL,
                "structs can have at most %d fields, nested at most %d deep", MAX_FIELDS,
                MAX_NESTING);
  for (; is_pair(type); type = cdr(type))
    check_type(vm, car(type), depth + 1, census);
}

static size_t description_size(Census census) {
  return census.structs * sizeof(ffi_type) + (census.fields + census.structs) * sizeof(ffi_type *);
}

static void *carve(char **memory, size_t size) {
  void *part = memset(*memory, 0, size);
  *memory += size;
  return part;
}

static ffi_type *describe(Value type, char **memory);

// An array that ends with null.
static ffi_type **describe_all(Value types, char **memory) {
  ffi_type **all = carve(memory, (list_length(types) + 1) * sizeof(ffi_type *));
  for (ffi_type **next = all; is_pair(types); types = cdr(types))
    *next++ = describe(car(types), memory);
  return all;
}

static ffi_type *describe(Value type, char **memory) {
  if (!is_pair(type))
    return scalar_type(type);
  ffi_type *described = carve(memory, sizeof(ffi_type));
  described->type = FFI_TYPE_STRUCT;
  described->elements = describe_all(type, memory);
  ffi_get_struct_offsets(FFI_DEFAULT_ABI, described, NULL); // Sets its size and alignment.
  return described;
}

const ffi_type *checked_type(Vm *vm, Value type) {
  Census census = {0};
  check_type(vm, type, 0, &census);
  char *memory = heap_scratch(vm, description_size(census));
  return describe(type, &memory);
}

size_t signature_size(Vm *vm, const Value *argv) {
  Census census = {.structs = 1, .fields = list_argument(vm, argv, 2)};
  Value types = argv[0] == make_fixnum(VOID_CODE) ? argv[2] : cons(vm, argv[0], argv[2]);
  for (size_t words = 0; is_pair(types); types = cdr(types)) {
    check_type(vm, car(types), 0, &census);
    words += type_words(checked_type(vm, car(types)));
    if (words * sizeof(Value) > MAX_CALL_BYTES)
      raise_error(vm, ERROR_OUT_OF_RANGE, VALUE_NULL,
                  "a function's arguments and result can take at most %d bytes", MAX_CALL_BYTES);
  }
  return sizeof(Signature) + description_size(census);
}

Signature *signature_build(void *memory, const Value *argv) {
  char *next = memory;
  Signature *signature = carve(&next, sizeof(Signature));
  ffi_type *result = describe(argv[0], &next);
  ffi_type **arguments = describe_all(argv[2], &next);
  unsigned count = 0;
  for (signature->words = type_words(result); arguments[count]; count++)
    signature->words += type_words(arguments[count]);
  if (ffi_prep_cif(&signature->cif, FFI_DEFAULT_ABI, count, result, arguments) != FFI_OK)
    fatal("libffi refused a checked signature");
  return signature;
}

BUILTIN(size_of, "%foreign:sizeof", 1, 1, "type", "The size of a C type, in bytes.") {
  return make_fixnum((int64_t)checked_type(vm, argv[0])->size);
}

BUILTIN(alignment_of, "%foreign:alignof", 1, 1, "type", "The alignment of a C type, in bytes.") {
  return make_fixnum(checked_type(vm, argv[0])->alignment);
}

// Converting.

// X(libffi's type, Encoding, size)
#define REAL_TYPES(X)             \
  X(UINT8, ENCODING_UNSIGNED, 1)  \
  X(SINT8, ENCODING_SIGNED, 1)    \
  X(UINT16, ENCODING_UNSIGNED, 2) \
  X(SINT16, ENCODING_SIGNED, 2)   \
  X(UINT32, ENCODING_UNSIGNED, 4) \
  X(SINT32, ENCODING_SIGNED, 4)   \
  X(UINT64, ENCODING_UNSIGNED, 8) \
  X(SINT64, ENCODING_SIGNED, 8)   \
  X(FLOAT, ENCODING_FLOAT, 4)     \
  X(DOUBLE, ENCODING_FLOAT, 8)

// The size is 0 for other types.
static const Packing packings[FFI_TYPE_LAST + 1] = {
#define X(name, encoding, size) [FFI_TYPE_##name] = {encoding, ENDIAN_NATIVE, size},
    REAL_TYPES(X)
#undef X
};

const ffi_type *widened_type(const ffi_type *type) {
  Packing packing = packings[type->type];
  if (packing.size == 0 || packing.encoding == ENCODING_FLOAT)
    return type;
  return packing.encoding == ENCODING_SIGNED ? &ffi_type_sint64 : &ffi_type_uint64;
}

static Value complex_from_c(Vm *vm, const ffi_type *part, const uint8_t *bytes) {
  Value real = value_from_c(vm, part, bytes);
  return make_rectangular(vm, real, value_from_c(vm, part, bytes + part->size));
}

Value value_from_c(Vm *vm, const ffi_type *type, const void *memory) {
  switch (type->type) {
#define X(name, encoding, size) \
  case FFI_TYPE_##name:         \
    return unpack_number(vm, memory, packings[FFI_TYPE_##name]);
    REAL_TYPES(X)
#undef X
  case FFI_TYPE_COMPLEX:
    return complex_from_c(vm, type->elements[0], memory);
  case FFI_TYPE_POINTER: {
    void *address;
    memcpy(&address, memory, sizeof address);
    return make_foreign_pointer(vm, address, VALUE_FALSE);
  }
  case FFI_TYPE_STRUCT: {
    Value copy = make_bytevector(vm, type->size);
    memcpy(as_bytevector(copy)->bytes, memory, type->size);
    return pointer_to_bytevector(vm, copy);
  }
  default:
    return VALUE_UNSPECIFIED;
  }
}

static bool complex_to_c(Vm *vm, const ffi_type *part, Value value, uint8_t *bytes) {
  Value real = is_complex(value) ? as_complex(value)->real : value;
  Value imaginary = is_complex(value) ? as_complex(value)->imaginary : make_fixnum(0);
  return value_to_c(vm, part, real, bytes) && value_to_c(vm, part, imaginary, bytes + part->size);
}

static bool pointer_to_c(Vm *vm, const ffi_type *type, Value pointer, void *memory) {
  if (!is_foreign_pointer(pointer))
    return false;
  if (type->type == FFI_TYPE_STRUCT)
    memcpy(memory, pointer_memory(vm, pointer, type->size), type->size);
  else
    memcpy(memory, &(void *){pointer_address(pointer)}, sizeof(void *));
  return true;
}

bool value_to_c(Vm *vm, const ffi_type *type, Value value, void *memory) {
  switch (type->type) {
#define X(name, encoding, size) \
  case FFI_TYPE_##name:         \
    return pack_number(vm, value, memory, packings[FFI_TYPE_##name]);
    REAL_TYPES(X)
#undef X
  case FFI_TYPE_COMPLEX:
    return complex_to_c(vm, type->elements[0], value, memory);
  case FFI_TYPE_POINTER:
  case FFI_TYPE_STRUCT:
    return pointer_to_c(vm, type, value, memory);
  default:
    return true;
  }
}

void raise_unconvertible(Vm *vm, const ffi_type *type, Value value, const char *role) {
  if (packings[type->type].size > 0)
    raise_unpackable(vm, value, packings[type->type], role);
  const char *expected = type->type == FFI_TYPE_STRUCT ? "a pointer to a struct" : "a pointer";
  raise_error(vm, ERROR_WRONG_TYPE, LIST(vm, value), "expected %s as %s, got",
              type->type == FFI_TYPE_COMPLEX ? "a number" : expected, role);
}
