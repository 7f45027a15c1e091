// A call trace as spans of time that nest, whatever jumps the program made.
//
// A tail call ends one span and begins the next. A jump ends the spans of the frames that it
// leaves. A re-entry begins a new span for each frame that it brings back and that later returns.
#pragma once

#include "profiler/export/format.h"

// Times never fall. A span is known by its `call`, which for a frame that was brought back is the
// event of its return.
typedef struct CallVisitor {
  void (*begin)(void *client, uint64_t time, const TraceEvent *call);
  // `cause` is the last event before it ended, or null at the end of the trace.
  void (*end)(void *client, uint64_t time, const TraceEvent *call, const TraceEvent *cause);
  void (*note)(void *client, const TraceEvent *event); // For any other line; or null.
  void *client;
} CallVisitor;

void visit_calls(const Export *export, CallVisitor visitor);

// The end of the last span.
uint64_t calls_end(const Profile *profile);
