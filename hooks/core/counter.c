// The call counter. The VM counts the calls of the user's procedures in place, inlined or not, and
// this reads the counts off. Procedures in C are counted by a handler. Neither way marks a frame.
#include "hooks/core/counter.h"

#include "hooks/core/hooks.h"

typedef struct Tally {
  uint64_t before; // Code.calls when counting began.
  uint32_t row;    // One more than an index of `counts`, or 0.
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

static Tally *tally_of(CallCounter *counter, const Code *code) {
  while (counter->tallies.count <= code->serial)
    ARRAY_PUSH(counter->tallies, (Tally){0, 0});
  return &counter->tallies.items[code->serial];
}

static void add_calls(CallCounter *counter, const Code *code, uint64_t calls) {
  Tally *tally = tally_of(counter, code);
  if (tally->row == 0) {
    ARRAY_PUSH(counter->counts, (CallCount){code->serial, code->label, code->module,
                                            label_position(code), code->origin, 0});
    tally->row = (uint32_t)counter->counts.count;
  }
  counter->counts.items[tally->row - 1].calls += calls;
}

static void count_call(Vm *vm, HookClient *client, UNUSED const HookEvent *event) {
  CallCounter *counter = (CallCounter *)client;
  if (!counter->pause)
    add_calls(counter, procedure_code(vm->procedure), 1);
}

static void note_start(UNUSED Vm *vm, Code *code, void *counter) {
  tally_of(counter, code)->before = counted_calls(code);
}

static void read_off(UNUSED Vm *vm, Code *code, void *context) {
  CallCounter *counter = context;
  uint64_t calls = counted_calls(code) - tally_of(counter, code)->before;
  if (calls > 0 && !counter->pause)
    add_calls(counter, code, calls);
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

CallCounter *counter_start(Vm *vm, bool (*builtins)(Vm *vm, const Code *code)) {
  CallCounter *counter = must_allocate(sizeof *counter);
  counter->client = (HookClient){.on = {[HOOK_APPLY] = count_call,
                                        [HOOK_PAUSE] = pause_counting,
                                        [HOOK_RESUME] = resume_counting},
                                 .select = select_counted};
  counter->listener.freed = read_off_freed;
  counter->builtins = builtins;
  code_for_each(vm, note_start, counter);
  code_add_listener(vm, &counter->listener);
  hooks_attach(vm, &counter->client);
  return counter;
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

uint64_t counter_calls(const CallCounter *counter, uint64_t serial) {
  uint32_t row = serial < counter->tallies.count ? counter->tallies.items[serial].row : 0;
  return row ? counter->counts.items[row - 1].calls : 0;
}

size_t counter_size(const CallCounter *counter) {
  return counter->counts.count;
}

const CallCount *counter_at(const CallCounter *counter, size_t index) {
  return &counter->counts.items[index];
}
