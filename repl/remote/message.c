#include "repl/remote/message.h"

#include <errno.h>
#include <inttypes.h>
#include <poll.h>
#include <stdio.h>
#include <unistd.h>

typedef union Control {
  struct cmsghdr header;
  char bytes[CMSG_SPACE(sizeof(int))];
} Control;

socklen_t message_address(uint64_t number, struct sockaddr_un *address) {
  *address = (struct sockaddr_un){.sun_family = AF_UNIX};
  int length =
      snprintf(address->sun_path + 1, sizeof address->sun_path - 1, "sonde-%016" PRIx64, number);
  return (socklen_t)(offsetof(struct sockaddr_un, sun_path) + 1 + length);
}

int send_packet(int socket, MessageKind kind, const void *text, size_t length, int descriptor) {
  ASSERT(length <= MESSAGE_BYTES);
  struct iovec parts[] = {{&(uint8_t){kind}, 1}, {(void *)text, length}};
  struct msghdr packet = {.msg_iov = parts, .msg_iovlen = COUNT_OF(parts)};
  Control control = {.bytes = {0}};
  if (descriptor != NO_DESCRIPTOR) {
    control.header.cmsg_len = CMSG_LEN(sizeof descriptor);
    control.header.cmsg_level = SOL_SOCKET;
    control.header.cmsg_type = SCM_RIGHTS;
    memcpy(CMSG_DATA(&control.header), &descriptor, sizeof descriptor);
    packet.msg_control = &control;
    packet.msg_controllen = sizeof control;
  }
  return sendmsg(socket, &packet, MSG_DONTWAIT | MSG_NOSIGNAL) < 0 ? errno : 0;
}

int send_rest(int socket, MessageKind kind, const void *text, size_t length, int descriptor,
              size_t *sent) {
  for (;;) {
    const char *rest = *sent ? (const char *)text + *sent : text; // An empty text may be null.
    bool is_last = length - *sent <= MESSAGE_BYTES;
    int error = is_last ? send_packet(socket, kind, rest, length - *sent, descriptor)
                        : send_packet(socket, MESSAGE_PART, rest, MESSAGE_BYTES, NO_DESCRIPTOR);
    if (!error)
      *sent = is_last ? length : *sent + MESSAGE_BYTES;
    if (error || is_last)
      return error;
  }
}

int send_message(int socket, MessageKind kind, const void *text, size_t length, int descriptor) {
  size_t sent = 0;
  int error;
  while ((error = send_rest(socket, kind, text, length, descriptor, &sent)) == EAGAIN)
    poll(&(struct pollfd){.fd = socket, .events = POLLOUT}, 1, -1);
  return error;
}

static MessageKind receive_packet(int socket, Message *message) {
  uint8_t kind;
  char text[MESSAGE_BYTES];
  struct iovec parts[] = {{&kind, 1}, {text, sizeof text}};
  Control control;
  struct msghdr packet = {.msg_iov = parts,
                          .msg_iovlen = COUNT_OF(parts),
                          .msg_control = &control,
                          .msg_controllen = CMSG_LEN(sizeof(int))};
  ssize_t length;
  do // A reset only says that the other side left something unread. Its last words follow.
    length = recvmsg(socket, &packet, MSG_DONTWAIT | MSG_CMSG_CLOEXEC);
  while (length < 0 && errno == ECONNRESET);
  if (length <= 0)
    return length < 0 && errno == EAGAIN ? MESSAGE_NONE : MESSAGE_HANG_UP;
  if (CMSG_FIRSTHDR(&packet) && control.header.cmsg_type == SCM_RIGHTS) {
    if (message->descriptor != NO_DESCRIPTOR)
      close(message->descriptor);
    memcpy(&message->descriptor, CMSG_DATA(&control.header), sizeof message->descriptor);
  }
  sink_write(&message->text, text, (size_t)length - 1);
  return kind;
}

MessageKind receive_message(int socket, Message *message) {
  if (message->kind != MESSAGE_NONE)
    message->text.length = 0;
  do
    message->kind = receive_packet(socket, message);
  while (message->kind == MESSAGE_PART);
  return message->kind;
}
