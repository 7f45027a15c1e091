// The weak references of which vm/scheme/guile/libguile.sld makes weak vectors.
#include "vm/exec/builtin.h"

BUILTIN(make_weak, "%make-weak", 1, 1, "object", "A reference that does not keep it alive.") {
  return make_weak(vm, argv[0]);
}

BUILTIN(weak_target, "%weak-target", 1, 1, "weak", "What it refers to, or #f once that is gone.") {
  Value target = as_weak(checked_argument(vm, argv, 0, is_weak, "a weak reference"))->target;
  return target == VALUE_UNBOUND ? VALUE_FALSE : target;
}
