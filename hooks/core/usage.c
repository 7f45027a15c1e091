#include "hooks/core/usage.h"

#include "hooks/core/attachments.h"
#include "vm/api/code.h"
#include "vm/api/values.h"
#include "vm/base/clock.h"

enum {
  // Readings that are fewer nanoseconds apart have had no collection or compilation between them.
  SHORTEST_INTERRUPTION = 1000
};

static TimeUsage difference(TimeUsage more, TimeUsage less) {
  return (TimeUsage){more.elapsed - less.elapsed, more.collecting - less.collecting,
                     more.compiling - less.compiling, more.off_cpu - less.off_cpu};
}

static int64_t monotonic_now(void) {
  return (int64_t)clock_nanoseconds(CLOCK_MONOTONIC);
}

// What the process has used, with nothing left out.
static TimeUsage read_clocks(Vm *vm, Stopwatch *watch, int64_t now, int64_t tolerance) {
  if (now - watch->cpu_read_at >= tolerance) {
    watch->cpu_lag = now - (int64_t)cpu_nanoseconds();
    watch->cpu_read_at = now;
  }
  return (TimeUsage){now, (int64_t)heap_statistics(vm).collection_nanoseconds,
                     (int64_t)jit_nanoseconds(vm), watch->cpu_lag};
}

int64_t hooks_clock(Vm *vm) {
  return monotonic_now() - hook_registry(vm)->stopwatch.left_out.elapsed;
}

const TimeUsage *usage_now(Vm *vm) {
  Stopwatch *watch = &hook_registry(vm)->stopwatch;
  int64_t now = monotonic_now();
  int64_t elapsed = now - watch->left_out.elapsed;
  if (elapsed - watch->latest.elapsed < SHORTEST_INTERRUPTION &&
      now - watch->cpu_read_at < OFF_CPU_RESOLUTION)
    watch->latest.elapsed = elapsed;
  else
    watch->latest = difference(read_clocks(vm, watch, now, OFF_CPU_RESOLUTION), watch->left_out);
  return &watch->latest;
}

TimeUsage usage_now_exactly(Vm *vm) {
  Stopwatch *watch = &hook_registry(vm)->stopwatch;
  return watch->latest = difference(read_clocks(vm, watch, monotonic_now(), 0), watch->left_out);
}

void usage_set_back(Vm *vm, TimeUsage reading) {
  Stopwatch *watch = &hook_registry(vm)->stopwatch;
  watch->left_out = difference(read_clocks(vm, watch, monotonic_now(), 0), reading);
  watch->latest = reading;
}

int64_t usage_switch_thread(Vm *vm, int64_t worked) {
  Stopwatch *watch = &hook_registry(vm)->stopwatch;
  const TimeUsage *now = usage_now(vm);
  int64_t former = now->elapsed - now->collecting - now->compiling - now->off_cpu;
  watch->latest.off_cpu += former - worked;
  watch->left_out.off_cpu -= former - worked;
  return former;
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
