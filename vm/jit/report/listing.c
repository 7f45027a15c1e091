// A unit's IR, kept after its graph is gone. It is packed into words, since it is kept for every
// unit and shown for few.
//
// Each node is a Line, then its `number`, then a word for each input: a value that does not move,
// or a Reference.
#include "vm/io/print.h"
#include "vm/jit/unit/unit.h"
#include "vm/object/scratch_text.h"

#include <ctype.h>
#include <inttypes.h>

typedef struct Line {
  Position position;
  uint32_t id; // Of the block, for IR_CONSTANT, which stands for a block's start.
  uint32_t input_count;
  uint32_t successors[2];
  uint8_t operation;
  uint8_t detail; // The test, the shortcut or the linkage.
  bool negated;
} Line;

enum {
  LINE_WORDS = (sizeof(Line) + sizeof(uint64_t) - 1) / sizeof(uint64_t)
};

// No value has TAG_HEADER, so that marks a word as one of these.
typedef enum Reference {
  TO_NODE,
  TO_MOVABLE_OBJECT,
  TO_CODE
} Reference;

static uint64_t reference(Reference kind, uint64_t detail) {
  return detail << HEADER_LENGTH_SHIFT | kind << TAG_BITS | TAG_HEADER;
}

static uint64_t pack_input(const Node *input) {
  if (!is_constant(input))
    return reference(TO_NODE, input->id);
  if (can_be_collected(input->value))
    return reference(TO_MOVABLE_OBJECT, input->type);
  return input->type != type_of(input->value) ? reference(TO_CODE, 0) : input->value;
}

static void record_line(Unit *unit, Line line, uint64_t number) {
  uint64_t words[LINE_WORDS];
  memcpy(words, &line, sizeof line);
  for (size_t i = 0; i < COUNT_OF(words); i++)
    ARRAY_PUSH(unit->listing, words[i]);
  ARRAY_PUSH(unit->listing, number);
}

static void record_node(Unit *unit, const Block *block, const Node *node) {
  Line line = {origin_position(node->origin),
               node->id,
               node->input_count,
               .operation = node->operation,
               .detail = node->condition.test,
               .negated = node->condition.negated};
  for (size_t i = 0; i < COUNT_OF(line.successors) && block->successors[i]; i++)
    line.successors[i] = block->successors[i]->index;
  record_line(unit, line, node->value);
  for (uint32_t i = 0; i < node->input_count; i++)
    ARRAY_PUSH(unit->listing, pack_input(node->inputs[i]));
}

void listing_record(Unit *unit, const Graph *graph) {
  for (size_t i = 0; i < graph->blocks.count; i++) {
    const Block *block = graph->blocks.items[i];
    record_line(unit, (Line){.id = block->index, .operation = IR_CONSTANT},
                block->loop_end != NULL);
    for (size_t j = 0; j < block->phis.count; j++)
      record_node(unit, block, block->phis.items[j]);
    for (size_t j = 0; j < block->nodes.count; j++)
      record_node(unit, block, block->nodes.items[j]);
    record_node(unit, block, block->end);
  }
}

// Writing.

static void write_operation(Sink *out, Operation operation) {
  static const char *const names[] = {
#define X(operation, flags) #operation,
      OPERATIONS(X)
#undef X
  };
  for (const char *letter = names[operation]; *letter; letter++)
    sink_write(out, &(char){(char)(*letter == '_' ? '-' : tolower(*letter))}, 1);
}

static void write_detail(Sink *out, const Line *line, uint64_t number) {
  static const char *const tests[] = {
      "is",      "eq",     "same",   "less",          "below",  "odd",    "float<",
      "float<=", "float=", "number", "exact-integer", "record", "accepts"};
  _Static_assert(COUNT_OF(tests) == TEST_ACCEPTS + 1, "each Test has a name");
  static const char *const shortcuts[] = {
#define X(shortcut, name) name,
      SHORTCUTS(X)
#undef X
  };
  static const char *const linkages[] = {"unknown", "direct", "built-in", "unprobed"};
  switch (line->operation) {
  case IR_TEST:
  case IR_GUARD:
  case IR_BRANCH:
    sink_printf(out, " %s%s", line->negated ? "not " : "", tests[line->detail]);
    if (line->detail == TEST_TYPE)
      sink_printf(out, " <%s>", type_name((Type)number));
    break;
  case IR_GENERIC:
    sink_printf(out, " %s", shortcuts[line->detail]);
    break;
  case IR_CALL:
  case IR_TAIL_CALL:
    sink_printf(out, " %s", linkages[line->detail]);
    break;
  case IR_ALLOCATE:
    sink_printf(out, " %s", number ? object_layouts[header_type(number)].name : "pair");
    break;
  case IR_LOAD_GLOBAL:
  case IR_STORE_GLOBAL:
    sink_printf(out, " %s",
                bounded_text(out->vm, ((Global *)(uintptr_t)number)->name, NAME_COLUMNS));
    break;
  case IR_PARAMETER:
  case IR_LOAD:
  case IR_STORE:
    sink_printf(out, " [%" PRId64 "]", (int64_t)number);
    break;
  default:
    break;
  }
}

static void write_input(Sink *out, uint64_t word) {
  if (tag_of(word) != TAG_HEADER)
    sink_printf(out, " %s", bounded_text(out->vm, word, NAME_COLUMNS));
  else if ((word & LOW_BYTE) == reference(TO_NODE, 0))
    sink_printf(out, " v%zu", header_length(word));
  else
    sink_printf(out, " <%s>",
                word == reference(TO_CODE, 0) ? "code" : type_name(header_length(word)));
}

// Returns the next line.
static const uint64_t *write_line(Sink *out, const Line *line, const uint64_t *words) {
  uint64_t number = *words++;
  if (line->operation == IR_CONSTANT) {
    sink_printf(out, "b%u:%s", line->id, number ? " loop" : "");
    return words;
  }
  if (line->operation == IR_CALL || line->operation == IR_GENERIC ||
      !(operation_flags[line->operation] & EFFECT))
    sink_printf(out, "v%u = ", line->id);
  write_operation(out, line->operation);
  write_detail(out, line, number);
  for (uint32_t i = 0; i < line->input_count; i++)
    write_input(out, *words++);
  if (line->operation == IR_JUMP || line->operation == IR_BRANCH)
    sink_printf(out, " -> b%u", line->successors[0]);
  if (line->operation == IR_BRANCH)
    sink_printf(out, " else b%u", line->successors[1]);
  return words;
}

void listing_describe(Vm *vm, const Unit *unit, UnitDescription *description) {
  const uint64_t *next = unit->listing.items;
  while (next < unit->listing.items + unit->listing.count) {
    Line line;
    memcpy(&line, next, sizeof line);
    Sink out = scratch_sink(vm);
    next = write_line(&out, &line, next + LINE_WORDS);
    SCRATCH_PUSH(vm, description->ir,
                 (IrOperation){line.operation == IR_CONSTANT, line.position, sink_text(&out)});
  }
}
