// Reading the interpreter's registers out of a native frame, and rebuilding its frames from them.
#include "vm/exec/probe.h"
#include "vm/jit/unit/unit.h"
#include "vm/object/make.h"

typedef struct Reader {
  Vm *vm;
  const NativeSite *site;
  const Value *slot;
  Value *objects; // Those made so far, by the index of their SAVED_HEADER; or 0.
} Reader;

static Value read_saved(Reader *reader, uint32_t index);

static Value make_object(Reader *reader, uint32_t index) {
  if (reader->objects[index])
    return reader->objects[index];
  Header header = reader->site->saved[index].index;
  if (header == 0) {
    Value first = read_saved(reader, index + 1);
    return reader->objects[index] = cons(reader->vm, first, read_saved(reader, index + 2));
  }
  Vector *object = allocate_object(reader->vm, header_type(header), header_length(header));
  for (uint32_t i = 0; i < header_length(header); i++)
    object->items[i] = read_saved(reader, index + 1 + i);
  unsigned tag = header_type(header) == TYPE_CLOSURE ? TAG_CLOSURE : TAG_OBJECT;
  return reader->objects[index] = (uintptr_t)object + tag;
}

static Value read_saved(Reader *reader, uint32_t index) {
  SavedValue saved = reader->site->saved[index];
  if (saved.where == SAVED_NOWHERE)
    return VALUE_OPTIMIZED_OUT;
  if (saved.where == SAVED_AS_CONSTANT)
    return reader->site->site.unit->constants[saved.index];
  if (saved.where == SAVED_AS_OBJECT)
    return make_object(reader, saved.index);
  uint64_t bits = saved.where == SAVED_IN_FRAME ? reader->slot[1 + saved.index]
                                                : reader->vm->saved_registers[saved.index];
  if (!saved.unboxed)
    return bits;
  double number;
  memcpy(&number, &bits, sizeof number);
  return make_flonum(reader->vm, number);
}

static Reader start_reading(Vm *vm, const NativeSite *site, const Value *slot) {
  return (Reader){vm, site, slot, SCRATCH(vm, Value, site->saved_count)};
}

Value jit_frame_register(Vm *vm, const Site *site, const Value *slot, uint32_t index) {
  Reader reader = start_reading(vm, (const NativeSite *)site, slot);
  return index < reader.site->saved_count ? read_saved(&reader, index) : VALUE_OPTIMIZED_OUT;
}

const Value *jit_register_word(const Site *site, const Value *slot, uint32_t index) {
  const NativeSite *native = (const NativeSite *)site;
  bool is_there = index < native->saved_count && native->saved[index].where == SAVED_IN_FRAME;
  return is_there ? slot + 1 + native->saved[index].index : NULL;
}

static uint32_t register_count(const Origin *origin) {
  return origin->clause->info[origin->pc].registers;
}

// Oldest first.
static void push_frames(Vm *vm, const Origin *origin, const Value *registers) {
  if (!origin)
    return;
  push_frames(vm, origin->caller, registers + register_count(origin));
  vm->sp -= interpreted_frame_words(origin->clause);
  InterpretedFrame *frame = (InterpretedFrame *)vm->sp;
  frame->return_address = fixed_return_address(vm, SITE_INTERPRETED);
  frame->pc = origin->clause->patched + origin->pc;
  frame->clause = origin->clause;
  memcpy(frame->registers, registers, register_count(origin) * sizeof(Value));
}

Value *deoptimize_frame(Vm *vm, const NativeSite *site) {
  const Origin *newest = site->site.origin;
  if (site->counted && newest->clause->info[newest->pc].probes & PROBE_COUNT)
    newest->clause->hits[newest->pc] -= vm->count_step;

  uint32_t count = 0;
  for (const Origin *origin = site->site.origin; origin; origin = origin->caller)
    count += register_count(origin);
  ASSERT(site_of(vm, *vm->sp) == &site->site && count <= site->saved_count);
  Reader reader = start_reading(vm, site, vm->sp);
  Value *values = SCRATCH(vm, Value, count);
  for (uint32_t i = 0; i < count; i++)
    values[i] = read_saved(&reader, i);

  Activity before = stack_begin_change(vm, ACTIVITY_SWITCHING);
  vm->sp += frame_words(vm->sp, &site->site);
  push_frames(vm, site->site.origin, values);
  stack_end_change(vm, before);
  return values;
}
