// `,time`.
#include "profiler/profile.h"
#include "repl/command.h"
#include "repl/text.h"
#include "vm/builtins/builtin.h"

#include <inttypes.h>

typedef struct Reading {
  uint64_t real_nanoseconds;
  uint64_t run_nanoseconds;
  HeapStatistics heap;
} Reading;

static Reading take_reading(const Vm *vm) {
  return (Reading){clock_nanoseconds(CLOCK_MONOTONIC), clock_nanoseconds(CLOCK_PROCESS_CPUTIME_ID),
                   heap_statistics(vm)};
}

static uint64_t collections(const Reading *reading) {
  return reading->heap.minor_collections + reading->heap.major_collections;
}

typedef struct Timing {
  Value thunk;
  Reading start;
} Timing;

// The first reading is taken inside the call, so that what entering one allocates is not counted.
static Value start_timing(Vm *vm, void *context) {
  Timing *timing = context;
  timing->start = take_reading(vm);
  return tail_call(vm, timing->thunk, 0, &timing->thunk);
}

static Outcome run_time(Vm *vm, const Invocation *invocation) {
  Timing timing = {.thunk = invocation->thunk};
  Outcome outcome = vm_protect(vm, start_timing, &timing);
  Reading start = timing.start;
  Reading end = take_reading(vm);

  Port *port = as_port(invocation->port);
  uint64_t collecting = end.heap.collection_nanoseconds - start.heap.collection_nanoseconds;
  uint64_t count = collections(&end) - collections(&start);
  fresh_line(vm, port);
  port_printf(vm, port, ";; %.6fs real time, %.6fs run time.  %.6fs spent in GC.\n",
              to_seconds(end.real_nanoseconds - start.real_nanoseconds),
              to_seconds(end.run_nanoseconds - start.run_nanoseconds), to_seconds(collecting));
  port_printf(vm, port, ";; %" PRIu64 " bytes allocated, %" PRIu64 " collection%s.\n",
              end.heap.bytes_allocated - start.heap.bytes_allocated, count, count == 1 ? "" : "s");
  return outcome;
}

const Command time_command = {
    .name = "time",
    .aliases = {"t"},
    .usage = "EXPRESSION",
    .summary = "show the time and memory that an expression takes",
    .description =
        "Run time is CPU time, and includes the time spent in GC. Reading and expanding\n"
        "the expression are not counted.\n",
    .example = ",time (fibo 30)",
    .operands = OPERANDS_PROGRAM,
    .run = run_time,
};
