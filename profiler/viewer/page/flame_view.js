// The flame graph's view: its controls, and what keys and clicks do. One canvas shows the rows that
// are in sight; a status line says what the cursor is on, for readers who cannot see it.

import { makeCanvas } from "viewer/canvas.js";
import { VERDICT_MEANINGS } from "viewer/comparison.js";
import { fill, html, onKeys } from "viewer/dom.js";
import { FRAME_HEIGHT, paintFlames, verdictOn } from "viewer/flame_paint.js";
import * as format from "viewer/format.js";
import { Frame, layOut } from "viewer/frames.js";
import { inspectorView } from "viewer/inspector.js";
import { adjust, go } from "viewer/place.js";
import { ranked } from "viewer/sums.js";
import {
  choice,
  link,
  moveBy,
  nameAndPlace,
  nextAmong,
  searchBox,
  searchPattern,
  selecting,
  swatch,
} from "viewer/widgets.js";

/** @import { Graph } from "viewer/flame_paint.js" */
/** @import { Scene, View } from "viewer/scene.js" */

const NARROWEST_FRAME = 1 / 1500; // Of the graph's width.

/**
 * The procedures that a search finds, and the cost of all stacks that hold one.
 * @param {Scene} scene
 */
function search({ profile: { procedures, contexts }, place, sums }) {
  const pattern = searchPattern(place.search);
  if (!pattern) return { found: null, cost: 0 };
  const found = new Set(ranked(sums.cumulative).filter((id) => pattern.test(procedures[id].name)));
  const isUnder = new Uint8Array(sums.values.length);
  let cost = 0;
  for (let context = 1; context < isUnder.length; context++) {
    const procedure = contexts.procedure[context];
    isUnder[context] = isUnder[contexts.parent[context]] || Number(found.has(procedure));
    if (isUnder[context]) cost += sums.values[context];
  }
  return { found, cost };
}

/**
 * @param {Scene} scene
 * @param {Frame} root
 * @returns {Graph & {cost: number}}
 */
function graphOf(scene, root) {
  const { place, procedure } = scene;
  const zoomed = root.follow(place.zoom);
  const rows = layOut(zoomed, NARROWEST_FRAME);
  // The frame that the place names, unless another procedure has been selected since.
  let cursor = root.follow(place.frame);
  if (cursor.procedure !== procedure?.id) {
    const frames = rows
      .flat()
      .map(({ frame }) => frame)
      .filter((f) => f.procedure === procedure?.id);
    cursor = frames.reduce(
      (widest, f) => (f.width > widest.width ? f : widest),
      frames[0] ?? zoomed,
    );
  }
  return { scene, rows, zoomed, cursor, ...search(scene) };
}

/**
 * @param {Graph} graph
 * @param {Frame} frame
 */
function describe(graph, frame) {
  const { profile, sums, tree } = graph.scene;
  const verdict = verdictOn(graph, frame);
  const { inlined, recursive } = frame.manner;
  const self = tree.self[frame.members[0].node];
  const facts = [
    `${sums.percent(frame.value)}, ${sums.format(frame.value)}`,
    !frame.reading.inverted && frame.parent && `self ${sums.format(self)}`,
    verdict &&
      `${format.signed(frame.value - frame.base, sums.format)}, ${VERDICT_MEANINGS[verdict]}`,
    inlined > 0 && `${format.percent(inlined, 1, 0)} inlined`,
    recursive && "recursion folded",
  ];
  const name = frame.parent ? nameAndPlace(profile.procedures[frame.procedure]) : ["All"];
  return [
    html("span", "label", ...name),
    " ",
    html("span", "facts", facts.filter(Boolean).join(" · ")),
  ];
}

/** @param {Graph} graph */
function controls({ scene: { place, comparison }, zoomed }) {
  const fresh = { zoom: "", frame: "" };
  const [isInverted, byBase] = [place.direction === "inverted", place.widths === "base"];
  return [
    choice("Direction", [
      { title: "Top down", move: { direction: "", ...fresh }, isOn: !isInverted },
      { title: "Inverted", move: { direction: "inverted", ...fresh }, isOn: isInverted },
    ]),
    comparison &&
      choice("Widths", [
        { title: "This run", move: { widths: "" }, isOn: !byBase },
        { title: "Base", move: { widths: "base" }, isOn: byBase },
      ]),
    zoomed.parent
      ? link({ zoom: "" }, "chip", "Zoomed")
      : html("span", "note hint", "Double-click to zoom"),
  ];
}

/** @param {Scene} scene */
function legend({ comparison }) {
  const key = (/** @type {Node} */ sign, /** @type {string} */ text) =>
    html("span", "key", sign, text);
  return [
    ...(comparison ? Object.entries(VERDICT_MEANINGS) : []).map(([ink, text]) =>
      key(swatch(ink), text),
    ),
    key(html("i", "swatch hatched"), "inlined"),
    key(html("b", "", "↻"), "recursion folded"),
  ];
}

/** @returns {View} */
export function flameView() {
  /** @type {ReturnType<typeof graphOf>} */
  let graph;
  /** @type {Frame | undefined} */
  let root;
  const canvas = makeCanvas((sheet) => paintFlames(sheet, graph, scroller.scrollTop));
  const extent = html("div", "extent");
  const scroller = html(
    "div",
    {
      class: "flames",
      tabindex: 0,
      role: "application",
      "aria-label": "Flame graph. The arrows move between frames, Enter zooms in, and Escape out.",
    },
    extent,
  );
  const tip = html("div", { class: "tip", hidden: "hidden" });
  const status = html("span", { class: "cursor", role: "status" });
  const [tools, keys] = [html("span", "tools"), html("span", "keys")];
  const inspector = inspectorView();
  const box = searchBox("Find a procedure", (step) => {
    const found = [...(graph.found ?? [])];
    const next = nextAmong([...found.keys()], found.indexOf(graph.scene.place.procedure), step);
    if (next !== undefined) adjust(selecting(found[next]));
  });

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
    if (frame?.parent) moveBy({ ...selecting(frame.procedure), frame: frame.path }, how);
  }

  /** @param {number} step */
  function selectBeside(step) {
    const row = graph.rows[graph.cursor.depth] ?? [];
    select(row[row.findIndex(({ frame }) => frame === graph.cursor) + step]?.frame);
  }

  /** @param {MouseEvent} event */
  function hover(event) {
    const frame = frameAt(event);
    tip.hidden = !frame;
    if (!frame) return;
    fill(tip, ...describe(graph, frame));
    const x = Math.min(event.clientX + 12, innerWidth - tip.offsetWidth - 8);
    const y = Math.min(event.clientY + 18, innerHeight - tip.offsetHeight - 8);
    tip.style.translate = `${Math.max(0, x)}px ${y}px`;
  }

  function revealCursor() {
    const top = graph.cursor.depth * FRAME_HEIGHT;
    const lowest = top + 2 * FRAME_HEIGHT - scroller.clientHeight;
    scroller.scrollTop = Math.min(top, Math.max(scroller.scrollTop, lowest));
  }

  scroller.addEventListener("scroll", canvas.draw);
  scroller.addEventListener("mousemove", hover);
  scroller.addEventListener("mouseleave", () => (tip.hidden = true));
  scroller.addEventListener("click", (event) => select(frameAt(event), "click"));
  scroller.addEventListener("dblclick", (event) =>
    go({ zoom: (frameAt(event) ?? graph.zoomed).path }),
  );
  onKeys(scroller, {
    ArrowUp: () => select(graph.cursor.parent),
    ArrowDown: () =>
      select(
        graph.rows[graph.cursor.depth + 1]?.find(({ frame }) => frame.parent === graph.cursor)
          ?.frame,
      ),
    ArrowLeft: () => selectBeside(-1),
    ArrowRight: () => selectBeside(1),
    Enter: () => go({ zoom: graph.cursor.path }),
    Escape: () => go({ zoom: "" }),
  });

  return {
    element: html(
      "div",
      "split",
      html(
        "div",
        "pane",
        html("div", "bar", tools, box.element),
        html("div", "stage", canvas.element, scroller, tip),
        html("div", "bar status", status, keys),
      ),
      inspector.element,
    ),
    show(scene) {
      const { tree, place, comparison, sums } = scene;
      const inverted = place.direction === "inverted";
      const byBase = comparison !== null && place.widths === "base";
      const was = root?.reading;
      if (!root || was?.tree !== tree || was.inverted !== inverted || was.byBase !== byBase)
        root = Frame.root({ tree, inverted, byBase });
      graph = graphOf(scene, root);
      extent.style.height = `${graph.rows.length * FRAME_HEIGHT}px`;
      tip.hidden = true;
      fill(tools, ...controls(graph));
      fill(keys, ...legend(scene));
      fill(status, ...describe(graph, graph.cursor));
      box.show(
        place.search,
        `${format.counted(graph.found?.size ?? 0, "procedure")}, ${sums.percent(graph.cost)}`,
      );
      inspector.show(scene);
      revealCursor();
      canvas.draw();
    },
  };
}
