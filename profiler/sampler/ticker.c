// The ticker's three clocks, and the signal handler that they share.
//
// An unprivileged task clock is silent while the thread is in the kernel, so the ticks that it
// misses measure system time. A CPU timer runs beside it to tell whose that is: a signal that falls
// due in a system call arrives as the call returns.

#include "profiler/sampler/ticker.h"

#include "vm/api/run.h"
#include "vm/base/assert.h"
#include "vm/base/reserved.h"
#include "vm/base/timer.h"

#include <errno.h>
#include <fcntl.h>
#include <linux/perf_event.h>
#include <math.h>
#include <pthread.h>
#include <signal.h>
#include <sys/ioctl.h>
#include <sys/syscall.h>
#include <ucontext.h>
#include <unistd.h>

enum {
  SYSTEM_WATCH_PERIOD = 4000000, // Of the CPU timer beside the task clock, in nanoseconds.
};

// By slot. Tickers that shared a signal would lose the ticks that fell together. Realtime signals
// would pile up while foreign code blocks them, and then end the process.
static const int tick_signals[MAX_TICKERS] = {SIGPROF, SIGSTKFLT, SIGVTALRM, SIGPWR};

// In a shared library, the first use of any other model may allocate, which a handler must not.
static _Thread_local Ticker *_Atomic running_tickers[MAX_TICKERS]
    __attribute__((tls_model("initial-exec")));

// Another handler's context does not say where native code had its stack.
static bool is_in_other_handler(__attribute__((unused)) const ucontext_t *machine) {
#ifdef __x86_64__
  uintptr_t stack = (uintptr_t)machine->uc_mcontext.gregs[REG_RSP];
  return stack - (uintptr_t)machine->uc_stack.ss_sp < machine->uc_stack.ss_size;
#else
  return false;
#endif
}

// Whether the signal came as a system call returned, or broke into one that will be restarted.
static bool is_at_system_call(__attribute__((unused)) const ucontext_t *machine) {
#ifdef __x86_64__
  // `syscall`, which is two bytes long, leaves the address after it in RCX.
  const greg_t *registers = machine->uc_mcontext.gregs;
  uint64_t distance = (uint64_t)registers[REG_RCX] - (uint64_t)registers[REG_RIP];
  return distance == 0 || distance == 2;
#elif defined(__aarch64__)
  // No register tells, so look for `svc #0` here or just before, if that is on the same page.
  const uint32_t system_call = 0xD4000001;
  const uintptr_t smallest_page = 4096;
  const uint32_t *code = (const uint32_t *)machine->uc_mcontext.pc;
  return code[0] == system_call || ((uintptr_t)code % smallest_page && code[-1] == system_call);
#else
  return false;
#endif
}

// Each of these three shares out the time since the last tick, of which `cpu` was on the CPU.

static void weigh_task_tick(const Ticker *ticker, Tick *tick, uint64_t cpu) {
  uint64_t expected = (ticker->rests + 1) * ticker->period;
  uint64_t missed = cpu > expected + ticker->period / 2 ? cpu - expected : 0;
  tick->running = (Cost){.samples = 1, .nanoseconds = cpu - missed};
  tick->system.nanoseconds = missed;
  tick->system_is_stray = true;
}

static void weigh_timer_tick(Tick *tick, uint64_t cpu) {
  Cost *part = tick->at_system_call ? &tick->system : &tick->running;
  *part = (Cost){.samples = 1, .nanoseconds = cpu};
}

// A thread that was held, or kept off the CPU, has stayed where it is for all the ticks it missed.
static void weigh_wall_tick(const Ticker *ticker, Tick *tick, uint64_t cpu, uint64_t count) {
  uint64_t passed = tick->time - ticker->last_time;
  uint64_t waited = passed > cpu ? passed - cpu : 0;
  if (!ticker->held && tick->at_system_call)
    waited = passed;
  else if (!ticker->held && waited < ticker->period / 2)
    waited = 0;
  uint64_t waits = waited == 0 ? 0 : (uint64_t)llround((double)count * waited / passed);
  tick->running = (Cost){.samples = count - waits, .nanoseconds = passed - waited};
  tick->system = (Cost){.samples = waits, .nanoseconds = waited};
}

static void deliver_tick(Ticker *ticker, Tick tick, uint64_t cpu_now) {
  ticker->last_time = tick.time;
  ticker->last_cpu = cpu_now;
  ticker->rests = 0;
  ticker->tick(ticker->client, tick);
  // Ticks that last as long as their period would leave the program no time to run.
  ticker->resting = clock_nanoseconds(CLOCK_MONOTONIC) - tick.time > ticker->period / 2;
}

static void take_tick(Ticker *ticker, Tick tick, const siginfo_t *info) {
  if (ticker->is_ahead) {
    ticker->is_ahead = false;
    ioctl(ticker->event, PERF_EVENT_IOC_PERIOD, &ticker->period);
  }
  if (ticker->resting && !ticker->held) {
    ticker->resting = false;
    ticker->rests++;
    return;
  }
  uint64_t cpu_now = cpu_nanoseconds();
  uint64_t cpu = cpu_now - ticker->last_cpu;
  if (ticker->kind == TASK_CLOCK)
    weigh_task_tick(ticker, &tick, cpu);
  else if (ticker->kind == CPU_TIMER)
    weigh_timer_tick(&tick, cpu);
  else
    weigh_wall_tick(ticker, &tick, cpu, info->si_code == SI_TIMER ? 1 + info->si_overrun : 1);
  deliver_tick(ticker, tick, cpu_now);
}

// After a short system call it gives a tick of no weight, which only says who makes such calls.
static void watch_system(Ticker *ticker, Tick tick) {
  if (tick.time - ticker->last_time >= 2 * ticker->period) {
    uint64_t cpu_now = cpu_nanoseconds();
    uint64_t cpu = cpu_now - ticker->last_cpu;
    if (cpu >= (ticker->rests + 2) * ticker->period) { // The task clock has missed a tick.
      tick.system = (Cost){.samples = 1, .nanoseconds = cpu};
      deliver_tick(ticker, tick, cpu_now);
      return;
    }
  }
  tick.system_is_stray = true;
  if (tick.at_system_call)
    ticker->tick(ticker->client, tick);
}

static void handle_signal(int number, siginfo_t *info, void *machine) {
  size_t slot = 0;
  while (tick_signals[slot] != number)
    slot++;
  Ticker *ticker = running_tickers[slot];
  if (signal_forward(number, info) || !ticker || is_in_other_handler(machine))
    return;
  int saved_errno = errno;
  Tick tick = {.time = clock_nanoseconds(CLOCK_MONOTONIC),
               .at_system_call = is_at_system_call(machine),
               .machine = machine};
  if (ticker->kind == TASK_CLOCK && info->si_code == SI_TIMER)
    watch_system(ticker, tick);
  else
    take_tick(ticker, tick, info);
  errno = saved_errno;
}

static sigset_t signal_set(const Ticker *ticker) {
  sigset_t signals;
  sigemptyset(&signals);
  sigaddset(&signals, ticker->signal);
  return signals;
}

// Returns whether it was blocked.
static bool block_signal(const Ticker *ticker, bool blocked) {
  sigset_t signals = signal_set(ticker);
  sigset_t before;
  pthread_sigmask(blocked ? SIG_BLOCK : SIG_UNBLOCK, &signals, &before);
  return sigismember(&before, ticker->signal);
}

static void borrow_signal(Ticker *ticker) {
  struct sigaction action = {.sa_sigaction = handle_signal,
                             .sa_flags = SA_SIGINFO | SA_ONSTACK | SA_RESTART};
  sigemptyset(&action.sa_mask);
  for (size_t slot = 0; slot < MAX_TICKERS; slot++)
    sigaddset(&action.sa_mask, tick_signals[slot]);
  signal_borrow(ticker->signal, &action);
  ticker->was_blocked = block_signal(ticker, false);
}

// Ticks that are still on their way are taken first: the usual action may be to end the process.
static void return_signal(const Ticker *ticker) {
  sigset_t signals = signal_set(ticker);
  block_signal(ticker, true);
  siginfo_t info;
  while (sigtimedwait(&signals, &info, &(struct timespec){0}) == ticker->signal)
    signal_forward(ticker->signal, &info);
  signal_return(ticker->signal);
  block_signal(ticker, ticker->was_blocked);
}

// Returns the descriptor of a disabled event, or -1 with errno set.
static int open_task_clock(uint64_t period, int signal) {
  struct perf_event_attr attributes = {
      .type = PERF_TYPE_SOFTWARE,
      .size = sizeof attributes,
      .config = PERF_COUNT_SW_TASK_CLOCK,
      .sample_period = period,
      .disabled = 1,
      .exclude_kernel = 1,
      .exclude_hv = 1,
  };
  int event = (int)syscall(SYS_perf_event_open, &attributes, 0, -1, -1, PERF_FLAG_FD_CLOEXEC);
  if (event < 0)
    return -1;

  struct f_owner_ex owner = {F_OWNER_TID, gettid()};
  if (fcntl(event, F_SETOWN_EX, &owner) == 0 && fcntl(event, F_SETSIG, signal) == 0 &&
      fcntl(event, F_SETFL, O_ASYNC) == 0)
    return reserve_descriptor(event);
  int cause = errno;
  close(event);
  errno = cause;
  return -1;
}

bool ticker_start(Ticker *ticker, ClockKind kind, unsigned hz, uint64_t head_start,
                  TickHandler *tick, void *client) {
  ASSERT((kind == TASK_CLOCK || kind == WALL_CLOCK) && hz > 0);
  size_t slot = 0;
  while (slot < MAX_TICKERS && running_tickers[slot])
    slot++;
  if (slot == MAX_TICKERS) {
    errno = EBUSY;
    return false;
  }
  *ticker = (Ticker){.kind = kind,
                     .tick = tick,
                     .client = client,
                     .period = NANOSECONDS_PER_SECOND / hz,
                     .slot = slot,
                     .signal = tick_signals[slot]};
  clockid_t source = kind == WALL_CLOCK ? CLOCK_MONOTONIC : CLOCK_THREAD_CPUTIME_ID;
  if (!create_thread_timer(&ticker->timer, source, ticker->signal))
    return false;
  uint64_t first = head_start < ticker->period ? ticker->period - head_start : 1;
  ticker->event = kind == TASK_CLOCK ? open_task_clock(first, ticker->signal) : -1;
  if (kind == TASK_CLOCK && ticker->event < 0) {
    ticker->kind = CPU_TIMER;
    ticker->refusal = errno;
  }
  ticker->is_ahead = ticker->kind == TASK_CLOCK && head_start > 0;

  borrow_signal(ticker);
  ticker->last_time = clock_nanoseconds(CLOCK_MONOTONIC);
  ticker->last_cpu = cpu_nanoseconds() - head_start;
  running_tickers[slot] = ticker;
  if (ticker->kind == TASK_CLOCK) {
    arm_timer(ticker->timer, SYSTEM_WATCH_PERIOD, SYSTEM_WATCH_PERIOD);
    ioctl(ticker->event, PERF_EVENT_IOC_ENABLE, 0);
  } else {
    arm_timer(ticker->timer, first, ticker->period);
  }
  return true;
}

// `held` is cleared last, so the tick that unblocking lets in is still weighed as a held one.
void ticker_hold(Ticker *ticker, bool held) {
  ASSERT(ticker->kind == WALL_CLOCK);
  block_signal(ticker, held);
  ticker->held = held;
}

uint64_t ticker_stop(Ticker *ticker) {
  ASSERT(ticker == running_tickers[ticker->slot]);
  running_tickers[ticker->slot] = NULL;
  uint64_t rest = ticker->kind == WALL_CLOCK
                      ? clock_nanoseconds(CLOCK_MONOTONIC) - ticker->last_time
                      : cpu_nanoseconds() - ticker->last_cpu;
  timer_delete(ticker->timer);
  if (ticker->kind == TASK_CLOCK) {
    ioctl(ticker->event, PERF_EVENT_IOC_DISABLE, 0); // A child process may keep it open.
    close_reserved(ticker->event);
  }
  return_signal(ticker);
  return rest;
}

// The child has no timer to delete, and to disable the event would stop the parent's ticker.
void ticker_disown(Ticker *ticker) {
  ASSERT(ticker == running_tickers[ticker->slot]);
  running_tickers[ticker->slot] = NULL;
  if (ticker->kind == TASK_CLOCK)
    close_reserved(ticker->event);
  return_signal(ticker);
}

Ticker *ticker_running(size_t slot) {
  return running_tickers[slot];
}
