#include "repl/commands/remote.h"

#include "profiler/recording/recording.h"
#include "repl/commands/recording.h"
#include "vm/api/values.h"

#include <errno.h>
#include <fcntl.h>
#include <stdio.h>
#include <sys/mman.h>
#include <sys/stat.h>
#include <unistd.h>

typedef struct OwnFile {
  char path[sizeof "/proc/self/fd/2147483647"]; // Or "".
  int descriptor;
} OwnFile;

static void close_own_file(UNUSED Vm *vm, void *state) {
  const OwnFile *file = state;
  if (*file->path)
    close(file->descriptor);
}

// The writer's lock belongs to its opening of the file, so that is a separate one.
MemoryFile make_memory_file(Vm *vm) {
  static const ExtensionClass class = {sizeof(OwnFile), close_own_file};
  OwnFile *file = vm_extension(vm, &class);
  close_own_file(vm, file);
  *file = (OwnFile){.descriptor = memfd_create("sonde-recording", MFD_CLOEXEC)};
  if (file->descriptor < 0)
    raise_file_error(vm, "make", "a file in memory", errno);
  snprintf(file->path, sizeof file->path, "/proc/self/fd/%d", file->descriptor);
  int descriptor = open(file->path, O_WRONLY | O_CLOEXEC);
  if (descriptor < 0)
    raise_file_error(vm, "open", file->path, errno);
  return (MemoryFile){descriptor, file->path};
}

const Profile *record_remotely(Vm *vm, const Invocation *invocation, Asking asking, int *status) {
  const char *output = invocation->output;
  bool is_direct = output && is_own_file(vm, output, FILE_RECORDING);
  MemoryFile file = is_direct ? (MemoryFile){create_output_file(vm, output, FILE_RECORDING), output}
                              : make_memory_file(vm);
  asking.descriptor = file.descriptor;
  Client *client = client_open(vm, invocation->remote.pid, asking);
  *status = client_follow(vm, client, as_port(invocation->port), invocation->remote.nanoseconds);
  struct stat written;
  if (*status != EXIT_SUCCESS && stat(file.path, &written) == 0 && written.st_size == 0) {
    restore_unused_outputs(vm);
    return NULL;
  }
  const Profile *profile = load_recording_as(vm, file.path, is_direct ? output : "the recording");
  if (output && !is_direct)
    recording_save(vm, profile, output);
  return profile;
}
