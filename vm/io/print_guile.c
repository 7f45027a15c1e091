// Symbols, keywords, strings and characters as Guile prints them.
#include "vm/base/unicode.h"
#include "vm/exec/builtin.h"
#include "vm/io/port_encoding.h"
#include "vm/io/printer.h"
#include "vm/number/number.h"

#include <stdarg.h>
#include <unictype.h>

enum {
  DELETE = 0x7F,
  DOTTED_CIRCLE = 0x25CC, // It bears a combining character that stands alone.
  GRAPHIC = UC_CATEGORY_MASK_L | UC_CATEGORY_MASK_M | UC_CATEGORY_MASK_N | UC_CATEGORY_MASK_P |
            UC_CATEGORY_MASK_S,
  BRACKETS_AND_QUOTES =
      UC_CATEGORY_MASK_Ps | UC_CATEGORY_MASK_Pe | UC_CATEGORY_MASK_Pi | UC_CATEGORY_MASK_Pf,
  IN_SYMBOLS = (GRAPHIC & ~BRACKETS_AND_QUOTES) | UC_CATEGORY_MASK_Co,
  NOT_FIRST_IN_SYMBOLS = UC_CATEGORY_MASK_Nd | UC_CATEGORY_MASK_Mc | UC_CATEGORY_MASK_Me,
};

static bool is_among(uint32_t code_point, uint32_t categories) {
  return uc_is_general_category_withtable(code_point, categories);
}

static bool needs_no_escape(const Printer *printer, uint32_t code_point) {
  return is_among(code_point, GRAPHIC) &&
         (!printer->port || port_can_encode(printer->port, code_point));
}

__attribute__((format(printf, 2, 3))) static void put_code(Printer *printer, const char *format,
                                                           ...) {
  char text[sizeof "\\x10ffff;"];
  va_list arguments;
  va_start(arguments, format);
  put_ascii(printer, text, (size_t)vsnprintf(text, sizeof text, format, arguments));
  va_end(arguments);
}

const char *ascii_name(uint32_t code_point) {
  static const char *const names[] = {"nul", "soh", "stx", "etx", "eot", "enq", "ack", "bel", "bs",
                                      "ht",  "lf",  "vt",  "ff",  "cr",  "so",  "si",  "dle", "dc1",
                                      "dc2", "dc3", "dc4", "nak", "syn", "etb", "can", "em",  "sub",
                                      "esc", "fs",  "gs",  "rs",  "us",  "sp"};
  ASSERT(code_point < COUNT_OF(names));
  return names[code_point];
}

static void write_char(Printer *printer, uint32_t code_point) {
  static const char *const names[] = {
      ['\a'] = "alarm", ['\b'] = "backspace", ['\t'] = "tab",    ['\n'] = "newline",
      ['\v'] = "vtab",  ['\f'] = "page",      ['\r'] = "return", [' '] = "space"};
  put_c(printer, "#\\");
  if (code_point <= ' ') {
    put_c(printer, names[code_point] ? names[code_point] : ascii_name(code_point));
  } else if (code_point == DELETE) {
    put_c(printer, "delete");
  } else if (needs_no_escape(printer, code_point)) {
    if (uc_combining_class(code_point) != UC_CCC_NR)
      put_char(printer, DOTTED_CIRCLE);
    put_char(printer, code_point);
  } else {
    put_code(printer, "%o", code_point);
  }
}

static void write_string(Printer *printer, const String *string) {
  put_char(printer, '"');
  for (size_t i = 0; i < header_length(string->header); i++) {
    uint32_t c = string->chars[i];
    if (c == '"' || c == '\\')
      put_code(printer, "\\%c", (char)c);
    else if ((c >= ' ' && c < DELETE) || needs_no_escape(printer, c))
      put_char(printer, c);
    else if (c >= '\a' && c <= '\r')
      put_code(printer, "\\%c", "abtnvfr"[c - '\a']);
    else
      put_code(printer, c <= UINT8_MAX ? "\\x%02x" : c <= UINT16_MAX ? "\\u%04x" : "\\U%06x", c);
  }
  put_char(printer, '"');
}

static bool needs_braces(Vm *vm, const char *name, size_t length) {
  if (length == 0 || strchr("'`,", name[0]) || (length == 1 && name[0] == '.'))
    return true;
  for (size_t i = 0; i < length;) {
    uint32_t allowed = i == 0 ? IN_SYMBOLS & ~NOT_FIRST_IN_SYMBOLS : IN_SYMBOLS;
    uint32_t c = decode_utf8(name, length, &i);
    if (c == '"' || c == ';' || c == '#' || !is_among(c, allowed))
      return true;
  }
  return strchr("+-.", name[0]) && parse_number(vm, name, length, 10) != VALUE_FALSE;
}

static void print_symbol(Printer *printer, Value symbol) {
  const char *name = symbol_name(symbol);
  size_t length = object_length(symbol);
  bool has_braces = needs_braces(printer->vm, name, length);
  put_c(printer, has_braces ? "#{" : "");
  for (size_t i = 0; i < length;) {
    uint32_t c = decode_utf8(name, length, &i);
    // Guile leaves a backslash as it is between the braces, and then cannot read it back.
    if (has_braces && (c == '\\' || !is_among(c, IN_SYMBOLS | UC_CATEGORY_MASK_Zs)))
      put_code(printer, "\\x%x;", c);
    else
      put_char(printer, c);
  }
  put_c(printer, has_braces ? "}#" : "");
}

static bool *prints_bars(Vm *vm) {
  static const ExtensionClass class = {sizeof(bool), NULL};
  return vm_extension(vm, &class);
}

BUILTIN(print_bars, "%print-bars", 0, 1, "[boolean]", "Guile's print option r7rs-symbols.") {
  if (argc > 0)
    *prints_bars(vm) = argv[0] != VALUE_FALSE;
  return make_boolean(*prints_bars(vm));
}

bool print_as_guile(Printer *printer, Value value) {
  if ((is_symbol(value) || is_keyword(value)) && !*prints_bars(printer->vm)) {
    put_c(printer, is_keyword(value) ? "#:" : "");
    print_symbol(printer, value);
  } else if (is_string(value) && !printer->display) {
    write_string(printer, as_string(value));
  } else if (is_char(value) && !printer->display) {
    write_char(printer, char_value(value));
  } else {
    return false;
  }
  return true;
}
