// Sites form a tree, as contexts do. The first is the empty stack.
#include "profiler/sampler/sites.h"

typedef struct AllocationSite {
  uint32_t parent;
  CodePlace place;
} AllocationSite;

typedef struct Sites {
  ARRAY(AllocationSite) all;
  Map indices;
} Sites;

typedef ARRAY(uint32_t) Indices;

static void free_sites(UNUSED Vm *vm, void *state) {
  Sites *sites = state;
  free(sites->all.items);
  map_free(&sites->indices);
}

static Sites *sites_of(Vm *vm) {
  static const ExtensionClass class = {sizeof(Sites), free_sites};
  Sites *sites = vm_extension(vm, &class);
  if (sites->all.count == 0)
    ARRAY_PUSH(sites->all, (AllocationSite){0});
  return sites;
}

// Symbols lie within 4 GB, so half of a label's address stands for it.
static uint32_t find_site(Sites *sites, AllocationSite site) {
  IndexKey key = {(uint64_t)site.parent << 32 | (uint32_t)site.place.label, site.place.position};
  uint32_t index = map_intern(&sites->indices, key, sites->all.count);
  if (index == sites->all.count)
    ARRAY_PUSH(sites->all, site);
  return index;
}

static uint32_t site_of_context(Catalog *catalog, KnownSites *known, ContextId context) {
  const ContextTree *tree = &catalog->profile->contexts;
  while (known->count <= context)
    ARRAY_PUSH(*known, 0);
  Indices unknown = {0};
  for (; context != ROOT_CONTEXT && !known->items[context];
       context = tree->nodes.items[context].parent)
    ARRAY_PUSH(unknown, context);
  uint32_t site = known->items[context];
  while (unknown.count > 0) {
    context = unknown.items[--unknown.count];
    uint32_t location = tree->nodes.items[context].location;
    if (location >= RUNTIME_ROW_COUNT)
      site = find_site(sites_of(catalog->vm),
                       (AllocationSite){site, catalog_place_of(catalog, location)});
    known->items[context] = site;
  }
  free(unknown.items);
  return site;
}

void sites_follow(Catalog *catalog, KnownSites *known, Allocation allocation, size_t overshoot) {
  FollowedObject sample = {.site = site_of_context(catalog, known, allocation.context),
                           .bytes = allocation.bytes,
                           .objects = allocation.objects};
  heap_follow_sample(catalog->vm, overshoot, sample);
}

void sites_add_live(Catalog *catalog, bool (*is_live)(const FollowedObject *object, void *context),
                    void *context) {
  Profile *profile = catalog->profile;
  const Sites *sites = sites_of(catalog->vm);
  Allocation *sums = must_allocate(sites->all.count * sizeof *sums);
  bool *is_used = must_allocate(sites->all.count * sizeof *is_used);
  size_t count;
  const FollowedObject *objects = heap_followed_objects(catalog->vm, &count);
  for (size_t i = 0; i < count; i++) {
    if (!is_live(&objects[i], context))
      continue;
    Allocation *sum = &sums[objects[i].site];
    sum->merged += sum->bytes > 0;
    sum->bytes += objects[i].bytes;
    sum->objects += objects[i].objects;
    for (uint32_t site = objects[i].site; !is_used[site]; site = sites->all.items[site].parent)
      is_used[site] = true;
  }

  for (size_t i = 0; i < sites->all.count; i++) {
    const AllocationSite *site = &sites->all.items[i];
    if (!is_used[i] || (i == 0 && sums[i].bytes == 0))
      continue;
    uint32_t location = i == 0 ? ROW_RUNTIME : catalog_location_at(catalog, site->place);
    ContextId caller = site->parent == 0 ? ROOT_CONTEXT : sums[site->parent].context;
    sums[i].context =
        contexts_extend(&profile->contexts, caller, profile_frame_at(profile, location));
    profile->contexts.nodes.items[sums[i].context].bytes += sums[i].bytes;
    if (sums[i].bytes > 0)
      ARRAY_PUSH(profile->timeline.allocations, sums[i]);
  }
  free(is_used);
  free(sums);
}
