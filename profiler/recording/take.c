#include "profiler/recording/take.h"

#include "vm/api/io.h"

#include <errno.h>

Take take_start(Vm *vm, Profile *profile, RecorderSettings settings, const char *path) {
  Writer *writer = path ? writer_open(vm, path) : NULL;
  if (writer)
    settings.follower = writer_follower(writer);
  Recorder *recorder = recorder_start(vm, profile, settings);
  if (!recorder) {
    int cause = errno;
    if (writer)
      writer_close(writer, NULL);
    raise_file_error(vm, "start", "a sampling clock", cause);
  }
  if (writer)
    writer_catch_up(writer, profile);
  return (Take){profile, recorder, writer};
}

void take_stop(Take take) {
  recorder_stop(take.recorder);
  if (take.writer)
    writer_close(take.writer, take.profile);
}
