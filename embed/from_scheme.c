// Reading Scheme values as the host's data. It is given copies, since objects move.
#include "embed/guest.h"
#include "vm/api/io.h"
#include "vm/api/values.h"

static bool is_unspecified(Value value) {
  return value == VALUE_UNSPECIFIED;
}

static bool is_empty_list(Value value) {
  return value == VALUE_NULL;
}

sonde_type sonde_type_of(sonde_vm *vm, sonde_value *value) {
  static bool (*const tests[])(Value) = {
      [SONDE_TYPE_UNSPECIFIED] = is_unspecified, [SONDE_TYPE_BOOLEAN] = is_boolean,
      [SONDE_TYPE_INTEGER] = is_exact_integer,   [SONDE_TYPE_REAL] = is_real,
      [SONDE_TYPE_STRING] = is_string,           [SONDE_TYPE_SYMBOL] = is_symbol,
      [SONDE_TYPE_BYTEVECTOR] = is_bytevector,   [SONDE_TYPE_POINTER] = is_foreign_pointer,
      [SONDE_TYPE_EMPTY_LIST] = is_empty_list,   [SONDE_TYPE_PAIR] = is_pair,
      [SONDE_TYPE_VECTOR] = is_vector,           [SONDE_TYPE_PROCEDURE] = is_procedure,
      [SONDE_TYPE_VALUES] = is_values,
  };
  if (!value || !guest_is_usable(vm) || value->owner != vm)
    return SONDE_TYPE_NONE;
  for (size_t type = 0; type < COUNT_OF(tests); type++) {
    if (tests[type] && tests[type](value->value))
      return (sonde_type)type;
  }
  return SONDE_TYPE_OTHER;
}

bool sonde_is_true(sonde_vm *vm, sonde_value *value) {
  return sonde_type_of(vm, value) != SONDE_TYPE_NONE && value->value != VALUE_FALSE;
}

Value checked_value(sonde_vm *guest, const sonde_value *handle, bool (*test)(Value),
                    const char *expected) {
  Value value = value_of(guest, handle);
  if (!test(value))
    guest_raise(guest, ERROR_WRONG_TYPE, LIST(guest->vm, value),
                scratch_printf(guest->vm, "expected %s, got", expected));
  return value;
}

// Numbers and addresses.

typedef struct Reading {
  sonde_value *handle;
  void *result;
} Reading;

static Value read_value(sonde_vm *guest, const Reading *reading, bool (*test)(Value),
                        const char *expected) {
  Value value = checked_value(guest, reading->handle, test, expected);
  require_pointer(guest, reading->result, "a place for the result");
  return value;
}

static bool fits_64_bits(Value value) {
  return is_exact_integer(value) && mpz_fits_slong_p(AS_MPZ(value));
}

static Value read_integer(sonde_vm *guest, UNUSED Vm *vm, void *context) {
  const Reading *reading = context;
  Value value = read_value(guest, reading, fits_64_bits, "an exact integer of 64 bits");
  *(int64_t *)reading->result = mpz_get_si(AS_MPZ(value));
  return value;
}

bool sonde_to_integer(sonde_vm *vm, sonde_value *value, int64_t *result) {
  return guest_try(vm, read_integer, &(Reading){value, result});
}

static Value read_real(sonde_vm *guest, Vm *vm, void *context) {
  const Reading *reading = context;
  Value value = read_value(guest, reading, is_real, "a real number");
  *(double *)reading->result = number_to_double(vm, value);
  return value;
}

bool sonde_to_real(sonde_vm *vm, sonde_value *value, double *result) {
  return guest_try(vm, read_real, &(Reading){value, result});
}

static Value read_pointer(sonde_vm *guest, UNUSED Vm *vm, void *context) {
  const Reading *reading = context;
  Value value = read_value(guest, reading, is_foreign_pointer, "a pointer");
  *(void **)reading->result = pointer_address(value);
  return value;
}

bool sonde_to_pointer(sonde_vm *vm, sonde_value *value, void **result) {
  return guest_try(vm, read_pointer, &(Reading){value, result});
}

// Text and bytes.

// Gives bytes that last until the next collection.
typedef const void *Spelling(sonde_vm *guest, const sonde_value *handle, size_t *length);

typedef struct Copying {
  Spelling *spell;
  sonde_value *handle;
  size_t length;
} Copying;

static Value make_copy(sonde_vm *guest, UNUSED Vm *vm, void *context) {
  Copying *copying = context;
  const void *bytes = copying->spell(guest, copying->handle, &copying->length);
  char *copy = realloc(copying->handle->copy, copying->length + 1);
  if (!copy)
    guest_raise(guest, ERROR_HEAP_LIMIT, VALUE_NULL, "the system refused memory for a copy");
  copying->handle->copy = memcpy(copy, bytes, copying->length);
  copy[copying->length] = '\0';
  return VALUE_UNSPECIFIED;
}

static const char *copy_of(sonde_vm *guest, Spelling *spell, sonde_value *handle, size_t *length) {
  Copying copying = {spell, handle, 0};
  sonde_value *done = guest_make(guest, make_copy, &copying);
  if (!done)
    return NULL;
  sonde_release(guest, done);
  if (length)
    *length = copying.length;
  return handle->copy;
}

static bool is_text(Value value) {
  return is_string(value) || is_symbol(value);
}

static const void *spell_text(sonde_vm *guest, const sonde_value *handle, size_t *length) {
  Value value = checked_value(guest, handle, is_text, "a string or a symbol");
  if (is_string(value))
    return string_to_utf8(guest->vm, value, length);
  *length = object_length(value);
  return symbol_name(value);
}

const char *sonde_to_string(sonde_vm *vm, sonde_value *value, size_t *length) {
  return copy_of(vm, spell_text, value, length);
}

static const void *spell_bytes(sonde_vm *guest, const sonde_value *handle, size_t *length) {
  Value value = checked_value(guest, handle, is_bytevector, "a bytevector");
  *length = object_length(value);
  return as_bytevector(value)->bytes;
}

const void *sonde_to_bytes(sonde_vm *vm, sonde_value *value, size_t *length) {
  return copy_of(vm, spell_bytes, value, length);
}

static const void *spell_datum(sonde_vm *guest, const sonde_value *handle, size_t *length) {
  return print_to_text(guest->vm, value_of(guest, handle), PRINT_WRITE, length);
}

const char *sonde_write(sonde_vm *vm, sonde_value *value, size_t *length) {
  return copy_of(vm, spell_datum, value, length);
}

// Sequences.

static const char sequence_expectation[] = "a list, a vector or several values";

static bool is_sequence(Value value) {
  return is_vector(value) || is_values(value) || list_length(value) >= 0;
}

static size_t sequence_length(Value sequence) {
  bool is_list = is_pair(sequence) || sequence == VALUE_NULL;
  return is_list ? (size_t)list_length(sequence) : object_length(sequence);
}

static Value read_length(sonde_vm *guest, UNUSED Vm *vm, void *context) {
  const Reading *reading = context;
  Value value = read_value(guest, reading, is_sequence, sequence_expectation);
  *(size_t *)reading->result = sequence_length(value);
  return value;
}

bool sonde_length(sonde_vm *vm, sonde_value *sequence, size_t *result) {
  return guest_try(vm, read_length, &(Reading){sequence, result});
}

typedef struct Indexing {
  sonde_value *handle;
  size_t index;
} Indexing;

static Value read_item(sonde_vm *guest, Vm *vm, void *context) {
  const Indexing *indexing = context;
  Value sequence = checked_value(guest, indexing->handle, is_sequence, sequence_expectation);
  if (indexing->index >= sequence_length(sequence))
    guest_raise(guest, ERROR_OUT_OF_RANGE, LIST(vm, sequence),
                scratch_printf(vm, "there is no item %zu in", indexing->index));
  if (!is_pair(sequence))
    return as_vector(sequence)->items[indexing->index];
  for (size_t i = 0; i < indexing->index; i++)
    sequence = cdr(sequence);
  return car(sequence);
}

sonde_value *sonde_item(sonde_vm *vm, sonde_value *sequence, size_t index) {
  return guest_run(vm, read_item, &(Indexing){sequence, index});
}
