// Record types, and the procedures that work on them.
#include "vm/exec/records.h"

static Value own_type(const Vm *vm) {
  return as_closure(vm->procedure)->free[RECORD_PROCEDURE_TYPE];
}

static Value own_field(const Vm *vm) {
  return as_closure(vm->procedure)->free[RECORD_PROCEDURE_FIELD];
}

static Value *field_of_argument(Vm *vm, Value procedure, const Value *argv) {
  Value type = as_closure(procedure)->free[RECORD_PROCEDURE_TYPE];
  if (UNLIKELY(!record_procedure_accepts(procedure, argv[0])))
    raise_error(vm, ERROR_WRONG_TYPE, LIST(vm, argv[0]),
                "expected a record of type %s as argument 1, got",
                symbol_name(as_record_type(type)->name));
  return record_procedure_field(procedure, argv[0]);
}

BUILTIN_BODY(construct) {
  Value indices = own_field(vm);
  size_t expected = object_length(indices);
  if (argc != expected)
    raise_error(vm, ERROR_ARGUMENT_COUNT, VALUE_NULL, "expected %zu argument%s, got %zu", expected,
                expected == 1 ? "" : "s", argc);
  size_t count = record_type_size(own_type(vm));
  Record *record = allocate_object(vm, TYPE_RECORD, FIELD_COUNT(Record) + count);
  record->type = own_type(vm);
  for (size_t i = 0; i < count; i++)
    record->fields[i] = VALUE_FALSE;
  for (size_t i = 0; i < argc; i++)
    record->fields[fixnum_value(as_vector(indices)->items[i])] = argv[i];
  return tag_object(record);
}

BUILTIN_BODY(recognize) {
  return make_boolean(record_procedure_accepts(vm->procedure, argv[0]));
}

BUILTIN_BODY(access) {
  return *field_of_argument(vm, vm->procedure, argv);
}

BUILTIN_BODY(modify) {
  heap_store(vm, field_of_argument(vm, vm->procedure, argv), argv[1]);
  return VALUE_UNSPECIFIED;
}

static Value copy_with_field(Vm *vm, Value procedure, const Value *argv) {
  field_of_argument(vm, procedure, argv);
  size_t length = object_length(argv[0]);
  Record *copy = allocate_object(vm, TYPE_RECORD, length);
  memcpy(copy, as_record(argv[0]), object_bytes(TYPE_RECORD, length));
  *record_procedure_field(procedure, tag_object(copy)) = argv[1];
  return tag_object(copy);
}

BUILTIN_BODY(replace) {
  return copy_with_field(vm, vm->procedure, argv);
}

static const Builtin constructor = {"record constructor",
                                    builtin_construct,
                                    0,
                                    MANY,
                                    "field ...",
                                    "A new record.",
                                    .intrinsic = INTRINSIC_RECORD_CONSTRUCTOR};
static const Builtin predicate = {"record predicate",
                                  builtin_recognize,
                                  1,
                                  1,
                                  "object",
                                  "Whether it is of this type.",
                                  .intrinsic = INTRINSIC_RECORD_PREDICATE};
static const Builtin accessor = {"record accessor",
                                 builtin_access,
                                 1,
                                 1,
                                 "record",
                                 "The field's value.",
                                 .intrinsic = INTRINSIC_RECORD_ACCESSOR};
static const Builtin modifier = {"record modifier",
                                 builtin_modify,
                                 2,
                                 2,
                                 "record value",
                                 "Sets the field.",
                                 .intrinsic = INTRINSIC_RECORD_MODIFIER};
static const Builtin replacer = {"record replacer",
                                 builtin_replace,
                                 2,
                                 2,
                                 "record value",
                                 .documentation = "A copy with this value in the field."};

bool is_record_constructor(Value procedure) {
  return procedure_code(procedure)->builtin == &constructor;
}

BUILTIN(copy_with_field, "%gnu:set-field", 3, 3, "record value accessor",
        "A copy with this value in the accessor's field.") {
  if (!is_procedure(argv[2]) || procedure_code(argv[2])->builtin != &accessor)
    raise_error(vm, ERROR_WRONG_TYPE, LIST(vm, argv[2]), "expected a record's accessor, got");
  return copy_with_field(vm, argv[2], argv);
}

// A definition finds its type by name, which one of its earlier procedures may have taken.
static RecordType *type_argument(Vm *vm, const Value *argv) {
  if (!names_its_fields(argv[0]))
    raise_error(vm, ERROR_WRONG_TYPE, LIST(vm, argv[0]),
                "the name of the record type has been defined again, as");
  return as_record_type(argv[0]);
}

static bool is_same_field(Value field, Value other) {
  if (!is_vector(field))
    return field == other;
  return object_length(field) == object_length(other) &&
         memcmp(as_vector(field)->items, as_vector(other)->items,
                object_length(field) * sizeof(Value)) == 0;
}

// Whether the two could be closures of one Code.
static bool differs_only_in_type(Value earlier, const Builtin *builtin, const RecordType *type,
                                 Value field) {
  if (!is_procedure(earlier) || procedure_code(earlier)->builtin != builtin)
    return false;
  const Value *details = as_closure(earlier)->free;
  return as_record_type(details[RECORD_PROCEDURE_TYPE])->field_count == type->field_count &&
         is_same_field(field, details[RECORD_PROCEDURE_FIELD]);
}

// argv holds the record type, and the procedure's name. In a definition that may run again, the
// name is the car of a pair whose cdr remembers what the definition made first.
static Value record_procedure(Vm *vm, const Builtin *builtin, const Value *argv, Value field) {
  const RecordType *type = type_argument(vm, argv);
  Value memory = is_pair(argv[1]) ? argv[1] : cons(vm, argv[1], VALUE_FALSE);
  Value name = symbol_argument(vm, (Value[]){argv[0], car(memory)}, 1);
  Value procedure;
  if (differs_only_in_type(cdr(memory), builtin, type, field)) {
    procedure = make_closure(vm, procedure_code(cdr(memory)), RECORD_PROCEDURE_FREE_COUNT);
  } else {
    procedure = make_builtin_closure(vm, builtin, name, RECORD_PROCEDURE_FREE_COUNT);
    ARRAY_PUSH(procedure_code(procedure)->constants, procedure);
    heap_store(vm, &as_pair(memory)->cdr, procedure);
  }
  as_closure(procedure)->free[RECORD_PROCEDURE_TYPE] = tag_object(type);
  as_closure(procedure)->free[RECORD_PROCEDURE_FIELD] = field;
  return procedure;
}

// `name` may be the index itself, since a type may repeat the names of its parent's fields.
static Value field_index(Vm *vm, const RecordType *type, Value name) {
  Value names = type->field_names;
  for (size_t i = 0; i < object_length(names); i++) {
    if (as_vector(names)->items[i] == name || make_fixnum((int64_t)i) == name)
      return make_fixnum((int64_t)i);
  }
  raise_error(vm, ERROR_SYNTAX, LIST(vm, name), "the record type %s has no field",
              symbol_name(type->name));
}

static Value vector_of_argument(Vm *vm, const Value *argv, size_t index) {
  Value vector = make_vector(vm, list_argument(vm, argv, index), VALUE_FALSE);
  Value *item = as_vector(vector)->items;
  for (Value list = argv[index]; is_pair(list); list = cdr(list))
    *item++ = car(list);
  return vector;
}

RecordType *allocate_record_type(Vm *vm, Value its_type, size_t field_count) {
  size_t length = its_type == VALUE_FALSE ? FIELD_COUNT(RecordType)
                                          : FIELD_COUNT(Record) + record_type_size(its_type);
  ASSERT(length >= FIELD_COUNT(RecordType));
  RecordType *type = allocate_object(vm, TYPE_RECORD_TYPE, length);
  fill_values(&type->type, length, VALUE_FALSE);
  type->type = its_type;
  type->flags = make_fixnum(0);
  type->field_count = make_fixnum((int64_t)field_count);
  type->properties = VALUE_NULL;
  return type;
}

BUILTIN(make_record_type, "%make-record-type", 2, 5, "name fields [parent flags properties]",
        "A new record type. The fields start with those of the parent, which may be #f.") {
  Value name = symbol_argument(vm, argv, 0);
  Value field_names = vector_of_argument(vm, argv, 1);
  RecordType *type = allocate_record_type(vm, VALUE_FALSE, object_length(field_names));
  type->name = name;
  type->field_names = field_names;
  if (argc < 5)
    return tag_object(type);
  int64_t flags = range_argument(vm, argv, 3, 0, RECORDS_EXTENSIBLE | RECORDS_ARE_EXCEPTIONS);
  if (argv[2] != VALUE_FALSE) {
    if (!names_its_fields(argv[2]) || !record_type_has(argv[2], RECORDS_EXTENSIBLE) ||
        record_type_size(argv[2]) > object_length(field_names))
      raise_wrong_type(vm, 2, argv[2], "an extensible record type");
    type->parent = argv[2];
    flags |= fixnum_value(as_record_type(argv[2])->flags) & RECORDS_ARE_EXCEPTIONS;
  }
  type->flags = make_fixnum(flags);
  type->properties = argv[4];
  return tag_object(type);
}

BUILTIN(record_constructor, "%record-constructor", 3, 3, "type name fields",
        "A procedure that makes records from these fields.") {
  Value indices = vector_of_argument(vm, argv, 2);
  Value *items = as_vector(indices)->items;
  for (size_t i = 0; i < object_length(indices); i++)
    items[i] = field_index(vm, type_argument(vm, argv), items[i]);
  return record_procedure(vm, &constructor, argv, indices);
}

BUILTIN(record_predicate, "%record-predicate", 2, 2, "type name", "The type's predicate.") {
  return record_procedure(vm, &predicate, argv, VALUE_FALSE);
}

BUILTIN(record_accessor, "%record-accessor", 3, 3, "type name field", "A field's accessor.") {
  return record_procedure(vm, &accessor, argv, field_index(vm, type_argument(vm, argv), argv[2]));
}

BUILTIN(record_modifier, "%record-modifier", 3, 3, "type name field", "A field's modifier.") {
  return record_procedure(vm, &modifier, argv, field_index(vm, type_argument(vm, argv), argv[2]));
}

BUILTIN(record_replacer, "%record-replacer", 3, 3, "type name field",
        "A field's setter, which copies.") {
  return record_procedure(vm, &replacer, argv, field_index(vm, type_argument(vm, argv), argv[2]));
}

// Applicable records.

BUILTIN_BODY(apply_record) {
  check_interrupt(vm); // A record may be its own procedure, and that loop has no safepoint.
  return tail_call(vm, as_record(as_closure(vm->procedure)->free[0])->fields[0], argc, argv);
}

static const Builtin applicable = {"applicable-struct",
                                   builtin_apply_record,
                                   0,
                                   MANY,
                                   "argument ...",
                                   .documentation = "Calls the procedure in its first field.",
                                   .control = true};

Value make_applicable(Vm *vm, Value record) {
  if (record_type_has(as_record(record)->type, RECORDS_ARE_GENERICS))
    return make_generic(vm, record, VALUE_FALSE);
  ASSERT(record_type_size(as_record(record)->type) > 0);
  Value procedure = make_closure(vm, shared_builtin_code(vm, SHARED_APPLICABLE, &applicable), 1);
  as_closure(procedure)->free[0] = record;
  return procedure;
}

static const Builtin generic = {"generic",
                                builtin_apply_record,
                                0,
                                MANY,
                                "argument ...",
                                .documentation = "Calls the method that best fits the arguments.",
                                .control = true};

Value make_generic(Vm *vm, Value record, Value name) {
  ASSERT(record_type_size(as_record(record)->type) >= GENERIC_CONSTANT_FIELDS);
  Value procedure =
      make_builtin_closure(vm, &generic, is_symbol(name) ? name : intern_c(vm, generic.name), 1);
  as_closure(procedure)->free[0] = record;
  ARRAY_PUSH(procedure_code(procedure)->constants, procedure);
  return procedure;
}

bool is_generic(const Code *code) {
  return code->builtin == &generic;
}

Value instance_class(Value value) {
  Value record = underlying_record(value);
  Value type = record == VALUE_FALSE ? VALUE_FALSE : as_record(record)->type;
  return is_class(type) ? type : VALUE_FALSE;
}

Value underlying_record(Value value) {
  if (is_procedure(value) &&
      (procedure_code(value)->builtin == &applicable || is_generic(procedure_code(value))))
    return as_closure(value)->free[0];
  return is_record(value) || is_record_type(value) ? value : VALUE_FALSE;
}

Value underlying_procedure(Value procedure) {
  Value record = underlying_record(procedure);
  Value inner = record == VALUE_FALSE ? procedure : as_record(record)->fields[0];
  return is_procedure(inner) && !is_generic(procedure_code(procedure)) ? inner : procedure;
}

Value own_printer(Value value) {
  Value record = underlying_record(value);
  Value type = record == VALUE_FALSE ? VALUE_FALSE : as_record(record)->type;
  return type == VALUE_FALSE ? VALUE_FALSE : as_record_type(type)->printer;
}
