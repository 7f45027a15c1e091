// A clause's landmarks are in the order that they were made: a test comes after what is in it.
#include "vm/front/compile/landmarks.h"

#include "vm/exec/frame.h"
#include "vm/exec/source/source.h"

Surroundings outermost_surroundings(Vm *vm, const Ast *lambda) {
  bool is_users = position_is_user(vm, lambda->position);
  return (Surroundings){.evaluated_at = is_users ? user_position(vm) : NO_POSITION};
}

static bool is_written(const Emitter *emitter, const Surroundings *around, Position position) {
  return position != around->evaluated_at && position_is_user(emitter->vm, position);
}

static bool on_one_line(Position one, Position other) {
  return position_source(one) == position_source(other) &&
         position_line(one) == position_line(other);
}

void mark_clause(Emitter *emitter, Surroundings *around, const Ast *lambda) {
  around->repeats = lambda->lambda.origin != ORIGIN_USER;
  if (around->repeats || !is_written(emitter, around, lambda->position))
    return;
  ARRAY_PUSH(emitter->clause->landmarks, (Landmark){LANDMARK_PROCEDURE, lambda->position, 0, 0});
  around->marked = lambda->position;
}

// Whether the latest landmark is another expression on this line, and control comes straight on.
static bool follows_on_its_line(const Emitter *emitter, Position position) {
  const Code *clause = emitter->clause;
  if (clause->landmarks.count == 0)
    return false;
  const Landmark *latest = &clause->landmarks.items[clause->landmarks.count - 1];
  return latest->kind == LANDMARK_EXPRESSION && latest->start >= emitter->last_label &&
         latest->position != position && on_one_line(latest->position, position);
}

static void mark_form(Emitter *emitter, Surroundings *around, Position position) {
  if (!is_written(emitter, around, position) || position == around->marked ||
      position == around->plumbing || (on_one_line(position, around->marked) && !around->repeats))
    return;
  if (around->repeats || !follows_on_its_line(emitter, position))
    ARRAY_PUSH(emitter->clause->landmarks,
               (Landmark){LANDMARK_EXPRESSION, position, here(emitter), here(emitter)});
  around->marked = position;
  around->repeats = false;
}

// Making a procedure is not running it: its line belongs to its calls. Nor does a name count each
// time that a built-in macro repeats it, as `define-record-type` does.
void mark_expression(Emitter *emitter, Surroundings *around, const Ast *tree) {
  const Ast *value = tree->kind == AST_DEFINE ? tree->global.value : tree;
  if (value->kind == AST_LAMBDA ||
      (tree->kind == AST_GLOBAL && on_one_line(tree->position, around->plumbing)))
    return;
  mark_form(emitter, around, tree->outermost);
  mark_form(emitter, around, tree->written);
  if (value->kind == AST_CALL && value->written == NO_POSITION)
    around->plumbing = value->position;
}

void drop_empty_marks(Emitter *emitter, size_t first) {
  Code *clause = emitter->clause;
  if (first < clause->landmarks.count && clause->landmarks.items[first].start == here(emitter))
    clause->landmarks.count = first;
}

void mark_test(Emitter *emitter, const Surroundings *around, const Ast *choice, const Ast *test,
               LandmarkKind kind, uint32_t start) {
  Position position = test->outermost != NO_POSITION ? test->outermost : choice->position;
  if (choice->is_choice && start < here(emitter) && is_written(emitter, around, position))
    ARRAY_PUSH(emitter->clause->landmarks, (Landmark){kind, position, start, here(emitter)});
}
