// Hints about pasted characters and capitals.
#include "vm/front/read/spelling.h"

#include "vm/object/make.h"
#include "vm/object/scratch_text.h"

#include <ctype.h>
#include <unistr.h>

typedef struct Lookalike {
  const char *characters;
  const char *description;
} Lookalike;

static const Lookalike lookalikes[] = {
    {"‘’‚‛", "a curly quote, where Scheme needs ' or `"},
    {"“”„‟", "a curly double quote, where Scheme needs \""},
    {"´′ʼ＇", "a typographic mark, where Scheme needs '"},
    {"″«»＂", "a typographic mark, where Scheme needs \""},
    {"‐‑‒–—−", "a typographic dash, where Scheme needs -"},
    {"∗×⋅", "a typographic sign, where Scheme needs *"},
    {"…", "one character, where Scheme needs three dots"},
    {"ﬀﬁﬂﬃﬄ", "a ligature, where Scheme needs separate letters"},
    {"（）［］；，", "a full-width character, where Scheme needs the ASCII one"},
    {"\u00AD\u200B\u200C\u200D\u200E\u200F\u2060", "an invisible character"},
};

const char *lookalike_hint(Vm *vm, const char *name) {
  ucs4_t character;
  for (const uint8_t *rest = (const uint8_t *)name; (rest = u8_next(&character, rest));)
    for (size_t i = 0; i < COUNT_OF(lookalikes); i++)
      if (u8_strchr((const uint8_t *)lookalikes[i].characters, character))
        return scratch_printf(vm, "; U+%04X is %s", character, lookalikes[i].description);
  return NULL;
}

static const char *case_hint(Vm *vm, const Environment *environment, const char *name) {
  char *lower = scratch_printf(vm, "%s", name);
  size_t capitals = 0;
  for (char *letter = lower; *letter; letter++) {
    if (islower((unsigned char)*letter))
      return NULL;
    capitals += isupper((unsigned char)*letter) != 0;
    *letter = (char)tolower((unsigned char)*letter);
  }
  if (capitals < 2 || !environment_find(vm, environment, intern_c(vm, lower)))
    return NULL;
  return scratch_printf(vm, "; did you mean %s? Case matters, except after #!fold-case", lower);
}

const char *typography_hint(Vm *vm, const Environment *environment, const char *name) {
  const char *hint = lookalike_hint(vm, name);
  return hint ? hint : case_hint(vm, environment, name);
}
