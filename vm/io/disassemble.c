// Bytecode as text. Everything about an instruction's shape comes from the opcode table.
#include "vm/io/disassemble.h"

#include "vm/exec/global.h"
#include "vm/exec/opcodes.h"
#include "vm/exec/source/printable.h"
#include "vm/io/print.h"

enum {
  CONSTANT_COLUMNS = 40
};

static void write_value(Vm *vm, FILE *out, Value value) {
  char text[BOUNDED_BYTES(CONSTANT_COLUMNS)];
  print_bounded(vm, value, text, CONSTANT_COLUMNS);
  fputs(text, out);
}

static void write_register(Vm *vm, FILE *out, const Code *clause, uint32_t pc, Word index) {
  fprintf(out, "r%u", index);
  for (size_t i = clause->locals.count; i-- > 0;) {
    const LocalName *local = &clause->locals.items[i];
    if (local->index == index && local->start <= pc && pc < local->end) {
      fputc(':', out);
      write_value(vm, out, local->name);
      return;
    }
  }
}

static void write_name(Vm *vm, FILE *out, const Code *code) {
  if (code->name == VALUE_FALSE)
    fputs("lambda", out);
  else
    write_value(vm, out, code->name);
}

void disassemble_instruction(Vm *vm, FILE *out, const Code *clause, uint32_t pc) {
  const Word *operand = &clause->bytecode[pc];
  const OpcodeInfo *opcode = &opcode_table[*operand++];
  fputs(opcode->name, out);
  for (const char *kind = opcode->operands; *kind; kind++, operand++) {
    if (*kind != '*')
      fputc(' ', out);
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
        fputc(' ', out);
        write_register(vm, out, clause, pc, operand[i]);
      }
      break;
    default:
      fprintf(out, *kind == 't' ? "-> %u" : "%u", *operand);
    }
  }
}

static void disassemble_clause(Vm *vm, FILE *out, const Code *clause) {
  fputc('(', out);
  write_name(vm, out, clause);
  for (uint32_t index = 1; index <= clause->required + clause->has_rest; index++) {
    fputs(index > clause->required ? " . " : " ", out);
    write_register(vm, out, clause, 0, index);
  }
  fprintf(out, ") at %s%s\n", place_text(vm, clause->position),
          clause->unit ? ", running as native code" : "");
  for (uint32_t pc = 0; pc < clause->length; pc = next_instruction(clause, pc)) {
    fprintf(out, "%5u  %-20s  ", pc, place_text(vm, clause->info[pc].position));
    disassemble_instruction(vm, out, clause, pc);
    fputc('\n', out);
  }
}

void disassemble_procedure(Vm *vm, FILE *out, const Code *code) {
  if (code->builtin) {
    write_name(vm, out, code);
    fputs(" is built in and written in C; it has no bytecode\n", out);
    return;
  }
  for (const Code *clause = code; clause; clause = clause->next_clause) {
    disassemble_clause(vm, out, clause);
    for (size_t i = 0; i < clause->children.count; i++) {
      fputc('\n', out);
      disassemble_procedure(vm, out, clause->children.items[i]);
    }
  }
}
