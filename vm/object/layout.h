// How values lie in memory. A pair is two words. Every other object starts with a header word
// that holds its type and its length, and is padded to a whole number of words.
//
// Nothing here allocates or checks a type. Store a value into an object that may have survived a
// collection with heap_store(); a new object needs no barrier.
#pragma once

#include "vm/object/elements.h"
#include "vm/object/value.h"

// X(TYPE, name for users, bytes in each unit of length, whether the contents are all values)
#define OBJECT_TYPES(X)                  \
  X(VECTOR, "vector", 8, true)           \
  X(STRING, "string", 4, false)          \
  X(BYTEVECTOR, "bytevector", 1, false)  \
  X(VALUES, "values", 8, true)           \
  X(SYMBOL, "symbol", 1, false)          \
  X(KEYWORD, "keyword", 1, false)        \
  X(FLONUM, "flonum", 8, false)          \
  X(BIGNUM, "bignum", 8, false)          \
  X(RATIO, "ratio", 8, true)             \
  X(COMPLEX, "complex", 8, true)         \
  X(CLOSURE, "procedure", 8, true)       \
  X(BOX, "box", 8, true)                 \
  X(RECORD, "record", 8, true)           \
  X(RECORD_TYPE, "record-type", 8, true) \
  X(HASH_TABLE, "hash-table", 8, true)   \
  X(WEAK, "weak", 8, false)              \
  X(ERROR, "error", 8, true)             \
  X(RESOURCE, "resource", 8, false)      \
  X(POINTER, "pointer", 8, true)         \
  X(BITVECTOR, "bitvector", 8, true)     \
  X(SHARED_ARRAY, "array", 8, true)      \
  X(SYNTAX, "syntax", 8, true)           \
  X(INTERNAL, "internal", 8, true)       \
  X(MARK, "frame-mark", 8, true)         \
  X(SEGMENT, "stack-segment", 8, false)

typedef enum ObjectType {
#define X(type, name, unit, traced) TYPE_##type,
  OBJECT_TYPES(X)
#undef X
  OBJECT_TYPE_COUNT
} ObjectType;

typedef struct ObjectLayout {
  const char *name;
  uint8_t unit;
  bool traced;
} ObjectLayout;

static const ObjectLayout object_layouts[] = {
#define X(type, name, unit, traced) {name, unit, traced},
    OBJECT_TYPES(X)
#undef X
};

typedef uint64_t Header;
enum {
  HEADER_LENGTH_SHIFT = 8
};

static inline Header make_header(ObjectType type, size_t length) {
  return (Header)length << HEADER_LENGTH_SHIFT | (Header)type << TAG_BITS | TAG_HEADER;
}

static inline ObjectType header_type(Header header) {
  return (ObjectType)((header & LOW_BYTE) >> TAG_BITS);
}

static inline size_t header_length(Header header) {
  return header >> HEADER_LENGTH_SHIFT;
}

// As ObjectLayout.traced, with no load to wait for.
static inline bool holds_only_values(Header header) {
#define X(type, name, unit, traced) | (uint32_t)(traced) << TYPE_##type
  const uint32_t types = 0 OBJECT_TYPES(X);
#undef X
  return types >> header_type(header) & 1;
}

static inline size_t round_to_words(size_t bytes) {
  return (bytes + sizeof(Value) - 1) & ~(sizeof(Value) - 1);
}

typedef struct Pair {
  Value car;
  Value cdr;
} Pair;

// Also the layout of TYPE_VALUES, which stands for any number of results but one.
typedef struct Vector {
  Header header;
  Value items[];
} Vector;

typedef struct String {
  Header header;
  uint32_t chars[];
} String;

typedef struct Bytevector {
  Header header;
  uint8_t *bytes;
  Value owner; // What keeps `bytes` alive; #f while they are the object's own, and move with it.
  ElementKind kind; // ELEMENT_BYTE, unless it is a typed vector. The length is always in bytes.
  _Alignas(Value) uint8_t own_bytes[];
} Bytevector;

typedef struct Bitvector {
  Header header;
  Value length; // In bits, as a fixnum.
  Value bytes;  // A bytevector, with the lowest bit first. Its spare bits are clear.
} Bitvector;

// A Dimension of vm/array/array.h, as fixnums.
typedef struct SharedAxis {
  Value lower;
  Value count;
  Value stride;
} SharedAxis;

// Any array but a whole vector, string, bit vector or bytevector; see vm/array/array.h.
typedef struct SharedArray {
  Header header;
  Value root;
  Value offset; // A fixnum.
  SharedAxis axes[];
} SharedArray;

// Symbols and keywords never move. The length is the name's, in bytes.
typedef struct Symbol {
  Header header;
  uint32_t hash;
  bool is_pinned; // See pin_symbol().
  bool reached;   // By the major collection in progress.
  bool is_uninterned;
  char name[]; // UTF-8, with a NUL after it.
} Symbol;

typedef struct Flonum {
  Header header;
  double number;
} Flonum;

// Holds only integers that are not fixnums.
typedef struct Bignum {
  Header header;
  int64_t size; // The number of limbs in use, negated for a negative number.
  uint64_t limbs[];
} Bignum;

typedef struct Ratio {
  Header header;
  Value numerator;
  Value denominator;
} Ratio;

typedef struct Complex {
  Header header;
  Value real;
  Value imaginary;
} Complex;

// Every procedure is a closure: built-ins, parameters and continuations too.
typedef struct Closure {
  Header header;
  Code *code;
  Value free[];
} Closure;

typedef struct Box {
  Header header;
  Value value;
} Box;

// Refers to a value without keeping it alive. Only the collector changes it, so it is never older
// than its target.
typedef struct Weak {
  Header header;
  Value target; // VALUE_UNBOUND once it has been collected.
} Weak;

// Guile calls it a struct. Its type need not name its fields.
typedef struct Record {
  Header header;
  Value type;
  Value fields[];
} Record;

typedef enum RecordTypeFlag {
  RECORDS_EXTENSIBLE = 1 << 0, // Other types may have this one as their parent.
  RECORDS_ARE_EXCEPTIONS = 1 << 1,
  RECORDS_ARE_TYPES = 1 << 2,
  RECORDS_ARE_APPLICABLE = 1 << 3, // The first field is a procedure, which a call runs.
  RECORDS_HAVE_SETTERS = 1 << 4,   // The second field is the setter of that procedure.
  RECORDS_ARE_APPLICABLE_TYPES = 1 << 5,
  RECORDS_ARE_TYPES_WITH_SETTERS = 1 << 6,
  RECORDS_ARE_INSTANCES = 1 << 7, // The type is a class of GOOPS.
  RECORDS_ARE_GENERICS = 1 << 8,  // Applicable instances; see make_generic() in records.h.
  RECORDS_HAVE_EQUALITY = 1 << 9, // Instances to which a program's method for `equal?` may apply.
} RecordTypeFlag;

// Guile calls it a vtable, and treats it as a struct too. So it starts as a Record does, and has
// `layout` and `printer` at the indices that Guile gives them.
typedef struct RecordType {
  Header header;
  Value type;        // Or #f for a type that names its fields, and for the root of all types.
  Value layout;      // A symbol with two letters for each field, or #f if it names its fields.
  Value flags;       // A set of RecordTypeFlag, as a fixnum.
  Value parent;      // The type that it extends, or #f.
  Value printer;     // A procedure of a record and a port, or #f.
  Value name;        // A symbol, or #f.
  Value field_count; // A fixnum.
  Value field_names; // A vector of symbols, the parent's first; or #f.
  Value properties;  // An association list; see vm/scheme/guile/records.scm.
  Value more_fields[];
} RecordType;

typedef struct ErrorObject {
  Header header;
  Value kind;      // An ErrorKind, as a fixnum.
  Value who;       // The symbol that names the built-in that failed, or #f.
  Value arguments; // That built-in's, as a list; or #f if they are not known.
  Value message;   // A string, unless a program gave `error` something else.
  Value irritants; // A list.
  Value position;  // A Position, as a fixnum.
  Value thrown;    // A pair of the key and arguments for `catch`; or #f, to derive them.
} ErrorObject;

// A structure of values that one of Sonde's modules keeps in the heap, such as a trap or an alias.
// It starts with an InternalHeader, whose kind names it for debuggers and tells it from the others.
typedef struct InternalKind {
  const char *name;
} InternalKind;

typedef struct InternalHeader {
  Header header;
  const InternalKind *kind;
} InternalHeader;

// See vm/front/read/syntax.h.
typedef struct Syntax {
  Header header;
  Value content;  // See syntax_content(). VALUE_UNBOUND while `plain` is yet to be opened.
  Value position; // A Position, as a fixnum.
  union {
    Value plain; // Of a list or vector: the datum that it stands for, or VALUE_UNBOUND.
    Value name;  // Of an identifier: what a binding binds. Its symbol, or an alias; see scope.h.
  };
} Syntax;

struct Collection;

// A C structure that Scheme can hold, such as a port.
typedef struct ResourceClass {
  const char *name;
  // Frees `data` when the resource is unreachable or the VM ends. It must not use the heap.
  void (*finalize)(Vm *vm, void *data);
  // Traces what `data` holds, in a major collection. It may be null.
  void (*trace)(struct Collection *collection, void *data);
  // Gives a list that is printed after the class's name, or zero. It may be null.
  Value (*label)(const void *data);
} ResourceClass;

typedef struct Resource {
  Header header;
  const ResourceClass *class;
  void *data; // Aligned to a word.
  Value held; // Any value that must live as long as the resource.
} Resource;

// An address in C's memory; see vm/builtins/foreign/pointer.h.
typedef struct ForeignPointer {
  Header header;
  Value address; // An exact integer.
  Value owner;
  Value kept; // A list of what must live as long as the pointer.
} ForeignPointer;

// The length to allocate for a fixed layout whose fields are all words.
#define FIELD_COUNT(Layout) (sizeof(Layout) / sizeof(Value) - 1)

// The size of a new object, header included.
static inline size_t object_bytes(ObjectType type, size_t length) {
  size_t fixed = type == TYPE_BYTEVECTOR ? sizeof(Bytevector) : sizeof(Header);
  return fixed + round_to_words(length * object_layouts[type].unit);
}

// The size of an object that is being copied, or has just been.
static inline size_t size_of_object(const Header *object) {
  if (LIKELY(holds_only_values(*object)))
    return sizeof(Header) + header_length(*object) * sizeof(Value);
  ObjectType type = header_type(*object);
  if (type == TYPE_BYTEVECTOR && ((const Bytevector *)object)->owner != VALUE_FALSE)
    return sizeof(Bytevector);
  return object_bytes(type, header_length(*object));
}

static inline void *untag(Value value, unsigned tag) {
  return (void *)(uintptr_t)(value - tag);
}

// Of a pair or any other object.
static inline Value *first_word(Value pointer) {
  return (Value *)(uintptr_t)(pointer & ~(Value)TAG_MASK);
}

static inline Value tag_object(const void *object) {
  return (uintptr_t)object + TAG_OBJECT;
}

static inline void *as_object(Value value) {
  return untag(value, TAG_OBJECT);
}

static inline Header object_header(Value value) {
  return *(Header *)as_object(value);
}

static inline size_t object_length(Value value) {
  return header_length(object_header(value));
}

static inline bool has_type(Value value, ObjectType type) {
  return tag_of(value) == TAG_OBJECT && (object_header(value) & LOW_BYTE) == make_header(type, 0);
}

// Defines is_vector() and as_vector(), and so on.
#define DEFINE_ACCESSORS(name, Layout, type)            \
  static inline bool is_##name(Value value) {           \
    return has_type(value, type);                       \
  }                                                     \
  static inline struct Layout *as_##name(Value value) { \
    return as_object(value);                            \
  }

DEFINE_ACCESSORS(vector, Vector, TYPE_VECTOR)
DEFINE_ACCESSORS(string, String, TYPE_STRING)
DEFINE_ACCESSORS(bytevector, Bytevector, TYPE_BYTEVECTOR)
DEFINE_ACCESSORS(bitvector, Bitvector, TYPE_BITVECTOR)
DEFINE_ACCESSORS(shared_array, SharedArray, TYPE_SHARED_ARRAY)
DEFINE_ACCESSORS(symbol, Symbol, TYPE_SYMBOL)
DEFINE_ACCESSORS(keyword, Symbol, TYPE_KEYWORD)
DEFINE_ACCESSORS(bignum, Bignum, TYPE_BIGNUM)
DEFINE_ACCESSORS(ratio, Ratio, TYPE_RATIO)
DEFINE_ACCESSORS(complex, Complex, TYPE_COMPLEX)
DEFINE_ACCESSORS(box, Box, TYPE_BOX)
DEFINE_ACCESSORS(weak, Weak, TYPE_WEAK)
DEFINE_ACCESSORS(values, Vector, TYPE_VALUES)
DEFINE_ACCESSORS(record, Record, TYPE_RECORD)
DEFINE_ACCESSORS(record_type, RecordType, TYPE_RECORD_TYPE)
DEFINE_ACCESSORS(error, ErrorObject, TYPE_ERROR)
DEFINE_ACCESSORS(syntax, Syntax, TYPE_SYNTAX)
DEFINE_ACCESSORS(resource, Resource, TYPE_RESOURCE)
DEFINE_ACCESSORS(foreign_pointer, ForeignPointer, TYPE_POINTER)

static inline bool is_internal(Value value, const InternalKind *kind) {
  return has_type(value, TYPE_INTERNAL) && ((InternalHeader *)as_object(value))->kind == kind;
}

static inline bool record_type_has(Value type, RecordTypeFlag flag) {
  return fixnum_value(as_record_type(type)->flags) & flag;
}

static inline size_t record_type_size(Value type) {
  return (size_t)fixnum_value(as_record_type(type)->field_count);
}

// Whether `type` is `ancestor`, or descends from it.
static inline bool record_type_extends(Value type, Value ancestor) {
  while (type != ancestor && type != VALUE_FALSE)
    type = as_record_type(type)->parent;
  return type == ancestor;
}

static inline bool is_resource_of(Value value, const ResourceClass *class) {
  return is_resource(value) && as_resource(value)->class == class;
}

static inline bool is_identifier(Value syntax) {
  return is_symbol(as_syntax(syntax)->content);
}

// As it was spelled.
static inline Value identifier_symbol(Value identifier) {
  return as_syntax(identifier)->content;
}

static inline void *pointer_address(Value pointer) {
  Value address = as_foreign_pointer(pointer)->address;
  return (void *)(is_fixnum(address) ? (uint64_t)fixnum_value(address)
                                     : as_bignum(address)->limbs[0]);
}

static inline bool is_pair(Value value) {
  return tag_of(value) == TAG_PAIR;
}

static inline Pair *as_pair(Value value) {
  return untag(value, TAG_PAIR);
}

static inline Value car(Value pair) {
  return as_pair(pair)->car;
}

static inline Value cdr(Value pair) {
  return as_pair(pair)->cdr;
}

static inline bool is_procedure(Value value) {
  return tag_of(value) == TAG_CLOSURE;
}

static inline Closure *as_closure(Value value) {
  return untag(value, TAG_CLOSURE);
}

static inline Code *procedure_code(Value procedure) {
  return as_closure(procedure)->code;
}

static inline bool is_flonum(Value value) {
  return tag_of(value) == TAG_FLONUM || has_type(value, TYPE_FLONUM);
}

static inline bool is_boxed_flonum(Value value) {
  return has_type(value, TYPE_FLONUM);
}

// As `eq?`. Native code boxes a float anew whenever it needs to, so the box has no identity. No NaN
// or zero is boxed.
static inline bool is_eq(Value a, Value b) {
  return a == b || (is_boxed_flonum(a) && is_boxed_flonum(b) &&
                    ((Flonum *)as_object(a))->number == ((Flonum *)as_object(b))->number);
}

static inline double flonum_value(Value value) {
  return tag_of(value) == TAG_FLONUM ? flonum_decode(value) : ((Flonum *)as_object(value))->number;
}

// Whether it has to be traced. Any other value keeps its bits for as long as the VM lives.
static inline bool can_be_collected(Value value) {
  return is_pointer(value) &&
         !((is_symbol(value) || is_keyword(value)) && as_symbol(value)->is_pinned);
}

// If it is a symbol or a keyword, keeps it for as long as the VM lives. Gives it back.
static inline Value pin_symbol(Value value) {
  if (is_symbol(value) || is_keyword(value))
    as_symbol(value)->is_pinned = true;
  return value;
}

static inline const char *symbol_name(Value symbol) {
  return as_symbol(symbol)->name;
}

// Two at a time, which compilers make one store.
static inline void fill_values(Value *items, size_t count, Value fill) {
  for (size_t i = 0; i + 1 < count; i += 2)
    items[i] = items[i + 1] = fill;
  if (count % 2 != 0)
    items[count - 1] = fill;
}

// The results that an expression's value stands for: itself, unless it is of TYPE_VALUES.
static inline size_t result_count(Value result) {
  return is_values(result) ? object_length(result) : 1;
}

// For C code that needs one value of a call's: the first, or if there is none, an unspecified one.
static inline Value first_result(Value result) {
  if (!is_values(result))
    return result;
  return object_length(result) > 0 ? as_values(result)->items[0] : VALUE_UNSPECIFIED;
}

static inline Value result_at(Value result, size_t index) {
  return is_values(result) ? as_values(result)->items[index] : result;
}
