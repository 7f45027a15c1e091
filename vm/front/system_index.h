// Where each built-in name is defined. Every run makes this index, so it holds no more than
// pointers into the binary; symbols and bindings wait until a name is used.
#pragma once

#include "vm/base/memory.h"
#include "vm/exec/source/source.h"

typedef enum IndexedKind {
  INDEXED_PROCEDURE, // In C, as is the next.
  INDEXED_CONSTANT,
  INDEXED_VARIABLE, // In Scheme, as are the rest.
  INDEXED_MACRO,
  INDEXED_LIBRARY, // Its name is as it is written, with the brackets.
} IndexedKind;

typedef struct IndexEntry {
  const char *name; // It need not end with a NUL.
  uint16_t length;
  IndexedKind kind : 16;
  uint32_t place; // In the table of built-ins, of constants, or of `files`.
} IndexEntry;

typedef struct IndexedFile {
  const char *text;
  SourceId source;
} IndexedFile;

enum {
  INDEX_SLOTS = 1 << 14
};

typedef struct SystemIndex {
  ARRAY(IndexEntry) entries;
  ARRAY(IndexedFile) files;
  uint16_t slots[INDEX_SLOTS]; // A hash table of places in `entries`, which count from 1 here.
} SystemIndex;

// `index` starts zeroed.
void index_fill(Vm *vm, SystemIndex *index);
void index_free(SystemIndex *index);

// Gives null for a name that is not built in.
const IndexEntry *index_find(const SystemIndex *index, const char *name, size_t length);

// The start of the form that defines an entry in Scheme.
Cursor index_cursor(const SystemIndex *index, const IndexEntry *entry);
