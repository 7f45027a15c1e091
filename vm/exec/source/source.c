// The registry of source texts. A source's id is its index here plus one.
#include "vm/exec/source/source.h"

#include "vm/base/memory.h"
#include "vm/base/unicode.h"
#include "vm/exec/error.h"
#include "vm/exec/source/encoding.h"
#include "vm/object/make.h"
#include "vm/object/scratch_text.h"

#include <errno.h>
#include <fcntl.h>
#include <limits.h>
#include <sys/stat.h>
#include <unistd.h>

enum {
  MAX_SOURCE_MEGABYTES = 64,
  MAX_SOURCES = (1 << POSITION_SOURCE_BITS) - 1,
  MAX_INCLUDE_DEPTH = 100,
  READ_BYTES = 1 << 16,
};

typedef struct Source {
  char *name;
  char *path; // Of a file, and absolute; otherwise null.
  const char *text;
  size_t length;
  char *buffer; // The same as `text`, unless the source is built in.
  size_t capacity;
  bool is_builtin;
  bool is_ports;  // See source_for_port().
  bool is_system; // It is a file under a system directory.
  Dialect dialect;
  bool had_order_mark;
  bool after_return;         // The last byte appended was a carriage return.
  unsigned include_depth;    // How many `include`s led to it, when it was last read.
  ARRAY(size_t) line_starts; // As far as they have been asked for.
  Cursor loaded;
  uint64_t read_at; // Of a file: how many readings of files there had been, at its latest.
} Source;

struct Sources {
  ARRAY(Source *) all;
  ARRAY(char *) system_directories;
  FileWatcher *before_reading;
  uint64_t reading_count;
};

void sources_create(Vm *vm, FileWatcher *before_reading) {
  vm->sources = must_allocate(sizeof *vm->sources);
  vm->sources->before_reading = before_reading;
}

static void free_source(Source *source) {
  free(source->name);
  free(source->path);
  free(source->buffer);
  free(source->line_starts.items);
  free(source);
}

void sources_destroy(Vm *vm) {
  for (size_t i = 0; i < vm->sources->all.count; i++)
    free_source(vm->sources->all.items[i]);
  free(vm->sources->all.items);
  for (size_t i = 0; i < vm->sources->system_directories.count; i++)
    free(vm->sources->system_directories.items[i]);
  free(vm->sources->system_directories.items);
  free(vm->sources);
}

static Source *source_at(Vm *vm, SourceId id) {
  return vm->sources->all.items[id - 1];
}

static Source *new_source(const char *name) {
  Source *source = must_allocate(sizeof *source);
  source->name = must_copy_text(name);
  source->text = "";
  return source;
}

SourceId newest_source(const Vm *vm) {
  return (SourceId)vm->sources->all.count;
}

static SourceId add_source(Vm *vm, Source *source) {
  ARRAY_PUSH(vm->sources->all, source);
  return newest_source(vm);
}

SourceId source_create(Vm *vm, const char *name) {
  if (newest_source(vm) >= MAX_SOURCES)
    raise_error(vm, ERROR_GENERAL, VALUE_NULL, "a VM can read at most %d texts", MAX_SOURCES);
  return add_source(vm, new_source(name));
}

static const char unnamed_port[] = "<port>";

SourceId source_for_port(Vm *vm, const char *filename) {
  const char *name = filename ? filename : unnamed_port;
  for (SourceId id = newest_source(vm); id > 0; id--)
    if (source_at(vm, id)->is_ports && strcmp(source_at(vm, id)->name, name) == 0)
      return id;
  SourceId id = source_create(vm, name);
  source_at(vm, id)->is_ports = true;
  return id;
}

bool source_has_filename(Vm *vm, SourceId source) {
  return source_is_file(vm, source) || (source && source_at(vm, source)->is_ports &&
                                        strcmp(source_name(vm, source), unnamed_port) != 0);
}

SourceId source_from_builtin(Vm *vm, const char *name, const char *text, size_t length) {
  Source *source = new_source(name);
  source->text = text;
  source->length = length;
  source->is_builtin = true;
  return add_source(vm, source);
}

// Copies what needs no conversion, and says how much that was. There is room for it.
static size_t append_before_return(Source *source, const char *text, size_t length) {
  const char *stop = memchr(text, '\r', length);
  size_t count = stop ? (size_t)(stop - text) : length;
  memcpy(source->buffer + source->length, text, count);
  source->length += count;
  return count;
}

static void append_text(Source *source, const char *text, size_t length) {
  static const char byte_order_mark[] = {'\xEF', '\xBB', '\xBF'};
  if (source->length + length >= source->capacity) {
    source->capacity = source->length * 2 + length + 1;
    source->text = source->buffer = must_reallocate(source->buffer, source->capacity);
  }
  for (size_t i = 0; i < length; i++) {
    if (source->length >= sizeof byte_order_mark && !source->after_return)
      i += append_before_return(source, text + i, length - i - 1);
    if (text[i] != '\n' || !source->after_return)
      source->buffer[source->length++] = text[i] == '\r' ? '\n' : text[i];
    source->after_return = text[i] == '\r';
    if (source->length == sizeof byte_order_mark &&
        memcmp(source->buffer, byte_order_mark, sizeof byte_order_mark) == 0) {
      source->length = 0;
      source->had_order_mark = true;
    }
  }
}

void source_append(Vm *vm, SourceId source, const char *text, size_t length) {
  append_text(source_at(vm, source), text, length);
}

// Returns an errno value, or 0.
static int append_file(Source *source, const char *path) {
  int descriptor = open(path, O_RDONLY | O_CLOEXEC);
  if (descriptor < 0)
    return errno;
  char block[READ_BYTES];
  ssize_t count;
  while ((count = read(descriptor, block, sizeof block)) > 0) {
    append_text(source, block, (size_t)count);
    if (source->length > (size_t)MAX_SOURCE_MEGABYTES << 20)
      break;
  }
  int error = count < 0 ? errno : count > 0 ? EFBIG : 0;
  close(descriptor);
  return error;
}

// Makes the text UTF-8, if it declares another encoding. Returns what is wrong with it, or null.
static const char *recode(Vm *vm, Source *source) {
  if (source->had_order_mark) // It was saved again as UTF-8, whatever it says.
    return NULL;
  Recoding recoding = recode_as_declared(vm, source->text, source->length);
  if (!recoding.encoding)
    return NULL;
  const char *complaint = NULL;
  if (recoding.bytes_converted < source->length) {
    size_t line = 1;
    for (size_t i = 0; i < recoding.bytes_converted; i++)
      line += source->text[i] == '\n';
    complaint =
        scratch_printf(vm, "the byte 0x%02X in line %zu is not %s, which the file declares",
                       (uint8_t)source->text[recoding.bytes_converted], line, recoding.encoding);
  }
  source->length = 0;
  append_text(source, recoding.text, recoding.length);
  free(recoding.text);
  return complaint;
}

static SourceId find_same_file(Vm *vm, const Source *wanted) {
  for (SourceId id = (SourceId)vm->sources->all.count; id > 0; id--) {
    const Source *source = source_at(vm, id);
    if (source->path && source->length == wanted->length &&
        strcmp(source->name, wanted->name) == 0 && strcmp(source->path, wanted->path) == 0 &&
        memcmp(source->text, wanted->text, wanted->length) == 0)
      return id;
  }
  return 0;
}

const char *absolute_path(Vm *vm, const char *path) {
  char directory[PATH_MAX];
  bool is_relative = path[0] != '/' && getcwd(directory, sizeof directory);
  return is_relative ? scratch_printf(vm, "%s/%s", directory, path) : path;
}

void sources_add_system_directory(Vm *vm, const char *directory) {
  ARRAY_PUSH(vm->sources->system_directories, must_copy_text(directory));
}

const char *system_directory(Vm *vm, size_t index) {
  const struct Sources *sources = vm->sources;
  return index < sources->system_directories.count ? sources->system_directories.items[index]
                                                   : NULL;
}

static bool is_under_system_directory(Vm *vm, const char *path) {
  const char *directory;
  for (size_t i = 0; (directory = system_directory(vm, i)); i++) {
    size_t length = strlen(directory);
    if (strncmp(path, directory, length) == 0 && (path[length] == '/' || path[length - 1] == '/'))
      return true;
  }
  return false;
}

static _Noreturn void raise_unreadable(Vm *vm, const char *path, Position wanted_at, int error) {
  check_interrupt(vm);
  if (error == EFBIG)
    raise_error_at(vm, wanted_at, ERROR_FILE, VALUE_NULL,
                   "cannot read %s: a source file may have at most %d MB", path,
                   MAX_SOURCE_MEGABYTES);
  raise_error_at(vm, wanted_at, ERROR_FILE, VALUE_NULL, "cannot read %s: %s", path,
                 strerror(error));
}

// Starts the source of a file. The caller fills it, and then keeps or frees it.
static Source *new_file_source(Vm *vm, const char *path, Position wanted_at) {
  if (vm->sources->all.count >= MAX_SOURCES)
    raise_error_at(vm, wanted_at, ERROR_FILE, VALUE_NULL,
                   "cannot read %s: a run may read at most %d source files", path, MAX_SOURCES);
  vm->sources->before_reading(vm, path);
  Source *source = new_source(path);
  source->path = must_copy_text(absolute_path(vm, path));
  source->is_system = is_under_system_directory(vm, path);
  return source;
}

static SourceId keep_file_source(Vm *vm, Source *source) {
  SourceId id = find_same_file(vm, source);
  if (id)
    free_source(source);
  else
    id = add_source(vm, source);
  source_at(vm, id)->include_depth = 0;
  source_at(vm, id)->read_at = ++vm->sources->reading_count;
  return id;
}

SourceId source_from_file(Vm *vm, const char *path, Position wanted_at) {
  Source *source = new_file_source(vm, path, wanted_at);
  int error = append_file(source, path);
  if (error) {
    free_source(source);
    raise_unreadable(vm, path, wanted_at, error);
  }
  const char *complaint = recode(vm, source);
  if (complaint) {
    free_source(source);
    raise_error_at(vm, wanted_at, ERROR_FILE, VALUE_NULL, "cannot read %s: %s", path, complaint);
  }
  return keep_file_source(vm, source);
}

SourceId source_from_text(Vm *vm, const char *name, bool is_file, const char *text, size_t length) {
  Source *source =
      is_file ? new_file_source(vm, name, NO_POSITION) : source_at(vm, source_create(vm, name));
  append_text(source, text, length);
  return is_file ? keep_file_source(vm, source) : newest_source(vm);
}

bool source_is_file(Vm *vm, SourceId source) {
  return source && source_at(vm, source)->path;
}

const char *source_path(Vm *vm, SourceId source) {
  if (!source_is_file(vm, source))
    return source_name(vm, source);
  const Source *file = source_at(vm, source);
  return strcmp(absolute_path(vm, file->name), file->path) == 0 ? file->name : file->path;
}

bool path_ends_with(const char *path, const char *end) {
  size_t length = strlen(path);
  size_t end_length = strlen(end);
  if (end_length > length || strcmp(path + length - end_length, end) != 0)
    return false;
  return end_length == length || path[length - end_length - 1] == '/';
}

bool names_file(const char *given, const char *name, const char *path) {
  struct stat a;
  struct stat b;
  return path_ends_with(name, given) || (path && stat(path, &a) == 0 && stat(given, &b) == 0 &&
                                         a.st_dev == b.st_dev && a.st_ino == b.st_ino);
}

bool is_source_of(Vm *vm, const char *file, SourceId source) {
  return position_is_user(vm, make_position(source, 1, 1)) &&
         names_file(file, source_name(vm, source),
                    source_is_file(vm, source) ? source_path(vm, source) : NULL);
}

SourceId latest_source_of(Vm *vm, const char *file) {
  SourceId latest = 0;
  for (SourceId id = newest_source(vm); id > 0; id--)
    if ((!latest || source_at(vm, id)->read_at > source_at(vm, latest)->read_at) &&
        is_source_of(vm, file, id))
      latest = id;
  return latest;
}

const char *source_directory(Vm *vm, SourceId source) {
  if (!source_is_file(vm, source))
    return "";
  const char *name = source_path(vm, source);
  const char *slash = strrchr(name, '/');
  size_t length = slash ? (size_t)(slash + 1 - name) : 0;
  return memcpy(heap_scratch(vm, length + 1), name, length);
}

SourceId source_include(Vm *vm, const char *path, Position wanted_at) {
  SourceId parent = position_source(wanted_at);
  unsigned depth = parent ? source_at(vm, parent)->include_depth + 1 : 1;
  if (depth > MAX_INCLUDE_DEPTH)
    raise_error_at(vm, wanted_at, ERROR_SYNTAX, VALUE_NULL,
                   "includes nest more than %d deep; does %s include itself?", MAX_INCLUDE_DEPTH,
                   path);
  const char *directory = path[0] == '/' ? "" : source_directory(vm, parent);
  SourceId id = source_from_file(vm, scratch_printf(vm, "%s%s", directory, path), wanted_at);
  source_at(vm, id)->include_depth = depth;
  return id;
}

const char *source_name(Vm *vm, SourceId source) {
  return source ? source_at(vm, source)->name : "<unknown>";
}

const char *source_text(Vm *vm, SourceId source, size_t *length) {
  *length = source_at(vm, source)->length;
  return source_at(vm, source)->text;
}

static const char *line_end(const Source *source, size_t start) {
  return memchr(source->text + start, '\n', source->length - start);
}

const char *position_line_text(Vm *vm, Position position, size_t *length) {
  size_t line = position_line(position);
  if (!position_source(position) || line == 0)
    return NULL;
  Source *source = source_at(vm, position_source(position));
  if (source->line_starts.count == 0)
    ARRAY_PUSH(source->line_starts, 0);
  while (source->line_starts.count < line) {
    const char *end = line_end(source, source->line_starts.items[source->line_starts.count - 1]);
    if (!end)
      return NULL;
    ARRAY_PUSH(source->line_starts, (size_t)(end + 1 - source->text));
  }
  size_t start = source->line_starts.items[line - 1];
  const char *end = line_end(source, start);
  *length = (end ? (size_t)(end - source->text) : source->length) - start;
  return start < source->length ? source->text + start : NULL;
}

char *position_text(Vm *vm, Position position) {
  const char *name = source_name(vm, position_source(position));
  if (!position_source(position))
    return scratch_printf(vm, "%s", name);
  return scratch_printf(vm, "%s:%u:%u", name, position_line(position), position_column(position));
}

Dialect source_dialect(Vm *vm, SourceId source) {
  return source ? source_at(vm, source)->dialect : DIALECT_PLAIN;
}

void source_set_dialect(Vm *vm, SourceId source, Dialect dialect) {
  source_at(vm, source)->dialect = dialect;
}

bool position_is_user(Vm *vm, Position position) {
  SourceId id = position_source(position);
  return id && !source_at(vm, id)->is_builtin;
}

bool source_is_system(Vm *vm, SourceId source) {
  return source && source_at(vm, source)->is_system;
}

void source_note_loaded(Vm *vm, Cursor cursor) {
  source_at(vm, cursor.source)->loaded = cursor;
}

Cursor source_loaded(Vm *vm, SourceId source) {
  return source_at(vm, source)->loaded;
}

void source_skip_to(Vm *vm, Cursor *cursor, size_t offset) {
  const Source *source = source_at(vm, cursor->source);
  for (; cursor->offset < offset && cursor->offset < source->length; cursor->offset++) {
    char byte = source->text[cursor->offset];
    if (byte == '\n') {
      cursor->line++;
      cursor->column = 1;
    } else if (!is_utf8_continuation(byte)) {
      cursor->column++;
    }
  }
}
