// Memory for native code: a first-fit allocator over one double mapping.
#include "vm/jit/unit/arena.h"

#include "vm/base/assert.h"
#include "vm/base/quiet_write.h"

#include <errno.h>
#include <sys/mman.h>
#include <unistd.h>

static size_t site_table_bytes(const Arena *arena) {
  return arena->bytes / SITE_SPACING * sizeof(void *);
}

static size_t owner_table_bytes(const Arena *arena) {
  return arena->bytes / ARENA_GRANULE * sizeof(void *);
}

static void *map_privately(size_t bytes, int protection) {
  void *memory = mmap(NULL, bytes, protection, MAP_PRIVATE | MAP_ANONYMOUS | MAP_NORESERVE, -1, 0);
  return memory == MAP_FAILED ? NULL : memory;
}

// The two views. Each is mapped over addresses that the arena holds already. The one that runs is
// executable from its start, since a process under PR_SET_MDWE may never add that permission.

// `file` is -1 for anonymous pages.
static bool map_view(const Arena *arena, const uint8_t *address, int protection, int file) {
  int flags = MAP_SHARED | MAP_FIXED | MAP_NORESERVE | (file < 0 ? MAP_ANONYMOUS : 0);
  return mmap((void *)address, arena->bytes, protection, flags, file, 0) != MAP_FAILED;
}

// An old size of zero asks mremap() for a second mapping of the same shared pages.
static bool map_anonymous_views(const Arena *arena) {
  return map_view(arena, arena->code, PROT_READ | PROT_EXEC, -1) &&
         mremap((void *)arena->code, 0, arena->bytes, MREMAP_MAYMOVE | MREMAP_FIXED,
                arena->writable) != MAP_FAILED &&
         mprotect(arena->writable, arena->bytes, PROT_READ | PROT_WRITE) == 0;
}

static bool map_file_views(const Arena *arena) {
  int file = memfd_create("sonde-code", MFD_CLOEXEC);
  if (file < 0)
    return false;
  bool is_mapped = ftruncate(file, arena->bytes) == 0 &&
                   map_view(arena, arena->code, PROT_READ | PROT_EXEC, file) &&
                   map_view(arena, arena->writable, PROT_READ | PROT_WRITE, file);
  int cause = errno;
  close(file);
  errno = cause;
  return is_mapped;
}

// Anonymous pages come first, because perf reads its map only for those. qemu-user cannot map them
// twice, and SELinux may refuse to run them.
static bool map_views(const Arena *arena) {
  return map_anonymous_views(arena) || map_file_views(arena);
}

// Forking. The child of a fork would share the pages, so it maps new ones and fills them from a
// snapshot. That is taken before the fork, since afterwards the parent may be patching its code.

static size_t bytes_in_use(const Arena *arena) {
  const Hole *last = arena->holes.count > 0 ? &arena->holes.items[arena->holes.count - 1] : NULL;
  return last && last->end == arena->bytes ? last->start : arena->bytes;
}

// A child that has no memory for its own code may still run another program, but it must not reach
// the parent's.
static void separate_from_parent(const Arena *arena) {
  if (arena->snapshot && map_views(arena)) {
    memcpy(arena->writable, arena->snapshot, bytes_in_use(arena));
    return;
  }
  print_warning("sonde: warning: the child of a fork has no memory for native code\n");
  mprotect((void *)arena->code, arena->bytes, PROT_NONE);
  mprotect(arena->writable, arena->bytes, PROT_NONE);
}

static void follow_fork(UNUSED Vm *vm, ForkListener *listener, ForkStage stage) {
  Arena *arena = (Arena *)listener;
  if (stage == FORK_PREPARE) {
    ASSERT(!arena->snapshot);
    arena->snapshot = malloc(bytes_in_use(arena) + 1); // Null must mean a refusal.
    if (arena->snapshot)
      memcpy(arena->snapshot, arena->writable, bytes_in_use(arena));
    return;
  }
  if (stage == FORK_CHILD)
    separate_from_parent(arena);
  free(arena->snapshot);
  arena->snapshot = NULL;
}

// Beginning and end.

bool arena_create(Vm *vm, Arena *arena) {
  arena->bytes = vm->options.code_limit;
  arena->sites = map_privately(site_table_bytes(arena), PROT_READ | PROT_WRITE);
  arena->owners = map_privately(owner_table_bytes(arena), PROT_READ | PROT_WRITE);
  arena->code = map_privately(arena->bytes, PROT_NONE);
  arena->writable = map_privately(arena->bytes, PROT_NONE);
  if (!arena->sites || !arena->owners || !arena->code || !arena->writable || !map_views(arena))
    return false;
  ARRAY_PUSH(arena->holes, (Hole){0, arena->bytes});
  arena->listener.notify = follow_fork;
  fork_add_listener(vm, &arena->listener);
  return true;
}

static void unmap(const void *memory, size_t bytes) {
  if (memory)
    munmap((void *)memory, bytes);
}

void arena_destroy(Arena *arena) {
  unmap(arena->code, arena->bytes);
  unmap(arena->writable, arena->bytes);
  unmap(arena->sites, site_table_bytes(arena));
  unmap(arena->owners, owner_table_bytes(arena));
  free(arena->holes.items);
}

// Allocating.

static size_t round_to_granules(size_t bytes) {
  return (bytes + ARENA_GRANULE - 1) / ARENA_GRANULE * ARENA_GRANULE;
}

static void remove_hole(Arena *arena, size_t index) {
  Hole *hole = &arena->holes.items[index];
  memmove(hole, hole + 1, (--arena->holes.count - index) * sizeof(Hole));
}

const uint8_t *arena_allocate(Arena *arena, size_t bytes) {
  bytes = round_to_granules(bytes);
  for (size_t i = 0; i < arena->holes.count; i++) {
    Hole *hole = &arena->holes.items[i];
    if (hole->end - hole->start < bytes)
      continue;
    const uint8_t *start = arena->code + hole->start;
    hole->start += bytes;
    if (hole->start == hole->end)
      remove_hole(arena, i);
    return start;
  }
  return NULL;
}

void arena_release(Arena *arena, const uint8_t *start, size_t bytes) {
  Hole freed = {start - arena->code, start - arena->code + round_to_granules(bytes)};
  ARRAY_PUSH(arena->holes, freed);
  Hole *holes = arena->holes.items;
  size_t index = arena->holes.count - 1;
  for (; index > 0 && holes[index - 1].start > freed.start; index--)
    holes[index] = holes[index - 1];
  holes[index] = freed;
  if (index + 1 < arena->holes.count && holes[index + 1].start == freed.end) {
    holes[index].end = holes[index + 1].end;
    remove_hole(arena, index + 1);
  }
  if (index > 0 && holes[index - 1].end == freed.start) {
    holes[index - 1].end = holes[index].end;
    remove_hole(arena, index);
  }
}
