// (sonde hooks): attaching and detaching clients whose handlers are Scheme procedures.
#include "hooks/bindings/hooks.h"

#include "hooks/bindings/frames.h"
#include "hooks/core/filter.h"
#include "vm/api/io.h"
#include "vm/api/run.h"

static const char *const event_names[] = {
    [HOOK_PUSH_FRAME] = "push-frame",
    [HOOK_APPLY] = "apply",
    [HOOK_RETURN] = "return",
    [HOOK_POP_FRAME] = "pop-frame",
    [HOOK_ABORT] = "abort",
    [HOOK_INSTRUCTION] = "next-instruction",
    NULL,
};

static void run_handler(Vm *vm, HookClient *client, const HookEvent *event) {
  if (!((Hook *)client)->silent)
    call_scheme_handler(vm, client->identity, as_resource(client->identity)->held, VALUE_FALSE,
                        event);
}

static void free_hook(UNUSED Vm *vm, void *hook) {
  free(hook);
}

static const ResourceClass hook_class = {.name = "hook", .finalize = free_hook};

static bool is_hook(Value value) {
  return is_resource_of(value, &hook_class);
}

Hook *make_hook(Vm *vm, size_t size, HookKind kind, Value handler) {
  prepare_scheme_handlers(vm);
  Value handle = make_resource(vm, &hook_class, NULL);
  Hook *hook = as_resource(handle)->data = must_allocate(size);
  as_resource(handle)->held = handler;
  hook->client = (HookClient){.keeps_arguments = true, .identity = handle};
  hook->client.on[kind] = run_handler;
  return hook;
}

static bool is_handler(Value value) {
  if (!is_procedure(value))
    return false;
  const Code *clause = procedure_code(value);
  if (clause->builtin)
    return clause->builtin->minimum <= 1 && clause->builtin->maximum >= 1;
  for (; clause; clause = clause->next_clause)
    if (clause->required == 1 || (clause->required == 0 && clause->has_rest))
      return true;
  return false;
}

static HookKind event_argument(Vm *vm, const Value *argv, size_t index) {
  static const Option event = {"event", OPTION_CHOICE, .choices = event_names};
  Value kind = option_accept(vm, &event, argv[index]);
  if (kind == VALUE_UNBOUND)
    raise_wrong_type(vm, index, argv[index], option_expectation(&event).text);
  return (HookKind)fixnum_value(kind);
}

CONTROL_BUILTIN(attach_hook, "attach-hook", 2, MANY, "event handler [#:only procedures]",
                "Calls the handler with a frame at each such event. Gives a hook to detach.") {
  static const Option table[] = {
      {"only", OPTION_NAMES, "(f g)", .summary = "observe these procedures alone"},
      {.name = NULL},
  };
  HookKind kind = event_argument(vm, argv, 0);
  Value handler = checked_argument(vm, argv, 1, is_handler, "a procedure of one argument");
  OptionValues options = options_from_arguments(vm, table, argc - 2, argv + 2);
  Value only = option_given(&options, 0) ? make_filter(vm, options.at[0]) : 0;
  filter_check(vm, only, NO_POSITION);
  Hook *hook = make_hook(vm, sizeof *hook, kind, handler);
  hook->client.only = only;
  hooks_attach(vm, &hook->client);
  return hook->client.identity;
}

CONTROL_BUILTIN(detach_hook, "detach-hook", 1, 1, "hook",
                "Takes a hook out. A pop-frame hook first gets the frames that are still open.") {
  Value handle = checked_argument(vm, argv, 0, is_hook, "a hook");
  Hook *hook = as_resource(handle)->data;
  if (running_hook(vm) == handle)
    hook->silent = true; // A handler that detaches itself expects to be called no more.
  hooks_detach(vm, &hook->client);
  return VALUE_UNSPECIFIED;
}
