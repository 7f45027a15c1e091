// What the tests of sonde.h share.
#pragma once

#include "embed/sonde.h"

#include <setjmp.h>
#include <stdarg.h>
#include <string.h>

#include <cmocka.h>

#define CALLBACK(name)                                                            \
  static sonde_value *name(sonde_vm *vm, __attribute__((unused)) size_t count,    \
                           __attribute__((unused)) sonde_value *const *arguments, \
                           __attribute__((unused)) void *data)

static inline sonde_vm *small_vm(void) {
  return sonde_create(
      (int64_t[]){SONDE_HEAP_LIMIT, 16 << 20, SONDE_STACK_LIMIT, 4 << 20, SONDE_END});
}

static inline sonde_value *eval(sonde_vm *vm, const char *text) {
  return sonde_eval(vm, text, "t");
}

// As `write` prints it; or, for NULL, why there is no value.
static inline const char *shown(sonde_vm *vm, sonde_value *value) {
  return value ? sonde_write(vm, value, NULL) : sonde_message(vm);
}

#define assert_gives(vm, text, expected) assert_string_equal(shown(vm, eval(vm, text)), expected)

#define assert_fails(vm, result, status, part)             \
  do {                                                     \
    assert_false(result);                                  \
    assert_int_equal(sonde_last_status(vm), status);       \
    if (!strstr(sonde_message(vm), part))                  \
      fail_msg("no `%s` in: %s", part, sonde_message(vm)); \
  } while (0)

static inline void define(sonde_vm *vm, const char *name, sonde_callback *callback, void *data) {
  assert_true(sonde_define(vm, name, sonde_procedure(vm, name, 0, SONDE_MANY, callback, data)));
}
