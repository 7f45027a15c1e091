// The place to which fatal() jumps is the thread's, since the C heap's callers name no VM.
#include "vm/base/fatal.h"

#include <setjmp.h>
#include <stdarg.h>
#include <stdio.h>
#include <stdlib.h>

typedef struct Catcher {
  jmp_buf place;
  Fatality *fatality;
} Catcher;

// Any other model may allocate at first use, in a shared library, and abort if it cannot.
static _Thread_local Catcher *catcher __attribute__((tls_model("initial-exec")));

void fatal(const char *format, ...) {
  Fatality uncaught;
  Fatality *fatality = catcher ? catcher->fatality : &uncaught;
  va_list arguments;
  va_start(arguments, format);
  vsnprintf(fatality->message, sizeof fatality->message, format, arguments);
  va_end(arguments);
  if (catcher)
    _longjmp(catcher->place, 1);
  fprintf(stderr, "sonde: %s\n", fatality->message);
  abort();
}

bool catch_fatal(void (*body)(void *context), void *context, Fatality *fatality) {
  Catcher *outer = catcher;
  Catcher inner;
  inner.fatality = fatality;
  if (_setjmp(inner.place) != 0) {
    catcher = outer;
    return false;
  }
  catcher = &inner;
  body(context);
  catcher = outer;
  return true;
}

void without_catching_fatal(void (*body)(void *context), void *context) {
  Catcher *outer = catcher;
  catcher = NULL;
  body(context);
  catcher = outer;
}

bool is_catching_fatal(void) {
  return catcher != NULL;
}
