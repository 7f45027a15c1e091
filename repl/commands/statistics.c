// `,statistics` and `,gc`.
#include "profiler/model/profile.h"
#include "repl/session/command.h"
#include "vm/api/code.h"
#include "vm/api/values.h"

#include <inttypes.h>

static void count_procedure(UNUSED Vm *vm, Code *code, void *count) {
  *(size_t *)count += code_is_users(code);
}

static Outcome run_statistics(Vm *vm, const Invocation *invocation) {
  Port *port = as_port(invocation->port);
  HeapStatistics heap = heap_statistics(vm);
  JitStatistics jit = jit_statistics(vm);
  size_t procedures = 0;
  code_for_each(vm, count_procedure, &procedures);

  port_printf(vm, port, "run time:    %.3fs, with %.3fs in GC and %.3fs in the optimiser\n",
              to_seconds(cpu_nanoseconds()), to_seconds(heap.collection_nanoseconds),
              to_seconds(jit_nanoseconds(vm)));
  port_printf(vm, port, "allocated:   %" PRIu64 " bytes\n", heap.bytes_allocated);
  port_printf(vm, port, "heap:        %" PRIu64 " bytes in use; the limit is %s\n",
              heap.bytes_in_use, size_text(vm->options.heap_limit).text);
  port_printf(vm, port, "collections: %" PRIu64 " minor, %" PRIu64 " major\n",
              heap.minor_collections, heap.major_collections);
  port_printf(vm, port, "procedures:  %zu of yours\n", procedures);
  port_printf(vm, port, "native code: %zu bytes in use; units compiled: %zu\n", jit.bytes,
              jit.units_compiled);
  return command_done();
}

const Command statistics_command = {
    .name = "statistics",
    .aliases = {"stat"},
    .summary = "show the time, memory and native code used so far",
    .description = "Run time is CPU time. The heap holds garbage too, until ,gc.\n",
    .run = run_statistics,
};

static Outcome run_gc(Vm *vm, const Invocation *invocation) {
  heap_collect(vm, true);
  port_printf(vm, as_port(invocation->port), ";; %" PRIu64 " bytes in use; the limit is %s.\n",
              heap_statistics(vm).bytes_in_use, size_text(vm->options.heap_limit).text);
  return command_done();
}

const Command gc_command = {
    .name = "gc",
    .summary = "collect garbage, and show how much data is left",
    .example = ",gc",
    .run = run_gc,
};
