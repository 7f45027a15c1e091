// Estimating how often each block runs, from the ways that the interpreter saw branches go, and
// putting blocks in an order in which the usual path takes few jumps.
//
// The order also guides the register allocator, since the first edge into a block decides where
// values are there. A wrong estimate costs only jumps and moves.
#include "vm/jit/ir.h"

#include <float.h>
#include <math.h>

enum {
  MOST_ROUNDS = 1000, // That a loop is taken to make.
  DOMINANCE = 4,      // An edge that is crossed this many times as often as the rest goes first.
};

// The way to an error is one such.
static bool leads_to_interpreter(const Block *block) {
  const Block *next = block->end->operation == IR_JUMP ? block->successors[0] : block;
  return next->end->operation == IR_EXIT && !block->loop_end;
}

// For each run of `from`, how often it goes on to `to`.
static double share_of(const Block *from, const Block *to) {
  const Block *taken = from->successors[0];
  const Block *other = from->successors[1];
  if (!taken || !other)
    return 1;
  if (leads_to_interpreter(taken) != leads_to_interpreter(other))
    return !leads_to_interpreter(to);
  return to == taken ? from->taken_share : 1 - from->taken_share;
}

// How often `block` is reached from those of its predecessors whose indices are in [first, end).
static double inflow(const Block *block, uint32_t first, uint32_t end) {
  double sum = 0;
  for (size_t i = 0; i < block->predecessors.count; i++) {
    const Block *from = block->predecessors.items[i];
    if (from->index >= first && from->index < end)
      sum += from->frequency * share_of(from, block);
  }
  return sum;
}

// Sets the frequencies of a range of blocks for one run of its first. `rounds` is by index.
static void propagate(const Graph *graph, const double *rounds, uint32_t first, uint32_t end) {
  graph->blocks.items[first]->frequency = 1;
  for (uint32_t index = first + 1; index < end; index++) {
    Block *block = graph->blocks.items[index];
    block->frequency = fmin(inflow(block, first, index) * rounds[index], FLT_MAX);
  }
}

// Inner loops go first, so that each is a known number of rounds to the loop around it.
static void estimate_frequencies(const Graph *graph) {
  uint32_t count = (uint32_t)graph->blocks.count;
  double *rounds = SCRATCH(graph->vm, double, count);
  for (uint32_t index = count; index-- > 0;) {
    const Block *head = graph->blocks.items[index];
    double leaving = 1;
    if (head->loop_end) {
      propagate(graph, rounds, index, head->loop_end->index + 1);
      leaving -= inflow(head, index, count);
    }
    rounds[index] = leaving * MOST_ROUNDS > 1 ? 1 / leaving : MOST_ROUNDS;
  }
  propagate(graph, rounds, 0, count);
}

typedef struct Ordering {
  bool *placed;           // By index.
  ARRAY(Block *) waiting; // Successors of placed blocks; some have since been placed.
} Ordering;

// A join waits for the other ways into it, unless they are rare beside those already placed.
static bool is_ready(const Ordering *ordering, const Block *block) {
  double flows[2] = {0, 0};
  for (size_t i = 0; i < block->predecessors.count; i++) {
    const Block *from = block->predecessors.items[i];
    if (from->index < block->index)
      flows[ordering->placed[from->index]] += from->frequency * share_of(from, block);
  }
  return flows[true] >= DOMINANCE * flows[false];
}

// The likelier successor that may follow `block`, if the way to it is not rare; or null.
static Block *next_in_line(const Ordering *ordering, const Block *block) {
  bool likelier = block->successors[1] && share_of(block, block->successors[0]) * 2 <= 1;
  for (int i = 0; i < 2; i++) {
    Block *next = block->successors[i ^ likelier];
    if (next && !ordering->placed[next->index] && is_ready(ordering, next) &&
        share_of(block, next) * DOMINANCE > 1)
      return next;
  }
  return NULL;
}

// The waiting block with the lowest index is always ready, so this gives null only at the end.
static Block *busiest_waiting(Ordering *ordering) {
  Block *best = NULL;
  size_t kept = 0;
  for (size_t i = 0; i < ordering->waiting.count; i++) {
    Block *block = ordering->waiting.items[i];
    if (ordering->placed[block->index])
      continue;
    ordering->waiting.items[kept++] = block;
    if ((!best || block->frequency > best->frequency) && is_ready(ordering, block))
      best = block;
  }
  ordering->waiting.count = kept;
  return best;
}

void order_blocks(Graph *graph) {
  estimate_frequencies(graph);
  Ordering ordering = {SCRATCH(graph->vm, bool, graph->blocks.count), {0}};
  graph->order = SCRATCH(graph->vm, Block *, graph->blocks.count + 1);
  graph->order[0] = graph->blocks.items[0];
  for (Block **last = graph->order; *last; last++) {
    const Block *block = *last;
    ordering.placed[block->index] = true;
    for (size_t i = 0; i < COUNT_OF(block->successors) && block->successors[i]; i++)
      SCRATCH_PUSH(graph->vm, ordering.waiting, block->successors[i]);
    Block *next = next_in_line(&ordering, block);
    last[1] = next ? next : busiest_waiting(&ordering);
  }
}
