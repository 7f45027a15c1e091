// Code that exists has its stop points. For the rest there is only the text.
#include "hooks/debug/line_search.h"

#include "hooks/debug/stop_points.h"
#include "vm/api/eval.h"

static uint32_t distance(uint32_t a, uint32_t b) {
  return a > b ? a - b : b - a;
}

static void consider_line(void *context, uint32_t line) {
  LineSearch *search = context;
  uint32_t own = distance(line, search->wanted);
  uint32_t best = search->nearest ? distance(search->nearest, search->wanted) : UINT32_MAX;
  if (own < best || (own == best && line > search->nearest))
    search->nearest = line;
  if (line > search->last)
    search->last = line;
}

void search_code(Vm *vm, LineSearch *search, const Code *code) {
  for (const Code *clause = code; clause; clause = clause->next_clause) {
    for_each_line_with_code(vm, clause, search->source, consider_line, search);
    for (size_t i = 0; i < clause->children.count; i++)
      search_code(vm, search, clause->children.items[i]);
  }
}

// Going by the text, which is a guess: a line has code if an expression may begin on it.

enum {
  DEEPEST_TEXT = 64
};

static bool is_named(Value syntax, const char *const *names) {
  for (; is_syntax(syntax) && *names; names++)
    if (is_word(syntax, *names))
      return true;
  return false;
}

static void search_text(Vm *vm, LineSearch *search, Value syntax, int depth) {
  static const char *const without_code[] = {"define-module",
                                             "define-record-type",
                                             "define-syntax",
                                             "export",
                                             "import",
                                             "use-modules",
                                             NULL};
  static const char *const with_heading[] = {"define", "define*", "define-library", "define-public",
                                             NULL};
  Value items = as_syntax(syntax)->content;
  Value head = is_pair(items) ? car(items) : VALUE_FALSE;
  if (depth > DEEPEST_TEXT || is_named(head, without_code))
    return;
  if (is_named(head, with_heading) && is_pair(cdr(items)))
    items = cdr(cdr(items));
  else
    consider_line(search, position_line(syntax_position(syntax)));
  bool is_call =
      is_syntax(head) && is_identifier(head) && !front_is_macro(vm, identifier_symbol(head));
  for (; is_pair(items); items = cdr(items))
    if (!is_call || is_pair(as_syntax(car(items))->content))
      search_text(vm, search, car(items), depth + 1);
}

typedef struct Survey {
  LineSearch *search;
  ARRAY(Position) compiled; // The top-level forms whose procedures exist.
} Survey;

static void survey_code(Vm *vm, Code *code, void *context) {
  Survey *survey = context;
  if (code->parent || code->children.count == 0)
    return;
  search_code(vm, survey->search, code);
  SCRATCH_PUSH(vm, survey->compiled, code->position);
}

static bool is_compiled(const Survey *survey, Position start, Position end) {
  for (size_t i = 0; i < survey->compiled.count; i++)
    if (start <= survey->compiled.items[i] && survey->compiled.items[i] < end)
      return true;
  return false;
}

void search_source(Vm *vm, LineSearch *search) {
  Survey survey = {.search = search};
  code_for_each(vm, survey_code, &survey);
  if (!source_is_file(vm, search->source))
    return;
  Cursor cursor = source_start(search->source);
  for (Value form; (form = read_syntax(vm, &cursor)) != VALUE_EOF;)
    if (!is_compiled(&survey, syntax_position(form), cursor_position(&cursor)))
      search_text(vm, search, form, 0);
}
