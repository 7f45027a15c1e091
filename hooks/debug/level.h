// Levels: the stops and errors that a debugger's user is looking at, and their frames.
//
// An error's level is only its continuation, so it holds no C frame, and any number of them cost an
// evaluation nothing. A stop's level runs inside the evaluation that it has stopped; see stops.h.
// A null level stands for the top, where nothing has stopped or failed. Nothing here collects.
#pragma once

#include "hooks/core/shown_frame.h"
#include "vm/api/run.h"

typedef struct Level {
  // The error; or for a stop, OUTCOME_RETURNED with the continuation. A stop's value is the call of
  // a built-in that is about to be made, as a list; or the error object that is being raised; or
  // #f. Its values are roots.
  Outcome cause;
  size_t selected; // The number of the frame that expressions are evaluated in.
  size_t depth;    // From 1.
  // Roots; see level_scope.h.
  Value copies;
  Value defined;
  struct Level *outer;
  // The level whose frame the last expression here saw: this one, an outer one, or null.
  const struct Level *lender;
} Level;

static inline bool is_stop(const Level *level) {
  return level && level->cause.kind == OUTCOME_RETURNED;
}

Level *level_open(Vm *vm, Level *outer, const Outcome *cause);

// Frees the level, and gives the outer one.
Level *level_close(Vm *vm, Level *level);

// How many words beneath a frame belong to an evaluation that is stopped at this level or an outer
// one, and not to the frame's own.
size_t level_floor(Vm *vm, const Level *level, const Frame *frame);

// Walks the frames of a continuation, down to that floor.
ShownWalk level_walk(Vm *vm, const Level *level, Value continuation);

// Finds one of those frames by its number, or else the oldest. Returns false if there are none.
bool level_find_frame(Vm *vm, const Level *level, Value continuation, size_t number,
                      ShownFrame *shown);

// The call of a built-in or a foreign function that has no frame.
typedef struct FramelessCall {
  Value name;      // A symbol; or #f, if there is no such call.
  Value arguments; // A list; or #f, if they are not known.
} FramelessCall;

// The call that has failed at the level, or that is about to be made there.
FramelessCall level_frameless_call(Vm *vm, const Level *level);

// The built-in that newest_tail_callers() wants for the frames of a level's cause, or #f.
Value frameless_builtin(const Outcome *cause);
