// A reading is what the process has used, less the session's total of what stops have.
#include "repl/session/meter.h"

#include "repl/session/session.h"
#include "vm/api/values.h"
#include "vm/base/clock.h"

static Reading difference(Reading more, Reading less) {
  return (Reading){
      more.real_nanoseconds - less.real_nanoseconds,
      more.run_nanoseconds - less.run_nanoseconds,
      more.collection_nanoseconds - less.collection_nanoseconds,
      more.bytes_allocated - less.bytes_allocated,
      more.collections - less.collections,
  };
}

static Reading used_by_process(const Vm *vm) {
  HeapStatistics heap = heap_statistics(vm);
  return (Reading){
      clock_nanoseconds(CLOCK_MONOTONIC),
      clock_nanoseconds(CLOCK_PROCESS_CPUTIME_ID),
      heap.collection_nanoseconds,
      heap.bytes_allocated,
      heap.minor_collections + heap.major_collections,
  };
}

Reading meter_read(Vm *vm) {
  return difference(used_by_process(vm), session_of(vm)->used_at_stops);
}

Reading meter_since(Vm *vm, Reading earlier) {
  return difference(meter_read(vm), earlier);
}

void meter_set_back(Vm *vm, Reading earlier) {
  session_of(vm)->used_at_stops = difference(used_by_process(vm), earlier);
}
