// Where the reader is: the view, the selection and the filters. The URL's fragment holds all of
// it, so links are ordinary links, Back works, and an address can be passed on with the file.

const HOME = {
  view: "summary",
  // Filters, which last from view to view.
  from: 0, // Nanoseconds into the run.
  to: Infinity,
  zone: -1,
  thread: -1, // Its index.
  work: -1,
  measure: "", // "time" or "bytes"; by default, the one that suits the recording.
  // Selections, which last too.
  procedure: -1,
  source: 0,
  line: 0,
  unit: 0,
  event: -1,
  // What one view keeps.
  search: "",
  sort: "", // A column's key, after "-" for the reverse order.
  direction: "", // Of the flame graph: "inverted", or top-down.
  widths: "", // Of a comparison's flame graph: "base", or this run's.
  zoom: "", // Paths from the flame graph's root: procedures' numbers, joined by dots.
  frame: "",
  level: "", // Of the code beside the source: "bytecode", "ir" or "machine".
  clause: -1, // Whose bytecode that is, where a line has several.
  exits: "", // "all" lists those never taken, too.
  row: -1, // The selected retainer or type.
};

/** @typedef {typeof HOME} Place */

/** @typedef {Partial<Place>} Move What is to differ from the present place. */

const { search, sort, zoom, frame, level, clause, exits, row } = HOME;
const LEFT_WITH_VIEW = { search, sort, zoom, frame, level, clause, exits, row };

/** @type {(keyof Place)[]} */
const DESTINATION = ["view", "zone", "procedure", "source", "line", "unit", "event"];

// Browsers refuse more than a few changes of address a second, which a held key would make.
const SETTLING_MILLISECONDS = 300;

/**
 * Whatever does not fit is left at its default.
 * @param {string} fragment
 * @returns {Place}
 */
function parse(fragment) {
  const given = new URLSearchParams(fragment.slice(1));
  const entries = Object.entries(HOME).map(([key, usual]) => {
    const text = given.get(key);
    if (text === null) return [key, usual];
    if (typeof usual === "string") return [key, text];
    return [key, /^\d+$/.test(text) ? Number(text) : usual];
  });
  return Object.fromEntries(entries);
}

let present = parse(location.hash);
let settling = 0;
let unsettled = ""; // The fragment that settling is to replace.
/** @type {(isLeap: boolean) => void} */
let onMove = () => {};

export function here() {
  return present;
}

/** @param {Move} move */
export function href(move) {
  const leaves = move.view !== undefined && move.view !== present.view;
  const place = { ...present, ...(leaves && LEFT_WITH_VIEW), ...move };
  const keys = /** @type {(keyof Place)[]} */ (Object.keys(HOME));
  const unusual = keys.filter((key) => key === "view" || place[key] !== HOME[key]);
  return `#${new URLSearchParams(unusual.map((key) => [key, `${place[key]}`]))}`;
}

function settle() {
  if (settling === 0) return;
  clearTimeout(settling);
  settling = 0;
  // The reader may have just gone to another address, which the browser has yet to announce.
  if (location.hash === unsettled) history.replaceState(null, "", href({}));
}

/**
 * Moves, so that Back returns.
 * @param {Move} move
 */
export function go(move) {
  settle();
  const fragment = href(move);
  if (fragment !== href({})) history.pushState(null, "", fragment);
  const { view } = present;
  present = parse(fragment);
  onMove(present.view !== view);
}

/**
 * Moves by a step that is too small for Back, such as one row or one letter.
 * @param {Move} move
 */
export function adjust(move) {
  present = parse(href(move));
  unsettled = location.hash;
  clearTimeout(settling);
  settling = setTimeout(settle, SETTLING_MILLISECONDS);
  onMove(false);
}

/**
 * @param {(isLeap: boolean) => void} listener Is called after each move, whatever made it. A leap
 *   is a move to another view, or one by a link or by Back to another selection or zone. What a
 *   leap leads to may be anywhere on the page.
 */
export function followPlace(listener) {
  onMove = listener;
  addEventListener("click", settle, { capture: true }); // It may be on a link.
  addEventListener("hashchange", () => {
    clearTimeout(settling);
    settling = 0;
    const left = present;
    present = parse(location.hash);
    listener(DESTINATION.some((key) => present[key] !== left[key]));
  });
}

/** @param {{from: number, to: number}} range */
export function isWholeRun({ from, to }) {
  return from === HOME.from && to === HOME.to;
}

export const WHOLE_RUN = { from: HOME.from, to: HOME.to };
