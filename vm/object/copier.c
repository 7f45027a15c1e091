// The scan of a copying collection.
#include "vm/object/collection.h"

void scan_copies(Collection *collection) {
  Copier copier = collection->copier;
  while (copier.scanned < copier.top) {
    Value *object = (Value *)copier.scanned;
    if (tag_of(object[0]) != TAG_HEADER) {
      forward(&copier, &object[0]);
      forward(&copier, &object[1]);
      copier.scanned += sizeof(Pair);
      continue;
    }
    ObjectType type = header_type(object[0]);
    copier.scanned += size_of_object(object);
    if (object_layouts[type].traced) {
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
