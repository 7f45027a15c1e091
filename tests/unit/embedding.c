// sonde.h: values, failures, procedures in C, hooks and profiles.
#include "tests/unit/embedding.h"

#include <errno.h>
#include <limits.h>
#include <stdio.h>
#include <stdlib.h>
#include <unistd.h>

static int create(void **state) {
  *state = small_vm();
  return *state ? 0 : 1;
}

static int destroy(void **state) {
  sonde_destroy(*state);
  return 0;
}

static void refuses_wrong_settings(void **state) {
  (void)state;
  const int64_t wrong[][3] = {{99, 1}, {SONDE_HEAP_LIMIT, -1}, {SONDE_STACK_LIMIT, 9}};
  for (size_t i = 0; i < 3; i++) {
    assert_null(sonde_create(wrong[i]));
    assert_int_equal(errno, EINVAL);
  }
  assert_null(sonde_eval(NULL, "1", NULL));
}

static void exchanges_values(void **state) {
  sonde_vm *vm = *state;
  sonde_value *items[] = {
      sonde_unspecified(vm),         sonde_boolean(vm, false),    sonde_integer(vm, INT64_MIN),
      sonde_real(vm, 1e300),         sonde_string(vm, "λ\0x", 4), sonde_symbol(vm, "a\xff"),
      sonde_bytevector(vm, "\7", 1), sonde_pointer(vm, state),    sonde_list(vm, 0, NULL)};
  sonde_value *list = sonde_list(vm, 9, items);
  assert_non_null(eval(vm, "(gc)"));
  for (size_t i = 0; i < 9; i++)
    assert_int_equal(sonde_type_of(vm, sonde_item(vm, list, i)), SONDE_TYPE_UNSPECIFIED + i);

  int64_t integer;
  double real;
  void *address;
  size_t length;
  assert_true(!sonde_is_true(vm, items[1]) && sonde_is_true(vm, items[8]));
  assert_true(sonde_to_integer(vm, items[2], &integer) && integer == INT64_MIN);
  assert_true(sonde_to_real(vm, items[3], &real) && real == 1e300);
  assert_memory_equal(sonde_to_string(vm, items[4], &length), "λ\0x", 5);
  assert_int_equal(length, 4);
  assert_string_equal(sonde_to_string(vm, items[5], NULL), "a\uFFFD");
  assert_memory_equal(sonde_to_bytes(vm, items[6], NULL), "\7", 1);
  assert_true(sonde_to_pointer(vm, items[7], &address) && address == state);

  sonde_value *several = eval(vm, "(values 1 'two)");
  assert_int_equal(sonde_type_of(vm, several), SONDE_TYPE_VALUES);
  assert_true(sonde_length(vm, several, &length) && length == 2);
  assert_string_equal(shown(vm, sonde_item(vm, several, 1)), "two");
  assert_fails(vm, sonde_item(vm, list, 9), SONDE_ERROR, "there is no item 9");
  assert_fails(vm, sonde_to_integer(vm, eval(vm, "(expt 2 63)"), &integer), SONDE_ERROR, "64 bits");
  assert_fails(vm, sonde_length(vm, eval(vm, "'#0=(1 . #0#)"), &length), SONDE_ERROR, "a list");
}

static void collects_what_the_host_lets_go(void **state) {
  sonde_vm *vm = *state;
  static const char bytes[1 << 16];
  for (int i = 0; i < 1000; i++) {
    sonde_value *value = sonde_bytevector(vm, bytes, sizeof bytes);
    assert_non_null(value);
    sonde_release(vm, value);
  }
  sonde_value *text = eval(vm, "(make-string 50000 #\\a)");
  for (int i = 0; i < 1000; i++)
    assert_non_null(sonde_write(vm, text, NULL));
  while (sonde_bytevector(vm, bytes, sizeof bytes))
    continue;
  assert_int_equal(sonde_last_status(vm), SONDE_LIMIT);
}

static void survives_each_failure(void **state) {
  sonde_vm *vm = *state;
  assert_string_equal(sonde_message(vm), "");
  assert_gives(vm, "1\r\n  (car 5)", "t:2:3: car: expected a pair as argument 1, got 5");
  assert_fails(vm, eval(vm, "(1"), SONDE_ERROR, "t:1:1");
  assert_fails(vm, eval(vm, "(raise 'up)"), SONDE_ERROR, "up");
  assert_string_equal(shown(vm, sonde_last_failure(vm)), "up");
  assert_fails(vm, eval(vm, "(exit 3)"), SONDE_EXITED, "status 3");
  assert_fails(vm, eval(vm, "(emergency-exit 4)"), SONDE_EXITED, "status 4");
  assert_string_equal(shown(vm, sonde_last_failure(vm)), "4");
  assert_fails(vm, eval(vm, "(define (f) (+ 1 (f))) (f)"), SONDE_LIMIT, "stack overflow");
  assert_non_null(strstr(sonde_message(vm), "(see SONDE_STACK_LIMIT)"));
  assert_fails(vm, eval(vm, "(do ((l '() (cons 1 l))) (#f) (pair? l) (set! f l))"), SONDE_LIMIT,
               "memory");
  assert_non_null(strstr(sonde_message(vm), "(see SONDE_HEAP_LIMIT)"));
  assert_true(sonde_define(vm, "f", eval(vm, "0")));
  sonde_interrupt(vm);
  assert_fails(vm, eval(vm, "(let loop () (loop))"), SONDE_INTERRUPTED, "interrupted");
  assert_fails(vm, sonde_load(vm, "/no/such.scm"), SONDE_ERROR, "/no/such.scm");
  assert_fails(vm, sonde_call(vm, sonde_lookup(vm, "nope"), 0, NULL), SONDE_ERROR, "nope");
  assert_fails(vm, sonde_lookup(vm, "if"), SONDE_ERROR, "macro");
  assert_fails(vm, sonde_eval(vm, NULL, NULL), SONDE_ERROR, "got NULL");
  sonde_value *gone = sonde_integer(vm, 1);
  sonde_release(vm, gone);
  assert_fails(vm, sonde_define(vm, "x", gone), SONDE_ERROR, "released");
  assert_gives(vm, "(+ 1 2)", "3");
}

CALLBACK(twice) {
  int64_t number;
  return sonde_to_integer(vm, arguments[0], &number) ? sonde_integer(vm, 2 * number) : NULL;
}

CALLBACK(call_back) {
  sonde_destroy(vm);
  sonde_value *result = sonde_call(vm, arguments[0], count - 1, arguments + 1);
  *(sonde_status *)data = sonde_last_status(vm);
  return result;
}

CALLBACK(keep) {
  *(sonde_value **)data = sonde_keep(vm, arguments[0]);
  return NULL;
}

CALLBACK(return_released) {
  sonde_release(vm, arguments[0]);
  return arguments[0];
}

static void refuses_misuse(void **state) {
  sonde_vm *vm = *state;
  define(vm, "careless", return_released, NULL);
  assert_fails(vm, eval(vm, "(careless 1)"), SONDE_ERROR, "returned a released value");
  assert_fails(vm, sonde_procedure(vm, "f", 2, 1, twice, NULL), SONDE_ERROR, "above the maximum");
  sonde_value *list = eval(vm, "list");
  assert_fails(vm, sonde_call(vm, list, SIZE_MAX, &list), SONDE_ERROR, "too many values");
  assert_fails(vm, sonde_frame(vm, list, (sonde_frame_part)7), SONDE_ERROR, "no such part");
  assert_fails(vm, sonde_string(vm, "", SIZE_MAX), SONDE_LIMIT, "out of memory");
  assert_int_equal(sonde_type_of(vm, NULL), SONDE_TYPE_NONE);
  assert_gives(vm, "(+ 1 2)", "3");
}

static void calls_the_host(void **state) {
  sonde_vm *vm = *state;
  sonde_define(vm, "twice", sonde_procedure(vm, "twice", 1, 1, twice, NULL));
  assert_gives(vm, "(do ((i 0 (+ i 1)) (s 0 (+ s (twice i)))) ((= i 5000) s))", "24995000");
  assert_gives(vm, "(twice)", "t:1:1: twice: expected 1 argument, got 0");
  assert_gives(vm, "(twice 'a)", "t:1:1: twice: expected an exact integer of 64 bits, got a");
  assert_gives(vm, "(guard (e (#t (error-object-irritants e))) (twice 'a))", "(a)");
  sonde_value *kept;
  define(vm, "keep", keep, &kept);
  assert_fails(vm, eval(vm, "(keep (list 1 2))"), SONDE_ERROR, "nothing had failed");
  assert_non_null(eval(vm, "(gc)"));
  assert_string_equal(shown(vm, kept), "(1 2)");
}

static void passes_through_the_host(void **state) {
  sonde_vm *vm = *state;
  sonde_status seen;
  define(vm, "via", call_back, &seen);
  assert_gives(vm, "(via (lambda (x) (gc) x) (list 1))", "(1)");
  assert_int_equal(seen, SONDE_OK);
  assert_gives(vm, "(+ 1 (call/cc (lambda (k) (via k 41))))", "42");
  assert_int_equal(seen, SONDE_ESCAPED);
  assert_gives(vm, "(guard (e (#t e)) (via via raise 'up))", "up");
  assert_fails(vm, eval(vm, "(via exit 5)"), SONDE_EXITED, "status 5");
  assert_int_equal(seen, SONDE_EXITED);
  assert_fails(vm, eval(vm, "(define (f) (via f)) (f)"), SONDE_ERROR, "deep");
}

enum {
  LOG_BYTES = 200
};

CALLBACK(log_return) {
  sonde_value *caller = sonde_frame(vm, arguments[0], SONDE_FRAME_CALLER);
  sonde_value *parts[] = {sonde_frame(vm, arguments[0], SONDE_FRAME_NAME),
                          sonde_frame(vm, arguments[0], SONDE_FRAME_ARGUMENTS),
                          sonde_frame(vm, arguments[0], SONDE_FRAME_RESULTS),
                          sonde_frame(vm, arguments[0], SONDE_FRAME_SOURCE),
                          sonde_frame(vm, caller, SONDE_FRAME_NAME)};
  size_t length = strlen(data);
  snprintf((char *)data + length, LOG_BYTES - length, "%s", shown(vm, sonde_list(vm, 5, parts)));
  return sonde_unspecified(vm);
}

CALLBACK(forbid) {
  return sonde_fail(vm, "not allowed");
}

static void attaches_filtered_hooks(void **state) {
  sonde_vm *vm = *state;
  sonde_define(vm, "twice", sonde_procedure(vm, "twice", 1, 1, twice, NULL));
  eval(vm, "(define (f x) (* x x))\n(define (g x) (+ (f x) (twice x)))");
  assert_non_null(eval(vm, "(do ((i 0 (+ i 1))) ((= i 2000)) (g i))"));
  char log[LOG_BYTES] = "";
  sonde_value *handler = sonde_procedure(vm, "log", 1, 1, log_return, log);
  sonde_value *hook = sonde_attach(vm, SONDE_RETURN, handler, "#:only (f twice)");
  assert_gives(vm, "(g 3)", "15");
  assert_true(sonde_detach(vm, hook));
  assert_gives(vm, "(g 4)", "24");
  assert_string_equal(log, "(f (3) (9) \"t:1:1\" g)(twice (3) (6) #f g)");

  assert_fails(vm, sonde_attach(vm, SONDE_APPLY, handler, "#:only twise"), SONDE_ERROR, "twice");
  assert_fails(vm, sonde_attach(vm, 77, handler, NULL), SONDE_ERROR, "no such event");
  sonde_attach(vm, SONDE_APPLY, sonde_procedure(vm, "forbid", 1, 1, forbid, NULL), "#:only f");
  assert_fails(vm, eval(vm, "(g 1)"), SONDE_ERROR, "forbid: not allowed");
}

static void profiles_a_call(void **state) {
  sonde_vm *vm = *state;
  assert_fails(vm, sonde_last_profile(vm), SONDE_ERROR, "no profile");
  sonde_value *thunk = eval(vm, "(define (build) (make-list 200000 0)) (lambda () (build) 'done)");
  assert_fails(vm, sonde_profile(vm, thunk, "#:hz 0"), SONDE_ERROR, "10000");
  assert_string_equal(shown(vm, sonde_profile(vm, thunk, "#:mode alloc #:loop 20")), "done");
  sonde_value *profile = sonde_last_profile(vm);
  assert_non_null(strstr(shown(vm, sonde_report(vm, profile, "#:limit 5")), "make-list"));
  assert_fails(vm, sonde_report(vm, thunk, NULL), SONDE_ERROR, "expected a profile");

  char path[PATH_MAX];
  snprintf(path, sizeof path, "%s/embedding.sonde", getenv("TMPDIR") ?: P_tmpdir);
  assert_true(sonde_save_profile(vm, profile, path));
  sonde_define(vm, "path", sonde_string(vm, path, strlen(path)));
  assert_gives(vm, "(import (sonde profile)) (profile? (load-profile path))", "#t");
  unlink(path);

  assert_fails(vm, sonde_profile(vm, eval(vm, "exit"), NULL), SONDE_EXITED, "status 0");
}

// A VM has room for 2^20 texts.
static void evaluates_the_same_texts_without_end(void **state) {
  sonde_vm *vm = *state;
  for (int i = 0; i <= 1 << 20; i++) {
    sonde_value *result = sonde_eval(vm, i % 2 ? "" : " ", NULL);
    assert_non_null(result);
    sonde_release(vm, result);
  }
  assert_fails(vm, sonde_eval(vm, "(car 1)", "one"), SONDE_ERROR, "one:1:1");
  assert_fails(vm, sonde_eval(vm, "(car 1)", "two"), SONDE_ERROR, "two:1:1");
  assert_gives(vm, "12", "12");
  assert_gives(vm, "1", "1");
  assert_gives(vm, "123", "123");
}

#define TEST(name) cmocka_unit_test_setup_teardown(name, create, destroy)

int main(void) {
  const struct CMUnitTest tests[] = {
      TEST(refuses_wrong_settings),
      TEST(exchanges_values),
      TEST(collects_what_the_host_lets_go),
      TEST(survives_each_failure),
      TEST(refuses_misuse),
      TEST(passes_through_the_host),
      TEST(survives_each_failure),
      TEST(calls_the_host),
      TEST(passes_through_the_host),
      TEST(attaches_filtered_hooks),
      TEST(profiles_a_call),
      TEST(evaluates_the_same_texts_without_end),
  };
  return cmocka_run_group_tests(tests, NULL, NULL);
}
