// Where a port is among its bytes, and moving it.
#include "vm/exec/builtin.h"
#include "vm/io/port_encoding.h"

#include <errno.h>
#include <unistd.h>

size_t port_extent(const Port *port) {
  return port->original || port->extent > port->end ? port->extent : port->end;
}

static int64_t read_ahead(Port *port) {
  const Port *input = input_side(port);
  return port->flags & PORT_INPUT ? (int64_t)(input->end - input->start) : 0;
}

int64_t port_position(Port *port) {
  ASSERT(!port->custom);
  int64_t unsent = port->flags & PORT_OUTPUT ? (int64_t)(port->end - port->start) : 0;
  if (port_is_in_memory(port))
    return port->flags & PORT_OUTPUT ? unsent : (int64_t)port_extent(port) - read_ahead(port);
  off_t position = lseek(port->descriptor, 0, SEEK_CUR);
  return position < 0 ? -1 : position + unsent - read_ahead(port);
}

static void move_output(Port *port, size_t position, size_t extent) {
  port_output_column(port);
  port->extent = extent;
  port->end = port->counted_end = position;
}

static void move_input(Port *port, size_t position) {
  if (port->original) {
    port->end = port->extent;
    memcpy(port->buffer, port->original, port->end);
    free(port->original);
    port->original = NULL;
  }
  port->start = position;
}

static void check_within(Vm *vm, const Port *port, int64_t position) {
  if (position < 0 || (size_t)position > port_extent(port))
    raise_error(vm, ERROR_OUT_OF_RANGE, LIST(vm, make_fixnum(position)),
                "expected a position from 0 to %zu, got", port_extent(port));
}

static int64_t seek_in_memory(Vm *vm, Port *port, int64_t offset, int whence) {
  if (whence != SEEK_SET)
    offset += whence == SEEK_END ? (int64_t)port_extent(port) : port_position(port);
  check_within(vm, port, offset);
  if (port->flags & PORT_OUTPUT)
    move_output(port, (size_t)offset, port_extent(port));
  else
    move_input(port, (size_t)offset);
  return offset;
}

static int64_t seek_in_file(Vm *vm, Port *port, int64_t offset, int whence) {
  if (port->flags & PORT_OUTPUT)
    port_flush(vm, port);
  offset -= whence == SEEK_CUR ? read_ahead(port) : 0;
  off_t position = lseek(port->descriptor, offset, whence);
  if (position < 0)
    raise_file_error(vm, "seek in", port->name, errno);
  if (port->flags & PORT_INPUT)
    port_discard_input(input_side(port));
  return position;
}

int64_t port_seek(Vm *vm, Port *port, int64_t offset, int whence) {
  if (offset == 0 && whence == SEEK_CUR) { // This only asks, so what was unread stays.
    if (!port_is_in_memory(port) && lseek(port->descriptor, 0, SEEK_CUR) < 0)
      raise_file_error(vm, "seek in", port->name, errno);
    return port_position(port);
  }
  int64_t position = port_is_in_memory(port) ? seek_in_memory(vm, port, offset, whence)
                                             : seek_in_file(vm, port, offset, whence);
  codec_note_seek(port, position == 0);
  codec_note_seek(input_side(port), position == 0);
  return position;
}

void port_truncate(Vm *vm, Port *port, int64_t length) {
  ASSERT(!port->custom && (port->flags & PORT_OUTPUT));
  if (port_is_in_memory(port)) {
    check_within(vm, port, length);
    move_output(port, (size_t)length < port->end ? (size_t)length : port->end, (size_t)length);
    return;
  }
  port_flush(vm, port);
  if (ftruncate(port->descriptor, length) < 0)
    raise_file_error(vm, "truncate", port->name, errno);
}
