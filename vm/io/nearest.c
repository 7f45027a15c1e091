// Names are compared by the fewest insertions, deletions, replacements and swaps of neighbours
// that turn one into the other, byte by byte.
#include "vm/io/nearest.h"

#include "vm/exec/source/printable.h"
#include "vm/object/scratch_text.h"

enum {
  LONGEST_NAME = 64, // Longer ones get no suggestion.
  BYTES_PER_EDIT = 3,
  MOST_EDITS = 3,
};

static size_t smaller(size_t a, size_t b) {
  return a < b ? a : b;
}

static size_t edit_distance(const char *a, size_t a_length, const char *b, size_t b_length) {
  uint8_t between[LONGEST_NAME + 1][LONGEST_NAME + 1]; // The prefixes of these lengths.
  for (size_t i = 0; i <= a_length; i++) {
    for (size_t j = 0; j <= b_length; j++) {
      size_t best = i + j;
      if (i > 0 && j > 0) {
        best = smaller(between[i - 1][j], between[i][j - 1]) + 1;
        best = smaller(best, between[i - 1][j - 1] + (a[i - 1] != b[j - 1]));
      }
      if (i > 1 && j > 1 && a[i - 1] == b[j - 2] && a[i - 2] == b[j - 1])
        best = smaller(best, between[i - 2][j - 2] + 1);
      between[i][j] = best;
    }
  }
  return between[a_length][b_length];
}

void nearest_consider(Nearest *nearest, const char *name) {
  size_t wanted_length = strlen(nearest->wanted);
  size_t length = strlen(name);
  size_t longer = length > wanted_length ? length : wanted_length;
  if (longer > LONGEST_NAME)
    return;
  size_t distance = edit_distance(nearest->wanted, wanted_length, name, length);
  size_t allowed = smaller(longer / BYTES_PER_EDIT, MOST_EDITS);
  if (distance == 0 || distance > allowed)
    return;
  bool is_nearer = !nearest->name || distance < nearest->distance ||
                   (distance == nearest->distance && strcmp(name, nearest->name) < 0);
  if (is_nearer) {
    nearest->name = name;
    nearest->distance = distance;
  }
}

const char *nearest_hint(Vm *vm, const Nearest *nearest) {
  if (!nearest->name)
    return "";
  return scratch_printf(vm, "; did you mean %s%s?", nearest->prefix ? nearest->prefix : "",
                        printable(vm, nearest->name, strlen(nearest->name)));
}
