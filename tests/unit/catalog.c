// The listings that a catalog fills, with no sampler: so nothing here is left to chance.

#include "profiler/sampler/catalog.h"
#include "vm/exec/source/source.h"
#include "vm/front/front.h"
#include "vm/object/make.h"
#include "vm/vm.h"

#include <setjmp.h>
#include <stdarg.h>

#include <cmocka.h>

typedef struct Bench {
  Vm *vm;
  Profile *profile;
  Catalog catalog;
} Bench;

static SourceId evaluate(Bench *bench, const char *name, const char *program) {
  SourceId source = source_create(bench->vm, name);
  source_append(bench->vm, source, program, strlen(program));
  Value thunk = front_compile_source(bench->vm, source);
  assert_int_equal(vm_call(bench->vm, thunk, 0, NULL).kind, OUTCOME_RETURNED);
  return source;
}

static void begin(Bench *bench) {
  if (bench->profile)
    profile_free(bench->profile);
  bench->profile = profile_create();
  catalog_start(&bench->catalog, bench->vm, bench->profile, false);
}

static int create_bench(void **state) {
  VmOptions options = vm_default_options();
  options.jit = JIT_EAGER;
  Bench *bench = *state = must_allocate(sizeof(Bench));
  bench->vm = vm_create(&options);
  return 0;
}

static int destroy_bench(void **state) {
  Bench *bench = *state;
  if (bench->profile)
    profile_free(bench->profile);
  vm_destroy(bench->vm);
  free(bench);
  return 0;
}

static Bench *with_jit(void **state) {
  Bench *bench = *state;
  if (!bench->vm->jit)
    skip();
  return bench;
}

static Code *code_named(Bench *bench, const char *name) {
  return procedure_code(front_lookup(bench->vm, intern_c(bench->vm, name)));
}

static bool is_named(const Bench *bench, ProcedureId procedure, const char *name) {
  return strcmp(bench->profile->procedures.items[procedure].name, name) == 0;
}

// The first to be listed, or null.
static const UnitListing *unit_of(const Bench *bench, const char *name) {
  const Listings *listings = &bench->profile->listings;
  for (size_t i = 0; i < listings->units.count; i++) {
    if (is_named(bench, listings->units.items[i].procedure, name))
      return &listings->units.items[i];
  }
  return NULL;
}

static const JitEvent *event_of(const Bench *bench, const char *name, JitEventKind kind) {
  const Listings *listings = &bench->profile->listings;
  for (size_t i = 0; i < listings->log.count; i++) {
    if (listings->log.items[i].kind == kind &&
        is_named(bench, listings->log.items[i].procedure, name))
      return &listings->log.items[i];
  }
  fail_msg("%s was never %s", name, jit_event_name(kind));
  abort();
}

static void only_mentioned_sources_are_kept_as_text(void **state) {
  Bench *bench = *state;
  evaluate(bench, "unused", "(define (f) 1) (define each map)");
  SourceId used = evaluate(bench, "used", "\r\n(define (g x)\r\n  (car x))");
  begin(bench);
  uint32_t index =
      catalog_location(&bench->catalog, (SampledFrame){.clause = code_named(bench, "g")});
  catalog_location(&bench->catalog, (SampledFrame){.clause = code_named(bench, "each")});
  source_append(bench->vm, used, "caf\xE9", 4);
  catalog_position(&bench->catalog, make_position(used, 1, 1));
  catalog_finish(&bench->catalog);

  const Listings *listings = &bench->profile->listings;
  assert_int_equal(listings->sources.count, 1);
  assert_string_equal(listings->sources.items[0].name, "used");
  assert_string_equal(listings->sources.items[0].text, "\n(define (g x)\n  (car x))caf?");
  const Location *location = &bench->profile->locations.items[index];
  assert_int_equal(location->position, make_position(1, 3, 3));
  assert_int_equal(location[1].position, NO_POSITION);
  const BytecodeLine *line = listings->clauses.items[location->clause].lines.items;
  assert_string_equal(line->opcode, "call car");
  assert_string_equal(line->text, "tail-call r2 car r1:x");
}

static const char caller[] = "(define (leaf x) (+ x 1))"
                             "(define (outer f x) (list '(a constant) (f (leaf x))))"
                             "(outer - 1)";

static void a_unit_waits_to_be_listed(void **state) {
  Bench *bench = with_jit(state);
  begin(bench);
  evaluate(bench, "test", caller);
  assert_null(unit_of(bench, "outer"));
  for (int i = 0; i < 100 && !unit_of(bench, "outer"); i++)
    catalog_catch_up(&bench->catalog);
  const UnitListing *unit = unit_of(bench, "outer");
  assert_non_null(unit);
  assert_int_equal(unit->number, event_of(bench, "outer", JIT_COMPILED)->unit);
  assert_true(is_named(bench, unit->contour.items[0].procedure, "leaf"));
  size_t inlined = 0;
  size_t jumps = 0;
  for (size_t i = 0; i < unit->machine_code.count; i++) {
    const MachineLine *line = &unit->machine_code.items[i];
    inlined += is_named(bench, line->procedure, "leaf");
    jumps += line->target < unit->bytes && line->text[0] == 'j';
  }
  assert_true(inlined > 0 && jumps > 0);
  catalog_finish(&bench->catalog);
}

// Retiring patches the code after each call.
static void a_freed_unit_is_listed_as_it_was_compiled(void **state) {
  Bench *bench = with_jit(state);
  begin(bench);
  Bench early = *bench;
  early.profile = NULL;
  begin(&early);
  evaluate(bench, "test", caller);
  catalog_finish(&early.catalog);
  const UnitListing *live = unit_of(&early, "outer");

  evaluate(bench, "test", "(define leaf #f) (define outer #f)");
  heap_collect(bench->vm, true);
  assert_null(jit_find_unit(bench->vm, live->number));
  catalog_finish(&bench->catalog);
  const UnitListing *freed = unit_of(bench, "outer");
  assert_int_equal(freed->machine_code.count, live->machine_code.count);
  for (size_t i = 0; i < live->machine_code.count; i++)
    assert_string_equal(freed->machine_code.items[i].text, live->machine_code.items[i].text);
  assert_string_equal(bench->profile->listings.clauses.items[freed->clause].lines.items[0].text,
                      "constant r3 (a constant)");
  assert_string_equal(event_of(bench, "outer", JIT_RETIRED)->reason, "`leaf` was defined anew");
  profile_free(early.profile);
}

static void earlier_events_come_with_their_procedure(void **state) {
  Bench *bench = with_jit(state);
  evaluate(bench, "test",
           "(define (step x) (+ x 1)) (define (other) 1) (other) (step 1) (step .5)");
  begin(bench);
  assert_int_equal(bench->profile->listings.log.count, 0);
  catalog_location(&bench->catalog, (SampledFrame){.clause = code_named(bench, "step")});
  catalog_finish(&bench->catalog);
  assert_int_equal(bench->profile->listings.log.count, 3);
  assert_int_equal(event_of(bench, "step", JIT_DEOPTIMIZED)->time, 0);
}

// No guess can drop the check that a callee is a procedure, so its exit is taken again and again.
static void every_time_that_an_exit_is_taken_counts(void **state) {
  Bench *bench = with_jit(state);
  begin(bench);
  evaluate(
      bench, "test",
      "(define (first x) (x))"
      "(define (try n) (do ((i 0 (+ i 1))) ((= i n)) (guard (e (#t #f)) (apply first '(1)))))");
  evaluate(bench, "test", "(try 10)");
  catalog_finish(&bench->catalog);

  begin(bench);
  evaluate(bench, "test", "(try 500)");
  catalog_catch_up(&bench->catalog);
  evaluate(bench, "test", "(try 500)");
  catalog_finish(&bench->catalog);
  const Listings *listings = &bench->profile->listings;
  uint64_t times = 0;
  for (size_t i = 0; i < listings->log.count; i++) {
    const JitEvent *event = &listings->log.items[i];
    if (event->time > 0 && event->kind == JIT_DEOPTIMIZED)
      times += event->count;
  }
  assert_int_equal(times, 1000);
  assert_in_range(listings->log.count, 2, 100);
}

#define TEST(name) cmocka_unit_test_setup_teardown(name, create_bench, destroy_bench)

int main(void) {
  const struct CMUnitTest tests[] = {
      TEST(only_mentioned_sources_are_kept_as_text),
      TEST(a_unit_waits_to_be_listed),
      TEST(a_freed_unit_is_listed_as_it_was_compiled),
      TEST(earlier_events_come_with_their_procedure),
      TEST(every_time_that_an_exit_is_taken_counts),
  };
  return cmocka_run_group_tests(tests, NULL, NULL);
}
