// The panel beside the flame graph and the table: one procedure's costs, callers and callees, and
// the ways on to its source and its units.

import { fill, html } from "viewer/dom.js";
import { markedChange } from "viewer/comparison.js";
import * as format from "viewer/format.js";
import { hasCosts } from "viewer/scene.js";
import { ranked } from "viewer/sums.js";
import {
  activityBar,
  link,
  nameAndPlace,
  placeAndText,
  rankingRow,
  section,
  selecting,
  toLine,
} from "viewer/widgets.js";

/** @import { Procedure } from "viewer/profile.js" */
/** @import { Scene, View } from "viewer/scene.js" */

const MOST_NEIGHBOURS = 12;
const MOST_LINES = 5;

/**
 * The units that ran a procedure's code, inlined or not, costliest first; then its other own ones.
 * @param {Scene} scene
 * @param {Procedure} procedure
 */
export function unitsRunning({ profile, sums }, procedure) {
  const { contexts, locations, units } = profile;
  /** @type {Map<number, number>} */
  const costs = new Map();
  for (const unit of [...units.values()].reverse())
    if (unit.procedure === procedure) costs.set(unit.number, 0);
  sums.inclusive.forEach((value, context) => {
    if (value === 0 || contexts.procedure[context] !== procedure.id) return;
    const unit = locations.unit[contexts.location[context]];
    costs.set(unit, (costs.get(unit) ?? 0) + value);
  });
  return [...costs].sort((a, b) => b[1] - a[1]).flatMap(([number]) => units.get(number) ?? []);
}

/**
 * Whether a procedure's cost goes to the lines that call it, as it has none of its own.
 * @param {Procedure} procedure
 */
function isChargedToCallers({ kind, position }) {
  return position.source === 0 || (kind !== "user" && kind !== "top-level");
}

/**
 * A procedure's lines, or those that call it if it has none; costliest first.
 * @param {Scene} scene
 * @param {Procedure} procedure
 */
function linesFor({ sums }, procedure) {
  if (isChargedToCallers(procedure)) return sums.linesCalling(procedure.id);
  return sums.lines.filter((line) => line.procedure === procedure.id && line.value > 0);
}

/**
 * Its costliest line, or else its first.
 * @param {Scene} scene
 * @param {Procedure} procedure
 */
export function mainLine(scene, procedure) {
  return linesFor(scene, procedure).at(0) ?? procedure.position;
}

/**
 * Links to the procedure in each other view that has it.
 * @param {Scene} scene
 * @param {Procedure} procedure
 * @param {number} [unit] The one to go to, if it is known.
 */
export function jumps(scene, procedure, unit = unitsRunning(scene, procedure)[0]?.number) {
  const { id } = procedure;
  const ran = hasCosts(scene.profile) && scene.sums.cumulative[id] > 0;
  const line = mainLine(scene, procedure);
  /** @type {[boolean, string, import("viewer/place.js").Move][]} */
  const ways = [
    [ran, "Flame graph", { ...selecting(id), view: "flame" }],
    [ran, "Table", { ...selecting(id), view: "procedures" }],
    [line.source > 0, "Source", { ...toLine(line, id), unit: unit ?? 0 }],
    [unit > 0, `Unit ${unit}`, { ...selecting(id), view: "units", unit }],
  ];
  const open = ways.filter(([exists, , { view }]) => exists && view !== scene.place.view);
  const event = id === scene.place.procedure ? scene.place.event : -1;
  const links = open.map(([, title, move]) => link({ ...move, event }, "button", title));
  return html("span", "jumps", ...links);
}

/**
 * @param {Scene} scene
 * @param {Procedure} procedure
 */
function figures({ sums, comparison }, { id, calls }) {
  /**
   * @param {string} title
   * @param {"self" | "cumulative"} cost
   */
  function figure(title, cost) {
    const [before, value] = [comparison?.[cost][id] ?? 0, sums[cost][id]];
    const verdict = comparison?.verdictOn(id, cost);
    return html(
      "div",
      "figure",
      html("dt", "", title),
      html("dd", "", sums.percent(value), html("small", "", sums.format(value))),
      verdict &&
        html(
          "dd",
          { class: `change ${verdict.ink}`, title: verdict.meaning },
          `${markedChange(sums, value - before, verdict)} from ${sums.format(before)}`,
        ),
    );
  }
  return html(
    "dl",
    "figures",
    figure("Self", "self"),
    figure("With callees", "cumulative"),
    calls >= 0 &&
      html("div", "figure", html("dt", "", "Calls"), html("dd", "", format.count(calls))),
  );
}

/**
 * @param {Scene} scene
 * @param {Float64Array} costs For each procedure.
 * @param {number} greatest What a full bar stands for.
 */
function neighbourRows({ profile, sums }, costs, greatest) {
  const ids = ranked(costs);
  const rows = ids
    .slice(0, MOST_NEIGHBOURS)
    .map((id) =>
      rankingRow(
        selecting(id),
        { value: costs[id], whole: sums.total, greatest },
        ...nameAndPlace(profile.procedures[id]),
      ),
    );
  const rest = ids.slice(MOST_NEIGHBOURS);
  const share = sums.percent(rest.reduce((sum, id) => sum + costs[id], 0));
  return [...rows, rest.length > 0 && html("p", "note", `${rest.length} more, with ${share}`)];
}

/**
 * @param {Scene} scene
 * @param {Procedure} procedure
 */
function inspect(scene, procedure) {
  const { profile, sums, tree } = scene;
  const { id } = procedure;
  const { nodes, callers, callees } = tree.neighbours(id);
  const { inlined = 0, recursive = false } = nodes.length > 0 ? tree.manner(nodes) : {};
  const lines = linesFor(scene, procedure).slice(0, MOST_LINES);
  const folded = sums.cumulative[id] - nodes.reduce((sum, node) => sum + tree.total[node], 0);
  const greatest = sums.cumulative[id];
  const outer = procedure.path.slice(0, Math.max(0, procedure.path.lastIndexOf("/")));
  return [
    html(
      "header",
      "",
      html("h1", "name", procedure.name),
      html(
        "p",
        { class: "note", title: procedure.file },
        [
          format.procedurePlace(procedure),
          outer && !procedure.name.includes("/") && `in ${outer}`,
          recursive && "recursive",
          inlined > 0 && (inlined < 0.995 ? `${format.percent(inlined, 1, 0)} inlined` : "inlined"),
        ]
          .filter(Boolean)
          .join(" · "),
      ),
      jumps(scene, procedure),
    ),
    figures(scene, procedure),
    sums.isTime &&
      sums.self[id] > 0 &&
      activityBar(
        profile,
        sums.workOf.map((times) => times[id]),
        sums.self[id],
      ),
    section("Callers", ...neighbourRows(scene, callers, greatest)),
    section(
      "Callees",
      ...neighbourRows(scene, callees, greatest),
      folded > 0 &&
        html("p", "note", `${sums.percent(folded)} is in recursive calls to its callers`),
    ),
    section(
      isChargedToCallers(procedure) ? "Called from" : "Lines",
      ...lines.map((line) =>
        rankingRow(
          toLine(line, id),
          { value: line.value, whole: sums.total, greatest },
          ...placeAndText(profile, line),
        ),
      ),
    ),
  ];
}

/** @returns {Omit<View, "reveal">} */
export function inspectorView() {
  const element = html("aside", { class: "inspector", "aria-label": "The selected procedure" });
  return {
    element,
    show: (scene) => fill(element, ...(scene.procedure ? inspect(scene, scene.procedure) : [])),
  };
}
