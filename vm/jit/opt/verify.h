// The IR's verifier, which runs after each pass while assertions are on.
#pragma once

#include "vm/jit/ir.h"

// How far the passes have got. Each stage keeps the promises of those before it.
typedef enum Stage {
  STAGE_BUILT,
  STAGE_PRUNED,
  STAGE_LIVE,
  STAGE_ORDERED,
} Stage;

void verify_graph(Graph *graph, Stage stage);

#define VERIFY_GRAPH(graph, stage) (ASSERTING ? verify_graph(graph, stage) : (void)0)
