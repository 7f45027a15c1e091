// The code that a profile ran, as in profiler/model/listings.h. The lines of all clauses, or of all
// units, lie end to end in one table; each owner has its span of rows.

/** @import { Columns, Position } from "viewer/columns.js" */
/** @import { Procedure } from "viewer/profile.js" */

/** @typedef {{first: number, end: number}} Span */

/** @typedef {{id: number, procedure: Procedure, lines: Span}} Clause */

/**
 * @typedef {object} Unit
 * @property {number} number
 * @property {Procedure} procedure
 * @property {Position} loop Of the running loop that it enters, if any.
 * @property {number} bytes
 * @property {Span} contour
 * @property {Span} exits
 * @property {Span} ir
 * @property {Span} machine
 * @property {JitEvent[]} log What happened to it.
 */

/**
 * @typedef {object} JitEvent
 * @property {number} time 0 if it came before the run.
 * @property {string} kind "compiled", "refused", "deoptimised" or "retired".
 * @property {Procedure} procedure
 * @property {number} unit
 * @property {number} exit
 * @property {number} count
 * @property {string} reason
 */

export const NO_INDEX = 0xffffffff;

/** @param {ArrayLike<number>} counts */
function spans(counts) {
  let end = 0;
  return Array.from(counts, (count) => ({ first: end, end: (end += count) }));
}

/** @param {Span} span */
export function rowsOf({ first, end }) {
  return Array.from({ length: end - first }, (_, i) => first + i);
}

/**
 * @param {Columns} columns
 * @param {Procedure[]} procedures
 * @returns {JitEvent[]}
 */
function readLog(columns, procedures) {
  const kinds = columns.texts("jitKinds.name").list();
  return Array.from(columns.numbers("log.time"), (time, row) => ({
    time,
    kind: kinds[columns.numbers("log.kind")[row]],
    procedure: procedures[columns.numbers("log.procedure")[row]],
    unit: columns.numbers("log.unit")[row],
    exit: columns.numbers("log.exit")[row],
    count: columns.numbers("log.count")[row],
    reason: columns.texts("log.reason").at(row),
  }));
}

/**
 * A unit that only the log tells of. It has no bytes.
 * @param {JitEvent} event
 * @returns {Unit}
 */
function unlisted({ unit: number, procedure }) {
  const none = { first: 0, end: 0 };
  const code = { contour: none, exits: none, ir: none, machine: none };
  return { number, procedure, loop: { source: 0, line: 0, column: 0 }, bytes: 0, ...code, log: [] };
}

/**
 * By number, and in the order of their numbers.
 * @param {Columns} columns
 * @param {Procedure[]} procedures
 * @param {JitEvent[]} log
 */
function readUnits(columns, procedures, log) {
  const [contour, exits, ir, machine] = ["contour", "exits", "ir", "machine"].map((name) =>
    spans(columns.numbers(`units.${name}`)),
  );
  /** @type {Unit[]} */
  const list = Array.from(columns.numbers("units.number"), (number, row) => ({
    number,
    procedure: procedures[columns.numbers("units.procedure")[row]],
    loop: columns.positions("units.loop").at(row),
    bytes: columns.numbers("units.bytes")[row],
    contour: contour[row],
    exits: exits[row],
    ir: ir[row],
    machine: machine[row],
    log: [],
  }));
  const units = new Map(list.map((unit) => [unit.number, unit]));
  for (const event of log)
    if (event.unit > 0 && event.time > 0 && !units.has(event.unit))
      units.set(event.unit, unlisted(event));
  for (const event of log) units.get(event.unit)?.log.push(event);
  return new Map([...units].sort((a, b) => a[0] - b[0]));
}

/**
 * @param {Columns} columns
 * @param {Procedure[]} procedures
 */
export function readListings(columns, procedures) {
  /** @param {string} table */
  const lines = (table) => ({
    position: columns.positions(`${table}.position`),
    text: columns.texts(`${table}.text`),
  });
  const log = readLog(columns, procedures);
  return {
    // A position's source is an index into these, and one more.
    sources: { name: columns.texts("sources.name"), text: columns.texts("sources.text") },
    /** @type {Clause[]} */
    clauses: spans(columns.numbers("clauses.lines")).map((span, id) => ({
      id,
      procedure: procedures[columns.numbers("clauses.procedure")[id]],
      lines: span,
    })),
    units: readUnits(columns, procedures, log),
    log,
    bytecode: { ...lines("bytecode"), pc: columns.numbers("bytecode.pc") },
    contours: {
      depth: columns.numbers("contours.depth"),
      procedure: columns.numbers("contours.procedure"),
      position: columns.positions("contours.position"),
    },
    exits: lines("exits"),
    ir: lines("ir"),
    machine: {
      ...lines("machine"),
      offset: columns.numbers("machine.offset"),
      target: columns.numbers("machine.target"),
    },
  };
}

/**
 * How often these events say that side exits were taken during the run.
 * @param {JitEvent[]} log
 */
export function deoptimisations(log) {
  const taken = log.filter(({ kind, time }) => kind === "deoptimised" && time > 0);
  return taken.reduce((sum, { count }) => sum + count, 0);
}

/** @param {Unit} unit */
export function retirement(unit) {
  return unit.log.find((event) => event.kind === "retired");
}
