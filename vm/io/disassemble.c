// Bytecode as text. Everything about an instruction's shape comes from the opcode table.
#include "vm/io/disassemble.h"

#include "vm/exec/global.h"
#include "vm/exec/naming.h"
#include "vm/exec/opcodes.h"
#include "vm/exec/source/printable.h"
#include "vm/exec/source/source.h"
#include "vm/io/print.h"
#include "vm/object/scratch_text.h"

enum {
  CONSTANT_COLUMNS = 40,
  LABEL_COLUMNS = 60,
};

static void write_value(Vm *vm, Sink *out, Value value) {
  char text[BOUNDED_BYTES(CONSTANT_COLUMNS)];
  print_bounded(vm, value, text, CONSTANT_COLUMNS);
  sink_put(out, text);
}

static void write_register(Vm *vm, Sink *out, const Code *clause, uint32_t pc, Word index) {
  sink_printf(out, "r%u", index);
  for (size_t i = clause->locals.count; i-- > 0;) {
    const LocalName *local = &clause->locals.items[i];
    if (local->index == index && local->start <= pc && pc < local->end) {
      sink_put(out, ":");
      write_value(vm, out, local->name);
      return;
    }
  }
}

const char *code_label(Vm *vm, const Code *code) {
  if (code->origin == ORIGIN_TOPLEVEL)
    return "top level";
  if (is_symbol(code->label))
    return bounded_text(vm, code->label, LABEL_COLUMNS);
  return position_is_user(vm, label_position(code))
             ? scratch_printf(vm, "lambda@%s", place_text(vm, label_position(code)))
             : "lambda";
}

// A listing gives the place apart.
static void write_name(Vm *vm, Sink *out, const Code *code) {
  sink_put(out, is_symbol(code->label) ? code_label(vm, code) : "lambda");
}

void disassemble_instruction(Vm *vm, Sink *out, const Code *clause, uint32_t pc) {
  const Word *operand = &clause->bytecode[pc];
  const OpcodeInfo *opcode = &opcode_table[*operand++];
  sink_put(out, opcode->name);
  for (const char *kind = opcode->operands; *kind; kind++, operand++) {
    if (*kind != '*')
      sink_put(out, " ");
    switch (*kind) {
    case 'd':
      write_register(vm, out, clause, next_instruction(clause, pc), *operand);
      break;
    case 'r':
      write_register(vm, out, clause, pc, *operand);
      break;
    case 'k':
      write_value(vm, out, clause->constants.items[*operand]);
      break;
    case 'g':
      write_value(vm, out, global_operand(clause, *operand)->name);
      break;
    case 'f':
      write_value(vm, out, clause->first_clause->free_names.items[*operand]);
      break;
    case 'c':
      write_name(vm, out, clause->children.items[*operand]);
      break;
    case '*':
      for (Word i = 1; i <= *operand; i++) {
        sink_put(out, " ");
        write_register(vm, out, clause, pc, operand[i]);
      }
      break;
    default:
      sink_printf(out, *kind == 't' ? "-> %u" : "%u", *operand);
    }
  }
}

static void disassemble_clause(Vm *vm, Sink *out, const Code *clause) {
  sink_put(out, "(");
  write_name(vm, out, clause);
  for (uint32_t index = 1; index <= clause->required + clause->has_rest; index++) {
    sink_put(out, index > clause->required ? " . " : " ");
    write_register(vm, out, clause, 0, index);
  }
  sink_printf(out, ") at %s%s\n", place_text(vm, label_position(clause)),
              clause->unit ? ", running as native code" : "");
  for (uint32_t pc = 0; pc < clause->length; pc = next_instruction(clause, pc)) {
    sink_printf(out, "%5u  %-20s  ", pc, place_text(vm, clause->info[pc].position));
    disassemble_instruction(vm, out, clause, pc);
    sink_put(out, "\n");
  }
}

void disassemble_procedure(Vm *vm, Sink *out, const Code *code) {
  if (code->builtin) {
    write_name(vm, out, code);
    sink_put(out, " is built in and written in C; it has no bytecode\n");
    return;
  }
  for (const Code *clause = code; clause; clause = clause->next_clause) {
    disassemble_clause(vm, out, clause);
    for (size_t i = 0; i < clause->children.count; i++) {
      sink_put(out, "\n");
      disassemble_procedure(vm, out, clause->children.items[i]);
    }
  }
}
