// The protocol of a client that attaches. Each line of an input is a packet, in which `|` stands
// for a null. The low five bits of its first byte are its kind, so that `C` is MESSAGE_REQUEST; and
// if that byte is in lower case, a file goes with it. An empty line lets the program run.
#include "repl/remote/connection.h"
#include "repl/remote/host.h"
#include "tests/fuzz/peer.h"
#include "vm/api/run.h"

#include <ctype.h>
#include <fcntl.h>
#include <sys/mman.h>
#include <unistd.h>

WRAP(connection_open);

enum {
  KIND_BITS = 0x1f,
  MOST_RUNS = 4,
  CHECKED_DESCRIPTORS = 4096,
};

static struct {
  FuzzInput unsent;
  int socket;
} client;

Connection *wrapped_connection_open(Vm *vm, UNUSED uint64_t number) {
  int ends[2];
  if (socketpair(AF_UNIX, SOCK_SEQPACKET | SOCK_CLOEXEC, 0, ends) != 0)
    fuzz_fail("cannot make a pair of sockets: %m");
  client.socket = ends[0];
  return connection_adopt(vm, ends[1]);
}

static void send_line(FuzzInput line) {
  char text[MESSAGE_BYTES];
  size_t length = line.length - 1 < sizeof text ? line.length - 1 : sizeof text;
  for (size_t i = 0; i < length; i++)
    text[i] = (char)(line.text[i + 1] == '|' ? '\0' : line.text[i + 1]);
  unsigned char first = (unsigned char)line.text[0];
  int file = islower(first) ? memfd_create("recording", MFD_CLOEXEC) : NO_DESCRIPTOR;
  real_send_packet(client.socket, first & KIND_BITS, text, length, file);
  if (file != NO_DESCRIPTOR)
    close(file);
}

// Before a pause it sends an empty part, so that a program which waits for mail is not kept long.
static MessageKind speak(int socket, Message *message) {
  if (client.unsent.length == 0)
    shutdown(client.socket, SHUT_WR);
  FuzzInput line = take_line(&client.unsent);
  if (line.length > 0)
    send_line(line);
  MessageKind kind = real_receive_message(socket, message);
  if (kind == MESSAGE_NONE)
    real_send_packet(client.socket, MESSAGE_PART, NULL, 0, NO_DESCRIPTOR);
  return kind;
}

static int count_descriptors(void) {
  int count = 0;
  for (int descriptor = 0; descriptor < CHECKED_DESCRIPTORS; descriptor++)
    count += fcntl(descriptor, F_GETFD) >= 0;
  return count;
}

void fuzz_attach(Vm *vm, FuzzInput input) {
  if (has_costly_number(input))
    return;
  static const Peer peer = {.speak = speak};
  set_peer(&peer);
  client.unsent = input;
  client.socket = NO_DESCRIPTOR;
  int descriptors = count_descriptors();
  doorbell_open(vm, false);
  host_start(vm);
  vm->doorbell->caller = 1;
  for (int runs = 0; runs < MOST_RUNS && (runs == 0 || client.unsent.length > 0); runs++) {
    doorbell_answer(vm);
    stop_at_failure(vm, run_served_program(vm));
  }
  host_stop(vm);
  close(client.socket);
  if (count_descriptors() != descriptors)
    fuzz_fail("a descriptor is left open");
}
