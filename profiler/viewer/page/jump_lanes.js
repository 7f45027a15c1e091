// The arrows beside a listing. Short jumps get the inner lanes; one that finds no lane free is
// drawn only while the cursor is on it.

import { svg } from "viewer/dom.js";

/** @typedef {{from: number, to: number}} Jump */

const LANES = 5; // And one more, outermost, for the cursor's jump.
const LONGEST_FORWARD = 48; // In rows. Longer ones are mostly to exits, and would hide the rest.
const LANE_WIDTH = 6;
const WIDTH = (LANES + 1) * LANE_WIDTH + 8;
const HEIGHT = 22;

/** @param {Jump} jump */
function extent({ from, to }) {
  return [Math.min(from, to), Math.max(from, to) + 1];
}

/**
 * The part of a jump's arrow that lies in one row.
 * @param {Jump} jump
 * @param {number} row
 * @param {number} lane
 */
function segment(jump, row, lane) {
  const [x, middle] = [WIDTH - 9.5 - lane * LANE_WIDTH, HEIGHT / 2 + 0.5];
  const [first, end] = extent(jump);
  const shaft = `M${x} ${row === first ? middle : 0}V${row === end - 1 ? middle : HEIGHT}`;
  const arm = row === jump.from || row === jump.to ? `M${x} ${middle}H${WIDTH - 2}` : "";
  return shaft + arm + (row === jump.to ? "m-3.5 -3l3.5 3l-3.5 3" : "");
}

export class JumpLanes {
  /** @param {{targets: number[]}[]} rows */
  constructor(rows) {
    this.rows = rows;
    /** @type {(Jump | undefined)[][]} */
    this.lanes = Array.from({ length: LANES }, () => new Array(rows.length));
    const jumps = rows
      .flatMap(({ targets }, from) => targets.map((to) => ({ from, to })))
      .filter(({ from, to }) => to - from <= LONGEST_FORWARD)
      .sort((a, b) => Math.abs(a.to - a.from) - Math.abs(b.to - b.from));
    for (const jump of jumps) {
      const [first, end] = extent(jump);
      this.lanes.find((lane) => !lane.slice(first, end).some(Boolean))?.fill(jump, first, end);
    }
  }

  /**
   * @param {number} row
   * @param {number} cursor
   */
  draw(row, cursor) {
    const paths = this.lanes.map((lane, index) => {
      const jump = lane[row];
      const style = jump?.from === cursor ? "followed" : "";
      return jump && svg("path", { class: style, d: segment(jump, row, index) });
    });
    const own = { from: cursor, to: this.rows[cursor]?.targets[0] ?? cursor };
    const [first, end] = extent(own);
    const hasLane = this.lanes.some((lane) => lane[cursor]?.from === cursor);
    if (!hasLane && own.to !== cursor && row >= first && row < end)
      paths.push(svg("path", { class: "followed", d: segment(own, row, LANES) }));
    return svg(
      "svg",
      { class: "arrows", width: WIDTH, height: HEIGHT, "aria-hidden": "true" },
      ...paths,
    );
  }
}
