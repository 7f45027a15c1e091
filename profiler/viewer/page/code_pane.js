// The code that one line of source became. It lists a whole clause or unit, with that line's
// instructions marked; choosing an instruction selects its line in turn.

import { bytecodeOf, interleave, irOf, machineCodeOf } from "viewer/code_rows.js";
import { button, fill, html } from "viewer/dom.js";
import * as format from "viewer/format.js";
import { jumps } from "viewer/inspector.js";
import { JumpLanes } from "viewer/jump_lanes.js";
import { adjust, go } from "viewer/place.js";
import { textAt } from "viewer/source_text.js";
import { VirtualList } from "viewer/virtual_list.js";
import { choice } from "viewer/widgets.js";

/** @import { CodeRow } from "viewer/code_rows.js" */
/** @import { Positions } from "viewer/columns.js" */
/** @import { Span } from "viewer/listings.js" */
/** @import { Scene } from "viewer/scene.js" */
/** @import { Cost, Sums } from "viewer/sums.js" */

/** @typedef {{source: number, line: number}} Line */

const LEVELS = { bytecode: "Bytecode", ir: "IR", machine: "Machine code" };

/**
 * The share and the samples that stand before a line or an instruction.
 * @param {Sums} sums
 * @param {Cost | undefined} cost
 * @param {number} hottest The greatest value in the listing.
 */
export function heatCell(sums, cost, hottest) {
  const { value = 0, samples = 0 } = cost ?? {};
  const style = value > 0 && `--heat: ${Math.sqrt(value / hottest).toFixed(2)}`;
  return html(
    "span",
    { class: "heat", style, title: value > 0 && sums.format(value) },
    html("span", "share", value > 0 && sums.percent(value)),
    html("span", "samples", samples > 0 && format.count(samples)),
  );
}

/**
 * @param {Positions} positions
 * @param {Span} span
 * @param {Line} line
 */
function touches(positions, { first, end }, line) {
  for (let row = first; row < end; row++) if (positions.isOnLine(row, line)) return true;
  return false;
}

/**
 * The clauses and the units that have code of a line, those where it costs most first.
 * @param {Scene} scene
 * @param {Line} line
 */
function codeOfLine({ profile, sums, procedure }, line) {
  const { contexts, locations, bytecode, machine } = profile;
  /** @type {Record<number, number>[]} */
  const [inClause, inUnit] = [{}, {}];
  sums.eachContext((context, value) => {
    const location = contexts.location[contexts.charged[context]];
    if (!locations.position.isOnLine(location, line)) return;
    const [clause, unit] = [locations.clause[location], locations.unit[location]];
    inClause[clause] = (inClause[clause] ?? 0) + value;
    inUnit[unit] = (inUnit[unit] ?? 0) + value;
  });
  const clauses = profile.clauses
    .filter(({ lines }) => touches(bytecode.position, lines, line))
    .sort((a, b) => (inClause[b.id] ?? 0) - (inClause[a.id] ?? 0));
  const units = [...profile.units.values()]
    .filter((unit) => touches(machine.position, unit.machine, line))
    .sort((a, b) => (inUnit[b.number] ?? 0) - (inUnit[a.number] ?? 0) || b.number - a.number);
  return { clause: clauses.find((each) => each.procedure === procedure) ?? clauses.at(0), units };
}

/**
 * What to list for a line: what the place asks for, if the line has it.
 * @param {Scene} scene
 * @param {Line} line
 */
function choose(scene, line) {
  const { place, sums } = scene;
  const { clause, units } = codeOfLine(scene, line);
  const unit = units.find(({ number }) => number === place.unit) ?? units.at(0);
  const levels = [...(clause ? ["bytecode"] : []), ...(unit ? ["ir", "machine"] : [])];
  const usual = unit && (sums.isTime || !clause) ? "machine" : "bytecode";
  return { clause, units, unit, levels, level: levels.includes(place.level) ? place.level : usual };
}

/** @typedef {ReturnType<typeof choose>} Choice */

/**
 * @param {Sums} sums
 * @param {Choice} chosen
 */
function makeListing(sums, { clause, unit, level }) {
  const owner = level === "bytecode" ? clause : unit;
  const rows = interleave(
    level === "bytecode" || !unit
      ? ((clause && bytecodeOf(sums, clause)) ?? [])
      : (level === "ir" ? irOf : machineCodeOf)(sums, unit),
  );
  const hottest = rows.reduce((most, { cost }) => Math.max(most, cost.value), 0);
  return { sums, owner, level, rows, hottest, arrows: new JumpLanes(rows) };
}

/**
 * @param {CodeRow} row
 * @param {Line} line
 */
function isOn({ position }, { source, line }) {
  return position.line === line && position.source === source;
}

/**
 * The line's costliest instruction, or its first; -1 if it has none.
 * @param {CodeRow[]} rows
 * @param {Line} line
 */
function mainRow(rows, line) {
  let best = -1;
  rows.forEach((row, index) => {
    const isBetter = best < 0 || row.cost.value > rows[best].cost.value;
    if (isBetter && !row.isSource && isOn(row, line)) best = index;
  });
  return best;
}

/**
 * @param {Scene} scene
 * @param {Choice} chosen
 */
function controls({ sums }, { units, unit, levels, level }) {
  const picker = html(
    "select",
    { "aria-label": "Unit", "data-key": "unit" },
    ...units.map(({ number, procedure }) =>
      html(
        "option",
        { value: number, selected: number === unit?.number && "selected" },
        `Unit ${number}: ${procedure.name}  (${sums.percent(sums.unitCost(number).value)})`,
      ),
    ),
  );
  picker.addEventListener("change", () => go({ unit: Number(picker.value) }));
  const offered = Object.entries(LEVELS).filter(([key]) => levels.includes(key));
  return [
    offered.length > 0 &&
      choice(
        "Level",
        offered.map(([key, title]) => ({ title, move: { level: key }, isOn: key === level })),
      ),
    level === "ir" && html("span", "note hint", "Samples are by expression"),
    level !== "bytecode" && picker,
  ];
}

/**
 * @param {ReturnType<typeof makeListing>} listing
 * @param {number} index
 * @param {{line: Line, cursor: number}} selection
 * @param {(index: number) => void} select
 */
function codeRow({ sums, rows, hottest, arrows }, index, { line, cursor }, select) {
  const row = rows[index];
  const [target] = row.targets;
  return html(
    "div",
    `listing ${row.isSource ? "quoted" : ""} ${isOn(row, line) ? "of-line" : ""}`,
    heatCell(sums, row.cost, hottest),
    arrows.draw(index, cursor),
    html("span", "address", row.isSource ? `${row.position.line}` : row.address),
    html("span", "code", row.isSource ? textAt(sums.profile, row.position) : row.text),
    target !== undefined &&
      button(target > index ? "↓" : "↑", () => select(target), {
        class: "follow",
        title: "Follow this jump",
      }),
  );
}

export function codePane() {
  /** @type {ReturnType<typeof makeListing>} */
  let listing;
  /** @type {Choice} */
  let chosen;
  let line = { source: 0, line: 0 };
  let cursor = -1;

  /** @param {number} index */
  function select(index) {
    cursor = index;
    const { position } = listing.rows[index];
    const { source, line: number } = position.source > 0 ? position : line;
    adjust({ source, line: number, level: chosen.level, unit: chosen.unit?.number ?? 0 });
  }

  const list = new VirtualList({
    label: "Code",
    role: "listbox",
    row: (index) => codeRow(listing, index, { line, cursor }, select),
    select,
    open: (index) => select(listing.rows[index].targets[0] ?? index),
  });
  const [bar, foot, none] = [html("div", "bar"), html("div", "bar status"), html("p", "empty")];

  return {
    element: html("div", "pane code-pane", bar, list.element, none, foot),
    focus: () => list.element.focus(),
    /**
     * @param {Scene} scene
     * @param {Line} selected
     */
    show(scene, selected) {
      line = selected;
      chosen = choose(scene, line);
      const { clause, unit, level } = chosen;
      const isNew =
        listing?.level !== level || listing.owner !== (level === "bytecode" ? clause : unit);
      if (isNew || listing.sums !== scene.sums) listing = makeListing(scene.sums, chosen);
      const at = listing.rows[cursor];
      if (isNew || !at || (at.position.source > 0 && !isOn(at, line)))
        cursor = mainRow(listing.rows, line);

      const procedure = (clause ?? unit)?.procedure;
      list.element.hidden = !procedure;
      none.hidden = !list.element.hidden;
      fill(none, `The recording has no code for line ${line.line}.`);
      fill(bar, ...controls(scene, chosen));
      fill(
        foot,
        procedure && html("span", "label name", procedure.name),
        procedure && jumps(scene, procedure, unit?.number ?? 0),
      );
      list.show(listing.rows.length, cursor, isNew);
    },
  };
}
