// Interning, in an open-addressed table that is at most half full.
#include "vm/object/symbol.h"

#include "vm/base/memory.h"
#include "vm/object/fixed.h"
#include "vm/object/heap.h"
#include "vm/object/make.h"

enum {
  INITIAL_CAPACITY = 8192,
  SLOT_BYTES = 2 * sizeof(Symbol *), // The least that a symbol costs in the table.
};

typedef struct SymbolTable {
  Symbol **slots;
  size_t capacity; // A power of two.
  size_t count;
  uint32_t uninterned_count; // Of all that have been made.
} SymbolTable;

void symbols_create(Vm *vm) {
  vm->symbols = must_allocate(sizeof(SymbolTable));
  vm->symbols->capacity = INITIAL_CAPACITY;
  vm->symbols->slots = must_allocate(INITIAL_CAPACITY * sizeof(Symbol *));
}

void symbols_destroy(Vm *vm) {
  free(vm->symbols->slots);
  free(vm->symbols);
}

// FNV-1a.
static uint32_t hash_name(const char *name, size_t length) {
  uint32_t hash = 2166136261U;
  for (size_t i = 0; i < length; i++)
    hash = (hash ^ (uint8_t)name[i]) * 16777619U;
  return hash;
}

// The slot that has this symbol, or the empty one where it belongs.
static Symbol **find_slot(SymbolTable *table, Header header, uint32_t hash, const char *name) {
  for (size_t i = hash;; i++) {
    Symbol **slot = &table->slots[i & (table->capacity - 1)];
    const Symbol *symbol = *slot;
    if (!symbol || (symbol->hash == hash && symbol->header == header && !symbol->is_uninterned &&
                    memcmp(symbol->name, name, header_length(header)) == 0))
      return slot;
  }
}

static Symbol **empty_slot(SymbolTable *table, uint32_t hash) {
  size_t index = hash;
  while (table->slots[index & (table->capacity - 1)])
    index++;
  return &table->slots[index & (table->capacity - 1)];
}

static void rebuild(SymbolTable *table) {
  SymbolTable old = *table;
  table->capacity = INITIAL_CAPACITY;
  while (table->count * 2 > table->capacity)
    table->capacity *= 2;
  table->slots = must_allocate(table->capacity * sizeof(Symbol *));
  for (size_t i = 0; i < old.capacity; i++) {
    Symbol *symbol = old.slots[i];
    if (symbol)
      *empty_slot(table, symbol->hash) = symbol;
  }
  free(old.slots);
}

static size_t symbol_bytes(size_t length) {
  return offsetof(Symbol, name) + length + 1;
}

size_t symbols_sweep(Vm *vm) {
  SymbolTable *table = vm->symbols;
  size_t count_before = table->count;
  size_t kept_bytes = 0;
  for (size_t i = 0; i < table->capacity; i++) {
    Symbol *symbol = table->slots[i];
    if (!symbol)
      continue;
    size_t bytes = symbol_bytes(header_length(symbol->header));
    if (symbol_survives(tag_object(symbol))) {
      symbol->reached = false;
      kept_bytes += bytes + SLOT_BYTES;
    } else {
      fixed_free(vm, symbol, bytes);
      table->slots[i] = NULL;
      table->count--;
    }
  }
  if (table->count < count_before)
    rebuild(table); // The gaps have broken its runs of slots.
  return kept_bytes;
}

static Value add_symbol(Vm *vm, Symbol **slot, Header header, uint32_t hash, const char *name) {
  SymbolTable *table = vm->symbols;
  Symbol *symbol = fixed_allocate(vm, symbol_bytes(header_length(header)));
  heap_note_external(vm, SLOT_BYTES);
  symbol->header = header;
  symbol->hash = hash;
  memcpy(symbol->name, name, header_length(header));
  *slot = symbol;
  if (++table->count * 2 > table->capacity)
    rebuild(table);
  return tag_object(symbol);
}

static Value intern_as(Vm *vm, ObjectType type, const char *name, size_t length) {
  name = length ? name : "";
  Header header = make_header(type, length);
  uint32_t hash = hash_name(name, length);
  Symbol **slot = find_slot(vm->symbols, header, hash, name);
  return *slot ? tag_object(*slot) : add_symbol(vm, slot, header, hash, name);
}

// The table holds it too, so that it is swept. Its hash is that of a serial number, because many
// may have one name.
Value make_uninterned_symbol(Vm *vm, const char *utf8, size_t length) {
  uint32_t serial = vm->symbols->uninterned_count++;
  uint32_t hash = hash_name((const char *)&serial, sizeof serial);
  Value symbol = add_symbol(vm, empty_slot(vm->symbols, hash), make_header(TYPE_SYMBOL, length),
                            hash, length ? utf8 : "");
  as_symbol(symbol)->is_uninterned = true;
  return symbol;
}

Value intern(Vm *vm, const char *utf8, size_t length) {
  return intern_as(vm, TYPE_SYMBOL, utf8, length);
}

Value intern_c(Vm *vm, const char *name) {
  return pin_symbol(intern(vm, name, strlen(name)));
}

Value intern_keyword(Vm *vm, const char *utf8, size_t length) {
  return intern_as(vm, TYPE_KEYWORD, utf8, length);
}
