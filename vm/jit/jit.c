// When to compile, and going in and out of native code.
#include "vm/base/clock.h"
#include "vm/base/quiet_write.h"
#include "vm/exec/builtin.h"
#include "vm/exec/code_registry.h"
#include "vm/exec/continuation.h"
#include "vm/jit/lower/target.h"
#include "vm/jit/opt/verify.h"
#include "vm/object/scratch_text.h"

#include <errno.h>
#include <stdio.h>

enum {
  HOT = 1000,             // In warmth; see native.h.
  REFUSED = -1000 * 1000, // The warmth of a clause that could not be compiled.
};

void jit_create(Vm *vm) {
  if (vm->options.jit == JIT_OFF)
    return;
  Jit *jit = vm->jit = must_allocate(sizeof(Jit));
  if (!arena_create(vm, &jit->arena)) {
    print_warning("sonde: interpreting, as there is no memory for native code: %s\n",
                  strerror(errno));
    jit_destroy(vm);
    return;
  }
  vm->hot_warmth = vm->options.jit == JIT_EAGER ? 0 : HOT;
  vm->code_base = (uintptr_t)jit->arena.code;
  vm->sites = jit->arena.sites;
  for (SiteKind kind = 0; kind < SITE_NATIVE; kind++)
    vm->sites[kind * FIXED_SITE_SPACING / SITE_SPACING] = &fixed_sites[kind];
}

// Assembling the stubs would be a fifth of start-up, so it waits for the first unit.
const Unit *jit_stub_unit(Vm *vm) {
  Jit *jit = vm->jit;
  if (jit && !jit->stub_unit) {
    jit->stub_unit = target_make_stubs(vm, jit);
    unit_install(vm, jit->stub_unit);
    for (size_t i = 0; i < vm->codes->all.count; i++)
      jit_update_entry(vm, vm->codes->all.items[i]);
  }
  return jit ? jit->stub_unit : NULL;
}

void jit_destroy(Vm *vm) {
  Jit *jit = vm->jit;
  if (!jit)
    return;
  for (size_t i = 0; i < jit->units.count; i++)
    unit_free(jit->units.items[i]);
  if (jit->stub_unit)
    unit_free(jit->stub_unit);
  free(jit->units.items);
  free(jit->encodings);
  for (size_t i = 0; i < jit->ascii_tables.count; i++)
    free(jit->ascii_tables.items[i]);
  free(jit->ascii_tables.items);
  free(jit->log.entries);
  arena_destroy(&jit->arena);
  free(jit);
  vm->jit = NULL;
}

void jit_abandon(Vm *vm) {
  if (vm->jit)
    arena_destroy(&vm->jit->arena);
}

static const void *stub_for(const Stubs *stubs, const Builtin *builtin) {
  switch (builtin->intrinsic) {
#define X(stub, intrinsic)    \
  case INTRINSIC_##intrinsic: \
    return stubs->stub;
    BUILTIN_STUBS(X)
#undef X
  default:
    return stubs->builtin_entry;
  }
}

void jit_update_entry(Vm *vm, Code *clause) {
  if (!vm->jit)
    return;
  const Stubs *stubs = &vm->jit->stubs;
  if (clause->entry == ENTRY_PROBED)
    clause->native_entry = stubs->call_probed;
  else if (clause->builtin)
    clause->native_entry = stub_for(stubs, clause->builtin);
  else
    clause->native_entry = clause->unit ? clause->unit->entry : stubs->leave_to_call;
}

JitStatistics jit_statistics(const Vm *vm) {
  const Jit *jit = vm->jit;
  if (!jit)
    return (JitStatistics){0};
  JitStatistics statistics = {jit->compiled_count, 0};
  for (size_t i = 0; i < jit->units.count; i++)
    statistics.bytes += jit->units.items[i]->retired ? 0 : jit->units.items[i]->size;
  return statistics;
}

uint64_t jit_nanoseconds(const Vm *vm) {
  return vm->jit ? vm->jit->nanoseconds : 0;
}

// Compiling.

// Null if there is none.
static const char *reason_to_refuse(const Vm *vm, const Code *clause) {
  if (clause->first_clause->probes & (PROBE_LOOP | PROBE_INSTRUCTION))
    return "its loops or instructions are being observed, which takes the interpreter";
  if (is_too_large_to_compile(clause))
    return "it is too large; split it into smaller procedures";
  return vm->jit->compiled_count < vm->options.unit_limit ? NULL : "--jit-units is reached";
}

#define COPY_ARRAY(target, source)                                                       \
  do {                                                                                   \
    (target).items = must_copy((source).items, (source).count * sizeof *(source).items); \
    (target).count = (target).capacity = (source).count;                                 \
  } while (0)

typedef struct Job {
  Vm *vm;
  Code *clause;
  uint32_t pc;
  bool enters_loop;
  Unit *unit; // The result.
} Job;

static void run_pipeline(void *context) {
  Job *job = context;
  Vm *vm = job->vm;
  jit_stub_unit(vm);
  Graph *graph = build_graph(vm, job->clause, job->pc, job->enters_loop);
  VERIFY_GRAPH(graph, STAGE_BUILT);
  remove_dead_nodes(graph);
  VERIFY_GRAPH(graph, STAGE_PRUNED);
  find_live_values(graph);
  VERIFY_GRAPH(graph, STAGE_LIVE);
  order_blocks(graph);
  VERIFY_GRAPH(graph, STAGE_ORDERED);
  Unit *unit = job->unit = target_compile(graph);
  if (!unit)
    return;
  unit->number = (uint32_t)++vm->jit->compiled_count;
  unit->entry_pc = job->pc;
  unit->enters_loop = job->enters_loop;
  listing_record(unit, graph);
  COPY_ARRAY(unit->contour, graph->contour);
  COPY_ARRAY(unit->globals, graph->globals);
  COPY_ARRAY(unit->codes, graph->codes);
  COPY_ARRAY(unit->mentioned, graph->mentioned);
  ARRAY_PUSH(vm->jit->units, unit);
  unit_install(vm, unit);
  heap_note_external(vm, unit->size + unit->sites.count * sizeof(NativeSite));
}

static Unit *compile_unit(Vm *vm, Code *clause, uint32_t pc, bool enters_loop) {
  Job job = {vm, clause, pc, enters_loop, NULL};
  const char *refusal = reason_to_refuse(vm, clause);
  if (!refusal) {
    Activity before = vm->activity;
    vm->activity = ACTIVITY_COMPILING;
    uint64_t start = cpu_nanoseconds();
    ban_collection(vm);
    if (!heap_with_scratch(vm, run_pipeline, &job))
      refusal = "compiling it takes more memory than the heap limit allows";
    allow_collection(vm);
    vm->jit->nanoseconds += cpu_nanoseconds() - start;
    vm->activity = before;
  }
  Unit *unit = job.unit;
  if (unit) {
    log_event(vm, JIT_COMPILED, clause, unit->number,
              enters_loop           ? scratch_printf(vm, "the loop at %s is hot",
                                                     place_label(vm, clause->info[pc].position))
              : vm->hot_warmth == 0 ? "it was called, under --jit=eager"
                                    : "it is hot");
  } else {
    log_event(vm, JIT_REFUSED, clause, 0, refusal ? refusal : "the memory for native code is full");
    clause->warmth = REFUSED;
  }
  return unit;
}

bool jit_compile(Vm *vm, Code *clause) {
  if (clause->origin == ORIGIN_TOPLEVEL)
    return false; // It runs once; only its loops can repay compiling.
  clause->unit = compile_unit(vm, clause, 0, false);
  jit_update_entry(vm, clause);
  if (clause->unit && clause->first_clause->entry != ENTRY_PROBED)
    unit_succeed(vm, clause->unit);
  return clause->unit != NULL;
}

static Unit *loop_unit_for(const InterpretedFrame *frame) {
  Unit *unit = frame->clause->loop_units;
  while (unit && unit->entry_pc != interpreted_pc(frame))
    unit = unit->next;
  return unit;
}

bool jit_compile_loop(Vm *vm, InterpretedFrame *frame) {
  Code *clause = frame->clause;
  clause->warmth = vm->hot_warmth;
  if (loop_unit_for(frame))
    return true;
  Unit *unit = compile_unit(vm, clause, interpreted_pc(frame), true);
  if (!unit)
    return false;
  unit->next = clause->loop_units;
  clause->loop_units = unit;
  return true;
}

// Running.

static void learn_from_failure(Vm *vm, NativeSite *site, const Value *values) {
  Unit *unit = site->site.unit;
  const Origin *origin = site->site.origin;
  InstructionInfo *info = &origin->clause->info[origin->pc];
  log_exit(vm, site, values);
  note_operands((InterpretedFrame *)vm->sp);
  // Past the limit only checks that must stay are left, and compiling again would not help.
  if (unit->retired || site->failures_known >= MAX_FAILURES)
    return;
  if (info->failures == site->failures_known) { // Or else another unit has already learnt this.
    info->failures++;
    origin->clause->wrong_guesses++;
  }
  unit_retire(vm, unit, "it guessed wrong");
}

static Step run_native(Vm *vm, const void *target) {
  switch (vm->jit->stubs.enter(vm, target)) {
  case DEPART_CALL:
    return STEP_CALL;
  case DEPART_CALL_UNPROBED:
    return STEP_CALL_UNPROBED;
  case DEPART_RETURN:
    return STEP_RETURN;
  case DEPART_RETURN_VALUES:
    vm->result = give_result(vm, vm->result);
    return STEP_RETURN;
  case DEPART_POLL:
    forget_call(vm);
    run_safepoint(vm, STEP_RETURN);
    return STEP_RETURN;
  case DEPART_POLL_AND_RETURN:
    poll_before_return(vm);
    return STEP_RETURN;
  case DEPART_DEOPTIMIZE:
    break;
  }
  NativeSite *site = (NativeSite *)site_of(vm, *vm->sp);
  const Value *values = deoptimize_frame(vm, site);
  if (site->purpose == FOR_GUARD)
    learn_from_failure(vm, site, values);
  return STEP_INTERPRET;
}

Step jit_call(Vm *vm, Code *clause) {
  ASSERT(clause->unit && !clause->unit->retired);
  // Native callers reach a clause of a `case-lambda` only through those before it.
  for (Code *earlier = clause->first_clause; earlier != clause; earlier = earlier->next_clause) {
    if (!earlier->unit && earlier->warmth >= 0)
      jit_compile(vm, earlier);
  }
  vm->callee = NULL;
  return run_native(vm, clause->unit->inner_entry);
}

// As the interpreter enters a procedure, but for the unusual cases, which are left to that.
const void *fire_call_probe(Vm *vm) {
  const Stubs *stubs = &vm->jit->stubs;
  Code *code = procedure_code(vm->procedure);
  if (safepoint_is_due(vm) || !code_accepts(code, vm->argument_count))
    return stubs->leave_to_call;
  ASSERT(code->entry == ENTRY_PROBED);
  vm->callee = code;
  vm->probes->call(vm);
  const Code *clause = code->builtin ? NULL : code_clause_for(code, vm->argument_count);
  if (!clause || !clause->unit || safepoint_is_due(vm))
    return stubs->leave_to_call_unprobed;
  vm->callee = NULL;
  return clause->unit->inner_entry;
}

Step jit_enter_loop(Vm *vm, InterpretedFrame *frame) {
  const Unit *unit = loop_unit_for(frame);
  vm->procedure = frame->registers[0];
  vm->argument_count = frame->clause->info[interpreted_pc(frame)].registers - 1;
  memcpy(vm->arguments, frame->registers + 1, vm->argument_count * sizeof(Value));
  stack_publish(vm, (Value *)frame + interpreted_frame_words(frame->clause));
  return run_native(vm, unit->inner_entry);
}

Step jit_return(Vm *vm, const Site *site) {
  if (!site->unit->retired)
    return run_native(vm, vm->jit->stubs.resume);
  const NativeSite *native = (const NativeSite *)site;
  deoptimize_frame(vm, native);
  return native->purpose == FOR_CALL ? STEP_RETURN : STEP_INTERPRET;
}
