// The process's handlers for fork(), which tell the VMs of the forking thread. The child has no
// other thread, and so no way to use any other VM.
#include "vm/exec/process/fork.h"

#include "vm/base/assert.h"
#include "vm/base/memory.h"

#include <errno.h>
#include <pthread.h>

typedef struct WatchedVm {
  Vm *vm;
  pthread_t thread;
  struct WatchedVm *next;
} WatchedVm;

// The lock is held across each fork.
static pthread_mutex_t lock = PTHREAD_MUTEX_INITIALIZER;
static WatchedVm *watched_vms;

static void notify_listeners(Vm *vm, ForkStage stage) {
  for (ForkListener *listener = vm->fork_listeners; listener; listener = listener->next)
    listener->notify(vm, listener, stage);
}

static void notify_own_vms(ForkStage stage) {
  int fork_errno = errno;
  for (const WatchedVm *watched = watched_vms; watched; watched = watched->next) {
    if (!pthread_equal(watched->thread, pthread_self()))
      continue;
    if (stage == FORK_CHILD)
      vm_request(watched->vm, REQUEST_RESUME);
    notify_listeners(watched->vm, stage);
  }
  errno = fork_errno;
}

static void before_fork(void) {
  pthread_mutex_lock(&lock);
  notify_own_vms(FORK_PREPARE);
}

static void in_parent(void) {
  notify_own_vms(FORK_PARENT);
  pthread_mutex_unlock(&lock);
}

static void in_child(void) {
  notify_own_vms(FORK_CHILD);
  pthread_mutex_unlock(&lock);
}

static void install_handlers(void) {
  if (pthread_atfork(before_fork, in_parent, in_child) != 0)
    fatal("out of memory for the handlers of fork");
}

void forks_watch(Vm *vm) {
  static pthread_once_t once = PTHREAD_ONCE_INIT;
  WatchedVm *watched = must_allocate(sizeof *watched);
  pthread_once(&once, install_handlers);
  pthread_mutex_lock(&lock);
  *watched = (WatchedVm){vm, pthread_self(), watched_vms};
  watched_vms = watched;
  pthread_mutex_unlock(&lock);
}

void forks_unwatch(Vm *vm) {
  vm->fork_listeners = NULL;
  pthread_mutex_lock(&lock);
  WatchedVm **link = &watched_vms;
  while (*link && (*link)->vm != vm)
    link = &(*link)->next;
  WatchedVm *watched = *link;
  if (watched)
    *link = watched->next;
  pthread_mutex_unlock(&lock);
  free(watched);
}

void fork_add_listener(Vm *vm, ForkListener *listener) {
  ForkListener **link = &vm->fork_listeners;
  for (; *link; link = &(*link)->next)
    ASSERT(*link != listener);
  listener->next = NULL;
  *link = listener;
}

void fork_remove_listener(Vm *vm, ForkListener *listener) {
  ForkListener **link = &vm->fork_listeners;
  while (*link && *link != listener)
    link = &(*link)->next;
  if (*link)
    *link = listener->next;
}

void fork_resume(Vm *vm) {
  notify_listeners(vm, FORK_RESUME);
}
