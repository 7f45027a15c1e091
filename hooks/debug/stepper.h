// Stepping: lets the program run to some place, and says when it has arrived.
//
// There is one step at a time. It ends as it arrives, and beginning another cancels it. These
// functions set probes (see probe_set()), and never raise.
#pragma once

#include "vm/api/code.h"

typedef enum Stride {
  STRIDE_EXPRESSION,  // To the next stop point; see stop_points.h.
  STRIDE_INSTRUCTION, // To the next instruction of the user's code.
  STRIDE_RETURN,      // No further than the return of the call that is awaited.
} Stride;

typedef struct Arrival {
  Stride stride;
  Value result;    // For STRIDE_RETURN: what the call gave. It is not a root.
  bool has_jumped; // A jump left the awaited call, and the stride was to the next place after that.
} Arrival;

// It is called as a HookHandler is; frame_newest() is about to run an instruction.
typedef void ArrivalHandler(Vm *vm, const Arrival *arrival);

// Takes a stride, in whatever procedure comes next. But first, unless `caller` is null, waits for
// the call that this frame is making or is about to make, which runs with no further probes.
void step_begin(Vm *vm, Stride stride, const Frame *caller, ArrivalHandler *handler);

// Goes to the first stop point of a procedure that is being called.
void step_into(Vm *vm, const Code *procedure, ArrivalHandler *handler);

// Goes to the first stop point in the file of the program, passing over the libraries that it
// loads.
void step_into_program(Vm *vm, ArrivalHandler *handler);

void step_cancel(Vm *vm);
bool step_is_under_way(Vm *vm);
