// Holding a timeline to a bounded size, by giving up detail in time and nothing else.
#pragma once

#include "profiler/model/timeline.h"

// Merges samples that are alike but for their time, within the shortest spans of time that leave at
// most `goal` of them; or else all that are alike. It does the same for allocations, and merges
// neighbouring collections. Every sum stays as it was, and so does the order.
void timeline_thin(Timeline *timeline, size_t goal);
