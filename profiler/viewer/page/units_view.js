// The table of compiled units, with the selected one's tree beside it.

import { fill, html, scrollWindowTo } from "viewer/dom.js";
import * as format from "viewer/format.js";
import { jumps, unitsRunning } from "viewer/inspector.js";
import { deoptimisations, retirement } from "viewer/listings.js";
import { go } from "viewer/place.js";
import { Table, activityColumn } from "viewer/table.js";
import { toMachineCode, unitTree } from "viewer/unit_tree.js";
import {
  choice,
  link,
  marked,
  moveBy,
  searchBox,
  searchPattern,
  selecting,
} from "viewer/widgets.js";

/** @import { Unit } from "viewer/listings.js" */
/** @import { Scene, View } from "viewer/scene.js" */

/**
 * @param {Scene} scene
 * @returns {import("viewer/table.js").TableColumn<Unit>[]}
 */
function columnsFor({ profile, sums, place }) {
  const cost = (/** @type {Unit} */ unit) => sums.unitCost(unit.number);
  const pattern = searchPattern(place.search);
  /** @param {(unit: Unit) => number} value */
  const counts = (value) => ({
    value,
    cell: (/** @type {Unit} */ unit) => [value(unit) > 0 && format.count(value(unit))],
  });
  return [
    {
      key: "share",
      title: "Share",
      hint: "Of its own code, with the built-ins and the collections that it led to",
      style: "number",
      value: (unit) => cost(unit).value,
      cell: (unit) => [cost(unit).value > 0 && sums.percent(cost(unit).value)],
    },
    activityColumn(
      sums,
      [...profile.units.values()],
      (unit) => cost(unit).value,
      (unit) => cost(unit).work,
    ),
    {
      key: "samples",
      title: "Samples",
      style: "number optional",
      ...counts((u) => cost(u).samples),
    },
    {
      key: "exits",
      title: "Exits",
      hint: "How often it deoptimised, in the whole run",
      style: "number narrow",
      ...counts((unit) => deoptimisations(unit.log)),
    },
    {
      key: "number",
      title: "Unit",
      style: "number narrow",
      value: (u) => -u.number,
      cell: (u) => [`${u.number}`],
    },
    {
      key: "name",
      title: "Procedure",
      style: "label",
      value: ({ procedure }) => procedure.name,
      cell: (unit) => [
        html("span", "name", ...marked(unit.procedure.name, pattern)),
        html(
          "span",
          "place",
          [unit.loop.line > 0 && "loop", retirement(unit) && "retired"].filter(Boolean).join(", "),
        ),
      ],
    },
  ];
}

/**
 * The unit that the place names; or else the selected procedure's main one, or the costliest.
 * @param {Scene} scene
 */
function selectedUnit(scene) {
  const {
    profile: { units },
    place,
    procedure,
    sums,
  } = scene;
  const cost = (/** @type {Unit} */ unit) => sums.unitCost(unit.number).value;
  return (
    units.get(place.unit) ??
    (procedure && unitsRunning(scene, procedure).at(0)) ??
    [...units.values()].reduce((best, unit) => (cost(unit) > cost(best) ? unit : best))
  );
}

/** @returns {View} */
export function unitsView() {
  /** @type {Scene} */
  let shown;
  /** @type {Table<Unit>} */
  const table = new Table(
    "Compiled units",
    (unit, how) => moveBy({ ...selecting(unit.procedure.id), unit: unit.number }, how),
    (unit) => go(toMachineCode(shown, unit)),
  );
  const box = searchBox("Filter by name", () => table.list.element.focus());
  const [total, bar, foot] = [html("span", "note"), html("div", "bar"), html("div", "bar status")];
  const drawing = html("div", "drawing");
  return {
    element: html(
      "div",
      "split leaning",
      html("div", "pane", html("div", "bar", total, box.element), table.element),
      html("div", "pane", bar, drawing, foot),
    ),
    show(scene) {
      const { profile, place } = (shown = scene);
      const pattern = searchPattern(place.search);
      const rows = [...profile.units.values()].filter(
        (u) => pattern?.test(u.procedure.name) ?? true,
      );
      const unit = selectedUnit(scene);
      // The selected procedure may be one that is inlined here.
      const isHere = scene.procedure && unitsRunning(scene, scene.procedure).includes(unit);
      const procedure = (isHere && scene.procedure) || unit.procedure;
      fill(total, format.counted(profile.units.size, "unit"));
      box.show(place.search, `${format.count(rows.length)} found`);
      table.show(columnsFor(scene), rows, place.sort, unit);
      fill(
        bar,
        choice("Side exits", [
          { title: "Exits taken", move: { exits: "" }, isOn: place.exits !== "all" },
          { title: "All exits", move: { exits: "all" }, isOn: place.exits === "all" },
        ]),
        unit.bytes > 0 && link(toMachineCode(scene, unit), "button", "Machine code"),
      );
      fill(drawing, unitTree(scene, unit));
      const current = drawing.querySelector(".current")?.getBoundingClientRect().top ?? 0;
      const { top, height } = drawing.getBoundingClientRect();
      if (current < top || current > top + height / 2)
        drawing.scrollTop += current - top - height / 4;
      fill(foot, html("span", "label name", procedure.name), jumps(scene, procedure, unit.number));
    },
    reveal() {
      table.list.reveal();
      scrollWindowTo((drawing.querySelector(".current") ?? drawing).getBoundingClientRect());
    },
  };
}
