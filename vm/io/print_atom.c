// The text of values that have no parts. What `write` gives for data, `read` takes back.
//
// Every loop over a value's contents stops once the printer is cut.
#include "vm/base/unicode.h"
#include "vm/exec/code.h"
#include "vm/exec/records.h"
#include "vm/exec/source/printable.h"
#include "vm/exec/source/source.h"
#include "vm/io/port_encoding.h"
#include "vm/io/printer.h"
#include "vm/number/number.h"

#include <strings.h>
#include <unictype.h>

enum {
  DECIMAL = 10,
  LIMB_BITS = 64,
  // The leading digits of a number cost as much as all of them, so past this a bounded printer
  // gives only the size.
  BOUNDED_NUMBER_BITS = 1 << 14,
};

static const struct {
  const char *name;
  uint32_t code_point;
} char_names[] = {
    {"alarm", '\a'}, {"backspace", '\b'}, {"delete", 0x7F}, {"escape", 0x1B}, {"newline", '\n'},
    {"null", 0},     {"return", '\r'},    {"space", ' '},   {"tab", '\t'},
};

int32_t char_from_name(const char *name, size_t length) {
  for (size_t i = 0; i < COUNT_OF(char_names); i++)
    if (strlen(char_names[i].name) == length && strncasecmp(char_names[i].name, name, length) == 0)
      return (int32_t)char_names[i].code_point;
  return -1;
}

void put_integer(Printer *printer, int64_t number) {
  char digits[sizeof "-9223372036854775808"];
  size_t start = sizeof digits;
  uint64_t magnitude = number < 0 ? -(uint64_t)number : (uint64_t)number;
  do {
    digits[--start] = (char)('0' + magnitude % DECIMAL);
    magnitude /= DECIMAL;
  } while (magnitude > 0);
  if (number < 0)
    digits[--start] = '-';
  put_ascii(printer, digits + start, sizeof digits - start);
}

static void put_hexadecimal(Printer *printer, uintmax_t number) {
  char text[sizeof "xffffffffffffffff"];
  put_ascii(printer, text, (size_t)snprintf(text, sizeof text, "x%jx", number));
}

// Whether `write` may give the character as it is: it shows, and the port's encoding has it.
static inline bool needs_no_escape(const Printer *printer, uint32_t code_point) {
  return shows_as_itself(code_point) &&
         (code_point < ASCII_LIMIT || !printer->port || port_can_encode(printer->port, code_point));
}

// A character between two of `quote`, or in unquoted text if that is 0.
static inline void put_quoted(Printer *printer, uint32_t code_point, uint32_t quote) {
  if (!needs_no_escape(printer, code_point)) {
    put_c(printer, char_escape(code_point).text);
    return;
  }
  if (quote && (code_point == quote || code_point == '\\'))
    put_char(printer, '\\');
  put_char(printer, code_point);
}

static void put_quoted_text(Printer *printer, const char *text, size_t length, uint32_t quote) {
  for (size_t i = 0; i < length && !printer->cut;)
    put_quoted(printer, decode_utf8(text, length, &i), quote);
}

static void put_escaped(Printer *printer, const char *text, size_t length) {
  put_quoted_text(printer, text, length, 0);
}

void put_name(Printer *printer, Value symbol) {
  if (is_symbol(symbol))
    put_escaped(printer, symbol_name(symbol), object_length(symbol));
}

static void print_char(Printer *printer, uint32_t code_point) {
  if (printer->display) {
    put_char(printer, code_point);
    return;
  }
  put_c(printer, "#\\");
  for (size_t i = 0; i < COUNT_OF(char_names); i++) {
    if (char_names[i].code_point == code_point) {
      put_c(printer, char_names[i].name);
      return;
    }
  }
  if (needs_no_escape(printer, code_point) && !uc_is_property_white_space(code_point) &&
      char_columns(code_point) > 0)
    put_char(printer, code_point);
  else
    put_hexadecimal(printer, code_point);
}

static void print_string(Printer *printer, const String *string) {
  size_t length = header_length(string->header);
  if (printer->display) {
    for (size_t i = 0; i < length; i++)
      put_char(printer, string->chars[i]);
    return;
  }
  put_char(printer, '"');
  for (size_t i = 0; i < length && !printer->cut; i++)
    put_quoted(printer, string->chars[i], '"');
  put_char(printer, '"');
}

static inline bool may_be_in_bare_symbol(uint32_t code_point) {
  static const bool is_delimiter[ASCII_LIMIT] = {
      [' '] = true, ['('] = true, [')'] = true,  ['['] = true, [']'] = true,
      ['{'] = true, ['}'] = true, ['"'] = true,  [';'] = true, ['\''] = true,
      ['`'] = true, [','] = true, ['\\'] = true, ['|'] = true};
  if (code_point < ASCII_LIMIT)
    return is_printable_ascii(code_point) && !is_delimiter[code_point];
  return shows_as_itself(code_point) && !uc_is_property_white_space(code_point);
}

// Whether a reader might take the name for a number, or for a faulty one.
static bool looks_numeric(Vm *vm, const char *name, size_t length) {
  char first = name[0];
  if (first >= '0' && first <= '9')
    return parse_number(vm, name, length, DECIMAL) != VALUE_FALSE;
  if (length == 1 || (first != '+' && first != '-' && first != '.'))
    return false;
  return strncasecmp(name + 1, "inf.0", strlen("inf.0")) == 0 ||
         strncasecmp(name + 1, "nan.0", strlen("nan.0")) == 0 ||
         parse_number(vm, name, length, DECIMAL) != VALUE_FALSE;
}

static bool needs_bars(const Printer *printer, const char *name, size_t length) {
  if (length == 0 || name[0] == '#' || (length == 1 && name[0] == '.'))
    return true;
  // What a bounded printer cannot show is not looked at.
  size_t shown =
      printer->is_bounded && length > printer->out.capacity ? printer->out.capacity : length;
  for (size_t i = 0; i < shown;)
    if (!may_be_in_bare_symbol(decode_utf8(name, length, &i)))
      return true;
  return looks_numeric(printer->vm, name, shown);
}

static void print_symbol(Printer *printer, Value symbol) {
  const char *name = symbol_name(symbol);
  size_t length = object_length(symbol);
  if (printer->display || !needs_bars(printer, name, length)) {
    for (size_t i = 0; i < length && !printer->cut;)
      put_char(printer, decode_utf8(name, length, &i));
    return;
  }
  put_char(printer, '|');
  put_quoted_text(printer, name, length, '|');
  put_char(printer, '|');
}

static size_t bignum_bits(Value number) {
  if (!is_bignum(number))
    return 0;
  size_t limbs = (size_t)llabs(as_bignum(number)->size);
  return limbs * LIMB_BITS - (size_t)__builtin_clzll(as_bignum(number)->limbs[limbs - 1]);
}

static size_t real_bits(Value number) {
  if (is_ratio(number))
    return bignum_bits(as_ratio(number)->numerator) + bignum_bits(as_ratio(number)->denominator);
  return bignum_bits(number);
}

static void print_number(Printer *printer, Value number) {
  size_t bits = real_bits(number);
  if (is_complex(number))
    bits = real_bits(as_complex(number)->real) + real_bits(as_complex(number)->imaginary);
  if (printer->is_bounded && bits > BOUNDED_NUMBER_BITS) {
    put_c(printer, "#<number of ");
    put_integer(printer, (int64_t)bits);
    put_c(printer, " bits>");
  } else {
    put_c(printer, number_to_text(printer->vm, number, DECIMAL));
  }
}

static void print_procedure(Printer *printer, const Code *code) {
  put_c(printer, is_generic(code) ? "#<generic" : "#<procedure");
  if (is_symbol(code->name)) {
    put_char(printer, ' ');
    put_name(printer, code->name);
  } else if (position_is_user(printer->vm, code->position)) {
    const char *place = position_text(printer->vm, code->position);
    put_c(printer, " lambda@");
    put_escaped(printer, place, strlen(place));
  }
  put_char(printer, '>');
}

static void print_port(Printer *printer, const Port *port) {
  put_c(printer, port->flags & PORT_OPEN ? "#<" : "#<closed ");
  put_c(printer, port->flags & PORT_TEXTUAL ? "" : "binary ");
  put_c(printer, port->input ? "input/" : "");
  put_c(printer, port->flags & PORT_OUTPUT ? "output-port " : "input-port ");
  put_escaped(printer, port->name, strlen(port->name));
  put_char(printer, '>');
}

static void print_opaque(Printer *printer, const char *kind, Value name) {
  put_c(printer, "#<");
  put_c(printer, kind);
  if (is_symbol(name))
    put_char(printer, ' ');
  put_name(printer, name);
  put_char(printer, '>');
}

static void print_resource(Printer *printer, const Resource *resource) {
  Value label = resource->class->label ? resource->class->label(resource->data) : VALUE_FALSE;
  put_c(printer, "#<");
  put_c(printer, resource->class->name);
  if (list_length(label) > 0) {
    for (Value rest = label; is_pair(rest); rest = cdr(rest)) {
      put_c(printer, rest == label ? " (" : " ");
      if (is_symbol(car(rest)) || is_fixnum(car(rest)))
        print_atom(printer, car(rest));
    }
    put_char(printer, ')');
  }
  put_char(printer, '>');
}

static void print_object(Printer *printer, Value value) {
  ObjectType type = header_type(object_header(value));
  switch (type) {
  case TYPE_STRING:
    print_string(printer, as_string(value));
    break;
  case TYPE_KEYWORD:
    put_c(printer, "#:");
    print_symbol(printer, value);
    break;
  case TYPE_SYMBOL:
    if (as_symbol(value)->is_uninterned)
      print_opaque(printer, "uninterned-symbol", value);
    else
      print_symbol(printer, value);
    break;
  case TYPE_BYTEVECTOR:
  case TYPE_BITVECTOR:
  case TYPE_SHARED_ARRAY:
    print_array_of_atoms(printer, value);
    break;
  case TYPE_RECORD_TYPE:
    print_opaque(printer,
                 is_class(value)           ? "class"
                 : names_its_fields(value) ? "record-type"
                                           : "vtable",
                 as_record_type(value)->name);
    break;
  case TYPE_SYNTAX:
    print_opaque(printer, object_layouts[type].name,
                 is_identifier(value) ? identifier_symbol(value) : VALUE_FALSE);
    break;
  case TYPE_INTERNAL:
    print_opaque(printer, ((InternalHeader *)as_object(value))->kind->name, VALUE_FALSE);
    break;
  case TYPE_POINTER:
    put_c(printer, "#<pointer 0");
    put_hexadecimal(printer, (uintptr_t)pointer_address(value));
    put_char(printer, '>');
    break;
  case TYPE_RESOURCE:
    if (is_port(value))
      print_port(printer, as_port(value));
    else
      print_resource(printer, as_resource(value));
    break;
  default:
    print_opaque(printer, object_layouts[type].name, VALUE_FALSE);
  }
}

static const char *constant_text(Value constant) {
  switch (constant) {
  case VALUE_FALSE:
    return "#f";
  case VALUE_TRUE:
    return "#t";
  case VALUE_NIL:
    return "#nil";
  case VALUE_NULL:
    return "()";
  case VALUE_UNSPECIFIED:
    return "#<unspecified>";
  case VALUE_EOF:
    return "#<eof>";
  case VALUE_UNBOUND:
  case VALUE_EMPTY_SLOT:
    return "#<unbound>";
  case VALUE_OPTIMIZED_OUT:
    return "<optimized out>";
  default:
    return "#<internal>";
  }
}

// As the records that stand for its callers are printed.
static void print_ticket(Printer *printer, Value ticket) {
  put_c(printer, "#<frame event: ");
  put_integer(printer, ticket_serial(ticket));
  put_c(printer, " index: 0>");
}

void print_atom(Printer *printer, Value value) {
  if (printer->as_guile && print_as_guile(printer, value))
    return;
  if (is_fixnum(value))
    put_integer(printer, fixnum_value(value));
  else if (is_char(value))
    print_char(printer, char_value(value));
  else if (is_procedure(value))
    print_procedure(printer, procedure_code(underlying_procedure(value)));
  else if (is_number(value))
    print_number(printer, value);
  else if (tag_of(value) == TAG_OBJECT)
    print_object(printer, value);
  else if (is_ticket(value))
    print_ticket(printer, value);
  else
    put_c(printer, constant_text(value));
}
