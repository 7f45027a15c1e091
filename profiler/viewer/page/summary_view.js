// The first view: the totals, what stands out, and the short lists that lead to the other views.

import { markedChange } from "viewer/comparison.js";
import { fill, html } from "viewer/dom.js";
import { findings } from "viewer/findings.js";
import * as format from "viewer/format.js";
import { deoptimisations } from "viewer/listings.js";
import { isWholeRun } from "viewer/place.js";
import { rowsDuring } from "viewer/profile.js";
import { hasCosts } from "viewer/scene.js";
import { Sums, isByTimeAlone, ranked } from "viewer/sums.js";
import {
  activityBar,
  changeLabel,
  link,
  nameAndPlace,
  placeAndText,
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
  const verdict = comparison?.judge(base, sums.total, comparison.rows.self);
  const rate = `${format.count(run.deliveredHz)} of ${format.count(run.hz)} Hz, ${run.clock}`;
  const title = sums.isTime ? `${run.mode === "wall" ? "Wall-clock" : "CPU"} time` : "Allocated";
  return [
    tile(
      title,
      sums.format(sums.total),
      verdict
        ? `${markedChange(sums, sums.total - base, verdict)} from the base's ${sums.format(base)}`
        : `in a run of ${format.duration(run.elapsed)}`,
    ),
    tile("Samples", format.count(sums.samples), sums.isTime ? rate : "of allocations"),
    sums.samples > 0 &&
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
  let [passing, total, deepest] = [0, 0, 0];
  for (let event = first; event < end; event++) {
    if (sums.filter.thread >= 0 && events.thread[event] !== sums.filter.thread) continue;
    passing++;
    if (!isCall[events.kind[event]]) continue;
    if (calls[events.procedure[event]]++ === 0) firsts[events.procedure[event]] = event;
    deepest = Math.max(deepest, events.depth[event]);
    total++;
  }
  return { calls, firsts, total, deepest, events: passing };
}

/**
 * A recording has the time of each collection but not its zone, so only samples can tell of those
 * that pass a filter by zone, thread or activity.
 * @param {Scene} scene
 */
function sampledCollectionTile({ profile, sums }) {
  const timed = sums.isTime ? sums : new Sums(profile, { ...sums.filter, measure: "time" });
  const time = timed.byWork[profile.works.indexOf("gc")];
  const value = time > 0 ? format.duration(time) : "None";
  return timed.samples > 0 && tile("Collections", value, "in the samples that pass the filters");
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
 * The largest changes that `sonde report --diff` marks, and what the marks mean.
 * @param {Scene} scene
 */
function changeSection({ profile, sums, comparison }) {
  if (!comparison) return false;
  const changes = sums.self.map((after, id) => after - comparison.self[id]);
  const marked = ranked(changes.map(Math.abs))
    .map((id) => ({ id, verdict: comparison.verdictOn(id, "self") }))
    .filter(({ verdict }) => verdict.mark !== "");
  const rows = marked
    .slice(0, LIST_LENGTH)
    .map(({ id, verdict }) =>
      link(
        { ...selecting(id), view: "flame" },
        "ranking changed",
        changeLabel(sums, changes[id], verdict),
        html("span", "label", ...nameAndPlace(profile.procedures[id])),
      ),
    );
  const rest = marked.length - rows.length;
  const [amount, cause] = sums.isTime
    ? ["time", "at another machine speed"]
    : ["bytes", "with another size of input"];
  const notes = [
    rest > 0 && link({ view: "procedures" }, "", `${format.count(rest)} more`),
    `Beyond sampling error: * ${amount} and share; ~ ${amount} alone, as ${cause}.`,
    marked.find(({ verdict }) => verdict.caveat)?.verdict.caveat,
  ].map((note) => note && html("p", "note", note));
  return rows.length > 0 && section("Changes", ...rows, ...notes);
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
function rankings({ profile, sums: { self, wholeLines: lines, byZone, byThread, total: whole } }) {
  /**
   * @param {number} id
   * @returns {[Move, ...Child[]]}
   */
  const toFrame = (id) => [
    { ...selecting(id), view: "flame" },
    ...nameAndPlace(profile.procedures[id]),
  ];
  return [
    ranking("Costliest procedures", { values: self, whole }, toFrame),
    ranking("Costliest lines", { values: lines.map(({ value }) => value), whole }, (index) => {
      const line = lines[index];
      if (line.source === 0) return toFrame(line.procedure);
      return [toLine(line, line.procedure), ...placeAndText(profile, line)];
    }),
    profile.zones.length > 1 &&
      ranking("Zones", { values: byZone, whole }, (zone) => [
        { zone },
        html("span", "name", profile.zones[zone]),
      ]),
    profile.threads.length > 1 &&
      whole > 0 &&
      ranking("Threads", { values: byThread, whole }, (thread) => [
        { thread },
        html("span", "name", profile.threads[thread]),
      ]),
  ];
}

/**
 * @param {Profile} profile
 * @param {ReturnType<typeof tallyCalls>} tally
 */
function mostCalled({ procedures }, { calls, firsts, total }) {
  return ranking("Most called", { values: calls, whole: total }, (id) => [
    { ...selecting(id), view: "trace", event: firsts[id] },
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
      ...(isByTimeAlone(sums.filter)
        ? [collectionTile(scene), unitTile(scene)]
        : [sampledCollectionTile(scene)]),
    ),
    activitySection(scene),
    changeSection(scene),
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
  const reveal = () => element.scrollTo(0, 0);
  if (isEmpty(profile)) {
    const [reason, advice] = explainEmptiness(profile);
    fill(element, html("div", "empty", html("h1", "", reason), html("p", "", advice)));
    return { element, show() {}, reveal };
  }
  const show = (/** @type {Scene} */ scene) =>
    fill(element, html("div", "sheet", ...summarise(scene)));
  return { element, show, reveal };
}
