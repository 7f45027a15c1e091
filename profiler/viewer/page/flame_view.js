// The flame graph's view: the controls and the search around its stage. A status line says what the
// cursor is on, for readers who cannot see it.

import { VERDICTS } from "viewer/comparison.js";
import { fill, html } from "viewer/dom.js";
import { describe, flameStage, zoomingTo } from "viewer/flame_stage.js";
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
const NARROWEST_IN_SIGHT = 1 / 150; // The graph zooms to a selection that would be narrower.

/**
 * The procedures whose names hold a text, costliest first.
 * @param {Scene} scene
 * @param {string} text
 */
function matching({ profile, place, sums, comparison }, text) {
  const pattern = searchPattern(text);
  const costs = comparison && place.widths === "base" ? comparison.cumulative : sums.cumulative;
  return ranked(costs).filter((id) => pattern?.test(profile.procedures[id].name));
}

/**
 * The procedures that a search finds, and the cost of all stacks that hold one.
 * @param {Scene} scene
 */
function search(scene) {
  const { profile, place, sums } = scene;
  const { contexts } = profile;
  if (place.search === "") return { found: null, cost: 0 };
  const found = new Set(matching(scene, place.search));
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
 * The cursor is on the frame that the place names, unless another procedure has been selected
 * since. Then it is on a frame of that procedure, and the zoom gives way so that it is in sight.
 * @param {Scene} scene
 * @param {Frame} root
 * @returns {{zoomed: Frame, cursor: Frame}}
 */
function aim({ place, procedure }, root) {
  const [zoomed, named] = [root.follow(place.zoom), root.follow(place.frame)];
  if (named.procedure === procedure?.id) return { zoomed, cursor: named };
  const widest = layOut(zoomed, NARROWEST_IN_SIGHT)
    .flatMap((row) => row.map(({ frame }) => frame))
    .filter((frame) => frame.procedure === procedure?.id)
    .sort((a, b) => b.width - a.width)
    .at(0);
  const hidden = !widest && procedure?.id === place.procedure && root.find(procedure.id);
  if (!hidden) return { zoomed, cursor: widest ?? zoomed };
  const isNear = (/** @type {Frame} */ frame) => hidden.width >= NARROWEST_IN_SIGHT * frame.width;
  return { zoomed: hidden.lineage.find(isNear) ?? hidden, cursor: hidden };
}

/**
 * @param {Scene} scene
 * @param {Frame} root
 * @returns {Graph & {cost: number}}
 */
function graphOf(scene, root) {
  const { zoomed, cursor } = aim(scene, root);
  return { scene, rows: layOut(zoomed, NARROWEST_FRAME), zoomed, cursor, ...search(scene) };
}

/** @param {Graph} graph */
function controls(graph) {
  const { scene, zoomed } = graph;
  const { place, comparison } = scene;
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
      ? link(zoomingTo(graph, zoomed.lineage[0]), "chip", "Zoomed")
      : html("span", "note hint", "Double-click to zoom"),
  ];
}

/** @param {Scene} scene */
function legend({ comparison }) {
  const key = (/** @type {Node} */ sign, /** @type {string} */ text) =>
    html("span", "key", sign, text);
  return [
    ...(comparison ? Object.values(VERDICTS) : []).map(({ ink, mark, meaning }) =>
      key(swatch(ink), `${mark} ${meaning}`.trim()),
    ),
    key(html("i", "swatch hatched"), "inlined"),
    key(html("b", "", "↳"), "tail call"),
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
  /** @param {number} id */
  const toMatch = (id) => ({ ...selecting(id), frame: "" });
  const box = searchBox(
    "Find a procedure",
    (step) => {
      const found = [...(graph.found ?? [])];
      const next = nextAmong([...found.keys()], found.indexOf(graph.scene.place.procedure), step);
      if (next === undefined) return;
      adjust(toMatch(found[next]));
      stage.reveal();
    },
    (text) => {
      const [costliest] = matching(graph.scene, text);
      return costliest === undefined ? {} : toMatch(costliest);
    },
  );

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
    reveal: stage.reveal,
  };
}
