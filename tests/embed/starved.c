// A host whose allocator refuses ever later, so that libsonde and GMP run out of memory at many
// places. Each round must give the right answer or a failure, and give back the process's state.
#include <signal.h>
#include <sonde.h>
#include <stdio.h>
#include <stdlib.h>
#include <string.h>

extern void *usual_realloc(void *memory, size_t bytes) __asm__("__libc_realloc");

static long allowance = -1;

void *realloc(void *memory, size_t bytes) {
  if (allowance == 0)
    return NULL;
  allowance--;
  return usual_realloc(memory, bytes);
}

static int open_callbacks;

static sonde_value *via(sonde_vm *vm, size_t count, sonde_value *const *arguments, void *data) {
  (void)count;
  (void)data;
  open_callbacks++;
  sonde_value *result = sonde_call(vm, arguments[0], 0, NULL);
  open_callbacks--;
  return result;
}

static const char program[] =
    "(define (count n) (if (= n 0) 0 (+ 1 (count (- n 1)))))"
    "(lambda () (via (lambda () (gc) (+ (count 2000) (modulo (expt 7 5000) 7)))))";

static sonde_status run(sonde_vm *vm) {
  int64_t answer = 0;
  sonde_define(vm, "via", sonde_procedure(vm, "via", 1, 1, via, NULL));
  if (sonde_to_integer(vm, sonde_profile(vm, sonde_eval(vm, program, NULL), NULL), &answer))
    return answer == 2000 ? SONDE_OK : SONDE_ERROR;
  return strstr(sonde_message(vm), "memory") ? sonde_last_status(vm) : SONDE_ERROR;
}

int main(void) {
  int refused = 0;
  int broken = 0;
  sonde_status status = SONDE_BROKEN;
  for (long round = 0; status != SONDE_OK; round++) {
    allowance = round;
    sonde_vm *vm = sonde_create(NULL);
    refused += !vm;
    status = vm ? run(vm) : SONDE_BROKEN;
    broken += vm && status == SONDE_BROKEN;
    sonde_destroy(vm);
    allowance = -1;
    stack_t stack;
    sigaltstack(NULL, &stack);
    if (status == SONDE_ERROR || open_callbacks > 0 || !(stack.ss_flags & SS_DISABLE) ||
        signal(SIGPROF, SIG_DFL) != SIG_DFL) {
      printf("wrong after %ld allocations\n", round);
      return EXIT_FAILURE;
    }
  }
  printf("%d refused, %d broken\n", refused, broken);
  return EXIT_SUCCESS;
}
