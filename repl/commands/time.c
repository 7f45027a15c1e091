// `,time`.
#include "profiler/model/profile.h"
#include "repl/session/command.h"
#include "repl/session/meter.h"
#include "repl/session/text.h"
#include "vm/api/run.h"

#include <inttypes.h>

typedef struct Timing {
  Value thunk;
  Reading start;
} Timing;

// The first reading is taken inside the call, so that what entering one allocates is not counted.
static Value start_timing(Vm *vm, void *context) {
  Timing *timing = context;
  timing->start = meter_read(vm);
  return tail_call(vm, timing->thunk, 0, &timing->thunk);
}

static Outcome run_time(Vm *vm, const Invocation *invocation) {
  Timing timing = {.thunk = invocation->thunk};
  Outcome outcome = vm_protect(vm, start_timing, &timing);
  Reading used = meter_since(vm, timing.start);

  Port *port = as_port(invocation->port);
  fresh_line(vm, port);
  port_printf(vm, port, ";; %.6fs real time, %.6fs run time.  %.6fs spent in GC.\n",
              to_seconds(used.real_nanoseconds), to_seconds(used.run_nanoseconds),
              to_seconds(used.collection_nanoseconds));
  port_printf(vm, port, ";; %" PRIu64 " bytes allocated, %" PRIu64 " collection%s.\n",
              used.bytes_allocated, used.collections, used.collections == 1 ? "" : "s");
  return outcome;
}

const Command time_command = {
    .name = "time",
    .aliases = {"t"},
    .usage = "EXPRESSION",
    .summary = "show the time and memory that an expression takes",
    .description =
        "Run time is CPU time, and includes the time spent in GC. Reading and expanding\n"
        "the expression are not counted, nor is what happens at a breakpoint's stop.\n",
    .example = ",time (fibo 30)",
    .operands = OPERANDS_PROGRAM,
    .observes = true,
    .run = run_time,
};
