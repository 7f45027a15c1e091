// Small parts that several views share: links, choices, bars and the search box.

import { fill, html, onKeys } from "viewer/dom.js";
import * as format from "viewer/format.js";
import { adjust, go, href } from "viewer/place.js";
import { firstAtLeast } from "viewer/profile.js";
import { textAt } from "viewer/source_text.js";

/** @import { Verdict } from "viewer/comparison.js" */
/** @import { Child } from "viewer/dom.js" */
/** @import { Move } from "viewer/place.js" */
/** @import { Procedure, Profile } from "viewer/profile.js" */
/** @import { Sums } from "viewer/sums.js" */

/** @type {Record<string, string>} */
const WORK_TITLES = {
  native: "Native code",
  interpreter: "Interpreter",
  "built-in": "Built-ins",
  foreign: "Foreign code",
  gc: "GC",
  compiling: "Compiling",
  system: "System",
};

/** @param {string} work */
export function workTitle(work) {
  return WORK_TITLES[work] ?? work;
}

/**
 * @param {Move} move
 * @param {string} style
 * @param {Child[]} children
 */
export function link(move, style, ...children) {
  return html("a", { href: href(move), class: style }, ...children);
}

/**
 * Moves as a list or a graph asks: Back undoes a click, but not each key.
 * @param {Move} move
 * @param {"key" | "click"} how
 */
export function moveBy(move, how) {
  (how === "key" ? adjust : go)(move);
}

/**
 * Selects a procedure, in place of any line, unit or call.
 * @param {number} procedure
 * @returns {Move}
 */
export function selecting(procedure) {
  return { procedure, source: 0, line: 0, unit: 0, event: -1 };
}

/**
 * @param {{source: number, line: number}} position
 * @param {number} procedure
 * @returns {Move}
 */
export function toLine({ source, line }, procedure) {
  return { ...selecting(procedure), view: "source", source, line };
}

/** @param {Procedure} procedure */
export function procedureLink(procedure, view = "procedures") {
  return link({ ...selecting(procedure.id), view }, "name", procedure.name);
}

/**
 * @param {Profile} profile
 * @param {{source: number, line: number, procedure: number}} line
 */
export function lineLink(profile, line) {
  return link(toLine(line, line.procedure), "name", format.linePlace(profile, line));
}

/**
 * A name, and where it is defined.
 * @param {Procedure} procedure
 */
export function nameAndPlace(procedure) {
  return [
    html("span", "name", procedure.name),
    html("span", "place", format.procedurePlace(procedure)),
  ];
}

/**
 * Where a line is, and what it says.
 * @param {Profile} profile
 * @param {{source: number, line: number}} line
 */
export function placeAndText(profile, line) {
  return [
    html("span", "place", format.linePlace(profile, line)),
    html("span", "name", textAt(profile, line)),
  ];
}

/**
 * Links of which one is in force.
 * @param {string} label
 * @param {{title: string, move: Move, isOn: boolean}[]} options
 */
export function choice(label, options) {
  return html(
    "span",
    { class: "choice", role: "group", "aria-label": label },
    ...options.map(({ title, move, isOn }) =>
      html("a", { href: href(move), "aria-current": isOn && "true", "data-key": title }, title),
    ),
  );
}

/** @param {string} colour The name of a custom property. */
export function swatch(colour) {
  return html("i", { class: "swatch", style: `--ink: var(--${colour})` });
}

/** @param {number} share From 0 to 1. */
export function meter(share) {
  return html("i", { class: "meter", style: `--share: ${Math.min(1, share)}` });
}

/**
 * A bar that is split by activity, and as long as their sum is of `whole`.
 * @param {Profile} profile
 * @param {ArrayLike<number>} values For each work.
 * @param {number} whole
 */
export function activityBar(profile, values, whole) {
  return html(
    "span",
    "activity",
    ...profile.works.map(
      (work, index) =>
        values[index] > 0 &&
        html("i", {
          style: `--ink: var(--${work}); width: ${format.percent(values[index], whole, 2)}`,
          title: `${workTitle(work)}: ${format.duration(values[index])}`,
        }),
    ),
  );
}

/**
 * A row of a short ranking, which is one link.
 * @param {Move} move
 * @param {{value: number, whole: number, greatest: number}} cost
 * @param {Child[]} label
 */
export function rankingRow(move, { value, whole, greatest }, ...label) {
  return link(
    move,
    "ranking",
    html("span", "number", format.percent(value, whole)),
    meter(format.share(value, greatest)),
    html("span", "label", ...label),
  );
}

/**
 * A change, in the colour of its verdict. Its mark has a column of its own.
 * @param {Sums} sums
 * @param {number} change
 * @param {Verdict} verdict
 */
export function changeLabel(sums, change, { ink, mark, meaning }) {
  return html(
    "span",
    { class: `change ${ink}`, title: meaning },
    change !== 0 && format.signed(change, sums.format),
    html("span", "mark", mark),
  );
}

/**
 * Nothing, if it has no content.
 * @param {string} title
 * @param {Child[]} children
 */
export function section(title, ...children) {
  return children.some(Boolean) && html("section", "", html("h2", "", title), ...children);
}

/**
 * Finds `text` as it is written, in either case; null if it is empty.
 * @param {string} text
 */
export function searchPattern(text, flags = "i") {
  return text === "" ? null : new RegExp(text.replace(/[\\^$.*+?()[\]{}|]/g, "\\$&"), flags);
}

/**
 * @param {string} text
 * @param {RegExp | null} pattern
 * @returns {Child[]}
 */
export function marked(text, pattern) {
  if (!pattern) return [text];
  const parts = text.split(new RegExp(`(${pattern.source})`, "i"));
  return parts.map((part, i) => (i % 2 === 1 ? html("mark", "", part) : part));
}

/**
 * The item after `present` in a rising list, or before it; the ends wrap round.
 * @param {ArrayLike<number>} items
 * @param {number} present
 * @param {number} step 1 or -1.
 * @returns {number | undefined}
 */
export function nextAmong(items, present, step) {
  const index = step > 0 ? firstAtLeast(items, present + 1) : firstAtLeast(items, present) - 1;
  return items[(index + items.length) % items.length];
}

/**
 * @param {string} label
 * @param {(step: number) => void} next For Enter, with 1; and Shift+Enter, with -1.
 * @param {(text: string) => Move} [toMatch] What else is to change as the text does.
 */
export function searchBox(label, next, toMatch) {
  const input = html("input", {
    type: "search",
    placeholder: label,
    "aria-label": label,
    spellcheck: "false",
    maxlength: 200,
  });
  const outcome = html("output", "note");
  input.addEventListener("input", () => adjust({ ...toMatch?.(input.value), search: input.value }));
  onKeys(input, {
    Enter: (event) => next(event.shiftKey ? -1 : 1),
    Escape() {
      input.blur(); // The view's list or graph takes the focus as the page is drawn again.
      adjust({ search: "" });
    },
  });
  return {
    element: html("span", "search", outcome, input),
    /**
     * @param {string} text
     * @param {string} found
     */
    show(text, found) {
      if (input.value !== text) input.value = text;
      fill(outcome, text !== "" && found);
    },
  };
}
