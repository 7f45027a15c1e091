// Top-level work, as a list of tasks: read the next form, import, define, evaluate.
//
// Tasks are taken until one has code to run. That code is compiled to end in a tail call that takes
// the tasks after it. So each form is expanded once those before it have run, yet no loop of ours
// is on any stack: a continuation holds the rest of a file as plain data, and a trace or a
// backtrace shows nothing of `load` or `eval`. Tasks never change, since they may be taken twice.
#pragma once

#include "vm/front/expand/expander.h"

typedef enum TaskKind {
  TASK_READ,       // `operand` is a place in a source. See loading.c for `detail`.
  TASK_FORMS,      // `operand` is a list of forms.
  TASK_DEFINITION, // `operand` is a `define` form that has been scanned,
  TASK_EXPRESSION, // or an expression. For both, `detail` may be Scan.written, as a fixnum.
  TASK_IMPORT,     // `operand` is an import set.
  TASK_LIBRARY,    // `operand` is a `define-library` form.
  TASK_EXPORT,     // Ends a library. `operand` is its name, and `detail` lists its export specs.
  TASK_REQUIRE,    // Ends a library's file. `operand` is the name wanted, and `detail` the path.
  TASK_USE,        // `operand` is an operand of `use-modules`.
  TASK_MODULE,     // `operand` is a `define-module` form.
  TASK_RESUME,     // Follows a file. Restores the module in `operand`, and the load in `detail`.
  TASK_ENTER,      // Makes the library that `operand` names the top level.
  // Comes last, and only keeps the form before it out of tail position: that form's frame then
  // stays, to give its place to errors and backtraces.
  TASK_RETURN,
} TaskKind;

typedef struct Task {
  InternalHeader header;
  Value kind; // A fixnum.
  Environment *environment;
  Value keeper; // Of the environment.
  Value operand;
  Value detail;
} Task;

static inline Task *as_task(Value task) {
  return as_object(task);
}

static inline TaskKind task_kind(Value task) {
  return (TaskKind)fixnum_value(as_task(task)->kind);
}

Value make_task(Vm *vm, TaskKind kind, Environment *environment, Value operand, Value detail);

// The task that evaluates a source from the cursor on.
Value make_read_task(Vm *vm, Environment *environment, Cursor cursor);

Cursor place_cursor(Value place);
SourceId task_source(Value read_task);

// The task that goes back to the module and the file that are current now.
Value make_resume_task(Vm *vm);

// The procedure of no arguments that takes a list of tasks.
Value compile_tasks(Vm *vm, Value tasks);
