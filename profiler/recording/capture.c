#include "profiler/recording/capture.h"

#include "vm/api/io.h"

#include <errno.h>

ProfileCapture capture_start(Vm *vm, Profile *profile, RecorderSettings settings,
                             const char *path) {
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
  return (ProfileCapture){profile, recorder, writer};
}

void capture_stop(ProfileCapture capture) {
  recorder_stop(capture.recorder);
  if (capture.writer)
    writer_close(capture.writer, capture.profile);
}
