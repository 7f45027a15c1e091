#include "profiler/recording/writer.h"

#include "profiler/recording/encoder.h"
#include "profiler/recording/recording.h"
#include "vm/api/code.h"
#include "vm/api/io.h"
#include "vm/api/run.h"
#include "vm/api/values.h"
#include "vm/base/quiet_write.h"
#include "vm/base/reserved.h"

#include <errno.h>
#include <fcntl.h>
#include <stdio.h>
#include <unistd.h>

enum {
  BUFFER_BYTES = 1 << 16
};

struct Writer {
  ForkListener fork_listener; // First, so that a pointer to it is one to the writer.
  Vm *vm;
  Encoder encoder;
  int descriptor;
  char *path; // Absolute; null if it is not a regular file of its own.
  char *name; // Printable; null if the file is another process's.
  int error;  // An errno value, or 0.
  bool has_warned;
  size_t buffered;
  uint8_t buffer[BUFFER_BYTES];
};

// Recording must not end the process, as the program's own writes may. A signal handler may call
// this.
static void flush(Writer *writer) {
  if (!writer->error)
    writer->error = quiet_write_all(writer->descriptor, writer->buffer, writer->buffered);
  if (!writer->error && writer->encoder.framer.overflowed)
    writer->error = EOVERFLOW;
  writer->buffered = 0;
}

static void warn_of_failure(Writer *writer) {
  if (!writer->error || writer->has_warned || !writer->name)
    return;
  writer->has_warned = true;
  print_warning("sonde: warning: the recording is cut short: cannot write to %s: %s\n",
                writer->name, strerror(writer->error));
}

static void put_in_buffer(void *client, const uint8_t *bytes, size_t length) {
  Writer *writer = client;
  while (length > 0) {
    size_t room = sizeof writer->buffer - writer->buffered;
    size_t count = length < room ? length : room;
    memcpy(writer->buffer + writer->buffered, bytes, count);
    writer->buffered += count;
    bytes += count;
    length -= count;
    if (count == room)
      flush(writer);
  }
}

static void begin_file(Writer *writer, int descriptor) {
  // Where there are no locks, readers take the run for one that was cut short.
  fcntl(descriptor, F_OFD_SETLK, &(struct flock){.l_type = F_WRLCK, .l_whence = SEEK_SET});
  writer->descriptor = reserve_descriptor(descriptor);
  encoder_init(&writer->encoder, (ByteSink){put_in_buffer, writer});
}

// The child of a fork writes nothing to its parent's file, and must not keep that locked.
static void leave_parent(Writer *writer) {
  close_reserved(writer->descriptor);
  writer->descriptor = NO_DESCRIPTOR;
  writer->error = EBADF;
  writer->has_warned = true;
}

static void begin_child_file(void *context) {
  Writer *writer = context;
  const char *path;
  int descriptor = create_child_file(writer->vm, writer->path, FILE_RECORDING, &path);
  writer->error = descriptor < 0 ? errno : 0;
  writer->has_warned = false;
  free(writer->name);
  writer->name = must_copy_text(printable(writer->vm, path, strlen(path)));
  encoder_free(&writer->encoder);
  begin_file(writer, descriptor);
}

static void follow_fork(Vm *vm, ForkListener *listener, ForkStage stage) {
  Writer *writer = (Writer *)listener;
  if (stage == FORK_CHILD)
    leave_parent(writer);
  else if (stage == FORK_RESUME && writer->path && writer->descriptor == NO_DESCRIPTOR)
    heap_with_scratch(vm, begin_child_file, writer);
}

Writer *writer_adopt(Vm *vm, int descriptor) {
  Writer *writer = must_allocate(sizeof *writer);
  writer->vm = vm;
  begin_file(writer, descriptor);
  writer->fork_listener.notify = follow_fork;
  fork_add_listener(vm, &writer->fork_listener);
  return writer;
}

Writer *writer_open(Vm *vm, const char *path) {
  const char *name = printable(vm, path, strlen(path));
  const char *own_path = is_own_file(vm, path, FILE_RECORDING) ? absolute_path(vm, path) : NULL;
  Writer *writer = writer_adopt(vm, create_output_file(vm, path, FILE_RECORDING));
  writer->path = own_path ? must_copy_text(own_path) : NULL;
  writer->name = must_copy_text(name);
  return writer;
}

// The program may be about to read the errno of a foreign call.
static void write_news(void *client, const Profile *profile, TimelineNews news) {
  Writer *writer = client;
  int program_errno = errno;
  if (!writer->error)
    encoder_update(&writer->encoder, profile, news);
  flush(writer);
  warn_of_failure(writer);
  errno = program_errno;
}

static void write_stall(void *client, Stall stall) {
  Writer *writer = client;
  encoder_stall(&writer->encoder, stall);
  flush(writer);
}

Follower writer_follower(Writer *writer) {
  return (Follower){write_news, write_stall, writer};
}

void writer_catch_up(Writer *writer, Profile *profile) {
  write_news(writer, profile, timeline_end(&profile->timeline));
  profile->timeline.events.count = profile->timeline.texts.length = 0;
  writer->encoder.done.events = 0;
}

void writer_close(Writer *writer, const Profile *profile) {
  if (profile && !writer->error)
    encoder_finish(&writer->encoder, profile, timeline_end(&profile->timeline));
  flush(writer);
  if (close_reserved(writer->descriptor) != 0 && !writer->error)
    writer->error = errno;
  warn_of_failure(writer);
  fork_remove_listener(writer->vm, &writer->fork_listener);
  encoder_free(&writer->encoder);
  free(writer->path);
  free(writer->name);
  free(writer);
}

// A whole profile at once.

void writer_write_whole(Vm *vm, int descriptor, const Profile *profile) {
  Writer *writer = writer_adopt(vm, descriptor);
  encoder_finish(&writer->encoder, profile, (TimelineNews){0});
  writer_close(writer, NULL);
}

typedef struct Saving {
  Vm *vm;
  const Profile *profile;
  Port *port;
  Encoder encoder;
} Saving;

static void put_in_port(void *client, const uint8_t *bytes, size_t length) {
  const Saving *saving = client;
  port_write_bytes(saving->vm, saving->port, bytes, length);
}

static Value encode_whole(Vm *vm, void *context) {
  Saving *saving = context;
  encoder_finish(&saving->encoder, saving->profile, (TimelineNews){0});
  if (saving->encoder.framer.overflowed)
    raise_file_error(vm, "write to", saving->port->name, EOVERFLOW);
  return VALUE_UNSPECIFIED;
}

static void save_to_port(Vm *vm, Port *port, void *context) {
  Saving saving = {.vm = vm, .profile = context, .port = port};
  encoder_init(&saving.encoder, (ByteSink){put_in_port, &saving});
  Outcome outcome = vm_protect(vm, encode_whole, &saving);
  encoder_free(&saving.encoder);
  vm_propagate(vm, outcome);
}

void recording_save(Vm *vm, const Profile *profile, const char *path) {
  write_output_file(vm, path, FILE_RECORDING, save_to_port, (void *)profile);
}
