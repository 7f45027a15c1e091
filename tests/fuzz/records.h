// Finding the records of a file that may be damaged in any way.
#pragma once

#include "profiler/recording/format.h"

typedef struct RecordSpan {
  size_t start; // Of its length;
  size_t body;  // and of what follows that.
  size_t end;
} RecordSpan;

#define BEFORE_RECORDS ((RecordSpan){.end = HEADER_BYTES})

// Moves on to the next record; or returns false, if the file does not have all of one.
bool next_record(const uint8_t *file, size_t size, RecordSpan *span);
