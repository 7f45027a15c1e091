// Queries, on profiles that are written out by hand.
#include "tests/unit/model.h"

#include "profiler/query/query.h"
#include "vm/exec/source/source.h"
#include "vm/io/print.h"

static Query parse(Vm *vm, const char *text) {
  SourceId source = source_create(vm, "query");
  source_append(vm, source, text, strlen(text));
  return parse_query(vm, source);
}

// The indices of the rows that match, as "0 2".
static const char *matches(Vm *vm, const Profile *profile, const char *text) {
  Answer answer = run_query(vm, parse(vm, text), profile);
  const char *rows = "";
  for (size_t i = 0; i < answer.rows.count; i++)
    rows = scratch_printf(vm, "%s%s%u", rows, i > 0 ? " " : "", answer.rows.items[i]);
  return rows;
}

static const char *output(Vm *vm, const Profile *profile, const char *text, bool as_json) {
  Answer answer = run_query(vm, parse(vm, text), profile);
  Port *port = model_report(vm, profile).port;
  (as_json ? print_answer_as_json : print_answer)(vm, &answer, port, 3);
  return written(vm, port);
}

static void conditions_select_samples(void **state) {
  static const char *const cases[][2] = {
      {"(samples)", "0 1 2 3 4 5 6"},
      {"(samples (and (under \"build\") (activity gc)))", "1"},
      {"(samples (under build) (not (procedure build)))", "3"},
      {"(samples (or (activity native interpreter) (under find)))", "0 2 4"},
      {"(samples (or))", ""},
      {"(samples (and) (zone |set up|) (line 3))", "2"},
      {"(samples (< 0.25 time 1/2))", "2"},
      {"(samples (<= 0.25 time 1/2))", "1 2 3"},
      {"(samples (= seconds time))", "0"},
      {"(samples (>= count 200))", "3 4"},
      {"(samples (> count +nan.0))", ""},
      {"(samples (contains procedure \"vec\" \"run\"))", "3 6"},
      {"(samples (file \"demo.scm\") (> line 5))", "4 5"},
      {"(samples (file \"emo.scm\"))", ""},
      {"(samples (not (>= line 0))) ; A missing field meets no test.", "6"},
  };
  Profile *profile = model_demo();
  for (size_t i = 0; i < COUNT_OF(cases); i++)
    assert_string_equal(matches(*state, profile, cases[i][0]), cases[i][1]);
  profile_free(profile);
}

static void a_table_ends_with_its_total(void **state) {
  Profile *profile = model_demo();
  assert_string_equal(
      output(*state, profile, "(procedures (> cumulative 0.3))", false),
      "percent      self  cumulative        gc  samples  calls   bytes  deopts  kind      "
      "procedure  file      line\n"
      "  49.80  0.498000    0.498000  0.000000      498      -       0       0  built-in  "
      "memv       -            -\n"
      "  30.00  0.300000    0.500000  0.100000      300      -  400000       0  user      "
      "build      demo.scm     1\n"
      "   0.00  0.000000    0.998000  0.000000        0      -       0       0  user      "
      "main       demo.scm     8\n"
      "(1 more; see all with --no-limit)\n"
      "---\n"
      "Matched: 4 of 6 procedures, 0.80 seconds (79.80% of the total)\n");
  profile_free(profile);
}

static void json_has_every_field(void **state) {
  Profile *profile = model_demo();
  assert_string_equal(output(*state, profile, "(samples (under find))", true),
                      "[\n{\"time\": 0.9, \"seconds\": 0.4, \"count\": 400, \"activity\": "
                      "\"built-in\", \"zone\": \"default\", \"unit\": null, \"procedure\": "
                      "\"memv\", \"file\": \"demo.scm\", \"line\": 6, \"under\": [\"main\", "
                      "\"find\", \"memv\"], \"tail-callers\": [], \"thread\": 1}\n]\n");
  assert_string_equal(output(*state, profile, "(units)", true), "[]\n");
  profile_free(profile);
}

static void names_cannot_act_on_a_terminal(void **state) {
  Profile *profile = model_create("\033[2J.scm", "");
  model_samples(profile, "a\"\n\xc2\x9b:1", WORK_NATIVE, 1);
  assert_contains(output(*state, profile, "(samples)", true), "\"a\\\"\\n\\u009B\"");
  const char *table = output(*state, profile, "(samples)", false);
  assert_contains(table, "|a\"\\n\\x9b;|");
  assert_null(strchr(table, '\033'));
  profile_free(profile);
}

static void units_have_their_log_and_their_samples(void **state) {
  Profile *profile = model_demo();
  ProcedureId main = model_procedure(profile, "main", 0);
  ProcedureId find = model_procedure(profile, "find", 0);
  UnitListing unit = {.number = 7, .procedure = main};
  ARRAY_PUSH(unit.contour, (ContourLine){1, .procedure = find});
  ARRAY_PUSH(profile->listings.units, unit);
  ARRAY_PUSH(profile->listings.units, (UnitListing){.number = 3, .procedure = find});
  profile->timeline.samples.items[4].unit = 7;
  ARRAY_PUSH(profile->listings.log,
             (JitEvent){1, JIT_DEOPTIMIZED, find, 3, .count = 2, copy_of("a float")});
  ARRAY_PUSH(profile->listings.log, (JitEvent){2, JIT_RETIRED, find, 3, .reason = copy_of("")});

  assert_string_equal(matches(*state, profile, "(units (inlines find) (unit 7) (= percent 40))"),
                      "0");
  assert_string_equal(matches(*state, profile, "(units (procedure \"find\"))"), "1");
  assert_string_equal(
      matches(*state, profile, "(units (= deopts 2) (state retired) (reason \"a float\"))"), "1");
  assert_contains(output(*state, profile, "(procedures (> deopts 0))", false), "  find  ");
  profile_free(profile);
}

static void calls_know_their_callers_and_results(void **state) {
  static const char *const cases[][2] = {
      {"(calls (procedure \"f\"))", "1 4 6"},
      {"(calls (under f))", "2 3 5"},
      {"(calls (under g))", "3"},
      {"(calls (result \"7\"))", "1 2"},
      {"(calls (kind tail-call))", "2"},
      {"(calls (not (contains result \"\")))", "4 5"},
      {"(calls (= seconds 3))", "2 4"},
      {"(events (kind raise escape) (under h))", "8 9"},
      {"(procedures (= calls 3))", "1"},
  };
  Profile *profile = model_trace();
  for (size_t i = 0; i < COUNT_OF(cases); i++)
    assert_string_equal(matches(*state, profile, cases[i][0]), cases[i][1]);
  profile_free(profile);
}

static Value parse_body(Vm *vm, void *text) {
  parse(vm, text);
  return VALUE_TRUE;
}

// "COLUMN: message", or "accepted".
static const char *complaint(Vm *vm, const char *text) {
  char *copy = copy_of(text);
  Outcome outcome = vm_protect(vm, parse_body, copy);
  free(copy);
  if (outcome.kind == OUTCOME_RETURNED)
    return "accepted";
  return scratch_printf(vm, "%u: %s", position_column(outcome.position),
                        condition_message(vm, outcome.value));
}

static void errors_give_place_and_cause(void **state) {
  static const char *const cases[][2] = {
      {"", "1: expected a query, (SUBJECT CONDITION...), got nothing"},
      {"samples", "1: expected a query, (SUBJECT CONDITION...), got samples"},
      {"(sample)", "2: unknown subject sample; did you mean samples?"},
      {"(exit 3)", "2: unknown subject exit; expected one of samples, procedures, units, calls, "
                   "events"},
      {"(units (> depots 0))", "11: units have no field depots; did you mean deopts?"},
      {"(units (nto (unit 1)))", "9: units have no field nto; did you mean not?"},
      {"(samples (activity natve))", "20: unknown activity natve; did you mean native?"},
      {"(samples (line \"3\"))", "16: expected a number, got \"3\""},
      {"(samples (> time (+ 1 2)))", "18: expected a number or a numeric field, got (+ 1 2)"},
      {"(samples (> time 1+i))", "18: expected a number or a numeric field, got 1+i"},
      {"(samples (= zone 1))", "13: zone is not a number; test it with (zone VALUE...)"},
      {"(samples (contains line \"3\"))", "20: expected a field that holds text, got line"},
      {"(samples (under))", "10: expected (under VALUE...), got (under)"},
      {"(samples (> time))", "10: expected (> X Y...), got (> time)"},
      {"(samples (not . x))",
       "10: expected a condition, such as (procedure \"main\"), got (not . x)"},
      {"(samples) (units)", "11: expected nothing after the query, got (units)"},
      {"(samples #0=(not #0#))", "10: conditions may nest at most 64 deep"},
  };
  for (size_t i = 0; i < COUNT_OF(cases); i++)
    assert_string_equal(complaint(*state, cases[i][0]), cases[i][1]);
}

static const char *nested(Vm *vm, int depth, const char *format) {
  const char *text = "(and)";
  for (int level = 1; level < depth; level++)
    text = scratch_printf(vm, format, level, text);
  return scratch_printf(vm, "(samples %s)", text);
}

static void limits_are_as_stated(void **state) {
  Vm *vm = *state;
  assert_string_equal(complaint(vm, nested(vm, MAX_QUERY_DEPTH, "#%d=(not %s)")), "accepted");
  assert_contains(complaint(vm, nested(vm, MAX_QUERY_DEPTH + 1, "#%d=(not %s)")),
                  "at most 64 deep");
  // Each level shares its part twice, for 2^60 conditions.
  assert_contains(complaint(vm, nested(vm, 60, "(or #%1$d=%2$s #%1$d#)")), "at most 1000 terms");
}

int main(void) {
  const struct CMUnitTest tests[] = {
      cmocka_unit_test(conditions_select_samples),
      cmocka_unit_test(a_table_ends_with_its_total),
      cmocka_unit_test(json_has_every_field),
      cmocka_unit_test(names_cannot_act_on_a_terminal),
      cmocka_unit_test(units_have_their_log_and_their_samples),
      cmocka_unit_test(calls_know_their_callers_and_results),
      cmocka_unit_test(errors_give_place_and_cause),
      cmocka_unit_test(limits_are_as_stated),
  };
  return cmocka_run_group_tests(tests, create_vm, destroy_vm);
}
