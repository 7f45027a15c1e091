// A regular file is never written in place. A new one is made beside it and takes its name, so it
// has the access that was asked for from its first byte, whatever the old one allowed.
#include "vm/builtins/output_file.h"

#include "vm/exec/error.h"
#include "vm/exec/run.h"
#include "vm/object/heap.h"
#include "vm/object/memory.h"
#include "vm/object/scratch_text.h"

#include <errno.h>
#include <fcntl.h>
#include <limits.h>
#include <stdio.h>
#include <sys/stat.h>
#include <unistd.h>

enum {
  MAX_LINKS = 40
};

const char *absolute_path(Vm *vm, const char *path) {
  char directory[PATH_MAX];
  bool is_relative = path[0] != '/' && getcwd(directory, sizeof directory);
  return is_relative ? scratch_printf(vm, "%s/%s", directory, path) : path;
}

// Inputs.

typedef struct FileIdentity {
  dev_t device;
  ino_t inode;
} FileIdentity;

typedef ARRAY(FileIdentity) InputFiles;

static void free_inputs(__attribute__((unused)) Vm *vm, void *state) {
  free(((InputFiles *)state)->items);
}

static InputFiles *inputs_of(Vm *vm) {
  static const ExtensionClass class = {sizeof(InputFiles), free_inputs};
  return vm_extension(vm, &class);
}

static bool is_file(FileIdentity file, const struct stat *status) {
  return file.device == status->st_dev && file.inode == status->st_ino;
}

static bool is_input(Vm *vm, const struct stat *status) {
  const InputFiles *inputs = inputs_of(vm);
  for (size_t i = 0; i < inputs->count; i++)
    if (is_file(inputs->items[i], status))
      return true;
  return false;
}

void note_input_file(Vm *vm, const char *path) {
  struct stat status;
  if (stat(path, &status) == 0 && S_ISREG(status.st_mode) && !is_input(vm, &status))
    ARRAY_PUSH(*inputs_of(vm), (FileIdentity){status.st_dev, status.st_ino});
}

// Where output goes.

typedef struct Output {
  const char *path;
  int standard;       // The standard descriptor that `path` stands for, or NO_DESCRIPTOR.
  const char *target; // The regular file to replace or make; null to write to what is there.
  char *temporary;
} Output;

static const char *directory_of(Vm *vm, const char *path) {
  const char *slash = strrchr(path, '/');
  return slash ? scratch_printf(vm, "%.*s", (int)(slash + 1 - path), path) : "./";
}

// Unlike realpath(), this finds a file that is yet to be made.
static const char *follow_links(Vm *vm, const char *path) {
  char link[PATH_MAX];
  ssize_t length;
  for (int i = 0; i < MAX_LINKS && (length = readlink(path, link, sizeof link)) > 0; i++)
    path =
        scratch_printf(vm, "%s%.*s", *link == '/' ? "" : directory_of(vm, path), (int)length, link);
  return path;
}

static int standard_descriptor_of(const struct stat *status) {
  for (int descriptor = STDOUT_FILENO; descriptor <= STDERR_FILENO; descriptor++) {
    struct stat open;
    if (fstat(descriptor, &open) == 0 && is_file((FileIdentity){open.st_dev, open.st_ino}, status))
      return descriptor;
  }
  return NO_DESCRIPTOR;
}

static Output plan_output(Vm *vm, const char *path) {
  Output output = {path, NO_DESCRIPTOR, NULL, NULL};
  struct stat status;
  if (stat(path, &status) == 0) {
    if (is_input(vm, &status))
      raise_error(vm, ERROR_FILE, VALUE_NULL, "will not write over %s, which is an input", path);
    if (S_ISDIR(status.st_mode))
      raise_file_error(vm, "write to", path, EISDIR);
    output.standard = standard_descriptor_of(&status);
    if (output.standard == NO_DESCRIPTOR && access(path, W_OK) != 0)
      raise_file_error(vm, "write to", path, errno);
    if (output.standard != NO_DESCRIPTOR || !S_ISREG(status.st_mode))
      return output;
  } else if (errno != ENOENT || !*path) {
    raise_file_error(vm, "write to", path, errno);
  }
  output.target = follow_links(vm, path);
  if (access(directory_of(vm, output.target), W_OK | X_OK) != 0)
    raise_file_error(vm, "write to", path, errno);
  return output;
}

void check_output_file(Vm *vm, const char *path) {
  plan_output(vm, path);
}

static mode_t mode_for(FileAccess access) {
  if (access == FILE_PRIVATE)
    return S_IRUSR | S_IWUSR;
  mode_t mask = umask(0);
  umask(mask);
  return DEFFILEMODE & ~mask;
}

static int open_output(Vm *vm, Output *output, FileAccess access) {
  int descriptor;
  if (output->target) {
    output->temporary = scratch_printf(vm, "%s.sonde-XXXXXX", directory_of(vm, output->target));
    descriptor = mkostemp(output->temporary, O_CLOEXEC);
    if (descriptor >= 0)
      fchmod(descriptor, mode_for(access)); // Some file systems have no modes.
  } else if (output->standard != NO_DESCRIPTOR) {
    port_flush(vm, standard_output(vm));
    descriptor = fcntl(output->standard, F_DUPFD_CLOEXEC, STDERR_FILENO + 1);
  } else {
    descriptor = open(output->path, O_WRONLY | O_CLOEXEC | O_NOCTTY);
  }
  if (descriptor < 0)
    raise_file_error(vm, "write to", output->path, errno);
  return descriptor;
}

// Returns an errno value, or 0.
static int publish(const Output *output) {
  if (!output->target || rename(output->temporary, output->target) == 0)
    return 0;
  int error = errno;
  unlink(output->temporary);
  return error;
}

int create_output_file(Vm *vm, const char *path, FileAccess access) {
  Output output = plan_output(vm, path);
  int descriptor = open_output(vm, &output, access);
  int error = publish(&output);
  // If the process began with a standard descriptor closed, the program must not write here.
  int moved = error ? NO_DESCRIPTOR : fcntl(descriptor, F_DUPFD_CLOEXEC, STDERR_FILENO + 1);
  error = error ? error : errno;
  close(descriptor);
  if (moved < 0)
    raise_file_error(vm, "write to", path, error);
  return moved;
}

// Writing a whole file.

typedef struct Writing {
  Output output;
  FileAccess access;
  FileWriter *write;
  void *context;
  Port *port;
} Writing;

static Value write_and_close(Vm *vm, void *context) {
  Writing *writing = context;
  Port *port = as_port(open_memory_output(vm, PORT_TEXTUAL));
  port_adopt(vm, port, writing->output.path, open_output(vm, &writing->output, writing->access));
  writing->port = port;
  writing->write(vm, port, writing->context);
  port_close(vm, port);
  return VALUE_UNSPECIFIED;
}

void write_output_file(Vm *vm, const char *path, FileAccess access, FileWriter *write,
                       void *context) {
  Writing writing = {plan_output(vm, path), access, write, context, NULL};
  heap_pause(vm);
  Outcome outcome = vm_protect(vm, write_and_close, &writing);
  heap_resume(vm);

  if (outcome.kind != OUTCOME_RETURNED && writing.port) {
    if (writing.output.target)
      unlink(writing.output.temporary);
    writing.port->start = writing.port->end = 0;
    port_close(vm, writing.port);
  }
  vm_propagate(vm, outcome);
  int error = publish(&writing.output);
  if (error)
    raise_file_error(vm, "write to", path, error);
}
