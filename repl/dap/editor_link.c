#include "repl/dap/editor_link.h"

#include <errno.h>
#include <sys/ioctl.h>
#include <unistd.h>
#include <unistr.h>

enum {
  READ_BYTES = 1 << 16,
  LONGEST_CHARACTER = 4,
  UNFINISHED_CHARACTER = -2, // From u8_mbtoucr().
};

static void send_at_once(EditorLink *link, json_t *message) {
  set_number(message, "seq", ++link->sent_count);
  link->has_left |= write_message(STDOUT_FILENO, message) != 0;
  json_decref(message);
}

// Output.

// How many of the last bytes begin a character that is not whole.
static size_t unfinished_bytes(const Sink *text) {
  const uint8_t *end = (const uint8_t *)text->bytes + text->length;
  ucs4_t character;
  for (size_t count = 1; count < LONGEST_CHARACTER && count <= text->length; count++)
    if (u8_mbtoucr(&character, end - count, count) == UNFINISHED_CHARACTER)
      return count;
  return 0;
}

static void send_output(Vm *vm, EditorLink *link, OutputFeed *feed, bool is_last) {
  Sink *unsent = &feed->unsent;
  size_t length =
      unsent->length == 0 || is_last ? unsent->length : unsent->length - unfinished_bytes(unsent);
  if (length == 0)
    return;
  json_t *event = new_event("output");
  set_text(vm, body_of(event), "category", feed->category);
  set_bytes(vm, body_of(event), "output", unsent->bytes, length);
  memmove(unsent->bytes, unsent->bytes + length, unsent->length -= length);
  send_at_once(link, event);
}

static void close_pipe(OutputFeed *feed) {
  if (feed->descriptor != NO_DESCRIPTOR)
    close(feed->descriptor);
  feed->descriptor = NO_DESCRIPTOR;
}

// It takes only what is there at first, since a program may write for ever.
void link_relay(Vm *vm, EditorLink *link, OutputFeed *feed, bool is_last) {
  int waiting = 0;
  if (feed->descriptor != NO_DESCRIPTOR && ioctl(feed->descriptor, FIONREAD, &waiting) == 0 &&
      waiting > 0) {
    char *room = sink_reserve(&feed->unsent, (size_t)waiting);
    ssize_t count = TEMP_FAILURE_RETRY(read(feed->descriptor, room, (size_t)waiting));
    feed->unsent.length += count > 0 ? (size_t)count : 0;
  }
  send_output(vm, link, feed, is_last);
  if (is_last)
    close_pipe(feed);
}

static void relay_program(Vm *vm, EditorLink *link) {
  link_relay(vm, link, &link->output, false);
  link_relay(vm, link, &link->errors, false);
}

static void put_in_console(Vm *vm, Outlet *outlet, const char *bytes, size_t length) {
  EditorLink *link = (EditorLink *)outlet;
  relay_program(vm, link);
  sink_write(&link->console.unsent, bytes, length);
  send_output(vm, link, &link->console, false);
}

// The link.

EditorLink link_open(void) {
  return (EditorLink){.outlet.put = put_in_console,
                      .console = {"console", .descriptor = NO_DESCRIPTOR},
                      .output = {"stdout", .descriptor = NO_DESCRIPTOR},
                      .errors = {"stderr", .descriptor = NO_DESCRIPTOR}};
}

void link_close(EditorLink *link) {
  OutputFeed *feeds[] = {&link->console, &link->output, &link->errors};
  for (size_t i = 0; i < COUNT_OF(feeds); i++) {
    close_pipe(feeds[i]);
    free(feeds[i]->unsent.bytes);
  }
  free(link->received.bytes);
}

void link_receive(EditorLink *link) {
  ssize_t count = read(STDIN_FILENO, sink_reserve(&link->received, READ_BYTES), READ_BYTES);
  if (count > 0)
    link->received.length += (size_t)count;
  else
    link->has_left |= count == 0 || (errno != EINTR && errno != EAGAIN);
}

void link_send(Vm *vm, EditorLink *link, json_t *message) {
  relay_program(vm, link);
  send_at_once(link, message);
}
