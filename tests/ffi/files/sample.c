// A library for the tests: every type in both directions, structs, and callers of callbacks.
#include <complex.h>
#include <errno.h>
#include <pthread.h>
#include <signal.h>
#include <stdint.h>
#include <unistd.h>

typedef struct Mixed {
  int8_t tag;
  float weight;
  double size;
} Mixed;

typedef struct Large {
  Mixed parts[2];
  const char *name;
} Large;

#define PASS_THROUGH(name, Type)                        \
  Type through_##name(Type (*callback)(Type), Type x) { \
    return callback(x);                                 \
  }

PASS_THROUGH(int8, int8_t)
PASS_THROUGH(uint8, uint8_t)
PASS_THROUGH(int16, int16_t)
PASS_THROUGH(uint16, uint16_t)
PASS_THROUGH(int32, int32_t)
PASS_THROUGH(uint32, uint32_t)
PASS_THROUGH(int64, int64_t)
PASS_THROUGH(uint64, uint64_t)
PASS_THROUGH(float, float)
PASS_THROUGH(double, double)
PASS_THROUGH(complex_float, float complex)
PASS_THROUGH(complex_double, double complex)
PASS_THROUGH(pointer, void *)
PASS_THROUGH(mixed, Mixed)
PASS_THROUGH(large, Large)

Mixed scale(Mixed mixed, int factor) {
  return (Mixed){(int8_t)(mixed.tag * factor), mixed.weight * factor, mixed.size * factor};
}

Large swap(Large large) {
  return (Large){{large.parts[1], large.parts[0]}, large.name + 1};
}

// More arguments than there are registers for.
double digits(int8_t a, float b, uint16_t c, double d, int e, long f, int8_t g, int h, int16_t i) {
  double all[] = {a, b, c, d, e, (double)f, g, h, i};
  double number = 0;
  for (unsigned k = 0; k < sizeof all / sizeof all[0]; k++)
    number = number * 10 + all[k];
  return number;
}

// What the last sum_of() came to, if it reached its end.
int last_sum = -1;

int sum_of(int (*term)(int), int count) {
  int sum = 0;
  last_sum = -1;
  for (int i = 0; i < count; i++)
    sum += term(i);
  return last_sum = sum;
}

int errno_across(void (*callback)(void)) {
  errno = EDOM;
  callback();
  return errno;
}

static int (*saved)(int);

static void *call_saved(void *result) {
  *(int *)result = saved(1);
  return result;
}

int on_another_thread(int (*callback)(int)) {
  int result = -1;
  pthread_t thread;
  saved = callback;
  pthread_create(&thread, 0, call_saved, &result);
  pthread_join(thread, 0);
  saved = 0;
  return result;
}

void at_unloading(int (*callback)(int)) {
  saved = callback;
}

__attribute__((destructor)) static void unload(void) {
  if (saved)
    saved(1);
}

// As if the user pressed Ctrl-C just before the callback for `when`.
int interrupted_sum(int (*term)(int), int count, int when) {
  int sum = 0;
  for (int i = 0; i < count; i++) {
    if (i == when)
      raise(SIGINT);
    sum += term(i);
  }
  return last_sum = sum;
}

// As if the user pressed Ctrl-C just before each of some waits could be broken by it.
void interrupted_waits(int count) {
  raise(SIGINT);
  for (int i = 0; i < count; i++)
    pause();
}
