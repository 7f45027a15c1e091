// pprof's format, for `go tool pprof`, Pyroscope and Parca; pprof.proto describes it.
//
// Protobuf messages that follow one another read as one, with their repeated fields joined. So
// each string, location and sample goes out as a Profile of its own, and no more is in memory.
//
// The servers ask more than the format does. Parca wants the ids in each table to be 1, 2, 3...
// Pyroscope files a profile under one kind, so time and allocation are never in the same file; and
// it has limits, to which the file is fitted by writing it to nowhere first.

#include "profiler/analysis/threads.h"
#include "profiler/export/names.h"
#include "profiler/export/pprof.pb-c.h"
#include "profiler/export/stack_sums.h"
#include "vm/api/values.h"

#include <unistr.h>

#define ZLIB_CONST
#include <zlib.h>

enum {
  GZIP_WINDOW_BITS = MAX_WBITS + 16,
  CHUNK_BYTES = 1 << 14,
  MAPPING_ID = 1,

  // Pyroscope's defaults. It cuts a longer string at any byte, and then refuses what is not UTF-8.
  MOST_SAMPLES = 16000,
  MOST_UNPACKED_BYTES = 4 << 20,
  MOST_STRING_BYTES = 65535,
};

// The ids that have been given out. Only what some sample uses is written, at its first use.
typedef struct Ids {
  uint64_t *of; // 0 for none.
  size_t capacity;
  uint64_t count;
} Ids;

typedef struct Writer {
  ProtobufCBuffer buffer; // It appends to the gzip stream, or only counts.
  z_stream gzip;
  Export *export;
  Measures measures;
  const char *const *names; // Of the procedures.
  Stacks stacks;
  const StackId *first_alike; // See find_alike_locations().
  StackSums sums;
  size_t unmerged_count; // Of the sums.

  // Room for any one stack.
  Pprof__Line *lines;
  Pprof__Line **line_pointers;
  uint64_t *location_list;

  // These start afresh each time that the profile is written.
  size_t unpacked_bytes;
  int64_t string_count;
  Ids functions; // By procedure.
  Ids locations; // By the stacks of `first_alike`.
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
    port_write_bytes(writer->export->vm, writer->export->port, chunk,
                     writer->gzip.next_out - chunk);
  } while (writer->gzip.avail_out == 0);
  writer->gzip.next_out = NULL;
}

static void append_bytes(ProtobufCBuffer *buffer, size_t length, const uint8_t *bytes) {
  Writer *writer = (Writer *)buffer;
  writer->gzip.next_in = bytes;
  writer->gzip.avail_in = (unsigned)length;
  deflate_input(writer, Z_NO_FLUSH);
}

static void count_bytes(ProtobufCBuffer *buffer, size_t length, UNUSED const uint8_t *bytes) {
  ((Writer *)buffer)->unpacked_bytes += length;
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
  if (strlen(text) > MOST_STRING_BYTES) {
    const char *broken = (const char *)u8_check((const uint8_t *)text, MOST_STRING_BYTES);
    int length = broken ? (int)(broken - text) : MOST_STRING_BYTES;
    text = scratch_printf(writer->export->vm, "%.*s", length, text);
  }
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
  if (writer->export->profile->mode == MODE_HEAP)
    return value_type(writer, measure == MEASURE_BYTES ? "inuse_space" : "inuse_objects",
                      names[measure][1]);
  bool is_wall = measure == MEASURE_TIME && writer->export->profile->mode == MODE_WALL;
  return value_type(writer, is_wall ? "wall" : names[measure][0], names[measure][1]);
}

static bool is_of_memory(Measure measure) {
  return measure >= MEASURE_BYTES;
}

// The first, and those of its kind. A server wants the same ones each time, even if they are 0.
static Measures related_measures(const Export *export) {
  Measures related = {{export->measure}, 1};
  for (Measure measure = 0; measure < MEASURE_COUNT; measure++)
    if (measure != export->measure && is_of_memory(measure) == is_of_memory(export->measure))
      related.items[related.count++] = measure;
  return related;
}

// Null if no stacks were merged.
static const char *merging_note(const Writer *writer) {
  if (writer->sums.list.count == writer->unmerged_count)
    return NULL;
  return scratch_printf(writer->export->vm,
                        "%zu stacks were merged into %zu, to be within Pyroscope's limits",
                        writer->unmerged_count, writer->sums.list.count);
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

  bool is_memory = is_of_memory(export->measure);
  Pprof__ValueType period_type =
      is_memory ? value_type(writer, "space", "bytes") : sample_type(writer, MEASURE_TIME);
  header.period_type = &period_type;
  size_t allocations = profile->timeline.allocations.count;
  if (is_memory)
    header.period = allocations > 0 ? (int64_t)(export->total.of[MEASURE_BYTES] / allocations) : 1;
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
  const char *note = merging_note(writer);
  if (note)
    APPEND(writer, comments, add_string(writer, note));
}

// The code.

static Ids make_ids(Vm *vm, size_t capacity) {
  return (Ids){SCRATCH(vm, uint64_t, capacity), capacity, 0};
}

static void forget_ids(Ids *ids) {
  memset(ids->of, 0, ids->capacity * sizeof *ids->of);
  ids->count = 0;
}

static void write_mapping(Writer *writer) {
  Pprof__Mapping mapping = PPROF__MAPPING__INIT;
  mapping.id = MAPPING_ID;
  mapping.file = add_string(writer, "sonde");
  mapping.has_functions = mapping.has_files = mapping.has_lines = mapping.has_inlined_frames = true;
  APPEND(writer, mappings, &mapping);
}

static uint64_t function_id(Writer *writer, ProcedureId index) {
  if (writer->functions.of[index])
    return writer->functions.of[index];
  const Procedure *procedure = &writer->export->profile->procedures.items[index];
  Pprof__Function function = PPROF__FUNCTION__INIT;
  function.id = writer->functions.of[index] = ++writer->functions.count;
  function.name = add_string(writer, writer->names[index]);
  function.file = procedure->file ? add_string(writer, procedure->file) : 0;
  function.first_line = position_line(procedure->position);
  APPEND(writer, functions, &function);
  return function.id;
}

// A stack's location is its newest frame and those that it is inlined into. For each stack, this
// gives the first that has the same location.
static const StackId *find_alike_locations(Vm *vm, const Stacks *stacks) {
  StackId *first = SCRATCH(vm, StackId, stacks->nodes.count);
  Map known = {0};
  for (StackId i = EMPTY_STACK + 1; i < stacks->nodes.count; i++) {
    const StackNode *node = &stacks->nodes.items[i];
    IndexKey key = {node->inlined ? first[node->below] : 0,
                    (uint64_t)node->procedure << 32 | node->line};
    first[i] = map_intern(&known, key, i);
  }
  map_free(&known);
  return first;
}

static uint64_t location_id(Writer *writer, StackId stack) {
  uint64_t *id = &writer->locations.of[writer->first_alike[stack]];
  if (*id)
    return *id;
  Pprof__Location location = PPROF__LOCATION__INIT;
  location.id = *id = ++writer->locations.count;
  location.mapping_id = MAPPING_ID;
  location.lines = writer->line_pointers;
  const StackNode *nodes = writer->stacks.nodes.items;
  for (const StackNode *node = &nodes[stack];; node = &nodes[node->below]) {
    Pprof__Line *line = &writer->lines[location.n_lines];
    pprof__line__init(line);
    line->function_id = function_id(writer, node->procedure);
    line->line = node->line;
    location.lines[location.n_lines++] = line;
    if (!node->inlined)
      break;
  }
  APPEND(writer, locations, &location);
  return *id;
}

// The samples.

// Fills `location_list`, and returns its length.
static size_t list_locations(Writer *writer, StackId stack) {
  size_t count = 0;
  for (bool is_listed = false; stack != EMPTY_STACK;) {
    if (!is_listed)
      writer->location_list[count++] = location_id(writer, stack);
    is_listed = writer->stacks.nodes.items[stack].inlined;
    stack = writer->stacks.nodes.items[stack].below;
  }
  return count;
}

static void write_samples(Writer *writer) {
  const Timeline *timeline = &writer->export->profile->timeline;
  Pprof__Label zone = PPROF__LABEL__INIT;
  Pprof__Label activity = PPROF__LABEL__INIT;
  zone.key = add_string(writer, "zone");
  activity.key = add_string(writer, "activity");
  int64_t first_zone =
      add_strings(writer, (const char *const *)timeline->zones.items, timeline->zones.count);
  int64_t first_work = add_strings(writer, work_names, WORK_COUNT);

  Pprof__Label thread = PPROF__LABEL__INIT;
  thread.key = has_threads(timeline) ? add_string(writer, "thread") : 0;
  const int64_t first_thread = (int64_t)writer->string_count;
  for (size_t i = 0; thread.key && i < timeline->threads.count; i++)
    add_string(writer, thread_title(writer->export->vm, &timeline->threads.items[i]));
  Pprof__Label *labels[] = {&thread, &zone, &activity};

  int64_t values[MEASURE_COUNT];
  Pprof__Sample sample = PPROF__SAMPLE__INIT;
  sample.location_ids = writer->location_list;
  sample.values = values;
  sample.n_values = writer->measures.count;
  sample.labels = labels + !thread.key;
  for (size_t index = 0; index < writer->sums.list.count; index++) {
    const StackSum *sum = &writer->sums.list.items[index];
    sample.n_location_ids = list_locations(writer, sum->stack);
    for (size_t i = 0; i < sample.n_values; i++)
      values[sample.n_values - 1 - i] = (int64_t)sum->weight.of[writer->measures.items[i]];
    zone.text = first_zone + sum->zone;
    activity.text = first_work + sum->work;
    thread.text = first_thread + sum->thread;
    sample.n_labels = COUNT_OF(labels) - !thread.key - (sum->work == WORK_COUNT);
    APPEND(writer, samples, &sample);
  }
}

// The whole.

static void write_profile(Writer *writer) {
  writer->unpacked_bytes = 0;
  writer->string_count = 0;
  forget_ids(&writer->functions);
  forget_ids(&writer->locations);
  add_string(writer, "");
  write_header(writer);
  write_mapping(writer);
  write_samples(writer);
}

static bool is_within_limits(Writer *writer) {
  if (writer->sums.list.count > MOST_SAMPLES)
    return false;
  writer->buffer.append = count_bytes;
  write_profile(writer);
  return writer->unpacked_bytes <= MOST_UNPACKED_BYTES;
}

static void prepare_writer(Writer *writer, Export *export) {
  Vm *vm = export->vm;
  *writer = (Writer){.gzip = {.zalloc = allocate_for_zlib, .opaque = vm},
                     .export = export,
                     .measures = related_measures(export),
                     .names = procedure_names(export, SPELLING_EXACT),
                     .stacks = merge_stacks(export, STACKS_OF_LINES)};
  size_t stack_count = writer->stacks.nodes.count;
  writer->first_alike = find_alike_locations(vm, &writer->stacks);
  writer->sums = sum_stacks(export, &writer->stacks,
                            is_of_memory(export->measure) ? MEASURE_BYTES : MEASURE_TIME);
  writer->unmerged_count = writer->sums.list.count;
  writer->lines = SCRATCH(vm, Pprof__Line, stack_count);
  writer->line_pointers = SCRATCH(vm, Pprof__Line *, stack_count);
  writer->location_list = SCRATCH(vm, uint64_t, stack_count);
  writer->functions = make_ids(vm, export->profile->procedures.count);
  writer->locations = make_ids(vm, stack_count);
}

static void write_pprof(Export *export) {
  Vm *vm = export->vm;
  Writer writer;
  prepare_writer(&writer, export);
  while (!export->is_exact && writer.sums.list.count > 1 && !is_within_limits(&writer))
    merge_light_sums(vm, &writer.sums);
  const char *note = merging_note(&writer);
  if (note)
    port_printf(vm, standard_error(vm), "sonde: note: %s; export --exact keeps them all\n", note);

  // The stream's memory is scratch, so it needs no deflateEnd().
  if (deflateInit2(&writer.gzip, Z_DEFAULT_COMPRESSION, Z_DEFLATED, GZIP_WINDOW_BITS, MAX_MEM_LEVEL,
                   Z_DEFAULT_STRATEGY) != Z_OK)
    fatal("zlib would not start");
  writer.buffer.append = append_bytes;
  write_profile(&writer);
  deflate_input(&writer, Z_FINISH);
}

const Format pprof_format = {write_pprof, CONTENT_STACKS, MEASURE_TIME, .is_binary = true};
