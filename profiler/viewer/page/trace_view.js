// The call trace: each call with its arguments, its value and how long it took.

import { button, fill, html, onKeys } from "viewer/dom.js";
import * as format from "viewer/format.js";
import { jumps } from "viewer/inspector.js";
import { adjust } from "viewer/place.js";
import { firstAtLeast, rowsDuring } from "viewer/profile.js";
import { NONE, TraceTree } from "viewer/trace_tree.js";
import { VirtualList } from "viewer/virtual_list.js";
import {
  marked,
  moveBy,
  nameAndPlace,
  nextAmong,
  searchBox,
  searchPattern,
  selecting,
} from "viewer/widgets.js";

/** @import { Profile } from "viewer/profile.js" */
/** @import { Scene, View } from "viewer/scene.js" */

const DEEPEST_INDENT = 32; // Past it, depth is a number.
const LONGEST_TEXT = 2000;

/**
 * What came of a call.
 * @param {TraceTree} tree
 * @param {number} event
 * @param {RegExp | null} pattern
 */
function outcome(tree, event, pattern) {
  const returned = tree.returnOf(event);
  if (returned !== NONE)
    return html(
      "span",
      "value",
      ...marked(tree.events.text.at(returned).slice(0, LONGEST_TEXT), pattern),
    );
  const isLeft = tree.kindOf(event).endsWith("call") && tree.endOf(event) === NONE;
  return isLeft && html("span", "place", "no return");
}

/**
 * @param {TraceTree} tree
 * @param {number} event
 * @param {RegExp | null} pattern
 * @param {() => void} toggle
 */
function eventRow(tree, event, pattern, toggle) {
  const { time, text } = tree.events;
  const [level, kind, isOpen] = [tree.level[event], tree.kindOf(event), tree.isOpen[event] === 1];
  const folds = tree.hasChildren(event);
  const last = tree.endOf(event);
  const lasted = last !== NONE && format.duration(time[last] - time[event]);
  const attributes = {
    class: `listing event ${kind}`,
    "aria-level": level + 1,
    "aria-expanded": folds && `${isOpen}`,
  };
  return html(
    "div",
    attributes,
    html("span", "lasted", lasted),
    html("span", { class: "indent", style: `--level: ${Math.min(level, DEEPEST_INDENT)}` }),
    level > DEEPEST_INDENT && html("span", "depth", format.count(level)),
    folds ? button("", toggle, { class: "fold", "aria-hidden": "true" }) : html("span", "fold"),
    html("span", "code", ...marked(text.at(event).slice(0, LONGEST_TEXT), pattern)),
    outcome(tree, event, pattern),
    folds && !isOpen && html("span", "place", format.counted(tree.end[event] - event - 1, "event")),
  );
}

/**
 * @param {Scene} scene
 * @param {TraceTree} tree
 * @param {number} event
 */
function status(scene, { events }, event) {
  const { procedures } = scene.profile;
  if (event === NONE)
    return [html("span", "note", "Arrow keys move and fold; * unfolds all below")];
  const procedure = procedures[events.procedure[event]];
  const [time, depth] = [format.duration(events.time[event]), format.count(events.depth[event])];
  const facts = `at ${time} · depth ${depth}`;
  return [
    html(
      "span",
      "cursor",
      procedure && html("span", "label", ...nameAndPlace(procedure)),
      html("span", "facts", facts),
    ),
    procedure && jumps(scene, procedure),
  ];
}

/**
 * Selects an event, and for the other views its procedure.
 * @param {TraceTree} tree
 * @param {number} event
 */
function toEvent(tree, event) {
  return { ...selecting(tree.procedureOf(event)), event: tree.events.ids[event] };
}

/** @typedef {(tree: TraceTree, event: number, toggle: (event: number) => void) => void} Step */

/** @type {Step} */
function goInward(tree, event, toggle) {
  if (!tree.hasChildren(event)) return;
  if (tree.isOpen[event]) adjust(toEvent(tree, event + 1));
  else toggle(event);
}

/** @type {Step} */
function goOutward(tree, event, toggle) {
  if (tree.hasChildren(event) && tree.isOpen[event]) toggle(event);
  else if (tree.parent[event] !== NONE) adjust(toEvent(tree, tree.parent[event]));
}

/**
 * @param {Uint32Array} found
 * @param {number} selected
 */
function rankAmong(found, selected) {
  const [rank, count] = [firstAtLeast(found, selected), format.count(found.length)];
  return found[rank] === selected ? `${format.count(rank + 1)} of ${count}` : `${count} found`;
}

/**
 * Calls nest within a thread, so the view has one at a time.
 * @param {Scene} scene
 */
function threadToShow({ profile: { events }, place, sums: { filter } }) {
  if (filter.thread >= 0) return filter.thread;
  const event = place.event >= 0 ? place.event : events.procedure.indexOf(place.procedure);
  return events.thread[event] ?? events.thread[0];
}

/**
 * @param {Profile} profile
 * @returns {View}
 */
export function traceView(profile) {
  let tree = new TraceTree(profile, profile.events.thread[0]);
  /** @type {Scene} */
  let scene;
  let selected = NONE;
  let rows = new Uint32Array();
  let found = new Uint32Array();

  function showRows() {
    const index = firstAtLeast(rows, selected);
    list.show(rows.length, rows[index] === selected ? index : -1);
  }

  /**
   * Opens or closes the calls from `first` up to `end`.
   * @param {number} first
   * @param {number} end
   * @param {boolean} isOpen
   */
  function fold(first, end, isOpen) {
    tree.isOpen.fill(Number(isOpen), first, end);
    rows = tree.visible(scene.sums.filter);
    // The selection stays in sight, on the call that now hides it.
    const index = firstAtLeast(rows, selected + 1) - 1;
    if (selected !== NONE && index >= 0) adjust(toEvent(tree, rows[index]));
    else showRows();
    list.element.focus();
  }

  /** @param {number} event */
  const toggle = (event) => fold(event, event + 1, !tree.isOpen[event]);
  const list = new VirtualList({
    label: "Call trace",
    role: "tree",
    row: (index) =>
      eventRow(tree, rows[index], searchPattern(scene.place.search), () => toggle(rows[index])),
    select: (index, how) => moveBy(toEvent(tree, rows[index]), how),
    open: (index) => toggle(rows[index]),
  });
  onKeys(list.element, {
    ArrowRight: () => selected !== NONE && goInward(tree, selected, toggle),
    ArrowLeft: () => selected !== NONE && goOutward(tree, selected, toggle),
    "*": () => selected !== NONE && fold(selected, tree.end[selected], true),
  });
  const box = searchBox("Find a name or a value", (step) => {
    const event = nextAmong(found, selected, step);
    if (event === undefined) return;
    adjust(toEvent(tree, event));
    list.reveal();
  });
  const [total, foot] = [html("span", "note"), html("div", "bar status")];
  const tools = html(
    "span",
    "tools",
    button("Unfold all", () => fold(0, Infinity, true), { class: "button" }),
    button("Fold all", () => fold(0, Infinity, false), { class: "button" }),
    total,
  );

  return {
    element: html("div", "pane", html("div", "bar", tools, box.element), list.element, foot),
    show(next) {
      const { place, sums } = next;
      const thread = threadToShow(next);
      const isFiltered = scene?.sums !== sums || thread !== tree.thread;
      if (thread !== tree.thread) tree = new TraceTree(profile, thread);
      const span = rowsDuring(tree.events, sums.filter);
      if (isFiltered || scene.place.search !== place.search) found = tree.find(place.search, span);
      scene = next;
      const named = firstAtLeast(tree.events.ids, place.event);
      const isNamed = tree.events.ids[named] === place.event;
      selected = isNamed ? tree.rowOf(named) : tree.firstCall(place.procedure, span);
      if ((selected !== NONE && tree.reveal(selected)) || isFiltered)
        rows = tree.visible(sums.filter);

      box.show(place.search, rankAmong(found, selected));
      const whose = profile.threads.length > 1 ? ` of thread ${profile.threads[thread]}` : "";
      fill(total, format.counted(span.end - span.first, "event") + whose);
      fill(foot, ...status(scene, tree, selected));
      showRows();
    },
    reveal: () => list.reveal(),
  };
}
