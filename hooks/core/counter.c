// The call counter. The VM counts the calls of the user's procedures in place, inlined or not, and
// this reads the counts off. Procedures in C are counted by a handler. Neither way marks a frame.
// An iteration is counted in place too, at the jump that goes back to its loop's head.
#include "hooks/core/counter.h"

#include "hooks/core/hooks.h"

typedef struct Tally {
  uint64_t calls_before; // What the Code had when counting began.
  uint64_t iterations_before;
  uint32_t row; // One more than an index of `counts`, or 0.
} Tally;

struct CallCounter {
  HookClient client;
  CodeListener listener;
  bool (*builtins)(Vm *vm, const Code *code);
  unsigned pause; // The one that it waits out, or 0.
  ARRAY(CallCount) counts;
  ARRAY(Tally) tallies; // By Code.serial.
};

static unsigned select_counted(Vm *vm, HookClient *client, const Code *code) {
  const CallCounter *counter = (CallCounter *)client;
  if (code->origin == ORIGIN_USER)
    return PROBE_COUNT;
  bool counted =
      code->origin == ORIGIN_FOREIGN || (counter->builtins && counter->builtins(vm, code));
  return counted ? PROBE_CALL : 0;
}

static bool repeats_loop(const Code *clause, uint32_t pc) {
  return clause->bytecode[pc] == OP_JUMP && clause->bytecode[pc + 1] <= pc;
}

static unsigned select_iteration(UNUSED Vm *vm, UNUSED HookClient *client, const Code *clause,
                                 uint32_t pc) {
  return repeats_loop(clause, pc) ? PROBE_COUNT : 0;
}

static uint64_t iterations_so_far(const CallCounter *counter, const Code *code) {
  uint64_t sum = 0;
  for (const Code *clause = code; clause && counter->client.select_at; clause = clause->next_clause)
    for (uint32_t pc = 0; clause->hits && pc < clause->length; pc = next_instruction(clause, pc))
      sum += repeats_loop(clause, pc) ? clause->hits[pc] : 0;
  return sum;
}

static Tally *tally_of(CallCounter *counter, const Code *code) {
  while (counter->tallies.count <= code->serial)
    ARRAY_PUSH(counter->tallies, (Tally){0});
  return &counter->tallies.items[code->serial];
}

static CallCount *count_of(CallCounter *counter, const Code *code) {
  Tally *tally = tally_of(counter, code);
  if (tally->row == 0) {
    ARRAY_PUSH(counter->counts, (CallCount){code->serial, code->label, code->module,
                                            label_position(code), code->origin, 0, 0});
    tally->row = (uint32_t)counter->counts.count;
  }
  return &counter->counts.items[tally->row - 1];
}

static void count_call(Vm *vm, HookClient *client, UNUSED const HookEvent *event) {
  CallCounter *counter = (CallCounter *)client;
  if (!counter->pause)
    count_of(counter, procedure_code(vm->procedure))->calls++;
}

static void note_start(UNUSED Vm *vm, Code *code, void *counter) {
  Tally *tally = tally_of(counter, code);
  tally->calls_before = counted_calls(code);
  tally->iterations_before = iterations_so_far(counter, code);
}

static void read_off(UNUSED Vm *vm, Code *code, void *context) {
  CallCounter *counter = context;
  if (counter->pause)
    return;
  Tally tally = *tally_of(counter, code);
  uint64_t calls = counted_calls(code) - tally.calls_before;
  uint64_t iterations = iterations_so_far(counter, code) - tally.iterations_before;
  if (calls > 0)
    count_of(counter, code)->calls += calls;
  if (iterations > 0)
    count_of(counter, code_owner(code))->iterations += iterations;
}

static void read_off_freed(Vm *vm, CodeListener *listener, Code *code) {
  read_off(vm, code, (char *)listener - offsetof(CallCounter, listener));
}

static void pause_counting(Vm *vm, HookClient *client, const HookEvent *event) {
  CallCounter *counter = (CallCounter *)client;
  if (counter->pause)
    return;
  code_for_each(vm, read_off, counter);
  counter->pause = event->pause;
}

static void resume_counting(Vm *vm, HookClient *client, const HookEvent *event) {
  CallCounter *counter = (CallCounter *)client;
  if (counter->pause != event->pause)
    return;
  counter->pause = 0;
  code_for_each(vm, note_start, counter);
}

static CallCounter *start(Vm *vm, bool (*builtins)(Vm *vm, const Code *code), bool counts_loops) {
  CallCounter *counter = must_allocate(sizeof *counter);
  counter->client = (HookClient){.on = {[HOOK_APPLY] = count_call,
                                        [HOOK_PAUSE] = pause_counting,
                                        [HOOK_RESUME] = resume_counting},
                                 .select = select_counted,
                                 .select_at = counts_loops ? select_iteration : NULL};
  counter->listener.freed = read_off_freed;
  counter->builtins = builtins;
  code_for_each(vm, note_start, counter);
  code_add_listener(vm, &counter->listener);
  hooks_attach(vm, &counter->client);
  return counter;
}

CallCounter *counter_start(Vm *vm, bool (*builtins)(Vm *vm, const Code *code)) {
  return start(vm, builtins, false);
}

CallCounter *counter_start_with_loops(Vm *vm) {
  return start(vm, NULL, true);
}

void counter_reset(Vm *vm, CallCounter *counter) {
  counter->counts.count = counter->tallies.count = 0;
  code_for_each(vm, note_start, counter);
}

void counter_stop(Vm *vm, CallCounter *counter) {
  hooks_detach(vm, &counter->client);
  code_remove_listener(vm, &counter->listener);
  code_for_each(vm, read_off, counter);
}

void counter_free(CallCounter *counter) {
  free(counter->counts.items);
  free(counter->tallies.items);
  free(counter);
}

bool counter_has(const CallCounter *counter, uint64_t serial) {
  return serial < counter->tallies.count && counter->tallies.items[serial].row > 0;
}

uint64_t counter_calls(const CallCounter *counter, uint64_t serial) {
  return counter_has(counter, serial)
             ? counter->counts.items[counter->tallies.items[serial].row - 1].calls
             : 0;
}

size_t counter_size(const CallCounter *counter) {
  return counter->counts.count;
}

const CallCount *counter_at(const CallCounter *counter, size_t index) {
  return &counter->counts.items[index];
}
