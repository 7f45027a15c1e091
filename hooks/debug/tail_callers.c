// A search of the graph of tail calls, from the procedure that opened a frame to the one that has
// it. Where paths part, the start and the end that they have in common are still certain.
#include "hooks/debug/tail_callers.h"

#include "hooks/debug/callees.h"
#include "vm/api/run.h"
#include "vm/api/values.h"

// The vertices that every graph has.
enum {
  ANYWHERE, // What a call of an unknown procedure leads to. It may lead on to any other.
  GOAL,
  OPENER,
};

typedef struct Vertex {
  Code *procedure;
  bool reaches_goal;
} Vertex;

typedef struct TailEdge {
  uint32_t from;
  uint32_t to;
  Position position;
} TailEdge;

typedef struct TailGraph {
  const Code *goal; // The procedure that has the frame; or else null,
  Value builtin;    // and the name of a built-in that needs none.
  uint64_t since;   // The calls were made after the Code with this serial was.
  ARRAY(Vertex) vertices;
  ARRAY(TailEdge) edges;
  Map indices; // Of the vertices, by procedure.
} TailGraph;

// Building the graph.

static bool is_goal(const TailGraph *graph, const Code *code) {
  return graph->goal ? code == graph->goal
                     : code->origin != ORIGIN_USER && code->name == graph->builtin;
}

static bool calls_first_argument(const Code *code) {
  Intrinsic intrinsic = code->builtin ? code->builtin->intrinsic : NO_INTRINSIC;
  return intrinsic == INTRINSIC_APPLY || intrinsic == INTRINSIC_APPLY_VALUES ||
         intrinsic == INTRINSIC_CALL_WITH_CURRENT_CONTINUATION;
}

// The procedure that a call gives control to, or null if that is not known.
static Code *destination(const TailGraph *graph, const Code *clause, uint32_t pc) {
  Code *callee = known_callee(clause, pc, graph->since);
  if (callee && !is_goal(graph, callee) && calls_first_argument(callee))
    callee = known_first_argument(clause, pc, graph->since);
  bool may_call_any = callee && callee->builtin && callee->builtin->control;
  return may_call_any && !is_goal(graph, callee) ? NULL : callee;
}

static uint32_t vertex_for(Vm *vm, TailGraph *graph, Code *procedure) {
  if (!procedure || is_goal(graph, procedure))
    return procedure ? GOAL : ANYWHERE;
  uint32_t index =
      map_intern(&graph->indices, (IndexKey){procedure->serial, 0}, graph->vertices.count);
  if (index == graph->vertices.count)
    SCRATCH_PUSH(vm, graph->vertices, (Vertex){procedure, false});
  return index;
}

static void add_edges_from(Vm *vm, TailGraph *graph, uint32_t from) {
  const Code *procedure = graph->vertices.items[from].procedure;
  for (const Code *clause = procedure; clause; clause = clause->next_clause) {
    for (uint32_t pc = 0; pc < clause->length; pc = next_instruction(clause, pc)) {
      if (!is_tail_call(clause->bytecode[pc]))
        continue;
      uint32_t to = vertex_for(vm, graph, destination(graph, clause, pc));
      if (to != from)
        SCRATCH_PUSH(vm, graph->edges, (TailEdge){from, to, clause->info[pc].position});
    }
  }
}

static void drop_dead_ends(TailGraph *graph) {
  Vertex *vertices = graph->vertices.items;
  for (bool changed = true; changed;) {
    changed = false;
    for (size_t i = graph->edges.count; i-- > 0;) {
      const TailEdge *edge = &graph->edges.items[i];
      if (vertices[edge->to].reaches_goal && !vertices[edge->from].reaches_goal)
        vertices[edge->from].reaches_goal = changed = true;
    }
  }
  size_t kept = 0;
  for (size_t i = 0; i < graph->edges.count; i++)
    if (vertices[graph->edges.items[i].to].reaches_goal)
      graph->edges.items[kept++] = graph->edges.items[i];
  graph->edges.count = kept;
}

// The goal's own tail calls are left out, since they could only begin another round of a loop.
static void build_graph(Vm *vm, TailGraph *graph, Code *opener) {
  graph->indices = scratch_map(vm);
  while (graph->vertices.count < OPENER)
    SCRATCH_PUSH(vm, graph->vertices, (Vertex){NULL, true});
  vertex_for(vm, graph, opener);
  for (uint32_t from = OPENER; from < graph->vertices.count; from++)
    add_edges_from(vm, graph, from);
  drop_dead_ends(graph);
}

// Following it.

static bool is_entered(const TailGraph *graph, uint32_t vertex) {
  for (size_t i = 0; i < graph->edges.count; i++)
    if (graph->edges.items[i].to == vertex)
      return true;
  return false;
}

typedef enum EdgeSide {
  LEAVING,
  ENTERING,
} EdgeSide;

// The edge that stands for all that leave or enter a vertex. Its other end is ANYWHERE if theirs
// differ, and it has a position only if there is just one.
static TailEdge merged_edge(const TailGraph *graph, uint32_t vertex, EdgeSide side) {
  TailEdge merged = {ANYWHERE, ANYWHERE, NO_POSITION};
  size_t count = 0;
  for (size_t i = 0; i < graph->edges.count; i++) {
    TailEdge edge = graph->edges.items[i];
    if ((side == LEAVING ? edge.from : edge.to) != vertex)
      continue;
    merged = count++ == 0 ? edge
                          : (TailEdge){edge.from == merged.from ? edge.from : ANYWHERE,
                                       edge.to == merged.to ? edge.to : ANYWHERE, NO_POSITION};
  }
  return merged;
}

static void add_caller(Vm *vm, TailCallers *callers, const TailGraph *graph, TailEdge edge) {
  Code *procedure = graph->vertices.items[edge.from].procedure;
  if (procedure->origin == ORIGIN_USER)
    SCRATCH_PUSH(vm, *callers, (TailCaller){procedure, edge.position});
}

static void add_unknown(Vm *vm, TailCallers *callers) {
  if (callers->count == 0 || callers->items[callers->count - 1].procedure)
    SCRATCH_PUSH(vm, *callers, (TailCaller){NULL, NO_POSITION});
}

// Adds the end that all paths share, back to `parting` at most. Returns whether it got that far.
static bool add_common_end(Vm *vm, TailCallers *callers, const TailGraph *graph, uint32_t parting) {
  if (is_entered(graph, ANYWHERE))
    return false;
  for (uint32_t vertex = GOAL; vertex != parting;) {
    TailEdge edge = merged_edge(graph, vertex, ENTERING);
    if (edge.from == ANYWHERE)
      return false;
    add_caller(vm, callers, graph, edge);
    vertex = edge.from;
  }
  return true;
}

static void add_path(Vm *vm, TailCallers *callers, const TailGraph *graph) {
  size_t known = callers->count;
  ARRAY(TailEdge) start = {0};
  TailEdge last = {.to = OPENER};
  while (last.to != GOAL && last.to != ANYWHERE) {
    last = merged_edge(graph, last.to, LEAVING);
    SCRATCH_PUSH(vm, start, last);
  }
  if (last.to == ANYWHERE) {
    start.count -= add_common_end(vm, callers, graph, last.from);
    add_unknown(vm, callers);
  }
  while (start.count > 0)
    add_caller(vm, callers, graph, start.items[--start.count]);
  // Tail calls that only built-ins are known to have made are no news to users.
  if (callers->count == known + 1 && !callers->items[known].procedure)
    callers->count = known;
}

// Gaps between frames.

// A variable that was redefined after a call was made says nothing of that call. A frame is younger
// than its own code, and than the form beneath it, unless a continuation may have moved it there.
static uint64_t earliest_serial(Vm *vm, RunningForm *form, const Frame *waiting) {
  if (!form->is_found || waiting->words_beneath < form->words_beneath) {
    Frame frame = *waiting;
    bool found = !vm->has_spliced_frames;
    while (found && frame.code->origin != ORIGIN_TOPLEVEL)
      found = frame_older(vm, &frame);
    *form = (RunningForm){true, found ? frame.code->serial : 0, found ? frame.words_beneath : 0};
  }
  return form->serial > waiting->code->serial ? form->serial : waiting->code->serial;
}

// Whatever was called, it was not the frame's clause if that takes another number of arguments.
static bool has_other_arity(Vm *vm, const Frame *waiting, const Frame *newer) {
  const Word *call = &waiting->clause->bytecode[waiting->pc];
  const Code *callee = known_callee(waiting->clause, waiting->pc, UINT64_MAX);
  return !(callee && callee->builtin) && shown_procedure(vm, waiting->code) &&
         newer->code->origin == ORIGIN_USER &&
         code_clause_for(newer->code, call[CALL_COUNT]) != newer->clause;
}

// `newer` is the frame on top of `waiting`; or null, for the built-in of this name.
static void add_gap(Vm *vm, TailCallers *callers, RunningForm *form, const Frame *waiting,
                    const Frame *newer, Value builtin) {
  Word opcode = waiting->clause->bytecode[waiting->pc];
  if (waiting->is_in_c || !is_call(opcode) || is_tail_call(opcode))
    return;
  TailGraph graph = {newer ? newer->code : NULL, builtin,
                     .since = earliest_serial(vm, form, waiting)};
  Code *opener = destination(&graph, waiting->clause, waiting->pc);
  if (!opener && newer && has_other_arity(vm, waiting, newer))
    add_unknown(vm, callers);
  if (!opener || is_goal(&graph, opener))
    return;
  build_graph(vm, &graph, opener);
  // The VM pushes some internal frames itself, as for a raise, and no call leads to those.
  bool may_be_pushed = newer && !shown_procedure(vm, newer->code) && !is_entered(&graph, GOAL);
  if (graph.vertices.items[OPENER].reaches_goal && !may_be_pushed)
    add_path(vm, callers, &graph);
}

static void add_gaps_beneath(Vm *vm, TailCallers *callers, RunningForm *form, Frame newer) {
  for (Frame waiting = newer; frame_older(vm, &waiting) && !waiting.is_in_c; newer = waiting) {
    add_gap(vm, callers, form, &waiting, &newer, VALUE_FALSE);
    if (shown_procedure(vm, waiting.code))
      return;
  }
}

TailCallers tail_callers_of(Vm *vm, RunningForm *form, const ShownFrame *shown) {
  TailCallers callers = {0};
  add_gaps_beneath(vm, &callers, form, shown->oldest);
  if (shown->oldest.code == shown->procedure)
    return callers;
  // The frame is a wrapper's, and is shown in place of the procedure that tail-called for it.
  size_t first = callers.count > 1 && !callers.items[0].procedure;
  if (first < callers.count && callers.items[first].procedure == shown->procedure)
    return (TailCallers){callers.items + first + 1, callers.count - first - 1, 0};
  return callers;
}

TailCallers newest_tail_callers(Vm *vm, RunningForm *form, const Frame *newest, Value builtin) {
  TailCallers callers = {0};
  if (builtin != VALUE_FALSE)
    add_gap(vm, &callers, form, newest, NULL, builtin);
  if (!shown_procedure(vm, newest->code))
    add_gaps_beneath(vm, &callers, form, *newest);
  return callers;
}
