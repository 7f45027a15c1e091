// Naming frames. Everything that a profile needs of a Code is copied when it is first met.

#include "profiler/catalog.h"

#include "vm/front/source.h"

#include <stdio.h>

static char *copy_text(const char *text) {
  return must_copy(text, strlen(text) + 1);
}

// Inner lambdas of a built-in are part of it, and a built-in whose name starts with % is private.
static Code *public_builtin(Code *code) {
  Code *outermost = NULL;
  for (; code && code->origin != ORIGIN_TOPLEVEL; code = code->parent)
    if (is_symbol(code->name))
      outermost = code->first_clause;
  return outermost && symbol_name(outermost->name)[0] != '%' ? outermost : NULL;
}

// The procedure whose row a frame of `clause` counts in; or null if that is its caller's.
static Code *shown_code(Vm *vm, Code *clause) {
  Code *owner = code_owner(clause);
  if (code_is_users(owner))
    return owner;
  if (owner->origin == ORIGIN_BUILTIN)
    return public_builtin(owner);
  return position_is_user(vm, owner->position) ? owner : NULL;
}

static ProcedureKind kind_of(CodeOrigin origin) {
  if (origin == ORIGIN_USER)
    return PROCEDURE_USER;
  if (origin == ORIGIN_FOREIGN)
    return PROCEDURE_FOREIGN;
  return origin == ORIGIN_BUILTIN ? PROCEDURE_BUILTIN : PROCEDURE_TOPLEVEL;
}

static char *path_of(const char *name, const Code *parent) {
  char *path = copy_text(name);
  for (; parent; parent = parent->parent) {
    if (parent->origin != ORIGIN_USER || !is_symbol(parent->name))
      continue;
    size_t bytes = strlen(symbol_name(parent->name)) + strlen(path) + sizeof "/";
    char *longer = must_allocate(bytes);
    snprintf(longer, bytes, "%s/%s", symbol_name(parent->name), path);
    free(path);
    path = longer;
  }
  return path;
}

// What is known of a procedure even after its Code is freed; `parent` is then null.
typedef struct Identity {
  ProcedureKind kind;
  Value name;
  Position position;
  const Code *parent;
} Identity;

static ProcedureId find_procedure(Catalog *catalog, Identity identity) {
  Profile *profile = catalog->profile;
  Position position = identity.kind == PROCEDURE_BUILTIN ? NO_POSITION : identity.position;
  // A symbol never moves, so its address stands for the name.
  IndexKey key = {identity.name, position << 3 | identity.kind};
  ProcedureId id = (ProcedureId)profile->procedures.count;
  if (index_table_find(&catalog->procedures, key, &id))
    return id;

  const char *name = is_symbol(identity.name) ? symbol_name(identity.name) : "lambda";
  if (identity.kind == PROCEDURE_TOPLEVEL)
    name = "<top-level>";
  Procedure procedure = {.kind = identity.kind,
                         .name = copy_text(name),
                         .path = path_of(name, identity.parent),
                         .position = position};
  if (position != NO_POSITION)
    procedure.file = copy_text(source_name(catalog->vm, position_source(position)));
  ARRAY_PUSH(profile->procedures, procedure);
  index_table_add(&catalog->procedures, key, id);
  return id;
}

static ProcedureId procedure_of(Catalog *catalog, const Code *code) {
  return find_procedure(
      catalog, (Identity){kind_of(code->origin), code->name, code->position, code->parent});
}

static uint32_t add_location(Catalog *catalog, SampledFrame frame) {
  Code *shown = shown_code(catalog->vm, frame.clause);
  if (!shown)
    return HIDDEN_LOCATION;
  bool has_instruction = frame.pc < frame.clause->length;
  Location location = {
      .procedure = procedure_of(catalog, shown),
      .clause = NO_INDEX,
      .pc = frame.pc,
      .tier = frame.tier,
      .unit = frame.unit,
      .inlined = frame.inlined,
      .position = has_instruction ? frame.clause->info[frame.pc].position : NO_POSITION,
  };
  ARRAY_PUSH(catalog->profile->locations, location);
  return (uint32_t)catalog->profile->locations.count - 1;
}

uint32_t catalog_location(Catalog *catalog, SampledFrame frame) {
  uint64_t manner = (uint64_t)frame.unit << 3 | frame.tier << 1 | frame.inlined;
  IndexKey key = {frame.clause->serial, manner << 32 | frame.pc};
  uint32_t location = HIDDEN_LOCATION;
  if (!index_table_find(&catalog->locations, key, &location)) {
    location = add_location(catalog, frame);
    index_table_add(&catalog->locations, key, location);
  }
  return location;
}

typedef struct Counting {
  Catalog *catalog;
  const CallCounter *counter;
} Counting;

static void add_if_called(__attribute__((unused)) Vm *vm, Code *code, void *context) {
  const Counting *counting = context;
  if (counter_calls(counting->counter, code->serial) > 0)
    procedure_of(counting->catalog, code);
}

void catalog_add_counts(Catalog *catalog, const CallCounter *counter) {
  // Living code goes first, because only it can tell its path.
  code_for_each(catalog->vm, add_if_called, &(Counting){catalog, counter});
  for (size_t i = 0; i < counter_size(counter); i++) {
    const CallCount *count = counter_at(counter, i);
    Identity identity = {kind_of(count->origin), count->name, count->position, NULL};
    ProcedureId id = find_procedure(catalog, identity);
    catalog->profile->procedures.items[id].calls += count->calls;
  }
  catalog->profile->counted = true;
}

void catalog_free(Catalog *catalog) {
  index_table_free(&catalog->procedures);
  index_table_free(&catalog->locations);
}
