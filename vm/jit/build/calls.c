// Building calls: finding the callee, and then jumping to it, inlining it or calling it.
//
// An inlined procedure keeps its identity. Its nodes carry their origin, its frame states hold a
// frame for it just where the interpreter would have one, and a probe on it retires the unit.
#include "vm/exec/builtin.h"
#include "vm/exec/code_registry.h"
#include "vm/exec/probe.h"
#include "vm/exec/records.h"
#include "vm/jit/build/flow.h"
#include "vm/jit/unit/unit.h"

// Sizes are in words of bytecode; an instruction is about four.
enum {
  SMALL_WORDS = 160, // Inlined wherever it has been called.
  // Inlined where it is a closure made in this unit, or is given a procedure that is known.
  PROFITABLE_WORDS = 480,
  UNIT_WORDS = 1200, // The most that one unit inlines in all.
  // A recursive procedure is inlined in itself once, and further while the unit is within this
  // size. That pays most in deep recursion, whose returns the CPU cannot predict.
  UNROLLED_WORDS = 400,
  DISPATCH_DISCOUNT = 4, // The size of a dispatcher is divided by this.
  MAX_INLINE_DEPTH = 4,
  RAREST_CHOICE = 4, // One of several callees is inlined if it has had one call in this many.
  MAX_SPREAD_ARGUMENTS = 16,
};

static const InstructionInfo *info_of(const Builder *builder) {
  return &builder->clause->info[builder->pc];
}

static bool in_tail_position(const Builder *builder) {
  return is_tail_call(builder->clause->bytecode[builder->pc]) && !builder->keeps_frame;
}

void depend_on_code(Builder *builder, Code *code) {
  SCRATCH_PUSH(builder->vm, builder->graph->codes, code);
}

// Finding the callee.

static Code *known_code(const Builder *builder, const Node *procedure) {
  if (is_constant(procedure) && is_procedure(procedure->value))
    return procedure_code(procedure->value);
  if (procedure->operation == IR_ALLOCATE && procedure->type == IS_PROCEDURE)
    return (Code *)(uintptr_t)procedure->inputs[0]->value;
  for (; builder; builder = builder->outer) {
    if (procedure == builder->closure)
      return builder->clause->first_clause;
  }
  return NULL;
}

static Node *runs_code(Builder *builder, Node *procedure, Code *code) {
  Node *its_code = load(builder, procedure, OFFSET(Closure, code, TAG_CLOSURE));
  return test(builder, TEST_EQ, its_code, code_constant(builder, code));
}

// The code that a call will run, or null if that is unknown. A call that has only ever met one
// procedure is guessed to meet it again, and this emits the guard for that.
static Code *identify_callee(Builder *builder, Node *procedure) {
  const InstructionInfo *info = info_of(builder);
  Code *known = known_code(builder, procedure);
  if (known)
    return known;
  procedure = checked(builder, procedure, IS_PROCEDURE);
  bool always_fails = !(known_type(builder, procedure) & IS_PROCEDURE);
  if (always_fails || !info->callee || info[1].callee || info->failures > 0)
    return NULL;
  guard(builder, runs_code(builder, procedure, info->callee),
        "was always the same procedure, then another");
  return info->callee;
}

static Entry entry_for(const Code *callee, const CallSite *call) {
  return call->internal ? callee->unprobed_entry : callee->entry;
}

// The clause that the call runs, if it goes straight to bytecode; or null.
static Code *clause_for(Code *callee, const CallSite *call) {
  bool is_plain = callee && !callee->builtin && callee->entry != ENTRY_PROBED;
  return is_plain ? code_clause_for(callee, call->count) : NULL;
}

// `apply` and `call-with-values` are plain calls when the arguments can be counted.

static bool add_list(Builder *builder, NodeList *arguments, Node *list) {
  while (list->type == IS_PAIR && known_content(builder, list, 0) &&
         arguments->count < MAX_SPREAD_ARGUMENTS) {
    SCRATCH_PUSH(builder->vm, *arguments, known_content(builder, list, 0));
    list = known_content(builder, list, 1);
  }
  return list->type == IS_NULL;
}

static bool add_values(Builder *builder, NodeList *arguments, Node *result) {
  if (result->operation == IR_ALLOCATE && result->type == IS_VALUES) {
    for (uint32_t i = 0; i < result->input_count; i++)
      SCRATCH_PUSH(builder->vm, *arguments, result->contents[i]);
    return true;
  }
  // The number of values is unknown, so guess that it is the number that the consumer takes.
  const Code *consumer = known_code(builder, arguments->items[0]);
  bool may_be_several = known_type(builder, result) & IS_VALUES;
  if (may_be_several && (consumer->builtin || consumer->has_rest || consumer->next_clause ||
                         consumer->required > MAX_SPREAD_ARGUMENTS || !may_speculate(builder)))
    return false;
  uint32_t count = may_be_several ? consumer->required : 1;
  Node **values = checked_values(builder, result, count);
  for (uint32_t i = 0; i < count; i++)
    SCRATCH_PUSH(builder->vm, *arguments, values[i]);
  return true;
}

static bool spread_arguments(Builder *builder, Code *callee, CallSite *call) {
  bool is_apply = callee->builtin->intrinsic == INTRINSIC_APPLY;
  if ((!is_apply && callee->builtin->intrinsic != INTRINSIC_APPLY_VALUES) ||
      !known_code(builder, call->arguments[0]))
    return false;
  NodeList operands = {0};
  SCRATCH_PUSH(builder->vm, operands, call->arguments[0]);
  for (uint32_t i = 1; i + 1 < call->count; i++)
    SCRATCH_PUSH(builder->vm, operands, call->arguments[i]);
  if (!(is_apply ? add_list : add_values)(builder, &operands, call->arguments[call->count - 1]))
    return false;
  depend_on_code(builder, callee);
  *call = (CallSite){operands.items[0], operands.items + 1, .count = (uint32_t)operands.count - 1};
  return true;
}

// Real calls.

static Node *new_call(Builder *builder, Operation operation, Code *callee, const CallSite *call) {
  Node *node = new_node(builder, operation, IS_ANYTHING, 1 + call->count, call->arguments - 1);
  for (uint32_t i = 0; i < node->input_count; i++)
    node->inputs[i] = boxed(builder, node->inputs[i]);
  const Code *clause = clause_for(callee, call);
  const Graph *graph = builder->graph;
  if (clause && !clause->has_rest &&
      (clause->unit || (clause == graph->clause && !graph->enters_loop))) {
    node->linkage = LINK_DIRECT;
    node->unit = clause->unit;
  }
  if (callee && call->internal) {
    depend_on_code(builder, callee);
    if (callee->entry == ENTRY_PROBED)
      node->linkage = LINK_UNPROBED;
  }
  return node;
}

static Node *add_call(Builder *builder, Code *callee, const CallSite *call,
                      const FrameState *state) {
  Node *node = new_call(builder, IR_CALL, callee, call);
  node->state = state;
  builder->attempt->pauses++;
  SCRATCH_PUSH(builder->vm, builder->path->block->nodes, node);
  forget_memory(builder);
  return node;
}

static Node *call_builtin(Builder *builder, Code *callee, CallSite *call) {
  depend_on_code(builder, callee);
  Node *result = open_code(builder, callee, call);
  if (!result && builder->path) {
    result = add_call(builder, callee, call, state_during_call(builder));
    bool has_own_stub = callee->entry != ENTRY_PROBED &&
                        callee->native_entry != builder->vm->jit->stubs.builtin_entry;
    result->linkage = has_own_stub ? LINK_ENTRY : LINK_BUILTIN;
  }
  return result;
}

// A tail call inside an inlined body has no frame to reuse, so it is compiled as the call that was
// inlined. Any other leaves the unit.
static void build_tail_call(Builder *builder, Code *callee, const CallSite *call) {
  // A wrong count is reported from this frame, so it has to be found before the frame goes.
  if (callee && !code_accepts(callee, call->count)) {
    leave_for(builder, builder->pc);
    return;
  }
  if (!callee && call->count < ACCEPTED_COUNT_BITS) {
    Node *accepts = test(builder, TEST_ACCEPTS, boxed(builder, call->procedure), NULL);
    accepts->number = call->count;
    guard(builder, accepts, "had the wrong number of arguments");
  }
  if (builder->caller)
    build_return(builder, add_call(builder, callee, call, builder->caller));
  else
    end_path(builder, new_call(builder, IR_TAIL_CALL, callee, call));
}

// Tail calls that are jumps.

// A tail call is a jump back if it calls the very closure that its frame was made for, directly or
// through inlined tail calls. Gives the builder of that closure's clause, or null.
static Builder *find_repeated(Builder *builder, const Code *clause, const CallSite *call) {
  if (!in_tail_position(builder) || clause->has_rest)
    return NULL;
  bool closures_are_alike = clause->first_clause->free_names.count == 0;
  for (; builder; builder = builder->tail_caller ? builder->outer : NULL) {
    if (builder->clause == clause && (closures_are_alike || call->procedure == builder->closure) &&
        (builder->outer || !builder->graph->enters_loop))
      return builder;
  }
  return NULL;
}

// Jumps back to the start of `repeated`. If that has no loop head yet, this asks for another
// attempt at the graph, which will have one, and returns false.
static bool repeat(Builder *builder, Builder *repeated, const CallSite *call) {
  LoopHead *loop = repeated->places[repeated->clause->length].loop;
  if (loop) {
    count_call(builder, repeated->clause->first_clause);
    repeat_loop(builder, loop, call->arguments);
  } else if (!builder->attempt->give_up) {
    repeated->guesses->calls_itself = builder->attempt->corrected = true;
  }
  return loop != NULL;
}

// Inlining.

static bool passes_known_procedure(const Builder *builder, const CallSite *call) {
  for (uint32_t i = 0; i < call->count; i++) {
    if (known_code(builder, call->arguments[i]))
      return true;
  }
  return false;
}

static uint32_t inline_depth(const Builder *builder) {
  return builder->outer ? inline_depth(builder->outer) + 1 : 0;
}

// The same without the calls that only dispatch.
static uint32_t counted_depth(const Builder *builder) {
  return builder->outer ? counted_depth(builder->outer) + !builder->is_dispatch : 0;
}

static uint32_t counted_words(const Code *clause, const CallSite *call) {
  return call->is_dispatch ? clause->length / DISPATCH_DISCOUNT + 1 : clause->length;
}

static bool is_within_inlined(const Builder *builder, const Code *clause) {
  return builder->outer && (builder->clause == clause || is_within_inlined(builder->outer, clause));
}

static bool should_inline(const Builder *builder, const Code *clause, const CallSite *call) {
  bool is_cold = !(info_of(builder)->feedback & FEEDBACK_CALLED) && builder->vm->hot_warmth > 0;
  bool is_profitable =
      call->procedure->operation == IR_ALLOCATE || passes_known_procedure(builder, call);
  bool unrolls_again = !is_profitable && is_within_inlined(builder, clause);
  uint32_t words = counted_words(clause, call);
  return (!is_cold || (call->is_dispatch && builder->is_dispatch)) &&
         !(clause->first_clause->probes & ~PROBE_COUNT) && clause->origin != ORIGIN_TOPLEVEL &&
         words <= (is_profitable ? PROFITABLE_WORDS : SMALL_WORDS) &&
         builder->attempt->inlined_words + words <= (unrolls_again ? UNROLLED_WORDS : UNIT_WORDS) &&
         (call->is_dispatch || counted_depth(builder) < MAX_INLINE_DEPTH) &&
         call->count <= MAX_SPREAD_ARGUMENTS;
}

static Node **bind_parameters(Builder *builder, const Code *clause, const CallSite *call) {
  Node **registers = SCRATCH(builder->vm, Node *, clause->register_count);
  registers[0] = boxed(builder, call->procedure);
  for (uint32_t i = 0; i < clause->required; i++)
    registers[1 + i] = call->arguments[i];
  if (clause->has_rest) {
    Node *rest = constant(builder, VALUE_NULL);
    for (uint32_t i = call->count; i-- > clause->required;)
      rest = allocate(builder, 0, IS_PAIR, NODES(call->arguments[i], rest));
    registers[1 + clause->required] = rest;
  }
  return registers;
}

static Node *build_inline(Builder *builder, Code *clause, const CallSite *call) {
  Vm *vm = builder->vm;
  Guesses **guesses = &builder->guesses->inlined[builder->pc + call->choice];
  if (!*guesses || (*guesses)->clause != clause)
    *guesses = new_guesses(vm, clause);
  depend_on_code(builder, clause->first_clause);
  builder->attempt->inlined_words += counted_words(clause, call);
  SCRATCH_PUSH(vm, builder->graph->contour,
               (InlinedCall){clause, info_of(builder)->position, inline_depth(builder) + 1});

  bool tail = in_tail_position(builder);
  const FrameState *whole_caller =
      tail ? fullest_caller_state(builder) : whole_state_during_call(builder);
  Builder inner = {vm,
                   builder->graph,
                   builder->attempt,
                   clause,
                   *guesses,
                   .outer = builder,
                   .tail_caller = tail ? current_origin(builder) : NULL,
                   .caller = tail ? builder->caller : state_during_call(builder),
                   .whole_caller = whole_caller,
                   .entry_pauses = builder->attempt->pauses,
                   .is_dispatch = call->is_dispatch,
                   .returns = tail ? builder->returns : SCRATCH(vm, JoinPoint, 1),
                   .path = builder->path};
  Node **own_registers = builder->path->registers;
  if (!tail && branches_on_result(builder))
    *inner.returns =
        (JoinPoint){.tester = builder, .registers = own_registers, .pauses = inner.entry_pauses};
  inner.path->registers = bind_parameters(&inner, clause, call);
  build_body(&inner);
  builder->path = NULL;
  if (tail || inner.returns->arrivals.count == 0)
    return NULL;

  Bits result = bits_create(vm, 1);
  bits_add(result, 0);
  join_arrivals(builder, inner.returns, result);
  Node *value = builder->path->registers[0];
  builder->path->registers = own_registers;
  return value;
}

static Node *build_call_to(Builder *builder, Code *callee, CallSite *call);

// Generic functions.

static Node *call_dispatcher(Builder *builder, Node *dispatcher, CallSite *call) {
  *call = (CallSite){dispatcher, call->arguments, call->count, .is_dispatch = true};
  call->arguments[-1] = dispatcher;
  return build_call_to(builder, procedure_code(dispatcher->value), call);
}

static bool is_in_scheme(const Node *procedure) {
  return is_procedure(procedure->value) && !procedure_code(procedure->value)->builtin;
}

// An argument that has never been a plain number is guessed to be an instance, which the built-in
// would only pass on to its fallback. Gives null if there is no such argument.
static Node *likely_instance(const Builder *builder, const CallSite *call) {
  for (uint32_t i = 0; i < call->count && info_of(builder)->failures == 0; i++) {
    if (expected_type(builder, call, i) == IS_OTHER)
      return call->arguments[i];
  }
  return NULL;
}

static Node *call_with_fallback(Builder *builder, Code *callee, CallSite *call) {
  Value fallback = builtin_fallback(builder->vm, callee);
  if (fallback == VALUE_FALSE)
    return call_builtin(builder, callee, call);
  Node *instance =
      callee->builtin->intrinsic == INTRINSIC_IS_EQUAL ? NULL : likely_instance(builder, call);
  if (!instance) {
    Node *result = call_builtin(builder, callee, call);
    if (result && result->operation == IR_GENERIC)
      forget_memory(builder);
    return result;
  }
  depend_on_code(builder, callee);
  checked(builder, instance, IS_RECORD);
  builder->keeps_frame = true;
  Node *result = call_dispatcher(builder, constant(builder, fallback), call);
  builder->keeps_frame = false;
  return result;
}

// Chooses how to make a call. Frames must come and go just as in the interpreter, where a tail call
// gives up its frame unless it is to a plain built-in in a top-level variable.
static Node *build_call_to(Builder *builder, Code *callee, CallSite *call) {
  bool tail = in_tail_position(builder);
  if (callee && callee->probes)
    depend_on_code(builder, callee); // Removing the probes should speed the call up again.
  if (callee && is_generic(callee)) {
    Node *dispatcher = generic_field(builder, callee, GENERIC_DISPATCHER);
    if (is_in_scheme(dispatcher))
      return call_dispatcher(builder, dispatcher, call);
  }
  call->is_dispatch |= builder->is_dispatch && callee && callee->origin == ORIGIN_BUILTIN;
  if (callee && callee->builtin && code_accepts(callee, call->count)) {
    Entry entry = entry_for(callee, call);
    if (entry == ENTRY_CONTROL && spread_arguments(builder, callee, call))
      return build_call_to(builder, known_code(builder, call->procedure), call);
    if (entry != ENTRY_PROBED && (!tail || (entry == ENTRY_BUILTIN && call->to_global)))
      return call_with_fallback(builder, callee, call);
    // A record procedure that is open-coded either succeeds in place or leaves for the interpreter,
    // so nothing can see that the frame has stayed.
    bool is_on_records = is_record_procedure_code(callee);
    Node *result =
        entry == ENTRY_BUILTIN && is_on_records ? open_code(builder, callee, call) : NULL;
    if (result) {
      depend_on_code(builder, callee);
      return result;
    }
  }
  Code *clause = clause_for(callee, call);
  Builder *repeated = clause ? find_repeated(builder, clause, call) : NULL;
  if (repeated && repeat(builder, repeated, call))
    return NULL;
  if (clause && !repeated && should_inline(builder, clause, call))
    return build_inline(builder, clause, call);
  if (!tail)
    return add_call(builder, callee, call, state_during_call(builder));
  build_tail_call(builder, callee, call);
  return NULL;
}

// Calls that have met several procedures.

// Inlines the callee on a path of its own, if the procedure is that. `share` is how often it is.
static void build_choice(Builder *builder, Code *callee, CallSite call, double share) {
  const uint32_t next = next_instruction(builder->clause, builder->pc);
  const uint32_t pauses = builder->attempt->pauses;
  JoinPoint others = {0};
  Node *is_other = negate(builder, runs_code(builder, call.procedure, callee));
  builder->path->block->taken_share = 1 - share;
  branch_if(builder, is_other, &others);
  Node *result = builder->path ? build_call_to(builder, callee, &call) : NULL;
  if (builder->path) {
    if (builder->attempt->pauses != pauses)
      drop_dead_variables(builder, next);
    builder->path->registers[builder->clause->bytecode[builder->pc + CALL_RESULT]] = result;
    arrive(builder, &builder->places[next]);
  }
  builder->state = NULL;
  join_arrivals(builder, &others, builder->live[builder->pc]);
}

// This guesses nothing: any other procedure goes on to the call that is built next.
static void build_frequent_callees(Builder *builder, CallSite call) {
  const InstructionInfo *noted = info_of(builder);
  uint32_t total = 0;
  for (size_t i = 0; i <= NOTED_CALLEES; i++)
    total += noted[i].crossings;
  uint32_t left = total + 1;
  for (call.choice = 0; call.choice < NOTED_CALLEES && builder->path; call.choice++) {
    Code *callee = noted[call.choice].callee;
    uint32_t count = noted[call.choice].crossings;
    const Code *clause = clause_for(callee, &call);
    if (clause && count * RAREST_CHOICE >= total && should_inline(builder, clause, &call)) {
      build_choice(builder, callee, call, (double)count / left);
      left -= count;
    }
  }
}

Node *build_call(Builder *builder, const Word *instruction) {
  bool to_global = is_call_to_global(instruction[0]);
  Word target = instruction[CALL_TARGET];
  Node *procedure = to_global ? read_global(builder, global_operand(builder->clause, target))
                              : builder->path->registers[target];
  CallSite call = {procedure, gather_operands(builder, procedure, instruction) + 1,
                   instruction[CALL_COUNT], to_global,
                   .internal = is_internal_call(instruction[0])};
  Code *callee = identify_callee(builder, procedure);
  if (!callee && known_type(builder, procedure) == IS_PROCEDURE)
    build_frequent_callees(builder, call);
  return builder->path ? build_call_to(builder, callee, &call) : NULL;
}
