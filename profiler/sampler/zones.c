// The built-ins that `with-zone` expands into.
#include "profiler/sampler/zones.h"

#include "vm/api/run.h"

// What zones are bound under, in place of a parameter object.
#define ZONE_KEY VALUE_UNSPECIFIED

Value zone_in(const DynamicState *state) {
  for (Value bindings = state->parameters; is_pair(bindings); bindings = cdr(bindings))
    if (car(car(bindings)) == ZONE_KEY)
      return car(cdr(car(bindings)));
  return VALUE_FALSE;
}

BUILTIN(enter_zone, "%enter-zone", 1, 1, "name", "Begins a `with-zone`.") {
  if (!is_symbol(argv[0]))
    raise_error(vm, ERROR_WRONG_TYPE, LIST(vm, argv[0]), "with-zone: expected a symbol, got");
  return set_parameter_bindings(vm, bind_parameter(vm, ZONE_KEY, argv[0], vm->dynamic.parameters));
}

BUILTIN(leave_zone, "%leave-zone", 0, 0, "", "Ends a `with-zone`.") {
  return set_parameter_bindings(vm, unbind_parameter(vm->dynamic.parameters));
}

BUILTIN(current_zone, "%profile:current-zone", 0, 0, "",
        "The name of the innermost `with-zone`, or #f.") {
  return current_zone(vm);
}
