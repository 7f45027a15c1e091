// Folded stacks, for flamegraph.pl: a line for each stack, as `main;parse;next 12`.

#include "profiler/export/names.h"
#include "profiler/export/stacks.h"

static void write_folded(Export *export) {
  const char *const *names = procedure_names(export, SPELLING_FOLDED);
  Stacks stacks = merge_stacks(export, STACKS_OF_PROCEDURES);
  for (StackId stack = 0; stack < stacks.nodes.count; stack++) {
    uint64_t amount = stacks.nodes.items[stack].self.of[export->measure];
    if (amount == 0)
      continue;
    StackPath path = stack_path(&stacks, stack);
    for (size_t i = 0; i < path.depth; i++) {
      write_text(export, names[stacks.nodes.items[path.frames[i]].procedure]);
      write_text(export, i + 1 < path.depth ? ";" : " ");
    }
    WRITE_FORMATTED(export, "%" PRIu64 "\n", amount);
  }
}

const Format folded_format = {write_folded, CONTENT_STACKS, MEASURE_SAMPLES, .is_binary = false};
