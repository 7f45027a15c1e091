// What a format is given, and the helpers that formats share.
//
// A format writes as it goes, and any write may raise: so it keeps nothing but scratch memory
// across one, and takes none for each sample or event.
#pragma once

#include "profiler/export/export.h"
#include "profiler/views/json_text.h"
#include "vm/api/values.h"

#include <inttypes.h>
#include <jansson.h>

typedef struct Weight {
  uint64_t of[MEASURE_COUNT];
} Weight;

static inline void weight_add(Weight *sum, Weight more) {
  for (Measure measure = 0; measure < MEASURE_COUNT; measure++)
    sum->of[measure] += more.of[measure];
}

typedef struct Export {
  Vm *vm;
  const Profile *profile;
  Port *port;
  Weight total;
  Measure measure; // The first to show. Unless for export_pprof(), its total is 0 only if all are.
  bool is_exact;   // See ExportRequest.

  bool has_items; // The JSON array that is being written.
  Sink json_text;
} Export;

// What a format can show.
typedef enum Content {
  CONTENT_STACKS = 1 << 0, // Of samples or allocations; Export.measure then applies.
  CONTENT_TIMES = 1 << 1,  // Of samples or collections.
  CONTENT_CALLS = 1 << 2,
  CONTENT_OBJECTS = 1 << 3, // Those of a census, one by one.
  CONTENT_ANYTHING = 1 << 4,
} Content;

typedef struct Format {
  void (*write)(Export *export);
  unsigned contents; // A set of Content.
  Measure measure;   // Its default, unless allocation was the profile's mode.
  bool is_binary;
} Format;

#define X(name) extern const Format name##_format;
EXPORT_FORMATS(X)
#undef X

// The measures that have a total, starting with Export.measure.
typedef struct Measures {
  Measure items[MEASURE_COUNT];
  size_t count;
} Measures;

Measures present_measures(const Export *export);

// For a format that writes each thread by itself. It calls `write` for each, with an Export whose
// profile has that thread's timeline alone. `title` is null if the program has no other thread.
typedef void ThreadWriter(Export *export, const char *title, void *context);
void for_each_thread(Export *export, ThreadWriter *write, void *context);

static inline const char *profile_title(const Profile *profile) {
  return profile->title ? profile->title : "sonde";
}

#define WRITE_FORMATTED(export, ...) port_printf((export)->vm, (export)->port, __VA_ARGS__)

static inline void write_text(const Export *export, const char *text) {
  port_write_c(export->vm, export->port, text);
}

// JSON, a piece at a time.

// These two release `value`. The text is good until the next call.
const char *json_text(Export *export, json_t *value);
void write_json(Export *export, json_t *value);

// `text` between quotes, in scratch memory.
const char *lasting_json_string(Export *export, const char *text);

// An array with a line for each item. No two are open at once.
void begin_json_array(Export *export);
void begin_json_item(Export *export);
void end_json_array(Export *export);
