// Both signals go to the thread that writes, which blocks them and then takes the one that it
// caused.
#include "vm/builtins/quiet_write.h"

#include <errno.h>
#include <signal.h>
#include <unistd.h>

ssize_t quiet_write(int descriptor, const void *bytes, size_t length) {
  sigset_t signals;
  sigset_t usual;
  sigemptyset(&signals);
  sigaddset(&signals, SIGPIPE);
  sigaddset(&signals, SIGXFSZ);
  pthread_sigmask(SIG_BLOCK, &signals, &usual);
  ssize_t count = write(descriptor, bytes, length);
  int cause = errno;
  // A pipe that closes in mid-write sends its signal with a short count.
  if (count != (ssize_t)length)
    sigtimedwait(&signals, NULL, &(struct timespec){0});
  pthread_sigmask(SIG_SETMASK, &usual, NULL);
  errno = cause;
  return count;
}
