// A unit as tools see it; see units.h. Its IR is described in listing.c.
#include "vm/jit/lower/target.h"
#include "vm/object/scratch_text.h"

const Unit *jit_find_unit(const Vm *vm, uint32_t number) {
  size_t low = 0;
  size_t high = vm->jit ? vm->jit->units.count : 0;
  while (low < high) {
    size_t middle = (low + high) / 2;
    const Unit *unit = vm->jit->units.items[middle];
    if (unit->number == number)
      return unit;
    if (unit->number < number)
      low = middle + 1;
    else
      high = middle;
  }
  return NULL;
}

const Unit *jit_unit_at(const Vm *vm, size_t index) {
  return vm->jit && index < vm->jit->units.count ? vm->jit->units.items[index] : NULL;
}

UnitOutline unit_outline(const Unit *unit) {
  return (UnitOutline){
      .number = unit->number,
      .clause = unit->clause,
      .loop = unit->enters_loop ? unit->clause->info[unit->entry_pc].position : NO_POSITION,
      .start = unit->start,
      .bytes = unit->size,
      .contour = unit->contour.items,
      .contour_count = unit->contour.count,
  };
}

// Spans.

// Null unless a stub starts there.
static const char *stub_name(const Stubs *stubs, const void *address) {
#define X(name, ...)                        \
  if (address == (const void *)stubs->name) \
    return #name;
  X(enter)
  STUBS(X)
#undef X
  return NULL;
}

static CodeSpans stub_spans(Vm *vm, const Unit *unit) {
  CodeSpans spans = {0};
  for (uint32_t offset = 0; offset < unit->size; offset++) {
    const char *name = stub_name(&vm->jit->stubs, unit->start + offset);
    if (name || offset == 0)
      SCRATCH_PUSH(vm, spans, (CodeSpan){offset, .stub = name ? name : "return_points"});
    spans.items[spans.count - 1].end = offset + 1;
  }
  return spans;
}

CodeSpans unit_spans(Vm *vm, const Unit *unit) {
  if (!unit->clause)
    return stub_spans(vm, unit);
  size_t count = unit->ranges.count;
  CodeSpans spans = {SCRATCH(vm, CodeSpan, count), count, count};
  for (size_t i = 0; i < count; i++) {
    const Range *range = &unit->ranges.items[i];
    uint32_t end = i + 1 < count ? range[1].offset : (uint32_t)unit->size - SITE_SPACING;
    if (range->offset < unit->gap && end > unit->gap)
      end = unit->gap;
    spans.items[i] = (CodeSpan){range->offset, end, .origin = range->origin};
  }
  return spans;
}

// Exits.

uint32_t exit_index(const NativeSite *site) {
  uint32_t index = 0;
  for (const NativeSite *other = site->site.unit->sites.items; other < site; other++)
    index += other->purpose == FOR_GUARD;
  return index;
}

const char *unit_exit_condition(Vm *vm, const Unit *unit, uint32_t exit) {
  const NativeSite *site = unit->sites.items;
  while (site->purpose != FOR_GUARD || exit-- > 0)
    site++;
  return explain_failure(vm, site, NULL);
}

static void describe_exits(Vm *vm, const Unit *unit, UnitDescription *description) {
  for (size_t i = 0; i < unit->sites.count; i++) {
    const NativeSite *site = &unit->sites.items[i];
    if (site->purpose == FOR_GUARD)
      SCRATCH_PUSH(vm, description->exits,
                   (SideExit){site->offset - 1, origin_position(site->site.origin),
                              explain_failure(vm, site, NULL), site->times_taken});
  }
}

// Machine code.

void unit_preserve(Vm *vm, Unit *unit) {
  unit->as_compiled = must_copy(unit->start, unit->size);
  heap_note_external(vm, unit->size);
}

// What lies at an address outside `unit`, or null. The callees of a retired unit may be gone.
static const char *name_destination(Vm *vm, const Unit *unit, const uint8_t *address) {
  for (size_t i = 0; !unit->retired && i < unit->callees.count; i++) {
    const Unit *callee = unit->callees.items[i];
    if (address == callee->direct_entry)
      return scratch_printf(vm, "%s, unit %u", code_label(vm, callee->clause), callee->number);
  }
  const char *stub = stub_name(&vm->jit->stubs, address);
  return stub ? stub : "another unit";
}

// Returns its length.
static size_t describe_instruction(Vm *vm, const Unit *unit, MachineInstruction *instruction) {
  const uint8_t *image = unit->as_compiled ? unit->as_compiled : unit->start;
  Disassembly decoded = target_disassemble(image + instruction->offset, image);
  intptr_t target = (intptr_t)decoded.destination - (intptr_t)image;
  bool stays = decoded.destination && (size_t)target < unit->size;
  instruction->target = stays ? (uint32_t)target : NO_TARGET;
  if (decoded.destination && !stays)
    instruction->text = scratch_printf(vm, "%s <%s>", decoded.mnemonic,
                                       name_destination(vm, unit, unit->start + target));
  else
    instruction->text = scratch_copy(vm, decoded.text);
  return decoded.length;
}

static void describe_machine_code(Vm *vm, const Unit *unit, UnitDescription *description) {
  CodeSpans spans = unit_spans(vm, unit);
  for (const CodeSpan *span = spans.items; span < spans.items + spans.count; span++) {
    for (uint32_t offset = span->offset; offset < span->end;) {
      MachineInstruction instruction = {offset, .origin = span->origin,
                                        .is_rarely_run = offset > unit->gap};
      offset += describe_instruction(vm, unit, &instruction);
      SCRATCH_PUSH(vm, description->machine_code, instruction);
    }
  }
}

UnitDescription unit_describe(Vm *vm, const Unit *unit) {
  UnitDescription description = {.outline = unit_outline(unit)};
  describe_exits(vm, unit, &description);
  listing_describe(vm, unit, &description);
  describe_machine_code(vm, unit, &description);
  return description;
}
