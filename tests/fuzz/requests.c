// Requests of the Debug Adapter Protocol. An input is an editor's stream, but that a line of JSON
// needs no header. The requests go to a small program, in place of what the adapter would pass on.
#include "repl/dap/stream.h"
#include "repl/remote/host.h"
#include "repl/session/session.h"
#include "tests/fuzz/peer.h"

#include <fcntl.h>

static struct {
  json_t *requests; // Those that are yet to be sent.
  bool has_asked;   // For the service.
  bool awaits_answer;
} editor;

static MessageKind speak(UNUSED int socket, Message *message) {
  message->text.length = 0;
  if (!editor.has_asked) {
    editor.has_asked = true;
    sink_write(&message->text, &(ServiceRequest){.service = SERVICE_DEBUG}, sizeof(ServiceRequest));
    return message->kind = MESSAGE_REQUEST;
  }
  if (editor.awaits_answer)
    return message->kind = MESSAGE_NONE;
  if (json_array_size(editor.requests) == 0)
    return message->kind = MESSAGE_HANG_UP;
  encode_message(&message->text, json_array_get(editor.requests, 0));
  json_array_remove(editor.requests, 0);
  editor.awaits_answer = true;
  return message->kind = MESSAGE_DEBUGGING;
}

static void hear(const char *text, size_t length) {
  json_t *message = decode_message(text, length, NULL);
  if (!json_is_object(body_of(message)))
    fuzz_fail("this is no message: %.*s", (int)length, text);
  if (json_object_get(message, "request_seq")) {
    if (!editor.awaits_answer)
      fuzz_fail("this answers no request: %.*s", (int)length, text);
    editor.awaits_answer = false;
  }
  json_decref(message);
}

static void take_requests(Vm *vm, FuzzInput input) {
  Sink stream = {0};
  while (input.length > 0) {
    const char *line = take_line(&input).text;
    size_t length = (size_t)(input.text - line); // With its line feed.
    if (*line == '{')
      sink_printf(&stream, "Content-Length: %zu\r\n\r\n", length);
    sink_write(&stream, line, length);
    for (Incoming incoming; take_request(vm, &stream, &incoming); json_decref(incoming.request))
      if (!incoming.fault)
        json_array_append(editor.requests, incoming.request);
  }
  free(stream.bytes);
}

void fuzz_requests(Vm *vm, FuzzInput input) {
  if (has_costly_number(input))
    return;
  static const Peer peer = {speak, hear};
  set_peer(&peer);
  editor.requests = json_array();
  editor.has_asked = editor.awaits_answer = false;
  take_requests(vm, input);
  host_start(vm);
  if (host_await_parent(vm, open("/dev/null", O_RDWR | O_CLOEXEC)).kind == OUTCOME_RETURNED)
    stop_at_failure(vm, run_served_program(vm));
  host_stop(vm);
  json_decref(editor.requests);
}
