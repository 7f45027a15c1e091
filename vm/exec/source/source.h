// The text of every file that was read, and of the REPL's input, so that positions can be shown.
//
// Text is kept as the reader sees it: converted from any encoding that it declares, with no byte
// order mark, and every line ending a line feed. Sources last as long as the VM. Nothing here
// collects.
#pragma once

#include "vm/base/directives.h"
#include "vm/base/position.h"
#include "vm/object/state.h"

// `before_reading` is told of each file, and may raise to refuse it.
typedef void FileWatcher(Vm *vm, const char *path);
void sources_create(Vm *vm, FileWatcher *before_reading);
void sources_destroy(Vm *vm);

// A source that starts empty and grows, such as "<repl>". The name is copied.
SourceId source_create(Vm *vm, const char *name);
void source_append(Vm *vm, SourceId source, const char *text, size_t length);

// A source with no text, for the places in what `read-syntax` reads from a port. There is one for
// each `filename`, which may be null.
SourceId source_for_port(Vm *vm, const char *filename);

// Reads a file, or raises a file error at `wanted_at`, which may be NO_POSITION. A file that has
// not changed since it was last read keeps its id.
SourceId source_from_file(Vm *vm, const char *path, Position wanted_at);

// The text that an editor has, for a file or else under some name. It too may keep its id.
SourceId source_from_text(Vm *vm, const char *name, bool is_file, const char *text, size_t length);

// As source_from_file(), for a path that is relative to the file that holds `wanted_at`.
SourceId source_include(Vm *vm, const char *path, Position wanted_at);

// One of Sonde's own Scheme files. The text is not copied.
SourceId source_from_builtin(Vm *vm, const char *name, const char *text, size_t length);

// The system directories hold Guile's modules, and those installed beside them. The name is copied,
// and must not be empty.
void sources_add_system_directory(Vm *vm, const char *directory);

// Null past the last.
const char *system_directory(Vm *vm, size_t index);

// A path that means the same after `chdir`, in scratch memory.
const char *absolute_path(Vm *vm, const char *path);

// Ids count from 1 up to this.
SourceId newest_source(const Vm *vm);

// "<unknown>" for source 0.
const char *source_name(Vm *vm, SourceId source);

// Whether its name is the path that it was read from.
bool source_is_file(Vm *vm, SourceId source);

// Whether that is so, or its name is that of a port's file.
bool source_has_filename(Vm *vm, SourceId source);

// A path that leads to its file from the current directory: its name, unless that is relative and
// the directory has changed since it was read.
const char *source_path(Vm *vm, SourceId source);

// Whether `end` is the last parts of `path`, which slashes divide.
bool path_ends_with(const char *path, const char *end);

// Whether what the user has `given` means the file of this name: by the end of the name, as
// `fibo.scm` is `examples/fibo.scm`, or by being the same file as `path`, unless that is null.
bool names_file(const char *given, const char *name, const char *path);

// The same for a source.
bool is_source_of(Vm *vm, const char *file, SourceId source);

// Of the sources that `file` means, the one that was read last; or 0.
SourceId latest_source_of(Vm *vm, const char *file);

// What to put before a path to make it relative to a source's file: "lib/", or "".
const char *source_directory(Vm *vm, SourceId source);

// Good until the source grows. There may be no NUL after it.
const char *source_text(Vm *vm, SourceId source, size_t *length);

// The line that holds `position`, without its line feed or a NUL; null if there is none.
const char *position_line_text(Vm *vm, Position position, size_t *length);

// "FILE:LINE:COLUMN", or "<unknown>", in scratch memory.
char *position_text(Vm *vm, Position position);

// False for NO_POSITION and for Sonde's own Scheme files.
bool position_is_user(Vm *vm, Position position);

// Whether it is a file under a system directory. That is library code: it has its place in profiles
// and backtraces, but errors blame its caller, and traces and hooks pass over it unless it is
// named.
bool source_is_system(Vm *vm, SourceId source);

static inline bool position_is_system(Vm *vm, Position position) {
  return source_is_system(vm, position_source(position));
}

// How a text is read. A file declares its own; see vm/front/dialect.h.
typedef enum Dialect {
  DIALECT_PLAIN, // R7RS's syntax, with those of Guile's additions that do not contradict it.
  DIALECT_GUILE,
} Dialect;

Dialect source_dialect(Vm *vm, SourceId source);
void source_set_dialect(Vm *vm, SourceId source, Dialect dialect);

// A place between two characters of a source, from which the reader can go on.
typedef struct Cursor {
  SourceId source;
  size_t offset;
  uint64_t line;
  uint64_t column;
  Directives directives;
} Cursor;

static inline Cursor source_start(SourceId source) {
  return (Cursor){.source = source, .line = 1, .column = 1};
}

// Loading runs each form before it reads the next, so it may never read them all. These two say and
// give how far the latest load has got; with none, the cursor's source is 0.
void source_note_loaded(Vm *vm, Cursor cursor);
Cursor source_loaded(Vm *vm, SourceId source);

// Moves a cursor forward to `offset`, or to the end of the text if that comes first.
void source_skip_to(Vm *vm, Cursor *cursor, size_t offset);

static inline Position cursor_position(const Cursor *cursor) {
  return make_position(cursor->source, cursor->line, cursor->column);
}
