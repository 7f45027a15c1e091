// Freeing listings. The catalog or a recording fills them.
#include "profiler/model/listings.h"

// Frees one text field of each item, and then the array.
#define FREE_WITH_TEXT(array, field)                \
  do {                                              \
    for (size_t at = 0; at < (array).count; at++) { \
      free((array).items[at].field);                \
    }                                               \
    free((array).items);                            \
  } while (0)

static void free_clause(Clause *clause) {
  for (size_t i = 0; i < clause->lines.count; i++)
    free(clause->lines.items[i].opcode);
  FREE_WITH_TEXT(clause->lines, text);
}

static void free_unit(UnitListing *unit) {
  free(unit->contour.items);
  FREE_WITH_TEXT(unit->exits, condition);
  FREE_WITH_TEXT(unit->ir, text);
  FREE_WITH_TEXT(unit->machine_code, text);
}

void listings_free(Listings *listings) {
  for (size_t i = 0; i < listings->sources.count; i++)
    free(listings->sources.items[i].name);
  FREE_WITH_TEXT(listings->sources, text);
  for (size_t i = 0; i < listings->clauses.count; i++)
    free_clause(&listings->clauses.items[i]);
  free(listings->clauses.items);
  for (size_t i = 0; i < listings->units.count; i++)
    free_unit(&listings->units.items[i]);
  free(listings->units.items);
  FREE_WITH_TEXT(listings->log, reason);
}
