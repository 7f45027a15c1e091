#include "profiler/recording/framer.h"

#include <endian.h>

enum {
  WORTH_COMPRESSING = 128,
  PREFIX_BYTES = MAX_LENGTH_BYTES + CHECKSUM_BYTES,
};

void framer_init(Framer *framer, ByteSink sink) {
  *framer = (Framer){.sink = sink};
  if (deflateInit(&framer->deflater, Z_BEST_SPEED) != Z_OK)
    fatal("out of memory");
}

void framer_free(Framer *framer) {
  deflateEnd(&framer->deflater);
}

static void store_word(uint8_t *bytes, uint32_t word) {
  word = htole32(word);
  memcpy(bytes, &word, sizeof word);
}

void framer_begin(Framer *framer) {
  uint8_t header[HEADER_BYTES] = RECORDING_MAGIC;
  store_word(header + MAGIC_BYTES, RECORDING_VERSION);
  framer->sink.put(framer->sink.client, header, sizeof header);
}

// It leaves room for a length and a checksum before the bytes.
static ProtobufCBinaryData pack(Pool *pool, const Sonde__Record *record) {
  size_t length = sonde__record__get_packed_size(record);
  uint8_t *bytes = (uint8_t *)pool_allocate(pool, PREFIX_BYTES + length) + PREFIX_BYTES;
  sonde__record__pack(record, bytes);
  return (ProtobufCBinaryData){length, bytes};
}

// The packed record that stands for `plain`; or `plain` itself, if that would save little.
static ProtobufCBinaryData compress_record(Framer *framer, Pool *pool, ProtobufCBinaryData plain) {
  if (plain.len < WORTH_COMPRESSING)
    return plain;
  size_t room = plain.len - plain.len / 8;
  uint8_t *data = pool_allocate(pool, room);
  z_stream *stream = &framer->deflater;
  deflateReset(stream);
  stream->next_in = plain.data;
  stream->avail_in = plain.len;
  stream->next_out = data;
  stream->avail_out = room;
  if (deflate(stream, Z_FINISH) != Z_STREAM_END || stream->total_out * MAX_COMPRESSION < plain.len)
    return plain;

  Sonde__Compressed compressed = SONDE__COMPRESSED__INIT;
  compressed.length = plain.len;
  compressed.data = (ProtobufCBinaryData){stream->total_out, data};
  Sonde__Record record = SONDE__RECORD__INIT;
  record.content_case = SONDE__RECORD__CONTENT_COMPRESSED;
  record.compressed = &compressed;
  return pack(pool, &record);
}

static void put_packed(Framer *framer, ProtobufCBinaryData body) {
  if (framer->overflowed)
    return;
  framer->checksum = crc32(framer->checksum, body.data, body.len);
  uint8_t *start = body.data - CHECKSUM_BYTES;
  start[0] = CHECKSUM_TAG;
  store_word(start + 1, framer->checksum);
  start = prepend_length(start, CHECKSUM_BYTES + body.len);
  framer->sink.put(framer->sink.client, start, body.data + body.len - start);
}

void framer_put(Framer *framer, Pool *pool, const Sonde__Record *record) {
  ProtobufCBinaryData body = pack(pool, record);
  framer->overflowed |= body.len > MAX_RECORD_BYTES - CHECKSUM_BYTES;
  put_packed(framer, compress_record(framer, pool, body));
}

void framer_put_short(Framer *framer, const Sonde__Record *record) {
  uint8_t bytes[PREFIX_BYTES + SHORT_RECORD_BYTES];
  uint8_t *body = bytes + PREFIX_BYTES;
  put_packed(framer, (ProtobufCBinaryData){sonde__record__pack(record, body), body});
}
