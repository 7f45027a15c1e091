// Source text with the cost of each line. The selected line opens into its code, beside it.

import { codePane, heatCell, selectingLine } from "viewer/code_pane.js";
import { fill, html } from "viewer/dom.js";
import * as format from "viewer/format.js";
import { mainLine } from "viewer/inspector.js";
import { adjust, go, href } from "viewer/place.js";
import { linesOf, piecesOf } from "viewer/source_text.js";
import { ranked } from "viewer/sums.js";
import { VirtualList } from "viewer/virtual_list.js";
import { marked, moveBy, nextAmong, searchBox, searchPattern, toLine } from "viewer/widgets.js";

/** @import { Scene, View } from "viewer/scene.js" */

const HOT_LINES = 8;

/**
 * The line that pays most for a unit's samples, if any does.
 * @param {Scene} scene
 * @param {number} unit
 */
function lineCalling({ profile: { states, locations }, sums }, unit) {
  const costs = new Float64Array(locations.unit.length);
  sums.eachState((state, value) => {
    if (states.unit[state] === unit) costs[sums.payerOf(states.context[state])] += value;
  });
  return ranked(costs)
    .map((location) => locations.position.at(location))
    .find(({ source }) => source > 0);
}

/**
 * The line that the place names; or else the one that calls the selected unit of a built-in, or the
 * selected procedure's main one.
 * @param {Scene} scene
 */
function selectedLine(scene) {
  const { profile, place, procedure, sums } = scene;
  const own = procedure && mainLine(scene, procedure);
  const isBuiltInUnit = place.unit > 0 && procedure?.position.source === 0;
  const caller = isBuiltInUnit ? lineCalling(scene, place.unit) : undefined;
  const hottest = sums.wholeLines.find((each) => each.source > 0);
  const { source, line } = [place, caller, own, hottest].find(
    (each) => each && each.source > 0 && each.source <= profile.sources.name.length,
  ) ?? { source: 1, line: 1 };
  return { source, line: Math.max(1, Math.min(line, linesOf(profile, source).length)) };
}

/** @param {Scene} scene */
function readFile(scene) {
  const selected = selectedLine(scene);
  const lines = linesOf(scene.profile, selected.source);
  const here = scene.sums.wholeLines.filter(({ source }) => source === selected.source);
  const costs = new Map(here.map((cost) => [cost.line, cost]));
  const pattern = searchPattern(scene.place.search);
  return {
    scene,
    ...selected,
    lines,
    costs,
    hottest: here.at(0)?.value ?? 0,
    pattern,
    found: pattern ? lines.flatMap(({ text }, row) => (pattern.test(text) ? row + 1 : [])) : [],
  };
}

/** @typedef {ReturnType<typeof readFile>} File */

/**
 * @param {File} file
 * @param {number} row
 */
function lineRow({ scene, lines, costs, hottest, pattern }, row) {
  const pieces = pattern
    ? marked(piecesOf({ ...lines[row], tokens: [] })[0].text, pattern)
    : piecesOf(lines[row]).map(({ text, kind }) => (kind ? html("span", kind, text) : text));
  return html(
    "div",
    "listing",
    heatCell(scene.sums, costs.get(row + 1), hottest),
    html("span", "address", `${row + 1}`),
    html("span", "code", ...pieces),
  );
}

/** @param {File} file */
function fileOptions({ scene: { profile, sums }, source }) {
  const costs = new Float64Array(profile.sources.name.length + 1);
  for (const line of sums.lines) costs[line.source] += line.value;
  return profile.sources.name
    .list()
    .map((name, index) => ({ name, id: index + 1 }))
    .sort((a, b) => costs[b.id] - costs[a.id])
    .map(({ name, id }) =>
      html(
        "option",
        { value: id, selected: id === source && "selected" },
        costs[id] > 0 ? `${name}  (${sums.percent(costs[id])})` : name,
      ),
    );
}

/**
 * Links to the costliest lines, of whichever file.
 * @param {File} file
 */
function hotLines({ scene: { profile, sums }, source, line: selected }) {
  const lines = sums.wholeLines.filter((line) => line.source > 0);
  const links = lines.slice(0, HOT_LINES).map((line, rank) =>
    html(
      "a",
      {
        href: href(toLine(line, line.procedure)),
        "aria-current": line.source === source && line.line === selected && "true",
        "data-key": `line ${rank}`,
        title: `${profile.procedures[line.procedure].name} at ${format.linePlace(profile, line)}`,
      },
      line.source === source ? `${line.line}` : format.linePlace(profile, line),
      html("small", "", sums.percent(line.value)),
    ),
  );
  return links.length > 0 ? [html("span", "note", "Hot lines"), ...links] : [];
}

/** @returns {View} */
export function sourceView() {
  /** @type {File} */
  let file;
  const code = codePane();
  /** @param {number} line */
  const at = (line) => selectingLine(file.scene, { source: file.source, line });
  const list = new VirtualList({
    label: "Source",
    role: "listbox",
    row: (row) => lineRow(file, row),
    select: (row, how) => moveBy(at(row + 1), how),
    open: () => code.focus(),
  });
  const files = html("select", { "aria-label": "File" });
  files.addEventListener("change", () => {
    const source = Number(files.value);
    const hottest = file.scene.sums.wholeLines.find((line) => line.source === source);
    go({ ...selectingLine(file.scene, { source, line: hottest?.line ?? 1 }), unit: 0 });
  });
  const box = searchBox("Find in this file", (step) => {
    const line = nextAmong(file.found, file.line, step);
    if (line === undefined) return;
    adjust(at(line));
    list.reveal();
  });
  const hot = html("div", "bar hot");

  return {
    element: html(
      "div",
      "split",
      html("div", "pane", html("div", "bar", files, box.element), list.element, hot),
      code.element,
    ),
    show(scene) {
      const isNew = file?.source !== (file = readFile(scene)).source;
      fill(files, ...fileOptions(file));
      fill(hot, ...hotLines(file));
      box.show(scene.place.search, format.counted(file.found.length, "line"));
      list.show(file.lines.length, file.line - 1, isNew);
      code.show(scene, { source: file.source, line: file.line });
    },
    reveal() {
      list.reveal();
      if (file.scene.place.level) code.reveal();
    },
  };
}
