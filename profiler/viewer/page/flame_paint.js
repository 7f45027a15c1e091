// Painting a flame graph. A frame's colour is how it ran, or in a comparison how it changed;
// hatching marks one that was inlined.

import { writeCut } from "viewer/canvas.js";
import { markedChange } from "viewer/comparison.js";
import { codeFont, colour } from "viewer/theme.js";

/** @import { Sheet } from "viewer/canvas.js" */
/** @import { Box, Frame } from "viewer/frames.js" */
/** @import { Scene } from "viewer/scene.js" */

/**
 * @typedef {object} Graph
 * @property {Scene} scene
 * @property {Box[][]} rows
 * @property {Frame} zoomed
 * @property {Frame} cursor
 * @property {Set<number> | null} found The procedures that a search finds, if there is one.
 */

export const FRAME_HEIGHT = 20;

const PADDING = 5;
const HATCH_SPACING = 6;
const NARROWEST_LABELLED = 24;
const FADED = 0.3; // The opacity of what a search does not find, or a zoom has left behind.

/**
 * @param {Graph} graph
 * @param {Frame} frame
 */
export function verdictOn({ scene: { comparison, tree } }, frame) {
  // A frame that the text views leave out is one among many more, so it must differ by more.
  return comparison?.judge(frame.base, frame.value, frame.isListed ? frame.listedRows : tree.rows);
}

/**
 * @param {Graph} graph
 * @param {Frame} frame
 * @returns {{ink: string, strength: number}}
 */
function tintOf(graph, frame) {
  const verdict = verdictOn(graph, frame);
  if (verdict?.mark === "*") {
    const size = Math.abs(frame.value - frame.base) / Math.max(frame.value, frame.base);
    return { ink: verdict.ink, strength: 0.3 + 0.35 * size };
  }
  if (verdict) return { ink: verdict.ink, strength: verdict.caveat ? 0.25 : 0.5 };
  if (!frame.parent) return { ink: "system", strength: 0.3 };
  // Each procedure has its own shade, so that the eye can follow it.
  return { ink: frame.manner.work, strength: 0.3 + 0.2 * ((frame.procedure * 0.618) % 1) };
}

/**
 * @param {Graph} graph
 * @param {Frame} frame
 */
function labelOf(graph, frame) {
  const { profile, sums } = graph.scene;
  if (!frame.parent) return `All: ${sums.format(frame.width)}`;
  const verdict = verdictOn(graph, frame);
  return (
    (frame.isTailCall ? "↳ " : "") +
    profile.procedures[frame.procedure].name +
    (frame.manner.recursive ? " ↻" : "") +
    (verdict?.mark ? `  ${markedChange(sums, frame.value - frame.base, verdict)}` : "")
  );
}

/** @param {CanvasRenderingContext2D} pen */
function hatching(pen) {
  const size = Math.round(HATCH_SPACING * devicePixelRatio);
  const tile = new OffscreenCanvas(size, size);
  const tilePen = /** @type {OffscreenCanvasRenderingContext2D} */ (tile.getContext("2d"));
  tilePen.fillStyle = colour("hatch");
  for (let x = 0; x < size; x++)
    for (let thickness = 0; thickness < size / 3; thickness++)
      tilePen.fillRect((x + thickness) % size, size - 1 - x, 1, 1);
  const pattern = /** @type {CanvasPattern} */ (pen.createPattern(tile, "repeat"));
  pattern.setTransform(new DOMMatrix().scale(1 / devicePixelRatio));
  return pattern;
}

/**
 * @param {Sheet} sheet
 * @param {Graph} graph
 * @param {number} scrolled
 */
export function paintFlames({ pen, width, height }, graph, scrolled) {
  const hatch = hatching(pen);
  const first = Math.floor(scrolled / FRAME_HEIGHT);
  const rows = graph.rows.slice(first, first + Math.ceil(height / FRAME_HEIGHT) + 1);
  pen.font = codeFont(11.5);
  for (const { frame, left, width: span } of rows.flat()) {
    const x = Math.round(left * width);
    const y = frame.depth * FRAME_HEIGHT - scrolled;
    const [w, h] = [Math.max(0.5, Math.round((left + span) * width) - x - 1), FRAME_HEIGHT - 1];
    const isFaded = graph.found
      ? !graph.found.has(frame.procedure)
      : frame.depth < graph.zoomed.depth;
    const { ink, strength } = tintOf(graph, frame);
    pen.globalAlpha = strength * (isFaded ? FADED : 1);
    pen.fillStyle = colour(ink);
    pen.fillRect(x, y, w, h);
    pen.globalAlpha = 1;
    pen.fillStyle = hatch;
    if (frame.manner.inlined > 0.5) pen.fillRect(x, y, w, h);

    pen.fillStyle = pen.strokeStyle = colour(isFaded ? "muted" : "text");
    if (w >= NARROWEST_LABELLED)
      writeCut(pen, labelOf(graph, frame), {
        x: x + PADDING,
        y: y + h / 2 + 0.5,
        width: w - 2 * PADDING,
      });
    if (frame.parent && frame.procedure === graph.scene.procedure?.id) {
      const line = (pen.lineWidth = frame === graph.cursor ? 2 : 1);
      if (frame === graph.cursor || w > 4 * line)
        pen.strokeRect(x + line / 2, y + line / 2, w - line, h - line);
    }
  }
}
