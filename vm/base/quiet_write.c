// Both signals go to the thread that writes, which blocks them and then takes the one that it
// caused.
#include "vm/base/quiet_write.h"

#include <errno.h>
#include <limits.h>
#include <poll.h>
#include <signal.h>
#include <stdarg.h>
#include <stdio.h>
#include <string.h>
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

int quiet_write_all(int descriptor, const void *bytes, size_t length) {
  for (size_t done = 0; done < length;) {
    ssize_t count = quiet_write(descriptor, (const char *)bytes + done, length - done);
    if (count >= 0)
      done += count;
    else if (errno == EAGAIN)
      poll(&(struct pollfd){.fd = descriptor, .events = POLLOUT}, 1, -1);
    else if (errno != EINTR)
      return errno;
  }
  return 0;
}

// The text is made on the stack, since the warning may be that there is no memory.
void print_warning(const char *format, ...) {
  char text[2 * PATH_MAX];
  va_list arguments;
  va_start(arguments, format);
  vsnprintf(text, sizeof text, format, arguments);
  va_end(arguments);
  quiet_write_all(STDERR_FILENO, text, strlen(text));
}
