// The collector's own roots are few. Most of the program's are in carriers, which are opened here.
#include "profiler/heap/roots.h"

#include "vm/api/code.h"
#include "vm/base/order.h"

enum {
  REPEAT_WINDOW = 4 // How far back an edge is looked for. The frames of a recursion repeat theirs.
};

static const char runtime_name[] = "<runtime>";

static Root *root_for(HeapGraph *graph, TermId term, RootRank rank) {
  uint32_t index = map_intern(&graph->root_indices, (IndexKey){term, 0}, graph->roots.count);
  if (index == graph->roots.count)
    GRAPH_PUSH(graph, graph->roots, (Root){term, .rank = rank});
  return &graph->roots.items[index];
}

static Root *runtime_root(HeapGraph *graph, const char *name) {
  return root_for(graph, fixed_term(&graph->namer, TERM_RUNTIME, name), RANK_RUNTIME);
}

static void add_edge(HeapGraph *graph, Root *root, Edge edge) {
  for (size_t back = 1; back <= root->edges.count && back <= REPEAT_WINDOW; back++)
    if (root->edges.items[root->edges.count - back].target == edge.target && !edge.is_carrier)
      return;
  GRAPH_PUSH(graph, root->edges, edge);
}

void add_to_native_code(HeapGraph *graph, Value node) {
  Root *last = &graph->roots.items[graph->roots.count - 1];
  ASSERT(!graph->numbers && last->rank == RANK_NATIVE_CODE);
  add_edge(graph, last, (Edge){.target = node});
}

static bool holds_frames(Value node) {
  return is_segment(node) || is_continuation(node);
}

// A carrier waits among the listed edges to be opened, with its thread in place of a ViaId.
// An internal object that is itself a root carries a call that was set aside, or the like. `holder`
// is null for a plain slot of a carrier.
static void add_unnamed(HeapGraph *graph, Value node, const Holder *holder) {
  bool is_threads = holder && holder->kind == HOLDER_THREAD;
  TermId thread = is_threads ? holder_term(&graph->namer, holder) : graph->thread;
  bool is_carrier = holds_frames(node) || (is_resource(node) && as_resource(node)->class->trace) ||
                    (holder && has_type(node, TYPE_INTERNAL));
  if (is_carrier && !graph_reach(graph, node))
    return;
  if (is_carrier)
    GRAPH_PUSH(graph, graph->listed, (Edge){node, .via = thread});
  Root *root = thread != NO_INDEX
                   ? root_for(graph, thread, RANK_FRAME)
                   : runtime_root(graph, holds_frames(node) ? "<stack>" : runtime_name);
  add_edge(graph, root, (Edge){node, .is_carrier = is_carrier});
}

// The frames of a thread that waits are not roots themselves: they are on the way from that thread.
static void add_from_frame(HeapGraph *graph, Value node, Via via) {
  bool is_root = graph->thread == NO_INDEX;
  Root *root = root_for(graph, is_root ? via.frame : graph->thread, RANK_FRAME);
  via.frame = is_root ? NO_INDEX : via.frame;
  add_edge(graph, root, (Edge){node, .via = via_id(&graph->namer, via)});
}

static void note_root(Surveyor *surveyor, Value node, const Value *slot, const Holder *holder) {
  HeapGraph *graph = (HeapGraph *)surveyor;
  Namer *namer = &graph->namer;
  switch (holder->kind) {
  case HOLDER_NONE:
  case HOLDER_THREAD:
    return add_unnamed(graph, node, holder);
  case HOLDER_FRAME:
    return add_from_frame(graph, node, via_of_holder(namer, holder, slot));
  case HOLDER_VARIABLE:
  case HOLDER_RUNTIME:
  case HOLDER_CACHE:
    break;
  }
  RootRank rank = holder->kind == HOLDER_VARIABLE  ? RANK_VARIABLE
                  : holder->kind == HOLDER_RUNTIME ? RANK_RUNTIME
                                                   : RANK_CACHE;
  add_edge(graph, root_for(graph, holder_term(namer, holder), rank), (Edge){.target = node});
}

static void open_carrier(HeapGraph *graph, Value carrier) {
  Slots slots = plain_slots(carrier);
  if (!slots.items)
    return survey_references(graph->vm, carrier, &graph->surveyor);
  for (size_t i = 0; i < slots.count; i++)
    if ((i == 0 && is_procedure(carrier)) || is_object_node(&graph->places, slots.items[i]))
      add_unnamed(graph, slots.items[i], NULL);
}

// The program's own come first, in the order of its text, so that a report is the same each time.
static int compare_roots(const void *first, const void *second, void *namer) {
  const Root *a = first, *b = second;
  const HeapTerm *term_a = term_at(namer, a->term), *term_b = term_at(namer, b->term);
  if (a->rank != b->rank)
    return rising(a->rank, b->rank);
  if ((term_a->position == NO_POSITION) != (term_b->position == NO_POSITION))
    return term_a->position == NO_POSITION ? 1 : -1;
  int order = rising(position_line(term_a->position), position_line(term_b->position));
  return order ? order : strcmp(term_a->name, term_b->name);
}

// The VM keeps copies of the call that is being made, and of the dynamic state. They would make
// those seem shared, though they go when the originals do.
static void drop_copies(HeapGraph *graph) {
  Root *runtime = runtime_root(graph, runtime_name);
  for (const Root *root = graph->roots.items; root < graph->roots.items + graph->roots.count;
       root++) {
    bool has_originals =
        root != runtime && (root->rank == RANK_FRAME || root->rank == RANK_RUNTIME);
    for (size_t i = 0; has_originals && i < root->edges.count; i++)
      graph_reach(graph, root->edges.items[i].target);
  }
  size_t kept = 0;
  for (size_t i = 0; i < runtime->edges.count; i++) {
    Edge edge = runtime->edges.items[i];
    if (edge.is_carrier || !graph_has_reached(graph, edge.target))
      runtime->edges.items[kept++] = edge;
  }
  runtime->edges.count = kept;
}

void find_roots(HeapGraph *graph, Value extra) {
  graph->surveyor.note = note_root;
  graph->thread = NO_INDEX;
  root_for(graph, fixed_term(&graph->namer, TERM_RUNTIME, native_code_holder), RANK_NATIVE_CODE);
  survey_roots(graph->vm, &graph->surveyor);
  if (is_object_node(&graph->places, extra))
    add_unnamed(graph, extra, NULL);
  while (graph->listed.count > 0) {
    Edge carrier = graph->listed.items[--graph->listed.count];
    graph->thread = carrier.via;
    open_carrier(graph, carrier.target);
  }
  drop_copies(graph);
  qsort_r(graph->roots.items, graph->roots.count, sizeof(Root), compare_roots, &graph->namer);
}
