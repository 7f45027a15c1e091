// A program with Sonde inside. It gives Scheme a procedure, watches one that Scheme defines, and
// profiles a call.
//
//   cc host.c $(pkg-config --cflags --libs sonde) -o host && ./host
#include <inttypes.h>
#include <sonde.h>
#include <stdio.h>
#include <stdlib.h>

static const char script[] = "(define (discount cents) (quotient cents 10))\n"
                             "(define (total item count)\n"
                             "  (let ((cents (* count (price item))))\n"
                             "    (- cents (discount cents))))\n"
                             "(define (fibo n)\n"
                             "  (if (< n 2) n (+ (fibo (- n 1)) (fibo (- n 2)))))\n";

static const int64_t prices[] = {250, 1200, 75};

// (price item). A callback's handles are released when it returns.
static sonde_value *price(sonde_vm *vm, size_t count, sonde_value *const *arguments, void *data) {
  (void)count;
  (void)data;
  int64_t item;
  if (!sonde_to_integer(vm, arguments[0], &item))
    return NULL;
  if (item < 0 || item >= (int64_t)(sizeof prices / sizeof *prices))
    return sonde_fail(vm, "no such item");
  return sonde_integer(vm, prices[item]);
}

// A hook's handler. Its one argument is a frame.
static sonde_value *log_call(sonde_vm *vm, size_t count, sonde_value *const *frame, void *log) {
  (void)count;
  const char *name = sonde_write(vm, sonde_frame(vm, *frame, SONDE_FRAME_NAME), NULL);
  const char *arguments = sonde_write(vm, sonde_frame(vm, *frame, SONDE_FRAME_ARGUMENTS), NULL);
  if (!name || !arguments)
    return NULL;
  fprintf((FILE *)log, "hook: %s %s\n", name, arguments);
  return sonde_unspecified(vm);
}

static bool show_total(sonde_vm *vm, int64_t item, int64_t count) {
  sonde_value *arguments[] = {sonde_integer(vm, item), sonde_integer(vm, count)};
  int64_t cents;
  if (!sonde_to_integer(vm, sonde_call(vm, sonde_lookup(vm, "total"), 2, arguments), &cents))
    return false;
  printf("total: %" PRId64 "\n", cents);
  return true;
}

static bool show_profile(sonde_vm *vm) {
  if (!sonde_profile(vm, sonde_eval(vm, "(lambda () (fibo 36))", NULL), "#:hz 4000"))
    return false;
  const char *table = sonde_to_string(vm, sonde_report(vm, sonde_last_profile(vm), NULL), NULL);
  return table && fputs(table, stdout) >= 0;
}

// These few handles go with the VM. A host that keeps making more calls sonde_release().
static bool run(sonde_vm *vm) {
  if (!sonde_define(vm, "price", sonde_procedure(vm, "price", 1, 1, price, NULL)) ||
      !sonde_eval(vm, script, "shop.scm"))
    return false;

  sonde_value *handler = sonde_procedure(vm, "log-call", 1, 1, log_call, stdout);
  sonde_value *hook = sonde_attach(vm, SONDE_APPLY, handler, "#:only (discount)");
  if (!hook || !show_total(vm, 1, 3) || !sonde_detach(vm, hook))
    return false;

  if (!show_total(vm, 7, 1))
    printf("failed: %s\n", sonde_message(vm));
  if (!sonde_eval(vm, "(exit 3)", NULL))
    printf("still here: %s\n", sonde_message(vm));
  return show_profile(vm);
}

int main(void) {
  const int64_t settings[] = {SONDE_HEAP_LIMIT, 64 << 20, SONDE_END};
  sonde_vm *vm = sonde_create(settings);
  if (!vm) {
    perror("sonde_create");
    return EXIT_FAILURE;
  }
  bool succeeded = run(vm);
  if (!succeeded)
    fprintf(stderr, "%s\n", sonde_message(vm));
  sonde_destroy(vm);
  return succeeded ? EXIT_SUCCESS : EXIT_FAILURE;
}
