#include "vm/exec/process/doorbell.h"

#include "vm/base/reserved.h"
#include "vm/base/timer.h"
#include "vm/exec/process/fork.h"
#include "vm/object/symbol.h"

#include <sys/mman.h>
#include <sys/stat.h>

typedef struct LazyTimer {
  timer_t id;
  bool exists;
} LazyTimer;

typedef struct Door {
  ForkListener fork_listener; // First, so that a pointer to it is one to the door.
  bool is_public;
  int descriptor; // Of the page, or -1.
  LazyTimer alarm;
  uint64_t alarm_time;
  LazyTimer pulse;
} Door;

// Opening and closing.

// Returns -1 if the system refuses.
static int create_page(void) {
  int page = memfd_create(DOORBELL_NAME, MFD_CLOEXEC);
  if (page < 0)
    return -1;
  if (fchmod(page, S_IRUSR | S_IWUSR) == 0 && ftruncate(page, sizeof(Doorbell)) == 0)
    return reserve_descriptor(page);
  close(page);
  return -1;
}

static void hang_bell(Vm *vm, Door *door) {
  door->descriptor = door->is_public ? create_page() : -1;
  Doorbell *bell =
      mmap(NULL, sizeof *bell, PROT_READ | PROT_WRITE,
           door->descriptor < 0 ? MAP_PRIVATE | MAP_ANONYMOUS : MAP_SHARED, door->descriptor, 0);
  if (bell == MAP_FAILED)
    return;
  bell->thread = gettid() == getpid() ? 0 : gettid();
  atomic_thread_fence(memory_order_release);
  bell->version = DOORBELL_VERSION;
  vm->doorbell = bell;
}

static void take_down_bell(Vm *vm, Door *door) {
  Doorbell *bell = vm->doorbell;
  vm->doorbell = NULL;
  atomic_signal_fence(memory_order_seq_cst);
  if (bell)
    munmap(bell, sizeof *bell);
  if (door->descriptor >= 0)
    close_reserved(door->descriptor);
  door->descriptor = -1;
}

static void close_door(Vm *vm, void *state) {
  Door *door = state;
  if (door->alarm.exists)
    timer_delete(door->alarm.id);
  if (door->pulse.exists)
    timer_delete(door->pulse.id);
  take_down_bell(vm, door);
}

static Door *door_of(Vm *vm) {
  static const ExtensionClass class = {sizeof(Door), close_door};
  return vm_extension(vm, &class);
}

static void follow_fork(Vm *vm, ForkListener *listener, ForkStage stage) {
  Door *door = (Door *)listener;
  if (stage == FORK_CHILD) {
    take_down_bell(vm, door);
    door->alarm.exists = door->pulse.exists = false;
    door->alarm_time = 0;
  } else if (stage == FORK_RESUME && !vm->doorbell) {
    hang_bell(vm, door);
  }
}

void doorbell_open(Vm *vm, bool is_public) {
  Door *door = door_of(vm);
  *door = (Door){.fork_listener.notify = follow_fork, .is_public = is_public};
  fork_add_listener(vm, &door->fork_listener);
  hang_bell(vm, door);
}

// Timers.

static void arm(LazyTimer *timer, clockid_t source, uint64_t first, uint64_t period) {
  timer->exists = timer->exists || create_thread_timer(&timer->id, source, DOORBELL_SIGNAL);
  if (timer->exists)
    arm_timer(timer->id, first, period);
}

void doorbell_ring_at(Vm *vm, uint64_t time) {
  if (!vm->doorbell)
    return;
  Door *door = door_of(vm);
  uint64_t now = clock_nanoseconds(CLOCK_MONOTONIC);
  if (door->alarm_time > now && door->alarm_time <= time)
    return;
  door->alarm_time = time;
  doorbell_keep_quiet(vm->doorbell, time + RING_NANOSECONDS);
  arm(&door->alarm, CLOCK_MONOTONIC, time > now ? time - now : 1, 0);
}

void doorbell_ring_while_running(Vm *vm, uint64_t period) {
  if (vm->doorbell)
    arm(&door_of(vm)->pulse, CLOCK_THREAD_CPUTIME_ID, period, period);
}

// Foreign code.

static void block_signal(Doorbell *bell, bool blocked) {
  sigset_t signals;
  sigemptyset(&signals);
  sigaddset(&signals, DOORBELL_SIGNAL);
  pthread_sigmask(blocked ? SIG_BLOCK : SIG_UNBLOCK, &signals, NULL);
  bell->is_blocking = blocked;
}

void doorbell_leave_slowly(Doorbell *bell, const Code *callee) {
  bool has_name = callee && is_symbol(callee->name);
  strncpy(bell->place, has_name ? symbol_name(callee->name) : "", sizeof bell->place - 1);
  bell->place_serial = callee ? callee->serial : 0;
  uint64_t until = bell->quiet_until;
  if (until && (clock_nanoseconds(CLOCK_MONOTONIC) < until ||
                !atomic_compare_exchange_strong(&bell->quiet_until, &until, 0)))
    block_signal(bell, true);
}

void doorbell_return_slowly(Vm *vm, Doorbell *bell) {
  if (bell->is_blocking)
    block_signal(bell, false);
  if (atomic_exchange(&bell->is_rung, false))
    doorbell_answer(vm);
}
