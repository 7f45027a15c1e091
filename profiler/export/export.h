// Exports: a profile in the formats that other tools read.
//
// To add one, define a Format (see format.h) and add its line to EXPORT_FORMATS.
#pragma once

#include "profiler/model/profile.h"
#include "vm/api/io.h"

// X(name): it is defined as `NAME_format`.
#define EXPORT_FORMATS(X) \
  X(pprof)                \
  X(speedscope)           \
  X(folded)               \
  X(chrome)               \
  X(callgrind)            \
  X(heapsnapshot)         \
  X(json)

// X(ID, name): what a stack can be weighed by.
#define MEASURES(X)                                        \
  X(TIME, "time") /* Nanoseconds. */                       \
  X(SAMPLES, "samples")                                    \
  X(BYTES, "bytes") /* Allocated, or in a census alive. */ \
  X(OBJECTS, "objects")

typedef enum Measure {
#define X(id, name) MEASURE_##id,
  MEASURES(X)
#undef X
  MEASURE_COUNT,
  DEFAULT_MEASURE = MEASURE_COUNT, // The one that suits the format and the profile's mode.
} Measure;

// Both end with null.
extern const char *const export_format_names[];
extern const char *const measure_names[];

typedef struct ExportRequest {
  size_t format;    // An index into export_format_names.
  Measure measure;  // To be shown first, or alone.
  const char *path; // To write, as write_output_file() does; or null for standard output.
  bool is_exact;    // Stacks are not merged to fit the limits of a format's readers.
  bool by_site; // The stacks of a census are where its data was allocated, and not what holds it.
} ExportRequest;

// The profile's text must all be UTF-8, as that of one from a recording is.
//
// Raises a file error, with nothing written, if the profile has nothing that the format can show.
// The time and memory that it takes are linear in the profile and the output.
void export_profile(Vm *vm, const Profile *profile, ExportRequest request);

// For a server: the profile as pprof, within Pyroscope's limits. It may have no samples.
void export_pprof(Vm *vm, const Profile *profile, Measure measure, bool by_site, Port *port);
