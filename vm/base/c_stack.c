// A thread's bounds are asked for once, since for the main thread that means reading a file.
#include "vm/base/c_stack.h"

#include <pthread.h>
#include <stdint.h>

static _Thread_local struct {
  void *lowest;
  size_t bytes;
} bounds __attribute__((tls_model("initial-exec")));

size_t c_stack_room(const void *local) {
  pthread_attr_t attributes;
  if (!bounds.lowest && pthread_getattr_np(pthread_self(), &attributes) == 0) {
    pthread_attr_getstack(&attributes, &bounds.lowest, &bounds.bytes);
    pthread_attr_destroy(&attributes);
  }
  size_t room = (uintptr_t)local - (uintptr_t)bounds.lowest;
  return room < bounds.bytes ? room : SIZE_MAX;
}
