#include "hooks/core/usage.h"

#include "hooks/core/attachments.h"
#include "vm/api/code.h"
#include "vm/api/values.h"
#include "vm/base/clock.h"

static TimeUsage difference(TimeUsage more, TimeUsage less) {
  return (TimeUsage){more.elapsed - less.elapsed, more.collecting - less.collecting,
                     more.compiling - less.compiling, more.off_cpu - less.off_cpu};
}

// What the process has used, pauses included.
static TimeUsage read_clocks(Vm *vm, Registry *registry, int64_t tolerance) {
  int64_t now = (int64_t)clock_nanoseconds(CLOCK_MONOTONIC);
  if (now - registry->cpu_read_at >= tolerance) {
    registry->off_cpu = now - (int64_t)cpu_nanoseconds();
    registry->cpu_read_at = now;
  }
  return (TimeUsage){now, (int64_t)heap_statistics(vm).collection_nanoseconds,
                     (int64_t)jit_nanoseconds(vm), registry->off_cpu};
}

int64_t hooks_clock(Vm *vm) {
  return (int64_t)clock_nanoseconds(CLOCK_MONOTONIC) - hook_registry(vm)->used_in_pauses.elapsed;
}

TimeUsage usage_now(Vm *vm) {
  Registry *registry = hook_registry(vm);
  return difference(read_clocks(vm, registry, OFF_CPU_RESOLUTION), registry->used_in_pauses);
}

TimeUsage usage_now_exactly(Vm *vm) {
  Registry *registry = hook_registry(vm);
  return difference(read_clocks(vm, registry, 0), registry->used_in_pauses);
}

void usage_set_back(Vm *vm, TimeUsage reading) {
  Registry *registry = hook_registry(vm);
  registry->used_in_pauses = difference(read_clocks(vm, registry, 0), reading);
}

// Takes up to `wanted` out of what is `left`.
static int64_t take(int64_t *left, int64_t wanted) {
  int64_t taken = wanted < *left ? wanted : *left;
  if (taken < 0)
    return 0;
  *left -= taken;
  return taken;
}

TimeUsage usage_between(TimeUsage earlier, TimeUsage later) {
  TimeUsage used = difference(later, earlier);
  if (used.elapsed < 0) // The earlier reading is from a pause, which has been taken back.
    return (TimeUsage){0};
  int64_t left = used.elapsed;
  used.collecting = take(&left, used.collecting);
  used.compiling = take(&left, used.compiling);
  used.off_cpu = used.off_cpu < OFF_CPU_RESOLUTION ? 0 : take(&left, used.off_cpu);
  return used;
}
