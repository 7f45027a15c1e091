// The profile model of profiler/model/profile.h, as the page holds it: objects for what there are
// thousands of, and columns for what there may be millions of. Nothing in it ever changes.

import { readHeap } from "viewer/heap.js";
import { readListings } from "viewer/listings.js";

/** @import { Columns, Position } from "viewer/columns.js" */

/**
 * @typedef {object} Procedure
 * @property {number} id Its index.
 * @property {string} kind "user", "built-in", "foreign", "top-level", "runtime" or "wait".
 * @property {string} name A `lambda` has its line added.
 * @property {string} path The name after those of the procedures around it.
 * @property {string} file Empty if it has none.
 * @property {Position} position
 * @property {number} calls NaN unless they were counted.
 */

/** @typedef {ReturnType<typeof readProfile>} Profile */

// In the order of ProcedureKind.
const PROCEDURE_KINDS = ["user", "built-in", "foreign", "top-level", "runtime", "wait"];

/** @param {Columns} columns */
function readRun(columns) {
  /** @param {string} name */
  const number = (name) => columns.numbers(`run.${name}`)[0];
  /** @param {string} name */
  const text = (name) => columns.texts(`run.${name}`).at(0);
  return {
    title: text("title"),
    damage: text("damage"),
    mode: text("mode"),
    clock: text("clock"),
    startedAt: number("startedAt"),
    elapsed: number("elapsed"),
    lostSamples: number("lostSamples"),
    hz: number("hz"),
    deliveredHz: number("deliveredHz"),
    truncated: number("truncated") !== 0,
    counted: number("counted") !== 0,
  };
}

/**
 * @param {Columns} columns
 * @param {boolean} counted
 * @returns {Procedure[]}
 */
function readProcedures(columns, counted) {
  return columns
    .texts("procedures.name")
    .list()
    .map((name, id) => {
      const kind = PROCEDURE_KINDS[columns.numbers("procedures.kind")[id]];
      const position = columns.positions("procedures.position").at(id);
      const hasCalls = counted && (kind === "user" || kind === "foreign");
      return {
        id,
        kind,
        name: name === "lambda" && position.line > 0 ? `lambda@${position.line}` : name,
        path: columns.texts("procedures.path").at(id),
        file: columns.texts("procedures.file").at(id),
        position,
        calls: hasCalls ? columns.numbers("procedures.calls")[id] : NaN,
      };
    });
}

/**
 * The columns of numbers that have these names in one table.
 * @template {string} Name
 * @param {Columns} columns
 * @param {string} table
 * @param {Name[]} names
 */
function numberTable(columns, table, names) {
  const entries = names.map((name) => [name, columns.numbers(`${table}.${name}`)]);
  return /** @type {Record<Name, import("viewer/columns.js").Numbers>} */ (
    Object.fromEntries(entries)
  );
}

/**
 * The findings of profiler/analysis/findings.h. A zone of -1 is the whole run.
 * @param {Columns} columns
 */
function readFindings(columns) {
  const table = numberTable(columns, "findings", ["zone", "work", "procedure", "unit"]);
  const lengths = columns.numbers("findings.fragments");
  const [kinds, fragmentKinds] = ["findingKinds", "fragmentKinds"].map((name) =>
    columns.texts(`${name}.name`).list(),
  );
  const zones = columns.texts("zones.name").list().length;
  const fragments = Array.from(columns.numbers("fragments.kind"), (kind, row) => ({
    kind: fragmentKinds[kind],
    text: columns.texts("fragments.text").at(row),
  }));
  return Array.from(columns.numbers("findings.kind"), (kind, row) => ({
    kind: kinds[kind],
    zone: table.zone[row] < zones ? table.zone[row] : -1,
    work: table.work[row],
    procedure: table.procedure[row],
    line: columns.positions("findings.line").at(row),
    unit: table.unit[row],
    fragments: fragments.splice(0, lengths[row]),
  }));
}

/**
 * The title of each thread, such as "2 worker".
 * @param {Columns} columns
 */
function readThreads(columns) {
  const numbers = columns.numbers("threads.number");
  const names = columns.texts("threads.name").list();
  return names.map((name, row) => `${numbers[row] || "others"} ${name}`);
}

/** @param {Columns} columns */
export function readProfile(columns) {
  const run = readRun(columns);
  const procedures = readProcedures(columns, run.counted);
  return {
    run,
    procedures,
    works: columns.texts("works.name").list(),
    zones: columns.texts("zones.name").list(),
    threads: readThreads(columns),
    locations: {
      ...numberTable(columns, "locations", ["procedure", "clause", "tier", "unit", "inlined"]),
      position: columns.positions("locations.position"),
    },
    // A built-in's cost is its caller's: `charged` is the context whose line pays, and `running`
    // that whose `instruction` of `clause` does. `node` is an index into `nodes`.
    contexts: numberTable(columns, "contexts", [
      "parent",
      "outermost",
      "procedure",
      "location",
      "charged",
      "running",
      "clause",
      "instruction",
      "node",
    ]),
    // The call tree by procedure, with recursion folded. Parents come first, and 0 is the root.
    nodes: numberTable(columns, "nodes", ["parent", "procedure", "isTailCall"]),
    // Samples that found the same thing share a state.
    samples: numberTable(columns, "samples", ["time", "nanoseconds", "count", "state"]),
    states: numberTable(columns, "states", ["context", "zone", "work", "unit", "offset", "thread"]),
    allocations: numberTable(columns, "allocations", [
      "time",
      "bytes",
      "merged",
      "context",
      "zone",
      "thread",
    ]),
    collections: numberTable(columns, "collections", ["time", "nanoseconds", "merged", "major"]),
    eventKinds: columns.texts("eventKinds.name").list(),
    events: {
      ...numberTable(columns, "events", ["time", "kind", "depth", "procedure", "thread"]),
      text: columns.texts("events.text"),
    },
    findings: readFindings(columns),
    heap: readHeap(columns),
    ...readListings(columns, procedures),
  };
}

/**
 * The first row whose value is at least `value`, in a rising column.
 * @param {ArrayLike<number>} column
 * @param {number} value
 */
export function firstAtLeast(column, value) {
  let [low, high] = [0, column.length];
  while (low < high) {
    const middle = (low + high) >>> 1;
    if (column[middle] < value) low = middle + 1;
    else high = middle;
  }
  return low;
}

/**
 * The rows from `from` up to `to`, of a table in order of time.
 * @param {{time: ArrayLike<number>}} table
 * @param {{from: number, to: number}} range
 */
export function rowsDuring({ time }, { from, to }) {
  return { first: firstAtLeast(time, from), end: firstAtLeast(time, to) };
}
