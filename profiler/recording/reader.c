// Takes a file apart into records, checks each, and hands it to the decoder.
//
// The buffer grows only as bytes arrive, so a wrong length costs no memory. Reading stops for good
// at the first fault, because what follows may refer to what was lost.
#include "profiler/recording/reader.h"

#include "profiler/recording/decoder.h"
#include "vm/api/io.h"
#include "vm/api/run.h"

#include <endian.h>
#include <errno.h>
#include <fcntl.h>
#include <inttypes.h>
#include <stdarg.h>
#include <stdio.h>
#include <unistd.h>
#include <zlib.h>

enum {
  FIRST_BUFFER_BYTES = 1 << 16,
  LONGEST_REASON = 256,
};

struct Reader {
  char *path;
  int descriptor;
  uint8_t *buffer; // The bytes from `start` to `end` are yet to be used.
  size_t start;
  size_t end;
  size_t capacity;
  uint64_t offset; // Of `start`, in the file.

  uint32_t checksum;
  char reason[LONGEST_REASON]; // Why it has stopped, or "".
  Pool pool;
  Decoder decoder;
  Profile *profile;
  Reader *older;
};

__attribute__((format(printf, 2, 3))) static bool stop(Reader *reader, const char *format, ...) {
  va_list arguments;
  va_start(arguments, format);
  vsnprintf(reader->reason, sizeof reader->reason, format, arguments);
  va_end(arguments);
  return false;
}

static bool stop_at_damage(Reader *reader, const char *fault) {
  return stop(reader, "the record at byte %" PRIu64 " is damaged: %s", reader->offset, fault);
}

// Bytes.

static size_t bytes_at_hand(const Reader *reader) {
  return reader->end - reader->start;
}

static void make_room(Reader *reader) {
  memmove(reader->buffer, reader->buffer + reader->start, bytes_at_hand(reader));
  reader->end -= reader->start;
  reader->start = 0;
  if (reader->end == reader->capacity)
    reader->buffer = must_reallocate(reader->buffer, reader->capacity *= 2);
}

// Whether this many are at hand, after reading if need be.
static bool gather(Vm *vm, Reader *reader, size_t count) {
  while (bytes_at_hand(reader) < count) {
    if (reader->end == reader->capacity)
      make_room(reader);
    ssize_t got =
        read(reader->descriptor, reader->buffer + reader->end, reader->capacity - reader->end);
    if (got > 0)
      reader->end += got;
    else if (got == 0)
      return false;
    else if (errno == EINTR)
      check_interrupt(vm);
    else
      return stop(reader, "%s", strerror(errno));
  }
  return true;
}

static void consume(Reader *reader, size_t count) {
  reader->start += count;
  reader->offset += count;
}

static uint32_t load_word(const uint8_t *bytes) {
  uint32_t word;
  memcpy(&word, bytes, sizeof word);
  return le32toh(word);
}

// The header.

static _Noreturn void refuse(Vm *vm, const Reader *reader, const char *reason) {
  raise_error(vm, ERROR_FILE, VALUE_NULL, "cannot read %s: %s", reader->path, reason);
}

static bool begins_with(const Reader *reader, const char *prefix) {
  size_t length = strlen(prefix);
  return memcmp(reader->buffer, prefix, reader->end < length ? reader->end : length) == 0;
}

static bool read_header(Vm *vm, Reader *reader) {
  bool is_whole = gather(vm, reader, HEADER_BYTES);
  if (!begins_with(reader, RECORDING_MAGIC))
    refuse(vm, reader,
           memmem(reader->buffer, reader->end < HEADER_BYTES ? reader->end : HEADER_BYTES, "SONDE",
                  strlen("SONDE"))
               ? "it is not a recording, or is one that was changed by being copied as text"
               : "it is not a recording; make one with sonde profile -o or sonde trace -o");
  if (!is_whole)
    return false;
  uint32_t version = load_word(reader->buffer + MAGIC_BYTES);
  if (version != RECORDING_VERSION) {
    stop(reader, "it is a recording of version %" PRIu32 ", and this Sonde reads version %d%s",
         version, RECORDING_VERSION, version ? "; use a newer Sonde" : "");
    refuse(vm, reader, reader->reason);
  }
  consume(reader, HEADER_BYTES);
  return true;
}

// Records.

// Returns null, or what is wrong with it.
static const char *take_record(Reader *reader, const uint8_t *bytes, size_t length) {
  bool is_checked = length >= CHECKSUM_BYTES && bytes[0] == CHECKSUM_TAG;
  if (is_checked) {
    reader->checksum = crc32(reader->checksum, bytes + CHECKSUM_BYTES, length - CHECKSUM_BYTES);
    if (reader->checksum != load_word(bytes + 1))
      return "its checksum is wrong";
  }
  pool_empty(&reader->pool);
  const Sonde__Record *record = unpack_record(&reader->pool, bytes, length);
  if (record && !is_checked && record->content_case != SONDE__RECORD__CONTENT__NOT_SET)
    return "it has no checksum";
  if (record && record->content_case == SONDE__RECORD__CONTENT_COMPRESSED)
    record = expand_record(&reader->pool, record->compressed);
  return record ? decoder_add(&reader->decoder, record) : "it cannot be parsed";
}

// Finds a record's length, and how many bytes that takes. Returns false if they are not there.
static bool peek_length(Vm *vm, Reader *reader, size_t *length, size_t *prefix) {
  *length = 0;
  for (*prefix = 0; *prefix < MAX_LENGTH_BYTES;) {
    if (!gather(vm, reader, *prefix + 1))
      return false;
    size_t byte = reader->buffer[reader->start + *prefix];
    *length |= (byte & ~VARINT_MORE) << VARINT_BITS * (*prefix)++;
    if (byte & VARINT_MORE)
      continue;
    if (*length > 0 && *length <= MAX_RECORD_BYTES)
      return true;
    break;
  }
  return stop_at_damage(reader, "it has no possible length");
}

// Thinning must win back enough to be worth its time.
static bool has_room(Reader *reader, size_t limit) {
  if (reader->decoder.bytes <= limit)
    return true;
  decoder_thin_timeline(&reader->decoder);
  return reader->decoder.bytes <= limit - limit / 4;
}

bool reader_next(Vm *vm, Reader *reader) {
  check_interrupt(vm);
  size_t length, prefix;
  if (*reader->reason || (reader->offset == 0 && !read_header(vm, reader)) ||
      !peek_length(vm, reader, &length, &prefix) || !gather(vm, reader, prefix + length))
    return false;
  if (!has_room(reader, vm->options.heap_limit))
    return stop(reader, "the rest would take more memory than the heap limit; raise %s",
                vm->options.is_guest ? "SONDE_HEAP_LIMIT" : "--heap-limit");
  const char *fault = take_record(reader, reader->buffer + reader->start + prefix, length);
  if (fault)
    return stop_at_damage(reader, fault);
  consume(reader, prefix + length);
  return true;
}

// The result.

ReaderState reader_state(const Reader *reader) {
  if (*reader->reason)
    return READER_STOPPED;
  return reader->decoder.finished && bytes_at_hand(reader) == 0 ? READER_FINISHED : READER_WAITING;
}

bool reader_has_writer(const Reader *reader) {
  struct flock lock = {.l_type = F_RDLCK, .l_whence = SEEK_SET};
  return fcntl(reader->descriptor, F_OFD_GETLK, &lock) == 0 && lock.l_type != F_UNLCK;
}

static const char *why_partial(const Reader *reader) {
  if (*reader->reason)
    return reader->reason;
  if (reader->decoder.finished)
    return "there are stray bytes after its end";
  if (reader_has_writer(reader))
    return "it is still being written";
  return reader->offset + bytes_at_hand(reader) == 0 ? "it is empty" : "it is cut short";
}

Profile *reader_profile(Reader *reader) {
  Profile *profile = reader->profile;
  if (!reader->decoder.started)
    return NULL;
  decoder_settle(&reader->decoder);
  free(profile->damage);
  profile->damage = NULL;
  if (reader_state(reader) != READER_FINISHED)
    profile->damage = must_printf("%s; only the first %.2f seconds of the run could be read",
                                  why_partial(reader), to_seconds(profile->elapsed));
  return profile;
}

Profile *reader_last_profile(Vm *vm, Reader *reader) {
  decoder_add_last_stall(&reader->decoder);
  if (!reader_profile(reader))
    refuse(vm, reader, why_partial(reader));
  return reader->profile;
}

void reader_keep_recent(Reader *reader, uint64_t nanoseconds) {
  decoder_keep_recent(&reader->decoder, nanoseconds);
}

void reader_drop_timeline(Reader *reader) {
  decoder_drop_timeline(&reader->decoder);
}

// Opening and closing. An error may end any call, so the VM keeps a list of the open readers.

static void close_newest(Reader **newest) {
  Reader *reader = *newest;
  *newest = reader->older;
  close(reader->descriptor);
  decoder_free(&reader->decoder);
  pool_free(&reader->pool);
  if (reader->profile)
    profile_free(reader->profile);
  free(reader->buffer);
  free(reader->path);
  free(reader);
}

static void close_all(UNUSED Vm *vm, void *state) {
  while (*(Reader **)state)
    close_newest(state);
}

static Reader **open_readers(Vm *vm) {
  static const ExtensionClass class = {sizeof(Reader *), close_all};
  return vm_extension(vm, &class);
}

Reader *reader_open(Vm *vm, const char *path) {
  int descriptor = open(path, O_RDONLY | O_CLOEXEC);
  if (descriptor < 0) {
    int error = errno;
    check_interrupt(vm);
    raise_file_error(vm, "read", path, error);
  }
  Reader *reader = must_allocate(sizeof *reader);
  reader->path = must_copy_text(path);
  reader->descriptor = descriptor;
  reader->capacity = FIRST_BUFFER_BYTES;
  reader->buffer = must_allocate(reader->capacity);
  reader->profile = profile_create();
  pool_init(&reader->pool);
  decoder_init(&reader->decoder, reader->profile, &reader->pool);
  reader->older = *open_readers(vm);
  return *open_readers(vm) = reader;
}

static void reader_close(Vm *vm, Reader *reader) {
  Reader **link = open_readers(vm);
  while (*link != reader)
    link = &(*link)->older;
  close_newest(link);
}

Profile *read_whole_file(Vm *vm, const char *path) {
  Reader *reader = reader_open(vm, path);
  while (reader_next(vm, reader))
    continue;
  Profile *profile = reader_last_profile(vm, reader);
  reader->profile = NULL;
  reader_close(vm, reader);
  return profile;
}
