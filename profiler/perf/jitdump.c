// The records of a jitdump, in this machine's byte order.
#include "profiler/perf/jitdump.h"

#include "vm/base/clock.h"
#include "vm/base/reserved.h"

#include <link.h>
#include <string.h>
#include <sys/mman.h>
#include <unistd.h>

enum {
  MAGIC = 0x4A695444,
  VERSION = 1,
};

typedef struct FileHeader {
  uint32_t magic;
  uint32_t version;
  uint32_t bytes;
  uint32_t machine;
  uint32_t padding;
  uint32_t process;
  uint64_t time;
  uint64_t flags;
} FileHeader;

typedef enum RecordKind {
  RECORD_LOAD = 0,
  RECORD_LINES = 2,
} RecordKind;

typedef struct RecordHeader {
  uint32_t kind;
  uint32_t bytes; // With this header.
  uint64_t time;
} RecordHeader;

// Its name follows, and then its code.
typedef struct LoadRecord {
  RecordHeader header;
  uint32_t process;
  uint32_t thread;
  uint64_t virtual_address;
  uint64_t address;
  uint64_t length;
  uint64_t image;
} LoadRecord;

// Its entries follow, each with the name of its file.
typedef struct LinesRecord {
  RecordHeader header;
  uint64_t address;
  uint64_t count;
} LinesRecord;

typedef struct LineEntry {
  uint64_t address;
  uint32_t line;
  uint32_t discriminator;
} LineEntry;

// The linker's name for this program's own header.
// NOLINTNEXTLINE(bugprone-reserved-identifier,cert-dcl37-c,cert-dcl51-cpp)
extern const ElfW(Ehdr) __ehdr_start;

// perf sorts by time, and the order of mappings matters, so no two records share one.
static uint64_t next_time(Jitdump *dump) {
  uint64_t now = clock_nanoseconds(CLOCK_MONOTONIC);
  dump->last_time = now > dump->last_time ? now : dump->last_time + 1;
  return dump->last_time;
}

static RecordHeader record_header(Jitdump *dump, RecordKind kind, size_t bytes) {
  return (RecordHeader){kind, (uint32_t)bytes, next_time(dump)};
}

bool jitdump_open(Jitdump *dump, FILE *file) {
  *dump = (Jitdump){.file = file};
  FileHeader header = {MAGIC,
                       VERSION,
                       sizeof header,
                       __ehdr_start.e_machine,
                       .process = (uint32_t)getpid(),
                       .time = next_time(dump)};
  fwrite(&header, sizeof header, 1, file);
  // perf learns of the file only by seeing it mapped as code.
  void *marker = mmap(NULL, sizeof header, PROT_READ | PROT_EXEC, MAP_PRIVATE, fileno(file), 0);
  dump->marker = marker == MAP_FAILED ? NULL : marker;
  return dump->marker != NULL;
}

void jitdump_close(Jitdump *dump) {
  if (dump->marker)
    munmap(dump->marker, sizeof(FileHeader));
  if (dump->file) {
    release_descriptor(fileno(dump->file));
    fclose(dump->file);
  }
  *dump = (Jitdump){0};
}

static void write_text(Jitdump *dump, const char *text) {
  fwrite(text, strlen(text) + 1, 1, dump->file);
}

static void write_lines(Jitdump *dump, const DumpedCode *code) {
  size_t bytes = sizeof(LinesRecord);
  for (size_t i = 0; i < code->line_count; i++)
    bytes += sizeof(LineEntry) + strlen(code->lines[i].file) + 1;
  LinesRecord record = {record_header(dump, RECORD_LINES, bytes), code->address, code->line_count};
  fwrite(&record, sizeof record, 1, dump->file);
  for (size_t i = 0; i < code->line_count; i++) {
    LineEntry entry = {code->lines[i].address, code->lines[i].line, 0};
    fwrite(&entry, sizeof entry, 1, dump->file);
    write_text(dump, code->lines[i].file);
  }
}

void jitdump_load(Jitdump *dump, const DumpedCode *code, const char *name) {
  if (code->line_count > 0)
    write_lines(dump, code);
  LoadRecord record = {
      .header = record_header(dump, RECORD_LOAD, sizeof record + strlen(name) + 1 + code->length),
      .process = (uint32_t)getpid(),
      .thread = (uint32_t)gettid(),
      .virtual_address = code->address,
      .address = code->address,
      .length = code->length,
      .image = dump->image_count++,
  };
  fwrite(&record, sizeof record, 1, dump->file);
  write_text(dump, name);
  fwrite(code->bytes, code->length, 1, dump->file);
}
