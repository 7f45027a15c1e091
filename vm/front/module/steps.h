// Top-level work, as a list of steps: read the next form, import, define, evaluate.
//
// Steps are taken until one has code to run. That code is compiled to end in a tail call that takes
// the steps after it. So each form is expanded once those before it have run, yet no loop of ours
// is on any stack: a continuation holds the rest of a file as plain data, and a trace or a
// backtrace shows nothing of `load` or `eval`. Steps never change, since they may be taken twice.
#pragma once

#include "vm/front/expand/expander.h"

typedef enum StepKind {
  STEP_READ,       // `operand` is a cursor.
  STEP_FORMS,      // `operand` is a list of forms.
  STEP_DEFINITION, // `operand` is a `define` form that has been scanned,
  STEP_EXPRESSION, // or an expression. For both, `detail` may be Scan.written, as a fixnum.
  STEP_IMPORT,     // `operand` is an import set.
  STEP_LIBRARY,    // `operand` is a `define-library` form.
  STEP_EXPORT,     // Ends a library. `operand` is its name, and `detail` lists its export specs.
  STEP_REQUIRE,    // Ends a library's file. `operand` is the name wanted, and `detail` the path.
  STEP_USE,        // `operand` is an operand of `use-modules`.
  STEP_MODULE,     // `operand` is a `define-module` form.
  STEP_RESUME,     // Follows a file, and makes its environment the running module again.
  STEP_ENTER,      // Makes the library that `operand` names the top level.
  // Comes last, and only keeps the form before it out of tail position: that form's frame then
  // stays, to give its place to errors and backtraces.
  STEP_RETURN,
} StepKind;

typedef struct Step {
  Header header;
  Value kind; // A fixnum.
  Environment *environment;
  Value keeper; // Of the environment.
  Value operand;
  Value detail;
} Step;

static inline Step *as_step(Value step) {
  return as_object(step);
}

static inline StepKind step_kind(Value step) {
  return (StepKind)fixnum_value(as_step(step)->kind);
}

Value make_step(Vm *vm, StepKind kind, Environment *environment, Value operand, Value detail);

// The step that evaluates a source from the cursor on.
Value make_read_step(Vm *vm, Environment *environment, Cursor cursor);

SourceId step_source(Value read_step);

// The step that goes back to the module that is running now.
Value make_resume_step(Vm *vm);

// The procedure of no arguments that takes a list of steps.
Value compile_steps(Vm *vm, Value steps);
