// The code that one line of source became. It lists a whole clause or unit, with that line's
// instructions marked; choosing an instruction selects its line in turn.

import { bytecodeOf, interleave, irOf, machineCodeOf } from "viewer/code_rows.js";
import { button, fill, html } from "viewer/dom.js";
import * as format from "viewer/format.js";
import { jumps } from "viewer/inspector.js";
import { JumpLanes } from "viewer/jump_lanes.js";
import { adjust, go } from "viewer/place.js";
import { procedureAround, textAt } from "viewer/source_text.js";
import { VirtualList } from "viewer/virtual_list.js";
import { choice, selecting } from "viewer/widgets.js";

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
 * The clauses and the units that have code of a line, those where it costs most first; and what it
 * costs in each.
 * @param {Scene} scene
 * @param {Line} line
 */
function codeOfLine({ profile, sums }, line) {
  const { locations, bytecode, machine } = profile;
  /** @type {Record<number, number>[]} */
  const [inClause, inUnit] = [{}, {}];
  sums.eachContext((context, value) => {
    const location = sums.payerOf(context);
    if (!locations.position.isOnLine(location, line)) return;
    const [clause, unit] = [locations.clause[location], locations.unit[location]];
    inClause[clause] = (inClause[clause] ?? 0) + value;
    inUnit[unit] = (inUnit[unit] ?? 0) + value;
  });
  const clauses = profile.clauses
    .filter(({ lines }) => touches(bytecode.position, lines, line))
    .sort((a, b) => (inClause[b.id] ?? 0) - (inClause[a.id] ?? 0));
  const units = [...profile.units.values()]
    .filter((unit) => unit.machine.end > unit.machine.first)
    .filter((unit) => inUnit[unit.number] > 0 || touches(machine.position, unit.machine, line))
    .sort((a, b) => (inUnit[b.number] ?? 0) - (inUnit[a.number] ?? 0) || b.number - a.number);
  return { clauses, units, inClause, inUnit };
}

/**
 * Selects a line, and for the other views a procedure that has code on it. The selected procedure
 * stays if it has, and so do the listed unit and clause.
 * @param {Scene} scene
 * @param {Line} line
 */
export function selectingLine(scene, line) {
  const { place, procedure } = scene;
  const owners = codeOfLine(scene, line).clauses.map((clause) => clause.procedure);
  const owner =
    owners.find((each) => each === procedure) ??
    owners.at(0) ??
    procedureAround(scene.profile, line);
  const event = owner?.id === place.procedure ? place.event : -1;
  const move = { ...selecting(owner?.id ?? -1), unit: place.unit, event };
  return { ...move, source: line.source, line: line.line };
}

/**
 * What to list for a line: what the place asks for, if the line has it. A place that names a unit
 * and no line gets that unit whatever it has, as a built-in's unit may have code of no line at all.
 * @param {Scene} scene
 * @param {Line} line
 */
function choose(scene, line) {
  const { profile, place, sums, procedure } = scene;
  const code = codeOfLine(scene, line);
  const { clauses, units, inUnit } = code;
  const named = profile.units.get(place.unit);
  if (named && named.bytes > 0 && place.source === 0 && !units.includes(named)) units.push(named);
  const unit = units.find((each) => each === named) ?? units.at(0);
  const clause =
    clauses.find(({ id }) => id === place.clause) ??
    clauses.find((each) => each.procedure === procedure) ??
    clauses.at(0);
  const levels = [...(clause ? ["bytecode"] : []), ...(unit ? ["ir", "machine"] : [])];
  // Machine code lacks what the line cost in the interpreter, and in units that are not listed.
  const isMostlyThere =
    unit === named || Math.max(0, ...Object.values(inUnit)) === (inUnit[unit?.number ?? -1] ?? 0);
  const usual = unit && ((sums.isTime && isMostlyThere) || !clause) ? "machine" : "bytecode";
  const level = levels.includes(place.level) ? place.level : usual;
  return { ...code, clause, unit, levels, level };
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
 * The line's costliest instruction, or its first. If it has none, the costliest of all.
 * @param {CodeRow[]} rows
 * @param {Line} line
 */
function mainRow(rows, line) {
  const hasLine = rows.some((row) => isOn(row, line));
  let best = -1;
  rows.forEach((row, index) => {
    const isBetter = best < 0 || row.cost.value > rows[best].cost.value;
    if (isBetter && !row.isSource && (!hasLine || isOn(row, line))) best = index;
  });
  return best;
}

/**
 * A menu of the clauses or the units that have code of the line, with what it costs in each.
 * @param {Scene} scene
 * @param {Choice} chosen
 */
function picker({ sums }, { clauses, clause, inClause, units, unit, inUnit, level }) {
  const isBytecode = level === "bytecode";
  const [costs, current] = isBytecode ? [inClause, clause?.id] : [inUnit, unit?.number];
  const options = isBytecode
    ? clauses.map(({ id, procedure }) => ({ value: id, title: procedure.name }))
    : units.map(({ number, procedure }) => ({
        value: number,
        title: `Unit ${number}: ${procedure.name}`,
      }));
  const menu = html(
    "select",
    { "aria-label": isBytecode ? "Procedure" : "Unit", "data-key": "listing" },
    ...options.map(({ value, title }) =>
      html(
        "option",
        { value, selected: value === current && "selected" },
        costs[value] > 0 ? `${title}  (${sums.percent(costs[value])})` : title,
      ),
    ),
  );
  menu.addEventListener("change", () =>
    go({ [isBytecode ? "clause" : "unit"]: Number(menu.value), level }),
  );
  return options.length > (isBytecode ? 1 : 0) && menu;
}

/**
 * @param {Scene} scene
 * @param {Choice} chosen
 */
function controls(scene, chosen) {
  const { levels, level } = chosen;
  const offered = Object.entries(LEVELS).filter(([key]) => levels.includes(key));
  return [
    offered.length > 0 &&
      choice(
        "Level",
        offered.map(([key, title]) => ({ title, move: { level: key }, isOn: key === level })),
      ),
    level === "ir" && html("span", "note hint", "Samples are by expression"),
    picker(scene, chosen),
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
  /** @type {Scene} */
  let shown;
  let line = { source: 0, line: 0 };
  let cursor = -1;

  /** @param {number} index */
  function select(index) {
    cursor = index;
    const { position } = listing.rows[index];
    const { level, unit, clause } = chosen;
    const listed = { level, unit: unit?.number ?? 0, clause: clause?.id ?? -1 };
    adjust({ ...(position.source > 0 && selectingLine(shown, position)), ...listed });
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
    reveal: () => list.element.hidden || list.reveal(),
    /**
     * @param {Scene} scene
     * @param {Line} selected
     */
    show(scene, selected) {
      [shown, line] = [scene, selected];
      chosen = choose(scene, line);
      const { clause, unit, level } = chosen;
      const isNew =
        listing?.level !== level || listing.owner !== (level === "bytecode" ? clause : unit);
      if (isNew || listing.sums !== scene.sums) listing = makeListing(scene.sums, chosen);
      const at = listing.rows[cursor];
      if (isNew || !at || (at.position.source > 0 && !isOn(at, line)))
        cursor = mainRow(listing.rows, line);

      const isAboutUnit = listing.owner === unit && unit?.procedure === scene.procedure;
      const procedure = (isAboutUnit ? unit : (clause ?? unit))?.procedure;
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
