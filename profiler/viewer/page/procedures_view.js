// The table of procedures, with the selected one's callers and callees beside it.

import { fill, html } from "viewer/dom.js";
import * as format from "viewer/format.js";
import { inspectorView, mainLine } from "viewer/inspector.js";
import { go } from "viewer/place.js";
import { Table, activityColumn } from "viewer/table.js";
import {
  changeLabel,
  marked,
  moveBy,
  searchBox,
  searchPattern,
  selecting,
  toLine,
} from "viewer/widgets.js";

/** @import { Comparison } from "viewer/comparison.js" */
/** @import { Procedure } from "viewer/profile.js" */
/** @import { Scene, View } from "viewer/scene.js" */
/** @typedef {import("viewer/table.js").TableColumn<Procedure>} Column */

/**
 * A column of amounts. Its cells hold the exact ones too.
 * @param {Scene} scene
 * @param {Pick<Column, "key" | "title" | "hint" | "style">} heading
 * @param {Float64Array} values For each procedure.
 * @returns {Column}
 */
function amounts({ sums }, heading, values) {
  return {
    ...heading,
    value: ({ id }) => values[id],
    cell: ({ id }) => [
      html("data", { value: values[id] }, values[id] > 0 && sums.format(values[id])),
    ],
  };
}

/**
 * @param {Scene} scene
 * @param {Comparison} comparison
 * @returns {Column[]}
 */
function changeColumns(scene, comparison) {
  const { sums } = scene;
  const change = (/** @type {Procedure} */ { id }) => sums.self[id] - comparison.self[id];
  return [
    {
      key: "change",
      title: "Change",
      hint: "Of self cost. Beyond sampling error: * cost and share; ~ cost alone.",
      style: "number wider",
      value: (procedure) => Math.abs(change(procedure)),
      cell: (procedure) => [
        changeLabel(sums, change(procedure), comparison.verdictOn(procedure.id, "self")),
      ],
    },
    amounts(scene, { key: "base", title: "Base", style: "number wide optional" }, comparison.self),
  ];
}

/** @param {Scene} scene */
function amountColumns(scene) {
  const { isTime, self, cumulative, workOf, profile } = scene.sums;
  const style = "number wide optional";
  const gcHint = "The part of its own time that went on collections, by what it allocated";
  const gc = workOf[profile.works.indexOf("gc")];
  const hint = "With all that it calls; recursion counts once";
  const last = { key: "cumulative", title: "Cumulative", hint, style: "number wider" };
  return [
    amounts(scene, { key: "self", title: isTime ? "Time" : "Bytes", style }, self),
    isTime && amounts(scene, { key: "gc", title: "GC", hint: gcHint, style }, gc),
    amounts(scene, last, cumulative),
  ];
}

/**
 * @param {Scene} scene
 * @returns {Column[]}
 */
function columnsFor(scene) {
  const { profile, sums, comparison, place } = scene;
  const { self, workOf } = sums;
  const pattern = searchPattern(place.search);
  /** @type {(Column | false)[]} */
  const columns = [
    ...(comparison ? changeColumns(scene, comparison) : []),
    {
      key: "share",
      title: "Self",
      hint: "Its own share, without its callees'",
      style: "number",
      value: ({ id }) => self[id],
      cell: ({ id }) => [sums.percent(self[id], 2)],
    },
    activityColumn(
      sums,
      profile.procedures,
      ({ id }) => self[id],
      ({ id }) => workOf.map((times) => times[id]),
    ),
    ...amountColumns(scene),
    profile.run.counted && {
      key: "calls",
      title: "Calls",
      hint: "In the whole run",
      style: "number wider optional",
      value: ({ calls }) => (calls >= 0 ? calls : -1),
      cell: ({ calls }) => [calls >= 0 && format.count(calls)],
    },
    {
      key: "name",
      title: "Procedure",
      style: "label",
      value: ({ name }) => name,
      cell: (procedure) => [
        html("span", "name", ...marked(procedure.name, pattern)),
        html("span", "place", format.procedurePlace(procedure)),
      ],
    },
  ];
  return columns.filter((column) => column !== false);
}

/** @returns {View} */
export function proceduresView() {
  /** @type {Scene} */
  let shown;
  /** @type {Table<Procedure>} */
  const table = new Table(
    "Procedures",
    ({ id }, how) => moveBy(selecting(id), how),
    (procedure) => {
      const line = mainLine(shown, procedure);
      if (line.source > 0) go(toLine(line, procedure.id));
    },
  );
  const box = searchBox("Filter by name", () => table.list.element.focus());
  const total = html("span", "note");
  const inspector = inspectorView();
  return {
    element: html(
      "div",
      "split",
      html("div", "pane", html("div", "bar", total, box.element), table.element),
      inspector.element,
    ),
    show(scene) {
      const { profile, sums, comparison, place } = (shown = scene);
      const pattern = searchPattern(place.search);
      const all = profile.procedures
        .filter(
          ({ id, calls }) => sums.cumulative[id] > 0 || calls > 0 || comparison?.cumulative[id],
        )
        .sort((a, b) => sums.cumulative[b.id] - sums.cumulative[a.id]);
      const rows = all.filter(({ name }) => pattern?.test(name) ?? true);
      fill(total, `${format.counted(all.length, "procedure")}, ${sums.format(sums.total)}`);
      box.show(place.search, `${format.count(rows.length)} found`);
      table.show(columnsFor(scene), rows, place.sort, scene.procedure);
      inspector.show(scene);
    },
    reveal: () => table.list.reveal(),
  };
}
