// The real ticker, tick buffer and drain under ThreadSanitizer; `make test-races` runs this.
//
// The sanitizer takes a signal handler for part of the thread that it interrupts. So it finds
// unsafe calls there, and races between threads, but none between a handler and its own thread.
// In half the profiles the handler therefore fills the buffer as a fiber, which the sanitizer takes
// for another thread. Only signal fences order the two, as in C, so a missing one is reported.
#include "profiler/sampler/ticks.h"
#include "embed/guest.h"

#include <sanitizer/tsan_interface.h>
#include <stdio.h>

enum {
  THREADS = 2,
  TICKS_IN_DRAINS = 20, // A thread goes on until this many have come, in each half.
  MOST_PROFILES = 2000,
};

// The sanitizer puts a signal off until the thread calls it, which `current-jiffy` does. The depth
// keeps changing the base of the stack, and so forces drains.
static const char program[] =
    "(define (descend n) (current-jiffy) (if (= n 0) '() (cons n (descend (- n 1)))))"
    "(lambda () (do ((i 0 (+ i 1)) (sum 0 (+ sum (length (descend 5000))))) ((= i 20) sum)))";
static const int64_t answer = 100000;

static _Thread_local struct {
  void *fiber; // Or null.
  size_t ticks;
  size_t ticks_in_drains;
  // Their addresses stand for what each side has made visible to the other.
  char by_thread;
  char by_handler;
} model;

void AnnotateBenignRaceSized(const char *file, int line, const volatile void *address, size_t bytes,
                             const char *reason);

// The linker's --wrap sends calls to these four.

__typeof__(ticks_record) __real_ticks_record;
__typeof__(ticker_start) __real_ticker_start;
__typeof__(ticker_stop) __real_ticker_stop;

// The compiler calls this for atomic_signal_fence(). The sanitizer's own does nothing.
void __wrap___tsan_atomic_signal_fence(memory_order order) {
  if (order != memory_order_relaxed && order != memory_order_release)
    __tsan_acquire(&model.by_handler);
  if (order != memory_order_relaxed && order != memory_order_acquire)
    __tsan_release(&model.by_thread);
}

void __wrap_ticks_record(TickBuffer *ticks, Tick tick, uint64_t patience) {
  model.ticks++;
  model.ticks_in_drains += atomic_load_explicit(&ticks->draining, memory_order_relaxed);
  if (!model.fiber) {
    __real_ticks_record(ticks, tick, patience);
    return;
  }
  void *thread = __tsan_get_current_fiber();
  __tsan_switch_to_fiber(model.fiber, __tsan_switch_to_fiber_no_sync);
  __tsan_acquire(&model.by_thread);
  __real_ticks_record(ticks, tick, patience);
  __tsan_release(&model.by_handler);
  __tsan_switch_to_fiber(thread, __tsan_switch_to_fiber_no_sync);
}

// No tick comes before a clock starts, or after it stops.
bool __wrap_ticker_start(Ticker *ticker, ClockKind kind, unsigned hz, uint64_t head_start,
                         TickHandler *tick, void *client) {
  __tsan_release(&model.by_thread);
  return __real_ticker_start(ticker, kind, hz, head_start, tick, client);
}

uint64_t __wrap_ticker_stop(Ticker *ticker) {
  uint64_t rest = __real_ticker_stop(ticker);
  __tsan_acquire(&model.by_handler);
  return rest;
}

static void require(bool truth, const char *otherwise) {
  if (!truth) {
    fprintf(stderr, "%s\n", otherwise);
    exit(EXIT_FAILURE);
  }
}

static void profile_until_ticks_meet_drains(sonde_vm *vm, sonde_value *thunk) {
  model.ticks = model.ticks_in_drains = 0;
  for (size_t i = 0; model.ticks_in_drains < TICKS_IN_DRAINS; i++) {
    require(i < MOST_PROFILES, "too few ticks came during drains");
    const char *options = i % 2 ? "#:hz 10000 #:mode wall" : "#:hz 10000";
    int64_t sum = 0;
    sonde_to_integer(vm, sonde_profile(vm, thunk, options), &sum);
    require(sum == answer, sonde_message(vm));
  }
  printf("%zu ticks, %zu of them during drains%s\n", model.ticks, model.ticks_in_drains,
         model.fiber ? ", as a fiber" : "");
}

// A signal that was put off has a stale context, from which native frames cannot be walked.
static void *run_thread(UNUSED void *unused) {
  sonde_vm *vm = sonde_create((int64_t[]){SONDE_NATIVE_CODE, 0, SONDE_HEAP_LIMIT, 16 << 20,
                                          SONDE_STACK_LIMIT, 4 << 20, SONDE_END});
  require(vm, "there is no memory for a VM");
  AnnotateBenignRaceSized(__FILE__, __LINE__, &vm->vm->stack_check, sizeof vm->vm->stack_check,
                          "one volatile word, which both sides set to the same value");
  sonde_value *thunk = sonde_eval(vm, program, NULL);
  profile_until_ticks_meet_drains(vm, thunk);
  model.fiber = __tsan_create_fiber(0);
  profile_until_ticks_meet_drains(vm, thunk);
  __tsan_destroy_fiber(model.fiber);
  sonde_destroy(vm);
  return NULL;
}

int main(void) {
  pthread_t threads[THREADS];
  for (size_t i = 0; i < THREADS; i++)
    require(pthread_create(&threads[i], NULL, run_thread, NULL) == 0, "cannot start a thread");
  for (size_t i = 0; i < THREADS; i++)
    pthread_join(threads[i], NULL);
  return EXIT_SUCCESS;
}
