// What the rest of the VM asks of the JIT. Without SONDE_JIT, no_native.c answers.
//
// Where there is no JIT, or it is off, vm->jit is null, and no unit or native frame ever exists.
#pragma once

#include "vm/exec/driver.h"
#include "vm/exec/global.h"
#include "vm/exec/sample.h"
#include "vm/exec/units.h"

// What a call and an iteration add to Code.warmth. The JIT is asked once that is vm->hot_warmth.
enum {
  CALL_WARMTH = 4,
  LOOP_WARMTH = 1
};

// Comes before stack_create(), since it decides what return addresses are.
void jit_create(Vm *vm);
void jit_destroy(Vm *vm);
void jit_abandon(Vm *vm); // See vm_abandon().

// Compiles a clause, or says no and cools it.
bool jit_compile(Vm *vm, Code *clause);
// Calls a compiled clause with vm->procedure and vm->arguments.
Step jit_call(Vm *vm, Code *clause);

// The same pair for the newest frame, which is at a `loop`. Native code takes the frame over.
bool jit_compile_loop(Vm *vm, InterpretedFrame *frame);
Step jit_enter_loop(Vm *vm, InterpretedFrame *frame);

// Gives vm->result to the newest frame, which is native.
Step jit_return(Vm *vm, const Site *site);

// Points clause->native_entry at whatever should run now.
void jit_update_entry(Vm *vm, Code *clause);

// Patches the tail calls of all native code to agree with vm->notes_tail_calls.
void jit_update_tail_calls(Vm *vm);

// These retire the native code that assumed otherwise. Its frames become interpreted when they
// are next returned to.
void jit_global_changed(Vm *vm, Global *cell);
void jit_probes_changed(Vm *vm, Code *code);
void jit_generic_changed(Vm *vm, Code *code); // Or a built-in has got a fallback.
void jit_stress(Vm *vm);

// `index` counts through the registers of all the frames at the site, newest first.
Value jit_frame_register(Vm *vm, const Site *site, const Value *slot, uint32_t index);

// Whether native code of Sonde's own has a procedure of the program's inlined in it: anywhere in a
// unit, which may be null; or in the procedure whose loop has this safepoint.
bool jit_unit_inlines_program(const struct Unit *unit);
bool jit_loop_inlines_program(const Site *site);

// The word of the frame that holds that register, or null.
const Value *jit_register_word(const Site *site, const Value *slot, uint32_t index);

// A machine instruction; see SampledFrame.
typedef struct NativePlace {
  const Origin *origin; // Null if it is in no procedure.
  uint32_t unit;
  uint32_t offset;
} NativePlace;

// For a signal handler. If the signal interrupted native code, sets `slot` to the newest return
// address, and says where that was.
NativePlace jit_unwind(const Vm *vm, const void *context, const Value **slot);
NativePlace jit_place_of_call(const Site *site);

void jit_trace(Vm *vm, Collection *collection);
void jit_trace_unit(Collection *collection, struct Unit *unit); // It may be null.
void jit_sweep(Vm *vm);
void jit_unmark(Vm *vm); // In place of that, after a survey.
