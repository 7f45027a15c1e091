// The sampler's stack walk is right at every machine instruction.
//
// The CPU single-steps a program in which each procedure calls only the next, or itself. The
// program keeps a shadow of its stack: the letter of the procedure that it is in, written on entry
// and after each return. A sample must be that path, give or take the call or return that is under
// way. The base is folded at every step too, so what it remembers must never be stale.
#include "vm/exec/sample.h"
#include "vm/exec/stack.h"
#include "vm/front/front.h"
#include "vm/jit/lower/target.h"
#include "vm/object/make.h"
#include "vm/vm.h"

#include <setjmp.h>
#include <signal.h>
#include <stdarg.h>

#include <cmocka.h>

#ifdef SONDE_JIT

#define SHADOW                                                                    \
  "(define shadow (bytevector 96))"                                               \
  "(define-syntax in (syntax-rules () ((_ letter expression)"                     \
  "  (let ((mark (char->integer letter)))"                                        \
  "    (bytevector-u8-set! shadow 0 mark)"                                        \
  "    (let ((result expression)) (bytevector-u8-set! shadow 0 mark) result)))))" \
  "(define (b x f) (if (> x 0) (cons x (in #\\b (b (- x 1) f))) (in #\\b (f x))))"

static const char CALLS_AND_LOOPS[] = SHADOW
    "(define cell (list 0))"
    "(define (d x . more) (in #\\d (begin (set-car! cell more) (* x 1e300))))"
    "(define (c x)"
    "  (do ((i 0 (+ i 1)) (y (in #\\c x) (in #\\c (d y i i)))) ((= i 2) "
    "    (in #\\c (apply memq (list (length cell) (append cell (reverse cell))))))))"
    "(define (a) (list (in #\\a (b 3 c)) (in #\\a (b 1.5 c)) (in #\\a (b 0 c)) (in #\\a 0)))";

// `d` calls every other continuation, and returns into the rest.
static const char CONTINUATIONS[] =
    SHADOW "(define jumps? #f)"
           "(define (d k) (in #\\d (begin (set! jumps? (not jumps?)) (if jumps? (k 1) 2))))"
           "(define (c x)"
           "  (do ((i 0 (+ i 1)) (y (in #\\c x) (in #\\c (call/cc d)))) ((= i 4) (in #\\c y))))"
           "(define (a)"
           "  (list (in #\\a (b 3 c)) (in #\\a (b 60 -)) (in #\\a (b 60 c)) (in #\\a (b 0 c)) (in "
           "#\\a 0)))";

enum {
  NO_PATH = 0,
  WRONG_PATH = 1,
  STEPS_TO_BEGIN_A_CHANGE = 3,
};

static struct {
  Vm *vm;
  const volatile uint8_t *shadow;
  size_t native_steps;
  size_t deepest_steps;
  size_t wrong_steps;
  size_t switching_steps;                    // In a row.
  size_t late_steps;                         // Of a procedure, while a tick awaits its stack.
  size_t captures, throws, refills, unseals; // Steps in which a stub changes the base.
} seen;

// Directly recursive frames aside, a path must read a, b, c, d. Its identity is its last letter.
static uint32_t extend_path(UNUSED SampleListener *self, uint32_t older, SampledFrame frame) {
  if (!frame.clause || frame.clause->builtin)
    return older;
  uint32_t name = (uint8_t)symbol_name(frame.clause->name)[0];
  bool follows =
      older == NO_PATH ? name == 'a' : name == older + 1 || (name == 'b' && older == 'b');
  return follows && frame.pc < frame.clause->length ? name : WRONG_PATH;
}

static void ignore_allocation(UNUSED Vm *vm, UNUSED SampleListener *self, UNUSED size_t overshoot) {
}

static void ignore_drain(UNUSED Vm *vm, UNUSED SampleListener *self) {
}

// A tick comes in each change that a stub makes, once it is too late to leave that to C.
static void note_switching(Vm *vm, const void *instruction) {
  if (!vm->jit)
    return;
  const Stubs *stubs = &vm->jit->stubs;
  const void *end = vm->jit->stub_unit->start + vm->jit->stub_unit->gap;
  if (instruction < stubs->call_cc || instruction >= end)
    return;
  if (++seen.switching_steps == STEPS_TO_BEGIN_A_CHANGE)
    vm_request(vm, REQUEST_DRAIN);
  if (instruction < stubs->call_continuation)
    seen.captures++;
  else if (instruction < stubs->underflow)
    seen.throws++;
  else if (vm->stack->seals.count == 0)
    seen.refills++;
  else
    seen.unseals++;
}

static void check_step(UNUSED int signal, UNUSED siginfo_t *info, void *context) {
  static SampledFrame frames[MAX_SAMPLED_FRAMES];
  if (!stack_is_whole(seen.vm))
    return note_switching(seen.vm, target_interruption(context).instruction);
  size_t count = sample_stack(seen.vm, context, frames);
  uint32_t path = sample_fold_base(seen.vm);
  for (size_t i = count; i-- > 0;)
    path = extend_path(NULL, path, frames[i]);
  int last = path == NO_PATH ? 'a' - 1 : (int)path;
  seen.wrong_steps += abs(last - *seen.shadow) > 1;
  seen.native_steps += count > 0 && frames[0].tier == TIER_NATIVE;
  seen.switching_steps = 0;
  seen.late_steps += count > 0 && frames[0].running && seen.vm->requests & REQUEST_DRAIN;
  seen.deepest_steps += last == 'd';
}

// Toggles the trap flag, past the red zone.
static void toggle_stepping(void) {
  __asm__ volatile("sub $128, %%rsp; pushfq; xorq $0x100, (%%rsp); popfq; add $128, %%rsp" ::
                       : "cc", "memory");
}

static void step_through(const char *program, JitMode mode, unsigned stress) {
  VmOptions options = vm_default_options();
  options.jit = mode;
  options.stress = stress;
  Vm *vm = vm_create(&options);
  SourceId source = source_create(vm, "<test>");
  source_append(vm, source, program, strlen(program));
  assert_int_equal(vm_call(vm, front_compile_source(vm, source), 0, NULL).kind, OUTCOME_RETURNED);
  Value a = front_lookup(vm, intern_c(vm, "a"));
  heap_add_root(vm, &a);
  for (int i = 0; i < 4; i++) // Compiling takes too many instructions to step through.
    vm_call(vm, a, 0, NULL);

  memset(&seen, 0, sizeof seen);
  seen.vm = vm;
  seen.shadow = bytevector_pin(vm, front_lookup(vm, intern_c(vm, "shadow")));
  SampleListener listener = {ignore_drain, ignore_allocation, .extend = extend_path};
  sample_listen(vm, &listener);
  static char handler_stack[4 * sizeof(SampledFrame) * MAX_SAMPLED_FRAMES]; // Folding needs room.
  stack_t usual_stack;
  sigaltstack(&(stack_t){.ss_sp = handler_stack, .ss_size = sizeof handler_stack}, &usual_stack);
  sigaction(SIGTRAP,
            &(struct sigaction){.sa_sigaction = check_step, .sa_flags = SA_SIGINFO | SA_ONSTACK},
            NULL);
  heap_sample_after(vm, 400); // So that native code also passes the heap's check.
  toggle_stepping();
  Outcome outcome = vm_call(vm, a, 0, NULL);
  toggle_stepping();
  sigaltstack(&usual_stack, NULL);
  sample_listen(vm, NULL);
  assert_int_equal(outcome.kind, OUTCOME_RETURNED);
  assert_int_equal(seen.wrong_steps, 0);
  assert_int_equal(seen.late_steps, 0);
  assert_true(seen.deepest_steps > 100);
  vm_destroy(vm);
}

static void native_code_unwinds_at_every_instruction(UNUSED void **state) {
  step_through(CALLS_AND_LOOPS, JIT_EAGER, 0);
  assert_true(seen.native_steps > 300);
}

static void the_stubs_that_switch_stacks_unwind_at_every_instruction(UNUSED void **state) {
  step_through(CONTINUATIONS, JIT_EAGER, STRESS_STACK);
  assert_true(seen.captures > 0);
  assert_true(seen.throws > 0);
  assert_true(seen.refills > 0);
  assert_true(seen.unseals > 0);
}

static void the_interpreter_unwinds_at_every_instruction(UNUSED void **state) {
  step_through(CALLS_AND_LOOPS, JIT_OFF, 0);
  assert_int_equal(seen.native_steps, 0);
}

#else

static void native_code_unwinds_at_every_instruction(UNUSED void **state) {
  skip();
}

static void the_stubs_that_switch_stacks_unwind_at_every_instruction(UNUSED void **state) {
  skip();
}

static void the_interpreter_unwinds_at_every_instruction(UNUSED void **state) {
  skip(); // Single-stepping is written for x86-64.
}

#endif

int main(void) {
  const struct CMUnitTest tests[] = {
      cmocka_unit_test(native_code_unwinds_at_every_instruction),
      cmocka_unit_test(the_stubs_that_switch_stacks_unwind_at_every_instruction),
      cmocka_unit_test(the_interpreter_unwinds_at_every_instruction),
  };
  return cmocka_run_group_tests(tests, NULL, NULL);
}
