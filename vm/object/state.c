// The state that other modules keep for each VM.
#include "vm/object/state.h"

#include "vm/base/memory.h"

void *add_extension(Vm *vm, const ExtensionClass *class) {
  Extension *extension = must_allocate(sizeof(Extension));
  *extension = (Extension){class, must_allocate(class->size), vm->extensions};
  vm->extensions = extension;
  return extension->state;
}

// A destructor may ask for an extension, and so add one.
void extensions_destroy(Vm *vm) {
  while (vm->extensions) {
    Extension *extension = vm->extensions;
    if (extension->class->destroy)
      extension->class->destroy(vm, extension->state);
    Extension **link = &vm->extensions;
    while (*link != extension)
      link = &(*link)->next;
    *link = extension->next;
    free(extension->state);
    free(extension);
  }
}
