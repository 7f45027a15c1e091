// The call tree by procedure, as in the `tree` view: a recursive call is counted at the outermost
// one. Its shape is fixed, and holds the base's nodes too; each filter weighs it anew.

import { countRows } from "viewer/comparison.js";
import { share } from "viewer/format.js";
import { accumulate, regroup } from "viewer/sums.js";

/** @import { Base } from "viewer/comparison.js" */
/** @import { Profile } from "viewer/profile.js" */
/** @import { Sums } from "viewer/sums.js" */

export const ROOT = 0;

/** The works that a frame may run as. The first three are in the order of Tier. */
const FRAME_KINDS = ["interpreter", "native", "built-in", "foreign", "system"];

export class CallTree {
  /**
   * @param {Profile} profile
   * @param {Base | null} base
   */
  constructor(profile, base) {
    this.profile = profile;
    this.parent = Array.from(profile.nodes.parent);
    this.procedure = Array.from(profile.nodes.procedure);
    this.isTailCall = Array.from(profile.nodes.isTailCall);
    /** For each of the base's contexts, its node. */
    this.baseNodes = base ? this.#graft(base) : [];

    const count = this.parent.length;
    this.firstChild = new Uint32Array(count);
    this.nextSibling = new Uint32Array(count);
    for (let node = count - 1; node > ROOT; node--) {
      this.nextSibling[node] = this.firstChild[this.parent[node]];
      this.firstChild[this.parent[node]] = node;
    }
  }

  /** @param {Base} base */
  #graft({ profile: { nodes, contexts }, match }) {
    const known = new Map(this.parent.map((up, node) => [`${up} ${this.procedure[node]}`, node]));
    const images = [ROOT];
    for (let node = ROOT + 1; node < nodes.parent.length; node++) {
      const [parent, procedure] = [images[nodes.parent[node]], match[nodes.procedure[node]]];
      images[node] = known.get(`${parent} ${procedure}`) || this.parent.length;
      this.parent[images[node]] = parent;
      this.procedure[images[node]] = procedure;
      this.isTailCall[images[node]] ??= nodes.isTailCall[node];
    }
    return Array.from(contexts.node, (node) => images[node]);
  }

  /** @param {number} node */
  children(node) {
    const nodes = [];
    for (let child = this.firstChild[node]; child; child = this.nextSibling[child])
      nodes.push(child);
    return nodes;
  }

  /**
   * @param {Sums} sums
   * @param {Sums | undefined} baseSums
   */
  weigh(sums, baseSums) {
    return new WeighedTree(this, sums, baseSums);
  }
}

export class WeighedTree {
  /**
   * @param {CallTree} shape
   * @param {Sums} sums
   * @param {Sums | undefined} baseSums
   */
  constructor(shape, sums, baseSums) {
    const { contexts, locations } = shape.profile;
    const count = shape.parent.length;
    this.shape = shape;
    this.self = regroup(sums.values, contexts.node, count);
    this.total = accumulate(this.self, shape.parent);
    this.baseSelf = regroup(baseSums?.values ?? new Float64Array(), shape.baseNodes, count);
    this.baseTotal = accumulate(this.baseSelf, shape.parent);
    this.rows = countRows(this.baseTotal.subarray(ROOT + 1), this.total.subarray(ROOT + 1));

    /** For each tier and each node: the cost of its frames in that tier, with their callees'. */
    this.inTier = [0, 1, 2].map(() => new Float64Array(count));
    /** The same for the frames that are no recursion; and for those of them that are inlined. */
    this.entered = new Float64Array(count);
    this.inlined = new Float64Array(count);
    this.recursive = new Uint8Array(count);
    sums.inclusive.forEach((value, context) => {
      if (value === 0 || context === ROOT) return;
      const [node, location] = [contexts.node[context], contexts.location[context]];
      const outermost = contexts.outermost[context];
      if (outermost !== context && contexts.node[outermost] === node) {
        this.recursive[node] = 1;
      } else {
        this.entered[node] += value;
        if (locations.inlined[location]) this.inlined[node] += value;
      }
      this.inTier[locations.tier[location]][node] += value;
    });
  }

  /**
   * How the frames of some nodes, all of one procedure, ran for the most part.
   * @param {number[]} nodes
   */
  manner(nodes) {
    /** @param {Float64Array} values */
    const sum = (values) => nodes.reduce((total, node) => total + values[node], 0);
    const tiers = this.inTier.map(sum);
    const { kind } = this.shape.profile.procedures[this.shape.procedure[nodes[0]]];
    const tier = FRAME_KINDS[tiers.indexOf(Math.max(...tiers))];
    const isNoCode = kind === "runtime" || kind === "wait";
    return {
      work: isNoCode ? "system" : kind === "built-in" || kind === "foreign" ? kind : tier,
      /** The share of their cost for which they were inlined into their callers. */
      inlined: share(sum(this.inlined), sum(this.entered)),
      recursive: nodes.some((node) => this.recursive[node]),
    };
  }

  /**
   * The cost of a procedure's nodes: in all, and by caller and by callee.
   * @param {number} procedure
   */
  neighbours(procedure) {
    const { parent, procedure: procedureOf, profile } = this.shape;
    const callers = new Float64Array(profile.procedures.length);
    const callees = new Float64Array(profile.procedures.length);
    const nodes = [];
    for (let node = ROOT + 1; node < parent.length; node++) {
      if (procedureOf[node] === procedure) nodes.push(node);
      if (parent[node] === ROOT) continue;
      const [caller, callee] = [procedureOf[parent[node]], procedureOf[node]];
      if (callee === procedure) callers[caller] += this.total[node];
      if (caller === procedure) callees[callee] += this.total[node];
    }
    return { nodes, callers, callees };
  }
}
