// A canvas that stays sharp, and is drawn again when its size or the theme changes.

import { html } from "viewer/dom.js";
import { onThemeChange } from "viewer/theme.js";

/** @typedef {{pen: CanvasRenderingContext2D, width: number, height: number}} Sheet */

/** @param {(sheet: Sheet) => void} paint */
export function makeCanvas(paint) {
  const element = html("canvas");
  const pen = /** @type {CanvasRenderingContext2D} */ (element.getContext("2d"));
  let [width, height] = [0, 0];

  function draw() {
    if (width === 0 || height === 0) return;
    element.width = Math.round(width * devicePixelRatio);
    element.height = Math.round(height * devicePixelRatio);
    pen.scale(devicePixelRatio, devicePixelRatio);
    pen.textBaseline = "middle";
    paint({ pen, width, height });
  }

  new ResizeObserver(([{ contentRect }]) => {
    ({ width, height } = contentRect);
    draw();
  }).observe(element);
  onThemeChange(draw);
  return { element, draw };
}

/**
 * Writes as much of `text` as fits, in the pen's font, which must be of fixed width.
 * @param {CanvasRenderingContext2D} pen
 * @param {string} text
 * @param {{x: number, y: number, width: number}} space
 */
export function writeCut(pen, text, { x, y, width }) {
  const fewest = 3;
  const room = Math.floor(width / pen.measureText("m").width);
  if (room < fewest) return;
  const characters = [...text.slice(0, 2 * room + 2)];
  const shown = characters.length > room ? `${characters.slice(0, room - 1).join("")}…` : text;
  pen.fillText(shown, x, y, width);
}
