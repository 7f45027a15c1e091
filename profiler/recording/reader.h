// Reading a recording that may still be growing.
#pragma once

#include "profiler/model/profile.h"
#include "vm/api/values.h"

typedef struct Reader Reader;

typedef enum ReaderState {
  READER_WAITING, // All that is in the file is read, and it has no end yet.
  READER_FINISHED,
  READER_STOPPED, // It can go no further.
} ReaderState;

// A reader that is closed when the VM ends. It raises a file error.
Reader *reader_open(Vm *vm, const char *path);

// Reads the next record. Returns false if there is none for now, and then see reader_state(). It
// raises a file error if the file is no recording that this Sonde reads, and heeds Ctrl-C.
bool reader_next(Vm *vm, Reader *reader);
ReaderState reader_state(const Reader *reader);

// Whether a process has the file open to record in it.
bool reader_has_writer(const Reader *reader);

// What has been read, with `damage` set unless that is all. The reader owns it. Null if not even
// the start of the run has been read.
Profile *reader_profile(Reader *reader);

// The same when no more is to be read. It raises a file error that says why there is none.
Profile *reader_last_profile(Vm *vm, Reader *reader);

// Drops all of the timeline but its zones and the samples of the run's last `nanoseconds`. What
// they added to the contexts and the totals stays.
void reader_keep_recent(Reader *reader, uint64_t nanoseconds);

// The same, but no sample stays.
void reader_drop_timeline(Reader *reader);

// All that a reader would read of one file now, for the caller to free.
Profile *read_whole_file(Vm *vm, const char *path);
