// pprof's format, for `go tool pprof`, Pyroscope and Parca; pprof.proto describes it.
//
// Protobuf messages that follow one another read as one, with their repeated fields joined. So
// each string, location and sample goes out as a Profile of its own, and no more is in memory.

#include "profiler/export/names.h"
#include "profiler/export/pprof.pb-c.h"
#include "profiler/export/stacks.h"
#include "vm/object/scratch_text.h"

#define ZLIB_CONST
#include <zlib.h>

enum {
  GZIP_WINDOW_BITS = MAX_WBITS + 16,
  CHUNK_BYTES = 1 << 14,
  MAPPING_ID = 1,
};

typedef struct Writer {
  ProtobufCBuffer buffer; // It appends to the gzip stream.
  z_stream gzip;
  Export *export;
  Measures measures;
  Stacks stacks;
  int64_t string_count;
} Writer;

// The stream.

static void *allocate_for_zlib(void *vm, unsigned count, unsigned size) {
  return heap_scratch(vm, (size_t)count * size);
}

static void deflate_input(Writer *writer, int flush) {
  uint8_t chunk[CHUNK_BYTES];
  do {
    writer->gzip.next_out = chunk;
    writer->gzip.avail_out = sizeof chunk;
    deflate(&writer->gzip, flush);
    port_write(writer->export->vm, writer->export->port, chunk, writer->gzip.next_out - chunk);
  } while (writer->gzip.avail_out == 0);
  writer->gzip.next_out = NULL;
}

static void append_bytes(ProtobufCBuffer *buffer, size_t length, const uint8_t *bytes) {
  Writer *writer = (Writer *)buffer;
  writer->gzip.next_in = bytes;
  writer->gzip.avail_in = (unsigned)length;
  deflate_input(writer, Z_NO_FLUSH);
}

// Writes one more element of a repeated field of the Profile.
#define APPEND(writer, field, element)                         \
  do {                                                         \
    Pprof__Profile piece = PPROF__PROFILE__INIT;               \
    __typeof__(*piece.field) only = (element);                 \
    piece.field = &only;                                       \
    piece.n_##field = 1;                                       \
    pprof__profile__pack_to_buffer(&piece, &(writer)->buffer); \
  } while (0)

static int64_t add_string(Writer *writer, const char *text) {
  APPEND(writer, strings, (char *)text);
  return writer->string_count++;
}

// Returns the first one's index.
static int64_t add_strings(Writer *writer, const char *const *texts, size_t count) {
  for (size_t i = 0; i < count; i++)
    add_string(writer, texts[i]);
  return writer->string_count - (int64_t)count;
}

// The header. Pyroscope and Parca know a profile by these names, which are Go's.

static Pprof__ValueType value_type(Writer *writer, const char *type, const char *unit) {
  Pprof__ValueType message = PPROF__VALUE_TYPE__INIT;
  message.type = add_string(writer, type);
  message.unit = add_string(writer, unit);
  return message;
}

static Pprof__ValueType sample_type(Writer *writer, Measure measure) {
  static const char *const names[][2] = {[MEASURE_TIME] = {"cpu", "nanoseconds"},
                                         [MEASURE_SAMPLES] = {"samples", "count"},
                                         [MEASURE_BYTES] = {"alloc_space", "bytes"},
                                         [MEASURE_OBJECTS] = {"alloc_objects", "count"}};
  bool is_wall = measure == MEASURE_TIME && writer->export->profile->mode == MODE_WALL;
  return value_type(writer, is_wall ? "wall" : names[measure][0], names[measure][1]);
}

static void write_header(Writer *writer) {
  const Export *export = writer->export;
  const Profile *profile = export->profile;
  Pprof__Profile header = PPROF__PROFILE__INIT;
  // Readers that do not know `default_sample_type` take the last one.
  for (size_t i = writer->measures.count; i-- > 0;) {
    Pprof__ValueType type = sample_type(writer, writer->measures.items[i]);
    APPEND(writer, sample_types, &type);
    header.default_sample_type = type.type;
  }

  bool is_memory = export->measure >= MEASURE_BYTES;
  Pprof__ValueType period_type =
      is_memory ? value_type(writer, "space", "bytes") : sample_type(writer, MEASURE_TIME);
  header.period_type = &period_type;
  if (is_memory)
    header.period =
        (int64_t)(export->total.of[MEASURE_BYTES] / profile->timeline.allocations.count);
  else if (profile->hz > 0)
    header.period = (int64_t)(NANOSECONDS_PER_SECOND / profile->hz);
  header.started_at = (int64_t)profile->started_at;
  header.duration = (int64_t)profile->elapsed;
  pprof__profile__pack_to_buffer(&header, &writer->buffer);

  if (profile->title)
    APPEND(writer, comments, add_string(writer, profile->title));
  if (profile->damage)
    APPEND(writer, comments,
           add_string(writer, scratch_printf(export->vm, "Partial: %s", profile->damage)));
}

// The code. A function's id is one more than its procedure's index.

static void write_mapping(Writer *writer) {
  Pprof__Mapping mapping = PPROF__MAPPING__INIT;
  mapping.id = MAPPING_ID;
  mapping.file = add_string(writer, "sonde");
  mapping.has_functions = mapping.has_files = mapping.has_lines = mapping.has_inlined_frames = true;
  APPEND(writer, mappings, &mapping);
}

static void write_functions(Writer *writer) {
  const Profile *profile = writer->export->profile;
  const char *const *names = procedure_names(writer->export, SPELLING_EXACT);
  for (size_t i = 0; i < profile->procedures.count; i++) {
    const Procedure *procedure = &profile->procedures.items[i];
    Pprof__Function function = PPROF__FUNCTION__INIT;
    function.id = i + 1;
    function.name = add_string(writer, names[i]);
    function.file = procedure->file ? add_string(writer, procedure->file) : 0;
    function.first_line = position_line(procedure->position);
    APPEND(writer, functions, &function);
  }
}

// For each stack, the id of the location that is its newest frame and those that it is inlined
// into. The id is the index of the first stack that ends so.
static const StackId *assign_locations(const Writer *writer) {
  const Stacks *stacks = &writer->stacks;
  StackId *ids = SCRATCH(writer->export->vm, StackId, stacks->nodes.count);
  IndexTable known = {0};
  for (StackId i = EMPTY_STACK + 1; i < stacks->nodes.count; i++) {
    const StackNode *node = &stacks->nodes.items[i];
    IndexKey key = {node->inlined ? ids[node->below] : 0,
                    (uint64_t)node->procedure << 32 | node->line};
    ids[i] = index_table_intern(&known, key, i);
  }
  index_table_free(&known);
  return ids;
}

static void write_locations(Writer *writer, const StackId *location_ids) {
  const StackNode *nodes = writer->stacks.nodes.items;
  size_t count = writer->stacks.nodes.count;
  Pprof__Line *lines = SCRATCH(writer->export->vm, Pprof__Line, count);
  Pprof__Location location = PPROF__LOCATION__INIT;
  location.mapping_id = MAPPING_ID;
  location.lines = SCRATCH(writer->export->vm, Pprof__Line *, count);
  for (location.id = EMPTY_STACK + 1; location.id < count; location.id++) {
    if (location_ids[location.id] != location.id)
      continue;
    location.n_lines = 0;
    for (const StackNode *node = &nodes[location.id];; node = &nodes[node->below]) {
      Pprof__Line *line = &lines[location.n_lines];
      pprof__line__init(line);
      line->function_id = node->procedure + 1;
      line->line = node->line;
      location.lines[location.n_lines++] = line;
      if (!node->inlined)
        break;
    }
    APPEND(writer, locations, &location);
  }
}

// The samples.

// One for each stack, zone and kind of work that were seen together.
typedef ARRAY(Observation) Sums;

static Sums sum_observations(const Writer *writer) {
  const Profile *profile = writer->export->profile;
  size_t stack_count = writer->stacks.nodes.count;
  Sums sums = {SCRATCH(writer->export->vm, Observation, stack_count), .capacity = stack_count};
  IndexTable known = {0};
  for (size_t i = 0; i < observation_count(profile); i++) {
    Observation observation = observation_at(profile, i);
    IndexKey key = {writer->stacks.of_context[observation.context],
                    (uint64_t)observation.zone << 32 | observation.work};
    uint32_t index = index_table_intern(&known, key, sums.count);
    if (index < sums.count)
      weight_add(&sums.items[index].weight, observation.weight);
    else
      SCRATCH_PUSH(writer->export->vm, sums, observation);
  }
  index_table_free(&known);
  return sums;
}

// Returns how many ids it wrote.
static size_t list_locations(const Writer *writer, StackId stack, const StackId *location_ids,
                             uint64_t *list) {
  size_t count = 0;
  for (bool is_listed = false; stack != EMPTY_STACK;) {
    if (!is_listed)
      list[count++] = location_ids[stack];
    is_listed = writer->stacks.nodes.items[stack].inlined;
    stack = writer->stacks.nodes.items[stack].below;
  }
  return count;
}

static void write_samples(Writer *writer, const StackId *location_ids) {
  const Timeline *timeline = &writer->export->profile->timeline;
  Pprof__Label zone = PPROF__LABEL__INIT;
  Pprof__Label activity = PPROF__LABEL__INIT;
  zone.key = add_string(writer, "zone");
  activity.key = add_string(writer, "activity");
  int64_t first_zone =
      add_strings(writer, (const char *const *)timeline->zones.items, timeline->zones.count);
  int64_t first_work = add_strings(writer, work_names, WORK_COUNT);

  int64_t values[MEASURE_COUNT];
  Pprof__Sample sample = PPROF__SAMPLE__INIT;
  sample.location_ids = SCRATCH(writer->export->vm, uint64_t, writer->stacks.nodes.count);
  sample.values = values;
  sample.n_values = writer->measures.count;
  sample.labels = (Pprof__Label *[]){&zone, &activity};
  Sums sums = sum_observations(writer);
  for (size_t index = 0; index < sums.count; index++) {
    const Observation *sum = &sums.items[index];
    sample.n_location_ids = list_locations(writer, writer->stacks.of_context[sum->context],
                                           location_ids, sample.location_ids);
    for (size_t i = 0; i < sample.n_values; i++)
      values[sample.n_values - 1 - i] = (int64_t)sum->weight.of[writer->measures.items[i]];
    zone.text = first_zone + sum->zone;
    activity.text = first_work + sum->work;
    sample.n_labels = sum->work == WORK_COUNT ? 1 : 2;
    APPEND(writer, samples, &sample);
  }
}

static void write_pprof(Export *export) {
  // The stream's memory is scratch, so it needs no deflateEnd().
  Writer writer = {{append_bytes},
                   {.zalloc = allocate_for_zlib, .opaque = export->vm},
                   export,
                   present_measures(export),
                   .stacks = merge_stacks(export, STACKS_OF_LINES)};
  if (deflateInit2(&writer.gzip, Z_DEFAULT_COMPRESSION, Z_DEFLATED, GZIP_WINDOW_BITS, MAX_MEM_LEVEL,
                   Z_DEFAULT_STRATEGY) != Z_OK)
    fatal("zlib would not start");
  add_string(&writer, "");
  write_header(&writer);
  write_mapping(&writer);
  write_functions(&writer);
  const StackId *location_ids = assign_locations(&writer);
  write_locations(&writer, location_ids);
  write_samples(&writer, location_ids);
  deflate_input(&writer, Z_FINISH);
}

const Format pprof_format = {write_pprof, CONTENT_STACKS, MEASURE_TIME, .is_binary = true};
