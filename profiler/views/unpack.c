// Every file and folder is made new, by one name, in a folder that is held open. Only the names of
// zones come from the profile, and they are escaped.

#include "profiler/views/unpack.h"

#include "profiler/views/code_text.h"
#include "profiler/views/view.h"
#include "vm/api/run.h"
#include "vm/api/values.h"

#include <errno.h>
#include <fcntl.h>
#include <inttypes.h>
#include <stdio.h>
#include <sys/stat.h>
#include <unictype.h>
#include <unistd.h>
#include <unistr.h>

enum {
  ZONE_NAME_BYTES = 160, // A file's name is cut here, well short of NAME_MAX.
  DEEPEST_INDENT = 32,
};

typedef struct Folder {
  int descriptor;
  const char *path; // For messages.
} Folder;

typedef struct Decoder {
  CodePrinter printer; // Its port is the file being written.
  UnitRows units;
  Cost *const *bytecode_costs;
  const UnitRow *unit; // The one being written.
} Decoder;

__attribute__((format(printf, 2, 3))) static void put(Decoder *decoder, const char *format, ...) {
  Vm *vm = decoder->printer.vm;
  va_list arguments;
  va_start(arguments, format);
  const char *text = scratch_vprintf(vm, format, arguments);
  va_end(arguments);
  port_write_c(vm, decoder->printer.port, text);
}

// Files.

static const char *path_in(Vm *vm, Folder folder, const char *name) {
  return scratch_printf(vm, "%s/%s", folder.path, name);
}

static bool is_taken(Folder folder, const char *name) {
  struct stat status;
  return fstatat(folder.descriptor, name, &status, AT_SYMLINK_NOFOLLOW) == 0;
}

static Folder make_folder(Vm *vm, Folder parent, const char *name) {
  Folder folder = {-1, path_in(vm, parent, name)};
  if (mkdirat(parent.descriptor, name, S_IRWXU) == 0)
    folder.descriptor =
        openat(parent.descriptor, name, O_RDONLY | O_DIRECTORY | O_NOFOLLOW | O_CLOEXEC);
  if (folder.descriptor < 0)
    raise_file_error(vm, "create", folder.path, errno);
  return folder;
}

static void begin_file(Decoder *decoder, Folder folder, const char *name) {
  Vm *vm = decoder->printer.vm;
  const char *path = path_in(vm, folder, name);
  decoder->printer.port = as_port(open_memory_output(vm, PORT_TEXTUAL));
  int descriptor =
      openat(folder.descriptor, name, O_WRONLY | O_CREAT | O_EXCL | O_CLOEXEC, S_IRUSR | S_IWUSR);
  if (descriptor < 0)
    raise_file_error(vm, "create", path, errno);
  port_adopt(vm, decoder->printer.port, path, descriptor);
}

// A port would keep its buffer until a collection, and none comes while thousands are written.
static void end_file(Decoder *decoder) {
  Port *port = decoder->printer.port;
  port_close(decoder->printer.vm, port);
  free(port->buffer);
  port->buffer = NULL;
  port->capacity = 0;
}

typedef struct TextFile {
  const char *name;
  void (*write)(Decoder *decoder);
} TextFile;

static void write_files(Decoder *decoder, Folder folder, const TextFile *files, size_t count) {
  for (size_t i = 0; i < count; i++) {
    begin_file(decoder, folder, files[i].name);
    files[i].write(decoder);
    end_file(decoder);
  }
}

// A unit.

static void write_name(Decoder *decoder) {
  put(decoder, "%s\n", unit_title(decoder->printer.vm, decoder->printer.profile, decoder->unit));
}

static void write_contour(Decoder *decoder) {
  Vm *vm = decoder->printer.vm;
  const Profile *profile = decoder->printer.profile;
  const UnitListing *listing = decoder->unit->listing;
  write_name(decoder);
  for (size_t i = 0; i < listing->contour.count; i++) {
    const ContourLine *call = &listing->contour.items[i];
    put(decoder, "%*s%s  called at %s\n",
        2 * (call->depth < DEEPEST_INDENT ? (int)call->depth : DEEPEST_INDENT), "",
        procedure_label(vm, &profile->procedures.items[call->procedure]).text,
        code_place(vm, profile, call->position));
  }
}

static bool is_inlined_earlier(const UnitListing *listing, size_t index) {
  uint32_t clause = listing->contour.items[index].clause;
  for (size_t i = 0; i < index; i++) {
    if (listing->contour.items[i].clause == clause)
      return true;
  }
  return clause == listing->clause;
}

static void write_clause(Decoder *decoder, uint32_t index, const char *heading) {
  CodePrinter *printer = &decoder->printer;
  if (index == NO_INDEX)
    return;
  const Clause *clause = &printer->profile->listings.clauses.items[index];
  put(decoder, "%s %s\n", heading,
      procedure_title(printer->vm, printer->profile, clause->procedure));
  print_cost_heading(printer);
  print_bytecode(printer, clause, decoder->bytecode_costs[index]);
}

static void write_bytecode(Decoder *decoder) {
  const UnitListing *listing = decoder->unit->listing;
  write_clause(decoder, listing->clause, "Bytecode of");
  for (size_t i = 0; i < listing->contour.count; i++) {
    if (!is_inlined_earlier(listing, i))
      write_clause(decoder, listing->contour.items[i].clause, "\nInlined bytecode of");
  }
}

static void write_ir(Decoder *decoder) {
  Vm *vm = decoder->printer.vm;
  const UnitListing *listing = decoder->unit->listing;
  for (size_t i = 0; i < listing->ir.count; i++) {
    const IrLine *line = &listing->ir.items[i];
    if (line->text[0] == ' ')
      put(decoder, "%-48s  ; %s\n", safe_text(vm, line->text),
          code_place(vm, decoder->printer.profile, line->position));
    else
      put(decoder, "%s\n", safe_text(vm, line->text));
  }
}

static void write_machine_code(Decoder *decoder) {
  print_cost_heading(&decoder->printer);
  print_machine_code(&decoder->printer, decoder->unit);
}

static void write_exits(Decoder *decoder) {
  const UnitListing *listing = decoder->unit->listing;
  for (size_t i = 0; i < listing->exits.count; i++)
    put(decoder, "%4zu  %04X  if %s\n", i, listing->exits.items[i].offset,
        safe_text(decoder->printer.vm, listing->exits.items[i].condition));
}

static const TextFile unit_files[] = {
    {"name.txt", write_name}, {"contour.txt", write_contour},    {"bytecode.txt", write_bytecode},
    {"ir.txt", write_ir},     {"mcode.txt", write_machine_code}, {"exits.txt", write_exits},
};

static void write_units(Decoder *decoder, Folder units) {
  Vm *vm = decoder->printer.vm;
  for (size_t i = 0; i < decoder->units.count; i++) {
    decoder->unit = &decoder->units.items[i];
    if (!decoder->unit->listing)
      continue;
    Folder folder = make_folder(vm, units, scratch_printf(vm, "%u", decoder->unit->number));
    write_files(decoder, folder, unit_files, COUNT_OF(unit_files));
    close(folder.descriptor);
  }
}

// Zones.

static bool is_plain(ucs4_t character, bool is_first) {
  return uc_is_alnum(character) || character == '_' ||
         (!is_first && (character == '-' || character == '.'));
}

// Any other character is written as %XX for each byte.
static const char *escaped_name(Vm *vm, const char *name) {
  Sink text = scratch_sink(vm);
  const uint8_t *at = (const uint8_t *)name;
  for (const uint8_t *end = at + strlen(name); at < end && text.length < ZONE_NAME_BYTES;) {
    ucs4_t character;
    const uint8_t *next = at + u8_mbtouc(&character, at, end - at);
    bool plain = is_plain(character, text.length == 0);
    for (; at < next; at++)
      sink_printf(&text, plain ? "%c" : "%%%02X", *at);
  }
  return text.length > 0 ? sink_text(&text) : "%";
}

// Names can meet by being cut, or on a file system that ignores case. No name has a ~ of its own.
static const char *zone_file_name(Vm *vm, Folder folder, const char *zone, ZoneId id) {
  const char *stem = escaped_name(vm, zone);
  const char *name = scratch_printf(vm, "%s.txt", stem);
  return is_taken(folder, name) ? scratch_printf(vm, "%s~%u.txt", stem, id) : name;
}

static void write_zones(Decoder *decoder, Folder folder) {
  Vm *vm = decoder->printer.vm;
  const Profile *profile = decoder->printer.profile;
  const UnitRows *zones = unit_rows_by_zone(vm, profile, decoder->units);
  for (ZoneId id = 0; id < profile->timeline.zones.count; id++) {
    const char *name = profile->timeline.zones.items[id];
    Cost cost = {0};
    for (size_t i = 0; i < zones[id].count; i++)
      cost_add(&cost, zones[id].items[i].sum.cost);
    begin_file(decoder, folder, zone_file_name(vm, folder, name, id));
    print_unit_table(&decoder->printer, zones[id].items, zones[id].count, cost.nanoseconds);
    put(decoder, "---\nZone %s: %" PRIu64 " samples, %.2f%% of the time\n",
        name_label(vm, name).text, cost.samples, percent_of_total(profile, cost.nanoseconds));
    end_file(decoder);
  }
}

// The log.

static void write_event(Decoder *decoder, const JitEvent *event) {
  Vm *vm = decoder->printer.vm;
  bool is_exit = event->kind == JIT_DEOPTIMIZED;
  put(decoder, "%10s  %-11s %6s %5s %7s  %s: %s\n",
      event->time ? scratch_printf(vm, "%.6f", to_seconds(event->time)) : "before",
      jit_event_name(event->kind), event->unit ? scratch_printf(vm, "%u", event->unit) : "-",
      is_exit ? scratch_printf(vm, "%u", event->exit) : "-",
      is_exit ? scratch_printf(vm, "%" PRIu64, event->count) : "-",
      procedure_title(vm, decoder->printer.profile, event->procedure),
      safe_text(vm, event->reason));
}

static void write_events(Decoder *decoder, bool aborts_only) {
  const Listings *listings = &decoder->printer.profile->listings;
  put(decoder, "   seconds  event         unit  exit   times  procedure and reason\n");
  for (size_t i = 0; i < listings->log.count; i++) {
    const JitEvent *event = &listings->log.items[i];
    if (!aborts_only || event->kind == JIT_REFUSED || event->kind == JIT_DEOPTIMIZED)
      write_event(decoder, event);
  }
}

static void write_aborts(Decoder *decoder) {
  write_events(decoder, true);
}

static void write_log(Decoder *decoder) {
  write_events(decoder, false);
}

// The whole.

static void write_summary(Decoder *decoder) {
  const CodePrinter *printer = &decoder->printer;
  Report report = {.profile = printer->profile,
                   .selection = EVERYTHING,
                   .subject = VALUE_FALSE,
                   .limit = SIZE_MAX,
                   .port = printer->port,
                   .from_shell = true};
  print_report(printer->vm, report, DEFAULT_VIEW);
}

static const TextFile top_files[] = {
    {"summary.txt", write_summary},
    {"aborts.txt", write_aborts},
    {"log.txt", write_log},
};

static const struct {
  const char *name;
  void (*write)(Decoder *decoder, Folder folder);
} top_folders[] = {
    {"profile", write_zones},
    {"units", write_units},
};

static void check_free(Vm *vm, Folder folder, const char *name) {
  if (is_taken(folder, name))
    raise_error(vm, ERROR_FILE, VALUE_NULL,
                "cannot decode into %s: it already has %s; remove that, or name another folder",
                folder.path, name);
}

static Folder open_destination(Vm *vm, const char *path) {
  if (mkdir(path, S_IRWXU) != 0 && errno != EEXIST)
    raise_file_error(vm, "create", path, errno);
  Folder folder = {open(path, O_RDONLY | O_DIRECTORY | O_CLOEXEC), path};
  if (folder.descriptor < 0)
    raise_file_error(vm, "decode into", path, errno);
  for (size_t i = 0; i < COUNT_OF(top_files); i++)
    check_free(vm, folder, top_files[i].name);
  for (size_t i = 0; i < COUNT_OF(top_folders); i++)
    check_free(vm, folder, top_folders[i].name);
  return folder;
}

void decode_profile(Vm *vm, const Profile *profile, const char *folder) {
  const bool *all = selected_contexts(vm, profile, EVERYTHING);
  Decoder decoder = {code_printer(vm, NULL, profile, SIZE_MAX), unit_rows(vm, profile, all),
                     .bytecode_costs = bytecode_costs(vm, profile, all)};
  Folder top = open_destination(vm, folder);
  write_files(&decoder, top, top_files, COUNT_OF(top_files));
  for (size_t i = 0; i < COUNT_OF(top_folders); i++) {
    Folder inner = make_folder(vm, top, top_folders[i].name);
    top_folders[i].write(&decoder, inner);
    close(inner.descriptor);
  }
  close(top.descriptor);
}
