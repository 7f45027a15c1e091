// The JIT's interface on CPUs that it does not support: nothing is ever compiled.
#include "vm/exec/native.h"
#include "vm/exec/units.h"

#ifndef SONDE_JIT

#pragma GCC diagnostic ignored "-Wunused-parameter"
// NOLINTBEGIN(misc-unused-parameters)

void jit_create(Vm *vm) {
}

void jit_destroy(Vm *vm) {
}

void jit_abandon(Vm *vm) {
}

bool jit_compile(Vm *vm, Code *clause) {
  return false;
}

bool jit_compile_loop(Vm *vm, InterpretedFrame *frame) {
  return false;
}

void jit_update_entry(Vm *vm, Code *clause) {
}

void jit_global_changed(Vm *vm, Global *cell) {
}

void jit_probes_changed(Vm *vm, Code *code) {
}

void jit_generic_changed(Vm *vm, Code *code) {
}

void jit_stress(Vm *vm) {
}

NativePlace jit_unwind(const Vm *vm, const void *context, const Value **slot) {
  return (NativePlace){0};
}

bool jit_unit_inlines_program(const struct Unit *unit) {
  return false;
}

bool jit_loop_inlines_program(const Site *site) {
  return false;
}

NativePlace jit_place_of_call(const Site *site) {
  return (NativePlace){0};
}

void jit_list_units(Vm *vm, Sink *out) {
  sink_put(out, "This build of Sonde has no JIT.\n");
}

void jit_explain(Vm *vm, Sink *out, const Code *code) {
  jit_list_units(vm, out);
}

JitStatistics jit_statistics(const Vm *vm) {
  return (JitStatistics){0};
}

uint64_t jit_nanoseconds(const Vm *vm) {
  return 0;
}

void jit_update_tail_calls(Vm *vm) {
}

void jit_trace(Vm *vm, Collection *collection) {
}

void jit_trace_unit(Collection *collection, struct Unit *unit) {
}

void jit_unmark(Vm *vm) {
}

const Value *jit_register_word(const Site *site, const Value *slot, uint32_t index) {
  return NULL;
}

void jit_sweep(Vm *vm) {
}

const struct Unit *jit_find_unit(const Vm *vm, uint32_t number) {
  return NULL;
}

const struct Unit *jit_unit_at(const Vm *vm, size_t index) {
  return NULL;
}

const struct Unit *jit_stub_unit(Vm *vm) {
  return NULL;
}

LogExtent jit_log_extent(const Vm *vm) {
  return (LogExtent){0};
}

void jit_add_listener(Vm *vm, JitListener *listener) {
}

void jit_remove_listener(Vm *vm, JitListener *listener) {
}

// The rest need a unit, an event or a native frame.

UnitOutline unit_outline(const struct Unit *unit) {
  abort();
}

CodeSpans unit_spans(Vm *vm, const struct Unit *unit) {
  abort();
}

const char *unit_exit_condition(Vm *vm, const struct Unit *unit, uint32_t exit) {
  abort();
}

UnitDescription unit_describe(Vm *vm, const struct Unit *unit) {
  abort();
}

const LogEntry *jit_log_entry(const Vm *vm, uint64_t number) {
  abort();
}

Step jit_call(Vm *vm, Code *clause) {
  abort();
}

Step jit_enter_loop(Vm *vm, InterpretedFrame *frame) {
  abort();
}

Step jit_return(Vm *vm, const Site *site) {
  abort();
}

Value jit_frame_register(Vm *vm, const Site *site, const Value *slot, uint32_t index) {
  abort();
}

// NOLINTEND(misc-unused-parameters)
#endif
