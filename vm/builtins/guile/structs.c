// Guile's structs, which are records seen by index, and its vtables, which are their types.
//
// A vtable is a struct too, but the VM trusts its standard fields, so a program may set only its
// printer. The rest is in vm/scheme/guile/structs.scm.
#include "vm/exec/native.h"
#include "vm/exec/records.h"

enum {
  LETTERS_PER_FIELD = 2, // In a layout: `p` or `u` for unboxed, then `w`, `r`, or `h` for hidden.
  STANDARD_FIELD_COUNT = FIELD_COUNT(RecordType) - FIELD_COUNT(Record),
  PRINTER_INDEX = (offsetof(RecordType, printer) - offsetof(Record, fields)) / sizeof(Value),
};

static const char standard_layout[] = "pwuhuhpwphuhuhuh";
_Static_assert(sizeof standard_layout - 1 == (size_t)STANDARD_FIELD_COUNT * LETTERS_PER_FIELD,
               "a vtable has as many standard fields as in Guile");

static Value struct_argument(Vm *vm, const Value *argv) {
  Value record = is_record(argv[0]) ? argv[0] : underlying_record(argv[0]);
  if (record == VALUE_FALSE)
    raise_wrong_type(vm, 0, argv[0], "a struct");
  return record;
}

static RecordType *vtable_argument(Vm *vm, const Value *argv) {
  return as_record_type(checked_argument(vm, argv, 0, is_record_type, "a vtable"));
}

static size_t field_argument(Vm *vm, const Value *argv, Value record) {
  return (size_t)range_argument(vm, argv, 1, 0,
                                (int64_t)(object_length(record) - FIELD_COUNT(Record)) - 1);
}

static Value checked_printer(Vm *vm, Value printer) {
  if (printer != VALUE_FALSE && !is_procedure(printer))
    raise_error(vm, ERROR_WRONG_TYPE, LIST(vm, printer), "expected a printer or #f, got");
  return printer;
}

BUILTIN(is_struct, "struct?", 1, 1, "object", "Whether it is a struct, such as a record.") {
  return make_boolean(underlying_record(argv[0]) != VALUE_FALSE);
}

BUILTIN(is_vtable, "struct-vtable?", 1, 1, "object", "Whether it is a type of structs.") {
  return make_boolean(is_record_type(argv[0]));
}

BUILTIN(struct_type, "%struct-type", 1, 1, "struct", "Its vtable, or #f if that is implied.") {
  return as_record(struct_argument(vm, argv))->type;
}

BUILTIN(struct_ref, "struct-ref", 2, 2, "struct index", "The value of a field.") {
  Value record = struct_argument(vm, argv);
  return as_record(record)->fields[field_argument(vm, argv, record)];
}

BUILTIN(struct_set, "struct-set!", 3, 3, "struct index value", "Sets a field.") {
  Value record = struct_argument(vm, argv);
  size_t index = field_argument(vm, argv, record);
  if (is_record_type(record) && index == PRINTER_INDEX)
    checked_printer(vm, argv[2]);
  else if (is_record_type(record) && index < STANDARD_FIELD_COUNT)
    raise_error(vm, ERROR_OUT_OF_RANGE, LIST(vm, argv[1]), "a vtable cannot change its field");
  if (is_procedure(argv[0]) && is_generic(procedure_code(argv[0])) &&
      index < GENERIC_CONSTANT_FIELDS && procedure_code(argv[0])->assuming_units.count > 0)
    call_instead(vm, system_value(vm, "%set-assumed-field!"), argc, argv);
  heap_store(vm, &as_record(record)->fields[index], argv[2]);
  return argv[2];
}

CONTROL_BUILTIN(set_assumed_field, "%set-assumed-field!", 3, 3, "generic index value",
                "As struct-set!, once the native code that depends on the field is retired.") {
  jit_generic_changed(vm, procedure_code(procedure_argument(vm, argv, 0)));
  return builtin_struct_set(vm, argc, argv);
}

BUILTIN(set_vtable_name, "set-struct-vtable-name!", 2, 2, "vtable name", "Names a vtable.") {
  RecordType *type = vtable_argument(vm, argv);
  Value name = symbol_argument(vm, argv, 1);
  if (names_its_fields(argv[0]) && name != type->name) // Its records' hash codes depend on it.
    raise_error(vm, ERROR_WRONG_TYPE, LIST(vm, argv[0]), "a record type keeps its name:");
  heap_store(vm, &type->name, name);
  return VALUE_UNSPECIFIED;
}

// Making structs.

static bool is_layout(Value value) {
  if (!is_symbol(value) || object_length(value) % LETTERS_PER_FIELD != 0)
    return false;
  const char *letters = symbol_name(value);
  for (size_t i = 0; i < object_length(value); i++) {
    if (letters[i] == '\0' || !strchr(i % LETTERS_PER_FIELD == 0 ? "pu" : "wrh", letters[i]))
      return false;
  }
  return true;
}

// The flags that a new vtable gets from its own vtable, and from its layout.
static int64_t derived_flags(Vm *vm, Value its_type, Value layout) {
  if (strncmp(symbol_name(layout), standard_layout, strlen(standard_layout)) == 0)
    return RECORDS_ARE_TYPES;
  bool has_setter = record_type_has(its_type, RECORDS_ARE_TYPES_WITH_SETTERS);
  if (!has_setter && !record_type_has(its_type, RECORDS_ARE_APPLICABLE_TYPES))
    return 0;
  if (object_length(layout) / LETTERS_PER_FIELD < 1U + has_setter)
    raise_error(vm, ERROR_WRONG_TYPE, LIST(vm, layout), "too few fields for an applicable struct:");
  return RECORDS_ARE_APPLICABLE | (has_setter ? RECORDS_HAVE_SETTERS : 0);
}

// Gives the values, in order, to the fields that the layout does not hide.
static void fill_fields(Value type, Value *fields, size_t count, const Value *values) {
  Value layout = as_record_type(type)->layout;
  const Value *end = values + count;
  for (size_t i = 0; i < record_type_size(type); i++) {
    const char *letters = is_symbol(layout) ? symbol_name(layout) + i * LETTERS_PER_FIELD : "pw";
    if (letters[1] != 'h' && values < end)
      fields[i] = *values++;
    else
      fields[i] = letters[0] == 'u' ? make_fixnum(0) : VALUE_FALSE;
  }
}

static Value make_vtable(Vm *vm, Value its_type, Value *fields) {
  Value layout = fields[0];
  if (!is_layout(layout))
    raise_error(vm, ERROR_WRONG_TYPE, LIST(vm, layout), "expected a struct layout, got");
  RecordType *type = allocate_record_type(vm, its_type, object_length(layout) / LETTERS_PER_FIELD);
  type->layout = layout;
  type->flags = make_fixnum(derived_flags(vm, its_type, layout));
  type->printer = checked_printer(vm, fields[PRINTER_INDEX]);
  memcpy(type->more_fields, fields + STANDARD_FIELD_COUNT,
         (record_type_size(its_type) - STANDARD_FIELD_COUNT) * sizeof(Value));
  return tag_object(type);
}

BUILTIN(make_struct, "make-struct/no-tail", 1, MANY, "vtable value ...",
        "A new struct. The fields that get no value are #f, or 0 if they are unboxed.") {
  Value type = tag_object(vtable_argument(vm, argv));
  if (as_record_type(type)->layout == VALUE_FALSE && !names_its_fields(type))
    raise_wrong_type(vm, 0, type, "a class that is initialized");
  Record *record = allocate_object(vm, TYPE_RECORD, FIELD_COUNT(Record) + record_type_size(type));
  record->type = type;
  fill_fields(type, record->fields, argc - 1, argv + 1);
  if (record_type_has(type, RECORDS_ARE_TYPES))
    return make_vtable(vm, type, record->fields);
  return record_type_has(type, RECORDS_ARE_APPLICABLE) ? make_applicable(vm, tag_object(record))
                                                       : tag_object(record);
}

static Value make_standard_vtable(Vm *vm, Value its_type, const char *name, int64_t flags) {
  RecordType *type = allocate_record_type(vm, its_type, STANDARD_FIELD_COUNT);
  type->layout = intern_c(vm, standard_layout);
  type->name = intern_c(vm, name);
  type->flags = make_fixnum(RECORDS_ARE_TYPES | flags);
  return tag_object(type);
}

BUILTIN(make_standard_vtables, "%make-standard-vtables", 0, 0, "",
        "A list of the root of all vtables, and the two whose vtables' structs are applicable.") {
  Value root = make_standard_vtable(vm, VALUE_FALSE, "<standard-vtable>", 0);
  return LIST(
      vm, root,
      make_standard_vtable(vm, root, "<applicable-struct-vtable>", RECORDS_ARE_APPLICABLE_TYPES),
      make_standard_vtable(vm, root, "<applicable-struct-with-setter-vtable>",
                           RECORDS_ARE_TYPES_WITH_SETTERS));
}

static bool has_setter(Value value) {
  Value record = is_procedure(value) ? underlying_record(value) : VALUE_FALSE;
  return record != VALUE_FALSE && record_type_has(as_record(record)->type, RECORDS_HAVE_SETTERS);
}

BUILTIN(has_setter, "procedure-with-setter?", 1, 1, "object", "Whether `setter` takes it.") {
  return make_boolean(has_setter(argv[0]));
}

BUILTIN(setter, "setter", 1, 1, "procedure", "What `set!` calls to assign to a call of it.",
        INTRINSIC_SETTER) {
  Value procedure = checked_argument(vm, argv, 0, has_setter, "a procedure with a setter");
  return as_record(underlying_record(procedure))->fields[1];
}

// Records.

static bool is_plain_record_type(Value value) {
  return names_its_fields(value) && !is_class(value);
}

static bool is_plain_record(Value value) {
  return is_record(value) && is_plain_record_type(as_record(value)->type);
}

BUILTIN(is_record, "record?", 1, 1, "object", "Whether the object is a record.") {
  return make_boolean(is_plain_record(argv[0]));
}

BUILTIN(is_record_type, "record-type?", 1, 1, "object", "Whether the object is a record type.") {
  return make_boolean(is_plain_record_type(argv[0]));
}

BUILTIN(record_type_descriptor, "record-type-descriptor", 1, 1, "record", "The record's type.") {
  return as_record(checked_argument(vm, argv, 0, is_plain_record, "a record"))->type;
}

static const RecordType *type_argument(Vm *vm, const Value *argv, size_t index) {
  return as_record_type(checked_argument(vm, argv, index, is_plain_record_type, "a record type"));
}

BUILTIN(vtable_name, "struct-vtable-name", 1, 1, "vtable", "Its name, or #f.") {
  return vtable_argument(vm, argv)->name;
}

BUILTIN(record_type_name, "record-type-name", 1, 1, "type", "The type's name, a symbol.") {
  return type_argument(vm, argv, 0)->name;
}

BUILTIN(record_type_fields, "record-type-fields", 1, 1, "type", "A list of the fields' names.") {
  Value names = type_argument(vm, argv, 0)->field_names;
  return make_list(vm, object_length(names), as_vector(names)->items);
}

BUILTIN(record_type_parent, "record-type-parent", 1, 1, "type", "The type it extends, or #f.") {
  return type_argument(vm, argv, 0)->parent;
}

BUILTIN(is_extensible, "record-type-extensible?", 1, 1, "type", "Whether it can be a parent.") {
  type_argument(vm, argv, 0);
  return make_boolean(record_type_has(argv[0], RECORDS_EXTENSIBLE));
}

BUILTIN(has_parent, "record-type-has-parent?", 2, 2, "type ancestor",
        "Whether the type is the ancestor, or descends from it.") {
  type_argument(vm, argv, 0);
  type_argument(vm, argv, 1);
  return make_boolean(record_type_extends(argv[0], argv[1]));
}

BUILTIN(type_properties, "%record-type-properties", 1, 1, "type", "What it was made with.") {
  return type_argument(vm, argv, 0)->properties;
}
