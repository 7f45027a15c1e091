// What the samples that pass a filter add up to. One pass over them gives each context's cost;
// all else is worked out from the contexts, by the rules of profiler/views/.

import * as format from "viewer/format.js";
import { rowsDuring } from "viewer/profile.js";

/** @import { Profile } from "viewer/profile.js" */

/**
 * A zone or a work of -1 is any.
 * @typedef {{from: number, to: number, zone: number, work: number, measure: string}} Filter
 */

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
  #byState = { values: new Float64Array(), ticks: new Float64Array() };

  /**
   * @param {Profile} profile
   * @param {Filter} filter
   */
  constructor(profile, filter) {
    const { contexts, procedures, works, zones } = profile;
    this.profile = profile;
    this.filter = filter;
    this.isTime = filter.measure === "time";
    this.format = this.isTime ? format.duration : format.bytes;

    /** For each context. */
    this.values = new Float64Array(contexts.parent.length);
    this.ticks = new Float64Array(contexts.parent.length);
    this.byZone = new Float64Array(zones.length);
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
    const { zone, work } = this.filter;
    const { states } = this.profile;
    const { values, ticks } = this.#byState;
    for (let state = 0; state < values.length; state++) {
      const passes =
        (zone < 0 || states.zone[state] === zone) && (work < 0 || states.work[state] === work);
      if (passes && values[state] + ticks[state] > 0) visit(state, values[state], ticks[state]);
    }
  }

  #addSamples() {
    const { context, zone, work, unit } = this.profile.states;
    const { procedure } = this.profile.contexts;
    this.#byState = sumByState(this.profile, this.filter);
    this.eachState((state, value, samples) => {
      this.values[context[state]] += value;
      this.ticks[context[state]] += samples;
      this.byZone[zone[state]] += value;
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
    const { bytes, merged, context, zone } = this.profile.allocations;
    const { contexts, locations } = this.profile;
    const { first, end } = rowsDuring(this.profile.allocations, this.filter);
    for (let row = first; row < end; row++) {
      if (this.filter.zone >= 0 && zone[row] !== this.filter.zone) continue;
      this.values[context[row]] += bytes[row];
      this.ticks[context[row]] += 1 + merged[row];
      squares += bytes[row] ** 2 / (1 + merged[row]);
      this.byZone[zone[row]] += bytes[row];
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

  /** The lines that have a cost, costliest first; one that procedures share has a row for each. */
  get lines() {
    if (this.#lines) return this.#lines;
    const { contexts, locations } = this.profile;
    /** @type {Map<string, LineCost>} */
    const lines = new Map();
    const count = locations.unit.length;
    const payers = contexts.location.map(
      (_, context) => contexts.location[contexts.charged[context]],
    );
    const [values, ticks] = [this.values, this.ticks].map((each) => regroup(each, payers, count));
    for (const location of ranked(values)) {
      const { source, line } = locations.position.at(location);
      if (source === 0) continue;
      const procedure = locations.procedure[location];
      const key = `${source} ${line} ${procedure}`;
      const cost = lines.get(key) ?? { source, line, procedure, value: 0, samples: 0 };
      cost.value += values[location];
      cost.samples += ticks[location];
      lines.set(key, cost);
    }
    return (this.#lines = [...lines.values()].sort((a, b) => b.value - a.value));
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
