// Each view of a profile that is written out by hand.
#include "tests/unit/model.h"

#include "profiler/analysis/bottom_up.h"

static const char *const sample_views[] = {"flat",   "tree",     "callers", "lines",
                                           "source", "activity", "zones"};

static void callers_share_out_self_time(void **state) {
  Profile *profile = model_demo();
  assert_string_equal(model_rows(*state, model_report(*state, profile), "callers"),
                      "%                   gc\n"
                      "time     seconds  seconds  procedure, then its callers\n"
                      " 49.80      0.50     0.00  memv  <built-in>\n"
                      " 40.00      0.40     0.00    find  demo.scm:5:1\n"
                      " 40.00      0.40     0.00      main  demo.scm:8:1\n"
                      "  9.80      0.10     0.00    main  demo.scm:8:1\n"
                      " 30.00      0.30     0.10  build  demo.scm:1:1\n"
                      " 30.00      0.30     0.10    main  demo.scm:8:1\n"
                      " 20.00      0.20     0.00  make-vector  <built-in>\n"
                      " 20.00      0.20     0.00    build  demo.scm:1:1\n"
                      " 20.00      0.20     0.00      main  demo.scm:8:1\n"
                      "(1 more under 0.5% of this tree)\n");
  profile_free(profile);
}

static void callers_of_a_subject_share_out_all_its_time(void **state) {
  Vm *vm = *state;
  Profile *profile = model_demo();
  Report report = model_report(vm, profile);
  report.subject = intern_c(vm, "build");
  assert_string_equal(model_rows(vm, report, "callers"),
                      "%                   gc\n"
                      "time     seconds  seconds  procedure, then its callers\n"
                      " 50.00      0.50     0.10  build  demo.scm:1:1\n"
                      " 50.00      0.50     0.10    main  demo.scm:8:1\n");
  profile_free(profile);
}

static void callers_fold_mutual_recursion(void **state) {
  Profile *profile = model_create("a.scm", "");
  model_samples(profile, "main:1 even:2 odd:3 even:2 odd:3 even:2 leaf:4", WORK_NATIVE, 100);
  assert_contains(model_rows(*state, model_report(*state, profile), "callers"),
                  "0.00  leaf  a.scm:4:1\n"
                  "100.00      0.10     0.00    even  a.scm:2:1\n"
                  "100.00      0.10     0.00      main  a.scm:1:1\n");
  profile_free(profile);
}

// Inverted whole, this chain would have five billion rows.
static void callers_of_a_long_chain_are_pruned(void **state) {
  const uint32_t length = 100000;
  Profile *profile = model_create("a.scm", "");
  ContextId context = ROOT_CONTEXT;
  for (uint32_t i = 1; i <= length; i++) {
    ProcedureId procedure = model_define(profile, "link", i);
    context =
        contexts_extend(&profile->contexts, context, (ContextFrame){procedure, .location = 0});
    profile_add_sample(profile, (Sample){.nanoseconds = i == length ? length : 1, 1, context});
  }
  BottomUp tree = bottom_up_rows(*state, profile, EVERYTHING, VALUE_FALSE, LEAST_TREE_PERCENT);
  assert_int_equal(tree.rows.count, length);
  assert_int_equal(tree.pruned, length - 1);
  profile_free(profile);
}

static void lines_include_the_builtins_that_they_call(void **state) {
  Profile *profile = model_demo();
  assert_string_equal(model_print(*state, model_report(*state, profile), "lines"),
                      "% time   samples  line         procedure  source\n"
                      " 45.00       450  demo.scm:2   build      (cons (make-vector n)\n"
                      " 40.00       400  demo.scm:6   find       (memv -1 l))\n"
                      "  9.80        98  demo.scm:10  main       (memv 1 '(1)))\n"
                      "  5.00        50  demo.scm:3   build      (build (- n 1))))\n"
                      "  0.20         2  <runtime>\n"
                      "---\n"
                      "Sample count: 1000\n"
                      "Total time: 1.00 seconds (0.10 seconds in GC)\n"
                      "Sampling: 1000 Hz delivered of 1000 asked (task clock), 0 lost, "
                      "shares within ±3.1 points\n"
                      "* 70% is in built-ins, mostly from `find` at demo.scm:6.\n"
                      "* 10% is GC, mostly from `build` at demo.scm:2.\n");
  profile_free(profile);
}

static void source_has_whole_files(void **state) {
  Profile *profile = model_demo();
  assert_string_equal(model_rows(*state, model_report(*state, profile), "source"),
                      "% time   samples  line  source\n"
                      "demo.scm (99.80%)\n"
                      "                     1  (define (build n)\n"
                      " 45.00       450     2    (cons (make-vector n)\n"
                      "  5.00        50     3          (build (- n 1))))\n"
                      "                     4\n"
                      "                     5  (define (find l)\n"
                      " 40.00       400     6    (memv -1 l))\n"
                      "                     7\n"
                      "                     8  (define (main)\n"
                      "                     9    (find (build 9))\n"
                      "  9.80        98    10    (memv 1 '(1)))\n"
                      "(0.20% of the time has no source text)\n");
  profile_free(profile);
}

static void source_narrows_to_definitions(void **state) {
  Vm *vm = *state;
  Profile *profile = model_demo();
  Report report = model_report(vm, profile);
  report.selection.only = LIST(vm, intern_c(vm, "memv"));
  assert_string_equal(model_rows(vm, report, "source"),
                      "% time   samples  line  source\n"
                      "demo.scm (49.80%)\n"
                      "                     5  (define (find l)\n"
                      " 40.00       400     6    (memv -1 l))\n"
                      "                   ...\n"
                      "                     8  (define (main)\n"
                      "                     9    (find (build 9))\n"
                      "  9.80        98    10    (memv 1 '(1)))\n");
  profile_free(profile);
}

static void source_without_its_text_says_so(void **state) {
  Profile *profile = model_create("a.scm", "one line");
  model_samples(profile, "f:2", WORK_NATIVE, 100);
  assert_string_equal(model_rows(*state, model_report(*state, profile), "source"),
                      "% time   samples  line  source\n"
                      "(100.00% of the time has no source text)\n");
  profile_free(profile);
}

static void activity_splits_each_procedure(void **state) {
  Profile *profile = model_demo();
  assert_string_equal(
      model_rows(*state, model_report(*state, profile), "activity"),
      "%      % of the procedure's own time\n"
      "time   native interpreter built-in foreign    gc compiling system  procedure\n"
      " 49.80      -           -    100.0       -     -         -      -  memv         <built-in>\n"
      " 30.00   50.0        16.7        -       -  33.3         -      -  build        "
      "demo.scm:1:1\n"
      " 20.00      -           -    100.0       -     -         -      -  make-vector  <built-in>\n"
      "  0.20      -           -        -       -     -         -  100.0  <runtime>    <built-in>\n"
      "100.00   15.0         5.0     69.8       -  10.0         -    0.2  <all>\n");
  profile_free(profile);
}

static void zones_add_up_their_samples(void **state) {
  Vm *vm = *state;
  Profile *profile = model_demo();
  Report report = model_report(vm, profile);
  report.selection =
      (Selection){LIST(vm, intern_c(vm, "build")), .within = LIST(vm, intern_c(vm, "find"))};
  assert_string_equal(model_rows(vm, report, "zones"),
                      "%                            gc\n"
                      "time     samples  seconds  seconds  zone\n"
                      " 40.00       400     0.40     0.00  default\n"
                      " 30.00       300     0.30     0.10  |set up|\n");
  profile_free(profile);
}

static void alloc_has_procedures_and_their_lines(void **state) {
  Vm *vm = *state;
  Profile *profile = model_demo();
  Report report = model_report(vm, profile);
  assert_string_equal(
      model_print(vm, report, "alloc"),
      "% bytes         bytes      objects  procedure, then its lines\n"
      "  60.00        600000        30000  make-vector  <built-in>\n"
      "  60.00        600000        30000    demo.scm:2\n"
      "  40.00        400000        20000  build  demo.scm:1:1\n"
      "  30.00        300000        15000    demo.scm:2\n"
      "  10.00        100000         5000    demo.scm:3\n"
      "---\n"
      "Sample count: 1000\n"
      "Total time: 1.00 seconds (0.10 seconds in GC)\n"
      "Allocated: about 1000000 bytes in 50000 objects, shares within ±3.1 points\n");
  report.selection.only = LIST(vm, intern_c(vm, "build"));
  assert_null(strstr(model_rows(vm, report, "alloc"), "make-vector"));
  assert_contains(model_print(vm, report, "alloc"), "Selected: 400000 bytes (40.00% of the total)");
  profile_free(profile);
}

// One sample as heavy as the other thousand together leaves the run as telling as four would.
static void the_margin_of_bytes_allows_for_unequal_samples(void **state) {
  Vm *vm = *state;
  Profile *profile = model_demo();
  Allocation heavy = {.bytes = 1000000, .context = profile->timeline.allocations.items[0].context};
  ARRAY_PUSH(profile->timeline.allocations, heavy);
  assert_contains(model_print(vm, model_report(vm, profile), "alloc"), "within ±49.0 points");
  profile_free(profile);
}

static void each_view_honours_a_subject(void **state) {
  Vm *vm = *state;
  Profile *profile = model_demo();
  Report report = model_report(vm, profile);
  for (size_t i = 0; i < COUNT_OF(sample_views); i++) {
    report.subject = intern_c(vm, "find");
    const char *text = model_print(vm, report, sample_views[i]);
    assert_contains(text, "\n 40.00 ");
    assert_contains(text, "Selected: 0.40 seconds of self time (40.00% of the total)\n");
    assert_null(strstr(text, "build"));
    report.subject = intern_c(vm, "fnid");
    assert_contains(model_print(vm, report, sample_views[i]),
                    "No sample has a procedure named fnid; did you mean find?\n");
  }
  profile_free(profile);
}

static void a_limit_keeps_the_costliest_rows(void **state) {
  Vm *vm = *state;
  Profile *profile = model_demo();
  Report report = model_report(vm, profile);
  report.limit = 3;
  assert_contains(model_rows(vm, report, "flat"),
                  "make-vector  <built-in>\n(3 more; see all with #:limit #f)\n");
  assert_contains(model_rows(vm, report, "tree"), " 99.80      1.00     0.00     0.00  main  "
                                                  "demo.scm:8:1\n"
                                                  " 50.00      0.50     0.30     0.10    build  "
                                                  "demo.scm:1:1\n"
                                                  " 40.00      0.40     0.00     0.00    find  "
                                                  "demo.scm:5:1\n(3 more; see");
  report.from_shell = true;
  assert_contains(model_rows(vm, report, "source"),
                  " 45.00       450     2    (cons (make-vector n)\n"
                  "                   ...\n"
                  " 40.00       400     6    (memv -1 l))\n"
                  "                   ...\n"
                  "  9.80        98    10    (memv 1 '(1)))\n"
                  "(7 more; see all with --no-limit)\n");
  profile_free(profile);
}

static void a_trace_narrows_as_the_tracer_does(void **state) {
  Vm *vm = *state;
  Profile *profile = model_trace();
  Report report = model_report(vm, profile);
  report.selection.only = LIST(vm, intern_c(vm, "f"));
  assert_string_equal(model_print(vm, report, "trace"), "trace: (f 1)\n"
                                                        "trace: 7\n"
                                                        "trace: (f 2)\n"
                                                        "trace: |  ;; raise 2\n"
                                                        "trace: |  ;; escape with 0\n"
                                                        "trace: (f 3)\n"
                                                        "trace: 8\n");
  report.selection = (Selection){VALUE_NULL, .within = LIST(vm, intern_c(vm, "g"))};
  report.limit = 3;
  assert_string_equal(model_print(vm, report, "trace"), "trace: (g 1)\n"
                                                        "trace: |  (h 1)\n"
                                                        "trace: |  6\n"
                                                        "(1 more; see all with #:limit #f)\n");
  profile_free(profile);
}

static void no_text_acts_on_a_terminal(void **state) {
  Vm *vm = *state;
  Profile *profile = model_create("a\033[2J\n.scm", "(f \"\033[2J\r\xc2\x9b\")\n");
  ARRAY_PUSH(profile->timeline.zones, copy_of("\033]0;\a"));
  model_samples(profile, "g\033[2J\r:1", WORK_NATIVE, 100)->zone = 1;
  model_allocations(profile, "g\033[2J\r:1", 100);
  model_event(profile, LINE_CALL, 0, "g\033[2J\r", "(g\033[2J\r)");
  for (size_t i = 0; view_names[i]; i++) {
    const char *text = model_print(vm, model_report(vm, profile), view_names[i]);
    assert_null(strpbrk(text, "\033\r\a\x9b"));
    assert_null(strstr(text, "\n.scm"));
  }
  profile_free(profile);
}

static void an_empty_view_says_why(void **state) {
  Vm *vm = *state;
  Profile *profile = model_create("a.scm", "");
  Report report = model_report(vm, profile);
  for (size_t i = 0; i < COUNT_OF(sample_views); i++)
    assert_string_equal(model_print(vm, report, sample_views[i]),
                        "The run was too short to sample; repeat it with #:loop N.\n");
  assert_string_equal(model_print(vm, report, "alloc"),
                      "No allocation was sampled; #:mode alloc samples more often.\n");
  assert_contains(model_print(vm, report, "trace"), "This profile has no call trace");
  profile->mode = MODE_ALLOC;
  assert_contains(model_print(vm, report, "alloc"), "allocated too little");
  profile->damage = copy_of("It is cut short.");
  assert_contains(model_print(vm, report, "lines"), "The part of the recording that could be read");
  profile->mode = MODE_TRACE;
  assert_contains(model_print(vm, report, "lines"), "is a call trace, with no samples");
  profile_free(profile);
}

static void the_footer_tells_of_waiting_and_damage(void **state) {
  Profile *profile = model_demo();
  profile->mode = MODE_WALL;
  profile->system_nanoseconds = NANOSECONDS_PER_SECOND / 4;
  profile->damage = copy_of("It is cut short.");
  const char *text = model_print(*state, model_report(*state, profile), "flat");
  assert_contains(text, "Times are wall-clock: 0.25 seconds were waiting or in the kernel.\n");
  assert_string_equal(strstr(text, "Partial"),
                      "Partial: only the first part of the recording could be read.\n");
  profile_free(profile);
}

static Profile *model_tail_calls(void) {
  Profile *profile = model_create("a.scm", "");
  model_samples(profile, "main:1^ render:2^ burn:4", WORK_NATIVE, 600);
  model_samples(profile, "main:1 parse:3^ burn:4", WORK_NATIVE, 200);
  model_samples(profile, "main:1 parse:3 both:5", WORK_NATIVE, 50);
  model_samples(profile, "main:1 parse:3^ both:5", WORK_GC, 150);
  return profile;
}

static void trees_mark_tail_calls(void **state) {
  Vm *vm = *state;
  Profile *profile = model_tail_calls();
  Report report = model_report(vm, profile);
  assert_contains(model_rows(vm, report, "tree"),
                  "100.00      1.00     0.00     0.00  main  a.scm:1:1\n"
                  " 60.00      0.60     0.00     0.00    ↳ render  a.scm:2:1\n"
                  " 60.00      0.60     0.60     0.00      ↳ burn  a.scm:4:1\n"
                  " 40.00      0.40     0.00     0.00    parse  a.scm:3:1\n"
                  " 20.00      0.20     0.20     0.00      ↳ burn  a.scm:4:1\n"
                  " 20.00      0.20     0.20     0.15      both  a.scm:5:1\n");
  assert_contains(model_rows(vm, report, "callers"),
                  " 80.00      0.80     0.00  burn  a.scm:4:1\n"
                  " 60.00      0.60     0.00    ↳ render  a.scm:2:1\n"
                  " 60.00      0.60     0.00      ↳ main  a.scm:1:1\n"
                  " 20.00      0.20     0.00    ↳ parse  a.scm:3:1\n"
                  " 20.00      0.20     0.00      main  a.scm:1:1\n"
                  " 20.00      0.20     0.15  both  a.scm:5:1\n"
                  " 20.00      0.20     0.15    parse  a.scm:3:1\n");
  report.base = profile;
  assert_contains(model_rows(vm, report, "tree"), "  ↳ render  a.scm:2:1\n");

  // `main` waits for `parse`, so not all of its way to `burn` is tail calls.
  report.base = NULL;
  report.selection.only = LIST(vm, intern_c(vm, "main"), intern_c(vm, "burn"));
  assert_contains(model_rows(vm, report, "tree"), "0.00    burn  a.scm:4:1\n");
  profile_free(profile);
}

static void direct_callers_come_first(void **state) {
  Vm *vm = *state;
  Profile *profile = model_tail_calls();
  Report report = model_report(vm, profile);
  report.subject = intern_c(vm, "burn");
  const char *direct = "procedure, then its callers\n"
                       " 80.00      0.80     0.00  burn  a.scm:4:1\n"
                       " 60.00      0.60     0.00    ↳ render  a.scm:2:1\n"
                       " 20.00      0.20     0.00    ↳ parse  a.scm:3:1\n";
  assert_contains(model_rows(vm, report, "callers"),
                  scratch_printf(vm, "%sWith their own callers:\n", direct));
  report.limit = 4;
  assert_contains(model_rows(vm, report, "callers"), scratch_printf(vm, "%s(2 more; see", direct));
  profile_free(profile);
}

static void an_order_decides_which_rows_a_limit_keeps(void **state) {
  Vm *vm = *state;
  Profile *profile = model_demo();
  Report report = model_report(vm, profile);
  report.limit = 1;
  report.order = ORDER_CUMULATIVE;
  assert_contains(model_rows(vm, report, "flat"), "  main  ");
  report.order = ORDER_GC;
  assert_contains(model_rows(vm, report, "flat"), "  build  ");
  assert_contains(model_rows(vm, report, "callers"), "  build  ");
  assert_contains(model_rows(vm, report, "activity"), "  build  ");
  model_samples(profile, "main:10", WORK_GC, 101)->zone = NO_ZONE;
  assert_contains(model_rows(vm, report, "lines"), "  demo.scm:10  ");
  assert_contains(model_rows(vm, report, "zones"), "  default\n");
  report.limit = 3;
  report.order = ORDER_SELF;
  assert_contains(model_rows(vm, report, "tree"), "0.40     0.00      memv  <built-in>\n(3 more");
  profile_free(profile);
}

static void add_deoptimisation(Profile *profile, const char *name, uint64_t time, uint64_t count) {
  ARRAY_PUSH(profile->listings.log,
             (JitEvent){time, JIT_DEOPTIMIZED, model_procedure(profile, name, 1), .unit = 1,
                        .count = count, .reason = copy_of("`x` changed")});
}

static void at_most_three_findings_end_a_report(void **state) {
  Profile *profile = model_create("src/a.scm", "");
  model_samples(profile, "main:1 build:2", WORK_GC, 410);
  model_samples(profile, "main:1 step:3", WORK_INTERPRETER, 300);
  model_samples(profile, "main:1 memv", WORK_BUILTIN, 290);
  add_deoptimisation(profile, "build", 0, 99); // This was before the run.
  add_deoptimisation(profile, "main", 1, 1);   // This is one mishap in cold code.
  add_deoptimisation(profile, "step", 1, 1);
  add_deoptimisation(profile, "step", 2, 11);
  assert_string_equal(strchr(model_print(*state, model_report(*state, profile), "flat"), '*'),
                      "* 41% is GC, mostly from `build` at a.scm:2.\n"
                      "* 30% is interpreted, mostly from `step` at a.scm:3.\n"
                      "* `step` deoptimised 12 times: `x` changed.\n");
  profile_free(profile);
}

int main(void) {
  const struct CMUnitTest tests[] = {
      cmocka_unit_test(callers_share_out_self_time),
      cmocka_unit_test(callers_of_a_subject_share_out_all_its_time),
      cmocka_unit_test(callers_fold_mutual_recursion),
      cmocka_unit_test(callers_of_a_long_chain_are_pruned),
      cmocka_unit_test(lines_include_the_builtins_that_they_call),
      cmocka_unit_test(source_has_whole_files),
      cmocka_unit_test(source_narrows_to_definitions),
      cmocka_unit_test(source_without_its_text_says_so),
      cmocka_unit_test(activity_splits_each_procedure),
      cmocka_unit_test(zones_add_up_their_samples),
      cmocka_unit_test(alloc_has_procedures_and_their_lines),
      cmocka_unit_test(the_margin_of_bytes_allows_for_unequal_samples),
      cmocka_unit_test(each_view_honours_a_subject),
      cmocka_unit_test(a_limit_keeps_the_costliest_rows),
      cmocka_unit_test(a_trace_narrows_as_the_tracer_does),
      cmocka_unit_test(trees_mark_tail_calls),
      cmocka_unit_test(direct_callers_come_first),
      cmocka_unit_test(an_order_decides_which_rows_a_limit_keeps),
      cmocka_unit_test(at_most_three_findings_end_a_report),
      cmocka_unit_test(no_text_acts_on_a_terminal),
      cmocka_unit_test(an_empty_view_says_why),
      cmocka_unit_test(the_footer_tells_of_waiting_and_damage),
  };
  return cmocka_run_group_tests(tests, create_vm, destroy_vm);
}
