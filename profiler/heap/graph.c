#include "profiler/heap/graph.h"

#include "profiler/heap/roots.h"
#include "vm/api/code.h"

#define DROPPED UINT32_MAX // In place of a carrier's number.

enum {
  WORD_BITS = 64,
  INTERRUPT_PERIOD = 1 << 16, // In nodes.
};

// Memory.

void *graph_allocate(HeapGraph *graph, size_t count, size_t size) {
  void *memory = calloc(count + 1, size);
  if (!memory)
    longjmp(graph->abandon, SETBACK_MEMORY);
  return memory;
}

void *graph_grow(HeapGraph *graph, void *items, size_t *capacity, size_t size) {
  size_t larger = *capacity + *capacity / 2 + 2;
  items = reallocarray(items, larger, size);
  if (!items)
    longjmp(graph->abandon, SETBACK_MEMORY);
  *capacity = larger;
  return items;
}

// Places.

static inline size_t place_of(const HeapGraph *graph, Value node) {
  if (UNLIKELY(is_code_node(node)))
    return graph->places.count + *map_find(&graph->code_places, node) - 1;
  return place_of_object(&graph->places, node);
}

static inline bool has_bit(const uint64_t *bits, size_t place) {
  return bits[place / WORD_BITS] >> place % WORD_BITS & 1;
}

// Returns whether it was clear.
static inline bool set_bit(uint64_t *bits, size_t place) {
  bool was_clear = !has_bit(bits, place);
  bits[place / WORD_BITS] |= UINT64_C(1) << place % WORD_BITS;
  return was_clear;
}

bool graph_reach(HeapGraph *graph, Value node) {
  return set_bit(graph->reached, place_of(graph, node));
}

bool graph_has_reached(const HeapGraph *graph, Value object) {
  return has_bit(graph->reached, place_of(graph, object));
}

static inline uint32_t *number_at(const HeapGraph *graph, size_t place) {
  uint64_t before = graph->shared[place / WORD_BITS] & ((UINT64_C(1) << place % WORD_BITS) - 1);
  return &graph->numbers[graph->ranks[place / WORD_BITS] + __builtin_popcountl(before)];
}

// Taking references.

static void note_listed(Surveyor *surveyor, Value node, const Value *slot, const Holder *holder) {
  HeapGraph *graph = (HeapGraph *)surveyor;
  if (holder->kind == HOLDER_CACHE) {
    add_to_native_code(graph, node);
    return;
  }
  // A reference to code goes without a name, since little is held through one.
  bool is_named = holder->kind != HOLDER_NONE && !is_code_node(node);
  ViaId via = is_named ? via_id(&graph->namer, via_of_holder(&graph->namer, holder, slot)) : 0;
  GRAPH_PUSH(graph, graph->listed, (Edge){node, .via = via});
}

static inline size_t next_reference(const HeapGraph *graph, Slots slots, size_t slot) {
  while (slot < slots.count && !is_object_node(&graph->places, slots.items[slot]))
    slot++;
  return slot;
}

static inline void open_node(HeapGraph *graph, Value node, uint32_t number) {
  if (UNLIKELY(number % INTERRUPT_PERIOD == 0) && graph->vm->requests & REQUEST_INTERRUPT)
    longjmp(graph->abandon, SETBACK_INTERRUPT);
  size_t next = 0;
  if (!is_root_node(node)) {
    Slots slots = plain_slots(node);
    if (!slots.items) {
      size_t before = graph->listed.count;
      survey_references(graph->vm, node, &graph->surveyor);
      next = graph->listed.count - before;
    } else if (!is_procedure(node)) {
      next = next_reference(graph, slots, 0);
    }
    if (next == slots.count)
      return;
    if (UNLIKELY(slots.count > UINT32_MAX))
      longjmp(graph->abandon, SETBACK_MEMORY);
  }
  GRAPH_PUSH(graph, graph->open, (OpenNode){node, number, (uint32_t)next});
}

// A node is closed as its last reference is taken, so a list needs no more room than a pair.
static inline bool take_arc(HeapGraph *graph, Arc *arc) {
  while (graph->open.count > 0) {
    OpenNode *top = &graph->open.items[graph->open.count - 1];
    Edge edge;
    if (UNLIKELY(is_root_node(top->node))) {
      const Root *root = root_of_node(graph, top->node);
      if (top->next == root->edges.count) {
        graph->open.count--;
        continue;
      }
      edge = root->edges.items[top->next++];
    } else {
      Slots slots = plain_slots(top->node);
      if (LIKELY(slots.items)) {
        edge = (Edge){slots.items[top->next], .via = top->next};
        top->next = (uint32_t)next_reference(graph, slots, top->next + 1);
      } else {
        edge = graph->listed.items[--graph->listed.count];
        top->next--;
      }
      graph->open.count -= top->next == slots.count;
    }
    *arc = (Arc){top->node, edge.target, top->number, .label = edge.via,
                 .is_carrier = edge.is_carrier};
    return true;
  }
  return false;
}

void graph_open(HeapGraph *graph, Value node, uint32_t number) {
  open_node(graph, node, number);
}

bool graph_take(HeapGraph *graph, Arc *arc) {
  return take_arc(graph, arc);
}

Via via_of_arc(HeapGraph *graph, const Arc *arc) {
  if (!is_root_node(arc->source) && plain_slots(arc->source).items)
    return (Via){NO_INDEX, slot_term(&graph->namer, arc->source, arc->label)};
  return graph->namer.vias.items[arc->label];
}

// Walks.

void walk_begin(HeapGraph *graph) {
  graph->open.count = graph->listed.count = graph->next_root = 0;
  graph->next_number = 1;
  if (graph->numbers)
    memset(graph->numbers, 0, graph->shared_count * sizeof *graph->numbers);
  else
    memset(graph->reached, 0, graph->bitmap_words * sizeof *graph->reached);
  for (const Root *root = graph->roots.items; root < graph->roots.items + graph->roots.count;
       root++) {
    for (size_t i = 0; i < root->edges.count; i++) {
      size_t place = place_of(graph, root->edges.items[i].target);
      if (root->edges.items[i].is_carrier && !graph->numbers)
        set_bit(graph->reached, place);
      else if (root->edges.items[i].is_carrier && has_bit(graph->shared, place))
        *number_at(graph, place) = DROPPED;
    }
  }
}

static inline void meet_in_first_walk(HeapGraph *graph, Arc *arc) {
  size_t place = place_of(graph, arc->target);
  arc->is_new = set_bit(graph->reached, place);
  if (!arc->is_new)
    graph->shared_count += set_bit(graph->shared, place);
}

// Returns false if the arc is to be dropped.
static inline bool meet_again(HeapGraph *graph, Arc *arc) {
  size_t place = place_of(graph, arc->target);
  uint32_t *number = has_bit(graph->shared, place) ? number_at(graph, place) : NULL;
  arc->is_new = !number || *number == 0;
  if (!number)
    return true;
  arc->to = *number = arc->is_new ? graph->next_number : *number;
  const Root *root = &graph->roots.items[graph->next_root - 1];
  return arc->to != DROPPED && (root->rank < RANK_CACHE || arc->to > root->number);
}

static bool take_root(HeapGraph *graph, Arc *arc) {
  if (graph->next_root == graph->roots.count) {
    ASSERT(!graph->numbers || graph->next_number == graph->node_count);
    graph->node_count = graph->next_number;
    return false;
  }
  graph->roots.items[graph->next_root].number = graph->next_number;
  *arc = (Arc){ALL_ROOTS, root_node(graph->next_root++), .is_new = true};
  return true;
}

bool walk_next(HeapGraph *graph, Arc *arc) {
  for (bool counts = false; !counts;) {
    counts = true;
    if (UNLIKELY(!take_arc(graph, arc))) {
      if (!take_root(graph, arc))
        return false;
    } else if (UNLIKELY(arc->is_carrier)) {
      arc->is_new = true;
    } else if (graph->numbers) {
      counts = meet_again(graph, arc);
    } else {
      meet_in_first_walk(graph, arc);
    }
  }
  graph->arc_count += !graph->numbers;
  if (arc->is_new) {
    arc->to = graph->next_number++;
    if (UNLIKELY(graph->next_number == DROPPED))
      longjmp(graph->abandon, SETBACK_MEMORY);
    if (!arc->is_carrier)
      open_node(graph, arc->target, arc->to);
  }
  return true;
}

void graph_number(HeapGraph *graph) {
  free(graph->reached);
  graph->reached = NULL;
  graph->ranks = graph_allocate(graph, graph->bitmap_words, sizeof *graph->ranks);
  for (size_t i = 0; i < graph->bitmap_words; i++)
    graph->ranks[i + 1] = graph->ranks[i] + __builtin_popcountl(graph->shared[i]);
  graph->numbers = graph_allocate(graph, graph->shared_count, sizeof *graph->numbers);
}

// Beginning and end.

static void place_code(UNUSED Vm *vm, Code *code, void *context) {
  Map *places = context;
  size_t place = places->count + 1;
  *map_at(places, (uintptr_t)code) = place;
}

void graph_start(HeapGraph *graph, Vm *vm, Profile *profile, Value extra) {
  graph->vm = vm;
  namer_start(&graph->namer, vm, profile);
  graph->places = heap_places(vm);
  code_for_each_clause(vm, place_code, &graph->code_places);
  graph->bitmap_words = (graph->places.count + graph->code_places.count) / WORD_BITS + 1;
  graph->reached = graph_allocate(graph, graph->bitmap_words, sizeof(uint64_t));
  graph->shared = graph_allocate(graph, graph->bitmap_words, sizeof(uint64_t));
  find_roots(graph, extra);
  graph->surveyor.note = note_listed;
}

void graph_finish(HeapGraph *graph) {
  survey_end(graph->vm);
  namer_finish(&graph->namer);
  map_free(&graph->code_places);
  map_free(&graph->root_indices);
  for (size_t i = 0; i < graph->roots.count; i++)
    free(graph->roots.items[i].edges.items);
  free(graph->roots.items);
  free(graph->reached);
  free(graph->shared);
  free(graph->ranks);
  free(graph->numbers);
  free(graph->open.items);
  free(graph->listed.items);
}
