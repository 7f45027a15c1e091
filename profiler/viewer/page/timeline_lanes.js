// Painting the timeline's lanes: the scale, activities, the depth of a trace, threads, zones,
// collections and the JIT's work.

import { writeCut } from "viewer/canvas.js";
import * as format from "viewer/format.js";
import { ranked } from "viewer/sums.js";
import { codeFont, colour } from "viewer/theme.js";

/** @import { Sheet } from "viewer/canvas.js" */
/** @import { Profile } from "viewer/profile.js" */

/** @typedef {Sheet & {length: number}} Strip A lane's own part, for `length` nanoseconds. */

/** @typedef {{title: string, height: number, paint(strip: Strip): void}} Lane */

const LANE_GAP = 2; // As in the style sheet.
const NARROWEST_COLUMN = 3;
const SAMPLES_PER_COLUMN = 12; // With fewer, the picture is noise.
const ACTIVITY_OPACITY = 0.8;
const TICK_SPACING = 110;
const MOST_THREAD_LANES = 6;
const WAITING_OPACITY = 0.25;

/** @param {Profile} profile */
export function runLength({ run, samples, events, allocations }) {
  const ends = [samples, events, allocations].map(({ time }) => time.at(-1) ?? 0);
  return Math.max(run.elapsed, ...ends) + 1;
}

/** @param {Strip} strip */
function paintScale({ pen, width, height, length }) {
  const least = (length * TICK_SPACING) / width;
  const power = 10 ** Math.floor(Math.log10(least));
  const step = power * ([1, 2, 5].find((factor) => factor * power >= least) ?? 10);
  pen.font = codeFont(10);
  for (let time = 0; time < length; time += step) {
    const x = Math.round((time / length) * width);
    const label = format.duration(time).replace(/(\.\d*[1-9])0+ |\.0+ /, "$1 ");
    pen.fillStyle = colour("rule");
    pen.fillRect(x, 2, 1, height);
    pen.fillStyle = colour("muted");
    if (x + 4 + pen.measureText(label).width < width) pen.fillText(label, x + 4, height / 2);
  }
}

/**
 * The time of each group of samples in each of some equal parts of the run.
 * @param {Profile} profile
 * @param {ArrayLike<number>} groups For each state.
 * @param {Strip} strip
 */
function columnsOf({ samples: { time, nanoseconds, state } }, groups, { width, length }) {
  const count = Math.ceil(Math.min(width / NARROWEST_COLUMN, time.length / SAMPLES_PER_COLUMN));
  const span = length / count;
  /** @type {number[][]} */
  const columns = Array.from({ length: count }, () => []);
  for (let row = 0; row < time.length; row++) {
    const end = time[row];
    const start = Math.max(0, end - nanoseconds[row]);
    const group = groups[state[row]];
    for (let i = Math.floor(start / span); i < count && i * span < end; i++) {
      const overlap = Math.min(end, (i + 1) * span) - Math.max(start, i * span);
      columns[i][group] = (columns[i][group] ?? 0) + overlap;
    }
  }
  const edge = (/** @type {number} */ i) => Math.round((i * width) / count);
  return columns.map((times, i) => ({ times, left: edge(i), right: edge(i + 1) }));
}

/**
 * Each column is split as its time was. It is full unless the process ran far less than usual.
 * @param {Profile} profile
 * @param {Strip} strip
 */
function paintActivity(profile, strip) {
  const { pen, height } = strip;
  const columns = columnsOf(profile, profile.states.work, strip);
  pen.globalAlpha = ACTIVITY_OPACITY;
  const busy = (/** @type {number[]} */ times) => times.reduce((sum, time) => sum + time, 0);
  const usual = busy(columns.map(({ times }) => busy(times))) / columns.length;
  for (const { times, left, right } of columns) {
    const whole = Math.max(usual / 2, busy(times));
    let y = height;
    times.forEach((time, work) => {
      const rise = (height * time) / whole;
      pen.fillStyle = colour(profile.works[work]);
      pen.fillRect(left, (y -= rise), right - left, rise);
    });
  }
}

/**
 * @param {Profile} profile
 * @param {Strip} strip
 */
function paintZones(profile, strip) {
  const { pen, height } = strip;
  /** @type {{zone: number, left: number, right: number}[]} */
  const stretches = [];
  for (const { times, left, right } of columnsOf(profile, profile.states.zone, strip)) {
    const last = stretches.at(-1);
    const longest = times.reduce((most, time) => Math.max(most, time), 0);
    const zone = longest > 0 ? times.indexOf(longest) : (last?.zone ?? 0);
    if (last?.zone === zone) last.right = right;
    else stretches.push({ zone, left, right });
  }
  pen.font = codeFont(10);
  for (const { zone, left, right } of stretches.filter((stretch) => stretch.zone !== 0)) {
    pen.fillStyle = colour(zone % 2 === 0 ? "zone-even" : "zone-odd");
    pen.fillRect(left, 0, right - left - 1, height);
    pen.fillStyle = colour("text");
    writeCut(pen, profile.zones[zone], {
      x: left + 4,
      y: height / 2 + 0.5,
      width: right - left - 8,
    });
  }
}

/**
 * When one thread ran, by activity. Its waits are faint.
 * @param {Profile} profile
 * @param {number} thread
 * @param {Strip} strip
 */
function paintThread(profile, thread, strip) {
  const { pen, width, height, length } = strip;
  const { works, states } = profile;
  const groups = states.work.map((work, state) =>
    states.thread[state] === thread ? work : works.length,
  );
  for (const { times, left, right } of columnsOf(profile, groups, strip)) {
    const span = ((right - left) * length) / width;
    let y = height;
    times.slice(0, works.length).forEach((time, work) => {
      const rise = Math.min(y, (height * time) / span);
      pen.globalAlpha = works[work] === "system" ? WAITING_OPACITY : ACTIVITY_OPACITY;
      pen.fillStyle = colour(works[work]);
      pen.fillRect(left, (y -= rise), right - left, rise);
    });
  }
  pen.globalAlpha = 1;
  pen.font = codeFont(10);
  pen.fillStyle = colour("text");
  writeCut(pen, profile.threads[thread], { x: 4, y: height / 2 + 0.5, width: width - 8 });
}

/**
 * The threads that ran the most, in the order in which they were met.
 * @param {Profile} profile
 */
function busiestThreads({ samples, states, threads, works }) {
  const waiting = works.indexOf("system");
  const times = new Float64Array(threads.length);
  // A thread that only waited counts as having run for a nanosecond.
  samples.state.forEach((state, row) => {
    times[states.thread[state]] += states.work[state] === waiting ? 1 : samples.nanoseconds[row];
  });
  const busiest = threads.length > 1 ? ranked(times).slice(0, MOST_THREAD_LANES) : [];
  return busiest.sort((a, b) => a - b);
}

/**
 * A column for each pixel, as high as `combine` makes the values that fall in it.
 * @param {{time: ArrayLike<number>, values: ArrayLike<number>, ink: string}} series
 * @param {(kept: number, value: number) => number} combine
 * @param {Strip} strip
 */
function paintSeries({ time, values, ink }, combine, { pen, width, height, length }) {
  const count = Math.ceil(Math.min(width / 2, time.length));
  const columns = new Float64Array(count);
  for (let row = 0; row < time.length; row++) {
    const i = Math.floor((time[row] / length) * count);
    columns[i] = combine(columns[i], values[row]);
  }
  const highest = Math.max(...columns);
  const edge = (/** @type {number} */ i) => Math.round((i * width) / count);
  pen.fillStyle = colour(ink);
  columns.forEach((value, i) => {
    const rise = (height * value) / highest;
    pen.fillRect(edge(i), height - rise, edge(i + 1) - edge(i), rise);
  });
}

/**
 * Major collections take the lane's whole height, and minor ones half.
 * @param {Profile} profile
 * @param {Strip} strip
 */
function paintCollections({ collections: { time, nanoseconds, major } }, strip) {
  const { pen, width, height, length } = strip;
  pen.fillStyle = colour("gc");
  for (let row = 0, painted = -1; row < time.length; row++) {
    const x = Math.floor((time[row] / length) * width);
    if (x === painted && !major[row]) continue;
    const top = major[row] ? 0 : height / 2;
    pen.fillRect(
      (painted = x),
      top,
      Math.max(1, (nanoseconds[row] / length) * width),
      height - top,
    );
  }
}

/**
 * Deoptimisations take the lane's whole height, and compilations half.
 * @param {Profile} profile
 * @param {Strip} strip
 */
function paintLog({ log }, { pen, width, height, length }) {
  const marks = [
    { kind: "compiled", ink: "native", top: height / 2 },
    { kind: "deoptimised", ink: "gc", top: 0 },
  ];
  for (const { kind, ink, top } of marks) {
    pen.fillStyle = colour(ink);
    for (const { time } of log.filter((event) => event.kind === kind && event.time > 0))
      pen.fillRect(Math.floor((time / length) * width), top, 1, height - top);
  }
}

/**
 * Those for which the profile has something.
 * @param {Profile} profile
 * @returns {Lane[]}
 */
export function lanesOf(profile) {
  const { samples, events, allocations, collections, zones, log } = profile;
  const depths = { time: events.time, values: events.depth, ink: "native" };
  const bytes = { time: allocations.time, values: allocations.bytes, ink: "built-in" };
  const isSampled = samples.time.length > 0;
  /** @type {[boolean, string, number, Lane["paint"]][]} */
  const lanes = [
    [true, "", 14, paintScale],
    [isSampled, "Activity", 34, (strip) => paintActivity(profile, strip)],
    [
      events.time.length > 0,
      "Depth",
      34,
      (strip) => paintSeries(depths, (deepest, depth) => Math.max(deepest, depth + 1), strip),
    ],
    [
      profile.run.mode === "alloc",
      "Bytes",
      18,
      (strip) => paintSeries(bytes, (a, b) => a + b, strip),
    ],
    [isSampled && zones.length > 1, "Zones", 15, (strip) => paintZones(profile, strip)],
    [collections.time.length > 0, "GC", 11, (strip) => paintCollections(profile, strip)],
    [log.some(({ time }) => time > 0), "JIT", 11, (strip) => paintLog(profile, strip)],
  ];
  const threadLanes = busiestThreads(profile).map((thread, row) => ({
    title: row === 0 ? "Threads" : " ",
    height: 13,
    paint: (/** @type {Strip} */ strip) => paintThread(profile, thread, strip),
  }));
  const shown = lanes.filter(([has]) => has);
  return [...shown.map(([, title, height, paint]) => ({ title, height, paint })), ...threadLanes];
}

/**
 * @param {Sheet} sheet
 * @param {Lane[]} lanes
 * @param {number} length
 */
export function paintLanes({ pen, width }, lanes, length) {
  for (const { title, height, paint } of lanes) {
    pen.fillStyle = colour("well");
    if (title !== "") pen.fillRect(0, 0, width, height);
    paint({ pen, width, height, length });
    pen.globalAlpha = 1;
    pen.translate(0, height + LANE_GAP);
  }
}
