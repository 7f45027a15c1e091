// Writing a jitdump: the file from which `perf inject --jit` makes an ELF image of each piece of
// generated code. Linux specifies it in tools/perf/Documentation/jitdump-specification.txt.
#pragma once

#include <stdbool.h>
#include <stdint.h>
#include <stdio.h>

typedef struct Jitdump {
  FILE *file; // Records wait in it until it is flushed.
  void *marker;
  uint64_t last_time;
  uint64_t image_count;
} Jitdump;

// Takes over an empty file, open for reading and writing, which must be named jit-PID.dump. Returns
// false, with errno set, if the system refuses. It is to be closed either way.
bool jitdump_open(Jitdump *dump, FILE *file);
void jitdump_close(Jitdump *dump);

// From `address` up to the next line's.
typedef struct DumpedLine {
  uintptr_t address;
  uint32_t line;
  const char *file;
} DumpedLine;

typedef struct DumpedCode {
  uintptr_t address;
  const uint8_t *bytes;
  size_t length;
  const DumpedLine *lines; // If there are any, the last is at the code's end.
  size_t line_count;
} DumpedCode;

// Makes an image of the code, with one symbol, and maps it over whatever was at its addresses.
void jitdump_load(Jitdump *dump, const DumpedCode *code, const char *name);
