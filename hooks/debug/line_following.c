// Each text becomes a row of tokens, so that layout and comments do not count. An expression that
// each version has just once is found by that. Otherwise its top-level form is found, by name or by
// likeness, and the two are lined up along their longest common subsequence.
#include "hooks/debug/line_following.h"

#include "hooks/core/attachments.h"
#include "vm/api/eval.h"
#include "vm/api/io.h"
#include "vm/api/values.h"

#define OPENING VALUE_TRUE // The spelling of a token that begins a list.

enum {
  ATOM_COLUMNS = 100,
  DEEPEST_CONTAINER = 8,
  CONTEXT_TOKENS = 500, // On each side of the line. It bounds the work in a form of any size.
  LIKENESS_PERCENT = 75,
};

// Reading.

typedef struct TextToken {
  Value spelling; // A symbol, or OPENING.
  uint32_t line;
  size_t length; // In tokens, of the expression that it begins.
} TextToken;

typedef struct TokenRun {
  const TextToken *at;
  size_t count;
} TokenRun;

typedef struct TokenText {
  SourceId source;
  ARRAY(TextToken) tokens;
  ARRAY(size_t) forms; // The first token of each top-level form, in a library or a `begin` too.
} TokenText;

typedef struct OpenList {
  size_t token;
  Value rest;
} OpenList;

static Value spelling_of(Vm *vm, Value syntax) {
  Value content = as_syntax(syntax)->content;
  if (is_pair(content) || is_symbol(content))
    return is_pair(content) ? OPENING : content;
  const char *text = bounded_text(vm, syntax_to_datum(vm, syntax), ATOM_COLUMNS);
  return intern(vm, text, strlen(text));
}

static void add_tokens(Vm *vm, TokenText *text, Value syntax) {
  ARRAY(OpenList) open = {0};
  do {
    SCRATCH_PUSH(vm, open, (OpenList){text->tokens.count, as_syntax(syntax)->content});
    SCRATCH_PUSH(vm, text->tokens,
                 (TextToken){spelling_of(vm, syntax), position_line(syntax_position(syntax)), 1});
    OpenList *list = &open.items[open.count - 1];
    for (; open.count > 0 && !is_pair(list->rest) && !is_syntax(list->rest); open.count--) {
      text->tokens.items[list->token].length = text->tokens.count - list->token;
      list -= open.count > 1;
    }
    syntax = is_pair(list->rest) ? car(list->rest) : list->rest; // That may be a dotted tail.
    list->rest = is_pair(list->rest) ? cdr(list->rest) : VALUE_NULL;
  } while (open.count > 0);
}

static void add_form(Vm *vm, TokenText *text, Value form, int depth) {
  Value items = as_syntax(form)->content;
  if (depth < DEEPEST_CONTAINER && is_pair(items) &&
      (is_word(car(items), "begin") || is_word(car(items), "define-library") ||
       is_word(car(items), "library"))) {
    for (items = cdr(items); is_pair(items); items = cdr(items))
      add_form(vm, text, car(items), depth + 1);
    return;
  }
  size_t first = text->tokens.count;
  add_tokens(vm, text, form);
  SCRATCH_PUSH(vm, text->forms, first);
}

static Value add_all_forms(Vm *vm, void *context) {
  TokenText *text = context;
  Cursor cursor = source_start(text->source);
  for (Value form; (form = read_syntax(vm, &cursor)) != VALUE_EOF;)
    add_form(vm, text, form, 0);
  return VALUE_UNSPECIFIED;
}

// The source may be in the middle of being loaded. So its dialect is put back, and a fault in it is
// hidden from the hooks: that is for the loader to raise.
static TokenText read_tokens(Vm *vm, SourceId source, Dialect dialect) {
  TokenText text = {.source = source};
  const Dialect own = source_dialect(vm, source);
  source_set_dialect(vm, source, dialect);
  heap_pause(vm);
  begin_handling(vm, hook_registry(vm));
  if (vm_protect(vm, add_all_forms, &text).kind == OUTCOME_INTERRUPTED)
    vm_request(vm, REQUEST_INTERRUPT);
  end_handling(vm, hook_registry(vm), false);
  heap_resume(vm);
  source_set_dialect(vm, source, own);
  return text;
}

// Comparing.

static TokenRun expression_at(const TextToken *token) {
  return (TokenRun){token, token->length};
}

static TokenRun form_at(const TokenText *text, size_t index) {
  return expression_at(&text->tokens.items[text->forms.items[index]]);
}

static bool is_copy(TokenRun a, TokenRun b) {
  size_t same = 0;
  while (a.count == b.count && same < a.count && a.at[same].spelling == b.at[same].spelling)
    same++;
  return same == a.count;
}

// Null unless there is just one.
static const TextToken *only_copy(TokenRun expression, TokenRun among) {
  const TextToken *found = NULL;
  for (size_t i = 0; i < among.count; i++) {
    if (!is_copy(expression, expression_at(&among.at[i])))
      continue;
    if (found)
      return NULL;
    found = &among.at[i];
  }
  return found;
}

// Null unless it is a list that each of the two runs has just once.
static const TextToken *unique_counterpart(const TextToken *token, TokenRun old, TokenRun new) {
  bool is_unique = token->spelling == OPENING && only_copy(expression_at(token), old);
  return is_unique ? only_copy(expression_at(token), new) : NULL;
}

// For each n, how many tokens `old` has in common, and in order, with the first n of `new`; or with
// its last n.
static uint32_t *common_lengths(Vm *vm, TokenRun old, TokenRun new, bool from_end) {
  uint32_t *lengths = SCRATCH(vm, uint32_t, new.count + 1);
  for (size_t i = 0; i < old.count; i++) {
    Value spelling = old.at[from_end ? old.count - 1 - i : i].spelling;
    uint32_t diagonal = 0;
    for (size_t n = 1; n <= new.count; n++) {
      uint32_t above = lengths[n];
      if (spelling == new.at[from_end ? new.count - n : n - 1].spelling)
        lengths[n] = diagonal + 1;
      else if (lengths[n - 1] > above)
        lengths[n] = lengths[n - 1];
      diagonal = above;
    }
  }
  return lengths;
}

// Finding the form.

// The line's first token, and what is around it in the old version.
typedef struct LineAnchor {
  const TextToken *token;
  size_t form_index;
  TokenRun form;
  TokenRun before;
  TokenRun after; // From `token` on.
} LineAnchor;

// What a definition defines; or #f for any other form.
static Value name_defined_by(TokenRun form) {
  const char *head =
      form.count > 1 && form.at[1].spelling != OPENING ? symbol_name(form.at[1].spelling) : "";
  for (size_t i = 2; strncmp(head, "define", strlen("define")) == 0 && i < form.count; i++)
    if (form.at[i].spelling != OPENING)
      return form.at[i].spelling;
  return VALUE_FALSE;
}

static bool is_version_of(TokenRun form, TokenRun old_form) {
  Value name = name_defined_by(form);
  return name == VALUE_FALSE ? is_copy(form, old_form) : name == name_defined_by(old_form);
}

static bool is_new_form(const TokenText *old, TokenRun form) {
  for (size_t i = 0; i < old->forms.count; i++)
    if (is_version_of(form, form_at(old, i)))
      return false;
  return true;
}

// Of several forms with one name or one text, each keeps its place among the others.
static TokenRun find_version(const TokenText *old, const LineAnchor *anchor, const TokenText *new) {
  size_t earlier = 0;
  for (size_t i = 0; i < anchor->form_index; i++)
    earlier += is_version_of(form_at(old, i), anchor->form);
  TokenRun found = {0};
  for (size_t i = 0, seen = 0; i < new->forms.count &&seen <= earlier; i++) {
    if (is_version_of(form_at(new, i), anchor->form)) {
      found = form_at(new, i);
      seen++;
    }
  }
  return found;
}

// For a definition that has been renamed, or another form that has been changed.
static TokenRun find_likeness(Vm *vm, const TokenText *old, const LineAnchor *anchor,
                              const TokenText *new) {
  TokenRun context = {anchor->before.at, anchor->before.count + anchor->after.count};
  size_t needed = (context.count * LIKENESS_PERCENT + 99) / 100;
  TokenRun found = {0};
  for (size_t i = 0; i < new->forms.count; i++) {
    TokenRun form = form_at(new, i);
    size_t common =
        is_new_form(old, form) ? common_lengths(vm, context, form, false)[form.count] : 0;
    if (common >= needed) {
      found = form;
      needed = common + 1;
    }
  }
  return found;
}

// Finding the line in the form.

static bool is_on_old_line(const LineAnchor *anchor, Value spelling) {
  for (size_t i = 0; i < anchor->after.count && anchor->after.at[i].line == anchor->token->line;
       i++)
    if (anchor->after.at[i].spelling == spelling)
      return true;
  return false;
}

// An operand on a line of its own has no code, so a list is followed only to a list.
static uint32_t line_at(const LineAnchor *anchor, TokenRun form, size_t index) {
  size_t start = index;
  while (anchor->token->spelling == OPENING && start > 0 &&
         (form.at[start].spelling != OPENING || start + form.at[start].length <= index))
    start--;
  return form.at[start].line;
}

// The best places to cut the new form in two are those around what was inserted at the line. The
// line comes after that, unless nothing is left of it, and so that has replaced it.
static uint32_t line_up(Vm *vm, const LineAnchor *anchor, TokenRun form) {
  const uint32_t *front = common_lengths(vm, anchor->before, form, false);
  const uint32_t *back = common_lengths(vm, anchor->after, form, true);
  size_t first = 0;
  size_t last = 0;
  for (size_t cut = 0, best = 0; cut <= form.count; cut++) {
    size_t common = front[cut] + back[form.count - cut];
    first = common > best ? cut : first;
    last = common >= best ? cut : last;
    best = common > best ? common : best;
  }
  size_t word = last;
  while (word < form.count && form.at[word].spelling == OPENING)
    word++;
  if (word < form.count && is_on_old_line(anchor, form.at[word].spelling))
    return line_at(anchor, form, word);
  return line_at(anchor, form, first < form.count ? first : form.count - 1);
}

// Returns false if no form reaches that line.
static bool find_anchor(const TokenText *text, uint32_t line, LineAnchor *anchor) {
  for (size_t i = 0; i < text->forms.count; i++) {
    TokenRun form = form_at(text, i);
    size_t cut = 0;
    while (cut < form.count && form.at[cut].line < line)
      cut++;
    if (cut == form.count)
      continue;
    size_t before = cut < CONTEXT_TOKENS ? cut : CONTEXT_TOKENS;
    size_t after = form.count - cut < CONTEXT_TOKENS ? form.count - cut : CONTEXT_TOKENS;
    *anchor = (LineAnchor){
        &form.at[cut], i, form, {&form.at[cut - before], before}, {&form.at[cut], after}};
    return true;
  }
  return false;
}

static bool have_same_text(Vm *vm, SourceId a, SourceId b) {
  size_t lengths[2];
  const char *texts[] = {source_text(vm, a, &lengths[0]), source_text(vm, b, &lengths[1])};
  return lengths[0] == lengths[1] && memcmp(texts[0], texts[1], lengths[0]) == 0;
}

uint32_t follow_line(Vm *vm, SourceId from, uint32_t line, SourceId to) {
  if (have_same_text(vm, from, to))
    return line;
  const TokenText old = read_tokens(vm, from, source_dialect(vm, from));
  const TokenText new = read_tokens(vm, to, source_dialect(vm, from));
  LineAnchor anchor;
  if (!find_anchor(&old, line, &anchor))
    return 0;
  const TextToken *copy =
      unique_counterpart(anchor.token, (TokenRun){old.tokens.items, old.tokens.count},
                         (TokenRun){new.tokens.items, new.tokens.count});
  if (copy)
    return copy->line;
  TokenRun form = find_version(&old, &anchor, &new);
  if (form.count == 0)
    form = find_likeness(vm, &old, &anchor, &new);
  if (form.count == 0)
    return 0;
  copy = unique_counterpart(anchor.token, anchor.form, form);
  return copy ? copy->line : line_up(vm, &anchor, form);
}
