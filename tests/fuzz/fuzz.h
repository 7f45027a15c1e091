// Fuzzing: a target is a function that gives one parser an input, and checks what comes of it.
//
// libFuzzer and replay.c both run targets through the two functions at the end. See
// docs/testing.md.
#pragma once

#include "vm/exec/run.h"

#include <stdlib.h>

// Has the linker send every call of a function to `wrapped_NAME`, which may call `real_NAME`. So
// the objects under test are the ones that the program is made of.
#define WRAP(name)                                       \
  __typeof__(name) real_##name __asm__("__real_" #name); \
  __typeof__(name) wrapped_##name __asm__("__wrap_" #name)

// There is no NUL after the text.
typedef struct FuzzInput {
  const char *text;
  size_t length;
} FuzzInput;

// X(name, inputs after which its VM is replaced, milliseconds of CPU time until each Ctrl-C,
// mutator) Each is defined as `fuzz_NAME`, and is called outside any evaluation.
#define FUZZ_TARGETS(X)               \
  X(reader, 2000, 100, mutate_bytes)  \
  X(number, 20000, 100, mutate_bytes) \
  X(format, 2000, 20, mutate_bytes)   \
  X(expander, 100, 20, mutate_forms)  \
  X(command, 20, 20, mutate_forms)    \
  X(requests, 1, 200, mutate_bytes)   \
  X(attach, 1, 200, mutate_bytes)     \
  X(query, 2000, 100, mutate_forms)   \
  X(recording, 200, 500, mutate_records)

#define DECLARE_TARGET(name, ...) void fuzz_##name(Vm *vm, FuzzInput input);
FUZZ_TARGETS(DECLARE_TARGET)

// The place in FUZZ_TARGETS of the one that is running.
size_t fuzz_target_index(void);

// Runs code that may raise, and words the error if it does. Returns whether it ran to its end. The
// values that it makes may have moved by then.
bool fuzz_try(Vm *vm, Value (*body)(Vm *vm, void *context), void *context);

// The same for code that must not raise, though it may run out of time or memory.
void fuzz_must(Vm *vm, Value (*body)(Vm *vm, void *context), void *context);

// Words the error of an outcome, if it has one. Returns whether it has a value.
bool fuzz_settle(Vm *vm, Outcome outcome);

// Ends the process as a crash would.
_Noreturn void fuzz_fail(const char *format, ...) __attribute__((format(printf, 1, 2)));

// Whether the text may hold a number such as #e1e9999999, which is within the limit but takes
// seconds to make.
bool has_costly_number(FuzzInput input);

// Fails unless it is UTF-8 with no control characters but line feeds.
void check_printable(const char *what, const char *text, size_t length);

// A path from which these bytes can be read, until the next call.
const char *file_holding(const void *bytes, size_t length);

// What write_output_file() last wrote, which went to no file. It is good until a collection.
FuzzInput last_output_file(void);

// Frees the scratch memory of a VM that has been destroyed.
void release_pieces(void);

// The arguments name the target, as --target=NAME.
int LLVMFuzzerInitialize(int *argc, char ***argv);
int LLVMFuzzerTestOneInput(const uint8_t *data, size_t size);
