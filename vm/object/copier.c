// The scan of a copying collection.
#include "vm/object/collection.h"

// Forwards a pair's cdr. The rest of a list is copied at once, so that its pairs lie together; in
// breadth-first order, those of all the lists in a table would alternate.
static ALWAYS_INLINE void forward_spine(Copier *copier, Value *slot) {
  while (is_pair(*slot) && is_to_be_copied(copier, *slot) && !is_forwarded(car(*slot))) {
    *slot = copy_of(copier, *slot);
    slot = &as_pair(*slot)->cdr;
  }
  forward(copier, slot);
}

void scan_copies(Collection *collection) {
  Copier copier = collection->copier;
  while (copier.scanned < copier.top) {
    Value *object = (Value *)copier.scanned;
    if (tag_of(object[0]) != TAG_HEADER) {
      forward(&copier, &object[0]);
      forward_spine(&copier, &object[1]);
      copier.scanned += sizeof(Pair);
      continue;
    }
    ObjectType type = header_type(object[0]);
    copier.scanned += size_of_object(object);
    if (holds_only_values(object[0])) {
      for (Value *slot = object + 1; slot < (Value *)copier.scanned; slot++)
        forward(&copier, slot);
    } else if (type != TYPE_STRING) {
      collection->copier.top = copier.top;
      trace_special(collection, object);
      copier.top = collection->copier.top;
    }
  }
  collection->copier = copier;
}
