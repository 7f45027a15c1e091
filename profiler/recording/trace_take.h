// Recording a call trace: a destination for the tracer that turns its lines into a profile's
// events.
#pragma once

#include "hooks/trace/line.h"
#include "profiler/recording/take.h"
#include "profiler/sampler/ration.h"

// It must not move.
typedef struct TraceTake {
  TraceSink sink; // First, so that a pointer to it is one to the whole.
  Take take;
  Ration prompt_writes;
} TraceTake;

// The destination to make a trace with. The trace may run only between the start and the stop.
Value trace_take_destination(Vm *vm, TraceTake *tracing);

// As take_start(); take_stop() ends it. With a file, events leave the profile as they are written.
void trace_take_start(Vm *vm, TraceTake *tracing, Profile *profile, const char *path);
