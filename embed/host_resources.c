// The counts here are the thread's and the process's, as are the things that they count.
#include "embed/host_resources.h"

#include "vm/base/memory.h"

#include <dlfcn.h>
#include <gmp.h>
#include <pthread.h>
#include <signal.h>
#include <sys/mman.h>

enum {
  SIGNAL_STACK_BYTES = 1 << 20
};

// The signal stack. A VM's own would go with it, while the thread's other VMs still need one.

static _Thread_local struct {
  size_t users;
  void *memory; // Null if the thread had one already.
} signal_stack __attribute__((tls_model("initial-exec")));

static bool acquire_signal_stack(void) {
  stack_t present;
  if (signal_stack.users == 0 && sigaltstack(NULL, &present) == 0 &&
      present.ss_flags & SS_DISABLE) {
    void *memory = mmap(NULL, SIGNAL_STACK_BYTES, PROT_READ | PROT_WRITE,
                        MAP_PRIVATE | MAP_ANONYMOUS | MAP_STACK, -1, 0);
    if (memory == MAP_FAILED)
      return false;
    sigaltstack(&(stack_t){.ss_sp = memory, .ss_size = SIGNAL_STACK_BYTES}, NULL);
    signal_stack.memory = memory;
  }
  signal_stack.users++;
  return true;
}

static void return_signal_stack(void) {
  if (--signal_stack.users > 0 || !signal_stack.memory)
    return;
  stack_t present;
  if (sigaltstack(NULL, &present) == 0 && present.ss_sp == signal_stack.memory)
    sigaltstack(&(stack_t){.ss_flags = SS_DISABLE}, NULL);
  munmap(signal_stack.memory, SIGNAL_STACK_BYTES);
  signal_stack.memory = NULL;
}

// GMP's own functions are malloc() and realloc(), but abort if those fail. These differ only in
// that, and only inside a VM, so the host's numbers may pass between the two at any time.

typedef struct Allocator {
  void *(*allocate)(size_t bytes);
  void *(*reallocate)(void *memory, size_t old_bytes, size_t bytes);
  void (*release)(void *memory, size_t bytes);
} Allocator;

static struct {
  pthread_mutex_t lock;
  size_t users;
  Allocator usual;
} gmp = {.lock = PTHREAD_MUTEX_INITIALIZER};

static void *allocate_digits(size_t bytes) {
  return is_catching_fatal() ? must_reallocate(NULL, bytes) : gmp.usual.allocate(bytes);
}

static void *reallocate_digits(void *memory, size_t old_bytes, size_t bytes) {
  return is_catching_fatal() ? must_reallocate(memory, bytes)
                             : gmp.usual.reallocate(memory, old_bytes, bytes);
}

static Allocator present_allocator(void) {
  Allocator allocator;
  mp_get_memory_functions(&allocator.allocate, &allocator.reallocate, &allocator.release);
  return allocator;
}

static bool is_in_gmp(const void *address) {
  Dl_info place;
  Dl_info library;
  return dladdr(address, &place) && dladdr(gmp_version, &library) &&
         place.dli_fbase == library.dli_fbase;
}

static void acquire_allocator(void) {
  Allocator present = present_allocator();
  if (is_in_gmp(present.allocate) && is_in_gmp(present.reallocate) && is_in_gmp(present.release)) {
    gmp.usual = present;
    mp_set_memory_functions(allocate_digits, reallocate_digits, present.release);
  }
}

static void return_allocator(void) {
  if (present_allocator().allocate == allocate_digits)
    mp_set_memory_functions(gmp.usual.allocate, gmp.usual.reallocate, gmp.usual.release);
}

bool host_resources_acquire(void) {
  if (!acquire_signal_stack())
    return false;
  pthread_mutex_lock(&gmp.lock);
  if (gmp.users++ == 0)
    acquire_allocator();
  pthread_mutex_unlock(&gmp.lock);
  return true;
}

void host_resources_release(void) {
  pthread_mutex_lock(&gmp.lock);
  if (--gmp.users == 0)
    return_allocator();
  pthread_mutex_unlock(&gmp.lock);
  return_signal_stack();
}
