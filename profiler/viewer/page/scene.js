// What a view is given to show: the profile as seen from the reader's place. Sums are kept for as
// long as the filters stay the same.

import { CallTree } from "viewer/call_tree.js";
import { Comparison, whyIncomparable } from "viewer/comparison.js";
import { isWholeRun } from "viewer/place.js";
import { rowsDuring } from "viewer/profile.js";
import { Sums, isByTimeAlone, ranked } from "viewer/sums.js";

/** @import { Base } from "viewer/comparison.js" */
/** @import { WeighedTree } from "viewer/call_tree.js" */
/** @import { Place } from "viewer/place.js" */
/** @import { Procedure, Profile } from "viewer/profile.js" */
/** @import { Filter } from "viewer/sums.js" */

/**
 * @typedef {object} Scene
 * @property {Profile} profile
 * @property {Place} place
 * @property {Sums} sums
 * @property {WeighedTree} tree
 * @property {Comparison | null} comparison
 * @property {string} obstacle Why there is no comparison, though there is a base; or empty.
 * @property {Procedure | undefined} procedure The selected one; at first the user's costliest.
 */

/**
 * A view is made once, and then shows one scene after another. When a link has led to it, `reveal`
 * scrolls whatever must be scrolled for the selection to be in sight.
 * @typedef {{element: HTMLElement, show(scene: Scene): void, reveal(): void}} View
 */

/** @param {Profile} profile */
export function hasSamples(profile) {
  return profile.samples.time.length > 0;
}

/** @param {Profile} profile */
export function hasAllocations(profile) {
  return profile.allocations.time.length > 0;
}

/** @param {Profile} profile */
export function hasCosts(profile) {
  return hasSamples(profile) || hasAllocations(profile);
}

/**
 * Says so if the filters leave nothing of a recording that has something; or else is empty.
 * @param {Scene} scene
 */
export function whyNothingPasses({ profile, sums: { filter, total, samples } }) {
  const { first, end } = rowsDuring(profile.events, filter);
  if (total + samples > 0 || end > first) return "";
  const isRange = isByTimeAlone(filter);
  if (isRange && isWholeRun(filter)) return "";
  const noun = hasCosts(profile) ? "samples" : "events";
  return isRange ? `This range of time has no ${noun}.` : `No ${noun} pass these filters.`;
}

/**
 * @param {Profile} profile
 * @param {Place} place
 * @returns {Filter}
 */
function filterAt(profile, { from, to, zone, thread, work, measure }) {
  const prefersBytes = profile.run.mode === "alloc" || !hasSamples(profile);
  const isBytes = hasAllocations(profile) && (measure ? measure === "bytes" : prefersBytes);
  return {
    from,
    to: Math.max(from, to),
    zone: zone < profile.zones.length ? zone : -1,
    thread: thread < profile.threads.length ? thread : -1,
    work: work < profile.works.length && !isBytes ? work : -1,
    measure: isBytes ? "bytes" : "time",
  };
}

/**
 * @param {Profile} profile
 * @param {Base | null} base
 * @returns {(place: Place) => Scene}
 */
export function sceneMaker(profile, base) {
  const callTree = new CallTree(profile, base);

  /** @param {Filter} filter */
  function weigh(filter) {
    const sums = new Sums(profile, filter);
    const obstacle = base ? whyIncomparable(base.profile, profile, filter) : "";
    const comparison = base && !obstacle ? new Comparison(base, sums) : null;
    const tree = callTree.weigh(sums, comparison?.base);
    const ids = ranked(sums.self);
    const costliest = ids.find((id) => profile.procedures[id].kind === "user") ?? ids[0];
    return { sums, comparison, obstacle, tree, costliest };
  }

  /** @type {ReturnType<typeof weigh> | undefined} */
  let kept;
  return (place) => {
    const filter = filterAt(profile, place);
    if (!kept || JSON.stringify(kept.sums.filter) !== JSON.stringify(filter)) kept = weigh(filter);
    const procedure = profile.procedures[place.procedure] ?? profile.procedures[kept.costliest];
    return { profile, place, procedure, ...kept };
  };
}
