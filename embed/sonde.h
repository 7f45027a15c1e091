/* libsonde: a Scheme virtual machine, with its hooks and its profiler, inside your program.
 *
 *     sonde_vm *vm = sonde_create(NULL);
 *     int64_t answer;
 *     if (!sonde_to_integer(vm, sonde_eval(vm, "(* 6 7)", NULL), &answer))
 *       fprintf(stderr, "%s\n", sonde_message(vm));
 *     sonde_destroy(vm);
 *
 *     cc host.c $(pkg-config --cflags --libs sonde)
 *
 * Failure. A function that fails returns NULL or false, and sonde_last_status() says why. Errors,
 * `exit`, interrupts and limits all come back that way, and nothing jumps over your frames. Given
 * a NULL value, a function fails and leaves the earlier failure in place, so calls can be nested.
 *
 * Values. Scheme objects move, so you hold them by handles. A handle keeps its object alive until
 * sonde_release() or sonde_destroy(). Those that a sonde_callback is given or makes are released
 * when it returns; see sonde_keep(). No function releases its arguments. Text is UTF-8, and is
 * copied.
 *
 * Threads. A VM belongs to the thread that made it, and fails when any other uses it; only
 * sonde_interrupt() is for all. Any number of VMs may exist, on one thread or on many.
 *
 * Signals. Native code does not run on the C stack, so install your handlers with SA_ONSTACK. A
 * thread with no alternate stack is lent one until its last VM is destroyed. SIGPROF is borrowed
 * while a profile runs. No other signal's action is changed.
 *
 * Later versions with the same soname only add functions, constants and options. Expect a status
 * or a type that this header does not list.
 */
#ifndef SONDE_H
#define SONDE_H

#include <stdbool.h>
#include <stddef.h>
#include <stdint.h>

#ifdef __cplusplus
extern "C" {
#endif

#pragma GCC visibility push(default)

typedef struct sonde_vm sonde_vm;
typedef struct sonde_value sonde_value;

/* Machines. */

enum sonde_setting {
  SONDE_END = 0,
  SONDE_HEAP_LIMIT = 1,  /* Bytes of live data, from 1 MB to 1 TB. Usually 2 GB. */
  SONDE_STACK_LIMIT = 2, /* Bytes of Scheme frames, in the same range. Usually 1 GB. */
  SONDE_NATIVE_CODE = 3, /* 0 to only interpret. Usually 1. */
  SONDE_ATTACHABLE = 4   /* 1 lets `sonde attach` and the like in, and borrows SIGURG. Usually 0. */
};

/* `settings` is NULL, or pairs of a setting and its value, followed by SONDE_END:
 *
 *     const int64_t settings[] = {SONDE_HEAP_LIMIT, 64 << 20, SONDE_END};
 *
 * Returns NULL with errno set: EINVAL for a wrong setting, ENOMEM if the system refuses, EBUSY for
 * a second attachable VM in the process. */
sonde_vm *sonde_create(const int64_t *settings);

/* Flushes and closes the VM's files, and frees it and its handles. It does nothing for NULL, on
 * another thread, or inside one of the VM's own callbacks. */
void sonde_destroy(sonde_vm *vm);

/* Ends the running evaluation, or else the next, with SONDE_INTERRUPTED. A signal handler or
 * another thread may call it. A wait for input or a sleep goes on until a signal breaks it. */
void sonde_interrupt(sonde_vm *vm);

/* Failures. As with errno, success leaves the last failure in place. Each run of a callback has a
 * last failure of its own, and begins with none. */

typedef enum sonde_status {
  SONDE_OK = 0,          /* Nothing has failed yet. */
  SONDE_ERROR = 1,       /* Something was raised and not caught. */
  SONDE_LIMIT = 2,       /* The same, for the error of reaching the heap or the stack limit. */
  SONDE_EXITED = 3,      /* The program called `exit`. */
  SONDE_INTERRUPTED = 4, /* By sonde_interrupt(). */
  SONDE_ESCAPED = 5,     /* In a callback: to a continuation outside it. Return NULL to let it. */
  SONDE_BROKEN = 6       /* Memory ran out where the VM could not recover. All but sonde_destroy()
                            fails from now on. After any other status the VM can be used again. */
} sonde_status;

sonde_status sonde_last_status(sonde_vm *vm);

/* One line, such as "a.scm:3:7: car: expected a pair as argument 1, got 5"; "" for SONDE_OK. It
 * lasts until the next failure, or until the callback that asked for it returns. */
const char *sonde_message(sonde_vm *vm);

/* What was raised; for SONDE_EXITED, the exit status, an integer; otherwise #f. */
sonde_value *sonde_last_failure(sonde_vm *vm);

/* Evaluating. The top level has what the REPL's has. What the program has written to standard
 * output is flushed when your outermost call returns. */

/* Evaluates each form as the REPL would, and gives the value of the last. `name`, which may be
 * NULL, stands for a file's name in messages and profiles. The VM keeps each text for good, and
 * refuses more than a million, so to run something often, make it a procedure and call that. */
sonde_value *sonde_eval(sonde_vm *vm, const char *text, const char *name);

/* Evaluates a file, as `load` does. */
bool sonde_load(sonde_vm *vm, const char *path);

sonde_value *sonde_call(sonde_vm *vm, sonde_value *procedure, size_t count,
                        sonde_value *const *arguments);

/* Top-level variables. Built-in procedures are among them: with sonde_call(), they do whatever
 * this header has no function for. */
sonde_value *sonde_lookup(sonde_vm *vm, const char *name);
bool sonde_define(sonde_vm *vm, const char *name, sonde_value *value);

/* Handles. */

/* Another handle to the same object, which outlives any callback. */
sonde_value *sonde_keep(sonde_vm *vm, sonde_value *value);

/* It does nothing for NULL. */
void sonde_release(sonde_vm *vm, sonde_value *value);

/* From C to Scheme. In text, bytes that are not UTF-8 become U+FFFD. */

sonde_value *sonde_unspecified(sonde_vm *vm);
sonde_value *sonde_boolean(sonde_vm *vm, bool truth);
sonde_value *sonde_integer(sonde_vm *vm, int64_t number);
sonde_value *sonde_real(sonde_vm *vm, double number);
sonde_value *sonde_string(sonde_vm *vm, const char *text, size_t length);
sonde_value *sonde_symbol(sonde_vm *vm, const char *name);
sonde_value *sonde_bytevector(sonde_vm *vm, const void *bytes, size_t length);
sonde_value *sonde_pointer(sonde_vm *vm, void *address); /* As in (system foreign). */
sonde_value *sonde_list(sonde_vm *vm, size_t count, sonde_value *const *items);

/* From Scheme to C. */

typedef enum sonde_type {
  SONDE_TYPE_NONE = 0, /* NULL, or a handle that this VM cannot use. */
  SONDE_TYPE_OTHER = 1,
  SONDE_TYPE_UNSPECIFIED = 2,
  SONDE_TYPE_BOOLEAN = 3,
  SONDE_TYPE_INTEGER = 4, /* Exact, and of any size. */
  SONDE_TYPE_REAL = 5,    /* Any other real number. */
  SONDE_TYPE_STRING = 6,
  SONDE_TYPE_SYMBOL = 7,
  SONDE_TYPE_BYTEVECTOR = 8,
  SONDE_TYPE_POINTER = 9,
  SONDE_TYPE_EMPTY_LIST = 10,
  SONDE_TYPE_PAIR = 11,
  SONDE_TYPE_VECTOR = 12,
  SONDE_TYPE_PROCEDURE = 13,
  SONDE_TYPE_VALUES = 14 /* Any number of results but one. */
} sonde_type;

/* These two never fail. All is true but #f and SONDE_TYPE_NONE. */
sonde_type sonde_type_of(sonde_vm *vm, sonde_value *value);
bool sonde_is_true(sonde_vm *vm, sonde_value *value);

/* Each fails, and leaves `result` alone, for another type or an integer that does not fit. */
bool sonde_to_integer(sonde_vm *vm, sonde_value *value, int64_t *result);
bool sonde_to_real(sonde_vm *vm, sonde_value *value, double *result); /* Integers too. */
bool sonde_to_pointer(sonde_vm *vm, sonde_value *value, void **result);

/* A copy of a string or a symbol's name; of a bytevector; and of what `write` prints for any
 * value. A NUL follows it, and `length` may be NULL. The copy lasts until its handle is released,
 * or is given to one of these three again. */
const char *sonde_to_string(sonde_vm *vm, sonde_value *value, size_t *length);
const void *sonde_to_bytes(sonde_vm *vm, sonde_value *value, size_t *length);
const char *sonde_write(sonde_vm *vm, sonde_value *value, size_t *length);

/* For a list, a vector or several results. Both walk a list, so make a long one a vector first. */
bool sonde_length(sonde_vm *vm, sonde_value *sequence, size_t *result);
sonde_value *sonde_item(sonde_vm *vm, sonde_value *sequence, size_t index);

/* Procedures in C. */

/* It returns a value, or NULL to pass its last failure on to the program, whose handlers can catch
 * an error. It may call any function here, and must not end by longjmp() or an exception. Calls
 * between C and Scheme may nest at least 90 deep. */
typedef sonde_value *sonde_callback(sonde_vm *vm, size_t count, sonde_value *const *arguments,
                                    void *data);

#define SONDE_MANY SIZE_MAX /* As a maximum. */

/* A procedure that takes `minimum` to `maximum` arguments; sonde_define() makes it a variable.
 * Errors, hooks, traces and profiles know it by `name`. `data` stays yours. */
sonde_value *sonde_procedure(sonde_vm *vm, const char *name, size_t minimum, size_t maximum,
                             sonde_callback *callback, void *data);

/* Makes an error the last failure, and returns NULL: `return sonde_fail(vm, "no such user");` */
sonde_value *sonde_fail(sonde_vm *vm, const char *message);

/* Hooks. Here and below, `options` is NULL or text as it would be typed at the REPL, of which
 * nothing is evaluated. */

typedef enum sonde_event {
  SONDE_PUSH_FRAME = 0,      /* A call makes a frame, or a continuation enters one again. */
  SONDE_APPLY = 1,           /* Any call, a tail call too. */
  SONDE_RETURN = 2,          /* The frame has its results. */
  SONDE_POP_FRAME = 3,       /* The frame is gone. Pushes and pops balance. */
  SONDE_ABORT = 4,           /* An escape or an error is leaving the frame. */
  SONDE_NEXT_INSTRUCTION = 5 /* A bytecode instruction is about to run. */
} sonde_event;

/* Calls `handler`, a procedure in C or Scheme, with a frame at each such event, and gives a hook.
 * It sees every procedure of the program's or yours, or with "#:only (f g)" those alone, which may
 * be internal or built in; the rest run at full speed. A handler's own calls fire nothing, and its
 * failure goes into the program. Releasing a hook does not detach it. */
sonde_value *sonde_attach(sonde_vm *vm, sonde_event event, sonde_value *handler,
                          const char *options);
bool sonde_detach(sonde_vm *vm, sonde_value *hook);

typedef enum sonde_frame_part {
  SONDE_FRAME_NAME = 0,      /* A symbol, or #f for an anonymous procedure. */
  SONDE_FRAME_ARGUMENTS = 1, /* A list. */
  SONDE_FRAME_RESULTS = 2,   /* A list; only at SONDE_RETURN. */
  SONDE_FRAME_SOURCE = 3,    /* "FILE:LINE:COLUMN", or #f. */
  SONDE_FRAME_CALLER = 4     /* The frame that it will return to, or #f. */
} sonde_frame_part;

/* A frame can be read until its handler returns. */
sonde_value *sonde_frame(sonde_vm *vm, sonde_value *frame, sonde_frame_part part);

/* Profiling. A VM runs one profile at a time. */

/* Calls a procedure of no arguments, in C or Scheme, and gives its value. The options are those of
 * `,profile`, such as "#:hz 4000 #:mode wall #:count-calls? #t", but nothing is printed. */
sonde_value *sonde_profile(sonde_vm *vm, sonde_value *thunk, const char *options);

/* The last profile to finish, even if its call failed; it fails if there is none. The procedures
 * of (sonde profile) give its contents as data. */
sonde_value *sonde_last_profile(sonde_vm *vm);

/* A view, as a string. The options are those of `,report`: "#:view tree #:limit 20". */
sonde_value *sonde_report(sonde_vm *vm, sonde_value *profile, const char *options);

/* Writes a recording, for `sonde report`, `sonde view` and `sonde export`. */
bool sonde_save_profile(sonde_vm *vm, sonde_value *profile, const char *path);

#pragma GCC visibility pop

#ifdef __cplusplus
}
#endif

#endif
