// A procedure's life in the JIT, as a tree in SVG: its units in the order of their making, each
// with the exits that it took and the reason for its end; and for the selected unit, the calls that
// are inlined in it. Every node is a link.

import { machineCodeOf } from "viewer/code_rows.js";
import { svg } from "viewer/dom.js";
import * as format from "viewer/format.js";
import { retirement, rowsOf } from "viewer/listings.js";
import { href } from "viewer/place.js";
import { selecting, toLine } from "viewer/widgets.js";

/** @import { Unit } from "viewer/listings.js" */
/** @import { Move } from "viewer/place.js" */
/** @import { Scene } from "viewer/scene.js" */

/**
 * The nodes of a tree come in preorder.
 * @typedef {object} TreeNode
 * @property {number} depth
 * @property {string} style
 * @property {string} label In the box.
 * @property {string} note After it.
 * @property {Move} move
 * @property {number} [cost]
 */

const ROW = 30;
const BOX_HEIGHT = 22;
const INDENT = 28;
const COST_WIDTH = 62;
const CHARACTER = 7.25; // The width of one, in the boxes' font.
const PADDING = 9;
const LONGEST_LABEL = 48;

/**
 * To the unit's costliest instruction.
 * @param {Scene} scene
 * @param {Unit} unit
 * @returns {Move}
 */
export function toMachineCode({ sums }, unit) {
  const placed = machineCodeOf(sums, unit).filter(({ position }) => position.source > 0);
  const hottest = placed.reduce((a, b) => (b.cost.value > a.cost.value ? b : a), placed[0]);
  const { position } = hottest ?? unit.procedure;
  return { ...toLine(position, unit.procedure.id), unit: unit.number, level: "machine" };
}

/**
 * The own cost of each inlined call. A context is one of them if its procedure and the place of
 * its call are that one's, and its caller is that one's parent.
 * @param {Scene} scene
 * @param {Unit} unit
 */
function contourCosts({ profile: { contours, contexts, locations }, sums }, unit) {
  const rows = rowsOf(unit.contour);
  const top = -1;
  const [path, parents] = [[top], new Map()];
  for (const row of rows) {
    parents.set(row, path[contours.depth[row] - 1]);
    path[contours.depth[row]] = row;
  }
  /**
   * @param {number} context
   * @returns {number | undefined}
   */
  function rowOf(context) {
    if (!locations.inlined[contexts.location[context]]) return top;
    const caller = contexts.parent[context];
    const [parent, call] = [rowOf(caller), locations.position.at(contexts.location[caller])];
    const alike = rows.filter((row) => contours.procedure[row] === contexts.procedure[context]);
    // Calls between the two were tail calls, which leave no frames.
    const comesOfCall = (/** @type {number} */ row) => {
      while (row !== top && parents.get(row) !== parent) row = parents.get(row) ?? top;
      const { position } = contours;
      return row !== top && position.isOnLine(row, call) && position.at(row).column === call.column;
    };
    // Where recursion is folded, the caller may be gone.
    return alike.find(comesOfCall) ?? alike[0];
  }
  /** @type {Map<number | undefined, number>} */
  const costs = new Map();
  sums.eachContext((context, value) => {
    const payer = contexts.running[context];
    if (locations.unit[contexts.location[payer]] !== unit.number) return;
    const row = rowOf(payer);
    costs.set(row, (costs.get(row) ?? 0) + value);
  });
  return costs;
}

/**
 * @param {Scene} scene
 * @param {Unit} unit
 * @returns {TreeNode[]}
 */
function inlinedNodes(scene, unit) {
  const { profile } = scene;
  const costs = contourCosts(scene, unit);
  return rowsOf(unit.contour).map((row) => {
    const procedure = profile.procedures[profile.contours.procedure[row]];
    const call = profile.contours.position.at(row);
    const target = procedure.position.source > 0 ? procedure.position : call;
    return {
      depth: 1 + profile.contours.depth[row],
      style: procedure === scene.procedure ? "inlined chosen" : "inlined",
      label: procedure.name,
      note: call.source > 0 ? `inlined at ${format.exactPlace(profile, call)}` : "inlined",
      move: { ...toLine(target, procedure.id), unit: unit.number },
      cost: costs.get(row),
    };
  });
}

/**
 * @param {Scene} scene
 * @param {Unit} unit
 * @param {boolean} includesUntaken
 * @returns {TreeNode[]}
 */
function exitNodes({ profile: { exits } }, unit, includesUntaken) {
  const rows = rowsOf(unit.exits);
  const log = unit.log.filter(({ kind }) => kind === "deoptimised");
  const indices = new Set([
    ...log.map(({ exit }) => exit),
    ...(includesUntaken ? rows.keys() : []),
  ]);
  return [...indices].map((index) => {
    const events = log.filter(({ exit }) => exit === index);
    const taken = events.reduce((sum, { count }) => sum + count, 0);
    const position = index < rows.length ? exits.position.at(rows[index]) : unit.procedure.position;
    return {
      depth: 2,
      style: taken > 0 ? "exit taken" : "exit",
      label: taken > 0 ? `exit ×${format.count(taken)}` : "exit",
      note: events.at(-1)?.reason ?? `if ${exits.text.at(rows[index])}`,
      move: { ...toLine(position, unit.procedure.id), unit: unit.number },
    };
  });
}

/**
 * @param {Scene} scene
 * @param {Unit} unit
 * @param {{isSelected: boolean, isAgain: boolean}} standing
 * @returns {TreeNode[]}
 */
function unitNodes(scene, unit, { isSelected, isAgain }) {
  const { profile, sums, place } = scene;
  const made = unit.log.find(({ kind }) => kind === "compiled");
  const end = retirement(unit);
  const when = (/** @type {{time: number}} */ { time }) =>
    time > 0 ? `at ${format.duration(time)}` : "before the run";
  const move = { ...selecting(unit.procedure.id), unit: unit.number };
  const inlined = unit.contour.end - unit.contour.first;
  const sizes = [
    format.counted(unit.bytes, "byte"),
    inlined > 0 && `${inlined} inlined`,
    format.counted(unit.exits.end - unit.exits.first, "side exit"),
  ];
  const facts = [
    unit.loop.line > 0 && `loop at ${format.linePlace(profile, unit.loop)}`,
    made && `${isAgain ? "recompiled" : "compiled"} ${when(made)}`,
    ...(unit.bytes > 0 ? sizes : ["its code is not in the recording"]),
  ];
  return [
    {
      depth: 1,
      style: isSelected ? "unit current" : "unit",
      label: `Unit ${unit.number}`,
      note: facts.filter(Boolean).join(" · "),
      move,
      cost: sums.unitCost(unit.number).value,
    },
    ...(isSelected ? inlinedNodes(scene, unit) : []),
    ...exitNodes(scene, unit, isSelected && place.exits === "all"),
    ...(end
      ? [{ depth: 2, style: "end", label: "retired", note: `${when(end)}: ${end.reason}`, move }]
      : []),
  ];
}

/**
 * @param {Scene} scene
 * @param {Unit} selected
 * @returns {TreeNode[]}
 */
function nodesOf(scene, selected) {
  const { profile } = scene;
  const { procedure } = selected;
  const family = [...profile.units.values()].filter((unit) => unit.procedure === procedure);
  const refusals = profile.log.filter((e) => e.kind === "refused" && e.procedure === procedure);
  const move = toLine(procedure.position, procedure.id);
  return [
    {
      depth: 0,
      style: "root",
      label: procedure.name,
      note: format.procedurePlace(procedure),
      move,
    },
    ...family.flatMap((unit, index) =>
      unitNodes(scene, unit, {
        isSelected: unit === selected,
        isAgain: family
          .slice(0, index)
          .some((old) => retirement(old) && old.loop.line === unit.loop.line),
      }),
    ),
    ...refusals.map(({ reason }) => ({
      depth: 1,
      style: "end",
      label: "refused",
      note: reason,
      move,
    })),
  ];
}

/**
 * @param {Scene} scene
 * @param {Unit} selected
 */
export function unitTree(scene, selected) {
  const nodes = nodesOf(scene, selected);
  /** @type {number[]} The height of the last node at each depth. */
  const path = [];
  let width = 0;
  const edges = svg("g", "edges");
  const shapes = nodes.map(({ depth, style, label, note, move, cost = 0 }, row) => {
    const [x, y] = [COST_WIDTH + depth * INDENT, (row + 0.5) * ROW + 0.5];
    const text = label.length > LONGEST_LABEL ? `${label.slice(0, LONGEST_LABEL - 1)}…` : label;
    const box = Math.ceil(text.length * CHARACTER) + 2 * PADDING;
    path[depth] = y;
    width = Math.max(width, x + box + PADDING + note.length * CHARACTER * 0.85);
    const stem = `M${x - INDENT + 12.5} ${path[depth - 1] + BOX_HEIGHT / 2}V${y - 7}q0 7 7 7H${x}`;
    if (depth > 0) edges.append(svg("path", { d: stem }));
    return svg(
      "a",
      { class: `node ${style}`, href: href(move), "data-key": `node ${label}` },
      svg("text", { class: "cost", x: COST_WIDTH - 12, y }, cost > 0 && scene.sums.percent(cost)),
      svg("rect", { x: x + 0.5, y: y - BOX_HEIGHT / 2, width: box, height: BOX_HEIGHT, rx: 5 }),
      svg("text", { class: "name", x: x + box / 2, y }, text),
      svg(
        "text",
        { class: "note", x: x + box + PADDING, y },
        ...note.split("`").map((part, i) => (i % 2 === 1 ? svg("tspan", "", part) : part)),
      ),
    );
  });
  const size = { width: Math.ceil(width), height: nodes.length * ROW + 1 };
  return svg(
    "svg",
    { ...size, role: "group", "aria-label": "Units and their parts" },
    edges,
    ...shapes,
  );
}
