// Sizes as text.
#include "repl/session/limit.h"

#include "vm/api/values.h"

#include <math.h>
#include <stdlib.h>
#include <strings.h>

static const char *const units[] = {"", "K", "M", "G", "T"};

enum {
  UNIT_BITS = 10
};

bool parse_limit(const char *text, size_t largest, size_t *bytes) {
  char *suffix;
  double number = strtod(text, &suffix);
  for (size_t unit = 0; unit < COUNT_OF(units); unit++) {
    double size = ldexp(number, (int)unit * UNIT_BITS);
    if (strcasecmp(suffix, units[unit]) == 0 && size >= SMALLEST_LIMIT && size <= (double)largest) {
      *bytes = (size_t)size;
      return true;
    }
  }
  return false;
}

const char *limit_text(Vm *vm, size_t bytes) {
  size_t unit = 0;
  for (; unit + 1 < COUNT_OF(units) && bytes % (1 << UNIT_BITS) == 0; unit++)
    bytes >>= UNIT_BITS;
  return scratch_printf(vm, "%zu%s", bytes, units[unit]);
}
