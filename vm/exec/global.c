// Top-level variables. Followers are one level deep: a leader never follows.
#include "vm/exec/global.h"

#include "vm/exec/code_registry.h"
#include "vm/exec/native.h"
#include "vm/object/fixed.h"
#include "vm/object/heap.h"

Global *global_create(Vm *vm, Value name, Owner *owner) {
  Global *cell = fixed_allocate(vm, sizeof(Global));
  *cell = (Global){VALUE_UNBOUND, name, .owner = owner};
  return cell;
}

// A leader does not keep its followers alive. To a survey, it alone holds the value that they
// share.
void global_trace(Collection *collection, Global *cell) {
  if (!cell->leader || !collection_is_survey(collection))
    trace_slot(collection, &cell->value);
  trace_slot(collection, &cell->name);
  if (cell->leader)
    trace_owner(collection, cell->leader->owner);
}

static void leave_leader(Global *cell) {
  ASSERT(*cell->link == cell);
  *cell->link = cell->next_follower;
  if (cell->next_follower)
    cell->next_follower->link = cell->link;
  cell->leader = NULL;
}

void global_free(Vm *vm, Global *cell) {
  if (cell->leader)
    leave_leader(cell);
  while (cell->first_follower) // They are about to be freed too.
    leave_leader(cell->first_follower);
  free(cell->patched_codes.items);
  free(cell->units.items);
  fixed_free(vm, cell, sizeof(Global));
}

static void patch_again(Vm *vm, uint64_t serial, UNUSED const void *cause) {
  Code *code = code_with_serial(vm, serial);
  if (code)
    code_patch(vm, code);
}

// Withdraws the code that assumed what `cell` was until now.
static void changed(Vm *vm, Global *cell) {
  if (cell->units.count > 0)
    jit_global_changed(vm, cell);
  if (cell->patched_codes.count > 0) {
    cell->withdrawals++;
    dependents_withdraw(vm, &cell->patched_codes, patch_again, cell);
  }
}

static void replace_value(Vm *vm, Global *cell, Value value) {
  if (cell->value == value)
    return;
  bool was_assumed = !cell->assigned || cell->value == VALUE_UNBOUND || value == VALUE_UNBOUND;
  if (!cell->assigned && cell->value != VALUE_UNBOUND)
    cell->redefined_at = vm->codes->last_serial;
  heap_store(vm, &cell->value, value);
  if (was_assumed)
    changed(vm, cell);
}

static void mark_assigned(Vm *vm, Global *cell) {
  if (cell->assigned)
    return;
  cell->assigned = true;
  changed(vm, cell);
}

static void stop_following(Vm *vm, Global *cell) {
  if (!cell->leader)
    return;
  changed(vm, cell);
  leave_leader(cell);
}

void global_follow(Vm *vm, Global *follower, Global *leader) {
  leader = leader->leader ? leader->leader : leader;
  if (follower == leader)
    return;
  while (follower->first_follower)
    global_follow(vm, follower->first_follower, leader);
  stop_following(vm, follower);
  if (leader->assigned)
    changed(vm, leader); // Native code that assigns to it writes to each follower too.
  ASSERT(!leader->leader && !follower->first_follower);
  follower->leader = leader;
  follower->next_follower = leader->first_follower;
  if (follower->next_follower)
    follower->next_follower->link = &follower->next_follower;
  follower->link = &leader->first_follower;
  leader->first_follower = follower;
  replace_value(vm, follower, leader->value);
  if (leader->assigned)
    mark_assigned(vm, follower);
}

void global_define(Vm *vm, Global *cell, Value value) {
  stop_following(vm, cell);
  global_set(vm, cell, value);
}

void global_note_assignment(Vm *vm, Global *cell) {
  cell = cell->leader ? cell->leader : cell;
  mark_assigned(vm, cell);
  for (Global *follower = cell->first_follower; follower; follower = follower->next_follower)
    mark_assigned(vm, follower);
}

void global_set(Vm *vm, Global *cell, Value value) {
  cell = cell->leader ? cell->leader : cell;
  replace_value(vm, cell, value);
  for (Global *follower = cell->first_follower; follower; follower = follower->next_follower)
    replace_value(vm, follower, value);
}
