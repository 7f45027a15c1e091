// The first walk gives the sums by type and the live allocations, and needs little memory. It also
// tells how much the retainers will need.
#include "profiler/heap/census.h"

#include "profiler/heap/retainers.h"
#include "profiler/sampler/sites.h"
#include "vm/base/allowance.h"

#include <sys/param.h>
#include <unistr.h>

enum {
  MOST_STRING_CHARACTERS = 1024, // As many as Chrome keeps.
  MOST_CHARACTER_BYTES = 4,
  MOST_ARCS_FOR_AN_OBJECT = 8, // On average, where objects are kept without being asked for.
};

typedef struct Census {
  HeapGraph graph;
  Dominators dominators;
  Grouping grouping;
  Map type_terms; // By shape; each is one more than its term.
  Profile *profile;
  bool has_sums;
} Census;

static inline TermId known_type_term(Census *census, Value node) {
  uint64_t *known = map_at(&census->type_terms, shape_of(node) + 1);
  if (*known == 0)
    *known = (uint64_t)type_term(&census->graph.namer, node) + 1;
  return (TermId)(*known - 1);
}

static void sum_by_type(Census *census) {
  HeapGraph *graph = &census->graph;
  HeapCensus *heap = &census->profile->heap;
  TermId pair_term = NO_INDEX;
  walk_begin(graph);
  for (Arc arc; walk_next(graph, &arc);) {
    if (!arc.is_new || is_root_node(arc.target) || is_code_node(arc.target))
      continue;
    TermId term = is_pair(arc.target) && pair_term != NO_INDEX
                      ? pair_term
                      : known_type_term(census, arc.target);
    pair_term = is_pair(arc.target) ? term : pair_term;
    bulk_add(&heap->terms.items[term].live, (Bulk){bytes_of_object(&graph->places, arc.target), 1});
  }
  for (size_t i = 0; i < heap->terms.count; i++)
    bulk_add(&heap->live, heap->terms.items[i].live);
}

static bool was_reached(const FollowedObject *object, void *graph) {
  return graph_has_reached(graph, object->address);
}

// Every object.

static void keep_text(HeapCensus *heap, Value string) {
  uint8_t text[MOST_STRING_CHARACTERS * MOST_CHARACTER_BYTES];
  size_t length = 0;
  for (size_t i = 0; i < MIN(object_length(string), MOST_STRING_CHARACTERS); i++)
    length +=
        u8_uctomb(text + length, printable_char(as_string(string)->chars[i]), MOST_CHARACTER_BYTES);
  if (length > 0 && heap->texts.length + length < NO_INDEX)
    census_add_text(heap, (const char *)text, length);
}

static HeapObject object_for(Census *census, Value node) {
  if (is_root_node(node))
    return (HeapObject){root_of_node(&census->graph, node)->term, NO_INDEX, 0};
  return (HeapObject){known_type_term(census, node), NO_INDEX,
                      is_code_node(node) ? 0 : bytes_of_object(&census->graph.places, node)};
}

static Reference reference_for(HeapGraph *graph, const Arc *arc) {
  Reference reference = {arc->from, arc->to, NO_INDEX, .index = arc->label};
  if (arc->source == ALL_ROOTS) {
    reference.index = (uint32_t)graph->next_root;
  } else if (is_pair(arc->source)) {
    reference.term = fixed_term(&graph->namer, TERM_FIELD, arc->label == 0 ? "car" : "cdr");
  } else {
    Via via = via_of_arc(graph, arc);
    reference.term = via.variable != NO_INDEX ? via.variable : via.frame;
  }
  reference.index = reference.term == NO_INDEX ? reference.index : 0;
  return reference;
}

static void keep_objects(Census *census, bool keeps_strings) {
  HeapGraph *graph = &census->graph;
  HeapCensus *heap = &census->profile->heap;
  GRAPH_PUSH(graph, heap->objects,
             (HeapObject){fixed_term(&graph->namer, TERM_RUNTIME, "<roots>"), NO_INDEX, 0});
  walk_begin(graph);
  for (Arc arc; walk_next(graph, &arc);) {
    if (arc.is_new)
      GRAPH_PUSH(graph, heap->objects, object_for(census, arc.target));
    if (arc.is_new && keeps_strings && is_string(arc.target))
      keep_text(heap, arc.target);
    GRAPH_PUSH(graph, heap->references, reference_for(graph, &arc));
  }
}

// The whole.

// The kernel would grant the memory, and then end the process for using it.
static void require_memory(HeapGraph *graph, size_t bytes) {
  if (bytes > spare_resident_bytes(""))
    longjmp(graph->abandon, SETBACK_MEMORY);
}

static void count_all(Vm *vm, Census *census, CensusSettings settings, Value extra) {
  HeapGraph *graph = &census->graph;
  HeapCensus *heap = &census->profile->heap;
  graph_start(graph, vm, census->profile, extra);
  sum_by_type(census);
  sites_add_live(&graph->namer.catalog, was_reached, graph);
  census->has_sums = true;

  heap->wanted_bytes = dominator_bytes(graph);
  require_memory(graph, heap->wanted_bytes);
  graph_number(graph);
  find_dominators(graph, &census->dominators);
  find_retainers(graph, &census->dominators, &census->grouping);
  heap->wanted_bytes = 0;

  if (heap->live.objects <= settings.most_objects &&
      graph->arc_count / MOST_ARCS_FOR_AN_OBJECT <= settings.most_objects) {
    require_memory(graph,
                   graph->node_count * sizeof(HeapObject) + graph->arc_count * sizeof(Reference));
    keep_objects(census, settings.keeps_strings);
  }
}

static Setback try_to_count(Vm *vm, Census *census, CensusSettings settings, Value extra) {
  switch (setjmp(census->graph.abandon)) {
  case SETBACK_NONE:
    count_all(vm, census, settings, extra);
    return SETBACK_NONE;
  case SETBACK_MEMORY:
    return SETBACK_MEMORY;
  default:
    return SETBACK_INTERRUPT;
  }
}

Profile *take_census(Vm *vm, CensusSettings settings, Value extra) {
  ASSERT(heap_can_be_surveyed(vm));
  Census *census = must_allocate(sizeof *census);
  Profile *profile = census->profile = profile_create();
  profile->mode = MODE_HEAP;
  profile->started_at = clock_nanoseconds(CLOCK_REALTIME);
  profile->origin = clock_nanoseconds(CLOCK_MONOTONIC);
  Setback setback = try_to_count(vm, census, settings, extra);
  bool is_worth_having = census->has_sums && setback != SETBACK_INTERRUPT;
  graph_finish(&census->graph);
  dominators_free(&census->dominators);
  grouping_free(&census->grouping);
  map_free(&census->type_terms);
  free(census);
  if (!is_worth_having) {
    profile_free(profile);
    return NULL;
  }
  if (setback != SETBACK_NONE)
    census_drop_objects(&profile->heap);
  profile->elapsed = profile_now(profile);
  return profile;
}
