// What GOOPS needs of the VM. A class is a record type that names its fields, and its instances are
// records, record types or applicable records. The rest is in vm/scheme/guile/goops/.
#include "vm/exec/native.h"
#include "vm/exec/records.h"

enum {
  STANDARD_FIELD_COUNT = FIELD_COUNT(RecordType) - FIELD_COUNT(Record),
  KIND_FLAGS =
      RECORDS_ARE_TYPES | RECORDS_ARE_APPLICABLE | RECORDS_HAVE_SETTERS | RECORDS_ARE_GENERICS,
};

static Value class_argument(Vm *vm, const Value *argv, size_t index) {
  return checked_argument(vm, argv, index, is_class, "a class that is initialized");
}

// Classes.

static Value allocate_class(Vm *vm, Value metaclass) {
  RecordType *class = allocate_record_type(vm, metaclass, 0);
  fill_values(class->more_fields, record_type_size(metaclass) - STANDARD_FIELD_COUNT,
              VALUE_EMPTY_SLOT);
  return tag_object(class);
}

BUILTIN(make_root_class, "%make-root-class", 1, 1, "size",
        "A class of classes with this many fields, which is its own class.") {
  int64_t size = range_argument(vm, argv, 0, STANDARD_FIELD_COUNT, UINT8_MAX);
  Value root = allocate_class(vm, tag_object(allocate_record_type(vm, VALUE_FALSE, (size_t)size)));
  as_record_type(root)->type = root;
  as_record_type(root)->field_count = argv[0];
  as_record_type(root)->flags = make_fixnum(RECORDS_ARE_INSTANCES | RECORDS_ARE_TYPES);
  return root;
}

// `kind` is a set of KIND_FLAGS. The VM trusts these fields to be there.
static bool has_room(int64_t kind, size_t size) {
  if (kind & RECORDS_ARE_TYPES)
    return kind == RECORDS_ARE_TYPES && size >= STANDARD_FIELD_COUNT;
  return kind == 0 || (kind & RECORDS_ARE_APPLICABLE && size >= GENERIC_CONSTANT_FIELDS);
}

static bool is_allocated_class(Value value) {
  return is_record_type(value) && instance_class(value) != VALUE_FALSE &&
         as_record_type(value)->layout == VALUE_FALSE;
}

BUILTIN(
    shape_class, "%shape-class!", 4, 4, "class name fields kind",
    "Gives a class a vector of its fields' names, and flags. Only the names can change again.") {
  Value value = checked_argument(vm, argv, 0, is_allocated_class, "a class");
  Value name = symbol_argument(vm, argv, 1);
  const Vector *fields = vector_argument(vm, argv, 2);
  size_t size = object_length(argv[2]);
  int64_t kind = range_argument(vm, argv, 3, 0, KIND_FLAGS) & KIND_FLAGS;
  RecordType *class = as_record_type(value);
  bool is_as_before =
      record_type_size(value) == size && (fixnum_value(class->flags) & KIND_FLAGS) == kind;
  if (!has_room(kind, size) || (is_class(value) && !is_as_before))
    raise_error(vm, ERROR_GENERAL, LIST(vm, name, argv[2]), "a class cannot have these fields:");
  Value names = make_vector(vm, size, VALUE_FALSE);
  for (size_t i = 0; i < size; i++)
    as_vector(names)->items[i] = symbol_argument(vm, fields->items, i);
  heap_store(vm, &class->name, name);
  heap_store(vm, &class->field_names, names);
  class->field_count = make_fixnum((int64_t)size);
  class->flags |= make_fixnum(RECORDS_ARE_INSTANCES | kind);
  return VALUE_UNSPECIFIED;
}

BUILTIN(has_equality, "%class-has-equality?", 1, 1, "class",
        "Whether `equal?` leaves its instances to methods.") {
  return make_boolean(record_type_has(class_argument(vm, argv, 0), RECORDS_HAVE_EQUALITY));
}

BUILTIN(give_equality, "%give-class-equality!", 1, 1, "class",
        "Has `equal?` leave its instances to methods.") {
  as_record_type(class_argument(vm, argv, 0))->flags |= make_fixnum(RECORDS_HAVE_EQUALITY);
  return VALUE_UNSPECIFIED;
}

// Instances.

BUILTIN(empty_slot, "%empty-slot", 0, 0, "", "What is in a slot that has no value.") {
  return VALUE_EMPTY_SLOT;
}

BUILTIN(new_instance, "%new-instance", 2, 2, "class name",
        "An instance with empty slots. The name is for a generic function.") {
  Value class = class_argument(vm, argv, 0);
  if (record_type_has(class, RECORDS_ARE_TYPES))
    return allocate_class(vm, class);
  size_t size = record_type_size(class);
  Record *record = allocate_object(vm, TYPE_RECORD, FIELD_COUNT(Record) + size);
  record->type = class;
  fill_values(record->fields, size, VALUE_EMPTY_SLOT);
  if (record_type_has(class, RECORDS_ARE_GENERICS))
    return make_generic(vm, tag_object(record), argv[1]);
  return record_type_has(class, RECORDS_ARE_APPLICABLE) ? make_applicable(vm, tag_object(record))
                                                        : tag_object(record);
}

BUILTIN(instance_class, "%instance-class", 1, 1, "object", "The class of an instance, or #f.",
        INTRINSIC_INSTANCE_CLASS) {
  return instance_class(argv[0]);
}

// Native code takes it that a record keeps its type. So no predicate or accessor of records may be
// used on the classes that are given to this.
BUILTIN(set_class, "%set-instance-class!", 2, 2, "instance class",
        "Moves a plain instance to another class with as many fields.") {
  Value class = class_argument(vm, argv, 1);
  if (!is_record(argv[0]) || instance_class(argv[0]) == VALUE_FALSE ||
      record_type_size(as_record(argv[0])->type) != record_type_size(class) ||
      record_type_has(class, (RecordTypeFlag)KIND_FLAGS))
    raise_wrong_type(vm, 0, argv[0], "an instance that fits the class");
  heap_store(vm, &as_record(argv[0])->type, class);
  return VALUE_UNSPECIFIED;
}

// Dispatch.

BUILTIN(is_generic, "%generic?", 1, 1, "object", "Whether it is a generic function.") {
  return make_boolean(is_procedure(argv[0]) && is_generic(procedure_code(argv[0])));
}

BUILTIN(is_flonum, "%flonum?", 1, 1, "object", "Whether it is a float.", INTRINSIC_IS_FLONUM) {
  return make_boolean(is_flonum(argv[0]));
}

BUILTIN(unlikely, "%unlikely", 0, 0, "", "Keeps the path out of native code until it is taken.",
        INTRINSIC_FAILURE) {
  return VALUE_UNSPECIFIED;
}

static bool is_plain_builtin(Value value) {
  const Builtin *builtin = is_procedure(value) ? procedure_code(value)->builtin : NULL;
  return builtin && !builtin->control;
}

BUILTIN(is_plain_builtin, "%plain-builtin?", 1, 1, "object",
        "Whether it is a procedure in C that calls no other.") {
  return make_boolean(is_plain_builtin(argv[0]));
}

static bool is_in_scheme(Value value) {
  return is_procedure(value) && !procedure_code(value)->builtin;
}

CONTROL_BUILTIN(set_fallback, "%set-builtin-fallback!", 2, 2, "built-in procedure",
                "Has the procedure take the calls in which the built-in meets a wrong type.") {
  Value builtin = checked_argument(vm, argv, 0, is_plain_builtin, "a built-in in C");
  set_builtin_fallback(vm, builtin, checked_argument(vm, argv, 1, is_in_scheme, "a closure"));
  jit_generic_changed(vm, procedure_code(builtin));
  return VALUE_UNSPECIFIED;
}
