// Symbols and keywords.
#include "vm/builtins/text/text_arguments.h"
#include "vm/object/symbol.h"

BUILTIN(is_symbol, "symbol?", 1, 1, "object", "Whether the object is a symbol.",
        INTRINSIC_IS_SYMBOL) {
  return make_boolean(is_symbol(argv[0]));
}

BUILTIN(symbols_equal, "symbol=?", 1, MANY, "symbol ...", "Whether all are the same symbol.") {
  bool same = true;
  for (size_t i = 0; i < argc; i++)
    same &= symbol_argument(vm, argv, i) == argv[0];
  return make_boolean(same);
}

BUILTIN(symbol_to_string, "symbol->string", 1, 1, "symbol", "The symbol's name.") {
  Value symbol = symbol_argument(vm, argv, 0);
  return string_from_utf8(vm, symbol_name(symbol), object_length(symbol));
}

BUILTIN(string_to_symbol, "string->symbol", 1, 1, "string", "The symbol with that name.") {
  size_t length;
  const char *name = utf8_argument(vm, argv, 0, &length);
  return intern(vm, name, length);
}

BUILTIN(make_symbol, "make-symbol", 1, 1, "string", "A new symbol, unlike any other of its name.") {
  size_t length;
  const char *name = utf8_argument(vm, argv, 0, &length);
  return make_uninterned_symbol(vm, name, length);
}

BUILTIN(is_interned, "symbol-interned?", 1, 1, "symbol", "Whether string->symbol can give it.") {
  return make_boolean(!as_symbol(symbol_argument(vm, argv, 0))->is_uninterned);
}

BUILTIN(is_keyword, "keyword?", 1, 1, "object", "Whether the object is a keyword, like #:depth.") {
  return make_boolean(is_keyword(argv[0]));
}

BUILTIN(keyword_to_symbol, "keyword->symbol", 1, 1, "keyword", "The symbol of the same name.") {
  Value keyword = checked_argument(vm, argv, 0, is_keyword, "a keyword");
  return intern(vm, symbol_name(keyword), object_length(keyword));
}

BUILTIN(symbol_to_keyword, "symbol->keyword", 1, 1, "symbol", "The keyword of the same name.") {
  Value symbol = symbol_argument(vm, argv, 0);
  return intern_keyword(vm, symbol_name(symbol), object_length(symbol));
}
