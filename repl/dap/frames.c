// Threads, the rows of their backtraces, and the scopes of a row.
#include "hooks/core/hooks.h"
#include "hooks/debug/tail_callers.h"
#include "repl/dap/bindings.h"
#include "repl/dap/debuggee.h"
#include "repl/session/diagnostic.h"

#include <unistr.h>

enum {
  MOST_UNPAGED_ROWS = 1000, // For an editor that asks for all, which may be millions.
  NAME_COLUMNS = 60,
  FIRST_SURROGATE_PAIR = 0x10000,
};

// Threads.

static void add_thread(Vm *vm, json_t *threads, const ThreadInfo *info) {
  Sink name = scratch_sink(vm);
  sink_put(&name, safe_text(vm, info->name));
  if (info->state != THREAD_RUNNING && info->state != THREAD_READY) {
    sink_put(&name, ": ");
    describe_thread_state(vm, &name, info);
  }
  json_t *thread = add_object(threads);
  set_number(thread, "id", info->id);
  set_text(vm, thread, "name", sink_text(&name));
}

void list_threads(Vm *vm, UNUSED Debuggee *debuggee, UNUSED const json_t *arguments, json_t *body) {
  json_t *threads = set_array(body, "threads");
  ThreadInfo info;
  thread_first(vm, &info);
  do
    add_thread(vm, threads, &info);
  while (thread_next(vm, &info));
}

static void announce_thread(Vm *vm, Debuggee *debuggee, ThreadId id, const char *reason) {
  json_t *event = new_event("thread");
  set_text(vm, body_of(event), "reason", reason);
  set_number(body_of(event), "threadId", id);
  tell_editor(vm, debuggee, event);
}

// Threads are numbered as they start, so the two lists are in one order.
void announce_threads(Vm *vm, Debuggee *debuggee) {
  ThreadInfo info;
  thread_first(vm, &info);
  bool has_more = true;
  size_t kept = 0;
  for (size_t i = 0; i < debuggee->threads.count; i++) {
    ThreadId id = debuggee->threads.items[i];
    if (has_more && info.id == id) {
      debuggee->threads.items[kept++] = id;
      has_more = thread_next(vm, &info);
    } else {
      announce_thread(vm, debuggee, id, "exited");
    }
  }
  debuggee->threads.count = kept;
  for (; has_more; has_more = thread_next(vm, &info)) {
    ARRAY_PUSH(debuggee->threads, info.id);
    announce_thread(vm, debuggee, info.id, "started");
  }
}

// A thread that has not stopped is shown as if it had been paused where it waits.
static Level level_of_thread(Vm *vm, size_t id) {
  ThreadInfo info;
  if (id == current_thread_id(vm))
    return *session_of(vm)->level;
  if (!thread_find(vm, (ThreadId)id, &info))
    raise_error(vm, ERROR_GENERAL, VALUE_NULL, "there is no thread %zu", id);
  return (Level){.cause = {OUTCOME_RETURNED, info.call, info.continuation, info.origin}};
}

// Sources.

// The protocol counts the columns of a line in units of UTF-16. This counts from 0.
static size_t utf16_column(Vm *vm, Position position) {
  size_t length = 0;
  const uint8_t *line = (const uint8_t *)position_line_text(vm, position, &length);
  size_t units = 0;
  for (size_t column = 1, offset = 0; line && column < position_column(position) && offset < length;
       column++) {
    ucs4_t character;
    offset += (size_t)u8_mbtouc(&character, line + offset, length - offset);
    units += character < FIRST_SURROGATE_PAIR ? 1 : 2;
  }
  return units;
}

// The editor asks for the text of a source that is no file, such as what was typed at a REPL.
static void describe_source(Vm *vm, SourceId source, json_t *description) {
  set_text(vm, description, "name", basename(source_name(vm, source)));
  if (source_is_file(vm, source))
    set_text(vm, description, "path", absolute_path(vm, source_path(vm, source)));
  else
    set_number(description, "sourceReference", source);
}

static void describe_place(Vm *vm, const Debuggee *debuggee, Position position, json_t *frame) {
  bool is_known = position_is_user(vm, position);
  if (is_known)
    describe_source(vm, position_source(position), set_object(frame, "source"));
  set_number(frame, "line", is_known ? position_line(position) - 1 + debuggee->first_line : 0);
  set_number(frame, "column", is_known ? utf16_column(vm, position) + debuggee->first_column : 0);
}

void show_source_text(Vm *vm, UNUSED Debuggee *debuggee, const json_t *arguments, json_t *body) {
  size_t source = required_number(vm, arguments, "sourceReference");
  if (source == 0 || source > newest_source(vm))
    raise_error(vm, ERROR_GENERAL, VALUE_NULL, "there is no source %zu", source);
  size_t length;
  const char *text = source_text(vm, (SourceId)source, &length);
  set_bytes(vm, body, "content", text, length);
}

// Rows: the frames, and the calls between them that have none, as `,backtrace` shows them.

typedef struct FrameRow {
  const char *name;
  const char *hint; // How the editor is to show it; or null.
  Position position;
  size_t number; // Of the frame whose variables it has; or NO_FRAME.
} FrameRow;

typedef ARRAY(FrameRow) FrameRows;

static void add_tail_callers(Vm *vm, FrameRows *rows, TailCallers callers) {
  for (size_t i = 0; i < callers.count; i++) {
    TailCaller caller = callers.items[i];
    FrameRow row = {"(tail calls)", "label", NO_POSITION, NO_FRAME};
    if (caller.procedure) {
      row.name = scratch_printf(vm, "%s (tail caller)", code_label(vm, caller.procedure));
      row.hint = "subtle";
      row.position =
          position_is_user(vm, caller.position) ? caller.position : caller.procedure->position;
    }
    SCRATCH_PUSH(vm, *rows, row);
  }
}

static void add_frame(Vm *vm, FrameRows *rows, const ShownFrame *shown) {
  SCRATCH_PUSH(vm, *rows,
               (FrameRow){code_label(vm, shown->procedure),
                          is_user_code(vm, shown->procedure) ? NULL : "subtle",
                          shown_position(vm, shown), shown->number});
}

// A fault in a file's text is at no call, and so gets a row of its own.
static void add_cause(Vm *vm, FrameRows *rows, const Level *level, bool is_beside_frame) {
  const Outcome *cause = &level->cause;
  Value builtin = level_frameless_call(vm, level).name;
  if (!is_stop(level) &&
      (is_error_of_kind(cause->value, ERROR_READ) || is_error_of_kind(cause->value, ERROR_SYNTAX)))
    SCRATCH_PUSH(vm, *rows, (FrameRow){"(syntax error)", NULL, cause->position, NO_FRAME});
  else if (builtin != VALUE_FALSE)
    SCRATCH_PUSH(vm, *rows,
                 (FrameRow){bounded_text(vm, builtin, NAME_COLUMNS), "subtle", NO_POSITION,
                            is_beside_frame ? 0 : NO_FRAME});
}

static Position first_place(Vm *vm, FrameRows rows) {
  for (size_t i = 0; i < rows.count; i++)
    if (position_is_user(vm, rows.items[i].position))
      return rows.items[i].position;
  return NO_POSITION;
}

// Gives more than `wanted` rows, unless that is all. An editor goes to the place of the first row,
// so if that is a built-in's, it has the place where the user's code called it.
static FrameRows find_rows(Vm *vm, const Level *level, size_t wanted) {
  FrameRows rows = {0};
  RunningForm form = {0};
  Value continuation = level->cause.continuation;
  Frame newest;
  TailCallers callers = {0};
  if (frame_in_continuation(vm, continuation, &newest))
    callers = newest_tail_callers(vm, &form, &newest, frameless_builtin(&level->cause));
  ShownWalk walk = level_walk(vm, level, continuation);
  add_cause(vm, &rows, level, callers.count == 0 && walk.procedure);
  add_tail_callers(vm, &rows, callers);
  Position place = first_place(vm, rows);
  for (ShownFrame shown;
       (rows.count <= wanted || place == NO_POSITION) && next_shown_frame(vm, &walk, &shown);) {
    size_t known = rows.count;
    add_frame(vm, &rows, &shown);
    add_tail_callers(vm, &rows, tail_callers_of(vm, &form, &shown));
    if (place == NO_POSITION)
      place = first_place(vm, (FrameRows){rows.items + known, .count = rows.count - known});
  }
  if (rows.count == 0)
    SCRATCH_PUSH(vm, rows, (FrameRow){"(no call)", NULL, NO_POSITION, NO_FRAME});
  rows.items[0].position = place == NO_POSITION ? level->cause.position : place;
  return rows;
}

void list_frames(Vm *vm, Debuggee *debuggee, const json_t *arguments, json_t *body) {
  size_t thread = required_number(vm, arguments, "threadId");
  const Level level = level_of_thread(vm, thread);
  size_t start = optional_number(vm, arguments, "startFrame", 0);
  size_t page = optional_number(vm, arguments, "levels", 0);
  size_t end = start + (page ? page : MOST_UNPAGED_ROWS);
  FrameRows rows = find_rows(vm, &level, end);
  if (rows.count <= end)
    set_number(body, "totalFrames", rows.count);
  else if (!page)
    rows.items[end++] = (FrameRow){"(older frames)", "label", NO_POSITION, NO_FRAME};

  json_t *frames = set_array(body, "stackFrames");
  for (size_t i = start; i < end && i < rows.count; i++) {
    const FrameRow *row = &rows.items[i];
    json_t *frame = add_object(frames);
    Referent referent = {REFERENT_FRAME, level.cause.continuation, row->number,
                         .is_at_stop = i == 0 && thread == current_thread_id(vm)};
    set_number(frame, "id", reference_add(vm, &debuggee->references, referent));
    set_text(vm, frame, "name", row->name);
    describe_place(vm, debuggee, row->position, frame);
    if (row->hint)
      set_text(vm, frame, "presentationHint", row->hint);
  }
}

// Scopes.

static json_t *add_scope(Vm *vm, Debuggee *debuggee, json_t *scopes, const char *name,
                         Referent referent) {
  json_t *scope = add_object(scopes);
  set_text(vm, scope, "name", name);
  set_number(scope, "variablesReference", reference_add(vm, &debuggee->references, referent));
  set_flag(scope, "expensive", false);
  return scope;
}

static Referent one_binding(Vm *vm, Value name, Value value) {
  return (Referent){REFERENT_BINDINGS, LIST(vm, cons(vm, name, value)), .count = SIZE_MAX};
}

// The values that the stop is about.
static void add_scopes_of_stop(Vm *vm, Debuggee *debuggee, json_t *scopes) {
  const Stop *stop = debuggee->stop;
  Value arguments = level_frameless_call(vm, session_of(vm)->level).arguments;
  if (is_pair(arguments))
    add_scope(vm, debuggee, scopes, "Arguments",
              (Referent){REFERENT_PARTS, arguments, .count = SIZE_MAX});
  if (stop->arrival.stride == STRIDE_RETURN)
    add_scope(vm, debuggee, scopes, "Returned",
              one_binding(vm, stop->callee, stop->arrival.result));
  if (stop->raised != VALUE_UNBOUND)
    add_scope(vm, debuggee, scopes, "Raised",
              one_binding(vm, intern_c(vm, "condition"), stop->raised));
}

void list_scopes(Vm *vm, Debuggee *debuggee, const json_t *arguments, json_t *body) {
  Referent frame =
      reference_find_frame(vm, &debuggee->references, required_number(vm, arguments, "frameId"));
  json_t *scopes = set_array(body, "scopes");
  Referent locals = {REFERENT_LOCALS, frame.subject, frame.index, .count = SIZE_MAX};
  Referent globals = {REFERENT_GLOBALS, frame.subject, frame.index, .count = SIZE_MAX};
  if (frame.index != NO_FRAME)
    set_text(vm, add_scope(vm, debuggee, scopes, "Locals", locals), "presentationHint", "locals");
  if (frame.is_at_stop)
    add_scopes_of_stop(vm, debuggee, scopes);
  ShownFrame shown;
  if (frame.index != NO_FRAME && level_find_frame(vm, NULL, frame.subject, frame.index, &shown) &&
      is_pair(global_bindings(vm, shown.procedure)))
    add_scope(vm, debuggee, scopes, "Globals", globals);
}
