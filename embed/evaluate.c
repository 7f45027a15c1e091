// Evaluating text and files, calling procedures, and top-level variables.
#include "embed/guest.h"
#include "vm/api/eval.h"
#include "vm/api/run.h"

typedef struct Text {
  const char *text;
  const char *name;
} Text;

static bool source_holds(Vm *vm, SourceId source, const char *name, const char *text) {
  size_t length;
  const char *held = source_text(vm, source, &length);
  return strncmp(held, text, length) == 0 && strnlen(text, length + 1) == length &&
         strcmp(source_name(vm, source), name) == 0;
}

// A source lasts as long as the VM, so text that the host evaluates again and again gets only one.
static SourceId source_for(sonde_vm *guest, const char *name, const char *text) {
  SourceId *recent = guest->recent_sources;
  size_t index = 0;
  while (index < RECENT_SOURCE_COUNT - 1 && recent[index] &&
         !source_holds(guest->vm, recent[index], name, text))
    index++;
  SourceId source = recent[index];
  if (!source || !source_holds(guest->vm, source, name, text)) {
    source = source_create(guest->vm, name);
    source_append(guest->vm, source, text, strlen(text));
  }
  memmove(recent + 1, recent, index * sizeof *recent);
  return recent[0] = source;
}

static Value evaluate(sonde_vm *guest, Vm *vm, void *context) {
  const Text *text = context;
  require_pointer(guest, text->text, "text to evaluate");
  Cursor cursor = source_start(source_for(guest, text->name ? text->name : "<host>", text->text));
  Value result = VALUE_UNSPECIFIED;
  for (Value form = read_syntax(vm, &cursor); form != VALUE_EOF; form = read_syntax(vm, &cursor))
    result = vm_propagate(vm, vm_call(vm, front_compile(vm, form), 0, NULL));
  return result;
}

sonde_value *sonde_eval(sonde_vm *vm, const char *text, const char *name) {
  return guest_make(vm, evaluate, &(Text){text, name});
}

static Value load(sonde_vm *guest, Vm *vm, void *path) {
  require_pointer(guest, path, "a path");
  return tail_call(vm, front_compile_source(vm, source_from_file(vm, path, NO_POSITION)), 0, NULL);
}

bool sonde_load(sonde_vm *vm, const char *path) {
  return guest_try(vm, load, (void *)path);
}

typedef struct Call {
  sonde_value *procedure;
  size_t count;
  sonde_value *const *arguments;
} Call;

static Value make_call(sonde_vm *guest, Vm *vm, void *context) {
  const Call *call = context;
  Value procedure = value_of(guest, call->procedure);
  return tail_call(vm, procedure, call->count, values_of(guest, call->count, call->arguments));
}

sonde_value *sonde_call(sonde_vm *vm, sonde_value *procedure, size_t count,
                        sonde_value *const *arguments) {
  return guest_run(vm, make_call, &(Call){procedure, count, arguments});
}

static Value look_up(sonde_vm *guest, Vm *vm, void *name) {
  Value symbol = symbol_of(guest, name);
  Value value = front_lookup(vm, symbol);
  if (value == VALUE_UNBOUND)
    guest_raise(guest, ERROR_UNBOUND, LIST(vm, symbol),
                front_is_macro(vm, symbol) ? "a macro has no value:" : "unbound variable:");
  return value;
}

sonde_value *sonde_lookup(sonde_vm *vm, const char *name) {
  return guest_run(vm, look_up, (void *)name);
}

typedef struct Definition {
  const char *name;
  sonde_value *value;
} Definition;

static Value define(sonde_vm *guest, Vm *vm, void *context) {
  const Definition *definition = context;
  Value value = value_of(guest, definition->value);
  front_define(vm, symbol_of(guest, definition->name), value);
  return VALUE_UNSPECIFIED;
}

bool sonde_define(sonde_vm *vm, const char *name, sonde_value *value) {
  return guest_try(vm, define, &(Definition){name, value});
}
