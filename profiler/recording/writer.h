// Writing a recording as its run goes on.
//
// Each update goes to the system at once, so it outlives the process however that ends. If the
// system refuses, the writer says so once on standard error and writes no more; the run goes on.
// The child of a fork writes a recording of its own, beside its parent's.
#pragma once

#include "profiler/sampler/recorder.h"

typedef struct Writer Writer;

// Makes the file, for its owner alone, and locks it for as long as it is open, which is how a
// reader knows of a living writer. It raises a file error; nothing else here raises.
Writer *writer_open(Vm *vm, const char *path);

// The same for a file that another process has made, and will read. The writer owns the descriptor.
// It gives no warnings, and the child of a fork writes nothing.
Writer *writer_adopt(Vm *vm, int descriptor);

// Writes a finished profile to such a file, and closes that.
void writer_write_whole(Vm *vm, int descriptor, const Profile *profile);

// For RecorderSettings.
Follower writer_follower(Writer *writer);

// Writes what no update has: the start of a run whose recorder has just started, or trace events.
// Those it takes out of the profile.
void writer_catch_up(Writer *writer, Profile *profile);

// Ends the recording of a profile whose recorder has stopped, and frees the writer. With no profile
// it leaves the file as it is.
void writer_close(Writer *writer, const Profile *profile);
