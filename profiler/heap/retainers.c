// Each object goes to a group beneath that of its dominator, chosen by the names on the reference
// that first led to it and by its type. The parts of one structure stay in one group: the pairs of
// a list, the nodes of a tree, the insides of a hash table, the segments of a continuation.
#include "profiler/heap/retainers.h"

enum {
  ALL_ROOTS_GROUP = 0,
  MOST_GROUPS = 1 << 18, // Past this, only roots get new ones.
  MOST_DEPTH = 32,

  // A group is kept if it retains at least one part in this many of its root's data, and of all.
  PARTS_OF_ROOT = 200,
  PARTS_OF_ALL = 100000,
};
_Static_assert((int)MOST_DEPTH <= (int)MAX_RETAINER_DEPTH, "a recording must be able to hold it");

// How an object stands to its dominator.
typedef struct Descent {
  Arc arc;
  uint32_t holder;  // The dominator's group.
  uint32_t from;    // The group of the arc's source.
  bool is_direct;   // The arc is from the dominator.
  bool is_in_table; // The arc is from a part of a hash table.
} Descent;

// Groups.

static const Retainer *retainer_at(const Grouping *grouping, uint32_t group) {
  return &grouping->groups.items[group].retainer;
}

// Whether the path to `parent` has already gone from the term of that to this one. A structure that
// holds more of its own kind would otherwise have groups without end.
static bool is_repetition(const Grouping *grouping, uint32_t parent, TermId term) {
  TermId last = retainer_at(grouping, parent)->term;
  for (uint32_t at = parent; at != ALL_ROOTS_GROUP; at = retainer_at(grouping, at)->parent) {
    const Retainer *each = retainer_at(grouping, at);
    if (each->term == term && retainer_at(grouping, each->parent)->term == last)
      return true;
  }
  return false;
}

static uint32_t find_group(HeapGraph *graph, Grouping *grouping, Retainer retainer) {
  const Group *parent = &grouping->groups.items[retainer.parent];
  IndexKey key = {(uint64_t)retainer.parent << 32 | retainer.term, retainer.sharer};
  uint32_t group = retainer.parent;
  if (parent->is_closed || map_find_index(&grouping->children, key, &group) ||
      (grouping->groups.count >= MOST_GROUPS && retainer.parent != ALL_ROOTS_GROUP))
    return group;
  bool is_of_objects = names_objects(term_at(&graph->namer, retainer.term)->kind);
  Group added = {retainer, parent->depth + 1,
                 parent->depth + 1 == MOST_DEPTH ||
                     (is_of_objects && is_repetition(grouping, retainer.parent, retainer.term))};
  GRAPH_PUSH(graph, grouping->groups, added);
  return map_intern(&grouping->children, key, grouping->groups.count - 1);
}

// Gives `parent` itself for no term.
static uint32_t child_group(HeapGraph *graph, Grouping *grouping, uint32_t parent, TermId term) {
  return term == NO_INDEX
             ? parent
             : find_group(graph, grouping, (Retainer){parent, term, .sharer = NO_INDEX});
}

// From a dominator's group to an object's.

static bool is_part_of_holder(HeapGraph *graph, const Grouping *grouping, const Descent *descent) {
  const Arc *arc = &descent->arc;
  if (descent->is_in_table)
    return descent->is_direct && (!is_pair(arc->source) || is_weak(arc->target));
  if (path_term(&graph->namer, arc->target) != retainer_at(grouping, descent->holder)->term)
    return false;
  if (is_pair(arc->target))
    return is_pair(arc->source) && arc->label == 1;
  return is_record(arc->target) || is_segment(arc->target) || is_code_node(arc->target) ||
         (is_procedure(arc->target) && !is_continuation(arc->target));
}

// The first record or closure on the way from the dominator to the arc's source; or NO_INDEX. It
// says more of where the program keeps the data than the vectors and lists that come after it.
static TermId first_landmark(const HeapGraph *graph, const Grouping *grouping,
                             const Descent *descent) {
  TermId found = NO_INDEX;
  for (uint32_t at = descent->from; at != descent->holder && at != ALL_ROOTS_GROUP;
       at = retainer_at(grouping, at)->parent) {
    TermId term = retainer_at(grouping, at)->term;
    TermKind kind = term_at(&graph->namer, term)->kind;
    found = kind == TERM_RECORD || kind == TERM_CLOSURE ? term : found;
  }
  return found;
}

// The group that stands for the several ways from the dominator, and for one of them.
static uint32_t cross_gap(HeapGraph *graph, Grouping *grouping, const Descent *descent, Via via) {
  Namer *namer = &graph->namer;
  Value source = descent->arc.source;
  uint32_t gap = child_group(graph, grouping, descent->holder, namer->gap);
  if (via.variable != NO_INDEX && !is_root_node(source))
    return child_group(graph, grouping, gap,
                       descent->is_in_table ? namer->hash_table : path_term(namer, source));
  TermId landmark = first_landmark(graph, grouping, descent);
  if (landmark == NO_INDEX || is_code_node(descent->arc.target))
    return gap;
  return child_group(graph, grouping, child_group(graph, grouping, gap, landmark), namer->gap);
}

static uint32_t descend(HeapGraph *graph, Grouping *grouping, const Descent *descent) {
  Namer *namer = &graph->namer;
  const Arc *arc = &descent->arc;
  uint32_t group = descent->holder;
  if (is_part_of_holder(graph, grouping, descent))
    return group;
  Via via = via_of_arc(graph, arc);
  if (descent->is_in_table && is_pair(arc->source))
    via.variable = arc->label == 0 ? namer->key : namer->value;
  if (!descent->is_direct)
    group = cross_gap(graph, grouping, descent, via);
  group =
      child_group(graph, grouping, child_group(graph, grouping, group, via.frame), via.variable);
  // A variable that is assigned lives in a box, which is no object to the program.
  if (is_box(arc->target) && via.variable != NO_INDEX)
    return group;
  return child_group(graph, grouping, group, path_term(namer, arc->target));
}

static inline uint32_t descend_as_before(HeapGraph *graph, Grouping *grouping,
                                         const Descent *descent) {
  const uint64_t golden_ratio = 0x9E3779B97F4A7C15;
  const Arc *arc = &descent->arc;
  if (is_root_node(arc->source))
    return descend(graph, grouping, descent);
  uint64_t label = is_vector(arc->source) ? 0 : arc->label;
  KnownStep step = {shape_of(arc->source), shape_of(arc->target), .from = descent->from,
                    .context = label << 32 | descent->holder << 2 | descent->is_direct << 1 |
                               descent->is_in_table};
  uint64_t hash =
      ((step.context * golden_ratio + step.source_shape) * golden_ratio + step.target_shape) *
      golden_ratio;
  KnownStep *known = &grouping->known[hash >> (64 - KNOWN_STEP_BITS)];
  if (UNLIKELY(known->context != step.context || known->from != step.from ||
               known->source_shape != step.source_shape ||
               known->target_shape != step.target_shape)) {
    step.group = descend(graph, grouping, descent);
    *known = step;
  }
  return known->group;
}

// What no one root holds.

// The roots that share objects with the one that is being walked.
typedef struct Sharers {
  const Sharing *sharings; // Those that are yet to come.
  size_t left;
  TermId of_all; // The one such root, or `others` if there are several.
} Sharers;

static void begin_root(HeapGraph *graph, Sharers *sharers) {
  bool is_last = graph->next_root == graph->roots.count;
  uint32_t end = is_last ? UINT32_MAX : graph->roots.items[graph->next_root].number;
  sharers->of_all = NO_INDEX;
  for (size_t i = sharers->left; i > 0 && sharers->sharings[i - 1].node < end; i--) {
    TermId term = graph->roots.items[sharers->sharings[i - 1].root].term;
    bool is_alone = sharers->of_all == NO_INDEX || sharers->of_all == term;
    sharers->of_all = is_alone ? term : graph->namer.others;
  }
}

static uint32_t shared_group(HeapGraph *graph, Grouping *grouping, Sharers *sharers,
                             uint32_t node) {
  TermId sharer = sharers->of_all;
  if (sharers->left > 0 && sharers->sharings[sharers->left - 1].node == node)
    sharer = graph->roots.items[sharers->sharings[--sharers->left].root].term;
  ASSERT(sharer != NO_INDEX);
  TermId root = graph->roots.items[graph->next_root - 1].term;
  return find_group(graph, grouping, (Retainer){ALL_ROOTS_GROUP, root, .sharer = sharer});
}

// The whole.

// Each node's entry changes from its dominator to its group. Both that and its parent come earlier.
static void group_objects(HeapGraph *graph, Dominators *dominators, Grouping *grouping) {
  uint32_t *entries = dominators->of;
  Sharers sharers = {dominators->sharings.items, dominators->sharings.count, NO_INDEX};
  GRAPH_PUSH(graph, grouping->groups, (Group){.retainer = {.term = NO_INDEX}});
  walk_begin(graph);
  for (Descent descent; walk_next(graph, &descent.arc);) {
    const Arc *arc = &descent.arc;
    if (!arc->is_new)
      continue;
    if (is_root_node(arc->target)) {
      begin_root(graph, &sharers);
      entries[arc->to] =
          child_group(graph, grouping, ALL_ROOTS_GROUP, root_of_node(graph, arc->target)->term);
      continue;
    }
    uint32_t dominator = entries[arc->to];
    descent.from = entries[arc->from];
    const Group *from = &grouping->groups.items[descent.from];
    descent.is_in_table = from->retainer.term == graph->namer.hash_table && !from->is_closed;
    descent.is_direct = dominator == arc->from || (dominator == 0 && is_root_node(arc->source));
    descent.holder =
        dominator == 0 ? shared_group(graph, grouping, &sharers, arc->to) : entries[dominator];
    uint32_t group = entries[arc->to] = descend_as_before(graph, grouping, &descent);
    if (!is_code_node(arc->target))
      bulk_add(&grouping->groups.items[group].retainer.own,
               (Bulk){bytes_of_object(&graph->places, arc->target), 1});
  }
}

typedef struct Fate {
  uint64_t retained;
  uint64_t root_retained;
  uint32_t retainer; // Its own, or the one that takes its objects.
  bool is_kept;
} Fate;

static void keep_large_groups(HeapGraph *graph, const Grouping *grouping) {
  HeapCensus *heap = &graph->namer.catalog.profile->heap;
  Fate *fates = graph_allocate(graph, grouping->groups.count, sizeof(Fate));
  for (size_t i = grouping->groups.count - 1; i > ALL_ROOTS_GROUP; i--) {
    fates[i].retained += retainer_at(grouping, i)->own.bytes;
    fates[retainer_at(grouping, i)->parent].retained += fates[i].retained;
  }
  ASSERT(fates[ALL_ROOTS_GROUP].retained == heap->live.bytes);
  fates[ALL_ROOTS_GROUP] = (Fate){.retainer = NO_INDEX, .is_kept = true};
  for (size_t i = ALL_ROOTS_GROUP + 1; i < grouping->groups.count; i++) {
    Retainer retainer = *retainer_at(grouping, i);
    const Fate *parent = &fates[retainer.parent];
    Fate *fate = &fates[i];
    bool is_root = retainer.parent == ALL_ROOTS_GROUP;
    fate->root_retained = is_root ? fate->retained : parent->root_retained;
    fate->is_kept = fate->retained > 0 && parent->is_kept &&
                    (is_root || (fate->retained >= fate->root_retained / PARTS_OF_ROOT &&
                                 fate->retained >= heap->live.bytes / PARTS_OF_ALL));
    fate->retainer = fate->is_kept ? (uint32_t)heap->retainers.count : parent->retainer;
    retainer.parent = parent->retainer;
    if (fate->is_kept)
      ARRAY_PUSH(heap->retainers, retainer);
    else if (fate->retained > 0)
      bulk_add(&heap->retainers.items[fate->retainer].own, retainer.own);
  }
  free(fates);
}

void find_retainers(HeapGraph *graph, Dominators *dominators, Grouping *grouping) {
  group_objects(graph, dominators, grouping);
  dominators_free(dominators);
  keep_large_groups(graph, grouping);
}

void grouping_free(Grouping *grouping) {
  free(grouping->groups.items);
  map_free(&grouping->children);
}
