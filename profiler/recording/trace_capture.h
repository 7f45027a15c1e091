// A destination for the tracer that records its lines as a profile's events.
#pragma once

#include "hooks/trace/line.h"
#include "profiler/recording/capture.h"
#include "profiler/sampler/rate_limit.h"

// It must not move.
typedef struct TraceCapture {
  LineConsumer consumer; // First, so that a pointer to it is one to the whole.
  ProfileCapture capture;
  RateLimit prompt_writes;
} TraceCapture;

// As make_trace(). It raises if an option is only for printing. The trace may run only while
// `tracing->capture` does, in MODE_TRACE. If that has a file, events leave the profile as they are
// written.
Value make_recorded_trace(Vm *vm, const OptionValues *options, TraceCapture *tracing);
