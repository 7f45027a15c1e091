// This run beside a base. Sonde has matched their procedures; the test of a change is that of
// profiler/analysis/significance.h, here applied to whatever frames the reader brings into view.

import * as format from "viewer/format.js";
import { isWholeRun } from "viewer/place.js";
import { readProfile } from "viewer/profile.js";
import { Sums, isByTimeAlone, regroup } from "viewer/sums.js";

/** @import { Columns, Numbers } from "viewer/columns.js" */
/** @import { Profile } from "viewer/profile.js" */
/** @import { Filter } from "viewer/sums.js" */

/**
 * `match` has this run's id for each of the base's procedures.
 * @typedef {{profile: Profile, match: Numbers}} Base
 */

/** @typedef {"noise" | "in-step" | "more" | "less"} Ink */

/**
 * What the tests make of a change. Its mark is that of `sonde report --diff`, and its ink names its
 * colour.
 * @typedef {{ink: Ink, mark: string, meaning: string, caveat?: string}} Verdict
 */

/** @type {Record<Ink, Verdict>} */
export const VERDICTS = {
  more: { ink: "more", mark: "*", meaning: "costs more" },
  less: { ink: "less", mark: "*", meaning: "costs less" },
  "in-step": { ink: "in-step", mark: "~", meaning: "changed in step with the whole run" },
  noise: { ink: "noise", mark: "", meaning: "within sampling error" },
};

/**
 * The verdict on a row that is nearly the whole run. Only the rest of the run could tell a change
 * in that row from one in the machine's speed.
 * @param {"more" | "less"} ink
 * @returns {Verdict}
 */
function withoutYardstick(ink) {
  return {
    ink,
    mark: "~",
    meaning: `costs ${ink}, unless the machine's speed or the input changed`,
    caveat:
      "A row that is nearly the whole run cannot gain or lose share: its ~ may be a real change.",
  };
}

const NEARLY_ALL = 0.9;
const FALSE_ALARM_RATE = 0.05;

/**
 * Reads the base, and adds to this run's procedures those that only the base has.
 * @param {Columns} columns
 * @param {Profile} run
 * @returns {Base}
 */
export function adoptBase(columns, run) {
  const profile = readProfile(columns);
  const match = columns.numbers("matches.procedure");
  for (const procedure of profile.procedures) {
    const id = match[procedure.id];
    run.procedures[id] ??= {
      ...procedure,
      id,
      position: { ...procedure.position, source: 0 },
      calls: NaN,
    };
  }
  return { profile, match };
}

/**
 * Why what passes a filter cannot be set beside the base; empty if it can.
 * @param {Profile} base
 * @param {Profile} run
 * @param {Filter} filter
 */
export function whyIncomparable(base, run, filter) {
  const isTime = filter.measure === "time";
  if ((base.run.mode === "heap") !== (run.run.mode === "heap"))
    return "one recording is of the heap, and the other is not";
  for (const [name, profile] of Object.entries({ "this recording": run, "the base": base })) {
    if (profile.run.mode === "trace") return `${name} is a call trace, with no samples`;
    if ((isTime ? profile.samples : profile.allocations).time.length === 0)
      return `${name} has no samples of ${isTime ? "time" : "allocation"}`;
  }
  if (!isWholeRun(filter)) return "the base has no such range of time";
  if (isTime && (base.run.mode === "wall") !== (run.run.mode === "wall"))
    return "one run measured wall-clock time, and the other CPU time";
  const thread = run.threads[filter.thread];
  if (filter.thread >= 0 && !base.threads.includes(thread))
    return `the base has no thread ${thread}`;
  const zone = run.zones[filter.zone];
  return filter.zone < 0 || base.zones.includes(zone) ? "" : `the base has no zone ${zone}`;
}

/**
 * The G statistic for two counts that should be in proportion to their weights.
 * @param {number[]} counts
 * @param {number[]} weights
 */
function gStatistic(counts, weights) {
  const scale = (counts[0] + counts[1]) / (weights[0] + weights[1]);
  const terms = counts.map((n, side) => (n > 0 ? 2 * n * Math.log(n / scale / weights[side]) : 0));
  return terms[0] + terms[1];
}

/**
 * How many rows have a cost in either run.
 * @param {Float64Array} before
 * @param {Float64Array} after
 */
export function countRows(before, after) {
  return after.reduce((rows, value, row) => rows + Number(before[row] + value > 0), 0);
}

/**
 * The whole run that some sums are a part of.
 * @param {Sums} sums
 */
function wholeOf(sums) {
  const { profile, filter } = sums;
  if (isByTimeAlone(filter)) return sums;
  return new Sums(profile, { ...filter, zone: -1, thread: -1, work: -1 });
}

/**
 * A change as every view writes it: its amount, and then its mark if it has one.
 * @param {Sums} sums
 * @param {number} change
 * @param {Verdict} verdict
 */
export function markedChange(sums, change, { mark }) {
  return `${format.signed(change, sums.format)} ${mark}`.trimEnd();
}

export class Comparison {
  /**
   * @param {Base} base
   * @param {Sums} sums This run's.
   */
  constructor({ profile, match }, sums) {
    const { zones, threads, procedures } = sums.profile;
    const zone = profile.zones.indexOf(zones[sums.filter.zone]);
    const thread = profile.threads.indexOf(threads[sums.filter.thread]);
    this.base = new Sums(profile, { ...sums.filter, zone, thread });
    this.sums = sums;
    /** A change is judged against the whole runs, since a filter may pass nothing of one. */
    this.runs = [this.base, sums].map(wholeOf);
    /** The base's, by this run's ids. */
    this.self = regroup(this.base.self, match, procedures.length);
    this.cumulative = regroup(this.base.cumulative, match, procedures.length);
    this.rows = {
      self: countRows(this.self, sums.self),
      cumulative: countRows(this.cumulative, sums.cumulative),
    };
  }

  /**
   * @param {number} id
   * @param {"self" | "cumulative"} cost
   */
  verdictOn(id, cost) {
    return this.judge(this[cost][id], this.sums[cost][id], this.rows[cost]);
  }

  /**
   * @param {number} id
   * @param {"self" | "cumulative"} cost
   */
  judgeProcedure(id, cost) {
    return this.verdictOn(id, cost).ink;
  }

  /**
   * @param {number} before
   * @param {number} after
   * @param {number} rows How many are judged: with more, each must differ by more.
   * @returns {Verdict}
   */
  judge(before, after, rows) {
    if (this.runs.some((run) => run.samples === 0 || run.total === 0)) return VERDICTS.noise;
    const sizes = this.runs.map((run) => run.effectiveSamples);
    const rates = this.runs.map((run) => run.effectiveSamples / run.total);
    const inside = [before * rates[0], after * rates[1]];
    const outside = sizes.map((size, side) => Math.max(0, size - inside[side]));
    const threshold = 2 * Math.log((2 * Math.max(1, rows)) / FALSE_ALARM_RATE);
    if (gStatistic(inside, rates) <= threshold) return VERDICTS.noise;
    const shareChanged = gStatistic(inside, sizes) + gStatistic(outside, sizes) > threshold;
    const shareRose = inside[1] / sizes[1] > inside[0] / sizes[0];
    const direction = after > before ? "more" : "less";
    if (shareChanged && shareRose === after > before) return VERDICTS[direction];
    const isNearlyAll = [before, after].every(
      (value, side) => value / this.runs[side].total >= NEARLY_ALL,
    );
    return isNearlyAll ? withoutYardstick(direction) : VERDICTS["in-step"];
  }
}
