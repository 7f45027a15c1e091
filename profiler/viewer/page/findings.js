// What a reader should notice, in plain sentences with links. Findings about the run's costs and
// its code come with the page, from profiler/analysis/findings.c. The rest depend on the filters.

import { html } from "viewer/dom.js";
import * as format from "viewer/format.js";
import { isWholeRun } from "viewer/place.js";
import { rowsDuring } from "viewer/profile.js";
import { ranked } from "viewer/sums.js";
import { lineLink, link, procedureLink, selecting } from "viewer/widgets.js";

/** @import { Child } from "viewer/dom.js" */
/** @import { Procedure, Profile } from "viewer/profile.js" */
/** @import { Scene } from "viewer/scene.js" */

/** @typedef {{ink: string, sentence: Child[]}} Finding */

/** @typedef {Profile["findings"][0]} GivenFinding */

const FEW_SAMPLES = 100; // With fewer, a share may be 10 points out.
const MOST_CHANGES = 6;

/**
 * For each kind of finding that comes with the page: its colour, unless that is its work's; the
 * view that its procedure leads to; and the measure that it is about, if any.
 * @type {Record<string, {ink?: string, view: string, measure?: string}>}
 */
const GIVEN_KINDS = {
  costliest: { ink: "accent", view: "flame", measure: "time" },
  allocator: { ink: "accent", view: "flame", measure: "bytes" },
  activity: { view: "procedures", measure: "time" },
  deoptimised: { ink: "compiling", view: "source" },
  refused: { ink: "interpreter", view: "source" },
};

/**
 * Shows what is between backquotes as code.
 * @param {string} text
 */
function quoting(text) {
  return text.split("`").map((part, i) => (i % 2 === 1 ? html("code", "", part) : part));
}

/**
 * @param {Procedure} procedure
 * @param {string} view
 */
function nameLink(procedure, view) {
  const leadsNowhere = view === "source" && procedure.position.source === 0;
  return leadsNowhere ? html("code", "", procedure.name) : procedureLink(procedure, view);
}

/**
 * @param {Profile} profile
 * @param {GivenFinding} finding
 * @returns {Child[]}
 */
function sentenceOf(profile, { kind, work, procedure, line, unit, fragments }) {
  const topic =
    kind === "activity"
      ? { view: "flame", work }
      : { ...selecting(procedure), view: "units", unit };
  return fragments.flatMap((fragment) => {
    if (fragment.kind === "topic") return link(topic, "", fragment.text);
    if (fragment.kind === "line") return lineLink(profile, { ...line, procedure });
    if (fragment.kind !== "procedure") return quoting(fragment.text);
    return nameLink(profile.procedures[procedure], GIVEN_KINDS[kind].view);
  });
}

/**
 * Those of the zone that is chosen, if it has any, and otherwise those of the whole run. A finding
 * says so if it is about more than the filters let through.
 * @param {Scene} scene
 */
function given({ profile, sums: { filter } }) {
  const zone = profile.findings.some((each) => each.zone === filter.zone) ? filter.zone : -1;
  const isUncut = isWholeRun(filter) && filter.work < 0 && filter.thread < 0;
  return profile.findings.flatMap((finding) => {
    const { ink = profile.works[finding.work], measure } = GIVEN_KINDS[finding.kind];
    if (measure && (measure !== filter.measure || finding.zone !== zone)) return [];
    const scope = `In the whole ${finding.zone < 0 ? "run" : "zone"}, `;
    const opening = isUncut && finding.zone === filter.zone ? [] : [scope];
    return { ink, sentence: [...opening, ...sentenceOf(profile, finding)] };
  });
}

/** @param {Scene} scene */
function changes({ profile, sums, comparison }) {
  if (!comparison) return [];
  const sizes = sums.self.map((after, id) => Math.abs(after - comparison.self[id]));
  const found = ranked(sizes).flatMap((id) => {
    const [before, after] = [comparison.self[id], sums.self[id]];
    const ink = comparison.judgeProcedure(id, "self");
    const amounts = `: ${sums.format(before)} in the base, and ${sums.format(after)} now.`;
    const sentence = [procedureLink(profile.procedures[id], "flame"), ` costs ${ink}${amounts}`];
    return ink === "more" || ink === "less" ? { ink, sentence } : [];
  });
  const same = "No procedure's cost and share both changed by more than sampling error.";
  return found.length > 0
    ? found.slice(0, MOST_CHANGES)
    : [{ ink: "noise", sentence: [same] }];
}

/** @param {Scene} scene */
function jumpsInTrace({ profile: { events, eventKinds }, sums }) {
  const { first, end } = rowsDuring(events, sums.filter);
  return ["raise", "escape", "limit"].flatMap((name) => {
    const event = events.kind.subarray(0, end).indexOf(eventKinds.indexOf(name), first);
    if (event < 0) return [];
    const opening = name === "limit" ? "The trace is not whole: " : `The first ${name}: `;
    const text = events.text.at(event).replace(/^;; /, "");
    return { ink: "gc", sentence: [opening, link({ view: "trace", event }, "name", text)] };
  });
}

/** @param {Scene} scene */
function caveats({ profile: { run }, sums }) {
  const isFew = run.mode !== "trace" && sums.samples < FEW_SAMPLES;
  return [
    isFew && sums.samples === 0 && "No sample passes the filters.",
    isFew &&
      sums.samples > 0 &&
      `With only ${format.counted(sums.samples, "sample")}, a share ` +
        `may be ${sums.margin.toFixed(0)} points out. A longer run or a higher rate would help.`,
    run.lostSamples > 0 &&
      `${format.counted(run.lostSamples, "sample")} found no room for a stack; ` +
        "their time stands under <lost>.",
    run.truncated &&
      "There were too many different stacks: later ones stand under <truncated>, " +
        "so cumulative times are too low.",
  ].flatMap((text) => (text ? { ink: "system", sentence: [text] } : []));
}

/** @type {((scene: Scene) => Finding[])[]} */
const FINDERS = [changes, given, jumpsInTrace, caveats];

/** @param {Scene} scene */
export function findings(scene) {
  return FINDERS.flatMap((finder) => finder(scene));
}
