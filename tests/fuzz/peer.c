#include "tests/fuzz/peer.h"

#include "vm/api/eval.h"
#include "vm/front/environment.h"

static const char program[] =
    "(define-record-type point (make-point x y) point? (x point-x) (y point-y))\n"
    "(define table (make-hash-table))\n"
    "(define (walk n items) (if (= n 0) (car n) (cons items (walk (- n 1) (vector n items)))))\n"
    "(define (main p) (guard (e (#t e)) (walk 3 (list p table (make-vector 5000 main)))))\n"
    "(main (make-point 1 '(2 . 3)))\n"
    "(raise 'end)\n";

static const Peer *current;

void set_peer(const Peer *peer) {
  current = peer;
}

FuzzInput take_line(FuzzInput *input) {
  const char *newline = memchr(input->text, '\n', input->length);
  FuzzInput line = {input->text, newline ? (size_t)(newline - input->text) : input->length};
  size_t taken = line.length + (newline != NULL);
  *input = (FuzzInput){input->text + taken, input->length - taken};
  return line;
}

MessageKind wrapped_receive_message(int socket, Message *message) {
  return current->speak(socket, message);
}

int wrapped_send_message(UNUSED int socket, UNUSED MessageKind kind, const void *text,
                         size_t length, UNUSED int descriptor) {
  if (current->hear)
    current->hear(text, length);
  return 0;
}

int wrapped_send_packet(UNUSED int socket, UNUSED MessageKind kind, UNUSED const void *text,
                        size_t length, UNUSED int descriptor) {
  if (length > MESSAGE_BYTES)
    fuzz_fail("a packet has %zu bytes", length);
  return 0;
}

static Value compile_and_run(Vm *vm, UNUSED void *context) {
  vm->front->toplevel = environment_create(vm, SEES_PUBLIC);
  SourceId source = source_from_text(vm, "main.scm", true, program, strlen(program));
  return vm_propagate(vm, vm_call(vm, front_compile_program(vm, source), 0, NULL));
}

Outcome run_served_program(Vm *vm) {
  return vm_protect(vm, compile_and_run, NULL);
}
