// A host with two VMs. The program in one catches each error about the heap limit, and goes on.
// Once it can no longer catch them, the host runs it again and again.
#include <sonde.h>
#include <stdio.h>

static const char program[] =
    "(define kept '())"
    "(define (grow) (set! kept (cons (make-vector 1000 0) kept)) (grow))"
    "(lambda () (let again () (call/cc (lambda (k) (with-exception-handler k grow))) (again)))";

int main(void) {
  sonde_vm *greedy = sonde_create((int64_t[]){SONDE_HEAP_LIMIT, 4 << 20, SONDE_END});
  sonde_vm *other = sonde_create(NULL);
  sonde_value *grow = sonde_eval(greedy, program, NULL);
  if (!sonde_call(greedy, grow, 0, NULL) && sonde_last_status(greedy) == SONDE_LIMIT)
    printf("limit: %s\n", sonde_message(greedy));
  while (sonde_last_status(greedy) == SONDE_LIMIT)
    sonde_profile(greedy, grow, NULL);
  if (sonde_last_status(greedy) == SONDE_BROKEN && !sonde_integer(greedy, 1))
    printf("broken: %s\n", sonde_message(greedy));
  sonde_destroy(greedy);
  puts(sonde_write(other, sonde_profile(other, sonde_eval(other, "(lambda () 42)", NULL), NULL),
                   NULL));
  sonde_destroy(other);
}
