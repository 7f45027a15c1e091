#include "vm/builtins/guile/posix/finalizers.h"

#include "vm/exec/builtin.h"
#include "vm/hash/hash_table.h"

// It is a root once it is not zero: a table from descriptors to lists of procedures.
static Value *table_of(Vm *vm) {
  static const ExtensionClass class = {.size = sizeof(Value)};
  return vm_extension(vm, &class);
}

BUILTIN(finalizers, "%fdes-finalizers", 0, 0, "", "The table of descriptors' finalizers.") {
  Value *table = table_of(vm);
  if (!*table) {
    *table = make_hash_table(vm, 0, 0);
    heap_add_root(vm, table);
  }
  return *table;
}

void finalize_descriptor(Vm *vm, int descriptor, Value argument) {
  if (!*table_of(vm))
    return;
  HashTable *table = as_hash_table(*table_of(vm));
  Value key = make_fixnum(descriptor);
  hash_table_settle(vm, table);
  if (hash_table_find(vm, table, key, hash_value(key, BY_EQV), BY_EQV).entry != VALUE_FALSE)
    call_instead(vm, system_value(vm, "%finalize-descriptor"), 3,
                 (Value[]){key, vm->procedure, argument});
}
