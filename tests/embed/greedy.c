// A host with two VMs. The program in one catches each error about the heap limit, and goes on.
#include <sonde.h>
#include <stdio.h>

static const char program[] =
    "(define kept '())"
    "(define (grow) (set! kept (cons (make-vector 1000 0) kept)) (grow))"
    "(lambda () (let again () (call/cc (lambda (k) (with-exception-handler k grow))) (again)))";

int main(void) {
  sonde_vm *greedy = sonde_create((int64_t[]){SONDE_HEAP_LIMIT, 4 << 20, SONDE_END});
  sonde_vm *other = sonde_create(NULL);
  sonde_profile(greedy, sonde_eval(greedy, program, NULL), NULL);
  if (sonde_last_status(greedy) == SONDE_BROKEN && !sonde_integer(greedy, 1))
    printf("broken: %s\n", sonde_message(greedy));
  sonde_destroy(greedy);
  puts(sonde_write(other, sonde_profile(other, sonde_eval(other, "(lambda () 42)", NULL), NULL),
                   NULL));
  sonde_destroy(other);
}
