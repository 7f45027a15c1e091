// The index is built at its first use, and follows new code from then on. A collection that frees
// any code drops it whole, since building it again costs less than that collection did.
#include "hooks/core/code_index.h"

#include "vm/api/values.h"

typedef ARRAY(Code *) Namesakes;

typedef struct CodeIndex {
  CodeListener listener;
  bool is_built;
  Map by_name; // From symbols to Namesakes.
} CodeIndex;

static void add_under(CodeIndex *index, Value name, Code *code) {
  if (!is_symbol(name))
    return;
  Namesakes *namesakes = map_get(&index->by_name, name);
  if (!namesakes) {
    namesakes = must_allocate(sizeof *namesakes);
    map_set(&index->by_name, name, namesakes);
  }
  ARRAY_PUSH(*namesakes, code);
}

static void add_code(Vm *vm, Code *code, void *index) {
  add_under(index, code->name, code);
  if (code->label != code->name)
    add_under(index, code->label, code);
  if (!is_symbol(code->label))
    return;
  size_t length = generic_name_length(symbol_name(code->label), object_length(code->label));
  if (length > 0)
    add_under(index, pin_symbol(intern(vm, symbol_name(code->label), length)), code);
}

static void drop_index(CodeIndex *index) {
  MAP_FOR_EACH (entry, &index->by_name) {
    Namesakes *namesakes = entry->value;
    free(namesakes->items);
    free(namesakes);
  }
  map_free(&index->by_name);
  index->is_built = false;
}

static void code_made(Vm *vm, CodeListener *listener, Code *code) {
  CodeIndex *index = (CodeIndex *)listener;
  if (index->is_built)
    add_code(vm, code, index);
}

static void code_freed(UNUSED Vm *vm, CodeListener *listener, UNUSED Code *code) {
  drop_index((CodeIndex *)listener);
}

static void destroy_index(Vm *vm, void *state) {
  CodeIndex *index = state;
  code_remove_listener(vm, &index->listener);
  drop_index(index);
}

void for_each_code_named(Vm *vm, Value symbol, CodeVisitor *visit, void *context) {
  static const ExtensionClass class = {sizeof(CodeIndex), destroy_index};
  CodeIndex *index = vm_extension(vm, &class);
  if (!index->listener.made) {
    index->listener = (CodeListener){.made = code_made, .freed = code_freed};
    code_add_listener(vm, &index->listener);
  }
  if (!index->is_built)
    code_for_each(vm, add_code, index);
  index->is_built = true;
  const Namesakes *namesakes = map_get(&index->by_name, symbol);
  for (size_t i = 0; namesakes && i < namesakes->count; i++)
    visit(vm, namesakes->items[i], context);
}
