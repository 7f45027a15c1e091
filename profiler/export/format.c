// The helpers that formats share.

#include "profiler/export/format.h"

#include "profiler/analysis/threads.h"
#include "vm/api/values.h"

Measures present_measures(const Export *export) {
  Measures measures = {0};
  if (export->total.of[export->measure] > 0)
    measures.items[measures.count++] = export->measure;
  for (Measure measure = 0; measure < MEASURE_COUNT; measure++)
    if (measure != export->measure && export->total.of[measure] > 0)
      measures.items[measures.count++] = measure;
  return measures;
}

const char *json_text(Export *export, json_t *value) {
  return json_printable(&export->json_text, value, JSON_COMPACT);
}

void write_json(Export *export, json_t *value) {
  write_text(export, json_text(export, value));
}

const char *lasting_json_string(Export *export, const char *text) {
  return scratch_printf(export->vm, "%s", json_text(export, json_string(text)));
}

void begin_json_array(Export *export) {
  write_text(export, "[");
  export->has_items = false;
}

void begin_json_item(Export *export) {
  write_text(export, export->has_items ? ",\n" : "\n");
  export->has_items = true;
}

void end_json_array(Export *export) {
  write_text(export, export->has_items ? "\n]" : "]");
}

void for_each_thread(Export *export, ThreadWriter *write, void *context) {
  const Profile *whole = export->profile;
  const Timeline *parts = split_by_thread(export->vm, &whole->timeline);
  Profile *part = SCRATCH(export->vm, Profile, 1);
  *part = *whole;
  export->profile = part;
  for (size_t i = 0; i < whole->timeline.threads.count; i++) {
    part->timeline = parts[i];
    const ProfiledThread *thread = &whole->timeline.threads.items[i];
    write(export, has_threads(&whole->timeline) ? thread_title(export->vm, thread) : NULL, context);
  }
  export->profile = whole;
}
