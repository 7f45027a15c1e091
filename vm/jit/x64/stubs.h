// What the files that write stubs share.
#pragma once

#include "vm/jit/x64/assembler.h"

typedef struct Writer {
  Assembler as;
  CodeLabel *leave; // With the Departure in RAX.
  CodeLabel *leave_with_arguments_stored;
  CodeLabel *leave_with_result; // In RAX, for the return address at the stack pointer.
  CodeLabel *builtin_entry;
  CodeLabel *return_values;
  CodeLabel *underflow; // Where the return address of SITE_UNDERFLOW leads.
  CodeLabel *on_mark;   // These two jump to R11, on top of what may be a new mark or entry frame.
  CodeLabel *on_entry;
  ARRAY(const void **) fields; // Of Stubs,
  ARRAY(CodeLabel *) labels;   // and where each will point.
} Writer;

CodeLabel *begin_stub(Writer *writer, const void **field);

// Loads R11 with the Code of the closure being called.
void load_code(Assembler *as);

// Loads `site` with the Site of a return address.
void load_site(Assembler *as, Register site, Operand return_address);

// Loads the registers for arguments from vm->arguments.
void load_arguments(Assembler *as);

// Calls a function that neither collects nor raises. A return address is at the stack pointer.
void call_keeping_registers(Assembler *as, void (*function)(Vm *vm));

// These hold the return address of SITE_NOTE, so they are written right after the other fixed
// sites.
void write_note_stubs(Writer *writer, Stubs *stubs);

void write_primitive_stubs(Writer *writer, Stubs *stubs);
void write_list_stubs(Writer *writer, Stubs *stubs);
void write_continuation_stubs(Writer *writer, Stubs *stubs);
