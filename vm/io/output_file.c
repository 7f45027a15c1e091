// A regular file is never written in place. A new one is made beside it and takes its name, so it
// has the access that was asked for from its first byte, whatever the old one allowed. An old one
// that is replaced as a run begins is held open, since it may yet turn out to be an input.
#include "vm/io/output_file.h"

#include "vm/base/memory.h"
#include "vm/exec/error.h"
#include "vm/exec/run.h"
#include "vm/exec/source/source.h"
#include "vm/object/heap.h"
#include "vm/object/scratch_text.h"

#include <errno.h>
#include <fcntl.h>
#include <limits.h>
#include <stdio.h>
#include <sys/sendfile.h>
#include <sys/stat.h>
#include <unistd.h>

enum {
  MAX_LINKS = 40
};

const char *temporary_directory(void) {
  const char *chosen = getenv("TMPDIR");
  return chosen && *chosen ? chosen : P_tmpdir;
}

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

// The files that a run has to do with.

typedef struct FileIdentity {
  dev_t device;
  ino_t inode;
} FileIdentity;

typedef ARRAY(FileIdentity) FileSet;

typedef struct Replacement {
  FileIdentity successor;
  char *path; // Absolute.
  int old;    // A descriptor; NO_DESCRIPTOR once the file is back.
} Replacement;

typedef struct Files {
  FileSet inputs;
  FileSet outputs; // Those that are to be replaced, and those that have replaced others.
  ARRAY(Replacement) replacements;
} Files;

static void free_files(UNUSED Vm *vm, void *state) {
  Files *files = state;
  for (size_t i = 0; i < files->replacements.count; i++) {
    free(files->replacements.items[i].path);
    if (files->replacements.items[i].old != NO_DESCRIPTOR)
      close(files->replacements.items[i].old);
  }
  free(files->replacements.items);
  free(files->outputs.items);
  free(files->inputs.items);
}

static Files *files_of(Vm *vm) {
  static const ExtensionClass class = {sizeof(Files), free_files};
  return vm_extension(vm, &class);
}

static FileIdentity identity_of(const struct stat *status) {
  return (FileIdentity){status->st_dev, status->st_ino};
}

static bool is_file(FileIdentity file, const struct stat *status) {
  return file.device == status->st_dev && file.inode == status->st_ino;
}

static bool has_file(const FileSet *set, const struct stat *status) {
  for (size_t i = 0; i < set->count; i++)
    if (is_file(set->items[i], status))
      return true;
  return false;
}

static void add_file(FileSet *set, const struct stat *status) {
  if (S_ISREG(status->st_mode) && !has_file(set, status))
    ARRAY_PUSH(*set, identity_of(status));
}

static _Noreturn void refuse_to_replace(Vm *vm, const char *path, const char *what) {
  raise_error(vm, ERROR_FILE, VALUE_NULL, "will not write over %s, which is %s", path, what);
}

// The files that no slip on a command line should cost.

static bool has_suffix(const char *path, const char *suffix) {
  const char *own = strrchr(path, '.');
  return own && strcmp(own, suffix) == 0;
}

// The program may never get as far as loading it; or the output's own name was left out.
static bool is_named_as_source(const char *path) {
  static const char *const suffixes[] = {".scm", ".sld", ".sls", ".sps", ".ss"};
  for (size_t i = 0; i < COUNT_OF(suffixes); i++)
    if (has_suffix(path, suffixes[i]))
      return true;
  return strcmp(basename(path), ".sonde") == 0;
}

// Returns how many bytes it read: none, from a file that cannot be read.
static size_t read_start(const char *path, char *start, size_t capacity) {
  int descriptor = open(path, O_RDONLY | O_CLOEXEC);
  if (descriptor < 0)
    return 0;
  ssize_t length = read(descriptor, start, capacity);
  close(descriptor);
  return length > 0 ? (size_t)length : 0;
}

const char *why_file_is_kept(Vm *vm, const char *path, OutputKind kind) {
  struct stat status;
  if (stat(path, &status) != 0 || !S_ISREG(status.st_mode) || status.st_size == 0)
    return NULL;
  if (is_named_as_source(path) || is_named_as_source(follow_links(vm, path)))
    return "Scheme source";
  char start[sizeof RECORDING_MAGIC - 1] = "";
  size_t length = read_start(path, start, sizeof start);
  if (start[0] == '#' && start[1] == '!')
    return "a script";
  bool is_recording = length > 0 && memcmp(start, RECORDING_MAGIC, length) == 0;
  if (kind != FILE_RECORDING)
    return is_recording ? "a recording" : NULL;
  return is_recording || has_suffix(path, RECORDING_SUFFIX) ? NULL : "not a recording";
}

// Where output goes.

typedef struct Output {
  const char *path;
  OutputKind kind;
  int standard;       // The standard descriptor that `path` stands for, or NO_DESCRIPTOR.
  const char *target; // The regular file to replace or make; null to write to what is there.
  char *temporary;
} Output;

static int standard_descriptor_of(const struct stat *status) {
  for (int descriptor = STDOUT_FILENO; descriptor <= STDERR_FILENO; descriptor++) {
    struct stat open;
    if (fstat(descriptor, &open) == 0 && is_file(identity_of(&open), status))
      return descriptor;
  }
  return NO_DESCRIPTOR;
}

static Output plan_output(Vm *vm, const char *path, OutputKind kind) {
  Output output = {path, kind, NO_DESCRIPTOR, NULL, NULL};
  struct stat status;
  if (stat(path, &status) == 0) {
    if (has_file(&files_of(vm)->inputs, &status))
      refuse_to_replace(vm, path, "an input");
    if (S_ISDIR(status.st_mode))
      raise_file_error(vm, "write to", path, EISDIR);
    output.standard = standard_descriptor_of(&status);
    if (output.standard == NO_DESCRIPTOR && access(path, W_OK) != 0)
      raise_file_error(vm, "write to", path, errno);
    if (output.standard != NO_DESCRIPTOR || !S_ISREG(status.st_mode))
      return output;
    const char *kept = why_file_is_kept(vm, path, kind);
    if (kept)
      refuse_to_replace(vm, path, kept);
  } else if (errno != ENOENT || !*path) {
    raise_file_error(vm, "write to", path, errno);
  }
  output.target = follow_links(vm, path);
  if (access(directory_of(vm, output.target), W_OK | X_OK) != 0)
    raise_file_error(vm, "write to", path, errno);
  return output;
}

void check_output_file(Vm *vm, const char *path, OutputKind kind) {
  struct stat status;
  if (plan_output(vm, path, kind).target && stat(path, &status) == 0 && status.st_size > 0)
    add_file(&files_of(vm)->outputs, &status);
}

static mode_t mode_for(OutputKind kind) {
  if (kind != FILE_SHARED)
    return S_IRUSR | S_IWUSR;
  mode_t mask = umask(0);
  umask(mask);
  return DEFFILEMODE & ~mask;
}

static int open_temporary(Vm *vm, Output *output) {
  output->temporary = scratch_printf(vm, "%s.sonde-XXXXXX", directory_of(vm, output->target));
  int descriptor = mkostemp(output->temporary, O_CLOEXEC);
  if (descriptor < 0)
    raise_file_error(vm, "write to", output->path, errno);
  fchmod(descriptor, mode_for(output->kind)); // Some file systems have no modes.
  return descriptor;
}

static int open_output(Vm *vm, Output *output) {
  if (output->target)
    return open_temporary(vm, output);
  int descriptor;
  if (output->standard != NO_DESCRIPTOR) {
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

// Replacing a file at once, and putting it back.

// If the process began with a standard descriptor closed, the program must not find a file there.
static int move_past_standard(int descriptor) {
  if (descriptor < 0 || descriptor > STDERR_FILENO)
    return descriptor;
  int moved = fcntl(descriptor, F_DUPFD_CLOEXEC, STDERR_FILENO + 1);
  close(descriptor);
  return moved;
}

static void hold_old_file(Vm *vm, const char *target, int successor) {
  const char *path = absolute_path(vm, target);
  struct stat status;
  if (stat(path, &status) != 0 || status.st_size == 0 || fstat(successor, &status) != 0)
    return;
  int old = move_past_standard(open(path, O_RDONLY | O_CLOEXEC));
  if (old < 0)
    return;
  Files *files = files_of(vm);
  add_file(&files->outputs, &status);
  ARRAY_PUSH(files->replacements, (Replacement){identity_of(&status), must_copy_text(path), old});
}

int create_output_file(Vm *vm, const char *path, OutputKind kind) {
  Output output = plan_output(vm, path, kind);
  int descriptor = open_output(vm, &output);
  if (output.target)
    hold_old_file(vm, output.target, descriptor);
  int error = publish(&output);
  if (error) {
    close(descriptor);
    raise_file_error(vm, "write to", path, error);
  }
  descriptor = move_past_standard(descriptor);
  if (descriptor < 0)
    raise_file_error(vm, "write to", path, errno);
  return descriptor;
}

// Returns an errno value, or 0.
static int copy_file(int from, int to) {
  struct stat status;
  if (fstat(from, &status) != 0)
    return errno;
  fchmod(to, status.st_mode & ACCESSPERMS);
  for (off_t done = 0, count = 1; done < status.st_size && count != 0;) {
    count = sendfile(to, from, &done, status.st_size - done);
    if (count < 0 && errno != EINTR)
      return errno;
  }
  return 0;
}

// What is written to its successor from now on goes nowhere.
static void restore(Vm *vm, Replacement *replacement) {
  Output output = {replacement->path, FILE_PRIVATE, NO_DESCRIPTOR, replacement->path, NULL};
  int descriptor = open_temporary(vm, &output);
  int error = copy_file(replacement->old, descriptor);
  close(descriptor);
  if (error)
    unlink(output.temporary);
  else
    error = publish(&output);
  if (error)
    raise_file_error(vm, "put back", output.path, error);
  close(replacement->old);
  replacement->old = NO_DESCRIPTOR;
}

static bool has_replaced(const Replacement *replacement, const struct stat *status) {
  return replacement->old != NO_DESCRIPTOR && is_file(replacement->successor, status);
}

void restore_unused_outputs(Vm *vm) {
  const Files *files = files_of(vm);
  for (size_t i = 0; i < files->replacements.count; i++) {
    Replacement *replacement = &files->replacements.items[i];
    struct stat status;
    if (stat(replacement->path, &status) == 0 && status.st_size == 0 &&
        has_replaced(replacement, &status))
      restore(vm, replacement);
  }
}

// The files of a fork's child.

bool is_own_file(Vm *vm, const char *path, OutputKind kind) {
  return plan_output(vm, path, kind).target != NULL;
}

int create_child_file(Vm *vm, const char *path, OutputKind kind, const char **made) {
  const char *dot = strrchr(basename(path), '.');
  const char *suffix = dot ? dot : strchr(path, '\0');
  char *name = scratch_printf(vm, "%.*s-%d-XXXXXX%s", (int)(suffix - path), path, getpid(), suffix);
  *made = name;
  int descriptor = move_past_standard(mkostemps(name, (int)strlen(suffix), O_CLOEXEC));
  if (descriptor >= 0)
    fchmod(descriptor, mode_for(kind));
  return descriptor;
}

// Inputs.

void note_input_file(Vm *vm, const char *path) {
  Files *files = files_of(vm);
  struct stat status;
  if (stat(path, &status) != 0)
    return;
  for (size_t i = 0; i < files->replacements.count; i++) {
    if (has_replaced(&files->replacements.items[i], &status)) {
      restore(vm, &files->replacements.items[i]);
      refuse_to_replace(vm, path, "an input");
    }
  }
  add_file(&files->inputs, &status);
}

void note_data_file(Vm *vm, const char *path) {
  const FileSet *outputs = &files_of(vm)->outputs;
  struct stat status;
  if (outputs->count > 0 && stat(path, &status) == 0 && has_file(outputs, &status))
    note_input_file(vm, path);
}

// Writing a whole file.

typedef struct Writing {
  Output output;
  FileWriter *write;
  void *context;
  Port *port;
} Writing;

static Value write_and_close(Vm *vm, void *context) {
  Writing *writing = context;
  Port *port = as_port(open_memory_output(vm, PORT_TEXTUAL));
  port_adopt(vm, port, writing->output.path, open_output(vm, &writing->output));
  writing->port = port;
  writing->write(vm, port, writing->context);
  port_close(vm, port);
  return VALUE_UNSPECIFIED;
}

void write_output_file(Vm *vm, const char *path, OutputKind kind, FileWriter *write,
                       void *context) {
  Writing writing = {plan_output(vm, path, kind), write, context, NULL};
  heap_pause(vm);
  Outcome outcome = vm_protect(vm, write_and_close, &writing);
  heap_resume(vm);

  if (outcome.kind != OUTCOME_RETURNED && writing.port) {
    if (writing.output.target)
      unlink(writing.output.temporary);
    port_discard_output(writing.port);
    port_close(vm, writing.port);
  }
  vm_propagate(vm, outcome);
  int error = publish(&writing.output);
  if (error)
    raise_file_error(vm, "write to", path, error);
}
