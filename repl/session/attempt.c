// The roots are added and removed outside the protected call, so an error cannot come between.
#include "repl/session/attempt.h"

#include "vm/api/values.h"

#include <stdlib.h>

typedef struct Call {
  void (*body)(Vm *vm, Attempt *attempt, void *context);
  void *context;
  Attempt attempt;
} Call;

static void for_each_value(Vm *vm, Attempt *attempt, void (*visit)(Vm *vm, Value *value)) {
  Invocation *invocation = &attempt->invocation;
  for (size_t i = 0; i < MAX_OPTIONS; i++)
    visit(vm, &invocation->options.at[i]);
  visit(vm, &invocation->thunk);
  visit(vm, &invocation->operands);
  visit(vm, &invocation->forms);
  visit(vm, &invocation->port);
  visit(vm, &attempt->result.value);
  visit(vm, &attempt->result.continuation);
}

static Value call_body(Vm *vm, void *context) {
  Call *call = context;
  call->body(vm, &call->attempt, call->context);
  return VALUE_UNSPECIFIED;
}

Verdict make_attempt(Vm *vm, void (*body)(Vm *vm, Attempt *attempt, void *context), void *context) {
  Invocation empty = {.options = no_options(),
                      .thunk = VALUE_FALSE,
                      .operands = VALUE_NULL,
                      .forms = VALUE_NULL,
                      .port = VALUE_FALSE};
  Call call = {body, context, {empty, command_done()}};
  for_each_value(vm, &call.attempt, heap_add_root);
  Outcome own = vm_protect(vm, call_body, &call);
  for_each_value(vm, &call.attempt, heap_remove_root);
  free((void *)call.attempt.invocation.places);

  Outcome result = call.attempt.result;
  bool refused = result.kind == OUTCOME_RETURNED && own.kind != OUTCOME_RETURNED;
  return (Verdict){refused ? own : result, refused};
}
