// Guardians, and the hook that tells a program when to look in them.
#include "vm/exec/builtin.h"
#include "vm/exec/process/visit.h"
#include "vm/exec/run.h"
#include "vm/hash/hash_table.h"
#include "vm/object/collector.h"

// A guardian's box has the list of the objects that the collector has handed back.

BUILTIN(make_guardian_box, "%make-guardian-box", 0, 0, "", "The state of a new guardian.") {
  return make_box(vm, VALUE_NULL);
}

static Value box_argument(Vm *vm, const Value *argv) {
  return checked_argument(vm, argv, 0, is_box, "a guardian's box");
}

BUILTIN(guard_object, "%guard-object!", 2, 2, "box object", "Has the guardian watch the object.") {
  Value box = box_argument(vm, argv);
  if (can_be_collected(argv[1]))
    heap_guard(vm, argv[1], box);
  return VALUE_UNSPECIFIED;
}

BUILTIN(take_unreachable, "%take-unreachable!", 1, 1, "box", "An object handed back, or #f.") {
  Box *box = as_box(box_argument(vm, argv));
  Value objects = box->value;
  if (!is_pair(objects))
    return VALUE_FALSE;
  heap_store(vm, &box->value, cdr(objects));
  return car(objects);
}

// `after-gc-hook` runs as a visit.

typedef struct AfterCollection {
  Visitor visitor;
  Value seen; // The count of collections when the hook last ran.
  bool is_running;
} AfterCollection;

static bool has_collected(Vm *vm, Visitor *self) {
  const AfterCollection *after = (AfterCollection *)self;
  return !after->is_running && after->seen != collection_count(vm);
}

static void run_after_gc_hook(Vm *vm, Visitor *self, UNUSED const Visit *visit) {
  AfterCollection *after = (AfterCollection *)self;
  Value run = system_value(vm, "%run-after-gc-hook");
  after->is_running = true;
  Outcome outcome = vm_call(vm, run, 0, NULL);
  after->is_running = false;
  after->seen = collection_count(vm);
  vm_propagate(vm, outcome);
}

BUILTIN(watch_collections, "%watch-collections!", 0, 0, "",
        "Has %run-after-gc-hook called after each collection.") {
  static const ExtensionClass class = {.size = sizeof(AfterCollection)};
  AfterCollection *after = vm_extension(vm, &class);
  if (!after->visitor.run) {
    *after =
        (AfterCollection){{has_collected, run_after_gc_hook, NULL}, collection_count(vm), false};
    visitor_add(vm, &after->visitor);
    heap_request_visits(vm);
  }
  return VALUE_UNSPECIFIED;
}
