// Names are made longer, a step at a time, only where they are still alike.

#include "profiler/export/names.h"

#include "profiler/analysis/label.h"
#include "vm/api/io.h"
#include "vm/api/values.h"

static const char FULL_WIDTH_SEMICOLON[] = "；";

static const char *without_semicolons(Vm *vm, const char *text) {
  char *copy = SCRATCH(vm, char, strlen(text) * strlen(FULL_WIDTH_SEMICOLON) + 1);
  for (char *end = copy; *text; text++)
    if (*text == ';')
      end = stpcpy(end, FULL_WIDTH_SEMICOLON);
    else
      *end++ = *text;
  return copy;
}

static const char *spell(Vm *vm, const Procedure *procedure, bool with_place, Spelling spelling) {
  const char *name = procedure->name;
  if (spelling >= SPELLING_LINE || !*name)
    name = print_to_text(vm, intern_c(vm, name), PRINT_WRITE, NULL);
  if (with_place && procedure->kind != PROCEDURE_BUILTIN && procedure->kind != PROCEDURE_RUNTIME)
    name = scratch_printf(vm, "%s@%s", name, procedure_place(vm, procedure));
  return spelling == SPELLING_FOLDED ? without_semicolons(vm, name) : name;
}

static bool needs_place(const char *name, Spelling spelling) {
  return strcmp(name, "lambda") == 0 ||
         (spelling == SPELLING_CHROME && strpbrk(name, "ABCDEFGHIJKLMNOPQRSTUVWXYZ"));
}

static int compare_names(const void *first, const void *second, void *names) {
  const char *const *texts = names;
  return strcmp(texts[*(const ProcedureId *)first], texts[*(const ProcedureId *)second]);
}

// For each name, whether another is the same; or null if none is.
static const bool *find_clashes(Vm *vm, const char **names, size_t count) {
  ProcedureId *order = SCRATCH(vm, ProcedureId, count);
  for (ProcedureId i = 0; i < count; i++)
    order[i] = i;
  qsort_r(order, count, sizeof *order, compare_names, names);
  bool *clashes = NULL;
  for (size_t i = 1; i < count; i++) {
    if (compare_names(&order[i - 1], &order[i], names) != 0)
      continue;
    clashes = clashes ? clashes : SCRATCH(vm, bool, count);
    clashes[order[i - 1]] = clashes[order[i]] = true;
  }
  return clashes;
}

const char *const *procedure_names(Export *export, Spelling spelling) {
  Vm *vm = export->vm;
  const Procedure *procedures = export->profile->procedures.items;
  size_t count = export->profile->procedures.count;
  const char **names = SCRATCH(vm, const char *, count);
  for (size_t i = 0; i < count; i++)
    names[i] = spell(vm, &procedures[i], needs_place(procedures[i].name, spelling), spelling);

  const bool *clashes = find_clashes(vm, names, count);
  for (size_t i = 0; clashes && i < count; i++)
    if (clashes[i])
      names[i] = spell(vm, &procedures[i], true, spelling);

  // A file that is changed and loaded again may have two of one name at one place.
  while ((clashes = find_clashes(vm, names, count)))
    for (size_t i = 0; i < count; i++)
      if (clashes[i])
        names[i] = scratch_printf(vm, "%s#%zu", names[i], i);

  for (size_t i = 0; spelling == SPELLING_CHROME && i < count; i++)
    names[i] = lasting_json_string(export, names[i]);
  return names;
}
