// Each path is found by a search that goes breadth first, from the roots that have no path yet.
#include "profiler/heap/holders.h"

#include "profiler/heap/graph.h"

enum {
  END_TERMS = 16 // A path is cut down to this many terms at each end.
};

// A node that a search has come to.
typedef struct Found {
  Value node;
  uint32_t from; // An earlier one; or NO_INDEX for a root.
  uint32_t label;
} Found;

typedef struct Search {
  HeapGraph graph;
  ARRAY(Found) queue;
  ARRAY(TermId) path;
  bool *has_path; // For each root.
} Search;

// Returns whether it found the object, which is then the last in the queue.
static bool search_from(Search *search, Value object, RootRank last_rank) {
  HeapGraph *graph = &search->graph;
  walk_begin(graph);
  search->queue.count = 0;
  for (size_t i = 0; i < graph->roots.count; i++)
    if (graph->roots.items[i].rank <= last_rank && !search->has_path[i])
      GRAPH_PUSH(graph, search->queue, (Found){root_node(i), NO_INDEX, 0});
  for (size_t next = 0; next < search->queue.count; next++) {
    if (search->queue.count > INT32_MAX)
      longjmp(graph->abandon, SETBACK_MEMORY);
    graph_open(graph, search->queue.items[next].node, (uint32_t)next);
    for (Arc arc; graph_take(graph, &arc);) {
      if (arc.target == object || graph_reach(graph, arc.target))
        GRAPH_PUSH(graph, search->queue, (Found){arc.target, arc.from, arc.label});
      if (arc.target == object)
        return true;
    }
  }
  return false;
}

// Turns the links round, so that each node on the way names the next. Gives the root's.
static uint32_t reverse_links(Search *search) {
  uint32_t later = NO_INDEX;
  for (uint32_t at = (uint32_t)search->queue.count - 1; at != NO_INDEX;) {
    uint32_t earlier = search->queue.items[at].from;
    search->queue.items[at].from = later;
    later = at;
    at = earlier;
  }
  return later;
}

static void add_to_path(Search *search, TermId term) {
  if (term != NO_INDEX)
    GRAPH_PUSH(&search->graph, search->path, term);
}

// An index gets a term only if it is still in the path once that has been cut. Until then it stands
// there with this bit.
#define IS_INDEX (UINT32_C(1) << 31)

static void add_index(Search *search, size_t index) {
  add_to_path(search, (TermId)(index < INT32_MAX ? index : INT32_MAX - 1) | IS_INDEX);
}

static void name_path(Search *search, uint32_t root) {
  HeapGraph *graph = &search->graph;
  Namer *namer = &graph->namer;
  const Found *queue = search->queue.items;
  search->path.count = 0;
  add_to_path(search, root_of_node(graph, queue[root].node)->term);
  size_t cdrs = 0;
  bool is_in_table = false;
  for (uint32_t at = root; queue[at].from != NO_INDEX; at = queue[at].from) {
    const Found *next = &queue[queue[at].from];
    Arc arc = {queue[at].node, next->node, .label = next->label};
    is_in_table |= has_type(arc.source, TYPE_HASH_TABLE);
    bool is_cdr = is_pair(arc.source) && arc.label == 1 && !is_in_table;
    if ((is_in_table && !is_pair(arc.source)) || (is_cdr && is_pair(arc.target) && ++cdrs) ||
        (is_segment(arc.target) && !is_root_node(arc.source)))
      continue;
    Via via = via_of_arc(graph, &arc);
    if (is_in_table)
      via.variable = arc.label == 0 ? namer->key : namer->value;
    else if (is_cdr)
      via.variable = fixed_term(namer, TERM_FIELD, "cdr");
    else if (is_pair(arc.source) || is_vector(arc.source))
      add_index(search, is_pair(arc.source) ? cdrs : arc.label);
    add_to_path(search, via.frame);
    add_to_path(search, via.variable);
    if (!is_box(arc.target) || via.variable == NO_INDEX)
      add_to_path(search, path_term(namer, arc.target));
    cdrs = 0;
    is_in_table = false;
  }
  if (cdrs > 0)
    add_to_path(search, numbered_term(namer, TERM_FIELD, "tail after ", cdrs, ""));
}

static void keep_path(Search *search) {
  Namer *namer = &search->graph.namer;
  HeapCensus *heap = &namer->catalog.profile->heap;
  size_t count = search->path.count;
  for (size_t i = 0; i < count; i++) {
    TermId term = search->path.items[i];
    uint32_t parent = i == 0 ? NO_INDEX : (uint32_t)heap->retainers.count - 1;
    if (i == END_TERMS && count > (size_t)2 * END_TERMS + 1) {
      i = count - END_TERMS - 1;
      term = numbered_term(namer, TERM_GAP, "… ", count - (size_t)2 * END_TERMS, " more …");
    } else if (term & IS_INDEX) {
      term = numbered_term(namer, TERM_FIELD, "[", term & ~IS_INDEX, "]");
    }
    ARRAY_PUSH(heap->retainers, (Retainer){parent, term, .sharer = NO_INDEX});
  }
}

static bool try_to_search(Vm *vm, Search *search, Profile *profile, Value object, size_t most) {
  HeapGraph *graph = &search->graph;
  if (setjmp(graph->abandon) != SETBACK_NONE)
    return false;
  graph_start(graph, vm, profile, VALUE_FALSE);
  search->has_path = graph_allocate(graph, graph->roots.count, sizeof(bool));
  for (size_t found = 0; found < most; found++) {
    if (!search_from(search, object, RANK_FRAME) &&
        (found > 0 || !search_from(search, object, RANK_NATIVE_CODE)))
      break;
    uint32_t root = reverse_links(search);
    search->has_path[root_of_node(graph, search->queue.items[root].node) - graph->roots.items] =
        true;
    name_path(search, root);
    keep_path(search);
  }
  return true;
}

Profile *find_holders(Vm *vm, Value object, size_t most) {
  Search *search = must_allocate(sizeof *search);
  Profile *profile = profile_create();
  bool is_done = try_to_search(vm, search, profile, object, most);
  graph_finish(&search->graph);
  free(search->queue.items);
  free(search->path.items);
  free(search->has_path);
  free(search);
  if (is_done)
    return profile;
  profile_free(profile);
  return NULL;
}
