// Finding stop points in bytecode, and the lines that have them.
#include "hooks/debug/stop_points.h"

#include "vm/api/code.h"

// A walk through a clause. Whether an instruction is a stop point depends on those before it.
typedef struct Scan {
  const Code *clause;
  uint32_t pc;
  bool is_point;
  const Word *previous; // Null at first.
  Position last_point;
} Scan;

// Where an instruction may jump to; or 0.
static uint32_t jump_target(const Word *instruction) {
  if (instruction[0] == OP_JUMP)
    return instruction[1];
  bool is_branch = instruction[0] == OP_JUMP_IF_FALSE || instruction[0] == OP_JUMP_IF_TRUE;
  return is_branch ? instruction[2] : 0;
}

// What a procedure does at its own position is to take its optional arguments.
static bool is_prologue(const Code *clause, uint32_t pc) {
  return clause->origin == ORIGIN_USER && clause->info[pc].position == clause->position;
}

static bool is_whole_branch(const Scan *scan) {
  if (!scan->previous || !jump_target(scan->previous) || is_prologue(scan->clause, scan->pc - 1))
    return false;
  uint32_t next = next_instruction(scan->clause, scan->pc);
  const Word *following = &scan->clause->bytecode[next];
  return (following[0] == OP_JUMP && jump_target(following) > next) ||
         (scan->previous[0] == OP_JUMP && jump_target(scan->previous) == next);
}

static bool decide_point(const Scan *scan, Position position) {
  const Code *clause = scan->clause;
  const Word *instruction = &clause->bytecode[scan->pc];
  bool is_new = position != scan->last_point;
  switch (instruction[0]) {
  case OP_RETURN:
    return is_new;
  case OP_JUMP:
    return jump_target(instruction) <= scan->pc;
  case OP_SET_GLOBAL:
  case OP_DEFINE:
    return true;
  case OP_SET_BOX:
  case OP_JUMP_IF_FALSE:
  case OP_JUMP_IF_TRUE:
  case OP_CALL_INTERNAL:
  case OP_TAIL_CALL_INTERNAL:
    return is_new && !is_prologue(clause, scan->pc);
  case OP_CONSTANT:
  case OP_MOVE:
  case OP_FREE:
  case OP_GLOBAL:
  case OP_UNBOX:
    return is_new && is_whole_branch(scan);
  default:
    return is_call(instruction[0]);
  }
}

static void examine(Vm *vm, Scan *scan) {
  Position position = scan->clause->info[scan->pc].position;
  scan->is_point = position_is_user(vm, position) && decide_point(scan, position);
  if (scan->is_point)
    scan->last_point = position;
}

static Scan begin_scan(Vm *vm, const Code *clause) {
  Scan scan = {.clause = clause};
  examine(vm, &scan);
  return scan;
}

static void scan_on(Vm *vm, Scan *scan) {
  scan->previous = &scan->clause->bytecode[scan->pc];
  scan->pc = next_instruction(scan->clause, scan->pc);
  if (scan->pc < scan->clause->length)
    examine(vm, scan);
}

bool is_stop_point(Vm *vm, const Code *clause, uint32_t pc) {
  Scan scan = begin_scan(vm, clause);
  while (scan.pc < pc)
    scan_on(vm, &scan);
  return scan.is_point;
}

// Lines.

// The line that the instruction gives code to, in this source; or 0.
static uint32_t line_of(const Scan *scan, SourceId source) {
  Position position = scan->clause->info[scan->pc].position;
  bool counts = scan->is_point && scan->clause->bytecode[scan->pc] != OP_DEFINE;
  return counts && position_source(position) == source ? position_line(position) : 0;
}

// Jumps go backwards only to loops, so one pass finds what can be reached from outside the line.
bool begins_line(Vm *vm, const Code *clause, uint32_t pc) {
  SourceId source = position_source(clause->info[pc].position);
  uint32_t line = position_line(clause->info[pc].position);
  bool *is_reached = must_allocate((clause->length + 1) * sizeof *is_reached);
  is_reached[0] = true;
  Scan scan = begin_scan(vm, clause);
  for (; scan.pc < pc; scan_on(vm, &scan)) {
    const Word *instruction = &clause->bytecode[scan.pc];
    if (instruction[0] != OP_LOOP && (!is_reached[scan.pc] || line_of(&scan, source) == line))
      continue;
    is_reached[jump_target(instruction)] = true;
    if (instruction[0] != OP_JUMP && instruction[0] != OP_RETURN)
      is_reached[next_instruction(clause, scan.pc)] = true;
  }
  bool begins = is_reached[pc] && line_of(&scan, source) == line;
  free(is_reached);
  return begins;
}

void for_each_line_with_code(Vm *vm, const Code *clause, SourceId source,
                             void (*visit)(void *context, uint32_t line), void *context) {
  for (Scan scan = begin_scan(vm, clause); scan.pc < clause->length; scan_on(vm, &scan))
    if (line_of(&scan, source) > 0)
      visit(context, line_of(&scan, source));
}
