// The calling-context tree: what folding keeps, and that it bounds the tree.

#include "profiler/model/contexts.h"

#include <setjmp.h>
#include <stdarg.h>

#include <cmocka.h>

enum {
  DEPTH = 1000000,
  PROCEDURES = 12,
};

// Each letter is a frame of a procedure that has one location. From `m` on they are built in.
static ContextId context_of(ContextTree *tree, const char *stack) {
  ContextId context = ROOT_CONTEXT;
  for (; *stack; stack++)
    context = contexts_extend(tree, context, (ContextFrame){*stack, *stack, *stack >= 'm'});
  return context;
}

// `expected` has re-entries in upper case.
static void assert_folds_to(const char *stack, const char *expected) {
  ContextTree tree;
  contexts_init(&tree);
  char text[32] = "";
  char *path = &text[sizeof text - 1];
  for (ContextId at = context_of(&tree, stack); at; at = tree.nodes.items[at].parent)
    *--path = (char)(tree.nodes.items[at].procedure + (is_reentry(&tree, at) ? 'A' - 'a' : 0));
  assert_string_equal(path, expected);
  contexts_free(&tree);
}

static void folding_keeps_first_callers_and_the_newest_frame(__attribute__((unused)) void **state) {
  assert_folds_to("abc", "abc");
  assert_folds_to("aaaa", "aA");
  assert_folds_to("ababab", "abB");
  assert_folds_to("abababa", "abA");
  assert_folds_to("abcabd", "abcBd");
  assert_folds_to("abacbad", "abAcAd");
  assert_folds_to("ambamc", "ambAMc");
  assert_folds_to("amnamnmna", "amnA");
  assert_folds_to("amnamnmn", "amnAN");
}

static void random_recursion_makes_a_small_tree(__attribute__((unused)) void **state) {
  ContextTree tree;
  contexts_init(&tree);
  unsigned short seed[3] = {1, 2, 3};
  ContextId context = ROOT_CONTEXT;
  for (size_t i = 0; i < DEPTH; i++) {
    ProcedureId procedure = 1 + nrand48(seed) % PROCEDURES;
    context =
        contexts_extend(&tree, context, (ContextFrame){procedure, procedure, procedure % 3 == 0});
    assert_int_equal(tree.nodes.items[context].procedure, procedure);
  }
  assert_in_range(tree.nodes.count, PROCEDURES, PROCEDURES * PROCEDURES * PROCEDURES);

  size_t outermost_frames = 0;
  for (; context != ROOT_CONTEXT; context = tree.nodes.items[context].parent)
    outermost_frames += !is_reentry(&tree, context);
  assert_int_equal(outermost_frames, PROCEDURES);
  contexts_free(&tree);
}

int main(void) {
  const struct CMUnitTest tests[] = {
      cmocka_unit_test(folding_keeps_first_callers_and_the_newest_frame),
      cmocka_unit_test(random_recursion_makes_a_small_tree),
  };
  return cmocka_run_group_tests(tests, NULL, NULL);
}
