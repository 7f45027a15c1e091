// A VM as a guest of another program: what lies behind the two opaque types of sonde.h.
//
// Every public function that can raise or allocate does its work through guest_run(), so that no
// jump crosses the host's frames.
#pragma once

#include "embed/sonde.h"
#include "vm/api/run.h"
#include "vm/base/memory.h"

#include <locale.h>
#include <pthread.h>

struct sonde_value {
  Value value;       // A root for as long as the VM lives.
  sonde_vm *owner;   // Null once it is released.
  char *copy;        // What the host was last given of it, or null.
  sonde_value *next; // In its scope, or among the spare handles.
  sonde_value **link;
};

// The host's outermost code, or one run of a callback.
typedef struct HandleScope {
  struct HandleScope *outer;
  Value name; // The callback's, a symbol; or #f.
  sonde_value *handles;
  Outcome failure; // Its values are roots. OUTCOME_RETURNED stands for none.
  char *message;   // That of `failure`, once it has been asked for.
} HandleScope;

enum {
  RECENT_SOURCE_COUNT = 256
};

struct sonde_vm {
  Vm *vm;
  pthread_t thread;
  HandleScope outermost;
  HandleScope *scope;
  ARRAY(sonde_value *) blocks;
  sonde_value *spare;
  size_t depth;       // Of guest_run().
  bool is_running;    // The VM has control, and not the host.
  bool keeps_failure; // The error that is being raised only follows from the last failure.
  bool is_broken;     // Then `scope` and the links of handles mean nothing.
  Fatality fatality;
  SourceId recent_sources[RECENT_SOURCE_COUNT]; // Of sonde_eval(), latest first, and then zeros.
  locale_t own_locale;
  locale_t host_locale;
};

// Crossing between the host and the VM; see crossing.c.

// As a control built-in, it may raise, collect, or end in tail_call().
typedef Value GuestWork(sonde_vm *guest, Vm *vm, void *context);

// Whether the caller has control of the VM; and whether it is also not broken.
bool guest_is_callers(const sonde_vm *guest);
bool guest_is_usable(const sonde_vm *guest);

// After fatal(): stops the VM's clock, flushes its ports, and refuses all further use.
void guest_break(sonde_vm *guest);

// Gives a new handle to the work's value; or notes the failure and gives null.
sonde_value *guest_run(sonde_vm *guest, GuestWork *work, void *context);

// The same for a work that allocates and may run no Scheme code. It first collects, if that is due.
sonde_value *guest_make(sonde_vm *guest, GuestWork *work, const void *context);

// As guest_run(), for a work whose value is not wanted.
bool guest_try(sonde_vm *guest, GuestWork *work, void *context);

// From inside the VM, runs the host's code. If that breaks the VM, this does not return.
void guest_yield(sonde_vm *guest, void (*host_code)(void *context), void *context);

// For a work: raises an error in the name of the running callback, if there is one.
_Noreturn void guest_raise(sonde_vm *guest, ErrorKind kind, Value irritants, const char *message);

// For a work: raises an error if the host gave a null pointer for `what`.
void require_pointer(sonde_vm *guest, const void *pointer, const char *what);

// Handles; see handles.c.

void scope_begin(sonde_vm *guest, HandleScope *scope, Value name);
void scope_end(sonde_vm *guest); // Releases its handles.

sonde_value *make_handle(sonde_vm *guest, HandleScope *scope, Value value);
void release_handle(sonde_vm *guest, sonde_value *handle);
void free_handles(sonde_vm *guest);

// For a work: these raise if a handle is null, released or another VM's. An array is scratch.
Value value_of(sonde_vm *guest, const sonde_value *handle);
Value *values_of(sonde_vm *guest, size_t count, sonde_value *const *handles);

// The same, but it also raises unless the value passes `test`. `expected` has its article.
Value checked_value(sonde_vm *guest, const sonde_value *handle, bool (*test)(Value),
                    const char *expected);

// For a work: the symbol with a name that the host gave.
Value symbol_of(sonde_vm *guest, const char *name);
