// The frames of a flame graph: the call tree read from its root or from its leaves. A frame's
// children are worked out when they are first asked for, so only what is in sight costs anything.

import { ROOT } from "viewer/call_tree.js";
import { share } from "viewer/format.js";

/** @import { WeighedTree } from "viewer/call_tree.js" */

/**
 * A part of a frame: a node of the call tree, and the node whose cost it brings. They differ only
 * in an inverted graph, where the cost is a leaf's own. `callee` is the lower end of the call that
 * joins it to its parent frame.
 * @typedef {{node: number, payer: number, callee: number}} Member
 */

/** @typedef {{tree: WeighedTree, inverted: boolean, byBase: boolean}} Reading */

const LEAST_LISTED_SHARE = 0.005; // As LEAST_TREE_PERCENT in profiler/views/view.h.

export class Frame {
  /** @type {Frame[] | undefined} */
  #branches;
  /** @type {number | undefined} */
  #listedRows;
  /** @type {Frame[] | undefined} */
  #children;
  /** @type {ReturnType<WeighedTree["manner"]> | undefined} */
  #manner;

  /**
   * @param {Reading} reading
   * @param {Frame | null} parent
   * @param {Member[]} members
   */
  constructor(reading, parent, members) {
    const { tree, inverted, byBase } = reading;
    const isLeafCost = inverted && parent !== null;
    const [values, bases] = isLeafCost ? [tree.self, tree.baseSelf] : [tree.total, tree.baseTotal];
    this.reading = reading;
    this.parent = parent;
    this.members = members;
    /** @type {number} */
    this.depth = parent ? parent.depth + 1 : 0;
    this.procedure = parent ? tree.shape.procedure[members[0].node] : -1;
    this.value = members.reduce((sum, { payer }) => sum + values[payer], 0);
    this.base = members.reduce((sum, { payer }) => sum + bases[payer], 0);
    this.width = byBase ? this.base : this.value;
  }

  /** @param {Reading} reading */
  static root(reading) {
    return new Frame(reading, null, [{ node: ROOT, payer: ROOT, callee: ROOT }]);
  }

  /** @returns {Member[]} */
  #next() {
    const { tree, inverted } = this.reading;
    const { shape } = tree;
    if (!inverted)
      return shape
        .children(this.members[0].node)
        .map((node) => ({ node, payer: node, callee: node }));
    const members = [];
    if (this.parent) {
      for (const { node, payer } of this.members)
        if (shape.parent[node] !== ROOT)
          members.push({ node: shape.parent[node], payer, callee: node });
    } else {
      for (let node = ROOT + 1; node < tree.self.length; node++)
        if (tree.self[node] + tree.baseSelf[node] > 0)
          members.push({ node, payer: node, callee: ROOT });
    }
    return members;
  }

  /** The frames below this one, in either run. */
  get branches() {
    if (this.#branches) return this.#branches;
    const { procedure } = this.reading.tree.shape;
    /** @type {Map<number, Member[]>} */
    const groups = new Map();
    for (const member of this.#next()) {
      const group = groups.get(procedure[member.node]);
      if (group) group.push(member);
      else groups.set(procedure[member.node], [member]);
    }
    this.#branches = [...groups.values()].map((group) => new Frame(this.reading, this, group));
    return this.#branches;
  }

  /** Those of the branches that have a width, widest first. */
  get children() {
    this.#children ??= this.branches
      .filter(({ width }) => width > 0)
      .sort((a, b) => b.width - a.width);
    return this.#children;
  }

  /** Whether a comparison in the `tree` or the `callers` view has a row for this frame. */
  get isListed() {
    const { total, baseTotal } = this.reading.tree;
    const shares = [share(this.value, total[ROOT]), share(this.base, baseTotal[ROOT])];
    return Math.max(...shares) >= LEAST_LISTED_SHARE;
  }

  /**
   * How many rows that comparison has in all.
   * @returns {number}
   */
  get listedRows() {
    if (this.parent) return (this.#listedRows ??= this.parent.listedRows);
    if (this.#listedRows !== undefined) return this.#listedRows;
    /** @type {Frame[]} */
    const listed = [this];
    for (const frame of listed) listed.push(...frame.branches.filter((each) => each.isListed));
    return (this.#listedRows = listed.length - 1);
  }

  get manner() {
    return (this.#manner ??= this.reading.tree.manner(this.members.map(({ node }) => node)));
  }

  /** Whether only tail calls join it to its parent frame. */
  get isTailCall() {
    return this.members.every(({ callee }) => this.reading.tree.shape.isTailCall[callee]);
  }

  /** From the root to this one. */
  get lineage() {
    const frames = [];
    for (let /** @type {Frame | null} */ frame = this; frame; frame = frame.parent)
      frames.push(frame);
    return frames.reverse();
  }

  get path() {
    return this.lineage
      .slice(1)
      .map((frame) => frame.procedure)
      .join(".");
  }

  /**
   * The frame with that path; or the last one on the way that exists.
   * @param {string} path
   */
  follow(path) {
    /** @type {Frame} */
    let frame = this;
    for (const step of path.split(".")) {
      const child = frame.children.find(({ procedure }) => `${procedure}` === step);
      if (!child) break;
      frame = child;
    }
    return frame;
  }

  /**
   * From the root, the frame of a procedure that has the costliest node of the call tree; if any.
   * @param {number} procedure
   */
  find(procedure) {
    const { tree, inverted, byBase } = this.reading;
    const { parent, procedure: procedureOf } = tree.shape;
    const [self, total] = byBase ? [tree.baseSelf, tree.baseTotal] : [tree.self, tree.total];
    const costs = inverted ? self : total;
    // For each node, the nearest of the procedure's at it or above it.
    const holders = new Uint32Array(parent.length);
    let best = ROOT;
    for (let node = ROOT + 1; node < parent.length; node++) {
      holders[node] = procedureOf[node] === procedure ? node : holders[parent[node]];
      if (holders[node] && costs[node] > (best === ROOT ? 0 : costs[best])) best = node;
    }
    if (best === ROOT) return undefined;
    const path = [];
    const stop = inverted ? parent[holders[best]] : ROOT;
    for (let node = best; node !== stop; node = parent[node]) path.push(procedureOf[node]);
    return this.follow((inverted ? path : path.reverse()).join("."));
  }
}

/** @typedef {{frame: Frame, left: number, width: number}} Box In shares of the graph's width. */

/**
 * The boxes at each depth, from left to right, with `zoomed` and its ancestors at full width.
 * @param {Frame} zoomed
 * @param {number} narrowest A share of the width, below which frames are left out.
 */
export function layOut(zoomed, narrowest) {
  /** @type {Box[][]} */
  const rows = zoomed.lineage.map((frame) => [{ frame, left: 0, width: 1 }]);
  for (;;) {
    const row = [];
    for (const box of rows[rows.length - 1]) {
      let { left } = box;
      for (const frame of box.frame.children) {
        const width = frame.width / zoomed.width;
        if (width < narrowest) break;
        row.push({ frame, left, width });
        left += width;
      }
    }
    if (row.length === 0) return rows;
    rows.push(row);
  }
}
