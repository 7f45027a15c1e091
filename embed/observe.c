// Hooks and profiles for the host. They are those of (sonde hooks) and (sonde profile), with the
// same tables of options.
#include "embed/guest.h"
#include "profiler/profiler.h"
#include "profiler/recording/recording.h"
#include "vm/api/eval.h"
#include "vm/api/run.h"

typedef ARRAY(Value) Arguments;

// What the host asked for. Each work reads the fields that its function has parameters for.
typedef struct Asked {
  sonde_value *subject;
  const char *text;
  size_t choice;
} Asked;

static void read_options(Vm *vm, const char *text, Arguments *arguments) {
  if (!text)
    return;
  Port *port = as_port(open_memory_input(vm, text, strlen(text), PORT_TEXTUAL));
  for (Value datum = read_datum(vm, port); datum != VALUE_EOF; datum = read_datum(vm, port))
    SCRATCH_PUSH(vm, *arguments, datum);
}

static OptionValues options_from_text(Vm *vm, const Option *table, const char *text) {
  Arguments arguments = {0};
  read_options(vm, text, &arguments);
  return options_from_arguments(vm, table, arguments.count, arguments.items);
}

// Hooks.

static Value attach(sonde_vm *guest, Vm *vm, void *context) {
  static const char *const events[] = {
      [SONDE_PUSH_FRAME] = "push-frame", [SONDE_APPLY] = "apply",
      [SONDE_RETURN] = "return",         [SONDE_POP_FRAME] = "pop-frame",
      [SONDE_ABORT] = "abort",           [SONDE_NEXT_INSTRUCTION] = "next-instruction",
  };
  const Asked *asked = context;
  Value handler = value_of(guest, asked->subject);
  if (asked->choice >= COUNT_OF(events))
    guest_raise(guest, ERROR_OUT_OF_RANGE, VALUE_NULL, "there is no such event");
  Arguments arguments = {0};
  SCRATCH_PUSH(vm, arguments, intern_c(vm, events[asked->choice]));
  SCRATCH_PUSH(vm, arguments, handler);
  read_options(vm, asked->text, &arguments);
  return tail_call(vm, system_value(vm, "attach-hook"), arguments.count, arguments.items);
}

sonde_value *sonde_attach(sonde_vm *vm, sonde_event event, sonde_value *handler,
                          const char *options) {
  return guest_run(vm, attach, &(Asked){handler, options, event});
}

static Value detach(sonde_vm *guest, Vm *vm, void *hook) {
  return tail_call(vm, system_value(vm, "detach-hook"), 1, &(Value){value_of(guest, hook)});
}

bool sonde_detach(sonde_vm *vm, sonde_value *hook) {
  return guest_try(vm, detach, hook);
}

static Value read_frame(sonde_vm *guest, Vm *vm, void *context) {
  static const char *const readers[] = {
      [SONDE_FRAME_NAME] = "frame-procedure-name",   [SONDE_FRAME_ARGUMENTS] = "frame-arguments",
      [SONDE_FRAME_RESULTS] = "frame-return-values", [SONDE_FRAME_SOURCE] = "frame-source",
      [SONDE_FRAME_CALLER] = "frame-previous",
  };
  const Asked *asked = context;
  Value frame = value_of(guest, asked->subject);
  if (asked->choice >= COUNT_OF(readers))
    guest_raise(guest, ERROR_OUT_OF_RANGE, VALUE_NULL, "there is no such part of a frame");
  return tail_call(vm, system_value(vm, readers[asked->choice]), 1, &frame);
}

sonde_value *sonde_frame(sonde_vm *vm, sonde_value *frame, sonde_frame_part part) {
  return guest_run(vm, read_frame, &(Asked){frame, .choice = part});
}

// Profiles.

static Value run_profiled(sonde_vm *guest, Vm *vm, void *context) {
  const Asked *asked = context;
  Value thunk = checked_value(guest, asked->subject, is_procedure, "a procedure");
  OptionValues options = options_from_text(vm, profile_options, asked->text);
  options.at[RUN_REPORT] = option_value(&options, RUN_REPORT, VALUE_FALSE);
  ProfileRequest request = {&options, .port = current_output_port(vm)};
  return vm_propagate(vm, profile_call(vm, thunk, request));
}

sonde_value *sonde_profile(sonde_vm *vm, sonde_value *thunk, const char *options) {
  return guest_run(vm, run_profiled, &(Asked){thunk, .text = options});
}

static Value find_last_profile(sonde_vm *guest, Vm *vm, UNUSED void *context) {
  if (last_profile(vm) == VALUE_FALSE)
    guest_raise(guest, ERROR_GENERAL, VALUE_NULL, "no profile has finished yet");
  return last_profile(vm);
}

sonde_value *sonde_last_profile(sonde_vm *vm) {
  return guest_run(vm, find_last_profile, NULL);
}

static const Profile *profile_of(sonde_vm *guest, const sonde_value *handle) {
  return as_profile(checked_value(guest, handle, is_profile, "a profile"));
}

static Value report(sonde_vm *guest, Vm *vm, void *context) {
  const Asked *asked = context;
  const Profile *profile = profile_of(guest, asked->subject);
  OptionValues options = options_from_text(vm, REPORT_OPTIONS, asked->text);
  Value output = open_memory_output(vm, PORT_TEXTUAL);
  report_profile(vm, profile, report_settings(&options, output));
  const Port *port = as_port(output);
  return string_from_utf8(vm, (const char *)port->buffer, port->end);
}

sonde_value *sonde_report(sonde_vm *vm, sonde_value *profile, const char *options) {
  return guest_run(vm, report, &(Asked){profile, .text = options});
}

static Value save(sonde_vm *guest, Vm *vm, void *context) {
  const Asked *asked = context;
  const Profile *profile = profile_of(guest, asked->subject);
  require_pointer(guest, asked->text, "a path");
  recording_save(vm, profile, asked->text);
  return VALUE_UNSPECIFIED;
}

bool sonde_save_profile(sonde_vm *vm, sonde_value *profile, const char *path) {
  return guest_try(vm, save, &(Asked){profile, .text = path});
}
