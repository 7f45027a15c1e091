// The C interface of hooks/: clients, the probes that they cause, and the call counter.
#include "hooks/core/hooks.h"
#include "hooks/core/counter.h"
#include "hooks/core/filter.h"
#include "hooks/debug/traps.h"
#include "vm/front/front.h"
#include "vm/io/port.h"
#include "vm/object/make.h"
#include "vm/vm.h"

#include <setjmp.h>
#include <stdarg.h>

#include <cmocka.h>

static const char PROCEDURES[] =
    "(define (fibo n) (if (< n 3) 1 (+ (fibo (- n 1)) (fibo (- n 2)))))"
    "(define (spin n) (if (> n 0) (spin (- n 1)) 0))"
    "(define (id x) x)"
    "(define (relay x) (id x))"
    "(define (nest n leave) (if (= n 0) (leave 0) (+ 1 (nest (- n 1) leave))))";

static Value evaluate(Vm *vm, const char *text) {
  SourceId source = source_create(vm, "<test>");
  source_append(vm, source, text, strlen(text));
  Outcome outcome = vm_call(vm, front_compile_source(vm, source), 0, NULL);
  assert_int_equal(outcome.kind, OUTCOME_RETURNED);
  return outcome.value;
}

static Code *code_named(Vm *vm, const char *name) {
  return procedure_code(front_lookup(vm, intern_c(vm, name)));
}

static Value names(Vm *vm, const char *name) {
  return LIST(vm, intern_c(vm, name));
}

static int create_vm(void **state) {
  VmOptions options = vm_default_options();
  *state = vm_create(&options);
  evaluate(*state, PROCEDURES);
  return 0;
}

static int destroy_vm(void **state) {
  vm_destroy(*state);
  return 0;
}

// Notes each event as a character.
typedef struct Recorder {
  HookClient client;
  size_t detach_after; // This many events, if it is not zero.
  size_t length;
  char log[64];
} Recorder;

static void record(Vm *vm, HookClient *client, const HookEvent *event) {
  static const char letters[] = {[HOOK_PUSH_FRAME] = '(',
                                 [HOOK_APPLY] = 'a',
                                 [HOOK_RETURN] = 'r',
                                 [HOOK_POP_FRAME] = ')',
                                 [HOOK_ABORT] = '!'};
  Recorder *recorder = (Recorder *)client;
  assert_true(recorder->length + 1 < sizeof recorder->log);
  recorder->log[recorder->length++] = letters[event->kind];
  if (recorder->length == recorder->detach_after)
    hooks_detach(vm, client);
}

// To one procedure, or for a null name to all.
static void attach_recorder(Vm *vm, Recorder *recorder, const char *name) {
  for (HookKind kind = HOOK_PUSH_FRAME; kind <= HOOK_ABORT; kind++)
    recorder->client.on[kind] = record;
  recorder->client.only = name ? make_filter(vm, names(vm, name)) : 0;
  hooks_attach(vm, &recorder->client);
}

static void clients_share_a_frame(void **state) {
  Vm *vm = *state;
  Recorder all = {0}, first = {0}, second = {0};
  attach_recorder(vm, &all, NULL);
  attach_recorder(vm, &first, "relay");
  attach_recorder(vm, &second, "id");
  evaluate(vm, "(relay 1)");
  assert_string_equal(all.log, "(aar)");
  assert_string_equal(first.log, "(ar)");
  assert_string_equal(second.log, "(ar)");
}

static void jumps_balance(void **state) {
  Vm *vm = *state;
  Recorder recorder = {0};
  attach_recorder(vm, &recorder, "nest");
  evaluate(vm, "(define k #f)"
               "(define (pause out) (lambda (x) (id (call/cc (lambda (c) (set! k c) (out #f))))))"
               "(if (not (call/cc (lambda (out) (nest 1 (pause out))))) (k 0))");
  assert_string_equal(recorder.log, "(a(a!))((r)r)");
}

static void detaching_pops_open_frames(void **state) {
  Vm *vm = *state;
  Recorder leaver = {.detach_after = 3}, stayer = {0};
  attach_recorder(vm, &leaver, "nest");
  attach_recorder(vm, &stayer, "nest");
  evaluate(vm, "(nest 2 id)");
  assert_string_equal(leaver.log, "(a())");
  assert_string_equal(stayer.log, "(a(a(ar)r)r)");
}

static void only_chosen_procedures_are_probed(void **state) {
  Vm *vm = *state;
  Recorder one = {0}, all = {0};
  attach_recorder(vm, &one, "id");
  attach_recorder(vm, &all, NULL);
  assert_int_equal(code_named(vm, "spin")->probes, PROBE_CALL);
  assert_int_equal(code_named(vm, "car")->probes, 0);
  hooks_detach(vm, &all.client);
  assert_int_equal(code_named(vm, "spin")->probes, 0);
  assert_int_equal(code_named(vm, "id")->probes, PROBE_CALL);
  hooks_detach(vm, &one.client);
  assert_int_equal(code_named(vm, "id")->probes, 0);
}

static void idle_tracepoints_leave_other_code_alone(void **state) {
  Vm *vm = *state;
  OptionValues options = no_options();
  options.at[TRACE_WITHIN] = names(vm, "relay");
  tracepoint_add(vm, names(vm, "id"), &options, open_memory_output(vm, PORT_TEXTUAL));
  assert_int_equal(code_named(vm, "spin")->probes, 0);
  evaluate(vm, "(relay 1)");
  assert_int_equal(code_named(vm, "spin")->probes, PROBE_CALL);
  evaluate(vm, "(spin 100000)");
  assert_int_equal(code_named(vm, "spin")->probes, 0);
}

static void a_limit_takes_the_probes_out(void **state) {
  Vm *vm = *state;
  OptionValues options = no_options();
  options.at[TRACE_LIMIT] = make_fixnum(3);
  trace_start(vm, make_trace(vm, &options, open_memory_output(vm, PORT_TEXTUAL)));
  assert_int_equal(code_named(vm, "fibo")->probes, PROBE_CALL);
  evaluate(vm, "(fibo 5)");
  assert_int_equal(code_named(vm, "fibo")->probes, 0);
}

static bool is_addition(Vm *vm, const Code *code) {
  return code->name == intern_c(vm, "+");
}

static void counts_are_exact_in_hot_code(void **state) {
  Vm *vm = *state;
  evaluate(vm, "(fibo 25) (spin 100000)");
  CallCounter *counter = counter_start(vm, is_addition);
  evaluate(vm, "(fibo 25) (spin 100000)");
  counter_stop(vm, counter);
  evaluate(vm, "(fibo 5)");
  assert_int_equal(counter_calls(counter, code_named(vm, "fibo")->serial), 150049);
  assert_int_equal(counter_calls(counter, code_named(vm, "+")->serial), 75024);
  assert_int_equal(counter_calls(counter, code_named(vm, "id")->serial), 0);
  assert_int_equal(counter_size(counter), 3);
  assert_int_equal(counter_at(counter, 2)->label, intern_c(vm, "spin"));
  assert_int_equal(counter_at(counter, 2)->calls, 100001);
  counter_free(counter);
}

#define TEST(function) cmocka_unit_test_setup_teardown(function, create_vm, destroy_vm)

int main(void) {
  const struct CMUnitTest tests[] = {
      TEST(clients_share_a_frame),
      TEST(jumps_balance),
      TEST(detaching_pops_open_frames),
      TEST(only_chosen_procedures_are_probed),
      TEST(idle_tracepoints_leave_other_code_alone),
      TEST(a_limit_takes_the_probes_out),
      TEST(counts_are_exact_in_hot_code),
  };
  return cmocka_run_group_tests(tests, NULL, NULL);
}
