// Queries: `(SUBJECT CONDITION...)` selects the rows of a subject that meet every condition.
// docs/query.md describes the language. A query is data: no part of it is ever evaluated.
//
// All of this lives in scratch memory, so nothing may collect between parsing and printing.
#pragma once

#include "profiler/query/subjects.h"
#include "vm/api/values.h"

enum {
  MAX_QUERY_DEPTH = 64,
  MAX_QUERY_TERMS = 1000, // Conditions and their operands.
};

typedef enum ConditionKind {
  CONDITION_AND,
  CONDITION_OR,
  CONDITION_NOT,
  CONDITION_COMPARE,  // Each operand stands to the next in an Order of the set `orderings`.
  CONDITION_IS,       // The field is one of the operands.
  CONDITION_CONTAINS, // It holds one of them.
} ConditionKind;

typedef struct QueryOperand {
  size_t field; // Or NO_FIELD, for a number or a text.
  double number;
  const char *text;
} QueryOperand;

typedef struct QueryTest {
  ConditionKind kind;
  unsigned orderings;
  size_t field;
  ARRAY(struct QueryTest *) parts;
  ARRAY(QueryOperand) operands;
  const bool *named; // While it runs: whether it holds for each procedure, or for each link.
} QueryTest;

typedef struct Query {
  const Subject *subject;
  QueryTest *condition;
} Query;

typedef struct Operator {
  const char *name;
  ConditionKind kind;
  unsigned orderings;
  const char *operands; // For help and errors.
  const char *summary;
} Operator;

extern const Operator query_operators[]; // Ends with a null name.

// Reads a source that holds one query. A fault raises an error with its place and the nearest name.
Query parse_query(Vm *vm, SourceId source);

typedef struct Answer {
  const Subject *subject;
  Dataset dataset;
  ARRAY(uint32_t) rows;      // That meet the conditions.
  ARRAY(const char *) notes; // Sentences on why they may be fewer than was hoped.
} Answer;

Answer run_query(Vm *vm, Query query, const Profile *profile);

// Each prints at most `limit` rows: as a table with a total, or as a JSON array of objects.
// For a table, 0 asks for a screenful at a terminal, or else all.
void print_answer(Vm *vm, const Answer *answer, Port *port, size_t limit);
void print_answer_as_json(Vm *vm, const Answer *answer, Port *port, size_t limit);
