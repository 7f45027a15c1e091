// Choosing the frames that users see, and finding their variables.
#include "hooks/core/shown_frame.h"

#include "vm/api/code.h"
#include "vm/api/eval.h"
#include "vm/api/values.h"

// Choosing frames.

Code *shown_procedure(Vm *vm, Code *code) {
  code = code_owner(code);
  if (code->origin == ORIGIN_USER)
    return code;
  if (code->origin == ORIGIN_TOPLEVEL)
    return position_is_user(vm, code->position) ? code : NULL;
  while (code->parent && code->parent->name != VALUE_FALSE)
    code = code->parent->first_clause;
  return code->name != VALUE_FALSE && !code_is_internal(code) ? code : NULL;
}

// Whether `older` is the same call of a procedure as `inner`, which runs a lambda inside it.
static bool encloses(const Frame *older, const Frame *inner) {
  const Code *code = inner->code;
  if (code->origin == ORIGIN_WRAPPER)
    return code->position == frame_position(older) && code->parent == older->clause;
  return code->origin == ORIGIN_BUILTIN && code->parent == older->clause;
}

static void skip_hidden(Vm *vm, ShownWalk *walk, bool found) {
  walk->procedure = NULL;
  while (found && walk->frame.words_beneath >= walk->floor &&
         !(walk->procedure = shown_procedure(vm, walk->frame.code)))
    found = frame_older(vm, &walk->frame);
}

ShownWalk begin_shown_walk(Vm *vm, const Frame *newest, size_t floor) {
  ShownWalk walk = {.frame = *newest, .floor = floor};
  skip_hidden(vm, &walk, true);
  return walk;
}

bool next_shown_frame(Vm *vm, ShownWalk *walk, ShownFrame *shown) {
  if (!walk->procedure)
    return false;
  shown->number = walk->count++;
  shown->procedure = walk->procedure;
  shown->newest = walk->frame;
  do {
    shown->oldest = walk->frame;
    skip_hidden(vm, walk, frame_older(vm, &walk->frame));
  } while (walk->procedure && encloses(&walk->frame, &shown->oldest));
  return true;
}

// A top-level form goes on to the next one with code that is in no file.
Position shown_position(Vm *vm, const ShownFrame *shown) {
  Position position = frame_position(&shown->newest);
  return position_is_user(vm, position) ? position : shown->procedure->position;
}

Value shown_arguments(Vm *vm, const ShownFrame *shown) {
  return shown->oldest.code == shown->procedure ? frame_arguments(vm, &shown->oldest) : VALUE_FALSE;
}

// Variables.

static const char in_native_code[] = "its frame is in native code; --jit=off would allow it";
static const char in_closure[] = "the program never assigns it, so a closure has its own copy";
static const char in_code[] = "the program never assigns it, so its value is part of the code";

ShownVariable *find_variable(ShownVariables variables, Value name) {
  for (size_t i = 0; i < variables.count; i++)
    if (variables.items[i].name == name)
      return &variables.items[i];
  return NULL;
}

// An inner variable replaces one that it shadows, or that it is the captured copy of.
static void add_variable(Vm *vm, ShownVariables *variables, ShownVariable variable) {
  if (!is_symbol(variable.name) || is_internal_name(variable.name))
    return;
  if (is_box(variable.box))
    variable.value = as_box(variable.box)->value;
  if (variable.value == VALUE_UNBOUND) // Its definition has yet to run.
    return;
  ShownVariable *outer = find_variable(*variables, variable.name);
  if (outer)
    *outer = variable;
  else
    SCRATCH_PUSH(vm, *variables, variable);
}

// Those that a clause has without a register: its constants, its own name, and what it captured.
static void add_outer_variables(Vm *vm, ShownVariables *variables, const Code *clause,
                                Value closure) {
  const Code *code = clause->first_clause;
  for (size_t i = 0; i < clause->constant_names.count; i++) {
    const ConstantName *constant = &clause->constant_names.items[i];
    Value value = clause->constants.items[constant->index];
    add_variable(vm, variables,
                 (ShownVariable){constant->name, value, .is_helper = is_procedure(value),
                                 .refusal = in_code});
  }
  bool is_known = is_procedure(closure);
  if (is_known && code->parent && code->parent->origin != ORIGIN_TOPLEVEL)
    add_variable(vm, variables,
                 (ShownVariable){code->name, closure, .is_helper = true, .refusal = in_code});
  for (size_t i = 0; i < code->free_names.count; i++) {
    Value value = is_known ? as_closure(closure)->free[i] : VALUE_OPTIMIZED_OUT;
    add_variable(vm, variables,
                 (ShownVariable){code->free_names.items[i], value, .box = value,
                                 .refusal = is_known ? in_closure : in_native_code});
  }
}

static bool may_be_captured(const Frame *frame, const LocalName *local) {
  for (uint32_t pc = local->start; pc < frame->pc; pc = next_instruction(frame->clause, pc)) {
    const Word *instruction = &frame->clause->bytecode[pc];
    for (Word i = 0; instruction[0] == OP_CLOSURE && i < instruction[CALL_COUNT]; i++)
      if (instruction[CALL_ARGUMENTS + i] == local->index)
        return true;
  }
  return false;
}

static ShownVariable local_variable(Vm *vm, const Frame *frame, const LocalName *local) {
  ShownVariable variable = {local->name, frame_local(vm, frame, local), .frame = frame,
                            .index = local->index};
  // A box that native code never made is made anew each time that it is read.
  Value box = local->boxed ? frame_register(vm, frame, local->index) : VALUE_FALSE;
  if (is_box(box) && box == frame_register(vm, frame, local->index))
    variable.box = box;
  else if (local->is_constant)
    variable.refusal = in_code;
  else if (may_be_captured(frame, local))
    variable.refusal = in_closure;
  else if (frame->origin || local->boxed)
    variable.refusal = in_native_code;
  return variable;
}

static void add_variables_of(Vm *vm, ShownVariables *variables, const Frame *frame) {
  add_outer_variables(vm, variables, frame->clause, frame_register(vm, frame, 0));
  for (size_t i = 0; i < frame->clause->locals.count; i++) {
    const LocalName *local = &frame->clause->locals.items[i];
    if (local->start <= frame->pc && frame->pc < local->end)
      add_variable(vm, variables, local_variable(vm, frame, local));
  }
}

ShownVariables frame_variables(Vm *vm, const ShownFrame *shown) {
  ARRAY(Frame) frames = {0};
  for (Frame frame = shown->newest; !is_same_frame(&frame, &shown->oldest);
       frame_older(vm, &frame)) {
    if (shown_procedure(vm, frame.code))
      SCRATCH_PUSH(vm, frames, frame);
  }
  SCRATCH_PUSH(vm, frames, shown->oldest);
  ShownVariables variables = {0};
  while (frames.count > 0)
    add_variables_of(vm, &variables, &frames.items[--frames.count]);
  return variables;
}

// A clause begins by moving each parameter that it assigns into a box, which then has the name.
Value parameter_name(const Code *clause, uint32_t index) {
  for (uint32_t pc = 0; clause->bytecode[pc] == OP_BOX; pc = next_instruction(clause, pc))
    if (clause->bytecode[pc + 2] == index)
      index = clause->bytecode[pc + 1];
  for (size_t i = 0; i < clause->locals.count; i++)
    if (clause->locals.items[i].index == index)
      return clause->locals.items[i].name;
  return VALUE_FALSE;
}

ShownVariables call_variables(Vm *vm, Value procedure, Value arguments) {
  ShownVariables variables = {0};
  Code *code = procedure_code(procedure);
  if (code->origin != ORIGIN_USER)
    return variables;
  const Code *clause = code_clause_for(code, list_length(arguments));
  add_outer_variables(vm, &variables, clause, procedure);
  for (uint32_t index = 1; index <= clause->required + clause->has_rest; index++) {
    bool is_rest = index > clause->required;
    Value value = is_rest ? arguments : car(arguments);
    add_variable(
        vm, &variables,
        (ShownVariable){parameter_name(clause, index), value, .refusal = "it is not bound yet"});
    if (!is_rest)
      arguments = cdr(arguments);
  }
  return variables;
}

ShownVariables closure_variables(Vm *vm, Value procedure) {
  ShownVariables variables = {0};
  for (const Code *clause = procedure_code(procedure); clause; clause = clause->next_clause)
    add_outer_variables(vm, &variables, clause, procedure);
  return variables;
}
