// Recording a call trace: a destination for the tracer that turns its lines into a profile's
// events.
#pragma once

#include "hooks/trace/line.h"
#include "profiler/recording/capture.h"
#include "profiler/sampler/rate_limit.h"

// It must not move.
typedef struct TraceCapture {
  TraceSink sink; // First, so that a pointer to it is one to the whole.
  ProfileCapture capture;
  RateLimit prompt_writes;
} TraceCapture;

// The destination to make a trace with. The trace may run only between the start and the stop.
Value trace_capture_destination(Vm *vm, TraceCapture *tracing);

// As capture_start(); capture_stop() ends it. With a file, events leave the profile as they are
// written.
void trace_capture_start(Vm *vm, TraceCapture *tracing, Profile *profile, const char *path);
