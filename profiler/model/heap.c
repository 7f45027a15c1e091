#include "profiler/model/heap.h"

#include "vm/base/assert.h"

const char *const term_kind_names[] = {
#define X(id, name) name,
    TERM_KINDS(X)
#undef X
};

void census_free(HeapCensus *census) {
  for (size_t i = 0; i < census->terms.count; i++) {
    free(census->terms.items[i].name);
    free(census->terms.items[i].module);
  }
  free(census->terms.items);
  free(census->retainers.items);
  census_drop_objects(census);
}

void census_drop_objects(HeapCensus *census) {
  free(census->objects.items);
  free(census->references.items);
  free(census->texts.bytes);
  *census = (HeapCensus){census->terms, census->live, census->retainers,
                         .wanted_bytes = census->wanted_bytes};
}

size_t census_bytes(const HeapCensus *census) {
  return census->terms.capacity * sizeof(HeapTerm) + census->retainers.capacity * sizeof(Retainer) +
         census->objects.capacity * sizeof(HeapObject) +
         census->references.capacity * sizeof(Reference) + census->texts.length;
}

void census_add_text(HeapCensus *census, const char *text, size_t length) {
  ASSERT(census->texts.length + length < NO_INDEX);
  census->objects.items[census->objects.count - 1].text = (uint32_t)census->texts.length;
  sink_write(&census->texts, text, length);
  sink_write(&census->texts, "", 1);
}
