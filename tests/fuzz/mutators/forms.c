// Mutating text a word or a list at a time, so that its brackets still match.
#include "tests/fuzz/mutators/mutators.h"
#include "vm/object/layout.h"

#include <stdio.h>

enum {
  KEPT_FORMS = 4096,
  KEPT_BYTES = 120,
};

typedef struct Span {
  size_t start;
  size_t end;
} Span;

static bool is_in_word(uint8_t byte) {
  return !strchr("() \n", byte);
}

// The first word or list from a place that is chosen at random; or an empty span at the end.
static Span choose_form(Mutant *mutant) {
  const uint8_t *text = mutant->bytes;
  size_t start = choose(mutant, mutant->size);
  while (start < mutant->size && text[start] != '(' && !is_in_word(text[start]))
    start++;
  size_t end = start;
  if (start < mutant->size && text[start] == '(') {
    for (size_t depth = 0; end < mutant->size && (depth > 0 || end == start); end++)
      depth += (size_t)((text[end] == '(') - (text[end] == ')'));
    return (Span){start, end};
  }
  while (start > 0 && is_in_word(text[start - 1]))
    start--;
  while (end < mutant->size && is_in_word(text[end]))
    end++;
  return (Span){start, end};
}

// Keeps a form of this input for later ones, and gives one of this or an earlier input.
static const char *exchange_form(Mutant *mutant) {
  static char kept[KEPT_FORMS][KEPT_BYTES];
  static size_t count;
  Span form = choose_form(mutant);
  if (form.end - form.start < KEPT_BYTES)
    (void)snprintf(kept[count++ % KEPT_FORMS], KEPT_BYTES, "%.*s", (int)(form.end - form.start),
                   (const char *)mutant->bytes + form.start);
  return kept[choose(mutant, count > 0 && count < KEPT_FORMS ? count : KEPT_FORMS)];
}

static void put_text(Mutant *mutant, size_t start, size_t end, const char *text) {
  replace_bytes(mutant, start, end, text, strlen(text));
}

void mutate_forms(Mutant *mutant) {
  static const char *const oddities[] = {
      "()",           ".",        "...",        "_",
      "#()",          "#f",       "\"\"",       "||",
      "#:a",          "-1",       "0",          "1e400",
      "+nan.0",       "1/2",      "4294967296", "1152921504606846975",
      "#0=(a . #0#)", "#1=(#1#)", "#2=#(#2#)",  "(values)",
      "(values 1 2)", "|\\x1b;|", "|\\x0;|"};
  static const char *const openers[] = {"(", "#(", "'(", "`(", ",(", ",@(", "#'(", "#`(", "#,("};
  const char *other = exchange_form(mutant);
  if (choose(mutant, 4) == 0)
    other = oddities[choose(mutant, COUNT_OF(oddities))];
  Span form = choose_form(mutant);
  Span own = choose_form(mutant);
  switch (choose(mutant, 6)) {
  case 0:
    put_text(mutant, form.start, form.end, "");
    break;
  case 1:
    put_text(mutant, form.start, form.start, " ");
    put_text(mutant, form.start, form.start, other);
    break;
  case 2:
    put_text(mutant, form.end, form.end, ")");
    put_text(mutant, form.start, form.start, openers[choose(mutant, COUNT_OF(openers))]);
    break;
  case 3:
    replace_bytes(mutant, form.start, form.end, mutant->bytes + own.start, own.end - own.start);
    break;
  default:
    put_text(mutant, form.start, form.end, other);
  }
}
