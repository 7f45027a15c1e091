// Visits: running other code in the middle of the program, which then goes on undisturbed.
//
// A signal handler asks for one with REQUEST_VISIT. It is made at the next safepoint, or inside a
// built-in that waits or heeds Ctrl-C. There it runs in a shelter (see shelter.h), so the built-in
// keeps its values. Pausing and attaching both rest on this.
#pragma once

#include "vm/object/state.h"

// Where the program is. Its values are roots.
typedef struct Visit {
  Value continuation;
  Value call;     // One that has no frame, as a list of the procedure and its arguments; or #f.
  bool has_begun; // That call is a built-in's, and is under way. Otherwise it is about to be made.
} Visit;

typedef struct Visitor {
  // Whether there is work for `run`. It must not raise or collect. Unlike `run`, it costs the same
  // on any stack.
  bool (*is_wanted)(Vm *vm, struct Visitor *self);
  // Runs inside vm_protect(). An error only ends the visit; an interrupt, an exit or an escape goes
  // on into the program. Visits nest.
  void (*run)(Vm *vm, struct Visitor *self, const Visit *visit);
  struct Visitor *next;
} Visitor;

// The caller keeps it alive until it is removed, or for as long as the VM runs code.
void visitor_add(Vm *vm, Visitor *visitor);
void visitor_remove(Vm *vm, Visitor *visitor);

// Whether one has been asked for, and could be made now.
bool visit_is_due(const Vm *vm);

// These make the visit, if it is due. Afterwards the program's frames may be in the heap.
void visit_at_safepoint(Vm *vm);
void visit_in_builtin(Vm *vm);
