// The state of one virtual machine, which every part of it shares.
//
// A Vm lies at the start of one reserved range of addresses, followed by its arguments, its
// fixed space and its heap. Native code reaches the first two at fixed offsets from it.
#pragma once

#include "vm/object/layout.h"

#include <stdatomic.h>

typedef enum JitMode {
  JIT_ON,
  JIT_OFF,
  JIT_EAGER
} JitMode;

// Modes that make rare events frequent, for tests.
typedef enum Stress {
  STRESS_COLLECT = 1 << 0,    // Collect after any allocation, poison freed space, verify the heap.
  STRESS_STACK = 1 << 1,      // Seal the stack every few frames.
  STRESS_DEOPTIMIZE = 1 << 2, // Retire all native code every few safepoints.
  STRESS_NURSERY = 1 << 3,    // Collect after every few kilobytes.
  STRESS_NOTES = 1 << 4,      // Note tail calls, as for a profile.
  STRESS_VISITS = 1 << 5,     // Make a visit that collects, at every few places that allow one.
  STRESS_THREADS = 1 << 6,    // Switch threads at random, wherever the runtime is at a safepoint.
} Stress;

typedef struct VmOptions {
  JitMode jit;
  size_t heap_limit;    // Bytes of live data.
  size_t stack_limit;   // Bytes of frames.
  size_t code_limit;    // Bytes of native code.
  size_t address_limit; // What the system lets the process map; see allowance.h.
  unsigned stress;      // A set of Stress.
  size_t unit_limit;    // Compile only this many units, to bisect a fault in the JIT.
  bool is_guest;        // The process is another program's, which a write's signal must not end.
} VmOptions;

// Work that waits for the next safepoint: a procedure's entry, a loop's head or a built-in's
// return.
typedef enum Request {
  REQUEST_COLLECT = 1 << 0,
  REQUEST_INTERRUPT = 1 << 1, // End the running evaluation, as for Ctrl-C.
  REQUEST_DRAIN = 1 << 2,     // Call the sample listener; see sample.h.
  REQUEST_RESUME = 1 << 3,    // Tell the fork listeners that the child runs on; see fork.h.
  REQUEST_VISIT = 1 << 4,     // Ask the visitors; see visit.h.
  // A visit has moved the frames beneath a plain built-in, so its return must look for them.
  REQUEST_FIND_FRAME = 1 << 5,
  REQUEST_THREADS = 1 << 8, // A time slice is over, or the thread has asyncs; see thread.h.
} Request;

// What the VM does besides running the program.
typedef enum Activity {
  ACTIVITY_RUNNING,
  ACTIVITY_COMPILING,
  ACTIVITY_COLLECTING, // The stack cannot be walked.
  ACTIVITY_SWITCHING,  // Nor can it here: frames are being moved or rebuilt.
} Activity;

// What a continuation restores besides frames. Each is a list, innermost first.
typedef struct DynamicState {
  Value winders;    // The active dynamic-winds.
  Value handlers;   // Exception handlers.
  Value parameters; // Bindings; see parameters.c.
  Value marks;      // Linked by Mark.parent; see probe.h.
} DynamicState;

// Where a parameter's value was last found. It holds until the next collection.
typedef struct FoundParameter {
  Value parameter;
  Value bindings; // What DynamicState.parameters was.
  Value *slot;
  uintptr_t padding; // For native code, which indexes these by a mask.
} FoundParameter;

enum {
  FOUND_PARAMETER_COUNT = 32,
  MAX_ARGUMENTS = 1 << 24,
  SAVED_REGISTER_COUNT = 32,
};

struct Vm {
  // Read by native code on its fast paths.
  volatile uintptr_t stack_check; // A safepoint calls the runtime if the stack is below this.
  uintptr_t heap_top;             // The next free byte of the nursery.
  uintptr_t heap_check;           // Allocating past this calls heap_passed_check().
  uintptr_t nursery;              // Every address from here up is young.
  uintptr_t fresh;        // Slots from here up need no barrier; it is `nursery` but in a shelter.
  Value **remembered_top; // Old slots that may point to young objects.
  Value **remembered_check;

  uint64_t count_step; // 1, or 0 while calls are not to be counted; see probe.h.

  // The call being made. Its arguments are in `arguments`, below.
  Value procedure;
  size_t argument_count;
  Value result;
  Code *volatile callee; // The procedure that is running without a frame, such as a built-in.

  Value *volatile sp; // The newest return address, whenever C code runs; see stack.h.
  void *c_stack;      // Where the C stack stood when native code was entered.
  uint64_t saved_registers[SAVED_REGISTER_COUNT];

  DynamicState dynamic;
  atomic_uint requests;
  volatile Activity activity;
  VmOptions options;
  int32_t hot_warmth; // See native.h.

  uintptr_t code_base;       // Return addresses count from here;
  const struct Site **sites; // this describes the frame that each returns to.

  unsigned collection_bans; // See ban_collection() in heap.h.

  struct Run *run;    // The running thread's innermost vm_call().
  struct Run *driver; // The innermost of any thread; see scheduler.h.
  int64_t run_count;
  size_t reserved_bytes;
  struct Heap *heap;
  struct Stack *stack;
  struct SymbolTable *symbols;
  struct CodeRegistry *codes;
  struct Builtins *builtins;
  struct Sources *sources;
  struct Front *front;
  struct Ports *ports;
  struct Jit *jit; // Null when there is only the interpreter.

  const struct ProbeHandlers *probes;
  bool notes_tail_calls;   // See tail_calls.h.
  bool has_spliced_frames; // A composable continuation has put old frames on top of newer ones.
  bool transfers_observed; // By probes->transfer.
  struct SampleListener *sample_listener;
  size_t object_bytes;  // The size of the object that last passed heap_check,
  uintptr_t object_end; // and while that is being dealt with, where it ends; or else 0.
  // Called, if it is set, before the error for a full heap drops the frames.
  void (*heap_limit_listener)(Vm *vm);
  struct Extension *extensions;
  struct ForkListener *fork_listeners;
  struct Visitor *visitors;
  struct Doorbell *doorbell; // Or null.
  bool has_urgent_output;    // See port_mark_urgent() in port.h.

  struct Scheduler *scheduler; // Null until the program needs one.
  unsigned thread_holds;       // See threads_hold() in thread.h.
  Value usual_holder;          // See parameters.c; or 0.
  bool handles_signals;        // The program does, so a signal may end any wait.

  // Signal handlers use these two.
  volatile bool is_halting; // See halt.h.
  volatile bool
      awaits_child; // The keyboard's signals are meant for the program that `system` runs.

  FoundParameter found_parameters[FOUND_PARAMETER_COUNT]; // By the bits of its address.

  Value arguments[];
};

// Whether its frames can be walked.
static inline bool stack_is_whole(const Vm *vm) {
  return vm->activity < ACTIVITY_COLLECTING;
}

// Asks for work at the next safepoint. A signal handler may call it.
static inline void vm_request(Vm *vm, Request request) {
  atomic_fetch_or(&vm->requests, request);
  vm->stack_check = UINTPTR_MAX;
}

// State that another module keeps for each VM. It is zeroed when first asked for, and destroyed,
// newest first, before the VM's own.
typedef struct ExtensionClass {
  size_t size;
  void (*destroy)(Vm *vm, void *state); // May be null.
} ExtensionClass;

typedef struct Extension {
  const ExtensionClass *class;
  void *state;
  struct Extension *next;
} Extension;

void *add_extension(Vm *vm, const ExtensionClass *class);

static inline void *vm_extension(Vm *vm, const ExtensionClass *class) {
  for (const Extension *extension = vm->extensions; extension; extension = extension->next) {
    if (extension->class == class)
      return extension->state;
  }
  return add_extension(vm, class);
}

void extensions_destroy(Vm *vm);

// The range of VmOptions.heap_limit and stack_limit.
#define SMALLEST_LIMIT ((size_t)1 << 20)
#define LARGEST_LIMIT ((size_t)1 << 40)
