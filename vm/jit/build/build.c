// Turning each bytecode instruction into nodes.
#include "vm/exec/opcodes.h"
#include "vm/exec/probe.h"
#include "vm/jit/build/flow.h"

enum {
  MAX_ATTEMPTS = 8
};

void leave_for(Builder *builder, uint32_t pc) {
  Node *exit = new_node(builder, IR_EXIT, 0, 0, NULL);
  exit->state = state_at(builder, pc);
  end_path(builder, exit);
}

static void guard_bound(Builder *builder, Node *value) {
  Node *unbound = test(builder, TEST_EQ, boxed(builder, value), constant(builder, VALUE_UNBOUND));
  guard(builder, negate(builder, unbound), "read a variable that had no value yet");
}

// Variables.

static void depend_on_global(Builder *builder, Global *cell) {
  SCRATCH_PUSH(builder->vm, builder->graph->globals, cell);
}

Node *read_global(Builder *builder, Global *cell) {
  if (cell->value != VALUE_UNBOUND && !cell->assigned) {
    depend_on_global(builder, cell);
    return constant(builder, cell->value);
  }
  Node *value = load_global(builder, cell);
  if (cell->value == VALUE_UNBOUND) {
    depend_on_global(builder, cell);
    guard_bound(builder, value);
  }
  return value;
}

static void write_cell(Builder *builder, Global *cell, Node *value) {
  depend_on_global(builder, cell);
  store_global(builder, cell, value);
}

static void write_global(Builder *builder, Global *cell, Node *value) {
  if (cell->value == VALUE_UNBOUND || !cell->assigned) {
    leave_for(builder, builder->pc);
    return;
  }
  cell = cell->leader ? cell->leader : cell;
  write_cell(builder, cell, value);
  for (Global *follower = cell->first_follower; follower; follower = follower->next_follower)
    write_cell(builder, follower, value);
}

static int64_t free_offset(Word index) {
  return OFFSET(Closure, free, TAG_CLOSURE) + (int64_t)(index * sizeof(Value));
}

static Node *read_free(Builder *builder, Word index) {
  if (is_constant(builder->closure))
    return constant(builder, as_closure(builder->closure->value)->free[index]);
  Node *value = load(builder, builder->closure, free_offset(index));
  if (builder->closure->operation == IR_ALLOCATE || value->operation != IR_LOAD)
    return value;
  if (!builder->free_identities[index])
    builder->free_identities[index] = value;
  value->identity = builder->free_identities[index];
  return value;
}

static void write_free(Builder *builder, Node *closure, Word index, Node *value) {
  store(builder, closure, free_offset(index), value);
  if (closure->operation == IR_ALLOCATE)
    closure->contents[FIELD_COUNT(Closure) + index] = value;
}

Node *code_constant(Builder *builder, Code *code) {
  SCRATCH_PUSH(builder->vm, builder->graph->mentioned, code);
  Node *node = constant(builder, (uintptr_t)code);
  node->type = 0; // A pointer to code has the tag of a fixnum, but is no number.
  return node;
}

Node **gather_operands(Builder *builder, Node *first, const Word *instruction) {
  Node **operands = SCRATCH(builder->vm, Node *, 1 + instruction[CALL_COUNT]);
  operands[0] = first;
  for (Word i = 0; i < instruction[CALL_COUNT]; i++)
    operands[1 + i] = builder->path->registers[instruction[CALL_ARGUMENTS + i]];
  return operands;
}

static Node *build_closure(Builder *builder, const Word *instruction) {
  Code *code = builder->clause->children.items[instruction[CALL_TARGET]];
  Node **fields = gather_operands(builder, code_constant(builder, code), instruction);
  size_t count = 1 + instruction[CALL_COUNT];
  return allocate(builder, make_header(TYPE_CLOSURE, count), IS_PROCEDURE, count, fields);
}

// Instructions.

void count_call(Builder *builder, Code *code) {
  if (code->probes & PROBE_COUNT)
    add_node(builder, IR_COUNT, 0, 0, NULL)->counter =
        &code->calls[builder->attempt->counters++ % CALL_COUNTERS];
}

static void count_hit(Builder *builder, uint32_t index) {
  if (builder->path && builder->clause->info[index].probes)
    add_node(builder, IR_COUNT, 0, 0, NULL)->counter = &builder->clause->hits[index];
}

static void build_probes(Builder *builder) {
  unsigned points = builder->clause->info[builder->pc].probes;
  if (points & PROBE_INSTRUCTION) {
    leave_for(builder, builder->pc);
  } else if (points) {
    count_hit(builder, builder->pc);
    builder->counted = true;
  }
}

static void build_jump(Builder *builder, uint32_t target) {
  LoopHead *loop = builder->places[target].loop;
  if (target > builder->pc)
    arrive(builder, &builder->places[target]);
  else if (loop)
    repeat_loop(builder, loop, builder->path->registers + loop->first);
  else
    leave_for(builder, target); // A loop around the one entered gets a unit of its own.
}

// How often the branch has been taken. Each way counts one crossing more than it has had, so that
// neither is taken for impossible.
static double taken_share(const Builder *builder) {
  double taken = builder->clause->info[edge_index(builder->pc, true)].crossings + 1;
  return taken / (taken + builder->clause->info[edge_index(builder->pc, false)].crossings + 1);
}

// The taken edge is counted out of line, so that a probe which is never hit costs nothing.
static void build_conditional_jump(Builder *builder, Node *taken, uint32_t target) {
  uint32_t edge = edge_index(builder->pc, true);
  if (is_constant(taken) && !counts_as_false(taken->value)) {
    count_hit(builder, edge);
  } else if (!is_constant(taken) && builder->clause->info[edge].probes) {
    builder->path->block->taken_count = new_node(builder, IR_COUNT, 0, 0, NULL);
    builder->path->block->taken_count->counter = &builder->clause->hits[edge];
  }
  builder->path->block->taken_share = taken_share(builder);
  branch_if(builder, taken, &builder->places[target]);
  count_hit(builder, edge_index(builder->pc, false));
}

// Past a branch, the outcome of its test is known. The register gets that constant on each way out,
// so that the test never has to be turned into a boolean value.
static void build_branch(Builder *builder, const Word *instruction) {
  Word index = instruction[1];
  Node *tested = builder->path->registers[index];
  Node *is_false = negate(builder, tested);
  bool jumps_if = instruction[0] == OP_JUMP_IF_TRUE;
  if (tested->operation == IR_TEST)
    builder->path->registers[index] = constant(builder, make_boolean(jumps_if));
  build_conditional_jump(builder, jumps_if ? negate(builder, is_false) : is_false, instruction[2]);
  if (tested->operation == IR_TEST && builder->path)
    builder->path->registers[index] = constant(builder, make_boolean(!jumps_if));
}

// This reads the patched opcodes, which show both that nothing there has a probe and that `not` is
// still the built-in.
bool branches_on_result(const Builder *builder) {
  const Code *clause = builder->clause;
  Word result = clause->bytecode[builder->pc + CALL_RESULT];
  uint32_t pc = next_instruction(clause, builder->pc);
  const Word *next = &clause->patched[pc];
  if (next[0] == OP_NOT && next[CALL_RESULT] == result && next[CALL_ARGUMENTS] == result)
    next = &clause->patched[next_instruction(clause, pc)];
  return is_conditional_jump(next[0]) && next[1] == result;
}

// Takes the caller's branch on an inlined call's result right at one of the callee's returns, where
// the result is often a constant. The caller's builder is copied, since every return does this.
static void return_into_branch(Path *path, const JoinPoint *returns, Node *result) {
  Builder tester = *returns->tester;
  const Word *bytecode = tester.clause->bytecode;
  size_t bytes = tester.clause->register_count * sizeof(Node *);
  tester.path = path;
  path->registers = scratch_grow(tester.vm, returns->registers, bytes, bytes);
  if (tester.attempt->pauses != returns->pauses)
    drop_dead_variables(&tester, next_instruction(tester.clause, tester.pc));
  while (!is_conditional_jump(bytecode[tester.pc])) {
    path->registers[bytecode[tester.pc + CALL_RESULT]] = result;
    tester.pc = next_instruction(tester.clause, tester.pc);
    tester.state = NULL;
    if (!is_conditional_jump(bytecode[tester.pc]))
      result = build_call(&tester, &bytecode[tester.pc]);
  }
  build_branch(&tester, &bytecode[tester.pc]);
  if (tester.path)
    arrive(&tester, &tester.places[next_instruction(tester.clause, tester.pc)]);
}

void build_return(Builder *builder, Node *result) {
  if (!builder->caller) {
    end_path(builder, new_node(builder, IR_RETURN, 0, NODES(boxed(builder, result))));
  } else if (builder->returns->tester) {
    return_into_branch(builder->path, builder->returns, result);
    builder->path = NULL;
  } else {
    builder->path->registers[0] = result;
    arrive(builder, builder->returns);
  }
}

// Gives the value for the instruction's `d` operand, if it has one.
static Node *build_instruction(Builder *builder, const Word *word) {
  const Code *clause = builder->clause;
  Node **registers = builder->path->registers;
  const int64_t box_offset = OFFSET(Box, value, TAG_OBJECT);
  switch ((Opcode)word[0]) {
  case OP_CONSTANT:
    return constant(builder, clause->constants.items[word[2]]);
  case OP_MOVE:
    return registers[word[2]];
  case OP_FREE:
    return read_free(builder, word[2]);
  case OP_GLOBAL:
    return read_global(builder, global_operand(clause, word[2]));
  case OP_BOX:
    return allocate(builder, make_header(TYPE_BOX, 1), IS_OTHER, NODES(registers[word[2]]));
  case OP_UNBOX:
    return load(builder, registers[word[2]], box_offset);
  case OP_CLOSURE:
    return build_closure(builder, word);
  case OP_SET_GLOBAL:
    write_global(builder, global_operand(clause, word[1]), registers[word[2]]);
    break;
  case OP_DEFINE:
    leave_for(builder, builder->pc);
    break;
  case OP_SET_BOX:
    store(builder, registers[word[1]], box_offset, registers[word[2]]);
    break;
  case OP_SET_FREE:
    write_free(builder, registers[word[1]], word[2], registers[word[3]]);
    break;
  case OP_CHECK_BOUND:
    guard_bound(builder, registers[word[1]]);
    break;
  case OP_JUMP:
    build_jump(builder, word[1]);
    break;
  case OP_JUMP_IF_FALSE:
  case OP_JUMP_IF_TRUE:
    build_branch(builder, word);
    break;
  case OP_LOOP:
    begin_loop(builder, builder->pc, word[1], word[2]);
    break;
  case OP_RETURN:
    build_return(builder, registers[word[1]]);
    break;
  case OP_CALL:
  case OP_CALL_GLOBAL:
  case OP_CALL_INTERNAL:
  case OP_TAIL_CALL:
  case OP_TAIL_CALL_GLOBAL:
  case OP_TAIL_CALL_INTERNAL:
    return build_call(builder, word);
#define X(opcode, ...) case OP_##opcode:
    PRIMITIVES(X)
#undef X
  case OP_PROBE:
    UNREACHABLE(); // These are only ever patched in.
  }
  return NULL;
}

void build_body(Builder *builder) {
  Code *clause = builder->clause;
  builder->live = builder->guesses->live;
  builder->places = SCRATCH(builder->vm, JoinPoint, clause->length + 1);
  builder->free_identities = SCRATCH(builder->vm, Node *, clause->first_clause->free_names.count);
  builder->closure = builder->path->registers[0];
  if (builder->outer || !builder->graph->enters_loop)
    count_call(builder, clause->first_clause);
  if (builder->guesses->calls_itself)
    begin_loop(builder, clause->length, 1, clause->required);

  for (; builder->pc < clause->length; builder->pc = next_instruction(clause, builder->pc)) {
    builder->state = NULL;
    builder->counted = false;
    join_at_instruction(builder);
    if (builder->path)
      build_probes(builder);
    if (!builder->path)
      continue;
    const Word *instruction = &clause->bytecode[builder->pc];
    uint32_t pauses = builder->attempt->pauses;
    Node *result = build_instruction(builder, instruction);
    if (!builder->path)
      continue;
    if (builder->attempt->pauses != pauses && is_call(instruction[0]))
      drop_dead_variables(builder, next_instruction(clause, builder->pc));
    if (result)
      builder->path->registers[instruction[1]] = result;
  }
  for (uint32_t pc = 0; pc <= clause->length; pc++) {
    if (builder->places[pc].loop)
      review_guesses(builder, builder->places[pc].loop);
  }
}

// A running loop is entered like a procedure whose arguments are its frame's registers.
static void build_parameters(Builder *builder) {
  const Code *clause = builder->clause;
  builder->path = SCRATCH(builder->vm, Path, 1);
  builder->path->registers = SCRATCH(builder->vm, Node *, clause->register_count);
  start_block(builder);
  for (uint32_t i = 0; i < clause->info[builder->pc].registers; i++) {
    Node *parameter = add_node(builder, IR_PARAMETER, i == 0 ? IS_PROCEDURE : IS_ANYTHING, 0, NULL);
    parameter->number = i;
    builder->path->registers[i] = parameter;
  }
}

Graph *build_graph(Vm *vm, Code *clause, uint32_t pc, bool enters_loop) {
  Guesses *guesses = new_guesses(vm, clause);
  Graph *graph = SCRATCH(vm, Graph, 1);
  for (int attempts = 1;; attempts++) {
    *graph = (Graph){.vm = vm, .clause = clause, .enters_loop = enters_loop};
    BuildAttempt attempt = {.give_up = attempts >= MAX_ATTEMPTS};
    Builder builder = {vm, graph, &attempt, clause, guesses, .pc = pc};
    graph->entry = current_origin(&builder);
    build_parameters(&builder);
    build_body(&builder);
    if (!attempt.corrected)
      return graph;
  }
}
