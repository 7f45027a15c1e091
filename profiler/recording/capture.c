#include "profiler/recording/capture.h"

#include "profiler/sampler/ticker.h"
#include "vm/api/io.h"
#include "vm/api/run.h"

#include <errno.h>

static ProfileCapture start(Vm *vm, Profile *profile, RecorderSettings settings, Writer *writer) {
  if (writer)
    settings.follower = writer_follower(writer);
  Recorder *recorder = recorder_start(vm, profile, settings);
  if (!recorder) {
    int cause = errno;
    if (writer)
      writer_close(writer, NULL);
    if (cause == EBUSY)
      raise_error(vm, ERROR_FILE, VALUE_NULL, "%d profiles are running already, which is the most",
                  MAX_TICKERS);
    raise_file_error(vm, "start", "a sampling clock", cause);
  }
  if (writer)
    writer_catch_up(writer, profile);
  return (ProfileCapture){profile, recorder, writer};
}

ProfileCapture capture_start(Vm *vm, Profile *profile, RecorderSettings settings,
                             const char *path) {
  return start(vm, profile, settings, path ? writer_open(vm, path) : NULL);
}

ProfileCapture capture_to_descriptor(Vm *vm, Profile *profile, RecorderSettings settings,
                                     int descriptor) {
  return start(vm, profile, settings, writer_adopt(vm, descriptor));
}

void capture_stop(ProfileCapture capture) {
  recorder_stop(capture.recorder);
  if (capture.writer)
    writer_close(capture.writer, capture.profile);
}
