// The code that a profile ran: source text, bytecode, units of native code and the JIT's log. It
// is part of the model, so it is plain data, which a recording carries to another machine.
//
// All text is UTF-8, owned by the listings, and may hold any character but NUL.
#pragma once

#include "profiler/model/contexts.h"
#include "vm/base/position.h"
#include "vm/base/tier.h"

// An index that stands for nothing.
#define NO_INDEX UINT32_MAX

// In a profile, a Position's source is an index into `sources`, and one more. Sonde's own Scheme
// code has NO_POSITION.
typedef struct SourceText {
  char *name;
  char *text; // With \n alone ending lines.
} SourceText;

typedef struct BytecodeLine {
  uint32_t pc;
  Position position;
  char *opcode; // With the name of a built-in in C that it calls: "call car".
  char *text;   // The whole instruction, disassembled.
} BytecodeLine;

// The bytecode of one clause of a procedure.
typedef struct Clause {
  ProcedureId procedure;
  ARRAY(BytecodeLine) lines; // By rising pc.
} Clause;

typedef struct ContourLine {
  uint32_t depth; // 1 for a call that the unit's own procedure makes.
  ProcedureId procedure;
  uint32_t clause;   // Or NO_INDEX.
  Position position; // Of the call.
} ContourLine;

typedef struct ExitLine {
  uint32_t offset;
  Position position;
  char *condition; // Such as "`x` at demo.scm:3:18 was a fixnum, then something else".
} ExitLine;

typedef struct IrLine {
  Position position;
  char *text; // A block's label, "b2:", or an operation, which is indented.
} IrLine;

typedef struct MachineLine {
  uint32_t offset;
  uint32_t target;       // The offset that it jumps to within the unit, or NO_INDEX.
  ProcedureId procedure; // Whose code it is, after inlining.
  Position position;
  char *text;
} MachineLine;

// It never changes. What became of it, and how often each exit was taken, is in the log.
typedef struct UnitListing {
  uint32_t number; // As `,jit` shows it; never 0.
  ProcedureId procedure;
  uint32_t clause;
  Position loop; // Of the running loop that it enters, or NO_POSITION.
  uint32_t bytes;
  ARRAY(ContourLine) contour; // The inlined calls, in preorder.
  ARRAY(ExitLine) exits;
  ARRAY(IrLine) ir;
  ARRAY(MachineLine) machine_code; // By rising offset.
} UnitListing;

// Its unit may be missing from the listings: if that came before the run and was never sampled, or
// was too cold to list; or if the recording is cut short. Of the times that an exit was taken
// before the run, only the first is here.
typedef struct JitEvent {
  uint64_t time; // 0 if it came before the run.
  JitEventKind kind;
  ProcedureId procedure;
  uint32_t unit;  // Its number, or 0.
  uint32_t exit;  // For JIT_DEOPTIMIZED: an index into the unit's exits,
  uint64_t count; // and how many more times it was taken. An exit may have several events.
  char *reason;
} JitEvent;

// Each array only grows, and what is in it stays as it is.
typedef struct Listings {
  ARRAY(SourceText) sources; // But the text of one may grow, as that of <repl> does.
  ARRAY(Clause) clauses;
  ARRAY(UnitListing) units; // In no order.
  ARRAY(JitEvent) log;      // In order for each procedure.
} Listings;

void listings_free(Listings *listings);
