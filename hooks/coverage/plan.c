// No count is inferred across a call, since any call may raise, escape or return twice. What is
// saved is at jumps: an edge that is the only way into an instruction shares that one's counter,
// which a line most often needs anyway.
#include "hooks/coverage/plan.h"

#include "vm/api/code.h"
#include "vm/api/observe.h"

// A way from one instruction to another that it names, or to the next after a conditional jump.
typedef struct Edge {
  uint32_t from;
  uint32_t to;
  uint32_t counter;
} Edge;

typedef struct Planner {
  const Code *clause;
  ARRAY(Edge) edges;    // In the order of `from`.
  uint32_t *ways_in;    // By pc: how many edges lead there,
  bool *is_run_into;    // and whether a call or the instruction before does.
  uint32_t *first_edge; // By pc: the first that leaves from there or later.
  Term term;            // What is being counted.
  Terms terms;
} Planner;

static void add_edge(Planner *planner, Edge edge) {
  ARRAY_PUSH(planner->edges, edge);
  planner->ways_in[edge.to]++;
}

static void find_edges(Planner *planner) {
  const Code *clause = planner->clause;
  planner->is_run_into[0] = true;
  for (uint32_t pc = 0, next; pc < clause->length; pc = next) {
    const Word *instruction = &clause->bytecode[pc];
    next = next_instruction(clause, pc);
    if (instruction[0] == OP_JUMP) {
      add_edge(planner, (Edge){pc, instruction[1], pc});
    } else if (is_conditional_jump(instruction[0])) {
      add_edge(planner, (Edge){pc, next, edge_index(pc, false)});
      add_edge(planner, (Edge){pc, instruction[2], edge_index(pc, true)});
    } else {
      planner->is_run_into[next] = instruction[0] != OP_RETURN;
    }
    planner->first_edge[next] = (uint32_t)planner->edges.count;
  }
}

static void add_term(Planner *planner, uint32_t counter, bool subtracted) {
  planner->term.counter = counter;
  planner->term.subtracted = subtracted;
  ARRAY_PUSH(planner->terms, planner->term);
}

static bool is_loop(const Planner *planner, uint32_t pc) {
  return planner->clause->bytecode[pc] == OP_LOOP;
}

// How often control comes forward to `pc`. A `loop` takes no probe, but it is entered as often as
// its body begins, less the jumps back to it.
static void count_arrivals(Planner *planner, uint32_t pc) {
  for (; is_loop(planner, pc); pc = next_instruction(planner->clause, pc)) {
    for (size_t i = planner->first_edge[pc]; i < planner->edges.count; i++) {
      if (planner->edges.items[i].to == pc)
        add_term(planner, planner->edges.items[i].counter, true);
    }
  }
  add_term(planner, pc, false);
}

static void count_edge(Planner *planner, Edge edge) {
  bool is_only_way = planner->ways_in[edge.to] == 1 && !planner->is_run_into[edge.to];
  add_term(planner, is_only_way && !is_loop(planner, edge.to) ? edge.to : edge.counter, false);
}

// Counts the edges from a test that lead to its end, or those that lead past it.
static void count_exits(Planner *planner, const Landmark *test, bool past_end) {
  for (size_t i = planner->first_edge[test->start]; i < planner->edges.count; i++) {
    Edge edge = planner->edges.items[i];
    if (edge.from >= test->end)
      return;
    if (past_end ? edge.to > test->end : edge.to == test->end)
      count_edge(planner, edge);
  }
}

static void count_test(Planner *planner, const Landmark *test) {
  size_t before = planner->terms.count;
  planner->term.outcome = test->kind == LANDMARK_NEGATED_TEST;
  count_exits(planner, test, true);
  size_t between = planner->terms.count;
  planner->term.outcome = !planner->term.outcome;
  if (planner->is_run_into[test->end]) // The test ends in a constant.
    count_arrivals(planner, test->end);
  else
    count_exits(planner, test, false);
  if (between == before || between == planner->terms.count)
    planner->terms.count = before;
}

Terms plan_counters(const Code *clause) {
  size_t size = clause->length + 1;
  Planner planner = {.clause = clause,
                     .ways_in = must_allocate(size * sizeof(uint32_t)),
                     .is_run_into = must_allocate(size * sizeof(bool)),
                     .first_edge = must_allocate(size * sizeof(uint32_t))};
  find_edges(&planner);
  for (uint32_t i = 0; i < clause->landmarks.count; i++) {
    const Landmark *landmark = &clause->landmarks.items[i];
    planner.term = (Term){.landmark = i};
    if (landmark->kind == LANDMARK_PROCEDURE || landmark->kind == LANDMARK_EXPRESSION)
      count_arrivals(&planner, landmark->start);
    else
      count_test(&planner, landmark);
  }
  free(planner.edges.items);
  free(planner.ways_in);
  free(planner.is_run_into);
  free(planner.first_edge);
  return planner.terms;
}
