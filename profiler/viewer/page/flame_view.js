// The flame graph's view: the controls and the search around its stage. A status line says what the
// cursor is on, for readers who cannot see it.

import { VERDICT_MEANINGS } from "viewer/comparison.js";
import { fill, html } from "viewer/dom.js";
import { describe, flameStage } from "viewer/flame_stage.js";
import * as format from "viewer/format.js";
import { Frame, layOut } from "viewer/frames.js";
import { inspectorView } from "viewer/inspector.js";
import { adjust } from "viewer/place.js";
import { ranked } from "viewer/sums.js";
import {
  choice,
  link,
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
  const stage = flameStage();
  const status = html("span", { class: "cursor", role: "status" });
  const [tools, keys] = [html("span", "tools"), html("span", "keys")];
  const inspector = inspectorView();
  const box = searchBox("Find a procedure", (step) => {
    const found = [...(graph.found ?? [])];
    const next = nextAmong([...found.keys()], found.indexOf(graph.scene.place.procedure), step);
    if (next !== undefined) adjust(selecting(found[next]));
  });

  return {
    element: html(
      "div",
      "split",
      html(
        "div",
        "pane",
        html("div", "bar", tools, box.element),
        stage.element,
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
      fill(tools, ...controls(graph));
      fill(keys, ...legend(scene));
      fill(status, ...describe(graph, graph.cursor));
      box.show(
        place.search,
        `${format.counted(graph.found?.size ?? 0, "procedure")}, ${sums.percent(graph.cost)}`,
      );
      inspector.show(scene);
      stage.show(graph);
    },
  };
}
