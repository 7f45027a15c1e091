// The limits of `call-with-stack-overflow-handler`, in hooks/scheme/system_vm.sld. A visit checks
// them whenever the stack is sealed, so recursion may go some kilobytes past one.
#include "vm/exec/builtin.h"
#include "vm/exec/process/visit.h"
#include "vm/exec/run.h"
#include "vm/exec/stack.h"

typedef struct StackLimits {
  Visitor visitor;
  Value parameter; // A root. Its value is a list of (depth in bytes . thunk), innermost first.
} StackLimits;

// The innermost limit that the stack has passed, or #f.
static Value passed_limit(Vm *vm, const StackLimits *limits) {
  for (Value rest = parameter_value(vm, limits->parameter); is_pair(rest); rest = cdr(rest))
    if ((int64_t)stack_depth(vm) > fixnum_value(car(car(rest))))
      return car(rest);
  return VALUE_FALSE;
}

static bool has_passed_limit(Vm *vm, Visitor *self) {
  return passed_limit(vm, (StackLimits *)self) != VALUE_FALSE;
}

static void report_overflow(Vm *vm, Visitor *self, UNUSED const Visit *visit) {
  Value limit = passed_limit(vm, (StackLimits *)self);
  if (limit != VALUE_FALSE)
    vm_propagate(vm, vm_call(vm, cdr(limit), 0, NULL));
}

static void destroy_limits(Vm *vm, void *state) {
  StackLimits *limits = state;
  visitor_remove(vm, &limits->visitor);
  heap_remove_root(vm, &limits->parameter);
}

BUILTIN(stack_limits, "%stack-limits", 0, 0, "", "The parameter that holds the stack's limits.") {
  static const ExtensionClass class = {sizeof(StackLimits), destroy_limits};
  StackLimits *limits = vm_extension(vm, &class);
  if (!limits->visitor.run) {
    *limits = (StackLimits){{has_passed_limit, report_overflow, NULL}, VALUE_FALSE};
    heap_add_root(vm, &limits->parameter);
    visitor_add(vm, &limits->visitor);
    limits->parameter = make_parameter(vm, VALUE_NULL, VALUE_FALSE);
    vm->stack->requests_visits = true;
  }
  return limits->parameter;
}

CONTROL_BUILTIN(stack_depth, "%stack-depth", 0, 0, "", "The bytes of the caller's continuation.") {
  return make_fixnum((int64_t)stack_depth(vm));
}
