#include "vm/front/system_index.h"

#include "vm/exec/builtin.h"
#include "vm/front/embedded.h"

#include <limits.h>

enum {
  EXPECTED_ENTRIES = INDEX_SLOTS / 2
};

// Names differ most at their ends, so those and the length are all that is read.
static size_t hash_ends(const char *name, size_t length) {
  const uint64_t multiplier = 0x9E3779B97F4A7C15;
  uint64_t first = 0;
  uint64_t last = length;
  if (length >= sizeof first) {
    memcpy(&first, name, sizeof first);
    memcpy(&last, name + length - sizeof last, sizeof last);
  } else {
    for (size_t i = 0; i < length; i++)
      first = first << CHAR_BIT | (uint8_t)name[i];
  }
  return ((first * multiplier + length) ^ last) * multiplier >> 32;
}

// The slot that has this name, or the empty one where it belongs.
static size_t find_slot(const SystemIndex *index, const char *name, size_t length) {
  for (size_t i = hash_ends(name, length);; i++) {
    size_t place = index->slots[i % INDEX_SLOTS];
    const IndexEntry *entry = place ? &index->entries.items[place - 1] : NULL;
    if (!entry || (entry->length == length && memcmp(entry->name, name, length) == 0))
      return i % INDEX_SLOTS;
  }
}

const IndexEntry *index_find(const SystemIndex *index, const char *name, size_t length) {
  size_t place = index->slots[find_slot(index, name, length)];
  return place ? &index->entries.items[place - 1] : NULL;
}

static void add(SystemIndex *index, IndexedKind kind, const char *name, size_t length,
                size_t place) {
  uint16_t *slot = &index->slots[find_slot(index, name, length)];
  if (*slot)
    fatal("%.*s is built in twice", (int)length, name);
  if (index->entries.count == EXPECTED_ENTRIES)
    fatal("there are too many built-in names for INDEX_SLOTS");
  index->entries.items[index->entries.count++] =
      (IndexEntry){name, (uint16_t)length, kind, (uint32_t)place};
  *slot = (uint16_t)index->entries.count;
}

// Sonde's own Scheme files.

// What follows `prefix` in `text`, or null if that does not start so.
static const char *after(const char *text, const char *prefix) {
  return strncmp(text, prefix, strlen(prefix)) == 0 ? text + strlen(prefix) : NULL;
}

static void add_definition(SystemIndex *index, IndexedKind kind, const char *text) {
  text += *text == '(';
  add(index, kind, text, strcspn(text, " )\n"), index->files.count - 1);
}

static void add_form(SystemIndex *index, const char *path, const char *form) {
  const char *rest = NULL;
  if ((rest = after(form, "(define ")))
    add_definition(index, INDEXED_VARIABLE, rest);
  else if ((rest = after(form, "(define-syntax ")))
    add_definition(index, INDEXED_MACRO, rest);
  else if ((rest = after(form, "(define-library ")))
    add(index, INDEXED_LIBRARY, rest, strcspn(rest, ")") + 1, index->files.count - 1);
  else
    fatal("%s: expected define, define-syntax or define-library, got %.*s", path,
          (int)strcspn(form, "\n"), form);
}

// Gives the end of the text.
static const char *add_file(Vm *vm, SystemIndex *index, const char *path, const char *text) {
  const size_t length = strlen(text);
  ARRAY_PUSH(index->files, (IndexedFile){text, source_from_builtin(vm, path, text, length)});
  for (const char *line = text; line < text + length; line = strchrnul(line, '\n') + 1) {
    if (*line == '(')
      add_form(index, path, line);
  }
  return text + length;
}

void index_fill(Vm *vm, SystemIndex *index) {
  index->entries.items = must_reallocate(NULL, EXPECTED_ENTRIES * sizeof(IndexEntry));
  for (size_t i = 0, count = builtin_count(); i < count; i++) {
    const char *name = builtin_at(i)->name;
    add(index, INDEXED_PROCEDURE, name, strlen(name), i);
  }
  for (size_t i = 0, count = constant_count(); i < count; i++) {
    const char *name = constant_at(i)->name;
    add(index, INDEXED_CONSTANT, name, strlen(name), i);
  }
  for (const char *path = __start_sonde_scheme; (uintptr_t)path < (uintptr_t)__stop_sonde_scheme;)
    path = add_file(vm, index, path, path + strlen(path) + 1) + 1;
}

void index_free(SystemIndex *index) {
  free(index->entries.items);
  free(index->files.items);
}

Cursor index_cursor(const SystemIndex *index, const IndexEntry *entry) {
  ASSERT(entry->kind >= INDEXED_VARIABLE);
  const IndexedFile *file = &index->files.items[entry->place];
  Cursor cursor = source_start(file->source);
  for (const char *end = strchr(file->text, '\n'); end && end < entry->name;
       end = strchr(end + 1, '\n')) {
    cursor.offset = (size_t)(end + 1 - file->text);
    cursor.line++;
  }
  return cursor;
}
