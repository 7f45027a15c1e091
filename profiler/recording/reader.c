#include "profiler/recording/recording.h"

#include "vm/exec/error.h"

Profile *recording_read(Vm *vm, const char *path) {
  raise_error(vm, ERROR_FILE, VALUE_NULL, "cannot read %s: no format of recording is known", path);
}
