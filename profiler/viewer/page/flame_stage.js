// The flame graph itself, and what keys and clicks do in it. One canvas shows the rows that are in
// sight, beneath an empty element that scrolls.

import { makeCanvas } from "viewer/canvas.js";
import { markedChange } from "viewer/comparison.js";
import { fill, html, onKeys, scrollWindowTo } from "viewer/dom.js";
import { FRAME_HEIGHT, paintFlames, verdictOn } from "viewer/flame_paint.js";
import * as format from "viewer/format.js";
import { go } from "viewer/place.js";
import { moveBy, nameAndPlace, selecting } from "viewer/widgets.js";

/** @import { Graph } from "viewer/flame_paint.js" */
/** @import { Frame } from "viewer/frames.js" */

const LABEL = "Flame graph. The arrows move between frames, Enter zooms in, and Escape out.";

/**
 * @param {Graph} graph
 * @param {Frame} frame
 */
export function describe(graph, frame) {
  const { profile, sums, tree } = graph.scene;
  const verdict = verdictOn(graph, frame);
  const { inlined, recursive } = frame.manner;
  const self = tree.self[frame.members[0].node];
  const facts = [
    `${sums.percent(frame.value)}, ${sums.format(frame.value)}`,
    !frame.reading.inverted && frame.parent && `self ${sums.format(self)}`,
    verdict && `${markedChange(sums, frame.value - frame.base, verdict)}, ${verdict.meaning}`,
    inlined > 0 && `${format.percent(inlined, 1, 0)} inlined`,
    frame.isTailCall && "tail call",
    recursive && "recursion folded",
  ];
  const name = frame.parent ? nameAndPlace(profile.procedures[frame.procedure]) : ["All"];
  return [
    html("span", "label", ...name),
    " ",
    html("span", "facts", facts.filter(Boolean).join(" · ")),
  ];
}

/**
 * Zooms to a frame. The cursor stays where it is, though it be too narrow to see from there.
 * @param {Graph} graph
 * @param {Frame} frame
 */
export function zoomingTo({ cursor }, frame) {
  return { zoom: frame.path, frame: cursor.path };
}

/**
 * @param {Graph} graph
 * @param {number} step
 */
function besideCursor({ rows, cursor }, step) {
  const row = rows[cursor.depth] ?? [];
  return row[row.findIndex(({ frame }) => frame === cursor) + step]?.frame;
}

/** @param {Graph} graph */
function belowCursor({ rows, cursor }) {
  return rows[cursor.depth + 1]?.find(({ frame }) => frame.parent === cursor)?.frame;
}

/**
 * @param {HTMLElement} tip
 * @param {MouseEvent} event
 */
function moveToPointer(tip, { clientX, clientY }) {
  const x = Math.min(clientX + 12, innerWidth - tip.offsetWidth - 8);
  const y = Math.min(clientY + 18, innerHeight - tip.offsetHeight - 8);
  tip.style.translate = `${Math.max(0, x)}px ${y}px`;
}

/**
 * @param {HTMLElement} scroller
 * @param {Frame} frame
 */
function reveal(scroller, frame) {
  const top = frame.depth * FRAME_HEIGHT;
  const lowest = top + 2 * FRAME_HEIGHT - scroller.clientHeight;
  scroller.scrollTop = Math.min(top, Math.max(scroller.scrollTop, lowest));
}

export function flameStage() {
  /** @type {Graph} */
  let graph;
  const canvas = makeCanvas((sheet) => paintFlames(sheet, graph, scroller.scrollTop));
  const extent = html("div", "extent");
  const attributes = { class: "flames", tabindex: 0, role: "application", "aria-label": LABEL };
  const scroller = html("div", attributes, extent);
  const tip = html("div", { class: "tip", hidden: "hidden" });

  /** @param {MouseEvent} event */
  function frameAt({ clientX, clientY }) {
    const { left, top, width } = canvas.element.getBoundingClientRect();
    const x = (clientX - left) / width;
    const row = graph.rows[Math.floor((clientY - top + scroller.scrollTop) / FRAME_HEIGHT)];
    return row?.find((each) => x >= each.left && x < each.left + each.width)?.frame;
  }

  /**
   * @param {Frame | null | undefined} frame
   * @param {"key" | "click"} how
   */
  function select(frame, how = "key") {
    if (!frame?.parent) return;
    moveBy({ ...selecting(frame.procedure), frame: frame.path, zoom: graph.zoomed.path }, how);
  }

  scroller.addEventListener("scroll", canvas.draw);
  scroller.addEventListener("mousemove", (event) => {
    const frame = frameAt(event);
    tip.hidden = !frame;
    if (!frame) return;
    fill(tip, ...describe(graph, frame));
    moveToPointer(tip, event);
  });
  scroller.addEventListener("mouseleave", () => (tip.hidden = true));
  scroller.addEventListener("click", (event) => select(frameAt(event), "click"));
  scroller.addEventListener("dblclick", (event) =>
    go(zoomingTo(graph, frameAt(event) ?? graph.zoomed)),
  );
  onKeys(scroller, {
    ArrowUp: () => select(graph.cursor.parent),
    ArrowDown: () => select(belowCursor(graph)),
    ArrowLeft: () => select(besideCursor(graph, -1)),
    ArrowRight: () => select(besideCursor(graph, 1)),
    Enter: () => go(zoomingTo(graph, graph.cursor)),
    Escape: () => go(zoomingTo(graph, graph.zoomed.lineage[0])),
  });

  return {
    element: html("div", "stage", canvas.element, scroller, tip),
    /** @param {Graph} next */
    show(next) {
      graph = next;
      extent.style.height = `${graph.rows.length * FRAME_HEIGHT}px`;
      tip.hidden = true;
      reveal(scroller, graph.cursor);
      canvas.draw();
    },
    reveal() {
      const offset = graph.cursor.depth * FRAME_HEIGHT - scroller.scrollTop;
      const top = scroller.getBoundingClientRect().top + offset;
      scrollWindowTo({ top, bottom: top + FRAME_HEIGHT });
    },
  };
}
