// The special forms: all the syntax that is built in C, in one table.
#pragma once

#include "vm/front/expand/expander.h"

enum {
  ANY = UINT32_MAX >> 1 // As a maximum number of operands.
};

// EXPRESSION(id, name, function, fewest operands, most operands, operands as users are told)
//   The function makes a tree.
// SPLICE(the same)
//   The function makes a list of forms that stand in its place, and may be definitions.
// KEYWORD(id, name, where it belongs)
//   It means something only to the form around it, or to the top level.
#define SPECIAL_FORMS(EXPRESSION, SPLICE, KEYWORD)                                                 \
  EXPRESSION(QUOTE, "quote", expand_quote, 1, 1, "datum")                                          \
  EXPRESSION(QUASIQUOTE, "quasiquote", expand_quasiquote, 1, 1, "template")                        \
  EXPRESSION(SET, "set!", expand_set, 2, 2, "name value")                                          \
  EXPRESSION(LAMBDA, "lambda", expand_lambda, 2, ANY, "parameters body ...")                       \
  EXPRESSION(CASE_LAMBDA, "case-lambda", expand_case_lambda, 1, ANY, "(parameters body ...) ...")  \
  EXPRESSION(LAMBDA_STAR, "lambda*", expand_lambda_star, 2, ANY, "parameters body ...")            \
  EXPRESSION(USER_LAMBDA, "%user-lambda", expand_lambda_star, 2, ANY, "parameters body ...")       \
  EXPRESSION(CASE_LAMBDA_STAR, "case-lambda*", expand_case_lambda_star, 1, ANY,                    \
             "(parameters body ...) ...")                                                          \
  EXPRESSION(LET, "let", expand_let, 2, ANY, "[name] ((name value) ...) body ...")                 \
  EXPRESSION(LET_STAR, "let*", expand_let_star, 2, ANY, "((name value) ...) body ...")             \
  EXPRESSION(LETREC, "letrec", expand_letrec, 2, ANY, "((name value) ...) body ...")               \
  EXPRESSION(LETREC_STAR, "letrec*", expand_letrec, 2, ANY, "((name value) ...) body ...")         \
  EXPRESSION(LET_VALUES, "let-values", expand_let_values, 2, ANY, "((names value) ...) body ...")  \
  EXPRESSION(LET_STAR_VALUES, "let*-values", expand_let_star_values, 2, ANY,                       \
             "((names value) ...) body ...")                                                       \
  EXPRESSION(KEEP_VALUES, "%keep-values", expand_keep_values, 1, 2, "expression [names]")          \
  EXPRESSION(DO, "do", expand_do, 2, ANY, "((name first [next]) ...) (test result ...) body ...")  \
  EXPRESSION(WHILE, "while", expand_while, 1, ANY, "test expression ...")                          \
  EXPRESSION(PARAMETERIZE, "parameterize", expand_parameterize, 2, ANY,                            \
             "((parameter value) ...) body ...")                                                   \
  EXPRESSION(IF, "if", expand_if, 2, 3, "test consequent [alternative]")                           \
  EXPRESSION(WHEN, "when", expand_when, 2, ANY, "test expression ...")                             \
  EXPRESSION(UNLESS, "unless", expand_unless, 2, ANY, "test expression ...")                       \
  EXPRESSION(AND, "and", expand_and, 0, ANY, "test ...")                                           \
  EXPRESSION(OR, "or", expand_or, 0, ANY, "test ...")                                              \
  EXPRESSION(COND, "cond", expand_cond, 1, ANY, "(test expression ...) ...")                       \
  EXPRESSION(CASE, "case", expand_case, 2, ANY, "key ((datum ...) expression ...) ...")            \
  EXPRESSION(GUARD, "guard", expand_guard, 2, ANY, "(name (test expression ...) ...) body ...")    \
  EXPRESSION(LET_SYNTAX, "let-syntax", expand_let_syntax, 2, ANY, "((name rules) ...) body ...")   \
  EXPRESSION(LETREC_SYNTAX, "letrec-syntax", expand_let_syntax, 2, ANY,                            \
             "((name rules) ...) body ...")                                                        \
  EXPRESSION(SYNTAX_PARAMETERIZE, "syntax-parameterize", expand_syntax_parameterize, 2, ANY,       \
             "((name transformer) ...) body ...")                                                  \
  EXPRESSION(SYNTAX_CASE, "syntax-case", expand_syntax_case, 2, ANY,                               \
             "syntax (literal ...) (pattern [test] expression) ...")                               \
  EXPRESSION(SYNTAX, "syntax", expand_syntax, 1, 1, "template")                                    \
  EXPRESSION(QUASISYNTAX, "quasisyntax", expand_syntax, 1, 1, "template")                          \
  EXPRESSION(QUOTE_SYNTAX, "quote-syntax", expand_syntax, 1, 1, "datum")                           \
  EXPRESSION(SYNTAX_RULES, "syntax-rules", expand_syntax_rules, 1, ANY,                            \
             "(literal ...) (pattern template) ...")                                               \
  EXPRESSION(WITH_ELLIPSIS, "with-ellipsis", expand_with_ellipsis, 2, ANY, "name body ...")        \
  EXPRESSION(MATCH, "%match", expand_match, 1, ANY, "value (pattern body ...) ...")                \
  EXPRESSION(MATCH_LETREC, "%match-letrec", expand_match_letrec, 3, ANY, "pattern value body ...") \
  EXPRESSION(SYNTAX_ERROR, "syntax-error", expand_syntax_error, 1, ANY, "message irritant ...")    \
  EXPRESSION(PUBLIC_NAME, "@", expand_module_reference, 2, 2, "module name")                       \
  EXPRESSION(PRIVATE_NAME, "@@", expand_module_reference, 2, 2, "module name")                     \
  EXPRESSION(USE_MODULES, "use-modules", expand_module_command, 0, ANY, "module ...")              \
  EXPRESSION(EXPORT, "export", expand_module_command, 0, ANY, "name ...")                          \
  EXPRESSION(RE_EXPORT, "re-export", expand_module_command, 0, ANY, "name ...")                    \
  EXPRESSION(REPLACE, "export!", expand_module_command, 0, ANY, "name ...")                        \
  EXPRESSION(RE_REPLACE, "%re-export!", expand_module_command, 0, ANY, "name ...")                 \
  EXPRESSION(CURRENT_FILENAME, "current-filename", expand_current_filename, 0, 0, "")              \
  SPLICE(EVAL_WHEN, "eval-when", splice_eval_when, 1, ANY, "(situation ...) form ...")             \
  SPLICE(BEGIN, "begin", splice_begin, 0, ANY, "form ...")                                         \
  SPLICE(COND_EXPAND, "cond-expand", splice_cond_expand, 0, ANY, "(requirement form ...) ...")     \
  SPLICE(INCLUDE, "include", splice_include, 1, ANY, "file ...")                                   \
  SPLICE(INCLUDE_CI, "include-ci", splice_include, 1, ANY, "file ...")                             \
  SPLICE(INCLUDE_FROM_PATH, "include-from-path", splice_include_from_path, 1, 1, "file")           \
  SPLICE(DEFINE_ONCE, "define-once", splice_define_once, 2, 2, "name value")                       \
  SPLICE(DEFINE_VALUES, "define-values", splice_define_values, 2, 2, "names value")                \
  SPLICE(DEFINE_RECORD_TYPE, "define-record-type", splice_define_record_type, 3, ANY,              \
         "name (constructor field ...) predicate (field accessor [modifier]) ...")                 \
  KEYWORD(DEFINE, "define", "at the top level or in a body, not in an expression")                 \
  KEYWORD(DEFINE_SYNTAX, "define-syntax", "at the top level or in a body, not in an expression")   \
  KEYWORD(DEFINE_LIBRARY, "define-library", "at the top level")                                    \
  KEYWORD(IMPORT, "import", "at the top level")                                                    \
  KEYWORD(DEFINE_MODULE, "define-module", "at the top level")                                      \
  KEYWORD(ELLIPSIS, "...", "in syntax-rules")                                                      \
  KEYWORD(UNDERSCORE, "_", "in a pattern of syntax-rules")                                         \
  KEYWORD(ELSE, "else", "in the last clause of cond, case or guard")                               \
  KEYWORD(ARROW, "=>", "in a clause of cond, case or guard")                                       \
  KEYWORD(UNSYNTAX, "unsyntax", "inside quasisyntax")                                              \
  KEYWORD(UNSYNTAX_SPLICING, "unsyntax-splicing", "in a list or vector inside quasisyntax")        \
  KEYWORD(UNQUOTE, "unquote", "inside quasiquote")                                                 \
  KEYWORD(UNQUOTE_SPLICING, "unquote-splicing", "in a list or vector inside quasiquote")

typedef enum FormId {
#define X(id, ...) FORM_##id,
  SPECIAL_FORMS(X, X, X)
#undef X
  FORM_COUNT
} FormId;

// One use of a special form, with an allowed number of operands.
typedef struct Use {
  const struct SpecialForm *form;
  Value syntax;
  Position position;
  Value keyword;
  Items operands;
} Use;

typedef struct SpecialForm {
  FormId id;
  const char *name;
  Ast *(*expand)(Expander *expander, const Use *use);
  Value (*splice)(Expander *expander, const Use *use);
  uint32_t minimum;
  uint32_t maximum;
  const char *usage;
} SpecialForm;

extern const SpecialForm special_forms[FORM_COUNT];

#define EXPRESSION(id, name, function, ...) Ast *function(Expander *expander, const Use *use);
#define SPLICE(id, name, function, ...) Value function(Expander *expander, const Use *use);
#define KEYWORD(...)
SPECIAL_FORMS(EXPRESSION, SPLICE, KEYWORD) // NOLINT(readability-redundant-declaration)
#undef EXPRESSION
#undef SPLICE
#undef KEYWORD

// Expands the macros at the head of `*syntax`. Returns the special form that it then uses, or null.
const SpecialForm *expand_head(Expander *expander, Value *syntax);

// The macro that an identifier names, or #f.
Value named_macro(Expander *expander, Value identifier);

// Takes a use apart, or raises an error that shows how the form is written.
Use open_use(Expander *expander, const SpecialForm *form, Value syntax);
_Noreturn void raise_malformed(Expander *expander, const Use *use);

// Whether `syntax` is the keyword, under any imported name; or is spelled so and not bound locally.
bool is_form_keyword(Expander *expander, Value syntax, FormId id);

// Whether `list`, the content of a syntax object or a tail of that, is (keyword operand).
bool is_marked(Expander *expander, Value list, FormId keyword);

// The same for (keyword operand ...), with any number of operands.
bool is_use_of(Expander *expander, Value list, FormId keyword);

// Who is taken to have written a procedure that this keyword makes.
CodeOrigin origin_of(const Expander *expander, Value keyword);
