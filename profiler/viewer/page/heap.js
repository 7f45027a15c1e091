// A census of the heap, as profiler/analysis/live_data.h sums it. With a base, rows have what they
// held there too, and are in order of growth.

/** @import { Columns, Position } from "viewer/columns.js" */

/**
 * @typedef {object} Term
 * @property {string} label
 * @property {string} kind
 * @property {Position} position
 */

/**
 * @typedef {object} LiveSum
 * @property {number} bytes
 * @property {number} objects
 * @property {number} growth In bytes. With no base, all is growth.
 */

/**
 * @typedef {object} BranchLinks
 * @property {number} id Its index.
 * @property {Term} term
 * @property {Term | undefined} sharer Another root that holds it too.
 * @property {Branch | undefined} parent
 * @property {Branch[]} children
 * @property {number} level 0 for a root.
 */

/** @typedef {LiveSum & BranchLinks} Branch */
/** @typedef {LiveSum & {id: number, term: Term}} TypeRow */

/**
 * @param {Columns} columns
 * @param {string} table
 * @returns {LiveSum[]}
 */
function readSums(columns, table) {
  return Array.from(columns.numbers(`${table}.bytes`), (bytes, row) => ({
    bytes,
    objects: columns.numbers(`${table}.objects`)[row],
    growth: bytes - columns.numbers(`${table}.bytesBefore`)[row],
  }));
}

/**
 * The first branch stands for all the roots.
 * @param {Columns} columns
 * @param {Term[]} terms
 */
function readBranches(columns, terms) {
  /** @type {Branch[]} */
  const branches = [];
  for (const [id, sum] of readSums(columns, "branches").entries()) {
    const parent = id > 0 ? branches[columns.numbers("branches.parent")[id]] : undefined;
    const term = terms[columns.numbers("branches.term")[id]];
    const sharer = terms[columns.numbers("branches.sharer")[id]];
    const level = parent ? parent.level + 1 : -1;
    branches.push({ ...sum, id, term, sharer, parent, children: [], level });
    parent?.children.push(branches[id]);
  }
  for (const { children } of branches) children.sort((a, b) => b.growth - a.growth);
  return branches;
}

/**
 * Null for a profile that is no census, and for a base.
 * @param {Columns} columns
 */
export function readHeap(columns) {
  if (!columns.has("terms.label")) return null;
  const terms = columns
    .texts("terms.label")
    .list()
    .map((label, id) => ({
      label,
      kind: columns.texts("terms.kind").at(id),
      position: columns.positions("terms.position").at(id),
    }));
  return {
    isCompared: columns.numbers("heap.isCompared")[0] !== 0,
    wantedBytes: columns.numbers("heap.wantedBytes")[0],
    branches: readBranches(columns, terms),
    /** @type {TypeRow[]} */
    types: readSums(columns, "types").map((sum, id) => ({
      ...sum,
      id,
      term: terms[columns.numbers("types.term")[id]],
    })),
  };
}

/** @typedef {NonNullable<ReturnType<typeof readHeap>>} Heap */
