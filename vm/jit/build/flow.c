// The builder's control flow: branches, joins and loops.
#include "vm/jit/build/flow.h"

Guesses *new_guesses(Vm *vm, Code *clause) {
  Guesses *guesses = SCRATCH(vm, Guesses, 1);
  *guesses = (Guesses){clause, find_live_registers(vm, clause),
                       SCRATCH(vm, VariableGuess *, clause->length + 1),
                       SCRATCH(vm, Guesses *, clause->length), false};
  return guesses;
}

static Block *new_block(Builder *builder) {
  Block *block = SCRATCH(builder->vm, Block, 1);
  block->index = (uint32_t)builder->graph->blocks.count;
  SCRATCH_PUSH(builder->vm, builder->graph->blocks, block);
  return block;
}

void start_block(Builder *builder) {
  builder->path->block = new_block(builder);
}

void end_path(Builder *builder, Node *end) {
  builder->path->block->end = end;
  builder->path = NULL;
}

// A block without an end gets a jump. A branch has its second successor at once, so the edge that
// comes later is its first.
static void add_edge(Builder *builder, Block *from, Block *to) {
  if (!from->end)
    from->end = new_node(builder, IR_JUMP, 0, 0, NULL);
  from->successors[0] = to;
  SCRATCH_PUSH(builder->vm, to->predecessors, from);
}

static Path *copy_path(Builder *builder) {
  Path *copy = SCRATCH(builder->vm, Path, 1);
  *copy = *builder->path;
  size_t bytes = builder->clause->register_count * sizeof(Node *);
  copy->registers = scratch_grow(builder->vm, copy->registers, bytes, bytes);
  return copy;
}

void arrive(Builder *builder, JoinPoint *place) {
  SCRATCH_PUSH(builder->vm, place->arrivals, builder->path);
  builder->path = NULL;
}

void branch_if(Builder *builder, Node *node, JoinPoint *target) {
  if (is_constant(node)) {
    if (!counts_as_false(node->value))
      arrive(builder, target);
    return;
  }
  Block *from = builder->path->block;
  from->end = conditional(builder, IR_BRANCH, node);
  Path *not_taken = copy_path(builder);
  assume(builder, from->end, true);
  arrive(builder, target);

  builder->path = not_taken;
  assume(builder, from->end, false);
  start_block(builder);
  from->successors[1] = not_taken->block;
  SCRATCH_PUSH(builder->vm, not_taken->block->predecessors, from);
}

// Phis.

static Node *new_phi(Builder *builder, Block *block, Type type, bool is_unboxed) {
  Node *phi = new_node(builder, IR_PHI, type, 0, NULL);
  phi->unboxed = is_unboxed;
  SCRATCH_PUSH(builder->vm, block->phis, phi);
  return phi;
}

// Adds an input from the current path, in the phi's form.
static void add_input(Builder *builder, Node *phi, Node *value) {
  value = phi->unboxed ? unboxed(builder, value, IS_FLONUM) : boxed(builder, value);
  size_t bytes = phi->input_count * sizeof(Node *);
  phi->inputs = scratch_grow(builder->vm, phi->inputs, bytes, bytes + sizeof(Node *));
  phi->inputs[phi->input_count++] = value;
}

static Node *join_register(Builder *builder, const JoinPoint *place, Block *block, size_t index) {
  Node *first = place->arrivals.items[0]->registers[index];
  bool same = true;
  bool any_unboxed = false;
  Type type = 0;
  for (size_t i = 0; i < place->arrivals.count; i++) {
    builder->path = place->arrivals.items[i];
    const Node *value = builder->path->registers[index];
    same &= value == first;
    any_unboxed |= value->unboxed;
    type |= known_type(builder, value);
  }
  if (same)
    return first;
  Node *phi = new_phi(builder, block, type, any_unboxed && type == IS_FLONUM);
  for (size_t i = 0; i < place->arrivals.count; i++) {
    builder->path = place->arrivals.items[i];
    add_input(builder, phi, builder->path->registers[index]);
  }
  return phi;
}

void join_arrivals(Builder *builder, JoinPoint *place, Bits live) {
  if (place->arrivals.count == 0)
    return;
  if (builder->path)
    arrive(builder, place);
  Path *joined = builder->path = place->arrivals.items[0];
  bool is_straight =
      !joined->block->end && joined->block->index + 1 == builder->graph->blocks.count;
  if (place->arrivals.count == 1 && is_straight)
    return;
  Block *block = new_block(builder);
  FOR_EACH_BIT(index, live) {
    Node *value = join_register(builder, place, block, index);
    joined->registers[index] = value;
  }
  builder->path = joined;
  for (size_t i = 0; i < place->arrivals.count; i++) {
    const Path *path = place->arrivals.items[i];
    add_edge(builder, path->block, block);
    if (i > 0) {
      merge_facts(joined, path);
      merge_memory(builder, path);
    }
  }
  joined->block = block;
}

void join_at_instruction(Builder *builder) {
  JoinPoint *place = &builder->places[builder->pc];
  Bits live = builder->live[builder->pc];
  join_arrivals(builder, place, live);
  for (size_t i = 1; i < place->arrivals.count; i++) {
    Node *const *others = place->arrivals.items[i]->registers;
    for (uint32_t index = 0; index < builder->clause->register_count; index++) {
      if (!bits_have(live, index) && others[index] != builder->path->registers[index])
        builder->path->registers[index] = NULL;
    }
  }
}

// Loops.

// Checks the guess, and gives the type that the value then has.
static Type require_on_entry(Builder *builder, Node *value, Type required) {
  if (required == IS_FLONUM && known_type(builder, value) & required)
    unboxed(builder, value, IS_FLONUM);
  else if (known_type(builder, value) & required)
    checked(builder, value, required);
  return known_type(builder, value);
}

void begin_loop(Builder *builder, uint32_t place, uint32_t first, uint32_t count) {
  Vm *vm = builder->vm;
  uint32_t end = first + count;
  VariableGuess **guesses = &builder->guesses->loops[place];
  if (!*guesses)
    *guesses = SCRATCH(vm, VariableGuess, end);
  LoopHead *loop = builder->places[place].loop = SCRATCH(vm, LoopHead, 1);
  *loop = (LoopHead){new_block(builder),
                     &builder->clause->info[builder->pc],
                     first,
                     end,
                     *guesses,
                     SCRATCH(vm, Node *, end),
                     SCRATCH(vm, Type, end),
                     SCRATCH(vm, Type, end)};

  state_before(builder); // Of the values that enter, before phis take their registers.
  builder->attempt->pauses++;
  drop_dead_variables(builder, builder->pc);
  Node **registers = builder->path->registers;
  FOR_EACH_BIT(i, builder->live[builder->pc]) {
    Type type = require_on_entry(builder, registers[i], loop->guesses[i].required);
    if (i >= first) {
      type = builder->attempt->give_up ? IS_ANYTHING : type | loop->guesses[i].repeated;
      Node *phi = new_phi(builder, loop->block, type, type == IS_FLONUM);
      add_input(builder, phi, registers[i]);
      registers[i] = phi;
    }
    loop->values[i] = registers[i];
    loop->entering[i] = type;
  }
  add_edge(builder, builder->path->block, loop->block);
  builder->path->block = loop->block;
  forget_memory(builder);
  builder->state = NULL;
  add_node(builder, IR_POLL, 0, 0, NULL)->state = state_before(builder);
}

void repeat_loop(Builder *builder, LoopHead *loop, Node *const *values) {
  for (uint32_t i = 0; i < loop->end; i++) {
    Node *at_head = loop->values[i];
    if (!at_head)
      continue;
    Node *value = i < loop->first ? at_head : values[i - loop->first];
    Type type = known_type(builder, value);
    loop->repeated[i] |= type;
    // A value that does not fit leads to another attempt, so any input will do.
    if (i >= loop->first)
      add_input(builder, at_head, is_subtype(type, at_head->type) ? value : at_head);
  }
  add_edge(builder, builder->path->block, loop->block);
  loop->block->loop_end = builder->path->block;
  builder->path = NULL;
}

// A variable that is a number on each jump back is likely to have entered as one. That says less
// of other types: a list's walk, for one, may go round only with pairs and yet start with none.
static bool is_worth_requiring(const LoopHead *loop, uint32_t index) {
  Type type = loop->repeated[index];
  Type likely = IS_FIXNUM | IS_FLONUM;
  if (index < loop->first)
    likely |= IS_VECTOR | IS_STRING | IS_BYTEVECTOR | IS_CHAR | IS_PROCEDURE;
  return __builtin_popcount(type) == 1 && type & likely && type != loop->entering[index] &&
         !loop->guesses[index].settled && loop->info->failures == 0;
}

void review_guesses(Builder *builder, LoopHead *loop) {
  for (uint32_t i = 0; i < loop->end; i++) {
    VariableGuess *guess = &loop->guesses[i];
    Type repeated = loop->repeated[i];
    if (i >= loop->first && !is_subtype(repeated, loop->entering[i])) {
      *guess = (VariableGuess){.repeated = guess->repeated | repeated, .settled = true};
      builder->attempt->corrected = true;
    } else if (!builder->attempt->give_up && is_worth_requiring(loop, i)) {
      *guess = (VariableGuess){.required = repeated, .settled = true};
      builder->attempt->corrected = true;
    }
  }
}
