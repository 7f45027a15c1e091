// The helpers that formats share.

#include "profiler/export/format.h"

#include "vm/object/scratch_text.h"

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
  const size_t flags = JSON_COMPACT | JSON_ENCODE_ANY;
  size_t length = json_dumpb(value, export->json_text.items, export->json_text.capacity, flags);
  if (length >= export->json_text.capacity) {
    export->json_text.capacity = 2 * length + 1;
    export->json_text.items = SCRATCH(export->vm, char, export->json_text.capacity);
    json_dumpb(value, export->json_text.items, length, flags);
  }
  json_decref(value);
  if (length == 0)
    fatal("out of memory");
  export->json_text.items[length] = '\0';
  return export->json_text.items;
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
