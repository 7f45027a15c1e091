// The first view: the totals, what stands out, and the short lists that lead to the other views.

import { fill, html } from "viewer/dom.js";
import { findings } from "viewer/findings.js";
import * as format from "viewer/format.js";
import { deoptimisations } from "viewer/listings.js";
import { isWholeRun } from "viewer/place.js";
import { rowsDuring } from "viewer/profile.js";
import { hasCosts } from "viewer/scene.js";
import { textAt } from "viewer/source_text.js";
import { ranked } from "viewer/sums.js";
import {
  activityBar,
  nameAndPlace,
  rankingRow,
  section,
  selecting,
  swatch,
  toLine,
  workTitle,
} from "viewer/widgets.js";

/** @import { Child } from "viewer/dom.js" */
/** @import { Move } from "viewer/place.js" */
/** @import { Profile } from "viewer/profile.js" */
/** @import { Scene, View } from "viewer/scene.js" */

const LIST_LENGTH = 10;

/**
 * @param {string} title
 * @param {string} value
 * @param {string} note
 */
function tile(title, value, note) {
  return html(
    "div",
    "figure",
    html("dt", "", title),
    html("dd", "", value),
    html("dd", "note", note),
  );
}

/** @param {Scene} scene */
function costTiles({ profile: { run }, sums, comparison }) {
  const base = comparison?.base.total ?? 0;
  const rate = `${format.count(run.deliveredHz)} of ${format.count(run.hz)} Hz, ${run.clock}`;
  const title = sums.isTime ? `${run.mode === "wall" ? "Wall-clock" : "CPU"} time` : "Allocated";
  return [
    tile(
      title,
      sums.format(sums.total),
      comparison
        ? `${format.signed(sums.total - base, sums.format)} from the base's ${sums.format(base)}`
        : `in a run of ${format.duration(run.elapsed)}`,
    ),
    tile("Samples", format.count(sums.samples), sums.isTime ? rate : "of allocations"),
    tile("Sampling error", `±${sums.margin.toFixed(1)}`, "points, at 95% confidence"),
  ];
}

/**
 * Of the calls in the range of time: how many each procedure had, its first, and the deepest.
 * @param {Scene} scene
 */
function tallyCalls({ profile: { events, eventKinds, procedures }, sums }) {
  const isCall = eventKinds.map((name) => name.endsWith("call"));
  const { first, end } = rowsDuring(events, sums.filter);
  const [calls, firsts] = [new Float64Array(procedures.length), new Uint32Array(procedures.length)];
  let [total, deepest] = [0, 0];
  for (let event = first; event < end; event++) {
    if (!isCall[events.kind[event]]) continue;
    if (calls[events.procedure[event]]++ === 0) firsts[events.procedure[event]] = event;
    deepest = Math.max(deepest, events.depth[event]);
    total++;
  }
  return { calls, firsts, total, deepest, events: end - first };
}

/** @param {Scene} scene */
function collectionTile({ profile: { collections }, sums }) {
  const { first, end } = rowsDuring(collections, sums.filter);
  let [count, majors, time] = [0, 0, 0];
  for (let row = first; row < end; row++) {
    count += 1 + collections.merged[row];
    majors += collections.major[row];
    time += collections.nanoseconds[row];
  }
  const note = `${format.count(majors)} major; paused ${format.duration(time)}`;
  return tile("Collections", format.count(count), count > 0 ? note : "");
}

/** @param {Scene} scene */
function unitTile({ profile, sums: { filter } }) {
  const log = profile.log.filter(({ time }) => time > 0 && time >= filter.from && time < filter.to);
  const compiled = log.filter(({ kind }) => kind === "compiled").length;
  const note = format.counted(deoptimisations(log), "deoptimisation");
  return profile.units.size > 0 && tile("Units compiled", format.count(compiled), note);
}

/** @param {Scene} scene */
function activitySection({ profile, sums }) {
  const keys = ranked(sums.byWork)
    .sort((a, b) => a - b)
    .map((work) =>
      html(
        "span",
        { class: "key", "data-work": profile.works[work] },
        swatch(profile.works[work]),
        workTitle(profile.works[work]),
        html("b", "", sums.percent(sums.byWork[work])),
        html("span", "note", format.duration(sums.byWork[work])),
      ),
    );
  return (
    keys.length > 0 &&
    section("Activity", activityBar(profile, sums.byWork, sums.total), html("p", "keys", ...keys))
  );
}

/**
 * The greatest of `values`, each as a link with a label.
 * @param {string} title
 * @param {{values: ArrayLike<number>, whole: number}} costs
 * @param {(index: number) => [Move, ...Child[]]} describe
 */
function ranking(title, { values, whole }, describe) {
  const indices = ranked(values).slice(0, LIST_LENGTH);
  const rows = indices.map((index) => {
    const [move, ...label] = describe(index);
    return rankingRow(
      move,
      { value: values[index], whole, greatest: values[indices[0]] },
      ...label,
    );
  });
  return section(title, ...rows);
}

/** @param {Scene} scene */
function rankings({ profile, sums: { self, lines, byZone, total: whole } }) {
  return [
    ranking("Costliest procedures", { values: self, whole }, (id) => [
      { ...selecting(id), view: "flame" },
      ...nameAndPlace(profile.procedures[id]),
    ]),
    ranking("Costliest lines", { values: lines.map(({ value }) => value), whole }, (index) => [
      toLine(lines[index], lines[index].procedure),
      html("span", "place", format.linePlace(profile, lines[index])),
      html("span", "name", textAt(profile, lines[index])),
    ]),
    profile.zones.length > 1 &&
      ranking("Zones", { values: byZone, whole }, (zone) => [
        { zone },
        html("span", "name", profile.zones[zone]),
      ]),
  ];
}

/**
 * @param {Profile} profile
 * @param {ReturnType<typeof tallyCalls>} tally
 */
function mostCalled({ procedures }, { calls, firsts, total }) {
  return ranking("Most called", { values: calls, whole: total }, (id) => [
    { view: "trace", event: firsts[id] },
    html("span", "name", procedures[id].name),
    html("span", "place", format.counted(calls[id], "call")),
  ]);
}

/** @param {Scene} scene */
function summarise(scene) {
  const { profile, sums } = scene;
  const tally = profile.events.time.length > 0 && tallyCalls(scene);
  const items = findings(scene).map(({ ink, sentence }) =>
    html("li", "", swatch(ink), html("span", "", ...sentence)),
  );
  const lasted = `in a run of ${format.duration(profile.run.elapsed)}`;
  return [
    html(
      "dl",
      "figures",
      ...(hasCosts(profile) ? costTiles(scene) : []),
      tally &&
        tile(
          "Events",
          format.count(tally.events),
          isWholeRun(sums.filter) ? lasted : "in this range",
        ),
      tally &&
        tile("Calls", format.count(tally.total), `to a depth of ${format.count(tally.deepest)}`),
      collectionTile(scene),
      unitTile(scene),
    ),
    activitySection(scene),
    items.length > 0 && section("Findings", html("ul", "findings", ...items)),
    html("div", "rankings", ...rankings(scene), tally && mostCalled(profile, tally)),
  ];
}

/**
 * Why a recording has nothing to show, and what to do about it.
 * @param {Profile} profile
 */
function explainEmptiness({ run }) {
  const lasted = format.duration(run.elapsed);
  if (run.damage)
    return ["The recording ends before its first sample or event", "Record the run again."];
  if (run.mode === "trace")
    return [
      "The trace has no events",
      `The run took ${lasted}, and called no procedure that the ` +
        "trace selected. Built-in procedures are traced only when named, or with --primitives.",
    ];
  return [
    "The run was too short to sample",
    `It took ${lasted}, and a sample is due every ` +
      `${format.duration(1e9 / run.hz)}. Repeat it with --loop N, or #:loop N at the REPL.`,
  ];
}

/** @param {Profile} profile */
export function isEmpty(profile) {
  return !hasCosts(profile) && profile.events.time.length === 0;
}

/**
 * @param {Profile} profile
 * @returns {View}
 */
export function summaryView(profile) {
  const element = html("div", "summary");
  if (!isEmpty(profile))
    return { element, show: (scene) => fill(element, html("div", "sheet", ...summarise(scene))) };
  const [reason, advice] = explainEmptiness(profile);
  fill(element, html("div", "empty", html("h1", "", reason), html("p", "", advice)));
  return { element, show() {} };
}
