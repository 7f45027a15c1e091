// References: the numbers by which an editor asks for more of a frame, a scope or a value.
//
// They last until the program goes on, and no number is used twice. Nothing here collects.
#pragma once

#include "vm/api/values.h"

typedef enum ReferentKind {
  REFERENT_FRAME,  // `subject` is a continuation, and `index` the number of its frame, or NO_FRAME.
  REFERENT_LOCALS, // The same, for the variables of the frame,
  REFERENT_GLOBALS,  // and for the top-level ones that its procedure uses.
  REFERENT_PARTS,    // At most `count` elements of `subject` from `index` on; or its fields.
  REFERENT_BINDINGS, // `subject` is a list of (name . value).
} ReferentKind;

#define NO_FRAME SIZE_MAX // For a row of a backtrace that has none, such as a tail caller's.

typedef struct Referent {
  ReferentKind kind;
  Value subject;
  size_t index;
  size_t count;
  bool is_at_stop; // It is the first row of the thread that has stopped.
} Referent;

// Zero it, and make `subjects` a root.
typedef struct References {
  ARRAY(Referent) all; // But for their subjects,
  Value subjects;      // which are in this vector.
  size_t dropped;
} References;

// Gives a number, from 1.
size_t reference_add(Vm *vm, References *references, Referent referent);

// Raises an error if there is none with that number.
Referent reference_find(Vm *vm, const References *references, size_t number);

// The same, but it must be a REFERENT_FRAME.
Referent reference_find_frame(Vm *vm, const References *references, size_t number);

// Frees them all.
void references_drop(References *references);
