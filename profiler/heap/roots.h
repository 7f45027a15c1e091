// Sorting what the collector starts from into named roots. Only graph.c uses this.
#pragma once

#include "profiler/heap/graph.h"

// Fills in the graph's roots, in the order in which they are to be walked.
void find_roots(HeapGraph *graph, Value extra);

// For a reference from a HOLDER_CACHE that the first walk has met, which can only be native code.
void add_to_native_code(HeapGraph *graph, Value node);
