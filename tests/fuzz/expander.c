// The expander, libraries and the bytecode compiler. An input is a program. Each form is evaluated,
// since only that defines macros and runs what was compiled, and then shown as by `,expand`.
#include "tests/fuzz/fuzz.h"
#include "vm/front/environment.h"
#include "vm/front/front.h"
#include "vm/front/read/reader.h"
#include "vm/io/print.h"

enum {
  SHOWN_COLUMNS = 200
};

static Value read_form(Vm *vm, void *cursor) {
  return read_syntax(vm, cursor);
}

static Value expand_form(Vm *vm, void *cursor) {
  bounded_text(vm, front_expand(vm, read_syntax(vm, cursor)), SHOWN_COLUMNS);
  return VALUE_UNSPECIFIED;
}

void fuzz_expander(Vm *vm, FuzzInput input) {
  if (has_costly_number(input))
    return;
  vm->front->toplevel = environment_create(vm, SEES_PUBLIC);
  Cursor cursor = source_start(source_create(vm, "<fuzz>"));
  source_append(vm, cursor.source, input.text, input.length);
  for (;;) {
    Cursor again = cursor;
    Outcome outcome = vm_protect(vm, read_form, &cursor);
    if (!fuzz_settle(vm, outcome) || outcome.value == VALUE_EOF)
      return;
    outcome = front_eval(vm, outcome.value);
    fuzz_settle(vm, outcome);
    if (outcome.kind == OUTCOME_INTERRUPTED)
      return;
    fuzz_try(vm, expand_form, &again);
  }
}
