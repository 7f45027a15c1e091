// Failures that leave a VM in no known state, such as a refusal of memory amid a collection.
#pragma once

#include <stdbool.h>

// Ends this thread's innermost catch_fatal(); with none, ends the process with the message.
_Noreturn void fatal(const char *format, ...) __attribute__((format(printf, 1, 2)));

enum {
  FATAL_MESSAGE_BYTES = 200
};

typedef struct Fatality {
  char message[FATAL_MESSAGE_BYTES];
} Fatality;

// Runs `body`. If fatal() ends it, this fills in `fatality` and returns false, and the VM that the
// body was using is fit only for vm_abandon().
bool catch_fatal(void (*body)(void *context), void *context, Fatality *fatality);

// Runs `body` as if outside any catch_fatal(): for code whose frames must not be jumped over.
void without_catching_fatal(void (*body)(void *context), void *context);

bool is_catching_fatal(void);
