#include "repl/session/threads.h"

#include "repl/session/text.h"
#include "vm/api/values.h"

#include <inttypes.h>

enum {
  NAME_COLUMNS = 60,
  MOST_NUMBERS = 8, // Of the other threads that share an entry.
};

typedef struct ThreadRow {
  ThreadInfo first;
  size_t others;
  ThreadId numbers[MOST_NUMBERS];
} ThreadRow;

typedef ARRAY(ThreadRow) ThreadRows;

// The same for threads of one name that wait for one kind of thing, with the same calls under way.
static IndexKey likeness(Vm *vm, const ThreadInfo *thread) {
  const uint64_t multiplier = 0x9E3779B97F4A7C15;
  uint64_t hash = (uintptr_t)thread->name * multiplier + thread->lock_origin;
  Frame frame;
  for (bool found = thread->continuation != VALUE_FALSE &&
                    frame_in_continuation(vm, thread->continuation, &frame);
       found; found = frame_older(vm, &frame))
    hash = (hash * multiplier + frame.clause->serial) * multiplier + frame.pc;
  return (IndexKey){hash, (uint64_t)thread->state << 32 | thread->holder};
}

static ThreadRows gather(Vm *vm) {
  ThreadRows all = {SCRATCH(vm, ThreadRow, thread_count(vm)), .capacity = thread_count(vm)};
  Map known = scratch_map(vm);
  ThreadInfo thread;
  thread_first(vm, &thread);
  do {
    ThreadRow *row = &all.items[map_intern(&known, likeness(vm, &thread), all.count)];
    if (row == &all.items[all.count])
      all.items[all.count++].first = thread;
    else if (row->others++ < MOST_NUMBERS)
      row->numbers[row->others - 1] = thread.id;
  } while (thread_next(vm, &thread));
  return all;
}

static void show_heading(Vm *vm, Port *port, const ThreadInfo *thread) {
  Sink state = scratch_sink(vm);
  describe_thread_state(vm, &state, thread);
  const char *name = bounded_text(vm, intern_c(vm, thread->name), NAME_COLUMNS);
  port_printf(vm, port, "Thread %" PRIu32 " (%s) %s\n", thread->id,
              styled(vm, port, STYLE_NAME, name), sink_text(&state));
}

static void show_others(Vm *vm, Port *port, const ThreadRow *row) {
  port_printf(vm, port, "     and likewise %zu more:", row->others);
  for (size_t i = 0; i < row->others && i < MOST_NUMBERS; i++)
    port_printf(vm, port, " %" PRIu32, row->numbers[i]);
  port_write_c(vm, port, row->others > MOST_NUMBERS ? " …\n" : "\n");
}

static void show_frames(Vm *vm, Port *port, Visit place, BacktraceLayout layout) {
  Value builtin = VALUE_FALSE;
  if (place.call != VALUE_FALSE && shown_procedure(vm, procedure_code(car(place.call)))) {
    const Code *code = procedure_code(car(place.call));
    builtin = code->builtin ? code->name : VALUE_FALSE;
    show_frameless_call(vm, port, code->label, cdr(place.call), layout.columns);
  }
  if (place.continuation != VALUE_FALSE)
    show_backtrace(vm, port, place.continuation, builtin, layout);
}

void show_threads(Vm *vm, Port *port, const Visit *here, BacktraceLayout layout) {
  const ThreadRows all = gather(vm);
  for (const ThreadRow *row = all.items; row < all.items + all.count; row++) {
    const ThreadInfo *thread = &row->first;
    show_heading(vm, port, thread);
    layout.ignores_stops = thread->state != THREAD_RUNNING;
    if (thread->state != THREAD_RUNNING)
      show_frames(vm, port, (Visit){thread->continuation, .call = thread->call}, layout);
    else
      show_frames(vm, port, *here, layout);
    if (row->others > 0)
      show_others(vm, port, row);
  }
}
