// The encodings of ports. UTF-8 and Latin-1 are done here, and all others by the C library's iconv.
#pragma once

#include "vm/io/port.h"

typedef struct Codec Codec;

Codec *latin1_codec(void);
void codec_free(Codec *codec); // It may be null.

// `name` is a string, or #f for Latin-1. Raises an error if the system has no such encoding.
void port_set_encoding(Vm *vm, Port *port, Value name);
Value port_encoding(Vm *vm, const Port *port);

// `name` is the symbol substitute, escape or error.
void port_set_conversion(Vm *vm, Port *port, Value name);
Value port_conversion(Vm *vm, const Port *port);

enum {
  // In the place of a code point, besides PORT_EOF.
  DECODED_INCOMPLETE = -2,
  DECODED_INVALID = -3,

  ENCODED_MAX_BYTES = 64, // For one character, even as an escape in UTF-32.
};

typedef struct Decoded {
  int32_t code_point;
  int size; // In bytes. If they are no character, how many to pass over.
} Decoded;

// The first character of some bytes, of which there is at least one.
Decoded codec_decode(Codec *codec, const uint8_t *bytes, size_t count);

// Raises a file error for which `catch` gets the key, the origin, the text, EILSEQ, the port or
// bytevector at fault, and the list `more`.
_Noreturn void throw_conversion_error(Vm *vm, const char *key, const char *text, Value source,
                                      Value more);

_Noreturn void raise_decoding_error(Vm *vm, const Port *port);

bool port_can_encode(const Port *port, uint32_t code_point);

// Writes a character to `bytes` in the port's encoding, or does as the port's conversion says.
// Returns how many bytes it wrote.
size_t port_encode(Vm *vm, const Port *port, uint8_t *bytes, uint32_t code_point);

// Text in UTF-16 or UTF-32 starts with a byte order mark, unless the encoding's name has the order.

// If a mark may be next in the input, takes it and follows it.
void codec_read_mark(Vm *vm, Port *port);

// Whether a mark is to be written now. It says so only once.
bool codec_owes_mark(Port *port);

// Tells the port whether a seek has brought it to its start, where alone a mark can be.
void codec_note_seek(Port *port, bool is_at_start);
