// V8's format for a heap, which the Memory panel of Chrome's developer tools and memlab read.
//
// Nodes and edges are flat arrays of numbers, which the header describes. Each node's edges follow
// those of the node before. The table of strings has the name of each term, and then of each string
// that has its text.

#include "profiler/export/format.h"

#include "profiler/analysis/live_data.h"

// Indices into the lists of types in the header.
typedef enum NodeType {
  NODE_STRING = 2,
  NODE_OBJECT = 3,
  NODE_CODE = 4,
  NODE_CLOSURE = 5,
  NODE_SYNTHETIC = 9,
} NodeType;

enum {
  EDGE_ELEMENT = 1,
  EDGE_PROPERTY = 2,
  NODE_FIELD_COUNT = 7,
};

static const char meta[] =
    "{\"node_fields\":[\"type\",\"name\",\"id\",\"self_size\",\"edge_count\",\"trace_node_id\","
    "\"detachedness\"],\n"
    "\"node_types\":[[\"hidden\",\"array\",\"string\",\"object\",\"code\",\"closure\",\"regexp\","
    "\"number\",\"native\",\"synthetic\",\"concatenated string\",\"sliced string\",\"symbol\","
    "\"bigint\"],\"string\",\"number\",\"number\",\"number\",\"number\",\"number\"],\n"
    "\"edge_fields\":[\"type\",\"name_or_index\",\"to_node\"],\n"
    "\"edge_types\":[[\"context\",\"element\",\"property\",\"internal\",\"hidden\",\"shortcut\","
    "\"weak\"],\"string_or_number\",\"node\"],\n"
    "\"trace_function_info_fields\":[],\"trace_node_fields\":[],\"sample_fields\":[],"
    "\"location_fields\":[\"object_index\",\"script_id\",\"line\",\"column\"]}";

// Roots are plain objects, since Chrome measures distances from the first that is not synthetic.
static NodeType node_type(const HeapCensus *heap, size_t index) {
  const HeapObject *object = &heap->objects.items[index];
  const HeapTerm *term = &heap->terms.items[object->term];
  if (index == 0)
    return NODE_SYNTHETIC;
  if (term->kind == TERM_TYPE && strcmp(term->name, "string") == 0)
    return NODE_STRING;
  if (term->kind == TERM_TYPE && strcmp(term->name, "code") == 0)
    return NODE_CODE;
  return term->kind == TERM_CLOSURE ? NODE_CLOSURE : NODE_OBJECT;
}

static void write_nodes(Export *export, const uint32_t *edge_counts) {
  const HeapCensus *heap = &export->profile->heap;
  size_t next_text = heap->terms.count;
  begin_json_array(export);
  for (size_t i = 0; i < heap->objects.count; i++) {
    const HeapObject *object = &heap->objects.items[i];
    begin_json_item(export);
    // V8 gives its own objects odd ids.
    WRITE_FORMATTED(export, "%d,%zu,%zu,%" PRIu64 ",%u,0,0", node_type(heap, i),
                    object->text == NO_INDEX ? object->term : next_text++, 2 * i + 1, object->bytes,
                    edge_counts[i]);
  }
  end_json_array(export);
}

// This changes the counts.
static void write_edges(Export *export, uint32_t *edge_counts) {
  const HeapCensus *heap = &export->profile->heap;
  uint32_t *next_place = edge_counts;
  for (uint32_t i = 0, start = 0; i < heap->objects.count; i++) {
    start += edge_counts[i];
    next_place[i] = start - edge_counts[i];
  }
  uint32_t *order = SCRATCH(export->vm, uint32_t, heap->references.count);
  for (uint32_t i = 0; i < heap->references.count; i++)
    order[next_place[heap->references.items[i].source]++] = i;

  begin_json_array(export);
  for (size_t i = 0; i < heap->references.count; i++) {
    const Reference *reference = &heap->references.items[order[i]];
    bool is_named = reference->term != NO_INDEX;
    begin_json_item(export);
    WRITE_FORMATTED(export, "%d,%u,%" PRIu64, is_named ? EDGE_PROPERTY : EDGE_ELEMENT,
                    is_named ? reference->term : reference->index,
                    (uint64_t)reference->target * NODE_FIELD_COUNT);
  }
  end_json_array(export);
}

static void write_strings(Export *export) {
  Vm *vm = export->vm;
  const HeapCensus *heap = &export->profile->heap;
  begin_json_array(export);
  for (const HeapTerm *term = heap->terms.items; term < heap->terms.items + heap->terms.count;
       term++) {
    const char *place = term_place(vm, export->profile, term);
    begin_json_item(export);
    write_json(export, json_sprintf("%s%s%s", term_label(vm, term).text, *place ? " " : "", place));
  }
  for (size_t i = 0; i < heap->objects.count; i++) {
    if (heap->objects.items[i].text == NO_INDEX)
      continue;
    begin_json_item(export);
    write_json(export, json_string(heap->texts.bytes + heap->objects.items[i].text));
  }
  end_json_array(export);
}

static void write_snapshot(Export *export) {
  const HeapCensus *heap = &export->profile->heap;
  uint32_t *edge_counts = SCRATCH(export->vm, uint32_t, heap->objects.count);
  for (size_t i = 0; i < heap->references.count; i++)
    edge_counts[heap->references.items[i].source]++;
  WRITE_FORMATTED(export,
                  "{\"snapshot\":{\"meta\":%s,\n\"node_count\":%zu,\"edge_count\":%zu,"
                  "\"trace_function_count\":0},\n\"nodes\":",
                  meta, heap->objects.count, heap->references.count);
  write_nodes(export, edge_counts);
  write_text(export, ",\n\"edges\":");
  write_edges(export, edge_counts);
  write_text(export, ",\n\"trace_function_infos\":[],\n\"trace_tree\":[],\n\"samples\":[],\n"
                     "\"locations\":[],\n\"strings\":");
  write_strings(export);
  write_text(export, "}\n");
}

const Format heapsnapshot_format = {write_snapshot, CONTENT_OBJECTS, MEASURE_BYTES,
                                    .is_binary = false};
