// Reading the names in a directory.
#include "vm/builtins/system/calls.h"

#include <dirent.h>

enum {
  STREAM_BYTES = 1 << 15 // About what the C library allocates for one.
};

static void finalize_directory(UNUSED Vm *vm, void *stream) {
  if (stream)
    closedir(stream);
}

// Its data is null once it is closed.
static const ResourceClass directory_class = {.name = "directory-stream",
                                              .finalize = finalize_directory};

static bool is_directory_stream(Value value) {
  return is_resource_of(value, &directory_class);
}

static bool is_open_stream(Value value) {
  return is_directory_stream(value) && as_resource(value)->data;
}

static DIR *stream_argument(Vm *vm, const Value *argv) {
  Value stream = checked_argument(vm, argv, 0, is_open_stream, "an open directory stream");
  return as_resource(stream)->data;
}

BUILTIN(is_directory_stream, "directory-stream?", 1, 1, "object", "Whether opendir made it.") {
  return make_boolean(is_directory_stream(argv[0]));
}

BUILTIN(opendir, "opendir", 1, 1, "path", "A stream of the names in a directory, for readdir.") {
  const char *path = path_argument(vm, argv, 0);
  Value stream = make_resource(vm, &directory_class, NULL);
  heap_note_external(vm, STREAM_BYTES);
  as_resource(stream)->data = opendir(path);
  check_call(vm, as_resource(stream)->data ? 0 : -1, "open the directory", path);
  return stream;
}

BUILTIN(readdir, "readdir", 1, 1, "stream", "The next name, or the end-of-file object.") {
  DIR *stream = stream_argument(vm, argv);
  errno = 0;
  const struct dirent *entry = readdir(stream);
  check_call(vm, !entry && errno ? -1 : 0, "read", "a directory");
  return entry ? string_from_c(vm, entry->d_name) : VALUE_EOF;
}

BUILTIN(rewinddir, "rewinddir", 1, 1, "stream", "Has readdir start again.") {
  rewinddir(stream_argument(vm, argv));
  return VALUE_UNSPECIFIED;
}

BUILTIN(closedir, "closedir", 1, 1, "stream", "Closes it, if it is still open.") {
  Resource *stream =
      as_resource(checked_argument(vm, argv, 0, is_directory_stream, "a directory stream"));
  finalize_directory(vm, stream->data);
  stream->data = NULL;
  return VALUE_UNSPECIFIED;
}
