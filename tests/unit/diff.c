// Comparing profiles: what is matched, what is marked, and what is printed.
#include "tests/unit/model.h"

#include "profiler/analysis/significance.h"
#include "profiler/analysis/spread.h"
#include "profiler/model/merger.h"
#include "profiler/views/diff.h"

#include <math.h>

// Asserts which of the base's procedures a procedure is, by their lines; 0 for none.
static void assert_was(Vm *vm, Profile *const sides[SIDE_COUNT], unsigned line, unsigned old_line) {
  Matching matching = match_procedures(vm, sides[BEFORE], sides[AFTER]);
  ProcedureId procedure = 0;
  while (position_line(sides[AFTER]->procedures.items[procedure].position) != line)
    procedure++;
  uint32_t old = matching.matches[matching.match_of[AFTER][procedure]].index[BEFORE];
  assert_int_equal(
      old == NO_INDEX ? 0 : position_line(sides[BEFORE]->procedures.items[old].position), old_line);
}

static void free_both(Profile *const sides[SIDE_COUNT]) {
  profile_free(sides[BEFORE]);
  profile_free(sides[AFTER]);
}

static void text_counts_for_more_than_place(void **state) {
  Profile *sides[] = {model_create("old/a.scm", "(lambda (x)\n(lambda (y)\n(lambda (z)\n"),
                      model_create("new/b.scm", "\n  (lambda (x)\n(lambda (y)\n")};
  for (unsigned line = 1; line <= 3; line++)
    model_define(sides[BEFORE], "lambda", line);
  model_define(sides[AFTER], "lambda", 3);
  model_define(sides[AFTER], "lambda", 2);
  assert_was(*state, sides, 2, 1);
  assert_was(*state, sides, 3, 2);
  free_both(sides);
}

static void a_name_is_enough_unless_it_is_ambiguous(void **state) {
  Profile *sides[] = {model_create("a.scm", "(f x)\n(g x)\n(g y)\n"),
                      model_create("b.scm", "\n\n\n(f x y)\n(g z)\n(h x)\n")};
  model_define(sides[BEFORE], "f", 1);
  model_define(sides[BEFORE], "g", 2);
  model_define(sides[BEFORE], "g", 3);
  model_define(sides[AFTER], "f", 4);
  model_define(sides[AFTER], "g", 5);
  model_define(sides[AFTER], "h", 6);
  assert_was(*state, sides, 4, 1);
  assert_was(*state, sides, 5, 0);
  assert_was(*state, sides, 6, 0);
  free_both(sides);
}

static Population run_of(double seconds, uint64_t samples) {
  return (Population){(uint64_t)(seconds * 1e9), samples, (double)samples};
}

static Significance judge(Population base, Population run, double before, double after) {
  return judge_change(&(Comparison){{base, run}, .rows = 10}, (uint64_t)(before * 1e9),
                      (uint64_t)(after * 1e9));
}

static void a_change_needs_both_time_and_share(UNUSED void **state) {
  Population second = run_of(1, 1000);
  assert_int_equal(judge(second, run_of(1.5, 1500), 0.5, 1), VERDICT_CHANGED);
  assert_int_equal(judge(second, run_of(1.5, 1500), 0.5, 0.5), VERDICT_NOISE);
  assert_int_equal(judge(second, run_of(2, 2000), 0.5, 1), VERDICT_IN_STEP);
  assert_int_equal(judge(second, run_of(9, 9000), 0.5, 1), VERDICT_IN_STEP);
  assert_int_equal(judge(second, second, 0.05, 0), VERDICT_CHANGED);
  assert_int_equal(judge(second, second, 0.005, 0), VERDICT_NOISE);
  assert_int_equal(judge(second, run_of(0, 0), 0.5, 0), VERDICT_NOISE);
}

static void the_rate_decides_what_can_be_told(UNUSED void **state) {
  assert_int_equal(judge(run_of(1, 1000), run_of(1, 10000), 0.5, 0.5), VERDICT_NOISE);
  assert_int_equal(judge(run_of(1, 1000), run_of(1, 1000), 0.5, 0.55), VERDICT_NOISE);
  assert_int_equal(judge(run_of(1, 50000), run_of(1, 50000), 0.5, 0.55), VERDICT_CHANGED);
}

enum {
  SIMULATED_ROWS = 20
};

// A second's samples come at random. Row i takes half of what rows i and later do, times its
// factor.
static Population simulate(unsigned short seed[3], double hz, double second_factor,
                           uint64_t amounts[SIMULATED_ROWS]) {
  Population run = {0};
  for (int row = 0; row < SIMULATED_ROWS; row++) {
    double left = ldexp(hz, -row - 1) * (row == 1 ? second_factor : 1);
    for (amounts[row] = 0; (left += log(1 - erand48(seed))) > 0; run.samples++)
      amounts[row] += (uint64_t)(1e9 / hz);
    run.amount += amounts[row];
  }
  run.effective_samples = (double)run.samples;
  return run;
}

static void simulated_runs_are_marked_at_the_promised_rate(UNUSED void **state) {
  const int trials = 400;
  unsigned short seed[3] = {1, 2, 3};
  int false_alarms = 0;
  int detections = 0;
  for (int trial = 0; trial < trials; trial++) {
    uint64_t base[SIMULATED_ROWS];
    uint64_t same[SIMULATED_ROWS];
    uint64_t slower[SIMULATED_ROWS];
    Comparison comparison = {{simulate(seed, 1000, 1, base)}, SIMULATED_ROWS};
    comparison.runs[AFTER] = simulate(seed, trial % 2 ? 1000 : 250, 1, same);
    bool marked = false;
    for (int row = 0; row < SIMULATED_ROWS; row++)
      marked |= judge_change(&comparison, base[row], same[row]) != VERDICT_NOISE;
    false_alarms += marked;
    comparison.runs[AFTER] = simulate(seed, 1000, 2, slower);
    detections += judge_change(&comparison, base[1], slower[1]) == VERDICT_CHANGED;
  }
  assert_in_range(false_alarms, 0, trials / 20);
  assert_in_range(detections, trials * 95 / 100, trials);
}

// The values are those of any table of Student's distribution.
static void critical_values_are_students(UNUSED void **state) {
  const struct {
    double tail;
    size_t freedom;
    double value;
  } table[] = {{0.05, 1, 6.3138}, {0.05, 2, 2.9200},  {0.025, 3, 3.1824},  {0.05, 6, 1.9432},
               {0.01, 6, 3.1427}, {0.001, 7, 4.7853}, {0.025, 120, 1.9799}};
  for (size_t i = 0; i < COUNT_OF(table); i++)
    assert_float_equal(critical_t(table[i].tail, table[i].freedom), table[i].value, 0.0001);
}

static double normal(unsigned short seed[3]) {
  double radius = sqrt(-2 * log(1 - erand48(seed)));
  return radius * cos(2 * M_PI * erand48(seed));
}

// A machine whose runs vary by `spread`, and of which a share is up to twice as slow besides.
typedef struct Machine {
  double spread;
  double outliers;
} Machine;

static Profile *simulate_folder(unsigned short seed[3], Machine machine, double seconds) {
  static const char *const stacks[] = {"a:1", "b:2", "c:3", "d:4", "e:5", "f:6"};
  Profile *folder = profile_create();
  Merger merger = {.sum = folder};
  for (int i = 0; i < 5; i++) {
    double ticks = 1000 * seconds * exp(machine.spread * normal(seed));
    ticks *= erand48(seed) < machine.outliers ? 1 + erand48(seed) : 1;
    Profile *run = model_create("a.scm", "a\nb\nc\nd\ne\nf\n");
    for (size_t row = 0; row < COUNT_OF(stacks); row++) {
      ticks /= 2;
      model_samples(run, stacks[row], WORK_NATIVE,
                    (uint32_t)fmax(1, round(ticks + sqrt(ticks) * normal(seed))));
    }
    assert_null(merger_add(&merger, run));
    ARRAY_PUSH(folder->runs, run);
  }
  merger_free(&merger);
  return folder;
}

// Of 300 comparisons of five runs with five, at a limit of 10%.
static int simulated_failures(Vm *vm, Machine machine, double slowdown) {
  unsigned short seed[3] = {1, 2, 3};
  int failures = 0;
  for (int trial = 0; trial < 300; trial++) {
    Profile *sides[SIDE_COUNT];
    for (Side side = 0; side < SIDE_COUNT; side++)
      sides[side] = simulate_folder(seed, machine, side == AFTER ? slowdown : 1);
    Report report = {sides[AFTER], sides[BEFORE], EVERYTHING, .gate = {true, 10}};
    failures += compare_profiles(vm, &report, &flat_view).fails;
    free_both(sides);
  }
  return failures;
}

static void simulated_folders_fail_at_the_promised_rates(void **state) {
  const Machine usual[] = {{0.02, 0}, {0.05, 0}, {0.02, 0.05}};
  for (size_t i = 0; i < COUNT_OF(usual); i++) {
    assert_in_range(simulated_failures(*state, usual[i], 1), 0, 6);
    assert_in_range(simulated_failures(*state, usual[i], 1.3), 285, 300);
  }
  assert_in_range(simulated_failures(*state, (Machine){0.3, 0.2}, 1), 0, 6);
}

// The demo, moved and two lines down; `find` is three times as slow, and `build` makes no vectors.
static Profile *changed_demo(void) {
  Profile *profile = model_create("src/new.scm", "\n\n(define (build n)\n"
                                                 "  (cons n\n"
                                                 "    (build (- n 1))))\n"
                                                 "\n"
                                                 "(define (find l)\n"
                                                 "  (memv -1 l))\n"
                                                 "\n"
                                                 "(define (main)\n"
                                                 "  (find (build 9))\n"
                                                 "  (memv 1 '(1)))\n");
  model_define(profile, "main", 10);
  model_define(profile, "find", 7);
  model_define(profile, "build", 3);
  model_samples(profile, "main:11 build:4", WORK_NATIVE, 250);
  model_samples(profile, "main:11 build:5", WORK_NATIVE, 60);
  model_samples(profile, "main:11 find:8 memv", WORK_BUILTIN, 1200);
  model_samples(profile, "main:12 memv", WORK_BUILTIN, 90);
  model_allocations(profile, "main:11 build:4", 410);
  return profile;
}

static void views_stand_side_by_side(void **state) {
  Vm *vm = *state;
  Profile *sides[] = {model_demo(), changed_demo()};
  Report report = model_report(vm, sides[AFTER]);
  report.base = sides[BEFORE];
  assert_string_equal(
      model_print(vm, report, "flat"),
      "seconds  seconds  seconds       %       %\n"
      " before    after   change  before   after     procedure\n"
      "   0.50     1.29    +0.79   49.80   80.62  *  memv         <built-in>\n"
      "   0.20     0.00    -0.20   20.00    0.00  *  make-vector  <built-in>\n"
      "   0.30     0.31    +0.01   30.00   19.38     build        src/new.scm:3:1\n"
      "   0.00     0.00    -0.00    0.20    0.00     <runtime>    <built-in>\n"
      "---\n"
      "Sample count: 1000 before, 1600 after\n"
      "Total time: 1.00 seconds before, 1.60 after (+60.0%, beyond sampling error)\n"
      "Beyond sampling error: * time and share; ~ time alone, as at another machine speed\n");
  assert_contains(model_print(vm, report, "tree"),
                  "speed\nA row that is nearly the whole run cannot gain or lose share");
  assert_contains(model_rows(vm, report, "tree"),
                  "   1.00     1.60    +0.60   99.80  100.00  ~  main  src/new.scm:10:1\n"
                  "   0.40     1.20    +0.80   40.00   75.00  *    find  src/new.scm:7:1\n"
                  "   0.40     1.20    +0.80   40.00   75.00  *      memv  <built-in>\n"
                  "   0.50     0.31    -0.19   50.00   19.38  *    build  src/new.scm:3:1\n"
                  "   0.20     0.00    -0.20   20.00    0.00  *      make-vector  <built-in>\n"
                  "   0.10     0.09    -0.01    9.80    5.62       memv  <built-in>\n");
  assert_contains(model_rows(vm, report, "callers"),
                  "   0.50     1.29    +0.79   49.80   80.62  *  memv  <built-in>\n"
                  "   0.40     1.20    +0.80   40.00   75.00  *    find  src/new.scm:7:1\n");
  assert_contains(model_rows(vm, report, "lines"),
                  "   0.40     1.20    +0.80   40.00   75.00  *  src/new.scm:8\n"
                  "   0.45     0.25    -0.20   45.00   15.62  *  src/new.scm:4\n"
                  "   0.05     0.06    +0.01    5.00    3.75     src/new.scm:5\n");
  assert_contains(model_rows(vm, report, "activity"),
                  "   0.10     0.00    -0.10   10.00    0.00  *  gc           build  ");
  assert_contains(model_rows(vm, report, "zones"),
                  "   0.50     0.00    -0.50   50.00    0.00  *  |set up|\n");
  assert_contains(model_rows(vm, report, "alloc"),
                  "       600000             0        -600000   60.00    0.00  *  make-vector  "
                  "<built-in>\n"
                  "       400000        410000         +10000   40.00  100.00     build  ");
  report.subject = intern_c(vm, "find");
  assert_contains(
      model_print(vm, report, "flat"),
      "procedure\n   0.40     1.20    +0.80   40.00   75.00  *  memv      <built-in>\n-");
  free_both(sides);
}

int main(void) {
  const struct CMUnitTest tests[] = {
      cmocka_unit_test(text_counts_for_more_than_place),
      cmocka_unit_test(a_name_is_enough_unless_it_is_ambiguous),
      cmocka_unit_test(a_change_needs_both_time_and_share),
      cmocka_unit_test(the_rate_decides_what_can_be_told),
      cmocka_unit_test(simulated_runs_are_marked_at_the_promised_rate),
      cmocka_unit_test(critical_values_are_students),
      cmocka_unit_test(simulated_folders_fail_at_the_promised_rates),
      cmocka_unit_test(views_stand_side_by_side),
  };
  return cmocka_run_group_tests(tests, create_vm, destroy_vm);
}
