// What the samples that pass a filter add up to. One pass over them gives each context's cost;
// all else is worked out from the contexts, by the rules of profiler/views/.

import * as format from "viewer/format.js";
import { rowsDuring } from "viewer/profile.js";

/** @import { Profile } from "viewer/profile.js" */

/**
 * A zone, a thread or a work of -1 is any.
 * @typedef {object} Filter
 * @property {number} from
 * @property {number} to
 * @property {number} zone
 * @property {number} thread
 * @property {number} work
 * @property {string} measure
 */

/** @param {Filter} filter */
export function isByTimeAlone({ zone, thread, work }) {
  return zone < 0 && thread < 0 && work < 0;
}

/** @typedef {{value: number, samples: number}} Cost A value is nanoseconds or bytes. */

/** @typedef {Cost & {source: number, line: number, procedure: number}} LineCost */

/** @typedef {Cost & {work: Float64Array}} UnitCost */

/**
 * Adds each node's value to those of its ancestors.
 * @param {Float64Array} self
 * @param {ArrayLike<number>} parents
 */
export function accumulate(self, parents) {
  const totals = self.slice();
  for (let node = totals.length - 1; node > 0; node--) totals[parents[node]] += totals[node];
  return totals;
}

/**
 * Adds up `values` by their `groups`.
 * @param {Float64Array} values
 * @param {ArrayLike<number>} groups
 * @param {number} count Of groups.
 */
export function regroup(values, groups, count) {
  const sums = new Float64Array(count);
  for (let i = 0; i < values.length; i++) sums[groups[i]] += values[i];
  return sums;
}

/** @param {Float64Array} values */
function sum(values) {
  return values.reduce((total, value) => total + value, 0);
}

/**
 * The indices of the values above 0, greatest first.
 * @param {ArrayLike<number>} values
 */
export function ranked(values) {
  const indices = [];
  for (let i = 0; i < values.length; i++) if (values[i] > 0) indices.push(i);
  return indices.sort((a, b) => values[b] - values[a]);
}

/**
 * Adds up the costs that have one key, and ranks the sums as the `lines` view does. Each sum has
 * the procedure of its first part.
 * @param {LineCost[]} parts
 * @param {(part: LineCost) => string} keyOf
 */
function rankLines(parts, keyOf) {
  /** @type {Map<string, LineCost>} */
  const lines = new Map();
  for (const part of parts) {
    const cost = lines.get(keyOf(part)) ?? { ...part, value: 0, samples: 0 };
    cost.value += part.value;
    cost.samples += part.samples;
    lines.set(keyOf(part), cost);
  }
  return [...lines.values()].sort(
    (a, b) =>
      b.value - a.value || a.source - b.source || a.line - b.line || a.procedure - b.procedure,
  );
}

/**
 * The one loop over all samples that a click may lead to.
 * @param {Profile} profile
 * @param {Filter} range
 */
function sumByState({ samples, states }, range) {
  const { nanoseconds, count, state } = samples;
  const { first, end } = rowsDuring(samples, range);
  const values = new Float64Array(states.work.length);
  const ticks = new Float64Array(states.work.length);
  for (let row = first; row < end; row++) {
    values[state[row]] += nanoseconds[row];
    ticks[state[row]] += count[row];
  }
  return { values, ticks };
}

export class Sums {
  /** @type {LineCost[] | undefined} */
  #lines;
  /** @type {LineCost[] | undefined} */
  #wholeLines;
  #byState = { values: new Float64Array(), ticks: new Float64Array() };

  /**
   * @param {Profile} profile
   * @param {Filter} filter
   */
  constructor(profile, filter) {
    const { contexts, procedures, works, zones, threads } = profile;
    this.profile = profile;
    this.filter = filter;
    this.isTime = filter.measure === "time";
    this.format = this.isTime ? format.duration : format.bytes;

    /** For each context. */
    this.values = new Float64Array(contexts.parent.length);
    this.ticks = new Float64Array(contexts.parent.length);
    this.byZone = new Float64Array(zones.length);
    this.byThread = new Float64Array(threads.length);
    /** For each work, and each procedure. */
    this.workOf = works.map(() => new Float64Array(procedures.length));
    /** @type {Map<number, UnitCost>} */
    this.byUnit = new Map();
    let squares = 0;
    if (this.isTime) this.#addSamples();
    else squares = this.#addAllocations();

    this.total = sum(this.values);
    this.samples = sum(this.ticks);
    /** Samples of equal weight that would tell as much: those of allocation are far from equal. */
    this.effectiveSamples = squares ? this.total ** 2 / squares : this.samples;
    this.byWork = this.workOf.map(sum);
    /** For each context, with all that it calls. */
    this.inclusive = accumulate(this.values, contexts.parent);
    /** For each procedure. */
    this.self = regroup(this.values, contexts.procedure, procedures.length);
    this.cumulative = this.#byOutermostFrame(this.values, this.inclusive);
  }

  /**
   * Calls `visit` for each state that passes the filter, with the cost of its samples.
   * @param {(state: number, value: number, samples: number) => void} visit
   */
  eachState(visit) {
    const { zone, thread, work } = this.filter;
    const { states } = this.profile;
    const { values, ticks } = this.#byState;
    for (let state = 0; state < values.length; state++) {
      const passes =
        (zone < 0 || states.zone[state] === zone) &&
        (thread < 0 || states.thread[state] === thread) &&
        (work < 0 || states.work[state] === work);
      if (passes && values[state] + ticks[state] > 0) visit(state, values[state], ticks[state]);
    }
  }

  #addSamples() {
    const { context, zone, thread, work, unit } = this.profile.states;
    const { procedure } = this.profile.contexts;
    this.#byState = sumByState(this.profile, this.filter);
    this.eachState((state, value, samples) => {
      this.values[context[state]] += value;
      this.ticks[context[state]] += samples;
      this.byZone[zone[state]] += value;
      this.byThread[thread[state]] += value;
      this.workOf[work[state]][procedure[context[state]]] += value;
      const cost = this.unitCost(unit[state]);
      cost.value += value;
      cost.samples += samples;
      cost.work[work[state]] += value;
    });
  }

  /** Returns the sum of the squares of their weights. */
  #addAllocations() {
    let squares = 0;
    const { bytes, merged, context, zone, thread } = this.profile.allocations;
    const { contexts, locations } = this.profile;
    const { first, end } = rowsDuring(this.profile.allocations, this.filter);
    for (let row = first; row < end; row++) {
      if (this.filter.zone >= 0 && zone[row] !== this.filter.zone) continue;
      if (this.filter.thread >= 0 && thread[row] !== this.filter.thread) continue;
      this.values[context[row]] += bytes[row];
      this.ticks[context[row]] += 1 + merged[row];
      squares += bytes[row] ** 2 / (1 + merged[row]);
      this.byZone[zone[row]] += bytes[row];
      this.byThread[thread[row]] += bytes[row];
      const cost = this.unitCost(locations.unit[contexts.location[contexts.running[context[row]]]]);
      cost.value += bytes[row];
      cost.samples += 1 + merged[row];
    }
    return squares;
  }

  /**
   * Recursion counts once, and a top-level form is nobody's caller.
   * @param {Float64Array} self
   * @param {Float64Array} inclusive
   */
  #byOutermostFrame(self, inclusive) {
    const { contexts, procedures } = this.profile;
    const sums = new Float64Array(procedures.length);
    for (let context = 1; context < self.length; context++) {
      const procedure = contexts.procedure[context];
      if (procedures[procedure].kind === "top-level") sums[procedure] += self[context];
      else if (contexts.outermost[context] === context) sums[procedure] += inclusive[context];
    }
    return sums;
  }

  /** @param {number} number */
  unitCost(number) {
    let cost = this.byUnit.get(number);
    if (!cost) {
      cost = { value: 0, samples: 0, work: new Float64Array(this.workOf.length) };
      this.byUnit.set(number, cost);
    }
    return cost;
  }

  /**
   * Calls `visit` for each context that has a cost of its own.
   * @param {(context: number, value: number) => void} visit
   */
  eachContext(visit) {
    const { values } = this;
    for (let context = 0; context < values.length; context++)
      if (values[context] > 0) visit(context, values[context]);
  }

  /**
   * The location in the program that a context's cost is charged to.
   * @param {number} context
   */
  payerOf(context) {
    const { contexts } = this.profile;
    return contexts.location[contexts.charged[context]];
  }

  /**
   * @param {number} location
   * @param {Cost} cost
   * @returns {LineCost}
   */
  #atLineOf(location, cost) {
    const { locations } = this.profile;
    const { source, line } = locations.position.at(location);
    return { source, line, procedure: locations.procedure[location], ...cost };
  }

  /** Each procedure's part of each line, costliest first. */
  get lines() {
    if (this.#lines) return this.#lines;
    const { contexts, locations } = this.profile;
    const count = locations.unit.length;
    const payers = contexts.location.map((_, context) => this.payerOf(context));
    const [values, ticks] = [this.values, this.ticks].map((each) => regroup(each, payers, count));
    const parts = [...values.keys()]
      .filter((location) => values[location] + ticks[location] > 0)
      .map((at) => this.#atLineOf(at, { value: values[at], samples: ticks[at] }))
      .filter(({ source }) => source > 0);
    const lines = rankLines(parts, (part) => `${part.source} ${part.line} ${part.procedure}`);
    return (this.#lines = lines);
  }

  /**
   * The rows of the `lines` view. A line that procedures share has the costliest of them. Cost that
   * no line led to has source 0, and the procedure that ran.
   */
  get wholeLines() {
    if (this.#wholeLines) return this.#wholeLines;
    const { charged, procedure } = this.profile.contexts;
    const parts = [...this.lines];
    this.values.forEach((value, context) => {
      const samples = this.ticks[context];
      if (charged[context] === 0 && value + samples > 0)
        parts.push({ source: 0, line: 0, procedure: procedure[context], value, samples });
    });
    const lines = rankLines(parts, (part) =>
      part.source > 0 ? `${part.source} ${part.line}` : `${part.procedure}`,
    );
    return (this.#wholeLines = lines.filter(({ value }) => value > 0));
  }

  /**
   * The lines of the program that call a built-in, each with the cost of those calls and all that
   * they call. A call within another from the same line counts once.
   * @param {number} procedure
   */
  linesCalling(procedure) {
    const { contexts } = this.profile;
    /** @typedef {{part: LineCost, outer: Call | undefined}} Call */
    /** @type {(Call | undefined)[]} For each context, the innermost counted call around it. */
    const within = new Array(contexts.parent.length);
    const parts = [];
    for (let context = 1; context < within.length; context++) {
      const outer = (within[context] = within[contexts.parent[context]]);
      const value = this.inclusive[context];
      if (contexts.procedure[context] !== procedure || value === 0) continue;
      const part = this.#atLineOf(this.payerOf(context), { value, samples: 0 });
      let same = outer;
      while (same && (same.part.line !== part.line || same.part.source !== part.source))
        same = same.outer;
      if (same || part.source === 0) continue;
      parts.push(part);
      within[context] = { part, outer };
    }
    return rankLines(parts, (part) => `${part.source} ${part.line}`);
  }

  /** @param {number} value */
  percent(value, decimals = 1) {
    return format.percent(value, this.total, decimals);
  }

  /** Half the width of a share's 95% confidence interval, at its widest, in points. */
  get margin() {
    return this.samples === 0 ? 100 : (1.96 * 50) / Math.sqrt(this.effectiveSamples);
  }
}
