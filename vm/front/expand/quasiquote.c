// `quasiquote`. What holds nothing to evaluate stays a constant; for such a part, the functions
// here return null.
#include "vm/front/expand/forms.h"
#include "vm/front/expand/tree.h"

enum {
  LONGEST_CHAIN = 6, // A list of more pieces is built by a flat call, to keep the tree shallow.
  LEVELS = LONGEST_CHAIN / 2,
  LONGEST_CALL =
      1024, // A list of more pieces is built by halves, since each operand takes a register.
};

// An item of a list, or a list of them to splice in.
typedef struct Piece {
  Value syntax;
  Ast *tree;
  bool is_spliced;
} Piece;

typedef ARRAY(Piece) Pieces;

static Ast *expand_template(Expander *expander, Value syntax, size_t level);
static Ast *expand_items(Expander *expander, Value list, bool in_list, size_t level,
                         Position position);

static bool is_marked_at_all(Expander *expander, Value list) {
  return is_marked(expander, list, FORM_UNQUOTE) ||
         is_marked(expander, list, FORM_UNQUOTE_SPLICING) ||
         is_marked(expander, list, FORM_QUASIQUOTE);
}

static Ast *or_constant(Expander *expander, Ast *tree, Value syntax) {
  if (tree)
    return tree;
  return constant_tree(expander, syntax_to_datum(expander->vm, syntax), syntax_position(syntax));
}

// Adds a piece for each operand of an `unquote` or `unquote-splicing`. With no operand the piece is
// an empty splice, so that the list is not taken for a constant.
static void add_unquoted(Expander *expander, Pieces *pieces, Value syntax, bool is_spliced) {
  Items operands = items_from(open_list(expander, syntax, "operands"), 1);
  for (size_t i = 0; i < operands.count; i++)
    SCRATCH_PUSH(expander->vm, *pieces,
                 (Piece){syntax, expand(expander, operands.at[i]), is_spliced});
  if (operands.count == 0)
    SCRATCH_PUSH(
        expander->vm, *pieces,
        (Piece){syntax, constant_tree(expander, VALUE_NULL, syntax_position(syntax)), true});
}

// Adds at least one piece for an item. Only as an item may an unquoting form have several operands.
static void add_pieces(Expander *expander, Pieces *pieces, Value syntax, size_t level) {
  Value content = syntax_content(expander->vm, syntax);
  bool splices = is_use_of(expander, content, FORM_UNQUOTE_SPLICING);
  if (!splices && !is_use_of(expander, content, FORM_UNQUOTE)) {
    SCRATCH_PUSH(expander->vm, *pieces,
                 (Piece){syntax, expand_template(expander, syntax, level), false});
  } else if (level == 0) {
    add_unquoted(expander, pieces, syntax, splices);
  } else {
    nest(expander, syntax, LEVELS);
    Ast *tree = expand_items(expander, content, true, level - 1, syntax_position(syntax));
    unnest(expander, LEVELS);
    SCRATCH_PUSH(expander->vm, *pieces, (Piece){syntax, tree, false});
  }
}

static Ast *chain_pieces(Expander *expander, const Pieces *pieces, Ast *tail, Position position) {
  for (size_t i = pieces->count; i > 0; i--) {
    const Piece *piece = &pieces->items[i - 1];
    Ast *first = or_constant(expander, piece->tree, piece->syntax);
    if (piece->is_spliced && tail->kind == AST_CONSTANT && tail->constant == VALUE_NULL)
      tail = first;
    else
      tail = system_call_tree(expander, piece->is_spliced ? "append" : "cons", position,
                              TREES(expander, first, tail));
  }
  return tail;
}

// (append (list item ...) spliced ... tail)
static Ast *append_pieces(Expander *expander, const Pieces *pieces, Ast *tail, Position position) {
  if (pieces->count > LONGEST_CALL) {
    Pieces front = {pieces->items, pieces->count / 2, 0};
    Pieces back = {pieces->items + front.count, pieces->count - front.count, 0};
    Ast *nothing = constant_tree(expander, VALUE_NULL, position);
    return SYSTEM_CALL(expander, "append", position,
                       append_pieces(expander, &front, nothing, position),
                       append_pieces(expander, &back, tail, position));
  }
  Ast **items = new_trees(expander, pieces->count);
  Ast **lists = new_trees(expander, pieces->count + 1);
  size_t count = 0;
  Ast *run = NULL;
  for (size_t i = 0; i < pieces->count; i++) {
    const Piece *piece = &pieces->items[i];
    items[i] = or_constant(expander, piece->tree, piece->syntax);
    if (piece->is_spliced) {
      lists[count++] = items[i];
      run = NULL;
    } else if (run) {
      run->call.count++;
    } else {
      run = lists[count++] = system_call_tree(expander, "list", position, 1, &items[i]);
    }
  }
  lists[count++] = tail;
  return system_call_tree(expander, "append", position, count, lists);
}

// The items from `list` on, as a syntax object.
static Value rest_as_syntax(Expander *expander, Value list, Position position) {
  return is_syntax(list) ? list : make_syntax(expander->vm, list, position);
}

// In a list, but not in a vector, (a unquote b) is (a . ,b).
static Ast *expand_items(Expander *expander, Value list, bool in_list, size_t level,
                         Position position) {
  Pieces pieces = {0};
  size_t needed = 0;          // The pieces up to the last that is not constant,
  Value constant_rest = list; // and the items after those.
  for (; is_pair(list); list = cdr(list)) {
    if (in_list && pieces.count > 0 && is_marked_at_all(expander, list))
      break;
    add_pieces(expander, &pieces, car(list), level);
    if (pieces.items[pieces.count - 1].tree) {
      needed = pieces.count;
      constant_rest = cdr(list);
    }
  }
  count_work(expander, pieces.count * sizeof(Piece));
  Ast *tail = expand_template(expander, rest_as_syntax(expander, list, position), level);
  if (!tail && needed == 0)
    return NULL;
  if (!tail) {
    pieces.count = needed;
    tail = or_constant(expander, NULL, rest_as_syntax(expander, constant_rest, position));
  }
  return pieces.count <= LONGEST_CHAIN ? chain_pieces(expander, &pieces, tail, position)
                                       : append_pieces(expander, &pieces, tail, position);
}

static Ast *expand_list(Expander *expander, Value syntax, size_t level) {
  Value list = syntax_content(expander->vm, syntax);
  bool splices = is_marked(expander, list, FORM_UNQUOTE_SPLICING);
  if (splices || is_marked(expander, list, FORM_UNQUOTE)) {
    if (level == 0)
      return expand(expander, splices ? syntax : car(cdr(list))); // A splice here is an error.
    level--;
  } else if (is_marked(expander, list, FORM_QUASIQUOTE)) {
    level++;
  }
  return expand_items(expander, list, true, level, syntax_position(syntax));
}

static Ast *expand_vector(Expander *expander, Value syntax, size_t level) {
  Value items = items_of_vector(expander->vm, syntax_content(expander->vm, syntax));
  Position position = syntax_position(syntax);
  Ast *list = expand_items(expander, items, false, level, position);
  return list ? system_call_tree(expander, "list->vector", position, TREES(expander, list)) : NULL;
}

// `level` counts the quasiquotes around the template, besides the first.
static Ast *expand_template(Expander *expander, Value syntax, size_t level) {
  Value content = syntax_content(expander->vm, syntax);
  if (!is_pair(content) && !is_vector(content))
    return NULL;
  nest(expander, syntax, LEVELS + is_vector(content));
  Ast *tree = is_pair(content) ? expand_list(expander, syntax, level)
                               : expand_vector(expander, syntax, level);
  unnest(expander, LEVELS + is_vector(content));
  return tree;
}

Ast *expand_quasiquote(Expander *expander, const Use *use) {
  Value template = use->operands.at[0];
  return or_constant(expander, expand_template(expander, template, 0), template);
}
