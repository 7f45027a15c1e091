// Pointers, and their conversions to and from bytevectors, strings and other Scheme values.
#include "vm/builtins/foreign/pointer.h"

#include "vm/array/root.h"
#include "vm/builtins/data/sequence.h"
#include "vm/builtins/foreign/call.h"
#include "vm/builtins/foreign/state.h"
#include "vm/builtins/text/text_arguments.h"
#include "vm/hash/hash_table.h"
#include "vm/hash/lasting_hash.h"

#include <uniconv.h>

static const Packing address_packing = {ENCODING_UNSIGNED, ENDIAN_NATIVE, sizeof(void *)};

static Value allocate_pointer(Vm *vm, const void *address, Value owner) {
  Value integer = unpack_number(vm, (const uint8_t *)&address, address_packing);
  ForeignPointer *pointer = allocate_object(vm, TYPE_POINTER, FIELD_COUNT(ForeignPointer));
  *pointer = (ForeignPointer){pointer->header, integer, owner, VALUE_NULL};
  return tag_object(pointer);
}

Value make_foreign_pointer(Vm *vm, const void *address, Value owner) {
  if (address)
    return allocate_pointer(vm, address, owner);
  Foreign *foreign = foreign_state(vm);
  if (!foreign->null_pointer)
    foreign->null_pointer = allocate_pointer(vm, NULL, VALUE_FALSE);
  return foreign->null_pointer;
}

void pointer_keep(Vm *vm, Value pointer, Value value) {
  Value *kept = &as_foreign_pointer(pointer)->kept;
  heap_store(vm, kept, cons(vm, value, *kept));
}

Value pointer_to_bytevector(Vm *vm, Value bytevector) {
  return make_foreign_pointer(vm, bytevector_pin(vm, bytevector), bytevector);
}

// How many bytes from the pointer on are known to be all that there is; or SIZE_MAX.
static size_t pointer_extent(Value pointer) {
  Value owner = as_foreign_pointer(pointer)->owner;
  if (!is_bytevector(owner) || is_foreign_pointer(as_bytevector(owner)->owner))
    return SIZE_MAX;
  return as_bytevector(owner)->bytes + object_length(owner) - (uint8_t *)pointer_address(pointer);
}

uint8_t *pointer_memory(Vm *vm, Value pointer, size_t size) {
  uint8_t *address = pointer_address(pointer);
  if (!address)
    raise_error(vm, ERROR_NULL_POINTER, VALUE_NULL, "null pointer dereference");
  if (size > pointer_extent(pointer))
    raise_error(vm, ERROR_OUT_OF_RANGE, VALUE_NULL,
                "expected a pointer to %zu bytes, got one to the last %zu of a bytevector", size,
                pointer_extent(pointer));
  return address;
}

// Addresses.

BUILTIN(is_pointer, "%foreign:pointer?", 1, 1, "object", "Whether the object is a pointer.") {
  return make_boolean(is_foreign_pointer(argv[0]));
}

CONTROL_BUILTIN(make_pointer, "%foreign:make-pointer", 1, 2, "address [finalizer]",
                "A pointer to an address. The finalizer is as for set-pointer-finalizer!.") {
  void *address;
  if (!pack_number(vm, argv[0], (uint8_t *)&address, address_packing))
    raise_unpackable(vm, argv[0], address_packing, "argument 1");
  if (argc < 2)
    return make_foreign_pointer(vm, address, VALUE_FALSE);
  run_finalizers(vm);
  Value pointer = make_foreign_pointer(vm, address, VALUE_FALSE);
  add_finalizer(vm, pointer, function_argument(vm, argv, 1));
  return pointer;
}

BUILTIN(pointer_address, "%foreign:pointer-address", 1, 1, "pointer", "The address, an integer.") {
  return as_foreign_pointer(pointer_argument(vm, argv, 0))->address;
}

BUILTIN(is_null_pointer, "%foreign:null-pointer?", 1, 1, "pointer", "Whether the address is 0.") {
  return make_boolean(!pointer_address(pointer_argument(vm, argv, 0)));
}

BUILTIN(dereference_pointer, "%foreign:dereference-pointer", 1, 1, "pointer",
        "The pointer that is stored at the address.") {
  void *address;
  memcpy(&address, pointer_memory(vm, pointer_argument(vm, argv, 0), sizeof address),
         sizeof address);
  return make_foreign_pointer(vm, address, VALUE_FALSE);
}

// Bytevectors.

BUILTIN(bytevector_to_pointer, "%foreign:bytevector->pointer", 1, 2, "bytevector [offset]",
        "A pointer to the bytevector's own bytes, which it keeps alive and in place.") {
  int64_t length = (int64_t)header_length(bytevector_argument(vm, argv, 0)->header);
  int64_t offset = argc > 1 ? range_argument(vm, argv, 1, 0, length > 0 ? length - 1 : 0) : 0;
  return make_foreign_pointer(vm, bytevector_pin(vm, argv[0]) + offset, argv[0]);
}

static ElementKind packed_kind_argument(Vm *vm, const Value *argv, size_t index) {
  Value name = argv[index];
  ElementKind kind =
      is_symbol(name) ? element_kind_named(symbol_name(name), object_length(name)) : ELEMENT_ANY;
  if (kind < ELEMENT_BYTE || kind == ELEMENT_KIND_COUNT)
    raise_wrong_type(vm, index, name, "an element type, such as u8 or f64,");
  return kind;
}

BUILTIN(pointer_to_bytevector, "%foreign:pointer->bytevector", 2, 4,
        "pointer length [offset [element-type]]",
        "A bytevector that is the memory at the address, not a copy of it.") {
  const int64_t most_bytes = (int64_t)1 << 48; // An address space.
  Value pointer = pointer_argument(vm, argv, 0);
  size_t size = (size_t)range_argument(vm, argv, 1, 0, most_bytes);
  size_t offset = argc > 2 ? count_argument(vm, argv, 2) : 0;
  ElementKind kind = argc > 3 ? packed_kind_argument(vm, argv, 3) : ELEMENT_BYTE;
  size *= element_types[kind].size;
  uint8_t *bytes = pointer_memory(vm, pointer, offset + size) + offset;
  Value view = make_bytevector_view(vm, bytes, size, pointer);
  as_bytevector(view)->kind = kind;
  return view;
}

// Strings.

typedef struct Text {
  const void *start;
  size_t size;
} Text;

static void free_conversion(UNUSED Vm *vm, void *text) {
  free(text);
}

// Recodes text into memory that lasts until the next collection. What the target cannot express
// becomes a question mark.
static Text recode(Vm *vm, Text text, const char *encoding, bool to_utf8) {
  static const ResourceClass conversion_class = {.name = "conversion", .finalize = free_conversion};
  Resource *keeper = as_resource(make_resource(vm, &conversion_class, NULL));
  size_t size = 0;
  if (to_utf8)
    keeper->data = u8_conv_from_encoding(encoding, iconveh_question_mark, text.start, text.size,
                                         NULL, NULL, &size);
  else
    keeper->data = u8_conv_to_encoding(encoding, iconveh_question_mark, text.start, text.size, NULL,
                                       NULL, &size);
  if (!keeper->data)
    raise_error(vm, ERROR_GENERAL, LIST(vm, string_from_c(vm, encoding)),
                "cannot convert text to or from the encoding");
  heap_note_external(vm, size);
  return (Text){keeper->data, size};
}

static bool names_other_encoding(Vm *vm, size_t argc, const Value *argv, size_t index) {
  return index < argc && strcasecmp(c_string_argument(vm, argv, index), "UTF-8") != 0;
}

BUILTIN(string_to_pointer, "%foreign:string->pointer", 1, 2, "string [encoding]",
        "A pointer to a null-terminated copy, in UTF-8 by default, that lasts as long as it.") {
  const size_t terminator = sizeof(uint32_t); // Enough for any encoding.
  Text text;
  text.start = utf8_argument(vm, argv, 0, &text.size);
  if (names_other_encoding(vm, argc, argv, 1))
    text = recode(vm, text, c_string_argument(vm, argv, 1), false);
  Value copy = make_bytevector(vm, text.size + terminator);
  memset(mempcpy(as_bytevector(copy)->bytes, text.start, text.size), 0, terminator);
  return pointer_to_bytevector(vm, copy);
}

BUILTIN(pointer_to_string, "%foreign:pointer->string", 1, 3, "pointer [length [encoding]]",
        "Decodes that many bytes, or with -1 those up to a null one; as UTF-8 by default.") {
  Value pointer = pointer_argument(vm, argv, 0);
  int64_t length = argc > 1 ? range_argument(vm, argv, 1, -1, FIXNUM_MAX) : -1;
  Text text = {pointer_memory(vm, pointer, length < 0 ? 0 : (size_t)length), (size_t)length};
  if (length < 0) {
    size_t extent = pointer_extent(pointer);
    text.size = extent == SIZE_MAX ? strlen(text.start) : strnlen(text.start, extent);
  }
  if (names_other_encoding(vm, argc, argv, 2))
    text = recode(vm, text, c_string_argument(vm, argv, 2), true);
  return string_from_utf8(vm, text.start, text.size);
}

// Other values. They move, so the address that stands for one is made from its identity_of(), and a
// weak table leads back. Numbers that take no memory would never leave such a table, so their
// addresses are made from their own bits.

enum {
  STANDS_FOR_OBJECT = 1, // Tags of those addresses, none of which is that of an aligned pointer.
  STANDS_FOR_FLONUM = TAG_FLONUM,
  STANDS_FOR_FIXNUM = 4,
};

static HashTable *lent_objects(Vm *vm) {
  HashTable *table = as_hash_table(foreign_state(vm)->lent_objects);
  hash_table_settle(vm, table);
  return table;
}

static Lookup find_lent_object(Vm *vm, Value identity) {
  return hash_table_find(vm, lent_objects(vm), identity, hash_value(identity, BY_EQ), BY_EQ);
}

static uintptr_t address_standing_for(Vm *vm, Value object) {
  if (is_fixnum(object))
    return object | STANDS_FOR_FIXNUM;
  if (tag_of(object) == STANDS_FOR_FLONUM)
    return object;
  Value identity = identity_of(vm, object);
  Lookup found = find_lent_object(vm, identity);
  if (found.entry == VALUE_FALSE)
    hash_table_add(vm, lent_objects(vm), identity, found.hash, object);
  return identity | STANDS_FOR_OBJECT;
}

BUILTIN(scm_to_pointer, "%foreign:scm->pointer", 1, 1, "object",
        "A pointer whose address stands for the object, for as long as the object lives.") {
  return make_foreign_pointer(vm, (void *)address_standing_for(vm, argv[0]), make_box(vm, argv[0]));
}

BUILTIN(pointer_to_scm, "%foreign:pointer->scm", 1, 1, "pointer",
        "The object that an address from scm->pointer stands for.") {
  uintptr_t address = (uintptr_t)pointer_address(pointer_argument(vm, argv, 0));
  Value fixnum = address & ~(uintptr_t)TAG_MASK;
  if (tag_of(address) == STANDS_FOR_FIXNUM)
    return fixnum;
  if (tag_of(address) == STANDS_FOR_FLONUM)
    return address;
  Value entry =
      tag_of(address) == STANDS_FOR_OBJECT ? find_lent_object(vm, fixnum).entry : VALUE_FALSE;
  if (entry == VALUE_FALSE)
    raise_wrong_type(vm, 0, argv[0], "the address that scm->pointer gave for a live object");
  return entry_value(lent_objects(vm), entry);
}
