// The strip above every view: the run from left to right, and the filters. Dragging over it, or
// its keys, select the range of time that all views show.

import { makeCanvas } from "viewer/canvas.js";
import { fill, html, onKeys } from "viewer/dom.js";
import * as format from "viewer/format.js";
import { WHOLE_RUN, adjust, go, here, href, isWholeRun } from "viewer/place.js";
import { hasAllocations, hasSamples } from "viewer/scene.js";
import { lanesOf, paintLanes, runLength } from "viewer/timeline_lanes.js";
import { choice, swatch, workTitle } from "viewer/widgets.js";

/** @import { Move } from "viewer/place.js" */
/** @import { Profile } from "viewer/profile.js" */
/** @import { Scene, View } from "viewer/scene.js" */

const SHORTEST_DRAG = 3; // In pixels. Less is a click, which selects the whole run.
const KEY_STEPS = 20; // Across the run.
const SHORTEST_RANGE = 1000; // In nanoseconds. The keys could not widen an empty one.

/**
 * A filter that is in force, as a link that lifts it.
 * @param {string} text
 * @param {Move} move
 */
function chip(text, move) {
  return html("a", { class: "chip", href: href(move), title: "Remove this filter" }, text);
}

/** @param {Scene} scene */
function legend({ profile, sums: { filter } }) {
  const seen = (/** @type {number} */ work) => profile.states.work.includes(work);
  return profile.works.map(
    (name, work) =>
      seen(work) &&
      html(
        "a",
        {
          class: "key",
          href: href({ work: work === filter.work ? -1 : work, measure: "time" }),
          title: "Count this activity alone",
          "aria-current": work === filter.work && "true",
          "data-key": `work ${name}`,
        },
        swatch(name),
        workTitle(name),
      ),
  );
}

/**
 * @param {Scene} scene
 * @param {number} length
 */
function filters({ profile, sums: { filter, isTime } }, length) {
  const [from, to] = [filter.from, filter.to].map((end) => format.duration(Math.min(end, length)));
  return [
    isWholeRun(filter)
      ? html("span", "note hint", "Drag to select a range")
      : chip(`${from} to ${to}`, WHOLE_RUN),
    filter.zone >= 0 && chip(`Zone ${profile.zones[filter.zone]}`, { zone: -1 }),
    filter.work >= 0 && chip(`${workTitle(profile.works[filter.work])} only`, { work: -1 }),
    hasSamples(profile) &&
      hasAllocations(profile) &&
      choice("Measure", [
        { title: "Time", move: { measure: "time" }, isOn: isTime },
        { title: "Allocation", move: { measure: "bytes" }, isOn: !isTime },
      ]),
  ];
}

/** @param {Profile} profile */
function threadMenu({ threads }) {
  const options = ["All threads", ...threads].map((title) => html("option", "", title));
  const menu = /** @type {HTMLSelectElement} */ (
    html("select", { "aria-label": "Thread" }, ...options)
  );
  menu.addEventListener("change", () => go({ thread: menu.selectedIndex - 1, event: -1 }));
  return menu;
}

/**
 * @param {HTMLElement} track
 * @param {(from: number, to: number) => void} preview Is given shares of the track's width,
 * @param {(from: number, to: number) => void} choose as is this.
 * @param {() => void} abandon For a drag that the browser takes over, to scroll by touch.
 */
function followDrags(track, preview, choose, abandon) {
  /** @type {number | null} */
  let anchor = null;
  /** @param {PointerEvent} event */
  function ends({ clientX }) {
    const { left, width } = track.getBoundingClientRect();
    const shares = [anchor ?? clientX, clientX].map((x) =>
      Math.max(0, Math.min(1, (x - left) / width)),
    );
    return /** @type {const} */ ([Math.min(...shares), Math.max(...shares)]);
  }
  track.addEventListener("pointerdown", (event) => {
    if (event.button !== 0) return;
    anchor = event.clientX;
    track.setPointerCapture(event.pointerId);
  });
  track.addEventListener("pointermove", (event) => anchor !== null && preview(...ends(event)));
  track.addEventListener("pointercancel", () => {
    anchor = null;
    abandon();
  });
  track.addEventListener("pointerup", (event) => {
    if (anchor === null) return;
    if (Math.abs(event.clientX - anchor) < SHORTEST_DRAG) choose(0, 1);
    else choose(...ends(event));
    anchor = null;
  });
}

/**
 * @param {number} from Shares,
 * @param {number} to
 * @param {number} length of this many nanoseconds.
 */
function range(from, to, length) {
  const end = to >= 1 ? WHOLE_RUN.to : Math.round(to * length);
  return { from: Math.round(Math.max(0, from) * length), to: end };
}

/**
 * @param {HTMLElement} track
 * @param {number} length
 */
function bindKeys(track, length) {
  /**
   * @param {number} shift In steps.
   * @param {number} stretch
   */
  function nudge(shift, stretch) {
    const [from, to] = [here().from / length, Math.min(1, here().to / length)];
    const width = Math.min(1, Math.max((to - from) * stretch, SHORTEST_RANGE / length));
    const step = Math.min(width / 2, 1 / KEY_STEPS);
    const start = Math.max(0, Math.min(1 - width, (from + to - width) / 2 + shift * step));
    adjust(range(start, start + width, length));
  }

  onKeys(track, {
    ArrowLeft: () => nudge(-1, 1),
    ArrowRight: () => nudge(1, 1),
    "+": () => nudge(0, 1 / 2),
    "=": () => nudge(0, 1 / 2),
    "-": () => nudge(0, 2),
    Escape: () => go(WHOLE_RUN),
  });
}

/**
 * @param {Profile} profile
 * @returns {Omit<View, "reveal">}
 */
export function timelineView(profile) {
  const length = runLength(profile);
  const lanes = lanesOf(profile);
  const canvas = makeCanvas((sheet) => paintLanes(sheet, lanes, length));
  const selection = html("div", "selection");
  const track = html(
    "div",
    {
      class: "track",
      tabindex: 0,
      role: "application",
      "aria-label":
        "Timeline. Plus and minus narrow and widen the range, the arrows move it, " +
        "and Escape selects the whole run.",
    },
    canvas.element,
    selection,
  );
  const titles = lanes.map(({ title, height }) =>
    html("span", { style: `height: ${height}px` }, title),
  );
  const [keys, chips] = [html("span", "keys"), html("span", "filters")];
  const menu = profile.threads.length > 1 && threadMenu(profile);

  /**
   * @param {number} from
   * @param {number} to
   */
  function preview(from, to) {
    selection.hidden = from <= 0 && to >= 1;
    selection.style.left = `${100 * from}%`;
    selection.style.width = `${100 * (Math.min(1, to) - from)}%`;
  }

  const showRange = () => preview(here().from / length, Math.max(here().from, here().to) / length);
  followDrags(track, preview, (from, to) => go(range(from, to, length)), showRange);
  bindKeys(track, length);

  return {
    element: html(
      "div",
      "timeline",
      html("div", "lanes", html("div", "titles", ...titles), track),
      html("div", "bar", keys, html("span", "filters", chips, menu)),
    ),
    show(scene) {
      showRange();
      if (menu) menu.selectedIndex = scene.sums.filter.thread + 1;
      fill(keys, ...legend(scene));
      fill(chips, ...filters(scene, length));
    },
  };
}
