// Units as perf is to see them.
//
// perf gives a sample to the one symbol at its address, and a symbol is one range. So that inlined
// procedures have their own rows, a unit is cut into pieces, each named after its innermost
// procedure. The perf map has a line for each piece. The jitdump has an image of the whole unit for
// its own procedure, which so has one row, and over that an image of each inlined piece.
#include "profiler/perf/perf.h"

#include "profiler/perf/jitdump.h"
#include "profiler/sampler/naming.h"
#include "vm/api/code.h"
#include "vm/api/io.h"
#include "vm/api/run.h"
#include "vm/api/values.h"
#include "vm/base/quiet_write.h"
#include "vm/base/reserved.h"

#include <errno.h>
#include <fcntl.h>
#include <inttypes.h>
#include <limits.h>
#include <sys/stat.h>
#include <unistd.h>

typedef struct Perf {
  JitListener listener; // First, so that a pointer to it is one to this.
  ForkListener fork_listener;
  FILE *map;
  Jitdump dump;
  ARRAY(char *) paths; // By SourceId; null until needed.
} Perf;

// Names and lines.

static const char *symbol_for(Vm *vm, const Code *code) {
  char *path = code_path(code);
  char name[NAME_MAX + 1];
  snprintf(name, sizeof name, "%s", path);
  free(path);
  const char *place = position_is_user(vm, code->position) && code->origin != ORIGIN_BUILTIN
                          ? place_text(vm, label_position(code))
                          : "<built-in>";
  return scratch_printf(vm, "%s %s", safe_text(vm, name), place);
}

// perf may be run from another folder.
static const char *absolute_source_path(Vm *vm, Perf *perf, SourceId source) {
  while (perf->paths.count <= source)
    ARRAY_PUSH(perf->paths, NULL);
  char **path = &perf->paths.items[source];
  if (!*path)
    *path = realpath(source_path(vm, source), NULL);
  if (!*path)
    *path = must_copy_text(source_name(vm, source));
  return *path;
}

// An inlined built-in has the line of its call.
static Position line_position(Vm *vm, const Origin *origin) {
  while (origin->caller && !position_is_user(vm, origin_position(origin)))
    origin = origin->caller;
  return origin_position(origin);
}

// A unit on its way out. All that is made for it is in scratch memory.

typedef struct Export {
  Vm *vm;
  Perf *perf;
  const struct Unit *unit;
} Export;

// Spans that follow one another.
typedef struct Piece {
  const CodeSpan *first;
  const CodeSpan *last;
} Piece;

static const Code *owner_of(Vm *vm, const CodeSpan *span) {
  return shown_or_own_code(vm, shown_origin(vm, span->origin)->clause);
}

static DumpedLine line_at(const Export *export, const uint8_t *address, const Origin *origin) {
  Position position = line_position(export->vm, origin);
  return (DumpedLine){(uintptr_t)address, position_line(position),
                      absolute_source_path(export->vm, export->perf, position_source(position))};
}

// The image has zeros between spans, where memory may hold anything.
static DumpedCode gather_code(const Export *export, Piece piece) {
  const uint8_t *unit = unit_outline(export->unit).start;
  size_t length = piece.last->end - piece.first->offset;
  uint8_t *bytes = SCRATCH(export->vm, uint8_t, length);
  DumpedLine *lines = SCRATCH(export->vm, DumpedLine, piece.last - piece.first + 2);
  size_t count = 0;
  for (const CodeSpan *span = piece.first; span <= piece.last; span++) {
    memcpy(bytes + span->offset - piece.first->offset, unit + span->offset,
           span->end - span->offset);
    DumpedLine line = line_at(export, unit + span->offset, span->origin);
    if (count == 0 || lines[count - 1].line != line.line || lines[count - 1].file != line.file)
      lines[count++] = line;
  }
  lines[count++] = line_at(export, unit + piece.last->end, piece.last->origin);
  return (DumpedCode){(uintptr_t)unit + piece.first->offset, bytes, length, lines, count};
}

static void write_map_line(Perf *perf, uintptr_t start, size_t length, const char *name) {
  fprintf(perf->map, "%" PRIxPTR " %zx %s\n", start, length, name);
}

static void write_unit(void *context) {
  const Export *export = context;
  Vm *vm = export->vm;
  CodeSpans spans = unit_spans(vm, export->unit);
  Piece whole = {spans.items, spans.items + spans.count - 1};
  const Code *own = shown_or_own_code(vm, unit_outline(export->unit).clause);
  DumpedCode code = gather_code(export, whole);
  jitdump_load(&export->perf->dump, &code, symbol_for(vm, own));
  for (Piece piece = whole; piece.first <= whole.last; piece.first = piece.last + 1) {
    const Code *owner = owner_of(vm, piece.first);
    piece.last = piece.first;
    while (piece.last < whole.last && owner_of(vm, piece.last + 1) == owner)
      piece.last++;
    const char *name = symbol_for(vm, owner);
    code = gather_code(export, piece);
    write_map_line(export->perf, code.address, code.length, name);
    if (owner != own)
      jitdump_load(&export->perf->dump, &code, name);
  }
}

static void write_stubs(void *context) {
  const Export *export = context;
  const uint8_t *start = unit_outline(export->unit).start;
  CodeSpans spans = unit_spans(export->vm, export->unit);
  for (size_t index = 0; index < spans.count; index++) {
    const CodeSpan *span = &spans.items[index];
    const uint8_t *bytes = start + span->offset;
    DumpedCode code = {(uintptr_t)bytes, bytes, .length = span->end - span->offset};
    const char *name = scratch_printf(export->vm, "%s <stub>", span->stub);
    jitdump_load(&export->perf->dump, &code, name);
    write_map_line(export->perf, code.address, code.length, name);
  }
}

// The files.

// Nothing waits in memory, so a process that is killed has named all of its code.
static void flush_files(Vm *vm, Perf *perf) {
  if (fflush(perf->map) == 0 && fflush(perf->dump.file) == 0 && !ferror(perf->map) &&
      !ferror(perf->dump.file))
    return;
  print_warning("sonde: warning: cannot write for --perf, so further code has no names: %s\n",
                strerror(errno));
  jit_remove_listener(vm, &perf->listener);
}

static void event_logged(Vm *vm, JitListener *listener, const LogEntry *entry,
                         UNUSED Code *clause) {
  if (entry->kind != JIT_COMPILED)
    return;
  Export export = {vm, (Perf *)listener, jit_find_unit(vm, entry->unit)};
  heap_with_scratch(vm, write_unit, &export);
  flush_files(vm, export.perf);
}

static bool refuse(Vm *vm, const char *action, const char *path) {
  const char *cause = strerror(errno);
  print_warning("sonde: --perf: cannot %s %s: %s\n", action, safe_text(vm, path), cause);
  return false;
}

// It must be new, so that a link that another user left there leads nowhere.
static FILE *create_privately(const char *path) {
  int descriptor = open(path, O_RDWR | O_CREAT | O_EXCL | O_CLOEXEC, S_IRUSR | S_IWUSR);
  return descriptor < 0 ? NULL : fdopen(reserve_descriptor(descriptor), "w");
}

// perf looks for it under this name alone. One that is there is from an earlier process.
static bool open_map(Vm *vm, Perf *perf) {
  const char *path = scratch_printf(vm, "/tmp/perf-%d.map", getpid());
  unlink(path);
  perf->map = create_privately(path);
  return perf->map || refuse(vm, "create", path);
}

// `perf inject` writes its images beside the dump, so that has a folder of its own.
static bool open_dump(Vm *vm, Perf *perf) {
  const char *parent = temporary_directory();
  char *folder = scratch_printf(vm, "%s/sonde-perf-XXXXXX", parent);
  if (!mkdtemp(folder))
    return refuse(vm, "make a folder in", parent);
  const char *path = scratch_printf(vm, "%s/jit-%d.dump", folder, getpid());
  FILE *file = create_privately(path);
  if (!file)
    return refuse(vm, "create", path);
  return jitdump_open(&perf->dump, file) || refuse(vm, "map as code", path);
}

static void close_files(Vm *vm, Perf *perf) {
  jit_remove_listener(vm, &perf->listener);
  jitdump_close(&perf->dump);
  if (perf->map) {
    release_descriptor(fileno(perf->map));
    fclose(perf->map);
  }
  perf->map = NULL;
}

// Makes this process's files, and names in them all the code that there is.
static bool open_files(Vm *vm, Perf *perf) {
  if (!open_dump(vm, perf) || !open_map(vm, perf))
    return false;
  jit_add_listener(vm, &perf->listener);
  heap_with_scratch(vm, write_stubs, &(Export){vm, perf, jit_stub_unit(vm)});
  const struct Unit *unit;
  for (size_t index = 0; (unit = jit_unit_at(vm, index)); index++)
    heap_with_scratch(vm, write_unit, &(Export){vm, perf, unit});
  flush_files(vm, perf);
  return true;
}

// perf finds the files by the process's number, so the child of a fork needs its own.
static void follow_fork(Vm *vm, ForkListener *listener, ForkStage stage) {
  Perf *perf = (Perf *)((char *)listener - offsetof(Perf, fork_listener));
  if (stage == FORK_CHILD)
    close_files(vm, perf);
  else if (stage == FORK_RESUME)
    open_files(vm, perf);
}

static void destroy_perf(Vm *vm, void *state) {
  Perf *perf = state;
  close_files(vm, perf);
  for (size_t i = 0; i < perf->paths.count; i++)
    free(perf->paths.items[i]);
  free(perf->paths.items);
}

bool perf_start(Vm *vm) {
  static const ExtensionClass class = {sizeof(Perf), destroy_perf};
  if (!jit_stub_unit(vm))
    return true;
  Perf *perf = vm_extension(vm, &class);
  perf->listener.logged = event_logged;
  perf->fork_listener.notify = follow_fork;
  fork_add_listener(vm, &perf->fork_listener);
  return open_files(vm, perf);
}
