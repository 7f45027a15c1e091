// Converting between characters and the bytes of a port, one character at a time, so that the
// buffer always holds bytes as they are and positions stay exact.
#include "vm/io/port_encoding.h"

#include "vm/base/unicode.h"
#include "vm/exec/builtin.h"
#include "vm/io/custom_port.h"
#include "vm/object/scratch_text.h"

#include <errno.h>
#include <iconv.h>
#include <stdio.h>

_Static_assert(__BYTE_ORDER__ == __ORDER_LITTLE_ENDIAN__, "a code point is taken as UTF-32LE");
#define CODE_POINTS "UTF-32LE"

struct Codec {
  char *name; // In upper case.
  iconv_t decoder;
  iconv_t encoder; // Input needs it too, to unread.
  int unit;        // Every character's size in bytes is a multiple of this.
  bool has_mark;
  bool awaits_mark;
};

static Codec latin1 = {.name = "ISO-8859-1", .unit = 1};

Codec *latin1_codec(void) {
  return &latin1;
}

static void close_converters(const Codec *codec) {
  if ((intptr_t)codec->decoder != -1)
    iconv_close(codec->decoder);
  if ((intptr_t)codec->encoder != -1)
    iconv_close(codec->encoder);
}

void codec_free(Codec *codec) {
  if (!codec || codec == &latin1)
    return;
  close_converters(codec);
  free(codec->name);
  free(codec);
}

// Choosing.

// A codec with nothing but its converters.
static Codec open_converters(Vm *vm, const char *name) {
  Codec codec = {.decoder = iconv_open(CODE_POINTS, name),
                 .encoder = iconv_open(name, CODE_POINTS)};
  if ((intptr_t)codec.decoder == -1 || (intptr_t)codec.encoder == -1) {
    close_converters(&codec);
    raise_error(vm, ERROR_GENERAL, LIST(vm, string_from_c(vm, name)), "unknown encoding:");
  }
  return codec;
}

static bool starts_with(const char *name, const char *prefix) {
  return strncmp(name, prefix, strlen(prefix)) == 0;
}

static Codec *make_codec(Vm *vm, const char *name) {
  if (strcmp(name, "UTF-8") == 0 || strcmp(name, "UTF8") == 0)
    return NULL;
  if (strcmp(name, latin1.name) == 0)
    return &latin1;
  bool has_mark = strcmp(name, "UTF-16") == 0 || strcmp(name, "UTF-32") == 0;
  Codec opened = open_converters(vm, has_mark ? scratch_printf(vm, "%sBE", name) : name);
  Codec *codec = must_allocate(sizeof *codec);
  *codec = (Codec){must_copy_text(name), opened.decoder, opened.encoder, 1, has_mark, has_mark};
  if (starts_with(name, "UTF-16") || starts_with(name, "UTF-32"))
    codec->unit = starts_with(name, "UTF-16") ? sizeof(uint16_t) : sizeof(uint32_t);
  return codec;
}

static void set_codec(Port *port, Codec *codec) {
  if (port->flags & PORT_OUTPUT)
    port_output_column(port); // What is in the buffer counts as of its own encoding.
  codec_free(port->codec);
  port->codec = codec;
  port->expects_bom = true;
  port->flags &= ~PORT_CONVERTED;
  port->flags |= codec && codec != &latin1 ? PORT_CONVERTED : 0;
}

void port_set_encoding(Vm *vm, Port *port, Value name) {
  if (name != VALUE_FALSE && (!is_string(name) || object_length(name) == 0))
    raise_error(vm, ERROR_WRONG_TYPE, LIST(vm, name), "expected the name of an encoding, got");
  char *text = name == VALUE_FALSE ? scratch_copy(vm, latin1.name) : string_to_utf8(vm, name, NULL);
  for (char *next = text; *next; next++)
    *next = (char)ascii_upcase((uint8_t)*next);
  if (port->input)
    set_codec(port->input, make_codec(vm, text));
  set_codec(port, make_codec(vm, text));
}

Value port_encoding(Vm *vm, const Port *port) {
  return string_from_c(vm, port->codec ? port->codec->name : "UTF-8");
}

static const char *const conversion_names[] = {
    [CONVERT_SUBSTITUTE] = "substitute", [CONVERT_ESCAPE] = "escape", [CONVERT_ERROR] = "error"};

void port_set_conversion(Vm *vm, Port *port, Value name) {
  for (size_t i = 0; is_symbol(name) && i < COUNT_OF(conversion_names); i++) {
    if (strcmp(symbol_name(name), conversion_names[i]) == 0) {
      input_side(port)->conversion = port->conversion = (Conversion)i;
      return;
    }
  }
  raise_error(vm, ERROR_WRONG_TYPE, LIST(vm, name), "expected substitute, escape or error, got");
}

Value port_conversion(Vm *vm, const Port *port) {
  return intern_c(vm, conversion_names[port->conversion]);
}

// Errors.

void throw_conversion_error(Vm *vm, const char *key, const char *text, Value source, Value more) {
  Value message = string_from_c(vm, text);
  ErrorObject *error = as_error(make_error(vm, ERROR_FILE, message, more));
  Value origin = is_symbol(error->who) ? string_from_c(vm, symbol_name(error->who)) : VALUE_FALSE;
  Value details = cons(vm, make_fixnum(EILSEQ), cons(vm, source, more));
  error->thrown = cons(vm, intern_c(vm, key), cons(vm, origin, cons(vm, message, details)));
  raise_value(vm, tag_object(error));
}

void raise_decoding_error(Vm *vm, const Port *port) {
  const char *text = scratch_printf(vm, "cannot read %s: it has bytes that are not %s", port->name,
                                    port->codec ? port->codec->name : "UTF-8");
  throw_conversion_error(vm, "decoding-error", text, port_value(vm, port), VALUE_NULL);
}

// Decoding.

// iconv() is offered one more byte at a time, or it would convert all the rest to find the first.
Decoded codec_decode(Codec *codec, const uint8_t *bytes, size_t count) {
  if (codec == &latin1)
    return (Decoded){bytes[0], 1};
  char *input = (char *)bytes;
  for (const char *end = input + 1; end <= (const char *)bytes + count; end++) {
    uint32_t code_point;
    char *output = (char *)&code_point;
    size_t room = sizeof code_point;
    size_t offered = (size_t)(end - input);
    bool has_failed = iconv(codec->decoder, &input, &offered, &output, &room) == (size_t)-1;
    int size = (int)(input - (const char *)bytes);
    if (room == 0)
      return (Decoded){(int32_t)code_point, size};
    if (has_failed && errno != EINVAL) {
      size += codec->unit;
      return (Decoded){DECODED_INVALID, (size_t)size < count ? size : (int)count};
    }
  }
  return (Decoded){DECODED_INCOMPLETE, input == (const char *)bytes + count ? 0 : (int)count};
}

void codec_read_mark(Vm *vm, Port *port) {
  static const uint8_t big_endian[] = {0, 0, 0xFE, 0xFF};
  static const uint8_t little_endian[] = {0xFF, 0xFE, 0, 0};
  Codec *codec = port->codec;
  size_t unit = (size_t)codec->unit;
  if (!codec->awaits_mark || port_gather(vm, port, unit) < unit)
    return;
  codec->awaits_mark = false;
  const uint8_t *bytes = port->buffer + port->start;
  if (memcmp(bytes, little_endian, unit) == 0) {
    Codec opened = open_converters(vm, scratch_printf(vm, "%sLE", codec->name));
    close_converters(codec);
    codec->decoder = opened.decoder;
    codec->encoder = opened.encoder;
  } else if (memcmp(bytes, big_endian + sizeof big_endian - unit, unit) != 0) {
    return;
  }
  port->start += unit;
  if (port->custom)
    custom_begin_reading(port);
}

void codec_note_seek(Port *port, bool is_at_start) {
  port->expects_bom &= is_at_start;
  if (port->codec && port->codec->has_mark)
    port->codec->awaits_mark = is_at_start;
}

// Encoding.

bool codec_owes_mark(Port *port) {
  if (!port->codec->awaits_mark)
    return false;
  port->codec->awaits_mark = false;
  return port->custom || port_position(port) <= 0;
}

// Returns 0 if the encoding lacks the character. An encoding that shifts is shifted back at once.
static size_t encode(const Codec *codec, uint8_t *bytes, uint32_t code_point) {
  if (codec == &latin1) {
    bytes[0] = (uint8_t)code_point;
    return code_point <= UINT8_MAX;
  }
  const size_t most = 16;
  char *input = (char *)&code_point;
  size_t left = sizeof code_point;
  char *output = (char *)bytes;
  size_t room = most;
  if (iconv(codec->encoder, &input, &left, &output, &room) == (size_t)-1)
    return 0;
  iconv(codec->encoder, NULL, NULL, &output, &room);
  return most - room;
}

bool port_can_encode(const Port *port, uint32_t code_point) {
  uint8_t bytes[ENCODED_MAX_BYTES];
  return !port->codec || encode(port->codec, bytes, code_point) > 0;
}

size_t port_encode(Vm *vm, const Port *port, uint8_t *bytes, uint32_t code_point) {
  if (!port->codec)
    return encode_utf8(bytes, code_point);
  size_t size = encode(port->codec, bytes, code_point);
  if (size > 0)
    return size;
  if (port->conversion == CONVERT_ERROR && vm->run)
    throw_conversion_error(vm, "encoding-error",
                           scratch_printf(vm, "cannot write to %s: %s lacks the character",
                                          port->name, port->codec->name),
                           port_value(vm, port), LIST(vm, make_char(code_point)));
  char stand_in[sizeof "\\U12345678"] = "?";
  if (port->conversion == CONVERT_ESCAPE && code_point > UINT16_MAX)
    snprintf(stand_in, sizeof stand_in, "\\U%06x", code_point);
  else if (port->conversion == CONVERT_ESCAPE)
    snprintf(stand_in, sizeof stand_in, code_point > UINT8_MAX ? "\\u%04x" : "\\x%02x", code_point);
  for (const char *next = stand_in; *next; next++)
    size += encode(port->codec, bytes + size, (uint8_t)*next);
  return size;
}
